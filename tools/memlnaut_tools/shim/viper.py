"""Viper on CPython: the function's own source, with bounds-checked pointers."""

from collections.abc import Callable
from functools import wraps
from typing import Any


class Pointer:
    """Loads zero-extend and stores truncate, as in unix MicroPython."""

    __slots__ = ("_items",)
    FORMAT: Any
    MASK: int

    def __init__(self, buffer: Any) -> None:
        if isinstance(buffer, Pointer):
            buffer = buffer._items
        elif isinstance(buffer, int):  # an address: nothing there may be touched
            buffer = b""
        elif isinstance(buffer, str):
            buffer = buffer.encode()
        self._items: memoryview = memoryview(buffer).cast("B").cast(self.FORMAT)

    def __getitem__(self, index: int) -> int:
        if index < 0:
            raise IndexError("load before the start of a buffer")
        return self._items[index]

    def __setitem__(self, index: int, value: int) -> None:
        if index < 0:
            raise IndexError("store before the start of a buffer")
        self._items[index] = value & self.MASK


POINTERS: dict[str, type[Pointer]] = {
    f"ptr{bits}": type(
        f"ptr{bits}", (Pointer,), {"__slots__": (), "FORMAT": code, "MASK": (1 << bits) - 1}
    )
    for bits, code in ((8, "B"), (16, "H"), (32, "I"))
}


def uint(value: int) -> int:
    return value & 0xFFFFFFFFFFFFFFFF


def viper(function: Callable[..., Any]) -> Callable[..., Any]:
    code = function.__code__
    kinds = [function.__annotations__.get(name) for name in code.co_varnames[: code.co_argcount]]
    casts = [POINTERS.get(kind or "") for kind in kinds]

    @wraps(function)
    def converted(*arguments: Any) -> Any:
        return function(*[c(a) if c else a for c, a in zip(casts, arguments, strict=True)])

    return converted
