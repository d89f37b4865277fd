"""The Check tab: a verdict with remedies, and each point as predicted from the others."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QBoxLayout, QWidget

from gpdesk.analysis.checks.check import Check, Finding
from gpdesk.analysis.checks.reliability import Reliability
from gpdesk.analysis.checks.scores import holds
from gpdesk.arrays import Array
from gpdesk.drawing.theme import translucent
from gpdesk.gp.prediction import deviations
from gpdesk.scene.ground import Ground, ground_of
from gpdesk.scene.view import column_across, input_across
from gpdesk.table import wording
from gpdesk.ui.controllers.checker import Checked, Checker, tone_of
from gpdesk.ui.controllers.verdicts import Verdict
from gpdesk.ui.controllers.workspace import Workspace
from gpdesk.ui.widgets.chart import Chart
from gpdesk.ui.widgets.layouts import FLUSH, SLIM, STRETCH, hbox, panel, scroll_area, vbox
from gpdesk.ui.widgets.looks import literal, plain_label, push_button
from gpdesk.ui.widgets.notices import Tone, ToneMark

_NOTHING = "Once there is a fit to some points, in Manual or Trained, it is checked here."
_KEY = "Orange points lie outside the {} band. Click a point to select its row."
_DRAWN = (
    "A count or a limit allows a range of misses, and one is drawn at random. If the model is "
    "right, {} of the points lie between the dashed lines. Click a point to select its row."
)


class CheckTab(QWidget):
    def __init__(self, workspace: Workspace, checker: Checker) -> None:
        super().__init__()
        self._workspace, self._checker = workspace, checker
        self._shown: object = ()
        self._listed: object = ()
        self.text = scroll_area(QWidget())
        self.agreement = _Scatter("Predicted against measured", [45])
        self.residuals = _Scatter("Errors of the predictions", [0, 0])
        self.calibration = _Calibration()
        self.map = _MissMap()
        charts = (self.agreement, 3), (self.calibration, 3), (self.residuals, 4), (self.map, 4)
        self.setLayout(hbox((self.text, 7), *charts, margins=SLIM))
        for chart in self.agreement, self.residuals, self.map:
            chart.tighten()
            chart.points.sigClicked.connect(self._select)
        checker.changed.connect(self._show)
        checker.verdicts.changed.connect(self._show)
        self.residuals.restyled.connect(self._show)

    def showEvent(self, _event: QShowEvent) -> None:
        self._show()

    def _show(self) -> None:
        if not self.isVisible():
            return
        checked, scene = self._checker.checked, self._workspace.scene
        several = len(scene.responses) > 1 and scene.mode != "prior"
        verdicts = self._checker.verdicts.of(scene) if several else ()
        names = [scene.table.columns[y].name for y in scene.results]
        listed = checked, several and (verdicts, names, scene.shown)
        if listed != self._listed:
            self._listed = listed
            self._write(checked, list(zip(names, verdicts, strict=False)))
        if (checked, self.residuals.theme) == self._shown:
            return
        self._shown = checked, self.residuals.theme
        scored, binned = (
            bool(checked and checked.check.scores),
            checked and checked.check.calibration,
        )
        self.agreement.setVisible(scored and not binned)
        self.calibration.setVisible(bool(binned))
        ground = (
            ground_of(scene) if checked and checked.measurements == scene.measurements else None
        )
        self.residuals.setVisible(scored and not ground)
        self.map.setVisible(scored and bool(ground))
        if checked and scored and ground:
            self.map.show_misses(checked, ground)
        if checked and binned:
            self.calibration.show_bins(binned, checked, scene.display.level)
        if checked and checked.check.scores:
            self._plot(checked)

    def _write(self, checked: Checked | None, verdicts: list[tuple[str, Verdict]]) -> None:
        page = panel(column := vbox(spacing=4), margins=(0, 4, 8, 0))
        shown = self._workspace.scene.shown
        for index, (name, verdict) in enumerate(verdicts):
            line = _line(verdict.tone, f"{name}: {verdict.sentence}")
            button = push_button("Show", partial(self._workspace.show_response, index))
            button.setAccessibleName(f"Show {name}")
            button.setEnabled(index != shown)
            line.addWidget(button, 0, Qt.AlignmentFlag.AlignTop)
            column.addLayout(line)
        if verdicts:
            column.addSpacing(6)
            column.addWidget(plain_label(f"{verdicts[shown][0]} in detail", wrap=True, bold=True))
        if checked:
            self._list(checked.check, column)
        else:
            column.addWidget(plain_label(_NOTHING, wrap=True))
        column.addStretch()
        if old := self.text.takeWidget():
            old.deleteLater()  # One of its buttons may still be handling a click.
        self.text.setWidget(page)
        self.text.setMinimumWidth(page.minimumSizeHint().width())  # so that no button is cut off

    def _list(self, check: Check, column: QBoxLayout) -> None:
        """The verdict comes first, and may be one of the findings."""
        if all(finding.sentence != check.verdict for finding in check.findings):
            column.addLayout(_line("sound" if check.sound else "warning", check.verdict, bold=True))
        for finding in sorted(check.findings, key=lambda each: each.sentence != check.verdict):
            buttons, bold = self._buttons(finding), finding.sentence == check.verdict
            column.addLayout(_line(tone_of(finding), finding.sentence, buttons, bold=bold))
        for sentence in check.summary:
            column.addWidget(plain_label(sentence, wrap=True))

    def _buttons(self, finding: Finding) -> list[QWidget]:
        remedies = self._checker.remedies(finding)
        return [push_button(literal(remedy.label), remedy.apply) for remedy in remedies]

    def _plot(self, checked: Checked) -> None:
        rows, measurements = checked.charted, checked.measurements
        j, x = input_across(measurements), column_across(measurements)
        z, reach = checked.check.residuals[rows], deviations(self._workspace.scene.display.level)
        measured, outside = checked.data.y[rows], np.abs(z) > reach
        if checked.check.calibration and outside.any():
            # A miss that was drawn at random may be large although the band holds the point.
            far = checked.check.left_out.part(rows[outside])
            band = far.interval(self._workspace.scene.display.level, observed=True)
            outside[outside] = ~holds(*band, measured[outside], far.censored)
        y, level = checked.measurements.y, wording.percent(self._workspace.scene.display.level)
        self.agreement.label(f"measured {y.label}", "predicted from the others")
        self.agreement.setToolTip(f"The closer to the line, the better. {_KEY.format(level)}")
        self.residuals.setToolTip(f"The dashed lines are the band's edges. {_KEY.format(level)}")
        if checked.check.calibration:
            self.residuals.setToolTip(_DRAWN.format(level))
        self.agreement.show_points(measured, checked.check.left_out.estimate[rows], outside)
        self.agreement.guides[0].setPos((measured.mean(), measured.mean()))
        several = (
            len(measurements.inputs) > 1 and not measurements.timeline
        ) or x.kind == "category"
        along = (checked.check.left_out.estimate if several else checked.data.x[:, j])[rows]
        dates, log = x.kind == "date" and not several, checked.log_x and not several
        title = f"predicted {y.label}" if several else x.label
        whole = x.whole and not several
        self.residuals.label(title, "miss, in usual misses", dates, log_x=log, whole=whole)
        self.residuals.show_points(np.log10(along) if log else along, z, outside)
        for guide, limit in zip(self.residuals.guides, (-reach, reach), strict=True):
            guide.setPos(limit)
        tallest = 1.1 * max(reach, float(np.abs(z).max()))
        self.residuals.plotItem.setYRange(-tallest, tallest, padding=0)

    def _select(self, _item: Any, points: Any, _event: Any) -> None:
        if self._checker.checked:
            self._checker.select(self._checker.checked.charted[[points[0].index()]])


def _line(
    tone: Tone, sentence: str, buttons: Sequence[QWidget] = (), *, bold: bool = False
) -> QBoxLayout:
    """A sentence after the icon of its tone, with any buttons under it."""
    words = vbox(plain_label(sentence, wrap=True, bold=bold), spacing=3)
    if buttons:
        words.addLayout(hbox(*buttons, STRETCH))
    line = hbox((words, 1), margins=FLUSH, spacing=6)
    line.insertWidget(0, ToneMark(tone), 0, Qt.AlignmentFlag.AlignTop)
    return line


class _Scatter(Chart):
    """A scatter plot with a dashed guide line at each of the given angles."""

    def __init__(self, name: str, angles: list[int]) -> None:
        super().__init__(name)
        self.points = pg.ScatterPlotItem(pen=None)
        self.guides = [pg.InfiniteLine(angle=angle) for angle in angles]
        for guide in self.guides:
            self.plotItem.addItem(guide, ignoreBounds=True)
        self.plotItem.addItem(self.points)

    def show_points(self, x: Array, y: Array, outside: np.ndarray) -> None:
        """Points outside the band are orange."""
        theme, few = self.theme, len(x) < 200
        size, alpha = (7, 0.9) if few else (4, 0.5)
        brushes = [pg.mkBrush(translucent(c, alpha)) for c in (theme.main, theme.manual)]
        self.points.setData(x, y, size=size, brush=[brushes[i] for i in outside.tolist()])
        for guide in self.guides:
            guide.setPen(pg.mkPen(theme.muted, style=Qt.PenStyle.DashLine))


class _MissMap(_Scatter):
    """Each point where it lies, with north up. Its colour and size show how it was missed."""

    def __init__(self) -> None:
        super().__init__("Map of the errors", [])
        self.setToolTip(
            "Orange points measured more than the others predicted, and blue points less. The "
            "larger the point, the larger the miss. Click a point to select its row."
        )

    def show_misses(self, checked: Checked, ground: Ground) -> None:
        rows, theme = checked.charted, self.theme
        z, places = checked.check.residuals[rows], ground.places(checked.data.x[rows])
        brushes = [pg.mkBrush(translucent(c, 0.7)) for c in (theme.main, theme.manual)]
        sizes = np.rint(2 + (3 if len(z) < 500 else 1) * np.minimum(np.abs(z), 4))
        self.points.setData(*places.T, size=sizes, brush=[brushes[i] for i in (z > 0).tolist()])
        east, north = (checked.measurements.inputs[j].label for j in ground.coordinates.pair)
        self.label(f"{east}    (orange: above its prediction)", north)
        self.plotItem.setAspectLocked(True, ground.aspect)


class _Calibration(_Scatter):
    """What happened against what was predicted, with a bar for each interval."""

    def __init__(self) -> None:
        super().__init__("Calibration", [45])
        self.bars = pg.PlotCurveItem(connect="pairs")
        self.bars.setZValue(-1)
        self.plotItem.addItem(self.bars)
        self.tighten()

    def show_bins(self, bins: Reliability, checked: Checked, level: float) -> None:
        low, high = bins.interval(level)
        x, pen = bins.predicted, pg.mkPen(self.theme.muted)
        self.show_points(x, bins.happened, (x < low) | (x > high))
        self.bars.setData(x.repeat(2), np.column_stack([low, high]).ravel(), pen=pen)
        top = 1 if bins.of_chances else max(x.max(), bins.happened.max()) * 1.3
        self.plotItem.setRange(xRange=(0, top), yRange=(0, top), padding=0.05)
        each = "Each dot pools points with like predictions, made while they were hidden."
        if checked.data.censored is not None:
            each = "Each dot is the share of hidden points that lie below a predicted quantile."
            self.label("predicted share below", "share that was")
        elif bins.of_chances:
            self.label("predicted chance", "share of yes")
        else:
            self.label("predicted rate", "average count")
        self.setToolTip(f"{each} If the model is right, {level:.0%} of the bars reach the line.")
