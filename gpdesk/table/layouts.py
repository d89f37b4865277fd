"""Recognises tables whose columns are meant to be stacked.

A wrong suggestion costs more than a missing one, so the headers must always give a reason.
"""

import re
from collections.abc import Collection, Sequence

import numpy as np

from gpdesk.arrays import Array
from gpdesk.gp.sampling import thinned
from gpdesk.table import headers
from gpdesk.table.identifiers import holds_years, is_identifier, is_time
from gpdesk.table.source import Stacking, Way
from gpdesk.table.stacking import SUMMARY
from gpdesk.table.table import Column, Table

_CONDITION = re.compile(
    r"(?i)(?<![a-z])(control|ctrl|(un)?treated|treatment|placebo|vehicle|sham|mock|(?-i:wt|WT)|"
    r"wild.?type|mutant|(fe)?males?|group|drug|diet|strain|sample)(?![a-z]{2})"
)
# These words tell different quantities apart, although they may share a unit and a range.
_QUANTITY = re.compile(
    r"(?i)(min|max)(imum)?\b|(?<![a-z])([abgm]?[xyz]|[uvw]|min|max|low(er)?|high|upper|open|close|err(or)?|"
    r"fit(ted)?|pred[a-z]*|set ?point|length|width|height|depth|dew.*|lat|lon|column|"
    r"pm|(?-i:[NSC]O[2x]?|O[23]|CH4)|rain[a-z]*|precip[a-z]*|evap[a-z]*)(?![a-z])"
)
_LIKE = 4.0  # the greatest ratio of spreads among columns that may hold one quantity
_AGREEMENT = 0.2  # the greatest ratio of the sd among replicates to the sd along x


def likely_stacking(table: Table) -> Stacking | None:
    ways: tuple[Way, ...] = "along_x", "pairs", "replicates", "groups"
    for way, found in zip(ways, (_along_x, _pairs, _replicates, _groups), strict=True):
        if picked := found(table):
            return stacking_of(table, way, picked)
    return None


def stacking_of(table: Table, way: Way, picked: Collection[int], name: str = "") -> Stacking:
    labels, ticked = dict(enumerate(column.label for column in table.columns)), set(picked)
    others = tuple(label for i, label in labels.items() if i not in ticked)
    return Stacking(way, tuple(labels[i] for i in sorted(ticked)), name, others)


def likely_columns(table: Table, way: Way) -> list[int]:
    """The columns to begin with when the user chooses a way."""
    if way == "pairs":
        return [i for i, c in enumerate(table.columns) if c.kind != "category" or c.unparsed]
    placed = [i for i in _numbers(table) if headers.position(table.columns[i].name)]
    if way == "along_x" and placed:
        return _along_x(table) or placed
    return _replicates(table) or _groups(table) or [i for i in _numbers(table) if i]


def _numbers(table: Table) -> list[int]:
    held = (i for i, c in enumerate(table.columns) if c.kind == "number" or c.unparsed)
    columns = table.columns
    return [i for i in held if not (columns[i].date_part or SUMMARY.fullmatch(columns[i].name))]


def _along_x(table: Table) -> list[int]:
    columns, numbers = table.columns, _numbers(table)
    places = {i: place for i in numbers if (place := headers.position(columns[i].name))}
    rest = [columns[i] for i in numbers if i not in places]
    yearly = any(map(holds_years, rest))
    months = [i for i, place in places.items() if place.name == "month"]
    if len(months) >= (4 if yearly else 12):
        return months
    if yearly and [columns[i].name for i in places] == [str(month) for month in range(1, 13)]:
        return list(places)
    if len(places) < 3 or not (alike := headers.on_one_axis(list(places.values()))):
        return []
    name, unit = alike[0].name, alike[0].unit
    timed = name in ("year", "date") or is_time(name) or headers.seconds_in(unit)
    # Another column of numbers would be the x, or a result that these columns are to predict.
    alone = all(map(is_identifier, rest)) and all(column.kind != "date" for column in columns)
    bare = not name and any(column.levels for column in columns)
    return list(places) if alone and (timed or bare) else []


def _pairs(table: Table) -> list[int]:
    columns = table.columns
    xs, ys = columns[::2], columns[1::2]
    if len(xs) != len(ys) or len(xs) < 2 or any(c.levels and not c.unparsed for c in columns):
        return []
    (x, x_rests), (y, y_rests) = (headers.factored([c.name for c in each]) for each in (xs, ys))
    repeated = x_rests == ["", *map(str, range(2, len(xs) + 1))]
    paired = repeated or (y and y != x and x_rests == y_rests)
    ordered = x.lower() == "x" or all(map(_is_axis, xs))
    return list(range(len(columns))) if x and paired and ordered else []


def _replicates(table: Table) -> list[int]:
    picked = _beside_x(table) or _numbers(table)
    if len(picked) < 2 or len(picked) == len(table.columns):
        return []
    stem, *rest = (headers.numbered(table.columns[i].name)[0].lower() for i in picked)
    if set(rest) != {stem}:  # A merged cell names only the first of its columns.
        return picked if set(rest) == {"column"} and _are_alike(table, picked) else []
    named = re.fullmatch(headers.REPLICATE, stem) or all(
        re.search(r"(?i)[ _.]rep[a-z]*[ _.]?\d+$", table.columns[i].name) for i in picked
    )
    if named:
        return picked if stem != "r" or _are_alike(table, picked) else []
    # "OD1, OD2, OD3" may be different things, unless they agree in every row.
    names = [table.columns[i].name for i in picked]
    counted = [headers.numbered(name)[1] for name in names] == list(range(1, len(names) + 1))
    special = _CONDITION.search(stem) or stem in ("x", "column") or headers.WELL.fullmatch(names[0])
    return picked if counted and not special and _beside_x(table) and _agree(table, picked) else []


def _groups(table: Table) -> list[int]:
    picked = _beside_x(table)
    wells = [i for i in picked if headers.WELL.fullmatch(table.columns[i].name)]
    if len(wells) >= max(6, len(picked) - 2):  # A reader also logs its temperature.
        return wells
    names, units = ([getattr(table.columns[i], a) for i in picked] for a in ("name", "unit"))
    if len(picked) < 2 or len(set(units)) > 1 or any(c.levels for c in table.columns[:1]):
        return []
    groups = headers.groups_of(names)
    if any(map(_QUANTITY.search, groups)):
        return []
    conditions = sum(bool(_CONDITION.search(group)) for group in groups)
    hinted = units[0] or conditions or groups != names
    return picked if conditions == len(groups) or (hinted and _are_alike(table, picked)) else []


def _beside_x(table: Table) -> list[int]:
    """The columns of numbers after the first column that is no label, if that one is an axis."""
    first = next((i for i, column in enumerate(table.columns) if not column.levels), None)
    if first is None or not _is_axis(table.columns[first]):
        return []
    return [i for i in _numbers(table) if i > first]


def _is_axis(column: Column) -> bool:
    """Whether it mostly rises or mostly falls. It may start again for another group."""
    steps = np.diff(_known(column.values[:1000]))
    rises, falls = np.count_nonzero(steps > 0), np.count_nonzero(steps < 0)
    return bool(max(rises, falls) > 3 * min(rises, falls))


def _are_alike(table: Table, picked: Sequence[int]) -> bool:
    """Whether the columns have like spreads, and ranges that all meet."""
    columns = (table.columns[i] for i in picked if not table.columns[i].unparsed)
    samples = [s for c in columns if len(s := _known(thinned(c.values, 1000)))]
    low, high = np.array([(s.min(), s.max()) for s in samples] or [(0, 0)]).T
    spread = high - low
    return bool(low.max() <= high.min() and spread.max() <= _LIKE * spread.min())


def _agree(table: Table, picked: Sequence[int]) -> bool:
    """Whether the columns share a unit and nearly agree in each row, with no steady offsets."""
    columns = [table.columns[i] for i in picked]
    cells = np.column_stack([thinned(column.values, 1000) for column in columns])
    cells = cells[np.isfinite(cells).all(axis=1)]
    if len(cells) < 3 or len({column.unit for column in columns}) > 1:
        return False
    within, offsets = cells.var(axis=1).mean(), cells.mean(axis=0).var()
    return bool(offsets < 0.9 * within and within < _AGREEMENT**2 * cells.mean(axis=1).var())


def _known(values: Array) -> Array:
    return values[np.isfinite(values)]
