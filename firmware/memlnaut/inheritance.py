"""What a new mapping, or a plain network, takes over from the song that was playing."""

from . import names, rigs

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from nisps import Mapper


def hand_down(before: "dict[str, Any]", mapper: "Mapper") -> None:
    """`before` has that song's rig, names and engine. What the model brings comes first."""
    metadata = mapper.metadata
    if "rig" in metadata:
        return
    rig = metadata["rig"] = rigs.copy_of(before["rig"])
    rig.pop("edited", None)
    if mapper.mapping.net.input_scaling:
        rigs.drop_ranges(rig)
    if "cpp" in metadata:
        from .charts import follow_cpp

        follow_cpp(metadata, mapper.outputs)
    engine = names.engine(before)
    if engine:
        if "cpp" in metadata or "outputs" in engine:  # whose names would be in the wrong places
            before = dict(before, outputs=None)
        if "cpp" not in metadata:
            metadata.setdefault("engine", {key: engine[key] for key in engine if key != "outputs"})
    for side, count in (("inputs", mapper.inputs), ("outputs", mapper.outputs)):
        named = names.given(before, side, count)
        if side not in metadata and any(named):
            metadata[side] = names.to_store(side, named)
