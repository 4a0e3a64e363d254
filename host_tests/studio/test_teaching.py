"""Playing and designing, in Chromium."""

import pytest
from playwright.sync_api import expect

SOUNDS = {(0.15, 0.2): (0.1, 0.9), (0.85, 0.25): (0.8, 0.3), (0.5, 0.85): (0.45, 0.05)}
PICTURE = "document.getElementById('picture').toDataURL()"


def design(player, sounds):
    player.view("Design")
    for count, (place, (first, second)) in enumerate(sounds.items(), 1):
        player.go_to(*place)
        player.slider("ratio 1").fill(str(first))
        player.slider("depth 1").fill(str(second))
        player.press("Like this sound here")
        expect(player.likes).to_have_count(count)


def near(*values):
    return pytest.approx(values, abs=0.005)


def test_three_sounds_are_taught_and_found_after_a_restart(player, studio, held):
    expect(player.page.locator("#guide")).to_contain_text("Drag on the pad")
    player.until("board.picture.whole")
    untaught = player.read(PICTURE)
    design(player, SOUNDS)
    player.until(f"board.losses.length > 2 && {PICTURE} !== {untaught!r}")
    assert player.page.locator("#loss polyline").get_attribute("points").count(",") > 2

    sounds = held("[list(mapper.predict(place))[:2] for place, _ in mapper.likes()], likes()")
    assert sounds[0] == [near(*sound) for sound in SOUNDS.values()]
    assert sounds[1] == [near(*place, 0.5) for place in SOUNDS]
    expect(player.page.get_by_role("alert")).to_contain_text("The studio has stopped")

    studio.start()
    player.ready()
    expect(player.page.get_by_role("alert")).to_be_hidden()
    for place, (first, _) in SOUNDS.items():
        player.go_to(*place)
        player.until(f"Math.abs(board.live.outputs[0] / 65535 - {first}) < 0.005")


def test_a_like_is_heard_edited_moved_and_deleted_and_undo_takes_each_back(player, held):
    design(player, SOUNDS)
    player.press("Like 1")
    player.is_at(0.15, 0.2)
    expect(player.slider("depth 1")).to_have_value("0.9")
    player.slider("depth 1").fill("0.6")
    player.press("Keep this sound")
    expect(player.button("Like 3")).to_have_attribute("aria-pressed", "true")

    player.drag((0.85, 0.25), (0.7, 0.5), (0.51, 0.84))
    player.is_told("Another like is there already")
    player.drag((0.85, 0.25), (0.8, 0.5), (0.9, 0.7))
    player.until("board.likes.likes[2][1] > 0.69")
    player.drag((0.9, 0.7), (0.5, 0.5), (0.3, 0.5))
    player.until("board.likes.likes[2][0] < 0.31")
    player.press("Undo")
    player.until("board.likes.likes[2][0] > 0.89")

    player.press("Like 2")
    player.press("Delete it")
    expect(player.likes).to_have_count(2)
    player.press("Like 1")  # Being only selected, it costs no Undo.
    player.page.keyboard.press("Control+z")
    expect(player.likes).to_have_count(3)
    player.press("Like 1")
    player.press("Delete it")
    expect(player.likes).to_have_count(2)
    assert held("[place[:2] + sound[:2] for place, sound in mapper.likes()]") == [
        near(0.15, 0.2, 0.1, 0.6),
        near(0.9, 0.7, 0.8, 0.3),
    ]


def test_keys_in_one_tab_and_a_finger_in_another_stay_in_step(open_page, held):
    typist, toucher = (
        open_page(),
        open_page(viewport={"width": 820, "height": 1180}, has_touch=True),
    )
    keys = typist.page.keyboard
    toucher.page.touchscreen.tap(*toucher.pixel(0.3, 0.7))
    typist.is_at(0.3, 0.7)
    for key in ("Shift+ArrowRight", "ArrowDown", "1"):
        keys.press(key)
    expect(toucher.likes).to_have_count(1)
    for key, name in (("5", "Hold"), ("6", "Explore")):
        keys.press(key)
        expect(toucher.button(name)).to_have_attribute("aria-pressed", "true")
        keys.press("Escape")
        expect(toucher.button(name)).to_have_attribute("aria-pressed", "false")
    for key, said in zip(
        "73829", ("nudged", "exploring", "nudged", "exploring", "relearning"), strict=True
    ):
        keys.press(key)
        if key != "8":
            expect(toucher.page.locator("#said")).to_contain_text(said)
    keys.press("0")
    typist.answer("Cancel", "Forget every like")

    toucher.page.locator("#further").get_by_role("slider", name="x3").fill("0.9")
    toucher.page.touchscreen.tap(*toucher.pixel(0.8, 0.1))
    toucher.button("Dislike").tap()
    expect(typist.page.locator(".mark.dislike")).to_have_count(1)
    keys.down("4")
    expect(toucher.button("Jolt")).to_have_attribute("aria-pressed", "true")
    typist.page.close()
    expect(toucher.button("Jolt")).to_have_attribute("aria-pressed", "false")
    levels = held("[level / 65535 for level in mapper.like_levels()[:6]]")
    assert levels == near(0.4, 0.68, 0.5, 0.8, 0.1, 0.9)


def test_the_virtual_panel_and_screen_work_the_board(player, held):
    page = player.page
    player.view("Board")
    expect(page.locator("#status")).to_contain_text("MEMLNaut: playing")
    page.get_by_role("slider", name="stick x").fill("0.9")
    player.is_at(0.9, 0.5)
    player.press("like")
    expect(player.likes).to_have_count(1)
    before = player.read("board.screen")
    page.locator("#screen").click(position={"x": 30, "y": 60})
    player.until("board.live.position[0] < 0.3")
    player.until(f"+document.getElementById('screen').src.split('?')[1] > {before}")
    player.until("document.getElementById('screen').naturalWidth === 320")
    player.press("Restart the board")
    player.answer("Yes", "saved first")
    player.is_at(0.9, 0.5)
    assert held("likes()") == [pytest.approx([0.9, 0.5, 0.5], abs=0.02)]
