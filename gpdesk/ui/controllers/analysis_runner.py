"""Keeps a panel's analysis in step with the fit on the plot, while the panel is showing."""

from collections.abc import Callable, Hashable
from functools import partial
from typing import Any

from PySide6.QtCore import QEvent, QObject, Signal
from PySide6.QtWidgets import QWidget

from gpdesk.gp.fit import Fit
from gpdesk.scene.frames.frame import Frame
from gpdesk.ui.controllers.frames import Frames
from gpdesk.ui.controllers.worker import Worker


class Runner(QObject):
    """Calls `_follow` when the panel is shown, and whenever a fit may have settled."""

    answered = Signal(object)  # the result, or None when the last one no longer applies
    failed = Signal(str)  # the reason why the work failed, or why there is no fit

    def __init__(self, panel: QWidget, frames: Frames) -> None:
        super().__init__(panel)
        self._panel, self._frames = panel, frames
        self._asked: object = None
        self.worker = Worker(self)
        self.worker.failed.connect(self.failed)
        frames.settling.connect(self._follow)
        panel.installEventFilter(self)

    def eventFilter(self, _panel: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Show:
            self._follow()
        return False

    def _follow(self) -> None:
        raise NotImplementedError


class AnalysisRunner(Runner):
    """Runs `work(frame, fit, question)` in a worker whenever the fit or the question changes.

    The question holds the panel's own options. A `live` runner follows every frame of a drag, and
    any other waits until training and dragging have ended. One that `predicts` needs some y.
    """

    def __init__(
        self,
        panel: QWidget,
        frames: Frames,
        work: Callable[[Frame, Fit, Any], object],
        *,
        live: bool = False,
        predicts: bool = False,
    ) -> None:
        super().__init__(panel, frames)
        self._work, self._live, self._predicts = work, live, predicts
        self._question: Hashable = None

    def ask(self, question: Hashable) -> None:
        self._question = question
        self._follow()

    def _follow(self) -> None:
        frame = self._frames.frame if self._live else self._frames.settled
        asked = frame and frame.whole and (frame.recipe, frame.level, self._question)
        if asked == self._asked:
            return
        if not self._live:
            self.worker.cancel()
        self._asked = asked if self._panel.isVisible() else None
        self.answered.emit(None)
        if frame and self._predicts and self._frames.scene.awaits_results(frame.recipe):
            self.failed.emit("There are no results yet. Type them in the Data tab.")
        elif frame and frame.fit and self._asked:
            work = partial(self._work, frame, frame.fit, self._question)
            self.worker.submit(work, self.answered.emit)
        elif frame and self._asked:
            self.worker.cancel()
            self.failed.emit(frame.problem)
