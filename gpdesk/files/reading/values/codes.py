"""Finds numbers that stand for a missing value, such as -999."""

import math
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np

from gpdesk.arrays import Array
from gpdesk.cancel import checkpoint
from gpdesk.files.reading.records import Suspect
from gpdesk.table.cells import Cells
from gpdesk.table.table import Column

_CODE = re.compile(
    r"-?(?:9{2,}(?:\.9+)?|9\.99+|8{4,})|-999\.25|-[67]999|-3276[78]|32767|65535|-?214748364[78]"
)
_HUGE = 1e20  # instruments and file formats mark overflow with 9.9e37, 1e20 and the like
_MOST_CODES = 3  # the most distinct codes looked for at either end of a column's range
# A low code must lie below the other values by this share of their range. A high code must lie
# above them by at least their whole range.
_CLEAR_GAP = 0.25


def without_codes(column: Column, missing: Sequence[str]) -> Column:
    """Makes the declared codes missing. They are compared as numbers, so -999 matches -999.00."""
    codes = []
    for word in missing:
        with suppress(ValueError):
            codes.append(float(word.replace(",", ".").replace("−", "-")))
    if column.kind != "number" or not codes:
        return column
    coded = np.isin(column.values, codes)
    return replace(column, cells=Cells.of(np.where(coded, np.nan, column.entries)))


def find_suspects(columns: Sequence[Column]) -> tuple[Suspect, ...]:
    return tuple(
        Suspect(i, _spelt(code), int(np.count_nonzero(column.values == code)))
        for i, column in enumerate(columns)
        if column.kind == "number"
        for code in _codes(column.values)
    )


def _codes(values: Array) -> Iterator[float]:
    """Extreme values that look like codes, and lie well apart from the others."""
    checkpoint()
    candidates: list[float] = []
    for _ in range(_MOST_CODES):
        ends = {float(f.reduce(values, initial=np.nan)) for f in (np.fmin, np.fmax)}
        if not (found := sorted(filter(_looks_like_code, ends))):
            break
        candidates += found
        values = values[~np.isin(values, found) & ~np.isnan(values)]
    if not candidates:
        return
    if not len(values):
        yield from (code for code in candidates if code <= -999 or math.isinf(code))
        return
    low, high = float(values.min()), float(values.max())
    for code in candidates:
        below = code < low - _CLEAR_GAP * (high - low) or code < 0 <= low
        above = code > high + max(high - low, abs(high) * _CLEAR_GAP)
        far = abs(code) < _HUGE or abs(code) > 1e6 * max(-low, high)
        if (below or above) and far:
            yield code


def _looks_like_code(value: float) -> bool:
    return abs(value) >= _HUGE or bool(_CODE.fullmatch(_spelt(value)))


def _spelt(value: float) -> str:
    return repr(value).removesuffix(".0")
