@ out[i][j] = start[i][j] + the sum over k of a[i][k] * b[k][j].
@
@ The rows are taken in strips of four, and then of one. A strip is cut into tiles, whose sums stay
@ in s16-s31. Each tile is an instance of one macro, for its size and for the way that its operands
@ lie: ALONG, where the next k is the next word, or ACROSS, where the next i or j is. One row or
@ column can be read ACROSS whatever its steps.
@
@ In a strip: r9 b, r10 out and r11 start, each at the tile; r12 the columns left; lr out's pitch.
@ In a tile: r0-r3 point into a, r4-r7 into b, and r8 counts k. Where b lies ACROSS it needs only
@ r4, so r5 keeps its step in k, r6 the depth and r7 a's step.

.equ ALONG, 0
.equ ACROSS, 1

@ The stack frame. Steps are in bytes.
.set frame, 0
.irp name, A, A_I, B_J, DEPTH, B, OUT, START, COLUMNS, PITCH, A_K, B_K, START_I, START_J, TO_Y
    .equ \name, frame
    .set frame, frame + 4
.endr
.irp name, ROWS_LEFT, ENDING, CONSTANTS, WAY
    .equ \name, frame
    .set frame, frame + 4
.endr

@ The sum of row i and column j is in register SUMS + 4 * i + j.
.equ SUMS, 16

.equ ZERO, 13                           @ a register that holds it

@ One term of a tile's sum. The first is added to `origin`, which may be the sum of row 0.
.macro term i, j, a, b, first
    f vmul, 12, \a, \b
    .if !(\first)
        f vadd, SUMS+4*(\i)+\j, SUMS+4*(\i)+\j, 12
    .elseif origin == ZERO
        f vadd, SUMS+4*(\i)+\j, ZERO, 12
    .else
        f vadd, SUMS+4*(\i)+\j, SUMS+\j, 12
    .endif
.endm

@ `n` values of k: 1 or 2. s0-s7 hold a, and s8-s11 b.
.macro terms a_lies, b_lies, height, width, n, first=0
    .if \a_lies == ALONG
        .set down, 2
        .set later, 1
        .irp i, 0, 1, 2, 3
            load r\i!, 2*\i, \n
        .endr
    .else
        .set down, 1
        .set later, 4
        .set k, 0
        .rept \n
            load r0, 4*k, \height
            add r0, r7
            .set k, k + 1
        .endr
    .endif
    .if \b_lies == ALONG
        .irp pointer, 4, 5, 6, 7
            load r\pointer!, 8, \n
            for k, \n, column_terms \height, \pointer-4, later*k, 8+k, \first*(1-k)
        .endr
    .else
        .set k, 0
        .rept \n
            load r4, 8, \width
            add r4, r5
            for j, \width, column_terms \height, j, later*k, 8+j, \first*(1-k)
            .set k, k + 1
        .endr
    .endif
.endm

.macro column_terms height, j, a, b, first  @ upwards, so that row 0 is the last to change
    for i, \height, term \height-1-i, \j, \a+down*(\height-1-i), \b, \first
.endm

@ What fpu.py fused in: leaky ReLU, its slope at the values TO_Y further on than out, or a clamp.
.macro ending height, width
    ldrd r0, r1, [sp, #ENDING]          @ and CONSTANTS
    switch r0
    cases 14f, 11f, 13f, 12f
12: load r1, 0, 4
    for i, \height, for j, \width, clamp_to SUMS+4*i+j, 0
    b 14f
13: vldr s15, [r1]
    ldr r4, [sp, #TO_Y]
    add r4, r10
    for i, \height, slope_row SUMS+4*i, \width
    b 14f
11: vldr s15, [r1]
    for i, \height, for j, \width, leak_from SUMS+4*i+j
14:
.endm

.macro slope_row sums, width
    .if \width == 4
        ldm r4, {r0-r3}
    .else
        ldr r0, [r4]
        .if \width == 2
            ldr r1, [r4, #4]
        .endif
    .endif
    add r4, lr
    .irp j, 0, 1, 2, 3
        .if \j < \width
            cmp r\j, #SMALLEST
            it lt
            f vmullt, \sums+\j, \sums+\j, 15
        .endif
    .endr
.endm

@ Moves `height` rows of sums from or to r0, whose rows are `pitch` apart.
.macro each_row_of_sums move, height, width, pitch
    .set i, 0
    .rept \height
        .if i
            add r0, \pitch
        .endif
        \move r0, SUMS+4*i, \width
        .set i, i + 1
    .endr
.endm

@ A `quick` tile has a depth of four or more, and takes four values of k at a time. It starts from
@ one row if b lies ALONG, and otherwise from zero, so its first terms need no sums to be set up.
.macro tile a_lies, b_lies, height, quick, width
    .if \quick && \b_lies == ACROSS
        .set origin, ZERO
    .else
        .set origin, SUMS
        .if \quick || \height == 1
            load r11, SUMS, \width
        .else
            mov r0, r11
            ldr r1, [sp, #START_I]
            each_row_of_sums load, \height, \width, r1
        .endif
        ldr r0, [sp, #START_J]
        add r11, r11, r0, lsl #\width / 2
    .endif

    mov r4, r9
    .if \b_lies == ALONG
        ldm sp, {r0, r3, r7, r8}        @ A, A_I, B_J, DEPTH
        adds r1, r0, r3
        adds r2, r1, r3
        add r3, r2
        add r9, r9, r7, lsl #2
        adds r5, r4, r7
        adds r6, r5, r7
        add r7, r6
    .else
        ldr r0, [sp, #A]
        .if \a_lies == ALONG
            adds r1, r0, r7
            adds r2, r1, r7
            adds r3, r2, r7
        .endif
        .if \width == 1
            ldr r8, [sp, #B_J]
            add r9, r8
        .else
            add r9, #4 * \width
        .endif
        .if !\quick
            mov r8, r6
        .endif
    .endif

    .if \quick
        terms \a_lies, \b_lies, \height, \width, 2, 1
        terms \a_lies, \b_lies, \height, \width, 2
        .if \b_lies == ALONG
            subs r8, #8
        .else
            subs r8, r6, #8
        .endif
        blo 2f
1:      terms \a_lies, \b_lies, \height, \width, 2
        terms \a_lies, \b_lies, \height, \width, 2
        subs r8, #4
        bhs 1b
2:      ands r8, #3
        bne .Lodd_terms\@
    .else
        in_blocks 2, r8, terms \a_lies, \b_lies, \height, \width,
        beq .Lsummed\@
        terms \a_lies, \b_lies, \height, \width, 1
    .endif
.Lsummed\@:
    .if \a_lies == ALONG || \height == 1
        ending \height, \width
    .endif
    mov r0, r10
    each_row_of_sums store, \height, \width, lr
    add r10, #4 * \width

    .if \quick
        .subsection 1                   @ out of the way, at the routine's end
.Lodd_terms\@:
        lsrs r8, #1                     @ one, two or three are left
        bcc 3f
        terms \a_lies, \b_lies, \height, \width, 1
        cmp r8, #0
        beq .Lsummed\@
3:      terms \a_lies, \b_lies, \height, \width, 2
        b .Lsummed\@
        .previous
    .endif
.endm

@ Tiles of one kind, for as long as they fit in the strip.
.macro tiles a_lies, b_lies, height, width, quick=0
    .if \b_lies == ACROSS
        ldr r5, [sp, #B_K]
        ldr r6, [sp, #DEPTH]
        ldr r7, [sp, #A_I + (A_K - A_I) * \a_lies]
    .endif
    in_blocks \width, r12, tile \a_lies, \b_lies, \height, \quick,
    beq strip_of_\height\()_done
.endm

product:
    add r12, r10, #4 * code.HEIGHT
    ldm r12!, {r0-r6}                   @ rows, columns, out, a, b, start, y
    count r0
    count r1
    and lr, r5, #1
    .irp operand, r2, r3, r4, r5, r6
        address \operand
    .endr
    push {r8-r11}
    sub sp, #frame
    str r0, [sp, #ROWS_LEFT]
    str r3, [sp, #A]
    subs r6, r2
    lsl lr, #2
    str lr, [sp, #START_J]
    str r6, [sp, #TO_Y]
    str r4, [sp, #B]
    str r2, [sp, #OUT]
    str r5, [sp, #START]
    str r1, [sp, #COLUMNS]
    ldrb r0, [r10, #3]
    str r0, [sp, #ENDING]
    ldm r12!, {r0-r7}                   @ the numbers, as fpu.py leaves them
    count r0
    str r0, [sp, #DEPTH]
    str r1, [sp, #PITCH]
    str r2, [sp, #A_I]
    str r3, [sp, #A_K]
    str r4, [sp, #B_J]
    str r5, [sp, #B_K]
    str r6, [sp, #START_I]
    cmp r0, #4
    it lo
    biclo r7, #fpu.QUICK
    strd r12, r7, [sp, #CONSTANTS]      @ and WAY
    movs r0, #0
    vmov s13, r0                        @ ZERO
    ldr r0, [sp, #ROWS_LEFT]

strip:                                  @ r0 the rows left
    add r1, sp, #B
    ldm r1, {r9-r12, lr}                @ B, OUT, START, COLUMNS, PITCH
    ldr r1, [sp, #WAY]
    cmp r0, #4
    blo short_strip
    @ In the order of fpu.py's ways, each of which has a plain form and a quick one.
    switch r1
    cases forward, quick_forward, backward, quick_backward, gradient, quick_gradient
    cases along_by_one, along_by_one, across_by_one, across_by_one
    cases row_by_one, row_by_one

quick_forward:
    tiles ALONG, ALONG, 4, 4, 1
forward:
    tiles ALONG, ALONG, 4, 4
    b along_by_one
quick_backward:
    tiles ALONG, ACROSS, 4, 4, 1
backward:
    tiles ALONG, ACROSS, 4, 4
along_by_one:
    tiles ALONG, ACROSS, 4, 1
quick_gradient:
    tiles ACROSS, ACROSS, 4, 4, 1
gradient:
    tiles ACROSS, ACROSS, 4, 4
    tiles ACROSS, ACROSS, 4, 2
across_by_one:
    tiles ACROSS, ACROSS, 4, 1

@ Moves on by 2^shift rows.
.macro next_strip shift
    ldr r0, [sp, #ROWS_LEFT]
    subs r0, #1 << \shift
    beq product_done
    str r0, [sp, #ROWS_LEFT]
    ldrd r1, r2, [sp, #A]
    add r1, r1, r2, lsl #\shift
    str r1, [sp, #A]
    ldrd r1, r2, [sp, #OUT]
    ldr r3, [sp, #START_I]
    add r1, r1, lr, lsl #\shift
    add r2, r2, r3, lsl #\shift
    strd r1, r2, [sp, #OUT]
    b strip
.endm

strip_of_4_done:
    next_strip 2
strip_of_1_done:
    next_strip 0
product_done:
    add sp, #frame
    pop {r8-r11}
    b next

short_strip:
    cmp r1, #fpu.FORWARD + fpu.QUICK
    bls forward_row
    cmp r1, #fpu.GRADIENT + fpu.QUICK
    bhi row_by_one
    tiles ACROSS, ACROSS, 1, 4
row_by_one:
    tiles ACROSS, ACROSS, 1, 1

.macro end_row width
    load r10, SUMS, \width
    ending 1, \width
    store r10!, SUMS, \width
.endm

forward_row:
    ldr r0, [sp, #A]
    ldrd r8, r1, [sp, #B_J]             @ and DEPTH
    mov r2, r11
    ldr r3, [sp, #START_J]
    bl dot_products
    ldr lr, [sp, #PITCH]
    ldr r0, [sp, #ENDING]
    cmp r0, #0
    beq strip_of_1_done
    in_blocks 4, r12, end_row
    in_blocks 1, r12, end_row
    b strip_of_1_done
