"""`machine.USBDevice`, and the bus between it and a computer. Callbacks run from the scheduler."""

from .clock import MS
from .usb_host import UsbHost

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from .clock import Alarm, Clock

EBUSY, EINVAL = 16, 22
ENDPOINTS = 16
OFF_THE_BUS_MS, ENUMERATION_MS = 50, 100
PACKETS_A_FRAME = 8


class BuiltIn:
    """The serial port that every build has."""

    itf_max, ep_max, str_max = 2, 3, 5
    desc_dev = bytes.fromhex("12010002ef0201408a2e0500000101020301")
    desc_cfg = bytes.fromhex(
        "09024b00020100807d 080b000202020000 090400000102020004 0524002001 0524010001 04240206"
        "0524060001 07058103080010 09040100020a000000 07050202400000 07058202400000".replace(
            " ", ""
        )
    )


class USBDevice:
    BUILTIN_DEFAULT = BuiltIn
    BUILTIN_NONE = None

    def __init__(self, bus: "UsbBus") -> None:
        self._bus = bus
        self._built_in: Any = None
        self.is_active = self.is_changing = False
        self.config(b"", b"", None)

    @property
    def builtin_driver(self) -> "Any":
        return self._built_in

    @builtin_driver.setter
    def builtin_driver(self, driver: "Any") -> None:
        if self.is_active:
            raise OSError(EINVAL)
        self._built_in = driver

    def config(
        self,
        desc_dev: "Any",
        desc_cfg: "Any",
        desc_strs: "Any",
        open_itf_cb: "Any" = None,
        reset_cb: "Any" = None,
        control_xfer_cb: "Any" = None,
        xfer_cb: "Any" = None,
    ) -> None:
        self.about, self.configuration, self.strings = desc_dev, desc_cfg, desc_strs
        self.on_open, self.on_reset, self.on_done = open_itf_cb, reset_cb, xfer_cb

    def active(self, on: "bool | None" = None) -> bool:
        was = self.is_active
        if on is not None and bool(on) != was:
            if on and not self.about and self._built_in is None:
                raise OSError(EINVAL)
            self.is_active, self.is_changing = bool(on), True
            self._bus.start_frames()
        return was

    def submit_xfer(self, endpoint: int, buffer: "Any") -> bool:
        bus = self._bus
        bus.clock.charge()
        if not self.is_active or self.is_changing:
            raise OSError(EINVAL)
        if not 0 < endpoint & 0x7F < ENDPOINTS:
            raise ValueError("ep")
        if endpoint not in bus.host.endpoints:
            return False
        if bus.buffers[endpoint >> 7] is not None:
            raise OSError(EBUSY)
        bus.buffers[endpoint >> 7] = buffer
        bus.move_packets()
        return True


class UsbBus:
    """`buffers` has the transfers that are pending on the MIDI endpoints: OUT, and then IN."""

    def __init__(self, clock: "Clock") -> None:
        self.clock = clock
        self.host = UsbHost()
        self.on_leaving: Callable[[], object] | None = None
        self.departures = 0
        self._device: USBDevice | None = None
        self._frames: Alarm | None = None
        self._task = self._run_task  # bound once, as a tick may not allocate
        self._back_at, self._budget = 0, 0
        self._is_queued = self._is_met = False
        self._cancel_transfers()

    @property
    def is_enumerated(self) -> bool:
        return 0 <= self._back_at <= self.clock.now

    def device_object(self) -> USBDevice:
        if self._device is None:
            self._device = USBDevice(self)
        return self._device

    def soft_reset(self) -> None:
        if self._device is not None and self._device.is_active:
            self._leave()
        self._back_at = max(self._back_at, 0)
        self._device = self._frames = None
        self._is_queued = False

    def replug(self) -> None:
        """As when a hub or the computer resets the bus."""
        self._back_at, self._is_met = self.clock.now + ENUMERATION_MS * MS, False
        self.host.forget()

    def start_frames(self) -> None:
        if self._frames is None:
            self._frames = self.clock.add_alarm(MS, MS, self._frame)
        self._queue_task()

    def move_packets(self) -> None:
        for direction in (0, 1):
            buffer = self.buffers[direction]
            if buffer is not None and self._moved[direction] < 0 and self._budget:
                now = self.clock.now_us()
                self._moved[direction] = (
                    self.host.read(buffer, now) if direction else self.host.write(buffer)
                )
                self._budget -= self._moved[direction] >= 0
        if self._moved[0] >= 0 or self._moved[1] >= 0:
            self._queue_task()

    def _frame(self) -> None:
        self._budget = PACKETS_A_FRAME
        self.move_packets()
        if self._device is not None and self._device.is_changing or self._is_due_to_meet():
            self._queue_task()

    def _is_due_to_meet(self) -> bool:
        return self.is_enumerated and not self._is_met and self.host.is_plugged_in

    def _queue_task(self) -> None:
        """The port's own task has a place of its own in the scheduler, and is never dropped."""
        self._is_queued = self._is_queued or self.clock.enqueue(self._task, None)

    def _run_task(self, _: object) -> None:
        device, self._is_queued = self._device, False
        if device is None:
            return
        for direction in (0, 1):
            size = self._moved[direction]
            if size >= 0 and self.host.endpoints:
                self.buffers[direction], self._moved[direction] = None, -1
                device.on_done(self.host.endpoints[direction], 0, size)
        if device.is_changing:
            self._leave()
            self._back_at = self._back_at if device.is_active else -1
            device.is_changing = False
        elif self._is_due_to_meet():
            self._meet(device)

    def _leave(self) -> None:
        self.departures += 1
        self._back_at = -1
        if self.on_leaving is not None:
            self.on_leaving()
        self.clock.spend(OFF_THE_BUS_MS * MS)
        self._cancel_transfers()
        self.replug()

    def _meet(self, device: USBDevice) -> None:
        self._is_met = True
        self._cancel_transfers()
        if device.on_reset is not None:
            device.on_reset()
        for interface in self.host.enumerate(device.about, device.configuration):
            if device.builtin_driver is None or interface[2] >= BuiltIn.itf_max:
                device.on_open(interface)

    def _cancel_transfers(self) -> None:
        self.buffers: list[Any] = [None, None]
        self._moved = [-1, -1]
