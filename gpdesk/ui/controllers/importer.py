"""Reads a data file or a paste off the GUI thread, and asks the user about anything unclear."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtWidgets import QWidget

from gpdesk.files.importing import Opening, imported, opening
from gpdesk.files.reading import read, read_text
from gpdesk.files.reading.formats.decoding import EncodingError
from gpdesk.files.reading.records import NoTableError, Reading, table_of
from gpdesk.scene.axes import extremes, fitted_view
from gpdesk.scene.edits.columns import recount
from gpdesk.scene.edits.tables import with_results
from gpdesk.scene.scene import Scene
from gpdesk.table.measurements import MAX_INPUTS, Roles
from gpdesk.table.source import ReadOptions
from gpdesk.table.table import Counting, Scaling, Table
from gpdesk.ui.controllers import places
from gpdesk.ui.controllers.foreground import ForegroundTask
from gpdesk.ui.dialogs.preview import Preview


class Importer(QObject):
    """Makes a scene from a file or a paste, through the preview dialog if anything is unclear."""

    ready = Signal(object)  # the scene
    headings_found = Signal(object)  # those of a file that has no rows

    def __init__(self, window: QWidget, task: ForegroundTask) -> None:
        super().__init__(window)
        self._window, self._task = window, task
        self._path: Path | None = None
        self._read: Callable[[ReadOptions], Reading] = partial(read_text, "")
        self._earlier: ReadOptions | None = None  # how the open data were read, when restacking
        self.preview: Preview | None = None
        task.worker.failed.connect(self._tell_preview)

    def open(self, path: Path) -> None:
        self._start(path, partial(read, path, progress=self._task.report))

    def paste(self, text: str) -> None:
        self._start(None, partial(read_text, text))

    def restack(self, scene: Scene) -> None:
        """Show the scene's file in the preview again or, if it has none, the scene's own table."""
        if scene.source and (path := places.data_file(scene.source)):
            self._start(path, partial(read, path, progress=self._task.report), scene.source.options)
        else:
            plain = partial(replace, formula="", counting=None, scaling=Scaling())
            table = Table.of(*map(plain, scene.table.columns))
            reading = Reading(table, roles=scene.measurements.roles)
            self._start(None, lambda _: reading, ReadOptions())

    def _start(
        self,
        path: Path | None,
        reader: Callable[[ReadOptions], Reading],
        earlier: ReadOptions | None = None,
    ) -> None:
        if self.preview:
            self.preview.reject()
        self._path, self._read = path, reader
        self._earlier = earlier
        self._reread(earlier or ReadOptions())

    def _reread(self, options: ReadOptions) -> None:
        def work() -> Opening | EncodingError | NoTableError:
            try:
                return opening(reader(replace(options, stacking=None)), options, suggest=suggest)
            except EncodingError as error:
                return error
            except NoTableError as error:
                if not 0 < len(error.headings) <= MAX_INPUTS or self.preview:
                    raise
                return error

        reader = self._read
        suggest = self.preview.may_suggest if self.preview else not options.stacking
        self._task.run("Reading", work, self._show)

    def _show(self, outcome: Opening | EncodingError | NoTableError) -> None:
        """A text that cannot be decoded gets a preview too, where its encoding can be chosen."""
        if isinstance(outcome, NoTableError):
            self.headings_found.emit(outcome.headings)
            return
        if isinstance(outcome, EncodingError):
            preview = self._preview()
            preview.show_problem(str(outcome))
        elif outcome.roles and not (self.preview or self._earlier):
            self._import(outcome.reading, outcome.roles, outcome.options)
            return
        else:
            preview = self._preview()
            preview.show_reading(outcome.reading, outcome.options, outcome.wide, outcome.refusal)
        preview.open()

    def _preview(self) -> Preview:
        if self.preview is None:
            self.preview = Preview(self._window, self._path.name if self._path else "pasted data")
            self.preview.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
            self.preview.may_suggest = not (self._earlier and self._earlier.stacking)
            self.preview.reread.connect(self._reread)
            self.preview.finished.connect(self._finish)
        return self.preview

    def _finish(self, accepted: int) -> None:
        preview, self.preview = self.preview, None
        self._task.cancel()
        if accepted and preview and preview.reading:
            form = preview.roles
            self._import(preview.reading, form.roles, preview.options, form.counting, form.results)

    def _import(
        self,
        reading: Reading,
        roles: Roles,
        options: ReadOptions,
        counting: Counting | None = None,
        results: tuple[int, ...] = (),
    ) -> None:
        def work() -> Scene:
            scene = imported(table_of(reading), roles, path, options, guess=True)
            scene = with_results(recount(scene, counting) if counting else scene, results)
            fitted_view(scene, scene.model)  # These two fill caches for the GUI thread.
            extremes(scene.measurements)
            return scene

        path = self._path
        self._task.run("Reading", work, self.ready.emit)

    def _tell_preview(self, sentence: str) -> None:
        if self.preview:
            self.preview.show_problem(sentence)
