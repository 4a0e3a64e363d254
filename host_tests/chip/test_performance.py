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
