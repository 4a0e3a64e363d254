"""Changes to the rig that is playing, for `Store.edit`. Each gives the rig as it is to be stored,
and the names of a side if they are to change."""

from . import names, rigs
from .heap import borrow
from .settings import whole_number

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

    from .store import Store

    Stored = dict[str, Any]
    Edit = tuple[Stored, dict[str, list[str]] | None]


def _given(keys: "Sequence[str]", given: "Stored") -> "Stored":
    """Of a command's options, those that were given."""
    for key in given:
        if key not in keys and key != "name":
            raise ValueError(f"There is no option {key}: choose from name, {', '.join(keys)}")
    return {key: value for key, value in given.items() if value is not None}


def forget_ranges(store: "Store") -> "Edit":
    stored = rigs.copy_of(store.rig.stored)
    rigs.drop_ranges(stored)
    return stored, None


def set_source(store: "Store", source: object, fitted: list[str]) -> "Edit":
    if source not in fitted:
        raise ValueError(f"The source must be one of {fitted}, not {source!r}")
    stored = dict(store.rig.stored, source=source)
    if source == "both":
        borrow("sound.ear").check_room(stored, store.mapper.inputs)
    return stored, None


def set_channel(store: "Store", channel: object) -> "Edit":
    stored = rigs.copy_of(store.rig.stored)
    stored["channel"] = whole_number("channel", channel, 1, 16)
    for route in stored["routes"].values():
        route.pop("channel", None)
    return stored, None


def set_route(store: "Store", which: object, options: "Stored") -> "Edit":
    """An option of False takes a key away, or mutes the output if that key is its cc."""
    changes = _given(rigs.ROUTE_KEYS, options)
    if which is None:
        if list(changes) != ["channel"]:
            raise ValueError("Say which output, as in route(1, cc=74)")
        return set_channel(store, changes["channel"])
    output = names.number_of(store, "outputs", which)
    stored = rigs.copy_of(store.rig.stored)
    renamed = _renamed(store, "outputs", output, changes.pop("name", None))
    route = stored["routes"].setdefault(str(output), {})
    before = rigs.route_of(stored, output - 1)
    _set_address(route, before, changes)
    if rigs.highest_value(route) != rigs.highest_value(before):
        for key in ("low", "high", "fixed"):
            route.pop(key, None)
    for key, value in changes.items():
        if value is False or key == "curve" and value == "linear":
            route.pop(key, None)
        else:
            route[key] = value
    if renamed is None and rigs.route_of(stored, output - 1) == before:
        return store.rig.stored, None
    if not route:
        del stored["routes"][str(output)]
    return stored, renamed


def set_axis(store: "Store", which: object, options: "Stored") -> "Edit":
    changes = _given(("cc", "low", "high", "invert", "feature"), options)
    if which is None:
        raise ValueError("Say which input, as in axis(1, invert=True)")
    number = names.number_of(store, "inputs", which)
    stored = rigs.copy_of(store.rig.stored)
    renamed = _renamed(store, "inputs", number, changes.pop("name", None))
    axis = stored["axes"].setdefault(str(number), {})
    if "low" in changes or "high" in changes:
        axis["low"], axis["high"] = store.rig.ranges[number - 1]
    axis.update(changes)
    if axis.get("low") is False or axis.get("high") is False:
        del axis["low"], axis["high"]
    for key in ("cc", "feature"):
        if axis.get(key) is False:
            del axis[key]
    for other, settings in stored["axes"].items():
        if "cc" in axis and other != str(number) and settings.get("cc") == axis["cc"]:
            raise ValueError(f"Input {other} has CC {axis['cc']} already")
    return stored, renamed


def set_names(store: "Store", side: str, given: list[str]) -> "Edit":
    count = getattr(store.mapper, side)
    if len(given) != count:
        raise ValueError(f"The mapping has {count} {side}, so {len(given)} names will not do")
    for index in range(count):
        names.check(given, index)
    if given == names.given(store.mapper.metadata, side, count):
        return store.rig.stored, None
    return dict(store.rig.stored), {side: names.to_store(side, given)}


def set_ranges(store: "Store", ranges: "dict[int, tuple[float, float]]") -> "Edit":
    """By input, from 1."""
    stored = rigs.copy_of(store.rig.stored)
    for number, (low, high) in ranges.items():
        stored["axes"].setdefault(str(number), {}).update(low=low, high=high)
    return stored, None


def with_routes(
    before: "Stored", titles: list[str], routes: "list[Stored]", channel: object
) -> "Stored":
    """A `channel` is for them all."""
    stored: Stored = dict(rigs.copy_of(before), channel=routes[0].get("channel", 1), routes={})
    if channel is not None:
        stored["channel"] = whole_number("channel", channel, 1, 16)
    for index, route in enumerate(routes):
        if channel is not None or route.setdefault("channel", 1) == stored["channel"]:
            route.pop("channel", None)
        stored["routes"][str(index + 1)] = route
        names.check(titles, index)
    return stored


def _renamed(store: "Store", side: str, number: int, name: "Any") -> "Any":
    if name is None:
        return None
    given = names.given(store.mapper.metadata, side, getattr(store.mapper, side))
    before, given[number - 1] = given[number - 1], "" if name is False else name
    names.check(given, number - 1)
    return None if given[number - 1] == before else {side: names.to_store(side, given)}


def _set_address(route: "Stored", before: "Stored", changes: "Stored") -> None:
    """Takes what the output is sent as out of `changes`."""
    address = {key: changes.pop(key) for key in rigs.ADDRESS_KEYS if key in changes}
    if not address:
        return
    if not any([kind in address for kind in rigs.KINDS]):
        address.update({kind: before[kind] for kind in rigs.KINDS if kind in before})
    for key in rigs.ADDRESS_KEYS:
        route.pop(key, None)
    route.update(rigs.address_of(address))
