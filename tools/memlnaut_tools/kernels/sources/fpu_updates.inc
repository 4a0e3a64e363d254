@ The twins of viper_sgd.py, viper_rmsprop.py and viper_adam.py.
@ r1 the weights left, r2 the weights, r3 the gradients, r4 and r6 the moments, r5 the settings.

.include "nisps/kernels/update.py"

.equ T, 24                              @ a temporary; the settings' constants follow
.equ RATE, 25 + update.RATE - update.CONSTANTS
.equ SECOND, 25 + update.SECOND - update.CONSTANTS
.equ KEEP, 29
.equ MIX, 30
.equ EPSILON, 31

start_update:
    stop_after_a_fault r0
    decode r2, r3, r4, r5
    add r6, r4, r1, lsl #2
    ldm r12, {r0, r7}                   @ the first weight, and the one after the last
    cmp r7, r1
    it lo
    movlo r1, r7
    subs r1, r0
    .irp pointer, r2, r3, r4, r6
        add \pointer, \pointer, r0, lsl #2
    .endr
    add r0, r5, #4 * update.CONSTANTS
    load r0, 25, 7
    bx lr

updated:                                @ an overflow on the way to a capped rate is no fault
    mov r0, #FLUSH_TO_ZERO
    vmsr fpscr, r0
    b next

@ w = w - the registers from `steps` on, by way of those from `spare`.
.macro descend steps, spare, n
    load r2, \spare, \n
    for i, \n, f vsub, \spare+i, \spare+i, \steps+i
    store r2!, \spare, \n
.endm

@ v = keep * v + (mix * g) * g
.macro mean_square v, g, keep, mix
    f vmul, \v, \v, \keep
    f vmul, T, \g, \mix
    f vmul, T, T, \g
    f vadd, \v, \v, T
.endm

.macro sgd_block n
    load r3!, 0, \n
    for i, \n, f vmul, i, i, RATE
    descend 0, 12, \n
.endm

sgd:
    bl start_update
    in_blocks 12, r1, sgd_block
    in_blocks 1, r1, sgd_block
    b updated

@ v = min(rate / (sqrt(v) + 1e-6), max_rate) * g
.macro rmsprop_step v, g
    f vsqrt, \v, \v
    f vadd, \v, \v, EPSILON
    f vdiv, \v, RATE, \v
    f vminnm, \v, \v, SECOND
    f vmul, \v, \v, \g
.endm

.macro rmsprop_block clamped, n
    load r3!, 0, \n
    .if \clamped
        for i, \n, f vmaxnm, i, i, 25
        for i, \n, f vminnm, i, i, 26
    .endif
    load r4, 12, \n
    for i, \n, mean_square 12+i, i, KEEP, MIX
    store r4!, 12, \n
    for i, \n, rmsprop_step 12+i, i
    descend 12, 0, \n
.endm

rmsprop:
    bl start_update
    ldr r0, [r5, #4 * update.GRADIENT_BOUND]
    cmp r0, #129                        @ under 8, no gradient needs clamping to 10
    bhi 1f
    in_blocks 12, r1, rmsprop_block 0,
1:  in_blocks 4, r1, rmsprop_block 1,
    in_blocks 1, r1, rmsprop_block 1,
    b updated

@ m = 0.9 * m + 0.1 * g
.macro momentum m, g
    f vmul, \m, \m, KEEP
    f vmul, T, \g, MIX
    f vadd, \m, \m, T
.endm

@ m = rate * m / (sqrt(v) * correction + 1e-8)
.macro adam_step m, v
    f vsqrt, \v, \v
    f vmul, \v, \v, SECOND
    f vadd, \v, \v, EPSILON
    f vmul, \m, \m, RATE
    f vdiv, \m, \m, \v
.endm

.macro adam_block n
    load r3!, 0, \n
    load r4, 8, \n
    for i, \n, momentum 8+i, i
    store r4!, 8, \n
    load r6, 16, \n
    for i, \n, mean_square 16+i, i, 25, 26
    store r6!, 16, \n
    for i, \n, adam_step 8+i, 16+i
    descend 8, 0, \n
.endm

adam:
    bl start_update
    in_blocks 8, r1, adam_block
    in_blocks 1, r1, adam_block
    b updated
