"""The commands, on takes and on tunes."""

import random
import signal

import mido
import pytest
from command_line import invoke, refuse, succeed
from firmware_bench import booted
from memlnaut_tools.formats.models import read_model
from memlnaut_tools.link.connection import Link
from pty_board import PtyBoard
from showing import SHAPES, notes_on, show, wait_for_models

PORT = "--port", "virtual:pico2"
TAKES = "--label", "shape", "--take", "take"


@pytest.fixture(autouse=True)
def flash(tmp_path, monkeypatch):
    monkeypatch.setenv("MEMLNAUT_VIRTUAL_FLASH", str(tmp_path / "flash"))
    monkeypatch.chdir(tmp_path)
    (tmp_path / "tunes.txt").write_text(
        "60 62 64 65 67 65 64 62 " * 6 + "\n" + "67 65 64 62 60 62 " * 5
    )
    write_takes(tmp_path / "takes.csv", 4, 1)
    return tmp_path / "flash" / "pico2"


def write_takes(path, count, seed):
    """In a sensor's units."""
    dice, lines = random.Random(seed), ["take,shape,across,up"]
    for take, name in enumerate([*SHAPES] * count):
        frames, size = dice.randint(20, 40), dice.uniform(150, 250)
        for x, y in (SHAPES[name](n / frames) for n in range(frames + 1)):
            across, up = (round(size * value + dice.gauss(0, 4)) for value in (x, y))
            lines.append(f"{take},{name},{across},{up}")
    path.write_text("\n".join(lines))


def weights(path):
    return read_model(path).net.get_weights()


def playing(flash):
    bench = booted("pico2", flash)
    wait_for_models(bench)
    return bench


def test_takes_are_trained_on_scored_named_and_played(tmp_path, flash):
    write_takes(tmp_path / "test.csv", 2, 2)
    told = succeed(
        "train",
        "takes.csv",
        *TAKES,
        "--steps",
        300,
        "--test",
        "test.csv",
        "--out",
        "m.nisps",
        *PORT,
    )
    assert "Accuracy on the test examples: 100.0% (6 of 6)" in told
    assert "100.0% (6 of 6)" in succeed("score", "m.nisps", "test.csv")
    record = read_model(tmp_path / "m.nisps").metadata["trained"]
    assert (record["backend"], record["scores"]["test accuracy"]) == ("fpu", 1)
    (tmp_path / "more.csv").write_text(
        (tmp_path / "test.csv").read_text() + "\n9,,5,5\n9,,5,5".replace(",,", ",x,")
    )
    for options, last in (((), ["-"]), (("--always",), list(SHAPES))):
        labels = [
            line.split()[0]
            for line in succeed("predict", "m.nisps", "--file", "more.csv", *options).splitlines()
        ]
        assert labels[:6] == [*SHAPES] * 2 and labels[6] in last
    assert "whole takes" in refuse("predict", "m.nisps", 1, 2)
    assert "other than dense" in refuse("convert", "m.nisps", "m.json")

    assert "recognises 'circle', 'cross', 'zigzag'" in succeed(
        "push", "m.nisps", "--slot", "a", *PORT
    )
    succeed("pull", "song.nisps", *PORT)
    succeed("push", "song.nisps", "--port", "virtual:memlnaut")
    bench = playing(flash.with_name("memlnaut"))
    show(bench, "zigzag", 1)
    assert [note.note for note in notes_on(bench)] == [62]
    assert "'cross': 4 takes" in bench.say("gestures()")
    assert "parts" not in bench.instrument.mapper.metadata
    assert "for an RP2350" in refuse("push", "m.nisps", "--port", "virtual:pico")


def test_a_pushed_dense_classifier_plays_as_the_stick_crosses_over(tmp_path, flash):
    rows = [
        f"{x},{y},{'left' if x < 500 else 'right'}" for x in (0, 200, 800, 1000) for y in (0, 9)
    ]
    (tmp_path / "sides.csv").write_text("x,y,side\n" + "\n".join(rows))
    succeed("train", "sides.csv", "--label", "side", "--epochs", 100, "--out", "m.nisps", *PORT)
    succeed("push", "m.nisps", *PORT)
    bench = playing(flash)
    bench.panel.joystick(0.3, 0.5)
    bench.run_ms(200)
    bench.synth.messages.clear()
    for x in (0.7, 0.75, 0.3, 0.25):
        bench.panel.joystick(x, 0.5)
        bench.run_ms(200)
    assert [note.note for note in notes_on(bench)] == [61, 60]


def test_tunes_are_learnt_scored_continued_and_played(tmp_path, flash):
    succeed(
        "train", "tunes.txt", "--model", "generator", "--steps", 100, "--out", "m.nisps", *PORT
    )
    assert float(succeed("score", "m.nisps", "tunes.txt").split()[4]) < 0.5
    assert succeed("predict", "m.nisps", 60, 62, 64).split()[0] == "65"
    tune = "--notes", 5, "--temperature", 0, "--after", "60 62 64"
    assert succeed("generate", "m.nisps", *tune) == "65 67 65 64 62\n"
    succeed("generate", "m.nisps", *tune, "--out", "new.mid", "--tempo", 60)
    file = mido.MidiFile(tmp_path / "new.mid")
    assert [m.note for m in file if m.type == "note_on"] == [65, 67, 65, 64, 62]
    assert file.length == pytest.approx(2.5)
    wild = [succeed("generate", "m.nisps", "--temperature", 3, "--seed", n) for n in (1, 1, 2)]
    assert wild[0] == wild[1] != wild[2]
    assert "exists" in refuse("generate", "m.nisps", "--out", "new.mid")
    (tmp_path / "other.txt").write_text("60 62\n60 61 62\n")
    assert "other.txt, line 2: the model does not know the token '61'" in refuse(
        "score", "m.nisps", "other.txt"
    )
    assert "generator of" in succeed("train", "new.mid", "--steps", 1, "--out", "n.nisps", *PORT)
    succeed("push", "m.nisps", *PORT)
    bench = playing(flash)
    bench.execute("answer(4)")
    bench.run_ms(2200)
    assert len(notes_on(bench)) == 8


@pytest.mark.parametrize(
    "data",
    [("tunes.txt", "--model", "generator"), ("takes.csv", *TAKES, "--model", "gru")],
    ids=["tunes", "takes"],
)
def test_stopping_and_resuming_elsewhere_gives_the_same_bits(data, tmp_path, micropython):
    data = *data, "--hidden", 4
    succeed("train", *data, "--steps", 9, "--out", "whole.nisps", *PORT)
    with PtyBoard(micropython, tmp_path / "real") as real:
        assert "viper" in succeed(
            "train", *data, "--steps", 4, "--out", "m.nisps", "--port", real.port
        )
        assert [path.name for path in real.root.iterdir()] == ["lib"]
    resume = "train", *data, "--out", "m.nisps", "--resume", *PORT
    assert "trained with --seed 1" in refuse(*resume, "--seed", 2)
    assert "4 steps already" in refuse(*resume, "--steps", 4)
    succeed(*resume, "--steps", 9)
    assert weights(tmp_path / "m.nisps") == weights(tmp_path / "whole.nisps")
    path, text = tmp_path / data[0], (tmp_path / data[0]).read_text()
    for added, cause in ((" 60", "data has changed"), (" 61", "tokens have changed")):
        path.write_text(text + added if path.suffix == ".txt" else text + "1")
        assert (cause if path.suffix == ".txt" else "other takes") in refuse(*resume)


def test_ctrl_c_keeps_a_model_that_resumes(tmp_path, monkeypatch):
    call = Link.call

    def interrupting(link, function, *arguments, **options):
        if function == "in_time.advance":
            signal.raise_signal(signal.SIGINT)
        return call(link, function, *arguments, **options)

    command = "train", "takes.csv", *TAKES, "--steps", 70, *PORT, "--out"
    succeed(*command, "whole.nisps")
    with monkeypatch.context() as patch:
        patch.setattr(Link, "call", interrupting)
        assert invoke(*command, "m.nisps").exit_code == 130
    succeed(*command, "m.nisps", "--resume")
    assert weights(tmp_path / "m.nisps") == weights(tmp_path / "whole.nisps")


def test_validation_keeps_the_best_epoch():
    told = succeed(
        "train",
        "takes.csv",
        *TAKES,
        "--epochs",
        6,
        "--validation",
        0.25,
        "--out",
        "m.nisps",
        *PORT,
    )
    assert "9 takes (3 more held out)" in told and "Ran 12 steps. Kept the best" in told


def test_takes_too_many_for_the_heap_stay_on_the_flash_and_a_model_too_big_is_refused(
    tmp_path, micropython
):
    write_takes(tmp_path / "many.csv", 300, 3)
    command = "train", "many.csv", *TAKES, "--steps", 2, "--hidden", 2, "--out"
    with PtyBoard(micropython, tmp_path / "small", heap="600K") as small:
        assert "stay on its flash" in succeed(*command, "flash.nisps", "--port", small.port)
        too_big = "train", "takes.csv", *TAKES, "--hidden", "90,90", "--out", "big.nisps"
        assert "too big to train" in refuse(*too_big, "--port", small.port)
    assert read_model(tmp_path / "flash.nisps").trainer.attempted == 2


def test_bad_requests_reach_no_board(tmp_path):
    (tmp_path / "one.csv").write_text("take,shape,x\n1,a,0\n1,a,1\n")
    (tmp_path / "column.txt").write_text("60\n62\n")
    for arguments, cause in (
        (("one.csv", *TAKES), "needs two classes"),
        (("takes.csv", *TAKES, "--warmup-steps", 1), "--warmup-steps is not for"),
        (("takes.csv", *TAKES, "--model", "dense"), "--take is not for"),
        (("takes.csv", "--model", "generator", "--label", "shape"), "no columns"),
        (("tunes.txt", "--model", "generator", "--optimizer", "sgd"), "adam only"),
        (("column.txt", "--model", "generator"), "whole tune on each line"),
    ):
        assert cause in refuse("train", *arguments, "--out", "m.nisps", "--port", "no such port")
