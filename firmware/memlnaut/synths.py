"""Sets the instrument up from a chart. Each part is let go in turn, to make room for a mapping."""

from .heap import Packed, borrow
from .refusals import NoRoom

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from .store import Store


def apply(
    store: "Store", path: str, chosen: "Sequence[str]" = (), channel: object = None
) -> str | None:
    """Gives the copy that was made, if the mapping had to give way to one of another size."""
    with Packed():
        titles, rig = borrow("charts").choose(path, chosen)
        rig = borrow("editing").with_routes(store.rig.stored, titles, rig, channel)
    changes: dict = {"outputs": titles}
    if store.rig.names["engine"]:  # the outputs are now the synthesiser's
        changes["engine"] = None
    if len(titles) == store.mapper.outputs:
        store.take_rig(rig, changes)
        return None
    borrow("rig_checks").check(rig)
    fresh = (store.mapper.inputs, len(titles), None), dict(changes, rig=rig)
    try:
        return borrow("loading").start_afresh(store, *fresh)
    except NoRoom as refusal:
        refusal.again = (None,) + fresh
        raise
