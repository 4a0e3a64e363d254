"""Virtual time in nanoseconds, the alarms that run on it, and MicroPython's scheduler."""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

US = 1_000
MS = 1_000_000
SECOND = 1_000_000_000
TICKS_PERIOD = 1 << 30
SCHEDULER_DEPTH = 8
PERIPHERAL_HZ = 48_000_000
# A call from bytecode into the port's C code. It also makes a loop that watches the clock end.
CALL_CYCLES = 500
PRINTED = (Exception, KeyboardInterrupt)


class Alarm:
    """Calls `action()` at `due`, as an interrupt does, and then every `period` if it has one."""

    def __init__(self, due: int, period: int, action: "Callable[[], object]") -> None:
        self.due = due
        self.period = period
        self.action = action
        self.outside = False


class Host:
    """What the clock asks of whatever runs the device code. These defaults suit a script."""

    def cycles(self) -> int:
        """Modelled kernel cycles run since this was last asked."""
        return 0

    def idle(self, duration: int) -> bool:
        """The chip is about to sleep for `duration`. True if what it waits for has come."""
        return False

    def check_interrupt(self, deliverable: bool) -> None:
        """Raise KeyboardInterrupt if Ctrl-C is waiting and `deliverable`."""

    def report(self, error: BaseException) -> None:
        """Show an exception that came out of a callback."""
        print("Uncaught exception in a callback:", repr(error))

    def hold(self, timer: "Any") -> "Callable[[], Any]":
        """A reference to a running timer. A weak one lets the collector cancel it."""
        return lambda: timer


class Clock:
    def __init__(self, cpu_hz: int, start_ms: int = 0) -> None:
        self.now = start_ms * MS
        self.host = Host()
        self.followers: list[Callable[[], None]] = []  # each is called when time has passed
        self.second_core: Any = None  # it has catch_up() and lock_out(on)
        self.is_sleeping = False  # in `time.sleep`
        self.default_hz = cpu_hz
        self.reset_frequencies()
        self.in_callback = False
        self.masked = False
        self.callbacks = 0
        self.dropped = 0
        self.errors = 0
        # If this is a list, it gets the start and end of each soft callback, in microseconds.
        self.log: list[tuple[int, int]] | None = None
        self._alarms: list[Alarm] = []
        self._firing = False
        self._functions: list[Any] = [None] * SCHEDULER_DEPTH
        self._arguments: list[Any] = [None] * SCHEDULER_DEPTH
        self._head = 0
        self._waiting = 0

    def reset_frequencies(self) -> None:
        self.cpu_hz = self.default_hz
        self.peripheral_hz = PERIPHERAL_HZ

    def now_us(self) -> int:
        return self.now // US

    def run_us(self, duration: int) -> None:
        self.sleep(duration * US)

    def run_ms(self, duration: int) -> None:
        self.sleep(duration * MS)

    def call_at(self, time_us: int, action: "Callable[[], object]") -> None:
        """Have something happen outside the chip at an exact time, even half way into a tick."""
        self.add_alarm(time_us * US - self.now, 0, action).outside = True

    def add_alarm(self, delay: int, period: int, action: "Callable[[], object]") -> Alarm:
        alarm = Alarm(self.now + delay, period, action)
        self._alarms.append(alarm)
        return alarm

    def cancel(self, alarm: "Alarm | None") -> None:
        if alarm is not None and alarm in self._alarms:
            self._alarms.remove(alarm)

    def cancel_callbacks(self) -> None:
        self._alarms = [alarm for alarm in self._alarms if alarm.outside]
        self._waiting = 0
        self.in_callback = self.masked = False

    def charge(self, cycles: int = CALL_CYCLES) -> None:
        """Let `cycles` pass, after those of any kernels that ran since the last charge."""
        self.spend((cycles + self.host.cycles()) * SECOND // self.cpu_hz)

    def spend(self, duration: int) -> None:
        """Let time pass with the core busy: alarms fire, but soft callbacks only queue."""
        end = self.now + duration
        if not self._firing:
            self._firing = True
            try:
                self._fire_until(end)
            finally:
                self._firing = False
        self.now = max(self.now, end)

    def stall(self, duration: int) -> None:
        """Let time pass with interrupts masked, as erasing or programming flash does."""
        self.charge()
        if self.second_core:
            self.second_core.lock_out(True)
        was_masked = self.mask(True)
        self.spend(duration)
        if self.second_core:
            self.second_core.lock_out(False)
        self.mask(was_masked)

    def mask(self, masked: bool) -> bool:
        self._catch_up()
        was_masked, self.masked = self.masked, masked
        self.spend(0)
        return was_masked

    def sleep(self, duration: int) -> None:
        self.charge(0)
        end = self.now + duration
        self.service()
        while self.now < end:
            if self.in_callback or not self._waiting:
                alarm = self._next_alarm()
                step = max(0, (min(end, alarm.due) if alarm else end) - self.now)
                step = min(step, 10 * MS)
                if self.host.idle(step):
                    break
                self.spend(step)
            self.service()
        self._catch_up()

    def enqueue(self, function: "Callable[[Any], object]", argument: object) -> bool:
        if self._waiting == SCHEDULER_DEPTH:
            self.dropped += 1
            return False
        slot = (self._head + self._waiting) % SCHEDULER_DEPTH
        self._functions[slot] = function
        self._arguments[slot] = argument
        self._waiting += 1
        return True

    def schedule(self, function: "Callable[[Any], object]", argument: object) -> None:
        """`micropython.schedule`."""
        self.charge()
        if not self.enqueue(function, argument):
            raise RuntimeError("schedule queue full")
        self.service()

    def between_bytecodes(self, cycles: int = 0) -> None:
        self.charge(cycles)
        self.service()

    def service(self) -> None:
        """Run queued callbacks and take Ctrl-C, unless a callback is running already."""
        if self.second_core:
            self.second_core.catch_up()
        if self.in_callback or self._firing:
            self.host.check_interrupt(False)
            return
        for _ in range(self._waiting):
            self._run_callback()
        self.host.check_interrupt(self._waiting < SCHEDULER_DEPTH)

    def interrupt(self, handler: "Callable[[Any], object]", argument: object) -> bool:
        """Run a hard handler now, whatever else is running. False if it raised."""
        was_in_callback, self.in_callback = self.in_callback, True
        try:
            return self._protected(handler, argument, False)
        finally:
            self.in_callback = was_in_callback

    def _protected(self, function: "Any", argument: object, takes_ctrl_c: bool) -> bool:
        """Call as the port calls a handler: an exception is printed and goes no further."""
        try:
            self.host.check_interrupt(takes_ctrl_c)
            function(argument)
        except PRINTED as error:
            self.errors += 1
            self.host.report(error)
            return False
        return True

    def _run_callback(self) -> None:
        slot, saturated = self._head, self._waiting == SCHEDULER_DEPTH
        function, argument = self._functions[slot], self._arguments[slot]
        self._functions[slot] = self._arguments[slot] = None
        self._head = (slot + 1) % SCHEDULER_DEPTH
        self._waiting -= 1
        began = self.now_us()
        self.in_callback = True
        try:
            # USB is serviced just before a callback, so a saturated timer eats Ctrl-C.
            self._protected(function, argument, saturated)
            self.charge()
        finally:
            self.in_callback = False
        self.callbacks += 1
        if self.log is not None:
            self.log.append((began, self.now_us()))

    def _next_alarm(self) -> "Alarm | None":
        first = None
        for alarm in self._alarms:
            if (alarm.outside or not self.masked) and (first is None or alarm.due < first.due):
                first = alarm
        return first

    def _fire_until(self, end: int) -> None:
        while True:
            alarm = self._next_alarm()
            if alarm is None or alarm.due > end:
                return
            self.now = max(self.now, alarm.due)
            if alarm.period:
                alarm.due += alarm.period
            else:
                self._alarms.remove(alarm)
            alarm.action()

    def _catch_up(self) -> None:
        for catch_up in self.followers:
            catch_up()


class Time:
    """The `time` module."""

    def __init__(self, clock: Clock) -> None:
        self._clock = clock

    def _read(self) -> int:
        self._clock.between_bytecodes(CALL_CYCLES)
        return self._clock.now

    def ticks_us(self) -> int:
        return self._read() // US % TICKS_PERIOD

    def ticks_ms(self) -> int:
        return self._read() // MS % TICKS_PERIOD

    def time(self) -> int:
        return self._read() // SECOND

    def time_ns(self) -> int:
        return self._read() // US * US

    def ticks_diff(self, end: int, start: int) -> int:
        half = TICKS_PERIOD // 2
        return ((end - start + half) & (TICKS_PERIOD - 1)) - half

    def ticks_add(self, ticks: int, delta: int) -> int:
        if not -TICKS_PERIOD // 2 < delta < TICKS_PERIOD // 2:
            raise OverflowError("ticks interval overflow")
        return (ticks + delta) & (TICKS_PERIOD - 1)

    def sleep(self, seconds: float) -> None:
        self.sleep_ms(int(seconds * 1000))

    def sleep_ms(self, duration: int) -> None:
        clock = self._clock
        clock.charge()
        if clock.second_core:
            clock.second_core.catch_up()
        was_sleeping, clock.is_sleeping = clock.is_sleeping, whole(duration) > 0
        try:
            clock.sleep(duration * MS)
        finally:
            clock.is_sleeping = was_sleeping

    def sleep_us(self, duration: int) -> None:
        self._clock.charge()
        self._clock.spend(max(0, whole(duration)) * US)
        self._clock.service()


def whole(value: int) -> int:
    """`value`, refused as the port refuses it unless it is an integer."""
    if not isinstance(value, int):
        raise TypeError(f"can't convert {type(value).__name__} to int")
    return value
