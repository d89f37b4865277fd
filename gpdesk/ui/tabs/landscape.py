"""The likelihood map over two hyperparameters. A click on it shows that fit in Manual."""

from dataclasses import replace
from functools import lru_cache, partial

import numpy as np
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from gpdesk.drawing.maps import SurfacePicture
from gpdesk.gp.fit import Fit, Landscape
from gpdesk.gp.model import Model
from gpdesk.scene.edits import models
from gpdesk.scene.frames.contours import contours
from gpdesk.scene.frames.maps import Surface
from gpdesk.scene.trained import same_form
from gpdesk.scene.view import View
from gpdesk.table import wording
from gpdesk.table.cells import Cells
from gpdesk.table.table import Column
from gpdesk.ui.controllers.fits import FitController
from gpdesk.ui.controllers.frames import Frames
from gpdesk.ui.controllers.worker import Worker
from gpdesk.ui.controllers.workspace import Workspace
from gpdesk.ui.widgets.chart import HeatMap
from gpdesk.ui.widgets.choice import Choice
from gpdesk.ui.widgets.layouts import FLUSH, hbox, vbox
from gpdesk.ui.widgets.looks import configured, plain_label, small_font

_KEY = "● on the plot\n◆ an optimum\n— training"
_WALK = "walk.amplitude", "walk1.amplitude"
_DEPTHS = 1, 2, 4, 8, 16, 32, 64  # how far each contour lies below the highest log likelihood
_DEPTH_PER_ROW, _LEAST_DEPTH = 0.5, 12.0  # the range of log likelihood that the colours span


class LikelihoodMap(QWidget):
    def __init__(self, workspace: Workspace, fits: FitController, frames: Frames) -> None:
        super().__init__()
        self._workspace, self._fits, self._frames = workspace, fits, frames
        self.landscape: Landscape | None = None
        # This model has the hyperparameters that the map holds fixed.
        self._model: Model | None = None
        self._names: list[str] = []
        self._asked: object = None
        self.worker, self.pane = Worker(self), HeatMap("Likelihood map")
        self.pair = [
            Choice(f"Value {way}", f"The value that runs {way} the map.", {}, self._follow)
            for way in ("across", "up")
        ]
        choices = vbox()
        for text, choice in zip(("Across", "Up"), self.pair, strict=True):
            choices.addWidget(plain_label(text))
            choices.addWidget(configured(choice, minimumContentsLength=11))
        choices.addWidget(configured(plain_label(_KEY), font=small_font()))
        choices.addStretch()
        self.setLayout(hbox((self.pane, 1), choices, margins=FLUSH))
        self.pane.setToolTip("Click or drag to see the fit with those values.")
        self.pane.pressed.connect(workspace.begin_gesture)
        self.pane.dragged.connect(self._visit)
        self.pane.released.connect(workspace.end_gesture)
        self.pane.restyled.connect(self._draw)
        frames.settling.connect(self._follow)

    def showEvent(self, _event: QShowEvent) -> None:
        self._follow()

    def _follow(self, _choice: object = None) -> None:
        """Compute the map again, unless only its own two hyperparameters have changed."""
        frame = self._frames.settled
        if self.isVisible() and frame and frame.fit:
            model = frame.fit.model.by_hand
            pair = self._offer(model, yes_no=frame.fit.is_yes_no)
            numbers = [0.5 if i in pair else n for i, n in enumerate(model.numbers)]
            others = model.at(numbers, "held")
            asked = frame.recipe.measurements, others, pair, bool(len(frame.fit.data))
            if asked != self._asked or self._is_off_the_map(model, pair):
                self.worker.cancel()
                self._asked, self._model, self.landscape = asked, model, None
                if len(frame.fit.data) and pair[0] != pair[1]:
                    self.worker.submit(partial(self._compute, frame.fit, pair), lambda _: None)
        self._draw()

    def _is_off_the_map(self, model: Model, pair: tuple[int, int]) -> bool:
        if self.landscape is None:
            return False
        for index, axis in zip(pair, self.landscape.axes, strict=True):
            value, step = model.hyperparameters[index], axis[1] - axis[0]
            if value.parameter.positive and not value.number:
                continue  # No logarithmic map can hold a zero.
            own = np.log10(value.number) if value.parameter.positive else value.number
            if not axis[0] - step <= own <= axis[-1] + step:
                return True
        return False

    def _offer(self, model: Model, *, yes_no: bool) -> tuple[int, int]:
        inputs = self._workspace.scene.measurements.inputs
        names = [
            wording.value_name(name)
            + (f" of {inputs[v.input].name}" if v.input is not None and inputs[1:] else "")
            + " (log₁₀)" * (v.parameter.role == "position" and v.input in model.log_inputs)
            for name, v in zip(model.names, model.hyperparameters, strict=True)
        ]
        if yes_no:  # A single yes or no has no noise.
            names.pop()
        if names != self._names:
            self._names = names
            # A series' model holds its lengths and origins, and learns how far its level wanders.
            walks = [i for i, name in enumerate(model.names) if name in _WALK]
            across = walks[0] if walks and model.training == "series" else 0
            for choice, first in zip(self.pair, (across, len(names) - 1), strict=True):
                choice.offer(dict(enumerate(names)))
                choice.show_value(first)
                choice.view().setMinimumWidth(choice.view().sizeHintForColumn(0) + 24)
        return self.pair[0].value, self.pair[1].value

    def _compute(self, fit: Fit, pair: tuple[int, int]) -> None:
        """Runs in the worker thread, and posts ever finer maps."""
        for landscape in fit.landscapes(pair):
            self.worker.post(self._receive, landscape)

    def _receive(self, landscape: Landscape) -> None:
        self.landscape = landscape
        self._draw()

    def _visit(self, *place: float) -> None:
        if self._model and self._model.names == self._fits.leader.names:
            numbers = list(self._model.numbers)
            for choice, number in zip(self.pair, place, strict=True):
                numbers[choice.value] = number
            visited = self._model.at(numbers)
            self._workspace.edit("Try values", models.set_manual, visited)

    def _draw(self) -> None:
        found, frame, model, axes = self.landscape, self._frames.frame, self._model, self.pane.axes
        alike = frame and model and frame.recipe.model.names == model.names
        axes.setVisible(bool(found and alike))
        if not (found and frame and model and alike and self.isVisible()):
            return
        pair, theme = [choice.value for choice in self.pair], self.pane.theme
        logs = np.array([model.hyperparameters[i].parameter.positive for i in pair])
        ends = [end for a in found.axes for end in (1.5 * a[0] - a[1] / 2, 1.5 * a[-1] - a[-2] / 2)]
        axes.look_at(replace(View(*ends), log_x=bool(logs[0]), log_y=bool(logs[1])))
        inputs = frame.recipe.measurements.inputs
        across, up = (_axis(self._names[i], model, i, inputs) for i in pair)
        axes.label_axes(across, up, theme)
        surface = _surface(found, bool(frame.fit and found.rows < len(frame.fit.data)))
        axes.header.show_surface(surface, theme.ink)
        own = same_form(model, self._workspace.scene.model)
        trained = self._fits.result if own else None
        steps = np.array(trained.path if trained else ())
        path = steps.reshape(-1, len(model.hyperparameters))[:, pair]
        optima = np.where(logs, 10 ** np.where(logs, found.optima, 0), found.optima)
        ring = np.array([frame.recipe.model.numbers])[:, pair]
        axes.show_painting(SurfacePicture(theme, surface, path, ring, optima))


def _axis(name: str, model: Model, index: int, inputs: list[Column]) -> Column:
    """A hyperparameter as an axis. One that lies along an input takes its unit, or its dates."""
    value = model.hyperparameters[index]
    role, j = value.parameter.role, value.input or 0
    if role not in ("length", "period", "position") or j in model.log_inputs or j >= len(inputs):
        return Column(name, Cells.of([]))
    dated = inputs[j].kind == "date"
    if dated and role == "position":
        return Column(name, Cells.of([]), kind="date")
    return Column(name, Cells.of([]), "days" if dated else inputs[j].unit)


@lru_cache(maxsize=1)
def _surface(found: Landscape, partial_rows: bool) -> Surface:
    top = max(float(found.evidence.max()), -1e100)
    depth = max(_LEAST_DEPTH, _DEPTH_PER_ROW * found.rows)
    clipped = np.maximum(found.evidence, top - 2 * depth)
    title = f"Log likelihood{f' of {found.rows} rows' * partial_rows}"
    lines = contours(clipped, [top - each for each in _DEPTHS if each < depth])
    return Surface(title, clipped, top - depth, max(top, top - depth + 1), lines, of_y=True)
