@ The RP2040's elementwise instructions, and the loop that its activations share with them.
@
@ An operation takes x in r0 and y in r1, and gives its result in r0. It may clobber r0-r3 and r12,
@ and finds 1 << 31 in r7. One that calls others ends by going to `store` rather than by returning.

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

@ The pitches are there only if there are several rows.
fields elementwise, out, x, y, out_pitch, x_pitch, y_pitch

@ A compound is one run, and its out is also its y.
compound:
    str r4, [sp, #Y]
    operand elementwise.x
    movs r1, #4
    mov r9, r1
    mov r11, r1
    b 1f
elementwise:
    operand elementwise.y
    str r0, [sp, #Y]
    mov r11, r1
    operand elementwise.x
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
    advance OUT, elementwise.out_pitch
    advance X, elementwise.x_pitch
    advance Y, elementwise.y_pitch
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

@ The leak is between 0 and 1.
fields leaky, out, x, leak
leaky:
    asrs r2, r0, #23
    cmp r2, #0
    bgt store
    field r1, leaky.leak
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
