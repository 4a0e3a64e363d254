@ Sends the compiler's float arithmetic to the RP2040's boot ROM, as a program built with the Pico
@ SDK has it. Conversions, which only the set-up needs, stay libgcc's.

        .syntax unified
        .thumb

        .equ    ENTRIES, 22

        .bss
        .balign 4
table:  .space  4 * ENTRIES

        .text
        .global find_rom_floats
        .thumb_func
find_rom_floats:
        push    {r4, lr}
        movs    r2, #0x16
        ldrh    r0, [r2]                @ the ROM's list of tables
        ldrh    r2, [r2, #2]            @ its look-up routine
        ldr     r1, =0x4653             @ "SF"
        blx     r2
        movs    r1, r0
        ldr     r0, =table
        movs    r2, #4 * ENTRIES
        bl      memcpy
        pop     {r4, pc}

        .macro  from_rom name, entry
        .global \name
        .thumb_func
\name:  ldr     r3, =table
        ldr     r3, [r3, #4 * \entry]
        bx      r3
        .endm

        from_rom __aeabi_fadd, 0
        from_rom __aeabi_fsub, 1
        from_rom __aeabi_fmul, 2
        from_rom __aeabi_fdiv, 3
        from_rom sqrtf, 6
        from_rom compare, 21            @ gives -1, 0 or 1

        .macro  comparison name, condition
        .global \name
        .thumb_func
\name:  push    {r4, lr}
        bl      compare
        movs    r1, r0
        movs    r0, #1
        cmp     r1, #0
        b\condition 1f
        movs    r0, #0
1:      pop     {r4, pc}
        .endm

        comparison __aeabi_fcmpeq, eq
        comparison __aeabi_fcmplt, lt
        comparison __aeabi_fcmple, le
        comparison __aeabi_fcmpge, ge
        comparison __aeabi_fcmpgt, gt
