"""The little of MicroPython's runtime that viper code may call, in ARMv6-M assembly.

This file is compiled, never imported. It runs inside the emulator because a call out to Python
for every argument would be a hundred times slower.

An odd word is a small int. An even word is a constant, a function record, or a cell in RAM that
stands for an object of the host's and holds its address if it is a buffer.
Each routine is entered past the assembler's prologue and returns for itself. One that needs the
host jumps to ask_host with a reason in r3, which is one of those listed in machine.py.

A routine's instructions cost nothing. Each nop stands for a price, which linker.py lists in the
same order. It must come first in the routine or straight after a branch, where unicorn sees it.
"""


@micropython.asm_thumb
def ask_host() -> int:
    # Comes first, at 0x10000004. Stops with r3, r0, r1 and r12 in the mailbox, where the host
    # reads them far sooner than it could read registers.
    mov(r2, 0x20)
    lsl(r2, r2, 24)
    str(r3, [r2, 0])
    str(r0, [r2, 4])
    str(r1, [r2, 8])
    mov(r3, r12)
    str(r3, [r2, 12])
    lsr(r2, r2, 1)
    add(r2, 1)
    bx(r2)


@micropython.asm_thumb
def resume() -> int:
    # Returns the host's answer to the caller of the routine that asked.
    mov(r0, 0x20)
    lsl(r0, r0, 24)
    ldr(r0, [r0, 16])
    bx(lr)


@micropython.asm_thumb
def launch() -> int:
    # Calls what the mailbox at 0x20000000 holds: stack, `call`, function, count, arguments.
    mov(r4, 0x20)
    lsl(r4, r4, 24)
    ldr(r0, [r4, 0])
    mov(sp, r0)
    ldr(r3, [r4, 4])
    ldr(r0, [r4, 8])
    ldr(r1, [r4, 12])
    add(r2, r4, 4)
    add(r2, 20)
    data(2, 0x4798)  # blx r3
    str(r0, [r4, 16])
    mov(r0, 1)
    str(r0, [r4, 20])
    lsl(r0, r0, 28)
    add(r0, 1)
    bx(r0)


@micropython.asm_thumb
def from_object() -> int:
    # r0 object, r1 type wanted (0 object, 1 bool, 2 int, 3 uint, above that a pointer).
    cmp(r1, 0)
    beq(DONE)
    lsr(r2, r0, 1)
    bcs(SMALL_INT)
    cmp(r1, 3)
    bhi(POINTER)
    nop()
    cmp(r0, 2)  # False is 0 and True is 2
    bhi(WRONG_TYPE)
    lsr(r0, r0, 1)
    bx(lr)
    label(POINTER)
    nop()
    lsr(r2, r0, 29)
    beq(WRONG_TYPE)
    ldr(r0, [r0, 0])
    cmp(r0, 0)
    beq(WRONG_TYPE)
    bx(lr)
    label(SMALL_INT)
    nop()
    asr(r0, r0, 1)
    label(DONE)
    bx(lr)
    label(WRONG_TYPE)
    mov(r3, 2)
    mov(r2, 1)
    lsl(r2, r2, 28)
    add(r2, 5)
    bx(r2)


@micropython.asm_thumb
def to_object() -> int:
    # r0 value, r1 its type.
    cmp(r1, 1)
    bcc(DONE)
    nop()
    beq(BOOL)
    cmp(r1, 2)
    beq(SIGNED)
    cmp(r0, 0)
    blt(TOO_BIG)
    label(SIGNED)
    add(r2, r0, r0)
    bvs(TOO_BIG)
    add(r0, r2, 1)
    label(DONE)
    bx(lr)
    label(BOOL)
    cmp(r0, 0)
    beq(DONE)
    mov(r0, 2)
    bx(lr)
    label(TOO_BIG)
    mov(r3, 1)
    mov(r2, 1)
    lsl(r2, r2, 28)
    add(r2, 5)
    bx(r2)


@micropython.asm_thumb
def swap_globals() -> int:
    # Names are numbered across all modules, so there is nothing to swap.
    nop()
    mov(r0, 0)
    bx(lr)


@micropython.asm_thumb
def load_global() -> int:
    # r0 name. Its slot in the table at 0x10001000 is zero until the host has filled it.
    nop()
    mov(r2, 1)
    lsl(r3, r2, 12)
    lsl(r2, r2, 28)
    add(r3, r3, r2)
    lsl(r1, r0, 2)
    add(r1, r1, r3)
    ldr(r1, [r1, 0])
    cmp(r1, 0)
    beq(ASK_HOST)
    mov(r0, r1)
    bx(lr)
    label(ASK_HOST)
    mov(r3, 0)
    add(r2, 5)
    bx(r2)


@micropython.asm_thumb
def call() -> int:
    # r0 function record (is assembly, module, entry, arity), r1 count, r2 arguments.
    nop()
    lsr(r3, r0, 28)
    cmp(r3, 1)
    bne(ASK_HOST)
    ldr(r3, [r0, 12])
    cmp(r3, r1)
    bne(WRONG_COUNT)
    ldr(r3, [r0, 8])
    mov(r12, r3)
    ldr(r3, [r0, 0])
    cmp(r3, 0)
    bne(ASSEMBLY)
    mov(r3, r2)
    mov(r2, 0)
    bx(r12)

    label(ASSEMBLY)
    nop()
    push({r4, r5, r6, lr})
    add(r4, r2, 4)
    mov(r5, 4)
    label(ARGUMENT)  # last first, so that they can be popped into r0-r3
    lsl(r0, r5, 2)
    add(r0, r0, r4)
    sub(r0, 8)
    mov(r3, 0)
    cmp(r5, r1)
    bhi(CONVERTED)
    ldr(r3, [r0, 0])
    lsr(r0, r3, 1)
    bcc(OBJECT)
    nop()
    asr(r3, r3, 1)
    b(CONVERTED)
    label(OBJECT)
    lsr(r0, r3, 29)
    beq(CONSTANT)
    nop()
    ldr(r3, [r3, 0])
    b(CONVERTED)
    label(CONSTANT)
    nop()
    lsl(r3, r3, 30)  # None and False are 0, and True is 1
    lsr(r3, r3, 31)
    label(CONVERTED)
    push({r3})
    sub(r5, 1)
    bne(ARGUMENT)
    pop({r0, r1, r2, r3})
    data(2, 0x47E0)  # blx r12
    mov(r3, 1)
    add(r2, r0, r0)
    bvs(FAIL)
    add(r0, r2, 1)
    pop({r4, r5, r6, pc})

    label(ASK_HOST)
    nop()
    mov(r12, r2)
    mov(r3, 6)
    b(FAIL)
    label(WRONG_COUNT)
    mov(r3, 3)
    label(FAIL)
    mov(r2, 1)
    lsl(r2, r2, 28)
    add(r2, 5)
    bx(r2)


@micropython.asm_thumb
def subscript() -> int:
    # r0 object, r1 index, r2 the value to store, or 4 to load.
    nop()
    mov(r12, r2)
    mov(r3, 7)
    mov(r2, 1)
    lsl(r2, r2, 28)
    add(r2, 5)
    bx(r2)


@micropython.asm_thumb
def is_true() -> int:
    # r0 object.
    nop()
    cmp(r0, 8)  # None
    beq(FALSE)
    cmp(r0, 1)  # False, or the int 0
    bls(FALSE)
    lsr(r2, r0, 1)
    bcs(TRUE)
    lsr(r2, r0, 29)
    beq(TRUE)
    mov(r3, 8)
    mov(r2, 1)
    lsl(r2, r2, 28)
    add(r2, 5)
    bx(r2)
    label(TRUE)
    mov(r0, 1)
    bx(lr)
    label(FALSE)
    mov(r0, 0)
    bx(lr)


@micropython.asm_thumb
def divide() -> int:
    # r0 dividend, r1 divisor. Leaves the floored quotient in r0 and the remainder in r1.
    nop()
    cmp(r1, 0)
    beq(BY_ZERO)
    push({r4, r5, r6, lr})
    asr(r5, r1, 31)  # a negative divisor: negate both now, and the remainder afterwards
    eor(r0, r5)
    sub(r0, r0, r5)
    eor(r1, r5)
    sub(r1, r1, r5)
    asr(r4, r0, 31)  # a negative dividend: floor(a / b) is ~(~a / b)
    eor(r0, r4)
    mov(r2, 0)
    mov(r3, 32)
    label(BIT)
    add(r0, r0, r0)
    adc(r2, r2)
    cmp(r2, r1)
    bcc(NEXT_BIT)
    sub(r2, r2, r1)
    add(r0, 1)
    label(NEXT_BIT)
    sub(r3, 1)
    bne(BIT)
    eor(r0, r4)
    eor(r2, r4)
    and_(r1, r4)
    add(r1, r1, r2)
    eor(r1, r5)
    sub(r1, r1, r5)
    pop({r4, r5, r6, pc})
    label(BY_ZERO)
    mov(r3, 4)
    mov(r2, 1)
    lsl(r2, r2, 28)
    add(r2, 5)
    bx(r2)


@micropython.asm_thumb
def modulo() -> int:
    # As divide, which is entry 46 of the function table in r7.
    push({r4, lr})
    mov(r2, 184)
    add(r2, r2, r7)
    ldr(r2, [r2, 0])
    data(2, 0x4790)  # blx r2
    mov(r0, r1)
    pop({r4, pc})


@micropython.asm_thumb
def forbidden() -> int:
    # Every other entry of the function table works on heap objects.
    mov(r3, 5)
    mov(r2, 1)
    lsl(r2, r2, 28)
    add(r2, 5)
    bx(r2)
