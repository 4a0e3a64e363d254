# The FPU twins of the viper update rules. Each preserves FPSCR, and leaves s16-s31 alone.

import micropython


@micropython.asm_thumb
def bound(r0, r1) -> int:
    # In: r0 floats, r1 their number. Out: r0 as words.bound, or higher: it comes from the sum of
    # squares, which is quicker than a maximum and keeps a NaN. Anything doubtful gives 255.
    vmrs(r4, FPSCR)
    mov(r2, 0)
    vmov(s15, r2)
    b(TEST)
    label(BY_EIGHT)
    data(2, 0xECB0, 0x0A08)  # vldmia r0!, {s0-s7}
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
    label(TEST)
    sub(r1, 8)
    bge(BY_EIGHT)
    add(r1, 8)
    beq(DONE)
    label(BY_ONE)
    data(2, 0xECB0, 0x0A01)  # vldmia r0!, {s0}
    vmul(s8, s0, s0)
    vadd(s15, s15, s8)
    sub(r1, 1)
    bne(BY_ONE)
    label(DONE)
    data(2, 0xEEE1, 0x4A10)  # vmsr fpscr, r4
    vmov(r0, s15)
    data(2, 0xF3C0, 0x50C7)  # ubfx r0, r0, #23, #8
    cmp(r0, 255)
    itt(ne)
    add(r0, 127)
    lsr(r0, r0, 1)


@micropython.asm_thumb
def sgd(r0, r1, r2, r3) -> int:
    # In: r0 settings, r1 weights, r2 gradients. Out: r0 zero.
    vmrs(r4, FPSCR)
    push({r4})
    data(2, 0xF04F, 0x7480)  # mov.w r4, #0x1000000
    data(2, 0xEEE1, 0x4A10)  # vmsr fpscr, r4; flush to zero, round to nearest, no exceptions yet
    vldr(s11, [r0, 16])  # rate
    ldr(r0, [r0, 0])
    label(WEIGHT)
    data(2, 0xECB2, 0x0A01)  # vldmia r2!, {s0}
    vmul(s0, s11, s0)
    vldr(s1, [r1, 0])
    vsub(s1, s1, s0)
    data(2, 0xECE1, 0x0A01)  # vstmia r1!, {s1}
    sub(r0, 1)
    bne(WEIGHT)
    pop({r4})
    data(2, 0xEEE1, 0x4A10)  # vmsr fpscr, r4


@micropython.asm_thumb
def rmsprop(r0, r1, r2, r3) -> int:
    # In: r0 settings, r1 weights, r2 gradients, r3 mean squares. Out: r0 zero.
    # s9-s15: -10, 10, rate, largest rate, 0.9, 0.1, 1e-6.
    vmrs(r4, FPSCR)
    push({r4})
    data(2, 0xF04F, 0x7480)  # mov.w r4, #0x1000000
    data(2, 0xEEE1, 0x4A10)  # vmsr fpscr, r4; flush to zero, round to nearest, no exceptions yet
    data(2, 0xC830)  # ldm r0!, {r4, r5}; the count, the gradients' bound
    data(2, 0xECD0, 0x4A07)  # vldmia r0, {s9-s15}
    mov(r0, r4)
    cmp(r5, 129)
    bgt(BY_ONE)  # some gradient may need clamping
    b(TEST)
    label(BY_FOUR)
    data(2, 0xECB2, 0x0A04)  # vldmia r2!, {s0-s3}
    data(2, 0xEC93, 0x2A04)  # vldmia r3, {s4-s7}
    vmul(s4, s4, s13)
    vmul(s8, s0, s14)
    vmul(s8, s8, s0)
    vadd(s4, s4, s8)
    vmul(s5, s5, s13)
    vmul(s8, s1, s14)
    vmul(s8, s8, s1)
    vadd(s5, s5, s8)
    vmul(s6, s6, s13)
    vmul(s8, s2, s14)
    vmul(s8, s8, s2)
    vadd(s6, s6, s8)
    vmul(s7, s7, s13)
    vmul(s8, s3, s14)
    vmul(s8, s8, s3)
    vadd(s7, s7, s8)
    data(2, 0xECA3, 0x2A04)  # vstmia r3!, {s4-s7}
    vsqrt(s4, s4)
    vadd(s4, s4, s15)
    vdiv(s4, s11, s4)
    data(2, 0xFE82, 0x2A46)  # vminnm.f32 s4, s4, s12
    vmul(s4, s4, s0)
    vsqrt(s5, s5)
    vadd(s5, s5, s15)
    vdiv(s5, s11, s5)
    data(2, 0xFEC2, 0x2AC6)  # vminnm.f32 s5, s5, s12
    vmul(s5, s5, s1)
    vsqrt(s6, s6)
    vadd(s6, s6, s15)
    vdiv(s6, s11, s6)
    data(2, 0xFE83, 0x3A46)  # vminnm.f32 s6, s6, s12
    vmul(s6, s6, s2)
    vsqrt(s7, s7)
    vadd(s7, s7, s15)
    vdiv(s7, s11, s7)
    data(2, 0xFEC3, 0x3AC6)  # vminnm.f32 s7, s7, s12
    vmul(s7, s7, s3)
    data(2, 0xEC91, 0x0A04)  # vldmia r1, {s0-s3}
    vsub(s0, s0, s4)
    vsub(s1, s1, s5)
    vsub(s2, s2, s6)
    vsub(s3, s3, s7)
    data(2, 0xECA1, 0x0A04)  # vstmia r1!, {s0-s3}
    label(TEST)
    sub(r0, 4)
    bge(BY_FOUR)
    add(r0, 4)
    beq(DONE)
    label(BY_ONE)
    data(2, 0xECB2, 0x0A01)  # vldmia r2!, {s0}
    data(2, 0xFE80, 0x0A24)  # vmaxnm.f32 s0, s0, s9
    data(2, 0xFE80, 0x0A45)  # vminnm.f32 s0, s0, s10
    data(2, 0xEC93, 0x2A01)  # vldmia r3, {s4}
    vmul(s4, s4, s13)
    vmul(s8, s0, s14)
    vmul(s8, s8, s0)
    vadd(s4, s4, s8)
    data(2, 0xECA3, 0x2A01)  # vstmia r3!, {s4}
    vsqrt(s4, s4)
    vadd(s4, s4, s15)
    vdiv(s4, s11, s4)
    data(2, 0xFE82, 0x2A46)  # vminnm.f32 s4, s4, s12
    vmul(s4, s4, s0)
    data(2, 0xEC91, 0x0A01)  # vldmia r1, {s0}
    vsub(s0, s0, s4)
    data(2, 0xECA1, 0x0A01)  # vstmia r1!, {s0}
    sub(r0, 1)
    bne(BY_ONE)
    label(DONE)
    pop({r4})
    data(2, 0xEEE1, 0x4A10)  # vmsr fpscr, r4


@micropython.asm_thumb
def adam(r0, r1, r2, r3) -> int:
    # In: r0 settings, r1 weights, r2 gradients, r3 all of m and then all of v. Out: r0 zero.
    # s9-s15: 0.999, 0.001, corrected rate, the root's correction, 0.9, 0.1, 1e-8.
    vmrs(r4, FPSCR)
    push({r4})
    data(2, 0xF04F, 0x7480)  # mov.w r4, #0x1000000
    data(2, 0xEEE1, 0x4A10)  # vmsr fpscr, r4; flush to zero, round to nearest, no exceptions yet
    data(2, 0xC830)  # ldm r0!, {r4, r5}; the count, the gradients' bound
    data(2, 0xECD0, 0x4A07)  # vldmia r0, {s9-s15}
    mov(r0, r4)
    data(2, 0xEB03, 0x0480)  # add.w r4, r3, r0, lsl #2
    label(WEIGHT)
    data(2, 0xECB2, 0x0A01)  # vldmia r2!, {s0}
    vldr(s1, [r3, 0])
    vmul(s1, s1, s13)
    vmul(s8, s0, s14)
    vadd(s1, s1, s8)
    data(2, 0xECE3, 0x0A01)  # vstmia r3!, {s1}
    vldr(s2, [r4, 0])
    vmul(s2, s2, s9)
    vmul(s8, s0, s10)
    vmul(s8, s8, s0)
    vadd(s2, s2, s8)
    data(2, 0xECA4, 0x1A01)  # vstmia r4!, {s2}
    vsqrt(s2, s2)
    vmul(s2, s2, s12)
    vadd(s2, s2, s15)
    vmul(s1, s1, s11)
    vdiv(s1, s1, s2)
    vldr(s0, [r1, 0])
    vsub(s0, s0, s1)
    data(2, 0xECA1, 0x0A01)  # vstmia r1!, {s0}
    sub(r0, 1)
    bne(WEIGHT)
    pop({r4})
    data(2, 0xEEE1, 0x4A10)  # vmsr fpscr, r4
