"""A small .nisps file of each kind. Run this to keep a new set when the format version rises."""

import json
import struct
import zlib
from pathlib import Path

from beds import Bed

KINDS = ("network", "optimizer", "trainer", "classifier", "mapper")
KEPT = Path(__file__).parents[1] / "nisps" / "saved"

DEVICE_CODE = """
POINTS = ((0.1, 0.9), (0.8, 0.3), (0.5, 0.5))

def examples(inputs, outputs):
    data = nisps.Dataset(inputs, outputs, 3)
    for x, y in POINTS:
        data.add([x, y] * (inputs // 2) + [x] * (inputs % 2), [y * y] * outputs)
    return data

def make_network():
    net = nisps.MLP((2, 3, 1), ("tanh", "sigmoid"), 3, ((0, -1), (2, 4)), ((100,), (50,)))
    net.metadata["outputs"] = ["H\\u00f6he \\U0001f3b9"]
    return net

def make_optimizer():
    made = nisps.RMSProp(0.01, weight_decay=0.1, warmup_steps=4, max_rate=2)
    for key in ("b", "a", "b"):
        made.update(key, array("f", (1, 2)), array("f", (0.5, -0.25)))
    return made

def make_trainer():
    made = nisps.Trainer(nisps.MLP((2, 2, 1)), nisps.Adam(0.01), 2, seed=5, dropout=0.25)
    made.fit(examples(2, 1), 2)
    made.keep_best()
    made.step(examples(2, 1))  # It is saved in the middle of an epoch.
    return made

def make_classifier():
    made = nisps.Classifier(2, ("low", "high"), (2,), batch_size=2)
    data = made.dataset(3)
    for point in POINTS:
        made.add(data, point, "high" if point[1] > 0.6 else "low")
    made.fit(data, 5)
    return made

def make_mapper():
    made = nisps.Mapper(2, 2, hidden=(3,), capacity=4, batch_size=4)
    for point in POINTS:
        made.move(point)
        made.tick()
        made.like(point)
    made.move((0.9, 0.9))
    made.tick()
    made.dislike()
    made.tick()  # It is saved while it learns.
    return made

def use(thing):
    # What a loaded thing knows, and what it does next: facts, then numbers.
    if thing.KIND == "network":
        return [thing.metadata, thing.activations], list(thing.predict((0.3, 0.6)))
    if thing.KIND == "optimizer":
        weights = array("f", (1, 2))
        thing.update("b", weights, array("f", (0.5, 0.5)))
        return [thing.steps("a"), thing.steps("b")], list(weights)
    if thing.KIND == "trainer":
        thing.step(examples(2, 1))
        facts, numbers = [thing.epoch, thing.attempted], list(thing.predict((0.3, 0.6)))
        thing.restore_best()
        thing.fit(examples(2, 1), 1)
        return facts, numbers + list(thing.history)
    if thing.KIND == "classifier":
        label, chances = thing.predict((0.3, 0.6))
        numbers = list(chances)
        thing.fit(examples(2, 2), 1)
        return [label, thing.classes], numbers
    facts, numbers = [thing.like_count, thing.learning], list(thing.predict((0.3, 0.6)))
    numbers += [value for like in thing.likes() for side in like for value in side]
    for gesture in (thing.tick, thing.like, thing.dislike, thing.undo, thing.tick):
        gesture()
        thing.tick()
        assert all(0 <= value <= 1 for value in thing.output), thing.output
    return facts, numbers
"""


def write_sample(kind, path, bed="micropython"):
    source = f"nisps.save(path, make_{kind}())\nresult = use(nisps.load(path))"
    return Bed(bed).run(DEVICE_CODE + source, path=str(path))


def split(data):
    """A file's header and array bytes, going by docs/file-format.md alone."""
    magic, version, header_size, size = struct.unpack_from("<4sIII", data)
    assert (magic, version, len(data)) == (b"NISP", 1, 20 + header_size + size)
    assert data[-4:] == struct.pack("<I", zlib.crc32(data[:-4]))
    return json.loads(data[16 : 16 + header_size].decode()), data[16 + header_size : -4]


def join(header, arrays):
    """A file with a right checksum, whatever is in it."""
    text = header if isinstance(header, bytes) else json.dumps(header, ensure_ascii=False).encode()
    data = struct.pack("<4sIII", b"NISP", 1, len(text), len(arrays)) + text + arrays
    return data + struct.pack("<I", zlib.crc32(data))


if __name__ == "__main__":
    version = Bed("micropython").run("from nisps.storage import VERSION as result")
    folder = KEPT / str(version)
    folder.mkdir(parents=True)  # It fails if they exist: kept files are never remade.
    expected = {kind: write_sample(kind, folder / f"{kind}.nisps") for kind in KINDS}
    (folder / "expected.json").write_text(json.dumps(expected, indent=1) + "\n")
