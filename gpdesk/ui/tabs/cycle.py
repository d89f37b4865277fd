"""The data folded on one of the model's cycles, or on a period that is typed."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFormLayout, QLineEdit, QWidget

from gpdesk.scene.answers.cycle import CycleAnswer, cycle_answer
from gpdesk.ui.controllers.analysis_runner import AnalysisRunner
from gpdesk.ui.controllers.frames import Frames
from gpdesk.ui.controllers.workspace import Workspace
from gpdesk.ui.widgets.chart import TraceChart
from gpdesk.ui.widgets.choice import Choice
from gpdesk.ui.widgets.keyboard import SharedUndo
from gpdesk.ui.widgets.layouts import SLIM, hbox, panel, scroll_area, vbox
from gpdesk.ui.widgets.looks import configured, selectable_label


class CycleTab(QWidget):
    def __init__(self, workspace: Workspace, frames: Frames) -> None:
        super().__init__()
        self.chart = TraceChart("The data folded on a cycle")
        self.cycle = Choice("Cycle", "Which of the model's cycles to show.", {0: ""}, self._choose)
        tip = "Type another period to see whether the points line up on it."
        self.period = configured(QLineEdit(), accessibleName="Try a period", toolTip=tip)
        self.text = configured(selectable_label(), alignment=Qt.AlignmentFlag.AlignTop)
        self._form = QFormLayout()
        self._form.addRow("Cycle", self.cycle)
        self._form.addRow("Try a period", self.period)
        self._form.setRowVisible(self.cycle, False)
        answer = configured(scroll_area(self.text), focusPolicy=Qt.FocusPolicy.NoFocus)
        side = panel(vbox(self._form, (answer, 1)), width=42, margins=(6, 4, 0, 0))
        self.setLayout(hbox((self.chart, 1), side, margins=SLIM))
        self._runner = AnalysisRunner(self, frames, cycle_answer)
        self._runner.answered.connect(self._show)
        self._runner.failed.connect(self._explain)
        self.period.editingFinished.connect(self._ask)
        SharedUndo(self.period)
        workspace.opened.connect(self._reset)
        self._reset()

    def _reset(self) -> None:
        self._explain("Folding the data…")
        self.cycle.show_value(0)
        self._choose(0)

    def _choose(self, _index: int) -> None:
        self.period.clear()
        self._ask()

    def _ask(self) -> None:
        self.period.setModified(False)
        self._runner.ask((self.cycle.value, self.period.text().strip()))

    def _explain(self, reason: str) -> None:
        self.text.setText(reason)
        self.chart.draw(None)

    def _show(self, answer: CycleAnswer | None) -> None:
        """With None, the last picture stays until the next arrives."""
        if answer:
            self.cycle.offer(dict(enumerate(answer.choices)))
            self.cycle.show_value(answer.chosen)
            self._form.setRowVisible(self.cycle, len(answer.choices) > 1)
            self.text.setText("\n\n".join(answer.sentences))
            self.chart.draw(answer.traces)
