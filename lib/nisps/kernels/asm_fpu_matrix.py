# Matrix products, activations and the squared error on the Cortex-M33's FPU.
# They share one routine because leaving it for another costs 650 cycles, a dozen times a step.
# There is no fused multiply-add: it is no faster here, and it would round differently.

import micropython


@micropython.asm_thumb
def matrix(r0) -> int:
    # Runs a program from its next instruction, for as long as those are CHECK_FINITE or above.
    # In: r0 the program. Out: r0 nonzero after a fault. Preserves r8-r11, s16-s31 and FPSCR.
    # Throughout: r10 the instruction, r11 the program.
    push({r8, r9, r10, r11})
    data(2, 0xED2D, 0x8A10)  # vpush {s16-s31}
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
    label(DECODE)  # leaves r0 out, r1 x, r2 y, r3 the columns, r6 the operation, r7 as r10
    mov(r7, r10)
    ldrb(r6, [r7, 0])
    cmp(r6, 16)
    blt_w(FINISH)
    ldr(r0, [r7, 8])
    bl(COUNT)
    mov(r3, r0)
    ldr(r0, [r7, 20])
    bl(ADDRESS)
    mov(r2, r0)
    ldr(r0, [r7, 16])
    bl(ADDRESS)
    mov(r1, r0)
    ldr(r0, [r7, 12])
    bl(ADDRESS)
    lsl(r4, r6, 1)
    sub(r4, 32)
    data(2, 0x44A7)  # add pc, r4
    nop()
    b(CHECK_FINITE)
    b(PRODUCT)
    b(PRODUCT)
    b(PRODUCT)
    b(CLAMP)
    b(SMOOTH)
    b(STEP_SLOPE)
    b(SMOOTH_SLOPE)
    b(SQUARED_ERROR)
    b(SQUARES)

    # Passes over r3 values. activations.py and losses.py define them; r2 is their constants.
    label(CHECK_FINITE)
    data(2, 0xC901)  # ldm r1!, {r0}
    data(2, 0xF3C0, 0x50C7)  # ubfx r0, r0, #23, #8
    cmp(r0, 255)
    beq_w(RETURN)
    sub(r3, 1)
    bne(CHECK_FINITE)
    b(NEXT)

    label(CLAMP)
    data(2, 0xEC92, 0x6A04)  # vldmia r2, {s12-s15}; shift, gain, low, high
    label(CLAMP_LOOP)
    data(2, 0xECB1, 0x0A01)  # vldmia r1!, {s0}
    vadd(s0, s0, s12)
    vmul(s0, s0, s13)
    data(2, 0xFE80, 0x0A07)  # vmaxnm.f32 s0, s0, s14
    data(2, 0xFE80, 0x0A67)  # vminnm.f32 s0, s0, s15
    data(2, 0xECA0, 0x0A01)  # vstmia r0!, {s0}
    sub(r3, 1)
    bne(CLAMP_LOOP)
    b(NEXT)

    label(SMOOTH)
    data(
        2, 0xECD2, 0x3A09
    )  # vldmia r2, {s7-s15}; limit, gain, five coefficients, the numerator's two
    vneg(s6, s7)
    data(2, 0xEEF0, 0x2A00)  # vmov.f32 s5, #2.0
    data(2, 0xEEB7, 0x2A00)  # vmov.f32 s4, #1.0
    label(SMOOTH_LOOP)
    data(2, 0xECB1, 0x0A01)  # vldmia r1!, {s0}
    data(2, 0xFE80, 0x0A03)  # vmaxnm.f32 s0, s0, s6
    data(2, 0xFE80, 0x0A63)  # vminnm.f32 s0, s0, s7
    vmul(s0, s0, s8)
    data(2, 0xFEFD, 0x0AC0)  # vcvtn.s32.f32 s1, s0
    vmov(r4, s1)
    vcvt_f32_s32(s1, s1)
    vsub(s0, s0, s1)
    add(r4, 127)
    lsl(r4, r4, 23)
    vmov(s2, r4)  # the power of two
    vmul(s1, s0, s9)
    vadd(s1, s1, s10)
    vmul(s1, s1, s0)
    vadd(s1, s1, s11)
    vmul(s1, s1, s0)
    vadd(s1, s1, s12)
    vmul(s1, s1, s0)
    vadd(s1, s1, s13)
    vmul(s1, s1, s0)
    vmul(s1, s1, s2)
    vsub(s2, s2, s4)
    vadd(s1, s1, s2)  # exp - 1
    vadd(s2, s1, s5)
    vmul(s1, s1, s14)
    vadd(s1, s1, s15)
    vdiv(s0, s1, s2)
    data(2, 0xECA0, 0x0A01)  # vstmia r0!, {s0}
    sub(r3, 1)
    bne(SMOOTH_LOOP)
    b(NEXT)

    label(STEP_SLOPE)
    data(
        2, 0xECD2, 0x6A03
    )  # vldmia r2, {s13-s15}; high, the slope inside 0..high, the slope outside
    ldr(r2, [r2, 0])
    sub(r2, 1)
    label(STEP_SLOPE_LOOP)
    data(2, 0xC910)  # ldm r1!, {r4}
    sub(r4, 1)  # as unsigned bits, zero and the negatives are now above any `high`
    vldr(s0, [r0, 0])
    cmp(r4, r2)
    ite(cc)
    vmul(s0, s0, s14)
    vmul(s0, s0, s15)
    data(2, 0xECA0, 0x0A01)  # vstmia r0!, {s0}
    sub(r3, 1)
    bne(STEP_SLOPE_LOOP)
    b(NEXT)

    label(SMOOTH_SLOPE)
    data(2, 0xEC92, 0x7A02)  # vldmia r2, {s14-s15}; 1, shift
    label(SMOOTH_SLOPE_LOOP)
    data(2, 0xECB1, 0x0A01)  # vldmia r1!, {s0}
    vsub(s1, s14, s0)
    vadd(s0, s0, s15)
    vmul(s0, s0, s1)
    vldr(s1, [r0, 0])
    vmul(s0, s0, s1)
    data(2, 0xECA0, 0x0A01)  # vstmia r0!, {s0}
    sub(r3, 1)
    bne(SMOOTH_SLOPE_LOOP)
    b(NEXT)

    label(SQUARED_ERROR)
    vldr(s15, [r2, 0])  # the gradient's scale; the sum goes in the word after it
    mov(r4, 0)
    vmov(s14, r4)
    label(SQUARED_ERROR_LOOP)
    data(2, 0xECB1, 0x0A01)  # vldmia r1!, {s0}
    vldr(s1, [r0, 0])
    vsub(s0, s0, s1)
    vmul(s1, s0, s0)
    vadd(s14, s14, s1)
    vmul(s0, s0, s15)
    data(2, 0xECA0, 0x0A01)  # vstmia r0!, {s0}
    sub(r3, 1)
    bne(SQUARED_ERROR_LOOP)
    vstr(s14, [r2, 4])
    b(NEXT)

    label(SQUARES)
    mov(r4, 0)
    vmov(s15, r4)
    sub(r3, 8)
    blt(SQUARES_TAIL)
    label(SQUARES_BY_EIGHT)
    data(2, 0xECB1, 0x0A08)  # vldmia r1!, {s0-s7}
    vmul(s8, s0, s0)
    vadd(s15, s15, s8)
    vmul(s8, s1, s1)
    vadd(s15, s15, s8)
    vmul(s8, s2, s2)
    vadd(s15, s15, s8)
    vmul(s8, s3, s3)
    vadd(s15, s15, s8)
    vmul(s8, s4, s4)
    vadd(s15, s15, s8)
    vmul(s8, s5, s5)
    vadd(s15, s15, s8)
    vmul(s8, s6, s6)
    vadd(s15, s15, s8)
    vmul(s8, s7, s7)
    vadd(s15, s15, s8)
    sub(r3, 8)
    bge(SQUARES_BY_EIGHT)
    label(SQUARES_TAIL)
    add(r3, 8)
    beq(SQUARES_DONE)
    label(SQUARES_BY_ONE)
    data(2, 0xECB1, 0x0A01)  # vldmia r1!, {s0}
    vmul(s8, s0, s0)
    vadd(s15, s15, s8)
    sub(r3, 1)
    bne(SQUARES_BY_ONE)
    label(SQUARES_DONE)
    vstr(s15, [r0, 0])
    b(NEXT)

    # out[i][j] = start[j] + sum over k of x[i][k] * y[k][j], in strips of four rows and then of
    # one. A strip is cut into tiles four columns wide, whose sums stay in s16-s31; the last tile
    # overlaps the one before. With fewer than four columns, a tile is one sum. Otherwise, a leak
    # other than 0 has FORWARD apply leaky ReLU, and BACKWARD its slope, before a tile is stored.
    # r9 is the tile's column. The stack frame holds, with steps in bytes:
    #    0 x   4 start   8 its step   12 x's step in i   16 y   20 out   24 the kind of tile
    #   28 y's step in j   32 the depth   36 out's step in i   40 x's step in k
    #   44 y's step in k   48 the rows left   52 the columns   56 the operation   60 the leak
    #   64 the distance from out to the activations whose slope BACKWARD applies
    label(PRODUCT)
    mov(r5, r0)
    ldr(r0, [r7, 56])
    bl(ADDRESS)
    sub(r0, r0, r5)
    ldr(r4, [r7, 52])
    push({r0})
    push({r4})
    push({r3, r6})
    ldr(r0, [r7, 4])
    bl(COUNT)
    ldr(r3, [r7, 44])
    ldr(r4, [r7, 40])
    ldr(r6, [r7, 24])
    push({r0})
    lsl(r0, r6, 2)
    lsl(r6, r3, 2)
    lsl(r4, r4, 2)
    push({r0, r4, r6})
    ldr(r0, [r7, 36])
    bl(COUNT)
    push({r0})
    ldr(r0, [r7, 48])
    data(2, 0xF000, 0x0601)  # and r6, r0, #1
    bl(ADDRESS)
    mov(r4, r2)
    lsl(r2, r6, 2)
    ldr(r3, [r7, 28])
    lsl(r3, r3, 2)
    ldr(r7, [r7, 32])
    lsl(r7, r7, 2)
    mov(r6, r0)
    mov(r0, r1)
    mov(r1, r6)
    push({r0, r1, r2, r3, r4, r5, r6, r7})

    label(STRIP)  # the kind is the operation for four rows, 1 or 2 for one, or 0 for one sum
    mov(r7, sp)
    ldr(r6, [r7, 56])
    ldr(r0, [r7, 48])
    cmp(r0, 4)
    bge(HEIGHT_CHOSEN)
    cmp(r6, 17)
    ite(eq)
    mov(r6, 1)
    mov(r6, 2)
    label(HEIGHT_CHOSEN)
    ldr(r0, [r7, 52])
    cmp(r0, 4)
    it(lt)
    mov(r6, 0)
    str(r6, [r7, 24])
    data(2, 0xF04F, 0x0900)  # mov.w r9, #0

    label(TILE)  # leaves r0 x, r3 its step in i, r4 y, r7 its step in j, r8 the depth, r12 out
    data(2, 0xE89D, 0x41FF)  # ldm.w sp, {r0-r8, lr}
    data(2, 0xFB09, 0x1102)  # mla r1, r9, r2, r1
    data(2, 0xFB09, 0x4407)  # mla r4, r9, r7, r4
    data(2, 0xEB05, 0x0C89)  # add.w r12, r5, r9, lsl #2
    cmp(r6, 2)
    ble_w(SHORT_TILE)
    data(2, 0xEC91, 0x8A04)  # vldmia r1, {s16-s19}
    data(2, 0xEC91, 0xAA04)  # vldmia r1, {s20-s23}
    data(2, 0xEC91, 0xCA04)  # vldmia r1, {s24-s27}
    data(2, 0xEC91, 0xEA04)  # vldmia r1, {s28-s31}
    cmp(r6, 18)
    bgt_w(GRADIENT_TILE)
    add(r1, r0, r3)
    add(r2, r1, r3)
    add(r3, r2, r3)
    cmp(r6, 18)
    beq(BACKWARD_TILE)

    add(r5, r4, r7)  # forward: both x and y lie along k
    add(r6, r5, r7)
    add(r7, r6, r7)
    label(FORWARD_LOOP)
    data(2, 0xECB0, 0x0A01)  # vldmia r0!, {s0}
    data(2, 0xECF1, 0x0A01)  # vldmia r1!, {s1}
    data(2, 0xECB2, 0x1A01)  # vldmia r2!, {s2}
    data(2, 0xECF3, 0x1A01)  # vldmia r3!, {s3}
    data(2, 0xECB4, 0x2A01)  # vldmia r4!, {s4}
    data(2, 0xECF5, 0x2A01)  # vldmia r5!, {s5}
    data(2, 0xECB6, 0x3A01)  # vldmia r6!, {s6}
    data(2, 0xECF7, 0x3A01)  # vldmia r7!, {s7}
    vmul(s8, s0, s4)
    vadd(s16, s16, s8)
    vmul(s8, s0, s5)
    vadd(s17, s17, s8)
    vmul(s8, s0, s6)
    vadd(s18, s18, s8)
    vmul(s8, s0, s7)
    vadd(s19, s19, s8)
    vmul(s8, s1, s4)
    vadd(s20, s20, s8)
    vmul(s8, s1, s5)
    vadd(s21, s21, s8)
    vmul(s8, s1, s6)
    vadd(s22, s22, s8)
    vmul(s8, s1, s7)
    vadd(s23, s23, s8)
    vmul(s8, s2, s4)
    vadd(s24, s24, s8)
    vmul(s8, s2, s5)
    vadd(s25, s25, s8)
    vmul(s8, s2, s6)
    vadd(s26, s26, s8)
    vmul(s8, s2, s7)
    vadd(s27, s27, s8)
    vmul(s8, s3, s4)
    vadd(s28, s28, s8)
    vmul(s8, s3, s5)
    vadd(s29, s29, s8)
    vmul(s8, s3, s6)
    vadd(s30, s30, s8)
    vmul(s8, s3, s7)
    vadd(s31, s31, s8)
    data(2, 0xF1B8, 0x0801)  # subs.w r8, r8, #1
    bne(FORWARD_LOOP)
    b(STORE_FOUR)

    label(BACKWARD_TILE)  # x lies along k, y along j
    data(2, 0x9F0B)  # ldr r7, [sp, #44]
    mov(r6, r8)
    label(BACKWARD_LOOP)
    data(2, 0xECB0, 0x0A01)  # vldmia r0!, {s0}
    data(2, 0xECF1, 0x0A01)  # vldmia r1!, {s1}
    data(2, 0xECB2, 0x1A01)  # vldmia r2!, {s2}
    data(2, 0xECF3, 0x1A01)  # vldmia r3!, {s3}
    data(2, 0xEC94, 0x2A04)  # vldmia r4, {s4-s7}
    add(r4, r4, r7)
    vmul(s8, s0, s4)
    vadd(s16, s16, s8)
    vmul(s8, s0, s5)
    vadd(s17, s17, s8)
    vmul(s8, s0, s6)
    vadd(s18, s18, s8)
    vmul(s8, s0, s7)
    vadd(s19, s19, s8)
    vmul(s8, s1, s4)
    vadd(s20, s20, s8)
    vmul(s8, s1, s5)
    vadd(s21, s21, s8)
    vmul(s8, s1, s6)
    vadd(s22, s22, s8)
    vmul(s8, s1, s7)
    vadd(s23, s23, s8)
    vmul(s8, s2, s4)
    vadd(s24, s24, s8)
    vmul(s8, s2, s5)
    vadd(s25, s25, s8)
    vmul(s8, s2, s6)
    vadd(s26, s26, s8)
    vmul(s8, s2, s7)
    vadd(s27, s27, s8)
    vmul(s8, s3, s4)
    vadd(s28, s28, s8)
    vmul(s8, s3, s5)
    vadd(s29, s29, s8)
    vmul(s8, s3, s6)
    vadd(s30, s30, s8)
    vmul(s8, s3, s7)
    vadd(s31, s31, s8)
    sub(r6, 1)
    bne(BACKWARD_LOOP)
    b(STORE_FOUR)

    label(GRADIENT_TILE)  # x lies along i, y along j
    data(2, 0xE9DD, 0x370A)  # ldrd r3, r7, [sp, #40]
    mov(r6, r8)
    label(GRADIENT_LOOP)
    data(2, 0xEC90, 0x0A04)  # vldmia r0, {s0-s3}
    add(r0, r0, r3)
    data(2, 0xEC94, 0x2A04)  # vldmia r4, {s4-s7}
    add(r4, r4, r7)
    vmul(s8, s0, s4)
    vadd(s16, s16, s8)
    vmul(s8, s0, s5)
    vadd(s17, s17, s8)
    vmul(s8, s0, s6)
    vadd(s18, s18, s8)
    vmul(s8, s0, s7)
    vadd(s19, s19, s8)
    vmul(s8, s1, s4)
    vadd(s20, s20, s8)
    vmul(s8, s1, s5)
    vadd(s21, s21, s8)
    vmul(s8, s1, s6)
    vadd(s22, s22, s8)
    vmul(s8, s1, s7)
    vadd(s23, s23, s8)
    vmul(s8, s2, s4)
    vadd(s24, s24, s8)
    vmul(s8, s2, s5)
    vadd(s25, s25, s8)
    vmul(s8, s2, s6)
    vadd(s26, s26, s8)
    vmul(s8, s2, s7)
    vadd(s27, s27, s8)
    vmul(s8, s3, s4)
    vadd(s28, s28, s8)
    vmul(s8, s3, s5)
    vadd(s29, s29, s8)
    vmul(s8, s3, s6)
    vadd(s30, s30, s8)
    vmul(s8, s3, s7)
    vadd(s31, s31, s8)
    sub(r6, 1)
    bne(GRADIENT_LOOP)

    label(STORE_FOUR)  # a one-row tile joins each of the three endings at its last row
    data(2, 0xE9DD, 0x230E)  # ldrd r2, r3, [sp, #56]
    mov(r1, 4)
    cmp(r3, 0)
    beq_w(PLAIN_FOUR)
    vmov(s15, r3)
    cmp(r2, 17)
    bne(SLOPE_FOUR)
    vmul(s8, s16, s15)
    data(2, 0xFE88, 0x8A04)  # vmaxnm.f32 s16, s16, s8
    vmul(s8, s17, s15)
    data(2, 0xFEC8, 0x8A84)  # vmaxnm.f32 s17, s17, s8
    vmul(s8, s18, s15)
    data(2, 0xFE89, 0x9A04)  # vmaxnm.f32 s18, s18, s8
    vmul(s8, s19, s15)
    data(2, 0xFEC9, 0x9A84)  # vmaxnm.f32 s19, s19, s8
    data(2, 0xEC8C, 0x8A04)  # vstmia r12, {s16-s19}
    data(2, 0x44F4)  # add r12, lr
    vmul(s8, s20, s15)
    data(2, 0xFE8A, 0xAA04)  # vmaxnm.f32 s20, s20, s8
    vmul(s8, s21, s15)
    data(2, 0xFECA, 0xAA84)  # vmaxnm.f32 s21, s21, s8
    vmul(s8, s22, s15)
    data(2, 0xFE8B, 0xBA04)  # vmaxnm.f32 s22, s22, s8
    vmul(s8, s23, s15)
    data(2, 0xFECB, 0xBA84)  # vmaxnm.f32 s23, s23, s8
    data(2, 0xEC8C, 0xAA04)  # vstmia r12, {s20-s23}
    data(2, 0x44F4)  # add r12, lr
    vmul(s8, s24, s15)
    data(2, 0xFE8C, 0xCA04)  # vmaxnm.f32 s24, s24, s8
    vmul(s8, s25, s15)
    data(2, 0xFECC, 0xCA84)  # vmaxnm.f32 s25, s25, s8
    vmul(s8, s26, s15)
    data(2, 0xFE8D, 0xDA04)  # vmaxnm.f32 s26, s26, s8
    vmul(s8, s27, s15)
    data(2, 0xFECD, 0xDA84)  # vmaxnm.f32 s27, s27, s8
    data(2, 0xEC8C, 0xCA04)  # vstmia r12, {s24-s27}
    data(2, 0x44F4)  # add r12, lr
    label(LEAKY_ONE)
    vmul(s8, s28, s15)
    data(2, 0xFE8E, 0xEA04)  # vmaxnm.f32 s28, s28, s8
    vmul(s8, s29, s15)
    data(2, 0xFECE, 0xEA84)  # vmaxnm.f32 s29, s29, s8
    vmul(s8, s30, s15)
    data(2, 0xFE8F, 0xFA04)  # vmaxnm.f32 s30, s30, s8
    vmul(s8, s31, s15)
    data(2, 0xFECF, 0xFA84)  # vmaxnm.f32 s31, s31, s8
    data(2, 0xEC8C, 0xEA04)  # vstmia r12, {s28-s31}
    b(NEXT_TILE)

    label(SLOPE_FOUR)  # as signed ints, floats are positive when they are as floats
    data(2, 0x9A10)  # ldr r2, [sp, #64]
    data(2, 0xEB0C, 0x0402)  # add.w r4, r12, r2
    data(2, 0xCCF0)  # ldm r4, {r4-r7}
    cmp(r4, 0)
    it(le)
    vmul(s16, s16, s15)
    cmp(r5, 0)
    it(le)
    vmul(s17, s17, s15)
    cmp(r6, 0)
    it(le)
    vmul(s18, s18, s15)
    cmp(r7, 0)
    it(le)
    vmul(s19, s19, s15)
    data(2, 0xEC8C, 0x8A04)  # vstmia r12, {s16-s19}
    data(2, 0x44F4)  # add r12, lr
    data(2, 0xEB0C, 0x0402)  # add.w r4, r12, r2
    data(2, 0xCCF0)  # ldm r4, {r4-r7}
    cmp(r4, 0)
    it(le)
    vmul(s20, s20, s15)
    cmp(r5, 0)
    it(le)
    vmul(s21, s21, s15)
    cmp(r6, 0)
    it(le)
    vmul(s22, s22, s15)
    cmp(r7, 0)
    it(le)
    vmul(s23, s23, s15)
    data(2, 0xEC8C, 0xAA04)  # vstmia r12, {s20-s23}
    data(2, 0x44F4)  # add r12, lr
    data(2, 0xEB0C, 0x0402)  # add.w r4, r12, r2
    data(2, 0xCCF0)  # ldm r4, {r4-r7}
    cmp(r4, 0)
    it(le)
    vmul(s24, s24, s15)
    cmp(r5, 0)
    it(le)
    vmul(s25, s25, s15)
    cmp(r6, 0)
    it(le)
    vmul(s26, s26, s15)
    cmp(r7, 0)
    it(le)
    vmul(s27, s27, s15)
    data(2, 0xEC8C, 0xCA04)  # vstmia r12, {s24-s27}
    data(2, 0x44F4)  # add r12, lr
    label(SLOPE_ONE)
    data(2, 0xEB0C, 0x0402)  # add.w r4, r12, r2
    data(2, 0xCCF0)  # ldm r4, {r4-r7}
    cmp(r4, 0)
    it(le)
    vmul(s28, s28, s15)
    cmp(r5, 0)
    it(le)
    vmul(s29, s29, s15)
    cmp(r6, 0)
    it(le)
    vmul(s30, s30, s15)
    cmp(r7, 0)
    it(le)
    vmul(s31, s31, s15)
    data(2, 0xEC8C, 0xEA04)  # vstmia r12, {s28-s31}
    b(NEXT_TILE)

    label(PLAIN_FOUR)
    data(2, 0xEC8C, 0x8A04)  # vstmia r12, {s16-s19}
    data(2, 0x44F4)  # add r12, lr
    data(2, 0xEC8C, 0xAA04)  # vstmia r12, {s20-s23}
    data(2, 0x44F4)  # add r12, lr
    data(2, 0xEC8C, 0xCA04)  # vstmia r12, {s24-s27}
    data(2, 0x44F4)  # add r12, lr
    label(PLAIN_ONE)
    data(2, 0xEC8C, 0xEA04)  # vstmia r12, {s28-s31}

    label(NEXT_TILE)  # r1 the strip's height
    data(2, 0x980D)  # ldr r0, [sp, #52]
    sub(r0, 4)
    data(2, 0x4581)  # cmp r9, r0
    beq(NEXT_STRIP)
    data(2, 0xF109, 0x0904)  # add.w r9, r9, #4
    data(2, 0x4581)  # cmp r9, r0
    it(gt)
    mov(r9, r0)
    b(TILE)

    label(NEXT_STRIP)
    mov(r7, sp)
    ldr(r0, [r7, 0])
    ldr(r2, [r7, 12])
    data(2, 0xFB01, 0x0002)  # mla r0, r1, r2, r0
    str(r0, [r7, 0])
    ldr(r0, [r7, 20])
    data(2, 0xFB01, 0x000E)  # mla r0, r1, lr, r0
    str(r0, [r7, 20])
    ldr(r0, [r7, 48])
    sub(r0, r0, r1)
    str(r0, [r7, 48])
    bne_w(STRIP)
    data(2, 0xB011)  # add sp, #68
    b(NEXT)

    label(SHORT_TILE)
    cmp(r6, 1)
    blt_w(ONE_SUM)
    data(2, 0xEC91, 0xEA04)  # vldmia r1, {s28-s31}
    mov(r1, r8)
    cmp(r6, 1)
    beq(FORWARD_ROW)
    data(2, 0xE9DD, 0x370A)  # ldrd r3, r7, [sp, #40]
    label(ROW_LOOP)  # y lies along j
    vldr(s0, [r0, 0])
    add(r0, r0, r3)
    data(2, 0xEC94, 0x2A04)  # vldmia r4, {s4-s7}
    add(r4, r4, r7)
    vmul(s8, s0, s4)
    vadd(s28, s28, s8)
    vmul(s8, s0, s5)
    vadd(s29, s29, s8)
    vmul(s8, s0, s6)
    vadd(s30, s30, s8)
    vmul(s8, s0, s7)
    vadd(s31, s31, s8)
    sub(r1, 1)
    bne(ROW_LOOP)
    b(STORE_ONE)

    label(FORWARD_ROW)  # all of a prediction, so it takes four values of k at a time
    add(r5, r4, r7)
    add(r6, r5, r7)
    add(r7, r6, r7)
    sub(r1, 4)
    blt(FORWARD_ROW_TAIL)
    label(FORWARD_ROW_BY_FOUR)
    data(2, 0xECB0, 0x0A04)  # vldmia r0!, {s0-s3}
    data(2, 0xECB4, 0x2A04)  # vldmia r4!, {s4-s7}
    vmul(s8, s0, s4)
    vadd(s28, s28, s8)
    vmul(s8, s1, s5)
    vadd(s28, s28, s8)
    vmul(s8, s2, s6)
    vadd(s28, s28, s8)
    vmul(s8, s3, s7)
    vadd(s28, s28, s8)
    data(2, 0xECB5, 0x2A04)  # vldmia r5!, {s4-s7}
    vmul(s8, s0, s4)
    vadd(s29, s29, s8)
    vmul(s8, s1, s5)
    vadd(s29, s29, s8)
    vmul(s8, s2, s6)
    vadd(s29, s29, s8)
    vmul(s8, s3, s7)
    vadd(s29, s29, s8)
    data(2, 0xECB6, 0x2A04)  # vldmia r6!, {s4-s7}
    vmul(s8, s0, s4)
    vadd(s30, s30, s8)
    vmul(s8, s1, s5)
    vadd(s30, s30, s8)
    vmul(s8, s2, s6)
    vadd(s30, s30, s8)
    vmul(s8, s3, s7)
    vadd(s30, s30, s8)
    data(2, 0xECB7, 0x2A04)  # vldmia r7!, {s4-s7}
    vmul(s8, s0, s4)
    vadd(s31, s31, s8)
    vmul(s8, s1, s5)
    vadd(s31, s31, s8)
    vmul(s8, s2, s6)
    vadd(s31, s31, s8)
    vmul(s8, s3, s7)
    vadd(s31, s31, s8)
    sub(r1, 4)
    bge(FORWARD_ROW_BY_FOUR)
    label(FORWARD_ROW_TAIL)
    add(r1, 4)
    beq(STORE_ONE)
    label(FORWARD_ROW_BY_ONE)
    data(2, 0xECB0, 0x0A01)  # vldmia r0!, {s0}
    data(2, 0xECB4, 0x2A01)  # vldmia r4!, {s4}
    data(2, 0xECF5, 0x2A01)  # vldmia r5!, {s5}
    data(2, 0xECB6, 0x3A01)  # vldmia r6!, {s6}
    data(2, 0xECF7, 0x3A01)  # vldmia r7!, {s7}
    vmul(s8, s0, s4)
    vadd(s28, s28, s8)
    vmul(s8, s0, s5)
    vadd(s29, s29, s8)
    vmul(s8, s0, s6)
    vadd(s30, s30, s8)
    vmul(s8, s0, s7)
    vadd(s31, s31, s8)
    sub(r1, 1)
    bne(FORWARD_ROW_BY_ONE)
    label(STORE_ONE)
    data(2, 0xE9DD, 0x230E)  # ldrd r2, r3, [sp, #56]
    mov(r1, 1)
    cmp(r3, 0)
    beq_w(PLAIN_ONE)
    vmov(s15, r3)
    cmp(r2, 17)
    beq_w(LEAKY_ONE)
    data(2, 0x9A10)  # ldr r2, [sp, #64]
    b(SLOPE_ONE)

    label(ONE_SUM)
    vldr(s28, [r1, 0])
    data(2, 0xE9DD, 0x370A)  # ldrd r3, r7, [sp, #40]
    mov(r1, r8)
    label(ONE_SUM_LOOP)
    vldr(s0, [r0, 0])
    add(r0, r0, r3)
    vldr(s4, [r4, 0])
    add(r4, r4, r7)
    vmul(s8, s0, s4)
    vadd(s28, s28, s8)
    sub(r1, 1)
    bne(ONE_SUM_LOOP)
    data(2, 0xED8C, 0xEA00)  # vstr s28, [r12]
    data(2, 0xF109, 0x0901)  # add.w r9, r9, #1
    data(2, 0x980D)  # ldr r0, [sp, #52]
    data(2, 0x4581)  # cmp r9, r0
    blt_w(TILE)
    mov(r1, 1)
    b(NEXT_STRIP)

    label(FINISH)
    data(2, 0xEBAA, 0x010B)  # sub.w r1, r10, r11
    lsr(r1, r1, 2)
    data(2, 0xF8CB, 0x1004)  # str.w r1, [r11, #4]
    vmrs(r0, FPSCR)
    data(2, 0xF000, 0x0007)  # and r0, r0, #7; invalid, division by zero, overflow
    label(RETURN)
    pop({r4})
    data(2, 0xEEE1, 0x4A10)  # vmsr fpscr, r4
    data(2, 0xECBD, 0x8A10)  # vpop {s16-s31}
    pop({r8, r9, r10, r11})
