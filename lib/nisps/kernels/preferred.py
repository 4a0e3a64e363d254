# `memlnaut deploy --backend NAME` replaces this file. None picks the fastest for the chip.
BACKEND: str | None = None
