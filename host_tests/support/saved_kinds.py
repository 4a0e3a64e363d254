"""A small .nisps file of each kind. Run this to keep a new set when the format version rises."""

import json
import struct
import zlib
from pathlib import Path

from beds import Bed, device_module

KINDS = ("network", "optimizer", "trainer", "classifier", "mapper", "layers")
KINDS += ("sequence_classifier", "generator")
KEPT = Path(__file__).parents[1] / "nisps" / "saved"


def write_sample(kind, path, bed="micropython"):
    return Bed(bed).call("saved_samples.write", kind, path)


def split(data):
    """A file's header and array bytes, going by docs/file-format.md alone."""
    magic, version, header_size, size = struct.unpack_from("<4sIII", data)
    assert (magic, len(data)) == (b"NISP", 20 + header_size + size) and version in (1, 2)
    assert data[-4:] == struct.pack("<I", zlib.crc32(data[:-4]))
    return json.loads(data[16 : 16 + header_size].decode()), data[16 + header_size : -4]


def join(header, arrays):
    """A file with a right checksum, whatever is in it."""
    text = header if isinstance(header, bytes) else json.dumps(header, ensure_ascii=False).encode()
    data = struct.pack("<4sIII", b"NISP", 1, len(text), len(arrays)) + text + arrays
    return data + struct.pack("<I", zlib.crc32(data))


if __name__ == "__main__":
    version = device_module("nisps.storage").VERSION
    folder = KEPT / str(version)
    folder.mkdir(parents=True)  # It fails if they exist: kept files are never remade.
    expected = {kind: write_sample(kind, folder / f"{kind}.nisps") for kind in KINDS}
    (folder / "expected.json").write_text(json.dumps(expected, indent=1) + "\n")
