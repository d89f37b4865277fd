"""The commands New, Open and Save."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QMimeData, QObject, Qt, Signal
from PySide6.QtWidgets import QMessageBox, QWidget

from gpdesk.files.atomic import same_file
from gpdesk.files.projects import project
from gpdesk.files.projects.project import Fingerprint, Project
from gpdesk.files.reading import SUFFIXES
from gpdesk.scene.edits import runs
from gpdesk.scene.scene import Lesson, Scene
from gpdesk.ui.controllers import places
from gpdesk.ui.controllers.foreground import ForegroundTask
from gpdesk.ui.controllers.services import Services
from gpdesk.ui.widgets.looks import configured
from gpdesk.ui.widgets.notices import Remedy

if TYPE_CHECKING:
    from gpdesk.ui.controllers.importer import Importer

Button = QMessageBox.StandardButton
Then = Callable[[], object]


class Documents(QObject):
    """Opens and saves projects and data files, and asks before unsaved work is dropped."""

    changed = Signal()  # The name, or whether there is unsaved work, may have changed.

    def __init__(self, window: QWidget, services: Services) -> None:
        super().__init__(window)
        workspace, notices = services.workspace, services.notices
        self._window, self._workspace, self._notices = window, workspace, notices
        self._fits, self._frames = services.fits, services.frames
        self.reading = ForegroundTask(services.status, notices)
        self.saving = ForegroundTask(services.status, notices, must_finish=True)
        self.path: Path | None = None  # the project's file
        self._fingerprint: Fingerprint = ()  # that file's checksums when we last opened or saved it
        self._lesson: Lesson | None = None  # the lesson as it was opened or saved
        self._shown = 0  # This counts documents, so that a slow save cannot rename a newer one.
        self.question: QMessageBox | None = None
        workspace.history.cleanChanged.connect(self.changed)
        workspace.changed.connect(self.changed)

    @cached_property
    def importer(self) -> "Importer":
        """It is made on first use, since importing its dialog would slow the launch."""
        from gpdesk.ui.controllers.importer import Importer

        importer = Importer(self._window, self.reading)
        importer.ready.connect(self._imported)
        importer.headings_found.connect(self.new_experiment)
        return importer

    @property
    def name(self) -> str:
        scene = self._workspace.scene
        own = scene.source.name if scene.source else "Untitled"
        own = (scene.lesson and scene.lesson.title) or own
        return self.path.name if self.path else own

    @property
    def unsaved(self) -> bool:
        """Whether there is work to save. Restyling a blank plot or paging a lesson is not work."""
        scene = self._workspace.scene
        untouched = scene.empty and not (self.path or scene.pins)
        inputs, yes_no = len(scene.measurements.inputs), bool(scene.measurements.labels)
        blank = untouched and scene.model == Scene.blank(inputs, yes_no=yes_no).model
        lesson = scene.lesson
        same_lesson = _from_the_start(scene) == self._lesson
        paging = lesson and same_lesson and replace(scene, lesson=None) == lesson.step.scene
        return not (self._workspace.history.isClean() or blank or paging)

    @property
    def project(self) -> Project:
        return Project.of(self._workspace.scene, self._frames.view, self._fits.results)

    def new(self, inputs: int = 1, *, yes_no: bool = False) -> None:
        self.replace(Project(Scene.blank(inputs, yes_no=yes_no)))

    def new_experiment(self, headings: Sequence[str] = ()) -> None:
        from gpdesk.ui.dialogs.experiment import ExperimentDialog

        def show(scene: Scene) -> None:
            self.show(Project(scene), unsaved=True)
            sentence = "Do these runs and type in their results. Plan then suggests the next ones."
            self._notices.inform("example", sentence)

        ExperimentDialog(self._window, lambda s: self.once_safe(partial(show, s)), headings).open()

    def choose(self) -> None:
        kinds = {"Data and projects": (project.SUFFIX, *SUFFIXES)}
        if path := places.to_open(self._window, "Open", kinds):
            self.open(path)

    def open(self, path: Path) -> None:
        """The scene stays as it is until the file has been read."""
        if project.is_project(path):
            self.reading.run(
                "Opening",
                lambda: (project.fingerprint(path), project.load(path)),
                lambda found: self.once_safe(partial(self._opened, path, *found)),
            )
        else:
            self.importer.open(path)

    def take(self, offer: QMimeData) -> None:
        """Open what was dropped or pasted: a file, or cells from a spreadsheet."""
        if files := [url.toLocalFile() for url in offer.urls() if url.isLocalFile()]:
            self.open(Path(files[0]))
        else:
            self.importer.paste(offer.text())

    def replace(self, new: Project) -> None:
        self.once_safe(partial(self.show, new))

    def show(self, new: Project, path: Path | None = None, *, unsaved: bool = False) -> None:
        """Replace the current document without asking."""
        self.path = path
        self._shown += 1
        self._lesson = None if unsaved else _from_the_start(new.scene)
        self._notices.say("example", "")
        for each, trained in zip(new.scene.each, new.results, strict=True):
            if trained:
                self._fits.remember(each, trained)
        self._workspace.open(new.scene, new.view)
        if unsaved:
            self._workspace.history.resetClean()
        source = new.scene.source
        if origin := path or (source and source.path):
            places.remember(Path(origin))

    def once_safe(self, then: Then) -> None:
        """Call `then` once there is no unsaved work, or the user has discarded it."""
        if not self._workspace.commit_typing():
            return
        if not self.unsaved:
            then()
            return
        what = f"the changes to “{self.name}”" if self.path else "this work as a project"
        save = partial(self.save, partial(self.once_safe, then))
        self._ask("Unsaved changes", f"Save {what}?", Remedy("Save", save), Remedy("Discard", then))

    def save(self, then: Then = lambda: None, *, rename: bool = False) -> None:
        if self.path and not rename:
            self._write(self.path, then)
        else:
            self._save_as(self.name, then)

    def refuses(self, path: Path, *others: Path | None) -> bool:
        """Whether `path` is an open data file or one of `others`. If so, the user is told."""
        scene = self._workspace.scene
        steps = scene.lesson.steps if scene.lesson else ()
        sources = {scene.source, *(step.scene.source for step in steps)}
        for file in filter(None, (*map(places.data_file, sources), *others)):
            if same_file(path, file):
                sentence = f"Nothing was written: that would replace “{file.name}”, which is open."
                self._notices.say("file", f"{sentence} Choose another name.")
                return True
        return False

    def _opened(self, path: Path, fingerprint: Fingerprint, new: Project) -> None:
        self._fingerprint = fingerprint
        self.show(new, path)
        places.remember_data(new.scene.source)

    def _ask(self, title: str, text: str, safe: Remedy, destructive: Remedy) -> None:
        """Offer two answers and Cancel, in place of any question that is still open."""
        if self.question:
            self.question.reject()
        box = self.question = QMessageBox(self._window, textFormat=Qt.TextFormat.PlainText)
        box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        configured(box, windowTitle=title, icon=QMessageBox.Icon.Warning, text=text)
        box.setStandardButtons(Button.Save | Button.Discard | Button.Cancel)
        box.setDefaultButton(Button.Save)
        answers = {Button.Save: safe, Button.Discard: destructive}
        for button, answer in answers.items():
            box.button(button).setText(answer.label)

        def finish(button: int) -> None:
            self.question = None
            for each, answer in answers.items():
                if button == each:
                    answer.apply()

        box.finished.connect(finish)
        box.open()

    def _save_as(self, name: str, then: Then) -> None:
        kinds = {project.SUFFIX: "gpdesk project"}
        if path := places.to_save(self._window, "Save project", name, kinds):
            self._write(path, then)

    def _write(self, path: Path, then: Then, *, regardless: bool = False) -> None:
        """Save the project. Unless `regardless`, ask first if the file has changed on disk."""
        if self.refuses(path):
            return
        own, expected, work, shown = self.path, self._fingerprint, self.project, self._shown

        def write() -> Fingerprint | None:
            guarded = own and not regardless and same_file(path, own)
            if guarded and project.fingerprint(path) != expected:
                return None
            project.save(path, work)
            return project.fingerprint(path)

        def done(fingerprint: Fingerprint | None) -> None:
            if fingerprint is not None:
                places.remember(path)
                places.remember_data(work.scene.source)
                if shown == self._shown:
                    self._saved(path, fingerprint, work.scene, then)
            elif shown == self._shown:
                self._offer_copy(path, then)
            else:
                self._notices.say("file", f"“{path.name}” had changed, so it was not replaced.")

        self.saving.run("Saving", write, done)

    def _offer_copy(self, path: Path, then: Then) -> None:
        self._ask(
            "The project has changed",
            f"“{path.name}” has changed since you opened or saved it, perhaps in another window. "
            "Replacing it would lose those changes.",
            Remedy("Save a copy…", partial(self._save_as, f"{path.stem} copy{path.suffix}", then)),
            Remedy("Replace it", partial(self._write, path, then, regardless=True)),
        )

    def _saved(self, path: Path, fingerprint: Fingerprint, scene: Scene, then: Then) -> None:
        """Edits that were made while the file was being written still count as unsaved."""
        self.path, self._fingerprint, self._lesson = path, fingerprint, _from_the_start(scene)
        if self._workspace.scene is scene:
            self._workspace.history.setClean()
            then()
        else:
            self._workspace.history.resetClean()
        self.changed.emit()

    def _imported(self, scene: Scene) -> None:
        def show() -> None:
            self.show(Project(scene), unsaved=not (scene.source and scene.source.path))
            may_have_gaps = scene.is_series or scene.measurements.coordinates
            if not may_have_gaps and (count := len(runs.unmeasured(scene))) > 1:
                sentence = f"{count:,} rows have no result. Are they the runs that you can make?"
                take = partial(self._workspace.edit, "List candidates", runs.list_unmeasured)
                self._notices.inform("example", sentence, Remedy("Suggest only these", take))

        self.once_safe(show)


def _from_the_start(scene: Scene) -> Lesson | None:
    return scene.lesson and replace(scene.lesson, at=0)
