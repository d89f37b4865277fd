"""Finds the layout of a study in a table: the subjects that were followed, and their groups."""

import re

import numpy as np

from gpdesk.arrays import Array
from gpdesk.table.identifiers import is_axis, is_identifier, is_time
from gpdesk.table.table import Column, Table

# Past these sizes a wrong guess would make the fit slow, so subjects are left to the user.
MOST_ROWS, _MOST_ROWS_EACH = 30_000, 500
MOST_GROUPS = 8
LEAST_SUBJECTS = 3
_LEAST_NESTED = 6  # Fewer labels within groups are more likely treatments of two kinds.
_MANY = 50  # Nobody compares more labels than this one by one.
_PLACES = 3  # A label recurs if it typically has this many different x, over half the range.
_ROWS_COMPARED, _MOST_COMPARED = 100, 40  # Every pair of columns is compared.
_SUBJECT = re.compile(
    r"(?i)(subject|subj|patient|participant|person|volunteer|donor|individual|animal|mouse|rat)s?"
)
_LABEL = re.compile(
    r"(?i)(.*[ _.])?(type|kind|group|treat(ment)?|trt|arm|condition|site|batch|lot|block|species|"
    r"strain|variety|genotype|tissue|diet|drug|sex|gender|region|category|curve|operator|machine)"
)
_SPLIT = re.compile(r"(?i)(.*[ _.])?(fold|split)([ _.].*)?")  # These are dealt out at random.


def may_label(column: Column) -> bool:
    """Whether it holds text, or whole numbers that nothing marks as a quantity."""
    if column.kind != "number":
        return column.kind == "category" and not column.unparsed
    marked = column.unit or column.formula or column.date_part or is_axis(column.name)
    return not (marked or column.counting or (column.values > np.floor(column.values)).any())


def is_code(column: Column) -> bool:
    """Whether its numbers are 1, 2 and so on up to a few, or the same from 0."""
    if column.kind != "number" or not may_label(column) or is_identifier(column):
        return False
    codes = _labels(column.values)
    return 1 < len(codes) <= MOST_GROUPS and codes[0] in (0, 1) and int(np.ptp(codes)) < len(codes)


def is_named_code(column: Column) -> bool:
    """Whether it holds codes such as 1 to 4, and its name says that they are labels."""
    return bool(_LABEL.fullmatch(column.name)) and is_code(column)


def codes_groups(column: Column, subjects: Array) -> bool:
    """Whether it holds codes such as 1 to 4, of which each subject has one."""
    return is_code(column) and is_constant_within(column.values, subjects)


def may_group(column: Column) -> bool:
    named = may_label(column) and 1 < len(column.levels) <= MOST_GROUPS
    return (named and not is_identifier(column)) or is_code(column)


def is_constant_within(values: Array, labels: Array) -> bool:
    known = np.isfinite(values) & np.isfinite(labels)
    _, first, label = np.unique(labels[known], return_index=True, return_inverse=True)
    return bool(known.any() and (values[known] == values[known][first[label]]).all())


def is_nested(column: Column, groups: Column) -> bool:
    """Whether each label lies in one group, and the groups have several labels each."""
    enough = len(_labels(column.values)) >= max(_LEAST_NESTED, 2 * len(_labels(groups.values)))
    return enough and is_constant_within(groups.values, column.values)


def recurs(labels: Array, x: Array) -> bool:
    """Whether the labels each come back along x, rather than mark one stretch of it."""
    known = np.isfinite(labels) & np.isfinite(x)
    if not known.any():
        return False
    pairs = np.unique(labels[known] + 1j * x[known])  # These sort by label, and then by x.
    _, first, counts = np.unique(pairs.real, return_index=True, return_counts=True)
    spans = pairs.imag[first + counts - 1] - pairs.imag[first]
    return bool(np.median(counts) >= _PLACES and np.median(spans) >= np.ptp(pairs.imag) / 2)


def may_be_subject(table: Table, index: int) -> bool:
    """Whether its labels repeat, and its name, their number or their groups suggest subjects."""
    column = table.columns[index]
    if len(table) > MOST_ROWS or _SPLIT.fullmatch(column.name) or not may_label(column):
        return False
    count = len(_labels(column.values))
    # A row without a subject is not fitted, so a column with gaps would lose rows.
    if count < LEAST_SUBJECTS or np.isnan(column.values).mean() > 0.02:
        return False
    if not 2 <= len(table) / count <= _MOST_ROWS_EACH:
        return False
    if _SUBJECT.fullmatch(column.name) or is_identifier(column) or len(column.levels) > _MANY:
        return True
    if len(column.levels) > MOST_GROUPS and any(_is_panel(column, c) for c in table.columns):
        return True
    numbered = column.levels or np.nanmax(column.values) - np.nanmin(column.values) < count
    return bool(numbered) and any(may_group(c) and is_nested(column, c) for c in table.columns)


def _is_panel(labels: Column, time: Column) -> bool:
    """Whether each label has one row for each time, as in a table of countries by years."""
    if not (time.kind == "date" or is_time(time.name)):
        return False
    pairs = np.unique(np.column_stack([labels.values, time.values]), axis=0)
    return len(pairs) == len(time.cells) >= 2 * len(_labels(time.values))


def is_logarithm(table: Table, index: int) -> bool:
    """Whether it only restates an earlier column as its logarithm, to two decimals or more."""
    own = table.columns[index].values[:_ROWS_COMPARED]
    for other in table.columns[:index] if 2 < len(table.columns) <= _MOST_COMPARED else ():
        values = other.values[:_ROWS_COMPARED]
        known = np.isfinite(own + values) & (values > 0)
        if other.kind == "number" and len(np.unique(own[known])) > 3:
            logs, slack = np.log(values[known]), min(0.011, np.ptp(own[known]) / 100)
            if any(np.ptp(own[known] - logs / np.log(base)) < slack for base in (np.e, 2, 10)):
                return True
    return False


def _labels(values: Array) -> Array:
    return np.unique(values[np.isfinite(values)])
