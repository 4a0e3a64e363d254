"""Runs device code, from the files of host_tests/device, on each of the test beds."""

import json
import os
import subprocess
import tempfile
from functools import cache
from pathlib import Path

import pytest
import unix_port
from memlnaut_tools.paths import LIB
from memlnaut_tools.shim import Runtime

EMULATED = {
    "shim": ("host", "viper"),
    "m0": ("rp2040", "viper"),
    "m33": ("rp2350", "viper"),
    "fpu": ("rp2350", "fpu"),
    "rom": ("rp2040", "rom"),
}
NAMES = ("micropython", *EMULATED)
DEVICE = Path(__file__).parents[1] / "device"
PRELUDE = (
    "import nisps, struct\nfrom array import array\nfrom helpers import bits, floats, refusal\n"
)
SCRATCH = tempfile.TemporaryDirectory()


def runtime(name, cpu=None):
    chip, backend = EMULATED[name]
    made = Runtime(chip, cpu=cpu)
    made.import_module("nisps").kernels.use(backend)
    return _with_device_files(made)


def _with_device_files(interpreter):
    interpreter.search_path.append(DEVICE)
    interpreter.import_module("helpers").scratch = SCRATCH.name
    return interpreter


shared_runtime = cache(runtime)


def device_module(name):
    """A file of host_tests/device on the emulated RP2350, for a test to use from the host."""
    return shared_runtime("fpu").import_module(name)


class Bed:
    """`heap` is real MicroPython's."""

    def __init__(self, name, own_runtime=None, heap="32M"):
        self.name = name
        self._runtime, self._heap = own_runtime and _with_device_files(own_runtime), heap

    def call(self, function, /, *arguments, **options):
        """Calls "file.function". Arguments and the result travel as JSON, and paths as text."""
        request = json.dumps([function, arguments, options], default=os.fspath, ensure_ascii=False)
        if self.name == "micropython":
            return self._for_real([DEVICE / "call.py", SCRATCH.name], request)
        return json.loads(self._interpreter().import_module("call").answer(request))

    def run(self, source, **values):
        """The `result` of source that is not in a file, such as an example from the manual."""
        if self.name == "micropython":
            script = f"import json, sys\nglobals().update(json.load(sys.stdin))\n{PRELUDE}{source}"
            given = json.dumps(values, ensure_ascii=False)
            return self._for_real(["-c", script + "\nprint(json.dumps(result))"], given)
        namespace = self._interpreter().namespace() | json.loads(json.dumps(values))
        self._interpreter().execute(PRELUDE + source, namespace)
        return json.loads(json.dumps(namespace["result"]))

    def _interpreter(self):
        return self._runtime or shared_runtime(self.name)

    def _for_real(self, arguments, given):
        done = subprocess.run(
            [unix_port.require(), "-X", f"heapsize={self._heap}", *arguments],
            input=given,
            env={"MICROPYPATH": f"{LIB}:{DEVICE}"},
            capture_output=True,
            encoding="utf-8",
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return json.loads(done.stdout)


@pytest.fixture(params=NAMES)
def bed(request):
    return Bed(request.param)
