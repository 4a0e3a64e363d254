"""Places compiled modules in an emulated core's code memory, as MicroPython's loader would."""

import ast
import bisect
import struct
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from ..compiler import compile_source
from . import cycles, mpy
from .cpu import CODE, RUNTIME_END, Cpu

FALSE, TRUE, NONE = 0, 2, 8
FROM_PYTHON = "calls from Python"
_BOXED = 12
_NAME_SLOTS, _MOST_NAMES = RUNTIME_END, 0x4000
_PROLOGUE = 2
_TABLE_ENTRIES = {
    "from_object": 3,
    "to_object": 4,
    "swap_globals": 5,
    "load_global": 7,
    "subscript": 15,
    "is_true": 16,
    "call": 27,
    "divide": 46,
    "modulo": 47,
}
_NOP = b"\x00\xbf"
_PRICES = {
    "from_object": "int_from_object pointer_from_object int_from_object",
    "call": "call call_assembly int_for_assembly buffer_for_assembly int_for_assembly call_back",
} | {
    name: name
    for name in ("to_object", "swap_globals", "load_global", "subscript", "is_true", "divide")
}
ARCH = {"rp2350": "armv7emsp", "rp2040": "armv6m"}


@dataclass(frozen=True)
class Linked:
    name: str
    record: int
    """The address of the function object that viper code sees."""
    code: bytes


@cache
def native_definitions(source: str) -> list[ast.FunctionDef]:
    """The viper and assembly functions of a module, in source order."""
    found = [
        node
        for node in ast.walk(ast.parse(source))
        if isinstance(node, ast.FunctionDef)
        and {"micropython.viper", "micropython.asm_thumb"}
        & set(map(ast.unparse, node.decorator_list))
    ]
    return sorted(found, key=lambda node: node.lineno)


class Linker:
    def __init__(self, cpu: Cpu) -> None:
        self._cpu = cpu
        self._names: list[tuple[str | int, dict[str, Any]]] = []
        self._starts = [0]
        self._owners = [FROM_PYTHON]
        self._free = CODE + 4
        self.routines = self._place_runtime()
        self._free = _NAME_SLOTS + 4 * _MOST_NAMES
        table = [NONE, FALSE, TRUE] + [self.routines["forbidden"] | 1] * 61
        for name, entry in _TABLE_ENTRIES.items():
            table[entry] = self.routines[name] | 1
        self._function_table = self._place_words(*table)

    def link(self, source: str, module: str, namespace: dict[str, Any]) -> list[Linked]:
        """One entry for each of native_definitions(source)."""
        compiled = mpy.parse(compile_source(source, module, ARCH[self._cpu.chip]))
        numbers = range(len(self._names), len(self._names) + len(compiled.names))
        self._names += [(name, namespace) for name in compiled.names]
        names = self._place(struct.pack(f"<{len(numbers)}H", *numbers))
        objects = [self._function_table if t else _BOXED for t in compiled.is_function_table]
        context = self._place_words(0, 0, names, self._place_words(*objects))
        linked = []
        for node, block in zip(native_definitions(source), compiled.machine_code, strict=True):
            entry = self._place(block.code)
            name = f"{module.rpartition('.')[2]}.{node.name}"
            self._starts.append(entry)
            self._owners.append(name)
            fields = block.kind == mpy.ASSEMBLY, context, entry | 1, len(node.args.args)
            linked.append(Linked(name, self._place_words(*fields), block.code))
        return linked

    def owner(self, address: int) -> str:
        return self._owners[bisect.bisect(self._starts, address) - 1]

    def global_value(self, number: int) -> Any:
        name, namespace = self._names[number]
        if isinstance(name, int):
            name = _built_in_names(tuple(namespace))[name]
        return namespace[name]

    def bind_global(self, number: int, word: int) -> None:
        struct.pack_into("<I", self._cpu.code, _NAME_SLOTS - CODE + 4 * number, word)

    def _place_runtime(self) -> dict[str, int]:
        source = Path(__file__).with_name("asm_runtime.py").read_text(encoding="utf-8")
        blocks = mpy.parse(compile_source(source, "runtime", "armv6m")).machine_code
        prices, routines = cycles.column(cycles.RUNTIME, self._cpu.chip), {}
        for node, block in zip(native_definitions(source), blocks, strict=True):
            code = block.code[_PROLOGUE:]
            start = routines[node.name] = self._place(code)
            nops = [start + at for at in range(0, len(code), 2) if code[at : at + 2] == _NOP]
            for address, name in zip(nops, _PRICES.get(node.name, "").split(), strict=True):
                self._cpu.charges[address] = prices[name]
        return routines

    def _place_words(self, *words: int) -> int:
        return self._place(struct.pack(f"<{len(words)}I", *words))

    def _place(self, data: bytes) -> int:
        address = self._free
        self._cpu.code[address - CODE : address - CODE + len(data)] = data
        self._free += len(data) + 3 & ~3
        return address


@cache
def _built_in_names(candidates: tuple[str, ...]) -> dict[str | int, str]:
    """mpy-cross alone knows which strings are built in, so ask it how it numbers these."""
    probe = mpy.parse(compile_source("\n".join(candidates), "probe", "armv6m"))
    return dict(zip(probe.names[2:], candidates, strict=True))
