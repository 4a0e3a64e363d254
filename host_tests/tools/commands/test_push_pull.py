import csv

import numpy as np
import pytest
from command_line import on_board, refuse, succeed, teach
from memlnaut_tools.formats.models import nisps_bytes, read_model
from memlnaut_tools.link.connection import connect
from memlnaut_tools.shim import library
from pty_board import PtyBoard

SETTLE = "import time; time.sleep_ms(%d)"


@pytest.fixture
def model(tmp_path):
    path = tmp_path / "pad.nisps"
    path.write_bytes(nisps_bytes(library().MLP((2, 24, 24, 5), seed=3)))
    return path


def heard(port, x, y):
    with connect(port, soft_reset=False) as link:
        link.run(f"move({x}, {y}); " + SETTLE % 30)
        return link.evaluate("outputs()")


def test_a_trained_model_is_played_and_taught_further(port, tmp_path):
    data, trained = tmp_path / "data.csv", tmp_path / "trained.nisps"
    rows = [
        f"{4000 * a},{0.4 + b / 10},{200 + 800 * a},{0.2 + b / 2},{0.7 + a / 10}"
        for a in (0, 0.5, 1)
        for b in (0, 0.5, 1)
    ]
    data.write_text("\n".join(["counts,narrow,=1+1,wide,slim", *rows]))
    succeed("train", data, "--inputs", 2, "--epochs", 150, "--out", trained, "--port", port)
    assert "slot 'trained': 2 inputs, 3 outputs" in succeed("push", trained, "--port", port)
    # Counts and hertz are played over their ranges. Columns within 0..1 keep their meaning.
    assert heard(port, 0.5, 0.5) == pytest.approx([0.5, 0.7, 0.75], abs=0.02)
    with connect(port, soft_reset=False) as link:
        link.run("move(1, 0.45); like(0.1, 0.9, 0.5); " + SETTLE % 1500)
    assert heard(port, 1, 0.45) == pytest.approx([0.1, 0.9, 0.5], abs=0.08)
    succeed("pull", tmp_path / "likes.csv", "--port", port)
    header, like = csv.reader((tmp_path / "likes.csv").read_text().splitlines())
    assert header == ["counts", "narrow", "'=1+1", "wide", "slim"]
    assert list(map(float, like)) == pytest.approx([1, 0.45, 0.1, 0.9, 0.5], abs=1e-4)


def test_push_keeps_unsaved_likes_and_resets_nothing(board, model, tmp_path):
    teach(board.port, (0.1, 0.1, 0.25), (0.9, 0.9, 0.75))
    assert "now the copy 'unsaved-1'" in succeed("push", model, "--port", board.port)
    assert (
        succeed("pull", "--port", board.port) == "pad\n\nCopies that the board kept:\nunsaved-1\n"
    )
    succeed("pull", tmp_path / "old.nisps", "--slot", "unsaved-1", "--port", board.port)
    assert read_model(tmp_path / "old.nisps").like_count == 2
    succeed("pull", tmp_path / "now.nisps", "--port", board.port)
    back, sent = (
        list(read_model(path).predict([0.3, 0.6])) for path in (tmp_path / "now.nisps", model)
    )
    assert back == pytest.approx(sent, abs=1e-6)
    assert board.resets == 0 and on_board(board.port, "host.running()")
    assert not list(board.root.glob("*.part"))


def test_likes_are_edited_in_a_spreadsheet_and_pushed_back(board, tmp_path):
    teach(board.port, (0.1, 0.1, 0.25), (0.9, 0.9, 0.75), (0.1, 0.9, 0.5))
    file = tmp_path / "likes.csv"
    assert "3 likes" in succeed("pull", file, "--port", board.port)
    lines = file.read_text().splitlines()
    file.write_text(
        "\r\n".join(lines[:3]).replace("0.75", "0.9").replace(",", ";").replace(".", ",")
    )
    assert "2 likes" in succeed("push", file, "--port", board.port)
    with connect(board.port, soft_reset=False) as link:
        link.run(SETTLE % 2000)
    assert np.array(heard(board.port, 0.9, 0.9)) == pytest.approx(0.9, abs=0.05)


def test_more_likes_than_a_mapping_holds_are_refused(board, tmp_path):
    file = tmp_path / "many.csv"
    np.savetxt(file, np.random.default_rng(1).random((130, 18)), delimiter=",")
    assert "130 likes, and this mapping holds 128" in refuse("push", file, "--port", board.port)


def test_nothing_is_overwritten_without_force(port, model):
    succeed("push", model, "--port", port)
    assert "--force" in refuse("push", model, "--port", port)
    succeed("push", model, "--force", "--port", port)
    before = model.read_bytes()
    assert "--force" in refuse("pull", model, "--port", port)
    assert model.read_bytes() == before
    succeed("pull", model, "--force", "--port", port)
    assert read_model(model).KIND == "mapper"


@pytest.mark.parametrize("name", ["../main.py", 'it\'s "é"', "');forget()#"])
def test_a_slots_name_stays_text(board, model, tmp_path, name):
    main = (board.root / "main.py").read_bytes()
    succeed("push", model, "--slot", name, "--port", board.port)
    assert succeed("pull", "--port", board.port) == name + "\n"
    succeed("pull", tmp_path / "back.nisps", "--slot", name, "--port", board.port)
    assert (board.root / "main.py").read_bytes() == main


def test_what_cannot_be_done_says_why(board, model, tmp_path):
    on = ("--port", board.port)
    assert "no slot 'x'" in refuse("pull", tmp_path / "a.nisps", "--slot", "x", *on)
    assert "no likes" in refuse("pull", tmp_path / "a.csv", *on)
    assert "must end in .nisps" in refuse("pull", tmp_path / "a.json", *on)
    assert "name" in refuse("push", model, "--slot", "", *on)
    model.write_bytes(model.read_bytes()[:-9])
    assert "damaged" in refuse("push", model, *on)
    model.write_bytes(nisps_bytes(library().Classifier(2, ["a", "b"])))
    assert "has not been trained" in refuse("push", model, *on)
    assert not list(tmp_path.glob("a.*"))


def test_a_board_without_the_firmware_says_to_deploy(micropython, tmp_path, model):
    with PtyBoard(micropython, tmp_path / "blank") as blank:
        assert "memlnaut deploy" in refuse("push", model, "--port", blank.port)


def test_an_instrument_that_another_tool_stopped_is_started(board, model):
    with connect(board.port, soft_reset=True) as link:
        link.needs_restart = False  # as mpremote leaves it
    succeed("push", model, "--port", board.port)
    assert on_board(board.port, "host.running(), len(outputs())") == (True, 5)


def test_a_cut_in_mid_push_leaves_the_slot_and_the_likes(board, model):
    succeed("push", model, "--port", board.port)
    teach(board.port, (0.1, 0.1, 0.25))
    slot = (board.root / "slots/pad.nisps").read_bytes()
    model.write_bytes(nisps_bytes(library().MLP((2, 48, 48, 6))))
    board.cut_after(14_000)
    assert "Lost the link" in refuse("push", model, "--force", "--port", board.port)
    board.plug_in()
    assert list(board.root.glob("*.part")), "the cut came before the transfer"
    assert (board.root / "slots/pad.nisps").read_bytes() == slot
    assert on_board(board.port, "host.running(), len(likes())") == (True, 1)
    assert "6 outputs" in succeed("push", model, "--force", "--port", board.port)


def test_a_cut_in_mid_pull_leaves_the_users_file(board, model):
    before = model.read_bytes()
    board.cut_reply_after(3000)
    assert "Lost the link" in refuse("pull", model, "--force", "--port", board.port)
    assert list(board.root.glob("*.part")), "the cut came before the transfer"
    assert model.read_bytes() == before
    board.plug_in()
    succeed("pull", model, "--force", "--port", board.port)
    assert not list(board.root.glob("*.part"))


def test_a_model_that_fits_only_a_fresh_heap_plays_after_a_restart(board, model):
    teach(board.port, (0.1, 0.1, 0.25))
    on_board(board.port, "setattr(__import__('memlnaut').mappings, 'fit', lambda *_: [0] * 2**28)")
    said = succeed("push", model, "--port", board.port)
    assert "was restarted" in said and "Playing slot 'pad': 2 inputs, 5 outputs" in said
    assert "'unsaved-1'" in said and board.resets == 1
    assert on_board(board.port, "host.running(), slots(), copies()") == (
        True,
        ["pad"],
        ["unsaved-1"],
    )


def test_a_chart_that_fits_only_a_fresh_heap_is_applied_after_a_restart(board, tmp_path):
    (tmp_path / "mono.csv").write_text("name,cc\nCutoff,74\nWave,70\n")
    on_board(board.port, "setattr(__import__('memlnaut').mappings, 'fit', lambda *_: [0] * 2**28)")
    assert "Playing 2 outputs" in succeed("push", tmp_path / "mono.csv", "--port", board.port)
    assert board.resets == 1 and "mono" in on_board(board.port, "synth()")
    assert on_board(board.port, "[route[1] for route in host.routes()]") == [74, 70]


def test_a_model_that_fits_no_heap_is_refused_and_the_likes_play_on(board, tmp_path):
    teach(board.port, (0.1, 0.1, 0.25))
    huge = tmp_path / "huge.nisps"
    huge.write_bytes(nisps_bytes(library().MLP((2, 250, 250, 5))))
    assert "does not fit" in refuse("push", huge, "--port", board.port)
    assert on_board(board.port, "host.running(), len(likes()), slots()") == (True, 1, [])


def test_a_board_that_runs_out_of_memory_plays_on_with_its_likes(board, model):
    teach(board.port, (0.1, 0.1, 0.25))
    on_board(board.port, "setattr(host, 'install', lambda *_: bytearray(1 << 29))")
    assert "ran out of memory" in refuse("push", model, "--port", board.port)
    assert board.resets == 0
    assert on_board(board.port, "host.running(), len(likes())") == (True, 1)
