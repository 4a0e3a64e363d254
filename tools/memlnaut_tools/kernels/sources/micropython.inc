@ What every assembly source includes. NAME.s becomes the module NAME.py.
@
@ `.include "nisps/kernels/update.py"` defines that module's consts, as update.COUNT and so on.
@ A routine is loaded alone and anywhere, so it can branch only to its own labels. Routines share
@ code by macros, or by being one routine. `ldr r0, =value` and `adr` work.

.syntax unified
.thumb

@ Starts a function that takes up to four arguments, in r0-r3: an int, or a buffer's address.
@ It may change r0-r7 and r12, and must preserve r8-r11 and s16-s31.
.macro routine name, arguments=0
    .section .routine.\name\().\arguments, "ax", %progbits
    .balign 4
    push {r1, r4-r7, lr}                @ MicroPython's own prologue
.endm

@ Gives Python the int in r0, which allocates unless it fits in 31 bits.
.macro return
    pop {r1, r4-r7, pc}
.endm
