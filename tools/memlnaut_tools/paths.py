"""Where the device code is: in the checkout, or inside an installed package."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent
_ROOT = _PACKAGE / "device" if (_PACKAGE / "device").is_dir() else _PACKAGE.parents[1]

LIB = _ROOT / "lib"
FIRMWARE = _ROOT / "firmware"
BOARDS = _ROOT / "boards"
SHIPPED_CHARTS = FIRMWARE / "memlnaut" / "charts"
ENGINES = FIRMWARE / "memlnaut" / "sound" / "engines"
