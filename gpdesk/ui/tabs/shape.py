"""The slope of the curve, the area under it and its peak, over a chosen range.

With groups, a table of these takes the place of the slope's chart.
"""

from dataclasses import dataclass, replace

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QFormLayout, QLineEdit, QWidget

from gpdesk.analysis import features
from gpdesk.drawing import strokes
from gpdesk.drawing.curves import paint_bands, paint_estimate
from gpdesk.drawing.plot import Axes
from gpdesk.drawing.theme import LIGHT, Theme
from gpdesk.errors import InputError
from gpdesk.gp.fit import Fit
from gpdesk.scene.answers.groups import GroupFeatures, group_features, x_and_category
from gpdesk.scene.answers.shape import WHOLE, end_text, shape_sentences, unit_of_slope
from gpdesk.scene.frames.curve import Curve, traced
from gpdesk.scene.frames.envelope import Grid, detail_of
from gpdesk.scene.frames.frame import Frame
from gpdesk.scene.requests import Span
from gpdesk.scene.scene import Display, Scene
from gpdesk.scene.view import View, padded
from gpdesk.table.cells import Cells
from gpdesk.table.table import Column
from gpdesk.ui.controllers.analysis_runner import AnalysisRunner
from gpdesk.ui.controllers.exports import Exports
from gpdesk.ui.controllers.frames import Frames
from gpdesk.ui.controllers.workspace import Workspace
from gpdesk.ui.tabs.table_buttons import TableButtons
from gpdesk.ui.widgets.choice import Choice
from gpdesk.ui.widgets.keyboard import SharedUndo
from gpdesk.ui.widgets.layouts import SLIM, digits, hbox, panel, scroll_area, vbox
from gpdesk.ui.widgets.looks import configured, plain_label, selectable_label
from gpdesk.ui.widgets.stage import Stage
from gpdesk.ui.widgets.table_model import TableModel, fit_columns, table_view

_COLUMNS = range(400, 1000)  # how many points the slope may be computed at
_SMOOTH_PART = "The slope is that of the smooth part of the curve, without its jumps and jitter."


@dataclass(frozen=True, eq=False)
class Slope:
    """The curve's derivative with its band, ready to be painted."""

    along: Column
    unit: str
    curve: Curve
    view: View
    theme: Theme = LIGHT

    def paint(self, painter: QPainter, view: View) -> None:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        for paint in paint_bands, paint_estimate:
            paint(painter, view, self.theme, self.curve, self.theme.main)
        zero = strokes.pen(self.theme.muted, 1, dashed=True)
        strokes.line(painter, np.array([0.0, view.width]), view.down(np.zeros(2)), zero)


class _FeaturesModel(TableModel):
    found: GroupFeatures

    def text(self, row: int, column: int) -> str | None:
        return self.found.texts[column][row] if column in self.found.texts else None


class ShapeTab(QWidget):
    def __init__(self, workspace: Workspace, frames: Frames, exports: Exports) -> None:
        super().__init__()
        self._workspace = workspace
        self._hinted: object = None  # the data whose ends the fields show
        self.slope: Slope | None = None
        self._axes = Axes()
        self._chart = Stage("Slope of the curve", self._axes)
        self._chart.restyled.connect(lambda: self._show_slope(self.slope))
        self.no_slope = configured(plain_label(wrap=True), alignment=Qt.AlignmentFlag.AlignCenter)
        self.first = configured(QLineEdit(), accessibleName="From")
        self.last = configured(QLineEdit(), accessibleName="To")
        self._units = plain_label(), plain_label()
        kinds = {False: "the highest point", True: "the lowest point"}
        self.kind = Choice("Find", "Whether to look for a peak or a dip.", kinds, self._keep)
        self.text = configured(selectable_label(), alignment=Qt.AlignmentFlag.AlignTop)
        self._model = model = _FeaturesModel(self)
        self.view = table_view(model, "Area, peak and slope of each group")
        self.view.verticalHeader().hide()
        self._buttons = TableButtons(exports, "groups")
        form = QFormLayout()
        ends = self.first, self._units[0], plain_label("to"), self.last, self._units[1]
        form.addRow("From", hbox(*ends))
        form.addRow("Find", self.kind)
        answer = configured(scroll_area(self.text), focusPolicy=Qt.FocusPolicy.NoFocus)
        self._side = panel(vbox(form, (answer, 1), self._buttons), margins=(6, 4, 0, 0))
        self._slope_part = panel(hbox(self._chart, self.no_slope))
        self.setLayout(hbox((self._slope_part, 1), (self.view, 1), self._side, margins=SLIM))
        self._slopes = AnalysisRunner(self, frames, _slope, predicts=True)
        self._features = AnalysisRunner(self, frames, _features, predicts=True)
        self._slopes.answered.connect(self._show_slope)
        self._slopes.failed.connect(self._explain)
        self._features.answered.connect(self._show_features)
        self._features.failed.connect(self._show_features)
        for end in self.first, self.last:
            end.editingFinished.connect(self._keep)
            SharedUndo(end)
        workspace.changed.connect(self._show)
        frames.framed.connect(lambda frame: None if frame else self._explain(""))
        frames.settling.connect(lambda: self._hint(frames.settled))
        self._explain("")
        self._hint(frames.settled)
        self._show(workspace.scene)

    def _keep(self, _changed: object = None) -> None:
        span = Span(self.first.text().strip(), self.last.text().strip(), self.kind.value)
        for end in self.first, self.last:
            end.setModified(False)
        if span != (self._workspace.scene.span or WHOLE):
            self._workspace.edit("Change range", replace, span=span)

    def _show(self, scene: Scene) -> None:
        span = scene.span or WHOLE
        for end, text in (self.first, span.first), (self.last, span.last):
            if not end.isModified() and end.text() != text:
                end.setText(text)
        self.kind.show_value(span.dip)
        for label in self._units:
            label.setText(x_and_category(scene.measurements)[0].unit)
        self._slope_part.setVisible(not scene.grouped)
        self.view.setVisible(scene.grouped)
        self._buttons.setVisible(scene.grouped)
        self._side.setFixedWidth(digits(self, 32 if scene.grouped else 50))
        self._slopes.ask(replace(span, dip=False))
        self._features.ask(span)

    def _show_features(self, answer: GroupFeatures | str | None) -> None:
        self._model.clear()
        self._buttons.offer(answer.table if isinstance(answer, GroupFeatures) else None)
        if isinstance(answer, GroupFeatures):
            self._model.found = answer
            self._model.show(answer.shown)
            fit_columns(self.view)
            answer = answer.remark
        self.text.setText(answer or "Working…")

    def _hint(self, frame: Frame | None) -> None:
        """An empty field stands for that end of the data, which it shows in grey."""
        if frame and frame.fit and frame.fit.data is not self._hinted:
            self._hinted = frame.fit.data
            data, j = frame.fit.data, frame.fit.data.along
            x = frame.recipe.measurements.inputs[j]
            ends = (data.x[:, j].min(), data.x[:, j].max()) if len(data) else ()
            hints = [end_text(end, x, data.span[j]) for end in ends] or ["", ""]
            for field, hint in zip((self.first, self.last), hints, strict=True):
                field.setPlaceholderText(hint)

    def _explain(self, reason: str) -> None:
        self.slope = None
        self.no_slope.setText(reason)
        self.no_slope.show()
        self._chart.hide()

    def _show_slope(self, slope: Slope | None) -> None:
        if slope is None:
            return
        theme, x = self._chart.theme, slope.along
        self.slope = replace(slope, theme=theme)
        self._axes.label_axes(x, Column("slope", Cells.of([]), slope.unit), theme)
        self._axes.look_at(slope.view)
        self._axes.show_painting(self.slope)
        self.no_slope.hide()
        self._chart.show()


def _slope(frame: Frame, fit: Fit, span: Span) -> Slope | None:
    if fit.data.levels:
        return None
    along = frame.recipe.measurements.x
    if fit.model.automatic and not fit.has_slope:
        raise InputError("This curve is too jagged to have a slope.")  # It names no kernel.
    ends = features.span(fit, *span.ends(along))
    log = bool(fit.model.log_inputs) and ends[0] > 0
    left, right = np.log10(ends) if log else ends
    grid = Grid.between(left, right, log, detail_of(fit, 0, log), _COLUMNS)
    slope = fit.slope(grid.places)
    view = View(left, right, *padded(np.array(slope.interval(frame.level)), 0.05), log_x=log)
    unit = unit_of_slope(along, frame.recipe.measurements.y)
    return Slope(along, unit, traced(grid, slope, Display(frame.level)), view)


def _features(frame: Frame, fit: Fit, span: Span) -> GroupFeatures | str:
    if fit.data.group_input is not None:
        return group_features(fit, frame.recipe.measurements, span, frame.level)
    sentences = shape_sentences(fit, frame.recipe.measurements, span, frame.level)
    smoothed = any(
        m.model.training == "series" and m.model.kernel.why_no_slope for m in fit.singles
    )
    return "\n".join([*sentences, *[_SMOOTH_PART] * smoothed])
