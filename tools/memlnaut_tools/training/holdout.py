"""Chooses the rows that `--validation` holds out."""

import random
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import numpy as np

from memlnaut_tools.errors import CommandError
from memlnaut_tools.formats.examples import Examples
from memlnaut_tools.formats.table import listed


class Split(NamedTuple):
    parts: list[np.ndarray]  # The numbers of the rows to learn from, then of any held out.
    notes: tuple[str, ...] = ()


def hold_out(examples: Examples, share: float, seed: int) -> Split:
    count = len(examples)
    if not share:
        return Split([np.arange(count)])
    draw = random.Random(seed).random  # the same in every version of Python
    labels = examples.labels or ("",) * count
    held, notes = np.zeros(count, bool), []
    if examples.recordings:
        recordings = _grouped(range(count), examples.recordings)
        chosen = _whole_recordings(list(recordings.values()), labels, share, draw)
        for rows in chosen:
            held[rows] = True
        if chosen:
            notes.append(
                f"Holding out {len(chosen)} of the {len(recordings)} recordings whole, "
                f"going by {examples.recorded_by}"
            )
        # A class that is missing from the rows held out would count for nothing in the best epoch.
        lone = {
            label
            for label, rows in _grouped(range(count), labels).items()
            if len({examples.recordings[row] for row in rows}) == 1
        }
        if lone:
            notes.append(
                f"Only one recording has {listed(sorted(lone))}, so single rows of it are held "
                "out, which flatters the score"
            )
    shuffled = sorted(range(count), key=lambda _: draw())
    for label, rows in _grouped(shuffled, labels).items():
        if not examples.recordings or label in lone:
            # Each class gives its share, and keeps an example.
            held[rows[: min(round(share * len(rows)), len(rows) - 1)]] = True
    if not held.any():
        raise CommandError(
            f"--validation {share:g} of {count} examples holds none out: raise it or drop it."
        )
    return Split([np.flatnonzero(~held), np.flatnonzero(held)], tuple(notes))


def _grouped(rows: Iterable[int], keys: Sequence[str]) -> dict[str, list[int]]:
    groups: dict[str, list[int]] = {}
    for row in rows:
        groups.setdefault(keys[row], []).append(row)
    return groups


def _whole_recordings(
    recordings: list[list[int]], labels: Sequence[str], share: float, draw: Callable[[], float]
) -> list[list[int]]:
    """Where each recording is of one class, each class gives its share. Every class keeps one."""
    recordings.sort(key=lambda _: draw())
    classes = [{labels[row] for row in rows} for rows in recordings]
    are_pure = all(len(each) == 1 for each in classes)
    kinds = [labels[rows[0]] if are_pure else "" for rows in recordings]
    wanted = {kind: max(1, round(share * total)) for kind, total in Counter(kinds).items()}
    left = Counter(label for each in classes for label in each)
    chosen = []
    for rows, kind, each in zip(recordings, kinds, classes, strict=True):
        if wanted[kind] and all(left[label] > 1 for label in each):
            wanted[kind] -= 1
            left.subtract(each)
            chosen.append(rows)
    return chosen
