"""Encodes the arguments of `gpdesk.fit` that say what was observed."""

import re
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from gpdesk.arrays import Array
from gpdesk.errors import InputError
from gpdesk.gp.arguments import as_column
from gpdesk.table.encoding import labels_of
from gpdesk.table.wording import LIMIT_SIGN, read_entry
from gpdesk.table.yes_no import no_and_yes


def without_signs(y: Any) -> tuple[Any, Array | None]:
    """y with texts such as "<0.5" as plain numbers, and the side of each. None if it has none."""
    if np.asarray(y).dtype.kind not in "OU":
        return y, None
    cells = np.asarray(y, object).ravel().tolist()
    signed = [isinstance(c, str) and bool(re.match(LIMIT_SIGN, c.strip())) for c in cells]
    if not any(signed):
        return y, None
    entries = np.zeros(len(cells), complex)
    for row in np.flatnonzero(signed):
        entries[row] = read_entry(cells[row].strip())
        cells[row] = entries[row].real
    return cells, entries.imag


def results(y: Any, outcome: str | None) -> tuple[Array, tuple[Any, ...]]:
    """y as numbers. If it holds two labels they become 0 and 1, and are returned in that order."""
    labels = labels_of(y, numbers_too=outcome == "binary")
    if not labels or set(labels) <= {0, 1}:
        return as_column(y, "y"), ()
    no, yes = no_and_yes(labels, "y")
    return (np.asarray(y, object).ravel() == yes).astype(float), (no, yes)


def per_row(values: ArrayLike | None, name: str, rows: int) -> Array | None:
    """One number stands for all rows."""
    if values is None:
        return None
    column = as_column(values, name)
    if np.ndim(values) and len(column) != rows:
        raise InputError(f"{name} has {len(column)} rows, but y has {rows}.")
    return np.resize(column, rows)


def censoring(
    written: Array | None, below: ArrayLike | None, above: ArrayLike | None, rows: int
) -> Array | None:
    """The side of each row's limit, as it is written in y or marked by a mask."""
    sides = np.zeros(rows) if written is None else written
    for name, mask, side in ("below", below, -1), ("above", above, 1):
        if (marked := per_row(mask, name, rows)) is not None:
            if not np.isin(marked, (0, 1)).all():
                raise InputError(f"{name} must be True or False for each row.")
            if (both := sides * marked == -side).any():
                row = np.flatnonzero(both)[0] + 1
                raise InputError(f"Row {row} is marked as both below and above.")
            sides = np.where(marked, side, sides)
    return sides if sides.any() else None
