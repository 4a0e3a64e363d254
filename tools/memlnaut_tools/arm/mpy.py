"""Reads the machine code out of a .mpy file."""

import io
from dataclasses import dataclass

VIPER, ASSEMBLY = 2, 3  # kinds of block, after bytecode and native
_FUNCTION_TABLE, _ELLIPSIS, _STR, _BYTES, _TUPLE = 0, 4, 5, 6, 10


@dataclass(frozen=True)
class Block:
    kind: int
    code: bytes


@dataclass(frozen=True)
class Mpy:
    names: list[str | int]
    """Interned strings. One that is built into MicroPython is only a number."""
    is_function_table: list[bool]
    """For each constant object, whether it stands for the runtime's function table."""
    blocks: list[Block]
    """In source order."""

    @property
    def machine_code(self) -> list[Block]:
        return [block for block in self.blocks if block.kind >= VIPER]


def parse(data: bytes) -> Mpy:
    stream = io.BytesIO(data[4:])
    name_count, object_count = _number(stream), _number(stream)
    names = [_name(stream) for _ in range(name_count)]
    objects = [_skip_object(stream) == _FUNCTION_TABLE for _ in range(object_count)]
    return Mpy(names, objects, _blocks(stream))


def _number(stream: io.BytesIO) -> int:
    value = 0
    while True:
        byte = stream.read(1)[0]
        value = value << 7 | byte & 0x7F
        if byte < 0x80:
            return value


def _name(stream: io.BytesIO) -> str | int:
    value, built_in = divmod(_number(stream), 2)
    return value if built_in else stream.read(value + 1)[:-1].decode()


def _skip_object(stream: io.BytesIO) -> int:
    kind = stream.read(1)[0]
    if kind == _TUPLE:
        for _ in range(_number(stream)):
            _skip_object(stream)
    elif kind > _ELLIPSIS:
        stream.read(_number(stream) + (kind in (_STR, _BYTES)))
    return kind


def _blocks(stream: io.BytesIO) -> list[Block]:
    head = _number(stream)
    kind = head & 3
    blocks = [Block(kind, stream.read(head >> 3))]
    for _ in range((0, 1, 1, 3)[kind]):
        _number(stream)
    for _ in range(_number(stream) if head & 4 else 0):
        blocks += _blocks(stream)
    return blocks
