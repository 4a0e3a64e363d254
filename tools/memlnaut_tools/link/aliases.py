"""Short names for private variables, which modules share, as every distinct name takes heap.

Past 2,540 names MicroPython takes another 15 KB at once, which a MEMLNaut cannot spare. Functions
keep their names and every line its number, so tracebacks read as the source does.
"""

import ast
import re
from functools import cache
from pathlib import Path

from memlnaut_tools.paths import FIRMWARE, LIB

_PRIVATE = re.compile(r"(?<![\w\"'])_[A-Za-z]\w*")


def with_aliases(path: Path, source: str) -> str:
    """`source` is that of one of the board's modules."""
    aliases = _aliases().get(path, {})
    return _PRIVATE.sub(lambda name: aliases.get(name[0], name[0]), source)


@cache
def _aliases() -> dict[Path, dict[str, str]]:
    paths = sorted([*(LIB / "nisps").rglob("*.py"), *(FIRMWARE / "memlnaut").rglob("*.py")])
    trees = {path: ast.parse(path.read_bytes()) for path in paths}
    found: dict[Path, dict[str, str]] = {}
    for family in _families(trees):
        nodes = [node for path in family for node in ast.walk(trees[path])]
        names = {_stored(node) for node in nodes}
        names -= {node.name for node in nodes if isinstance(node, ast.FunctionDef | ast.ClassDef)}
        private = sorted(filter(_PRIVATE.fullmatch, names))
        aliases = {name: f"_{number}" for number, name in enumerate(private)}
        found |= dict.fromkeys(family, aliases)
    return found


def _stored(node: ast.AST) -> str:
    match node:
        case ast.Attribute(attr=name, ctx=ast.Store()) | ast.Name(id=name, ctx=ast.Store()):
            return name
    return ""


def _families(trees: dict[Path, ast.Module]) -> list[set[Path]]:
    """Modules whose classes inherit from each other's share instances, and so one set of names."""
    classes = [
        (path, node)
        for path, tree in trees.items()
        for node in ast.walk(tree)
        if isinstance(node, ast.ClassDef)
    ]
    families = [{path} for path in trees]
    for path, node in classes:
        bases = {ast.unparse(base).rpartition(".")[2] for base in node.bases}
        related = {path, *(home for home, other in classes if other.name in bases)}
        joined = set().union(*(family for family in families if family & related))
        families = [family for family in families if not family & related] + [joined]
    return families
