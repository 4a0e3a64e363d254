import os
import re

import pytest
import soundfile
from click.testing import CliRunner
from memlnaut_tools.cli import main
from PIL import Image


@pytest.mark.long
def test_the_demo_trains_teaches_and_leaves_nothing_behind(tmp_path, monkeypatch):
    monkeypatch.setenv("MEMLNAUT_VIRTUAL_FLASH", str(tmp_path / "own"))
    monkeypatch.chdir(tmp_path)
    result = CliRunner().invoke(main, ["demo", "--screen", "screen.png", "--sound", "a.wav"])
    assert result.exit_code == 0, result.output
    rows = re.findall(r"^(?:top|bottom) \w+ +(\S{16}) +\S{16} +(\d+)$", result.output, re.M)
    assert len({sound for sound, _ in rows}) == 4
    assert all(int(worst) <= 4 for _, worst in rows)
    assert result.output.endswith("memlnaut studio --port virtual\n")
    assert sorted(os.listdir(tmp_path)) == ["a.wav", "screen.png"]
    sound, rate = soundfile.read("a.wav")
    assert len(sound) > 10 * rate and 0.3 < abs(sound).max() < 1
    assert os.environ["MEMLNAUT_VIRTUAL_FLASH"] == str(tmp_path / "own")
    with Image.open("screen.png") as picture:
        assert picture.size == (320, 240)
