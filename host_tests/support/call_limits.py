"""What device code asks of the real interpreter: depth of calls, and size of frames."""

import ast
import builtins
import sys
import threading
from collections import defaultdict
from contextlib import contextmanager
from functools import cache
from pathlib import Path

from memlnaut_tools.arm import mpy
from memlnaut_tools.compiler import compile_source
from memlnaut_tools.paths import FIRMWARE, LIB

MOST_CALLS = 18
MOST_FRAME_WORDS = 11  # py/objfun.c takes a larger frame from the heap, on every call
WORDS_A_HANDLER = 3
DEVICE_FOLDERS = (str(FIRMWARE), str(LIB))
INLINED = (ast.ListComp, ast.SetComp, ast.DictComp) if sys.version_info >= (3, 12) else ()


def is_device(frame):
    """A board's own files, and what is typed or sent to its prompt, have no host path."""
    name = frame.f_code.co_filename
    if name == "<string>":  # the host compiles strings too, but with its own built-ins
        return frame.f_builtins is not vars(builtins)
    return name.startswith(DEVICE_FOLDERS) or name in ("main.py", "<stdin>")


class Calls:
    """`reached` has each function that ran, and `deepest` the longest chain, outermost first.

    `exposed` is the longest on which a tick can land, and `ticked` the longest within a tick.
    `can_tick()` says whether one could land now.
    """

    def __init__(self, can_tick=lambda: False):
        self.deepest = self.exposed = self.ticked = ()
        self.reached = set()
        self._can_tick = can_tick

    @contextmanager
    def watching(self):
        previous = sys.getprofile()
        sys.setprofile(self._on_event)
        threading.setprofile(self._on_event)  # `--port virtual` runs its board in a thread
        try:
            yield self
        finally:
            sys.setprofile(previous)
            threading.setprofile(None)

    def _on_event(self, frame, event, _):
        if event != "call" or not is_device(frame):
            return
        self.reached.add(frame.f_code)
        chain = _chain(frame)
        if "Ticker.tick" in chain:
            chain = chain[chain.index("Ticker.tick") :]
            self.ticked = max(self.ticked, chain, key=len)
        elif self._can_tick():
            self.exposed = max(self.exposed, chain, key=len)
        self.deepest = max(self.deepest, chain, key=len)

    def heap_frames(self):
        """The words of each function reached whose frame would come from the heap."""
        sizes = {
            f"{Path(code.co_filename).stem}.{code.co_qualname}": frame_words(code)
            for code in self.reached
            if code.co_filename.startswith(DEVICE_FOLDERS)
        }
        return {name: words for name, words in sizes.items() if words > MOST_FRAME_WORDS}


def _chain(frame):
    names = []
    while frame:
        if is_device(frame):
            code = frame.f_code
            if INLINED and code.co_filename.startswith(DEVICE_FOLDERS):
                names += ["<comprehension>"] * _comprehensions(code.co_filename)[frame.f_lineno]
            name = code.co_qualname
            names.append(Path(code.co_filename).name if name == "<module>" else name)
        frame = frame.f_back
    return tuple(reversed(names))


@cache
def _comprehensions(path):
    """How many cover each line. CPython 3.12 inlines them, where MicroPython calls them."""
    covering = defaultdict(int)
    for node in ast.walk(ast.parse(Path(path).read_text("utf-8"))):
        if isinstance(node, INLINED):
            for line in range(node.lineno, node.end_lineno + 1):
                covering[line] += 1
    return covering


def frame_words(code):
    """From the .mpy. Machine code has its frame on the stack, and counts as 0."""
    words = frames_by_line(Path(code.co_filename).read_text("utf-8"))
    if code.co_name.startswith("<"):
        raise AssertionError(f"{code.co_qualname} in {code.co_filename} allocates to be made")
    return words[code.co_firstlineno]


@cache
def frames_by_line(source):
    """Functions of one name come in the same order in the source and in the .mpy."""
    compiled = mpy.parse(compile_source(source, "module", "armv7emsp"))
    sizes = defaultdict(list)
    for block in compiled.blocks:
        if block.kind == 0:
            words, name = _prelude(block.code)
            sizes[compiled.names[name]].append(words)
    functions = [node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.FunctionDef)]
    found = {}
    for node in sorted(functions, key=lambda node: node.lineno):
        native = any(ast.unparse(d).startswith("micropython.") for d in node.decorator_list)
        first_line = min(part.lineno for part in [node, *node.decorator_list])
        found[first_line] = 0 if native else sizes[_as_in_mpy(node.name, sizes)].pop(0)
    return found


def _as_in_mpy(name, known):
    """A name that is built into MicroPython is only a number, which mpy-cross can tell."""
    if name in known:
        return name
    return mpy.parse(compile_source(name, "probe", "armv6m")).names[-1]


def _prelude(code):
    """The frame's words, and the index of the function's name. py/bc.h gives the bits."""
    data = iter(code)
    byte = next(data)
    state, handlers, place = byte >> 3 & 15, byte >> 2 & 1, 0
    while byte & 0x80:
        byte = next(data)
        state |= (byte & 0x30) << 2 * place
        handlers |= (byte & 2) << place
        place += 1
    while next(data) & 0x80:  # the size of the rest of the prelude
        pass
    name = 0
    for byte in data:
        name = name << 7 | byte & 0x7F
        if byte < 0x80:
            break
    return state + 1 + WORDS_A_HANDLER * handlers, name
