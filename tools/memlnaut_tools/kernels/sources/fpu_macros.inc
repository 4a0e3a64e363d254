@ What the routines of asm_fpu.s are written with.

@ Repeats one line, with `var` counting from 0. Its arguments must have no spaces in them.
.macro for var, count, line:vararg
    .set \var, 0
    .rept \count
        \line
        .set \var, \var + 1
    .endr
.endm

@ A float instruction whose registers are worked out: `f vmul, 8+i, i, 15` may be s9 = s1 * s15.
.macro f op, d, n, m=-1
    .altmacro
    numbered \op, %(\d), %(\n), %(\m)
    .noaltmacro
.endm

.macro numbered f_op, f_d, f_n, f_m
    .if \f_m + 1
        \f_op\().f32 s\f_d, s\f_n, s\f_m
    .else
        \f_op\().f32 s\f_d, s\f_n
    .endif
.endm

.macro bits_of register, n
    .altmacro
    with_number \register, %(\n)
    .noaltmacro
.endm

.macro with_number f_register, f_n
    vmov \f_register, s\f_n
.endm

@ Loads or stores `count` float registers from number `first`. A `base` of r0! moves r0 on.
.macro load base, first, count
    transfer vldmia, \base, \first, \count
.endm

.macro store base, first, count
    transfer vstmia, \base, \first, \count
.endm

.macro transfer op, base, first, count
    .altmacro
    name_range %(\first), %(\first + \count - 1)
    .noaltmacro
    with_range \op, \base
    .purgem with_range
.endm

.macro name_range f_first, f_last
    .noaltmacro
    .macro with_range f_op, f_base
        .if \f_first == \f_last
            \f_op \f_base, {s\f_first}
        .else
            \f_op \f_base, {s\f_first-s\f_last}
        .endif
    .endm
.endm

@ Branches to the label of that number, among the `cases` that follow.
.macro switch index
    tbh [pc, \index, lsl #1]
99:
.endm

.macro cases labels:vararg
    .irp label, \labels
        .hword (\label - 99b) / 2
    .endr
.endm

@ Leaves FPSCR in `register`.
.macro stop_after_a_fault register
    vmrs \register, fpscr
    tst \register, #FAULTS
    bne fault
.endm

@ Turns an encoded count into a number.
.macro count register
    lsrs \register, \register, #1
    it cs
    mulcs \register, r8, \register
.endm

@ Turns an operand into an address. Changes r7.
.macro address register
    and r7, \register, #0xfe
    ldr r7, [r11, r7, lsl #1]
    lsrs \register, \register, #8
    add \register, r7, \register, lsl #2
.endm

@ Leaves the columns in r1, the operands' addresses in `registers`, and r12 at the numbers.
.macro decode registers:vararg
    add r12, r10, #4 * code.WIDTH
    ldm r12!, {r1, \registers}
    count r1
    .irp register, \registers
        address \register
    .endr
.endm

@ Runs the macro `body` on `size` elements at a time, for as long as `left` has that many.
.macro in_blocks size, left, body:vararg
    subs \left, #\size
    blo .Lshort\@
.Lblock\@:
    \body \size
    subs \left, #\size
    bhs .Lblock\@
.Lshort\@:
    adds \left, #\size
.endm

@ Runs `body` over all of r1 elements, in blocks of `size` and then singly, and ends the routine.
.macro pass size, body:vararg
    in_blocks \size, r1, \body
    beq next
    in_blocks 1, r1, \body
    b next
.endm
