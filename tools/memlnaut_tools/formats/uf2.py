"""Checks that a UF2 firmware image is whole and is for the right chip."""

import struct
from collections import defaultdict

from memlnaut_tools.errors import CommandError

# Two magic words, flags, address, payload size, block number, block count, family, end magic.
_BLOCK = struct.Struct("<8I476xI")
_MAGIC = (0x0A324655, 0x9E5D5157, 0x0AB16F30)
_HAS_FAMILY = 0x2000
_CHIPS = {0xE48BFF56: "rp2040", 0xE48BFF59: "rp2350", 0xE48BFF5A: "rp2350"}
_ABSOLUTE = 0xE48BFF57  # RP2350 images start with one such block, outside their own numbering.


def check_image(name: str, data: bytes, chip: str) -> None:
    """A boot ROM ignores a wrong or incomplete image in silence, so look before copying."""
    if data[:8] != struct.pack("<2I", *_MAGIC[:2]):
        raise CommandError(f"{name} is not a UF2 file")
    if len(data) % _BLOCK.size:
        raise CommandError(f"{name} is cut short")
    numbers: dict[int, set[int]] = defaultdict(set)
    totals: dict[int, int] = {}
    for index, block in enumerate(_BLOCK.iter_unpack(data)):
        first, second, flags, _, _, number, total, family, last = block
        if (first, second, last) != _MAGIC:
            raise CommandError(f"{name} is damaged at byte {index * _BLOCK.size}")
        if flags & _HAS_FAMILY and family != _ABSOLUTE:
            numbers[family].add(number)
            totals[family] = total
    ours = [family for family in totals if _CHIPS.get(family) == chip]
    if not ours:
        others = sorted({_CHIPS[family].upper() for family in totals if family in _CHIPS})
        found = " or ".join(others) or "another kind of chip"
        raise CommandError(f"{name} is for {found}, but the board has an {chip.upper()}")
    for family in ours:
        if len(numbers[family]) < totals[family]:
            raise CommandError(
                f"{name} is cut short: it has {len(numbers[family])} of {totals[family]} blocks"
            )
