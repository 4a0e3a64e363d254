import os
import re

from click.testing import CliRunner
from memlnaut_tools.cli import main
from PIL import Image


def test_the_demo_trains_teaches_and_leaves_nothing_behind(tmp_path, monkeypatch):
    monkeypatch.setenv("MEMLNAUT_VIRTUAL_FLASH", str(tmp_path / "own"))
    monkeypatch.chdir(tmp_path)
    result = CliRunner().invoke(main, ["demo", "--screen", "screen.png"])
    assert result.exit_code == 0, result.output
    rows = re.findall(r"^(?:top|bottom) \w+ +(\S{16}) +\S{16} +(\d+)$", result.output, re.M)
    assert len({sound for sound, _ in rows}) == 4
    assert all(int(worst) <= 4 for _, worst in rows)
    assert result.output.endswith("memlnaut repl --port virtual\n")
    assert os.listdir(tmp_path) == ["screen.png"]
    assert os.environ["MEMLNAUT_VIRTUAL_FLASH"] == str(tmp_path / "own")
    with Image.open("screen.png") as picture:
        assert picture.size == (320, 240)
