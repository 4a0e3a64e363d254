"""The model's prices for the interpreter, against the real Pico image."""

import os

import pytest
from beds import DEVICE
from memlnaut_tools.arm.bytecode_meter import BytecodeMeter
from memlnaut_tools.bench import speed
from memlnaut_tools.compiler import compile_source
from memlnaut_tools.shim import Runtime
from real_pico import HZ, RealPico, deployed_files

TURNS = 200
# Cycles a turn of each loop in priced.py, as MicroPython 1.28 takes them on a Pico.
MEASURED = {
    "viper_from_bytecode": 1166,
    "assembly_from_bytecode": 1111,
    "calls_from_viper": 1539,
    "methods": 2798,
    "properties": 6161,
}


@pytest.fixture(scope="module")
def pico():
    if not os.environ.get("MEMLNAUT_UF2"):
        pytest.skip("MEMLNAUT_UF2 does not name a Pico's image")
    files = deployed_files()
    del files["/main.py"]
    for file in (DEVICE / "priced.py", speed.ONBOARD / "yardstick.py"):
        files[f"/{file.stem}.mpy"] = compile_source(file.read_text(), file.stem, "armv6m")
    board = RealPico(os.environ["MEMLNAUT_UF2"], files)
    board.boot()
    board.execute("import gc, priced, yardstick")
    return board


def cycles_on(pico, arguments):
    pico.execute("gc.collect()")
    return pico.evaluate(f"priced.microseconds({arguments})") * HZ / 1e6


@pytest.mark.parametrize("name", MEASURED)
def test_the_model_charges_what_was_measured(name):
    runtime, meter = Runtime("rp2040", [DEVICE], meter="exact"), BytecodeMeter("rp2040", [DEVICE])
    priced = runtime.import_module("priced")
    with meter.running():
        getattr(priced, name)(TURNS, priced.WORDS)
    assert (runtime.cycles + meter.cycles) / TURNS == pytest.approx(MEASURED[name], rel=0.1)


@pytest.mark.parametrize("name", MEASURED)
def test_the_image_takes_what_was_measured(pico, name):
    taken = cycles_on(pico, f"priced.{name}, {TURNS}, priced.WORDS")
    assert taken / TURNS == pytest.approx(MEASURED[name], rel=0.1)


def test_the_yardstick_takes_on_the_image_what_the_model_says(pico):
    rig = speed.Rig("rp2040", "rom")
    pico.execute("work = yardstick.Yardstick(); work.step(); work.predict()")
    assert rig.step().total() == pytest.approx(cycles_on(pico, "work.step"), rel=0.1)
    assert rig.predict().total() == pytest.approx(cycles_on(pico, "work.predict"), rel=0.1)
