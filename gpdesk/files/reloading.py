"""Reload: bring a scene up to date with its file."""

from collections import Counter, defaultdict, deque
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from numpy.typing import NDArray

from gpdesk.arrays import Indices, Mask
from gpdesk.errors import InputError
from gpdesk.files.importing import digest
from gpdesk.files.reading.records import Reading, table_of
from gpdesk.scene.edits.tables import with_states_updated, with_table
from gpdesk.scene.scene import Scene
from gpdesk.table import wording
from gpdesk.table.assigning import merged_levels
from gpdesk.table.cells import Cells, is_failed
from gpdesk.table.measurements import Roles
from gpdesk.table.source import Source
from gpdesk.table.table import PLANNED, Column, Scaling, Table, Use

# Scaled cells are compared after rounding to this fraction of the column's largest value. The
# fraction is irrational, so that no round number lies on a rounding boundary.
_GRAIN = np.pi * 1e-9
_BITS = 38  # Equal inputs agree in so many bits. A spreadsheet drops the last ones.


@dataclass(frozen=True)
class Reloaded:
    scene: Scene
    sentence: str  # tells the user what changed


def reloaded(scene: Scene, reading: Reading) -> Reloaded:
    """Update the scene from a new reading of its file.

    If the file has only grown, its new rows are added, and masks and edits stay. Otherwise all rows
    are read again, and unchanged rows keep their masks. Planned runs stay, and the file's rows
    with the same inputs fill them in.
    """
    source, new, table = scene.source, table_of(reading), scene.table
    assert source
    # An experiment's rows belong to no file. A copy of its sheet may stand for any of them.
    if copy := scene.is_experiment:
        source = replace(source, labels=tuple(column.label for column in table.columns))
    roles, in_file = scene.measurements.roles, len(source.labels)
    used = scene.columns_in_use | table.in_formulas
    for ambiguity in reading.ambiguities:
        if used & set(ambiguity.columns):
            raise InputError(f"{ambiguity.message} Open the file again to settle this.")
    table, new = _lined_up(table, new, source, used, sheet=copy)
    grown = copy or (len(new) >= source.rows and digest(new, source.rows) == source.digest)
    first = source.rows if grown else 0
    if grown and first == len(new):
        return Reloaded(scene, f"{source.name} has no new rows.")
    origins = np.arange(len(table))  # the old row whose states each row takes, or -1 for none
    states = np.array([np.isin(each.table.uses.array, PLANNED) for each in scene.each])
    states[[bool(table.columns[y].formula) for y in scene.results]] = states[scene.shown]
    planned = np.asarray(states.any(axis=0) | copy if grown else states.all(axis=0))
    if not grown:
        origins = np.flatnonzero(planned)
        table = table.only(origins)
    values = {}
    arrived = dict(enumerate(new.columns))
    for i, column in enumerate(table.columns):
        if column.counting:
            arrived[i] = Column.of_row_numbers(len(new), column.counting)
    for i, theirs in arrived.items():
        ours = table.columns[i]
        fresh = theirs if copy else replace(theirs, cells=ours.scaling.of_cells(theirs.cells))
        values[i] = fresh.entries
        if ours.kind == "category":
            merged, values[i] = merged_levels(ours, fresh)
            table = table.with_column(i, merged)
    every = list(range(in_file))
    typed = [i for i in range(len(table.columns)) if _is_typed(table, i, in_file)]
    # Rows that the file's rows replace pass on their added cells, if they match in these columns.
    replaced, compared = (None if grown else scene.table), every
    if grown and len(table) > first:
        whole = table.without(np.arange(len(table))).extended(len(new), values)
        compared = [i for i in (*roles.x, roles.y) if i not in typed] or every
        ahead = _typed_ahead(table, whole, first, compared, planned)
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
    waiting = np.flatnonzero(planned[origins[: len(table) - len(new) + first]])
    done, sheet = _runs_among(table, waiting, roles, len(new) - first, copy)
    table = _filled_from(table, done, sheet, {*typed, *scene.results})
    origins[sheet] = origins[done]
    if copy:  # The runs keep their places, and the next copy may be another file.
        order = np.arange(len(table))
        order[done] = sheet
        order, source = np.delete(order, sheet), replace(scene.source or source, path=None)
        table, origins = table.only(order), origins[order]
    else:
        table, origins = table.without(done), np.delete(origins, done)
        source = replace(source, rows=len(new), digest=digest(new, len(new)))
    carried = partial(_carried, origins)
    table = replace(table, uses=carried(scene.table.uses))
    sentence = (
        f"Read {wording.count(len(new), 'row')}, and found {len(done):,} of them in the table."
        if copy
        else f"{wording.count(len(new) - first, 'new row')} from {source.name}."
        if grown
        else f"Earlier rows of {source.name} have changed, so all were read again. Rows that "
        f"match the file keep their masks{' and added cells' * bool(typed)}. Undo brings back any "
        "cells that you edited."
    )
    return Reloaded(
        with_states_updated(replace(with_table(scene, table, carried), source=source)), sentence
    )


def _lined_up(
    table: Table, new: Table, source: Source, used: set[int], *, sheet: bool
) -> tuple[Table, Table]:
    """Our table and the file's, with the same columns and clocks. Refuses a file that differs."""
    in_file = len(source.labels)
    # An exported sheet may have columns of row states.
    own = (c for c in new.columns if c.label in source.labels or not c.name.endswith(": use"))
    new = _with_empty_columns(Table.of(*own), table.columns[:in_file], source.labels)
    labels = tuple(column.label for column in new.columns)
    if labels[:-1] == source.labels and new.columns[-1].kind == "date":
        # Drop the date that the reader joined from other columns, since the project lacks it.
        labels, new = labels[:-1], Table.of(*new.columns[:-1])
    for i, (ours, theirs) in enumerate(zip(table.columns[:in_file], new.columns, strict=False)):
        # Damage turns a column into text, which does not matter unless the column is in use.
        if (
            i not in used
            and (ours.unparsed or theirs.unparsed)
            and not ours.can_continue_with(theirs)
        ):
            blank = Cells.of(np.full(len(table), np.nan))
            restored = table.with_column(i, replace(theirs, cells=blank, levels=()))
            table = table.respelled(restored.columns)
    if labels != source.labels or not all(
        map(Column.can_continue_with, table.columns, new.columns)
    ):
        if sheet:
            raise InputError(
                f"A filled-in sheet must have these columns: {', '.join(source.labels)}."
            )
        raise InputError(f"The columns of {source.name} have changed. Open it again instead.")
    for i, (ours, theirs) in enumerate(zip(table.columns, new.columns, strict=False)):
        if theirs.zone and not ours.zone:  # A project of 0.1.0 holds UTC, and goes on doing so.
            new = new.with_column(i, theirs.on_clock_of(ours))
        elif theirs.zone != ours.zone:  # The new rows may have passed a change of the clocks.
            table = table.with_column(i, replace(ours, zone=theirs.zone))
    return table, new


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


def _typed_ahead(
    table: Table, file: Table, first: int, columns: list[int], planned: Mask
) -> Indices:
    """The rows that the user typed in and that the file now has too, in row `first` or later."""
    ours, theirs = (_keys(each, columns, table) for each in (table, file))
    gained = np.unique(theirs[first:])
    rows = np.flatnonzero(np.isin(ours, gained) & ~planned)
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
        made = ~np.isin(old.uses.array, PLANNED)
        for row in np.flatnonzero(np.isin(before, before[wanted]) & made):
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


def _runs_among(
    table: Table, runs: Indices, roles: Roles, fresh: int, in_order: bool
) -> tuple[Indices, Indices]:
    """Pair planned runs with rows, among the last `fresh`, that have the same inputs.

    Unless `in_order`, repeats are paired from the end, as earlier rows may be earlier runs.
    """
    if not len(runs):
        return runs, runs
    mantissas, exponents = np.frexp(_keys(table, list(roles.x), table).view(float))
    rounded = np.ldexp(np.rint(np.ldexp(mantissas, _BITS)), exponents - _BITS) + 0.0
    keys = rounded.view(f"V{rounded.nbytes // len(table)}").tolist()
    free: defaultdict[bytes, list[int]] = defaultdict(list)
    step = 1 if in_order else -1
    for row in range(len(table) - fresh, len(table))[::-step]:
        free[keys[row]].append(row)
    pairs = [(free[keys[run]].pop(), run) for run in runs[::step].tolist() if free[keys[run]]]
    rows, found = np.array(sorted(pairs), np.intp).reshape(-1, 2).T
    return found, rows


def _filled_from(table: Table, runs: Indices, rows: Indices, columns: set[int]) -> Table:
    """Each row takes its run's cells in these columns, unless it has its own."""
    for i in (i for i in columns if not table.columns[i].formula):
        cells = table.columns[i].entries
        empty = np.isnan(cells[rows]) & ~is_failed(cells[rows])
        table = table.with_cells(rows[empty], {i: cells[runs[empty]]})
    return table
