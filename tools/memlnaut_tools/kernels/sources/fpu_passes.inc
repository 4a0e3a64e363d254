@ One pass over a run: the compounds that activations.py and losses.py define, and three common
@ cases of other instructions. r1 the elements left, r2 the result, r3 the operand.

.include "nisps/kernels/fpu.py"

.equ SMALLEST, 0x00800000               @ the bits of the smallest float that is not zero

@ x = max(x, x * leak), with the leak in s15.
.macro leak_from x
    f vmul, 14, \x, 15
    f vmaxnm, \x, \x, 14
.endm

.macro leaky_block n
    load r3!, 0, \n
    for i, \n, leak_from i
    store r2!, 0, \n
.endm

leaky:
    decode r2, r3
    vldr s15, [r12]
    pass 8, leaky_block

@ x = clamp((x + shift) * gain, low, high), with those four from register `constants` on.
.macro clamp_to x, constants
    f vadd, \x, \x, \constants
    f vmul, \x, \x, \constants+1
    f vmaxnm, \x, \x, \constants+2
    f vminnm, \x, \x, \constants+3
.endm

.macro clamp_block n
    load r3!, 0, \n
    for i, \n, clamp_to i, 28
    store r2!, 0, \n
.endm

clamp:
    decode r2, r3
    load r12, 28, 4
    in_blocks 16, r1, clamp_block
    beq next
    in_blocks 4, r1, clamp_block
    in_blocks 1, r1, clamp_block
    b next

@ s16 the limit, s17 the gain, s18 whether it is tanh, s20-s24 the coefficients,
@ s25 minus the limit, s26 one, s27 two.
.macro smooth_one x, numerator
    f vmaxnm, 8, \x, 25
    vminnm.f32 s8, s8, s16
    vmul.f32 s8, s8, s17
    vcvtn.s32.f32 s9, s8
    vmov r0, s9
    vcvt.f32.s32 s9, s9
    vsub.f32 s8, s8, s9
    add r0, r4, r0, lsl #23
    vmov s10, r0                        @ the power of two
    vmul.f32 s9, s8, s20
    .irp coefficient, s21, s22, s23, s24
        vadd.f32 s9, s9, \coefficient
        vmul.f32 s9, s9, s8
    .endr
    vmul.f32 s9, s9, s10
    vsub.f32 s10, s10, s26
    vadd.f32 s9, s9, s10                @ exp - 1
    vadd.f32 s10, s9, s27
    f vdiv, \x, \numerator, 10
.endm

.macro smooth_block numerator, n
    load r3!, 0, \n
    for i, \n, smooth_one i, \numerator
    store r2!, 0, \n
.endm

smooth:
    decode r2, r3
    load r12, 16, 9
    vneg.f32 s25, s16
    vmov.f32 s26, #1.0
    vmov.f32 s27, #2.0
    vmov r4, s26
    vmov r0, s18
    cmp r0, #0
    beq 1f
    pass 4, smooth_block 9,
1:  pass 4, smooth_block 26,

@ e = e * (s30 if 0 < y < high, else s31), for y's bits in a core register. r12 is high's bits,
@ less SMALLEST: as unsigned ints, zero and the negatives then come out above it.
.macro step_slope_of e, y
    sub \y, #SMALLEST
    cmp \y, r12
    ite lo
    f vmullo, \e, \e, 30
    f vmulhs, \e, \e, 31
.endm

.macro step_slope_block n
    load r2, 0, \n
    .if \n == 1
        ldr r4, [r3], #4
        step_slope_of 0, r4
    .else
        .set e, 0
        .rept \n / 4
            ldm r3!, {r4-r7}
            .irp y, r4, r5, r6, r7
                step_slope_of e, \y
                .set e, e + 1
            .endr
        .endr
    .endif
    store r2!, 0, \n
.endm

.macro load_slopes
    load r12, 29, 3
    ldr r12, [r12]
    sub r12, #SMALLEST
.endm

step_slope:
    decode r2, r3
    load_slopes
    in_blocks 24, r1, step_slope_block
    pass 4, step_slope_block

@ e = e * ((y + shift) * (1 - y)), with 1 and the shift from s30.
.macro smooth_slope_of e, y
    f vsub, 29, 30, \y
    f vadd, \y, \y, 31
    f vmul, \y, \y, 29
    f vmul, \e, \e, \y
.endm

.macro smooth_slope_block n
    load r2, 0, \n
    load r3!, 8, \n
    for i, \n, smooth_slope_of i, 8+i
    store r2!, 0, \n
.endm

smooth_slope:
    decode r2, r3
    load r12, 30, 2
    pass 8, smooth_slope_block

@ Adds the square of x to s27, by way of `spare`.
.macro add_square x, spare
    f vmul, \spare, \x, \x
    f vadd, 27, 27, \spare
.endm

@ target = (y - target) * s26, and then by the step slope at y if that is `fused` in.
.macro error_of fused, target, y
    f vsub, \target, \y, \target
    add_square \target, 28
    f vmul, \target, \target, 26
    .if \fused
        bits_of r0, \y
        step_slope_of \target, r0
    .endif
.endm

.macro squared_error_block fused, n
    load r2, 0, \n
    load r3!, 13, \n
    for i, \n, error_of \fused, i, 13+i
    store r2!, 0, \n
.endm

.macro squared_errors fused
    in_blocks 13, r1, squared_error_block \fused,
    in_blocks 1, r1, squared_error_block \fused,
    vstr s27, [r5]
    b next
.endm

squared_error:                          @ r4 the scale, r5 the sum
    decode r2, r3, r4, r5
    vldr s26, [r4]
    movs r0, #0
    vmov s27, r0
    ldrb r0, [r10, #3]
    cmp r0, #fpu.SLOPE
    beq 1f
    squared_errors 0
1:  load_slopes
    squared_errors 1

.macro squares_block n
    load r3!, 0, \n
    for i, \n, add_square i, i
.endm

squares:                                @ a product of one row with itself, from the start at r4
    decode r2, r3, r4
    vldr s27, [r4]
    in_blocks 27, r1, squares_block
    in_blocks 4, r1, squares_block
    in_blocks 1, r1, squares_block
    vstr s27, [r2]
    b next

.macro scale_block n
    load r3!, 0, \n
    for i, \n, f vmul, i, i, 31
    store r2!, 0, \n
.endm

scale:                                  @ clipping and decay multiply every weight by the one at r4
    decode r2, r3, r4
    vldr s31, [r4]
    in_blocks 31, r1, scale_block
    in_blocks 4, r1, scale_block
    in_blocks 1, r1, scale_block
    b next

.macro column_sums_block n
    .if \n < 4
        load r4, 16, \n
        add r4, r4, r6, lsl #2
    .else
        .set j, 0
        .rept \n / 4                    @ a start of zeros is only four words long
            load r4, 16+j, 4
            add r4, r4, r6, lsl #4
            .set j, j + 4
        .endr
    .endif
    mov r0, r3
    mov r7, r5
1:  load r0, 0, \n
    add r0, r0, r12, lsl #2
    for i, \n, f vadd, 16+i, 16+i, i
    subs r7, #1
    bne 1b
    store r2!, 16, \n
    adds r3, #4 * \n
.endm

column_sums:                            @ a product by ones. r4 the start, r6 its step, r5 the depth
    ldr r6, [r10, #4 * (code.OPERANDS + 2)]
    and r6, #1
    decode r2, r3, r4
    ldm r12, {r5, r12}                  @ and the pitch
    count r5
    in_blocks 16, r1, column_sums_block
    beq next
    in_blocks 4, r1, column_sums_block
    in_blocks 1, r1, column_sums_block
    b next
