"""Formats that we know by sight, so that a refusal can name them."""

import re
from pathlib import Path
from typing import Any

from memlnaut_tools.errors import CommandError

_RETRAIN = "Save its examples, and give those to `memlnaut train`"
_AS_CSV = "Save the examples as CSV"

_BY_START = [
    (re.compile(pattern, re.DOTALL), name, advice)
    for pattern, name, advice in (
        (rb"....TFL3", "a TensorFlow Lite model", _RETRAIN),
        (rb"\x89HDF\r\n", "an HDF5 file, such as a Keras model", _RETRAIN),
        (rb"\x80[\x02-\x05]", "a Python pickle", _AS_CSV),
        (rb"\x93NUMPY|PK\x03\x04.{26}[\w.]+\.npy", "a NumPy array", _AS_CSV),
        (rb"PK\x03\x04.{26}[\w.-]+/data\.pkl", "a PyTorch model", _RETRAIN),
        (rb"PK\x03\x04.*Index/Document\.iwa", "an Apple Numbers document", _AS_CSV),
        (rb"PAR1\x15", "a Parquet table", _AS_CSV),
        (rb"MATLAB \d\.\d MAT", "a MATLAB file", _AS_CSV),
        (rb"[\xa3\xbf]iprotected", "Edge Impulse's CBOR", "Export it as JSON or CSV"),
        (rb"\x1f\x8b", "a gzip archive", "Unpack it"),
        (rb"RIFF....WAVE|FORM....AIF", "a sound file", "Save its features as CSV"),
        (rb"%PDF-", "a PDF", _AS_CSV),
        (rb"\{\\rtf", "rich text", "Save it as plain text"),
        (rb"#N canvas", "a Pd patch", "Have its [text] object write a file"),
        (rb"GRT_UNLABELLED", "ml-lib's unlabelled data", _AS_CSV),
        (rb"GRT_\w*(MODEL|MLP|PIPELINE)", "an ml-lib model", "Give `train` its .data file"),
        (
            rb"(?i)(\xac\xed|\s*<).{0,300}(wekimini|wekinator)",
            "a Wekinator project or model",
            "Give `train` the .arff file in the project's folder",
        ),
        (rb"\xac\xed\x00\x05", "a Java object, such as a Weka model", _RETRAIN),
    )
]
_BY_KEYS = (
    ({"modelSet"}, "a RapidLib model", _RETRAIN),
    ({"modelTopology"}, "an ml5 or TensorFlow.js model", "Give `train` the file from saveData()"),
    ({"inputUnits"}, "an ml5 model's metadata", "Give `train` the file from saveData()"),
    ({"dataset", "tensors"}, "an ml5 KNN classifier", _RETRAIN),
    ({"patcher"}, "a Max patch", "Have its coll object write a file"),
    ({"tree", "labels"}, "FluCoMa's KNNClassifier", _RETRAIN),
    ({"tree", "target"}, "FluCoMa's KNNRegressor", _RETRAIN),
    ({"tree", "ids"}, "FluCoMa's KDTree", _RETRAIN),
    ({"data_min", "data_max"}, "FluCoMa's Normalize", _RETRAIN),
    ({"mean", "std"}, "FluCoMa's Standardize", _RETRAIN),
    ({"median", "range"}, "FluCoMa's RobustScale", _RETRAIN),
    ({"bases", "mean"}, "FluCoMa's PCA", _RETRAIN),
    ({"means", "rows"}, "FluCoMa's KMeans", _RETRAIN),
)


def refuse_known_bytes(path: Path, data: bytes) -> None:
    if data.startswith(b"MThd"):
        raise CommandError(f"{path} is a MIDI file, which only a generator learns from")
    start = data.removeprefix(b"\xef\xbb\xbf")
    for pattern, name, advice in _BY_START:
        if pattern.match(start):
            raise _refusal(path, name, advice)


def refuse_known_json(path: Path, document: Any) -> None:
    for keys, name, advice in _BY_KEYS:
        if isinstance(document, dict) and keys <= document.keys():
            raise _refusal(path, name, advice)


def _refusal(path: Path, name: str, advice: str) -> CommandError:
    return CommandError(f"{path} is {name}, which memlnaut does not read. {advice}")
