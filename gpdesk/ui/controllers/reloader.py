"""The commands that read a file with the open document's choices."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QWidget

from gpdesk.files.applying import applied, needed_columns, read_alike, unsettled
from gpdesk.files.importing import missing_code_warning, reading_notes
from gpdesk.files.projects.project import Project
from gpdesk.files.reading import SUFFIXES, read
from gpdesk.files.reading.records import Ambiguity, table_of
from gpdesk.files.reloading import Reloaded, reloaded
from gpdesk.scene.edits import runs
from gpdesk.scene.scene import Scene
from gpdesk.table import wording
from gpdesk.table.source import ReadOptions
from gpdesk.ui.controllers import places
from gpdesk.ui.controllers.documents import Documents
from gpdesk.ui.controllers.services import Services
from gpdesk.ui.widgets.notices import Remedy

_DATA = {"Data": SUFFIXES}


class Reloader:
    """Reloads the data, lists the candidate runs of a file, or applies the choices to a file."""

    def __init__(self, window: QWidget, services: Services, documents: Documents) -> None:
        self._window, self._documents, self._reading = window, documents, documents.reading
        self._workspace, self._notices = services.workspace, services.notices

    def reload(self, file: Path | None = None) -> None:
        scene = self._workspace.scene
        if not scene.source:
            return
        if not (file or scene.source.path):
            self._find_data("Open the filled-in sheet")
            return
        if not (file := file or places.data_file(scene.source)):
            sentence = f"“{scene.source.name}” is not where this project expects it."
            self._notices.say("file", sentence, Remedy("Find it…", self._find_data))
            return
        located = replace(scene, source=replace(scene.source, path=str(file.resolve())))
        reader = partial(read, file, scene.source.options, self._reading.report)
        self._reading.run(
            "Reading", lambda: reloaded(located, reader()), partial(self._reloaded, scene, file)
        )

    def choose_candidates(self) -> None:
        if path := places.to_open(self._window, "Open a list of the runs that can be made", _DATA):
            self.add_candidates(path)

    def add_candidates(self, path: Path, options: ReadOptions | None = None) -> None:
        scene = self._workspace.scene
        usual = ReadOptions(usual_dates=scene.table.date_order)

        def work() -> Ambiguity | Scene:
            reading = read(path, options or usual, self._reading.report)
            return unsettled(scene, reading) or runs.list_file(scene, table_of(reading), path.name)

        def done(result: Ambiguity | Scene) -> None:
            if isinstance(result, Ambiguity):
                self._notices.ask("file", result, partial(self.add_candidates, path))
            elif self._workspace.scene is scene:
                self._workspace.push("Add candidates", result)
                listed = wording.count(len(runs.candidates(result)), "candidate")
                self._notices.inform("edit", f"Runs are now suggested only from {listed}.")
            else:
                self.add_candidates(path, options)

        self._reading.run("Reading", work, done)

    def choose_alike(self) -> None:
        if path := places.to_open(self._window, "Apply these choices to another file", _DATA):
            self.apply_to(path)

    def apply_to(self, path: Path, settled: ReadOptions | None = None) -> None:
        """The result is a new document with no file, so that Save cannot replace the project."""
        scene, name = self._workspace.scene, self._documents.name
        if not scene.source:
            return
        wanted = settled or scene.source.options

        def work() -> Ambiguity | tuple[Scene, str]:
            reading, options = read_alike(path, wanted, self._reading.report)
            if question := unsettled(scene, reading):
                return question
            needed = needed_columns(scene, reading.table)
            codes = dict.fromkeys(each.code for each in reading.suspects if each.column in needed)
            notes = (*reading_notes(reading), *(missing_code_warning(reading, c) for c in codes))
            sentence = f"This is “{path.name}” with the choices from “{name}”."
            return applied(scene, reading, path, options), " ".join([sentence, *notes])

        def show(new: Scene, sentence: str) -> None:
            self._documents.show(Project(new), unsaved=True)
            self._notices.inform("edit", sentence)

        def done(result: Ambiguity | tuple[Scene, str]) -> None:
            if isinstance(result, Ambiguity):
                self._notices.ask("file", result, partial(self.apply_to, path))
            else:
                self._documents.once_safe(partial(show, *result))

        self._reading.run("Reading", work, done)

    def _find_data(self, title: str = "Find the data file") -> None:
        if file := places.to_open(self._window, title):
            self.reload(file)

    def _reloaded(self, before: Scene, file: Path, result: Reloaded) -> None:
        if self._workspace.scene is not before:
            self.reload(file)
            return
        self._workspace.edit("Reload", lambda _: result.scene)
        self._notices.inform("edit", result.sentence)
