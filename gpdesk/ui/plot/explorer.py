"""The profiler and the maps, which replace the plot when there are several inputs."""

from collections.abc import Iterator
from functools import partial

from PySide6.QtGui import QColor, QIcon, QPixmap
from PySide6.QtWidgets import QRadioButton, QWidget

from gpdesk.drawing.theme import LIGHT
from gpdesk.scene.edits import survey, tables
from gpdesk.scene.frames.groups import grouping_of, stacked
from gpdesk.scene.frames.map_layers import usual_threshold
from gpdesk.scene.frames.maps import Plane, pair_of
from gpdesk.scene.scene import Scene, answers_of
from gpdesk.scene.view import column_across
from gpdesk.table import wording
from gpdesk.ui.controllers.frames import Frames
from gpdesk.ui.controllers.workspace import Workspace
from gpdesk.ui.plot.canvas import Canvas
from gpdesk.ui.plot.map_view import MapView
from gpdesk.ui.widgets.choice import Choice
from gpdesk.ui.widgets.layouts import FLUSH, STRETCH, hbox, panel, vbox
from gpdesk.ui.widgets.looks import configured, literal, muted_label, paragraph, plain_label
from gpdesk.ui.widgets.number_field import NumberField

_LAYOUTS: dict[str | None, str] = {"profiler": "One input at a time", "map": "Map"}
_OF_GROUPS: dict[str | None, str] = {"together": "Groups together", "apart": "Groups apart"}
_SECONDS = {
    "sd": "the uncertainty",
    "sample": "one possible map",
    "chance": "the chance above",
    "quantile": "a quantile",
}


class Explorer(QWidget):
    """The profiler or the maps, under a bar that chooses what they show.

    With a single input, groups or a series against time, only the bar remains, above the `canvas`.
    """

    def __init__(self, workspace: Workspace, frames: Frames, canvas: Canvas) -> None:
        super().__init__()
        self._workspace, self._canvas = workspace, canvas
        self.view = MapView(workspace, frames)
        tip = "How the inputs are shown. One at a time, the others are held still."
        self.kind = Choice("Layout", tip, {}, self._lay_out)
        self.kind.setSizeAdjustPolicy(Choice.SizeAdjustPolicy.AdjustToContents)
        self.pair: list[Choice] = []
        for i, way in enumerate(("across", "up")):
            tip = f"The input that runs {way} the map."
            choice = Choice(f"Map {way}", tip, {}, partial(self._choose, i))
            self.pair.append(configured(choice, minimumContentsLength=15))
        tip = "What the second map shows."
        self.second = Choice(
            "Second map", tip, _SECONDS, partial(workspace.set_display, "second_map")
        )
        self.second.setMinimumContentsLength(max(map(len, _SECONDS.values())))
        tip = "A limit, in the result's units. The map shows the chance of a higher true value."
        self.limit = NumberField("Limit", tip, workspace.edit, survey.with_threshold)
        tip = "In percent: the chance that the true value is below the one on the map."
        self.quantile = NumberField("Quantile", tip, workspace.edit, survey.with_percentile)
        self._percent = plain_label("%")
        self._hint = plain_label()
        across, up, beside = map(plain_label, ("across", "up", "beside it"))
        self._of_map = [across, self.pair[0], up, self.pair[1], beside, self.second]
        fields = self.limit, self.quantile, self._percent
        choices = hbox(self.kind, *self._of_map, *fields, self._hint, STRETCH, spacing=8)
        self._bar = panel(choices, margins=(8, 2, 8, 2))
        self._answers = no, yes = self._answer(0), self._answer(1)
        keys = muted_label("Shift+click places the other, and Space swaps. Right-click removes.")
        row = plain_label("A click places"), yes, no, (keys, 1)
        self._placing = panel(hbox(*row, spacing=8))
        self._placing.setContentsMargins(8, 0, 8, 2)
        self._how = configured(paragraph(), visible=False, indent=8)
        rows = self._bar, self._how, self._placing, (self.view, 1)
        self.setLayout(vbox(*rows, margins=FLUSH, spacing=0))
        self.view.tool_changed.connect(self._show_tool)
        self.view.swapped.connect(lambda: self._answers[self.view.placing].setChecked(True))
        workspace.rescaled.connect(lambda: self._show(workspace.scene))
        workspace.changed.connect(self._show)
        self._show(workspace.scene)

    def zoom(self, factor: float) -> None:
        (self.view if self._workspace.scene.in_panels else self._canvas).zoom(factor)

    def zoom_to_fit(self) -> None:
        if not self._workspace.scene.in_panels:
            self._canvas.zoom_to_fit()
        else:
            self._workspace.edit("Zoom to fit", tables.with_display, zooms=())

    def _answer(self, answer: int) -> QRadioButton:
        swatch = QPixmap(12, 12)
        swatch.fill(QColor(LIGHT.answers[answer]))
        button = configured(QRadioButton(), icon=QIcon(swatch), checked=answer == self.view.placing)
        button.clicked.connect(lambda: self.view.place_next(answer))
        return button

    def _show(self, scene: Scene) -> None:
        answers = answers_of(scene.measurements, self._workspace.leader)
        self._placing.setVisible(bool(answers) and scene.mapped and scene.editable)
        for button, name in zip(self._answers, answers, strict=False):
            button.setText(literal(wording.shortened(name, 20)))
        inputs = scene.measurements.inputs
        time = column_across(scene.measurements)
        against = f"Against {wording.shortened(time.name, 20)}"
        layouts = _OF_GROUPS | _LAYOUTS if scene.grouped else _LAYOUTS
        layouts = layouts if scene.free_inputs > 1 else {"profiler": _LAYOUTS["profiler"]}
        layouts = {None: against, **layouts} if scene.driven else layouts
        layout = None if scene.against_time else "map" if scene.mapped else "profiler"
        if len(inputs) == 1:
            layouts = {layout: "" if len(scene.responses) > 1 else _LAYOUTS[layout]}
        self.kind.offer(dict(_options(layouts, len(scene.responses) > 1)))
        if grouping := grouping_of(scene):
            layout = "apart" if grouping.apart else "together"
        self.kind.show_value((layout, stacked(scene)))
        self.view.setVisible(scene.in_panels)
        self.kind.setEnabled(self.kind.count() > 1)
        invitation = "" if len(scene.table) or answers else "Click to add a point."
        hint = "Drag an orange mark to try another value. Scroll to zoom."
        if scene.blends:
            hint = "Drag an orange mark. The other parts of the mixture make up the total."
        if scene.against_time:
            names = [column.name for column in inputs if column is not time]
            drivers = " and ".join(names) if len(names) < 3 else f"the other {len(names)} inputs"
            hint = f"The curve follows {wording.shortened(drivers, 44)} from row to row."
        elif grouping:
            hint = "Click a group in the legend to hide it, or double-click to see it alone."
            hint = "Double-click a panel to see it alone." if grouping.apart else hint
            if len(grouping.shown) == 1 < len(grouping.groups):
                hint = f"Double-click {'it' if grouping.apart else 'its name'} to see all groups."
        elif not scene.several:
            hint = ""
        if stacked(scene):
            more = " Drag an orange mark in it to try another value." * scene.in_panels
            hint = f"Click a result to work on it.{more}"
        self._hint.setText(invitation if scene.mapped else hint)
        plane = Plane.of(scene) if scene.mapped and not scene.has_setting else None
        sole = plane and (plane.triangle or plane.ground)
        second = scene.display.second_map if scene.mapped and scene.mode != "prior" else None
        self.limit.setVisible(second == "chance")
        if second == "chance":
            limit = scene.survey.threshold
            self.limit.show_number(limit, f"{usual_threshold(scene):.12g}" if limit is None else "")
        self.quantile.show_number(100 * scene.survey.quantile)
        for part in self.quantile, self._percent:
            part.setVisible(second == "quantile")
        for i, widget in enumerate(self._of_map):  # The first four choose the axes.
            widget.setVisible(scene.mapped and not (sole and i < 4))
        if scene.mapped:
            for choice, j in zip(self.pair, pair_of(scene), strict=True):
                choice.offer({i: column.label for i, column in enumerate(inputs)})
                choice.show_value(j)
            self.second.show_value(scene.display.second_map)
            self.second.setEnabled(scene.mode != "prior")

    def _show_tool(self) -> None:
        """The instructions take the place of the bar, so that the map does not move."""
        kind = self.view.drawing
        corners = "ends and bends" if kind == "section" else "corners"
        keys = "Double-click or Enter ends, Backspace takes one back, and Esc cancels."
        self._how.setText(f"Click the {kind}’s {corners}. {keys}")
        self._how.setMinimumHeight(self._bar.sizeHint().height())
        self._bar.setHidden(bool(kind))
        self._how.setVisible(bool(kind))

    def _lay_out(self, option: tuple[str | None, bool]) -> None:
        scene, (layout, all_results) = self._workspace.scene, option
        changes: dict[str, object] = (
            {"layout": layout} if len(scene.measurements.inputs) > 1 else {}
        )
        if len(scene.responses) > 1:
            changes["all_results"] = all_results
        self._workspace.edit("Change display", tables.with_display, **changes)

    def _choose(self, side: int, j: int) -> None:
        """Set one axis of the map. Choosing the input that is on the other axis swaps them."""
        pair = list(pair_of(self._workspace.scene))
        pair[side], pair[1 - side] = j, pair[side] if pair[1 - side] == j else pair[1 - side]
        self._workspace.set_display("pair", tuple(pair))


def _options(
    layouts: dict[str | None, str], several: bool
) -> Iterator[tuple[tuple[str | None, bool], str]]:
    """With `several` responses, a layout that can stack them is offered with all and with one."""
    for layout, name in layouts.items():
        if several and layout not in ("map", "apart"):
            for all_results, which in (True, "all results"), (False, "one result"):
                yield (layout, all_results), f"{name}, {which}" if name else which.capitalize()
        else:
            yield (layout, False), name
