@ The compounds that activations.py spells out, as operations of rom_elements.inc's loop.

slots KEPT, WHOLE

fields clamp, out, x, shift, gain, low, high
clamp:
    field r1, clamp.shift
    rom ROM_ADD
    field r1, clamp.gain
    bl multiply
    field r1, clamp.low
    bl maximum
    field r1, clamp.high
    bl minimum
    b store

@ x is the activation's output and y the error.
fields step_slope, error, x, high, inside, outside
step_slope:
    ldr r3, [sp, #INSTRUCTION]
    adds r3, #4 * (code.OPERANDS + step_slope.high)
    asrs r2, r0, #23
    cmp r2, #0
    ble 1f
    ldr r2, [r3]
    cmp r0, r2
    bge 1f
    subs r3, #4 * (step_slope.outside - step_slope.inside)
1:  ldr r0, [r3, #4 * (step_slope.outside - step_slope.high)]
    b multiply

@ error * ((x + shift) * (top - x))
fields smooth_slope, error, x, top, shift
smooth_slope:
    movs r1, r0
    field r0, smooth_slope.top
    rom ROM_SUBTRACT
    str r0, [sp, #KEPT]
    ldr r0, [r5]
    field r1, smooth_slope.shift
    rom ROM_ADD
    ldr r1, [sp, #KEPT]
    bl multiply
    ldr r1, [r6]
    bl multiply
    b store

@ Sigmoid, or tanh if `odd` is not 0. Nothing in it can overflow.
fields smooth, out, x, most, gain, odd, even, coefficients
smooth:
    field r1, smooth.most
    movs r2, r0
    bics r2, r7
    cmp r2, r1
    bls 1f
    ands r0, r7
    orrs r0, r1
1:  field r1, smooth.gain
    bl multiply
    str r0, [sp, #KEPT]
    bl to_int
    movs r1, r0
    bl power_of_two
    str r0, [sp, #WHOLE]
    movs r0, r1
    bl from_int
    movs r1, r0
    ldr r0, [sp, #KEPT]
    rom ROM_SUBTRACT
    str r0, [sp, #KEPT]
    field r1, smooth.coefficients
    bl multiply
    .irp next, 1, 2, 3, 4
        field r1, (smooth.coefficients + \next)
        rom ROM_ADD
        ldr r1, [sp, #KEPT]
        bl multiply
    .endr
    ldr r1, [sp, #WHOLE]
    bl multiply
    str r0, [sp, #KEPT]
    ldr r0, [sp, #WHOLE]
    float_one r1
    rom ROM_SUBTRACT
    ldr r1, [sp, #KEPT]
    rom ROM_ADD
    str r0, [sp, #KEPT]                 @ e = 2^t - 1
    lsrs r1, r7, #1                     @ 2.0
    rom ROM_ADD
    movs r1, r0
    ldr r0, [sp, #KEPT]
    field r2, smooth.odd
    cmp r2, #0
    bne 1f
    float_one r0
1:  rom ROM_DIVIDE
    b store
