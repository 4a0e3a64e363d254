"""What travels with push and pull, and the commands with USB MIDI on."""

from pathlib import Path

import pytest
from click.testing import CliRunner
from command_line import on_board, refuse, succeed
from memlnaut_tools.cli import main
from memlnaut_tools.link.connection import connect
from memlnaut_tools.virtual import VirtualBoard

MODELS = Path(__file__).parents[1] / "formats" / "models"
PAD = Path(__file__).parents[3] / "examples" / "pad.csv"
VIRTUAL = "virtual:pico2"
CHART = '''name,cc,nrpn,high,steps,play
"=Höhe, ""fein""",74,,,,yes
Wave,70,,3,4,yes
Drive,,2:44,400,,yes
Spare,71,,,,no
'''


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def typed(port, source):
    with connect(port, soft_reset=False) as link:
        return link.run(source)


def test_a_song_takes_its_rig_to_another_board(board):
    typed(VIRTUAL, "synth('gm'); route(2, nrpn=9); source('midi'); axis(2, cc=20, invert=True)")
    told = typed(VIRTUAL, "route(); axis(); print(source())")
    succeed("pull", "song.nisps", "--port", VIRTUAL)
    succeed("push", "song.nisps", "--program", 9, "--port", board.port)
    assert typed(board.port, "route(); axis(); print(source())") == told
    assert "loads 'song'" in refuse(
        "push", "song.nisps", "--slot", "b", "--program", 9, "--port", board.port
    )
    assert on_board(board.port, "programs(), slots()") == ({9: "song"}, ["song"])


def test_a_cpp_model_plays_on_the_controllers_that_it_names(board):
    assert "CC 51, channel 10" in succeed("push", MODELS / "tr8s.bin", "--port", board.port)
    assert on_board(board.port, "host.routes()") == [(10, cc, 0, 127) for cc in range(20, 52)]
    assert "'BD tune'" in typed(board.port, "route(1)")


def test_a_chart_sizes_the_mapping_and_stays_on_the_board(port):
    Path("Box.csv").write_text(CHART, "utf-8")
    assert "NRPN 300 (2:44), channel 4" in succeed(
        "push", "Box.csv", "--channel", 4, "--port", port
    )
    assert typed(port, "route()").splitlines() == [
        "output 1 '=Höhe, \"fein\"': channel 4, CC 74, 0 to 127",
        "output 2 'Wave': channel 4, CC 70, 0 to 3, in 4 steps",
        "output 3 'Drive': channel 4, NRPN 300 (2:44), 0 to 400",
    ]
    assert "CC 71" in typed(port, "synth('box', 'spare'); route()")
    assert "--force" in refuse("push", "Box.csv", "--only", "spare, wave", "--port", port)
    succeed("push", "Box.csv", "--only", "spare, wave", "--force", "--port", port)
    assert [route[1] for route in on_board(port, "host.routes()")] == [71, 70]
    assert on_board(port, "synth()") == ["box", "gm", "microq", "steampipe", "tr8s"]


def test_a_bad_chart_reaches_no_board(tmp_path):
    Path("a.csv").write_text(CHART + "Bad,200\n", "utf-8")
    Path("b.csv").write_text("name,nrpn\n" + "".join(f"p{n},{n}\n" for n in range(129)))
    assert "line 6" in refuse("push", "a.csv", "--port", VIRTUAL)
    assert "--only" in refuse("push", "b.csv", "--port", VIRTUAL)
    assert "no parameter 'q'" in refuse("push", "b.csv", "--only", "p1,q", "--port", VIRTUAL)
    assert not (tmp_path / "virtual").exists()


def test_likes_go_by_name_and_may_hold_the_values_to_be_sent(virtual_flash):
    typed(VIRTUAL, "synth('gm', 'Pan', 'Attack'); route(1, low=100, high=20, curve='exp')")
    Path("a.csv").write_text("x1,x2,attack,pan\n0.25,0.25,1,33\n0.75,0.75,0,99\n")
    assert "values to be sent" in succeed("push", "a.csv", "--port", VIRTUAL)
    succeed("pull", "b.csv", "--port", VIRTUAL)
    assert Path("b.csv").read_text().startswith('"x1","x2","Pan","Attack"')
    Path("c.csv").write_text("x1,x2,Pan,Attack\n0,0,101,1\n")
    assert "outside output 1's route, 20 to 100" in refuse("push", "c.csv", "--port", VIRTUAL)
    board = VirtualBoard("pico2", virtual_flash / "pico2")
    board.boot()
    for place, wanted in ((0.25, [33, 1]), (0.75, [99, 0])):
        board.execute(f"move({place}, {place})")
        board.run_ms(50)
        assert board.synth.sound() == wanted


@pytest.mark.long
def test_the_commands_work_with_usb_midi_on():
    script = "usb(True)\nlike()\nsave('one')\nprint('after', usb())"
    result = CliRunner().invoke(main, ["repl", "--port", VIRTUAL], input=script)
    assert result.exit_code == 0 and "after True" in result.output, result.output
    assert "is playing" in succeed("deploy", "--board", "pico2", "--port", VIRTUAL)
    succeed("train", PAD, "--inputs", 2, "--epochs", 2, "--out", "pad.nisps", "--port", VIRTUAL)
    succeed("push", "pad.nisps", "--port", VIRTUAL)
    succeed("pull", "one.nisps", "--slot", "one", "--port", VIRTUAL)
    with connect(VIRTUAL, soft_reset=True) as link:
        usb = link.transport.board.chip.usb
    assert usb.departures == 3, "at power-on, at the reset, and as main.py ran again"
    assert on_board(VIRTUAL, "usb(), host.running()") == (True, True)
