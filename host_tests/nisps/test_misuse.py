"""Shared and reset optimisers, and attributes that a caller has rebound or resized."""

import pytest
from beds import Bed

REAL = Bed("micropython")


@pytest.mark.parametrize("name", ["micropython", "fpu"])
def test_a_spread_update_decays_the_same_weights_as_a_whole_one(name, tmp_path):
    # The last shares hold only biases, so nothing in them decays.
    whole, spread = Bed(name).call("misuse.whole_and_spread", tmp_path / "adam.nisps")
    assert whole == spread


def test_the_lowest_tick_limit_works_on_the_slowest_chip():
    assert 20 < Bed("rom").call("misuse.lowest_tick_limit") < 200


def test_resetting_a_mappers_optimiser_starts_its_moments_afresh():
    first, second, third = REAL.call("misuse.reset_a_mappers_optimiser")
    assert first[0] == 5 and second == third


def test_nobody_drops_a_key_that_has_passed_to_another():
    assert REAL.call("misuse.keys_after_a_reset") == [True, 1]


def test_a_reset_optimiser_and_an_array_mask_allocate_nothing():
    assert REAL.call("misuse.reset_and_mask_with_the_heap_locked") == [1, 1, [1, 0, 1]]


def test_rebinding_a_mappers_attributes_reaches_no_kernel(tmp_path):
    plain, rebound = Bed("fpu").call("misuse.plain_and_rebound", tmp_path / "m.nisps")
    assert plain == rebound


@pytest.mark.parametrize("length", [2, 500])
def test_resized_parameters_are_refused_until_they_are_set_again(length, tmp_path):
    for message in REAL.call("misuse.resize_parameters", length, tmp_path / "net.nisps"):
        assert f"resized from 17 values to {length}" in message


def test_metadata_that_could_not_be_loaded_does_not_replace_a_file(tmp_path):
    assert (
        REAL.call("misuse.save_bad_metadata", tmp_path / "net.nisps")
        == ["metadata must be a dict"] * 3
    )


def test_arguments_that_could_have_no_effect_are_refused():
    shape, data = REAL.call("misuse.pointless_arguments")
    assert "shape fixes them" in shape and "must be a Dataset" in data
