"""Finds results that are not plain numbers: two labels, successes among trials, flagged limits."""

import re
from collections.abc import Collection
from dataclasses import replace

import numpy as np

from gpdesk.table import studies
from gpdesk.table.headers import numbered
from gpdesk.table.identifiers import is_axis, is_identifier, is_time
from gpdesk.table.measurements import MAX_INPUTS, Roles
from gpdesk.table.table import Column, Table
from gpdesk.table.yes_no import RESULT_WORDS, flagged_sides, folded, is_flag, leaning

RESULT = re.compile(r"(?i)(.*[ _.])?(yield|yld|response|result|outcome|output)|target|y")
TRIALS = re.compile(
    r"(?i)n|out[ _.]?of|(n[ _.]?|.*[ _.])?(total|trials|tested|exposed|examined|attempts)"
)
_EVENT = re.compile(
    r"(?i)(.*[ _.]|n)?(k|class|diagnosis|dead|deaths?|died|killed|alive|surviv(ed|al|ors)|"
    r"success(es)?|pass(ed)?|fail(ed|ures?)?|positives?|events?|respon(ded|ders)|affected|"
    r"infected|germinated|hatched|presen(t|ce)|defective|correct)"
)
_FLAG = re.compile(r"(?i)(.*[^a-z])?(below.*|bdl|lo[dq]|nd|non.?detect|qualifier)|.*cen(s|sored)?")
_SPLIT = re.compile(r"(?i)(is[ _.]?)?(train(ing)?|test|valid(ation)?|fold|split|flag|mask)")
_ROWS_INSPECTED = 1000
_MOSTLY = 0.8  # A column with a few wrong cells is still offered, so that the fit can name them.
_FEW_LABELS = 5
_SURVEY = 4  # Beside fewer columns of numbers, a last yes or no more likely tells groups apart.
_MOST_CATEGORIES = 50


def may_be_result(column: Column) -> bool:
    """A few labels are offered although two are needed, so that the user learns what is wrong."""
    few = 0 < len(column.levels) <= 2 * _FEW_LABELS and len(_answers(column)) <= _FEW_LABELS
    return column.kind == "number" or (few and not column.unparsed)


def may_be_trials(column: Column, y: Column, *, surely: bool = False) -> bool:
    """Whether most rows, or `surely` all, have whole numbers with y no larger than the column."""
    if not column.kind == y.kind == "number" or column is y:
        return False
    rows, share = (None, 1) if surely else (_ROWS_INSPECTED, _MOSTLY)
    k, n = y.values[:rows], column.values[:rows]
    fitting = ((k == np.rint(k)) & (n == np.rint(n)) & (k >= 0) & (k <= n))[np.isfinite(k + n)]
    return bool(len(fitting) and fitting.mean() >= share and not is_identifier(column))


def may_be_flag(column: Column, y: Column) -> bool:
    filled = np.isfinite(column.values[:_ROWS_INSPECTED]).any() or column.levels
    return y.kind == "number" and bool(filled) and is_flag(column, _ROWS_INSPECTED)


def has_stray_labels(column: Column) -> bool:
    """Whether it would be a result of two labels, but for a few more."""
    answers = _answers(column) if may_be_result(column) else set()
    return len(answers) > 2 and {-1, 1} <= set(map(leaning, answers))


def likely_outcome(table: Table, coordinates: Collection[int]) -> Roles | None:
    """Roles for such a result, with every other column that varies as an input.

    `coordinates` are the columns of a map, whose "y" is no result.
    """
    columns = table.columns
    found = _flagged(columns) or _successes(columns) or _yes_or_no(columns, coordinates)
    if not found:
        return None
    free = [i for i, c in enumerate(columns) if i not in found.columns[1:] and _may_drive(c)]
    if found.trials is not None:  # The failures are no input.
        failures = columns[found.trials].values - columns[found.y].values
        free = [i for i in free if not np.array_equal(columns[i].values, failures, equal_nan=True)]
    free = [i for i in free if not studies.is_logarithm(table, i)]
    names = [i for i in free if is_identifier(columns[i])]
    x = [i for i in free if columns[i].kind == "date"][:1] or [i for i in free if i not in names]
    subject = next((i for i in names if x and studies.may_be_subject(table, i)), None)
    x = x or [i for i in names if not columns[i].levels][:1] or [len(columns)]
    return replace(found, x=tuple(x[:MAX_INPUTS]), subject=subject)


def _flagged(columns: tuple[Column, ...]) -> Roles | None:
    """A flag that is named as one, beside a result whose flagged rows repeat a few limits."""
    for i in (i for i, c in enumerate(columns) if _FLAG.fullmatch(c.name) and is_flag(c)):
        beside = [j for j in (i - 1, i + 1) if 0 <= j < len(columns)]
        beside.sort(key=lambda j: columns[j].name[:2] != columns[i].name[:2])
        for j in beside:
            y = columns[j]
            limits, rest = (y.values[flagged_sides(columns[i]) == side] for side in (-1, 0))
            limits = limits[np.isfinite(limits)]
            if y.kind != "number" or is_axis(y.name) or not len(limits):
                continue
            # In a study of lifetimes, "censored" marks values that lie above their limits.
            low = np.count_nonzero(rest < np.median(limits)) <= len(rest) / 2
            if low and len(np.unique(limits)) <= max(1, len(limits) / 2):
                return Roles(y=j, below=i)
    return None


def _successes(columns: tuple[Column, ...]) -> Roles | None:
    """Trials are named as such. The successes are named too, or else are the last numbers."""
    for n in (i for i, column in enumerate(columns) if TRIALS.fullmatch(column.name)):
        others = [i for i, c in enumerate(columns) if i != n and c.kind == "number"]
        named = [i for i in others if _sounds_like_result(columns[i])]
        for k in named or others[-1:]:
            plain = columns[k].unit or is_axis(columns[k].name) or len(columns) < 3
            if (named or not plain) and may_be_trials(columns[n], columns[k], surely=True):
                return Roles(y=k, trials=n)
    return None


def _yes_or_no(columns: tuple[Column, ...], coordinates: Collection[int]) -> Roles | None:
    """A column of two answers that is aptly named or comes last, unless another is likelier."""
    two = [i for i, column in enumerate(columns) if has_two_answers(column)]
    if not two or len(columns) < 2:
        return None
    y = max(
        two,
        key=lambda i: (bool(RESULT.fullmatch(columns[i].name)), _sounds_like_result(columns[i]), i),
    )
    own, others = columns[y], [c for i, c in enumerate(columns) if i != y and not c.levels]
    if not RESULT.fullmatch(own.name):
        rivals = {i for i, c in enumerate(columns) if RESULT.fullmatch(c.name) or c.sides}
        timed = len(others) > 1 and any(c.kind == "date" or is_time(c.name) for c in others[:2])
        answers = not own.levels or any(map(leaning, own.levels))
        measured = sum(not is_identifier(column) for column in others)
        last = y == len(columns) - 1 and answers and not 1 < measured < _SURVEY
        last = last and not (_SPLIT.fullmatch(own.name) or (coordinates and measured > 2))
        last = last and not (measured > 1 and _is_dummy(own, others))
        if timed or rivals - set(coordinates) or not (_sounds_like_result(own) or last):
            return None
    return Roles(y=y)


def _is_dummy(column: Column, others: list[Column]) -> bool:
    """Whether it is one of a numbered set, as "region4" is, and so codes an input."""
    stem, number = numbered(column.name)
    return bool(number and stem != "column") and any(
        numbered(other.name)[0] == stem and has_two_answers(other) for other in others
    )


def _sounds_like_result(column: Column) -> bool:
    """Whether its name, or each of its labels, speaks of a result."""
    worded = bool(column.levels) and _answers(column) <= RESULT_WORDS
    return worded or bool(RESULT.fullmatch(column.name) or _EVENT.fullmatch(column.name))


def has_two_answers(column: Column) -> bool:
    """One label will do if it speaks of a result, as when all have died."""
    if column.kind == "number":
        flag = is_flag(column, _ROWS_INSPECTED) and is_flag(column)
        return flag and 0 in column.values and 1 in column.values
    count = len(_answers(column)) if may_be_result(column) else 0
    return count == 2 or (count == 1 and _answers(column) <= RESULT_WORDS)


def _may_drive(column: Column) -> bool:
    """Rows without an input are not fitted, so a column with many gaps is left out."""
    filled = column.values[np.isfinite(column.values)]
    usable = not (column.unparsed or column.date_part or column.sides)
    few = len(column.levels) <= min(len(filled) / 2, _MOST_CATEGORIES) or is_identifier(column)
    return bool(usable and few and len(filled) > len(column.cells) / 2 and np.ptp(filled))


def _answers(column: Column) -> set[str]:
    return set(map(folded, column.levels))
