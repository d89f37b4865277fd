"""The rows of the preview in which columns are stacked."""

from collections.abc import Callable, Collection

from PySide6.QtWidgets import QFormLayout, QLineEdit

from gpdesk.table.layouts import likely_columns, stacking_of
from gpdesk.table.source import Stacking, Way
from gpdesk.table.stacking import picked_columns
from gpdesk.table.table import Table
from gpdesk.ui.widgets.choice import Choice, TickList
from gpdesk.ui.widgets.looks import configured

_WAYS: dict[Way | None, str] = {
    None: "no, keep as they are",
    "replicates": "as replicates",
    "groups": "as groups",
    "along_x": "along x (headers are x)",
    "pairs": "as pairs of x and y",
}


class StackingRows:
    """Adds its rows at the end of a form. `chosen` gets each stacking that the user asks for."""

    def __init__(self, form: QFormLayout, chosen: Callable[[Stacking | None], object]) -> None:
        self._form, self._chosen = form, chosen
        self._table: Table | None = None
        tip = "Put columns that hold the same quantity one below the other."
        self.way = Choice("Stack columns", tip, _WAYS, self._choose_way)
        self.columns = TickList("Columns to stack", "The others are repeated.", self._choose)
        self.name = configured(QLineEdit(), accessibleName="Name of the values")
        configured(self.name, placeholderText="from the headers", toolTip="What was measured.")
        self.name.textEdited.connect(lambda: self._choose(self.columns.ticked))
        rows = {"Stack columns": self.way, "Columns": self.columns, "Name of y": self.name}
        for label, row in rows.items():
            form.addRow(label, row)
            form.setRowVisible(row, False)

    def show(self, table: Table, stacking: Stacking | None) -> None:
        """`table` has the file's own columns."""
        self._table = table
        self._form.setRowVisible(self.way, len(table.columns) > 2 or bool(stacking))
        for row in self.columns, self.name:
            self._form.setRowVisible(row, bool(stacking))
        self.way.show_value(stacking and stacking.way)
        if stacking:
            labels = {i: column.label for i, column in enumerate(table.columns)}
            self.columns.offer(labels, set(picked_columns(table, stacking)))
            if stacking.name != self.name.text().strip():
                self.name.setText(stacking.name)

    def _choose_way(self, way: Way | None) -> None:
        assert self._table is not None
        self._choose(likely_columns(self._table, way) if way else ())

    def _choose(self, picked: Collection[int]) -> None:
        assert self._table is not None
        way, name = self.way.value, self.name.text().strip()
        stacking = stacking_of(self._table, way, picked, name) if way else None
        self.show(self._table, stacking)
        self._chosen(stacking)
