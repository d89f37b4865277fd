"""The page that reads x from y: for new readings, and for levels of the curve such as the EC50."""

from dataclasses import replace

from PySide6.QtCore import QSignalBlocker
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QFormLayout, QLineEdit, QPlainTextEdit, QWidget

from gpdesk.errors import InputError
from gpdesk.gp.fit import Fit
from gpdesk.scene.answers.calibration import Calibrated, calibrated
from gpdesk.scene.edits import models
from gpdesk.scene.frames.frame import Frame
from gpdesk.scene.requests import Calibration
from gpdesk.scene.scene import Scene
from gpdesk.ui.controllers.analysis_runner import AnalysisRunner
from gpdesk.ui.shell import Shell
from gpdesk.ui.tabs.table_buttons import TableButtons
from gpdesk.ui.widgets.choice import Choice
from gpdesk.ui.widgets.keyboard import SharedUndo
from gpdesk.ui.widgets.layouts import hbox, panel, vbox
from gpdesk.ui.widgets.looks import configured, paragraph, plain_label, push_button
from gpdesk.ui.widgets.table_model import TableModel, fit_columns, table_view

_HINT = (
    "Type or paste readings, one to a line. Each may have a name before it, which replicates share."
)
_LEVELS = (
    "Percentages of the curve's rise or fall (50% gives the EC50), or values of y: 10% 50% 1.2. "
    "For yes or no, a percentage is the chance itself."
)


class _CalibratedModel(TableModel):
    answer: Calibrated

    def text(self, row: int, column: int) -> str | None:
        return self.answer.text(row, column)

    def heading(self, section: int) -> tuple[str, ...]:
        name, *unit = super().heading(section)
        is_end = self.columnCount() - section in (2, 3)
        return name.rpartition(": ")[2] if is_end else name, *unit


class CalibrationTab(QWidget):
    def __init__(self, shell: Shell) -> None:
        super().__init__()
        self._shell, self._workspace, exports = shell, shell.workspace, shell.exports
        self.answer: Calibrated | None = None
        self._model = _CalibratedModel(self)
        self.view = table_view(self._model, "x from y")
        self.readings = configured(QPlainTextEdit(), accessibleName="Readings", toolTip=_HINT)
        configured(self.readings, placeholderText=_HINT, tabChangesFocus=True)
        self.readings.setUndoRedoEnabled(False)  # Typing is a step of the scene's own history.
        self.readings.textChanged.connect(self._type)
        self.levels = configured(QLineEdit(), accessibleName="Levels", toolTip=_LEVELS)
        self.levels.setPlaceholderText("50% is the EC50")
        self.levels.editingFinished.connect(self._keep_levels)
        for field in self.readings, self.levels:
            SharedUndo(field)
        tip = "The group whose curve is read."
        self.group = Choice("Group", tip, {}, lambda label: self._change(group=label))
        self._buttons = TableButtons(exports, "x from y")
        self.note = paragraph()
        self.cure = push_button("", self._cure, "If you know this, each reading has one answer.")
        self._form = QFormLayout()
        self._form.addRow("Group", self.group)
        self._form.addRow("Levels", self.levels)
        side = vbox(
            plain_label("Readings"), (self.readings, 1), self._form, self._buttons, spacing=4
        )
        answers = vbox((self.view, 1), hbox((self.note, 1), self.cure), spacing=4)
        self.setLayout(hbox((answers, 1), panel(side, width=28)))
        self.runner = AnalysisRunner(self, shell.frames, _calibrate, predicts=True)
        self.runner.answered.connect(self._show)
        self.runner.failed.connect(self._explain)
        self._show(None)
        self._workspace.opened.connect(self._model.clear)
        self._workspace.changed.connect(self._follow)
        self._follow(self._workspace.scene)

    def showEvent(self, _event: QShowEvent) -> None:
        self._draw()

    def hideEvent(self, _event: QHideEvent) -> None:
        self._draw()

    @property
    def _asked(self) -> Calibration:
        return self._workspace.scene.calibration or Calibration()

    def _change(self, **changes: str) -> None:
        if (asked := replace(self._asked, **changes)) != self._asked:
            self._workspace.edit("Change “x from y”", replace, calibration=asked)

    def _type(self) -> None:
        if (asked := replace(self._asked, readings=self.readings.toPlainText())) != self._asked:
            self._workspace.type_into(self.readings, replace, calibration=asked)

    def _keep_levels(self) -> None:
        self.levels.setModified(False)
        self._change(levels=self.levels.text())

    def _cure(self) -> None:
        if cure := self.answer and self.answer.cure:
            self._workspace.edit("Change the curve's shape", models.with_model, direction=cure)

    def _follow(self, scene: Scene) -> None:
        asked = self._asked
        if self.readings.toPlainText() != asked.readings:
            with QSignalBlocker(self.readings):
                self.readings.setPlainText(asked.readings)
        if not self.levels.isModified() and self.levels.text() != asked.levels:
            self.levels.setText(asked.levels)
        labels = [label for column in scene.measurements.inputs for label in column.levels]
        self.group.offer({"": "Each of them", **{label: label for label in labels}})
        self.group.show_value(asked.group if asked.group in labels else "")
        self._form.setRowVisible(self.group, scene.grouped)
        self.runner.ask(asked)

    def _explain(self, problem: str) -> None:
        self._model.clear()
        self.note.setText(problem)

    def _show(self, answer: Calibrated | None) -> None:
        self.answer = answer
        waiting = "Working…" if self._shell.frames.settled else "Waiting for the fit…"
        self.note.setText(answer.note if answer else waiting)
        self.view.setEnabled(bool(answer and answer.table))
        self._buttons.offer(answer.table if answer else None)
        self.cure.setVisible(bool(answer and answer.cure))
        if answer:
            self.cure.setText(f"The curve only {'rises' if answer.cure == 'rising' else 'falls'}")
            self._model.answer = answer
            self._model.show(answer.table)
            fit_columns(self.view)
        self._draw()

    def _draw(self) -> None:
        guides = self.answer.guides if self.answer and self.isVisible() else ()
        self._shell.canvas.plot.draw(guides=guides)


def _calibrate(frame: Frame, fit: Fit, asked: Calibration) -> Calibrated:
    if frame.recipe.mode == "prior":
        raise InputError("The prior ignores the points. Switch to Trained to read x from y.")
    return calibrated(asked, frame.recipe.measurements, fit, frame.level)
