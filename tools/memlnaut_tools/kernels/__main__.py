"""Rewrites each generated module that is out of date."""

import sys

from . import generate, sources, target
from .constants import SourceError

try:
    for source in sources():
        text, file = generate(source), target(source)
        if not file.exists() or file.read_text(encoding="utf-8") != text:
            file.write_text(text, encoding="utf-8")
            print(f"Wrote {file}")
except SourceError as error:
    sys.exit(str(error))
