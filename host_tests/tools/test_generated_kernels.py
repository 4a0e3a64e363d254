"""The committed kernels are what their sources give, and the generator says what is wrong."""

import os
import shutil
import struct
from array import array

import pytest
from memlnaut_tools import kernels
from memlnaut_tools.constants import SourceError
from memlnaut_tools.kernels import assembly, viper
from memlnaut_tools.paths import FIRMWARE, LIB
from memlnaut_tools.shim import Runtime


def require_assembler():
    if not shutil.which(assembly.ASSEMBLER):
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(assembly.MISSING)


@pytest.fixture
def assemble(tmp_path):
    require_assembler()
    shutil.copy(kernels.SOURCES / "micropython.inc", tmp_path)

    def from_lines(*lines):
        source = tmp_path / "probe.s"
        source.write_text("\n".join(('.include "micropython.inc"', *lines, "")))
        return assembly.assemble(source)

    return from_lines


@pytest.mark.parametrize("source", kernels.sources(), ids=lambda source: source.name)
def test_a_generated_module_is_fresh(source):
    if source.suffix == ".s":
        require_assembler()
    assert kernels.target(source).read_text() == kernels.generate(source), "run `make kernels`"


def test_each_generated_module_has_a_source():
    files = [*LIB.rglob("*.py"), *FIRMWARE.rglob("*.py")]
    marked = [file for file in files if file.read_text().startswith("# Generated")]
    assert sorted(marked) == sorted(map(kernels.target, kernels.sources()))


@pytest.mark.parametrize("chip", ["rp2040", "rp2350"])
def test_a_routine_finds_its_literals_and_pythons_constants(assemble, chip):
    module = assemble(
        ".cpu cortex-m0plus",
        '.include "nisps/kernels/words.py"',
        "routine probe, 2",
        "ldr r2, =0x3FC00001",
        "str r2, [r0]",
        "ldr r0, =words.NAN",
        "adds r0, r1",
        "return",
    )
    interpreter, word = Runtime(chip), array("f", [0])
    namespace = interpreter.namespace()
    interpreter.execute(module, namespace)
    assert namespace["probe"](word, 5) == 256 + 5
    assert word.tobytes() == struct.pack("<I", 0x3FC00001)


@pytest.mark.parametrize(
    ("lines", "complaint"),
    [
        (("routine a", "bl there", "routine b", "there: return"), "only its own labels"),
        (("routine a", "ldr r0, =words.MISSPELT"), "words.MISSPELT"),
        ((".cpu cortex-m0plus", "routine a", "clz r0, r0"), "does not support `clz"),
        (("nop", "routine a"), "before its first routine"),
        (('.include "nisps/absent.py"',), "no lib/nisps/absent.py"),
    ],
)
def test_a_faulty_source_is_refused(assemble, lines, complaint):
    with pytest.raises(SourceError, match=complaint):
        assemble(*lines)


@pytest.mark.parametrize(
    ("parameters", "body", "complaint"),
    [
        ("s, a, b", ["x = unpack(s[0])"], "first two parameters"),
        ("a, b, s", ["low = 1", "x = unpack(s[0])"], "uses the name low"),
        ("a, b, s", ["x = unpack(s[0]) * 2"], "`2` is not a float"),
        ("a, b, s", ["s[1] = unpack(s[0])"], "cannot assign a float"),
        ("a, b, s", ["x = abs(unpack(s[0]))", "x = x - x"], "x could not be negative"),
    ],
)
def test_a_formula_that_cannot_be_inlined_is_refused(tmp_path, parameters, body, complaint):
    source = tmp_path / "viper_probe.py"
    source.write_text(f"def probe({parameters}):\n    " + "\n    ".join(body))
    with pytest.raises(SourceError, match=f"viper_probe.py, probe: .*{complaint}"):
        viper.inline(source)
