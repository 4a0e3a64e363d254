"""The same work in C (baseline.c), built by gcc and counted by the same cycle model."""

import shutil
import subprocess
import tempfile
from pathlib import Path

from ..arm.cpu import CODE, RAM, RUNTIME_END, Cpu

GCC = "arm-none-eabi-gcc"
_FLAGS = (
    "-mcpu=cortex-m33 -mthumb -mfloat-abi=softfp -mfpu=fpv5-sp-d16 -O3 -fno-math-errno "
    "-ffp-contract=off -nostartfiles --specs=nosys.specs -Wl,-e,setup "
    f"-Wl,-Ttext={RUNTIME_END + 0xF000:#x} -Wl,-Tdata={RAM:#x}"
)
_STACK_TOP = RAM + 0x40000


def cycles() -> dict[str, int] | None:
    """RP2350 cycles of a step and a prediction, or None where the compiler is not installed."""
    if not shutil.which(GCC):
        return None
    from elftools.elf.elffile import ELFFile

    cpu = Cpu("rp2350")
    with tempfile.TemporaryDirectory() as folder:
        built = Path(folder, "baseline.elf")
        source = Path(__file__).with_name("baseline.c")
        subprocess.run([GCC, *_FLAGS.split(), source, "-lm", "-o", built], check=True)
        with built.open("rb") as file:
            elf = ELFFile(file)
            symbols = elf.get_section_by_name(".symtab").iter_symbols()  # type: ignore[union-attr]
            addresses = {symbol.name: symbol["st_value"] for symbol in symbols}
            for segment in elf.iter_segments("PT_LOAD"):
                at, data = segment["p_vaddr"], segment.data()
                memory, base = (cpu.ram, RAM) if at >= RAM else (cpu.code, CODE)
                memory[at - base : at - base + len(data)] = data

    counted = {}
    for name in ("setup", "step", "predict"):
        cpu.spent.clear()
        cpu.call(addresses[name], _STACK_TOP)
        counted[name] = cpu.spent.total()
    del counted["setup"]
    return counted
