"""The cycle model: what an instruction and a call cost on a Cortex-M33 or M0+."""

import capstone

TAKEN_BRANCH = 1

# The interpreter's prices were measured on MicroPython 1.28, as docs/speed.md describes.
# Each is (RP2040, RP2350).
Prices = dict[str, tuple[int, int]]
RUNTIME: Prices = {
    "call": (140, 100),
    "call_assembly": (35, 20),  # on top of "call"
    "call_back": (150, 120),  # likewise: the body of a function such as Pin.value
    "int_for_assembly": (32, 24),
    "buffer_for_assembly": (224, 204),
    "int_from_object": (55, 34),
    "pointer_from_object": (159, 144),
    "to_object": (50, 15),
    "swap_globals": (15, 10),
    "load_global": (122, 83),
    "subscript": (122, 116),
    "is_true": (28, 22),
    "divide": (33, 13),
}
BYTECODE: Prices = {
    "local": (28, 21),
    "constant": (22, 17),
    "global": (145, 108),
    "built_in": (900, 750),  # finding it, and running it
    "attribute": (145, 108),
    "set_attribute": (225, 180),
    "set_attribute_past_properties": (1750, 1260),
    "method": (280, 220),
    "class_lookup": (520, 390),
    "property": (500, 370),
    "item": (200, 165),
    "set_item": (280, 230),
    "operator": (112, 74),
    "test": (85, 55),
    "search": (1150, 890),
    "turn": (340, 230),
    "call": (40, 30),
    "frame": (650, 450),
}
PYTHON_AROUND_A_CALL = {"rp2040": 4000, "rp2350": 1200}
"""Stands for the bytecode that leads up to a kernel, when no BytecodeMeter is pricing it."""

_decoder = capstone.Cs(capstone.CS_ARCH_ARM, capstone.CS_MODE_THUMB | capstone.CS_MODE_V8)


def column(prices: Prices, chip: str) -> dict[str, int]:
    return {name: pair[chip != "rp2040"] for name, pair in prices.items()}


def instruction_cycles(name: str, operands: str, chip: str) -> int:
    if name.startswith(("vdiv", "vsqrt")):
        return 14
    if name.startswith(("vfma", "vfms", "vfnm", "vmla", "vmls", "vnml")):
        return 3
    if name.startswith(("push", "pop", "ldm", "stm", "vpush", "vpop", "vldm", "vstm")):
        registers = operands[operands.index("{") + 1 : -1].split(", ")
        return 1 + sum(2 if register[0] == "d" else 1 for register in registers)
    if name.startswith(("ldrd", "strd")):
        return 3
    if name.startswith(("ldr", "vldr")):
        return 2
    if name.startswith(("str", "vstr")):
        return 1 if chip == "rp2350" else 2
    if name.startswith(("sdiv", "udiv")):
        return 6
    return 1


def block_cycles(code: bytes, chip: str) -> int:
    """A straight run of instructions, without the taken branch that may end it."""
    decoded = list(_decoder.disasm_lite(code, 0))
    if sum(size for _, size, _, _ in decoded) != len(code):
        raise ValueError(f"cannot decode {code.hex()}")
    return sum(instruction_cycles(name, operands, chip) for _, _, name, operands in decoded)
