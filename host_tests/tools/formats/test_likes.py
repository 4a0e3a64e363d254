import csv
import io

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from memlnaut_tools.errors import CommandError
from memlnaut_tools.formats.likes import likes_csv, read_likes


@given(st.lists(st.lists(st.floats(0, 1, width=32), min_size=5, max_size=5), min_size=1))
def test_likes_come_back_bit_for_bit(tmp_path_factory, rows):
    path = tmp_path_factory.getbasetemp() / "likes.csv"
    path.write_bytes(likes_csv([row[:2] for row in rows], [row[2:] for row in rows]))
    likes = read_likes(path, 2, 3)
    assert np.hstack([likes.inputs, likes.outputs]).tolist() == rows
    assert likes.input_names + likes.output_names == ("x1", "x2", "y1", "y2", "y3")


def test_names_stay_text_in_a_spreadsheet(tmp_path):
    names = ("=1+1", "+x", "-x", "@SUM(A1)", "74", "1-2", "'a", 'a,"b"\nc', "a;=2", "Höhe")
    data = likes_csv([[0.5]], [[0.25] * 9], names[:1], names[1:])
    header = next(csv.reader(io.StringIO(data.decode("utf-8-sig"))))
    assert header == ["'" + name for name in names[:7]] + list(names[7:])
    assert data.startswith(b"\xef\xbb\xbf")

    (tmp_path / "likes.csv").write_bytes(data)
    likes = read_likes(tmp_path / "likes.csv", 1, 9)
    assert likes.input_names + likes.output_names == names


@pytest.mark.parametrize(
    "text, message",
    [
        ("0,0,0,0\n", "has 4 columns, but a like here has 3"),
        ("x,y,z\n0,0,0\n0,1,128\n", r"line 3, column 3 \('z'\): 128 is outside .* 0 to 127"),
        ("x,y,z\n0,0,0.5\n0,1,127\n", r"line 3, column 3 \('z'\): 127 is outside .* 0 to 1,"),
        ("x,y,z\n0,0,0\n0,200,1\n", "200 is outside"),
        ("x1,y1,y2\n0,0,0\n", r"has 1 input and 2 outputs, but .* new\(1, 2\)"),
        ("tilt,out1,out2\n0,0,0\n", "has 1 input and 2 outputs"),
        ("x1,x2,x3,y1\n0,0,0,0\n", "has 3 inputs and 1 output"),
        ("b,a,loud\n0,0,0\n", r"column 1 \('b'\) in place 2"),
    ],
)
def test_likes_that_do_not_fit_are_refused(tmp_path, text, message):
    (tmp_path / "likes.csv").write_text(text)
    with pytest.raises(CommandError, match=message):
        read_likes(tmp_path / "likes.csv", 2, 1, ("a", "b", "gain"))


@pytest.mark.parametrize(
    "header, names", [("Y1,note,x2,x1", ()), ("gain,note,B,a", ("a", "b", "gain"))]
)
def test_columns_moved_in_a_spreadsheet_are_found_by_name(tmp_path, header, names):
    (tmp_path / "likes.csv").write_text(f"{header}\n0.75,bright,0.5,0.25\n")
    likes = read_likes(tmp_path / "likes.csv", 2, 1, names)
    assert (likes.inputs.tolist(), likes.outputs.tolist()) == ([[0.25, 0.5]], [[0.75]])
