"""Runs on real MicroPython, among the REPL's globals: a restless player on a bad night."""

import gc
import random
import struct

from memlnaut import commands, session

SWITCHES = ("like",) * 4 + ("dislike",) * 3 + ("hold", "latch", "explore", "jolt", "select")
RARE_SWITCHES = ("randomise", "undo", "forget")
NAMES = ("pad", "Lead 2", "../é")


class Night:
    def __init__(self, chip, panel, seed):
        random.seed(seed)
        self.chip, self.panel = chip, panel
        self.counts = dict.fromkeys(
            ("switches", "commands", "refused", "midi_in", "sensor", "checks", "rests"), 0
        )
        self.actions = [self.sweep] * 6 + [self.switch] * 5 + [self.command] * 3
        self.actions += [self.flood, self.flood, self.knob, self.encoder, self.sensor]

    def play(self, seconds):
        end = self.chip.clock.now_us() + seconds * 1_000_000
        while self.chip.clock.now_us() < end:
            random.choice(self.actions)()
            self.wait(random.randint(1, 12))

    def wait(self, ticks):
        for _ in range(ticks):
            self.chip.clock.run_ms(5)
            mapper = session.current.mapper
            for index in range(mapper.outputs):
                assert 0 <= mapper.output[index] <= 1, mapper.output
                assert 0 <= mapper.output_levels[index] <= 65535
            self.counts["checks"] += 1

    def sweep(self):
        position = [random.random() for _ in self.panel.axes]
        for _ in range(random.randint(1, 30)):
            position = [min(1, max(0, p + random.uniform(-0.06, 0.06))) for p in position]
            self.panel.joystick(*position)
            self.wait(1)

    def switch(self):
        name = random.choice(RARE_SWITCHES if random.random() < 0.04 else SWITCHES)
        if name in self.panel.switches:
            self.counts["switches"] += 1
            self.panel.press(name, random.randint(0, 5))
            self.wait(random.randint(1, 20))
            if random.random() < 0.3:
                random.choice((self.sweep, self.command, self.flood))()
            self.panel.release(name, random.randint(0, 5))

    def knob(self):
        if self.panel.knobs:
            self.panel.knob(random.choice(list(self.panel.knobs)), random.random())

    def encoder(self):
        if "select" in self.panel.switches:
            self.panel.turn(random.randint(-3, 3))

    def flood(self):
        """Up to a third of a second of a full wire: controllers, SysEx, clock and rubbish."""
        data = bytearray()
        for _ in range(random.randint(10, 200)):
            value = random.getrandbits(7)
            data += bytes(
                random.choice(
                    (
                        (0xB0 | random.getrandbits(4), random.randint(5, 127), value),
                        (0xB0, random.choice((1, 2, 5, 6)), 0xF8, value),
                        (random.randint(5, 9), value),
                        (0xF0, value, 0xFE, value, value, 0xF7),
                        (0x90, value),
                        (random.getrandbits(8),),
                    )
                )
            )
        if self.chip.uarts[1].incoming.count < 500:
            self.counts["midi_in"] += len(data)
            self.panel.midi_in(data)

    def sensor(self):
        odd = (float("nan"), float("inf"), -1e30, 1e-42, 2.0)
        values = [random.choice(odd) if random.random() < 0.2 else random.random() for _ in "xyzw"]
        self.panel.sensor(*values[: random.randint(0, 4)])
        self.panel.sensor_bytes(struct.pack("<I", random.getrandbits(32)))
        self.counts["sensor"] += 1

    def command(self):
        mapper, chance = session.current.mapper, random.random
        name, arguments = random.choice(
            (
                ("move", [chance() for _ in range(mapper.inputs)]),
                ("move", [float("nan")] * mapper.inputs),
                ("like", [round(chance()) for _ in range(mapper.outputs)]),
                ("focus", random.choice(([], [], [1, 2]))),
                ("smoothing", [chance()]),
                ("source", [random.choice(("joystick",) * 3 + ("midi", "sensor", "typed"))]),
                ("pedal", [chance() < 0.3]),
                ("route", [random.randint(1, mapper.outputs), None, None, 0, 127]),
                ("save", [random.choice(NAMES), True]),
                (random.choice(("load", "delete", "nudge")), [random.choice(NAMES)]),
                (random.choice(("like", "dislike", "undo", "hold", "place", "explore")), []),
                (random.choice(("cancel", "nudge", "status", "likes", "outputs", "slots")), []),
                (random.choice(("copies", "relearn")), []),
            )
        )
        self.counts["commands"] += 1
        try:
            getattr(commands, name)(*([] if name == "nudge" else arguments))
        except ValueError:
            self.counts["refused"] += 1

    def rest(self):
        """Hands off, with every setting at its default, for long enough to autosave."""
        self.counts["rests"] += 1
        self.wait(120)
        commands.cancel()
        commands.focus()
        commands.source("joystick")
        commands.pedal(False)
        for name, value in (("noise", 0), ("smoothing", 0), ("rate", 1), ("strength", 1)):
            getattr(commands, name)(value)
        self.wait(1400)

    def heap(self):
        """Bytes in use. What the fake UARTs hold in flight is no part of the firmware."""
        gc.collect()
        return gc.mem_alloc() - sum(len(port.incoming.data) for port in self.chip.uarts)
