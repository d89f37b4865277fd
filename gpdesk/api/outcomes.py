"""Encodes the arguments of `gpdesk.fit` that say what was observed."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from gpdesk.arrays import Array
from gpdesk.errors import InputError
from gpdesk.gp.arguments import as_column
from gpdesk.table.encoding import labels_of
from gpdesk.table.yes_no import no_and_yes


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


def censoring(below: ArrayLike | None, above: ArrayLike | None, rows: int) -> Array | None:
    sides = np.zeros(rows)
    for name, mask, side in ("below", below, -1), ("above", above, 1):
        if (marked := per_row(mask, name, rows)) is not None:
            if not np.isin(marked, (0, 1)).all():
                raise InputError(f"{name} must be True or False for each row.")
            if (both := sides * marked).any():
                row = np.flatnonzero(both)[0] + 1
                raise InputError(f"Row {row} is marked as both below and above.")
            sides += side * marked
    return sides if sides.any() else None
