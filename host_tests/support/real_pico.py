"""An official RPI_PICO image in rp2040py, wired as boards/pico.py says."""

import os
import pty
import select
import threading
import tty
from contextlib import contextmanager
from types import SimpleNamespace

from littlefs import LittleFS, UserContext
from memlnaut_tools.link.boards import board_data
from memlnaut_tools.link.bundle import firmware_files, library_files
from memlnaut_tools.link.survey import Survey
from memlnaut_tools.virtual.chip import Chip
from memlnaut_tools.virtual.panel import MIDI_BAUD, Panel
from memlnaut_tools.virtual.synth import Synth
from real_usb import RealUsb
from rp2040py.device.bootrom import BOOTROM_B1
from rp2040py.device.load_flash import load_uf2
from rp2040py.execute_batch import execute_batch
from rp2040py.peripherals import uart
from rp2040py.rp2040 import RP2040
from rp2040py.utils.logging import ConsoleLogger, LogLevel

HZ = 125_000_000
PERIPHERAL_HZ = 48_000_000
BLOCK, BLOCKS = 4096, 352
DISK = slice(0xA0000, 0xA0000 + BLOCK * BLOCKS)
STACK = slice(0x40000, 0x42000)  # within the SRAM
SRAM, STACK_POINTER = 0x20000000, 13
PAINT = b"\xa5"
LEAST_STACK_LEFT = 1500
FIRST_ADC_PIN, UART_FUNCTION = 26, 2
PROMPT = b">>> "
REPLY_MARK = "\x1e"
# The clock catches up after this many instructions, and at once when an alarm is due.
INSTRUCTIONS_A_CLOCK_TICK = 16


class DeviceError(Exception):
    pass


def deployed_files():
    """What `memlnaut deploy --board pico` writes, by path."""
    found = Survey((1, 28), "Raspberry Pi Pico with RP2040", "rp2040", "armv6m", BLOCK, 0)
    files = library_files(found, None) | firmware_files(found, "pico")
    return {path: file.data for path, file in files.items()}


def _littlefs(image):
    context = UserContext(BLOCK * BLOCKS)
    context.buffer[:] = image
    sizes = {"read_size": 32, "prog_size": 256, "lookahead_size": 32, "cache_size": 1024}
    return LittleFS(context, block_size=BLOCK, block_count=BLOCKS, **sizes)


class RealPico:
    """Driven as a VirtualBoard is. Time passes only when asked to, and is the emulator's own."""

    def __init__(self, uf2, files):
        self.data = board_data("pico")
        self.synth = Synth()
        self.printed = bytearray()
        self._uf2 = uf2
        self._typed = bytearray()
        # The wiring outside the chip is the virtual board's, with its noisy pots.
        self._wiring = Chip(self.data.BUILD).gpio
        wires = SimpleNamespace(
            turn=self._wiring.turn,
            grounded=self._wiring.grounded,
            ground=self._ground,
            level=lambda pin: self.mcu.gpio[pin].output_value,
        )
        self.panel = Panel(SimpleNamespace(gpio=wires, clock=self), self.data)
        disk = _littlefs(b"\xff" * (BLOCK * BLOCKS))
        for path, data in files.items():
            disk.makedirs(os.path.dirname(path), exist_ok=True)
            with disk.open(path, "wb") as file:
                file.write(data)
        self._power_on(disk.context.buffer)

    def boot(self):
        """Runs until main.py has ended."""
        # What is printed before USB is up is lost, so the prompt is asked for.
        self.run_until(lambda: self.usb.is_connected, 60_000)
        self._typed += b"\r"
        self.run_until(lambda: self.printed.endswith(PROMPT), 60_000)
        self.run_ms(10)

    def power_cycle(self):
        """Pulls the plug, and puts it back. Only the flash survives."""
        self._power_on(bytes(self.mcu.flash[DISK]))
        self.synth.unplug()
        self.synth.controls.clear()
        self.boot()

    def files(self):
        disk = _littlefs(self.mcu.flash[DISK])
        return sorted(
            f"{top.rstrip('/')}/{name}" for top, _, in_it in disk.walk("/") for name in in_it
        )

    def stack_left(self):
        """The bytes of the stack that have never been used since the power came on."""
        stack = bytes(self.mcu.sram[STACK])
        return len(stack) - len(stack.lstrip(PAINT))

    def repaint_stack(self):
        """Makes stack_left count from now."""
        in_use = self.mcu.core.registers[STACK_POINTER] - SRAM
        self.mcu.sram[STACK.start : in_use] = PAINT * (in_use - STACK.start)

    def busy_us(self):
        """How long the core has been awake, interrupts and the scheduler included."""
        return self.mcu.core.cycles * 1e6 / HZ

    def now_us(self):
        return int(self.mcu.clock.nanos // 1000)

    def call_at(self, time_us, action):
        self.mcu.clock.create_alarm(action).schedule(time_us * 1000 - self.mcu.clock.nanos)

    def run_us(self, duration):
        state = SimpleNamespace(rp2040=self.mcu, clock=self.mcu.clock, stopped=False)
        self.call_at(self.now_us() + duration, lambda: setattr(state, "stopped", True))
        self.usb.deliver()
        while not state.stopped:
            execute_batch(state, INSTRUCTIONS_A_CLOCK_TICK)

    def run_ms(self, duration):
        self.run_us(1000 * duration)

    def execute(self, source, limit_ms=60_000):
        """Types `source` at the prompt, in paste mode, and returns what it printed."""
        start = len(self.printed)
        self._typed += b"\x05" + source.replace("\n", "\r").encode() + b"\x04"
        self.run_until(lambda: self.printed[start:].endswith(b"\n" + PROMPT), limit_ms)
        lines = self.printed[start : -len(PROMPT)].decode().replace("\r\n", "\n").split("\n")
        printed = "\n".join(lines[source.count("\n") + 3 :])
        if "Traceback" in printed:
            raise DeviceError(printed)
        return printed

    def evaluate(self, expression):
        printed = self.execute(f"print({REPLY_MARK!r} + repr(({expression})))")
        return eval(printed.rpartition(REPLY_MARK)[2])

    def type(self, line):
        """For a line after which no prompt comes."""
        self._typed += line.encode() + b"\r"

    def midi_in(self, data):
        """Plays it into the MIDI socket, at the wire's pace."""
        port = self.mcu.uart[self.data.MIDI["uart"]]
        for byte in data:
            port.feed_byte(byte)
            self.run_us(10_000_000 // MIDI_BAUD)

    def take_output(self):
        text = self.printed.decode().replace("\r\n", "\n")
        self.printed.clear()
        return text

    @contextmanager
    def serial_port(self):
        """Runs freely, with its USB serial line on a pty. Gives the device's name."""
        master, slave = pty.openpty()
        tty.setraw(slave)
        unplugged = threading.Event()

        def relay():
            while not unplugged.is_set():
                if select.select([master], [], [], 0)[0]:
                    self._typed += os.read(master, 4096)
                self.run_ms(1)
                if self.printed:
                    del self.printed[: os.write(master, self.printed)]

        self.printed.clear()
        thread = threading.Thread(target=relay, daemon=True)
        thread.start()
        try:
            yield os.ttyname(slave)
        finally:
            unplugged.set()
            thread.join()
            os.close(master)
            os.close(slave)

    def run_until(self, done, limit_ms=5_000):
        for _ in range(limit_ms):
            if done():
                return
            self.run_ms(1)
        raise DeviceError(f"no answer in {limit_ms} ms, after {bytes(self.printed[-2000:])}")

    def _power_on(self, disk):
        self.mcu = mcu = RP2040()
        mcu.logger = ConsoleLogger(LogLevel.ERROR)
        mcu.load_bootrom(BOOTROM_B1)
        load_uf2(self._uf2, mcu)
        mcu.flash[DISK] = disk
        mcu.sram[STACK] = PAINT * (STACK.stop - STACK.start)
        mcu.clk_peri = PERIPHERAL_HZ
        mcu.adc.on_adc_read = self._convert
        self._conversion = mcu.clock.create_alarm(self._converted)
        for pin, closed in enumerate(self._wiring.grounded):
            self._ground(pin, closed)
        for port in mcu.uart:
            _never_interrupt_to_transmit(port)
        mcu.uart[self.data.MIDI["uart"]].on_byte = self._hear
        self.usb = RealUsb(mcu, self._typed, self.printed)
        mcu.leave_reset()

    def _ground(self, pin, closed):
        self._wiring.grounded[pin] = closed
        if closed:
            self.mcu.gpio[pin].set_input_value(False)
        else:
            self.mcu.gpio[pin].release_input()

    def _convert(self, channel):
        self._counts = self._wiring.convert(FIRST_ADC_PIN + channel)
        self._conversion.schedule(1000 * self.mcu.adc.sample_time)

    def _converted(self):
        self.mcu.adc.complete_adc_read(self._counts, False)

    def _hear(self, byte):
        wiring = self.data.MIDI
        on_its_pin = self.mcu.gpio[wiring["tx"]].function_select == UART_FUNCTION
        if on_its_pin and self.mcu.uart[wiring["uart"]].baud_rate == MIDI_BAUD:
            self.synth.hear(byte, self.now_us())


def _never_interrupt_to_transmit(port):
    """rp2040py never clears that interrupt, and its transmit FIFO is never full."""
    write = port.write_uint32

    def write_masked(offset, value):
        write(offset, value & ~uart.UARTTXINTR if offset == uart.UARTIMSC else value)

    port.write_uint32 = write_masked
