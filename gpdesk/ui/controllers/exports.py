"""Exports figures, reports, tables and scripts, to files or to the clipboard.

Each writer and dialog is imported when it is first needed, which keeps the launch short.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import QByteArray, QMimeData, QObject
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QApplication, QWidget
from shiboken6 import isValid

from gpdesk.arrays import Indices
from gpdesk.files import atomic
from gpdesk.files.exports.suffixes import (
    ESRI_ASCII,
    FIGURE_FORMATS,
    GEOTIFF,
    REPORT_FORMATS,
    TABLE_FORMATS,
)
from gpdesk.scene.edits import models
from gpdesk.scene.figure_style import FigureStyle
from gpdesk.scene.frames.frame import Renderer
from gpdesk.scene.frames.ranges import ranges_of
from gpdesk.scene.ground import ground_of
from gpdesk.scene.scene import Scene
from gpdesk.table.table import Table
from gpdesk.ui.controllers import places
from gpdesk.ui.controllers.documents import Documents
from gpdesk.ui.controllers.fits import FitState
from gpdesk.ui.controllers.foreground import ForegroundTask
from gpdesk.ui.controllers.frames import other_fits
from gpdesk.ui.controllers.services import Services
from gpdesk.ui.controllers.worker import Worker
from gpdesk.ui.dialogs.report import ReportDialog

if TYPE_CHECKING:
    from gpdesk.drawing.figure import Figure, Printable
    from gpdesk.drawing.report import Report
    from gpdesk.ui.dialogs.figure.dialog import FigureDialog
    from gpdesk.ui.widgets.chart import ScatterChart

_CONFIRMATION_MS = 4000
_CELL_BYTES = 27  # enough for any number or date, with its tab


class Exports(QObject):
    """Asks where to write, and writes in the background, one export at a time."""

    def __init__(self, window: QWidget, services: Services, documents: Documents) -> None:
        super().__init__(window)
        self._window, self._documents, self._status = window, documents, services.status
        self._fits, self._frames, self._notices = services.fits, services.frames, services.notices
        self._workspace = services.workspace
        self.task = ForegroundTask(self._status, self._notices, must_finish=True)
        self._previews = Worker(self)
        self._offer: QMimeData | None = None  # what we last put on the clipboard

    def figure(self) -> None:
        from gpdesk.ui.dialogs.figure.dialog import FigureDialog

        frame, view = self._frames.frame, self._frames.view
        in_window = ranges_of(frame, view) if frame and view else {}
        dialog = FigureDialog(self._window, self._scene, in_window, self._frames.fits.leader)
        dialog.drafted.connect(partial(self._preview, dialog, Renderer()))
        dialog.finished.connect(self._previews.cancel)
        self._previews.failed.connect(dialog.problem.setText)
        dialog.styled.connect(self._keep_style)
        dialog.exporting.connect(self._save_figure)
        dialog.copying.connect(self.copy_figure)
        self._frames.framed.connect(dialog.refresh)  # Training may still be under way.
        dialog.open()
        dialog.refresh()

    def copy_figure(self) -> None:
        self._with_figure(lambda figure: self._copied(figure.image(), "the figure"))

    def chart(self, chart: "ScatterChart", what: str) -> None:
        from gpdesk.drawing.figure import ChartFigure

        style, scatter = replace(self._scene.figure, title=""), chart.scatter
        if scatter and (path := self._ask("Export chart", what, FIGURE_FORMATS)):
            self._encode(path, ChartFigure(style.page, style, scatter))

    def report(self) -> None:
        from gpdesk.drawing.report import NOTHING_TO_REPORT

        scene = self._workspace.scene
        stopped = (
            result and not result.finished and (scene.mode == "trained" or own.model.automatic)
            for own, result in zip(scene.responses, self._fits.results, strict=True)
        )
        if self._scene.mode == "prior" or not len(self._scene.table):
            self._notices.say("edit", NOTHING_TO_REPORT)
        elif self._fits.busy or any(stopped):
            self._notices.say("edit", "A report has to wait until training has finished.")
        else:
            dialog = ReportDialog(self._window, self._workspace)
            dialog.accepted.connect(self._save_report)
            dialog.open()

    def _save_report(self) -> None:
        from gpdesk.drawing.report import Report

        if path := self._ask("Export report", "report", REPORT_FORMATS):
            recipes = [request.recipe for request in self._fits.requests]
            work = partial(
                Report.of, self._scene, recipes, self._fits.fitted, planning=self._frames.planning
            )
            self.task.run("Drawing", work, partial(self._encode, path))

    def raster(self) -> None:
        from gpdesk.ui.dialogs.raster import RasterDialog

        if self._fits.busy:
            self._notices.say("edit", "A raster has to wait until training has finished.")
        elif ground := ground_of(self._workspace.scene):
            dialog = RasterDialog(self._window, self._workspace, ground)
            dialog.accepted.connect(self._save_raster)
            dialog.open()

    def _save_raster(self) -> None:
        from gpdesk.files.exports.rasters import save_raster
        from gpdesk.scene.raster import Raster

        scene, recipe = self._workspace.scene, self._fits.recipe

        def work(path: Path) -> None:
            save_raster(path, Raster.of(scene), self._fits.fitted(recipe), self.task.report)

        kinds = ESRI_ASCII if scene.survey.ascii_layer else GEOTIFF
        if path := self._ask("Export raster", "map", kinds):
            self._write(path, partial(work, path))

    def run_sheet(self) -> None:
        from gpdesk.drawing.report import run_sheet

        if path := self._ask("Export run sheet", "runs", {".pdf": REPORT_FORMATS[".pdf"]}):
            sheet = run_sheet(self._workspace.scene, Path(self._documents.name).stem)
            self._write(path, partial(atomic.write, path, sheet))

    def script(self) -> None:
        from gpdesk.files.exports.script import save_script

        if path := self._ask("Export script", "fit", {".py": "Python script"}):
            untrained = FitState.TRAINING, FitState.FAILED  # The script then trains afresh.
            shown = (None if r.state in untrained else r.recipe.model for r in self._fits.requests)
            self._write(path, partial(save_script, path, self._scene, *shown))

    def data(self) -> None:
        from gpdesk.scene.answers.responses import with_row_states

        self.table(with_row_states(self._workspace.scene), "data")

    def table(self, table: Table, what: str, origin: Path | None = None) -> None:
        """`origin` is a file that the table was made from, which must not be overwritten."""
        from gpdesk.files.exports.tables_out import save_table

        if path := self._ask(f"Export {what}", what, TABLE_FORMATS, origin):
            self._write(path, partial(save_table, path, table, self.task.report))

    def copy_table(self, table: Table, what: str) -> None:
        from gpdesk.files.exports.table_text import csv_pieces

        def work() -> QByteArray:
            """Build the text in pieces, since Qt holds the GIL while it converts a long one."""
            text = QByteArray()
            text.reserve(_CELL_BYTES * len(table) * len(table.columns))
            for piece in csv_pieces(table, "\t", self.task.report):
                text.append(piece.encode())
            return text

        self.task.run("Copying", work, partial(self._copied, what=what))

    def leave_clipboard(self) -> None:
        """Replace our QMimeData by plain text, or Qt would crash freeing it after Python exits."""
        if self._offer and isValid(self._offer):
            QApplication.clipboard().setText(self._offer.text())

    def copy_rows(self, rows: Indices) -> None:
        """Copy these rows of the data or, if none are given, all rows."""
        table = self._scene.table
        others = np.setdiff1d(np.arange(len(table)), rows, assume_unique=True)
        self.copy_table(table.without(others) if len(rows) else table, "the rows")

    @property
    def _scene(self) -> Scene:
        """The scene to export. Outside Trained mode, it has only the leading model."""
        scene = self._frames.scene
        return scene if scene.mode == "trained" else models.by_hand(scene, self._fits.leader)

    def _preview(
        self, dialog: "FigureDialog", renderer: Renderer, style: FigureStyle | None
    ) -> None:
        if style:
            self._previews.submit(self._figure_work(renderer, style), dialog.show_figure)
        else:
            self._previews.cancel()

    def _keep_style(self, style: FigureStyle) -> None:
        self._workspace.edit("Style the figure", replace, figure=style)

    def _figure_work(self, renderer: Renderer, style: FigureStyle) -> Callable[[], "Figure"]:
        from gpdesk.drawing.figure import Figure

        scene = replace(self._scene, figure=style)
        recipe, frame = self._fits.recipe, self._frames.frame
        requests = self._fits.requests

        def work() -> Figure:
            if frame and frame.fit:
                renderer.adopt(frame.recipe, frame.fit)
            renderer.others = other_fits(requests)
            return Figure.of(scene, recipe, style.page, renderer)

        return work

    def _with_figure(self, done: Callable[["Figure"], None]) -> None:
        self.task.run("Drawing", self._figure_work(Renderer(), self._scene.figure), done)

    def _save_figure(self) -> None:
        if path := self._ask("Export figure", "figure", FIGURE_FORMATS):
            self._with_figure(partial(self._encode, path))

    def _encode(self, path: Path, drawing: "Printable | Report") -> None:
        self._write(path, partial(atomic.write, path, drawing.encoded(path.suffix.lower())))

    def _ask(
        self, title: str, what: str, kinds: dict[str, str], origin: Path | None = None
    ) -> Path | None:
        """Ask where to export, and refuse a path that would replace an open file."""
        name = f"{Path(self._documents.name).stem}-{what}{next(iter(kinds))}"
        path = places.to_save(self._window, title, name, kinds)
        refused = path and self._documents.refuses(path, self._documents.path, origin)
        return None if refused else path

    def _write(self, path: Path, work: Callable[[], None]) -> None:
        self.task.run("Writing", work, lambda _: self._confirm(f"Wrote {path.name}"))

    def _copied(self, content: QByteArray | QImage, what: str) -> None:
        if isinstance(content, QByteArray):
            self._offer = QMimeData()
            self._offer.setData("text/plain", content)
            QApplication.clipboard().setMimeData(self._offer)
        else:
            QApplication.clipboard().setImage(content)
        self._confirm(f"Copied {what}")

    def _confirm(self, text: str) -> None:
        self._status.showMessage(text, _CONFIRMATION_MS)
