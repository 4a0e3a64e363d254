"""The 200 Hz tick, and the way for other code to run between two ticks."""

import time

import micropython
from machine import Timer
from micropython import const

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from .budget import Budget
    from .notices import Notices

_PERIOD_MS = const(5)
_TURNS = const(32)  # well over the scheduler's depth of 8


class Ticker:
    """Runs the named stages in order on each tick, until one gives True. One that fails does not
    stop the others."""

    def __init__(
        self,
        stages: "list[tuple[str, Callable[[], object]]]",
        budget: "Budget",
        notices: "Notices",
    ) -> None:
        self.budget = budget
        self.running = False
        self._stages = stages
        self._notices = notices
        self._timer = Timer(-1)

    def start(self) -> None:
        self.stop()
        self.running = True
        self._timer.init(mode=Timer.PERIODIC, period=_PERIOD_MS, callback=self.tick, hard=False)

    def stop(self) -> None:
        self.running = False  # a tick may be in the queue already
        self._timer.deinit()

    @micropython.native  # whose frame is on the stack: two handlers would put it on the heap
    def tick(self, _timer: object) -> None:
        try:
            if self.running and self.budget.begin():
                for name, stage in self._stages:
                    try:
                        if stage() is True:
                            break
                    except Exception as error:
                        self._notices.fault(name, error)
                self.budget.end()
        except KeyboardInterrupt:
            pass  # MicroPython would print it and carry on
        except MemoryError:
            pass  # a fault that there was no memory to describe, which has been counted


def between_ticks(action: "Callable[..., Any]", *arguments: object, **options: object) -> "Any":
    """Call `action` as a scheduled callback, which no tick can interrupt, and wait for it."""
    outcome: list[tuple[Any, BaseException | None]] = []

    def run(_: object) -> None:
        try:
            if not outcome:
                outcome.append((action(*arguments, **options), None))
        except BaseException as error:
            outcome.append((None, error))

    queued = False
    for _ in range(_TURNS):
        if not queued:
            try:
                micropython.schedule(run, None)
                queued = True
            except RuntimeError:
                pass  # the queue is full, and each turn takes one callback from it
        time.sleep_ms(0)
        if outcome:
            break
    else:
        run(None)  # the queue is not moving, so the caller is a callback itself, and as safe
    result, error = outcome[0]
    if error is not None:
        raise error
    return result
