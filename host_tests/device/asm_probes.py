# For tools/test_emulator.py.

import micropython


@micropython.asm_thumb
def thumb_2(r0):
    data(2, 0xFB90, 0xF0F0)  # sdiv r0, r0, r0


@micropython.asm_thumb
def count_down(r0):
    label(AGAIN)
    sub(r0, 1)
    bne(AGAIN)
