"""Gives a table its roles, turns codes into categories, and warns of roles that may mislead."""

import unicodedata
from collections.abc import Iterator
from dataclasses import replace
from itertools import permutations

import numpy as np

from gpdesk.arrays import Array
from gpdesk.errors import InputError
from gpdesk.table import studies, wording
from gpdesk.table.cells import Cells
from gpdesk.table.coordinates import named_pair
from gpdesk.table.measurements import MAX_LEVELS, Measurements, Roles
from gpdesk.table.outcomes import has_stray_labels
from gpdesk.table.table import Column, Counting, Table
from gpdesk.table.yes_no import labels_in


def measured(table: Table, roles: Roles) -> Measurements:
    """Give the table its roles. An x one past the last column adds a column of row numbers.

    A second input of codes such as 1 to 4, of which each subject has one, becomes a category.
    """
    if len(table.columns) in roles.x:
        count = Column.of_row_numbers(len(table), Counting())
        table = table.respelled((*table.columns, count))
    if roles.subject is not None and len(roles.x) == 2:
        along, codes, subject = (table.columns[i] for i in (*roles.x, roles.subject))
        in_formula = roles.x[1] in table.in_formulas
        if not (along.levels or in_formula) and studies.codes_groups(codes, subject.values):
            table = table.with_column(roles.x[1], labelled(codes))
    return Measurements(table, roles)


def likely_categories(table: Table, roles: Roles) -> list[int]:
    """The inputs whose numbers are only labels, going by their names or by the study's layout."""
    inputs = {i: table.columns[i] for i in roles.x if i < len(table.columns)}
    named = [i for i, column in inputs.items() if studies.is_named_code(column)]
    if named or len(inputs) != 2 or named_pair({i: c.name for i, c in inputs.items()}):
        return named
    return [i for i, j in permutations(inputs) if studies.marks_series(inputs[i], inputs[j])]


def labelled(column: Column) -> Column:
    """The column with one category for each of its distinct numbers."""
    known = np.isfinite(column.entries)
    numbers = np.unique(column.entries[known])
    if len(numbers) > MAX_LEVELS:
        raise InputError(f"“{column.name}” has more than {MAX_LEVELS} different numbers.")
    codes = np.where(known, numbers.searchsorted(column.entries), np.nan)
    levels = tuple(wording.cell(number, column) for number in numbers.tolist())
    return replace(column, cells=Cells.of(codes), kind="category", levels=levels)


def merged_levels(ours: Column, fresh: Column) -> tuple[Column, Array]:
    """Our column with any new categories added, and the file's cells recoded to match it."""
    theirs = fresh if fresh.kind == "category" else labelled(fresh)
    levels = {level: i for i, level in enumerate(dict.fromkeys(ours.levels + theirs.levels))}
    return replace(ours, levels=tuple(levels)), theirs.by_level([levels[t] for t in theirs.levels])


def may_be_input(column: Column) -> bool:
    return len(column.levels) <= MAX_LEVELS and not column.unparsed


def _unrepeated_labels(column: Column) -> str | None:
    """A warning about an input of text whose cells all differ, as names and time stamps do."""
    filled = np.count_nonzero(np.isfinite(column.values)) if column.levels else 0
    if not 1 < filled <= len(column.levels):
        return None
    return (
        f"“{column.name}” holds text that differs in every row, such as “{column.levels[0]}”. "
        "Each row is then a category of its own, with no order and no distance to the others."
    )


def role_warnings(table: Table, roles: Roles) -> Iterator[str]:
    """What the user should know about these roles. An x may be one past the last column."""
    columns = dict(enumerate(table.columns))
    used = [i for i in roles.columns if i in columns]
    for column in (columns[i] for i in roles.x if i in columns):
        yield from filter(None, (_unrepeated_labels(column), _lookalikes(column)))
    as_values = {i for i in used if i != roles.y or roles.trials is not None}
    for i in sorted(as_values | table.in_formulas):
        if count := columns[i].limit_count:
            first = columns[i].entries[(columns[i].entries.imag != 0).argmax()]
            yield (
                f"“{columns[i].name}” has {wording.count(count, 'limit')}, such as "
                f"{wording.cell(first.item(), columns[i])}. Only a result can use a limit. "
                "In any other role, or in a formula, it counts as missing."
            )
    if len(columns) in roles.x and has_stray_labels(table.columns[-1]):
        try:
            labels_in(table.columns[-1])
        except InputError as error:
            yield str(error)


def _lookalikes(column: Column) -> str | None:
    """A warning if two labels look alike. They are never merged, since Co and CO differ."""
    first: dict[str, str] = {}
    for level in column.levels:
        plain = unicodedata.normalize("NFKC", level).casefold().rstrip(".")
        if (other := first.setdefault(plain, level)) != level:
            return (
                f"“{other}” and “{level}” in “{column.name}” count as two categories. "
                "If they are one, spell them alike in the file."
            )
    return None
