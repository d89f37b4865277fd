"""The order in which a table's rows are shown when it is sorted by one column."""

import re
from dataclasses import dataclass

import numpy as np

from gpdesk.arrays import Indices
from gpdesk.table.table import Column, Table


@dataclass(frozen=True, eq=False)
class RowOrder:
    """A permutation and its inverse. Rows beyond its end stay where they are."""

    rows: Indices  # the row at each position
    positions: Indices  # the position of each row

    @classmethod
    def by(cls, column: Column, *, descending: bool) -> "RowOrder":
        """Ties keep the table's order, and empty cells come last in both directions."""
        keys = column.entries  # "<5" comes before 5, and ">5" after it.
        if column.kind == "category":
            levels = sorted(range(len(column.levels)), key=lambda i: _natural(column.levels[i]))
            keys = column.by_level(np.argsort(levels).tolist())
        rows = np.argsort(-keys if descending else keys, kind="stable")
        positions = np.empty_like(rows)
        positions[rows] = np.arange(len(rows))
        return cls(rows, positions)

    def arranged(self, table: Table, rows: Indices) -> Table:
        """These rows of the table or, if none are given, all rows, in this order."""
        positions = np.sort(mapped(self.positions, rows)) if len(rows) else np.arange(len(table))
        return table.only(mapped(self.rows, positions))


UNSORTED = RowOrder(np.arange(0), np.arange(0))


def mapped(permutation: Indices, indices: Indices) -> Indices:
    """Apply one half of a `RowOrder` to many indices."""
    inside, result = indices < len(permutation), indices.copy()
    result[inside] = permutation[indices[inside]]
    return result


def _natural(label: str) -> list[tuple[float, str]]:
    """Numbers count by their size, so "run 9" comes before "run 10", and -5 before -2."""
    parts = re.findall(r"((?:^-)?[0-9]+(?:\.[0-9]+)?)|([^0-9]+)", label.casefold())
    return [(float(number or "inf"), text) for number, text in parts]
