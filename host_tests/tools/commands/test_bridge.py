import signal
import socket
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import mido
import pytest
from command_line import invoke, on_board, refuse, succeed
from memlnaut_tools.commands.bridge import bridge
from memlnaut_tools.formats.models import read_model
from memlnaut_tools.link.connection import connect
from pythonosc.osc_bundle_builder import IMMEDIATELY, OscBundleBuilder
from pythonosc.osc_message import OscMessage
from pythonosc.osc_message_builder import build_msg
from pythonosc.udp_client import SimpleUDPClient
from showing import SHAPES

LOOPBACK = "127.0.0.1"


def udp_socket():
    opened = socket.socket(type=socket.SOCK_DGRAM)
    opened.bind((LOOPBACK, 0))
    opened.settimeout(30)
    return opened


class Patch:
    """Stands where Max or Pd would."""

    def __init__(self):
        self.socket, self.marks = udp_socket(), 0
        with udp_socket() as spare:
            self.bridge = spare.getsockname()
        self.client = SimpleUDPClient(*self.bridge)
        self.send = self.client.send_message
        self.options = ["--send", self.socket.getsockname()[1], "--listen", self.bridge[1]]

    def receive(self):
        message = OscMessage(self.socket.recv(4096))
        assert message.address == "/wek/outputs"
        return message.params

    def wait_for(self, wanted, within=1e-4):
        assert any(self.receive() == pytest.approx(wanted, abs=within) for _ in range(10))

    def control(self, name, *values):
        self.send("/wekinator/control/" + name, list(values))

    def wait_for_training(self):
        while OscMessage(self.socket.recv(4096)).address != "/wekinator/status/done-training":
            pass

    def settle(self):
        """Until the bridge has dealt with all that was sent: a sound that only this asks for."""
        self.marks += 1
        self.control("outputs", *(mark := [self.marks / 100] * self.outputs))
        while self.receive() != pytest.approx(mark, abs=1e-4):
            pass
        self.send("/memlnaut/dislike", [])  # which only lets go of it

    def play(self, port, performance, *options, interrupt=True):
        """Runs the bridge until `performance` is over."""

        def perform():
            self.outputs = len(self.receive())
            try:
                performance()
            finally:
                if interrupt:
                    signal.raise_signal(signal.SIGINT)

        with ThreadPoolExecutor() as pool:
            performing = pool.submit(perform)
            result = invoke("bridge", *self.options, "--port", port, *options)
            performing.result()
        return result


@pytest.fixture
def patch():
    made = Patch()
    with made.socket, made.client:
        yield made


@pytest.fixture
def midi(monkeypatch):
    """The messages sent to a MIDI system that has two ports. CI machines have no real one."""
    sent, opened = [], []

    def open_output(name, virtual):
        opened.append((name, virtual))
        return SimpleNamespace(send=sent.append, close=lambda: None)

    monkeypatch.setattr(mido, "get_output_names", lambda: ["Synth One", "Synth Two"])
    monkeypatch.setattr(mido, "open_output", open_output)
    return SimpleNamespace(sent=sent, opened=opened)


def mapping(port, tmp_path):
    succeed("pull", tmp_path / "now.nisps", "--port", port)
    mapper = read_model(tmp_path / "now.nisps")
    return lambda position: list(mapper.predict(position))


def test_the_defaults_are_wekinators_on_loopback():
    options = bridge.make_context("bridge", []).params
    assert (options["send"], options["listen"]) == ((LOOPBACK, 12000), (LOOPBACK, 6448))


def test_inputs_move_the_mapping_and_its_outputs_come_back(port, patch, tmp_path):
    at = mapping(port, tmp_path)

    def performance():
        for position in ([0.25, 0.75], [1, 0]):
            patch.send("/wek/inputs", position)
            patch.wait_for(at(position))

    result = patch.play(port, performance)
    assert result.exit_code == 0 and result.stderr == ""
    assert on_board(port, "host.running()")


def test_bad_messages_are_named_once_and_play_goes_on(board, patch, tmp_path):
    at = mapping(board.port, tmp_path)

    def performance():
        for values in 2 * ([0.5], [0.5, float("nan")], ["forget()", 1]):
            patch.send("/wek/inputs", values)
        for packet in (b"", b"\xff\xfe", b"/\xff\0\0,f\0\0"):
            patch.socket.sendto(packet, patch.bridge)
        patch.send("/wek/inputs", [-3.0, 127])
        patch.wait_for(at([0, 1]))

    complaints = patch.play(board.port, performance).stderr.splitlines()
    assert len(complaints) == 3
    assert "the mapping takes 2" in complaints[0] and "clamped" in complaints[2]


def test_a_like_lands_where_the_input_was(board, patch, tmp_path):
    at = mapping(board.port, tmp_path)

    def performance():
        patch.send("/wek/inputs", [0.25, 0.25])
        patch.wait_for(at([0.25, 0.25]))
        patch.send("/memlnaut/like", 1)
        patch.send("/wek/inputs", [0.75, 0.75])
        patch.send("/memlnaut/like", 0)  # the button is let go
        patch.receive(), patch.receive()

    patch.play(board.port, performance)
    assert on_board(board.port, "likes()") == [[0.25, 0.25]]


def test_midi_follows_the_boards_routes(board, patch, midi, tmp_path):
    with connect(board.port, soft_reset=False) as link:
        link.run("route(1, cc=74, channel=10, low=100, high=20); route(2, False)")
        link.run("route(3, bend=True)")
    wanted = mapping(board.port, tmp_path)([0.5, 0.25])

    def performance():
        patch.send("/wek/inputs", [0.5, 0.25])
        patch.wait_for(wanted)

    patch.play(board.port, performance, "--midi", "two")
    last = {(m.channel, m.control): m.value for m in midi.sent if m.is_cc()}
    bends = [message.pitch + 8192 for message in midi.sent if not message.is_cc()]
    assert bends[-1] == pytest.approx(16383 * wanted[2], abs=2)
    assert midi.opened == [("Synth Two", False)]
    assert last[9, 74] == round(100 - 80 * wanted[0]) and len(last) == len(wanted) - 2


def test_what_cannot_be_opened_is_one_line(board, patch, midi, monkeypatch):
    command = ["bridge", *patch.options, "--port", board.port]
    assert "'Synth One' or 'Synth Two'" in refuse(*command, "--midi", "synth")
    assert "Cannot listen" in refuse(*command, "--listen", patch.socket.getsockname()[1])
    monkeypatch.setitem(sys.modules, "rtmidi", None)
    monkeypatch.delitem(sys.modules, "mido.backends.rtmidi", raising=False)
    monkeypatch.setattr(
        mido, "get_output_names", mido.Backend("mido.backends.rtmidi").get_output_names
    )
    assert "pip install python-rtmidi" in refuse(*command, "--midi")


def test_a_pulled_cable_is_one_line_and_the_board_plays_on(board, patch):
    result = patch.play(board.port, lambda: board.cut_after(20), interrupt=False)
    assert result.exit_code == 1 and result.stderr.count("\n") == 1
    assert "Lost the link" in result.stderr
    board.plug_in()
    assert on_board(board.port, "host.running()")


SOUNDS = {(0.2, 0.2): [0.9, 0.1, 0.5], (0.8, 0.3): [0.1, 0.3, 0.9], (0.5, 0.9): [0.4, 0.9, 0.1]}


def test_wekinators_record_train_and_run_gets_its_sounds_back(port, patch):
    def performance():
        patch.control("setOutputNames", "pitch", "=cmd()", "it's")
        patch.control("stopRunning")
        for (x, y), sound in SOUNDS.items():
            patch.control("outputs", *sound)
            patch.control("startRecording")
            for jitter in range(20):
                patch.send("/wek/inputs", [x + jitter % 3 / 200, y - jitter % 2 / 200])
            patch.control("stopRecording")
            patch.send("/wek/inputs", [0.0, 1.0])  # on the way to the next
        patch.control("train")
        patch.wait_for_training()
        patch.control("startRunning")
        for position, sound in SOUNDS.items():
            patch.send("/wek/inputs", list(position))
            patch.wait_for(sound, 1e-3)
        patch.control("saveModelToFile", 1, "/home/me/../show.model")
        patch.control("deleteAllExamples")
        patch.control("loadModelFromFile", 1, "C:\\models\\show.xml", "WITHDATA")
        patch.settle()

    result = patch.play(port, performance, "--inputs", 2, "--outputs", 3)
    assert result.exit_code == 0 and result.stderr == ""
    assert on_board(port, "likes(), slots(), copies()") == (list(map(list, SOUNDS)), ["show"], [])
    assert on_board(port, "host.session.current.mapper.metadata['outputs']")[1:] == [
        "=cmd()",
        "it's",
    ]


def test_a_recorded_sweep_leaves_likes_along_its_way_however_it_is_bundled(board, patch):
    def performance():
        patch.control("outputs", 0.9, 0.9)
        patch.control("disableModelRecording", 2)
        patch.send("/wek/inputs", [0.0, 0.0])  # or it records where the stick is until one comes
        patch.control("startRecording")
        bundle = OscBundleBuilder(IMMEDIATELY)
        for step in range(50):
            bundle.add_content(build_msg("/wek/inputs", [step / 100, 0.0]))
        patch.client.send(bundle.build())
        patch.send(
            "/wek/inputs/bundle", [50, *(v for n in range(50, 100) for v in (n / 100, 0.0))]
        )
        patch.control("stopRecording")
        patch.settle()

    assert patch.play(board.port, performance, "--outputs", 2).stderr == ""
    likes = on_board(board.port, "host.session.current.mapper.likes()")
    places = [place[0] for place, _ in likes]
    assert 14 <= len(likes) <= 17 and places == sorted(places) and places[-1] > 0.9
    recorded, left_out = zip(*(sound for _, sound in likes), strict=True)
    assert recorded == pytest.approx([0.9] * len(likes), abs=1e-4)
    assert len(set(left_out)) > len(likes) / 2  # as the mapping played it, which may pass 0.9


def test_our_own_addresses(board, patch):
    def performance():
        patch.send("/wek/inputs", [0.25, 0.25])
        patch.send("/memlnaut/like", [0.0, 0.75])
        patch.send("/memlnaut/save", "one")
        patch.send("/memlnaut/hold", 1)
        patch.send("/wek/inputs", [1.0, 1.0])
        patch.send("/memlnaut/hold", 0)
        patch.send("/memlnaut/save", "two")
        patch.send("/memlnaut/explore", 1)
        patch.send("/memlnaut/explore", 0)
        patch.wait_for([0, 0.75])
        for address, values in (("next", []), ("next", 0), ("lock", 1), ("calibrate", 1)):
            patch.send("/memlnaut/" + address, values)
        for inputs in ([100, -1], [500, 1]):
            patch.send("/wek/inputs", inputs)
            patch.settle()
        patch.send("/memlnaut/calibrate", 0)
        patch.send("/wek/inputs", [200, -0.5])
        patch.settle()
        patch.wait_for([0, 0.75])

    patch.play(board.port, performance, "--outputs", 2)
    found = on_board(board.port, "host.info()['slot'], lock(), len(likes()), slots()")
    assert found == ("one", True, 1, ["one", "two"])


def test_what_cannot_be_done_is_told_once_and_changes_nothing(board, patch, tmp_path):
    secret = tmp_path / "inputs.csv"
    secret.write_text("0.9,0.9\n")
    bad = {
        "/unknown/\x1b": ([1], "no address"),
        "/memlnaut/*": ([], "no address"),
        "/memlnaut/like": ([0.5, 0.5], "takes 16"),
        "/memlnaut/load": ("nothing", "no slot 'nothing'"),
        "/memlnaut/save": ("x" * 40, "at most 32"),
        "/memlnaut/program": (3.5, "whole number"),
        "/wek/inputs/bundle": (str(secret), "opens no files"),
        "/wekinator/control/outputs": ([64] * 16, "from 0 to 1"),
        "/wekinator/control/train": ([], "no likes"),
        "/wekinator/control/setInputNames": (["a", "A"], "already"),
        "/wekinator/control/enableModelRunning": ([17], "from 1 to 16"),
        "/wekinator/control/deleteExamplesForOutput": ([1], "one network"),
        "/wekinator/control/loadModelFromFile": ([1, str(secret)], "no slot 'inputs'"),
    }

    def performance():
        for address, (values, _) in 2 * list(bad.items()):
            patch.send(address, values)
        patch.settle()

    told = patch.play(board.port, performance).stderr.splitlines()
    assert len(told) == len(bad) and "\x1b" not in "".join(told)
    assert all(any(reason in line for line in told) for _, reason in bad.values())
    assert on_board(board.port, "likes(), slots(), host.info()['unsaved']") == ([], [], False)


def test_a_size_that_fits_only_a_fresh_heap_plays_after_a_restart(board, patch):
    on_board(board.port, "like()")
    on_board(board.port, "setattr(__import__('memlnaut').mappings, 'fit', lambda *_: [0] * 2**28)")
    result = patch.play(board.port, patch.settle, "--outputs", 3)
    assert result.exit_code == 0 and "'unsaved-1'" in result.stdout
    assert (board.resets, patch.outputs) == (1, 3)


@pytest.mark.long
def test_gestures_are_recorded_and_named_over_osc(board, patch):
    with connect(board.port, soft_reset=False) as link:
        link.run("gestures(pause=1)")  # so that a busy computer does not end one early

    def draw(name):
        (x0, y0), heard = SHAPES[name](0), []
        for x, y in (SHAPES[name](step / 40) for step in range(41)):
            patch.send("/wek/inputs", [0.5 + (x - x0) / 5, 0.5 + (y - y0) / 5])
            time.sleep(0.03)
        until = time.monotonic() + 2
        while time.monotonic() < until:
            message = OscMessage(patch.socket.recv(4096))
            heard += [(message.address, *message.params)] * (message.address != "/wek/outputs")
        return heard

    def performance():
        patch.send("/wek/inputs", [0.5, 0.5])
        time.sleep(2)
        for name in ("circle", "zigzag"):
            patch.send("/memlnaut/record", [name, 2])
            time.sleep(2)
            assert draw(name) == draw(name) == []
        heard = next(filter(None, (draw("zigzag") for _ in range(40))))
        assert heard == [("/memlnaut/gesture", "zigzag", 2), ("/output_2",)]
        patch.send("/memlnaut/answer", [])
        patch.send("/memlnaut/listen", 1)
        patch.settle()

    result = patch.play(board.port, performance)
    assert result.exit_code == 0 and "listen()" in result.stderr  # there is nothing to answer with
    with connect(board.port, soft_reset=False) as link:
        assert "listening" in link.run("status()")
