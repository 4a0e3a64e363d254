"""The computer at the other end of an emulated RP2040's USB: a serial line, and MIDI."""

from memlnaut_tools.virtual.chip.usb_host import UsbHost
from rp2040py.peripherals.usb import SIE_CTRL, SIE_CTRL_PULLUP_EN
from rp2040py.usb.cdc import USBCDC
from rp2040py.usb.interfaces import DescriptorType
from rp2040py.usb.setup import get_descriptor_packet

DEVICE_DESCRIPTOR_SIZE = 18
CONFIGURATION_HEAD_SIZE = 9
SERIAL_OUT = 2  # that endpoint's number, in MicroPython's own driver


class RealUsb:
    """`typed` goes down the serial line, and `printed` has come up it. rp2040py takes every
    packet that the device offers, so this computer cannot stop reading."""

    def __init__(self, mcu, typed, printed):
        self.midi = UsbHost()
        self.is_connected = False
        self.departures = 0
        self._mcu, self._controller, self._typed = mcu, mcu.usb_ctrl, typed
        self._line = USBCDC(self._controller)
        self._line.on_serial_data = printed.extend
        self._line.on_device_connected = self._connect
        self._line_reads = self._controller.on_endpoint_read
        self._line_writes = self._controller.on_endpoint_write
        self._controller.on_endpoint_read = self._on_read
        self._controller.on_endpoint_write = self._on_write
        self._awaited, self._described, self._about = {}, bytearray(), None
        self._has_left = False
        self._watch_the_pull_up()

    def enumerate_midi(self, wait_until):
        """Reads the device's descriptor, and holds it and the configuration to the rules."""
        self._about = bytearray()
        request = get_descriptor_packet(DescriptorType.DEVICE, DEVICE_DESCRIPTOR_SIZE)
        self._controller.send_setup_packet(request)
        wait_until(lambda: len(self._about) == DEVICE_DESCRIPTOR_SIZE)
        about, self._about = self._about, None
        self.midi.enumerate(about, self._described[CONFIGURATION_HEAD_SIZE:])

    def deliver(self):
        """rp2040py answers with empty packets, without end. A real host sends none, and the core
        sleeps."""
        for endpoint, size in list(self._awaited.items()):
            packet = self._packet_for(endpoint, size)
            if packet:
                del self._awaited[endpoint]
                self._controller.endpoint_read_done(endpoint, packet)

    def _packet_for(self, endpoint, size):
        if endpoint == SERIAL_OUT:
            packet = self._typed[:size]
            del self._typed[:size]
            return packet
        packet = bytearray(size)
        return packet[: max(0, self.midi.write(packet))]

    def _connect(self):
        self.is_connected = True

    def _on_read(self, endpoint, size):
        if endpoint:
            self._awaited[endpoint] = size
            self.deliver()
        else:
            self._line_reads(endpoint, size)

    def _on_write(self, endpoint, packet):
        if 0x80 | endpoint in self.midi.endpoints:
            self.midi.read(packet, int(self._mcu.clock.nanos // 1000))
        elif not endpoint and self._about is not None:
            self._about += packet
        else:
            if not endpoint and not self.is_connected:
                self._described += packet
            self._line_writes(endpoint, packet)

    def _watch_the_pull_up(self):
        """rp2040py does not see a device leave the bus and come back."""
        write = self._controller.write_uint32

        def watched(offset, value):
            write(offset, value)
            if offset != SIE_CTRL:
                return
            if not value & SIE_CTRL_PULLUP_EN and self.is_connected:
                self._has_left, self.is_connected = True, False
                self.departures += 1
                self.midi.forget()
                self._awaited.clear()
                self._described.clear()
                self._controller.on_reset()
            elif value & SIE_CTRL_PULLUP_EN and self._has_left:
                self._has_left = False
                self._controller.reset_device()

        self._controller.write_uint32 = watched
