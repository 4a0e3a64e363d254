"""Finds real MicroPython for the tests. Run as a script, it installs one where none is found."""

import os
import shutil
import subprocess
from functools import cache
from pathlib import Path

import pytest

PREFIX = Path(__file__).resolve().parents[2] / ".micropython"
MISSING = "no MicroPython 1.28+ on the PATH, and micromamba, mamba or conda did not install one"
VIPER = "@micropython.viper\ndef probe() -> int:\n    return 1\nprobe()"


def _runs(binary, code):
    return subprocess.run([binary, "-c", code], capture_output=True).returncode == 0


@cache
def find():
    recent = "import sys; assert sys.implementation.version >= (1, 28)"
    for path in (None, PREFIX / "bin"):
        binary = shutil.which("micropython", path=path)
        if binary and _runs(binary, recent):
            return binary
    return None


def require():
    """The binary, or a skip that says why not. CI may not go without."""
    binary = find()
    if binary is None:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(MISSING)
    if not _runs(binary, "import micropython\n" + VIPER):
        pytest.skip("unix MicroPython has viper only on x86")
    return binary


def install():
    manager = next(filter(shutil.which, ("micromamba", "mamba", "conda")), None)
    if manager:
        channel = ["--override-channels", "-c", "conda-forge"]
        subprocess.run([manager, "create", "-qy", "-p", PREFIX, *channel, "micropython>=1.28"])
        find.cache_clear()


if __name__ == "__main__":
    if find() is None:
        install()
    print(f"MicroPython: {find() or MISSING}")
