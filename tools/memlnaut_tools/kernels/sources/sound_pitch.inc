@ Finds a pitch as YIN does: by how unlike itself the signal is at each lag. The signal is taken at
@ a quarter of the rate, and each lag's sum of squared differences leaks instead of having a window.
@ The sums are never negative, so they are compared as ints.
@
@ hz, a block, the quarter rate, (LAGS + 8 samples, then a sum for each lag), the aperiodicity.

.equ SUMS, 4 * (page.LAGS + 8)

.macro add_square sum, x, y
    f vsub, 29, \x, \y
    vmul.f32 s29, s29, s29
    f vadd, \sum, \sum, 29
.endm

pitch:
    fetch r6, 3
    fetch lr, 4
    mov r7, r6
    add r3, r6, #32
    movs r5, #page.LAGS / 8
1:  vldmia r3!, {s0-s7}
    vstmia r7!, {s0-s7}
    each
    .irp i, 0, 1, 2, 3, 4, 5, 6, 7
        vldr s\i, [r1, #16 * \i + 12]
    .endr
    vstmia r7, {s0-s7}
    adr r1, pitch_terms
    vldmia r1, {s20-s27}

    add r6, #SUMS
    mov r3, r6
    vsub.f32 s28, s20, s20
    movs r5, #page.LAGS / 2
1:  subs r7, #8                         @ two lags at a time, which share seven samples
    vldmia r7, {s8-s15}
    vldmia r3, {s30-s31}
    vmul.f32 s30, s30, s20
    vmul.f32 s31, s31, s20
    for i, 8, add_square 31, i, 8+i
    vldr s8, [r7, #32]
    for i, 8, add_square 30, i, 8+((i+1)&7)
    vstmia r3!, {s30-s31}
    vadd.f32 s28, s28, s30
    vadd.f32 s28, s28, s31
    each
    vmul.f32 s28, s28, s21              @ their mean
    vmov r1, s28
    vmov r4, s22
    cmp r1, r4
    blt next                            @ in silence, both stay as they were

    @ The dip at lag 0 ends where the sums first pass their mean. r3 is then the last but one.
    subs r3, #8
    mov r7, r6
1:  ldm r7!, {r4}
    cmp r7, r3
    bhs 4f
    cmp r4, r1
    blt 1b
    mov r5, r7
1:  ldm r5!, {r1}
    cmp r1, r4
    it lt
    movlt r4, r1
    cmp r5, r3
    bls 1b
    @ Every multiple of the period dips, so it is the first that is nearly as deep as the deepest.
    vmov s0, r4
    vmul.f32 s4, s0, s23
    vmul.f32 s0, s28, s24
    vadd.f32 s4, s4, s0
    vmul.f32 s0, s28, s25
    vadd.f32 s0, s0, s4
    vmov r12, s0                        @ a narrow dip's bottom can be this far above its depth
    subs r7, #4
2:  cmp r7, r3
    bhs 4f
    ldr r4, [r7, #4]!
    cmp r4, r12
    bge 2b
    ldr r1, [r7, #4]
    cmp r4, r1
    bgt 2b
    ldr r5, [r7, #-4]
    cmp r4, r5
    bge 2b
    vmov s0, s1, r5, r4                 @ a parabola through the three
    vmov s2, r1
    vsub.f32 s3, s0, s2
    vadd.f32 s0, s0, s2
    vsub.f32 s0, s0, s1
    vsub.f32 s0, s0, s1
    vadd.f32 s0, s0, s0
    vdiv.f32 s0, s3, s0                 @ how far on its bottom is
    vmul.f32 s3, s3, s0
    vmul.f32 s3, s3, s27
    vsub.f32 s1, s1, s3                 @ and how deep
    vcmp.f32 s1, s4
    vmrs APSR_nzcv, fpscr
    bge 2b

    vdiv.f32 s1, s1, s28
    vabs.f32 s1, s1
    vstr s1, [lr]
    vcmp.f32 s1, s26
    vmrs APSR_nzcv, fpscr
    bge next                            @ through noise, the pitch stays as it was
    subs r7, r6
    adds r7, #4
    vmov s2, r7
    vcvt.f32.s32 s2, s2, #2
    vadd.f32 s2, s2, s0
    vldr s0, [r2]
    vdiv.f32 s0, s0, s2
    give s0
    b next
4:  mov r1, #0x3F800000
    str r1, [lr]
    b next

.balign 4
pitch_terms:
    .float 0.93                         @ what a sum keeps of itself in a block: 9 ms
    .float 0.00625                      @ 1 / LAGS
    .float 0.0002                       @ the mean at -60 dB
    .float 1.5, 0.08                    @ a dip counts if under these shares of the deepest and the mean
    .float 0.3
    .float 0.45                         @ the most aperiodicity that has a pitch
    .float 0.25
