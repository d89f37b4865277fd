"""The manual's links and pictures lead somewhere, and the window lists all of its pages."""

import re
from pathlib import Path

import pytest
from PySide6.QtCore import QUrl
from PySide6.QtWidgets import QWidget

from gpdesk.ui.dialogs.manual import PAGES, Manual

ROOT = Path(__file__).resolve().parent.parent
DOCS = ROOT / "docs"
TEXTS = [ROOT / "README.md", *sorted(DOCS.rglob("*.md"))]


def links(page):
    for target in re.findall(r"\]\((?!https?:)([^)]+)\)", page.read_text("utf-8")):
        name, _, anchor = target.partition("#")
        yield (page.parent / name).resolve() if name else page, anchor


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", TEXTS, ids=lambda page: page.stem)
def test_links_lead_somewhere(page):
    for target, anchor in links(page):
        assert target.exists()
        assert not anchor or anchor in anchors(target)


def test_every_picture_is_shown():
    assert set(DOCS.glob("pictures/*")) <= {target for page in TEXTS for target, _ in links(page)}


def test_the_window_lists_every_page():
    assert {DOCS / page for page in PAGES} == set(DOCS.glob("*/*.md"))


def test_the_contents_follow_a_link_into_the_reference(qapp):
    window = QWidget()
    manual = Manual(window)
    manual.page.setSource(QUrl("../reference/window.md#tables"))
    assert manual.contents.currentItem().text() == "The window"
