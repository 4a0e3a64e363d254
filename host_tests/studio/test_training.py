"""The Train view, in Chromium."""

import math

import pytest
from playwright.sync_api import expect

GRID = [(x / 4, y / 4) for x in range(5) for y in range(5)]
CIRCLE = [(0.5 + 0.3 * math.sin(n / 2), 0.5 + 0.3 * math.cos(n / 2)) for n in range(14)]
ZIGZAG = [(0.1 + 0.06 * n, 0.3 + 0.13 * abs(n % 6 - 3)) for n in range(13)]


@pytest.fixture
def port():
    return "virtual:pico2"


def table(heading, row):
    return "\n".join([heading, *(";".join(map(str, row(x, y))) for x, y in GRID)]).encode()


def train(player, **options):
    player.page.locator("#lesson details").evaluate("details => { details.open = true }")
    for name, value in options.items():
        player.page.locator("#lesson").get_by_label(name, exact=True).fill(str(value))
    player.press("Train on the board")


def test_a_dropped_file_is_trained_on_and_the_result_plays(player, held):
    page = player.page
    player.press("Like")
    player.drop(
        "slopes.csv", table("up;x;spare;y;<b>down</b>", lambda x, y: (x, x, 9 * y, y, 1 - y))
    )
    roles = {"up": "Output", "x": "Input", "spare": "leave out", "y": "Input"}
    for name, role in roles.items():
        page.get_by_label(f"Role of {name}", exact=True).select_option(label=role)
    train(player, Epochs=200)
    expect(page.locator("#report")).to_contain_text("Ran 200 epochs")
    assert page.locator("#curve polyline").first.get_attribute("points").count(",") == 200
    rows = page.locator("#report tr").all_inner_texts()[1:]
    errors = {row.split()[0]: float(row.split()[-1]) for row in rows}
    assert list(errors) == ["up", "<b>down</b>"] and max(errors.values()) < 0.03
    player.ready().press("Play the result")
    player.answer("Yes", "not saved")
    player.plays("slopes")
    sound, copies = held("list(mapper.predict([0.25, 0.25])), copies()")
    assert sound == pytest.approx([0.25, 0.75], abs=0.05) and copies == ["unsaved-1"]


def test_a_classifier_is_stopped_and_shows_its_confusion_table(player, held):
    page = player.page
    player.drop(
        "sides.csv", table("x;y;side", lambda x, y: (x, y, "left" if x < 0.4 else "right"))
    )
    expect(page.get_by_label("Role of side")).to_have_value("label")
    train(player, Epochs=1_000_000, Rate=0.01)
    player.until("board.training?.curve.at(-1)?.[0] > 150")
    player.press("Stop")
    expect(page.locator("#report")).to_contain_text("as asked")
    expect(page.locator("#report tr")).to_have_text(["leftright", "left100", "right015"])
    player.ready().press("Play the result")
    player.until("board.live.recognises")
    for _ in range(2):
        for x in (0.1, 0.9):
            player.go_to(x, 0.5)
            page.wait_for_timeout(300)
    expect(page.locator("#flash")).to_have_text("right")
    assert held("mapper.metadata['gestures']['names']") == ["left", "right"]


def test_gestures_are_recorded_on_the_pad_and_then_recognised(player, held):
    page, state = player.page, player.page.locator("#gesture-state")
    player.view("Train")
    for name, shape in (("circle", CIRCLE), ("zigzag", ZIGZAG)):
        page.fill("#gesture-name", name)
        page.fill("#take-count", "2")
        player.press("Record")
        for take in (1, 2):
            expect(state).to_contain_text(f"“{name}” on the pad: take {take} of 2")
            player.drag(*[(x - 0.03 * take, y) for x, y in shape], ms=30)
        expect(state).not_to_contain_text("on the pad: take")
    expect(state).to_contain_text("Draw one on the pad")
    for name, shape in (("zigzag", ZIGZAG), ("circle", CIRCLE)):
        player.drag(*shape, ms=30)
        expect(state).to_have_text(f"Recognised “{name}”.")
    printed = "__import__('memlnaut.in_time.recording').in_time.recording.classes_in(record)"
    assert held(f"[(record['names'], {printed}) for record in [mapper.metadata['gestures']]]") == [
        (["circle", "zigzag"], [0, 0, 1, 1])
    ]
