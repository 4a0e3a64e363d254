@ Sound routines that start a signal: from the page, or from a phase.

.equ SHORTEST_NOTE, 8                   @ blocks, for one that has ended before it was seen
.equ ATTACK, page.HELD                  @ an envelope's stages. Two more are the gate's own values
.equ DECAY, page.HELD + 1

read:                                   @ out, an int, its scale
    vldr s0, [r1]
    vldr s1, [r2]
    vcvt.f32.s32 s0, s0
    vmul.f32 s0, s0, s1
    give s0
    b next

ramp:                                   @ out, a single value, the last one
    vldr s1, [r1]
    vldr s3, [r2]
    vstr s1, [r2]
    vsub.f32 s4, s1, s3
    mov r6, #0x3D000000                 @ 1/32
    vmov s5, r6
    vmul.f32 s4, s4, s5
1:  vadd.f32 s0, s3, s4
    vadd.f32 s1, s0, s4
    vadd.f32 s2, s1, s4
    vadd.f32 s3, s2, s4
    vstmia r0!, {s0-s3}
    subs r5, #4
    bne 1b
    b next

@ out, a level, (what a block keeps of the distance, low, span, 1 if it is squared, 65535),
@ (the last level + 1, or 0 at first; the distance). The distance dies, so it ends on the level.
parameter:
    fetch r7, 3
    vldmia r2, {s4-s8}
    ldr r1, [r1]
    ldr r6, [r7]
    adds r2, r1, #1
    str r2, [r7]
    cbz r6, 1f
    subs r6, r2
1:  vmov s0, s1, r1, r6
    vcvt.f32.s32 s0, s0
    vcvt.f32.s32 s1, s1
    vldr s2, [r7, #4]
    vadd.f32 s2, s2, s1
    vmul.f32 s2, s2, s4
    vstr s2, [r7, #4]
    vadd.f32 s0, s0, s2
    vdiv.f32 s0, s0, s8
    vmov r6, s7
    cbz r6, 2f
    vmul.f32 s0, s0, s0
2:  vmul.f32 s0, s0, s6
    vadd.f32 s0, s0, s5
    give s0
    b next

@ out, attack, decay, sustain, release, a voice, (a block's ms, 1/127, the drone's level and ms),
@ (strikes seen, stage, blocks held on; where the stage began, how far it has got, the peak).
envelope:
    vldr s4, [r1]
    vldr s5, [r2]
    fetch r1, 3
    vldr s6, [r1]
    fetch r1, 4
    vldr s7, [r1]
    fetch r1, 6
    vldmia r1, {s8-s11}
    fetch r6, 5
    fetch r7, 7
    ldm r7!, {r1-r3}
    vldmia r7, {s1-s3}
    vldr s0, [r0]
    vmov.f32 s12, #1.0
    vsub.f32 s13, s12, s12
    ldr r5, [r6, #4 * page.STRIKES]
    ldr r4, [r6, #4 * page.GATE]
    cmp r5, r1
    bne 2f
    cbz r3, 1f
    subs r3, #1
    b 4f
1:  cmp r4, #page.HELD
    it ne
    cmpne r4, r2
    beq 4f
    mov r2, r4
    b 3f
2:  mov r1, r5
    movs r2, #ATTACK
    movs r3, #SHORTEST_NOTE
    vldr s3, [r6, #4 * page.VELOCITY]
    vcvt.f32.s32 s3, s3
    vmul.f32 s3, s3, s9
    vmul.f32 s3, s3, s3
3:  vmov.f32 s1, s0
    vmov.f32 s2, s13
4:  vmov.f32 s14, s13                   @ where it is going, and s7 in how long
    cmp r2, #page.DRONING
    itt eq
    vmoveq.f32 s14, s10
    vmoveq.f32 s7, s11
    cmp r2, #DECAY
    itt eq
    vmuleq.f32 s14, s3, s6
    vmoveq.f32 s7, s5
    cmp r2, #ATTACK
    itt eq
    vmoveq.f32 s14, s3
    vmoveq.f32 s7, s4
    vmaxnm.f32 s7, s7, s8
    vdiv.f32 s7, s8, s7
    vadd.f32 s2, s2, s7
    vminnm.f32 s2, s2, s12
    vsub.f32 s0, s14, s1
    vmul.f32 s0, s0, s2
    vadd.f32 s0, s0, s1
    bne 5f
    vmov r4, s2
    cmp r4, #0x3F800000
    bne 5f
    movs r2, #DECAY
    vmov.f32 s1, s0
    vmov.f32 s2, s13
5:  vstmia r7, {s1-s3}
    stmdb r7, {r1-r3}
    give s0
    b next

@ A phase is 32 bits, which wrap by themselves.
phase:                                  @ out, hz, turns for each hz, (the phase)
    fetch r6, 3
    vldr s4, [r2]
    ldr r7, [r6]
1:  take_x s0
    vmul.f32 s0, s0, s4
    vcvt.s32.f32 s0, s0, #32
    vmov r2, s0
    add r7, r2
    vmov s0, r7
    vcvt.f32.u32 s0, s0, #32
    give s0
    each
    str r7, [r6]
    b next

.macro step_phase register
    adds r6, r7
    it cs
    movcs r7, r1
    vmov \register, r6
    vcvt.f32.u32 \register, \register, #32
.endm

steady_phase:                           @ out, one hz, (turns for each hz, 1 to latch), (phase, step)
    vldr s0, [r1]
    vldmia r2, {s4-s5}
    fetch r2, 3
    vmul.f32 s0, s0, s4
    vcvt.s32.f32 s0, s0, #32
    vmov r1, s0
    vmov r3, s5
    ldm r2, {r6-r7}
    cbz r3, 2f
    cmp r7, #0
    bgt 1f
2:  mov r7, r1
1:  step_phase s0
    step_phase s1
    step_phase s2
    step_phase s3
    vstmia r0!, {s0-s3}
    subs r5, #4
    bne 1b
    stm r2!, {r6-r7}
    b next

noise:                                  @ out, (its last bits)
    ldr r6, [r1]
    ldr r2, =1664525
    ldr r3, [r10, #8]                   @ each instruction has a sequence of its own
    mul r3, r3, r2
    orr r3, #1
1:  mla r6, r6, r2, r3
    vmov s0, r6
    vcvt.f32.s32 s0, s0, #31
    give s0
    each
    str r6, [r1]
    b next

hold:                                   @ out, x, a phase, (the last phase, inverted; what is held)
    fetch r6, 3
    ldrd r7, lr, [r6]
    mvns r7, r7
1:  ldr r12, [r2]                       @ floats that are not negative order as their bits do
    add r2, r4
    cmp r12, r7
    it lo
    ldrlo lr, [r1]
    add r1, r3
    mov r7, r12
    str lr, [r0], #4
    each
    mvns r7, r7
    strd r7, lr, [r6]
    b next
.ltorg
