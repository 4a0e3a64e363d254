from performance import assert_no_faults, assert_recalls, perform
from real_pico import LEAST_STACK_LEFT


def test_two_sounds_are_taught_by_the_pins_and_outlast_the_power(pico):
    print(f"booted in {pico.now_us() / 1e6:.2f} s")
    placed = perform(pico)
    assert_recalls(pico, placed)
    print(f"taught by {pico.now_us() / 1e6:.1f} s: {placed}")
    heard = len(pico.synth.messages)
    pico.run_ms(6000)
    assert len(pico.synth.messages) == heard, "a resting joystick sends nothing"
    assert "/autosave.nisps" in pico.files()
    assert_no_faults(pico)
    assert pico.stack_left() >= LEAST_STACK_LEFT

    pico.power_cycle()
    assert_recalls(pico, placed)
    assert_no_faults(pico)
    print(f"stack left after a boot from the autosave: {pico.stack_left()}")
    assert pico.stack_left() >= LEAST_STACK_LEFT


def test_a_like_outlasts_the_power_with_the_stick_still_moving(pico):
    pico.execute("rate(0); move(0.5, 0.1)")
    likes = len(pico.evaluate("likes()"))
    pico.panel.flick("like")
    longest = busy_since = 0
    for step in range(1000):
        pico.panel.joystick(step // 100 % 2, 0.5)
        before = pico.busy_us()
        pico.run_ms(5)
        busy_since = busy_since + 5 if pico.busy_us() - before > 4950 else 0
        longest = max(longest, busy_since)
    print(f"the core was busy for up to {longest + 5} ms, and the emulator's flash takes no time")
    assert "/journal/0" in pico.files()
    pico.power_cycle()
    assert len(pico.evaluate("likes()")) == likes + 1
    assert_no_faults(pico)
    assert pico.stack_left() >= LEAST_STACK_LEFT
