"""The Shape tab: the slope of the curve, the area under it and its peak, over a chosen range."""

from dataclasses import astuple, dataclass, replace

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QFormLayout, QLineEdit, QWidget

from gpdesk.analysis import features
from gpdesk.analysis.features import Estimate
from gpdesk.drawing import strokes
from gpdesk.drawing.picture import Picture
from gpdesk.drawing.plot import Axes
from gpdesk.drawing.theme import LIGHT, Theme
from gpdesk.gp.fit import Fit
from gpdesk.scene.frames.curve import Curve, traced
from gpdesk.scene.frames.envelope import Grid, detail_of
from gpdesk.scene.frames.frame import Frame
from gpdesk.scene.inputs import asked_logs
from gpdesk.scene.requests import Span
from gpdesk.scene.scene import Display
from gpdesk.scene.view import View, padded
from gpdesk.table import wording
from gpdesk.table.cells import Cells
from gpdesk.table.table import Column
from gpdesk.ui.controllers.analysis_runner import AnalysisRunner
from gpdesk.ui.controllers.frames import Frames
from gpdesk.ui.widgets.choice import Choice
from gpdesk.ui.widgets.layouts import hbox, panel
from gpdesk.ui.widgets.looks import configured, plain_label, selectable_label
from gpdesk.ui.widgets.stage import Stage

_COLUMNS = range(400, 1000)  # how many points the slope may be computed at


@dataclass(frozen=True, eq=False)
class Slope:
    """The curve's derivative with its band, ready to be painted."""

    along: Column
    curve: Curve
    view: View
    theme: Theme = LIGHT

    def paint(self, painter: QPainter, view: View) -> None:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        Picture(self.theme).paint_curve(painter, view, self.curve, self.theme.main)
        zero = strokes.pen(self.theme.muted, 1, dashed=True)
        strokes.line(painter, np.array([0.0, view.width]), view.down(np.zeros(2)), zero)


class ShapeTab(QWidget):
    def __init__(self, frames: Frames) -> None:
        super().__init__()
        self.slope: Slope | None = None
        self._axes = Axes(pg.GraphicsWidget())
        self._axes.header.setFixedHeight(0)
        self._chart = Stage("Slope of the curve", self._axes)
        self._chart.restyled.connect(lambda: self._show_slope(self.slope))
        self.no_slope = configured(plain_label(wrap=True), alignment=Qt.AlignmentFlag.AlignCenter)
        self.first = configured(QLineEdit(), placeholderText="the first x", accessibleName="From")
        self.last = configured(QLineEdit(), placeholderText="the last x", accessibleName="To")
        kinds = {False: "the highest point", True: "the lowest point"}
        self.kind = Choice("Peak", "Which extreme to look for.", kinds, self._ask)
        self.text = selectable_label()
        form = QFormLayout()
        for label, field in ("From", self.first), ("To", self.last), ("Peak", self.kind):
            form.addRow(label, field)
        form.addRow(self.text)
        self.setLayout(hbox((self._chart, 1), (self.no_slope, 1), panel(form, width=42)))
        self._slopes = AnalysisRunner(self, frames, _slope)
        self._features = AnalysisRunner(self, frames, _features)
        self._slopes.answered.connect(self._show_slope)
        self._slopes.failed.connect(self._explain)
        self._features.answered.connect(lambda text: self.text.setText(text or ""))
        self._features.failed.connect(self.text.setText)
        for end in self.first, self.last:
            end.editingFinished.connect(self._ask)
        frames.framed.connect(lambda frame: None if frame else self._forget())
        self._forget()

    def _forget(self) -> None:
        """Clear the range and the slope, since they belong to the previous document."""
        self.first.clear()
        self.last.clear()
        self._explain("")
        self._ask()

    def _ask(self, _changed: object = None) -> None:
        ends = self.first.text(), self.last.text()
        self._slopes.ask(Span(*ends))
        self._features.ask(Span(*ends, self.kind.value))

    def _explain(self, reason: str) -> None:
        self.slope = None
        self.no_slope.setText(reason)
        self.no_slope.show()
        self._chart.hide()

    def _show_slope(self, slope: Slope | None) -> None:
        if slope is None:
            return
        theme, x = self._chart.theme, slope.along
        self.slope, per = replace(slope, theme=theme), "day" if x.kind == "date" else x.unit
        title = f"slope per {per}" if per else "slope"
        self._axes.label_axes(x, Column(title, Cells.of([])), theme)
        self._axes.look_at(slope.view)
        self._axes.show_painting(self.slope)
        self.no_slope.hide()
        self._chart.show()


def _slope(frame: Frame, fit: Fit, span: Span) -> Slope:
    along = frame.subject.measurements.x
    ends = features.span(fit, *span.ends(along))
    log = bool(asked_logs(fit.model)) and ends[0] > 0
    left, right = np.log10(ends) if log else ends
    grid = Grid.between(left, right, log, detail_of(fit, 0, log), _COLUMNS)
    slope = fit.slope(grid.places)
    view = View(left, right, *padded(np.array(slope.interval(frame.level)), 0.05), log_x=log)
    return Slope(along, traced(grid, slope, Display(frame.level)), view)


def _features(frame: Frame, fit: Fit, span: Span) -> str:
    x, y = frame.subject.measurements.x, frame.subject.measurements.y
    found = features.features(fit, *span.ends(x), frame.level, dip=span.dip)

    def written(estimate: Estimate, column: Column) -> str:
        step = max(estimate.high - estimate.low, 1e-9 * abs(estimate.value)) / 20
        value, low, high = (wording.position(v, column, step) for v in astuple(estimate))
        return f"{value}  ({low} to {high})"

    name = "Dip" if span.dip else "Peak"
    lines = [
        f"Area{', with x in days' * (x.kind == 'date')}: {written(found.area, y)}",
        f"{name} at: {written(found.position, x)}",
        f"{name} height: {written(found.height, y)}",
        f"Intervals and the slope's band are {wording.percent(frame.level)}.",
    ]
    return "\n".join(lines + [f"The {name.lower()} is at an end of the range."] * found.at_edge)
