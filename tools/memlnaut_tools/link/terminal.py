"""Ctrl-C at the user's terminal."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def deferred_interrupt(*signals: signal.Signals) -> Iterator[threading.Event]:
    """The first Ctrl-C only sets the event, so that work can stop tidily. A second one raises.

    Any `signals` take the place of Ctrl-C's.
    """
    asked = threading.Event()

    def on_interrupt(*_: object) -> None:
        if asked.is_set():
            raise KeyboardInterrupt
        asked.set()

    previous = {each: signal.signal(each, on_interrupt) for each in signals or [signal.SIGINT]}
    try:
        yield asked
    finally:
        for each, handler in previous.items():
            signal.signal(each, handler)
