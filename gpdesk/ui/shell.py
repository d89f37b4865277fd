"""The base of the main window. Commands and tabs act on it, but it does not import them."""

from functools import cached_property, partial
from typing import TYPE_CHECKING

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QLineEdit, QMainWindow

from gpdesk.arrays import Array
from gpdesk.scene.scene import Scene, Step
from gpdesk.scene.view import input_across
from gpdesk.ui.controllers.checker import Checker
from gpdesk.ui.controllers.documents import Documents
from gpdesk.ui.controllers.exports import Exports
from gpdesk.ui.controllers.fits import FitController
from gpdesk.ui.controllers.frames import Frames
from gpdesk.ui.controllers.messenger import Messenger
from gpdesk.ui.controllers.recovery import Recovery
from gpdesk.ui.controllers.services import Services
from gpdesk.ui.controllers.workspace import Workspace
from gpdesk.ui.learning import Library, Welcome
from gpdesk.ui.plot.canvas import Canvas
from gpdesk.ui.plot.flags import flag_board, flag_plot, mark_runs
from gpdesk.ui.sidebar.lesson import LessonPanel
from gpdesk.ui.widgets.layouts import FLUSH, digits, panel, vbox
from gpdesk.ui.widgets.notices import Notices
from gpdesk.ui.widgets.status import Status
from gpdesk.ui.widgets.tabs import Tabs

if TYPE_CHECKING:
    from gpdesk.ui.controllers.reloader import Reloader
    from gpdesk.ui.plot.explorer import Explorer

_PRESENTATION = 1.5  # the magnification in presentation mode
_LESSON_WIDTH = 32  # in widths of a digit


class Shell(QMainWindow):
    """The controllers, the plot, the lesson panel and an empty row of tabs, wired together."""

    def __init__(self) -> None:
        super().__init__()
        self.workspace = workspace = Workspace(self)
        self.fits = fits = FitController(workspace)
        self.frames = frames = Frames(workspace, fits)
        self.notices, self.status = Notices(), Status(lambda: frames.view)
        self.canvas = Canvas(workspace, frames)
        self.explorer: Explorer | None = None  # It is made when it is first needed.
        self._plots = vbox((self.canvas, 1), margins=FLUSH, spacing=0)
        self._services = services = Services(workspace, fits, frames, self.notices, self.status)
        self.documents = Documents(self, services)
        self.exports = Exports(self, services, self.documents)
        self.recovery = Recovery(self.documents, self.notices)
        self.checker = Checker(self, services, self.exports)
        self.library = Library(self.documents, self.notices)
        Welcome(self.canvas, workspace, self.library, self.documents)
        self.lesson = LessonPanel(
            workspace, self.library, lambda: (self.canvas.plot.visible, self.tabs.current)
        )
        self.lesson.setFixedWidth(digits(self, _LESSON_WIDTH))
        self.tabs: Tabs = Tabs(panel(vbox(self.notices, (panel(self._plots), 1), spacing=0)))
        self.row_actions: list[QAction] = []  # The window fills this from its menus.
        self._runs: Array | None = None
        self._messenger = Messenger(services)
        self.lesson.arrived.connect(self._show_step)
        self.lesson.left.connect(self._messenger.explain_leaving)
        self.checker.changed.connect(lambda: self.tabs.flag("Check", self.checker.tone))
        self.checker.changed.connect(self._flag_rows)
        self.canvas.restyled.connect(self._flag_rows)
        frames.settling.connect(self._flag_rows)
        self.checker.details_wanted.connect(partial(self.tabs.open, "Check"))
        self.canvas.locked_click.connect(self._messenger.explain_lock)
        self.canvas.hovered.connect(self.status.hover)
        workspace.opened.connect(self._drop_typing)
        workspace.changed.connect(self._choose_plot)
        self.tabs.changed.connect(self._follow_tab)

    @cached_property
    def reloader(self) -> "Reloader":
        """It is made on first use, since importing the readers would slow the launch."""
        from gpdesk.ui.controllers.reloader import Reloader

        return Reloader(self, self._services, self.documents)

    def present(self, on: bool) -> None:
        """Enlarge the plot, its tabs and a lesson's words, for a projector."""
        magnification = _PRESENTATION if on else 1.0
        self.canvas.magnify(magnification)
        if self.explorer:
            self.explorer.view.magnify(magnification)
        self.tabs.magnify(magnification**0.5)  # The tabs have less room, so they grow less.
        font = self.font()
        font.setPointSizeF(font.pointSizeF() * magnification)
        for label in self.lesson.heading, self.lesson.text:
            font.setBold(label.font().bold())
            label.setFont(font)
        self.lesson.setFixedWidth(round(digits(self, _LESSON_WIDTH) * magnification**0.5))

    def show_runs(self, x: Array | None) -> None:
        """Number these suggested runs on a map."""
        self._runs = x
        self._flag_rows()

    def _follow_tab(self) -> None:
        self.status.show_theory(self.tabs.current_tab == "Theory")
        self.frames.predicting = self.tabs.current_tab == "Predict"
        self.frames.calibrating = self.tabs.current == "Calibration"
        self.frames.planning = self.tabs.current_tab == "Plan"
        self.canvas.follow_horizon()

    def _show_step(self, step: Step) -> None:
        self.tabs.offer(self.workspace.scene)  # The tabs may not yet have heard of the new scene.
        self.tabs.open(step.tab)
        self.canvas.look_at(step.view)
        self.lesson.take_focus()

    def _flag_rows(self) -> None:
        (points, count), alarm, theme = self.checker.flagged, self.checker.alarm, self.canvas.theme
        colour = theme.manual if alarm and len(alarm.rows) else theme.ink
        self.status.show_flagged(len(points) if points else 0, count)
        j = input_across(self.workspace.scene.measurements) if points else 0
        flag_plot(self.canvas.plot, points, colour, j)
        if self.explorer:
            flag_board(self.explorer.view.board, self.frames.frame, points, colour)
            mark_runs(self.explorer.view.board, self.frames.frame, self._runs)

    def _drop_typing(self) -> None:
        """Discard refused text, such as a faulty formula, when another document is opened."""
        for field in self.findChildren(QLineEdit):
            field.setModified(False)

    def _choose_plot(self, scene: Scene) -> None:
        has_layouts = scene.several or len(scene.responses) > 1
        if has_layouts and not self.explorer:
            from gpdesk.ui.plot.explorer import Explorer

            self.explorer = Explorer(self.workspace, self.frames, self.canvas)
            self.explorer.view.pointed.connect(self.status.readout.setText)
            self.explorer.view.locked_click.connect(self._messenger.explain_lock)
            self.explorer.view.magnify(self.canvas.magnification)
            self._plots.insertWidget(0, self.explorer)
        self.canvas.setHidden(scene.in_panels)
        if self.explorer:
            self.explorer.setVisible(has_layouts)
        self.tabs.offer(scene)
