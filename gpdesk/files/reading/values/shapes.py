"""Classifies cells by shape and kind.

A cell's shape is its text with every digit made 0. A million cells have a few dozen shapes, so each
shape is examined once, and the cells that share it are converted together.
"""

import re
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from gpdesk.arrays import Indices
from gpdesk.files.reading.values.date_spelling import date_spelling
from gpdesk.files.reading.values.kinds import DATE, EMPTY, MISSING, NUMBER, TEXT, TIME
from gpdesk.files.reading.values.number_spelling import number_spelling
from gpdesk.table.cells import FAILED_WORDS

Texts = NDArray[np.object_]

_ZEROS = bytes.maketrans(b"123456789", b"000000000")

_LONGEST_VALUE = 80  # characters

# These mean "no value" in any column.
NO_VALUE = re.compile(
    r"|NA|[Nn]/[Aa]|NaN|nan|NAN|NaT|NULL|null|<NA>|\\N|#N/A|#NV|#[A-Z][A-Z/0]+[!?]|Err:\d+"
)
# These mean "no value" only among numbers and dates. Among labels, "None" or "-" may be a label.
_NO_NUMBER = re.compile(
    r"n\.?[ad]\.?|n/[ad]|[-+]?[qs]?nan(?:\(\w*\))?|-?0\.#(?:QNAN|IND)0*|null|none|nil|missing|"
    r"no ?data|undefined|unknown|not (?:available|measured)|k\.a\.|[-–—−]+|\.+|\?+|\*+|#{2,}|"
    r":(?: [a-z]{1,3})?",
    re.IGNORECASE,
)


class Stored(str):
    """The text of a number from a workbook cell, whose point is certainly a decimal point."""

    __slots__ = ()


@dataclass(frozen=True)
class ShapeGroup:
    """Cells of one column that have the same shape."""

    shape: str
    rows: Indices
    texts: Texts


def shapes_of(cells: list[str]) -> list[str]:
    """Converts all cells in one call by joining them with NULs, so no cell may hold a NUL."""
    return "\0".join(cells).encode(errors="replace").translate(_ZEROS).decode().split("\0")


def kinds_of(cells: list[str]) -> str:
    return "".join(map(kind_of, shapes_of(cells)))


@lru_cache(maxsize=16_384)
def kind_of(shape: str) -> str:
    if not shape:
        return EMPTY
    if len(shape) > _LONGEST_VALUE:
        return TEXT
    if NO_VALUE.fullmatch(shape) or _NO_NUMBER.fullmatch(shape) or shape.lower() in FAILED_WORDS:
        return MISSING
    if number_spelling(shape):
        return NUMBER
    if "0" in shape and (spelling := date_spelling(shape)):
        return DATE if spelling.has_date else TIME
    return TEXT
