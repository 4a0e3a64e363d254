@ The RP2040's matrix product: out = start + x @ y, rounded after every multiply and every add.
@
@ A stretch of x's row is unpacked into the frame once, for all the columns, and each sum stays
@ unpacked along it. A power is an exponent field less one, and a size has 24 bits.

.equ STRETCH, 16                        @ terms, which each take 12 bytes of the small stack
slots DEPTH, DEPTH_LEFT, X_AT, Y_AT, Y_ACROSS, START_AT, START_STEP, FIRST_STEP, ROW_END
.equ UNPACKED, frame
.set frame, frame + 12 * STRETCH

@ The last six are steps, in words.
fields product, out, x, y, start, depth, out_down, x_down, x_along, y_across, y_along, start_down

sum             .req r4                 @ its size with 7 guard bits, so bit 30 is set; or 0
power           .req r5                 @ of the term, and later its shift
unpacked        .req r6
y_at            .req r7
y_along         .req r8
unpacked_end    .req r9
sum_sign        .req r10                @ 0 or 1 << 31
sum_shift       .req r11                @ 7 less its power: add a term's power to align the term
y_column        .req r12
out_at          .req lr

.macro sign_of to, from
    lsrs \to, \from, #31
    lsls \to, #31
.endm

@ Rounds the sum, ties to even, and goes on to the next term if there is one.
.macro round_and_go_on
    lsrs r1, sum, #8
    movs r1, #63
    adcs sum, r1
    lsrs sum, #7
    lsls sum, #7
    bmi grown
    cmp unpacked, unpacked_end
    bne term
.endm

product:
    field r0, product.depth
    decode_count r0
    str r0, [sp, #DEPTH]
    operand product.x
    str r0, [sp, #X]
    operand product.y
    str r0, [sp, #Y]
    field r0, product.y_across
    lsls r0, #2
    str r0, [sp, #Y_ACROSS]
    field r0, product.y_along
    lsls r0, #2
    mov y_along, r0
    operand product.start
    str r0, [sp, #START]
    str r1, [sp, #FIRST_STEP]

row_of_sums:
    ldr r0, [sp, #OUT]
    ldr r1, [sp, #COLS]
    lsls r1, #2
    adds r1, r0
    str r1, [sp, #ROW_END]
    ldr r0, [sp, #Y]
    str r0, [sp, #Y_AT]
    ldr r0, [sp, #START]
    ldr r1, [sp, #FIRST_STEP]
    ldr r4, [sp, #DEPTH]
    ldr r5, [sp, #X]

@ r0 and r1 are where the sums start and its step, r4 the terms to go, and r5 the place in x.
stretch:
    str r0, [sp, #START_AT]
    str r1, [sp, #START_STEP]
    subs r4, #STRETCH
    str r4, [sp, #DEPTH_LEFT]
    bmi 1f
    movs r4, #0
1:  adds r4, #STRETCH
    field r7, product.x_along
    lsls r7, #2
    add unpacked, sp, #UNPACKED
unpack:
    ldr r0, [r5]
    adds r5, r7
    sign_of r2, r0
    lsls r1, r0, #9
    adds r1, #1
    movs r3, #1
    rors r1, r3
    lsrs r1, #8
    exponent r3, r0
    bne 1f
    subs r3, #255                       @ so that any product with it is too small
1:  cmp r3, #255
    beq product_fault
    subs r3, #126
    stm unpacked!, {r1-r3}              @ the size, the sign, and what to add to y's power
    subs r4, #1
    bne unpack
    str r5, [sp, #X_AT]
    mov unpacked_end, unpacked
    ldr r0, [sp, #Y_AT]
    mov y_column, r0
    ldr r0, [sp, #OUT]
    mov out_at, r0

column:
    mov y_at, y_column
    ldr r0, [sp, #Y_ACROSS]
    add y_column, r0
    add unpacked, sp, #UNPACKED
    ldr r1, [sp, #START_AT]
    ldr r0, [r1]
    ldr r2, [sp, #START_STEP]
    adds r1, r2
    str r1, [sp, #START_AT]
    sign_of r1, r0
    mov sum_sign, r1
    exponent sum, r0
    movs r1, #8
    subs r1, sum
    mov sum_shift, r1
    cmp sum, #0
    beq term
    cmp sum, #255
    beq product_fault
    lsls sum, r0, #9
    adds sum, #1
    movs r1, #1
    rors sum, r1
    lsrs sum, #1
    b term

product_fault:
    b fault

@ The rarer cases of a term, which lie on both sides of the loop to be within a branch's reach.
unusual_y:
    cmp power, #254
    beq product_fault
zero_term:
    cmp sum, #0
    bne next_term
    add r0, sum_sign                    @ two zeros are -0 only if both are
    cmp r0, #0
    bpl next_term
    mov sum_sign, sum
    b next_term

unusual_power:
    cmp power, #0
    blt zero_term
    lsrs r1, r2, #24
    adds r1, power
    cmp r1, #254
    blo align
    b product_fault

maybe_half:
    bcc 1f
    muls r1, r0
    lsls r1, #16                        @ the rest of the 48 bits
    bne 1f
    lsrs r1, r2, #9
    bcs 1f
    subs r2, #128                       @ a tie, and even already
1:  b round_term

term:
    ldr r0, [y_at]
    add y_at, y_along
    ldm unpacked!, {r1-r3}
    eors r0, r2                         @ from here on, its top bit is the term's sign
    exponent power, r0
    subs power, #1
    cmp power, #254
    bhs unusual_y
    adds power, r3
    bmi zero_term
    top_of_product r1, r0
    bmi 1f
    lsls r2, #1
    subs power, #1
1:  lsls r3, r2, #25
    beq maybe_half
round_term:
    lsrs r2, #8
    movs r1, #0
    adcs r2, r1                         @ the size, which may have reached 2^24
    cmp power, #253
    bhs unusual_power
align:
    add power, sum_shift
    cmp power, #7
    bhi apart
near:
    lsls r2, power
aligned:
    add r0, sum_sign
    cmp r0, #0
    bmi opposed
    adds sum, r2
    bmi grown
round_sum:
    round_and_go_on
    b store_sum

opposed:
    subs sum, r2
    bls crossed
    lsls r1, sum, #1
    bpl shrunk
    round_and_go_on
    b store_sum

grown:
    lsls r1, sum, #31
    lsrs r1, #31
    lsrs sum, #1
    orrs sum, r1
    mov r1, sum_shift
    subs r1, #1
    mov sum_shift, r1
    adds r1, #254 - 7
    bne round_sum
    b product_fault

next_term:
    cmp unpacked, unpacked_end
    bne term
    b store_sum

apart:
    cmp power, #0
    blt far_below
    subs power, #7                      @ the term has the higher power, so the two change places
    mov r1, sum_shift
    subs r1, power
    mov sum_shift, r1
    sign_of r1, r0
    mov r0, sum_sign
    mov sum_sign, r1
    lsrs r1, sum, #7
    lsls sum, r2, #7
    movs r2, r1
    beq round_sum
    negs power, power
    adds power, #7
    bpl near
far_below:                              @ floor plus ceiling sets the last bit if any fall off
    movs r1, #1
    subs power, r1, power
    subs r1, r2, #1
    lsrs r1, power
    lsrs r2, power
    adds r2, r1
    adds r2, #1
    b aligned

crossed:
    beq cancelled
    negs sum, sum
    movs r1, #1
    lsls r1, #31
    add sum_sign, r1
    lsls r1, sum, #1
    bmi round_sum
shrunk:
    mov r2, sum_shift
1:  adds r2, #1
    lsls sum, #1
    lsls r1, sum, #1
    bpl 1b
    mov sum_shift, r2
    cmp r2, #8
    blt round_sum
    movs sum, #0                        @ under 2^-126, and it keeps its sign
    b 1f
cancelled:
    mov sum_sign, sum
1:  movs r1, #8
    mov sum_shift, r1
    b next_term

store_sum:
    lsrs sum, #7
    beq 1f
    mov r1, sum_shift
    movs r2, #7
    subs r2, r1
    lsls r2, #23
    adds sum, r2
1:  add sum, sum_sign
    mov r1, out_at
    stm r1!, {sum}
    mov out_at, r1
    ldr r2, [sp, #ROW_END]
    cmp r1, r2
    beq 1f
    b column

1:  ldr r4, [sp, #DEPTH_LEFT]
    cmp r4, #0
    ble 1f
    movs r0, #STRETCH                   @ the next stretch starts from this one's sums
    mov r1, y_along
    muls r0, r1
    ldr r1, [sp, #Y_AT]
    adds r1, r0
    str r1, [sp, #Y_AT]
    ldr r0, [sp, #OUT]
    movs r1, #4
    ldr r5, [sp, #X_AT]
    b stretch

1:  advance OUT, product.out_down
    advance X, product.x_down
    advance START, product.start_down
    count_down ROWS
    beq 1f
    b row_of_sums
1:  b next_instruction
