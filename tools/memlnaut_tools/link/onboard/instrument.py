# Runs on the board: the instrument's side of deploy, push, pull and bridge.

import sys


def started() -> bool:
    # Firmware that main.py did not start may be half deployed, and is not to be imported.
    return getattr(sys.modules.get("memlnaut.session"), "current", None) is not None


def ask(name: str, *arguments: object) -> object:
    from memlnaut import host

    return getattr(host, name)(*arguments)


def running() -> bool:
    return started() and bool(ask("running"))


def save_work() -> bool:
    if started():
        ask("save_work")
    return started()


def backend() -> str:
    from nisps import kernels

    return kernels.active()


def exchange(events: "list[list[float] | str]") -> object:
    # An event is a position, or the name of a gesture.
    for event in events:
        if isinstance(event, str):
            from memlnaut import commands

            getattr(commands, event)()
        else:
            try:
                ask("move", event)
            except ValueError:
                pass  # A mapping with other inputs has just been loaded. The host will catch up.
    return ask("outputs")
