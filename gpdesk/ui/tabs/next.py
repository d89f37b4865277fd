"""The Plan tab: what to measure next, and the best setting so far."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QWidget

from gpdesk.scene.answers.next_runs import NextRuns, propose
from gpdesk.scene.edits import plans, tables
from gpdesk.scene.scene import Scene
from gpdesk.table import wording
from gpdesk.ui.controllers.exports import Exports
from gpdesk.ui.controllers.frames import Frames
from gpdesk.ui.controllers.planner import PlanRunner
from gpdesk.ui.controllers.workspace import Workspace
from gpdesk.ui.tabs.goals import GoalForm
from gpdesk.ui.widgets.layouts import digits, hbox, scroll_area, vbox
from gpdesk.ui.widgets.looks import configured, plain_label, push_button
from gpdesk.ui.widgets.table_model import TableModel, fit_columns, table_view

_REASON_WIDTH = 16  # the least, in digits


class _RunsModel(TableModel):
    """Its table has the inputs, each prediction with its two ends, and the reason."""

    def place(self, section: int) -> int | None:
        """0 for a column of predictions, and 1 or 2 for their ends."""
        i = section - len(self.inputs)
        return i % 3 if i >= 0 and section < self.columnCount() - 1 else None

    def text(self, row: int, column: int) -> str | None:
        if not self.table or (i := self.place(column)) is None:
            return None
        band = [each.values for each in self.table.columns[column - i :][:3]]
        narrowest = float((band[2] - band[1]).min())
        return wording.to_match(float(band[i][row]), narrowest / 2) if narrowest else None

    def heading(self, section: int) -> tuple[str, ...]:
        """The name of y is given once, which leaves room for the reasons."""
        assert self.table is not None
        column, i = self.table.columns[section], self.place(section)
        if i is None:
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
        self.form = GoalForm(workspace)
        self._side = configured(scroll_area(self.form), focusPolicy=Qt.FocusPolicy.NoFocus)
        self._side.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._model, self.text = _RunsModel(self, precision=5), plain_label(wrap=True)
        self.view = table_view(self._model, "Suggested runs")
        self.view.setWordWrap(True)  # The reasons take the width that is left, on several lines.
        self.view.horizontalHeader().setStretchLastSection(True)
        self.view.horizontalHeader().sectionResized.connect(self.view.resizeRowsToContents)
        # This repeats the table's last columns, which are often scrolled out of sight.
        self.reason = plain_label(wrap=True)
        self.view.selectionModel().currentChanged.connect(self._show_reason)
        self._model.reordered.connect(self._show_reason)
        tip = "As pending rows. Type each result into the Data tab when you have it."
        self.add = push_button("Add to the table", self._add, tip)
        self.save = push_button("Save…", self._save)
        self.go = push_button("Show the best", self._go, "Move the setting there.")
        asking = vbox((self._side, 1), hbox(self.add, self.save), spacing=4)
        results = vbox(self.text, (self.view, 1), hbox((self.reason, 1), self.go), spacing=4)
        self.setLayout(hbox(asking, (results, 1), margins=(6, 4, 6, 2)))
        self._runner = PlanRunner(self, frames, propose)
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
        self._side.setFixedWidth(digits(self, 31 if len(scene.responses) == 1 else 48))
        self.go.setVisible(scene.has_setting and sum(r.has_goal for r in scene.responses) == 1)

    def _show_proposal(self, proposal: NextRuns | None) -> None:
        self.proposal = proposal
        for widget in self.view, self.add, self.save:
            widget.setEnabled(bool(proposal and len(proposal.x)))
        self.go.setEnabled(bool(proposal and proposal.best))
        text = f"{proposal.note} {proposal.best}".strip() if proposal else "Working…"
        configured(self.text, text=text, visible=bool(text))
        if proposal:
            self._model.show(proposal.table, inputs=proposal.x.shape[1])
            several = len(self._workspace.scene.responses) > 1  # Their ends are in the sentence.
            for i in range(len(proposal.table.columns)):
                self.view.setColumnHidden(i, several and bool(self._model.place(i)))
            fit_columns(self.view)
            self.view.setColumnWidth(len(proposal.table.columns) - 1, digits(self, _REASON_WIDTH))
            self.view.resizeRowsToContents()
            self.form.show_mixture(proposal.mixture)
        self._show_reason()
        self.advised.emit(proposal.advice if proposal and self.isVisible() else None)

    def _explain(self, problem: str) -> None:
        self._model.clear()
        beside_rules = problem == self.form.problem.text()
        self.text.setText("Mend the rules to get suggestions." if beside_rules else problem)

    def _show_reason(self) -> None:
        row = self._model.row_of(max(self.view.currentIndex().row(), 0))
        outlooks = self.proposal.outlooks if self.proposal else ()
        self.reason.setText(f"Run {row + 1}: {outlooks[row]}" if row < len(outlooks) else "")

    def _add(self) -> None:
        if self.proposal and self._workspace.edit("Add runs", plans.with_runs, self.proposal.x):
            self.added.emit()

    def _save(self) -> None:
        if self.proposal:
            self._exports.table(self.proposal.table, "runs")

    def _go(self) -> None:
        if self.proposal and self.proposal.best_x is not None:
            setting = tuple(self.proposal.best_x.ravel().tolist())
            self._workspace.edit("Move setting", tables.with_display, setting=setting)
