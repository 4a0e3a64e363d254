"""`memlnaut convert`: models to and from the C++ firmware and FluCoMa."""

from pathlib import Path

import click

from memlnaut_tools.errors import CommandError
from memlnaut_tools.formats import cpp, flucoma_mlp
from memlnaut_tools.formats.files import check_target, write_file
from memlnaut_tools.formats.models import nisps_bytes, read_model, to_network
from memlnaut_tools.formats.network import CannotHold
from memlnaut_tools.link.options import force_option
from memlnaut_tools.shim import library

_FORMATS = {".nisps": "a .nisps file", ".bin": "the C++ firmware's file", ".json": "FluCoMa's MLP"}


@click.command()
@click.argument("source", type=click.Path(path_type=Path))
@click.argument("target", type=click.Path(path_type=Path))
@click.option("--tag", metavar="MODE", help="For a .bin: the C++ mode to load it, such as TR-8S.")
@force_option
def convert(source: Path, target: Path, tag: str | None, force: bool) -> None:
    """Convert a model to or from the C++ firmware or FluCoMa.

    SOURCE is known by its content. TARGET's suffix chooses the format: .nisps, .bin for the C++
    firmware's SD card, or .json for FluCoMa's MLPRegressor.
    """
    suffix = target.suffix.lower()
    if suffix not in _FORMATS:
        raise CommandError(f"{target} must end in .nisps, .bin (C++ firmware) or .json (FluCoMa)")
    if tag is not None and suffix != ".bin":
        raise CommandError("--tag is only for a .bin target")
    check_target(target, force)
    model = read_model(source)
    try:
        if suffix == ".nisps":
            data = nisps_bytes(model)
        elif suffix == ".bin":
            data = cpp.to_bytes(to_network(model), tag)
        else:
            data = flucoma_mlp.to_bytes(to_network(model))
    except (CannotHold, ValueError) as reason:
        raise CommandError(f"{_FORMATS[suffix]} cannot hold {source}: {reason}") from reason

    network_only = suffix != ".nisps" and not isinstance(model, library().MLP)
    if network_only and target.exists() and target.samefile(source):
        raise CommandError(f"{target} is the source, and would lose its likes or training state")
    write_file(target, data, force)
    note = f": the network, without the likes or training state in {source}" * network_only
    click.echo(f"Wrote {target}{note}")
