"""mpy-cross, which turns device source into the machine code a chip runs."""

import subprocess
import tempfile
from functools import cache
from pathlib import Path

import mpy_cross


@cache
def compile_source(source: str, name: str, arch: str, with_lines: bool = True) -> bytes:
    """The .mpy file for `source`. `name` is its path under the board's /lib, or its module."""
    # Tracebacks show this. As the module's own name, it costs the board no further string.
    name = name.removesuffix(".py").removesuffix("/__init__").replace("/", ".")
    with tempfile.TemporaryDirectory() as folder:
        given, made = Path(folder, "module.py"), Path(folder, "module.mpy")
        given.write_text(source, encoding="utf-8")
        options = f"-march={arch}", f"-O{0 if with_lines else 3}", "-s", name, "-o", made
        process = mpy_cross.run(*options, given, stderr=subprocess.PIPE, text=True)
        _, complaint = process.communicate()
        if process.returncode:
            raise SyntaxError(complaint.strip())
        return made.read_bytes()
