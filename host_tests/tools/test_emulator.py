"""The emulator must catch what a board would suffer from."""

from array import array

import pytest
from memlnaut_tools.arm.cpu import EmulationError
from memlnaut_tools.shim import Runtime


def define(chip, body, signature="p: ptr32, n: int", meter="off", kind="viper"):
    interpreter = Runtime(chip, meter=meter)
    namespace = interpreter.namespace()
    source = f"@micropython.{kind}\ndef f({signature}) -> int:\n    " + body.replace(
        "; ", "\n    "
    )
    interpreter.execute(source, namespace)
    return namespace["f"], interpreter


@pytest.mark.parametrize("chip", ["rp2040", "rp2350"])
@pytest.mark.parametrize(
    ("body", "complaint"),
    [
        ("return p[0]", "too big for a 32-bit board's small int"),
        ("return int(f(p, p[0]))", "too big for a 32-bit board's small int"),
        ("x = 1.5; return int(x * x)", "heap object"),
        ("p[n] = 0; return 0", "wrote outside a buffer"),
        ("p[0 - n] = 0; return 0", "wrote outside a buffer"),
        ("return n // (n - 1)", "divides by zero"),
        ("return int(f(p))", "wrong number of arguments"),
    ],
)
def test_faults_are_caught(chip, body, complaint):
    function, _ = define(chip, body)
    with pytest.raises(EmulationError, match=complaint):
        function(array("f", [2]), 1)


def test_a_stray_load_is_caught_on_request():
    function, interpreter = define("rp2350", "return p[n] & 1")
    interpreter.machine.forbid_stray_access()
    assert function(array("i", [3]), 0) == 1
    with pytest.raises(EmulationError, match="outside every buffer"):
        function(array("i", [3]), 1)


@pytest.mark.parametrize("index", [1, -1])
def test_the_shims_pointers_check_bounds(index):
    function, _ = define("host", "return p[n]")
    with pytest.raises(IndexError):
        function(array("i", [3]), index)


def test_an_m0_refuses_thumb_2():
    function, _ = define("rp2040", "data(2, 0xFB90, 0xF0F0)", "r0", kind="asm_thumb")
    with pytest.raises(EmulationError, match="Invalid instruction"):
        function(1)


@pytest.mark.parametrize("n", [100, -100, 0, 7, -7])
def test_division_floors(n):
    function, _ = define("rp2040", "p[0] = n // 7; p[1] = n % 7; p[2] = n // -7; return n % -7")
    out = array("i", [0] * 3)
    assert [function(out, n), *out] == [n % -7, n // 7, n % 7, n // -7]


@pytest.mark.parametrize(("chip", "charge"), [("rp2350", 1200 + 144), ("rp2040", 4000 + 207)])
@pytest.mark.parametrize("meter", ["exact", "cached"])
def test_cycles_follow_the_model(chip, charge, meter):
    body = "label(L); sub(r0, 1); bne(L)"
    function, interpreter = define(chip, body, "r0", meter, "asm_thumb")
    for _ in range(10):
        function(100)
    push_and_pop, loop, entry = 2 * 7, 100 * 2 + 99, 1
    assert interpreter.cycles == 10 * (charge + push_and_pop + loop + entry)


def test_calls_and_divisions_inside_viper_are_charged():
    def cycles(body, n):
        function, interpreter = define("rp2040", body, "n: int", "exact")
        function(n)
        return interpreter.cycles

    recursive = "return int(f(n - 1)) if n else 0"
    assert 550 < cycles(recursive, 2) - cycles(recursive, 1) < 650
    assert 33 <= cycles("return n // n", 5) - cycles("return n * n", 5) < 45


def test_the_shim_has_only_the_boards_modules():
    with pytest.raises(ImportError):
        Runtime().import_module("typing")
