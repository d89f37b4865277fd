"""The lessons and examples that come with gpdesk, and the buttons on an empty plot."""

from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMenu, QPushButton, QWidget

from gpdesk.files.projects import project
from gpdesk.files.projects.project import Project
from gpdesk.scene.scene import Lesson, Scene
from gpdesk.ui.controllers.documents import Documents
from gpdesk.ui.controllers.workspace import Workspace
from gpdesk.ui.widgets.layouts import FLUSH, hbox
from gpdesk.ui.widgets.looks import push_button
from gpdesk.ui.widgets.notices import Notices

if TYPE_CHECKING:
    from gpdesk.files.projects.examples import Example

_BUTTONS_TOP = 0.17  # as a share of the plot's height


class Library(QObject):
    """Opens a lesson or an example as a new document, so that saving never changes the original.

    Its menus are filled when they are first shown, since importing the readers slows the launch.
    """

    def __init__(self, documents: Documents, notices: Notices) -> None:
        super().__init__(documents)
        self._documents, self._notices = documents, notices

    def list_examples(self, menu: QMenu) -> QMenu:
        def fill() -> None:
            from gpdesk.files.projects.examples import EXAMPLES

            for each in EXAMPLES:
                menu.addAction(each.title, partial(self._example, each)).setToolTip(each.about)

        menu.setToolTipsVisible(True)
        menu.aboutToShow.connect(fill, Qt.ConnectionType.SingleShotConnection)
        return menu

    def list_lessons(self, menu: QMenu) -> None:
        """They go at the top of the menu."""

        def fill() -> None:
            first = menu.actions()[0]
            for title, path in _lessons().items():
                menu.insertAction(first, action := QAction(title, menu))
                action.triggered.connect(partial(self.open_lesson, path))

        menu.aboutToShow.connect(fill, Qt.ConnectionType.SingleShotConnection)

    def start_tour(self) -> None:
        self.open_lesson(next(iter(_lessons().values())))

    def after(self, lesson: Lesson) -> Path | None:
        """The file of the next lesson, if this is one of the course and not its last."""
        pairs = pairwise(_lessons().items())
        return next((path for (t, _), (_, path) in pairs if t.endswith(f". {lesson.title}")), None)

    def open_lesson(self, path: Path, _checked: bool = False) -> None:
        self._documents.reading.run("Opening", partial(project.load, path), self._documents.replace)

    def _example(self, example: "Example") -> None:
        from gpdesk.files.projects.examples import scene_of

        def show(scene: Scene) -> None:
            self._documents.show(Project(scene))
            self._notices.inform("example", example.about)

        def ask(scene: Scene) -> None:
            self._documents.once_safe(partial(show, scene))

        self._documents.reading.run("Opening", partial(scene_of, example), ask)


def _lessons() -> dict[str, Path]:
    from gpdesk.files.projects.examples import lessons

    return lessons()


class Welcome(QWidget):
    """Three buttons over the empty plot. A click anywhere else still adds a point."""

    def __init__(
        self, plot: QWidget, workspace: Workspace, library: Library, documents: Documents
    ) -> None:
        super().__init__(plot)
        self._plot = plot
        tour, examples = push_button("Take the tour", library.start_tour), QPushButton("Examples")
        examples.setMenu(library.list_examples(QMenu(examples)))
        self.setLayout(hbox(tour, examples, push_button("Open…", documents.choose), margins=FLUSH))
        plot.installEventFilter(self)
        workspace.changed.connect(
            lambda scene: self.setVisible(scene.empty and not scene.measurements.labels)
        )

    def eventFilter(self, _plot: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize:
            self.adjustSize()
            left = (self._plot.width() - self.width()) // 2 + 15
            self.move(left, round(_BUTTONS_TOP * self._plot.height()))
        return False
