"""Models that come from a board as bytes."""

import tempfile
from pathlib import Path
from typing import Any

from memlnaut_tools.errors import CommandError
from memlnaut_tools.shim import library


def unpack(data: bytes) -> Any:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "model.nisps")
        path.write_bytes(data)
        try:
            return library().load(str(path))
        except ValueError as error:
            raise CommandError(str(error).replace(str(path), "the board's file")) from None
