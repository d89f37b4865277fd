"""Tells columns that only name or number their rows from those that hold a quantity."""

import re

import numpy as np

from gpdesk.arrays import Array
from gpdesk.table.table import Column

_THING = (
    "subject|subj|patient|participant|animal|individual|specimen|sample|case|run|trial|"
    "exp|experiment|rep|replicate|fold|entry|record|obs|observation|row|line|pt|serial"
)
_NUMBER = r"id|no\.?|nr\.?|num|number|#"
# These names mark an identifier whatever its whole numbers are.
_IDENTIFIER = re.compile(
    rf"(?i:({_THING})[ _.]?({_NUMBER})?|{_NUMBER}|index|idx|row[ _.]?names?|unnamed.*"
    r"|.*[ _.](id|no\.?|nr\.?)|.*code|id[ _.].*)|.*[a-z]I[Dd]"
)
# A word for time, first or last in a name. In the middle it may mean anything: "the second weir".
_UNIT_OF_TIME = "(time|year|month|week|day|hour|minute|second)s?"
_TIME = re.compile(rf"(?i)t|{_UNIT_OF_TIME}([ _.].*)?|.*[ _.]{_UNIT_OF_TIME}([ _.]\w{{1,3}})?")
_AXIS = re.compile(r"(?i)[xyz]\d?|age|dose|cycles?|steps?")
_ROWS_INSPECTED = 5000
_LEAST_ROWS, _LEAST_CODES = 5, 10  # Fewer different numbers could show a pattern by chance.
_LONG_CODE = 100_000


def is_time(name: str) -> bool:
    return bool(_TIME.fullmatch(name))


def is_axis(name: str) -> bool:
    return is_time(name) or bool(_AXIS.fullmatch(name))


def holds_years(column: Column) -> bool:
    years = column.values[np.isfinite(column.values)]
    plain = column.kind == "number" and not column.unit and len(years)
    return bool(plain and years.min() >= 1600 and years.max() < 2200 and not (years % 1).any())


def is_identifier(column: Column) -> bool:
    """Whether it is an ID, a running number or a subject's number, by its name or its values."""
    named = bool(_IDENTIFIER.fullmatch(column.name))
    if column.kind == "category":  # A few samples or runs with names are worth comparing.
        return named and (len(column.levels) >= _LEAST_CODES or column.name.lower().endswith("id"))
    values = column.values[:_ROWS_INSPECTED]
    values = values[np.isfinite(values)]
    if column.kind == "date" or column.unit or not len(values) or (values % 1).any():
        return False
    if named or is_axis(column.name):
        return named
    return _counts_rows(values) or _are_codes(values) or _counts_subjects(values)


def _counts_rows(values: Array) -> bool:
    return len(values) >= _LEAST_ROWS and values[0] in (0, 1) and bool((np.diff(values) == 1).all())


def _are_codes(values: Array) -> bool:
    """All differ, and they are either 1 to n shuffled, or long and alike, as serial numbers are."""
    if not _LEAST_CODES <= len(values) == len(np.unique(values)):
        return False
    low, spread = values.min(), np.ptp(values)
    shuffled = low in (0, 1) and spread == len(values) - 1
    # Time stamps and the steps of a sweep are long and alike too, but they come in order.
    unordered = len(np.unique(np.sign(np.diff(values)))) > 1
    return bool(shuffled or (unordered and low >= _LONG_CODE and spread < low / 100))


def _counts_subjects(values: Array) -> bool:
    """They run 1, 1, 1, 2, 2, 2 and so on, through many subjects."""
    steps = np.diff(values)
    many = _LEAST_CODES <= values[-1] <= len(values) / 2
    return bool(values[0] == 1 and many and np.isin(steps, (0, 1)).all())
