"""A virtual board for testing the firmware's parts, singly or together."""

from memlnaut_tools.virtual import VirtualBoard


class Bench(VirtualBoard):
    def __init__(self, name, folder, meter="off", **options):
        """Counting cycles is slow, so by default the kernels take no virtual time."""
        super().__init__(name, folder, meter=meter, **options)

    def part(self, name):
        return self.runtime.import_module("memlnaut." + name)

    @property
    def instrument(self):
        return self.part("session").current

    def say(self, command):
        """Type a command, and return what it printed."""
        self.take_output()
        self.execute(command)
        return self.take_output()

    def likes(self):
        return self.evaluate("likes()")

    def like_at(self, *position):
        self.execute(f"move{position}; like()")

    def settle(self):
        """Let learning finish."""
        for _ in range(600):
            self.run_ms(100)
            if not self.instrument.mapper.learning:
                return
        raise AssertionError("still learning after a minute")


def booted(name, folder, **options):
    bench = Bench(name, folder, **options)
    bench.boot()
    assert bench.instrument, bench.take_output()
    bench.run_ms(50)
    return bench
