"""A report in one file, HTML or PDF, with its figures inside it."""

from base64 import b64encode
from dataclasses import dataclass, replace

from PySide6.QtCore import QBuffer, QRectF, QSizeF, Qt
from PySide6.QtGui import (
    QAbstractTextDocumentLayout,
    QColor,
    QGuiApplication,
    QPageSize,
    QPainter,
    QPalette,
    QPdfWriter,
    QTextCursor,
    QTextDocument,
    QTextFormat,
)

from gpdesk.drawing.figure import Figure, Page
from gpdesk.errors import InputError
from gpdesk.files.exports.report import report_page
from gpdesk.gp.fit import Fit
from gpdesk.scene.answers.summary import Summary, summary
from gpdesk.scene.figure_style import UNSTYLED
from gpdesk.scene.frames.frame import Renderer
from gpdesk.scene.frames.parts import decomposed
from gpdesk.scene.scene import Recipe, Scene

NOTHING_TO_REPORT = "A report needs a fit to some points, in Manual or Trained."
_PAGE = Page(170, 105, dpi=220)
_STRIP_MM, _TALLEST_MM = 30, 150  # the height of each part's plot, and the most for all together
_MARGIN, _UNDER_HEADING = 0.78, 0.7  # inches: around a page, and for four lines of text


@dataclass(frozen=True)
class Report:
    """A report to export. `of` may run in any thread, but `encoded` needs the GUI thread."""

    scene: Scene
    fit: Fit
    summary: Summary
    parts: tuple[str, ...]  # a sentence on each
    figures: tuple[Figure, Figure]

    @classmethod
    def of(cls, scene: Scene, recipe: Recipe, renderer: Renderer) -> "Report":
        untitled = replace(scene, figure=replace(scene.figure, title=""))  # The report has a title.
        figure = Figure.of(untitled, recipe, _PAGE, renderer)
        frame, fit = figure.frame, figure.frame.fit
        if fit is None or not len(fit.data):
            raise InputError(NOTHING_TO_REPORT)
        parts = decomposed(frame, fit)
        height = min(_STRIP_MM * len(parts.frame.slices), _TALLEST_MM)
        page = Page(_PAGE.width, max(height, 40), dpi=_PAGE.dpi)
        figures = figure, replace(figure, frame=parts.frame, page=page, style=UNSTYLED)
        return cls(scene, fit, summary(scene, frame, fit), parts.sentences, figures)

    def encoded(self, suffix: str) -> bytes:
        images = (b64encode(figure.encoded(".png")).decode() for figure in self.figures)
        pictures = [f"data:image/png;base64,{image}" for image in images]
        page = report_page(self.scene, self.fit, self.summary, self.parts, pictures)
        if suffix == ".html":
            return page.encode()
        buffer = QBuffer()
        buffer.open(QBuffer.OpenModeFlag.WriteOnly)
        pdf = QPdfWriter(buffer)
        pdf.setPageSize(QPageSize(QPageSize.PageSizeId.A4))
        pdf.setTitle(self.scene.report_title or self.scene.figure.title)
        pdf.setCreator("gpdesk")
        _print(paginated(page, pdf), pdf)
        return bytes(buffer.data().data())


def paginated(html: str, pdf: QPdfWriter) -> QTextDocument:
    """A heading near the foot of a page starts the next one. Qt has no such rule of its own."""
    document, inch = QTextDocument(), pdf.resolution()
    layout = document.documentLayout()
    layout.setPaintDevice(pdf)
    document.setHtml(html)
    frame = document.rootFrame().frameFormat()
    frame.setMargin(_MARGIN * QGuiApplication.primaryScreen().logicalDotsPerInch())
    document.rootFrame().setFrameFormat(frame)
    document.setPageSize(QSizeF(pdf.width(), pdf.height()))
    for block in map(document.findBlockByNumber, range(document.blockCount())):
        if (style := block.blockFormat()).headingLevel():
            above = layout.blockBoundingRect(block).bottom() % pdf.height()
            if pdf.height() - above < (_MARGIN + _UNDER_HEADING) * inch:
                style.setPageBreakPolicy(QTextFormat.PageBreakFlag.PageBreak_AlwaysBefore)
                QTextCursor(block).setBlockFormat(style)
                # Qt would lay out only a part again, and lose the text after it.
                document.markContentsDirty(0, document.characterCount())
    return document


def _print(document: QTextDocument, pdf: QPdfWriter) -> None:
    """Stands in for `QTextDocument.print_`, which numbers only pages that it lays out itself."""
    margin, context = _MARGIN * pdf.resolution(), QAbstractTextDocumentLayout.PaintContext()
    context.palette = QPalette(QColor("white"))  # The window's palette may be dark.
    with QPainter(pdf) as painter:
        for index in range(document.pageCount()):
            if index:
                pdf.newPage()
                painter.translate(0, -pdf.height())
            context.clip = page = QRectF(0, index * pdf.height(), pdf.width(), pdf.height())
            document.documentLayout().draw(painter, context)
            foot = page.adjusted(0, page.height() - margin, 0, 0)
            painter.drawText(foot, Qt.AlignmentFlag.AlignCenter, str(index + 1))
