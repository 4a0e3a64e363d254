# The RP2350's back end: Thumb-2 with FPU instructions.

import micropython
from micropython import const

from .asm_fpu_matrix import matrix
from .asm_fpu_updates import bound
from .asm_fpu_vector import vector
from .rows import each_row
from .words import uniform

TYPE_CHECKING = False
if TYPE_CHECKING:
    from viper_types import object, ptr32

__all__ = ("FUSED", "SCRATCH", "bound", "run")

FUSED = True
SCRATCH = 0

_NEXT = const(1)
_START = const(2)
_ADDRESSES = const(3)
_UNIFORM = const(14)
_STOP_UNLESS = const(15)


@micropython.viper
def run(code: object, a: object, b: object, c: object, d: object) -> int:
    # Assembly takes four arguments, so the buffers' addresses travel in the program's header.
    # Each routine goes on for as long as the instructions are its own.
    words = ptr32(code)
    words[_ADDRESSES] = int(ptr32(a))
    words[_ADDRESSES + 1] = int(ptr32(b))
    words[_ADDRESSES + 2] = int(ptr32(c))
    words[_ADDRESSES + 3] = int(ptr32(d))
    words[_ADDRESSES + 4] = int(words)
    words[_NEXT] = words[_START]
    while True:
        at = words[_NEXT]
        op = words[at] & 255
        if op > _STOP_UNLESS:
            if int(matrix(code)):
                return 1
        elif not op:
            return 0
        elif op < _UNIFORM:
            if int(vector(code)):
                return 1
        else:
            if op == _UNIFORM:
                each_row(uniform, code, a, b, c, d)
            elif not words[words[at + 1]]:
                return 0
            words[_NEXT] = at + (words[at] >> 8)
