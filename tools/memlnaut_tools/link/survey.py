"""What a board is, and whether our code can run on it."""

from dataclasses import dataclass

from memlnaut_tools.errors import CommandError
from memlnaut_tools.link.connection import Link

OLDEST_VERSION = (1, 28)
MPY_FORMAT = (6, 3)  # what the pinned mpy-cross writes
ARCHITECTURES = (
    None,
    *"x86 x64 armv6 armv6m armv7m armv7em armv7emsp armv7emdp".split(),
    *"xtensa xtensawin rv32imc rv64imc".split(),
)


@dataclass(frozen=True)
class Survey:
    version: tuple[int, ...]
    machine: str
    chip: str | None  # "rp2040", "rp2350", or None for any other
    arch: str  # as mpy-cross names it
    block_bytes: int
    free_bytes: int

    @property
    def backends(self) -> tuple[str, ...]:
        """The kernels that it can run, fastest first."""
        fast = {("rp2350", "armv7emsp"): ("fpu",), ("rp2040", "armv6m"): ("rom",)}
        return (*fast.get((self.chip or "", self.arch), ()), "viper")

    def choose_backend(self, asked: str | None) -> str:
        if asked is not None and asked not in self.backends:
            raise CommandError(
                f"{self.machine} cannot run the {asked} kernels: "
                f"use --backend {' or '.join(self.backends)}."
            )
        return asked or self.backends[0]


def survey(link: Link) -> Survey:
    """Refuses a MicroPython that cannot run the library."""
    return interpret(link.call("files.describe"))


def interpret(facts: dict) -> Survey:
    version, mpy, machine = tuple(facts["version"]), facts["mpy"], facts["machine"]
    has = f"The board has MicroPython {'.'.join(map(str, version))}"
    if version < OLDEST_VERSION:
        raise CommandError(
            f"{has}, and 1.28 or later is needed: earlier ones miscompile viper code. "
            "`memlnaut flash` installs it."
        )
    arch = dict(enumerate(ARCHITECTURES)).get(mpy >> 10 & 15)
    if arch is None or (mpy & 255, mpy >> 8 & 3) != MPY_FORMAT:
        raise CommandError(
            f"{has}, which cannot load our machine code (.mpy format 6.3). "
            "`memlnaut flash` installs one that can."
        )
    processor = machine.rpartition(" with ")[2].lower()
    chip = next((name for name in ("rp2040", "rp2350") if processor.startswith(name)), None)
    return Survey(version, machine, chip, arch, facts["block_bytes"], facts["free_bytes"])
