"""A table for Qt's views. Cells are formatted only when they are shown, so length costs nothing.

Sorting changes only what is shown. A view counts positions, and the table counts rows.
"""

import math
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from html import escape
from typing import Any

from PySide6.QtCore import (
    QAbstractTableModel,
    QModelIndex,
    QObject,
    QPersistentModelIndex,
    Qt,
    QTimer,
    Signal,
)
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QHeaderView, QTableView

from gpdesk.table import wording
from gpdesk.table.measurements import Roles
from gpdesk.table.sorting import UNSORTED, RowOrder
from gpdesk.table.table import Table
from gpdesk.ui.widgets.layouts import digits
from gpdesk.ui.widgets.looks import configured
from gpdesk.ui.widgets.pinned_view import PinnedView

Index = QModelIndex | QPersistentModelIndex
Role = Qt.ItemDataRole
# Looking up a Qt enum is slow, and a repaint asks for thousands of cells.
DISPLAY, EDIT, ALIGNMENT = Role.DisplayRole, Role.EditRole, Role.TextAlignmentRole
_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
_HORIZONTAL = Qt.Orientation.Horizontal
_UP, _DOWN = Qt.SortOrder.AscendingOrder, Qt.SortOrder.DescendingOrder
_SORTED_AT_ONCE = 5000  # Longer tables are sorted in a thread.
_HEADING_CHARACTERS, _FEW_COLUMNS = 24, 4
_TAGS = {"trials": "out of", "below": "below limit", "above": "above limit"}
_SORTER = ThreadPoolExecutor(1)


class TableModel(QAbstractTableModel):
    spare_rows = 0  # how many empty rows follow the table
    shown = Signal()
    reordered = Signal()

    def __init__(self, parent: QObject, precision: int = 10) -> None:
        super().__init__(parent)
        self._precision = precision
        self.table: Table | None = None
        self.roles: Roles | None = None
        self.results: tuple[int, ...] = ()  # the y columns of any further responses
        self.inputs: Sequence[int] = ()  # the columns to keep in sight
        self.order = UNSORTED
        self.sorted_by, self.descending = -1, False
        self.holding = False  # While this is set, rows keep their positions when cells change.
        self._sorting: Future[RowOrder] | None = None
        self._watch = QTimer(self, interval=10)
        self._watch.timeout.connect(self._collect)

    def show(self, table: Table, roles: Roles | None = None, *, inputs: int = 1) -> None:
        """Show a table. Rows are added or removed at the end, so that a view keeps its place.

        Without roles, `inputs` says how many of the first columns are inputs.
        """
        old, top = self.table, QModelIndex()
        finish: Callable[[], None] = lambda: None  # noqa: E731
        reset = old is None or len(old.columns) != len(table.columns)
        if old is not None and len(old) == len(table) and old.columns == table.columns[:-1]:
            # A reset would make the view lay out every row again.
            self.beginInsertColumns(top, len(old.columns), len(old.columns))
            finish, reset = self.endInsertColumns, False
        elif reset:
            self.beginResetModel()
            finish = self.endResetModel
            self.sorted_by = -1
        elif old is not None and len(table) > len(old):
            self.beginInsertRows(top, self.rowCount(), len(table) + self.spare_rows - 1)
            finish = self.endInsertRows
        elif old is not None and len(table) < len(old):
            self.beginRemoveRows(top, len(table) + self.spare_rows, self.rowCount() - 1)
            finish = self.endRemoveRows
        self.table, self.roles = table, roles
        self.inputs = roles.x if roles else range(inputs)
        if reset or len(table) < len(self.order.rows):
            self.order = UNSORTED
        finish()
        self.headerDataChanged.emit(_HORIZONTAL, 0, len(table.columns) - 1)
        key = self.sorted_by
        changed = key >= 0 and old is not None and old.columns[key] is not table.columns[key]
        if reset or (changed and not self.holding):
            self.sort(key, _DOWN if self.descending else _UP)
        self.shown.emit()

    def clear(self) -> None:
        self.beginResetModel()
        self.table = self.roles = None
        self.order = UNSORTED
        self.endResetModel()
        self.sort(-1)
        self.shown.emit()

    def sort(self, column: int, order: Qt.SortOrder = _UP) -> None:
        """Sort by a column or, with -1, go back to the table's own order."""
        if self._sorting:
            self._sorting.cancel()
        self.sorted_by, self.descending, self._sorting = column, order == _DOWN, None
        if self.table is None or column < 0:
            self._reorder(UNSORTED)
        elif len(self.table) <= _SORTED_AT_ONCE:
            self._reorder(RowOrder.by(self.table.columns[column], descending=self.descending))
        else:
            key = self.table.columns[column]
            self._sorting = _SORTER.submit(RowOrder.by, key, descending=self.descending)
            self._watch.start()

    def sort_next(self, column: int) -> None:
        """Go on from unsorted to ascending, to descending, and back to unsorted."""
        if column != self.sorted_by:
            self.sort(column)
        else:
            self.sort(-1 if self.descending else column, _DOWN)

    def row_of(self, position: int) -> int:
        """The table's row that a view shows at this position."""
        rows = self.order.rows
        return int(rows[position]) if 0 <= position < len(rows) else position

    def position_of(self, row: int) -> int:
        positions = self.order.positions
        return int(positions[row]) if 0 <= row < len(positions) else row

    def rowCount(self, _parent: Index | None = None) -> int:
        return 0 if self.table is None else len(self.table) + self.spare_rows

    def columnCount(self, _parent: Index | None = None) -> int:
        return 0 if self.table is None else len(self.table.columns)

    def data(self, index: Index, role: int = DISPLAY) -> Any:
        if self.table is None or role not in (DISPLAY, EDIT, ALIGNMENT):
            return None
        column, row = self.table.columns[index.column()], self.row_of(index.row())
        if role == ALIGNMENT:
            return None if column.kind == "category" else _RIGHT
        if role == DISPLAY and (text := self.text(row, index.column())) is not None:
            return text
        value = column.cells[row] if row < len(self.table) else math.nan
        precision = min(self._precision, 7) if column.formula else self._precision
        return wording.cell(value, column, None if role == EDIT else precision)

    def text(self, _row: int, _column: int) -> str | None:
        """A subclass may word a cell itself. None leaves it in its column's usual format."""
        return None

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = DISPLAY) -> Any:
        if self.table is None or role not in (DISPLAY, Role.ToolTipRole):
            return None
        if orientation != _HORIZONTAL:
            number = str(self.row_of(section) + 1) if section < len(self.table) else "+"
            return number if role == DISPLAY else None
        column = self.table.columns[section]
        if role == DISPLAY:
            lines = filter(None, self.heading(section))
            return "\n".join(wording.elided(line, _HEADING_CHARACTERS) for line in lines)
        whole = f"{column.label} = {column.formula}" if column.formula else column.label
        return f"<p>{escape(whole)}</p><p>Click to sort, or press Alt+Down in the column.</p>"

    def heading(self, section: int) -> tuple[str, ...]:
        """A header's lines. In a wide table the unit goes below, so that more columns fit."""
        assert self.table is not None
        column, roles, tag = self.table.columns[section], self.roles, ""
        if roles is not None and section in roles.columns:
            parts = {i: _TAGS.get(role, role) for role, i in roles.optional.items()}
            part = "y" if section == roles.y else parts.get(section, "x")
            own = {
                self.table.columns[i].name.lower() for i in roles.x if i < len(self.table.columns)
            }
            if "y" in own or self.table.columns[roles.y].name.lower() == "x":  # Avoids "x: y".
                part = {"x": "input", "y": "result"}.get(part, part)
            tag = f"{part}: " * (column.label != part)
        elif section in self.results:
            tag = "also y: "
        wide = len(self.table.columns) > _FEW_COLUMNS
        if column.unit and (wide or len(tag + column.label) > _HEADING_CHARACTERS):
            return tag + column.name, f"({column.unit})"
        return (tag + column.label,)

    def _collect(self) -> None:
        if self._sorting and not self._sorting.done():
            return
        self._watch.stop()
        if sorting := self._sorting:
            self._sorting = None
            self._reorder(sorting.result())

    def _reorder(self, order: RowOrder) -> None:
        """The current cell keeps its position. Qt's own signal would visit every row's header."""
        self.order = order
        self.reordered.emit()


def table_view(model: TableModel, name: str) -> PinnedView:
    view = configured(PinnedView(), accessibleName=name, wordWrap=False, tabKeyNavigation=False)
    view.setModel(model)
    view.setSelectionMode(QTableView.SelectionMode.SingleSelection)
    view.setCornerButtonEnabled(False)
    view.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
    view.verticalHeader().setDefaultSectionSize(view.fontMetrics().height() + 6)
    view.verticalHeader().setDefaultAlignment(_RIGHT)
    header = configured(view.horizontalHeader(), highlightSections=False)
    header.setDefaultSectionSize(digits(view, 17))
    header.setResizeContentsPrecision(40)  # With 0, Qt measures every row.
    header.sectionPressed.disconnect()  # Qt would select the column, and so move the current cell.
    header.sectionClicked.connect(model.sort_next)

    def follow_order() -> None:
        header.setSortIndicatorShown(model.sorted_by >= 0)
        header.setSortIndicator(model.sorted_by, _DOWN if model.descending else _UP)
        view.verticalHeader().viewport().update()
        view.viewport().update()

    model.reordered.connect(follow_order)
    model.shown.connect(lambda: view.pin(model.inputs))
    keys, here = QKeySequence("Alt+Down"), Qt.ShortcutContext.WidgetShortcut
    sort = QAction("Sort by this column", view, shortcut=keys, shortcutContext=here)
    sort.triggered.connect(lambda: model.sort_next(view.currentIndex().column()))
    view.addAction(sort)
    return view


def fit_columns(view: QTableView, least: int = 7, fitted: Sequence[tuple[str, ...]] = ()) -> None:
    """Size columns to their contents, with a cap so that one long text hides no others.

    `fitted` are the headings at the last call. A column that has kept its own is left as it is.
    """
    model = view.model()
    assert isinstance(view, PinnedView)
    assert isinstance(model, TableModel)
    count = model.columnCount()
    kept = {i for i, heading in enumerate(fitted[:count]) if heading == model.heading(i)}
    view.fit_columns(
        set(range(count)) - kept, digits(view, least), digits(view, 28), digits(view, 1)
    )
    view.window().update()  # Otherwise wider row numbers leave a stale strip beside the view.
