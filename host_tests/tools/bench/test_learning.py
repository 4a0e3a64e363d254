"""One seed of one of the benchmark's cases. `memlnaut bench` runs them all."""

from collections import defaultdict

import numpy as np
import pytest
from memlnaut_tools.bench import learning, learning_pins
from memlnaut_tools.bench import learning_scenarios as scenarios
from memlnaut_tools.bench.mapper_tick import worst_tick
from rich.console import Console


@pytest.mark.long
def test_the_mapper_meets_every_requirement_on_the_fixed_examples():
    figures = learning.run(("mapper", 3, "fixed"), learning.SEEDS[0])
    missed = {
        r.title: figures[r.figure] for r in learning.TEACHING if not r.is_met(figures[r.figure], 3)
    }
    assert missed == {}
    assert figures["place distant"] < figures["place point"] / 10


def test_the_pins_meet_every_requirement():
    figures = learning_pins.run(2, learning.SEEDS[0], counts=(12,))
    rows = [row for row in learning.PINNING if row.figure in figures]
    assert len(rows) == 9
    assert {r.title: figures[r.figure] for r in rows if not r.is_met(figures[r.figure], 2)} == {}


def test_a_fresh_mapping_is_alive():
    figures = scenarios.liveliness(scenarios.new_engine("mapper", 2, 1), 2, "fresh")
    assert figures["range fresh"] > 0.4 and figures["stuck fresh"] < 0.01


def test_the_worst_tick_fits():
    assert 300_000 < worst_tick() <= 450_000


def test_the_cpp_rule_needs_two_items_to_train_and_lets_a_dislike_expire():
    rule = scenarios.new_engine("cpp", 2, 1)

    def error_after(ticks):
        for _ in range(ticks):
            rule.tick()
        return np.linalg.norm(np.subtract(rule.predict((0.5, 0.5)), 0.3))

    rule.like([0.3] * 33)
    assert error_after(0) == error_after(10)
    rule.move((0.9, 0.1))
    rule.dislike()
    assert error_after(0) > error_after(502) == error_after(10)


@pytest.mark.parametrize("inputs", learning.INPUTS)
def test_random_examples_keep_their_distance(inputs):
    places, sounds = scenarios.examples("random", inputs, 1)
    gaps = np.linalg.norm(places[:, None] - places, axis=2) + np.eye(20)
    assert gaps.min() >= 0.18 and sounds.shape == (20, 33)


def test_the_report_marks_our_misses_alone(monkeypatch):
    def measure(_, cases):
        return {case: defaultdict(lambda: 0.6, {"error at 20": 0.2}) for case in cases}

    monkeypatch.setattr(learning, "measure", measure)
    console = Console(width=200, record=True)
    learning.report(console)
    line = next(line for line in console.export_text().splitlines() if "at 20 likes" in line)
    assert [cell.strip() for cell in line.split("│")[3:7]] == [
        "0.200",
        "0.200",
        "0.200 MISSED",
        "0.200",
    ]
