"""The commands at the prompt."""

from ..heap import Packed

with Packed():
    # Nested imports take much of the stack, so the deepest come first, one at a time.
    from nisps import Mapper  # noqa: F401

    from .. import session  # noqa: F401
    from .common import Command, SlowCommand, TimeCommand

move = Command("playing", "move")
outputs = Command("playing", "outputs")
likes = Command("playing", "likes")
like = place = Command("playing", "like")
dislike = Command("playing", "dislike")
hold = Command("playing", "hold")
explore = Command("playing", "explore")
nudge = Command("playing", "nudge")
cancel = Command("playing", "cancel")
randomise = Command("playing", "randomise")
undo = Command("playing", "undo")
relearn = Command("playing", "relearn")
strength = Command("playing", "strength")
rate = Command("playing", "rate")
noise = Command("playing", "noise")
smoothing = Command("playing", "smoothing")
jolt = SlowCommand("playing", "jolt")
start = Command("starting", "start")
stop = Command("starting", "stop")
save = Command("keeping", "save")
load = Command("keeping", "load")
delete = Command("keeping", "delete")
new = Command("keeping", "new")
forget = Command("keeping", "forget")
slots = SlowCommand("lists", "slots")
copies = SlowCommand("lists", "copies")
next_song = Command("keeping", "load", {"steps": 1})
previous_song = Command("keeping", "load", {"steps": -1})
setlist = Command("performing", "setlist")
programs = Command("performing", "programs")
lock = Command("switching", "lock")
pedal = Command("switching", "pedal")
thru = Command("switching", "thru")
teach = Command("switching", "teach")
usb = SlowCommand("switching", "usb")
focus = Command("switching", "focus")
route = SlowCommand("routing", "route")
synth = Command("charting", "synth")
source = Command("sensing", "source")
axis = SlowCommand("sensing", "axis")
calibrate = SlowCommand("calibrating", "calibrate")
card = SlowCommand("cards", "card")
backup = SlowCommand("cards", "backup")
restore = SlowCommand("cards", "restore")
record = TimeCommand("showing", "record")
gestures = Command("showing", "gestures")
cue = Command("showing", "cue")
unlearn = Command("showing", "unlearn")
listen = TimeCommand("answering", "listen")
answer = Command("answering", "answer")
temperature = TimeCommand("answering", "temperature")
engine = Command("sounding", "engine")
volume = Command("sounding", "volume")
microphone = Command("sounding", "microphone")
help = SlowCommand("helping", "help")
status = SlowCommand("running", "status")
selftest = SlowCommand("checking", "selftest")

__all__ = (
    "move", "outputs", "likes", "like", "place", "dislike", "hold", "explore", "nudge", "cancel",
    "randomise", "undo", "jolt", "strength", "rate", "noise", "smoothing", "save", "load",
    "delete", "slots", "new", "forget", "route", "source", "pedal", "focus", "help", "status",
    "start", "stop", "selftest", "relearn", "copies", "next_song", "previous_song", "setlist",
    "programs", "lock", "thru", "teach", "usb", "synth", "axis", "calibrate", "card", "backup",
    "restore", "record", "gestures", "cue", "unlearn", "listen", "answer", "temperature",
    "engine", "volume", "microphone",
)  # fmt: skip
