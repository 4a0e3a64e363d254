"""flash-1 is what release 0.1.0 wrote on a Pico 2, and what that release then played."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from firmware_bench import booted

KEPT = Path(__file__).parent / "flash-1"


def test_a_version_1_flash_opens_whole_and_takes_gestures(tmp_path):
    expected = json.loads((KEPT / "expected.json").read_text())
    bench = booted("pico2", shutil.copytree(KEPT / "flash", tmp_path / "flash"))
    assert bench.say("route()") == expected.pop("routes")
    assert bench.evaluate("source(), pedal()") == ("typed", True)
    assert bench.evaluate("slots(), copies()") == (["pad é"], ["unsaved-1"])

    def check(name):
        mapper, was = bench.instrument.mapper, expected[name]
        assert [list(like) for like in mapper.likes()] == was["likes"]
        assert list(mapper.predict((0.5, 0.5))) == was["between"]
        assert (mapper.dislike_strength, mapper.capacity) == (was["strength"], 128)
        for place, sound in was["likes"]:
            assert np.array(mapper.predict(place)) == pytest.approx(sound, abs=1e-5)

    check("autosave")
    bench.like_at(0.5, 0.1)
    bench.run_ms(4000)
    bench.power_cycle()
    assert len(bench.likes()) == 4
    for name in ("pad é", "unsaved-1"):
        bench.execute(f"load({name!r})")
        check(name)
    assert bench.instrument.notices.all == []
