from collections import Counter

import numpy as np
import pytest
from beds import NAMES, Bed, device_module
from saved_kinds import join, split

# What follows "b" depends on the token before it, which a table of pairs cannot know.
VERSES = [list("abxcby" * 8), list("cbyabx" * 8)]


@pytest.fixture
def in_time():
    return device_module("in_time")


@pytest.mark.parametrize("tied", [True, False])
def test_it_learns_what_depends_on_earlier_tokens(tied):
    made = device_module("nisps").Generator(list("abcxy"), 0.01, tied=tied)
    assert made.bits(VERSES) > 2
    made.fit(VERSES, 150)
    assert made.bits(VERSES) < 0.1
    made.feed("c")
    assert "".join(made.generate(8, 0)) == "byabxcby"


def test_it_resumes_from_any_step_to_the_same_bits(in_time, tmp_path):
    whole = in_time.generate(12)
    for stop in range(13):
        in_time.generate(stop, None, tmp_path / "stopped")
        assert in_time.generate(12 - stop, tmp_path / "stopped") == whole


@pytest.mark.parametrize("name", NAMES)
def test_it_resumes_on_another_back_end(name, tmp_path):
    Bed("fpu").call("in_time.generate", 4, None, tmp_path / "stopped")
    resumed = Bed(name).call("in_time.generate", 2, tmp_path / "stopped")
    assert resumed == Bed("fpu").call("in_time.generate", 6)


def test_the_bits_of_training_are_those_of_this_version_of_the_arithmetic(in_time):
    """If this fails on purpose, raise ARITHMETIC, so that old checkpoints are not resumed."""
    made = in_time.phrases()
    made.fit(in_time.PHRASES, 12)
    digest = sum(device_module("helpers").bits(made.net.parameters))
    assert (device_module("nisps.time.generator").ARITHMETIC, digest) == (1, 328521585576)


CHANGES = {
    "rate": 0.5,
    "seed": 2,
    "size": 2,
    "units": 5,
    "tied": False,
    "run": 4,
    "batch_size": 3,
    "clip_norm": 0,
    "weight_decay": 0,
    "warmup_steps": 0,
    "decay_steps": 0,
    "dropout": 0,
}


def test_changed_data_tokens_and_options_are_each_refused_by_name(in_time, tmp_path):
    nisps, phrases = device_module("nisps"), in_time.PHRASES
    in_time.generate(3, None, tmp_path / "stopped")
    stopped = nisps.load(tmp_path / "stopped")
    assert set(CHANGES) == set(stopped.options)
    for name, value in CHANGES.items():
        with pytest.raises(ValueError, match=f"option {name} has changed"):
            in_time.phrases(**{name: value}).fit(phrases, 1, resume=stopped)
    with pytest.raises(ValueError, match="tokens have changed"):
        in_time.phrases(tokens=in_time.TOKENS[::-1]).fit(phrases, 1, resume=stopped)
    for other in (phrases[::-1], phrases[:1], [phrases[0], [60, *phrases[1][1:]]]):
        with pytest.raises(ValueError, match="data has changed"):
            stopped.fit(other, 1, resume=True)
    same = in_time.phrases()
    same.fit(phrases, 3, resume=stopped)
    assert same.generate(5) == in_time.generate(6)[1] and same.trainer.attempted == 6
    stopped.trainer.optimizer.rate = 0.5
    with pytest.raises(ValueError, match="rate has changed, from 0.03125 to 0.5"):
        stopped.fit(phrases, 1, resume=True)
    assert stopped.trainer.attempted == 3

    header, arrays = split((tmp_path / "stopped").read_bytes())
    header["content"]["arithmetic"] += 1
    (tmp_path / "later").write_bytes(join(header, arrays))
    with pytest.raises(ValueError, match="version 2 of the arithmetic"):
        nisps.load(tmp_path / "later").fit(phrases, 1, resume=True)


@pytest.mark.parametrize("temperature", [0.5, 1, 3])
def test_samples_follow_the_tempered_probabilities(in_time, temperature):
    made = in_time.phrases()
    made.fit(in_time.PHRASES, 8)
    wanted = np.array(made.feed(62)) ** (1 / temperature)
    counts = Counter(made.sample(temperature) for _ in range(2000))
    assert [counts[t] / 2000 for t in made.tokens] == pytest.approx(
        wanted / sum(wanted), abs=0.035
    )


def test_sampling_is_seeded(in_time):
    made, tunes = in_time.phrases(), []
    for seed in (1, None, 2, 1):
        made.restart(seed)
        tunes.append(tuple(made.generate(20)))
    assert tunes[0] == tunes[3] and len(set(tunes)) == 3


def test_the_rate_warms_up_and_decays(in_time):
    made = in_time.phrases(weight_decay=0, dropout=0, warmup_steps=4, decay_steps=10)
    data, moves = made.shelf(in_time.PHRASES), []
    for _ in range(14):
        before = np.array(made.net.get_weights())
        made.trainer.step(data)
        t, n = made.trainer.attempted, len(before)
        m, v = np.split(np.array(made.trainer.state.moments.values), [n])
        adam = m / (1 - 0.9**t) / (np.sqrt(v / (1 - 0.999**t)) + 1e-8)
        moves.append((before - made.net.get_weights()) @ adam / (adam @ adam) / 0.03125)
    wanted = [min(1, t / 4) * max(0.05, (11 - t) / 10) for t in range(1, 15)]
    assert moves == pytest.approx(wanted, rel=0.01)


def test_bad_input_is_named(in_time):
    made, nisps = in_time.phrases(), device_module("nisps")
    for action, cause in (
        (lambda: made.feed(61), "unknown token 61"),
        (lambda: made.feed([60]), "unknown token"),
        (lambda: made.fit([[60, "60"]]), "unknown token '60'"),
        (lambda: made.fit([60, 62]), "list of sequences"),
        (lambda: made.fit([[]]), "empty"),
        (lambda: made.sample(-1), "temperature"),
        (lambda: made.sample(float("nan")), "temperature"),
        (lambda: nisps.Generator([1, 2]), "rate must be given"),
        (lambda: nisps.Generator([1], 0.1), "from 2 to"),
        (lambda: nisps.Generator([1, 1], 0.1), "differ"),
        (lambda: nisps.Generator([1, 2.5], 0.1), "int or a string"),
    ):
        with pytest.raises(ValueError, match=cause):
            action()
