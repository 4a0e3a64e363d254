"""Turns viper that does arithmetic on floats into viper that does it on ints.

Viper has no floats and cannot inline, and a call costs more than an operation. So a source
imports these from `.float32`, and gets a copy of that file's code for each use:

| `unpack(word)`, `pack(x)` | From a float's bits, and back to them: store those at once |
| `+ - * /`, `sqrt(x)` | Rounded as float32, in Python's order |
| `abs(x)` | Free. It also saves the code that a negative x would need |
| `cap(x, most)`, `clamp(x, most)` | min(x, most), and x limited to ±most; most is not negative |

They work in assignments, in a function whose first two parameters are the ints `a` and `b`, which
they overwrite. Whatever is imported from `nisps` and is a `const` there becomes one here too.
"""

import ast
import copy
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from ..constants import SourceError, constants

_OPERATIONS = Path(__file__).with_name("sources") / "float32.py"
_HOW_TO_READ = """\
# A line that starts `# ---` is a formula from there. The lines after it work it out on ints, as
# float32.py in the same folder explains: `a` is a float's size, and `b` its power.
#
"""
_CONST = "from micropython import const"
_MINUS = frozenset("1")


class _Float(NamedTuple):
    """The names that hold one. Its sign is the exclusive or of those in `sign`."""

    size: str
    power: str
    sign: frozenset[str]


def inline(source: Path) -> str:
    text = source.read_text(encoding="utf-8")
    lines, module, operations = text.splitlines(), ast.parse(text), _Operations()
    edits: list[tuple[ast.stmt, list[str]]] = []
    imported: dict[str, int] = {}
    for node in module.body:
        if isinstance(node, ast.FunctionDef):
            try:
                edits += _Function(node, operations, lines).edits()
            except SourceError as error:
                raise SourceError(f"{source.name}, {node.name}: {error}") from None
        elif isinstance(node, ast.ImportFrom) and node.level:
            edits.append((node, []))
        elif isinstance(node, ast.ImportFrom) and (name := node.module or "").startswith("nisps"):
            known = constants(name.replace(".", "/") + ".py")
            imported |= {alias.name: known[alias.name] for alias in node.names}
            edits.append((node, []))
    for node, replacement in reversed(edits):
        indent = " " * node.col_offset
        lines[node.lineno - 1 : node.end_lineno] = [indent + line for line in replacement]
    text = re.sub(r"\n\n\n+(?=TYPE_CHECKING)", "\n\n", "\n".join(lines) + "\n")
    for name in imported:
        text = re.sub(rf"\b{name}\b", f"_{name}", text)
    needed = [f"_{name} = const({value})" for name, value in imported.items()]
    needed += [line for name, line in operations.constants.items() if name in text]
    text = re.sub(r"(import micropython\n)(?!from micropython)", rf"\1{_CONST}\n", text)
    head, types, rest = re.split(r"(from viper_types import .*\n)", text, maxsplit=1)
    return f"{_HOW_TO_READ}{head}{types}\n" + "".join(line + "\n" for line in needed) + rest


class _Operations:
    def __init__(self) -> None:
        text = _OPERATIONS.read_text(encoding="utf-8")
        self.constants = {found[1]: found[0] for found in re.finditer(r"(_\w+) = const.*", text)}
        self._bodies = {f.name: f for f in ast.parse(text).body if isinstance(f, ast.FunctionDef)}
        self.locals = {name for body in self._bodies.values() for name in _assigned(body)}

    def expand(self, name: str, arguments: list[ast.expr]) -> list[ast.stmt]:
        function = copy.deepcopy(self._bodies[name])
        names = [parameter.arg for parameter in function.args.args]
        _Substitution(dict(zip(names, arguments, strict=True))).visit(function)
        return list(self._flatten(function.body[:-1]))

    def _flatten(self, body: list[ast.stmt]) -> Iterator[ast.stmt]:
        for node in body:
            match node:
                case ast.Assign(_, ast.Call(ast.Name(name), arguments)):
                    yield from self.expand(name, arguments)
                case ast.If(ast.Constant(known)):
                    yield from self._flatten(node.body if known else node.orelse)
                case ast.If(ast.UnaryOp(ast.Not(), ast.Constant(known))):
                    yield from self._flatten(node.orelse if known else node.body)
                case ast.If() | ast.While():
                    node.body = list(self._flatten(node.body))
                    node.orelse = list(self._flatten(node.orelse))
                    yield node
                case _:
                    yield node


class _Substitution(ast.NodeTransformer):
    def __init__(self, values: dict[str, ast.expr]) -> None:
        self._values = values

    def visit_Name(self, node: ast.Name) -> ast.expr:
        return self._values.get(node.id, node)


def _assigned(function: ast.FunctionDef) -> set[str]:
    names = (node for node in ast.walk(function) if isinstance(node, ast.Name))
    return {name.id for name in names if isinstance(name.ctx, ast.Store)}


def _either(sign: frozenset[str]) -> str:
    return " ^ ".join(sorted(sign, reverse=True)) or "0"


class _Function:
    """Works out each formula of one function in `a` and `b`."""

    def __init__(self, node: ast.FunctionDef, operations: _Operations, source: list[str]) -> None:
        self._node, self._operations, self._source = node, operations, source
        self._floats: dict[str, _Float] = {}
        self._lines: list[str] = []
        self._temporaries = 0

    def edits(self) -> list[tuple[ast.stmt, list[str]]]:
        found: list[tuple[ast.stmt, list[str]]] = []
        statements = [n for n in ast.walk(self._node) if isinstance(n, ast.Assign | ast.AugAssign)]
        for node in sorted(statements, key=lambda node: node.lineno):
            used = {n.id for n in ast.walk(node.value) if isinstance(n, ast.Name)}
            if used & {"unpack", *self._floats}:
                written = self._source[node.lineno - 1 : node.end_lineno]
                self._lines, self._temporaries = [f"# --- {line.strip()}" for line in written], 0
                self._assign(node)
                found.append((node, self._lines))
        parameters = [parameter.arg for parameter in self._node.args.args]
        taken = {*parameters, *_assigned(self._node)} & self._operations.locals - {"a", "b"}
        if found and parameters[:2] != ["a", "b"]:
            raise SourceError("the first two parameters must be a and b")
        if found and taken:
            raise SourceError(f"float32.py uses the name {min(taken)}")
        return found

    def _assign(self, node: ast.stmt) -> None:
        match node:
            case ast.Assign([target], ast.Call(ast.Name("pack"), [value])):
                self._apply("pack", None, _either(self._load(value)))
                if ast.unparse(target) != "a":
                    self._lines.append(f"{ast.unparse(target)} = a")
            case ast.Assign([ast.Name(name)], value):
                sign = self._load(value)
                # The code for a loop's earlier lines already counts on whether there is a sign.
                signed = self._floats[name].sign if name in self._floats else sign
                if sign and not signed:
                    raise SourceError(f"{name} could not be negative before; use a new name")
                if signed:
                    self._lines.append(f"{name}_sign = {_either(sign)}")
                self._floats[name] = self._keep(name, frozenset([f"{name}_sign"] * bool(signed)))
            case _:
                raise SourceError(f"cannot assign a float in `{ast.unparse(node)}`")

    def _load(self, node: ast.expr, signed: bool = True) -> frozenset[str]:
        """Leaves the value in `a` and `b`, and gives its sign."""
        sign: frozenset[str] = frozenset()
        match node:
            case ast.Name(name) if name in self._floats:
                size, power, sign = self._floats[name]
                self._lines += [f"a = {size}", f"b = {power}"]
            case ast.Call(ast.Name("unpack"), [word]):
                self._lines.append(f"a = {ast.unparse(word)}")
                if signed:
                    sign = frozenset([self._temporary("sign", "a >> 31 & 1")])
                self._apply("unpack", None)
            case ast.Call(ast.Name("abs"), [x]):
                self._load(x, False)
            case ast.Call(ast.Name("sqrt"), [x]):
                sign = self._load(x)
                self._apply("sqrt", node, _either(sign))
            case ast.Call(ast.Name("cap" | "clamp" as name), [x, most]):
                y, sign = self._operand(most), self._load(x)
                self._apply(name, node, y.size, y.power, *[_either(sign)] * (name == "cap"))
            case ast.BinOp(left, ast.Add() | ast.Sub() | ast.Mult() | ast.Div() as op, right):
                sign = self._binary(node, left, op, right)
            case _:
                raise SourceError(f"`{ast.unparse(node)}` is not a float")
        return sign

    def _binary(self, node: ast.expr, left: ast.expr, op: Any, right: ast.expr) -> frozenset[str]:
        if isinstance(left, ast.Name) and isinstance(op, ast.Add | ast.Mult):
            left, right = right, left  # which saves putting the right aside
        y, sign = self._operand(right), self._load(left)
        differ = sign ^ y.sign
        if isinstance(op, ast.Mult | ast.Div):
            self._apply("divide" if isinstance(op, ast.Div) else "multiply", node, y.size, y.power)
            return differ
        opposed = differ ^ _MINUS if isinstance(op, ast.Sub) else differ
        if not opposed:
            self._apply("add", node, y.size, y.power, "0", "0")
            return sign
        self._lines.append(f"opposed = {_either(opposed)}")
        result = self._temporary("sign", _either(sign))
        self._apply("add", node, y.size, y.power, result, "opposed")
        return frozenset([result])

    def _operand(self, node: ast.expr) -> _Float:
        if isinstance(node, ast.Name) and node.id in self._floats:
            return self._floats[node.id]
        sign = self._load(node)
        self._temporaries += 1
        return self._keep(f"aside{self._temporaries}", sign)

    def _keep(self, name: str, sign: frozenset[str]) -> _Float:
        self._lines += [f"{name}_size = a", f"{name}_power = b"]
        return _Float(f"{name}_size", f"{name}_power", sign)

    def _temporary(self, kind: str, value: str) -> str:
        self._temporaries += 1
        self._lines.append(f"{kind}{self._temporaries} = {value}")
        return f"{kind}{self._temporaries}"

    def _apply(self, operation: str, result: ast.expr | None, *arguments: str) -> None:
        if result:
            self._lines.append(f"# {ast.unparse(result)}")
        parsed = [ast.parse(text, mode="eval").body for text in ("a", "b", *arguments)]
        for node in self._operations.expand(operation, parsed):
            self._lines += ast.unparse(node).splitlines()
