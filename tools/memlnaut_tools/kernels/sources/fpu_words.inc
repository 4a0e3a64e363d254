@ The twins of viper_kernels.py, batches.py's draw and loops.py's turn, which work on words as ints.

.include "nisps/kernels/batches.py"
.include "nisps/kernels/loops.py"

.macro low_30 register
    bic \register, \register, #0xc0000000
.endm

@ Adds 1 to the count at [base, #offset]: its low 30 bits, then the rest. Changes r0 and r1.
.macro count_up base, offset
    ldrd r0, r1, [\base, #\offset]
    adds r0, #1
    add r1, r1, r0, lsr #30
    low_30 r0
    strd r0, r1, [\base, #\offset]
.endm

increment:
    decode r2
    count_up r2, 0
    b next

skip:
    decode r2
    ldr r0, [r2]
    cbnz r0, 1f
    ldr r0, [r12]                       @ the words to skip after this instruction's own
    ldrb r1, [r10, #1]
    add r0, r1
    add r10, r10, r0, lsl #2
    b dispatch
1:  b next

@ r2 the counter, r3 the turns by which the operands move, r12 the next of them, lr the end.
turn:
    decode r2
    ldm r12!, {r1, r3-r6}               @ TURNS, FIRST_TURN, DIRECTION, STANDING, BODY
    ldr r0, [r2]
    cmp r0, r1
    bhs next
    mla r3, r0, r4, r3
    adds r0, #1
    str r0, [r2]
    str r3, [r10, #4 * loops.STANDING]
    subs r3, r5
    lsls r3, #8
    ldrb r0, [r10, #1]
    add lr, r10, r0, lsl #2
    b 2f
1:  ldr r0, [r12], #4
    ubfx r1, r0, #0, #loops.PLACE_BITS
    lsrs r0, #loops.PLACE_BITS
    sub r1, r10, r1, lsl #2
    ldr r2, [r1]
    mla r2, r0, r3, r2
    str r2, [r1]
2:  cmp r12, lr
    blo 1b
    sub r10, r10, r6, lsl #2
    ldr r0, [r11]
    ldr r1, [r0, #4 * code.START]
    add r0, r0, r1, lsl #2
    cmp r10, r0
    bhs dispatch
    b finish

@ r0 the rows left, r2 out, r3 the table, r4 the picks, r5 the columns.
gather:
    ldr r0, [r10, #4 * code.HEIGHT]
    count r0
    decode r2, r3, r4
    mov r5, r1
    push {r8-r11}
    ldm r12, {r8-r11}                   @ the three pitches, and the table's rows
    sub r8, r5
    lsl r9, #2
1:  ldr r7, [r4]
    cmp r7, r11
    bhs 3f
    mla r7, r7, r9, r3
    mov r1, r5
    .macro copy_picked n
        load r7!, 0, \n
        store r2!, 0, \n
    .endm
    in_blocks 32, r1, copy_picked
    beq 2f
    .irp n, 16, 8, 4, 2, 1
        tst r1, #\n
        beq 4f
        copy_picked \n
4:
    .endr
2:  add r2, r2, r8, lsl #2
    add r4, r4, r10, lsl #2
    subs r0, #1
    bne 1b
    pop {r8-r11}
    b next
3:  pop {r8-r11}
    b fault

@ Converting to a fixed point with 8 bits of fraction is invalid for a NaN and from 2^23 on, so one
@ instruction a value clears nearly every run. Any other has its exponents read one by one.
.equ CONVERTIBLE, 150                   @ the largest exponent field that can be

.macro convert x
    .altmacro
    to_fixed_point %(\x)
    .noaltmacro
.endm

.macro to_fixed_point f_x
    vcvt.s32.f32 s\f_x, s\f_x, #8
.endm

.macro convert_block n
    load r3!, 0, \n
    for i, \n, convert i
.endm

limit:
    stop_after_a_fault r6
    decode r2
    ldm r12, {r4, r5}                   @ the exponent, and the status
    cmp r4, #CONVERTIBLE
    blt 2f
    mov r3, r2
    mov r7, r1
    cmp r7, #32
    blo 1f
    in_blocks 32, r7, convert_block
1:  in_blocks 4, r7, convert_block
    in_blocks 1, r7, convert_block
    vmrs r0, fpscr
    tst r0, #FAULTS
    beq next
    vmsr fpscr, r6
2:  ldr r0, [r2], #4
    ubfx r0, r0, #23, #8
    cmp r0, r4
    bgt 3f
    subs r1, #1
    bne 2b
    b next
3:  mov r0, r5
    b leave

@ words.mix: r0 the value in, and the hash out; r1 the key, which it changes.
mix:
    eors r0, r1
    low_30 r0
    eor r0, r0, r0, lsr #15
    ldr r1, =0x2C1B3C6D
    muls r0, r1
    low_30 r0
    eor r0, r0, r0, lsr #13
    ldr r1, =0x297A2D39
    muls r0, r1
    low_30 r0
    eor r0, r0, r0, lsr #16
    ldr r1, =0x1E3779B9
    add r0, r1
    low_30 r0
    bx lr

@ r2 out, r3 the state, r4 the numbers left, r5 and r6 the two hashes of the key.
uniform:
    decode r2, r3
    mov r4, r1
    ldr r0, [r3]
    movs r1, #0
    bl mix
    ldr r1, [r12]                       @ the stream
    bl mix
    mov r5, r0
    ldr r0, [r3, #4]
    movs r1, #0
    bl mix
    mov r1, r5
    bl mix
    mov r6, r0
    mov r3, r0
    ldr r1, =0x278DDE6D
    ldr r7, =0x2C1B3C6D
    ldr r12, =0x297A2D39
    ldr lr, =0x1ED5AD4B
1:  add r3, r1
    low_30 r3
    eor r0, r3, r3, lsr #15
    muls r0, r7
    low_30 r0
    eors r0, r5
    eor r0, r0, r0, lsr #13
    mla r0, r0, r12, r6
    low_30 r0
    eor r0, r0, r0, lsr #16
    mul r0, r0, lr
    ubfx r0, r0, #7, #23
    orr r0, #0x3f800000
    str r0, [r2], #4
    subs r4, #1
    bne 1b
    b next

@ One round of the shuffle, of the pick in r0. r3 the mask, r4 half its bits, r9 key, r10 odd.
.macro scramble key_shift, odd_shift
    lsr r1, r0, r4
    eors r0, r1
    add r0, r0, r9, lsr #\key_shift
    lsr r1, r10, #\odd_shift
    orr r1, #1
    muls r0, r1
    ands r0, r3
.endm

@ r2 the work, r5 the dataset's size, r6 the position in it, r8 the rows.
draw:
    decode r2, r3, r4
    load r3, 0, batches.LEDGER
    store r2, 0, batches.LEDGER
    count_up r2, 4*batches.ATTEMPTED
    ldr r7, [r12]                       @ the batch size
    ldr r5, [r4, #4 * batches.SIZE]
    ldr r6, [r2, #4 * batches.POSITION]
    ldrd r0, r1, [r2, #4 * batches.SEEN]
    cbz r7, 2f
    cbz r6, 1f
    ldr r3, [r2, #4 * batches.DATA_SIZE]
    cmp r3, r5
    beq 2f
1:  movs r0, #0                         @ a new epoch
    movs r1, #0
    movs r6, #0
    str r1, [r2, #4 * batches.LOSS_SUM]
2:  strd r0, r1, [r2, #4 * batches.SEEN_BEFORE]
    cmp r7, #0
    beq next
    cbnz r5, 3f
    movs r0, #batches.EMPTY
    b leave

3:  sub r8, r5, r6
    cmp r8, r7
    it hi
    movhi r8, r7
    str r8, [r11, #4 * (code.ROWS - code.ADDRESSES)]
    add r0, r8
    str r0, [r2, #4 * batches.SEEN]
    str r5, [r2, #4 * batches.DATA_SIZE]
    ldr r0, [r4, #4 * batches.FINGERPRINT]
    str r0, [r2, #4 * batches.DATA_FINGERPRINT]
    add r12, r2, #4 * batches.PICKS
    add r7, r6, r8                      @ the position afterwards
    cmp r8, r5
    bne shuffle
4:  str r6, [r12], #4                   @ one batch holds everything
    adds r6, #1
    cmp r6, r7
    bne 4b
drawn:
    cmp r7, r5
    bne 5f
    count_up r2, 4*batches.EPOCH
    movs r7, #0
5:  str r7, [r2, #4 * batches.POSITION]
    b next

shuffle:                                @ r11 the turn
    push {r9-r11}
    ldr r0, [r2, #4 * batches.SEED]
    ldr r1, =0x278DDE6D
    muls r0, r1
    ldr r1, [r2, #4 * batches.EPOCH]
    bl mix
    mov r9, r0
    movs r1, #0
    bl mix
    mov r10, r0
    eor r0, r0, r9, lsr #4
    udiv r1, r0, r5
    mls r11, r1, r5, r0
    subs r4, r5, #1
    orr r4, #2
    clz r4, r4
    mov r3, #-1
    lsrs r3, r4
    rsb r4, r4, #33
    lsrs r4, #1
1:  mov r0, r6
2:  eor r0, r9
    orr r1, r10, #1
    muls r0, r1
    ands r0, r3
    scramble 10, 8
    scramble 20, 16
    lsr r1, r0, r4
    eors r0, r1
    cmp r0, r5
    bhs 2b
    add r0, r11
    cmp r0, r5
    it hs
    subhs r0, r5
    str r0, [r12], #4
    adds r6, #1
    cmp r6, r7
    bne 1b
    pop {r9-r11}
    b drawn
    .ltorg
