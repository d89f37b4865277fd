"""The roles that a newly read table's columns most likely have."""

import re
from dataclasses import replace

import numpy as np

from gpdesk.arrays import Array
from gpdesk.gp.sampling import thinned
from gpdesk.table import studies
from gpdesk.table.assigning import may_be_input
from gpdesk.table.cells import is_failed
from gpdesk.table.coordinates import is_generic, named_pair
from gpdesk.table.identifiers import holds_years, is_axis, is_identifier, is_time
from gpdesk.table.measurements import Roles
from gpdesk.table.outcomes import RESULT, TRIALS, likely_outcome
from gpdesk.table.table import Column, Table

_ERROR = re.compile(
    r"(?i)(?<![a-z])(y?_?err|sd\b|se\b|sem\b|std|standard dev|sigma|uncert|dy\b)|[σ±]"
)
_RAMP = re.compile(r"(?i)(?<![a-z])(temp|actual|set ?point)")
_HEIGHT = re.compile(r"(elev(ation)?|alt(itude)?)([ _.].*)?")  # A GPS gives it with every place.
_DISTANCES = "m", "km", "ft"
_MAX_FACTORS = 10
_STUDY_COLUMNS = 12  # A wider table is a survey, and its roles are left to the other rules.
_ROWS_INSPECTED = 1000
_FUTURE_ROWS = 2  # One last row without a result may only have been cut short.
_FILLED = 0.95  # the share of the results for which a likely driver has a value
_FEW_VALUES = 10  # A column with fewer different values was more likely set than measured.


def likely_roles(table: Table) -> Roles | None:
    """Guess the roles, for the user to confirm or change. None if no column could be y."""
    table = replace(table, columns=tuple(column.at_face_value() for column in table.columns))
    columns = table.columns
    numbers = [i for i, column in enumerate(columns) if column.kind == "number"]
    mapped = _as_map(table, [i for i, column in enumerate(columns) if _distinct(column) > 1])
    if roles := likely_outcome(table, mapped.x if mapped else ()):
        return roles
    numbers = [i for i in numbers if not columns[i].date_part] or numbers
    dates = [i for i, column in enumerate(columns) if column.kind == "date"]
    if len(numbers) + len(dates) < 2 or not numbers:
        factors = _factors(table, len(columns))[:_MAX_FACTORS]
        return Roles(tuple(factors) or (len(columns),), numbers[0]) if numbers else None
    labels = [i for i in numbers if len(columns) > 2 and is_identifier(columns[i])]
    rest = [i for i in numbers if i not in labels]
    originals = [i for i in rest if _is_result(columns[i]) or not studies.is_logarithm(table, i)]
    rest = originals if len(originals) > 1 else rest
    errors = [i for i in rest if i != numbers[0] and _ERROR.search(columns[i].name)]
    varying = [
        i for i in rest if i not in errors and (columns[i].sides or _distinct(columns[i]) > 1)
    ]
    if not varying:
        varying, errors = rest or numbers, []
    if (roles := _as_map(table, varying)) and (not dates or _visits_once(table, roles)):
        return replace(roles, error=roles.y + 1 if roles.y + 1 in errors else None)
    x: tuple[int, ...]
    subject = None
    if study := _as_study(table, dates + varying):
        x, y, subject = study.x, study.y, study.subject
    elif dates:
        x, y = (dates[0],), _result(table, varying, dates[0])
    elif len(varying) > 1:
        x, y = _as_experiments(table, varying) or _as_series(table, varying)
    elif len(columns) == 2 or not (labels or _factors(table, varying[0])):
        x, y = _as_series(table, numbers)
    else:  # A running number is x only if no category could be.
        y = varying[0]
        factors = _factors(table, y) or _factors(table, len(columns))
        x = tuple(factors[:_MAX_FACTORS] or labels[:1])
    if len(x) == 1 and not study and (dates or is_time(columns[x[0]].name)):
        x, y = _with_drivers(table, x[0], y, [i for i in varying if i != x[0]])
    alone = len(x) == 1 and not (study or columns[x[0]].levels)
    # Along a log whose x never comes back, labels are remarks and not groups.
    if alone and len(table) <= studies.MOST_ROWS and _comes_back(columns[x[0]]):
        labelled = [i for i, c in enumerate(columns) if c.levels or studies.is_named_code(c)]
        x += _groups(table, x[0], [i for i in labelled if i not in (*x, y)])
    if subject is None:
        free = (i for i in range(len(columns)) if i != y)
        subject = next((i for i in free if studies.is_subject(table, i, x)), None)
        x = tuple(i for i in x if i != subject)
    return Roles(x, y, y + 1 if y + 1 in errors and y + 1 not in x else None, subject=subject)


def _as_study(table: Table, numbers: list[int]) -> Roles | None:
    """Subjects that were each measured along one axis, which is time or was set alike for all."""
    columns = table.columns
    for s, subject in enumerate(columns if len(columns) <= _STUDY_COLUMNS else ()):
        if not studies.may_be_subject(table, s):
            continue
        moving = [
            i for i in numbers if not studies.is_constant_within(columns[i].values, subject.values)
        ]
        clocks = [i for i in moving if columns[i].kind == "date" or is_time(columns[i].name)]
        # A column was set if each subject has about half of its values, or more.
        most = 2 * len(table) / _distinct(subject)
        settings = [i for i in moving if _is_shared(columns[i]) and _distinct(columns[i]) <= most]
        x = next(iter(clocks + sorted(settings, key=lambda i: _distinct(columns[i]))), None)
        results = [i for i in moving if i != x and columns[i].kind == "number"]
        if x is None or not results or not studies.recurs(subject.values, columns[x].values):
            continue
        y = _result(table, results, x)
        # Further columns are further results only beside a clock. Otherwise they may be factors.
        if len(results) == 1 or (clocks and y == results[0] and not _is_shared(columns[y])):
            named = [i for i, column in enumerate(columns) if column.levels and i != s]
            nested = [i for i in numbers if studies.is_nested(subject, columns[i])]
            return Roles((x, *_groups(table, x, named + nested)), y, subject=s)
    return None


def _groups(table: Table, axis: int, among: list[int]) -> tuple[int, ...]:
    """The first of these columns that has a few labels, each with a curve along the axis."""
    x = table.columns[axis]
    # Rows without a label would not be fitted.
    filled = (i for i in among if np.isfinite(table.columns[i].values).all())
    few = (i for i in filled if studies.may_group(table.columns[i]))
    return next(((i,) for i in few if studies.recurs(table.columns[i].values, x.values)), ())


def _is_shared(column: Column) -> bool:
    """Whether its values come twice or more on average, as those that were set do."""
    values = column.values[np.isfinite(column.values)]
    return len(np.unique(values)) <= len(values) / 2


def _comes_back(column: Column) -> bool:
    """Whether its values repeat, or it starts again."""
    return _is_shared(column) or not _is_sorted(column)


def _as_map(table: Table, numbers: list[int]) -> Roles | None:
    """Roles for two coordinates and a result, if the columns' names suggest a map.

    "x" and "y" count only beside a "z", if both are in a unit of distance, if they lie far from 0
    as eastings and northings do, or if they scatter over an area.
    """
    columns = table.columns
    names = {i: columns[i].name for i in numbers}
    if not (found := named_pair(names)):
        return None
    rest = {i: name for i, name in names.items() if i not in found.pair and not is_time(name)}
    again = named_pair(rest)  # The places may be given in a second system too.
    results = [i for i in rest if not (again and i in again.pair)]
    if not results:
        return None

    def unlikeliness(i: int) -> tuple[bool, bool, bool, bool]:
        name, few = names[i].lower(), _distinct(columns[i]) <= 2
        return not _is_result(columns[i]), name != "z", few, bool(_HEIGHT.fullmatch(name))

    east, north = (columns[i] for i in found.pair)
    sure = (
        not is_generic(east.name)
        or "z" in map(str.lower, names.values())
        or east.unit == north.unit in _DISTANCES
        or all(np.nanmin(c.values) > 0.9 * np.nanmax(c.values) for c in (east, north))
        or _cover_an_area(table, *found.pair)
    )
    return Roles(found.pair, min(results, key=unlikeliness)) if sure else None


def _visits_once(table: Table, roles: Roles) -> bool:
    """Whether a table with dates is a survey, and not the series of a few stations."""
    places = _sample(*(table.columns[i] for i in roles.x))
    named = not is_generic(table.columns[roles.x[0]].name)
    return named and np.unique(places, axis=1).size > places.size / 2


def _cover_an_area(table: Table, across: int, up: int) -> bool:
    """Whether the two have like extents, and neighbours along the first differ in the second."""
    x, y = _sample(table.columns[across], table.columns[up])
    if len(x) < 3 * _FEW_VALUES or _runs_one_way(table.columns[across]):
        return False
    alike = np.ptp(x) < 3 * np.ptp(y) < 9 * np.ptp(x)
    return bool(alike and np.diff(y[x.argsort()]).std() > y.std())


def _as_experiments(table: Table, numbers: list[int]) -> tuple[tuple[int, ...], int] | None:
    """A few factors and their result. None if the columns look more like series along an axis."""
    columns = table.columns

    def repeats(i: int) -> bool:
        return _distinct(columns[i]) <= min(len(table), _ROWS_INSPECTED) / 3

    def likeliness(i: int) -> tuple[bool, bool, bool, bool, bool, int]:
        """The result is the last column that looks measured, and not set."""
        own = columns[i]
        many = _distinct(own) >= min(_FEW_VALUES, len(table) / 3)
        measured = many and not (_is_sorted(own) and _is_shared(own))
        named = own.name.lower() == "y", _is_result(own)
        return *named, not _is_clock(own), measured, not is_time(own.name), i

    y = max(numbers, key=likeliness)
    # Columns after the result are further results, unless the result comes first.
    inputs = [i for i in numbers if i < y] or [i for i in numbers if i > y and repeats(i)]
    inputs = [i for i in inputs if not columns[i].sides]
    x = sorted(inputs + _factors(table, len(columns) if y == 0 else y))
    names = {columns[i].name.lower() for i in numbers}
    if not (inputs and 2 <= len(x) <= _MAX_FACTORS) or ({"x", "y"} <= names and y != numbers[-1]):
        return None
    first = columns[inputs[0]]
    if _runs_one_way(first) and not _is_ranking(first) and not all(map(repeats, x)):
        return None
    return tuple(x), y


def _as_series(table: Table, numbers: list[int]) -> tuple[tuple[int, ...], int]:
    """One axis and one result. The axis comes first, unless names or steps say otherwise."""
    columns = table.columns
    named = {columns[i].name.lower(): i for i in numbers}
    axes = [i for i in numbers if i != named.get("y")]
    axes = [i for i in axes if not columns[i].sides] or axes
    if len(columns) > 2:
        axes = [i for i in axes if _distinct(columns[i]) > 2] or axes
        first = columns[axes[0]]
        if first.name == "column 1" or not _runs_one_way(first):
            axes = [i for i in axes if is_time(columns[i].name)] or axes
    if len(axes) == len(numbers) == 2 and _is_axis_of(columns[axes[1]], columns[axes[0]]):
        axes.reverse()
    x = axes[0] if "y" not in named and _is_clock(columns[axes[0]]) else named.get("x", axes[0])
    return (x,), _result(table, [i for i in numbers if i != x], x)


def _is_axis_of(second: Column, first: Column) -> bool:
    """Whether the second of two columns was set and the first measured, against the custom."""
    if is_axis(first.name) or _is_result(second):
        return False
    if _is_result(first):
        return True
    if not _is_ordered(first):
        return _is_clock(second) or _is_swept(second) or _is_replicated(second, first)
    # A time that rises with the first column may have been measured, unless it alone steps evenly.
    even = _is_swept(second) and not _is_swept(first)
    return is_time(second.name) and (holds_years(second) or even)


def _with_drivers(
    table: Table, time: int, y: int, numbers: list[int]
) -> tuple[tuple[int, ...], int]:
    """If the latest rows lack only a result, they are to be forecast from the columns they fill."""
    columns, times = table.columns, table.columns[time].values
    timed = np.flatnonzero(np.isfinite(times))
    if len(timed) < _FEW_VALUES:
        return (time,), y
    latest = timed[-_FUTURE_ROWS:] if times[timed[-1]] > times[timed[0]] else timed[:_FUTURE_ROWS]
    blank = [i for i in numbers if np.isnan(columns[i].values[latest]).all()]
    result = blank[0] if len(blank) == 1 else y
    # A column that is mostly empty is a remark, or comes from a sensor that failed.
    if result not in blank or np.isfinite(columns[result].values).mean() < 0.5:
        return (time,), y
    known = np.isfinite(columns[result].values)

    def may_drive(column: Column) -> bool:
        """A row without its drivers is not fitted, so a column with gaps would lose results."""
        filled = np.isfinite(column.values)
        whole = filled[latest].all() and filled[known].mean() >= _FILLED
        return bool(whole) and not _in_step(column, columns[time])

    drivers = [i for i in sorted(numbers + _factors(table, len(columns))) if may_drive(columns[i])]
    return ((time, *drivers), result) if 0 < len(drivers) < _MAX_FACTORS else ((time,), y)


def _result(table: Table, numbers: list[int], axis: int) -> int:
    """The first column that is not a second clock, a count of trials or a programmed ramp."""

    def unlikeliness(i: int) -> tuple[bool, bool, bool, bool]:
        column = table.columns[i]
        name = column.name
        ramp = _RAMP.search(name) and _in_step(column, table.columns[axis])
        given = bool(is_time(name) or TRIALS.fullmatch(name) or ramp)
        return name.lower() != "y", not _is_result(column), given, _distinct(column) <= 2

    return min(numbers, key=unlikeliness)


def _is_result(column: Column) -> bool:
    """Whether it is named as one, or has limits or failed runs, as only a measurement can."""
    return bool(RESULT.fullmatch(column.name) or column.sides or is_failed(column.values).any())


def _factors(table: Table, y: int) -> list[int]:
    """The columns of repeated labels that stand before the result."""
    most, before = min(len(table) / 2, 50), enumerate(table.columns[:y])
    repeated = (i for i, c in before if may_be_input(c) and 1 < len(c.levels) <= most)
    return [i for i in repeated if not is_identifier(table.columns[i])]


def _is_clock(column: Column) -> bool:
    """Whether it is a time that was set or that passed, and not a duration that was measured."""
    return is_time(column.name) and (
        _is_ordered(column) or _is_shared(column) or holds_years(column)
    )


def _is_swept(column: Column) -> bool:
    """Whether it goes through its values in order, and in equal steps or equal ratios."""
    values = column.values[:_ROWS_INSPECTED]
    levels = np.unique(values[np.isfinite(values)])
    steps = np.diff(levels), np.diff(np.log(levels[levels > 0]))  # Dilutions may end in a blank.
    return _is_sorted(column) and any(len(s) >= 4 and np.ptp(s) < 0.02 * s[0] for s in steps)


def _is_replicated(column: Column, beside: Column) -> bool:
    """Whether it has far fewer values than the other, which come in blocks or equally often."""
    _, counts = np.unique(column.values[np.isfinite(column.values)], return_counts=True)
    few = 2 < len(counts) <= _distinct(beside) / 2
    return few and bool(_is_sorted(column) or counts.min() == counts.max())


def _is_ranking(column: Column) -> bool:
    """Whether the rows were only sorted by this measurement: it has ties and scattered steps."""
    steps = np.abs(np.diff(_sample(column)[0]))
    measured = not (is_axis(column.name) or _is_shared(column) or steps.all())
    return measured and _is_sorted(column) and bool(steps.std() > steps.mean())


def _is_ordered(column: Column) -> bool:
    return _is_sorted(column) or _runs_one_way(column)


def _is_sorted(column: Column) -> bool:
    steps = np.diff(_sample(column))
    return bool((steps >= 0).all() or (steps <= 0).all())


def _runs_one_way(column: Column) -> bool:
    """An axis mostly keeps rising or falling, whereas a factor often repeats or turns."""
    first = column.values[:_ROWS_INSPECTED]
    steps = np.sign(np.diff(first[np.isfinite(first)]))
    kept = np.count_nonzero((steps[1:] == steps[:-1]) & (steps[1:] != 0))
    return bool(kept >= 0.7 * len(steps[1:]))


def _in_step(first: Column, second: Column) -> bool:
    """Whether one is nearly a straight line in the other."""
    a, b = _sample(first, second)
    with np.errstate(all="ignore"):
        return len(a) > 2 and bool(abs(np.corrcoef(a, b)[0, 1]) > 0.98)


def _distinct(column: Column) -> int:
    return len(np.unique(_sample(column)))


def _sample(*columns: Column) -> Array:
    """Some of the rows that are complete, as an array of shape (columns, rows)."""
    cells = np.array([thinned(column.values, _ROWS_INSPECTED) for column in columns])
    if (complete := np.isfinite(cells).all(axis=0)).sum() >= _FEW_VALUES:
        return cells[:, complete]
    # The few results in a long list of candidates would be missed.
    rows = np.flatnonzero(np.all([np.isfinite(column.values) for column in columns], axis=0))
    return np.array([column.values[thinned(rows, _ROWS_INSPECTED)] for column in columns])
