import io

import numpy as np
import pytest

from gpdesk.files.exports.table_text import csv_pieces, write_csv
from gpdesk.table.cells import Cells
from gpdesk.table.table import Column, Table


def lines(*columns, **how):
    stream = io.StringIO()
    write_csv(Table.of(*columns), stream, **how)
    return stream.getvalue().removesuffix("\n").split("\n")


def test_numbers_are_as_short_as_reads_back_the_same():
    x = Column("x", Cells.of([1, 0.1 + 0.2, 1e-7, np.nan]), "s")
    y = Column("y", Cells.of([-100, 1e22, np.nan, 2.5]))
    assert lines(x, y) == ["x (s),y", "1,-100", "0.30000000000000004,1e+22", "1e-07,", ",2.5"]


@pytest.mark.parametrize(
    ("seconds", "expected"),
    [
        ([-86_400, 0, np.nan], ["1969-12-31", "1970-01-01", '""']),
        ([-1, 0], ["1969-12-31T23:59:59", "1970-01-01T00:00:00"]),
        ([-0.25], ["1969-12-31T23:59:59.750"]),
        ([1_600_000_000.000001], ["2020-09-13T12:26:40.000001"]),
        ([], []),
    ],
)
def test_dates_are_iso_and_no_finer_than_needed(seconds, expected):
    assert lines(Column("t", Cells.of(seconds), kind="date")) == ["t", *expected]


def test_text_is_quoted_where_it_holds_the_separator_or_a_quote():
    labels = Column("a,b", Cells.of([0, 1]), kind="category", levels=('5" disk', "p\tq"))
    assert lines(labels) == ['"a,b"', '"5"" disk"', "p\tq"]
    assert "".join(csv_pieces(Table.of(labels), "\t")) == 'a,b\n"5"" disk"\n"p\tq"\n'


def test_for_a_spreadsheet_no_text_can_run_and_numbers_stay_numbers():
    labels = Column("=A1", Cells.of([0, 1]), kind="category", levels=("@SUM(1)", "-1+2"))
    y = Column("y", Cells.of([-1, -2]))
    assert lines(labels, y, for_spreadsheet=True) == ["'=A1,y", "'@SUM(1),-1", "'-1+2,-2"]
    assert lines(labels, y)[0] == "=A1,y"


def test_a_long_table_is_written_whole():
    assert lines(Column("i", Cells.of(np.arange(70_000))))[1:] == [str(i) for i in range(70_000)]
