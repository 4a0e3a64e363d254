"""The studio on real MicroPython, at the end of a cable."""

import pytest
from command_line import on_board, succeed
from memlnaut_tools.bench.browser import Studio
from memlnaut_tools.studio.picture import SIDE, TILE
from pty_board import PtyBoard
from studio_client import Client


@pytest.fixture
def board(micropython, tmp_path):
    with PtyBoard(micropython, tmp_path / "flash", build="RPI_PICO2") as blank:
        succeed("deploy", "--board", "pico2", "--port", blank.port)
        yield blank


def test_a_pulled_cable_shows_and_the_studio_finds_the_board_again(board, tmp_path):
    with Studio(tmp_path, board.port) as studio, Client(studio.address) as client:
        client.open().like_at(0.2, 0.8)
        board.unplug()
        assert "error" in client.ask("status")
        client.until(lambda: client.topics["link"]["state"] == "lost")
        assert "cable" in client.topics["link"]["reason"]
        assert "cable" in client.ask("dislike")["error"]
        board.plug_in()
        client.until(lambda: client.topics["link"]["state"] == "ready")

        client.like_at(0.6, 0.6)
        client.do("point", [1, 0], True, True)
        client.do("set_output", 0, 65535)
        client.do("move_like", client.topics["likes"]["seen"], 1)
        client.until(lambda: client.likes[1] == [1, 0])
        client.do("set_output", 0, 65535)
        client.do("edit_like", client.topics["likes"]["seen"], 1)
        corner = f"tile {SIDE // TILE - 1}"
        client.until(lambda: bytes.fromhex(client.topics.get(corner, "0" * 32))[-16] == 255)
        client.do("save", "é")
        client.do("rename", "é", "b")
        assert "Only the virtual board" in client.ask("panel.lift")["error"]
        assert "Traceback" not in studio.stop()
    assert on_board(board.port, "likes(), slots(), host.info()['slot'], host.running()") == (
        [[0.2, 0.8], [1, 0]],
        ["b"],
        "b",
        True,
    )


@pytest.mark.long
def test_a_cable_pulled_in_training_loses_no_likes(board, tmp_path):
    with Studio(tmp_path, board.port) as studio, Client(studio.address) as client:
        client.open().like_at(0.2, 0.8)
        _, key = client.upload(("t.csv", b"x,y\n0,1\n1,0\n2,1\n2,0\n"))
        client.send(
            f'{{"do": "train_on", "arguments": ["{key}", null, ["input", "output"], '
            '{"epochs": 1000000}]}'
        )
        client.until(lambda: client.topics.get("training", {}).get("curve"))
        assert "busy" in client.ask("like")["error"]
        board.unplug()
        client.until(lambda: client.topics["link"]["state"] == "lost")
        assert not client.topics["training"]["running"]
        board.plug_in()
        client.until(lambda: client.topics["link"]["state"] == "ready")
        client.like_at(0.9, 0.1)
    assert on_board(board.port, "likes()") == [[0.2, 0.8], [0.9, 0.1]]


def test_older_firmware_is_named_as_the_cause(board, tmp_path):
    next(board.root.rglob("viewing.mpy")).unlink()
    with pytest.raises(Exception, match="older than the studio: run `memlnaut deploy"):
        Studio(tmp_path, board.port).start()
