"""mpy-cross, which turns device source into the machine code a chip runs."""

import subprocess
import tempfile
from functools import cache
from pathlib import Path

import mpy_cross


@cache
def compile_source(source: str, name: str, arch: str) -> bytes:
    """The .mpy file for `source`. `name` is what tracebacks on the board will show."""
    with tempfile.TemporaryDirectory() as folder:
        given, made = Path(folder, "module.py"), Path(folder, "module.mpy")
        given.write_text(source, encoding="utf-8")
        process = mpy_cross.run(
            f"-march={arch}", "-s", name, "-o", made, given, stderr=subprocess.PIPE, text=True
        )
        _, complaint = process.communicate()
        if process.returncode:
            raise SyntaxError(complaint.strip())
        return made.read_bytes()
