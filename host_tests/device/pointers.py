# Small kernels for test_emulated_memory.py.

import micropython


@micropython.viper
def address_of(buffer: object) -> int:
    return int(ptr32(buffer))


@micropython.viper
def first_byte(buffer: ptr8) -> int:
    return buffer[0]


@micropython.viper
def store(buffer: ptr32, index: int, value: int):
    buffer[index] = value


@micropython.viper
def store_through(holder: ptr32, index: int, value: int):
    ptr32(holder[0])[index] = value


@micropython.viper
def swap(buffer: ptr32, index: int, value: int) -> int:
    before = buffer[index]
    buffer[index] = value
    return before


@micropython.asm_thumb
def assembly_swap(r0, r1, r2):
    ldr(r1, [r0, 0])  # noqa: F821
    str(r2, [r0, 0])
    mov(r0, r1)  # noqa: F821


@micropython.viper
def swap_through(holder: ptr32, index: int, value: int) -> int:
    return int(swap(holder[0], index, value))


@micropython.viper
def load_through_two(holder: ptr32) -> int:
    return ptr32(ptr32(holder[0])[0])[0]


@micropython.viper
def copy(target: ptr32, source: ptr32, count: int):
    for index in range(count):
        target[index] = source[index]


@micropython.viper
def call_each(functions: object, buffers: object, count: int) -> int:
    total = 0
    for index in range(count):
        total += int(functions[index](buffers[index], 0, ptr32(buffers[index])[0] + 10))
    return total


@micropython.viper
def around_a_call(callback: object, buffer: ptr32) -> int:
    buffer[0] = 1
    result = int(callback(2))
    return buffer[1] + result


@micropython.viper
def truth(callback: object) -> int:
    return 1 if callback() else 0


@micropython.viper
def spin(count: ptr32):
    for _ in range(count[0]):
        pass


@micropython.viper
def set_first(items: object, value: object):
    items[0] = value
