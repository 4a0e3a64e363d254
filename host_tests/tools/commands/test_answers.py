"""Ordinary data from which training could give a wrong answer without a word."""

import json
import re
import shutil
from pathlib import Path

import numpy as np
import pytest
from command_line import refuse, succeed
from memlnaut_tools.formats.models import read_model
from memlnaut_tools.link.connection import connect
from memlnaut_tools.virtual import VirtualBoard

CASES = Path(__file__).parents[1] / "cases"


@pytest.fixture(autouse=True)
def in_a_scratch_folder(tmp_path, monkeypatch):
    shutil.copytree(CASES, tmp_path / "cases")
    monkeypatch.chdir(tmp_path / "cases")


@pytest.fixture
def train(board):
    return lambda line: succeed("train", *line.split(), "--out", "m.nisps", "--port", board.port)


def predict(line, model="m.nisps"):
    return float(succeed("predict", model, *line.split()))


@pytest.mark.parametrize("constant, others", [("500", "501 -9000"), ("0.5", "0 1")])
def test_a_constant_input_has_no_effect_wherever_the_model_goes(train, board, constant, others):
    data = Path("constant-input.csv")
    data.write_text(data.read_text().replace("500", constant))
    assert "will have no effect: z." in train("constant-input.csv --inputs 3 --epochs 20")
    train("constant-input.csv --inputs 3 --epochs 400 --resume")
    succeed("convert", "m.nisps", "m.json", "--fit")
    for model in ("m.nisps", "m.json"):
        answers = {predict(f"1 1 {z}", model) for z in (constant, *others.split())}
        assert len(answers) == 1 and answers.pop() == pytest.approx(800, abs=2)
    assert re.search("z .* no effect", succeed("push", "m.nisps", "--port", board.port))
    succeed("pull", "back.nisps", "--port", board.port)
    assert predict("1 1 0", "back.nisps") == predict("1 1 1", "back.nisps") > 0.99


def test_a_constant_input_has_no_effect_on_a_classifier(train):
    assert "no effect: c." in train("constant-input-classes.csv --label pose --epochs 50")
    answers = {succeed("predict", "m.nisps", 10, 900, c) for c in (0, 20, -5000)}
    assert len(answers) == 1 and answers.pop().startswith("right ")


def test_an_input_that_varies_only_in_the_rows_held_out_has_no_effect(train):
    Path("a.csv").write_text("take,x,z,y\n1,0,7,0\n1,2,7,4\n2,1,8,2\n2,3,8,6\n")
    train("a.csv --inputs 2 --validation 0.5 --epochs 5")
    assert predict("2 7") == predict("2 8")


def test_controllers_carry_the_file_s_values(train, virtual_flash):
    train("controller-values.csv --inputs 2")
    said = succeed("push", "m.nisps", "--port", "virtual:pico2")
    assert re.search(r"cc74 +CC 14, channel 1 +sent as the file's own .*route\(1, cc=74\)", said)
    assert re.search("volume .* always 100, sent as 100", said)
    playing = VirtualBoard("pico2", virtual_flash / "pico2")
    playing.boot()
    for x, y, *controllers in np.loadtxt("controller-values.csv", delimiter=",", skiprows=1):
        playing.panel.joystick(x, y)
        playing.run_ms(300)
        assert list(playing.synth.sound())[-3:] == controllers


def test_a_switch_and_a_wide_column_span_the_controller(train, board):
    Path("a.csv").write_text("x,on,ms,half\n0,0,0,20.5\n1,1,128,30\n")
    train("a.csv --inputs 1 --epochs 1")
    said = succeed("push", "m.nisps", "--port", board.port)
    assert re.findall(r"  (\S+ to \S+) is sent as 0 to 127", said) == [
        "0 to 1",
        "0 to 128",
        "20.5 to 30",
    ]


def test_noise_with_a_timestamp_scores_as_noise(train):
    said = train("noise-with-timestamp.csv --label gesture --validation 0.2 --patience 10")
    assert "leaving out column 1 ('timestamp')" in said and "Inputs: ax, ay." in said
    assert float(re.search(r"held-out examples: (\S+)%", said)[1]) < 60
    assert "othing was learnt" in said


def test_a_dead_network_is_told_with_what_to_try(train):
    said = train("line.csv --inputs 1 --hidden 3 --activation relu --seed 4 --epochs 600")
    assert "Nothing was learnt" in said and "--activation leaky_relu" in said
    assert "learnt" not in train("line.csv --inputs 1 --force")


def test_one_output_that_was_not_learnt_is_named(train):
    Path("a.csv").write_text("x,y,good,bad\n0,0,0,0\n0,1,1,1\n1,0,1,1\n1,1,2,0\n")
    said = train("a.csv --inputs 2 --hidden 0 --epochs 300")
    assert "Nothing was learnt for 'bad'" in said


def test_a_test_file_is_scored_and_changes_nothing(train, board):
    Path("test.csv").write_text("y;x\n11,5;0,5\n100;2,5\n")
    train("line.csv --inputs 1")
    alone = Path("m.nisps").read_bytes()
    said = train("line.csv --inputs 1 --test test.csv --force")
    assert Path("m.nisps").read_bytes() == alone
    error = np.sqrt(((predict("0.5") - 11.5) ** 2 + (predict("2.5") - 100) ** 2) / 2)
    for text in (said, succeed("score", "m.nisps", "test.csv")):
        printed = re.search(r"RMS error on the test examples: (\S+)", text)[1]
        assert float(printed) == pytest.approx(error, rel=1e-4)
    options = ["line.csv", "--inputs", 1, "--out", "n.nisps", "--port", "none", "--test"]
    assert "also to be trained on" in refuse("train", *options, "./line.csv")
    assert "no column 'x'" in refuse("train", *options, "tap.csv")


def test_files_with_no_header_are_read_as_in_training(train):
    Path("a.csv").write_text("1,0.1,5\n2,0.9,5.5\n1,0.2,6\n2,0.8,5\n")
    Path("b.csv").write_text("2.0,0.85,5\n1,0.15,5\n3,0.5,5\n")
    said = train("a.csv --label 1 --inputs 3,2 --epochs 100 --test b.csv")
    assert "test examples: 66.7% (2 of 3)" in said and "no class '3'" in said
    assert succeed("predict", "m.nisps", "--file", "b.csv").split()[:6:3] == ["2", "1"]


def test_a_file_for_each_class_trains_and_scores(train):
    assert "classes: 'tap', 'wave'" in train("wave.csv tap.csv --epochs 30")
    assert "100.0% (4 of 4)" in succeed("score", "m.nisps", "tap.csv", "wave.csv")
    Path("tap.csv").rename("unknown.csv")
    assert "choose the column with --label" in refuse("score", "m.nisps", "unknown.csv")


def test_too_many_examples_for_any_board_are_refused_without_one():
    Path("a.csv").write_text("0.5,1,2,3,4,5,6,7,8,9\n" * 27_000)
    said = refuse("train", "a.csv", "--inputs", 2, "--out", "m.nisps", "--port", "none")
    assert "27000 examples are too many" in said


def test_a_model_of_the_first_release_predicts_resumes_and_plays(train, board):
    """It took `take` for an input, and held out single rows. The figures are that release's."""
    assert predict("1 0.3 0.5", "released.nisps") == pytest.approx(56.43467, rel=1e-6)
    said = train("released.csv --inputs 3 --epochs 40 --resume released.nisps")
    assert "Inputs: take, x, fixed." in said and "recordings" not in said
    assert predict("1 0.3 0.5") == predict("1 0.3 0") == pytest.approx(67.31012, rel=1e-5)
    train("released.csv --inputs 3 --epochs 41 --resume")
    assert "is sent as 0 to 127" in succeed("push", "released.nisps", "--port", board.port)


def test_likes_of_another_shape_are_refused_with_the_cure(board):
    with connect(board.port, soft_reset=False) as link:
        link.run("new(2, 6)")
    assert "new(3, 5)" in refuse("push", "likes-3-by-5.csv", "--port", board.port)
    with connect(board.port, soft_reset=False) as link:
        link.run("new(3, 5)")
    assert "3 inputs, 5 outputs, 2 likes" in succeed(
        "push", "likes-3-by-5.csv", "--port", board.port
    )


def test_the_names_of_pushed_likes_come_back(board):
    with connect(board.port, soft_reset=False) as link:
        link.run("new(2, 2)")
    Path("a.csv").write_text("tilt,roll,cutoff,=drive\n0.25,0.5,0.75,1\n")
    assert re.search("cutoff +CC 14", succeed("push", "a.csv", "--port", board.port))
    for name in ("b.csv", "b.nisps"):
        succeed("pull", name, "--port", board.port)
    assert Path("b.csv").read_text().startswith('"tilt","roll","cutoff","\'=drive"')
    assert succeed("predict", "b.nisps", "--file", "b.csv", "--names").startswith(
        "cutoff =drive\n"
    )


def test_flucoma_s_classifier_predicts_and_becomes_ours():
    succeed("convert", "flucoma-classifier.json", "m.nisps")
    for model in ("flucoma-classifier.json", "m.nisps"):
        assert [succeed("predict", model, x).split()[0] for x in (0.9, 0.1)] == ["high", "low"]
    assert read_model(Path("m.nisps")).classes == ("low", "high")
    document = json.loads(Path("flucoma-classifier.json").read_text())
    document["labels"]["labels"].pop()
    Path("bad.json").write_text(json.dumps(document))
    assert "must name each of the 2 outputs" in refuse("predict", "bad.json", 0.9)
