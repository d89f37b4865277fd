"""The Truth page: a known function to measure, hide and reveal, and the band's coverage of it."""

from functools import partial

from PySide6.QtWidgets import QCheckBox, QGridLayout, QLineEdit, QSpinBox, QWidget

from gpdesk.scene.edits import teaching
from gpdesk.scene.frames.frame import Frame
from gpdesk.scene.scene import Scene
from gpdesk.scene.view import View
from gpdesk.table import wording
from gpdesk.ui.controllers.frames import Frames
from gpdesk.ui.controllers.workspace import Workspace
from gpdesk.ui.widgets.looks import configured, plain_label, push_button


class TruthTab(QWidget):
    def __init__(self, workspace: Workspace, frames: Frames) -> None:
        super().__init__()
        self._workspace, self._frames = workspace, frames
        self.formula = configured(QLineEdit(), accessibleName="True function")
        self.formula.editingFinished.connect(self._type)
        tip = "A random curve from the kernel with the manual values."
        draw = push_button("Draw from the prior", self._draw, tip)
        self.count = QSpinBox(minimum=1, maximum=1000)
        configured(self.count, value=10, accessibleName="Points to measure")
        self.noise = configured(QLineEdit("0.1"), accessibleName="True noise")
        tip = "Add noisy points at random places in the view."
        measure = partial(workspace.edit, "Measure", self._measured)
        self.measure = push_button("Measure", measure, tip)
        self.shown = QCheckBox("Reveal the true function")
        self.shown.clicked.connect(self._reveal)
        self.text = plain_label(wrap=True)
        self._noise_label = plain_label()
        grid = QGridLayout(self)
        grid.addWidget(plain_label("f(x) ="), 0, 0)
        grid.addWidget(self.formula, 0, 1, 1, 3)
        grid.addWidget(draw, 0, 4)
        row = plain_label("Points"), self.count, self._noise_label, self.noise, self.measure
        for i, widget in enumerate(row):
            grid.addWidget(widget, 1, i)
        grid.addWidget(self.shown, 2, 1, 1, 4)
        grid.addWidget(self.text, 3, 1, 1, 5)
        grid.setColumnStretch(5, 1)
        grid.setRowStretch(4, 1)
        workspace.changed.connect(self._show)
        frames.framed.connect(self._show_score)
        self._show(workspace.scene)
        self._show_score(frames.frame)

    def _measured(self, scene: Scene) -> Scene:
        noise = wording.read_number(self.noise.text())
        return teaching.measure_truth(scene, self._frames.view or View(), self.count.value(), noise)

    def _draw(self) -> None:
        self.formula.setModified(False)
        frame = self._frames.frame
        self._workspace.edit("Draw a function", teaching.draw_truth, frame and frame.recipe.model)

    def _reveal(self, shown: bool) -> None:
        # Discard half-typed text, which would reveal a formula that is being hidden.
        self.formula.setModified(False)
        self._workspace.edit("Reveal or hide", teaching.show_truth, shown)

    def _type(self) -> None:
        edit, text = self._workspace.edit, self.formula.text()
        if self.formula.isModified() and edit("Set function", teaching.type_truth, text):
            self.formula.setModified(False)

    def _show(self, scene: Scene) -> None:
        truth, unit = scene.truth, scene.measurements.y.unit
        self._noise_label.setText(f"with noise ({unit})" if unit else "with noise")
        secret = "hidden" if truth and not truth.shown else ""
        drawn = "drawn from the prior" if truth and truth.kernel else ""
        self.formula.setPlaceholderText(drawn or secret or "such as x sin(2x)")
        if not self.formula.isModified():
            self.formula.setText(truth.formula if truth and truth.shown else "")
        self.shown.setChecked(bool(truth and truth.shown))
        for control in self.shown, self.measure:
            control.setEnabled(truth is not None)

    def _show_score(self, frame: Frame | None) -> None:
        if frame is None or frame.truth_held is None:
            self.text.clear()
            return
        self.text.setText(
            f"The {wording.percent(frame.level)} band for the true curve holds it over "
            f"{frame.truth_held:.0%} of the view."
        )
