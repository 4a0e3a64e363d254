"""Writes package.json, mip's list of the library's files. Run it after adding or removing one."""

import json
import tomllib
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


def text():
    version = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["version"]
    files = sorted(path.relative_to(ROOT / "lib").as_posix() for path in ROOT.glob("lib/**/*.py"))
    urls = ",\n".join(f"    {json.dumps([file, f'lib/{file}'])}" for file in files)
    return f'{{\n  "version": "{version}",\n  "urls": [\n{urls}\n  ]\n}}\n'


if __name__ == "__main__":
    (ROOT / "package.json").write_text(text())
