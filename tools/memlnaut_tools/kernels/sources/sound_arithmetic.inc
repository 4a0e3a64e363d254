@ Sound routines that keep no state. Each is out, x and perhaps y.

.macro binary name, op
\name:
1:  take_x s0
    take_y s1
    \op\().f32 s0, s0, s1
    give s0
    each
    b next
.endm

@ Eight at a time. A single value is already in all eight registers, and is not loaded.
.macro wide name, op
\name:
    bl spread
1:  cbz r3, 2f
    vldmia r1!, {s0-s7}
2:  cbz r4, 3f
    vldmia r2!, {s8-s15}
3:  for i, 8, f \op, 20+i, i, 8+i
    vstmia r0!, {s20-s27}
    subs r5, #8
    bne 1b
    b next
.endm

spread:
    cbnz r3, 1f
    ldr r6, [r1]
    vmov s0, s1, r6, r6
    vmov s2, s3, r6, r6
    vmov s4, s5, r6, r6
    vmov s6, s7, r6, r6
1:  cbnz r4, 2f
    ldr r6, [r2]
    vmov s8, s9, r6, r6
    vmov s10, s11, r6, r6
    vmov s12, s13, r6, r6
    vmov s14, s15, r6, r6
2:  bx lr

    binary add, vadd
    binary sub, vsub
    binary mul, vmul
    binary div, vdiv
    binary minimum, vminnm
    binary maximum, vmaxnm
    wide add_block, vadd
    wide sub_block, vsub
    wide mul_block, vmul

above:
1:  take_x s0
    take_y s1
    vcmp.f32 s0, s1
    vmrs APSR_nzcv, fpscr
    ite gt
    movgt r6, #0x3F800000
    movle r6, #0
    stm r0!, {r6}
    each
    b next

floor:
    vldr s0, [r1]
    vrintm.f32 s0, s0
    give s0
    b next

floor_block:
1:  vldmia r1!, {s0-s3}
    for i, 4, f vrintm, i, i
    vstmia r0!, {s0-s3}
    subs r5, #4
    bne 1b
    b next

@ sum = a polynomial in x, whose coefficients are in `count` registers from `first`, highest first.
.macro horner sum, x, first, count
    f vmul, \sum, \first, \x
    .set term, 1
    .rept \count - 2
        f vadd, \sum, \sum, \first+term
        f vmul, \sum, \sum, \x
        .set term, term + 1
    .endr
    f vadd, \sum, \sum, \first+term
.endm

@ s20+i = sin 2 pi (s0+i + s8+i), to 6e-6.
.macro sine_of i
    f vadd, 24, \i, 8+\i
    vrintn.f32 s25, s24
    vsub.f32 s24, s24, s25
    vmul.f32 s25, s24, s24
    horner 26, 25, 27, 5
    f vmul, 20+\i, 26, 24
.endm

sine:                                   @ of single values
    vldr s0, [r1]
    vldr s8, [r2]
    adr r6, sine_terms
    vldmia r6, {s27-s31}
    sine_of 0
    give s20
    b next

sine_block:
    bl spread
    adr r6, sine_terms
    vldmia r6, {s27-s31}
1:  cbz r3, 2f
    vldmia r1!, {s0-s3}
2:  cbz r4, 3f
    vldmia r2!, {s8-s11}
3:  for j, 4, sine_of j
    vstmia r0!, {s20-s23}
    subs r5, #4
    bne 1b
    b next

tanh:                                   @ by its continued fraction, to 1e-4
    adr r6, tanh_terms
    vldmia r6, {s4-s13}
1:  take_x s0
    within s0, s12, s13
    vmul.f32 s1, s0, s0
    horner 2, 1, 4, 4
    horner 3, 1, 8, 4
    vmul.f32 s2, s2, s0
    vdiv.f32 s0, s2, s3
    give s0
    each
    b next

exp2:
    adr r6, exp2_terms
    vldmia r6, {s4-s12}
1:  take_x s0
    within s0, s11, s12
    vrintn.f32 s1, s0
    vsub.f32 s0, s0, s1
    horner 2, 0, 4, 7
    vcvt.s32.f32 s1, s1
    vmov r6, r7, s1, s2
    add r7, r7, r6, lsl #23
    stm r0!, {r7}
    each
    b next

log2:                                   @ of the size of x. That of 0 is -127
    adr r6, log2_terms
    vldmia r6, {s4-s9}
1:  ldr r6, [r1]
    add r1, r3
    ubfx r7, r6, #23, #8
    subs r7, #127
    bfc r6, #23, #9
    vmov s0, s1, r6, r7
    vcvt.f32.s32 s0, s0, #23
    vcvt.f32.s32 s1, s1
    horner 2, 0, 4, 6
    vmul.f32 s2, s2, s0
    vadd.f32 s2, s2, s1
    give s2
    each
    b next

table:                                  @ out, x, (scale, start, 0, the last place), the table
    fetch r6, 3
    vldmia r2, {s4-s7}
1:  take_x s0
    vsub.f32 s0, s0, s5
    vmul.f32 s0, s0, s4
    within s0, s6, s7
    vrintm.f32 s1, s0
    vsub.f32 s0, s0, s1
    vcvt.u32.f32 s1, s1
    vmov r7, s1
    add r7, r6, r7, lsl #2
    vldmia r7, {s2-s3}                  @ the table has a word to spare
    vsub.f32 s3, s3, s2
    vmul.f32 s3, s3, s0
    vadd.f32 s2, s2, s3
    give s2
    each
    b next

.balign 4
sine_terms:
    .float 32.7813946, -74.4780011, 81.3668146, -41.3312143, 6.2830558
tanh_terms:
    .float 1, 378, 17325, 135135, 28, 3150, 62370, 135135, -4.97, 4.97
exp2_terms:
    .float 0.000154758982, 0.00134002831, 0.00961800541, 0.0555032774, 0.240226513, 0.693147206
    .float 1, -120, 120
log2_terms:
    .float -0.0264570486, 0.123450307, -0.279536845, 0.458270161, -0.718281778, 1.44255313
