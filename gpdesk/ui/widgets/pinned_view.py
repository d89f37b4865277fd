"""A table view whose input columns stay in sight when it is scrolled sideways.

Scrolling hides the other columns one by one from the left, so an input slides to the edge and
stays there. There is then only one view to edit, select and move about in.
"""

from collections.abc import Iterable, Sequence

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, Qt
from PySide6.QtGui import QPainter, QPaintEvent, QPen, QResizeEvent, QWheelEvent
from PySide6.QtWidgets import QApplication, QScrollBar, QTableView

from gpdesk.ui.widgets.looks import configured

_PINNED_SHARE = 0.5  # Pinned columns take no more of the width than this, so the rest have room.
_LAST_WIDTHS = 2  # The last column hides no others, so it may be this many times as wide.
_POLICY = Qt.ScrollBarPolicy
_Move = QTableView.CursorAction
_SIDEWAYS = {_Move.MoveLeft: -1, _Move.MovePrevious: -1, _Move.MoveRight: 1, _Move.MoveNext: 1}


class PinnedView(QTableView):
    def __init__(self) -> None:
        super().__init__()
        self.pinned: list[int] = []  # as many of the inputs as there is room for
        self._inputs: Sequence[int] = ()
        self._passed: dict[int, int] = {}  # the widths of the columns that scrolling has hidden
        self._arranging = False
        self.sideways = configured(QScrollBar(Qt.Orientation.Horizontal), pageStep=1)
        self.addScrollBarWidget(self.sideways, Qt.AlignmentFlag.AlignLeft)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        own = configured(self.horizontalScrollBar(), maximumWidth=0)
        own.rangeChanged.connect(self._hold_still)
        self.sideways.valueChanged.connect(self._arrange)
        self.horizontalHeader().sectionResized.connect(self._arrange)

    def pin(self, inputs: Sequence[int]) -> None:
        self._inputs = inputs
        self._arrange()

    def fit_columns(self, columns: Iterable[int], least: int, most: int, margin: int) -> None:
        """Size columns to their contents, within these widths. The margin holds a sort arrow."""
        self._arranging = True
        self._pass([])
        header = self.horizontalHeader()
        for column in columns:
            width = max(self.sizeHintForColumn(column), header.sectionSizeHint(column))
            cap = most * (_LAST_WIDTHS if column == header.count() - 1 else 1)
            self.setColumnWidth(column, max(least, min(width + margin, cap)))
        self._arranging = False
        self._arrange()

    def reset(self) -> None:
        self._arranging = True
        self._pass([])
        super().reset()
        self._arranging = False

    def scrollTo(
        self,
        index: QModelIndex | QPersistentModelIndex,
        hint: QTableView.ScrollHint = QTableView.ScrollHint.EnsureVisible,
    ) -> None:
        if index.isValid():
            self.reveal(index.column())
        super().scrollTo(index, hint)

    def moveCursor(
        self, action: QTableView.CursorAction, modifiers: Qt.KeyboardModifier
    ) -> QModelIndex:
        """Qt would step over the columns that are scrolled out of sight."""
        column = self.currentIndex().column()
        wanted = 0 if action == self.CursorAction.MoveHome else column + _SIDEWAYS.get(action, 0)
        for each in column, wanted:
            if each in self._passed:
                self.reveal(each)
        return super().moveCursor(action, modifiers)

    def wheelEvent(self, event: QWheelEvent) -> None:
        if abs(event.angleDelta().x()) > abs(event.angleDelta().y()):
            QApplication.sendEvent(self.sideways, event)
        else:
            super().wheelEvent(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._arrange()

    def paintEvent(self, event: QPaintEvent) -> None:
        """A heavier line marks the edge under which columns have gone."""
        super().paintEvent(event)
        last = max(self._passed, default=-1)
        if edge := sum(self.columnWidth(column) for column in self.pinned if column < last):
            with QPainter(self.viewport()) as painter:
                painter.setPen(QPen(self.palette().placeholderText(), 2))
                painter.drawLine(edge - 1, 0, edge - 1, self.viewport().height())

    def _hold_still(self, *_range: int) -> None:
        self.horizontalScrollBar().setRange(0, 0)

    def reveal(self, column: int) -> None:
        if column in self.pinned and self.columnViewportPosition(column) < self.viewport().width():
            return
        before = [each for each in self._loose() if each < column]
        passed = min(self.sideways.value(), len(before))
        kept = [each for each in self.pinned if each < column]
        needed = sum(map(self._width, [*kept, *before[passed:], column]))
        while passed < len(before) and needed > self.viewport().width():
            needed -= self._width(before[passed])
            passed += 1
        self.sideways.setValue(passed)

    def _arrange(self, *_changed: int) -> None:
        if self._arranging:
            return
        self._arranging = True
        room, count = self.viewport().width(), self.horizontalHeader().count()
        self.pinned, taken = [], 0
        for column in self._inputs:
            taken += self._width(column)
            if column < count and taken <= _PINNED_SHARE * room:
                self.pinned.append(column)
        loose, excess, steps = self._loose(), sum(map(self._width, range(count))) - room, 0
        while excess > 0 and steps < len(loose) - 1:
            excess -= self._width(loose[steps])
            steps += 1
        self.sideways.setMaximum(steps)
        self.sideways.setPageStep(max(len(loose) - steps - 1, 1))
        self._pass(loose[: self.sideways.value()])
        policy = _POLICY.ScrollBarAlwaysOn if steps else _POLICY.ScrollBarAlwaysOff
        self.setHorizontalScrollBarPolicy(policy)
        self._arranging = False

    def _pass(self, columns: list[int]) -> None:
        before, self._passed = self._passed, {column: self._width(column) for column in columns}
        for column in before.keys() ^ self._passed.keys():
            self.setColumnHidden(column, column in self._passed)
        self.viewport().update()

    def _loose(self) -> list[int]:
        return [i for i in range(self.horizontalHeader().count()) if i not in self.pinned]

    def _width(self, column: int) -> int:
        return self._passed.get(column) or self.columnWidth(column)
