"""What of a model the instrument plays, and how it will play each of its columns."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from memlnaut_tools.audience import print_table, say
from memlnaut_tools.errors import CommandError
from memlnaut_tools.formats.matching import Signature
from memlnaut_tools.formats.models import to_network
from memlnaut_tools.formats.network import Network
from memlnaut_tools.shim import firmware
from memlnaut_tools.training.scaling import CONTROLLER_SPAN, for_playing


def print_routes(names: Sequence[str], rig: dict[str, Any]) -> None:
    wording, rows = firmware("wording"), []
    for index, name in enumerate(names):
        route = firmware("rigs").route_of(rig, index)
        rows.append([name, _place(route), wording.values(route)])
    print_table(["output", "control", "values"], rows, of_numbers=False)


def _place(route: dict[str, Any]) -> str:
    address = firmware("wording").address(route)
    return address if address == "muted" else f"{address}, channel {route['channel']}"


def print_columns(model: Any, inputs: int, rig: dict[str, Any], of_likes: bool) -> None:
    network = to_network(model)
    if of_likes:  # The file has them from 0 to 1, whatever the mapping was first trained on.
        network = Network(network.layers)
    if not (network.input_scaling or network.output_scaling or "inputs" in model.metadata):
        say("Every input and output runs from 0 to 1, over its whole travel.")
        if "cpp" in model.metadata and rig["routes"]:
            print_routes([str(n + 1) for n in range(network.shape[-1])], rig)
        return
    names = Signature.of(model.metadata, inputs, network.shape[-1])
    (in_offsets, in_spans), (offsets, spans) = network.scalings()
    is_fixed = model.KIND == "network" or not model.like_count  # A like can move anything.
    first, last = network.layers[0], network.layers[-1]
    rows = []
    for index, name in enumerate(names.inputs):
        how = f"its travel is {in_offsets[index]:g} to {in_offsets[index] + in_spans[index]:g}"
        if is_fixed and not first.weights[:, index].any():
            how = "never varied, so it has no effect"
        rows.append([name, f"input {index + 1}", how])
    for index, name in enumerate(names.outputs):
        route = firmware("rigs").route_of(rig, index)
        controller, low, high = route.get("cc"), route["low"], route["high"]
        offset, span = offsets[index], spans[index]
        how = f"{offset:g} to {offset + span:g} is sent as {low} to {high}"
        if route.keys() & {"fixed", "curve", "steps"}:
            how = f"{offset:g} to {offset + span:g} is sent as {firmware('wording').values(route)}"
        elif is_fixed and last.activation == "linear" and not last.weights[index].any():
            level = float(last.biases[index])
            sent = round(low + (high - low) * min(max(level, 0), 1))
            how = f"always {offset + span * level:g}, sent as {sent}"
        elif (offset, span, low, high) == (0, CONTROLLER_SPAN, 0, CONTROLLER_SPAN):
            how = "sent as the file's own numbers"
        meant = re.fullmatch(r"cc[-_ #]?([0-9]{1,3})", name, re.IGNORECASE)
        if meant and controller != int(meant[1]):
            how += f"; route({index + 1}, cc={int(meant[1])}) sends it to that controller"
        rows.append([name, _place(route), how])
    print_table(["column", "control", "played"], rows, of_numbers=False)


def playable(file: Path, model: Any) -> Any:
    if model.KIND == "optimizer":
        raise CommandError(f"{file} is an optimiser's state, with no network to play.")
    if model.KIND == "trainer":  # Its buffers would only take up the board's memory.
        model = model.net
    return for_playing(model) if model.KIND == "network" else model
