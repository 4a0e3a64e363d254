@ Loops around the RP2040 boot ROM's float routines. One takes bits in r0 and r1, gives bits in r0,
@ and clobbers r0-r3, r12 and lr. It gives an infinity where IEEE-754 has a NaN, so one test of the
@ exponent finds every fault. The arguments are words of the program, which rom.py names.

.cpu cortex-m0plus
.include "micropython.inc"
.include "nisps/kernels/rom.py"

.macro branch_if_infinite label
    lsls r0, r0, #1
    lsrs r0, r0, #24
    cmp r0, #255
    beq \label
.endm

@ Out: r0 the address of the ROM's table of float routines.
routine float_table
    movs r2, #0x16
    ldrh r0, [r2]                       @ the list of data tables
    ldrh r2, [r2, #2]                   @ the ROM's own look-up routine
    ldr r1, ='S' | 'F' << 8
    blx r2
    return

@ One row of out = routine(x, y). In: r0 the program. Out: r0 nonzero after a fault.
routine elementwise, 1
    mov r7, r0
    mov r0, r8
    push {r0, r1}
    ldr r4, [r7, #4 * rom.OUT]
    ldr r5, [r7, #4 * rom.X]
    ldr r6, [r7, #4 * rom.Y]
    ldr r0, [r7, #4 * rom.COUNT]
element:
    mov r8, r0
    ldr r0, [r5]
    ldr r1, [r6]
    ldr r2, [r7, #4 * rom.ROUTINE]
    blx r2
    str r0, [r4]
    branch_if_infinite 1f
    ldr r0, [r7, #4 * rom.X_STEP]
    adds r5, r0
    ldr r0, [r7, #4 * rom.Y_STEP]
    adds r6, r0
    ldr r0, [r7, #4 * rom.OUT_STEP]
    adds r4, r0
    mov r0, r8
    subs r0, #1
    bne element
1:  pop {r1, r2}
    mov r8, r1
    return

@ One row of out[j] = first[j] + sum over k of x[k] * y[k][j].
@ In: r0 the program. Out: r0 nonzero after a fault.
@ r4 the sum, r5 x, r6 y, r7 the terms left, r8 multiply, r9 add, r10 and r11 the steps in k.
routine dot_products, 1
    mov r4, r8
    mov r5, r9
    mov r6, r10
    mov r7, r11
    push {r3-r7}
    mov r7, r0
    ldr r0, [r7, #4 * rom.ROUTINE]
    mov r8, r0
    ldr r0, [r7, #4 * rom.ADD_ROUTINE]
    mov r9, r0
    ldr r0, [r7, #4 * rom.X_STEP]
    mov r10, r0
    ldr r0, [r7, #4 * rom.Y_STEP]
    mov r11, r0
    ldr r0, [r7, #4 * rom.OUT]
    ldr r1, [r7, #4 * rom.Y]
    ldr r2, [r7, #4 * rom.COUNT]
    ldr r3, [r7, #4 * rom.FIRST]
column:
    push {r0-r3, r7}
    ldr r4, [r3]
    ldr r5, [r7, #4 * rom.X]
    mov r6, r1
    ldr r7, [r7, #4 * rom.DEPTH]
term:
    ldr r0, [r5]
    ldr r1, [r6]
    blx r8
    mov r1, r4
    blx r9
    mov r4, r0
    branch_if_infinite 1f               @ every time, as the ROM would let two infinities cancel
    add r5, r10
    add r6, r11
    subs r7, #1
    bne term
    pop {r0-r3, r7}
    stm r0!, {r4}
    ldr r4, [r7, #4 * rom.Y_PITCH]
    adds r1, r4
    ldr r4, [r7, #4 * rom.FIRST_STEP]
    adds r3, r4
    subs r2, #1
    bne column
    movs r0, #0
    b 2f
1:  add sp, #20
2:  pop {r3-r7}
    mov r8, r4
    mov r9, r5
    mov r10, r6
    mov r11, r7
    return
