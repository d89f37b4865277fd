"""The main window, which only assembles parts that are defined elsewhere."""

from PySide6.QtCore import QEvent, QSize, Qt
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QMenu, QSplitter, QWidget

from gpdesk.ui.controllers.worker import Worker
from gpdesk.ui.menus.edit import EditMenu
from gpdesk.ui.menus.file import FileMenu
from gpdesk.ui.menus.learn import HelpMenu, LearnMenu
from gpdesk.ui.menus.model import ModelMenu
from gpdesk.ui.menus.view import ViewMenu
from gpdesk.ui.shell import Shell
from gpdesk.ui.sidebar.display import DisplayPanel
from gpdesk.ui.sidebar.model import ModelPanel
from gpdesk.ui.sidebar.setting import SettingPanel
from gpdesk.ui.tabs import pages
from gpdesk.ui.toolbar import toolbar
from gpdesk.ui.widgets.keyboard import order_tabs
from gpdesk.ui.widgets.layouts import digits, panel, scroll_area, vbox
from gpdesk.ui.widgets.looks import configured

_CLOSE_TIMEOUT = 0.5  # seconds that closing waits for each worker
_SIZE, _FRAME = QSize(1400, 820), QSize(16, 40)  # _FRAME leaves room for the title bar and borders.


class Window(Shell):
    """Adds the menus, the toolbar, the sidebar and the tabs to the shell, and closes safely."""

    def __init__(self) -> None:
        super().__init__()
        configured(self, windowTitle="gpdesk", acceptDrops=True)
        self.resize(_SIZE.boundedTo(self.screen().availableSize() - _FRAME))
        self.idle = True  # whether every worker had ended when the window closed
        self._leaving = self._closed = False
        workspace = self.workspace
        pages.add_tabs(self)
        file, edit, view, model = FileMenu(self), EditMenu(self), ViewMenu(self), ModelMenu(self)
        LearnMenu(self)
        HelpMenu(self)
        model_actions = model.automatic, model.look_harder, model.copy_to_manual
        self.model = ModelPanel(workspace, self.fits, self.frames, *model_actions)
        self.setting = SettingPanel(workspace, self.frames)
        self.display = DisplayPanel(workspace, view.redraw)
        self.row_actions = edit.of_rows
        self._selection_menu = QMenu(self)
        self._selection_menu.addActions(edit.of_selection)
        self.canvas.boxed.connect(self._selection_menu.popup)
        self.documents.changed.connect(self._show_title)

        panels = self.setting, self.model, self.display
        column = vbox(*panels, (QWidget(), 1), spacing=12)
        side = scroll_area(panel(column, margins=(12, 12, 12, 12)))
        side.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        configured(side, minimumWidth=digits(self, 42), focusPolicy=Qt.FocusPolicy.NoFocus)
        splitter = QSplitter(childrenCollapsible=False)
        for part in self.lesson, self.tabs, side:
            splitter.addWidget(part)
        splitter.setStretchFactor(1, 1)
        splitter.setSizes([0, self.width(), side.minimumWidth()])
        self.setCentralWidget(splitter)
        self.addToolBar(toolbar(workspace, file, edit, view, model))
        self.setStatusBar(self.status)
        self.canvas.setFocus()
        workspace.changed.emit(workspace.scene)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if event.mimeData().hasUrls() or event.mimeData().hasText():
            event.setDropAction(Qt.DropAction.CopyAction)  # A move would delete the original.
            event.accept()

    def dropEvent(self, event: QDropEvent) -> None:
        event.setDropAction(Qt.DropAction.CopyAction)
        self.documents.take(event.mimeData())

    def focusNextPrevChild(self, forwards: bool) -> bool:
        order_tabs(self.centralWidget() or self)
        return super().focusNextPrevChild(forwards)

    def changeEvent(self, event: QEvent) -> None:
        """End a drag when a dialog opens, since the dialog would swallow the mouse release."""
        left = event.type() == QEvent.Type.ActivationChange and not self.isActiveWindow()
        if left and self.workspace.gesture:
            self.workspace.end_gesture()
        super().changeEvent(event)

    def closeEvent(self, event: QCloseEvent) -> None:
        writing = (task.asks_to_wait() for task in (self.documents.saving, self.exports.task))
        if not self._leaving and (any(writing) or not self.workspace.commit_typing()):
            event.ignore()
        elif self.documents.unsaved and not self._leaving:
            event.ignore()
            self.documents.once_safe(self.leave)
        elif not self._closed:
            self._closed = True
            self._shut_down()

    def leave(self) -> None:
        """Close without asking."""
        self._leaving = True
        self.close()

    def _show_title(self) -> None:
        title = f"{self.documents.name}{' •' * self.documents.unsaved} – gpdesk"
        self.setWindowTitle(title.replace("[*]", "[*][*]"))

    def _shut_down(self) -> None:
        workers = self.findChildren(Worker)
        for worker in workers:
            worker.cancel()
        self.idle = all([worker.close(_CLOSE_TIMEOUT) for worker in workers])  # noqa: C419 - close each
        self.recovery.close()
        self.exports.leave_clipboard()
