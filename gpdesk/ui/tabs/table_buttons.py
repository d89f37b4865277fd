"""The buttons that copy or save the table of a page."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QWidget

from gpdesk.table.table import Table
from gpdesk.ui.controllers.exports import Exports
from gpdesk.ui.widgets.layouts import FLUSH, hbox
from gpdesk.ui.widgets.looks import push_button


class TableButtons(QWidget):
    """They are enabled while they have a table. `what` ends the name of its file."""

    def __init__(self, exports: Exports, what: str) -> None:
        super().__init__()
        copy = push_button("Copy", partial(self._export, exports.copy_table, "the table"))
        save = push_button("Save…", partial(self._export, exports.table, what))
        self.setLayout(hbox(copy, save, margins=FLUSH))
        self.offer(None)

    def offer(self, table: Table | None) -> None:
        self._table: Table | None = table
        self.setEnabled(bool(table))

    def _export(self, write: Callable[[Table, str], None], what: str) -> None:
        if self._table:
            write(self._table, what)
