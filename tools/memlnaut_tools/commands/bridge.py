"""memlnaut bridge"""

import threading
import time
from contextlib import ExitStack, closing
from functools import cache
from typing import Any

import click

from memlnaut_tools.bridge.patchbay import Address, MidiOut, OscIn, OscOut
from memlnaut_tools.bridge.wekinator import DONE_TRAINING, Wekinator
from memlnaut_tools.link.options import port_option
from memlnaut_tools.link.terminal import deferred_interrupt
from memlnaut_tools.operations.instrument import Instrument, instrument
from memlnaut_tools.wording import counted

LOOPBACK = "127.0.0.1"
# Unchanged outputs are repeated this often, for the sake of a patch that was opened later.
REFRESH_SECONDS = 1.0


def _address(_: click.Context, __: click.Parameter, text: str) -> Address:
    host, _colon, port = text.rpartition(":")
    if not (port.isdecimal() and 0 < int(port) < 65536):
        raise click.BadParameter(f"{text!r} is not PORT or HOST:PORT, with a port of 1 to 65535.")
    return Address(host or LOOPBACK, int(port))


@click.command(context_settings={"show_default": True})
@click.option(
    "--send",
    default=f"{LOOPBACK}:12000",
    metavar="[HOST:]PORT",
    callback=_address,
    help="Where /wek/outputs goes.",
)
@click.option(
    "--listen",
    default=f"{LOOPBACK}:6448",
    metavar="[HOST:]PORT",
    callback=_address,
    help="Where /wek/inputs comes in.",
)
@click.option(
    "--midi",
    is_flag=False,
    flag_value="MEMLNaut",
    metavar="[NAME]",
    help="Send the routes to this MIDI port too, making it if there is none. Needs python-rtmidi.",
)
@click.option("--rate", type=click.IntRange(1, 200), default=100, help="Most updates a second.")
@click.option(
    "--inputs",
    type=click.IntRange(1, 16),
    help="Start a new mapping, unless the one that is playing has so many.",
)
@click.option("--outputs", type=click.IntRange(1, 128), help="Likewise.")
@port_option
def bridge(
    send: Address,
    listen: Address,
    midi: str | None,
    rate: int,
    inputs: int | None,
    outputs: int | None,
    port: str | None,
) -> None:
    """Play Max, Pd or a DAW from the board, over OSC, until Ctrl-C.

    It takes Wekinator's place: /wek/inputs moves the mapping, /wek/outputs carries its outputs,
    and /wekinator/control/ records, trains and runs. /memlnaut/ has its gestures and its songs.
    There is no soft reset.
    """

    @cache
    def warn_once(message: str) -> None:
        click.echo(message, err=True)

    with ExitStack() as stack:
        osc_out = stack.enter_context(closing(OscOut(send, warn_once)))
        midi_out = None if midi is None else stack.enter_context(closing(MidiOut(midi)))
        board = stack.enter_context(instrument(port))
        osc_in = stack.enter_context(closing(OscIn(listen)))
        info = _resized(board, inputs, outputs)
        wekinator = Wekinator(board, warn_once)
        stop = stack.enter_context(deferred_interrupt())
        click.echo(f"{counted(info['inputs'], 'input')} from {listen} /wek/inputs")
        click.echo(f"{counted(info['outputs'], 'output')} to {send} /wek/outputs")
        if midi_out:
            click.echo(f"Routes to the MIDI port {midi_out.name!r}")
        click.echo("Ctrl-C stops the bridge.")
        _relay(board, wekinator, osc_in, osc_out, midi_out, 1 / rate, stop)
        wekinator.leave(board)
    click.echo("Stopped. The board plays on.")


def _resized(board: Instrument, inputs: int | None, outputs: int | None) -> dict[str, Any]:
    info = board.ask("info")
    sizes = inputs or info["inputs"], outputs or info["outputs"]
    if sizes == (info["inputs"], info["outputs"]):
        return info
    click.echo("Starting a new mapping, as the one that was playing has another size.")
    info = board.start_afresh(*sizes)
    if info["rescued"]:
        click.echo(f"Its unsaved work is in the copy {info['rescued']!r}.")
    return info


def _relay(
    board: Instrument,
    wekinator: Wekinator,
    osc_in: OscIn,
    osc_out: OscOut,
    midi_out: MidiOut | None,
    period: float,
    stop: threading.Event,
) -> None:
    sent, refresh_at = None, 0.0
    while not stop.is_set():
        started = time.monotonic()
        for address, values in osc_in.take():
            wekinator.hear(address, values)
        if wekinator.exchange(board, midi_out.send if midi_out else None):
            osc_out.send(DONE_TRAINING)
        while wekinator.recognised:
            number, name = wekinator.recognised.pop(0)
            osc_out.send("/memlnaut/gesture", [name, number])
            osc_out.send(f"/output_{number}")
        if wekinator.is_sending and (wekinator.outputs != sent or started >= refresh_at):
            sent, refresh_at = wekinator.outputs, started + REFRESH_SECONDS
            osc_out.send("/wek/outputs", sent)
        elif not wekinator.is_sending:
            sent = None
        time.sleep(max(0.0, started + period - time.monotonic()))
