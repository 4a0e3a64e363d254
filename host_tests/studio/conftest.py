"""A studio on a virtual board, and a player at its page in real Chromium."""

import pytest
from command_line import on_board
from memlnaut_tools.bench.browser import Studio
from playwright.sync_api import expect, sync_playwright
from studio_client import PATIENCE

LAPTOP = {"width": 1366, "height": 768}


@pytest.fixture
def port():
    return "virtual"


@pytest.fixture
def studio(tmp_path, port):
    with Studio(tmp_path, port) as running:
        yield running
        assert "Traceback" not in running.stop()


@pytest.fixture
def held(studio, port, tmp_path, monkeypatch):
    """Stops the studio, and evaluates at the board's prompt. `mapper` is the one it boots into."""
    monkeypatch.setenv("MEMLNAUT_VIRTUAL_FLASH", str(tmp_path / "virtual"))

    def evaluate(expression):
        assert "Traceback" not in studio.stop()
        mapper = "__import__('memlnaut.session').session.current.mapper"
        return on_board(port, f"(lambda mapper: ({expression}))({mapper})")

    return evaluate


@pytest.fixture(scope="module")
def browser(chromium):
    expect.set_options(timeout=1000 * PATIENCE)
    with sync_playwright() as playwright:
        with playwright.chromium.launch(executable_path=chromium) as launched:
            yield launched


@pytest.fixture
def open_page(browser, studio):
    """No page may throw, or ask for anything that is not the studio's."""
    contexts, faults = [], []

    def note_stranger(request):
        if not request.url.startswith((studio.address, "blob:")):
            faults.append(request.url)

    def open_page(script="", **options):
        contexts.append(context := browser.new_context(**{"viewport": LAPTOP} | options))
        context.set_default_timeout(1000 * PATIENCE)
        page = context.new_page()
        page.on("pageerror", lambda error: faults.append(error.stack))
        page.on("request", note_stranger)
        page.add_init_script(script)
        page.goto(studio.address)
        return Player(page).ready()

    yield open_page
    for context in contexts:
        context.close()
    assert not faults


@pytest.fixture
def player(open_page):
    return open_page()


class Player:
    def __init__(self, page):
        self.page = page
        self.likes = page.locator(".mark.like")

    def ready(self):
        expect(self.page.locator("body")).to_have_attribute("data-link", "ready")
        return self

    def view(self, name):
        self.page.get_by_role("tab", name=name).click()

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def press(self, name):
        self.button(name).click()

    def answer(self, name, asked=""):
        dialog = self.page.get_by_role("dialog")
        expect(dialog).to_contain_text(asked)
        dialog.get_by_role("button", name=name).click()

    def is_told(self, text):
        expect(self.page.locator("#toasts")).to_contain_text(text)

    def pixel(self, x, y):
        box = self.page.locator("#pad").bounding_box()
        return box["x"] + x * box["width"], box["y"] + (1 - y) * box["height"]

    def go_to(self, x, y):
        self.page.mouse.click(*self.pixel(x, y))
        self.is_at(x, y)

    def is_at(self, x, y):
        self.until(
            f"Math.hypot(board.live.position[0] - {x}, board.live.position[1] - {y}) < 0.01"
        )

    def drag(self, *places, ms=0):
        self.page.mouse.move(*self.pixel(*places[0]))
        self.page.mouse.down()
        for place in places[1:]:
            self.page.wait_for_timeout(ms)
            self.page.mouse.move(*self.pixel(*place))
        self.page.mouse.up()

    def slider(self, name):
        return self.page.locator("#outputs").get_by_role("slider", name=name, exact=True)

    def save(self, name):
        self.page.fill("#save-name", name)
        self.press("Save")

    def plays(self, name):
        expect(self.page.locator("#song-name")).to_have_text(name)
        self.ready()

    def drop(self, name, data):
        files = self.page.evaluate_handle(
            """([name, bytes]) => {
                const files = new DataTransfer();
                files.items.add(new File([Uint8Array.from(bytes)], name));
                return files;
            }""",
            [name, list(data)],
        )
        self.page.dispatch_event("#pad", "drop", {"dataTransfer": files})

    def read(self, expression):
        """In it, `board` is what the page has been told, and `sound` is its player."""
        return self.page.evaluate(
            f"""async () => {{
                const {{ board }} = await import("./link.js");
                const {{ sound }} = await import("./sound.js");
                return {expression};
            }}"""
        )

    def until(self, expression):
        for _ in range(20 * PATIENCE):
            if self.read(expression):
                return
            self.page.wait_for_timeout(50)
        raise AssertionError(f"never so: {expression}")
