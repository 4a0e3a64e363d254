import re
import signal
import tempfile

import numpy as np
import pytest
from command_line import invoke, on_board, refuse, succeed, teach
from memlnaut_tools.formats.examples import EXAMPLES, read_examples
from memlnaut_tools.formats.models import read_model
from memlnaut_tools.link.connection import Link
from memlnaut_tools.training import session
from pty_board import PtyBoard

PAD = (EXAMPLES / "pad.csv", "--inputs", 2)


@pytest.fixture
def out(tmp_path):
    return tmp_path / "model.nisps"


def write_csv(path, header, rows):
    path.write_text("\n".join([header, *(",".join(map(str, row)) for row in rows)]), "utf-8")
    return path


def predictions(model, inputs):
    net = read_model(model)
    return np.array([list(net.predict(x)) for x in inputs.tolist()])


def during_slice(monkeypatch, number, action):
    """Does `action` as the board is asked for that slice of training."""
    call, slices = Link.call, []

    def counting(link, function, *arguments, **options):
        if function == "training.advance":
            slices.append(function)
            if len(slices) == number:
                action()
        return call(link, function, *arguments, **options)

    monkeypatch.setattr(Link, "call", counting)


def test_flucoma_is_fitted_to_the_same_bits_by_fpu_and_by_viper(
    micropython, shared_data, tmp_path
):
    pair = [shared_data / f"flucoma/help.reg.{side}.json" for side in ("input", "output")]
    fpu, viper = tmp_path / "fpu.nisps", tmp_path / "viper.nisps"
    assert "fpu kernels" in succeed("train", *pair, "--out", fpu, "--port", "virtual")
    with PtyBoard(micropython, tmp_path / "flash") as blank:
        assert "viper kernels" in succeed("train", *pair, "--out", viper, "--port", blank.port)
    assert fpu.read_bytes() == viper.read_bytes()
    examples = read_examples(*pair)
    assert np.mean((predictions(fpu, examples.inputs) - examples.outputs) ** 2) < 0.00245
    assert [path.name for path in blank.root.iterdir()] == ["lib"]


def test_every_back_end_gives_the_same_file(board, out):
    made = set()
    for where, kernels in (
        (["virtual"], "fpu"),
        (["virtual", "--backend", "viper"], "viper"),
        (["virtual:pico"], "rom"),
        ([board.port], "viper"),
    ):
        options = ["--epochs", 1, "--hidden", 2, "--out", out, "--force", "--port", *where]
        assert f"{kernels} kernels" in succeed("train", *PAD, *options)
        made.add(out.read_bytes())
    assert len(made) == 1


def test_the_defaults_fit_columns_in_any_range_and_report_in_their_units(board, tmp_path, out):
    a, b = np.random.default_rng(1).uniform(0, 1, (2, 60))
    inputs = [30_000 + 4095 * a, 0.5 + b / 1000, 7 + 0 * a]
    outputs = [110 * 2 ** (4 * a), -60 * a * b, 1e-5 * b, 440 + 0 * a]
    rows = np.column_stack(inputs + outputs)
    data = write_csv(tmp_path / "data.csv", "counts,narrow,fixed,hz,db,tiny,still", rows)
    said = succeed("train", data, "--inputs", 3, "--out", out, "--port", board.port)
    errors = np.sqrt(np.mean((predictions(out, rows[:, :3]) - rows[:, 3:]) ** 2, axis=0))
    assert (errors < 0.02 * np.maximum(np.ptp(rows[:, 3:], axis=0), [0, 0, 0, 1])).all()
    assert float(re.search(r"^hz .* (\S+)$", said, re.M)[1]) == pytest.approx(errors[0], rel=0.01)
    assert "loss by epoch" in said and "Inputs: counts, narrow, fixed." in said


@pytest.mark.parametrize("options", [[], ["--validation", 0.25, "--optimizer", "RMSProp"]])
def test_resuming_on_another_back_end_gives_the_bits_of_never_stopping(
    board, tmp_path, out, options
):
    whole, common = tmp_path / "whole.nisps", ["train", *PAD, "--rate", 0.05, *options]
    succeed(*common, "--epochs", 30, "--out", whole, "--port", board.port)
    succeed(*common, "--epochs", 13, "--out", out, "--port", board.port)
    assert out.read_bytes() != whole.read_bytes()
    succeed("train", *PAD, "--epochs", 30, "--out", out, "--port", "virtual", "--resume")
    assert out.read_bytes() == whole.read_bytes()


def test_ctrl_c_keeps_the_best_model_and_resume_finishes_it(board, tmp_path, out, monkeypatch):
    teach(board.port, (0.2, 0.2, 0.5))
    whole, common = tmp_path / "whole.nisps", ["train", *PAD, "--port", board.port]
    succeed(*common, "--epochs", 100, "--out", whole)
    during_slice(monkeypatch, 3, lambda: signal.raise_signal(signal.SIGINT))
    result = invoke(*common, "--epochs", 100, "--out", out)
    stopped, best = map(
        int, re.search(r"Stopped after (\d+) .* epoch (\d+)", result.output).groups()
    )
    assert result.exit_code == 130 and best <= stopped < 100
    assert read_model(out).epoch == best
    assert on_board(board.port, "host.running(), len(likes())") == (True, 1)
    finished = tmp_path / "finished.nisps"
    succeed(*common, "--resume", out, "--out", finished)
    assert finished.read_bytes() == whole.read_bytes()


def test_resume_refuses_what_would_not_go_on_from_there(board, tmp_path, out):
    common = ["--out", out, "--port", board.port]
    succeed("train", *PAD, *common, "--epochs", 3)
    before = out.read_bytes()
    common.append("--resume")
    assert "other examples" in refuse("train", PAD[0], "--inputs", 3, *common)
    assert "trained with --hidden 16,16" in refuse("train", *PAD, "--hidden", 8, *common)
    assert "has had 3 epochs" in refuse("train", *PAD, "--epochs", 3, *common)
    assert out.read_bytes() == before


def test_validation_stops_early_on_the_best_epoch(board, tmp_path, out):
    noise = write_csv(tmp_path / "noise.csv", "a,b,c,y", np.random.default_rng(2).random((40, 4)))
    options = ["--inputs", 3, "--validation", 0.3, "--patience", 15]
    said = succeed("train", noise, *options, "--out", out, "--port", board.port)
    stopped, best = map(int, re.search(r"after (\d+) epochs, as.*epoch (\d+)", said).groups())
    assert stopped == best + 15 and read_model(out).epoch == best
    assert "28 examples (12 more held out)" in said


def test_a_classifier_with_awkward_names(port, tmp_path, out):
    names = ["it's", "[bold]é🎹", "');raise SystemExit#\\"]
    rng = np.random.default_rng(3)
    rows = [
        (f'"{name}"', 5000 * index + rng.normal(0, 300), index % 2 + rng.normal(0, 0.1))
        for index, name in enumerate(names)
        for _ in range(10)
    ]
    data = write_csv(tmp_path / "data.csv", "Gesture,x,y", rows)
    options = ["--label", "gesture", "--validation", 0.2, "--epochs", 30]
    said = succeed("train", data, *options, "--out", out, "--port", port)
    assert "held-out examples: 100.0% (6 of 6)" in said
    assert re.search(r"^\[bold\]é🎹 +0 +2 +0$", said, re.M)
    assert [read_model(out).predict([5000 * index, index % 2])[0] for index in range(3)] == names


def test_too_many_examples_are_refused_unsent_with_a_number_that_fits(micropython, tmp_path, out):
    rows = np.random.default_rng(4).integers(0, 9, (6000, 40))
    header = ",".join(f"c{index}" for index in range(40))
    with PtyBoard(micropython, tmp_path / "flash", heap="400K") as small:
        options = [
            "--inputs",
            39,
            "--hidden",
            2,
            "--epochs",
            1,
            "--out",
            out,
            "--port",
            small.port,
        ]
        said = refuse("train", write_csv(tmp_path / "big.csv", header, rows), *options)
        assert small.received < rows.size * 4 // 2 and not out.exists()
        fits = int(
            re.search(r"6000 examples are too many for the board: (\d+) would fit", said)[1]
        )
        assert fits * 40 * 4 > 200_000  # half the heap, which a fragmented one cannot give
        succeed("train", write_csv(tmp_path / "less.csv", header, rows[:fits]), *options)


def test_too_big_a_network_is_refused(out):
    said = refuse("train", *PAD, "--hidden", "900,900", "--out", out, "--port", "virtual")
    assert "2-900-900-6 network takes about" in said and "smaller --hidden" in said


def test_no_file_is_overwritten_unasked(tmp_path, out):
    out.write_text("mine")
    nowhere = ["--port", tmp_path / "no-port"]
    assert "--force" in refuse("train", *PAD, "--out", out, *nowhere)
    assert "file of examples" in refuse("train", out, "--out", out, "--force", *nowhere)
    assert "not a model" in refuse("train", *PAD, "--out", out, *nowhere, "--resume")
    assert out.read_text() == "mine"


@pytest.mark.parametrize(
    "option", ["--hidden=8,x", "--hidden=8,0", "--rate=nan", "--rate=0", "--validation=20"]
)
def test_a_bad_option_is_named(tmp_path, out, option):
    result = invoke("train", *PAD, option, "--out", out, "--port", tmp_path / "no-port")
    assert result.exit_code == 2 and option.partition("=")[0] in result.stderr


def test_a_rate_that_overflows_writes_no_model(board, out):
    options = ["--optimizer", "sgd", "--rate", 1e30, "--out", out, "--port", board.port]
    assert "use a lower one" in refuse("train", *PAD, *options)
    assert not out.exists() and on_board(board.port, "host.running()")


@pytest.mark.parametrize("moment", ["sending", "training", "fetching"])
def test_a_cut_link_loses_neither_the_old_model_nor_the_likes(board, out, monkeypatch, moment):
    teach(board.port, (0.2, 0.2, 0.5))
    out.write_text("old")
    command = ["train", *PAD, "--epochs", 10, "--out", out, "--force", "--port", board.port]
    if moment == "sending":
        board.cut_after(16_000)
    elif moment == "training":
        during_slice(monkeypatch, 1, lambda: board.cut_reply_after(10))
    else:
        during_slice(monkeypatch, 1, lambda: board.cut_reply_after(4000))
    assert "Lost the link" in refuse(*command)
    assert out.read_text() == "old"
    board.plug_in()
    succeed(*command)
    assert on_board(board.port, "host.running(), len(likes())") == (True, 1)


@pytest.mark.parametrize("mishap", ["cable", "second Ctrl-C"])
def test_a_run_that_is_cut_short_resumes_from_its_checkpoint(board, out, monkeypatch, mishap):
    def interrupt_twice():
        signal.raise_signal(signal.SIGINT)
        signal.raise_signal(signal.SIGINT)

    command = ["train", *PAD, "--hidden", 4, "--epochs", 70, "--port", board.port, "--out"]
    whole = out.with_name("whole.nisps")
    succeed(*command, whole)
    monkeypatch.setattr(session, "CHECKPOINT_SECONDS", 0)
    during_slice(monkeypatch, 3, board.unplug if mishap == "cable" else interrupt_twice)
    result = invoke(*command, out)
    assert result.exit_code == 1 and "Add --resume" in result.output
    assert 0 < read_model(out).epoch < 70
    board.plug_in()
    succeed(*command, out, "--resume")
    assert out.read_bytes() == whole.read_bytes()


def test_a_model_whose_name_is_taken_meanwhile_is_kept_elsewhere(board, out, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(out.parent))
    during_slice(monkeypatch, 1, lambda: out.write_text("mine"))
    message = refuse("train", *PAD, "--epochs", 1, "--out", out, "--port", board.port)
    (spare,) = out.parent.glob("model-*.nisps")
    assert str(spare) in message and read_model(spare).epoch == 1
    assert out.read_text() == "mine"


@pytest.mark.parametrize("name", ["model.bin", "model.JSON", "model.csv"])
def test_a_name_that_promises_another_format_is_refused(tmp_path, name):
    assert "end it in .nisps" in refuse("train", *PAD, "--out", tmp_path / name, "--port", "none")


def test_a_stale_library_is_renewed_and_the_owners_files_are_left(board, out):
    for name in ("main.py", "board.py"):
        with (board.root / name).open("a") as file:
            file.write("# mine\n")
    (board.root / "lib/nisps/trainer.mpy").write_bytes(b"an older release")
    said = succeed("train", *PAD, "--epochs", 1, "--out", out, "--port", board.port)
    assert "up to date: 1 file." in said
    assert all(
        (board.root / name).read_text().endswith("# mine\n") for name in ("main.py", "board.py")
    )
