"""Synthesisers' charts: those beside this file, and those that `memlnaut push` has sent.

Both are plain CSV. docs/songs.md gives the columns, and the command reads every other kind.
"""

from .. import names, rig_checks, rigs
from ..settings import MAX_OUTPUTS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence
    from typing import Any

_SHIPPED = __file__.replace("\\", "/").rpartition("/")[0]

# What the C++ firmware's modes send unless the player has chosen others: a channel, a chart that
# has their names, and a controller for each output.
_CPP_MODES = {
    "TR-8S": (
        10,
        "tr8s",
        (
            16,
            17,
            18,
            20,
            23,
            25,
            28,
            46,
            47,
            49,
            52,
            55,
            58,
            59,
            61,
            62,
            80,
            81,
            83,
            86,
            91,
            96,
            97,
        )
        + tuple(range(102, 111)),
    ),
    "microQ": (1, "microq", (70, 71, 81, 82, 18, 22, 96, 97, 98, 101, 31, 38, 93, 94)),
    "Steampipe": (
        1,
        "steampipe",
        (70, 71, 73, 77, 78, 80, 81, 82, 86, 88, 89, 91, 93, 94, 95, 90),
    ),
}


def follow_cpp(metadata: "dict[str, Any]", outputs: int) -> None:
    """Routes a C++ firmware's model to the controllers that it names, or to its mode's, or gives
    it its mode's engine."""
    origin = metadata["cpp"]
    if isinstance(origin, dict) and origin.get("tag") == "PAFSynth":
        # Its first voice has no use for outputs 7 to 9, nor for any after 20.
        metadata["engine"] = {"name": "paf", "outputs": list(range(1, 7)) + list(range(10, 21))}
    if not isinstance(origin, dict) or origin.get("tag") not in _CPP_MODES:
        return
    channel, chart, controllers = _CPP_MODES[origin["tag"]]
    extra = bytes.fromhex(origin.get("extra", ""))
    if len(extra) > 2 and extra[0] == 0xA5:
        controllers = tuple(extra[2 : 2 + extra[1]])
    titles = {route.get("cc"): name for name, _, route in parameters(f"{_SHIPPED}/{chart}.csv")}
    routes, named = {}, [""] * outputs
    for index in range(outputs):
        cc = controllers[index] if index < len(controllers) and controllers[index] < 120 else None
        routes[str(index + 1)] = {"cc": cc}
        if cc is not None and cc not in controllers[:index]:
            named[index] = titles.get(cc, f"CC {cc}")
    metadata["rig"].update(channel=channel, routes=routes)
    metadata.setdefault("outputs", names.to_store("outputs", named))


def parameters(path: str) -> "Iterator[tuple[str, bool, dict[str, Any]]]":
    """Each one's name, whether it is played unless others are chosen, and its route."""
    with open(path) as file:
        header = _cells(file.readline())
        for number, line in enumerate(file, 2):
            row = {column: cell for column, cell in zip(header, _cells(line)) if cell}
            if not row:
                continue
            try:
                name, plays = row.pop("name"), row.pop("play", "yes") == "yes"
                route = {
                    key: cell if key == "curve" else _value(cell) for key, cell in row.items()
                }
                rig_checks.check_route(rigs.route_of({"channel": 1, "routes": {"1": route}}, 0))
            except (KeyError, ValueError) as error:
                raise ValueError(
                    f"{path.rpartition('/')[2]}, line {number}: {error}. `memlnaut push` reads "
                    "more kinds of chart than the board does"
                )
            yield name, plays, route


def choose(path: str, chosen: "Sequence[str]") -> "tuple[list[str], list[dict[str, Any]]]":
    """The names and the routes of those parameters, or with none, of those that it plays."""
    wanted = [str(name).lower() for name in chosen]
    found: list[tuple[int, str, dict[str, Any]]] = []
    for name, plays, route in parameters(path):
        if name.lower() in wanted or plays and not wanted:
            found.append((wanted.index(name.lower()) if wanted else len(found), name, route))
    places = [place for place, _, _ in found]
    for place, name in enumerate(chosen):
        if wanted.index(wanted[place]) not in places:
            raise ValueError(f"The chart has no parameter {name!r}")
    if not 0 < len(found) <= MAX_OUTPUTS:
        raise ValueError(f"The chart plays {len(found)} parameters: choose 1 to {MAX_OUTPUTS}")
    found.sort(key=lambda entry: entry[0])
    return [name for _, name, _ in found], [route for _, _, route in found]


def _value(cell: str) -> int:
    return True if cell == "yes" else int(cell)


def _cells(line: str) -> list[str]:
    cells = [""]
    parts = line.strip().split('"')
    for index, part in enumerate(parts):
        if index & 1:
            cells[-1] += part
        elif not part and 0 < index < len(parts) - 1:  # a quote within quotes is doubled
            cells[-1] += '"'
        else:
            first, *rest = part.split(",")
            cells[-1] += first
            cells += rest
    return cells
