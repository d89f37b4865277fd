"""Uses a window as a person would: events enter at the top level, and Qt routes them."""

import gc
import time
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from PySide6.QtCore import QEvent, QMimeData, QPoint, QPointF, QSettings, Qt, QTimer, QUrl
from PySide6.QtGui import QAction, QDragEnterEvent, QDropEvent, QKeySequence, QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QApplication, QFileDialog, QLineEdit, QMenu, QWidget

from gpdesk.scene.edits import models, tables
from gpdesk.ui.controllers import recovery
from gpdesk.ui.controllers.worker import Worker

LEFT, RIGHT = Qt.MouseButton.LeftButton, Qt.MouseButton.RightButton
PLAIN, SHIFT = Qt.KeyboardModifier.NoModifier, Qt.KeyboardModifier.ShiftModifier
PATIENCE = 30  # seconds: only a hang takes this long


def keep_private(folder: Path) -> None:
    """Put the settings and the recovery copies in `folder`, on every platform."""
    QSettings.setDefaultFormat(QSettings.Format.IniFormat)
    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, str(folder))
    QApplication.setOrganizationName("gpdesk")
    recovery.recovery_folder = lambda: folder / "recovery"


def wait_until(condition) -> None:
    deadline = time.monotonic() + PATIENCE
    while True:
        QApplication.processEvents()
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
        if condition():
            return
        assert time.monotonic() < deadline, "the window never got there"
        time.sleep(0.001)


def _nothing() -> None:
    pass


class Driver:
    """Each action waits for the workers afterwards, except inside `hurried`."""

    def __init__(self, window, patient: bool = True) -> None:
        self.window, self._patient, self._meanwhile = window, patient, _nothing
        window.show()
        self.settle()

    @property
    def scene(self):
        return self.window.workspace.scene

    @property
    def picture(self):
        """What the plot paints."""
        return self.window.canvas.plot.picture

    @property
    def curve(self):
        return self.picture.frame.main

    @property
    def view(self):
        return self.window.canvas.plot.visible

    @property
    def points(self):
        return np.column_stack([self.picture.cloud.x, self.picture.cloud.y])

    @property
    def notices(self) -> str:
        return "\n".join(line.sentence for line in self.window.notices.lines.values())

    @property
    def front(self):
        """The open dialog, or else the window."""
        return QApplication.activeModalWidget() or self.window

    @property
    def busy(self) -> bool:
        return any(worker.busy for worker in self.window.findChildren(Worker))

    def settle(self) -> None:
        self._meanwhile()
        for _ in range(2):  # a new layout can ask for another frame
            wait_until(lambda: not (self._patient and self.busy))
        if self.front.isVisible() and not self.front.isActiveWindow():
            self.front.activateWindow()
            wait_until(self.front.isActiveWindow)

    @contextmanager
    def hurried(self, meanwhile=_nothing):
        """`meanwhile` is called after each action, and after each move of a drag."""
        self._patient, self._meanwhile = False, meanwhile
        try:
            yield
        finally:
            self._patient, self._meanwhile = True, _nothing

    def close(self) -> None:
        while self.front is not self.window:
            self.front.reject()
        self.window.leave()
        self.window.deleteLater()
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
        gc.collect(0)

    def find(self, name: str, kind=QWidget):
        """The visible control in front that has this accessible name, or this text."""
        for widget in self.front.findChildren(kind):
            text = _bare(widget.text()) if isinstance(widget, QAbstractButton) else None
            if widget.isVisible() and name in (widget.accessibleName(), text):
                return widget
        raise LookupError(f"no control is called {name!r}")

    def pixel(self, x: float, y: float) -> QPoint:
        """Where a place on the plot is, in the window."""
        canvas = self.window.canvas
        corner = canvas.plot.box.scenePos() + canvas.plot.origin
        inside = corner + QPointF(self.view.across(x), self.view.down(y))
        return canvas.viewport().mapTo(self.window, inside.toPoint())

    def on_panel(self, index: int, x: float, y: float | None = None) -> QPoint:
        """Where a place on a slice or a map is, in the window. With no y, half way up."""
        board = self.window.explorer.view
        panel = board.board.panels[index]
        view = panel.visible
        inside = QPointF(view.across(x), view.height / 2 if y is None else view.down(y))
        return board.viewport().mapTo(self.window, (panel.box.scenePos() + inside).toPoint())

    def tick(self, name: str, option: str) -> None:
        """In a button's list of ticks."""
        ticks = self.find(name).menu()
        ticks.aboutToShow.emit()
        next(action for action in ticks.actions() if action.text() == option).trigger()
        self.settle()

    def click(self, target, button=LEFT, held=PLAIN) -> None:
        """`target`: a control or its name, an (x, y) on the plot, or a pixel of the window."""
        if isinstance(target, str) and self._is_page(target):
            self.open_page(target)
            return
        QTest.mouseClick(self.front.windowHandle(), button, held, self._locate(target))
        self.settle()

    def open_page(self, name: str) -> None:
        """Through its tab and then the switch. If it is open already, the tabs are folded away."""
        tabs = self.window.tabs
        tab, was_open = tabs.listings[name].tab, tabs.current == name
        if was_open or tabs.current_tab != tab:
            self.click(tabs.buttons[tab])
        if not was_open and tabs.current != name:
            assert tabs.switches[name].isVisible(), f"{name} is not offered"
            self.click(tabs.switches[name])

    def _is_page(self, name: str) -> bool:
        """A lesson's Next button goes before the page of that name."""
        in_lesson = name == "Next" and self.window.lesson.isVisible()
        return self.front is self.window and name in self.window.tabs.listings and not in_lesson

    def hover(self, target) -> None:
        QTest.mouseMove(self.front.windowHandle(), self._locate(target))
        self.settle()

    @contextmanager
    def holding(self, target, held=PLAIN):
        """Keeps the button down, and gives a function that moves the mouse."""
        handle, trail = self.front.windowHandle(), [self._locate(target)]

        def move(to) -> None:
            trail.append(self._locate(to))
            self.hover(trail[-1])

        QTest.mousePress(handle, LEFT, held, trail[0])
        yield move
        QTest.mouseRelease(handle, LEFT, held, trail[-1])
        self.settle()

    def drag(self, start, end, held=PLAIN) -> None:
        start, end = self._locate(start), self._locate(end)
        with self.holding(start, held) as move:
            for share in 0.3, 0.6, 1.0:
                move(start + (end - start) * share)

    def wheel(self, target, notches: int) -> None:
        plot = self.window.explorer.view if self.scene.in_panels else self.window.canvas
        viewport = plot.viewport()
        at = QPointF(viewport.mapFrom(self.window, self._locate(target)))
        turn = QPoint(), QPoint(0, 120 * notches)
        rest = Qt.MouseButton.NoButton, PLAIN, Qt.ScrollPhase.NoScrollPhase, False
        QApplication.sendEvent(viewport, QWheelEvent(at, viewport.mapToGlobal(at), *turn, *rest))
        self.settle()

    def press(self, *shortcuts: str) -> None:
        for shortcut in shortcuts:
            keys = QKeySequence(shortcut)[0]
            QTest.keyClick(self.front.windowHandle(), keys.key(), keys.keyboardModifiers())
            self.settle()

    def type(self, text: str) -> None:
        for letter in text:
            QTest.keyClicks(QApplication.focusWidget(), letter)

    def fill(self, field, text: str, then: str = "Return") -> None:
        field = self.find(field) if isinstance(field, str) else field
        field.setFocus()
        field.selectAll()
        self.type(text)
        self.press(then)

    def choose(self, name: str, option: str) -> None:
        """From a drop-down list."""
        box = self.find(name)
        index = box.findText(option)
        assert index >= 0, f"{name} does not offer {option}"
        box.setFocus()
        box.showPopup()
        box.view().setCurrentIndex(box.model().index(index, 0))
        QTest.keyClick(box.view(), Qt.Key.Key_Return)
        self.settle()

    def menu(self, *path: str) -> None:
        """Through the pop-up menu that is open, or else the menu bar."""
        menu = QApplication.activePopupWidget() or self.window.menuBar()
        if isinstance(menu, QMenu):
            menu.close()
        for title in path:
            action: QAction = next(a for a in menu.actions() if _bare(a.text()) == title)
            assert action.isEnabled(), f"{title} is disabled"
            if submenus := [m for m in menu.findChildren(QMenu) if m.menuAction() is action]:
                menu = submenus[0]
                menu.aboutToShow.emit()
        action.trigger()
        self.settle()

    @contextmanager
    def naming(self, path: Path):
        """Answers the file dialog that opens meanwhile, and agrees to replace a file."""

        def answer() -> None:
            if isinstance(dialog := self.front, QFileDialog):
                timer.stop()
                dialog.setOption(QFileDialog.Option.DontConfirmOverwrite)
                dialog.findChild(QLineEdit, "fileNameEdit").setText(str(path))
                dialog.accept()

        timer = QTimer(self.window, interval=1)
        timer.timeout.connect(answer)
        timer.start()
        yield
        assert not timer.isActive(), "no file dialog opened"

    def export(self, item: str, path: Path) -> None:
        """Through this item of the File menu, and any dialog that comes before the file's name."""
        with self.naming(path):
            self.menu("File", item)
            if button := {"Export figure…": "Export…", "Export report…": "OK"}.get(item):
                self.click(button)

    def drop(self, path: Path) -> None:
        offer = QMimeData()
        offer.setUrls([QUrl.fromLocalFile(path)])
        at = QPointF(self.pixel(*self.view.at(50, 50)))
        details = at, Qt.DropAction.CopyAction, offer, LEFT, PLAIN
        for kind in QDragEnterEvent, QDropEvent:
            QApplication.sendEvent(self.window.windowHandle(), kind(*details))
        self.settle()

    def paste(self, text: str) -> None:
        QApplication.clipboard().setText(text)
        self.press("Ctrl+V")

    def enter(self, x, y) -> None:
        """Points at exact places, which clicks could only come near."""
        for point in zip(x, y, strict=True):
            self.menu("Edit", "Add point…")
            self.fill("x", str(point[0]), then="Tab")
            self.fill("y", str(point[1]))

    def place(self, x, y) -> None:
        """The same points as `enter` gives, without a dialog and a fit for each of them."""
        for point in zip(x, y, strict=True):
            self.window.workspace.edit("Add point", tables.add_point, *map(float, point))
        self.settle()

    def set_values(self, values) -> None:
        for name, value in values.items():
            self.fill(f"{name} value", str(value))

    def set_model(self, **changes) -> None:
        self.window.workspace.edit("Change model", models.with_model, **changes)
        self.settle()

    def _locate(self, target) -> QPoint:
        if isinstance(target, tuple):
            return self.pixel(*target)
        if isinstance(target, QPoint):
            return target
        widget = self.find(target) if isinstance(target, str) else target
        near_left = min(widget.width() // 2, 10)  # a check box ends with its text
        return widget.mapTo(self.front, QPoint(near_left, widget.height() // 2))


def _bare(text: str) -> str:
    return text.replace("&&", "\0").replace("&", "").replace("\0", "&").strip()
