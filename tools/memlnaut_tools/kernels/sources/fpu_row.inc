@ A product of one row, where the next k is the next word of both operands: all of a prediction.
@ A stretch of up to sixteen values of a stays in s0-s15 while every column takes its terms from
@ them. Between stretches the sums wait in out.

@ Adds `n` terms, from the stretch's kth on, to the sum in register 16 + j.
.macro dot_terms j, k, n
    load r4!, 20, \n
    for i, \n, dot_term 16+\j, \k+i, 20+i
.endm

.macro dot_term sum, a, b
    f vmul, \b, \a, \b
    f vadd, \sum, \sum, \b
.endm

.macro dot j, depth
    .if \depth > 12
        dot_terms \j, 0, \depth-12
        dot_terms \j, \depth-12, 12
    .else
        dot_terms \j, 0, \depth
    .endif
    add r4, r5
.endm

.macro dots depth, width
    load r2, 16, \width
    add r2, r2, r3, lsl #\width / 2
    for j, \width, dot j, \depth
    store r6!, 16, \width
.endm

@ r4 b, r5 the gap between its columns' stretches, r6 out, r7 the columns left.
.macro stretch depth
    load r0!, 0, \depth
    mov r4, r9
    sub r5, r8, #4 * \depth
    mov r6, r10
    mov r7, r12
    in_blocks 4, r7, dots \depth,
    beq 1f
    in_blocks 1, r7, dots \depth,
1:  subs r1, #\depth
    it eq
    bxeq lr
    add r9, #4 * \depth
    mov r2, r10
    movs r3, #4
    b dot_products
.endm

@ In: r0 a, r1 the depth, r2 start, r3 its step, r8 b's step in j, r9 b, r10 out, r12 the columns.
@ Steps are in bytes. It keeps r10-r12.
dot_products:
    cmp r1, #16
    bhs stretch_16
    switch r1
    cases fault, stretch_1, stretch_2, stretch_3, stretch_4, stretch_4, stretch_6, stretch_6
    cases stretch_8, stretch_8, stretch_10, stretch_10, stretch_12, stretch_12, stretch_12
    cases stretch_12
.irp depth, 16, 12, 10, 8, 6, 4, 3, 2, 1
stretch_\depth:
    stretch \depth
.endr

row_product:                            @ the numbers are the depth, and b's and start's steps
    decode r2, r3, r4, r5
    ldm r12, {r0, r6, r7}
    count r0
    push {r8-r10}
    mov r12, r1
    mov r1, r0
    mov r0, r3
    mov r10, r2
    mov r9, r4
    mov r8, r6
    mov r2, r5
    mov r3, r7
    bl dot_products
    pop {r8-r10}
    b next
