from pathlib import Path

import pytest
from command_line import refuse, succeed
from memlnaut_tools.shim import library

TR8S = Path(__file__).parents[1] / "formats" / "models" / "tr8s.bin"


@pytest.fixture
def predict(tmp_path):
    def predict(model, *inputs, fails=False):
        if not isinstance(model, Path):
            library().save(str(tmp_path / "model.nisps"), model)
            model = tmp_path / "model.nisps"
        return (refuse if fails else succeed)("predict", model, *inputs)

    return predict


def sum_and_third(**options):
    net = library().MLP((2, 2), ("linear",), **options)
    net.set_weights([1, 1, 1 / 3, 0, 0, 0])
    net.metadata["inputs"] = ["x", "y"]
    return net


@pytest.mark.parametrize("inputs", ["-1 -.5", "-1e0 -5E-1", "-1,0 -0,5", "-1, -0.5", "-- -1 -0.5"])
def test_outputs_are_one_line_of_seven_digits(predict, inputs):
    assert predict(sum_and_third(), *inputs.split()) == "-1.5 -0.3333333\n"


def test_inputs_and_outputs_are_in_the_examples_units(predict):
    net = sum_and_third(input_scaling=([100, 0], [100, 2]), output_scaling=([0, 5], [1000, 1]))
    assert predict(net, 400, 1) == "3500 6\n"


def test_a_checkpoint_predicts_as_its_network(predict):
    assert predict(library().Trainer(sum_and_third(), library().Adam(0.01)), 3, 1) == "4 1\n"


def test_a_mapper_predicts_its_mapping(predict):
    mapper = library().Mapper(inputs=2, outputs=3)
    printed = [float(word) for word in predict(mapper, 0.2, 1).split()]
    assert printed == pytest.approx(mapper.predict([0.2, 1]), rel=1e-6)
    assert "from 0 to 1" in predict(mapper, 64, 127, fails=True)


@pytest.mark.parametrize("x, label", [(-2, "down"), (2, '"way\\nup"')])
def test_a_classifier_prints_its_label_then_the_probabilities(predict, x, label):
    classifier = library().Classifier(1, ("down", "way\nup"))
    data = classifier.dataset(2)
    classifier.add(data, [-2], "down")
    classifier.add(data, [2], "way\nup")
    classifier.fit(data, 100)
    printed, *probabilities = predict(classifier, x).split()
    assert printed == label
    assert list(map(float, probabilities)) == pytest.approx([float(x < 0), float(x > 0)], abs=0.1)


def test_a_cpp_model_pads_unused_inputs_as_that_firmware_does(predict):
    assert predict(TR8S, 0.1, 0.5, 0.9) == predict(TR8S, 0.1, 0.5, 0.9, *[1.1 / 7] * 7)
    assert "takes 10 inputs, not 11" in predict(TR8S, *[0] * 11, fails=True)


@pytest.mark.parametrize(
    "inputs, cause",
    [
        ("", "takes 2 inputs ('x', 'y'), not 0"),
        ("1 2 3", "not 3"),
        ("1 nan", "input 2: 'nan' is not a number"),
        ("-inf 1", "input 1: '-inf' is not a number"),
        ("0.1,0.2", "is not a number"),
        ("1,234 1", "could be 1.234 or 1234"),
        ("1e39 1", "too large"),
        ("3e38 3e38", "overflow"),
    ],
)
def test_bad_inputs_are_named(predict, inputs, cause):
    assert cause in predict(sum_and_third(), *inputs.split(), fails=True)


def test_files_with_no_network_are_refused(predict, tmp_path):
    assert "no network" in predict(library().Adam(0.01), 1, fails=True)
    saved = tmp_path / "model.nisps"
    saved.write_bytes(saved.read_bytes()[:-1])
    assert "model.nisps" in predict(saved, 1, fails=True)
    assert "No such file" in predict(tmp_path / "absent.nisps", 1, fails=True)


def test_inputs_and_outputs_go_by_name(predict):
    net = sum_and_third()
    net.metadata["outputs"] = ["sum", "a third"]
    assert predict(net, "Y=1", "x=3", "--names") == 'sum "a third"\n4 1\n'
    assert "name each once" in predict(net, "x=3", "1", fails=True)


@pytest.mark.parametrize(
    "text, options",
    [
        ("x,y\n3,1\n6,0\n", []),
        ("note;Y;out;X\nfine;1;9;3\n;0;9;6\n", []),
        ("3 1\n6 0\n", []),
        ("3,1,9,9\n6,0,9,9\n", []),
        ("a,b,c\n9,1,3\n9,0,6\n", ["--inputs", "c,b"]),
        ('{"cols": 2, "data": {"10": [6, 0], "9": [3, 1]}}', []),
    ],
)
def test_a_file_gives_a_line_for_each_row(predict, tmp_path, text, options):
    (tmp_path / "rows").write_text(text)
    assert predict(sum_and_third(), "--file", tmp_path / "rows", *options) == "4 1\n6 2\n"


@pytest.mark.parametrize(
    "text, cause",
    [
        ("x,z\n3,1\n", "no column 'y', which is an input"),
        ("3,1,4\n", "takes 2 inputs ('x', 'y'), and"),
        ("x,y\n3,1\n4,\n", "line 3, column 2 ('y'): the cell is empty"),
        ("x,y\n3,1\n3e38,3e38\n", "example 2"),
    ],
)
def test_a_file_that_does_not_fit_the_model_is_refused(predict, tmp_path, text, cause):
    (tmp_path / "rows").write_text(text)
    assert cause in predict(sum_and_third(), "--file", tmp_path / "rows", fails=True)


def test_a_file_is_padded_for_a_cpp_model_and_bounded_for_a_mapper(predict, tmp_path):
    (tmp_path / "rows").write_text("0.1,0.5,0.9\n0,64,0\n")
    assert predict(TR8S, "--file", tmp_path / "rows").count("\n") == 2
    said = predict(library().Mapper(inputs=3), "--file", tmp_path / "rows", fails=True)
    assert "line 2, column 2: 64 is outside a mapper's range" in said


def test_flucoma_s_own_network_is_scored_on_its_pair_of_files(shared_data):
    files = [shared_data / f"flucoma/help.reg.{name}.json" for name in ("nn", "input", "output")]
    assert "in the file's units: 0.002446" in succeed("score", *files)
