import numpy as np
import pytest
from firmware_bench import booted

AMBER, TEAL, CORAL = (255, 192, 64), (48, 212, 188), (255, 100, 112)
TILE_PIXELS = 256


@pytest.fixture
def bench(tmp_path):
    bench = booted("memlnaut", tmp_path)
    bench.run_ms(600)
    return bench


def picture(bench):
    return np.asarray(bench.screen.image()).astype(int)


def where(bench, colour):
    return np.abs(picture(bench) - colour).max(axis=2) < 9


def push(bench, *turns):
    """Turn the dial by each amount, and push it after each."""
    for steps in turns:
        bench.panel.turn(steps)
        bench.run_ms(20)
        bench.panel.flick("select")


def test_the_bars_are_as_long_as_the_outputs(bench):
    bench.execute("engine(False)")  # whose names would lie among them
    bench.panel.joystick(0.8, 0.3, 0.6)
    bench.run_ms(800)
    lengths = where(bench, TEAL)[36:192:10, 204:].sum(axis=1)
    assert lengths / 108 == pytest.approx(bench.evaluate("outputs()"), abs=0.011)


def test_a_like_is_a_dot_where_it_was_made(bench):
    bench.like_at(0.25, 0.75, 0.5)
    bench.run_ms(800)
    down, across = np.nonzero(where(bench, AMBER)[32:192, 8:168])
    assert (across.mean(), down.mean()) == pytest.approx((44, 44), abs=1)
    bench.execute("forget()")
    bench.run_ms(800)
    assert not where(bench, AMBER)[32:192, 8:168].any()


def test_nothing_is_drawn_at_rest_and_at_most_four_tiles_in_a_tick(bench):
    bench.screen.pixels_written = 0
    bench.run_ms(1000)
    assert bench.screen.pixels_written == 0
    bench.panel.turn(1)
    drawn = []
    for _ in range(100):
        bench.screen.pixels_written = 0
        bench.run_ms(5)
        drawn.append(bench.screen.pixels_written)
    assert max(drawn) == 4 * TILE_PIXELS


@pytest.mark.parametrize("sizes", ["", "1, 1", "2, 33", "16, 128"])
def test_drawing_only_the_changes_gives_the_same_picture_as_drawing_it_all(bench, sizes):
    bench.execute(f"new({sizes})")
    for step, switch in enumerate(["like", "randomise", "like", "dislike", "jolt", "undo"]):
        bench.panel.joystick(step % 2, step / 5, 1 - step / 5)
        bench.panel.flick(switch)
    bench.panel.knob("rate", 0)
    bench.run_ms(2500)
    piecemeal = picture(bench)
    bench.panel.turn(1)
    bench.run_ms(600)
    assert (picture(bench) != piecemeal).any()
    bench.panel.turn(-1)
    bench.run_ms(600)
    assert (picture(bench) == piecemeal).all()
    assert bench.instrument.notices.faults == 0


def test_a_page_turns_within_half_a_second_while_it_learns(bench):
    bench.execute("like([0.9] * 16)")
    bench.panel.turn(1)
    bench.run_ms(450)
    assert bench.instrument.mapper.learning
    assert not where(bench, TEAL)[32:].any()


def test_saving_and_loading_with_the_dial(bench):
    bench.like_at(0.1, 0.1, 0.1)
    push(bench, 1, 1)
    assert bench.evaluate("slots()") == ["mapping-1"]
    bench.like_at(0.9, 0.9, 0.9)
    push(bench, 1, 2)  # cancel
    assert len(bench.likes()) == 2
    push(bench, 0, 0)  # load
    assert len(bench.likes()) == 1
    assert bench.evaluate("slots(), copies()") == (["mapping-1"], ["unsaved-1"])
    push(bench, 1, 1)  # replace
    bench.execute("load('unsaved-1')")
    assert len(bench.likes()) == 1


def test_the_list_of_slots_scrolls(bench):
    for number in range(1, 12):
        bench.execute(f"save('größe {number}')")
    push(bench, 1, 11, 0)
    assert bench.instrument.store.settings.slot == "größe 10"
    assert bench.instrument.notices.faults == 0


def test_the_set_up_page_changes_settings_for_good(bench):
    push(bench, -1, 1, 1, 1, 1, 1, 9)
    bench.power_cycle()
    assert bench.evaluate("source(), pedal()") == ("midi", True)
    assert "channel 10" in bench.say("route(1)")


def test_a_notice_shows_until_the_dial_is_touched(bench, tmp_path):
    bench.execute("save('one')")
    (tmp_path / "slots" / "one.nisps").write_bytes(b"")
    push(bench, 1, 2, 0)
    bench.run_ms(600)
    assert where(bench, CORAL)[224:].any()
    bench.panel.turn(-1)
    bench.run_ms(300)
    assert not where(bench, CORAL).any()


def test_lifted_likes_are_hollow_and_dislikes_are_coral(bench):
    def pad(colour):
        bench.run_ms(800)
        return where(bench, colour)[32:192, 8:168]

    bench.execute("move(0.25, 0.75, 0.5); like(); move(0.75, 0.25); dislike(); move(1, 1)")
    solid = pad(AMBER)
    assert solid[44, 44] and pad(CORAL)[116, 116]
    bench.execute("randomise()")
    hollow = pad(AMBER)
    assert not hollow[44, 44] and solid.sum() / 3 < hollow.sum() == (hollow & solid).sum()
    bench.execute("like()")
    assert pad(AMBER)[44, 44]
