@ The RP2350's machine: it runs a program's instructions, for as long as they are its own.
@ code.py gives the encoding, and fpu.py picks the routines. There is no fused multiply-add: it is
@ no faster here, and it would round differently.
@
@ Between instructions: r8 the batch's rows, r9 the program's end, r10 the instruction, and r11 the
@ table of addresses. A routine may change any other register.

.cpu cortex-m33
.fpu fpv5-sp-d16
.include "micropython.inc"
.include "nisps/kernels/code.py"
.include "fpu_macros.inc"

.equ FLUSH_TO_ZERO, 1 << 24             @ in FPSCR, with rounding to nearest and no exceptions yet
.equ FAULTS, 7                          @ invalid, division by zero, overflow

@ In: r0 the program's words, r1-r3 its arguments. Out: r0 the status.
routine machine, 4
    vmrs r4, fpscr
    push {r4, r8-r11}
    vpush {s16-s31}
    mov r4, #FLUSH_TO_ZERO
    vmsr fpscr, r4
    add r11, r0, #4 * code.ADDRESSES
    stm r11, {r0-r3}
    ldm r0, {r8-r10}                    @ ROWS, START, END
    add r1, r0, r9, lsl #2
    add r9, r0, r10, lsl #2
    mov r10, r1
    b dispatch

finish:
    vmrs r0, fpscr
    ands r0, #FAULTS
    it ne
    movne r0, #code.FAULT
leave:                                  @ with the status in r0
    ldr r1, [r11]
    sub r2, r10, r1
    lsrs r2, #2
    str r2, [r1, #4 * code.NEXT]
    vpop {s16-s31}
    pop {r4, r8-r11}
    vmsr fpscr, r4
    return

fault:
    movs r0, #code.FAULT
    b leave

next:
    ldrb r0, [r10, #1]                  @ the length
    add r10, r10, r0, lsl #2
dispatch:
    cmp r10, r9
    bhs finish
    ldrb r0, [r10]
    subs r0, #code.NATIVE
    blo finish
    @ In the order of fpu.ROUTINES.
    switch r0
    cases elementwise, gather, uniform, limit, increment, skip, draw, sgd, rmsprop, adam
    cases leaky, clamp, smooth, step_slope, smooth_slope, squared_error, squares, scale
    cases scalar, column_sums, row_product, product, turn

.include "fpu_elementwise.inc"
.include "fpu_words.inc"
.include "fpu_updates.inc"
.include "fpu_passes.inc"
.include "fpu_row.inc"
.include "fpu_product.inc"
