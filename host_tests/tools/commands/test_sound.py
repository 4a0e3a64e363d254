"""`render`, and `push` with an engine."""

import io
from pathlib import Path

import numpy as np
import pytest
import soundfile
from click.testing import CliRunner
from command_line import invoke, on_board, refuse, succeed
from listening_in import cents, decibels, hz_of, pitch_of
from memlnaut_tools.cli import main

PAFSYNTH = Path(__file__).parents[1] / "formats" / "models" / "pafsynth.bin"
HUM = """# é
def play(p):
    note = p.note()
    return p.sine(p.phase(note.hz)) * p.envelope(note, 2, 2, 1, 20) * p.parameter("=é", 0.4, 0.5)
"""
WIRE = "def play(p): return p.input('left'), p.input('right')"


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("hum.py").write_text(HUM, "utf-8")
    Path("wire.py").write_text(WIRE)


def rendered(*options):
    succeed("render", *options, "--out", "out.wav", "--force")
    sound, rate = soundfile.read("out.wav")
    assert rate == 48_828
    return sound


def test_a_note_is_rendered_in_tune_for_as_long_as_it_is_held():
    sound = rendered("--engine", "hum.py", "--seconds", 0.6, "--note", 64, "--hold", 0.4)[:, 0]
    assert len(sound) == round(0.6 * 48_828.125)
    assert abs(cents(pitch_of(sound[:19_000], hz_of(64)), hz_of(64))) < 2
    assert decibels(sound[:19_000]) > -20 and np.abs(sound[-3000:]).max() < 1e-3


def test_a_mapping_plays_its_own_engine_and_the_same_each_time():
    here, again, there = (
        rendered(PAFSYNTH, "--seconds", 0.2, "--at", place) for place in ("0,1", "0,1,0.5", "1,0")
    )
    assert (here == again).all() and decibels(here - there) > decibels(here) - 6 > -40


def test_an_input_of_any_rate_comes_out_at_its_own_pitch():
    tone = 0.4 * np.sin(2 * np.pi * 440 * np.arange(6_000) / 22_050)
    soundfile.write("in.flac", np.stack([tone, 0 * tone], 1), 22_050)
    left, right = rendered("--engine", "wire.py", "--input", "in.flac", "--seconds", 0.25).T
    assert pitch_of(left, 440) == pytest.approx(440, abs=0.3) and not right.any()
    assert np.abs(left).max() == pytest.approx(0.4, abs=0.02)
    told = succeed("render", "--engine", "space", "--seconds", 0.05, "--out", "none.wav")
    assert "silent" in told and "--input" in told


def test_what_render_cannot_do_is_one_line_and_writes_nothing():
    Path("text.wav").write_text("hello")
    soundfile.write("six.wav", np.zeros((9, 6)), 48_000)
    soundfile.write("nan.wav", np.full(9, np.nan), 48_000, "FLOAT")
    soundfile.write("empty.wav", np.zeros(0), 48_000)
    for options, complaint in [
        (["--engine", "pfa"], "only paf, fm, space"),
        (["--engine", "gone.py"], "cannot read gone.py"),
        (["--input", "text.wav"], "not a sound file"),
        (["--input", "six.wav"], "6 channels"),
        (["--input", "nan.wav"], "not numbers"),
        (["--input", "empty.wav"], "no sound in it"),
        (["--at", "0,0,0,0"], "has 3 inputs"),
        (["hum.py"], "not a model"),
    ]:
        assert complaint in refuse("render", *options, "--out", "out.wav")
    for options in (["--at", "2,0"], ["--at", "nan"], ["--seconds", "nan"], ["--seconds", 1e9]):
        assert invoke("render", *options, "--out", "out.wav").exit_code == 2
    assert not Path("out.wav").exists() and "exists" in refuse("render", "--out", "hum.py")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_pushed_engine_plays_and_is_there_for_any_song(encoding):
    Path("Hum.py").write_text(HUM, encoding, newline="\r\n")
    assert "'hum': 1 parameter" in succeed("push", "Hum.py", "--port", "virtual")
    script = "panel.wait(600); panel.record(0.3, 'a.wav'); route(1); engine('?')"
    result = invoke_repl(script)
    assert "'=é'" in result and "['paf', 'fm', 'space', 'hum']" in result
    assert pitch_of(soundfile.read("a.wav")[0][:, 0], 110) == pytest.approx(110, abs=0.5)


def invoke_repl(script):
    result = CliRunner().invoke(main, ["repl", "--port", "virtual"], io.BytesIO(script.encode()))
    assert result.exit_code == 0, result.output
    return result.output


def test_what_push_refuses_leaves_the_engine_that_was_playing():
    push = "push", "--port", "virtual:pico2"
    succeed(*push, "hum.py")
    Path("other.py").write_text(HUM.replace("0.4", "0.1"), "utf-8")
    assert "--force" in refuse(*push, "other.py", "--slot", "hum")
    assert "comes with the instrument" in refuse(*push, "other.py", "--slot", "paf")
    assert "will not do" in refuse(*push, "other.py", "--slot", "../main")
    assert "this board has none" in refuse(*push, "wire.py", "--slot", "hum", "--force")
    assert on_board("virtual:pico2", "engine(), engine('?')[3:]") == ("hum", ["hum"])
    assert "takes an RP2350" in refuse("push", "hum.py", "--port", "virtual:pico")


def test_a_build_that_cannot_run_the_render_loop_says_so(board):
    assert "Arm build" in refuse("push", "hum.py", "--port", board.port)
    assert on_board(board.port, "engine(), host.running()") == (None, True)


def test_a_fresh_memlnaut_takes_likes_with_the_old_columns_and_songs_keep_their_engine():
    header = ["x1", "x2", "x3", *(f"y{number}" for number in range(1, 17))]
    Path("likes.csv").write_text(",".join(header) + "\n" + ",".join(["0.25"] * 19) + "\n")
    succeed("push", "likes.csv", "--port", "virtual")
    succeed("pull", "song.nisps", "--port", "virtual")
    succeed("pull", "again.csv", "--port", "virtual")
    assert '"x3","ratio 1","depth 1"' in Path("again.csv").read_text("utf-8-sig")
    succeed("push", "song.nisps", "--port", "virtual:pico2")
    assert on_board("virtual:pico2", "engine(), likes()") == ("fm", [[0.25] * 3])
