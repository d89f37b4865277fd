"""Finds the layout of a study in a table: the subjects that were followed, and their groups."""

import re
from collections.abc import Iterable

import numpy as np

from gpdesk.arrays import Array
from gpdesk.table.identifiers import holds_years, is_axis, is_identifier, is_time
from gpdesk.table.table import Column, Table

# Past these sizes a wrong guess would make the fit slow, so subjects are left to the user.
MOST_ROWS, _MOST_ROWS_EACH = 30_000, 500
MOST_GROUPS = 8
LEAST_SUBJECTS = 3
_LEAST_NESTED = 6  # Fewer labels within groups are more likely treatments of two kinds.
_LEAST_SERIES = 5  # Fewer different values are the levels of a factor, and make no curve.
_MANY = 50  # Nobody compares more labels than this one by one.
_PLACES = 3  # A label recurs if it typically has this many different x, over half the range.
_ROWS_COMPARED, _MOST_COMPARED = 100, 40  # Every pair of columns is compared.
_SUBJECT = re.compile(
    r"(?i)(subject|subj|patient|participant|person|volunteer|donor|individual|animal|mouse|rat)s?"
    r"|chick|cow|dog|pig|rabbit|litter|tree"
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


def marks_series(column: Column, along: Column) -> bool:
    """Whether it has codes or just two values, each with its own series of the other column."""
    few = is_code(column) or (column.kind == "number" and len(_labels(column.values)) == 2)
    if not few or along.levels or is_code(along) or len(_labels(along.values)) < _LEAST_SERIES:
        return False
    return recurs(column.values, along.values)


def codes_groups(column: Column, subjects: Array) -> bool:
    """Whether it holds codes such as 1 to 4, of which each subject has one."""
    return is_code(column) and is_constant_within(column.values, subjects)


def may_group(column: Column) -> bool:
    named = may_label(column) and 1 < len(column.levels) <= MOST_GROUPS
    named = named and not _SPLIT.fullmatch(column.name)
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
    if _identifies(column) or len(column.levels) > _MANY:
        return True
    if len(column.levels) > MOST_GROUPS and any(_is_panel(column, c) for c in table.columns):
        return True
    numbered = column.levels or np.nanmax(column.values) - np.nanmin(column.values) < count
    return bool(numbered) and any(may_group(c) and is_nested(column, c) for c in table.columns)


def is_subject(table: Table, index: int, inputs: Iterable[int]) -> bool:
    """Whether it plainly marks subjects, and is not needed as the only one of these inputs."""
    column = table.columns[index]
    if not (may_be_subject(table, index) and _identifies(column)):
        return False
    others = [table.columns[i] for i in inputs if i != index]
    name = column.name.lower()  # A plural, such as "persons", more likely counts them.
    if name.endswith("id") or (_SUBJECT.fullmatch(name) and not name.endswith("s")):
        return bool(others)
    # A vague name such as "number" needs many labels, each with a block of rows along an input.
    many = len(_labels(column.values)) > MOST_GROUPS and _comes_in_blocks(column)
    return many and any(recurs(column.values, x.values) for x in others)


def _comes_in_blocks(column: Column) -> bool:
    return int(np.count_nonzero(np.diff(column.values))) + 1 == len(_labels(column.values))


def _identifies(column: Column) -> bool:
    return bool(_SUBJECT.fullmatch(column.name)) or is_identifier(column) or _are_serials(column)


def _are_serials(column: Column) -> bool:
    """Whether its numbers are large and close, at odd steps that nobody would set: 301, 303, 309.

    Each must come in one block of rows.
    """
    numbers = _labels(column.values)
    if column.kind != "number" or len(numbers) < _LEAST_SERIES or holds_years(column):
        return False
    steps = np.diff(numbers)
    if np.ptp(numbers) >= min(numbers[0] / 4, 2**53) or not np.ptp(steps):
        return False
    return bool(_comes_in_blocks(column) and np.gcd.reduce(steps.astype(np.int64)) <= 2)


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
