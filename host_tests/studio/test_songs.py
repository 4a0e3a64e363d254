"""The Songs view, in Chromium."""

import pytest
from playwright.sync_api import expect

MARKUP = "<img src=x onerror=alert(1)>'é"


def names(player):
    return player.page.locator(".songs .load")


def test_songs_are_saved_switched_renamed_ordered_and_deleted_only_when_agreed(player, held):
    player.view("Songs")
    for count, (place, name) in enumerate((((0.2, 0.2), "one"), ((0.8, 0.8), MARKUP)), 1):
        player.go_to(*place)
        player.press("Like")
        expect(player.likes).to_have_count(count)
        player.save(name)
        player.plays(name)
    assert not player.page.locator("#songs img, header img").count()
    player.save("one")
    player.answer("Cancel", "Replace the song 'one'?")
    player.save("spare")
    player.plays("spare")

    player.go_to(0.5, 0.5)
    player.press("Like")
    player.press("one")
    player.answer("Yes", "not saved")
    player.plays("one")
    expect(player.likes).to_have_count(1)
    player.page.get_by_label("Program of one").fill("7")
    player.page.keyboard.press("Enter")
    expect(names(player)).to_have_text(["one", MARKUP, "spare", "unsaved-1"])
    player.press("Move down one")
    expect(names(player)).to_have_text([MARKUP, "one", "spare", "unsaved-1"])
    for new in ("spare", "first"):
        player.press("Rename one")
        player.page.get_by_role("dialog").get_by_label("Name").fill(new)
        player.answer("Rename")
    player.is_told("There is a slot 'spare' already")
    player.plays("first")
    player.press(f"Delete {MARKUP}")
    player.answer("Cancel", "for good")
    player.press("Delete spare")
    player.answer("Yes")
    expect(names(player)).to_have_text([MARKUP, "first", "unsaved-1"])
    assert held(
        "host.info()['slot'], setlist(), programs(), "
        f"[(load(name), len(likes()))[1] for name in ['first', {MARKUP!a}, 'unsaved-1']]"
    ) == ("first", [MARKUP, "first"], {7: "first"}, [1, 2, 3])


def test_a_song_is_set_up_downloaded_and_uploaded(player, held, tmp_path):
    page = player.page
    player.view("Songs")
    page.get_by_label("Chart").select_option("gm")
    player.press("Apply")
    player.answer("Yes", "Replace this song's routes")
    expect(page.locator("#routes tr")).to_have_count(1 + 12)
    page.get_by_label("Name of output 2", exact=True).fill("=grit")
    page.keyboard.press("Tab")
    page.get_by_label("Sent as of output 2", exact=True).select_option("NRPN")
    expect(page.get_by_label("High of output 2", exact=True)).to_have_value("16383")
    page.get_by_label("Channel of output 2", exact=True).fill("17")
    page.keyboard.press("Enter")
    player.is_told("from 1 to 16")
    expect(page.get_by_label("Channel of output 2", exact=True)).to_have_value("1")
    player.go_to(0.3, 0.6)
    player.press("Like")
    with page.expect_download() as download:
        player.press("Download this song")
    download.value.save_as(file := tmp_path / "kept.nisps")

    player.press("New mapping…")
    page.get_by_role("dialog").get_by_label("Outputs").fill("4")
    player.answer("Start")
    player.answer("Yes", "not saved")
    expect(player.likes).to_have_count(0)
    page.get_by_label("Engine").select_option("paf")
    player.until("board.song.engine === 'paf' && board.song.outputs.length > 4")
    player.save("kept")
    player.plays("kept")
    assert page.get_by_label("Name of output 2", exact=True).input_value() != "=grit"
    page.set_input_files("#upload", file)
    player.answer("Upload", "kept.nisps")
    player.answer("Yes", "Replace the song 'kept'?")
    expect(player.likes).to_have_count(1)
    slot, likes, name, route = held(
        "host.info()['slot'], likes(), mapper.metadata['outputs'][1], host.rig()['routes']['2']"
    )
    assert (slot, name, "nrpn" in route) == ("kept", "=grit", True)
    assert likes == [pytest.approx([0.3, 0.6, 0.5], abs=0.005)]
