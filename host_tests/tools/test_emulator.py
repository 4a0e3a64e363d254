"""The emulator must catch what a board would suffer from."""

from array import array

import pytest
from beds import DEVICE
from memlnaut_tools.arm.cpu import EmulationError
from memlnaut_tools.shim import Runtime


def load(chip, name, file="faults", meter="off"):
    interpreter = Runtime(chip, [DEVICE], meter=meter)
    return getattr(interpreter.import_module(file), name), interpreter


@pytest.mark.parametrize("chip", ["rp2040", "rp2350"])
@pytest.mark.parametrize(
    ("name", "complaint"),
    [
        ("return_float_bits", "too big for a 32-bit board's small int"),
        ("pass_float_bits", "too big for a 32-bit board's small int"),
        ("multiply_floats", "heap object"),
        ("write_after", "wrote outside a buffer"),
        ("write_before", "wrote outside a buffer"),
        ("divide_by_one_less", "divides by zero"),
        ("pass_too_few", "wrong number of arguments"),
    ],
)
def test_faults_are_caught(chip, name, complaint):
    function, _ = load(chip, name)
    with pytest.raises(EmulationError, match=complaint):
        function(array("f", [2]), 1)


def test_a_stray_load_is_caught_on_request():
    function, interpreter = load("rp2350", "low_bit")
    interpreter.machine.forbid_stray_access()
    assert function(array("i", [3]), 0) == 1
    with pytest.raises(EmulationError, match="outside every buffer"):
        function(array("i", [3]), 1)


@pytest.mark.parametrize("index", [1, -1])
def test_the_shims_pointers_check_bounds(index):
    function, _ = load("host", "low_bit")
    with pytest.raises(IndexError):
        function(array("i", [3]), index)


def test_an_m0_refuses_thumb_2():
    function, _ = load("rp2040", "thumb_2", "asm_probes")
    with pytest.raises(EmulationError, match="Invalid instruction"):
        function(1)


@pytest.mark.parametrize("n", [100, -100, 0, 7, -7])
def test_division_floors(n):
    function, _ = load("rp2040", "divide_by_sevens")
    out = array("i", [0] * 3)
    assert [function(out, n), *out] == [n % -7, n // 7, n % 7, n // -7]


@pytest.mark.parametrize(("chip", "charge"), [("rp2350", 1200 + 144), ("rp2040", 4000 + 207)])
@pytest.mark.parametrize("meter", ["exact", "cached"])
def test_cycles_follow_the_model(chip, charge, meter):
    function, interpreter = load(chip, "count_down", "asm_probes", meter)
    for _ in range(10):
        function(100)
    push_and_pop, loop, entry = 2 * 7, 100 * 2 + 99, 1
    assert interpreter.cycles == 10 * (charge + push_and_pop + loop + entry)


def test_calls_and_divisions_inside_viper_are_charged():
    def cycles(name, n):
        function, interpreter = load("rp2040", name, meter="exact")
        function(n)
        return interpreter.cycles

    assert 550 < cycles("recurse", 2) - cycles("recurse", 1) < 650
    assert 33 <= cycles("quotient", 5) - cycles("square", 5) < 45


def test_the_shim_has_only_the_boards_modules():
    with pytest.raises(ImportError):
        Runtime().import_module("typing")
