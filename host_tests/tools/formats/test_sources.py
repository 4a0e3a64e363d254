"""The files that other programs save."""

import datetime
import json
import zipfile
from pathlib import Path

import numpy as np
import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from memlnaut_tools.errors import CommandError
from memlnaut_tools.formats.examples import read_examples
from memlnaut_tools.formats.models import read_model

CASES = Path(__file__).parents[1] / "cases"
XY = ("x", "y")
WEKINATOR = (CASES / "wekinator.arff").read_text()
ML_LIB = (CASES / "ml-lib.data").read_text()
REGRESSION = (
    "GRT_LABELLED_REGRESSION_DATA_FILE_V1.0\nDatasetName: NOT_SET\nInfoText: \n"
    "NumInputDimensions: 1\nNumTargetDimensions: 2\nTotalNumTrainingExamples: 2\n"
    "UseExternalRanges: 1\n0\t1\n0\t9\n0\t9\nRegressionData:\n0.5\t1\t2\n1\t3\t4\n"
)
WEKA = """% A comment
@RELATION 'my poses'
@ATTRIBUTE\t'left hand'\tREAL
@attribute right integer [0,9]
@attribute remark string
@attribute pose{rest,'arms up'} % the class
@DATA
0.5, 2.5, 'it\\'s, fine', 'arms up'
% skipped
{0 0.25, 2 x}
?,1,x,rest
"""


def rows_of(examples):
    values = np.hstack([examples.inputs, examples.outputs]).astype(float).round(6).tolist()
    return [row + list(examples.labels[n : n + 1]) for n, row in enumerate(values)]


@pytest.fixture
def read(tmp_path):
    def read(content, **options):
        if not isinstance(content, (str, bytes)):
            content = json.dumps(content)
        (tmp_path / "file").write_bytes(content.encode() if isinstance(content, str) else content)
        return read_examples(tmp_path / "file", **options)

    return read


@pytest.mark.parametrize(
    "files, options, count, inputs, last",
    [
        ("numbered-header.csv", {"inputs": "2"}, 10, ("x1", "x2"), [0.9, 0.7, 0.8]),
        ("hash-label.csv", {"label": "name"}, 12, XY, [11, 22, "snare"]),
        ("number-labels.csv", {"label": "c"}, 12, XY, [11, 22, "2"]),
        ("preset-names.csv", {"inputs": "2"}, 12, XY, [11, 22, 11]),
        ("date-column.csv", {"inputs": "2", "outputs": "2"}, 7, XY, [0, 0.2, 522, 0.24]),
        ("wekinator.arff", {"inputs": "tilt,roll", "outputs": "pitch"}, 5, None, [0.5, 0.5, 440]),
        ("wekinator.arff", {"inputs": "tilt,roll", "label": "mode"}, 4, None, [0.8, 0.9, "2"]),
        ("wekinator.arff", {"inputs": "2"}, 5, ("tilt", "roll"), [0.5, 0.5, 440]),
        ("max-coll.txt", {"inputs": "2"}, 3, None, [0.5, 0.8, 440]),
        ("pd-text.txt", {"inputs": "2"}, 3, None, [0.5, 0.8, 440]),
        ("ml-lib.data", {}, 4, None, [85, 9, "2"]),
        ("ml5.json", {"label": "label"}, 2, XY, [300, 280, "high"]),
        ("ml5.json", {}, 2, XY, [300, 280, "high"]),
        ("wave.csv tap.csv", {}, 4, ("ax", "ay"), [0.8, 0.2, "tap"]),
    ],
)
def test_a_file_is_read_as_saved(files, options, count, inputs, last):
    examples = read_examples(*(CASES / name for name in files.split()), **options)
    assert (len(examples), rows_of(examples)[-1]) == (count, last)
    assert inputs in (None, examples.input_names)


def test_classes_are_neither_lost_nor_doubled():
    assert read_examples(CASES / "hash-label.csv", label="name").classes == (
        "# 1",
        "kick",
        "snare",
    )
    assert read_examples(CASES / "number-labels.csv", label="c").classes == ("1", "2")


def test_dates_are_left_out_and_named():
    examples = read_examples(CASES / "date-column.csv", inputs="2")
    assert examples.outputs.shape == (7, 6) and "('time'): dates" in examples.notes[0]


@pytest.mark.parametrize("options", [{}, {"label": "mode"}])
def test_wekinator_is_asked_which_are_inputs(read, options):
    with pytest.raises(CommandError, match=r"\('tilt', 'roll', 'pitch'.*\) are inputs"):
        read(WEKINATOR, **options)


@pytest.mark.parametrize(
    "names", ["inputs-1 inputs-2 pitch mode", "tilt roll outputs-1 outputs-2"]
)
def test_wekinator_s_default_names_tell_the_sides(read, names):
    text = WEKINATOR
    for old, new in zip(("tilt", "roll", "pitch", "mode"), names.split(), strict=True):
        text = text.replace(old, new)
    assert rows_of(read(text))[0] == [0.1, 0.2, 220]
    assert rows_of(read(text, label=names.split()[-1]))[0] == [0.1, 0.2, "1"]


def test_wekinator_s_outputs_that_were_recorded_apart_are_trained_apart(read):
    text = WEKINATOR.replace("{0,1,2}", "numeric").partition("@data")[0]
    text += "@data\n1,x,1,0,0,220,?\n2,x,2,1,1,?,5\n"
    with pytest.raises(CommandError, match="one of 'pitch', 'mode'.*--outputs"):
        read(text, inputs="2")
    assert rows_of(read(text, inputs="2", outputs="mode")) == [[1, 1, 5]]


def test_weka_s_last_attribute_is_its_class(read):
    examples = read(WEKA)
    assert rows_of(examples) == [[0.5, 2.5, "arms up"], [0.25, 0, "rest"]]
    assert examples.input_names == ("left hand", "right")
    assert "leaving out 1 row with '?'" in examples.notes[0]


def test_ml_lib_s_regression_and_named_classes(read):
    examples = read(REGRESSION)
    assert rows_of(examples) == [[0.5, 1, 2], [1, 3, 4]] and examples.input_names == ("x1",)
    assert read(ML_LIB.replace("NOT_SET", "up", 1).replace("NOT_SET", "out")).classes == (
        "out",
        "up",
    )


def test_a_coll_s_index_of_names_can_be_the_label(read):
    text = 'kick, 1 2;\n"open hat", 3 4;\n'
    assert rows_of(read(text, label="1")) == [[1, 2, "kick"], [3, 4, "open hat"]]


@pytest.mark.parametrize(
    "document, options",
    [
        ({"data": [{"xs": {"1": 2, "0": 1}, "ys": {"0": 3}}]}, {}),
        ([{"xs": [1, 2], "ys": [3]}], {}),
        ({"entries": [{"r": 1, "g": 2, "b": 3}]}, {"inputs": "2"}),
        (
            {"payload": {"sensors": [{"name": n} for n in "abc"], "values": [[1, 2, 3]]}},
            {"inputs": "a,b"},
        ),
    ],
)
def test_json_records(read, document, options):
    examples = read(document, **options)
    assert (examples.inputs.tolist(), examples.outputs.tolist()) == ([[1, 2]], [[3]])


@pytest.mark.parametrize(
    "content, message",
    [
        (WEKINATOR.replace("230,1", "230"), "line 13: .* one value for each attribute"),
        (WEKINATOR.replace("230,1", "230,5"), "line 13: .* does not list"),
        (WEKINATOR.replace("0.9,0.8", "0.9x,0.8"), r"line 14, column 4 \('tilt'\): '0.9x' is not"),
        (WEKINATOR.replace("roll numeric", "roll relational"), "line 7: .*relational"),
        (WEKINATOR.partition("@data")[0], "cut short"),
        (ML_LIB.replace("2\t85\t9\n", ""), "3 examples, and its header gives 4"),
        (ML_LIB.replace("\t95", ""), "line 13: 2 values, where the header gives 3"),
        ("1, 1 2 3;\n2, 1 2 3;\n3, 1 2 3 4;\n", "line 3, column 4: .*4 cells"),
        ({"data": [{"xs": [1, 2], "ys": [1]}, {"xs": [1], "ys": [1]}]}, "1 and 2 has 'x2'"),
        ({"data": [{"xs": [1, None], "ys": [1]}]}, "record 1, column 2 .*empty"),
        (b"PK\x03\x04 cut short", "cannot be read as a workbook"),
    ],
    ids=range(11),
)
def test_a_damaged_file_is_refused_with_the_place(read, content, message):
    with pytest.raises(CommandError, match=message):
        read(content, inputs="2")


@pytest.mark.parametrize(
    "content, name",
    [
        ({"metadata": {"creator": "Rapid API C++"}, "modelSet": [{}]}, "a RapidLib model"),
        ({"modelTopology": {}}, "an ml5 or TensorFlow.js model"),
        ({"cols": 1, "data_min": [0], "data_max": [1]}, "FluCoMa's Normalize"),
        ({"patcher": {}}, "a Max patch"),
        ("#N canvas 0 0 450 300 12;\n", "a Pd patch"),
        ("GRT_MLP_FILE_V2.0\n", "an ml-lib model"),
        ("<WekinatorFileData>", "a Wekinator project"),
        (b"\x1c\0\0\0TFL3", "a TensorFlow Lite model"),
        ("{\\rtf1\\ansi 1,2", "rich text"),
    ],
)
def test_a_format_that_is_known_and_not_read_is_named(read, tmp_path, content, name):
    for attempt in (lambda: read(content), lambda: read_model(tmp_path / "file")):
        with pytest.raises(CommandError, match=f"is {name}.*, which memlnaut does not read"):
            attempt()


@settings(max_examples=300)
@given(st.sampled_from([WEKINATOR, WEKA, ML_LIB, REGRESSION, "1, 1 2 3;\n2, 4 5 6;\n"]), st.data())
def test_any_edit_is_read_or_refused(tmp_path_factory, text, data):
    start = data.draw(st.integers(0, len(text)))
    cut, added = data.draw(st.integers(0, 30)), data.draw(st.text("{},;'\"%?\\\n 1a@", max_size=3))
    path = tmp_path_factory.getbasetemp() / "edited"
    path.write_text(text[:start] + added + text[start + cut :])
    try:
        assert np.isfinite(read_examples(path, inputs="1").inputs).all()
    except CommandError as refusal:
        assert "edited" in refusal.message


SHEET = [
    ["My pad"],
    [],
    [None, "x", "day", "cutoff"],
    [None, "-", None, "Hz"],
    [None, 0.125, datetime.datetime(2026, 1, 31, 9), 388],
    [None, 1, datetime.datetime(2026, 2, 1), 1234.5],
]


@pytest.fixture
def workbook(tmp_path):
    def workbook(**sheets):
        book = openpyxl.Workbook()
        for name, rows in sheets.items():
            sheet = book.create_sheet(name)
            for row in rows:
                sheet.append(row)
        book.save(tmp_path / "book.xlsx")
        return tmp_path / "book.xlsx"

    return workbook


def test_a_workbook_s_one_sheet_of_numbers_is_read(workbook):
    examples = read_examples(workbook(Notes=[["Made at home", "by me"]], Pad=SHEET), inputs="1")
    assert rows_of(examples) == [[0.125, 388], [1, 1234.5]]
    assert examples.output_names == ("cutoff",)


def test_a_sheet_is_chosen_by_name_or_by_its_columns(workbook):
    path = workbook(Old=[["a", "b"], [5, 6]], Pad=SHEET)
    with pytest.raises(CommandError, match="sheets 'Old', 'Pad': choose one with --sheet"):
        read_examples(path, inputs="1")
    assert rows_of(read_examples(path, inputs="1", sheet="old")) == [[5, 6]]
    assert len(read_examples(path, inputs="x")) == 2


def test_a_workbook_s_error_is_told_by_its_row(workbook):
    path = workbook(Pad=[*SHEET, [None, 2, None, "#DIV/0!"]])
    with pytest.raises(CommandError, match=r"row 7, column 4 \('cutoff'\): '#DIV/0!' is not"):
        read_examples(path, inputs="1")


def test_an_open_document_spreadsheet(tmp_path):
    def cell(value):
        kind = "string" if isinstance(value, str) else f'float" office:value="{value}'
        text = f"<text:p>{value}</text:p>"
        return f'<table:table-cell office:value-type="{kind}">{text}</table:table-cell>'

    rows = "".join(
        f"<table:table-row>{''.join(map(cell, row))}</table:table-row>"
        for row in (["x", "hz"], [0.5, 220], [1, 440])
    )
    with zipfile.ZipFile(tmp_path / "a.ods", "w") as book:
        book.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        book.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        book.writestr("content.xml", f'<table:table table:name="S">{rows}</table:table>')
    assert rows_of(read_examples(tmp_path / "a.ods", inputs="x")) == [[0.5, 220], [1, 440]]
