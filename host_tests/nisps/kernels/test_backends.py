import re
from decimal import Decimal
from pathlib import Path

import capstone
import pytest
from beds import Bed, runtime
from memlnaut_tools import paths
from memlnaut_tools.compiler import compile_source
from memlnaut_tools.shim import Runtime

KERNELS = paths.LIB / "nisps" / "kernels"
STEP = "back_ends.step_by_each_rule"


@pytest.mark.parametrize(
    ("chip", "default", "absent"),
    [("rp2350", "fpu", "viper|rom"), ("rp2040", "rom", "fpu|product|floats|order")],
)
def test_a_chip_loads_only_its_own_back_end(chip, default, absent):
    interpreter = Runtime(chip)
    assert Bed(default, interpreter).call(STEP) == [True, default]
    assert not [name for name in interpreter.modules if re.search(absent, name)]


def test_a_back_end_that_the_chip_lacks_is_refused():
    found = Bed("micropython").call("back_ends.ask_for", "fpu")
    assert found == "back end 'fpu' is not one of this chip's: viper"


def test_an_old_micropython_is_refused_at_import():
    interpreter = Runtime("rp2040")
    interpreter.modules["sys"].implementation.version = (1, 27, 0, "")
    with pytest.raises(ImportError, match="1.28 or later"):
        interpreter.import_module("nisps")


@pytest.mark.parametrize("name", ["fpu", "rom"])
def test_assembly_preserves_the_callers_registers(name):
    interpreter = runtime(name)
    bed, cpu = Bed(name, interpreter), interpreter.machine.cpu
    bed.call(STEP)
    kept = {f"r{n}": 0x1000 + n for n in range(8, 12)}
    if name == "fpu":
        kept |= {f"s{n}": 0x2000 + n for n in range(16, 32)} | {"fpscr": 0x14}
    for register, value in kept.items():
        cpu.set_register(register, value)
    assert bed.call(STEP) == [True, name]
    assert {register: cpu.register(register) for register in kept} == kept


def canonical(text):
    def spell_out(match):
        return ", ".join(f"{match[1]}{n}" for n in range(int(match[2]), int(match[3]) + 1))

    text = re.sub(r"([rs])(\d+)-[rs](\d+)", spell_out, text)
    text = re.sub(r"#(0x\w+|[\d.e+]+)", lambda m: str(float(eval(m[1]))), text)
    for alias, number in {"sb": 9, "sl": 10, "fp": 11, "ip": 12}.items():
        text = re.sub(rf"\b{alias}\b", f"r{number}", text)
    return text


def test_each_raw_opcode_is_what_its_comment_says():
    file = Path(paths.__file__).parent / "arm" / "asm_runtime.py"
    decoder = capstone.Cs(capstone.CS_ARCH_ARM, capstone.CS_MODE_THUMB | capstone.CS_MODE_V8)
    lines = re.findall(r"data\(2, (.*?)\)(?:  # ([^;\n]*))?", file.read_text())
    assert lines
    for halves, comment in lines:
        code = b"".join(int(half, 16).to_bytes(2, "little") for half in halves.split(", "))
        [(_, _, name, operands)] = decoder.disasm_lite(code, 0)
        assert canonical(f"{name} {operands}") == canonical(comment)


def test_every_module_numbers_the_operations_as_the_builder_does():
    """Viper inlines only a module's own constants, so each repeats those that it needs."""

    def constants(text):
        return dict(re.findall(r"^_?(\w+) = const\((\d+)\)", text, re.MULTILINE))

    homes = "code.py", "instructions.py", "update.py"
    defined = constants("".join((KERNELS / home).read_text() for home in homes))
    repeated = [
        (file.name, name, value == defined[name])
        for file in KERNELS.glob("*.py")
        for name, value in constants(file.read_text()).items()
        if name in defined
    ]
    assert len(repeated) > 25 and [r for r in repeated if not r[2]] == []


def test_no_float_constant_depends_on_how_a_board_parses_decimals():
    """mpy-cross folds 1 / 6 into 17 digits, which a single-precision port reads one bit low.
    Up to seven digits and ten decimal places, both parts of the quotient are exact."""
    found = []
    for file in paths.LIB.rglob("*.py"):
        compiled = compile_source(file.read_text(), file.name, "armv7emsp")
        for size, text in re.findall(rb"\x08([\x03-\x18])(?=(-?\d[\d.e+-]{2,}))", compiled):
            found.append((file.name, Decimal(text[: size[0]].decode()).normalize().as_tuple()))
    assert len(found) > 5
    assert [(f, n) for f, n in found if len(n.digits) > 7 or abs(n.exponent) > 10] == []
