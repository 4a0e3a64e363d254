@ Core 1's whole life: it renders a block whenever the DMA has moved on by one, by running the
@ program that the page names. It touches only RAM and registers, so it plays on while the flash is
@ being written. page.py has the words that it shares with core 0.
@
@ Throughout: r8 the page, s16 the fade, s17 and s18 the gain at each end of the block, and s19 the
@ smoothed volume.

.cpu cortex-m33
.fpu fpv5-sp-d16
.include "micropython.inc"
.include "memlnaut/sound/page.py"
.include "fpu_macros.inc"

.equ FLUSH_TO_ZERO, 1 << 24
.equ SIO, 0xD0000000
.equ FIFO_STATUS, 0x50                  @ bit 0: a word waits. Bit 1: there is room for one
.equ FIFO_WRITE, 0x54
.equ FIFO_READ, 0x58
.equ FIFO_IRQ, 25
.equ SYSTEM, 0xE000E000
.equ CLEAR_PENDING, 0x280
.equ INTERRUPT_STATE, 0xD04             @ bits 12-20: the exception that waits, even if masked

.equ QUIET_BLOCKS, 150                  @ after an interrupt, as a save is many in a row
.equ MOST_TURNS, 8192                   @ of waiting for a block, which takes about 2,000
.equ USUAL_RISE, 16

@ Core 1's own words of the page.
.equ LAST, page.OWN                     @ the block that the DMA was in
.equ QUIET, page.OWN + 1                @ blocks for which it stays silent
.equ TURNS, page.OWN + 2
.equ IN_BLOCK, page.OWN + 3             @ addresses, for the program
.equ OUT_BLOCK, page.OWN + 4

.macro get register, word
    ldr \register, [r8, #4 * (\word)]
.endm

.macro put register, word
    str \register, [r8, #4 * (\word)]
.endm

.macro tally word                       @ within a small int. Changes r0
    get r0, \word
    adds r0, #1
    bic r0, #3 << 30
    put r0, \word
.endm

.macro float register, bits             @ changes r0
    ldr r0, =\bits
    vmov \register, r0
.endm

@ In: r0 the page.
routine render, 1
    vmrs r4, fpscr
    push {r4, r8-r11}
    vpush {s16-s31}
    mov r4, #FLUSH_TO_ZERO
    vmsr fpscr, r4
    mov r8, r0
    movs r0, #0
    vmov s16, s17, r0, r0
    vmov s18, s19, r0, r0
    movs r0, #2                         @ so that finding its place is not taken for an underrun
    put r0, QUIET

idle:
    yield                               @ does nothing, but tells an emulator that time may pass
    cpsid i

    @ Before a flash write, core 0 sends a word and waits for it to come back.
    mov r1, #SIO
    ldr r0, [r1, #FIFO_STATUS]
    str r0, [r1, #FIFO_STATUS]          @ clears its error flags, which would keep it pending
    and r0, #3
    cmp r0, #3
    bne 1f
    ldr r0, [r1, #FIFO_READ]
    str r0, [r1, #FIFO_WRITE]
    sev
1:  mov r1, #SYSTEM & 0xFF000000
    add r1, #SYSTEM & 0xFFFFFF
    mov r0, #1 << FIFO_IRQ
    str r0, [r1, #CLEAR_PENDING]

    @ Anything else is let in, once the sound has faded or the DMA has proved to be still.
    ldr r0, [r1, #INTERRUPT_STATE]
    ubfx r0, r0, #12, #9
    cbz r0, look
    cmp r0, #16 + FIFO_IRQ
    beq look
    movs r0, #QUIET_BLOCKS
    put r0, QUIET
    tally TURNS
    vmov r1, s18
    cbz r1, 2f
    cmp r0, #MOST_TURNS
    blo look
2:  tally page.LET_IN
    cpsie i
    isb
    b idle

look:
    get r0, page.POINTER
    ldr r0, [r0]
    get r4, page.SHIFT
    lsrs r0, r4
    get r1, LAST
    subs r1, r0, r1
    ands r1, #3
    beq idle
    put r0, LAST
    @ The input's last block is whole, and the output's next but one has been wiped.
    subs r2, r0, #1
    and r2, #3
    get r3, page.IN_RING
    cbz r3, 1f
    add r3, r3, r2, lsl #8
1:  put r3, IN_BLOCK
    adds r0, #2
    and r0, #3
    lsls r0, r4
    get r3, page.OUT_RING
    add r3, r0
    put r3, OUT_BLOCK
    movs r0, #0
    put r0, TURNS
    get r5, QUIET
    cbz r5, 2f
    subs r0, r5, #1
    put r0, QUIET
    b fade
2:  cmp r1, #1
    beq fade
    tally page.UNDERRUNS

fade:
    get r1, page.WANTED
    get r10, page.PLAYING
    vmov.f32 s1, #1.0
    vmov.f32 s0, #-0.125
    cbnz r5, 1f
    cbz r1, 1f
    cmp r1, r10
    bne 1f
    vldr s0, [r8, #4 * page.RISE]
    vcvt.f32.s32 s0, s0
    vdiv.f32 s0, s1, s0
1:  vadd.f32 s16, s16, s0
    vsub.f32 s0, s1, s1
    vmaxnm.f32 s16, s16, s0
    vminnm.f32 s16, s16, s1
    vmov r0, s16
    cmp r0, #0x3F800000
    itt eq
    moveq r0, #USUAL_RISE
    streq r0, [r8, #4 * page.RISE]
    vldr s0, [r8, #4 * page.VOLUME]
    vcvt.f32.s32 s0, s0, #16
    vsub.f32 s0, s0, s19
    vmov.f32 s1, #0.125
    vmul.f32 s0, s0, s1
    vmul.f32 s0, s0, s1
    vadd.f32 s19, s19, s0
    vmov.f32 s17, s18
    vmul.f32 s18, s19, s19
    vmul.f32 s18, s18, s16
piece:                                  @ of a program, at r10. With 0 there are no more
    cmp r10, #0
    beq rendered
    ldr r11, [r10], #4
    b dispatch
go_on:
    ldr r10, [r10, #4]
    b piece

rendered:
    @ A PWM pin creeps to the middle of its range and back, as a jump would thump.
    get r1, page.WANTED
    get r2, page.MIDDLE
    ldrh r3, [r8, #4 * page.REST]
    cmp r1, #page.STOP
    it eq
    moveq r2, #0
    cmp r3, r2
    beq 1f
    ite lo
    addlo r3, #2
    subhs r3, #2
    add r0, r3, r3, lsl #16
    put r0, page.REST
1:  vmov r0, s16
    cmp r0, #0
    bne idle
    cmp r1, #page.STOP
    it eq
    moveq r1, #0
    put r1, page.PLAYING
    bne idle
    cmp r3, #0
    bne idle
    movs r0, #page.STOP
    put r0, page.PLAYING
    vpop {s16-s31}
    pop {r4, r8-r11}
    vmsr fpscr, r4
    cpsie i
    movs r0, #0
    return

.include "sound_machine.inc"
.include "sound_arithmetic.inc"
.include "sound_sources.inc"
.include "sound_effects.inc"
.include "sound_pitch.inc"
