"""The list of commands, on one screen."""

import builtins

from .common import SlowCommand

_HELP = """\
Play    move(0.2, 0.8)     go there, until the joystick is moved
        outputs() likes()  what is heard; where the likes are
Teach   like() dislike()   this sound, here; like(0.1, ...) gives the values
        hold() place()     freeze this sound, move, and drop it there
        explore() nudge()  try other mappings; then place() or cancel()
        randomise() jolt() change the whole mapping, at once or by a drift
        undo() forget()    take back a gesture; drop every like
        relearn()          drop the random field, and learn the likes alone
        focus(1, 3)        only these outputs may move; focus() frees them all
Knobs   strength(0..2) rate(0..2) noise(0..1) smoothing(0..1)
Keep    save("pad") load("pad") delete("pad") slots()
        copies()           work kept from being lost; load() takes these too
        new(outputs=24)    a fresh mapping; it also takes inputs and hidden
MIDI    route()            where each output goes
        route(1, cc=74, channel=2, low=0, high=127)
        route(channel=10)  every output; route(1, False) mutes one
Input   source("midi")     or "joystick", "sensor", "typed"
        pedal(True)        CC 1-4 like, dislike, randomise and forget
Board   status() selftest() stop() start()"""


@SlowCommand
def help(*topic: object) -> None:
    if topic:
        builtins.help(*topic)
    else:
        print(_HELP)
