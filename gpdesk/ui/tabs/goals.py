"""The form of the Plan tab: a goal for each response, the number of runs, and the rules."""

from dataclasses import replace
from functools import partial

from PySide6.QtWidgets import QBoxLayout, QCheckBox, QFormLayout, QLineEdit, QWidget

from gpdesk.errors import InputError
from gpdesk.scene.answers.objectives import rules_of
from gpdesk.scene.edits import plans, tables
from gpdesk.scene.scene import Scene
from gpdesk.table import wording
from gpdesk.ui.controllers.workspace import Workspace
from gpdesk.ui.dialogs.limits import LimitsForm
from gpdesk.ui.widgets.choice import Choice
from gpdesk.ui.widgets.formula_field import FormulaField
from gpdesk.ui.widgets.keyboard import SharedUndo
from gpdesk.ui.widgets.layouts import FLUSH, hbox, vbox
from gpdesk.ui.widgets.looks import ElidedLabel, configured, paragraph, push_button, spin_box

_GOALS = {
    "max": "Maximise",
    "min": "Minimise",
    "target": "Hit a target",
    "within": "Keep within limits",
    "learn": "Learn everywhere",
    "none": "No goal",
}
_LIMITS = {"max": "at least", "min": "at most", "target": "the target ±"}
# The goal that each number belongs to, its name, and its hint
_NUMBERS = {
    "target": ("target", "Target", ""),
    "low": ("within", "At least", "at least"),
    "high": ("within", "At most", "at most"),
}


class _Number(QLineEdit):
    """One of the numbers of a response's goal. Only a target cannot be left empty."""

    def __init__(self, workspace: Workspace, index: int, field: str) -> None:
        super().__init__()
        self._workspace, self._index, self._field = workspace, index, field
        self.editingFinished.connect(self._finish)
        SharedUndo(self)

    def show_scene(self, scene: Scene) -> None:
        if not self.isModified():
            value = getattr(scene.responses[self._index], self._field)
            self.setText("" if value is None else f"{value:.12g}")

    def _finish(self) -> None:
        def changed(scene: Scene) -> Scene:
            empty = self._field != "target" and not self.text().strip()
            number = None if empty else wording.read_number(self.text())
            return plans.with_goal(scene, self._index, **{self._field: number})

        if self.isModified():
            self.setModified(False)
            self._workspace.edit("Change plan", changed)


class _Goal(QWidget):
    """A response's goal with its numbers, which stand below it if it is the only response."""

    def __init__(self, workspace: Workspace, index: int) -> None:
        super().__init__()
        self._index, self.label, self._unit = index, ElidedLabel(most=12), ElidedLabel(most=6)
        choose = partial(workspace.edit, "Change plan", plans.with_goal, index)
        tip = "What the next runs should achieve."
        self._goal = Choice("Goal", tip, _GOALS, lambda goal: choose(goal=goal))
        self._goal.setMinimumContentsLength(13)
        self._numbers = {field: _Number(workspace, index, field) for field in _NUMBERS}
        numbers = hbox(*self._numbers.values(), self._unit, spacing=3)
        self._box = hbox(self._goal, numbers, margins=FLUSH, spacing=3)
        self.setLayout(self._box)

    def show_scene(self, scene: Scene) -> None:
        own, alone = scene.responses[self._index], len(scene.responses) == 1
        y, ways = own.measurements.y, QBoxLayout.Direction
        self._box.setDirection(ways.TopToBottom if alone else ways.LeftToRight)
        self.label.setText("Goal" if alone else y.name)
        self._goal.setAccessibleName("Goal" if alone else f"{y.name} goal")
        self._goal.show_value(own.goal)
        configured(self._unit, text=y.unit, visible=own.goal in ("target", "within"))
        for field, (goal, name, hint) in _NUMBERS.items():
            number, title = self._numbers[field], name if alone else f"{y.name} {name.lower()}"
            configured(number, visible=own.goal == goal, accessibleName=title, placeholderText=hint)
            number.show_scene(scene)


class GoalForm(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace, self._goals = workspace, list[_Goal]()
        self._count = spin_box("Runs", 1, 100)
        self._count.valueChanged.connect(
            lambda count: workspace.edit("Change plan", tables.with_plan, count=count)
        )
        tip = "Optional: a value to meet. The chance that the best setting meets it is then given."
        self._limit, self._unit = _Number(workspace, 0, "limit"), ElidedLabel(most=6)
        self._limit_row = hbox(configured(self._limit, accessibleName="Limit", toolTip=tip))
        self._limit_row.addWidget(self._unit)
        tip = "Sums of inputs that every run must obey. Put a semicolon between two rules."
        self._rules, self.problem = FormulaField("Rules", tip), paragraph()
        self._rules.setPlaceholderText("such as a + 2 b <= 50")
        self._rules.finished.connect(self._keep_rules)
        tip = "Some inputs have had the same sum in every run. Untick to let that sum change."
        self.mixture = self._tick("Keep the mixture's total", tip, "keep_mixtures")
        tip = "Every candidate has been used. Untick to allow any setting within the bounds."
        self._listed = self._tick("Only candidates", tip, "list_used_up")
        bounds = push_button(
            "Bounds and steps…", lambda: LimitsForm(self.window(), workspace).open()
        )
        self._form = QFormLayout(verticalSpacing=4)
        self.setLayout(vbox(self._form, (QWidget(), 1), margins=FLUSH, spacing=0))
        self._form.addRow("Limit", self._limit_row)
        self._form.addRow("Runs", hbox(self._count, (bounds, 1), spacing=3))
        self._form.addRow("Rules", self._rules)
        for widget in self.problem, self.mixture, self._listed:
            self._form.addRow(widget)
        self.show_mixture(False)
        workspace.opened.connect(self._rules.end_typing)
        workspace.changed.connect(self._show)
        self._show(workspace.scene)

    def show_mixture(self, noticed: bool) -> None:
        self._form.setRowVisible(self.mixture, noticed or not self._workspace.scene.keep_mixtures)

    def _tick(self, text: str, tip: str, field: str) -> QCheckBox:
        box = configured(QCheckBox(text), toolTip=tip)
        box.clicked.connect(lambda on: self._workspace.edit("Change plan", replace, **{field: on}))
        return box

    def _show(self, scene: Scene) -> None:
        for index in range(len(self._goals), len(scene.responses)):
            self._goals.append(goal := _Goal(self._workspace, index))
            self._form.insertRow(index, goal.label, goal)
        for index, goal in enumerate(self._goals):
            self._form.setRowVisible(goal, index < len(scene.responses))
            if index < len(scene.responses):
                goal.show_scene(scene)
        hint = _LIMITS.get(scene.response.goal, "") * (len(scene.responses) == 1)
        self._form.setRowVisible(self._limit_row, bool(hint))
        configured(self._limit, placeholderText=hint).show_scene(scene)
        self._unit.setText(scene.measurements.y.unit)
        self._count.setValue(scene.run_count)
        numbers = sum(column.kind == "number" for column in scene.measurements.inputs)
        self._form.setRowVisible(self._rules, numbers > 1 or bool(scene.rules))
        self._rules.show_text("; ".join(scene.rules))
        try:
            rules_of(scene)
            self.problem.clear()
        except InputError as error:
            self.problem.setText(str(error))
        self._form.setRowVisible(self.problem, bool(self.problem.text()))
        self.mixture.setChecked(scene.keep_mixtures)
        self._listed.setChecked(scene.list_used_up)
        self._form.setRowVisible(self._listed, scene.list_used_up)

    def _keep_rules(self) -> None:
        self._rules.end_typing()
        self._workspace.edit("Change rules", plans.with_rules, self._rules.text())
