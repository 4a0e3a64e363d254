# Loops whose cost on the real interpreter test_prices.py knows.

import time
from array import array

import micropython


@micropython.viper
def kernel(first: ptr32, second: object, count: int) -> int:
    return count


@micropython.asm_thumb
def assembly(r0, r1):
    mov(r0, r1)  # noqa: F821


class Plain:
    def __init__(self):
        self.count = 0

    def add(self, amount):
        self.count += amount


class WithProperty:
    def __init__(self):
        self.count = 0

    def add(self, amount):
        self.count = self.doubled - amount

    @property
    def doubled(self):
        return self.count & 1


def viper_from_bytecode(turns, words):
    for turn in range(turns):
        kernel(words, words, turn)


def assembly_from_bytecode(turns, words):
    for turn in range(turns):
        assembly(words, turn)


@micropython.viper
def calls_from_viper(turns: int, words: object):
    functions = FUNCTIONS
    for turn in range(turns):
        assembly(words, int(functions[0](words, words, turn // 3)))


def methods(turns, words):
    plain = PLAIN
    for _ in range(turns):
        plain.add(words[0])


def properties(turns, words):
    fancy = FANCY
    for _ in range(turns):
        fancy.add(words[0])


FUNCTIONS, PLAIN, FANCY, WORDS = (kernel,), Plain(), WithProperty(), array("i", [1])


def microseconds(work, *arguments):
    start = time.ticks_us()
    work(*arguments)
    return time.ticks_diff(time.ticks_us(), start)
