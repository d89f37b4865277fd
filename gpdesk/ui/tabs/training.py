"""The Training page: the loss at each step, and the likelihood map."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from gpdesk.table import wording
from gpdesk.ui.controllers.fits import FitController
from gpdesk.ui.controllers.frames import Frames
from gpdesk.ui.controllers.workspace import Workspace
from gpdesk.ui.tabs.landscape import LikelihoodMap
from gpdesk.ui.widgets.chart import Chart
from gpdesk.ui.widgets.layouts import SLIM, hbox, vbox
from gpdesk.ui.widgets.looks import plain_label

_MEANING = "The loss is minus the log likelihood, per point. Lower is better."


class TrainingTab(QWidget):
    def __init__(self, workspace: Workspace, fits: FitController, frames: Frames) -> None:
        super().__init__()
        self._fits, self._frames = fits, frames
        self._chart = Chart("Loss at each training step")
        self._chart.setToolTip(_MEANING)
        self._chart.tighten()
        self.curve = self._chart.plotItem.plot(symbol="o", symbolSize=6, antialias=True)
        self.text = plain_label(wrap=True)
        self.map = LikelihoodMap(workspace, fits, frames)
        charts = hbox((self._chart, 2), (self.map, 4))
        self.setLayout(vbox((charts, 1), self.text, margins=SLIM))
        frames.settling.connect(self._show)
        self._chart.restyled.connect(self._show)

    def showEvent(self, _event: QShowEvent) -> None:
        self._show()

    def _show(self) -> None:
        if not self.isVisible():
            return
        trained, colour = self._fits.current, self._chart.theme.main
        losses = np.array(trained.losses if trained else ())
        self._chart.label("step", "loss")
        pen = pg.mkPen(colour, width=2)
        self.curve.setData(losses, pen=pen, symbolBrush=colour, symbolPen=None)
        if len(losses) > 1:
            steps = wording.count(len(losses) - 1, "step")
            state = f"The loss went from {losses[0]:.4f} to {losses[-1]:.4f} in {steps}."
            if trained and trained.model.automatic:
                state += " That was for the plain model, with which Automatic begins."
        elif self._fits.recipe.mode != "trained" and not self._fits.leader.automatic:
            state = "Switch to Trained to learn the values from the points."
        elif trained and trained.finished:
            free = not all(value.held for value in trained.model.hyperparameters)
            state = "There is nothing to learn: add points, or unlock a value."
            if free and len(self._fits.recipe.measurements.data()):
                state = "These values were learned with no record of the steps."
        else:
            state = "Looking for a good start…"
        if (frame := self._frames.frame) and (fit := frame.fit) and len(fit.data):
            total, data_fit = fit.log_marginal_likelihood, -fit.misfit() / 2
            stretch = fit.model.likelihood.jacobian(fit.data)
            # The split holds only for Gaussian rows.
            split = fit.modelled.is_gaussian * (
                f" = data fit {data_fit:.2f}, complexity {total - stretch - data_fit:+.2f}"
                f"{f', transform {stretch:+.2f}' * bool(fit.model.likelihood.transform)}"
            )
            state += (
                f"\n{'The leading model' if fit.model.others else 'On the plot'}: "
                f"loss {-total / len(fit.data):.6g}; log likelihood {total:.2f}{split}."
            )
        self.text.setText(state)
