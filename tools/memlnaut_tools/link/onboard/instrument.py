# Runs on the board: the instrument's side of deploy, push and pull.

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


def has_audio() -> bool:
    return hasattr(sys.modules["board"], "AUDIO")


def backend() -> str:
    from nisps import kernels

    return kernels.active()


def uses_usb() -> bool:
    # Whether a reset would take the port away, or the start-up after it.
    if "memlnaut.usb_midi" in sys.modules:
        return True
    try:
        with open("/settings.json") as file:
            return '"usb": true' in file.read()
    except OSError:
        return False
