"""Which columns of a table are measured."""

import numpy as np

from gpdesk.table.table import Cells, Column, Table
from gpdesk.ui.widgets.table_model import TableModel, fit_columns, table_view


def test_only_new_and_renamed_columns_are_measured(qapp, qtbot):
    def show(*names):
        model.show(Table.of(*(Column(name, Cells.of(np.arange(3.0))) for name in names)))

    model = TableModel(qapp)
    qtbot.addWidget(view := table_view(model, "Table"))
    show("a", "b")
    fit_columns(view)
    narrow = view.columnWidth(0)
    show("a", "a much longer name", "c")
    view.setColumnWidth(0, 300)
    fit_columns(view, fitted=[("a",), ("b",)])
    assert view.columnWidth(0) == 300
    assert view.columnWidth(1) > narrow == view.columnWidth(2)
