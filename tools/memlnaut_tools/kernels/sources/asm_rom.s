@ The RP2040's machine: it runs a program's instructions, in ARMv6-M, for as long as they are its
@ own. code.py gives the encoding, and rom.py the routines' numbers.

.cpu cortex-m0plus
.include "micropython.inc"
.include "nisps/kernels/code.py"
.include "nisps/kernels/instructions.py"
.include "nisps/kernels/rom.py"

@ The frame. sp stays where it is until the end, so a fault can leave from anywhere.
.set frame, 0
.macro slots names:vararg
    .irp name, \names
        .equ \name, frame
        .set frame, frame + 4
    .endr
.endm
slots WORDS, INSTRUCTION, ROM_FLOATS
slots ROWS, COLS, LEFT              @ the rows to go; a row's elements; those of them to go
slots OUT, X, Y, START              @ where this row of each operand begins

@ Names the words that follow an instruction's size, as kind.name: its operands, then its numbers.
.macro fields kind, names:vararg
    .set position, 0
    .irp name, \names
        .equ \kind\().\name, position
        .set position, position + 1
    .endr
.endm

.macro field register, index
    ldr \register, [sp, #INSTRUCTION]
    ldr \register, [\register, #4 * (code.OPERANDS + \index)]
.endm

@ Moves a slot on by a field's number of words. Clobbers r0 and r1.
.macro advance slot, index
    field r0, \index
    lsls r0, #2
    ldr r1, [sp, #\slot]
    adds r1, r0
    str r1, [sp, #\slot]
.endm

@ Takes one from a slot, and sets the flags. Clobbers r0.
.macro count_down slot
    ldr r0, [sp, #\slot]
    subs r0, #1
    str r0, [sp, #\slot]
.endm

@ Gives an operand's address in r0 and its step, 0 or 4, in r1. Clobbers r2.
.macro operand index
    field r0, \index
    bl locate
.endm

@ Makes a count into a number, given the program's words in r6. Clobbers r2.
.macro decode_count register
    lsrs \register, #1
    bcc 1f
    ldr r2, [r6, #4 * code.ROWS]
    muls \register, r2
1:
.endm

@ machine(words, a, b, c) gives a status, and leaves NEXT at the first instruction not begun.
routine machine, 4
    mov r4, r8
    mov r5, r9
    mov r6, r10
    mov r7, r11
    push {r4-r7}
    sub sp, #FRAME
    str r0, [sp, #WORDS]
    ldr r4, [r0, #4 * code.START]
    str r4, [r0, #4 * code.NEXT]
    adds r0, #4 * (code.ADDRESSES + 1)
    stm r0!, {r1-r3}
    movs r2, #0x16
    ldrh r0, [r2]                       @ the boot ROM's list of data tables
    ldrh r2, [r2, #2]                   @ and its look-up routine
    ldr r1, ='S' | 'F' << 8
    blx r2
    str r0, [sp, #ROM_FLOATS]

@ A routine starts with its first operand's address in r4 and OUT, and its step in r9. r5 is the
@ instruction, r6 the words, r7 1 << 31, and r8 the operation on one element, if it has one.
next_instruction:
    ldr r6, [sp, #WORDS]
    ldr r3, [r6, #4 * code.NEXT]
    ldr r1, [r6, #4 * code.END]
    movs r0, #code.DONE
    cmp r3, r1
    bhs leave
    lsls r5, r3, #2
    adds r5, r6
    ldrb r7, [r5]
    subs r7, #code.NATIVE
    bmi leave
    ldrb r1, [r5, #1]
    adds r3, r1
    str r3, [r6, #4 * code.NEXT]
    str r5, [sp, #INSTRUCTION]
    ldr r0, [r5, #4 * code.HEIGHT]
    decode_count r0
    str r0, [sp, #ROWS]
    ldr r0, [r5, #4 * code.WIDTH]
    decode_count r0
    str r0, [sp, #COLS]
    operand 0
    movs r4, r0
    str r0, [sp, #OUT]
    mov r9, r1
    adr r2, routines
    lsls r7, #2
    adds r7, r2
    ldrh r0, [r7]
    ldrh r1, [r7, #2]
    adds r0, r2
    adds r1, r2
    mov r8, r1
    movs r7, #1
    lsls r7, #31
    bx r0

fault:
    movs r0, #code.FAULT
leave:
    add sp, #FRAME
    pop {r4-r7}
    mov r8, r4
    mov r9, r5
    mov r10, r6
    mov r11, r7
    return

locate:
    uxtb r1, r0
    lsrs r1, #1
    lsls r1, #2
    ldr r2, [sp, #WORDS]
    adds r2, r1
    ldr r2, [r2, #4 * code.ADDRESSES]
    lsls r1, r0, #31
    lsrs r1, #29
    lsrs r0, #8
    lsls r0, #2
    adds r0, r2
    bx lr
    .ltorg

.macro entry number, start, operation=fault
    .org routines + 4 * \number
    .hword \start - routines + 1, \operation - routines + 1
.endm
    .balign 4
routines:
    entry rom.PRODUCT, product
    entry instructions.ADD, elementwise, add
    entry instructions.SUB, elementwise, subtract
    entry instructions.MUL, elementwise, multiply
    entry instructions.DIV, elementwise, divide
    entry instructions.SQRT, elementwise, square_root
    entry instructions.MINIMUM, elementwise, minimum
    entry instructions.MAXIMUM, elementwise, maximum
    entry instructions.ABOVE, elementwise, above
    entry instructions.TO_INT, elementwise, to_int
    entry instructions.FROM_INT, elementwise, from_int
    entry instructions.POWER_OF_TWO, elementwise, power_of_two
    entry instructions.COPY, elementwise, store
    entry rom.LEAKY, compound, leaky
    entry rom.CLAMP, compound, clamp
    entry rom.SMOOTH, compound, smooth
    entry rom.STEP_SLOPE, compound, step_slope
    entry rom.SMOOTH_SLOPE, compound, smooth_slope
    entry rom.GATHER, gather
    entry rom.UNIFORM, uniform
    entry rom.LIMIT, limit
    entry rom.INCREMENT, increment
    entry rom.SKIP, skip

.include "rom_words.inc"
.include "rom_elements.inc"
.include "rom_activations.inc"
.include "rom_product.inc"

.equ FRAME, (frame + 7) & ~7
