"""Keeps a copy of unsaved work, and offers it after a crash.

Each running gpdesk has a folder of its own, and holds a lock beside it. A folder whose lock can
be taken belongs to a process that is gone.
"""

import os
import shutil
from functools import partial
from pathlib import Path
from time import localtime, monotonic, strftime

from PySide6.QtCore import QLockFile, QObject, QStandardPaths, QTimer

from gpdesk.errors import InputError
from gpdesk.files.projects import project
from gpdesk.files.projects.project import Project
from gpdesk.ui.controllers.documents import Documents
from gpdesk.ui.controllers.worker import Worker
from gpdesk.ui.widgets.notices import Notices, Remedy

_LEAST_DELAY = 0.5  # seconds from an edit to its copy
_IDLE_SHARE = 10  # The next copy waits this many times as long as the last one took.


def recovery_folder() -> Path:
    location = QStandardPaths.StandardLocation.AppLocalDataLocation
    return Path(QStandardPaths.writableLocation(location)) / "recovery"


class _Slot:
    """One process's folder and its lock."""

    def __init__(self, folder: Path) -> None:
        self.folder, self._lock = folder, QLockFile(f"{folder}.lock")
        self._lock.setStaleLockTime(0)  # A lock never expires while its owner is alive.
        self.file = folder / f"work{project.SUFFIX}"

    def claim(self) -> bool:
        return self._lock.isLocked() or self._lock.tryLock(0)

    def write(self, work: Project | None) -> None:
        if work is None:
            shutil.rmtree(self.folder, ignore_errors=True)
            return
        try:
            self.folder.parent.mkdir(parents=True, exist_ok=True)
            self.claim()
            self.folder.mkdir(exist_ok=True)
        except OSError as error:
            raise InputError(f"{error.strerror}.") from None
        project.save(self.file, work, private=True)

    def release(self, *, keep: bool) -> None:
        if not keep:
            self.write(None)
        self._lock.unlock()


class Recovery(QObject):
    """Writes this process's recovery copy, and offers those that other processes left."""

    def __init__(self, documents: Documents, notices: Notices) -> None:
        super().__init__(documents)
        self._documents, self._notices = documents, notices
        self._own = _Slot(recovery_folder() / os.urandom(8).hex())
        self._offered: list[_Slot] = []
        self._kept: object = None
        self.worker = Worker(self)
        self.worker.failed.connect(self._warn)
        self._timer = QTimer(self, singleShot=True, interval=round(1000 * _LEAST_DELAY))
        self._timer.timeout.connect(self._keep)
        documents.changed.connect(self._schedule)

    def offer(self) -> None:
        for folder in sorted(self._own.folder.parent.glob("*/")):
            slot = _Slot(folder)
            if folder == self._own.folder or not slot.claim():
                continue
            if not slot.file.exists():
                slot.release(keep=False)
                continue
            self._offered.append(slot)
            when = strftime("%Y-%m-%d %H:%M", localtime(slot.file.stat().st_mtime))
            self._notices.say(
                folder.name,
                f"gpdesk closed unexpectedly with unsaved work from {when}.",
                Remedy("Recover", partial(self._load, slot)),
                Remedy("Discard", partial(slot.release, keep=False)),
            )

    def close(self) -> None:
        """Delete our own copy. Copies that were offered but not answered are kept for next time."""
        self._timer.stop()
        self._documents.changed.disconnect(self._schedule)
        self._own.release(keep=False)
        for slot in self._offered:
            slot.release(keep=True)

    def _schedule(self) -> None:
        if not self._timer.isActive():
            self._timer.start()

    def _keep(self) -> None:
        work = self._documents.project if self._documents.unsaved else None
        if (state := work and (work.scene, work.results)) != self._kept:
            self._kept = state
            self.worker.submit(partial(self._own.write, work), partial(self._pace, monotonic()))

    def _pace(self, started: float, _result: None) -> None:
        delay = max(_LEAST_DELAY, _IDLE_SHARE * (monotonic() - started))
        self._timer.setInterval(round(1000 * delay))

    def _load(self, slot: _Slot) -> None:
        def ask(work: Project) -> None:
            self._documents.once_safe(partial(self._take_over, slot, work))

        self._documents.reading.run("Recovering", partial(project.load, slot.file), ask)

    def _take_over(self, slot: _Slot, work: Project) -> None:
        """Take over the crashed process's folder, so that a copy exists at every moment."""
        self._documents.show(work, unsaved=True)
        self._offered.remove(slot)
        old, self._own = self._own, slot
        self.worker.submit(partial(old.release, keep=False), lambda _: None)

    def _warn(self, cause: str) -> None:
        self._notices.say("recovery", f"No recovery copy can be kept, so save your work. {cause}")
