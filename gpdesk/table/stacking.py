"""Puts columns that stand side by side one below the other."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from gpdesk.arrays import Indices
from gpdesk.cancel import checkpoint
from gpdesk.errors import InputError
from gpdesk.table import headers
from gpdesk.table.cells import Cells
from gpdesk.table.identifiers import holds_years, is_axis, is_identifier
from gpdesk.table.measurements import MAX_LEVELS, Roles
from gpdesk.table.source import Stacking
from gpdesk.table.studies import LEAST_SUBJECTS
from gpdesk.table.table import Column, Table

_NO_QUANTITY = re.compile(rf"(?i)|{headers.REPLICATE}|sample|group|well|site|column|drug|dose")
_SUBJECT = re.compile(headers.SUBJECT, re.IGNORECASE)
SUMMARY = re.compile(r"(?i)(.*[ _.])?(mean|average|avg|median|sd|se|sem|std|stdev|cv|total|annual)")


@dataclass(frozen=True)
class Stacked:
    table: Table
    roles: Roles
    moved: dict[int, int]  # the new index of each old column


def stacked(table: Table, stacking: Stacking) -> Stacked:
    """One row for each filled cell of the stacked columns. The other columns are repeated.

    The rows come in the order of x as far as the layout tells it, so that a file which grows along
    x only adds rows at the end. Columns that are `unparsed` count as empty.
    """
    way, picked = stacking.way, picked_columns(table, stacking)
    if len(picked) < 2:
        raise InputError("Stacking needs at least two columns, and fewer are chosen or found.")
    if way == "pairs" and len(picked) % 2:
        raise InputError(f"Pairs need an x and a y each, but {len(picked)} columns are chosen.")
    xs, ys = (picked[::2], picked[1::2]) if way == "pairs" else ([], picked)
    kept = sorted(set(range(len(table.columns))) - set(picked))
    own, beside = [table.columns[i] for i in ys], [table.columns[i] for i in kept]
    names, y = [column.name for column in own], _joined(own, numbers=True)
    if way in ("replicates", "groups"):
        names = headers.unmerged(names)
    cells = y.entries.reshape(len(own), len(table))
    year = next((c for c in beside if holds_years(c)), None)
    axis = _axis(names, yearly=bool(year)) if way == "along_x" else None
    if axis and axis.name == "x" and kept[:1] == [0] and _heads_the_row(corner := beside[0]):
        axis = replace(axis, name=corner.name, unit=axis.unit or corner.unit)
        beside[0] = replace(corner, name=_noun_for(corner.levels), unit="")
    filled = np.isfinite(cells) | np.array([[column.unparsed] for column in own])
    if axis and not (axis.name == "month" and year):
        which, rows = np.nonzero(filled)
    else:
        rows, which = np.nonzero(filled.T)
    if not len(rows):
        raise InputError("The chosen columns hold no values.")
    checkpoint()
    shared, rests = headers.factored(names)
    shared = re.sub(r"(?i) rep(licate)?$", "", shared)
    # Shared words name the quantity in "rate A (1/s), rate B (1/s)", but not in "diet A, diet B".
    named = (xs or y.unit) and not axis and not _NO_QUANTITY.fullmatch(shared)
    y = replace(_at(y, which * len(table) + rows), name=shared if named else "value")
    made: list[Column] = []
    if axis:
        dates = _dates(axis, which, rows, year, beside)
        made = [dates or _at(axis, which)]
    elif xs:
        x = _joined([table.columns[i] for i in xs], numbers=False)
        x_name, x_rests = headers.factored([table.columns[i].name for i in xs])
        made = [replace(_at(x, which * len(table) + rows), name=x_name or "x")]
        names = [r or x_rests[i] or "1" for i, r in enumerate(rests)] if named else names
    elif named and all(rest and not rest.isdigit() for rest in rests):
        names = rests
    if way in ("groups", "pairs"):
        groups = headers.groups_of(names)
        made.append(_labels(_noun_for(names), groups, which))
    if way == "replicates" or (not axis and groups != names):
        made.append(_labels(shared if _SUBJECT.fullmatch(shared) else "replicate", names, which))
    columns = [_at(column, rows) for column in beside]
    for column in *made, replace(y, name=stacking.name or y.name):
        clash = any(column.name == other.name for other in columns)
        columns.append(replace(column, name=f"{column.name} (stacked)") if clash else column)
    moved = dict.fromkeys(ys, len(columns) - 1) | dict.fromkeys(xs, len(kept))
    roles = _roles(stacking, beside, made)
    return Stacked(Table.of(*columns), roles, moved | {old: new for new, old in enumerate(kept)})


def picked_columns(table: Table, stacking: Stacking) -> list[int]:
    """The chosen columns, and those of the same pattern that the file has gained since."""
    labels, chosen = [column.label for column in table.columns], set(stacking.columns)
    picked = [i for i, label in enumerate(labels) if label in chosen]
    if stacking.others is None:
        return picked
    known = chosen.union(stacking.others)
    stems = {headers.numbered(table.columns[i].name)[0] for i in picked}
    plate = all(headers.WELL.fullmatch(label.partition(" ")[0]) for label in chosen)

    def is_alike(column: Column) -> bool:
        if plate:
            return bool(headers.WELL.fullmatch(column.name))
        if stacking.way == "along_x":
            return headers.position(column.name) is not None
        if stacking.way == "replicates" and len(stems) == 1:
            return headers.numbered(column.name)[0] in stems
        return (column.kind != "category" or column.unparsed) and not SUMMARY.fullmatch(column.name)

    gained = (i for i, c in enumerate(table.columns) if labels[i] not in known and is_alike(c))
    return sorted([*picked, *gained])


def _heads_the_row(corner: Column) -> bool:
    """Whether the first header, such as "Time (s)" above labels, names the headers beside it."""
    return bool(corner.levels and not corner.unparsed and (corner.unit or is_axis(corner.name)))


def _noun_for(labels: Sequence[str]) -> str:
    return "well" if all(map(headers.WELL.fullmatch, labels)) else "group"


def _joined(columns: Sequence[Column], *, numbers: bool) -> Column:
    """The columns end to end, provided that they hold the same kind of thing in the same unit."""
    read = [c for c in columns if not c.unparsed and np.isfinite(c.entries).any()]
    kind = "number" if numbers or not read or read[0].kind == "category" else read[0].kind
    if odd := next((column for column in read if column.kind != kind), None):
        raise InputError(f"“{odd.name}” does not hold {kind}s, so it cannot be stacked there.")
    # The World Bank's "2001 [YR2001]" has no unit.
    units = {c.unit: c for c in columns if c.unit and c.unit != f"YR{c.name}"}
    if len(units) > 1:
        first, second, *_ = (column.label for column in units.values())
        raise InputError(f"“{first}” and “{second}” differ in their units, so cannot be stacked.")
    like = read[0] if read else columns[0]
    parts = [c.values * np.nan if c.unparsed else c.on_clock_of(like).entries for c in columns]
    return Column("", Cells.of(np.concatenate(parts)), next(iter(units), ""), kind, zone=like.zone)


def _axis(names: Sequence[str], *, yearly: bool) -> Column:
    """A column with each header's place along x."""
    places = [place for name in names if (place := headers.position(name))]
    if odd := next((name for name in names if not headers.position(name)), None):
        raise InputError(
            f"The header “{odd}” is not a number, a time, a date, a month or a quarter."
        )
    if not (alike := headers.on_one_axis(places)):
        raise InputError("The chosen headers are not all of one kind and unit.")
    values, name, unit = [place.value for place in alike], alike[0].name, alike[0].unit
    if yearly and not name and not unit and values == list(range(1, 13)):
        name = "month"
    cells = Cells.of(values)
    return Column(name or "x", cells, unit, "date" if name == "date" else "number")


def _dates(
    axis: Column, which: Indices, rows: Indices, year: Column | None, beside: Sequence[Column]
) -> Column | None:
    """The dates of a table of years by months, or of months by years."""
    named = (c for c in beside if c.levels and all(map(headers.month_of, c.levels)))
    if axis.name == "month" and year:
        if (np.diff(axis.values) % 12 == 1).all() and axis.values[-1] < axis.values[0]:
            raise InputError("The months run on past December, so their years are not certain.")
        years, months = year.values[rows], axis.values[which]
    elif axis.name == "year" and (month := next(named, None)):
        years = axis.values[which]
        months = month.by_level([*map(headers.month_of, month.levels)])[rows]
    else:
        return None
    count = 12 * (years - 1970) + months - 1
    seconds = np.nan_to_num(count).astype(int).astype("M8[M]").astype("M8[s]").astype(float)
    return Column("date", Cells.of(np.where(np.isnan(count), np.nan, seconds)), kind="date")


def _roles(stacking: Stacking, beside: Sequence[Column], made: Sequence[Column]) -> Roles:
    """The new table holds the columns `beside`, those that were `made`, and then the values."""
    new, y = len(beside), len(beside) + len(made)
    if stacking.way == "pairs":
        return Roles((new, new + 1), y)
    labels = {i: c for i, c in enumerate(beside) if len(c.levels) > 1 and not c.unparsed}
    # A column with many gaps holds remarks.
    labels = {i: c for i, c in labels.items() if np.isfinite(c.values).mean() > 0.9}
    if made[0].kind == "date":
        labels = {i: c for i, c in labels.items() if not all(map(headers.month_of, c.levels))}
    few = [i for i, column in labels.items() if len(column.levels) <= MAX_LEVELS]
    groups = [i for i in few if len(labels[i].levels) < len(labels[i].cells)][:1]
    if stacking.way == "along_x":
        names = [i for i, column in labels.items() if len(column.levels) == len(column.cells)]
        ids = [i for i, column in enumerate(beside) if is_identifier(column) and i not in groups]
        if not groups and few and few[0] not in ids:
            return Roles((new, few[0]), y)
        return Roles((new, *groups), y, subject=next(iter(ids + names), None))
    axes = [i for i, c in enumerate(beside) if not (c.levels or SUMMARY.fullmatch(c.name))]
    axes.sort(key=lambda i: (beside[i].kind != "date", is_identifier(beside[i])))
    x = [*axes[:1], *groups] or few[:1]
    x = [*x, new] if stacking.way == "groups" or not x else x
    followed = _SUBJECT.fullmatch(made[-1].name) and len(made[-1].levels) >= LEAST_SUBJECTS
    return Roles(tuple(x), y, subject=y - 1 if followed and y - 1 not in x else None)


def _at(column: Column, rows: Indices) -> Column:
    return replace(column, cells=Cells.of(column.entries[rows]))


def _labels(name: str, texts: Sequence[str], which: Indices) -> Column:
    codes = {text: i for i, text in enumerate(dict.fromkeys(texts))}
    cells = Cells.of(np.array([codes[text] for text in texts], float)[which])
    return Column(name, cells, kind="category", levels=tuple(codes))
