import json
import re
from pathlib import Path

import numpy as np
import pytest
from command_line import refuse, succeed
from memlnaut_tools.formats.examples import read_examples
from memlnaut_tools.formats.models import read_model
from memlnaut_tools.shim import library
from memlnaut_tools.training import fitting

MODELS = Path(__file__).parents[1] / "formats" / "models"
PREDICTIONS = json.loads((MODELS / "predictions.json").read_text())
MODE_ACTIVATIONS = ("leaky_relu", "leaky_relu", "hard_sigmoid")
SCALING = ([100.0, -3.0], [4000.0, 0.5])


@pytest.fixture(autouse=True)
def in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def predict(model, inputs):
    return [float(word) for word in succeed("predict", model, *inputs).split()]


@pytest.mark.parametrize("name", ["pafsynth.bin", "tr8s.bin"])
def test_cpp_models_import_predict_and_export_byte_for_byte(name):
    succeed("convert", MODELS / name, "model.nisps")
    assert PREDICTIONS[name]
    for case in PREDICTIONS[name]:
        assert predict("model.nisps", case["input"]) == pytest.approx(case["output"], abs=1e-5)
    succeed("convert", "model.nisps", "BACK.BIN")
    assert Path("BACK.BIN").read_bytes() == (MODELS / name).read_bytes()


def test_a_cpp_model_taught_further_keeps_its_tag_and_mode_data():
    mapper = library().Mapper.from_network(read_model(MODELS / "tr8s.bin"), inputs=3)
    mapper.like([0.9] * 32)
    for _ in range(20):
        mapper.tick()
    library().save("taught.nisps", mapper)
    assert "without the likes" in succeed(
        "convert", "taught.nisps", "taught.bin", "--network-only"
    )
    before, after = (MODELS / "tr8s.bin").read_bytes(), Path("taught.bin").read_bytes()
    assert after[:127] == before[:127] and len(after) == len(before) and after != before
    position = [0.2, 0.5, 0.7]
    alone = mapper.to_network().predict(position + [1.1 / 7] * 7)
    assert predict("taught.bin", position) == pytest.approx(alone, abs=1e-5)


def test_flucoma_s_own_network_imports_with_its_error(shared_data):
    folder = shared_data / "flucoma"
    succeed("convert", folder / "help.reg.nn.json", "model.nisps")
    data = read_examples(folder / "help.reg.input.json", folder / "help.reg.output.json")
    outputs = np.array([predict("model.nisps", row) for row in data.inputs])
    assert np.mean((outputs - data.outputs) ** 2) == pytest.approx(0.0024465, abs=5e-8)


def as_flucoma_predicts(path, x):
    activations = (lambda z: z, lambda z: 1 / (1 + np.exp(-z)), lambda z: z.clip(0), np.tanh)
    for layer in json.loads(Path(path).read_text())["layers"]:
        assert np.shape(layer["weights"]) == (layer["rows"], layer["cols"])
        x = activations[layer["activation"]](np.dot(x, layer["weights"]) + layer["biases"])
    return x


def test_a_network_goes_to_flucoma_and_back_unchanged():
    net = library().MLP((2, 5, 4, 3, 2), ("relu", "tanh", "sigmoid", "linear"))
    net.set_weights(np.random.default_rng(1).uniform(-1, 1, net.weight_count()).tolist())
    library().save("a.nisps", net)
    succeed("convert", "a.nisps", "a.json")
    expected = pytest.approx(net.predict([0.3, -0.8]), abs=1e-5)
    assert as_flucoma_predicts("a.json", [0.3, -0.8]).tolist() == expected
    Path("a.json").rename("any name")
    succeed("convert", "any name", "b.nisps")
    assert Path("b.nisps").read_bytes() == Path("a.nisps").read_bytes()


@pytest.mark.parametrize("last", ["linear", "sigmoid"])
def test_flucoma_gets_a_scaled_network_in_its_real_units(last):
    net = library().MLP((2, 4, 2), ("tanh", last), input_scaling=SCALING, output_scaling=SCALING)
    library().save("a.nisps", net)
    succeed("convert", "a.nisps", "a.json")
    expected = pytest.approx(net.predict([1500, -2.9]), rel=1e-5)
    assert as_flucoma_predicts("a.json", [1500, -2.9]).tolist() == expected


def test_a_new_network_of_the_firmware_s_shape_exports_with_a_tag():
    library().save("a.nisps", library().MLP((10, 16, 16, 33), MODE_ACTIVATIONS))
    assert "--tag (PAFSynth)" in refuse("convert", "a.nisps", "a.bin")
    for tag, cause in ("TR-8S", "TR-8S has 32 outputs"), ("x" * 16, "1 to 15 ASCII"):
        assert cause in refuse("convert", "a.nisps", "a.bin", "--tag", tag)
    succeed("convert", "a.nisps", "a.bin", "--tag", "pafsynth")
    assert Path("a.bin").read_bytes()[:61] == (MODELS / "pafsynth.bin").read_bytes()[:61]
    assert predict("a.bin", [0.5] * 10) == predict("a.nisps", [0.5] * 10)


@pytest.mark.parametrize(
    "make, target, cause",
    [
        (lambda n: n.MLP((2, 3, 1)), "a.json", "layer 1 uses leaky_relu"),
        (lambda n: n.MLP((2, 3, 1), ("tanh", "hard_sigmoid")), "a.json", "2 uses hard_sigmoid"),
        (lambda n: n.MLP((2, 3, 1), ("relu", "linear")), "a.bin", "layer 1 uses relu"),
        (lambda n: n.MLP((2, 3, 1)), "a.bin", "loads only 10-16-16-N"),
        (lambda n: n.MLP((2, 3, 1), input_scaling=SCALING), "a.bin", "scales its inputs"),
        (lambda n: n.Classifier(2, ("a", "b")), "a.json", "class names"),
        (lambda n: n.Adam(0.01), "a.bin", "no network"),
        (lambda n: n.MLP((2, 3, 1)), "a.txt", "must end in"),
    ],
)
def test_what_a_target_cannot_hold_is_refused(make, target, cause):
    library().save("a.nisps", make(library()))
    said = refuse("convert", "a.nisps", target)
    assert cause in said
    assert ("--fit" in said) == (cause not in ("class names", "no network", "must end in"))
    assert not Path(target).exists()


LAYER = {"rows": 1, "cols": 2, "activation": 0, "weights": [[1, 2]], "biases": [0, 0]}


@pytest.mark.parametrize(
    "content, cause",
    [
        ("", "is empty"),
        ("x,y\n1,2\n", "is not a model"),
        ({"cols": 1, "data": {}}, "not a FluCoMa MLPRegressor"),
        ({"layers": [3]}, "layer 1: expected an object"),
        ({"layers": [LAYER, LAYER]}, "layer 2: it takes 1 inputs, but the layer before has 2"),
        ({"layers": [{**LAYER, "activation": 4}]}, "must be 0, 1, 2 or 3"),
        ({"layers": [{**LAYER, "rows": 10**9}]}, "list of 1000000000 rows"),
        ({"layers": [{**LAYER, "weights": [[1, 1e39]]}]}, "weights row 1, column 2"),
        ({"layers": [{**LAYER, "biases": [0]}]}, "biases: expected a list of 2"),
    ],
)
def test_a_bad_source_is_refused(content, cause):
    Path("bad.json").write_text(content if isinstance(content, str) else json.dumps(content))
    message = refuse("convert", "bad.json", "a.nisps")
    assert "bad.json" in message and cause in message


def test_only_force_overwrites():
    Path("a.nisps").write_text("mine")
    assert "--force" in refuse("convert", MODELS / "tr8s.bin", "a.nisps")
    assert Path("a.nisps").read_text() == "mine"
    succeed("convert", MODELS / "tr8s.bin", "a.nisps", "--force")
    assert read_model(Path("a.nisps")).shape == (10, 16, 16, 32)


def test_network_only_drops_the_state_of_training():
    nisps = library()
    net = nisps.MLP((2, 16, 16, 6), input_scaling=SCALING)
    net.metadata["outputs"] = list("abcdef")
    nisps.save("a.nisps", nisps.Trainer(net, nisps.Adam(0.01)))
    succeed("convert", "a.nisps", "b.nisps", "--network-only")
    bare = read_model(Path("b.nisps"))
    assert bare.KIND == "network" and bare.metadata == net.metadata
    assert predict("b.nisps", [200, -3]) == predict("a.nisps", [200, -3])
    assert "is the source" in refuse("convert", "a.nisps", "a.nisps", "--network-only", "--force")


@pytest.mark.parametrize("activations", [("leaky_relu", "hard_tanh", "hard_sigmoid"), None])
def test_straight_sided_activations_reach_flucoma_exactly(activations):
    net = library().MLP((2, 5, 4, 2), activations, input_scaling=SCALING, output_scaling=SCALING)
    net.set_weights(np.random.default_rng(2).uniform(-2, 2, net.weight_count()).tolist())
    library().save("a.nisps", net)
    assert "worst error is 0.0 MIDI steps" in succeed("convert", "a.nisps", "a.json", "--fit")
    for x in np.random.default_rng(3).uniform([-4000, -4], [8000, -2], (20, 2)).tolist():
        assert as_flucoma_predicts("a.json", x).tolist() == pytest.approx(net.predict(x), rel=1e-4)


@pytest.mark.parametrize("target, options", [("a.json", []), ("a.bin", ["--tag", "RoboOp"])])
def test_a_taught_mapping_is_fitted_and_its_error_is_true(monkeypatch, target, options):
    monkeypatch.setattr(fitting, "_STEPS", 2500)
    mapper = library().Mapper(inputs=2, outputs=4)
    likes = {(0.2, 0.2): [0.9, 0.1, 0.5, 0.3], (0.8, 0.7): [0.1, 0.8, 0.2, 0.9]}
    for position, sound in likes.items():
        mapper.add_like(position, sound)
    for _ in range(100):
        mapper.tick()
    library().save("a.nisps", mapper)
    mapper = read_model(Path("a.nisps"))
    assert "--fit" in refuse("convert", "a.nisps", target, *options)
    said = succeed("convert", "a.nisps", target, "--fit", *options)
    worst = float(re.search(r"worst error is (\S+) MIDI steps", said)[1])
    copy, errors = read_model(Path(target)), []
    for x in [*map(list, likes), *np.random.default_rng(5).random((300, 2)).tolist()]:
        heard = list(copy.predict(x + [0.7] * (copy.shape[0] - 2)))
        errors.append(127 * abs(np.array(heard[:4]) - mapper.predict(x)).max())
        assert heard[4:] == [0.5] * (copy.shape[-1] - 4)
    assert max(errors) <= 1.2 * worst + 0.1 and worst < 8 and max(errors[:2]) < 2


def test_a_fit_for_the_cpp_firmware_needs_a_mode_that_is_large_enough():
    library().save("a.nisps", library().MLP((2, 3, 30)))
    assert "give --tag (Braykore)" in refuse("convert", "a.nisps", "a.bin", "--fit")
    assert "RoboOp has 8 outputs" in refuse("convert", "a.nisps", "a.bin", "--fit", "--tag=RoboOp")
