"""The columns that the page shows are the ones that are trained on."""

import pytest
from memlnaut_tools.formats.examples import read_examples
from memlnaut_tools.studio import columns

ROWS = "\n1,20,300\n2,10,500\n4,30,400\n3,50,100\n"


def written(tmp_path, text, name="t.csv"):
    (path := tmp_path / name).write_text(text, encoding="utf-8")
    return path


@pytest.mark.parametrize("heading", ["", "a,b,c", "a,a,A", 'c,"a,b","say ""c"""'])
def test_a_column_is_found_whatever_it_is_called(tmp_path, heading):
    path = written(tmp_path, heading + ROWS)
    choice, take = columns.choice_of([path], None, ["ignore", "output", "input"])
    examples = read_examples(path, inputs=choice.inputs, outputs=choice.outputs)
    assert take is None
    assert examples.inputs.ravel().tolist() == [300, 500, 400, 100]
    assert examples.outputs.ravel().tolist() == [20, 10, 30, 50]


@pytest.mark.parametrize(
    "heading, ends, roles",
    [
        ("x,y,hz,note", ["ok"] * 4, "input input output ignore"),
        ("x,y,z,pose", ["up", "down"] * 2, "input input input label"),
        ("take,x,y,class", ["1", "2"] * 2, "take input input label"),
    ],
)
def test_the_first_guess(tmp_path, heading, ends, roles):
    rows = [f"{row},{end}" for row, end in zip(ROWS.split(), ends, strict=True)]
    found = columns.describe([written(tmp_path, "\n".join([heading, *rows]))], None)
    assert [column["role"] for column in found["columns"]] == roles.split()


def test_with_no_output_each_of_several_files_is_a_class(tmp_path):
    paths = [written(tmp_path, "a,b,c" + ROWS, f"{name}.csv") for name in ("tap", "wave")]
    choice, _ = columns.choice_of(paths, None, ["input", "input", "ignore"])
    examples = read_examples(*paths, inputs=choice.inputs, label=choice.label)
    assert (examples.classes, examples.input_names) == (("tap", "wave"), ("a", "b"))
