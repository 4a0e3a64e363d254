"""MicroPython's own modules, as far as device code without hardware needs them."""

import json
import os
import sys
import time
import traceback
from collections.abc import Callable
from functools import partial
from types import ModuleType, SimpleNamespace
from typing import Any, TextIO

_TICKS_PERIOD = 1 << 30
_IDENTITIES = {
    "rp2350": ("rp2", "Virtual board with RP2350", 7942),
    "rp2040": ("rp2", "Virtual board with RP2040", 4870),
    "host": ("linux", "CPython", 2822),
}
# Anything else is missing on a board, so it is missing here.
FROM_CPYTHON = frozenset(
    "array binascii builtins collections errno hashlib heapq io math random re struct".split()
)


def module(name: str, **members: Any) -> ModuleType:
    made = ModuleType(name)
    vars(made).update(members)
    return made


def micropython_module(viper: Callable[..., Any], asm_thumb: Callable[..., Any]) -> ModuleType:
    """CPython allocates for everything, so only real MicroPython can judge `heap_lock`."""
    return module(
        "micropython",
        viper=viper,
        asm_thumb=asm_thumb,
        const=lambda value: value,
        native=lambda function: function,
        schedule=lambda function, argument: function(argument),
        heap_lock=lambda: None,
        heap_unlock=lambda: 0,
        stack_use=lambda: 0,
        kbd_intr=lambda character: None,
        alloc_emergency_exception_buf=lambda size: None,
    )


def sys_module(chip: str, modules: dict[str, Any]) -> ModuleType:
    platform, machine, mpy = _IDENTITIES[chip]

    def print_exception(error: BaseException, file: TextIO | None = None) -> None:
        traceback.print_exception(error, file=file or made.stdout)

    def standard_stream(name: str) -> TextIO:
        if name not in ("stdin", "stdout", "stderr"):
            raise AttributeError(name)
        return getattr(sys, name)

    made = module(
        "sys",
        __getattr__=standard_stream,
        byteorder="little",
        exit=sys.exit,
        implementation=SimpleNamespace(
            name="micropython", version=(1, 29, 0, ""), _machine=machine, _mpy=mpy
        ),
        maxsize=sys.maxsize if chip == "host" else (1 << 31) - 1,
        modules=modules,
        path=[],
        platform=platform,
        print_exception=print_exception,
    )
    return made


def time_module() -> ModuleType:
    half = _TICKS_PERIOD // 2
    return module(
        "time",
        sleep=time.sleep,
        sleep_ms=lambda ms: time.sleep(ms / 1e3),
        sleep_us=lambda us: time.sleep(us / 1e6),
        ticks_ms=lambda: time.monotonic_ns() // 1_000_000 % _TICKS_PERIOD,
        ticks_us=lambda: time.monotonic_ns() // 1_000 % _TICKS_PERIOD,
        ticks_add=lambda ticks, delta: (ticks + delta) % _TICKS_PERIOD,
        ticks_diff=lambda new, old: (new - old + half) % _TICKS_PERIOD - half,
        time=lambda: int(time.time()),
    )


def gc_module(chip: str) -> ModuleType:
    """Python objects here take none of a board's heap, so all of it counts as free."""
    heap = 233_000 if chip == "rp2040" else 488_000
    return module(
        "gc",
        collect=lambda: None,
        mem_alloc=lambda: 0,
        mem_free=lambda: heap,
        threshold=lambda amount=None: -1 if amount is None else None,
    )


def json_module() -> ModuleType:
    # MicroPython writes UTF-8, and would misread an escaped surrogate pair.
    return module(
        "json",
        dump=partial(json.dump, ensure_ascii=False),
        dumps=partial(json.dumps, ensure_ascii=False),
        load=json.load,
        loads=json.loads,
    )


def os_module() -> ModuleType:
    # A board's rename replaces its target, which os.rename will not do on Windows.
    return module("os", rename=os.replace, __getattr__=partial(getattr, os))
