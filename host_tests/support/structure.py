"""Reads the project's modules for import circles, and for uses of each other's private names."""

import ast
from graphlib import CycleError, TopologicalSorter
from importlib.util import resolve_name

# Documented, in spite of the underscore: a namedtuple's, and those of sys.implementation.
PUBLIC = {"_thread", "_asdict", "_fields", "_make", "_replace", "_build", "_machine", "_mpy"}


class Module:
    def __init__(self, path, root):
        parts = path.relative_to(root).with_suffix("").parts
        self.path, self.tree = path, ast.parse(path.read_text("utf-8"))
        self.package = ".".join(parts[:-1])
        self.name = self.package if parts[-1] == "__init__" else ".".join(parts)
        self.own = set(_defined(self.tree))

    def imports(self):
        """The line and the dotted name of all that it imports, wherever the statement stands."""
        for node in ast.walk(self.tree):
            if isinstance(node, ast.Import):
                yield from ((node.lineno, alias.name) for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                source = resolve_name("." * node.level + (node.module or ""), self.package)
                yield from ((node.lineno, f"{source}.{alias.name}") for alias in node.names)

    def needs(self, modules):
        """The modules that it imports, with the packages around them that it is not in itself."""
        found = set()
        for _, name in self.imports():
            chain = [outer for outer in _outermost_first(name) if outer in modules]
            found |= set(chain[-1:]) | set(chain) - set(_outermost_first(self.name))
        return found - {self.name}


def read(*roots):
    found = (Module(path, root) for root in roots for path in sorted(root.rglob("*.py")))
    return {module.name: module for module in found}


def circles(modules):
    """Each as a list of names. Where circles share an import, mending one may bare another."""
    graph, found = {name: module.needs(modules) for name, module in modules.items()}, []
    while True:
        try:
            TopologicalSorter(graph).prepare()
            return found
        except CycleError as error:
            circle = error.args[1][::-1]
            found.append(circle)
            graph[circle[0]].remove(circle[1])


def trespasses(module, modules):
    """The line and the name of each use of a private name that is not the module's own."""
    for line, name in module.imports():
        yield from ((line, part) for part in name.split(".") if _is_private(part))
    # Without types, `other._x` could be either's when an imported module has an `_x` as well.
    theirs = set().union(*(modules[name].own for name in module.needs(modules)))
    for node in ast.walk(module.tree):
        match node:
            case ast.Attribute(subject, name) | ast.Call(
                ast.Name("getattr" | "setattr" | "hasattr"), [subject, ast.Constant(str(name)), *_]
            ) if _is_private(name):
                if name not in module.own or name in theirs and not _is_self(subject):
                    yield node.lineno, name


def _defined(tree):
    for node in ast.walk(tree):
        match node:
            case ast.FunctionDef(name) | ast.AsyncFunctionDef(name) | ast.ClassDef(name):
                yield name
            case ast.Name(name, ast.Store()):
                yield name
            case ast.Attribute(subject, name, ast.Store()) if _is_self(subject):
                yield name


def _is_self(node):
    return isinstance(node, ast.Name) and node.id in ("self", "cls")


def _is_private(name):
    return name.startswith("_") and not name.endswith("__") and name not in PUBLIC


def _outermost_first(name):
    parts = name.split(".")
    return [".".join(parts[:end]) for end in range(1, len(parts) + 1)]
