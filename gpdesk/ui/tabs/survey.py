"""The pages that question a map: an area, a section, and the variogram."""

from functools import partial

from PySide6.QtWidgets import QApplication, QFormLayout, QWidget

from gpdesk.scene.answers.survey import (
    Charted,
    Question,
    area_sentences,
    section_answer,
    variogram_answer,
)
from gpdesk.scene.edits.survey import with_survey, with_threshold
from gpdesk.scene.scene import Scene
from gpdesk.ui.controllers.analysis_runner import AnalysisRunner
from gpdesk.ui.shell import Shell
from gpdesk.ui.tabs.table_buttons import TableButtons
from gpdesk.ui.widgets.chart import TraceChart
from gpdesk.ui.widgets.layouts import SLIM, STRETCH, hbox, panel, vbox
from gpdesk.ui.widgets.looks import ElidedLabel, push_button
from gpdesk.ui.widgets.number_field import NumberField
from gpdesk.ui.widgets.sentences import Sentences

_SIDE = 6, 4, 0, 0


class AreaTab(QWidget):
    def __init__(self, shell: Shell) -> None:
        super().__init__()
        workspace = shell.workspace
        self.text, self._unit = Sentences("The area"), ElidedLabel(most=8)
        draw = push_button("Draw an area", lambda: workspace.drawing_wanted.emit("area"))
        clear = partial(workspace.edit, "Remove area", with_survey, area=None)
        self.clear = push_button("Remove it", clear)
        tip = "Optional: how much of the area lies above this value? The map uses the same limit."
        self.limit = NumberField("Limit", tip, workspace.edit, with_threshold)
        form = QFormLayout()
        form.addRow(hbox(draw, self.clear))
        form.addRow("Area above", hbox(self.limit, (self._unit, 1)))
        form.addRow(push_button("Copy the answer", self._copy))
        self.setLayout(hbox(panel(form, width=27, margins=_SIDE), (self.text, 1), margins=SLIM))
        self._runner = AnalysisRunner(
            self,
            shell.frames,
            lambda _, fit, asked: area_sentences(asked.scene, fit),
            predicts=True,
        )
        self._runner.answered.connect(lambda sentences: self.text.say(sentences or ()))
        self._runner.failed.connect(self.text.setPlainText)
        workspace.changed.connect(self._follow)
        self._follow(workspace.scene)

    def _copy(self) -> None:
        QApplication.clipboard().setText(self.text.toPlainText())

    def _follow(self, scene: Scene) -> None:
        if scene.measurements.coordinates:
            self.limit.show_number(scene.survey.threshold)
            self._unit.setText(scene.measurements.y.unit)
            self.clear.setEnabled(bool(scene.survey.area))
            self._runner.ask(Question.on_area(scene))


class _ChartedTab(QWidget):
    def __init__(self, name: str, *controls: QWidget) -> None:
        super().__init__()
        self.found: Charted | None = None
        self.chart, self.text = TraceChart(name), Sentences(f"{name}, in words")
        side = panel(vbox((self.text, 1), *controls), width=48, margins=_SIDE)
        self.setLayout(hbox((self.chart, 1), side, margins=SLIM))

    def _listen(self, runner: AnalysisRunner) -> None:
        runner.answered.connect(self._show)
        runner.failed.connect(partial(self._show, None))

    def _show(self, found: Charted | None, reason: str = "") -> None:
        self.found = found
        self.text.say(found.sentences if found else [reason])
        self.chart.draw(found.traces if found else None)


class SectionTab(_ChartedTab):
    def __init__(self, shell: Shell) -> None:
        workspace, exports = shell.workspace, shell.exports
        draw = push_button("Draw a line", lambda: workspace.drawing_wanted.emit("section"))
        clear = push_button(
            "Remove it", partial(workspace.edit, "Remove line", with_survey, section=())
        )
        buttons = TableButtons(exports, "section")
        super().__init__("The section", panel(hbox(draw, clear, STRETCH, buttons)))
        self._clear, self._buttons = clear, buttons
        self._runner = AnalysisRunner(
            self,
            shell.frames,
            lambda _, fit, asked: section_answer(asked.scene, fit),
            predicts=True,
        )
        self._listen(self._runner)
        workspace.changed.connect(self._follow)
        self._show(None)
        self._follow(workspace.scene)

    def _follow(self, scene: Scene) -> None:
        if scene.measurements.coordinates:
            self._clear.setEnabled(bool(scene.survey.section))
            self._runner.ask(Question.on_section(scene))

    def _show(self, found: Charted | None, reason: str = "") -> None:
        super()._show(found, reason)
        self._buttons.offer(found.table if found else None)


class VariogramTab(_ChartedTab):
    def __init__(self, shell: Shell) -> None:
        super().__init__("The variogram")
        self._listen(
            AnalysisRunner(
                self,
                shell.frames,
                lambda frame, fit, _: variogram_answer(frame.recipe.measurements, fit),
            )
        )
