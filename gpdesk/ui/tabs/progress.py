"""The best result so far against the number of the run, and what more is likely to be gained."""

from functools import partial

from PySide6.QtWidgets import QWidget

from gpdesk.scene.answers.progress import CampaignProgress, progress
from gpdesk.ui.controllers.planner import PlanRunner
from gpdesk.ui.shell import Shell
from gpdesk.ui.widgets.chart import ScatterChart
from gpdesk.ui.widgets.choice import Choice
from gpdesk.ui.widgets.layouts import SLIM, hbox, panel, vbox
from gpdesk.ui.widgets.looks import push_button
from gpdesk.ui.widgets.sentences import Sentences


class ProgressTab(QWidget):
    def __init__(self, shell: Shell) -> None:
        super().__init__()
        self._answer: CampaignProgress | None = None
        self.chart, self.text = ScatterChart("The best so far"), Sentences("Progress")
        self._result = Choice("Result to follow", "The result on the chart.", {}, self._draw)
        self._save = push_button(
            "Save chart…", partial(shell.exports.chart, self.chart, "progress")
        )
        side = vbox((self.text, 1), hbox((self._result, 1), (self._save, 1)), spacing=3)
        self.setLayout(hbox((self.chart, 1), panel(side, width=48), margins=SLIM))
        runner = PlanRunner(self, shell.frames, progress)
        runner.answered.connect(self._show)
        runner.failed.connect(self._explain)
        shell.workspace.opened.connect(partial(self._explain, ""))

    def _explain(self, problem: str = "", *_: object) -> None:
        self._show(None)
        self.chart.draw(None)
        self._result.hide()
        self.text.say([problem])

    def _show(self, answer: CampaignProgress | None) -> None:
        """With None, the last picture stays until the next arrives."""
        self._answer = answer
        self._save.setEnabled(bool(answer))
        self.text.say(answer.sentences if answer else ())
        if answer:
            self._result.offer({i: chart.up.name for i, chart in enumerate(answer.charts)})
            self._result.setVisible(len(answer.charts) > 1)
            self._draw(self._result.value)

    def _draw(self, index: int) -> None:
        if self._answer:
            self.chart.draw(self._answer.charts[index])
