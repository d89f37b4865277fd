"""A job that the user asked for and waits for, with progress and Cancel in the status bar."""

from collections.abc import Callable
from typing import TypeVar

from PySide6.QtCore import QObject

from gpdesk.ui.controllers.worker import Worker
from gpdesk.ui.widgets.notices import Notices
from gpdesk.ui.widgets.status import Status

T = TypeVar("T")


class ForegroundTask(QObject):
    """Runs one job at a time. A new job cancels the last or, with `must_finish`, is refused."""

    def __init__(self, status: Status, notices: Notices, *, must_finish: bool = False) -> None:
        super().__init__(status)
        self._must_finish = must_finish
        self._status, self._notices, self._task = status, notices, ""
        self.worker = Worker(self)
        self.worker.failed.connect(self._end)

    def run(self, task: str, work: Callable[[], T], done: Callable[[T], object]) -> None:
        def finish(result: T) -> None:
            self._end()
            done(result)

        if self._must_finish and self.asks_to_wait():
            return
        self.cancel()
        self._task = task
        self._track(0.0)
        self.worker.submit(work, finish)

    def asks_to_wait(self) -> bool:
        """Whether a job is running, which the user is then asked to wait for or to cancel."""
        if self.worker.busy:
            sentence = f"{self._task} is still under way. Wait for it, or cancel it."
            self._notices.say("file", sentence)
        return self.worker.busy

    def report(self, fraction: float) -> None:
        """Report progress. The running job calls this from its thread."""
        self.worker.post(self._track, fraction)

    def cancel(self) -> None:
        self.worker.cancel()
        self._end()

    def _track(self, fraction: float | None) -> None:
        self._status.track(self._task, fraction, self.cancel)

    def _end(self, problem: str = "") -> None:
        self._track(None)
        self._notices.say("file", problem)
