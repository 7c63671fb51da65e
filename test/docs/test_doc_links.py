"""Every link of the manual leads somewhere, and every page can be reached from the README."""

import re

import pytest
from doc_blocks import FENCE, PAGES, ROOT

LINKED = [*PAGES, ROOT / "CHANGELOG.md"]


def prose_of(page):
    return FENCE.sub("", page.read_text(encoding="utf-8"))


def links_of(page):
    """The file and the anchor of each link within the project."""
    for target in re.findall(r'(?:\]\(|src=")(?!https?:)([^)"]+)', prose_of(page)):
        file, _, anchor = target.partition("#")
        yield (page.parent / file).resolve() if file else page, anchor


def anchors_of(page):
    """As GitHub makes them from the headings."""
    headings = re.findall(r"^#+ (.*)", prose_of(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings}


@pytest.mark.parametrize("page", LINKED, ids=lambda page: page.name)
def test_links_lead_to_a_file_and_a_heading(page):
    broken = [
        f"{file.name}#{anchor}"
        for file, anchor in links_of(page)
        if not file.exists() or (anchor and anchor not in anchors_of(file))
    ]
    assert broken == []


def test_the_readme_lists_every_page():
    assert set(PAGES[1:]) - {file for file, _ in links_of(PAGES[0])} == set()


def test_every_picture_is_shown():
    shown = {file for page in PAGES for file, _ in links_of(page)}
    assert set((ROOT / "docs" / "images").iterdir()) - shown == set()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_source_files_that_a_page_names_exist(page):
    files = [f"/{each.as_posix()}" for top in ("src", "test") for each in (ROOT / top).rglob("*.*")]
    files += [f"/{each.as_posix()}" for each in ROOT.glob("*/*.py")] + ["/setup.py", "/my.py"]
    named = re.findall(r"`([\w/]+\.(?:py|pxd|js))`", prose_of(page))
    assert [name for name in named if not any(f.endswith(f"/{name}") for f in files)] == []
