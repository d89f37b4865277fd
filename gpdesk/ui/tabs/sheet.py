"""The scene's table as an editable sheet, which shares its selection with the plot.

Qt's own selection visits every selected row, which takes seconds for a million. So Qt keeps only
the current cell, and the workspace's selected rows are shown by a background colour.
"""

from functools import partial
from typing import Any

import numpy as np
from PySide6.QtCore import QEvent, QModelIndex, QObject, QPoint, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QKeySequence
from PySide6.QtWidgets import (
    QAbstractItemDelegate,
    QApplication,
    QMenu,
    QStyledItemDelegate,
    QTableView,
    QWidget,
)

from gpdesk.drawing.theme import Theme, translucent
from gpdesk.scene.edits import columns
from gpdesk.scene.scene import Scene
from gpdesk.table.cells import FAILED_WORDS
from gpdesk.table.sorting import mapped
from gpdesk.table.table import Use
from gpdesk.ui.controllers.workspace import Workspace
from gpdesk.ui.widgets.layouts import FLUSH, vbox
from gpdesk.ui.widgets.table_model import (
    DISPLAY,
    EDIT,
    Index,
    Role,
    TableModel,
    fit_columns,
    table_view,
)

_BACKGROUND, _FOREGROUND = Role.BackgroundRole, Role.ForegroundRole
_FLAGS = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable | Qt.ItemFlag.ItemIsEditable
_Hint = QAbstractItemDelegate.EndEditHint
_ENDINGS: dict[int, _Hint] = {
    Qt.Key.Key_Return: _Hint.SubmitModelCache,
    Qt.Key.Key_Enter: _Hint.SubmitModelCache,
    Qt.Key.Key_Tab: _Hint.EditNextItem,
    Qt.Key.Key_Backtab: _Hint.EditPreviousItem,
}
TAGS = {
    Use.MASKED: "masked ",
    Use.HELD_OUT: "held out ",
    Use.PENDING: "pending ",
    Use.FAILED: "failed ",
    Use.CANDIDATE: "candidate ",
}


class _SheetModel(TableModel):
    spare_rows = 1
    refused = False  # whether the last entry was refused
    typed = 0, 0  # its row and column as shown

    def __init__(self, parent: QWidget, workspace: Workspace) -> None:
        super().__init__(parent)
        self._widget, self._workspace = parent, workspace

    def flags(self, _index: Index) -> Qt.ItemFlag:
        return _FLAGS

    def data(self, index: Index, role: int = DISPLAY) -> Any:
        if role == _BACKGROUND:
            rows, row = self._workspace.selection, self.row_of(index.row())
            place = rows.searchsorted(row)
            chosen = place < len(rows) and rows[place] == row
            return translucent(Theme.of(self._widget.palette()).warning, 0.3) if chosen else None
        if role == _FOREGROUND and (use := self._use(index.row())):
            return QColor(Theme.of(self._widget.palette()).of_use(use))
        text = super().data(index, role)
        empty = role in (DISPLAY, EDIT) and not text and index.column() in self.results
        return FAILED_WORDS[0] if empty and self._use(index.row()) == Use.FAILED else text

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = DISPLAY) -> Any:
        text = super().headerData(section, orientation, role)
        vertical = text and orientation == Qt.Orientation.Vertical
        return TAGS.get(self._use(section), "") + text if vertical else text

    def setData(self, index: Index, value: Any, role: int = EDIT) -> bool:
        same, self.typed = value == self.data(index, EDIT), (index.row(), index.column())
        self.refused = not (
            same or self.enter("Edit cell", index.row(), index.column(), [[str(value)]])
        )
        return not (same or self.refused)

    def enter(self, label: str, position: int, column: int, block: list[list[str]]) -> bool:
        """Type cells downwards as they are shown. Sorted rows do not jump away from the cursor."""
        self.holding = True
        rows = self.order.rows
        done = self._workspace.edit(label, columns.type_cells, position, column, block, rows)
        self.holding = False
        return done

    def _use(self, position: int) -> Use:
        row = self.row_of(position)
        return Use(self.table.uses[row]) if self.table and row < len(self.table) else Use.FITTED


class _CellEditing(QStyledItemDelegate):
    """Commits a cell at once, and stays on it if the entry is refused.

    Qt only queues the commit after Enter. In a busy window, the next keys would come first and
    go into the same cell.
    """

    def __init__(self, model: _SheetModel) -> None:
        super().__init__(model)
        self._model = model

    def eventFilter(self, editor: QObject, event: QEvent) -> bool:
        key = event.key() if isinstance(event, QKeyEvent) else 0
        if event.type() != QEvent.Type.KeyPress or (hint := _ENDINGS.get(key)) is None:
            return super().eventFilter(editor, event)
        self.commitData.emit(editor)
        self.closeEditor.emit(editor, _Hint.NoHint if self._model.refused else hint)
        return True


class Sheet(QWidget):
    """The Data tab's table view, with selection, copy and paste as in a spreadsheet."""

    copy_wanted = Signal(object)  # the order in which the rows are shown

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace, self._anchor, self._own_change = workspace, 0, False
        self._headings: list[tuple[str, ...]] = []
        self._tabbed: tuple[int, int] | None = None  # the row and column where a run of Tabs began
        self._model = _SheetModel(self, workspace)
        self.view = table_view(self._model, "Data")
        self.view.setItemDelegate(_CellEditing(self._model))
        self.view.installEventFilter(self)
        self.view.selectionModel().currentChanged.connect(self._select)
        self.view.pressed.connect(self._press)
        numbers = self.view.verticalHeader()
        numbers.sectionPressed.connect(self._select_by_number)
        numbers.sectionEntered.connect(partial(self._select_by_number, dragging=True))
        numbers.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        numbers.customContextMenuRequested.connect(self._number_menu)
        self.view.itemDelegate().closeEditor.connect(self._go_down)
        self.setLayout(vbox(self.view, margins=FLUSH))
        self._model.reordered.connect(self._follow_order)
        workspace.opened.connect(self._forget)
        workspace.changed.connect(self._show)
        workspace.selected.connect(self._follow_selection)
        self._show(workspace.scene)

    def eventFilter(self, _view: QObject, event: QEvent) -> bool:
        """Make Copy and Paste act on the sheet's cells, and not run the window's commands."""
        if event.type() == QEvent.Type.FocusIn and not self.view.currentIndex().isValid():
            # Otherwise Qt would pick the first cell, and gaining the focus would select a row.
            self._point_at(max(self.view.rowAt(0), 0))
        if not isinstance(event, QKeyEvent) or event.type() == QEvent.Type.KeyRelease:
            return False
        keys = QKeySequence.StandardKey
        for key, act in (keys.Copy, self._copy), (keys.Paste, self._paste):
            if event.matches(key):
                event.accept()
                if event.type() == QEvent.Type.KeyPress:
                    act()
                return True
        return False

    def _go_down(self, _editor: QWidget, hint: _Hint) -> None:
        """Move down after Enter, and back to the column where Tabs began, as a spreadsheet does."""
        cell = self.view.currentIndex()
        if hint in (_Hint.EditNextItem, _Hint.EditPreviousItem):
            same_row = self._tabbed and self._tabbed[0] == self._model.typed[0]
            self._tabbed = self._tabbed if same_row else self._model.typed
        elif hint != _Hint.SubmitModelCache:
            self._tabbed = self._tabbed if self._model.refused else None
        else:
            row, column = self._tabbed or self._model.typed
            below = cell.sibling(cell.row() + 1, column if row == cell.row() else cell.column())
            self._tabbed = None
            if below.isValid():
                self.view.setCurrentIndex(below)

    def _copy(self) -> None:
        self.copy_wanted.emit(self._model.order)

    def _paste(self) -> None:
        cell = self.view.currentIndex()
        block = [line.split("\t") for line in QApplication.clipboard().text().splitlines()]
        table = self._workspace.scene.table
        row, column = (cell.row(), cell.column()) if cell.isValid() else (len(table), 0)
        labels = [each.label for each in table.columns]
        if block[1:] and (head := block[0])[0] in labels:
            first = labels.index(head[0])
            if head == labels[first : first + len(head)]:  # A copy of the sheet, with its headings.
                block, column = block[1:], first
                row = 0 if row < len(table) == len(block) else row
        if block:
            self._model.enter("Paste", row, column, block)

    def _forget(self) -> None:
        self._model.sort(-1)
        self._headings = []
        self.view.sideways.setValue(0)

    def _show(self, scene: Scene) -> None:
        table, roles = scene.table, scene.measurements.roles
        model = self._model
        if (table, roles, scene.results) == (model.table, model.roles, model.results):
            return
        model.results = scene.results
        before = self._model.columnCount()
        self._own_change = True
        self._model.show(table, roles)
        self._own_change = False
        headings = [self._model.heading(i) for i in range(len(table.columns))]
        if headings != self._headings:
            model.headerDataChanged.emit(Qt.Orientation.Horizontal, 0, len(headings) - 1)
            fit_columns(self.view, least=10, fitted=self._headings)
        if self._headings and len(headings) > before:  # Bring an added column into sight.
            self.view.reveal(before)
        self._headings = headings
        last = table.uses.array.max(initial=0)
        tag = TAGS[Use.CANDIDATE if last == Use.CANDIDATE else Use.HELD_OUT] if last else ""
        widest = "0" * len(str(len(table))) + tag
        self.view.verticalHeader().setFixedWidth(self.fontMetrics().horizontalAdvance(widest) + 16)
        self.view.verticalHeader().viewport().update()
        self.view.viewport().update()

    def _press(self, index: QModelIndex) -> None:
        if not QApplication.keyboardModifiers() & Qt.KeyboardModifier.ShiftModifier:
            self._anchor = index.row()
        # Qt reports no change when the current cell is clicked. A right-click keeps a selection.
        left = QApplication.mouseButtons() == Qt.MouseButton.LeftButton
        if (left or not len(self._workspace.selection)) and not QApplication.keyboardModifiers():
            self._select(index)

    def _select_by_number(self, position: int, *, dragging: bool = False) -> None:
        anchor = self._anchor
        self._point_at(position)
        self._anchor = anchor
        self._select(self.view.currentIndex(), dragging=dragging)

    def _number_menu(self, place: QPoint) -> None:
        numbers = self.view.verticalHeader()
        position = numbers.logicalIndexAt(place)
        if position >= 0 and self._model.row_of(position) not in self._workspace.selection:
            self._select_by_number(position)
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        menu.addActions(self.view.actions())
        menu.popup(numbers.mapToGlobal(place))

    def _select(self, index: QModelIndex, *, dragging: bool = False) -> None:
        if self._own_change or not index.isValid():
            return
        at, held = index.row(), QApplication.keyboardModifiers()
        dragging |= self.view.state() == QTableView.State.DragSelectingState
        if not (dragging or held & Qt.KeyboardModifier.ShiftModifier):
            self._anchor = at
        positions = np.arange(min(at, self._anchor), max(at, self._anchor) + 1)
        rows = np.sort(mapped(self._model.order.rows, positions))
        if held == Qt.KeyboardModifier.ControlModifier and QApplication.mouseButtons():
            rows = np.setxor1d(self._workspace.selection, rows)
        self._own_change = True
        self._workspace.select(rows[rows < len(self._workspace.scene.table)])
        self._own_change = False

    def _follow_order(self) -> None:
        """Keep the current cell on a selected row, but leave the view where the user has it."""
        if len(rows := self._workspace.selection):
            changing, top = self._own_change, self.view.verticalScrollBar().value()
            passed = self.view.sideways.value()
            self._point_at(self._model.position_of(int(rows[0])))
            self.view.verticalScrollBar().setValue(top)
            self.view.sideways.setValue(passed)
            self._own_change = changing

    def _follow_selection(self) -> None:
        if not self._own_change and len(rows := self._workspace.selection):
            positions = mapped(self._model.order.positions, rows)
            first, last = int(positions.min()), int(positions.max())
            self._point_at(first)
            cell = self.view.currentIndex()
            for position in last, first:  # Show as many selected rows as there is room for.
                self.view.scrollTo(cell.siblingAtRow(position))
        self.view.viewport().update()

    def _point_at(self, position: int) -> None:
        """Move the current cell, and leave the selection alone."""
        self._own_change, self._anchor = True, position
        cell, scene = self.view.currentIndex(), self._workspace.scene
        column = cell.column() if cell.isValid() else scene.measurements.roles.x[0]
        row = self._model.row_of(position)
        if row < len(scene.table) and scene.table.uses[row] == Use.PENDING:
            # The first result that it lacks is the next to be typed.
            empty = (y for y in scene.results if np.isnan(scene.table.columns[y].cells[row]))
            column = next(empty, scene.measurements.roles.y)
        self.view.setCurrentIndex(self._model.index(position, column))
        self._own_change = False
