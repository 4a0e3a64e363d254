"""Reads the `const`s of a device module, so that no source has to repeat an offset."""

import ast

from .paths import FIRMWARE, LIB


class SourceError(Exception):
    """A kernel's source cannot be turned into a module."""


def constants(path: str) -> dict[str, int]:
    """Those of a device module, less any leading underscore: it only says that one takes no
    heap."""
    root = FIRMWARE if path.startswith("memlnaut/") else LIB
    if not (root / path).is_file():
        raise SourceError(f"there is no {root.name}/{path} to take constants from")
    found: dict[str, int] = {}
    for node in ast.parse((root / path).read_text(encoding="utf-8")).body:
        match node:
            case ast.Assign([ast.Name(name)], ast.Call(ast.Name("const"), [value])):
                found[name] = eval(ast.unparse(value), {}, found)
    return {name.lstrip("_"): value for name, value in found.items() if isinstance(value, int)}
