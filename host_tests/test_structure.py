"""Imports make no circles, and no module uses another's private names."""

from pathlib import Path

import pytest
import structure

ROOT = Path(__file__).parents[1]
TREES = ("lib", "firmware", "tools")


@pytest.fixture(scope="module")
def modules():
    return structure.read(*(ROOT / tree for tree in TREES))


each_tree = pytest.mark.parametrize("tree", TREES)


@each_tree
def test_imports_make_no_circles(modules, tree):
    found = [
        " -> ".join(circle)
        for circle in structure.circles(modules)
        if any(modules[name].path.is_relative_to(ROOT / tree) for name in circle)
    ]
    assert not found, "\n".join(found)


@each_tree
def test_no_module_uses_anothers_private_names(modules, tree):
    found = [
        f"{module.path.relative_to(ROOT)}:{line}: {name}"
        for module in modules.values()
        if module.path.is_relative_to(ROOT / tree)
        for line, name in sorted(structure.trespasses(module, modules))
    ]
    assert not found, "\n".join(found)


def package(folder, **sources):
    (folder / "p").mkdir()
    for name, source in ({"__init__": ""} | sources).items():
        (folder / "p" / f"{name}.py").write_text(source)
    return structure.read(folder)


@pytest.mark.parametrize(
    "source, is_circle",
    [
        ("from .a import thing", True),
        ("def f(): import p.a", True),
        ("if TYPE_CHECKING: from . import a", True),
        ("from . import thing", True),
        ("from . import c", False),
    ],
)
def test_a_circle_is_seen_however_it_is_written(tmp_path, source, is_circle):
    found = package(tmp_path, __init__="from .a import thing", a="from . import b", b=source, c="")
    assert bool(structure.circles(found)) == is_circle


@pytest.mark.parametrize(
    "source, trespasses",
    [
        ("from .a import _x", True),
        ("other._x = 1", True),
        ("getattr(other, '_x')", True),
        ("def f(self): return self._x", True),
        ("import p.a\ndef f(self, other): self._x = other._x", True),
        ("def f(self, other): self._y = other._y", False),
        ("import p.a\ndef f(self): self._x = self._x.__name__", False),
    ],
)
def test_a_private_name_is_seen_however_it_is_used(tmp_path, source, trespasses):
    found = package(tmp_path, a="_x = 1", b=source)
    assert any(structure.trespasses(found["p.b"], found)) == trespasses
