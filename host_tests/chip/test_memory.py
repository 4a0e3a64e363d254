"""The stack, by painting it, and the heap."""

from pathlib import Path

from performance import assert_no_faults
from real_pico import LEAST_STACK_LEFT

PROBE = Path(__file__).parents[1] / "device" / "stack_probe.py"
LEAST_HEAP_FREE = 20_000  # to save, and to build the next mapping once this one has gone
COMMANDS = (
    "rate(0); move(0.2, 0.8); outputs(); like(); likes(); dislike(); hold(); place()",
    "explore(); nudge(); undo(); cancel(); randomise(); relearn(); focus(1); focus(); strength(1)",
    "noise(0); smoothing(0); route(1, cc=74); source('sensor'); source('joystick'); pedal(True)",
    "save('é'); like(); load('é'); forget(); like(); save(); delete('é')",
    "like(); new(); rate(0); like(); forget(); stop(); start()",
    "selftest(0)",
)
# While these run, ticks go on.
SLOW_COMMANDS = "help(); status(); slots(); copies(); route(); jolt(1)"


def stack_left_by(pico, action, *arguments):
    pico.repaint_stack()
    action(*arguments)
    return pico.stack_left()


def exposed(pico):
    """The most stack that a command has in use where a tick can land on it."""
    pico.execute(PROBE.read_text())
    pico.execute("stop(); probe()")
    pico.run_ms(10)
    pico.execute(SLOW_COMMANDS)
    least, most = pico.evaluate("stack_uses")
    pico.execute("stack_uses.clear(); start()")
    return most - least


def free_heap(pico):
    pico.execute("import gc; gc.collect()")
    return pico.evaluate("gc.mem_free()")


def test_the_first_boot(pico):
    print(f"stack left {pico.stack_left()}, heap free {free_heap(pico)}")
    assert pico.stack_left() >= LEAST_STACK_LEFT
    assert free_heap(pico) >= LEAST_HEAP_FREE
    assert "selftest passed" in pico.execute("selftest(0)")


def test_a_full_mapping_is_kept_and_loaded_again_without_a_restart(pico):
    pico.execute("rate(0); save('first')")
    pico.execute("for n in range(32): move(n % 6 / 5, n // 6 / 5); like()")
    pico.execute("load('first'); empty = likes(); load('unsaved-1')")
    assert pico.evaluate("empty, len(likes()), copies()") == ([], 32, ["unsaved-1"])
    print(f"heap free with 32 likes: {free_heap(pico)}")
    pico.execute("load('first')")


def test_every_command_and_a_tick_on_top_of_one(pico):
    left = {line: stack_left_by(pico, pico.execute, line) for line in COMMANDS}

    def forget_by_the_button():
        pico.panel.flick("forget")
        pico.run_ms(1000)

    copies = len(pico.evaluate("copies()"))
    pico.execute("move(0, 0); like()")
    left["the deepest tick"] = stack_left_by(pico, forget_by_the_button)
    assert len(pico.evaluate("copies()")) == copies + 1
    left["that tick at the deepest point of a command"] = left["the deepest tick"] - exposed(pico)
    print(*(f"{bytes_left:5} {what}" for what, bytes_left in left.items()), sep="\n")
    assert min(left.values()) >= LEAST_STACK_LEFT
    print(f"heap free at the end: {free_heap(pico)}")
    pico.take_output()
    assert_no_faults(pico)
