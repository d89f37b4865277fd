"""The difference of each group from a control, drawn and in sentences."""

from dataclasses import replace
from functools import partial

from PySide6.QtWidgets import QWidget

from gpdesk.gp.fit import Fit
from gpdesk.scene.answers.groups import (
    GroupDifferences,
    group_differences,
    group_names,
    resolved,
    x_and_category,
)
from gpdesk.scene.frames.frame import Frame
from gpdesk.scene.requests import Contrast
from gpdesk.scene.scene import Scene
from gpdesk.ui.controllers.analysis_runner import AnalysisRunner
from gpdesk.ui.shell import Shell
from gpdesk.ui.tabs.table_buttons import TableButtons
from gpdesk.ui.widgets.chart import TraceChart
from gpdesk.ui.widgets.choice import Choice
from gpdesk.ui.widgets.layouts import SLIM, STRETCH, hbox, panel, vbox
from gpdesk.ui.widgets.looks import plain_label
from gpdesk.ui.widgets.sentences import Sentences


class GroupsTab(QWidget):
    def __init__(self, shell: Shell) -> None:
        super().__init__()
        self._workspace, exports = shell.workspace, shell.exports
        self.found: GroupDifferences | None = None
        self.chart, self.text = TraceChart("Differences between groups"), Sentences("Differences")
        tip = "The group whose difference is drawn."
        self.other = Choice("Compare", tip, {}, lambda label: self._change(other=label))
        tip = "The control, whose curve is subtracted."
        self.control = Choice("Compare with", tip, {}, lambda label: self._change(control=label))
        self._buttons = TableButtons(exports, "differences")
        self._buttons.setToolTip("The curves and their bands, as a table.")
        choices = plain_label("Compare"), (self.other, 1), plain_label("with"), (self.control, 1)
        side = vbox(hbox(*choices), (self.text, 1), hbox(STRETCH, self._buttons))
        self.setLayout(
            hbox((self.chart, 1), panel(side, width=58, margins=(6, 4, 0, 0)), margins=SLIM)
        )
        self._runner = AnalysisRunner(self, shell.frames, _answer, predicts=True)
        self._runner.answered.connect(self._show)
        self._runner.failed.connect(partial(self._show, None))
        shell.workspace.changed.connect(self._follow)
        self._show(None)
        self._follow(shell.workspace.scene)

    def _change(self, **labels: str) -> None:
        scene = self._workspace.scene
        before = resolved(scene.contrast, scene.measurements)
        contrast = resolved(replace(before, **labels), scene.measurements)
        if contrast != before:
            self._workspace.edit("Compare groups", replace, contrast=contrast)

    def _follow(self, scene: Scene) -> None:
        if not scene.grouped:
            return
        asked = resolved(scene.contrast, scene.measurements)
        category = x_and_category(scene.measurements)[-1]
        labels = dict(zip(category.levels, group_names(category), strict=True)) or {"": ""}
        others = {label: name for label, name in labels.items() if label != asked.control}
        self.control.offer(labels)
        self.control.show_value(asked.control)
        self.other.offer({"": "each group", **others} if len(others) != 1 else others)
        self.other.show_value(asked.other if len(others) != 1 else next(iter(others)))
        self._runner.ask(asked)

    def _show(self, found: GroupDifferences | None, reason: str = "") -> None:
        self.found = found
        self.text.say(found.sentences if found else [reason])
        self._buttons.offer(found.table if found and found.groups else None)
        self.chart.draw(found.chart(self._workspace.scene) if found else None)


def _answer(frame: Frame, fit: Fit, asked: Contrast | None) -> GroupDifferences:
    return group_differences(fit, frame.recipe.measurements, asked, frame.level)
