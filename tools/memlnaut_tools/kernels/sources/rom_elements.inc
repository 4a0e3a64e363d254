@ The RP2040's elementwise instructions, and the compounds that activations.py spells out.
@
@ An operation takes x in r0 and y in r1, and gives its result in r0. It may clobber r0-r3 and r12,
@ and finds 1 << 31 in r7. One that calls others ends by going to `store` rather than by returning.

    slots FIRST_TEMPORARY, SECOND_TEMPORARY

@ The boot ROM's routines round as IEEE-754 does, and give an infinity where it has a NaN. Its
@ multiply is not used: that rounds up to 2^-126 what the other back ends take as zero.
.equ ROM_ADD, 0
.equ ROM_SUBTRACT, 4
.equ ROM_DIVIDE, 12
.equ ROM_SQRT, 24
.macro rom entry
    ldr r3, [sp, #ROM_FLOATS]
    ldr r3, [r3, #\entry]
    blx r3
.endm

@ Sets Z if it is zero or subnormal.
.macro exponent to, from
    lsls \to, \from, #1
    lsrs \to, #24
.endm

.macro fault_if_infinite
    exponent r2, r0
    cmp r2, #255
    beq element_fault
.endm

@ r2 = the top 32 of the 48 bits of `size` times the mantissa of the float `y`. N is its top bit.
.macro top_of_product size, y
    uxtb r2, \y
    muls r2, \size
    lsrs r2, #8
    lsrs r3, \y, #8
    uxtb r3, r3
    muls r3, \size
    adds r2, r3
    lsrs r2, #8
    lsls r3, \y, #9
    lsrs r3, #25
    adds r3, #128
    muls r3, \size
    adds r2, r3
.endm

.macro float_one register
    movs \register, #127
    lsls \register, #23
.endm

@ A compound's fields are out, x and its constants, and out is also its y.
compound:
    str r4, [sp, #Y]
    operand 1
    movs r1, #4
    mov r9, r1
    mov r11, r1
    b 1f
@ Fields: out, x and y, and their pitches if there are several rows.
elementwise:
    operand 2
    str r0, [sp, #Y]
    mov r11, r1
    operand 1
1:  str r0, [sp, #X]
    mov r10, r1
row_of_elements:
    ldr r4, [sp, #OUT]
    ldr r5, [sp, #X]
    ldr r6, [sp, #Y]
    ldr r0, [sp, #COLS]
element:
    str r0, [sp, #LEFT]
    ldr r0, [r5]
    ldr r1, [r6]
    blx r8
store:
    str r0, [r4]
    add r4, r9
    add r5, r10
    add r6, r11
    ldr r0, [sp, #LEFT]
    subs r0, #1
    bne element
    count_down ROWS
    beq 1f
    advance OUT, 3
    advance X, 4
    advance Y, 5
    b row_of_elements
1:  b next_instruction

subtract:
    eors r1, r7
add:
    rom ROM_ADD
store_if_finite:
    fault_if_infinite
    b store
divide:
    rom ROM_DIVIDE
    b store_if_finite
square_root:
    rom ROM_SQRT
    b store_if_finite

@ Constants: the leak, which is between 0 and 1.
leaky:
    asrs r2, r0, #23
    cmp r2, #0
    bgt store
    field r1, 2
multiply:
    movs r2, r0
    eors r2, r1
    ands r2, r7
    mov r12, r2
    exponent r2, r0
    exponent r3, r1
    subs r2, #1
    cmp r2, #254
    bhs unusual_factor
    subs r3, #1
    cmp r3, #254
    bhs unusual_factor
    adds r2, r3
    add r12, r2                         @ the sign, and below it the sum of the powers
    lsls r0, #8
    orrs r0, r7
    lsrs r0, #8
    top_of_product r0, r1
    mov r3, r12
    uxth r3, r3
    muls r0, r1
    lsls r0, #16                        @ the rest of the 48 bits
    beq 1f
    movs r0, #1
1:  orrs r0, r2
    bmi 2f
    lsls r0, #1
    subs r3, #1
2:  subs r3, #125
    bmi signed_zero

@ Rounds and packs r0, whose top bit is set. r3 is the exponent less one; r12's top bit the sign.
round_and_pack:
    lsls r3, #23
    lsrs r2, r0, #8
    adds r3, r2
    lsls r0, #24
    lsrs r2, #1                         @ an odd mantissa makes a half carry
    mvns r2, r7
    adcs r0, r2
    movs r0, #0
    adcs r3, r0
    lsrs r2, r3, #23
    cmp r2, #255
    bhs element_fault
give_sign:
    mov r0, r12
    ands r0, r7
    orrs r0, r3
    bx lr
unusual_factor:
    fault_if_infinite
    exponent r2, r1
    cmp r2, #255
    beq element_fault
signed_zero:
    movs r3, #0
    b give_sign
element_fault:
    b fault

from_int:
    mov r12, r0
    asrs r1, r0, #31
    eors r0, r1
    subs r0, r1
    beq signed_zero
    movs r3, #157
    .irp bits, 16, 8, 4, 2, 1
        lsrs r1, r0, #32 - \bits
        bne 1f
        lsls r0, #\bits
        subs r3, #\bits
1:
    .endr
    b round_and_pack

to_int:
    exponent r2, r0
    movs r3, #158
    subs r3, r2                         @ how many bits of a full word are below the point
    ble element_fault
    asrs r1, r0, #31
    lsls r2, r0, #8
    orrs r2, r7
    movs r0, r2
    lsrs r0, r3
    negs r3, r3
    adds r3, #32
    bmi 1f
    lsls r2, r3
    lsrs r3, r0, #1                     @ as in round_and_pack
    mvns r3, r7
    adcs r2, r3
    movs r2, #0
    adcs r0, r2
    eors r0, r1
    subs r0, r1
1:  bx lr

power_of_two:
    adds r0, #127
    lsls r0, #24
    lsrs r0, #1
    bx lr

@ Flushes r0 and r1, and leaves r2 and r3 as ints in the same order. -0 is below 0.
.macro order
    .irp register, r0, r1
        exponent r2, \register
        bne 1f
        ands \register, r7
1:
    .endr
    movs r2, r0
    movs r3, r1
    tst r0, r1
    bpl 1f
    movs r2, r1
    movs r3, r0
1:  cmp r2, r3
.endm

minimum:
    order
    bgt take_y
    bx lr
maximum:
    order
    blt take_y
    bx lr
take_y:
    movs r0, r1
    bx lr
above:
    order
    ble 1f
    orrs r0, r1
    lsls r0, #1                         @ here the zeros are equal
    beq 1f
    float_one r0
    bx lr
1:  movs r0, #0
    bx lr

@ Constants: shift, gain, low, high.
clamp:
    field r1, 2
    rom ROM_ADD
    field r1, 3
    bl multiply
    field r1, 4
    bl maximum
    field r1, 5
    bl minimum
    b store

@ x is the activation's output and y the error. Constants: high, the slopes inside and outside.
step_slope:
    ldr r3, [sp, #INSTRUCTION]
    adds r3, #4 * (code.OPERANDS + 2)
    asrs r2, r0, #23
    cmp r2, #0
    ble 1f
    ldr r2, [r3]
    cmp r0, r2
    bge 1f
    subs r3, #4
1:  ldr r0, [r3, #8]
    b multiply

@ The same, with constants top and shift: y * ((x + shift) * (top - x)).
smooth_slope:
    movs r1, r0
    field r0, 2
    rom ROM_SUBTRACT
    str r0, [sp, #FIRST_TEMPORARY]
    ldr r0, [r5]
    field r1, 3
    rom ROM_ADD
    ldr r1, [sp, #FIRST_TEMPORARY]
    bl multiply
    ldr r1, [r6]
    bl multiply
    b store

@ Sigmoid or tanh. Constants: the largest |x|, the gain, nonzero for tanh, one that is not used,
@ and the polynomial's five. Nothing in it can overflow.
.equ T, FIRST_TEMPORARY
.equ WHOLE, SECOND_TEMPORARY
smooth:
    field r1, 2
    movs r2, r0
    bics r2, r7
    cmp r2, r1
    bls 1f
    ands r0, r7
    orrs r0, r1
1:  field r1, 3
    bl multiply
    str r0, [sp, #T]
    bl to_int
    movs r1, r0
    bl power_of_two
    str r0, [sp, #WHOLE]
    movs r0, r1
    bl from_int
    movs r1, r0
    ldr r0, [sp, #T]
    rom ROM_SUBTRACT
    str r0, [sp, #T]
    field r1, 6
    bl multiply
    .irp coefficient, 7, 8, 9, 10
        field r1, \coefficient
        rom ROM_ADD
        ldr r1, [sp, #T]
        bl multiply
    .endr
    ldr r1, [sp, #WHOLE]
    bl multiply
    str r0, [sp, #T]
    ldr r0, [sp, #WHOLE]
    float_one r1
    rom ROM_SUBTRACT
    ldr r1, [sp, #T]
    rom ROM_ADD
    str r0, [sp, #T]                    @ e = 2^t - 1
    lsrs r1, r7, #1                     @ 2.0
    rom ROM_ADD
    movs r1, r0
    ldr r0, [sp, #T]
    field r2, 4
    cmp r2, #0
    bne 1f
    float_one r0
1:  rom ROM_DIVIDE
    b store
