"""Groups of controls that fold away, and make room for each other in a scrolling column."""

from itertools import count

from PySide6.QtCore import QEvent, QObject, Qt, QTimer
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QApplication, QLayout, QScrollArea, QToolButton, QWidget

from gpdesk.ui.widgets.layouts import FLUSH, STRETCH, hbox, panel, vbox
from gpdesk.ui.widgets.looks import configured, icon

_TURNS = count(1)
_DEPTH = 10  # more than the depth of the layouts, which Qt works out one level at a time


class Fold(QWidget):
    """A group of controls that starts folded away. `beside` shares the line of its title.

    A `quiet` fold starts open, and shows its title only if it has been closed to make room.
    """

    def __init__(
        self, title: str, contents: QLayout, *beside: QWidget, quiet: bool = False
    ) -> None:
        super().__init__()
        self.quiet, self.foldable = quiet, True
        self.turn = 0  # Folds that were opened later have higher turns.
        self.displaced: list[Fold] = []  # the folds that were closed to make room for this one
        style = Qt.ToolButtonStyle.ToolButtonTextBesideIcon
        self.button = QToolButton(toolButtonStyle=style, autoRaise=True)
        configured(self.button, text=title, icon=icon("folded", "unfolded"), checkable=True)
        self.body = panel(contents)
        heading = hbox(self.button, STRETCH, *beside)
        self.setLayout(vbox(heading, self.body, margins=FLUSH, spacing=0 if quiet else 3))
        self.button.clicked.connect(self._clicked)
        self.set_open(quiet)

    def set_open(self, opened: bool) -> None:
        self.button.setChecked(opened)
        self.button.setVisible(self.foldable and not (self.quiet and opened))
        self.body.setVisible(opened or not self.foldable)

    def turn_to(self, opened: bool) -> None:
        """Open it, so that other folds close if room is short. Closing it reopens those."""
        self.turn = next(_TURNS) if opened else 0
        self.set_open(opened)
        if not opened:
            for fold in self, *self.findChildren(Fold):
                while fold.displaced:
                    fold.displaced.pop().set_open(True)

    def set_foldable(self, foldable: bool) -> None:
        """A group that is not foldable always shows its controls, and hides its title."""
        self.foldable = foldable
        self.set_open(self.button.isChecked())

    def showEvent(self, event: QShowEvent) -> None:
        self._room_maker()
        super().showEvent(event)

    def _clicked(self, opened: bool) -> None:
        self.turn_to(opened)
        if maker := self._room_maker():
            maker.make_room()  # At once, so that no scroll bar flashes.

    def _room_maker(self) -> "RoomMaker | None":
        area = self.parentWidget()
        while area and not isinstance(area, QScrollArea):
            area = area.parentWidget()
        return (
            (area.findChild(RoomMaker) or RoomMaker(area))
            if isinstance(area, QScrollArea)
            else None
        )


class RoomMaker(QObject):
    """While a column is too long for its area, closes its folds, except the one opened last."""

    def __init__(self, area: QScrollArea) -> None:
        super().__init__(area)
        self._area = area
        self._timer = QTimer(self, singleShot=True, interval=0)
        self._timer.timeout.connect(self.make_room)
        area.verticalScrollBar().rangeChanged.connect(self._make_room_soon)

    def make_room(self) -> None:
        while self._is_too_long() and (folds := _open_folds(self._area)):
            kept = max(folds, key=_recency)
            while inner := _open_folds(kept):
                kept = max(inner, key=_recency)
            if not (others := [fold for fold in folds if not fold.isAncestorOf(kept)]):
                return
            fold = min(others, key=lambda fold: (fold.quiet, fold.turn))
            fold.set_open(False)
            max(folds, key=_recency).displaced.append(fold)

    def _make_room_soon(self) -> None:
        self._timer.start()

    def _is_too_long(self) -> bool:
        for _ in range(_DEPTH):
            QApplication.sendPostedEvents(None, QEvent.Type.LayoutRequest)
        return self._area.verticalScrollBar().maximum() > 0


def _open_folds(whole: QWidget) -> list[Fold]:
    return [fold for fold in whole.findChildren(Fold) if fold.foldable and fold.body.isVisible()]


def _recency(fold: Fold) -> tuple[int, bool]:
    return fold.turn, fold.quiet
