# Runs on the board: the instrument's side of deploy, push, pull and bridge.

import sys


def started() -> bool:
    # Firmware that main.py did not start may be half deployed, and is not to be imported.
    return getattr(sys.modules.get("memlnaut.session"), "current", None) is not None


def running() -> bool:
    return started() and sys.modules["memlnaut.session"].current.ticker.running


def replaced() -> "str | None":
    return sys.modules["memlnaut.session"].current.store.replaced


def save_work() -> bool:
    if started():
        from memlnaut import host

        host.save_work()
    return started()


def backend() -> str:
    from nisps import kernels

    return kernels.active()


def exchange(events: "list[list[float] | str]") -> object:
    # An event is a position, or the name of a gesture.
    from memlnaut import commands, host

    for event in events:
        if isinstance(event, str):
            getattr(commands, event)()
        else:
            try:
                host.move(event)
            except ValueError:
                pass  # A mapping with other inputs has just been loaded. The host will catch up.
    return host.outputs()
