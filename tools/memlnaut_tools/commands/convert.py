"""`memlnaut convert`: models to and from the C++ firmware and FluCoMa."""

from pathlib import Path
from typing import Any

import click

from memlnaut_tools.errors import CommandError
from memlnaut_tools.formats import cpp, flucoma_mlp
from memlnaut_tools.formats.files import check_target, write_file
from memlnaut_tools.formats.models import nisps_bytes, read_model, to_mlp, to_network
from memlnaut_tools.formats.network import CannotHold, Inexact, Network, spell_shape
from memlnaut_tools.formats.options import FILE
from memlnaut_tools.link.options import force_option
from memlnaut_tools.training import fitting
from memlnaut_tools.training.recipe import RECORD
from memlnaut_tools.training.scaling import for_playing
from memlnaut_tools.wording import counted

_FORMATS = {".nisps": "a .nisps file", ".bin": "the C++ firmware's file", ".json": "FluCoMa's MLP"}


@click.command()
@click.argument("source", type=FILE)
@click.argument("target", type=FILE)
@click.option("--tag", metavar="MODE", help="For a .bin: the C++ mode to load it, such as TR-8S.")
@click.option(
    "--network-only", is_flag=True, help="Leave out the likes, or the state of training."
)
@click.option(
    "--fit",
    is_flag=True,
    help="If the target cannot hold the model exactly, train one of its kind to play the same.",
)
@force_option
def convert(
    source: Path, target: Path, tag: str | None, network_only: bool, fit: bool, force: bool
) -> None:
    """Convert a model to or from the C++ firmware or FluCoMa.

    SOURCE is known by its content. TARGET's suffix chooses the format: .nisps, .bin for the C++
    firmware's SD card, or .json for FluCoMa's MLPRegressor.
    """
    suffix = target.suffix.lower()
    if suffix not in _FORMATS:
        raise CommandError(f"{target} must end in .nisps, .bin (C++ firmware) or .json (FluCoMa)")
    if tag is not None and suffix != ".bin":
        raise CommandError("--tag is only for a .bin target")
    if fit and suffix == ".nisps":
        raise CommandError("--fit is only for a .bin or .json target: .nisps holds any model")
    check_target(target, force)
    whole = read_model(source)
    loses_state = (network_only or suffix != ".nisps") and whole.KIND != "network"
    if (loses_state or fit) and target.exists() and target.samefile(source):
        raise CommandError(f"{target} is the source, which would be lost: give another name")
    try:
        model, remarks = _bare(whole, suffix) if network_only else (whole, [])
        try:
            data = nisps_bytes(model) if suffix == ".nisps" else _exactly(model, suffix, tag)
        except Inexact as reason:
            if not fit:
                raise CannotHold(f"{reason}. --fit makes one of its kind to match") from None
            data, report = _fitted(model, suffix, tag)
            remarks, loses_state = remarks + report, False
        else:
            remarks += ["No fitting was needed: the worst error is 0 MIDI steps."] * fit
    except (CannotHold, ValueError) as reason:
        raise CommandError(f"{_FORMATS[suffix]} cannot hold {source}: {reason}") from reason
    write_file(target, data, force)
    note = f": the network, without the likes or training state in {source}" * loses_state
    click.echo("\n".join([f"Wrote {target}{note}", *remarks]))


def _bare(model: Any, suffix: str) -> tuple[Any, list[str]]:
    """The network, and what the user should know of it."""
    if hasattr(model, "drop_trainer") and suffix == ".nisps":
        model.drop_trainer()
        if model.KIND == "sequence_classifier":
            model.takes = None
        return model, []
    metadata = getattr(getattr(model, "net", model), "metadata", {})
    if isinstance(record := metadata.get(RECORD), dict):
        for key in record.keys() - {"label", "positions"}:  # The rest is only for --resume.
            del record[key]
    if model.KIND == "classifier" and suffix == ".nisps":
        model.net.metadata["outputs"] = list(model.classes)
        return model.net, ["It gives a score for each class, and the highest is the label."]
    net = to_mlp(to_network(model))
    if (steps := fitting.Mapping(model).strays_by()) > fitting.SAME_SOUND:
        return net, [f"It plays up to {steps:.1f} MIDI steps away from the whole mapping."]
    return net, []


def _write(network: Network, suffix: str, tag: str | None) -> bytes:
    return cpp.to_bytes(network, tag) if suffix == ".bin" else flucoma_mlp.to_bytes(network)


def _exactly(model: Any, suffix: str, tag: str | None) -> bytes:
    data = _write(to_network(model), suffix, tag)
    if (
        model.KIND == "mapper"
        and (steps := fitting.Mapping(model).strays_by()) > fitting.SAME_SOUND
    ):
        raise Inexact(
            f"its likes and dislikes pull it up to {steps:.1f} MIDI steps from its network, "
            "which --network-only would write"
        )
    return data


def _fitted(model: Any, suffix: str, tag: str | None) -> tuple[bytes, list[str]]:
    model = model.net if model.KIND == "trainer" else model
    mapping = fitting.Mapping(for_playing(model) if model.KIND == "network" else model)
    outputs, remarks = mapping.network.shape[-1], []
    if suffix == ".json":
        copy = fitting.for_flucoma(mapping)
    else:
        origin = model.metadata.get("cpp")
        mode, size = (None, outputs) if origin and tag is None else cpp.mode_for(tag, outputs)
        copy = fitting.for_cpp(mapping, size)
        if size > outputs:
            remarks.append(f"{mode} has {counted(size - outputs, 'output')} more, left at 64.")
    errors = mapping.errors(copy, clamp=suffix == ".bin")
    likes = len(mapping.likes)
    at_likes = f", {errors[:likes].max():.1f} at the {counted(likes, 'like')}" if likes else ""
    summary = (
        f"Fitted a {spell_shape(copy.shape)} network. The worst error is {errors.max():.1f} MIDI "
        f"steps{at_likes}, and the mean {errors.mean():.1f}, over {len(errors):,} positions."
    )
    return _write(copy, suffix, tag), [summary, *remarks]
