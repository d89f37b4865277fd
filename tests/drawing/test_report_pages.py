"""How a report is broken into the pages of a PDF."""

import pytest
from PySide6.QtCore import QBuffer
from PySide6.QtGui import QPdfWriter

from gpdesk.drawing.report import paginated


@pytest.mark.parametrize("section", ["<p>text</p>", "<table><tr><td>text</td></tr></table>"])
def test_a_heading_stays_on_the_page_of_what_it_heads(qapp, section):
    buffer = QBuffer()
    pdf, pages_of_headings = QPdfWriter(buffer), set()

    def page_of(words):
        block = document.find(words).block()
        top = document.documentLayout().blockBoundingRect(block).top()
        return int((top + block.layout().lineAt(0).y()) // pdf.height())

    for lines in range(20, 80):
        document = paginated(f"<p>{'line<br>' * lines}</p><h2>Methods</h2>{section}", pdf)
        assert page_of("Methods") == page_of("text"), lines
        pages_of_headings.add(page_of("Methods"))
    assert pages_of_headings == {0, 1}


def test_the_text_after_a_moved_heading_is_laid_out(qapp):
    buffer = QBuffer()
    pdf = QPdfWriter(buffer)
    rest = f"<h2>Methods</h2>{'<p>Qt lays out a long text in stages.</p>' * 200}"
    for lines in range(20, 80, 3):
        document = paginated(f"<p>{'line<br>' * lines}</p>{rest}", pdf)
        assert document.pageCount() > 1
        blocks = map(document.findBlockByNumber, range(document.blockCount()))
        assert all(block.layout().lineCount() for block in blocks), lines
