"""Work off the GUI thread.

Every QObject stays in the GUI thread, and the work runs in a plain Python thread with a large
stack: Qt's own threads have too little for OpenBLAS on macOS.
"""

import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any, TypeVar

from PySide6.QtCore import QObject, Qt, QTimer, Signal

from gpdesk.cancel import Cancelled, cancel_when
from gpdesk.errors import InputError

T = TypeVar("T")
_STACK = 16 * 2**20


@dataclass(eq=False)
class _Job:
    """`work` runs in the worker thread, and `done` gets its result in the GUI thread."""

    work: Callable[[], Any]
    done: Callable[[Any], None]
    cancelled: threading.Event = field(default_factory=threading.Event)


class Worker(QObject):
    """Runs one job at a time. One more can wait, and a newer job replaces the waiting one.

    A finished job is delivered even if a newer one waits, or nothing would be shown during a drag.
    All methods but `post` are for the GUI thread.
    """

    failed = Signal(str)  # a sentence for the user
    _posted = Signal(object)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._wake = threading.Condition()
        self._waiting: _Job | None = None
        self._running: _Job | None = None
        self._undelivered: list[_Job] = []
        self._closed = False
        self._thread = threading.Thread(target=self._serve, daemon=True)
        self._posted.connect(self._call, Qt.ConnectionType.QueuedConnection)
        threading.stack_size(_STACK)
        self._thread.start()

    @property
    def busy(self) -> bool:
        return bool(self._undelivered)

    def submit(self, work: Callable[[], T], done: Callable[[T], None]) -> None:
        with self._wake:
            if self._waiting in self._undelivered:
                self._undelivered.remove(self._waiting)
            self._waiting = _Job(work, done)
            self._undelivered.append(self._waiting)
        # The job starts once the present event is handled, so that it does not slow the rest.
        QTimer.singleShot(0, self, self._start)

    def cancel(self) -> None:
        """Nothing that was submitted so far will be delivered."""
        with self._wake:
            self._waiting = None
        while self._undelivered:
            self._undelivered.pop().cancelled.set()

    def post(self, callback: Callable[..., None], *arguments: Any) -> None:
        """From the running job, queue a call in the GUI thread. Cancelling the job drops it."""
        if not self._closed:
            self._posted.emit((self._running, partial(callback, *arguments)))

    def close(self, timeout: float) -> bool:
        """Stop the thread, and return whether it ended in time. LAPACK cannot be interrupted."""
        self.cancel()
        with self._wake:
            self._closed = True
            self._wake.notify()
        self._thread.join(timeout)
        return not self._thread.is_alive()

    def _start(self) -> None:
        with self._wake:
            self._wake.notify()

    def _serve(self) -> None:
        while True:
            with self._wake:
                self._wake.wait_for(lambda: self._waiting or self._closed)
                self._running, self._waiting = self._waiting, None
            if self._running is None:
                return
            self.post(self._finish, self._running, self._outcome(self._running))
            self._running = None

    def _outcome(self, job: _Job) -> Callable[[], None]:
        try:
            with cancel_when(job.cancelled.is_set):
                return partial(job.done, job.work())
        except Cancelled:
            return lambda: None
        except InputError as error:
            return partial(self.failed.emit, str(error))
        except MemoryError:
            return partial(self.failed.emit, "There is not enough memory for this.")
        except Exception as error:
            return partial(self._crash, error)

    def _crash(self, error: Exception) -> None:
        self.failed.emit("This stopped because of an unexpected error.")
        raise error

    def _finish(self, job: _Job, deliver: Callable[[], None]) -> None:
        self._undelivered.remove(job)
        deliver()

    def _call(self, message: tuple[_Job, Callable[[], None]]) -> None:
        job, callback = message
        if not job.cancelled.is_set():
            callback()
