"""Commands for gestures that the instrument is shown, and then recognises."""

from .. import slots
from ..heap import borrow
from ..session import instrument
from ..settings import whole_number
from .common import on_or_off, say, say_outcome

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def record(name: "Any" = False, takes: int = 5) -> None:
    """With no name, it stops."""
    company = instrument().company()
    if name is False:
        return company.stop_recording()
    company.start_recording(name, whole_number("takes", takes, 1, 128))
    times = "once" if takes == 1 else f"{takes} times, with a pause after each"
    say(f"Make the gesture {name!r} {times}. undo() drops a take, and record() stops")


def gestures(pause: "Any" = None) -> None:
    """`pause` is the seconds of stillness that end a gesture."""
    if "gestures" not in instrument().mapper.metadata:
        return say('This song has no gestures: record("circle") makes one')
    company = instrument().company()
    stored, watcher = company.record("gestures"), company.watcher
    if pause is not None:
        if type(pause) not in (int, float) or not 0.05 <= pause <= 2:
            raise ValueError(f"pause is from 0.05 to 2 seconds, not {pause!r}")
        return company.keep("gestures", dict(stored, pause_ms=round(1000 * pause)))
    classes = borrow("in_time.recording").classes_in(stored)
    for number, name in enumerate(stored["names"]):
        says = borrow("in_time.records").cue_of(
            stored, name, instrument().store.rig.stored["channel"]
        )
        does = [f"note {says['note']} on channel {says['channel']}"] * (says["note"] is not None)
        does += [f"loads {says['song']!r}"] * bool(says["song"]) + ["answers"] * says["answer"]
        count = classes.count(number)
        say(f"{name!r}: {count} take{'s' * (count != 1)}; {', '.join(does) or 'OSC only'}")
    if watcher and watcher.recorder:
        say(f"Recording {watcher.recorder.name!r}")
    elif len(stored["names"]) < 2:
        say("It learns once it has two gestures")
    elif not (watcher and watcher.model):
        say("Not learnt yet")
    elif watcher.count:
        say(f"Last recognised: {watcher.names(watcher.count - 1)[0]!r}")


def cue(
    name: str, note: "Any" = None, channel: "Any" = None, song: "Any" = None, answer: "Any" = None
) -> None:
    """What a gesture does. False takes a note or a song away."""
    company = instrument().store.company
    stored = company and company.record("gestures")
    if not stored or name not in stored["names"]:
        raise ValueError(f"There is no gesture {name!r}: gestures() lists them")
    if song is not None and song is not False:
        slots.existing(song)
    changed = dict(stored["cues"].get(name, {}))
    for key, value in (("note", note), ("channel", channel), ("song", song)):
        if value is not None:
            changed[key] = None if value is False else value
    if answer is not None:
        changed["answer"] = on_or_off("answer", answer)
    cues = dict(stored["cues"])
    cues[name] = changed
    company.keep("gestures", dict(stored, cues=cues))


def unlearn(name: str | None = None, phrases: bool = False) -> None:
    """One gesture, or with no name all of them; or else the phrases."""
    if phrases and name is not None:
        raise ValueError("Give a gesture's name or phrases=True, not both")
    family = "phrases" if on_or_off("phrases", phrases) else "gestures"
    if family not in instrument().mapper.metadata:
        raise ValueError(f"This song has no {family}")
    say_outcome("unlearnt", instrument().company().unlearn(family, name))
