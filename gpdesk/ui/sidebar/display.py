"""The Display panel: which bands and samples are drawn, and which axes are logarithmic."""

from functools import partial
from html import escape

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QCheckBox, QFormLayout, QWidget

from gpdesk.gp.model import Model
from gpdesk.scene.axes import log_axes, modelled_logs
from gpdesk.scene.edits import axes, groups, tables
from gpdesk.scene.frames.frame import band_names
from gpdesk.scene.frames.groups import grouping_of, uncrowded
from gpdesk.scene.frames.maps import is_on_ground, pair_of
from gpdesk.scene.scene import MAX_SAMPLES, Scene, answers_of
from gpdesk.table import wording
from gpdesk.ui.controllers.workspace import Workspace
from gpdesk.ui.sidebar.map_rows import MapRows
from gpdesk.ui.widgets.choice import Choice, TickList
from gpdesk.ui.widgets.keyboard import SharedUndo
from gpdesk.ui.widgets.layouts import FLUSH, STRETCH, digits, hbox
from gpdesk.ui.widgets.looks import action_button, configured, literal, plain_label, spin_box

_ONE_SD, _TWO_SD, _THREE_SD = 0.6826894921370859, 0.9544997361036416, 0.9973002039367398
_LEVELS = {
    level: wording.percent(level)
    + {_ONE_SD: " (1 sd)", _TWO_SD: " (2 sd)", _THREE_SD: " (3 sd)"}.get(level, "")
    for level in (0.5, _ONE_SD, 0.8, 0.9, 0.95, _TWO_SD, 0.99, _THREE_SD)
}
# For each switch of the display: its label and its tooltip.
SWITCHES = {
    "function_band": ("the true curve", "Where the curve behind the scatter probably lies."),
    "observed_band": ("a new measurement", "Where a further point would probably fall."),
    "overlay_manual": ("Overlay the manual fit", "Compare the trained fit with your own values."),
    "animate": ("Animate", "Keep the curves moving. At every moment each is a possible one."),
}
_INPUT_TIP = (
    "Equal steps are equal ratios, on the axis and in the fit. A value of 0 stays in sight."
)
_Y_TIP = (
    "Equal steps are equal ratios on the axis, which hides 0 and below. The fit stays as it is."
)
_APART_TIP = "At present only one of the axis and the fit is on a log scale. A click sets both."
_NAMES_WIDTH = 19  # the room for the names beside two ticks, in widths of a digit


class DisplayPanel(QWidget):
    def __init__(self, workspace: Workspace, redraw: QAction) -> None:
        super().__init__()
        self._workspace = workspace
        tip = "The chance that a band holds the truth at any one place."
        self.level = Choice("Band level", tip, _LEVELS, partial(workspace.set_display, "level"))
        self.switches: dict[str, QCheckBox] = {}
        for field, (text, tip) in SWITCHES.items():
            self.switches[field] = configured(QCheckBox(text), toolTip=tip)
            self.switches[field].clicked.connect(partial(self._switch, field))
        self.samples = spin_box("Sample curves", 0, MAX_SAMPLES)
        self.samples.setToolTip("How many curves to draw that could each be the true one.")
        self.samples.valueChanged.connect(partial(workspace.set_display, "samples"))
        SharedUndo(self.samples)
        self.redraw = action_button(redraw)
        self.logs = LogTicks(workspace)
        choose = partial(workspace.edit, "Hide or show groups", groups.showing)
        self.groups = TickList("Groups shown", "The groups that are drawn. All are fitted.", choose)
        self._form = form = QFormLayout(self)
        form.setContentsMargins(*FLUSH)
        form.addRow("Log scale", self.logs)  # It can change the fit, so it precedes the heading.
        self._heading = heading = plain_label("Display", bold=True)
        form.addRow(heading)
        heading.setContentsMargins(0, 4, 0, 0)
        form.addRow("Groups", self.groups)
        form.addRow("Bands", self.level)
        self._bands = hbox(self.switches["function_band"], self.switches["observed_band"], STRETCH)
        self._curves = hbox((self.samples, 1), self.redraw)
        form.addRow(self._bands)
        self._possible = plain_label()
        form.addRow(self._possible, self._curves)
        form.addRow("", self.switches["animate"])
        self._map = MapRows(workspace, form)
        form.addRow(self.switches["overlay_manual"])
        workspace.changed.connect(self._show)
        workspace.rescaled.connect(lambda: self._show(workspace.scene))

    def _switch(self, field: str, _checked: bool = False) -> None:
        """Where many groups leave room for only one kind of band, the wider replaces the other."""
        on = self.switches[field].isChecked()
        scene = tables.with_display(self._workspace.scene, **{field: on})
        if field == "observed_band" and on and not uncrowded(scene).observed_band:
            scene = tables.with_display(scene, function_band=False)
        self._workspace.push("Change display", scene)

    def _show(self, scene: Scene) -> None:
        display, show_row = uncrowded(scene), self._form.setRowVisible
        show_row(self.groups, bool(grouping := grouping_of(scene)))
        if grouping:
            names = {group.code: group.name for group in grouping.groups}
            self.groups.offer(names, {group.code for group in grouping.shown})
        leader = self._workspace.leader
        bands = band_names(scene.measurements.subject, leader)
        for field, name in zip(("function_band", "observed_band"), bands, strict=True):
            self.switches[field].setText(literal(wording.shortened(name, 19)))
        own = {} if display.level in _LEVELS else {display.level: wording.percent(display.level)}
        self.level.offer(own | _LEVELS)
        self.level.show_value(display.level)
        for field, box in self.switches.items():
            box.setChecked(getattr(display, field))
        by_hand = scene.mode == "trained" and not scene.model.automatic
        show_row(self.switches["overlay_manual"], by_hand)
        show_row(
            self.switches["animate"], display.samples > 0 and not (scene.in_panels or grouping)
        )
        show_row(self.logs, bool(_offered_logs(scene, leader)))
        show_row(self.level, not scene.mapped)
        self._map.show_scene(scene)
        if self._form.isRowVisible(self._bands) == scene.mapped:
            show_row(self._bands, not scene.mapped)
        single = bool(answers_of(scene.measurements, leader))
        self.switches["observed_band"].setHidden(single or scene.mapped)
        drawn = scene.mode == "prior" or display.second_map == "sample"  # A map may be redrawn.
        show_row(self._curves, drawn or not scene.mapped)
        self.samples.setHidden(scene.mapped)
        self._possible.setText("Possible map" if scene.mapped else "Possible curves")
        self.samples.setValue(display.samples)
        self.redraw.setEnabled(display.samples > 0 or scene.mapped)
        below = range(2, self._form.rowCount())  # the rows after the log scale and the heading
        show_row(self._heading, any(map(self._form.isRowVisible, below)))


def _offered_logs(scene: Scene, leader: Model) -> dict[int, bool]:
    """A map's coordinates keep one scale, so they have no tick unless it is to be taken off."""
    on_ground = scene.mapped and is_on_ground(scene)
    axes = [scene.measurements.roles.x[j] for j in pair_of(scene)] if on_ground else []
    return {i: log for i, log in log_axes(scene, leader).items() if log or i not in axes}


class LogTicks(QWidget):
    """A tick for each column whose axis can be logarithmic. More than two go into a list."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._logs: dict[int, bool] = {}
        self.boxes = QCheckBox(), QCheckBox()
        for i, box in enumerate(self.boxes):
            box.clicked.connect(partial(self._toggle, i))
        tip = "The columns for which equal steps are equal ratios. An input is fitted so, too."
        self.list = TickList("Log scale", tip, self._choose)
        self.setLayout(hbox(*self.boxes, (self.list, 1), STRETCH, margins=FLUSH))
        workspace.changed.connect(self._show)
        workspace.rescaled.connect(self._show)

    def _toggle(self, i: int, _checked: bool = False) -> None:
        index = list(self._logs)[i]
        self._choose(tuple(k for k, log in self._logs.items() if log != (k == index)))

    def _choose(self, ticked: tuple[int, ...]) -> None:
        self._workspace.edit("Log scale", axes.with_logs, self._workspace.leader, ticked)
        self._show()  # This takes the tick back if the edit was refused.

    def _show(self, _scene: object = None) -> None:
        if self._workspace.gesture:  # A drag has no time to spare, and its end calls this again.
            return
        scene = self._workspace.scene
        self._logs = logs = _offered_logs(scene, self._workspace.leader)
        names = {index: scene.table.columns[index].name for index in logs}
        metrics, few = self.fontMetrics(), len(logs) <= len(self.boxes)
        self.list.setVisible(not few)
        self.list.offer(names, [index for index, log in logs.items() if log])
        for i, box in enumerate(self.boxes):
            box.setVisible(few and i < len(logs))
        roles = scene.measurements.roles
        modelled = [roles.x[j] for j in modelled_logs(scene, self._workspace.leader)]
        room = digits(self, _NAMES_WIDTH)
        shortest = min(map(metrics.horizontalAdvance, names.values()), default=0)
        room -= min(shortest, room // 2) * (len(logs) > 1)
        for box, (index, name) in zip(self.boxes, names.items(), strict=False):
            text = metrics.elidedText(name, Qt.TextElideMode.ElideRight, room)
            tip = _INPUT_TIP if logs[index] == (index in modelled) else _APART_TIP
            tip = _Y_TIP if index == roles.y else tip
            configured(box, text=literal(text), checked=logs[index])
            box.setToolTip(f"<p>{escape(name)}: {tip}</p>")
            box.setAccessibleName(f"Log scale for {name}")
