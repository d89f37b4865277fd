"""A report in one file, HTML or PDF, with its figures inside it."""

from base64 import b64encode
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from html import escape

import numpy as np
from PySide6.QtCore import QBuffer, QRectF, QSizeF, Qt
from PySide6.QtGui import (
    QAbstractTextDocumentLayout,
    QColor,
    QGuiApplication,
    QPageLayout,
    QPageSize,
    QPainter,
    QPalette,
    QPdfWriter,
    QTextCursor,
    QTextDocument,
    QTextFormat,
)

from gpdesk.drawing.figure import ChartFigure, Figure, Page, Printable
from gpdesk.errors import InputError
from gpdesk.files.exports.report import Chapter, report_page, title_of
from gpdesk.gp.fit import Fit
from gpdesk.scene.answers.groups import MOST_COMPARED
from gpdesk.scene.answers.next_runs import Campaign
from gpdesk.scene.answers.plan_summary import PlanSummary, is_campaign, plan_summary
from gpdesk.scene.answers.summary import summary
from gpdesk.scene.edits.tables import with_display
from gpdesk.scene.figure_style import UNSTYLED
from gpdesk.scene.frames.frame import Renderer, fit_of
from gpdesk.scene.frames.groups import grouping_of
from gpdesk.scene.frames.parts import decomposed
from gpdesk.scene.scene import Recipe, Scene
from gpdesk.table import wording

NOTHING_TO_REPORT = "A report needs a fit to some points, in Manual or Trained."
_PAGE, _CHART_PAGE = Page(170, 105, dpi=220), Page(170, 65, dpi=220)
_STRIP_MM, _TALLEST_MM = 30, 150  # the height of each part's plot, and the most for all together
_MARGIN, _UNDER_HEADING = 0.78, 0.7  # inches: around a page, and for four lines of text
_UPRIGHT_COLUMNS = 6  # A run sheet with more columns is printed across the page.


@dataclass(frozen=True)
class Report:
    """A report to export. `of` may run in any thread, but `encoded` needs the GUI thread."""

    scene: Scene
    chapters: tuple[Chapter, ...]
    figures: tuple[tuple[Printable, ...], ...]  # for each chapter, as `report_page` takes them
    remark: str  # on the responses that have no chapter
    plan: PlanSummary | None

    @classmethod
    def of(
        cls,
        scene: Scene,
        recipes: Sequence[Recipe],
        fitted: Callable[[Recipe], Fit] = fit_of,
        *,
        planning: bool = False,
    ) -> "Report":
        """Each response has a recipe. One that cannot be fitted is named, unless none can be.

        With `planning`, the next runs are included even if the plan has only its defaults.
        """
        found, problems = [], []
        for each, recipe in zip(scene.each, recipes, strict=True):
            alone = each.alone
            if each.shown != scene.shown and scene.calibration and scene.calibration.readings:
                alone = replace(alone, calibration=None)  # Readings are of one response.
            try:
                found.append(_chapter(alone, recipe, fitted(recipe)))
            except InputError as error:
                if len(recipes) == 1:
                    raise
                problems.append(f"“{each.measurements.y.name}” is left out. {error}")
        if not found:
            raise InputError(problems[0])
        chapters, figures = zip(*found, strict=True)
        plan = None
        if planning or is_campaign(scene):
            with suppress(InputError):  # The remark names a response that cannot be fitted.
                plan = plan_summary(Campaign(scene, tuple(map(fitted, recipes))))
        return cls(scene, chapters, figures, " ".join(problems), plan)

    def encoded(self, suffix: str) -> bytes:
        pictures = [list(map(_address, own)) for own in self.figures]
        page = report_page(self.scene, self.chapters, pictures, self.remark, self.plan)
        return page.encode() if suffix == ".html" else _pdf(page, title_of(self.scene))


def run_sheet(scene: Scene, title: str) -> bytes:
    """A PDF of the pending runs, with empty boxes for their results."""
    columns = [scene.table.columns[i] for i in sorted(scene.columns_in_use)]
    rows = np.flatnonzero(
        np.any([each.measurements.pending for each in scene.each], axis=0)
    ).tolist()
    head = "".join(f"<th>{escape(text)}</th>" for text in ("row", *(c.label for c in columns)))
    lines = ([str(row + 1), *(wording.cell(c.cells[row], c, 10) for c in columns)] for row in rows)
    body = "".join(f"<tr><td>{'</td><td>'.join(map(escape, line))}</td></tr>" for line in lines)
    page = (
        f'<h2>{escape(title)}</h2><table width="100%" border="1" cellspacing="0" cellpadding="7">'
        f"<thead><tr>{head}</tr></thead>{body}</table>"
    )
    return _pdf(page, title, wide=len(columns) > _UPRIGHT_COLUMNS)


def _pdf(html: str, title: str, *, wide: bool = False) -> bytes:
    buffer = QBuffer()
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    pdf = QPdfWriter(buffer)
    pdf.setPageSize(QPageSize(QPageSize.PageSizeId.A4))
    if wide:
        pdf.setPageOrientation(QPageLayout.Orientation.Landscape)
    pdf.setTitle(title)
    pdf.setCreator("gpdesk")
    _print(paginated(html, pdf), pdf)
    return bytes(buffer.data().data())


def _chapter(scene: Scene, recipe: Recipe, fit: Fit) -> tuple[Chapter, tuple[Printable, ...]]:
    if not len(fit.data):
        raise InputError(NOTHING_TO_REPORT)
    if (grouping := grouping_of(scene)) and not grouping.wells:  # A plate is one picture.
        kept = set(grouping.shown[:MOST_COMPARED])
        hidden = tuple(group.label for group in grouping.groups if group not in kept)
        scene = with_display(scene, hidden_groups=hidden)
    renderer = Renderer()
    renderer.adopt(recipe, fit)
    untitled = replace(scene, figure=replace(scene.figure, title=""))  # The report has a title.
    figure = Figure.of(untitled, recipe, _PAGE, renderer)
    parts = decomposed(figure.frame, fit)
    height = min(_STRIP_MM * len(parts.frame.slices), _TALLEST_MM)
    page = Page(_PAGE.width, max(height, 40), dpi=_PAGE.dpi)
    found = summary(scene, figure.frame, fit)
    of_parts = replace(figure, frame=parts.frame, page=page, style=UNSTYLED)
    charts = (ChartFigure(_CHART_PAGE, untitled.figure, each) for each in found.charts.values())
    return Chapter(scene, fit, found, parts.sentences), (figure, of_parts, *charts)


def _address(figure: Printable) -> str:
    return f"data:image/png;base64,{b64encode(figure.encoded('.png')).decode()}"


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
