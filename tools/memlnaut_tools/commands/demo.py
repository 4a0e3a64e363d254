"""`memlnaut demo`: train a network, then teach the instrument, all on a virtual MEMLNaut."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import chdir, contextmanager
from pathlib import Path

import click
import numpy as np

from memlnaut_tools.commands.train import train
from memlnaut_tools.errors import CommandError
from memlnaut_tools.formats.examples import EXAMPLES
from memlnaut_tools.formats.files import check_target, write_file
from memlnaut_tools.formats.sound_files import wav_bytes
from memlnaut_tools.link.options import force_option
from memlnaut_tools.virtual import VirtualBoard
from memlnaut_tools.virtual.transport import FLASH_VARIABLE

TRAINING = ("pad.csv", "--inputs", "2", "--out", "pad.nisps", "--port", "virtual")
PLACES = {
    "top left": (0.1, 0.9, 0.5),
    "top right": (0.9, 0.9, 0.5),
    "bottom left": (0.1, 0.1, 0.5),
    "bottom right": (0.9, 0.1, 0.5),
}
CENTRE = (0.5, 0.5, 0.5)
CHORDS = ((45, 57, 60, 64), (41, 57, 60, 65), (48, 55, 60, 64), (43, 55, 59, 62))
BARS = "▁▂▃▄▅▆▇█"
LONGEST_LESSON_MS = 60_000


@click.command()
@click.option(
    "--screen",
    type=click.Path(path_type=Path),
    metavar="PNG",
    help="Also save a picture of the MEMLNaut's screen.",
)
@click.option(
    "--sound", type=click.Path(path_type=Path), metavar="WAV", help="Also save how it sounds."
)
@force_option
def demo(screen: Path | None, sound: Path | None, force: bool) -> None:
    """Train, then play a short teaching performance, on a virtual MEMLNaut."""
    for target in filter(None, (screen, sound)):
        check_target(target, force)
    with _scratch_flash() as folder:
        _heading("1. A network trains on the board, from a file of examples")
        click.echo("$ memlnaut train " + " ".join(TRAINING))
        (folder / "pad.csv").write_bytes((EXAMPLES / "pad.csv").read_bytes())
        with chdir(folder):
            train.main(TRAINING, standalone_mode=False)

        _heading("2. A player teaches the instrument, by the panel alone")
        board = VirtualBoard("memlnaut", folder / "performance")
        board.boot()
        taught = _teach(board)

        _heading("3. What it learnt, as heard on the MIDI socket")
        _show_recall(board, taught)
        if screen and board.screen:
            board.screen.image().save(screen, "PNG")
        if sound:
            _heading("4. The same, from its own synthesiser")
            write_file(sound, wav_bytes(_tour(board), board.audio.rate), force)
            click.echo(
                f"{sound} has the drone as the stick visits each place, and then a chord at each."
            )

    _heading("Your turn")
    click.echo("This opens a virtual MEMLNaut in your browser, to see, hear and teach:\n")
    click.echo(f"    {_own_name()} studio --port virtual")


@contextmanager
def _scratch_flash() -> Iterator[Path]:
    """The demo leaves alone whatever the user has on the virtual board."""
    previous = os.environ.get(FLASH_VARIABLE)
    with tempfile.TemporaryDirectory() as folder:
        os.environ[FLASH_VARIABLE] = folder
        try:
            yield Path(folder)
        finally:
            del os.environ[FLASH_VARIABLE]
            if previous is not None:
                os.environ[FLASH_VARIABLE] = previous


def _teach(board: VirtualBoard) -> dict[str, list[int]]:
    panel = board.panel
    first, *others = PLACES
    taught = {first: _sound_at(board, CENTRE)}
    click.echo("Each bar is one of the synthesiser's controllers.\n")
    panel.press("hold")
    _sound_at(board, PLACES[first])
    panel.release("hold")
    _say(f"hold the sound in the centre, drop it {first}", taught[first])
    _let_it_learn(board)
    for place in others:
        panel.joystick(*PLACES[place])
        panel.press("explore")
        taught[place] = _sound_at(board, PLACES[place])
        panel.flick("like")
        panel.release("explore")
        _say(f"explore {place}, and like what is there", taught[place])
        _let_it_learn(board)
    return taught


def _show_recall(board: VirtualBoard, taught: dict[str, list[int]]) -> None:
    width = len(board.synth.sound())
    click.echo(f"{'joystick':<14}{'taught':<{width + 3}}{'plays now':<{width + 3}}worst of 127")
    for place, wanted in taught.items():
        heard = _sound_at(board, PLACES[place])
        worst = max(abs(a - b) for a, b in zip(wanted, heard, strict=True))
        click.echo(f"{place:<14}{_bars(wanted)}   {_bars(heard)}   {worst}")
    between = _sound_at(board, (0.6, 0.4, 0.5))
    click.echo(f"{'in between':<14}{'(nothing)':<{width}}   {_bars(between)}")
    board.run_ms(1000)


def _tour(board: VirtualBoard) -> np.ndarray:
    board.panel.knob("gain", 1)
    board.run_ms(100)
    stops = np.array([CENTRE, *PLACES.values()])
    with board.audio.taping() as tape:
        for share in np.linspace(0, len(PLACES), 500):
            board.panel.joystick(*(np.interp(share, range(len(stops)), axis) for axis in stops.T))
            board.run_ms(10)
        for place, chord in zip(PLACES.values(), CHORDS, strict=True):
            _sound_at(board, place)
            for velocity, ms in ((100, 900), (0, 100)):
                board.panel.midi_in([byte for note in chord for byte in (0x90, note, velocity)])
                board.run_ms(ms)
        board.run_ms(1000)
    return tape.take()


def _sound_at(board: VirtualBoard, position: tuple[float, ...]) -> list[int]:
    board.panel.joystick(*position)
    board.run_ms(300)
    return board.synth.sound()


def _let_it_learn(board: VirtualBoard) -> None:
    """The LED is lit while it learns."""
    for _ in range(LONGEST_LESSON_MS // 100):
        board.run_ms(100)
        if not board.panel.led():
            return
    raise CommandError("The virtual MEMLNaut never finished learning.")


def _bars(sound: list[int]) -> str:
    return "".join(BARS[value * len(BARS) // 128] for value in sound)


def _say(what: str, sound: list[int]) -> None:
    click.echo(f"{what:<50}{_bars(sound)}")


def _heading(text: str) -> None:
    click.secho(f"\n{text}", bold=True)


def _own_name() -> str:
    """The command as it can be typed here: `make demo` does not put it on the PATH."""
    beside = Path(".venv", "bin", "memlnaut")
    return str(beside) if beside.exists() else "memlnaut"
