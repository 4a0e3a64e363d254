"""The list of commands, on one screen."""

import builtins

# In lines, since a Pico's heap may have no gap that would take the whole.
_HELP = (
    "Play    move(0.2, 0.8)     go there, until the joystick is moved",
    "        outputs() likes()  what is heard; where the likes are",
    "Teach   like() dislike()   this sound, here; like(0.1, ...) gives the values",
    "        hold() place()     freeze this sound, move, and drop it there",
    "        explore() nudge()  try other mappings; then place() or cancel()",
    "        randomise() jolt() change the whole mapping, at once or by a drift",
    "        undo() forget()    take back a gesture; drop every like",
    "        relearn() focus(1) learn the likes alone; let only those outputs move",
    "Knobs   strength(0..2) rate(0..2) noise(0..1) smoothing(0..1)",
    'Keep    save("pad", program=3) load("pad") delete("pad") slots() copies()',
    "        new(outputs=24)    a fresh mapping; it also takes inputs and hidden",
    'Songs   next_song() previous_song() setlist("pad", "bass") programs()',
    "        lock(True)         the panel can then change nothing",
    'MIDI    synth("tr8s")      route and size by a chart; synth() lists them',
    "        route()            where each output goes; route(1, False) mutes one",
    '        route(1, cc=74, channel=2, name="cutoff", low=0, high=127, steps=4)',
    "        usb(True) thru(True) teach(False) pedal(True)",
    'Input   source("midi")     or "joystick", "sensor", "typed", "audio", "both"',
    "        calibrate() axis() learn each input's range; list them, or change one",
    'Sound   engine("paf") engine("?") engine(False) volume(0..1) microphone(True)',
    'Time    record("a") gestures() cue() unlearn() listen() answer() temperature()',
    "Board   card() backup() restore() status() selftest() stop() start()",
)


def help(*topic: object) -> None:
    if topic:
        builtins.help(*topic)
    else:
        for line in _HELP:
            print(line)
