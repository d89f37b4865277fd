"""A report in one file, HTML or PDF, with its figures inside it."""

from base64 import b64encode
from dataclasses import dataclass, replace

from PySide6.QtCore import QBuffer
from PySide6.QtGui import QPageSize, QPdfWriter, QTextDocument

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
        buffer, document = QBuffer(), QTextDocument()
        buffer.open(QBuffer.OpenModeFlag.WriteOnly)
        pdf = QPdfWriter(buffer)
        pdf.setPageSize(QPageSize(QPageSize.PageSizeId.A4))
        pdf.setTitle(self.scene.report_title or self.scene.figure.title)
        pdf.setCreator("gpdesk")
        document.setHtml(page)
        document.print_(pdf)
        return bytes(buffer.data().data())
