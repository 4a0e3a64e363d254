# Loops around the RP2040 boot ROM's float routines, in ARMv6-M. A routine takes bits in r0 and
# r1, gives bits in r0, and clobbers r0-r3, r12 and lr. It gives an infinity where IEEE-754 has a
# NaN, so one test of the exponent finds every fault. The arguments are words of the program,
# which rom.py names.

import micropython


@micropython.asm_thumb
def float_table() -> int:
    # Out: r0 the address of the ROM's table of float routines.
    mov(r2, 0x16)
    ldrh(r0, [r2, 0])  # the list of data tables
    ldrh(r2, [r2, 2])  # the ROM's own look-up routine
    mov(r1, 0x46)  # "SF"
    lsl(r1, r1, 8)
    add(r1, 0x53)
    data(2, 0x4790)  # blx r2


@micropython.asm_thumb
def elementwise(r0) -> int:
    # One row of out = routine(x, y). In: r0 the program. Out: r0 nonzero after a fault.
    # r4 out, r5 x, r6 y, r7 the program, r8 the elements left. Preserves r8.
    mov(r7, r0)
    mov(r0, r8)
    push({r0, r1})
    ldr(r4, [r7, 32])
    ldr(r5, [r7, 36])
    ldr(r6, [r7, 40])
    ldr(r0, [r7, 44])
    label(ELEMENT)
    mov(r8, r0)
    ldr(r0, [r5, 0])
    ldr(r1, [r6, 0])
    ldr(r2, [r7, 48])
    data(2, 0x4790)  # blx r2
    str(r0, [r4, 0])
    lsl(r0, r0, 1)
    lsr(r0, r0, 24)
    cmp(r0, 255)
    beq(RETURN)
    ldr(r0, [r7, 52])
    add(r5, r5, r0)
    ldr(r0, [r7, 56])
    add(r6, r6, r0)
    ldr(r0, [r7, 60])
    add(r4, r4, r0)
    mov(r0, r8)
    sub(r0, 1)
    bne(ELEMENT)
    label(RETURN)
    pop({r1, r2})
    mov(r8, r1)


@micropython.asm_thumb
def dot_products(r0) -> int:
    # One row of out[j] = first[j] + sum over k of x[k] * y[k][j].
    # In: r0 the program. Out: r0 nonzero after a fault. Preserves r8-r11.
    # r4 the sum, r5 x, r6 y, r7 the terms left, r8 multiply, r9 add, r10 and r11 the steps in k.
    # Stacked: out, the column of y, the columns left, first, the program.
    mov(r4, r8)
    mov(r5, r9)
    mov(r6, r10)
    mov(r7, r11)
    push({r3, r4, r5, r6, r7})
    mov(r7, r0)
    ldr(r0, [r7, 48])
    mov(r8, r0)
    ldr(r0, [r7, 64])
    mov(r9, r0)
    ldr(r0, [r7, 52])
    mov(r10, r0)
    ldr(r0, [r7, 56])
    mov(r11, r0)
    ldr(r0, [r7, 32])
    ldr(r1, [r7, 40])
    ldr(r2, [r7, 44])
    ldr(r3, [r7, 76])
    label(COLUMN)
    push({r0, r1, r2, r3, r7})
    ldr(r4, [r3, 0])
    ldr(r5, [r7, 36])
    mov(r6, r1)
    ldr(r7, [r7, 68])
    label(TERM)
    ldr(r0, [r5, 0])
    ldr(r1, [r6, 0])
    data(2, 0x47C0)  # blx r8
    mov(r1, r4)
    data(2, 0x47C8)  # blx r9
    mov(r4, r0)
    lsl(r0, r0, 1)  # tested every time, as the ROM would let two infinities cancel
    lsr(r0, r0, 24)
    cmp(r0, 255)
    beq(FAULT)
    data(2, 0x4455)  # add r5, r10
    data(2, 0x445E)  # add r6, r11
    sub(r7, 1)
    bne(TERM)
    pop({r0, r1, r2, r3, r7})
    data(2, 0xC010)  # stm r0!, {r4}
    ldr(r4, [r7, 72])
    add(r1, r1, r4)
    ldr(r4, [r7, 80])
    add(r3, r3, r4)
    sub(r2, 1)
    bne(COLUMN)
    mov(r0, 0)
    b(RETURN)
    label(FAULT)
    data(2, 0xB005)  # add sp, #20
    label(RETURN)
    pop({r3, r4, r5, r6, r7})
    mov(r8, r4)
    mov(r9, r5)
    mov(r10, r6)
    mov(r11, r7)
