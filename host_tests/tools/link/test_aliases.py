"""Deployed modules have short names for their private variables, and none for types."""

import ast

from memlnaut_tools.link.aliases import with_aliases
from memlnaut_tools.paths import FIRMWARE, LIB
from real_pico import deployed_files

PATHS = sorted([*(LIB / "nisps").rglob("*.py"), *(FIRMWARE / "memlnaut").rglob("*.py")])


def test_only_private_names_change_and_no_two_of_a_module_become_one():
    changed = 0
    for path in PATHS:
        source, aliases = path.read_text("utf-8"), {}
        trees = ast.parse(source), ast.parse(with_aliases(path, source))
        docstrings = {id(n.value) for n in ast.walk(trees[0]) if isinstance(n, ast.Expr)}
        for old, new in zip(*map(ast.walk, trees), strict=True):
            assert getattr(old, "lineno", 0) == getattr(new, "lineno", 0)
            if isinstance(old, ast.Constant) and id(old) not in docstrings:
                assert old.value == new.value, path
            for field in ("id", "attr", "arg", "name"):
                if isinstance(name := getattr(old, field, None), str):
                    assert aliases.setdefault(name, getattr(new, field)) == getattr(new, field)
        assert len(set(aliases.values())) == len(aliases), path
        changed += sum(name != alias for name, alias in aliases.items())
    assert changed > 300


def test_a_subclass_keeps_its_names_apart_from_its_base_s():
    base, subclass = (FIRMWARE / "memlnaut" / name for name in ("outbox.py", "midi.py"))
    assert (
        with_aliases(base, "self._parts") == with_aliases(subclass, "self._parts") != "self._parts"
    )
    assert with_aliases(subclass, "self._state") != with_aliases(base, "self._parts")


def test_what_only_mypy_reads_is_not_deployed():
    modules = [data for path, data in deployed_files().items() if path.endswith(".mpy")]
    assert len(modules) > 100
    assert not [data for data in modules if b"TYPE_CHECKING" in data or b"collections.abc" in data]
