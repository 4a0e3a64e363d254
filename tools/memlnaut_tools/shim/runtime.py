"""An isolated MicroPython-like interpreter on CPython."""

import __future__

import builtins as host_builtins
import importlib
from collections.abc import Callable, Iterable, Mapping
from functools import cache
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

from ..arm.cpu import Cpu
from ..arm.linker import native_definitions
from ..arm.machine import Function, Machine
from ..paths import LIB
from . import modules as standard
from . import viper

_NATIVE = "__native_functions__"


@cache
def _compile(source: str, filename: str) -> CodeType:
    # MicroPython never evaluates annotations.
    return compile(source, filename, "exec", __future__.annotations.compiler_flag)


class Runtime:
    """Device modules with their own module table, so that a soft reset is a new Runtime.

    On chip "rp2350" or "rp2040", viper and assembly functions run as the Arm code that mpy-cross
    emits. On "host", CPython interprets viper's source and assembly is refused.
    """

    def __init__(
        self,
        chip: str = "rp2350",
        search_path: Iterable[Path] = (LIB,),
        modules: Mapping[str, Any] | None = None,
        builtins: Mapping[str, Any] | None = None,
        meter: str = "off",
        cpu: Cpu | None = None,
    ) -> None:
        self.chip = chip
        self.search_path = [Path(folder) for folder in search_path]
        self.machine = Machine(cpu or Cpu(chip), meter)
        self.modules: dict[str, Any] = {}
        on_host = chip == "host"
        micropython = standard.micropython_module(
            viper.viper if on_host else self._emulated,
            _refuse_assembly if on_host else self._emulated,
        )
        self.built_in: dict[str, Any] = {
            "micropython": micropython,
            "gc": standard.gc_module(chip),
            "json": standard.json_module(),
            "os": standard.os_module(),
            "sys": standard.sys_module(chip, self.modules),
            "time": standard.time_module(),
            **(modules or {}),
        }
        self.builtins: dict[str, Any] = {
            **vars(host_builtins),
            **viper.POINTERS,
            "uint": viper.uint,
            "const": micropython.const,
            "micropython": micropython,
            "__import__": self._import,
            **(builtins or {}),
        }
        self.modules.update(self.built_in)

    @property
    def cycles(self) -> int:
        """Modelled cycles spent in machine code so far, call charges included."""
        return self.machine.cycles

    def namespace(self) -> dict[str, Any]:
        return {"__name__": "__main__", "__builtins__": self.builtins}

    def execute(self, source: str, namespace: dict[str, Any], filename: str = "<stdin>") -> None:
        """Like exec(), but the source may define viper and assembly functions."""
        code = _compile(source, filename)
        if self.chip != "host" and "@micropython." in source:
            linked = self.machine.linker.link(source, namespace["__name__"], namespace)
            lines = [node.decorator_list[0].lineno for node in native_definitions(source)]
            namespace[_NATIVE] = dict(zip(lines, linked, strict=True))
        exec(code, namespace)

    def import_module(self, name: str) -> Any:
        if name in self.modules:
            return self.modules[name]
        if name in self.built_in:
            return self.built_in[name]
        if name in standard.FROM_CPYTHON:
            return importlib.import_module(name)
        parent_name, _, leaf = name.rpartition(".")
        parent = self.import_module(parent_name) if parent_name else None
        if name in self.modules:  # the parent imported it
            return self.modules[name]
        folders = vars(parent).get("__path__", ()) if parent else self.search_path
        module = self._load(name, [Path(folder, leaf) for folder in folders])
        if parent:
            setattr(parent, leaf, module)
        return module

    def _load(self, name: str, stems: list[Path]) -> ModuleType:
        candidates = (f for stem in stems for f in (stem / "__init__.py", stem.with_suffix(".py")))
        file = next((f for f in candidates if f.is_file()), None)
        if file is None:
            raise ModuleNotFoundError(f"no module named '{name}'", name=name)
        module = standard.module(name, __builtins__=self.builtins, __file__=str(file))
        if file.name == "__init__.py":
            module.__path__ = [str(file.parent)]
        self.modules[name] = module
        try:
            self.execute(file.read_text(encoding="utf-8"), vars(module), str(file))
        except BaseException:
            self.modules.pop(name, None)
            raise
        return module

    def _import(
        self,
        name: str,
        namespace: dict[str, Any] | None = None,
        _: object = None,
        members: Any = (),
        level: int = 0,
    ) -> Any:
        if level and namespace:
            up = level - ("__path__" in namespace)
            package = namespace["__name__"].rsplit(".", up)[0]
            name = f"{package}.{name}" if name else package
        module = self.import_module(name)
        if not members:
            return self.import_module(name.partition(".")[0])
        if hasattr(module, "__path__") and isinstance(members, tuple | list):
            for member in members:
                if member != "*" and not hasattr(module, member):
                    self.import_module(f"{name}.{member}")
        return module

    def _emulated(self, function: Callable[..., Any]) -> Function:
        linked = function.__globals__[_NATIVE][function.__code__.co_firstlineno]
        return Function(self.machine, linked)


def _refuse_assembly(function: Callable[..., Any]) -> None:
    raise SyntaxError(f"{function.__name__} is Arm assembly, which this chip cannot run")
