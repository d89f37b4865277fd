"""New, Open, Save and Reload: which document the window holds, and that no work is lost."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtWidgets import QMessageBox, QWidget

from gpdesk.files import project
from gpdesk.files.project import Project
from gpdesk.files.reading import SUFFIXES, read
from gpdesk.files.reloading import Reloaded, reloaded
from gpdesk.scene.scene import Lesson, Scene
from gpdesk.ui import places
from gpdesk.ui.errand import Errand
from gpdesk.ui.frames import Frames
from gpdesk.ui.importer import Importer
from gpdesk.ui.looks import configured
from gpdesk.ui.panels.notices import Notices
from gpdesk.ui.panels.status import Status
from gpdesk.ui.trainer import Trainer
from gpdesk.ui.workspace import Workspace

Button = QMessageBox.StandardButton


class Documents(QObject):
    changed = Signal()  # the name, or whether there is unsaved work

    def __init__(
        self,
        window: QWidget,
        workspace: Workspace,
        trainer: Trainer,
        frames: Frames,
        notices: Notices,
        status: Status,
    ) -> None:
        super().__init__(window)
        self._window, self._workspace, self._notices = window, workspace, notices
        self._trainer, self._frames = trainer, frames
        self.reading, self.saving = Errand(status, notices), Errand(status, notices, precious=True)
        self.importer = Importer(window, self.reading)
        self.importer.ready.connect(self._imported)
        self.path: Path | None = None  # of the project
        self._lesson: Lesson | None = None  # as it is in its file
        self._shown = 0  # documents so far: a late save must not name the next one
        self.question: QMessageBox | None = None
        workspace.history.cleanChanged.connect(self.changed)
        workspace.changed.connect(self.changed)

    @property
    def name(self) -> str:
        scene = self._workspace.scene
        own = scene.source.name if scene.source else "Untitled"
        own = (scene.lesson and scene.lesson.title) or own
        return self.path.name if self.path else own

    @property
    def unsaved(self) -> bool:
        """Looking around the blank canvas is not work, and nor is paging through a lesson."""
        scene = self._workspace.scene
        blank = (
            scene.empty
            and not (self.path or scene.pins)
            and scene.model == Scene.blank(len(scene.measurements.inputs)).model
        )
        lesson = scene.lesson
        paging = (
            lesson
            and replace(lesson, at=0) == self._lesson
            and replace(scene, lesson=None) == lesson.step.scene
        )
        return not (self._workspace.history.isClean() or blank or paging)

    @property
    def project(self) -> Project:
        return Project(self._workspace.scene, self._frames.view, self._trainer.answer)

    def new(self, inputs: int = 1) -> None:
        self.replace(Project(Scene.blank(inputs)))

    def choose(self) -> None:
        kinds = f"Data and projects (*{' *'.join((project.SUFFIX, *SUFFIXES))});;All files (*)"
        if path := places.to_open(self._window, "Open", kinds):
            self.open(path)

    def open(self, path: Path) -> None:
        """The scene stays as it is until the file has been read."""
        if project.is_project(path):
            self.reading.run(
                "Opening", partial(project.load, path), partial(self.replace, path=path)
            )
        else:
            self.importer.open(path)

    def replace(self, new: Project, path: Path | None = None, *, unsaved: bool = False) -> None:
        self.once_safe(partial(self.show, new, path, unsaved=unsaved))

    def show(self, new: Project, path: Path | None = None, *, unsaved: bool = False) -> None:
        """Takes the current document's place without asking."""
        self.path = path
        self._shown += 1
        self._lesson = None if unsaved else _from_the_start(new.scene)
        self._notices.say("example", "")
        if new.trained:
            self._trainer.remember(new.scene, new.trained)
        self._workspace.open(new.scene, new.view)
        if unsaved:
            self._workspace.history.resetClean()
        source = new.scene.source
        if origin := path or (source and source.path):
            places.remember(Path(origin))

    def once_safe(self, then: Callable[[], object]) -> None:
        """Call `then` once there is no unsaved work, or the user has let it go."""
        if not self.unsaved:
            then()
            return
        if self.question:
            self.question.reject()
        box = self.question = configured(QMessageBox(self._window), windowTitle="Unsaved changes")
        box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        box.setIcon(QMessageBox.Icon.Warning)
        box.setTextFormat(Qt.TextFormat.PlainText)
        what = f"the changes to “{self.name}”" if self.path else "this work as a project"
        box.setText(f"Save {what}?")
        box.setStandardButtons(Button.Save | Button.Discard | Button.Cancel)
        box.setDefaultButton(Button.Save)
        box.finished.connect(partial(self._answer, then))
        box.open()

    def save(self, then: Callable[[], object] = lambda: None, *, rename: bool = False) -> None:
        path = None if rename else self.path
        kinds = {project.SUFFIX: "gpdesk project"}
        if path := path or places.to_save(self._window, "Save project", self.name, kinds):
            work = partial(project.save, path, self.project)
            saved = partial(self._saved, path, self._shown, self._workspace.scene, then)
            self.saving.run("Saving", work, lambda _: saved())

    def reload(self) -> None:
        scene = self._workspace.scene
        if scene.source and scene.source.path:
            reader = partial(
                read, Path(scene.source.path), scene.source.options, self.reading.report
            )
            self.reading.run(
                "Reading", lambda: reloaded(scene, reader()), partial(self._reloaded, scene)
            )

    def _answer(self, then: Callable[[], object], answer: int) -> None:
        self.question = None
        if answer == Button.Save:
            self.save(then)
        elif answer == Button.Discard:
            then()

    def _saved(self, path: Path, shown: int, scene: Scene, then: Callable[[], object]) -> None:
        """If the user went on editing meanwhile, that is still unsaved."""
        places.remember(path)
        if shown != self._shown:
            return
        self.path, self._lesson = path, _from_the_start(scene)
        if self._frames.previewing:
            sentence = "Your own model was saved. To keep the candidate, adopt it and save again."
            self._notices.say("edit", sentence)
        if self._workspace.scene is scene:
            self._workspace.history.setClean()
            then()
        else:
            self._workspace.history.resetClean()
        self.changed.emit()

    def _imported(self, scene: Scene) -> None:
        self.replace(Project(scene), unsaved=not (scene.source and scene.source.path))

    def _reloaded(self, before: Scene, result: Reloaded) -> None:
        if self._workspace.scene is not before:
            self.reload()
            return
        self._workspace.edit("Reload", lambda _: result.scene)
        self._notices.say("edit", result.sentence)


def _from_the_start(scene: Scene) -> Lesson | None:
    return scene.lesson and replace(scene.lesson, at=0)
