@ The RP2040's instructions that need no float arithmetic. viper_kernels.py has their twins.

fields gather, out, table, picks, out_pitch, table_pitch, picks_pitch, table_rows
gather:
    operand gather.table
    mov r10, r0
    operand gather.picks
    str r0, [sp, #Y]
1:  ldr r0, [sp, #Y]
    ldr r0, [r0]
    field r1, gather.table_rows
    cmp r0, r1
    bhs 3f
    field r1, gather.table_pitch
    muls r0, r1
    lsls r0, #2
    add r0, r10
    ldr r4, [sp, #OUT]
    ldr r2, [sp, #COLS]
2:  ldm r0!, {r1}
    stm r4!, {r1}
    subs r2, #1
    bne 2b
    advance OUT, gather.out_pitch
    advance Y, gather.picks_pitch
    count_down ROWS
    bne 1b
    b next_instruction
3:  b fault

fields limit, x, exponent, status
limit:
    field r1, limit.exponent
    ldr r2, [sp, #COLS]
1:  ldm r4!, {r0}
    lsls r0, #1
    lsrs r0, #24
    cmp r0, r1
    bgt 2f
    subs r2, #1
    bne 1b
    b next_instruction
2:  field r0, limit.status
    b leave

.macro low_30 register
    lsls \register, #2
    lsrs \register, #2
.endm

increment:
    ldm r4!, {r0, r1}
    adds r0, #1
    lsls r2, r0, #2                     @ bit 30 is the carry
    movs r2, #0
    adcs r1, r2
    low_30 r0
    subs r4, #8
    stm r4!, {r0, r1}
    b next_instruction

fields skip, flag, words
skip:
    ldr r0, [r4]
    cmp r0, #0
    bne 1f
    field r0, skip.words
    ldr r1, [r6, #4 * code.NEXT]
    adds r1, r0
    str r1, [r6, #4 * code.NEXT]
1:  b next_instruction

@ r0 = (r0 ^ r0 >> shift) * factor. Clobbers r1.
.macro scramble shift, factor
    lsrs r1, r0, #\shift
    eors r0, r1
    ldr r1, =\factor
    muls r0, r1
.endm

@ r6 and r7 are the hashes of the key.
fields uniform, out, key, stream
uniform:
    operand uniform.key
    movs r5, r0
    field r6, uniform.stream
    bl hash_key
    movs r7, r0
    movs r6, r0
    bl hash_key
    movs r6, r0
    movs r5, r0
    ldr r2, [sp, #COLS]
1:  ldr r1, =0x278DDE6D
    adds r5, r1
    low_30 r5
    movs r0, r5
    scramble 15, 0x2C1B3C6D
    low_30 r0
    eors r0, r7
    scramble 13, 0x297A2D39
    adds r0, r6
    low_30 r0
    scramble 16, 0x1ED5AD4B
    lsls r0, #2
    lsrs r0, #9
    ldr r1, =0x3F800000
    orrs r0, r1
    stm r4!, {r0}
    subs r2, #1
    bne 1b
    b next_instruction

@ r0 = words.mix(words.mix(the next word at r5, 0), r6).
hash_key:
    mov r3, lr
    ldm r5!, {r0}
    bl mix
    eors r0, r6
    mov lr, r3
mix:
    low_30 r0
    scramble 15, 0x2C1B3C6D
    low_30 r0
    scramble 13, 0x297A2D39
    low_30 r0
    lsrs r1, r0, #16
    eors r0, r1
    ldr r1, =0x1E3779B9
    adds r0, r1
    low_30 r0
    bx lr
    .ltorg
