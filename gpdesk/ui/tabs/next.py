"""The Plan tab: what to measure next, and the best setting so far."""

from functools import partial
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QFormLayout, QLineEdit, QPushButton, QWidget

from gpdesk.errors import InputError
from gpdesk.gp.fit import Fit
from gpdesk.scene.answers.advice import NextRuns, propose
from gpdesk.scene.edits import tables
from gpdesk.scene.frames.frame import Frame
from gpdesk.scene.inputs import inputs_for
from gpdesk.scene.plan import Plan
from gpdesk.scene.scene import Scene
from gpdesk.table import wording
from gpdesk.ui.controllers.analysis_runner import AnalysisRunner
from gpdesk.ui.controllers.exports import Exports
from gpdesk.ui.controllers.frames import Frames
from gpdesk.ui.controllers.workspace import Workspace
from gpdesk.ui.dialogs.limits import LimitsForm
from gpdesk.ui.widgets.choice import Choice
from gpdesk.ui.widgets.layouts import hbox, panel, vbox
from gpdesk.ui.widgets.looks import plain_label, push_button, spin_box
from gpdesk.ui.widgets.table_model import DISPLAY, Index, TableModel, fit_columns, table_view

_GOALS = {
    "max": "Maximise",
    "min": "Minimise",
    "target": "Hit a target",
    "learn": "Learn everywhere",
}
_LIMITS = {"max": "at least", "min": "at most", "target": "the target ±", "learn": ""}


class _RunsModel(TableModel):
    """Its table has the inputs, the prediction with its two ends, and the reason."""

    def data(self, index: Index, role: int = DISPLAY) -> Any:
        if role == DISPLAY and self.table and 0 <= (i := index.column() - len(self.inputs)) < 3:
            band = [column.values for column in self.table.columns[-4:-1]]
            narrowest = float((band[2] - band[1]).min())
            return wording.to_match(float(band[i][self.row_of(index.row())]), narrowest / 2)
        return super().data(index, role)

    def heading(self, section: int) -> tuple[str, ...]:
        """The name of y is given once, which leaves room for the reasons."""
        assert self.table is not None
        column, i = self.table.columns[section], section - len(self.inputs)
        if not 0 <= i < 3:
            return super().heading(section)
        name, _, what = column.name.rpartition(": ")
        unit = column.unit and f"({column.unit})"
        return (what, unit) if i else ("Predicted", f"{name} {unit}".strip())


class NextTab(QWidget):
    advised = Signal(object)  # what to draw on a plot of one input, or None
    added = Signal()  # Runs were added to the table.

    def __init__(self, workspace: Workspace, frames: Frames, exports: Exports) -> None:
        super().__init__()
        self._workspace, self._exports = workspace, exports
        self.proposal: NextRuns | None = None
        tip = "What the next runs should achieve."
        self.goal = Choice("Goal", tip, _GOALS, partial(self._set, "goal"))
        self.count = spin_box("Runs", 1, 100)
        self.count.valueChanged.connect(partial(self._set, "count"))
        self.numbers = {"target": QLineEdit(), "limit": QLineEdit()}
        for name, field in self.numbers.items():
            field.setAccessibleName(name.capitalize())
            field.editingFinished.connect(partial(self._type, name))
        self.numbers["limit"].setToolTip(
            "Optional: a value to meet. The chance that the best setting meets it is then given."
        )
        bounds = QPushButton("Bounds and steps…")
        bounds.clicked.connect(lambda: LimitsForm(self.window(), workspace).open())
        self._form = QFormLayout()
        self._form.addRow("Goal", self.goal)
        self._units = {name: plain_label() for name in self.numbers}
        self._rows = {name: hbox(self.numbers[name], self._units[name]) for name in self.numbers}
        self._form.addRow("Target", self._rows["target"])
        self._form.addRow("Runs", self.count)
        self._form.addRow("Limit", self._rows["limit"])
        self._form.addRow(bounds)
        self._model, self.text = _RunsModel(self, precision=5), plain_label(wrap=True)
        self.view = table_view(self._model, "Suggested runs")
        self.view.horizontalHeader().setStretchLastSection(True)
        # This repeats the table's last columns, which are often scrolled out of sight.
        self.reason = plain_label(wrap=True)
        self.view.selectionModel().currentChanged.connect(self._show_reason)
        self._model.reordered.connect(self._show_reason)
        tip = "As pending rows. Type each result into the Data tab when you have it."
        self.add = push_button("Add to the table", self._add, tip)
        self.save = push_button("Save…", self._save)
        self.go = push_button("Show the best", self._go, "Move the setting there.")
        buttons = hbox((self.reason, 1), self.add, self.save, self.go)
        results = vbox(self.text, (self.view, 1), buttons, spacing=4)
        self.setLayout(hbox(panel(self._form, width=25), (results, 1), margins=(6, 4, 6, 2)))
        self._runner = AnalysisRunner(self, frames, _propose)
        self._runner.answered.connect(self._show_proposal)
        self._runner.failed.connect(self._explain)
        workspace.opened.connect(self._model.clear)
        workspace.changed.connect(self._show)
        self._show(workspace.scene)

    def showEvent(self, _event: QShowEvent) -> None:
        self.advised.emit(self.proposal and self.proposal.advice)

    def hideEvent(self, _event: QHideEvent) -> None:
        self.advised.emit(None)

    def _show(self, scene: Scene) -> None:
        plan = scene.plan
        self.goal.show_value(plan.goal)
        self.count.setValue(plan.count)
        for name, field in self.numbers.items():
            self._units[name].setText(scene.measurements.y.unit)
            if not field.isModified():
                field.setText("" if (value := getattr(plan, name)) is None else f"{value:.12g}")
        self.numbers["limit"].setPlaceholderText(_LIMITS[plan.goal])
        self._form.setRowVisible(self._rows["target"], plan.goal == "target")
        self._form.setRowVisible(self._rows["limit"], plan.goal != "learn")
        self.go.setVisible(scene.has_setting)
        self._runner.ask((plan, scene.source is None))

    def _show_proposal(self, proposal: NextRuns | None) -> None:
        self.proposal = proposal
        for widget in self.view, self.add, self.save:
            widget.setEnabled(bool(proposal and len(proposal.x)))
        self.go.setEnabled(bool(proposal and proposal.best))
        text = f"{proposal.note} {proposal.best}".strip() if proposal else "Working…"
        self.text.setText(text)
        if proposal:
            self._model.show(proposal.table, inputs=proposal.x.shape[1])
            fit_columns(self.view)
        self._show_reason()
        self.advised.emit(proposal.advice if proposal and self.isVisible() else None)

    def _explain(self, problem: str) -> None:
        self._model.clear()
        self.text.setText(problem)

    def _show_reason(self) -> None:
        row = self._model.row_of(max(self.view.currentIndex().row(), 0))
        outlooks = self.proposal.outlooks if self.proposal else ()
        self.reason.setText(f"Run {row + 1}: {outlooks[row]}" if row < len(outlooks) else "")

    def _set(self, field: str, value: object) -> None:
        self._workspace.edit("Change plan", tables.with_plan, **{field: value})

    def _type(self, name: str) -> None:
        def changed(scene: Scene) -> Scene:
            empty = name == "limit" and not field.text().strip()
            number = None if empty else wording.read_number(field.text())
            return tables.with_plan(scene, **{name: number})

        field = self.numbers[name]
        if field.isModified():
            field.setModified(False)
            self._workspace.edit("Change plan", changed)

    def _add(self) -> None:
        if self.proposal and self._workspace.edit("Add runs", tables.add_pending, self.proposal.x):
            self.added.emit()

    def _save(self) -> None:
        if self.proposal:
            self._exports.table(self.proposal.table, "runs")

    def _go(self) -> None:
        if self.proposal and self.proposal.best_x is not None:
            setting = tuple(self.proposal.best_x.ravel().tolist())
            self._workspace.edit("Move setting", tables.with_display, setting=setting)


def _propose(frame: Frame, fit: Fit, question: tuple[Plan, bool]) -> NextRuns:
    if frame.recipe.mode == "prior":
        raise InputError("The prior ignores the points. Switch to Trained for suggestions.")
    measurements, (plan, canvas) = frame.recipe.measurements, question
    inputs = inputs_for(measurements, fit.model.log_inputs, canvas)
    return propose(fit, measurements, inputs, plan, frame.level)
