@ Sound routines that remember their input: filters, delay lines and followers.

@ A state-variable filter with trapezoidal integrators, which is stable however its cutoff moves.
@ out, x, hz, q, pi / the rate, (two integrators).
.macro filter name, result
\name:
    bl tune
1:  take_x s0
    vmul.f32 s1, s6, s8
    vsub.f32 s0, s0, s1
    vsub.f32 s0, s0, s9
    vmul.f32 s0, s0, s7                 @ high
    vmul.f32 s3, s4, s0
    vadd.f32 s1, s8, s3                 @ band
    vadd.f32 s8, s1, s3
    vmul.f32 s3, s4, s1
    vadd.f32 s2, s9, s3                 @ low
    vadd.f32 s9, s2, s3
    .ifc \result, s1
        vmul.f32 s1, s1, s5
    .endif
    give \result
    each
    vstmia r7, {s8-s9}
    b next
.endm

@ Out: s4 the tangent of the cutoff, s5 1/q, s6 their sum, s7 the loop's gain, and r7 the state.
tune:
    adr r6, filter_terms
    vldmia r6, {s20-s29}
    fetch r6, 4
    vldr s0, [r6]
    vldr s1, [r2]
    vmul.f32 s0, s0, s1
    within s0, s26, s27
    vmul.f32 s1, s0, s0
    horner 2, 1, 20, 3
    horner 3, 1, 23, 3
    vmul.f32 s2, s2, s0
    vdiv.f32 s4, s2, s3
    fetch r6, 3
    vldr s5, [r6]
    within s5, s28, s29
    vdiv.f32 s5, s20, s5
    vadd.f32 s6, s4, s5
    vmul.f32 s7, s6, s4
    vadd.f32 s7, s7, s20
    vdiv.f32 s7, s20, s7
    fetch r7, 5
    vldmia r7, {s8-s9}
    bx lr

    filter lowpass, s2
    filter bandpass, s1
    filter highpass, s0

@ out, x, ms, feedback, damping, (frames a ms, the most frames, 1 for an allpass),
@ (where it writes, what the damping holds), the line. That has two places more than the most, each
@ of 16 bits from -4 to 4.
delay:
    adr r6, delay_terms
    vldmia r6, {s20-s26}
    fetch r6, 5
    vldmia r6, {s4-s6}
    fetch r6, 3
    vldr s7, [r6]
    within s7, s21, s22
    vmul.f32 s6, s6, s7
    fetch r6, 4
    vldr s8, [r6]
    within s8, s26, s22
    fetch r7, 6
    fetch r6, 7
    push {r7, r8}
    vldr s9, [r7, #4]
    ldr r7, [r7]
    vcvt.u32.f32 s0, s5
    vmov r12, s0
    add r12, #2
1:  take_y s0
    vmul.f32 s0, s0, s4
    within s0, s20, s5
    vcvt.u32.f32 s0, s0, #15
    vmov r8, s0
    subs r9, r7, r8, lsr #15
    it mi
    addmi r9, r12
    ldrsh lr, [r6, r9, lsl #1]
    subs r9, #1
    it mi
    addmi r9, r12
    ldrsh r9, [r6, r9, lsl #1]
    ubfx r8, r8, #0, #15
    sub r9, lr
    mul r9, r9, r8
    add r9, r9, lr, lsl #15
    vmov s0, r9
    vcvt.f32.s32 s0, s0, #28            @ what comes out of the line
    vsub.f32 s9, s9, s0
    vmul.f32 s9, s9, s8
    vadd.f32 s9, s9, s0
    take_x s1
    vmul.f32 s2, s9, s7
    vadd.f32 s1, s1, s2                 @ what goes in
    vmul.f32 s2, s1, s6
    vsub.f32 s0, s0, s2
    give s0
    @ Rounded to the nearest, but towards 0 once it is small: or feedback would ring for ever.
    vmul.f32 s2, s1, s23
    within s2, s24, s25
    vadd.f32 s1, s1, s2
    vcvt.s16.f32 s1, s1, #13
    vmov lr, s1
    strh lr, [r6, r7, lsl #1]
    adds r7, #1
    cmp r7, r12
    it eq
    moveq r7, #0
    each
    pop {r6, r8}
    str r7, [r6]
    vstr s9, [r6, #4]
    b next

follow:                                 @ its level, x, (the share of the way that it rises, and falls)
    vldmia r2, {s4-s5}
    vsub.f32 s1, s4, s4
    movs r5, #page.FRAMES
1:  take_x s0
    vabs.f32 s0, s0
    vadd.f32 s1, s1, s0
    each
    mov r6, #0x3D000000                 @ 1/32
    vmov s2, r6
    vmul.f32 s1, s1, s2
    vldr s0, [r0]
    vsub.f32 s1, s1, s0
    vmov r6, s1
    cmp r6, #0
    ite lt
    vmullt.f32 s1, s1, s5
    vmulge.f32 s1, s1, s4
    vadd.f32 s0, s0, s1
    give s0
    b next

.balign 4
filter_terms:                           @ the tangent's continued fraction; the limits of it and of q
    .float 1, -105, 945, 15, -420, 945, 0.0001, 1.4, 0.1, 50
delay_terms:                            @ 1; the limits of feedback; 1/64, half a step each way; 0
    .float 1, -0.98, 0.98, 0.015625, -0.00006103515625, 0.00006103515625, 0
