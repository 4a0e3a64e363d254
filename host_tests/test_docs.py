"""The manual's Python examples run, and its links lead somewhere."""

import re
import subprocess
import sys
from pathlib import Path

import pytest
from beds import Bed

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def examples(page, on_host=False):
    found = re.findall(r"^```python\n(.*?)^```", page.read_text("utf-8"), re.DOTALL | re.MULTILINE)
    return [source for source in found if ("memlnaut_tools" in source) == on_host]


@pytest.mark.parametrize("source", [s for page in PAGES for s in examples(page, True)], ids=len)
def test_an_example_for_the_host_runs(source, tmp_path):
    assert subprocess.run([sys.executable, "-c", source], cwd=tmp_path).returncode == 0


@pytest.mark.parametrize("name", ["micropython", "fpu"])
@pytest.mark.parametrize("page", [p for p in PAGES if examples(p)], ids=lambda page: page.name)
def test_the_examples_of_a_page_run_in_order(page, name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert Bed(name).run("\n".join(examples(page)) + "result = 'ran'") == "ran"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        file = page.parent / target if target else page
        assert file.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", file.read_text("utf-8"), re.MULTILINE)
            assert anchor in [
                re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings
            ]
