"""Reads a data file or a paste off the GUI thread, and asks what the file does not settle."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtWidgets import QWidget

from gpdesk.files.importing import imported, is_plain, table_of
from gpdesk.files.reading import Reading, read, read_text
from gpdesk.scene.measurements import Roles
from gpdesk.scene.opening import likely_roles
from gpdesk.scene.source import ReadOptions
from gpdesk.ui.dialogs.preview import Preview
from gpdesk.ui.errand import Errand


class Importer(QObject):
    ready = Signal(object)  # the scene

    def __init__(self, window: QWidget, errand: Errand) -> None:
        super().__init__(window)
        self._window, self._errand = window, errand
        self._path: Path | None = None
        self._read: Callable[[ReadOptions], Reading] = partial(read_text, "")
        self.preview: Preview | None = None
        errand.worker.failed.connect(self._tell_preview)

    def open(self, path: Path) -> None:
        self._start(path, partial(read, path, progress=self._errand.report))

    def paste(self, text: str) -> None:
        self._start(None, partial(read_text, text))

    def _start(self, path: Path | None, reader: Callable[[ReadOptions], Reading]) -> None:
        if self.preview:
            self.preview.reject()
        self._path, self._read = path, reader
        self._reread(ReadOptions())

    def _reread(self, options: ReadOptions) -> None:
        self._errand.run("Reading", partial(self._read, options), partial(self._show, options))

    def _show(self, options: ReadOptions, reading: Reading) -> None:
        if self.preview is None and is_plain(reading) and (roles := likely_roles(reading.table)):
            self._import(reading, roles, options)
            return
        if self.preview is None:
            self.preview = Preview(self._window, self._path.name if self._path else "pasted data")
            self.preview.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
            self.preview.reread.connect(self._reread)
            self.preview.finished.connect(self._finish)
        self.preview.show_reading(reading, options)
        self.preview.open()

    def _finish(self, accepted: int) -> None:
        preview, self.preview = self.preview, None
        self._errand.cancel()
        if accepted and preview and preview.reading:
            self._import(preview.reading, preview.roles.roles, preview.options)

    def _import(self, reading: Reading, roles: Roles, options: ReadOptions) -> None:
        work = partial(imported, table_of(reading), roles, self._path, options)
        self._errand.run("Reading", work, self.ready.emit)

    def _tell_preview(self, sentence: str) -> None:
        if self.preview:
            self.preview.show_problem(sentence)
