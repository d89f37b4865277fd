"""Lets a seed decide when workers and timers run, so that a failure can be run again."""

import sys
import threading
import time
import traceback

from PySide6.QtCore import QTimer, QTimerEvent
from PySide6.QtWidgets import QApplication

from gpdesk.ui.controllers.worker import Worker
from tests.ui.driver import PATIENCE

_NEVER = 10**9  # milliseconds


class Turns:
    """A worker waits for a turn before each job and each message. The window waits meanwhile."""

    def __init__(self, window, random, monkeypatch):
        self._window, self._random, self._ended = window, random, False
        self._gates = {}  # of the workers that wait for a turn
        submit, start = Worker.submit, QTimer.start

        def submit_at_once(worker, *job):
            """The worker's own zero timer would start the job at a moment that no seed decides."""
            submit(worker, *job)
            worker._start()
            self._rest(worker)

        monkeypatch.setattr(Worker, "submit", submit_at_once)
        for name in "_outcome", "post":
            monkeypatch.setattr(Worker, name, self._gated(getattr(Worker, name)))
        monkeypatch.setattr(QTimer, "start", lambda timer: start(timer, _NEVER))
        monkeypatch.setattr(QTimer, "setInterval", lambda _timer, _interval: None)
        for timer in self._timers():
            timer.start()

    def deal(self, haste=1):
        """One round, in which each worker and timer may get ahead or fall behind."""
        for worker in self._window.findChildren(Worker):
            for _ in range(haste * self._random.choice([0, 0, 1, 2, 5, 20])):
                if gate := self._gates.pop(worker, None):
                    gate.set()
                    self._rest(worker)
        for timer in self._timers():
            if self._random.random() < 0.2:
                QApplication.sendEvent(timer, QTimerEvent(timer.timerId()))

    def end(self):
        """From here on, the workers run freely."""
        self._ended = True
        while self._gates:
            self._gates.popitem()[1].set()

    def _timers(self):
        return [t for t in self._window.findChildren(QTimer) if t.isActive() and t.interval()]

    def _gated(self, method):
        def in_turn(worker, *arguments):
            if not self._ended:
                gate = self._gates[worker] = threading.Event()
                gate.wait()
            return method(worker, *arguments)

        return in_turn

    def _rest(self, worker):
        """Until the worker waits for a turn or for a job."""
        deadline = time.monotonic() + PATIENCE
        while True:
            with worker._wake:
                if worker in self._gates or not (worker._running or worker._waiting):
                    return
            assert time.monotonic() < deadline, f"a worker hangs:\n{_stack(worker)}"
            time.sleep(1e-4)


def _stack(worker):
    return "".join(traceback.format_stack(sys._current_frames()[worker._thread.ident]))
