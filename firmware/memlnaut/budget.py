"""Keeps 30% of any 100 ms idle, so that Ctrl-C and mpremote always get in.

Time spent in ticks is a debt, which is paid off at a fixed share of the time that passes. Extras
such as learning run only while the debt is within an allowance. No window can then hold more than

    share * (window - peak) + allowance + peak

of work, where `peak` is the longest tick. The share is chosen to make that the limit.
"""

from time import ticks_diff, ticks_us

from micropython import const

_WINDOW_US = const(100_000)
_LIMIT_US = const(67_000)  # the other 3% is for getting into and out of the callback
_ALLOWANCE_US = const(2_000)
_LATE_US = const(2_500)
_LEAST_SHARE = const(10)
_SECOND_US = const(1_000_000)


class Budget:
    def __init__(self, expected_peak_us: int) -> None:
        self.spare = True  # is there time for extras in this tick?
        self.load = 0  # percent of the last second
        self.longest_us = 0
        self._expected_peak = expected_peak_us
        self._began = ticks_us()
        self._debt = 0
        self._excused = False
        self._second_elapsed = self._second_busy = self._second_peak = 0
        self._plan_for(expected_peak_us)

    def begin(self) -> bool:
        """Start timing a tick. False means that it should be dropped."""
        now = ticks_us()
        elapsed = ticks_diff(now, self._began)
        if 0 <= elapsed < _LATE_US:  # ticks that queued behind a long one come back to back
            return False
        if not 0 <= elapsed < _SECOND_US:
            elapsed = _SECOND_US
        self._began = now
        debt = self._debt - elapsed * self._share // 100
        self._debt = debt if debt > 0 else 0
        self._second_elapsed += elapsed
        if self._second_elapsed >= _SECOND_US:
            self.load = self._second_busy // (self._second_elapsed // 100)
            self._plan_for(max(self._expected_peak, self._second_peak))
            self._second_elapsed = self._second_busy = self._second_peak = 0
        self.spare = self._debt <= _ALLOWANCE_US
        return self._debt <= self._ceiling

    def excuse(self) -> None:
        """This tick waited for the flash. Paying that back would only lengthen the silence."""
        self._excused = True

    def end(self) -> None:
        if self._excused:
            self._excused = False
            return
        busy = ticks_diff(ticks_us(), self._began)
        self._debt += busy
        self._second_busy += busy
        if busy > self._second_peak:
            self._second_peak = busy
            self.longest_us = max(self.longest_us, busy)
            if busy > self._peak:
                self._plan_for(busy)

    def _plan_for(self, peak: int) -> None:
        self._peak = peak
        peak = min(peak, _LIMIT_US)
        share = (_LIMIT_US - _ALLOWANCE_US - peak) * 100 // (_WINDOW_US - peak)
        self._share = max(_LEAST_SHARE, share)
        # One longest tick leaves this debt. More means that play alone is too much for the chip.
        self._ceiling = _ALLOWANCE_US + peak * (101 - self._share) // 100
