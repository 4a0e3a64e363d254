import math
import struct
from pathlib import Path

import numpy as np
import pytest
from mapper_helpers import GRID, HIGH, LOW, field, rest, small, sound_at, state, taught, wait
from memlnaut_tools.formats.models import read_model
from memlnaut_tools.shim import library
from saved_kinds import join, split

nisps = library()
CPP_MODEL = Path(__file__).parents[2] / "tools" / "formats" / "models" / "pafsynth.bin"


@pytest.fixture
def path(tmp_path):
    return tmp_path / "mapping.nisps"


def reloaded(mapper, path):
    nisps.save(path, mapper)
    return nisps.load(path)


def test_everything_comes_back_from_a_file(path):
    mapper = taught(optimizer=nisps.RMSProp(0.004, max_rate=9), capacity=7, seed=3)
    sound_at(mapper, (0.3, 0.6))
    mapper.focus([1, 0] * 3)
    heard = sound_at(mapper, (0.7, 0.2))
    mapper.dislike_strength, mapper.learning_rate, mapper.smoothing = 0.3, 1.7, 0.1
    mapper.metadata["name"] = "pad"
    loaded = reloaded(mapper, path)
    assert state(loaded) == state(mapper) and list(loaded.output) == heard
    names = "position focused capacity metadata dislike_strength learning_rate smoothing learning"
    assert all(getattr(loaded, name) == getattr(mapper, name) for name in names.split())
    assert (loaded.optimizer.rate, loaded.optimizer.max_rate) == (mapper.optimizer.rate, 9)
    assert not loaded.undo()
    for either in (mapper, loaded):
        either.randomise()
    assert state(loaded) == state(mapper)


def test_an_unfinished_lesson_goes_on_after_loading(path):
    mapper = small()
    mapper.like(HIGH)
    wait(mapper, 3)
    loaded = reloaded(mapper, path)
    assert loaded.loss_level > 10_000 and list(loaded.output) == pytest.approx(HIGH)
    rest(loaded)
    assert loaded.loss < 2e-5


def test_saving_while_exploring_keeps_the_real_mapping(path):
    mapper = small()
    mapper.like(LOW)
    real = state(mapper)
    mapper.explore()
    loaded = reloaded(mapper, path)
    assert state(loaded) == real and loaded.learning and mapper.exploring


@pytest.mark.parametrize("value", [math.nan, math.inf, 3])
def test_every_number_after_the_weights_is_checked(path, value):
    mapper = small(outputs=2)
    mapper.like((0.1, 0.2))
    nisps.save(path, mapper)
    header, data = split(path.read_bytes())
    settings = 4 * (mapper.to_network().weight_count() + 2)  # past the optimiser's rate and decay
    assert len(data) - settings == 4 * 16
    for at in range(settings, len(data), 4):
        path.write_bytes(join(header, data[:at] + struct.pack("<f", value) + data[at + 4 :]))
        with pytest.raises(ValueError, match="cannot load"):
            nisps.load(path)


def test_a_scaled_network_plays_over_its_ranges_and_comes_back():
    inputs, outputs = ([100, -1], [900, 2]), ([20] * 6, [2000] * 6)
    net = nisps.MLP((2, 8, 6), ("tanh", "sigmoid"), 2, inputs, outputs)
    net.metadata["inputs"] = ["pressure", "tilt"]
    weights = net.get_weights()
    mapper = nisps.Mapper.from_network(net)
    raw = (np.array(GRID) * inputs[1] + inputs[0]).tolist()

    def in_mapper_units(network):
        return (np.array([list(network.predict(x)) for x in raw]) - 20) / 2000

    assert field(mapper) == pytest.approx(in_mapper_units(net), abs=1e-5)
    mapper.like(LOW)
    rest(mapper)
    back = mapper.to_network()
    assert field(mapper) == pytest.approx(in_mapper_units(back), abs=0.01)
    assert back.metadata == net.metadata and net.get_weights() == weights


def test_a_new_mapper_makes_a_plain_network():
    mapper = taught()
    net = mapper.to_network()
    mapper.forget()  # the network has no pins
    assert net.input_scaling is None
    assert np.array([list(net.predict(x)) for x in GRID]) == pytest.approx(field(mapper), abs=1e-5)


def test_a_cpp_model_plays_with_its_padding_and_can_be_taught_without_being_wrecked(path):
    net = read_model(CPP_MODEL)
    mapper = reloaded(nisps.Mapper.from_network(net, inputs=2), path)
    before = field(mapper)
    padded = [list(net.predict([*x, *[1.1 / 8] * 8])) for x in GRID]
    assert before == pytest.approx(np.array(padded), abs=1e-5)
    sound = before[0] + np.resize([0.15, -0.15], 33)
    mapper.add_like(GRID[0], sound.tolist())
    rest(mapper)
    moved = np.linalg.norm(field(mapper) - before, axis=1)
    assert field(mapper)[0] == pytest.approx(sound.clip(0, 1), abs=0.02)
    assert np.median(moved) < 0.15 < moved[0] / 5
    back = mapper.to_network()
    assert (back.shape, back.activations, back.metadata) == (
        net.shape,
        net.activations,
        net.metadata,
    )


@pytest.mark.parametrize("activations", [("linear",), ("hard_swish", "relu"), ("relu", "tanh")])
def test_a_network_of_any_kind_is_kept_in_range_and_learns(activations):
    net = nisps.MLP((2, 8, 6)[:: 3 - len(activations)], activations)
    mapper = nisps.Mapper.from_network(net)
    assert field(mapper) == pytest.approx(
        np.clip([list(net.predict(x)) for x in GRID], 0, 1), abs=1e-5
    )
    mapper.like(HIGH)
    rest(mapper)
    assert list(mapper.output) == pytest.approx(HIGH, abs=0.03)
    mapper.randomise()
    assert np.ptp(field(mapper), axis=0).mean() > 0.1


def test_from_network_refuses_what_it_cannot_play():
    with pytest.raises(ValueError, match="must be an MLP"):
        nisps.Mapper.from_network("model.nisps")
    with pytest.raises(ValueError, match="inputs must be a whole number from 1 to 2"):
        nisps.Mapper.from_network(nisps.MLP((2, 3)), inputs=3)
