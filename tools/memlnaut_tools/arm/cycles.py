"""The cycle model: what an instruction and a call cost on a Cortex-M33 or M0+."""

import capstone

CALL_FROM_PYTHON = {"rp2350": 2000, "rp2040": 5000}
CALL_FROM_VIPER = 600
DIVISION = 60
SUBSCRIPT = 200  # with boxing the index and unboxing the item
TAKEN_BRANCH = 1

_decoder = capstone.Cs(capstone.CS_ARCH_ARM, capstone.CS_MODE_THUMB | capstone.CS_MODE_V8)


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
