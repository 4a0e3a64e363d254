import signal
import socket
import sys
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import mido
import pytest
from command_line import invoke, on_board, refuse, succeed
from memlnaut_tools.commands.bridge import bridge
from memlnaut_tools.formats.models import read_model
from memlnaut_tools.link.connection import connect
from pythonosc.osc_message import OscMessage
from pythonosc.udp_client import SimpleUDPClient

LOOPBACK = "127.0.0.1"


def udp_socket():
    opened = socket.socket(type=socket.SOCK_DGRAM)
    opened.bind((LOOPBACK, 0))
    opened.settimeout(30)
    return opened


class Patch:
    """Stands where Max or Pd would."""

    def __init__(self):
        self.socket = udp_socket()
        with udp_socket() as spare:
            self.bridge = spare.getsockname()
        self.client = SimpleUDPClient(*self.bridge)
        self.send = self.client.send_message
        self.options = ["--send", self.socket.getsockname()[1], "--listen", self.bridge[1]]

    def receive(self):
        message = OscMessage(self.socket.recv(4096))
        assert message.address == "/wek/outputs"
        return message.params

    def wait_for(self, wanted):
        assert any(self.receive() == pytest.approx(wanted, abs=1e-4) for _ in range(10))

    def play(self, port, performance, *options, interrupt=True):
        """Runs the bridge until `performance` is over."""

        def perform():
            self.receive()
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
    wanted = mapping(board.port, tmp_path)([0.5, 0.25])

    def performance():
        patch.send("/wek/inputs", [0.5, 0.25])
        patch.wait_for(wanted)

    patch.play(board.port, performance, "--midi", "two")
    last = {(message.channel, message.control): message.value for message in midi.sent}
    assert midi.opened == [("Synth Two", False)]
    assert last[9, 74] == round(100 - 80 * wanted[0]) and len(last) == len(wanted) - 1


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
