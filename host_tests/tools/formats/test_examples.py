import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from memlnaut_tools.errors import CommandError
from memlnaut_tools.formats import table
from memlnaut_tools.formats.examples import EXAMPLES, read_examples

CLEAN = "x,y,Cutoff,gain\n0.1,0.25,1200.5,-3\n0.9,1,880,-0.125\n0,0.5,15000,1e-3\n"
BODY = CLEAN.partition("\n")[2]
EUROPEAN = CLEAN.replace(",", ";").replace(".", ",")
INPUTS = np.float32([[0.1, 0.25], [0.9, 1], [0, 0.5]])
OUTPUTS = np.float32([[1200.5, -3], [880, -0.125], [15000, 0.001]])


def each_line(text, change):
    return "".join(change(line) + "\n" for line in text.splitlines())


HEADED = {
    "clean": CLEAN,
    "semicolons": CLEAN.replace(",", ";"),
    "decimal commas": EUROPEAN,
    "tabs": CLEAN.replace(",", "\t"),
    "tabs and decimal commas": EUROPEAN.replace(";", "\t"),
    "quoted decimal commas": each_line(EUROPEAN, lambda line: f'"{line}"'.replace(";", '","')),
    "aligned with spaces": CLEAN.replace(",", "   "),
    "spaces after commas": CLEAN.replace(",", ", "),
    "bom": "\ufeff" + CLEAN,
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "no final newline": CLEAN.rstrip(),
    "blank rows": "\n" + CLEAN.replace("\n", "\n\n,,,\n"),
    "title": "My pad\n" + CLEAN,
    "padded title": "My pad,,,\n,,,\n" + CLEAN,
    "title with commas": "My pad, take 2, bright, wide, slow\n" + CLEAN,
    "title with a number": "Take,3\n" + CLEAN,
    "title in braces": "{draft} pad\n" + CLEAN,
    "sep line": "sep=;\n" + EUROPEAN,
    "everything": "\ufeffKlang, 2. Versuch;;;\r\n;;;\r\n" + EUROPEAN.replace("\n", "\r\n"),
    "numpy header": "# " + CLEAN.replace(",", " "),
    "comments": CLEAN.replace("\n", "\n# louder, then softer\n"),
    "margins": each_line(CLEAN, lambda line: f",{line},,"),
    "pandas index": "," + CLEAN.replace("\n0.1", "\n7,0.1").replace("\n0.9", "\n8,0.9")
    .replace("\n0,", "\n9,0,"),
    "header again": CLEAN.replace("0.9,", "x,y,Cutoff,gain\n0.9,"),
    "remarks": CLEAN.replace("gain", "gain,note").replace("-3", '-3,"dark, 2nd try"'),
    "thousands": CLEAN.replace("1200.5", '"1,200.5"').replace("15000", '"15,000"'),
    "european thousands": EUROPEAN.replace("1200,5", "1.200,5").replace("15000", "15.000"),
    "spaced thousands": EUROPEAN.replace("15000", "15\u00a0000"),
    "unicode text": CLEAN.replace(",", "\t").replace("\n", "\r\n").encode("utf-16"),
    "windows": ("Klänge – 2\n" + EUROPEAN.replace("15000", "15\u00a0000")).encode("cp1252"),
    "row of units": CLEAN.replace("gain\n", "gain\n-,0..1,Hz,(dB)\n"),
    "units under a title": "Pad, take two\n" + CLEAN.replace("gain\n", "gain\nV,mV,Hz,dB\n"),
    "units in cells": "x,y,Cutoff,gain\n0.1s,0.25%,1200.5 Hz,-3 voices\n"
    "0.9s,1%,880 Hz,-0.125 voices\n0s,0.5%,15000 Hz,1e-3 voices\n",
    "row commented out": CLEAN.replace("\n0.9", "\n# 0.5,0.5,100,0\n0.9"),
    "dates": each_line(CLEAN, lambda line: ("day," if "x" in line else "31.01.2026,") + line),
    "serial monitor": each_line(CLEAN, lambda line: "10:21:07.113 -> " + line),
    "semicolon ends": CLEAN.replace("\n", ";\n"),
    "pd, wrapped": CLEAN.replace(",", " ").replace("\n", ";\n").replace(" 880", "\n880"),
    "pd, titled": "Take 2, bright\n" + CLEAN.replace(",", " ").replace("\n", ";\n"),
    "code fence": f"```csv\n{CLEAN}```\n",
    "no remarks yet": CLEAN.replace("gain", "gain,note"),
    "serial dates": each_line(CLEAN, lambda r: r + (",time" if "x" in r else f",46387.{len(r)}")),
    "typeset minus": CLEAN.replace(",-", ",\u2212"),
}  # fmt: skip
HEADLESS = {
    "clean": BODY,
    "bom": "\ufeff" + BODY,
    "title": "My pad\n\n" + BODY,
    "decimal commas": EUROPEAN.partition("\n")[2],
    "numbered by pandas": "0,1,2,3\n" + BODY,
    "pd under a title": "Exported today\n" + BODY.replace(",", " ").replace("\n", ";\n"),
    "numbered from 1": "1,2,3,4\n" + BODY,
    "numbered both ways": ",0,1,2,3\n" + "".join(f"{n},{r}\n" for n, r in enumerate(BODY.split())),
    "coll": "".join(f"{n}, {row.replace(',', ' ')};\r" for n, row in enumerate(BODY.split())),
    "spaces under a title": "My pad\n" + BODY.replace(",", " "),
}


@pytest.fixture
def read(tmp_path):
    def read(text, **options):
        path = tmp_path / "take.csv"
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return read_examples(path, **options)

    return read


def assert_clean_values(examples):
    assert examples.inputs.dtype == examples.outputs.dtype == np.float32
    np.testing.assert_array_equal(examples.inputs, INPUTS)
    np.testing.assert_array_equal(examples.outputs, OUTPUTS)


@pytest.mark.parametrize("inputs", ["2", "X, y"])
@pytest.mark.parametrize("form", HEADED)
def test_every_saved_form_reads_as_the_clean_file(read, form, inputs):
    examples = read(HEADED[form], inputs=inputs)
    assert_clean_values(examples)
    assert examples.input_names + examples.output_names == ("x", "y", "Cutoff", "gain")


@pytest.mark.parametrize("form", HEADLESS)
def test_a_file_with_no_header_keeps_its_first_row(read, form):
    examples = read(HEADLESS[form], inputs="2")
    assert_clean_values(examples)
    assert examples.input_names + examples.output_names == ("x1", "x2", "y1", "y2")


@pytest.mark.parametrize(
    "options, inputs, outputs",
    [
        ({"inputs": "GAIN,x"}, ("gain", "x"), ("y", "Cutoff")),
        ({"inputs": "1", "outputs": "2"}, ("x",), ("y", "Cutoff")),
        ({"inputs": "2", "outputs": "x"}, ("y", "Cutoff"), ("x",)),
        ({"inputs": "3,1", "outputs": "4,"}, ("Cutoff", "x"), ("gain",)),
    ],
)
def test_columns_are_chosen_by_name_count_or_number(read, options, inputs, outputs):
    examples = read(CLEAN, **options)
    assert (examples.input_names, examples.output_names) == (inputs, outputs)
    columns = dict(zip(("x", "y", "Cutoff", "gain"), np.hstack([INPUTS, OUTPUTS]).T, strict=True))
    np.testing.assert_array_equal(examples.inputs.T, [columns[name] for name in inputs])
    np.testing.assert_array_equal(examples.outputs.T, [columns[name] for name in outputs])


def test_a_header_of_controller_numbers_is_known_by_the_names_asked_for(read):
    examples = read("x,y,74,71\n" + BODY, inputs="x,y")
    assert_clean_values(examples)
    assert examples.output_names == ("74", "71")


def test_three_decimals_follow_the_separator(read):
    assert read("1.234,2\n", inputs="1").inputs[0, 0] == np.float32(1.234)
    assert read("1,234;2\n", inputs="1").inputs[0, 0] == np.float32(1.234)


def test_labels_stay_text(read):
    text = 'Move,x,y\n"it\'s ""big""\nnow",1,2\n007,3,4\nAm,5,6\nAM,7,8\n#1,9,10\n'
    examples = read(text, label="move")
    assert examples.labels == ('it\'s "big"\nnow', "007", "Am", "AM", "#1")
    assert examples.classes == tuple(sorted(examples.labels))
    assert examples.inputs.ravel().tolist() == list(range(1, 11))
    assert examples.outputs.shape == (5, 0)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1252"])
def test_names_and_labels_keep_their_accents(read, encoding):
    examples = read("Höhe,t (µs),geste\n1,9,côté\n3,2,l’été\n".encode(encoding), label="geste")
    assert examples.input_names == ("Höhe", "t (µs)") and examples.labels == ("côté", "l’été")


def test_a_row_with_a_hash_before_a_known_label_is_commented_out(read):
    examples = read("c,x\nup,1\n# up,2\n# 2,3\n", label="c")
    assert examples.labels == ("up", "# 2") and "1 row commented out" in examples.notes[0]


@pytest.mark.parametrize("text", ["0,1\n1,0\n", "1,2,3\n4,5,6\n", "0 1 2;\n3 4 5;\n"])
def test_whole_numbers_in_order_can_be_an_example(read, text):
    examples = read(text, inputs="1")
    assert len(examples) == 2 and "as an example" in examples.notes[0]


@pytest.mark.parametrize("limit", ["MOST_ROWS", "MOST_CELLS"])
def test_reading_stops_at_the_limit(read, monkeypatch, limit):
    monkeypatch.setattr(table, limit, 50)
    with pytest.raises(CommandError, match="over the limit of .* rows or .* cells"):
        read("1,2\n" * 60 + '"a quote that would be refused', inputs="1")


def test_a_label_column_needs_no_header(read):
    examples = read("1,5;2;up\n3;4,5;down\n", label="3")
    assert examples.labels == ("up", "down")
    assert examples.inputs.tolist() == [[1.5, 2], [3, 4.5]]


@pytest.mark.parametrize(
    "text, options, message",
    [
        (CLEAN.replace("880", ""), {}, r"line 3, column 3 \('Cutoff'\): the cell is empty"),
        (CLEAN.replace(",-3", ""), {}, r"line 2, column 4 \('gain'\): the cell is empty"),
        ("Title\n\n" + CLEAN.replace("880", "88o"), {}, "line 5, column 3 .*'88o' is not a"),
        (CLEAN.replace("0.1,", "nan,"), {}, "line 2, column 1 .*'nan' is not a number"),
        (CLEAN.replace("0.9", "#N/A"), {}, "line 3, column 1 .*'#N/A' is not a number"),
        (CLEAN.replace("880", "1_0"), {}, "'1_0' is not a number"),
        (CLEAN.replace("880", "1e39"), {}, "line 3, column 3 .*too large"),
        (CLEAN.replace("\n", "\nNA,NA,NA,NA\n", 1), {}, "line 2, column 1 .*'NA' is not"),
        ("x,y,z\n1,2,NaN\n3,4,NaN\n", {}, "line 2, column 3 .*'NaN' is not"),
        (BODY.replace("0.25", "oops"), {}, "line 1, column 2: 'oops' is not a number"),
        (BODY.replace("0.25", ""), {}, "line 1, column 2: the cell is empty"),
        (BODY.replace(",-3", ""), {}, "line 1, column 4: the cell is empty"),
        ("x,y,74,71\n" + BODY, {}, "line 1, column 1: .*choose the columns by name"),
        (CLEAN.replace("0.9", "0,9"), {}, "line 3, column 5: .*5 cells, but the header has 4"),
        ("x,y\n0,5,1,25\n2,75,3,5\n", {}, "line 2, column 3: .*Decimal commas need semicolons"),
        ("a;b;c\n1;2;1.234\n", {}, "line 2, column 3 .*could be 1.234 or 1234"),
        ("a\tb\tc\n1\t2\t1,234\n", {}, "line 2, column 3 .*could be 1.234 or 1234"),
        (EUROPEAN.replace("880", "8.800"), {}, "line 3, column 3 .*could be 8.8 or 8800"),
        (CLEAN.replace("880", '"880'), {}, "line 3: a cell never ends"),
        ("c,a,b\n# 1,NaN,2\nup,3,4\n", {"label": "c"}, "line 2, column 2 .*'NaN' is not"),
        ("a,b,c\n1,,2\n3,,4\n", {}, "line 2, column 2 .*the cell is empty"),
        ("a,b,c\n1,2,波、\n".encode("cp932"), {}, "not text in Unicode or in a Western"),
        (bytes(range(8)) * 9, {}, "is not text or a workbook"),
        (CLEAN.replace("880", "880 Hz"), {}, "line 3, column 3 .*same on every row"),
        ("x,y,f\n0,0,1 kHz\n1,1,388 Hz\n", {}, "line 2, column 3 .*same on every row"),
        ("x,y,z,w\n0,0,off,1\n1,1,200,2\n0,1,300,3\n", {}, "line 2, column 3 .*'off' is not"),
        ("0,1,2\n64,3,9\n12,127,80\n", {}, "line 1: is 0,1,2 a header, or an example"),
        ("c,a,b\nup,1,2\n# go,3,4\n", {"label": "c"}, "line 3: is '# go' a label, or"),
        ("a,b,c\n1,2,7\n3,4,007\n", {"label": "c"}, "'7' and '007' one class"),
        ("a,b,c\n1,2,1.1\n3,4,1.10\n", {"label": "c"}, "'1.1' and '1.10' one class"),
        ("timestamp,a,b\n1,2,3\n4,5,6\n", {}, "outputs. Left out unless named: column 1"),
        ("", {}, "is empty"),
        pytest.param("1," * 4097, {}, "line 1: over the limit of 4096 columns", id="wide"),
        ("x,y,z\n", {}, "no rows of numbers"),
        (CLEAN, {"inputs": None}, "which of the 4 columns"),
        (CLEAN, {"inputs": "4"}, "0 of numbers left for the outputs"),
        (CLEAN, {"inputs": "5"}, "4 of numbers left for 5 inputs"),
        (CLEAN, {"inputs": "x,z"}, "no column 'z'. It has 'x', 'y', 'Cutoff', 'gain'"),
        (CLEAN, {"inputs": "x", "outputs": "X"}, r"column 1 \('x'\) is chosen twice"),
        (BODY, {"inputs": "x,y"}, "has no header"),
        (CLEAN.replace("gain", "x"), {"inputs": "x"}, "columns 1 and 4 are both called 'x'"),
        ("a,b,c\n1,2,up\n3,4,\n", {"label": "c"}, "line 3, column 3 .*the label is empty"),
        ("a,b,c\n1,2,wave\n3,4,Wave\n", {"label": "c"}, "line 2, column 3 .*one class"),
        ("c,a,b\nup,1,2\nup,3,4\nTotal,4,6\n", {"label": "c"}, "line 4, column 1 .*summary"),
    ],
)
def test_a_refusal_names_the_file_the_place_and_the_cause(read, text, options, message):
    with pytest.raises(CommandError, match=message) as refusal:
        read(text, **{"inputs": "2", **options})
    assert "take.csv" in refusal.value.message


@pytest.mark.parametrize("inputs", ["0", "-1", "", ","])
def test_inputs_must_choose_something(read, inputs):
    with pytest.raises(CommandError, match="a count from 1 or column names"):
        read(CLEAN, inputs=inputs)


@settings(max_examples=150)
@given(
    rows=st.integers(2, 5).flatmap(
        lambda width: st.lists(
            st.lists(st.integers(-(10**7), 10**7), min_size=width, max_size=width), min_size=1
        )
    ),
    decimals=st.integers(0, 4),
    style=st.sampled_from([",.", ";,", "\t.", " ."]),
    top=st.sampled_from(["", "Title\n", "header", "A title\n\nheader"]),
)
def test_any_table_of_numbers_reads_back(tmp_path_factory, rows, decimals, style, top):
    separator, point = style
    cells = [[f"{value / 1000:.{decimals}f}" for value in row] for row in rows]
    text = top.replace("header", separator.join("abcde"[: len(rows[0])]) + "\n")
    text += "\n".join(separator.join(row).replace(".", point) for row in cells)
    path = tmp_path_factory.getbasetemp() / "any.csv"
    path.write_text(text)
    examples = read_examples(path, inputs="1")
    expected = np.array(cells, float).astype(np.float32)
    np.testing.assert_array_equal(np.hstack([examples.inputs, examples.outputs]), expected)


@settings(max_examples=300)
@given(st.text('01.,,;\t\n\n\r "#-ex\0', max_size=40), st.sampled_from([None, "1", "x"]))
def test_any_text_is_read_or_refused(tmp_path_factory, text, label):
    path = tmp_path_factory.getbasetemp() / "any.csv"
    path.write_text(text)
    try:
        examples = read_examples(path, inputs="1", label=label)
    except CommandError as refusal:
        assert "any.csv" in refusal.message
    else:
        assert len(examples) and np.isfinite(examples.inputs).all()


def test_our_own_example():
    examples = read_examples(EXAMPLES / "pad.csv", inputs="2")
    assert (examples.inputs.shape, examples.outputs.shape) == ((36, 2), (36, 6))


@pytest.fixture
def read_pair(tmp_path):
    def read_pair(inputs, outputs, /, **options):
        paths = tmp_path / "in.json", tmp_path / "out.json"
        for path, data in zip(paths, (inputs, outputs), strict=True):
            if isinstance(data, dict):
                data = json.dumps({"cols": len(next(iter(data.values()))), "data": data})
            path.write_text(data, "utf-8-sig")
        return read_examples(*paths, **options)

    return read_pair


def test_flucoma_files_are_joined_by_id(read_pair):
    examples = read_pair({"p10": [1, 2], "p2": [3, 4]}, {"p2": [0.5], "p10": [0.25]}, inputs="2")
    assert examples.inputs.tolist() == [[3, 4], [1, 2]]
    assert examples.outputs.tolist() == [[0.5], [0.25]]


def test_a_flucoma_labelset_gives_labels(read_pair):
    assert read_pair({"a": [1], "b": [2]}, {"b": ["up"], "a": ["down"]}).labels == ("down", "up")


@pytest.mark.parametrize(
    "outputs, message",
    [
        ({"b": [1]}, "'a' is in .*in.json but not in .*out.json"),
        ({"a": [1], "b": [1]}, "'b' is in .*out.json but not in .*in.json"),
        ({"a": [1, None]}, "out.json, point 'a', column 2: null is not"),
        ({"a": [" "]}, "out.json, point 1, column 1: the label is empty"),
        ({"a": [True]}, "true is not"),
        ({"a": [float("nan")]}, "NaN is not"),
        ({"a": [10**400]}, "Infinity is not"),
        ('{"cols": 2, "data": {"a": [1]}}', "list of 2 numbers, found 1"),
        ('{"cols": 1, "data": {"a": [1], "a": [2]}}', "'a' appears twice"),
        ('{"cols": 1,\n"data": {"a": [1,]}}', r"out.json, line 2, column \d+: not valid JSON"),
        ('{"cols": 1}', "not a FluCoMa DataSet"),
        ('{"layers": []}', "is a model, where a file of examples is wanted"),
        pytest.param("[" * 200_000, "nested too deeply|not valid JSON", id="deep"),
    ],
)
def test_bad_flucoma_files_are_refused(read_pair, outputs, message):
    with pytest.raises(CommandError, match=message):
        read_pair({"a": [1, 2]}, outputs)


def test_flucoma_s_own_files(shared_data):
    inputs = shared_data / "flucoma/help.reg.input.json"
    examples = read_examples(inputs, shared_data / "flucoma/help.reg.output.json")
    assert (examples.inputs.shape, examples.outputs.shape) == ((5, 2), (5, 10))
    with pytest.raises(CommandError, match="give the file of outputs"):
        read_examples(inputs, inputs="2")


def test_recorded_gestures(shared_data):
    examples = read_examples(shared_data / "cgestures.csv", inputs="X,Y,Z", label="Label")
    assert examples.inputs.shape == (8500, 3)
    assert [examples.labels.count(name) for name in examples.classes] == [1850, 1900, 2150, 2600]
