"""Runs one piece of device code on each of the test beds."""

import json
import subprocess
from functools import cache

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
PRELUDE = """
from array import array
import struct
import nisps

def bits(values):
    return list(struct.unpack("<%dI" % len(values), values))

def floats(patterns):
    return array("f", struct.pack("<%dI" % len(patterns), *patterns))

def refusal(action, *arguments, **options):
    try:
        action(*arguments, **options)
    except ValueError as error:
        return str(error)
"""


def runtime(name, cpu=None):
    chip, backend = EMULATED[name]
    made = Runtime(chip, cpu=cpu)
    made.import_module("nisps").kernels.use(backend)
    return made


shared_runtime = cache(runtime)


class Bed:
    def __init__(self, name, own_runtime=None):
        self.name = name
        self._runtime = own_runtime

    def run(self, source, *options, **values):
        """The code's `result`, after a trip through JSON. `options` go to real MicroPython."""
        if self.name == "micropython":
            return self._run_for_real(PRELUDE + source, options, values)
        interpreter = self._runtime or shared_runtime(self.name)
        namespace = interpreter.namespace() | json.loads(json.dumps(values))
        interpreter.execute(PRELUDE + source, namespace)
        return json.loads(json.dumps(namespace["result"]))

    def _run_for_real(self, source, options, values):
        script = f"import json, sys\nglobals().update(json.load(sys.stdin))\n{source}\n"
        done = subprocess.run(
            [unix_port.require(), *(options or ("-X", "heapsize=32M")), "-c"]
            + [script + "print(json.dumps(result))"],
            input=json.dumps(values, ensure_ascii=False),
            env={"MICROPYPATH": str(LIB)},
            capture_output=True,
            encoding="utf-8",
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return json.loads(done.stdout)


@pytest.fixture(params=NAMES)
def bed(request):
    return Bed(request.param)
