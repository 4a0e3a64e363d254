"""Runs programs that are described as data, as host_tests/device/programs.py says."""

import numpy as np
from beds import Bed, runtime


def view(buffer, offset=0, cols=1, rows=1, pitch=None, step=1):
    return [buffer, offset, cols, rows, pitch, step]


def words(values):
    """The bits of floats, or of an array of ints."""
    kept = isinstance(values, np.ndarray) and values.dtype.kind in "iu"
    return np.asarray(values, values.dtype if kept else "f4").ravel().view("u4").tolist()


def run_all(bed, cases):
    """Each case is (contents, records, most, rows, cycles), or the start of that.
    Gives each one's refusal or status, and the words of its buffers afterwards."""
    cases = [([words(part) for part in contents], *rest) for contents, *rest in cases]
    return [tuple(found) for found in bed.call("programs.outcomes", cases)]


def run(bed, *case):
    status, after = run_all(bed, [case])[0]
    return status, [np.array(part, "u4").view("f4") for part in after]


def strict(bed):
    """Assembly runs with every load and store checked. Viper's are checked on the shim."""
    if bed.name not in ("fpu", "rom"):
        return bed
    interpreter = runtime(bed.name)
    interpreter.machine.forbid_stray_access()
    return Bed(bed.name, interpreter)
