"""Rewrites each generated module, and each compiled engine, that is out of date."""

import sys

from ..constants import SourceError
from ..engines.source import shipped_files
from . import generate, sources, target

failures = []
for source in sources():
    try:
        text, file = generate(source), target(source)
    except SourceError as error:  # the viper can still be made without an assembler
        failures.append(f"{source.name} was not generated: {error}")
        continue
    if not file.exists() or file.read_text(encoding="utf-8") != text:
        file.write_text(text, encoding="utf-8")
        print(f"Wrote {file}")
for file, data in shipped_files().items():
    if not file.exists() or file.read_bytes() != data:
        file.write_bytes(data)
        print(f"Wrote {file}")
sys.exit("\n".join(failures) or None)
