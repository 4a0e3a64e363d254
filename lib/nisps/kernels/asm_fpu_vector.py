# Elementwise arithmetic on the Cortex-M33's FPU.

import micropython


@micropython.asm_thumb
def vector(r0) -> int:
    # Runs a program from its next instruction, for as long as those are ADD to GATHER.
    # In: r0 the program. Out: r0 nonzero after a fault. Preserves r8-r11 and FPSCR.
    # Throughout: r10 the instruction, r11 the program.
    push({r8, r9, r10, r11})
    vmrs(r4, FPSCR)
    push({r4})
    data(2, 0xF04F, 0x7480)  # mov.w r4, #0x1000000
    data(2, 0xEEE1, 0x4A10)  # vmsr fpscr, r4; flush to zero, round to nearest, no exceptions yet
    mov(r11, r0)
    ldr(r1, [r0, 4])
    data(2, 0xEB00, 0x0A81)  # add.w r10, r0, r1, lsl #2
    b(DECODE)

    label(ADDRESS)  # r0: an operand in, its address out. Clobbers r4.
    data(2, 0xF000, 0x041C)  # and r4, r0, #0x1c
    data(2, 0x445C)  # add r4, r11
    ldr(r4, [r4, 12])
    lsr(r0, r0, 5)
    data(2, 0xEB04, 0x0080)  # add.w r0, r4, r0, lsl #2
    bx(lr)

    label(COUNT)  # r0: an encoded count in, the number out. Clobbers r4.
    data(2, 0xF8DB, 0x4000)  # ldr.w r4, [r11]
    lsr(r0, r0, 1)
    it(cs)
    mul(r0, r4)
    bx(lr)

    label(NEXT)
    data(2, 0xF89A, 0x0001)  # ldrb.w r0, [r10, #1]
    data(2, 0xEB0A, 0x0A80)  # add.w r10, r10, r0, lsl #2
    label(DECODE)  # leaves r0 out, r1 x, r2 y, r8 the rows, r9 the columns, r6 the operation - 1
    mov(r7, r10)
    ldrb(r6, [r7, 0])
    sub(r6, 1)
    cmp(r6, 12)
    bhi_w(FINISH)
    ldr(r0, [r7, 4])
    bl(COUNT)
    mov(r8, r0)
    ldr(r0, [r7, 8])
    bl(COUNT)
    mov(r9, r0)
    ldr(r0, [r7, 20])
    bl(ADDRESS)
    mov(r2, r0)
    ldr(r0, [r7, 16])
    bl(ADDRESS)
    mov(r1, r0)
    ldr(r0, [r7, 12])
    bl(ADDRESS)
    cmp(r6, 12)
    beq_w(GATHER)

    mov(r3, 6)  # r12 the operation's place in the table; r4, r5, r6 the three steps
    mul(r3, r6)
    mov(r12, r3)
    ldr(r4, [r7, 12])
    lsl(r4, r4, 31)
    lsr(r4, r4, 29)
    ldr(r5, [r7, 16])
    lsl(r5, r5, 31)
    lsr(r5, r5, 29)
    ldr(r6, [r7, 20])
    lsl(r6, r6, 31)
    lsr(r6, r6, 29)

    label(ROW)
    push({r0, r1, r2})
    mov(r3, r9)
    data(
        2, 0xF1BC, 0x0F0C
    )  # cmp.w r12, #12; clipping and decay multiply every parameter by one number
    bne(ELEMENT)
    data(2, 0xEA04, 0x0705)  # and.w r7, r4, r5
    cmp(r7, r6)
    ble(ELEMENT)
    vldr(s4, [r2, 0])
    b(SCALE_TEST)
    label(SCALE_BY_FOUR)
    data(2, 0xECB1, 0x0A04)  # vldmia r1!, {s0-s3}
    vmul(s0, s0, s4)
    vmul(s1, s1, s4)
    vmul(s2, s2, s4)
    vmul(s3, s3, s4)
    data(2, 0xECA0, 0x0A04)  # vstmia r0!, {s0-s3}
    label(SCALE_TEST)
    sub(r3, 4)
    bge(SCALE_BY_FOUR)
    add(r3, 4)
    beq(NEXT_ROW)

    label(ELEMENT)
    vldr(s0, [r1, 0])
    vldr(s1, [r2, 0])
    data(2, 0x44E7)  # add pc, r12; each entry below is six bytes
    nop()
    vadd(s0, s0, s1)
    b(STORE)
    vsub(s0, s0, s1)
    b(STORE)
    vmul(s0, s0, s1)
    b(STORE)
    vdiv(s0, s0, s1)
    b(STORE)
    vsqrt(s0, s0)
    b(STORE)
    data(2, 0xFE80, 0x0A60)  # vminnm.f32 s0, s0, s1
    b(STORE)
    data(2, 0xFE80, 0x0A20)  # vmaxnm.f32 s0, s0, s1
    b(STORE)
    vcmp(s0, s1)
    b(ABOVE)
    data(2, 0xFEBD, 0x0AC0)  # vcvtn.s32.f32 s0, s0
    b(STORE)
    vcvt_f32_s32(s0, s0)
    b(STORE)
    vmov(r7, s0)
    b(POWER_OF_TWO)
    label(STORE)  # which is all that COPY needs
    vstr(s0, [r0, 0])
    add(r0, r0, r4)
    add(r1, r1, r5)
    add(r2, r2, r6)
    sub(r3, 1)
    bne(ELEMENT)

    label(NEXT_ROW)
    pop({r0, r1, r2})
    data(2, 0xF1B8, 0x0801)  # subs.w r8, r8, #1
    beq_w(NEXT)
    mov(r7, r10)
    ldr(r3, [r7, 24])
    data(2, 0xEB00, 0x0083)  # add.w r0, r0, r3, lsl #2
    ldr(r3, [r7, 28])
    data(2, 0xEB01, 0x0183)  # add.w r1, r1, r3, lsl #2
    ldr(r3, [r7, 32])
    data(2, 0xEB02, 0x0283)  # add.w r2, r2, r3, lsl #2
    b(ROW)

    label(ABOVE)
    vmrs(APSR_nzcv, FPSCR)
    ite(gt)
    mov(r7, 127)
    mov(r7, 0)
    b(STORE_EXPONENT)
    label(POWER_OF_TWO)
    add(r7, 127)
    label(STORE_EXPONENT)
    lsl(r7, r7, 23)
    vmov(s0, r7)
    b(STORE)

    label(GATHER)  # r1 the table, r2 the picks
    ldr(r3, [r2, 0])
    ldr(r4, [r7, 28])
    mul(r3, r4)
    data(2, 0xEB01, 0x0483)  # add.w r4, r1, r3, lsl #2
    mov(r5, r0)
    mov(r3, r9)
    b(GATHER_TEST)
    label(GATHER_BY_FOUR)
    data(2, 0xECB4, 0x0A04)  # vldmia r4!, {s0-s3}
    data(2, 0xECA5, 0x0A04)  # vstmia r5!, {s0-s3}
    label(GATHER_TEST)
    sub(r3, 4)
    bge(GATHER_BY_FOUR)
    add(r3, 4)
    beq(GATHERED)
    label(GATHER_BY_ONE)
    data(2, 0xCC40)  # ldm r4!, {r6}
    data(2, 0xC540)  # stm r5!, {r6}
    sub(r3, 1)
    bne(GATHER_BY_ONE)
    label(GATHERED)
    ldr(r3, [r7, 24])
    data(2, 0xEB00, 0x0083)  # add.w r0, r0, r3, lsl #2
    ldr(r3, [r7, 32])
    data(2, 0xEB02, 0x0283)  # add.w r2, r2, r3, lsl #2
    data(2, 0xF1B8, 0x0801)  # subs.w r8, r8, #1
    bne(GATHER)
    b(NEXT)

    label(FINISH)
    data(2, 0xEBAA, 0x010B)  # sub.w r1, r10, r11
    lsr(r1, r1, 2)
    data(2, 0xF8CB, 0x1004)  # str.w r1, [r11, #4]
    vmrs(r0, FPSCR)
    data(2, 0xF000, 0x0007)  # and r0, r0, #7; invalid, division by zero, overflow
    pop({r4})
    data(2, 0xEEE1, 0x4A10)  # vmsr fpscr, r4
    pop({r8, r9, r10, r11})
