@ Runs a program, whose pieces engines/layout.py describes, and takes samples to and from the rings.
@
@ Between instructions: r10 the instruction, and r11 the table of addresses.
@ A routine starts with its first three operands in r0, r1 and r2, the steps of the last two in r3
@ and r4 (0 for a single value), and the count of its results in r5: a block's, or 1. It may change
@ r0-r7, r9, r12, lr, s0-s15 and s20-s31. engines/patch.py gives each one's operands.

.macro locate register, word           @ changes r12
    ubfx r12, \word, #1, #7
    ldr r12, [r11, r12, lsl #2]
    lsrs \register, \word, #8
    add \register, r12, \register, lsl #2
.endm

.macro fetch register, number         @ changes r12
    ldr \register, [r10, #4 * (1 + \number)]
    locate \register, \register
.endm

@ Ends a loop over the results, which starts at the last label 1.
.macro each
    subs r5, #1
    bne 1b
.endm

.macro take_x register
    vldr \register, [r1]
    add r1, r3
.endm

.macro take_y register
    vldr \register, [r2]
    add r2, r4
.endm

.macro give register
    vstmia r0!, {\register}
.endm

@ A limit that is NaN gives way to the other.
.macro within register, low, high
    vmaxnm.f32 \register, \register, \low
    vminnm.f32 \register, \register, \high
.endm

next:
    ldrb r0, [r10, #1]                  @ the length
    add r10, r10, r0, lsl #2
dispatch:
    ldm r10, {r4-r7}
    uxtb lr, r4
    cmp lr, #page.GO_ON
    beq go_on
    locate r0, r5
    locate r1, r6
    locate r2, r7
    lsrs r5, r4, #16
    and r3, r6, #1
    and r4, r7, #1
    lsls r3, #2
    lsls r4, #2
    @ In the order of engines/blocks.py.
    switch lr
    cases add, add_block, sub, sub_block, mul, mul_block, sine, sine_block, div, minimum, maximum
    cases above, floor, floor_block, tanh, exp2, log2, table, read, ramp, parameter, envelope
    cases phase, steady_phase, noise, hold, lowpass, bandpass, highpass, delay, follow, pitch
    cases input, output

input:                                  @ out, the share of each socket
    get r6, IN_BLOCK
    ldm r1, {r2-r3}
    get r7, page.SWAPPED
    cmp r7, #0
    ite eq
    vmoveq s2, s3, r2, r3
    vmovne s2, s3, r3, r2
    vsub.f32 s0, s2, s2
1:  cbz r6, 2f
    vldmia r6!, {s0-s1}
    vcvt.f32.s32 s0, s0, #31
    vcvt.f32.s32 s1, s1, #31
    vmul.f32 s0, s0, s2
    vmul.f32 s1, s1, s3
    vadd.f32 s0, s0, s1
2:  give s0
    each
    b next

@ Blocks DC, limits, and applies the gain. `state` is what the input is to be taken from.
.macro finished x, state
    vadd.f32 \x, \x, \state
    vmul.f32 s7, \x, s4
    vsub.f32 \state, \state, s7
    within \x, s9, s8
    vmul.f32 \x, \x, s5
.endm

output:                                 @ a state for each side, left, right
    mov r7, r0
    float s4, 0x3AA8AC5C                @ 0.001287: 10 Hz
    float s6, 0x3D000000                @ 1/32
    vldmia r7, {s2-s3}
    vsub.f32 s5, s18, s17
    vmul.f32 s6, s6, s5
    vmov.f32 s5, s17
    vmov.f32 s8, #1.0
    vneg.f32 s9, s8
    get r0, OUT_BLOCK
    get r6, page.MIDDLE
    get r12, page.REST
    movs r5, #page.FRAMES
1:  take_x s0
    take_y s1
    vadd.f32 s5, s5, s6
    finished s0, s2
    finished s1, s3
    cbnz r6, 2f
    vcvt.s32.f32 s0, s0, #31
    vcvt.s32.f32 s1, s1, #31
    vstmia r0!, {s0-s1}
    each
    b 3f
2:  vadd.f32 s0, s0, s1                 @ PWM is mono, and swings as far as its rest is from 0
    vcvt.s32.f32 s0, s0, #15
    vmov lr, s0
    smulwb lr, lr, r12
    add lr, lr, lr, lsl #16
    add lr, r12
    str lr, [r0], #4
    each
3:  vstmia r7, {s2-s3}
    vadd.f32 s2, s2, s3
    vmov r1, s2
    ubfx r1, r1, #23, #8
    cmp r1, #127 + 20
    blo next
    @ Not a number, or near enough. The block is wiped, and so is each until core 0 starts afresh.
    get r1, OUT_BLOCK
4:  str r12, [r1], #4
    cmp r1, r0
    blo 4b
    tally page.FAULTS
    b next
.ltorg
