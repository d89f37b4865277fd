"""One goal against another, with the recommended setting and the priorities behind it."""

from functools import partial

import numpy as np
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QGridLayout, QWidget

from gpdesk.scene.answers.trade_off import Point, TradeOff, trade_off
from gpdesk.scene.edits import plans, tables
from gpdesk.scene.scene import Scene
from gpdesk.table.measurements import MAX_RESPONSES
from gpdesk.table.wording import elided
from gpdesk.ui.controllers.planner import PlanRunner
from gpdesk.ui.shell import Shell
from gpdesk.ui.widgets.chart import ScatterChart
from gpdesk.ui.widgets.choice import Choice
from gpdesk.ui.widgets.layouts import SLIM, hbox, panel, vbox
from gpdesk.ui.widgets.looks import plain_label, push_button
from gpdesk.ui.widgets.sentences import Sentences

_PRIORITIES = {0.25: "lowest", 0.5: "low", 1.0: "normal", 2.0: "high", 4.0: "top"}
_HINT = "Click a point, or use the arrow keys on the chart, to see its setting."


class TradeOffTab(QWidget):
    added = Signal()  # A run was added to the table.

    def __init__(self, shell: Shell) -> None:
        super().__init__()
        self._workspace = shell.workspace
        self.answer: TradeOff | None = None
        self.chosen: Point | None = None
        self.chart, self.text = ScatterChart("One goal against another"), Sentences("Trade-off")
        self.chart.clicked.connect(self._click)
        self.chart.stepped.connect(self._step)
        self._up, self._across = (
            Choice(f"{side} axis", f"The result on the {side.lower()} axis.", {}, self._draw)
            for side in ("Vertical", "Horizontal")
        )
        tip, self._grid = "How much this goal counts in the recommendation.", QGridLayout()
        self._priorities = [
            Choice("", tip, {}, partial(self._rank, i)) for i in range(MAX_RESPONSES)
        ]
        self._add = push_button("Plan this run", self._plan, "Add it to the table, as pending.")
        self._save = push_button(
            "Save chart…", lambda: shell.exports.chart(self.chart, "trade-off")
        )
        axes = hbox((self._up, 1), plain_label("against"), (self._across, 1))
        side = vbox(axes, self._grid, (self.text, 1), hbox(self._add, self._save), spacing=3)
        side_panel = panel(side, width=48, margins=(6, 4, 0, 0))
        self.setLayout(hbox((self.chart, 1), side_panel, margins=SLIM))
        runner = PlanRunner(self, shell.frames, trade_off)
        runner.answered.connect(self._show)
        runner.failed.connect(self._explain)
        shell.workspace.opened.connect(partial(self._explain, ""))
        shell.workspace.changed.connect(self._show_priorities)
        self._show_priorities(shell.workspace.scene)

    def _show_priorities(self, scene: Scene) -> None:
        ranked = [i for i, own in enumerate(scene.responses) if own.is_optimised]
        for i, choice in enumerate(self._priorities):
            row, column = divmod(ranked.index(i) if i in ranked else 0, 2)
            self._grid.addWidget(choice, row, column)
            choice.setVisible(i in ranked and len(ranked) > 1)
            if i in ranked:
                name, own = scene.responses[i].measurements.y.name, scene.responses[i].priority
                choice.offer(
                    {k: f"{elided(name, 12)}: {v} priority" for k, v in _PRIORITIES.items()}
                )
                choice.setAccessibleName(f"{name} priority")
                choice.show_value(min(_PRIORITIES, key=lambda level: abs(level - own)))

    def _rank(self, index: int, priority: float) -> None:
        self._workspace.edit("Change priority", plans.with_goal, index, priority=priority)

    def _explain(self, problem: str = "", *_: object) -> None:
        self._show(None)
        self.chart.draw(None)
        self.text.say([problem])

    def _show(self, answer: TradeOff | None) -> None:
        """With None, the last picture stays until the next arrives."""
        self.answer, self.chosen = answer, None
        if answer:
            names = {i: column.name for i, column in enumerate(answer.campaign.columns)}
            objectives = answer.campaign.objectives
            order = sorted(
                names, key=lambda i: (not objectives[i].aim, objectives[i].goal == "learn")
            )
            for choice, usual in zip((self._up, self._across), order, strict=False):
                if [*names.values()] != list(map(choice.itemText, range(choice.count()))):
                    choice.offer(names)
                    choice.show_value(usual)
        self._draw()

    @property
    def _point(self) -> Point | None:
        """The one that was clicked, or else the recommended one."""
        last = self.answer and self.answer.points[-1]
        return self.chosen or (last if last and last.role == "recommended" else None)

    def _draw(self, *_: object) -> None:
        answer, point = self.answer, self._point
        self._add.setEnabled(bool(point))
        self._save.setEnabled(bool(answer))
        self.text.say([])
        if answer:
            self.chart.draw(answer.scatter(self._across.value, self._up.value, self.chosen))
            sentences = answer.note, point and answer.words(point), not self.chosen and _HINT
            self.text.say([each for each in sentences if each])

    def _click(self, x: float, y: float) -> None:
        """Of points that coincide, the one on top is taken."""
        if self.answer:
            points = self.answer.points[::-1]
            values = np.array([point.values for point in points]).T
            found = self.chart.nearest(values[self._across.value], values[self._up.value], x, y)
            self._choose(None if found is None else points[found])

    def _step(self, way: int) -> None:
        if self.answer:
            points = sorted(self.answer.points, key=lambda point: point.values[self._across.value])
            at = points.index(self._point) + way if self._point else 0
            self._choose(points[at % len(points)])

    def _choose(self, point: Point | None) -> None:
        self.chosen = point
        self._draw()
        if point and self._workspace.scene.has_setting:
            setting = tuple(point.x.tolist())
            self._workspace.edit("Move setting", tables.with_display, setting=setting)

    def _plan(self) -> None:
        if self._point and self._workspace.edit("Add run", plans.with_runs, self._point.x[None]):
            self.added.emit()
