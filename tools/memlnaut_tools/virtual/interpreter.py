"""Where CPython must act as MicroPython's interpreter does: loops, echoes and tracebacks."""

import __future__

import ast
import traceback
from pathlib import Path
from types import CodeType

from memlnaut_tools.paths import FIRMWARE, LIB

BETWEEN_BYTECODES = "__between_bytecodes__"
ECHO = "__repl_print__"


def _call(name: str, *arguments: ast.expr) -> ast.Call:
    return ast.Call(ast.Name(name, ast.Load()), list(arguments), [])


class _Echo(ast.NodeTransformer):
    """Shows the value of each expression statement outside a function or class."""

    def visit_Expr(self, node: ast.Expr) -> ast.AST:
        node.value = _call(ECHO, node.value)
        return node

    def _leave(self, node: ast.AST) -> ast.AST:
        return node

    visit_FunctionDef = visit_AsyncFunctionDef = visit_ClassDef = _leave


def compile_typed(source: str, filename: str, echo: bool) -> CodeType:
    """Code whose loops let timers and Ctrl-C in at each turn, as a board's loops do."""
    tree = ast.parse(source, filename)
    if echo:
        tree = _Echo().visit(tree)
    for node in ast.walk(tree):
        if isinstance(node, ast.While | ast.For):
            node.body.insert(0, ast.copy_location(ast.Expr(_call(BETWEEN_BYTECODES)), node))
    ast.fix_missing_locations(tree)
    return compile(tree, filename, "exec", __future__.annotations.compiler_flag)


def format_exception(error: BaseException, flash: Path) -> str:
    """A traceback as a board prints it: device code only, under the names it has there."""
    lines = ["Traceback (most recent call last):"]
    for frame in traceback.extract_tb(error.__traceback__):
        file = Path(frame.filename)
        root = next((root for root in (flash, FIRMWARE, LIB) if file.is_relative_to(root)), None)
        if root or not file.is_absolute():
            name = file.relative_to(root).as_posix() if root else frame.filename
            lines.append(f'  File "{name}", line {frame.lineno}, in {frame.name}')
    kind = "ImportError" if isinstance(error, ImportError) else type(error).__name__
    return "\n".join([*lines, f"{kind}: {error}\n"])
