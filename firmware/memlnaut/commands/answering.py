"""Commands for phrases that the instrument hears, and then answers."""

from ..heap import borrow
from ..session import instrument
from ..settings import whole_number
from .common import on_or_off, say

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def listen(on: bool = True) -> None:
    instrument().company().listen(on_or_off("listen", on))
    if on:
        say("Play some phrases, with a pause after each. Then answer(), or listen(False)")


def answer(beats: "Any" = 8, channel: int | None = None) -> None:
    """False stops one. A `channel` stays with the song."""
    company = instrument().store.company
    if beats is False:
        return company and company.answerer and company.answerer.stop()
    if company is None:
        raise ValueError("This song has heard no phrases: listen(), and play it some")
    whole_number("beats", beats, 1, 10_000)
    if channel is not None:
        whole_number("channel", channel, 1, 16)
    company.answer(beats)
    if channel is not None:
        company.keep("phrases", dict(company.record("phrases"), channel=channel))
    if company.answerer.model is None or company.answerer.has_phrase:
        say("It will answer as soon as it has learnt")


def temperature(value: "Any" = None, output: "Any" = None) -> float | None:
    """How wild an answer is, from 0 to 2; or the output whose travel sets that."""
    company = instrument().company()
    stored = company.record("phrases")
    if value is None and output is None:
        levels = instrument().mapper.output_levels
        is_mapped = 0 < stored["output"] <= len(levels)
        return levels[stored["output"] - 1] / 32768 if is_mapped else stored["temperature"] / 100
    if output is None:
        if type(value) not in (int, float) or not 0 <= value <= 2:
            raise ValueError(f"temperature is from 0 to 2, not {value!r}")
        stored = dict(stored, temperature=round(100 * value), output=0)
    elif value is None:
        stored = dict(
            stored, output=borrow("names").number_of(instrument().store, "outputs", output)
        )
    else:
        raise ValueError("Give a temperature or an output, not both")
    return company.keep("phrases", stored)
