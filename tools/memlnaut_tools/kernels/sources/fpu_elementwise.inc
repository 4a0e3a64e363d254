@ out = x (op) y, a row at a time. r0 the rows left, r1 the columns, r2 out, r3 x, r4 y,
@ r5-r7 their steps in words, r12 the pitches, lr the elements left in the row.

@ In the order of instructions.py.
.macro by_variant index, suffix
    switch \index
    cases fault, add\suffix, sub\suffix, mul\suffix, div\suffix, sqrt\suffix, minimum\suffix
    cases maximum\suffix, above\suffix, to_int\suffix, from_int\suffix, power_of_two\suffix
    cases copy\suffix
.endm

elementwise:
    add r12, r10, #4 * code.HEIGHT
    ldm r12!, {r0-r4}
    count r0
    count r1
    and r5, r2, #1
    and r6, r3, #1
    and lr, r4, #1
    address r2
    address r3
    address r4
    mov r7, lr
row:
    push {r2-r4}
    ldrb lr, [r10, #3]
    by_variant lr

scalar:                                 @ one element, without the loops
    add r12, r10, #4 * code.OPERANDS
    ldm r12, {r2-r4}
    address r2
    address r3
    address r4
    vldr s0, [r3]
    vldr s1, [r4]
    ldrb r0, [r10, #3]
    by_variant r0, _once

next_row:
    pop {r2-r4}
    subs r0, #1
    beq next                            @ and an instruction of one row may have no pitches
    ldr lr, [r12]
    add r2, r2, lr, lsl #2
    ldr lr, [r12, #4]
    add r3, r3, lr, lsl #2
    ldr lr, [r12, #8]
    add r4, r4, lr, lsl #2
    b row

@ What is left of a row, with any steps; and a scalar. `body` turns s0 and s1 into s0.
.macro singly name, body:vararg
1:  vldr s0, [r3]
    vldr s1, [r4]
    \body
    vstr s0, [r2]
    add r2, r2, r5, lsl #2
    add r3, r3, r6, lsl #2
    add r4, r4, r7, lsl #2
    subs lr, #1
    bne 1b
    b next_row
\name\()_once:
    \body
    vstr s0, [r2]
    b next
.endm

.macro unary name, body:vararg
\name:
    mov lr, r1
    singly \name, \body
.endm

.macro two_runs op, n
    load r3!, 0, \n
    load r4!, 8, \n
    for i, \n, f \op, i, i, 8+i
    store r2!, 0, \n
.endm

.macro run_and_number op, n
    load r3!, 0, \n
    for i, \n, f \op, i, i, 8
    store r2!, 0, \n
.endm

.macro number_and_run op, n
    load r4!, 0, \n
    for i, \n, f \op, 8, 8, i
.endm

.macro binary name, op
\name:
    mov lr, r1
    cmp r1, #8
    blo 5f
    cmp r5, #0
    beq 3f
    cmp r6, #0
    beq 5f
    cbz r7, 2f
    in_blocks 8, lr, two_runs \op,
    b 4f
2:  vldr s8, [r4]
    in_blocks 8, lr, run_and_number \op,
    b 4f
3:  cmp r2, r3                          @ a result with no step accumulates
    bne 5f
    cbz r7, 5f
    vldr s8, [r2]
    in_blocks 8, lr, number_and_run \op,
    vstr s8, [r2]
4:  beq next_row
5:  singly \name, \op\().f32 s0, s0, s1
.endm

.macro is_above
    vcmp.f32 s0, s1
    vmrs APSR_nzcv, fpscr
    vmov.f32 s0, #1.0
    it le
    vsuble.f32 s0, s0, s0
.endm

.macro raise_two
    push {r0}
    vmov r0, s0
    adds r0, #127
    uxtb r0, r0
    lsls r0, #23
    vmov s0, r0
    pop {r0}
.endm

.macro copy_run n
    load r3!, 0, \n
    store r2!, 0, \n
.endm

    binary add, vadd
    binary sub, vsub
    binary mul, vmul
    binary div, vdiv
    binary minimum, vminnm
    binary maximum, vmaxnm
    unary sqrt, vsqrt.f32 s0, s0
    unary above, is_above
    unary to_int, vcvtn.s32.f32 s0, s0
    unary from_int, vcvt.f32.s32 s0, s0
    unary power_of_two, raise_two

copy:
    mov lr, r1
    tst r5, r6
    beq 2f
    in_blocks 8, lr, copy_run
    beq next_row
2:  singly copy
