"""Raises KeyboardInterrupt at a chosen line of the library."""

import itertools
import sys

from memlnaut_tools.paths import LIB


def interrupted(action, line):
    """Whether `action` ran for long enough to be interrupted at that line of the library."""
    lines = itertools.count()

    def trace(frame, event, _):
        if not frame.f_code.co_filename.startswith(str(LIB)):
            return None
        if event == "line" and next(lines) == line:
            raise KeyboardInterrupt
        return trace

    previous = sys.gettrace()
    sys.settrace(trace)
    try:
        action()
    except KeyboardInterrupt:
        return True
    finally:
        sys.settrace(previous)
    return False
