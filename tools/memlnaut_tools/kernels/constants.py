"""Reads the `const`s of a library module, so that no source has to repeat an offset."""

import ast

from ..paths import LIB


class SourceError(Exception):
    """A kernel's source cannot be turned into a module."""


def constants(path: str) -> dict[str, int]:
    """Those of lib/`path`, less any leading underscore: it only says that one takes no heap."""
    if not (LIB / path).is_file():
        raise SourceError(f"there is no lib/{path} to take constants from")
    found: dict[str, int] = {}
    for node in ast.parse((LIB / path).read_text(encoding="utf-8")).body:
        match node:
            case ast.Assign([ast.Name(name)], ast.Call(ast.Name("const"), [value])):
                found[name] = eval(ast.unparse(value), {}, found)
    return {name.lstrip("_"): value for name, value in found.items() if isinstance(value, int)}
