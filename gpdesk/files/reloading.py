"""Reload: bring a scene up to date with its file."""

from collections import Counter, defaultdict, deque
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from numpy.typing import NDArray

from gpdesk.arrays import Array, Indices, Mask
from gpdesk.errors import InputError
from gpdesk.files.importing import digest, table_of
from gpdesk.files.reading.records import Reading
from gpdesk.scene.edits.tables import with_table
from gpdesk.scene.scene import Scene
from gpdesk.table import wording
from gpdesk.table.cells import Cells
from gpdesk.table.measurements import Roles
from gpdesk.table.roles import labelled
from gpdesk.table.table import Column, Scaling, Table, Use

# Scaled cells are compared after rounding to this fraction of the column's largest value. The
# fraction is irrational, so that no round number lies on a rounding boundary.
_GRAIN = np.pi * 1e-9
_SAME = 1e-12  # the relative tolerance for equal inputs; a spreadsheet keeps 15 digits


@dataclass(frozen=True)
class Reloaded:
    scene: Scene
    sentence: str  # tells the user what changed


def reloaded(scene: Scene, reading: Reading) -> Reloaded:
    """Update the scene from a new reading of its file.

    If the file has only grown, its new rows are added, and masks and edits stay. Otherwise all rows
    are read again, and unchanged rows keep their masks. Pending runs stay until the file has their
    results.
    """
    source, new, table = scene.source, table_of(reading), scene.table
    assert source
    roles, in_file = scene.measurements.roles, len(source.labels)
    used = scene.columns_in_use.union(*map(table.sources, range(len(table.columns))))
    for ambiguity in reading.ambiguities:
        if used & set(ambiguity.columns):
            raise InputError(f"{ambiguity.message} Open the file again to settle this.")
    new = _with_empty_columns(new, table.columns[:in_file], source.labels)
    labels = tuple(column.label for column in new.columns)
    if labels[:-1] == source.labels and new.columns[-1].kind == "date":
        # Drop the date that the reader joined from other columns, since the project lacks it.
        labels, new = labels[:-1], Table.of(*new.columns[:-1])
    for i, (ours, theirs) in enumerate(zip(table.columns[:in_file], new.columns, strict=False)):
        # Damage turns a column into text, which does not matter unless the column is in use.
        if i not in used and (ours.unparsed or theirs.unparsed) and not _continues(ours, theirs):
            blank = Cells.of(np.full(len(table), np.nan))
            restored = table.with_column(i, replace(theirs, cells=blank, levels=()))
            table = table.respelled(restored.columns)
    if labels != source.labels or not all(map(_continues, table.columns, new.columns)):
        raise InputError(f"The columns of {source.name} have changed. Open it again instead.")
    for i, (ours, theirs) in enumerate(zip(table.columns, new.columns, strict=False)):
        if theirs.zone and not ours.zone:  # A project of 0.1.0 holds UTC, and goes on doing so.
            new = new.with_column(i, theirs.on_clock_of(ours))
        elif theirs.zone != ours.zone:  # The new rows may have passed a change of the clocks.
            table = table.with_column(i, replace(ours, zone=theirs.zone))
    grown = len(new) >= source.rows and digest(new, source.rows) == source.digest
    first = source.rows if grown else 0
    if grown and first == len(new):
        return Reloaded(scene, f"{source.name} has no new rows.")
    origins = np.arange(len(table))  # the old row whose states each row takes, or -1 for none
    if not grown:
        origins = np.flatnonzero(table.uses.array == Use.PENDING)
        table = table.only(origins)
    values = {}
    arrived = dict(enumerate(new.columns))
    for i, column in enumerate(table.columns):
        if column.counting:
            arrived[i] = Column.of_row_numbers(len(new), column.counting)
    for i, theirs in arrived.items():
        ours = table.columns[i]
        fresh = replace(theirs, cells=ours.scaling.of_cells(theirs.cells))
        values[i] = fresh.entries
        if ours.kind == "category":
            merged, values[i] = _merged_levels(ours, fresh)
            table = table.with_column(i, merged)
    every = list(range(in_file))
    typed = [i for i in range(len(table.columns)) if _is_typed(table, i, in_file)]
    # Rows that the file's rows replace pass on their added cells, if they match in these columns.
    replaced, compared = (None if grown else scene.table), every
    if grown and len(table) > first:
        whole = table.without(np.arange(len(table))).extended(len(new), values)
        compared = [i for i in (*roles.x, roles.y) if i not in typed] or every
        ahead = _typed_ahead(table, whole, first, compared)
        replaced, table = table.only(ahead), table.without(ahead)
        origins = np.delete(origins, ahead)
    table = table.extended(len(new) - first, {i: cells[first:] for i, cells in values.items()})
    origins = np.append(origins, np.full(len(new) - first, -1))
    if not grown:
        marks = (np.isin(each.table.uses.array, (Use.MASKED, Use.HELD_OUT)) for each in scene.each)
        columns, marked = sorted(used & set(every)) or every, np.logical_or.reduce(list(marks))
        before, after = _matches(scene.table, table, columns, len(new), marked)
        origins[after] = before
    if replaced:
        table = _with_typed_of(replaced, table, compared, len(new) - first, typed)
    table, done = _with_done(table, roles, len(new) - first, typed)
    carried = partial(_carried, np.delete(origins, done))
    table = replace(table.without(done), uses=carried(scene.table.uses))
    source = replace(source, rows=len(new), digest=digest(new, len(new)))
    sentence = (
        f"{wording.count(len(new) - first, 'new row')} from {source.name}."
        if grown
        else f"Earlier rows of {source.name} have changed, so all were read again. Rows that "
        f"match the file keep their masks{' and added cells' * bool(typed)}. Undo brings back any "
        "cells that you edited."
    )
    return Reloaded(replace(with_table(scene, table, carried), source=source), sentence)


def _with_empty_columns(new: Table, ours: tuple[Column, ...], labels: tuple[str, ...]) -> Table:
    """Put back the project's empty columns, which the reader may have left out."""
    theirs = {column.label: column for column in new.columns}
    if not theirs.keys() < set(labels):
        return new
    columns = []
    for column, label in zip(ours, labels, strict=False):
        if label not in theirs and not np.isnan(column.entries).all():
            return new
        columns.append(theirs.get(label) or Column(label, Cells.of(np.full(len(new), np.nan))))
    return Table.of(*columns)


def _continues(ours: Column, theirs: Column) -> bool:
    """Whether the file's column has the same kind as ours, or is numbers that we use as labels."""
    relabelled = (ours.kind, theirs.kind) == ("category", "number") and not ours.unparsed
    return ours.kind == theirs.kind or relabelled


def _merged_levels(ours: Column, fresh: Column) -> tuple[Column, Array]:
    """Our column with any new categories added, and the file's cells recoded to match it."""
    theirs = fresh if fresh.kind == "category" else labelled(fresh)
    levels = {level: i for i, level in enumerate(dict.fromkeys(ours.levels + theirs.levels))}
    recode = np.array([*(levels[level] for level in theirs.levels), np.nan])
    codes = np.nan_to_num(theirs.values, nan=-1).astype(int)
    return replace(ours, levels=tuple(levels)), recode[codes]


def _typed_ahead(table: Table, file: Table, first: int, columns: list[int]) -> Indices:
    """The rows that the user typed in and that the file now has too, in row `first` or later."""
    ours, theirs = (_keys(each, columns, table) for each in (table, file))
    gained = np.unique(theirs[first:])
    rows = np.flatnonzero(np.isin(ours, gained) & (table.uses.array != Use.PENDING))
    before = Counter(theirs[:first][np.isin(theirs[:first], gained)].tolist())
    surplus = (Counter(ours[rows].tolist()) - before) & Counter(theirs[first:].tolist())
    typed = (rows[ours[rows] == np.void(key)][-count:] for key, count in surplus.items())
    return np.sort(np.concatenate([rows[:0], *typed]))


def _is_typed(table: Table, index: int, in_file: int) -> bool:
    """Whether the user added the column and fills it by hand."""
    column = table.columns[index]
    return index >= in_file and not (column.formula or column.counting)


def _carried(origins: Indices, uses: Cells) -> Cells:
    """Each row's `Use` is that of its old row. A row that has none is fitted."""
    return Cells.of(np.append(uses.array, np.int8(Use.FITTED))[origins], np.int8)


def _with_typed_of(
    old: Table, table: Table, columns: list[int], fresh: int, typed: list[int]
) -> Table:
    """Copy each old row's cells in the `typed` columns to its match among the last `fresh` rows."""
    if not typed:
        return table
    filled = np.logical_or.reduce([np.isfinite(old.columns[i].entries) for i in typed])
    before, after = _matches(old, table, columns, fresh, filled)
    return table.with_cells(after, {i: old.columns[i].entries[before] for i in typed})


def _matches(
    old: Table, table: Table, columns: list[int], fresh: int, wanted: Mask
) -> tuple[Indices, Indices]:
    """Pair the wanted old rows with those, among the last `fresh`, that equal them in `columns`.

    Repeated rows are paired in their order.
    """
    first, olds, news = len(table) - fresh, [], []
    if wanted.any():
        before, after = _keys(old, columns, old), _keys(table, columns, old)[first:]
        waiting: defaultdict[bytes, deque[int]] = defaultdict(deque)
        settled = old.uses.array != Use.PENDING
        for row in np.flatnonzero(np.isin(before, before[wanted]) & settled):
            waiting[before[row].tobytes()].append(int(row))
        for row in np.flatnonzero(np.isin(after, before[wanted])):
            if queue := waiting[after[row].tobytes()]:
                olds.append(queue.popleft())
                news.append(first + row)
    return np.array(olds, np.intp), np.array(news, np.intp)


def _keys(table: Table, columns: list[int], old: Table) -> NDArray[np.void]:
    """Pack each row's cells into one value, so that whole rows can be compared."""
    entries = [table.columns[i].entries for i in columns]
    sides = [
        own.imag for own, i in zip(entries, columns, strict=True) if old.columns[i].limit_count
    ]
    cells = np.column_stack([*(own.real for own in entries), *sides])
    for j, column in enumerate(old.columns[i] for i in columns):
        if column.scaling != Scaling():  # scaling in two steps rounds differently than in one
            grain = _GRAIN * (np.nanmax(np.abs(column.entries.real), initial=0) or 1)
            cells[:, j] = np.rint(cells[:, j] / grain) + 0.0
    return cells.view(f"V{cells.itemsize * cells.shape[1]}").ravel()


def _with_done(table: Table, roles: Roles, fresh: int, typed: list[int]) -> tuple[Table, Indices]:
    """Find each pending run whose result is among the last `fresh` rows.

    The result's row takes the run's cells in the `typed` columns, unless it has its own.
    """
    pending = np.flatnonzero(table.uses.array == Use.PENDING)
    if not len(pending):
        return table, pending
    x = np.column_stack([table.columns[i].values for i in roles.x])
    first = len(table) - fresh
    unclaimed, done = np.isfinite(table.columns[roles.y].entries[first:]), []
    scalings = [table.columns[i].scaling for i in roles.x]
    rounding = np.array([_SAME * abs(each.shift * each.factor) for each in scalings])
    for row in pending.tolist():
        same = unclaimed & np.isclose(x[first:], x[row], _SAME, rounding).all(axis=1)
        if same.any():
            unclaimed[same.argmax()] = False
            done.append(row)
            result = first + int(same.argmax())
            cells = {i: table.columns[i].cells for i in typed}
            kept = {i: own[row] for i, own in cells.items() if np.isnan(own[result])}
            table = table.with_cells(np.array([result]), kept)
    return table, np.array(done, np.intp)
