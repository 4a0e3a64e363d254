"""The same work in C (baseline.c), built by gcc and counted by the same cycle model."""

import shutil
import subprocess
import tempfile
from pathlib import Path

from ..arm.cpu import CODE, RAM, RUNTIME_END, Cpu

GCC = "arm-none-eabi-gcc"
_HERE = Path(__file__).parent
_FOR_CHIP = {
    "rp2350": ["-mcpu=cortex-m33", "-mfloat-abi=softfp", "-mfpu=fpv5-sp-d16"],
    "rp2040": ["-mcpu=cortex-m0plus", str(_HERE / "rom_floats.s")],
}
_FLAGS = (
    "-mthumb -O3 -fno-math-errno -ffp-contract=off -nostartfiles --specs=nosys.specs -Wl,-e,setup "
    f"-Wl,-Ttext={RUNTIME_END + 0xF000:#x} -Wl,-Tdata={RAM:#x}"
)
_STACK_TOP = RAM + 0x40000


def cycles(chip: str) -> dict[str, int] | None:
    """Cycles of a step and a prediction, or None where the compiler is not installed."""
    if not shutil.which(GCC):
        return None
    from elftools.elf.elffile import ELFFile

    from ..arm.rp2040 import Rp2040Cpu

    cpu = Rp2040Cpu() if chip == "rp2040" else Cpu(chip)
    with tempfile.TemporaryDirectory() as folder:
        built = Path(folder, "baseline.elf")
        options = *_FLAGS.split(), *_FOR_CHIP[chip]
        subprocess.run([GCC, *options, _HERE / "baseline.c", "-lm", "-o", built], check=True)
        with built.open("rb") as file:
            elf = ELFFile(file)
            symbols = elf.get_section_by_name(".symtab").iter_symbols()  # type: ignore[union-attr]
            addresses = {symbol.name: symbol["st_value"] for symbol in symbols}
            for segment in elf.iter_segments("PT_LOAD"):
                at, data = segment["p_vaddr"], segment.data()
                memory, base = (cpu.ram, RAM) if at >= RAM else (cpu.code, CODE)
                memory[at - base : at - base + len(data)] = data

    if chip == "rp2040":
        cpu.call(addresses["find_rom_floats"], _STACK_TOP)
    counted = {}
    for name in ("setup", "step", "predict"):
        cpu.spent.clear()
        cpu.call(addresses[name], _STACK_TOP)
        counted[name] = cpu.spent.total()
    del counted["setup"]
    return counted
