"""Sets the instrument up from a chart. Each part is let go in turn, as a new mapping needs the room."""

from .heap import borrow

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from .store import Store


def apply(
    store: "Store", path: str, chosen: "Sequence[str]" = (), channel: object = None
) -> str | None:
    """Gives the copy that was made, if the mapping had to give way to one of another size."""
    titles, rig = borrow("charts").choose(path, chosen)
    rig = borrow("editing").with_routes(store.rig.stored, titles, rig, channel)
    if len(titles) == store.mapper.outputs:
        return borrow("editing").apply(store, rig, {"outputs": titles})
    sizes = store.mapper.inputs, len(titles), None
    return store.start_afresh(sizes, {"rig": rig, "outputs": titles})
