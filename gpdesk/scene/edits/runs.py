"""Edits of the runs that have no result: failed ones, and the list of candidates."""

from dataclasses import replace
from difflib import get_close_matches

import numpy as np

from gpdesk.arrays import Array, Indices
from gpdesk.errors import InputError
from gpdesk.scene.answers.places import in_units_of, namesake
from gpdesk.scene.edits.tables import with_states_updated, with_table
from gpdesk.scene.scene import Scene
from gpdesk.table.assigning import merged_levels
from gpdesk.table.cells import FAILED
from gpdesk.table.table import Column, Table, Use
from gpdesk.text import in_words

_LISTED = 20  # the most columns that a message names


def fail_rows(scene: Scene, rows: Indices) -> Scene:
    """Write "failed" as the shown result or, if that is computed, as a measured one."""
    results = scene.measurements.roles.y, *scene.results
    y = next((i for i in results if not scene.table.columns[i].formula), results[0])
    return with_states_updated(with_table(scene, scene.table.with_cells(rows, {y: FAILED})), rows)


def unmeasured(scene: Scene) -> Indices:
    """The rows that have their inputs but no result, and are not yet part of the plan."""
    rows, columns = scene.measurements.runs(Use.FITTED), scene.table.columns
    for y in [i for i in scene.results if not columns[i].formula] or scene.results:
        rows = rows & np.isnan(columns[y].entries)
    return np.flatnonzero(rows)


def candidates(scene: Scene) -> Indices:
    return np.flatnonzero(np.any([s.table.uses.array == Use.CANDIDATE for s in scene.each], axis=0))


def list_unmeasured(scene: Scene) -> Scene:
    if not len(rows := unmeasured(scene)):
        raise InputError("No further row has all its inputs and no result. Add such rows first.")
    return _with_use(scene, rows, Use.CANDIDATE)


def drop_list(scene: Scene) -> Scene:
    """The candidates stay in the table, as rows without a result."""
    return _with_use(scene, candidates(scene), Use.FITTED)


def list_file(scene: Scene, file: Table, name: str) -> Scene:
    """Append a file's rows as candidates, apart from settings that the table has already.

    Columns are matched by name. Any beside the inputs, such as a supplier, come along if they can.
    """
    table, inputs, cells = scene.table, scene.measurements.roles.x, {}
    for i, ours in enumerate(table.columns):
        try:
            if i not in scene.results and not (ours.formula and _has_sources(table, i, file)):
                column, cells[i] = _matched(ours, file, name)
                table = table.with_column(i, column)
        except InputError:
            if i in inputs:
                raise
    first, longer = len(table), table.extended(len(file), cells)
    x = np.column_stack([longer.columns[i].values for i in inputs]) + 0.0  # makes -0 into 0
    if (gaps := np.argwhere(np.isnan(x[first:]))).size:
        row, j = gaps[0]
        raise InputError(f"Row {row + 1} of {name} has no “{table.columns[inputs[j]].name}”.")
    keys = x.view(f"V{8 * len(inputs)}").ravel()  # Each row's bytes are compared as one value.
    distinct = np.unique(keys, return_index=True)[1]
    new = np.sort(distinct[distinct >= first]) - first
    scene = with_table(scene, table.extended(len(new), {i: own[new] for i, own in cells.items()}))
    # Rows of the table that are in the file, and have no result, are candidates too.
    rows = unmeasured(scene)
    old = rows[rows < first]
    rows = np.append(old[np.isin(keys[old], keys[first:])], first + np.arange(len(new)))
    if not len(rows):
        raise InputError(f"The table already has every run in {name}.")
    return _with_use(scene, rows, Use.CANDIDATE)


def _has_sources(table: Table, index: int, file: Table) -> bool:
    return all(file.named(table.columns[i].name) for i in table.sources(index))


def _matched(ours: Column, file: Table, name: str) -> tuple[Column, Array]:
    """Our column with any new categories, and the file's cells in its codes or its units."""
    if (found := namesake(ours, file)) is None:
        names = [column.name for column in file.columns]
        close = get_close_matches(ours.name, names, 1)
        hint = f"Is “{close[0]}” misspelt?" if close else f"It has {in_words(names[:_LISTED])}."
        raise InputError(f"{name} has no column “{ours.name}”. {hint}")
    theirs = file.columns[found].on_clock_of(ours)
    if ours.kind == "category" and not theirs.unparsed:
        return merged_levels(ours, theirs)
    if theirs.kind != ours.kind or theirs.unparsed:
        raise InputError(f"“{theirs.name}” in {name} must hold only {ours.kind}s.")
    return ours, in_units_of(ours, theirs)


def _with_use(scene: Scene, rows: Indices, use: Use) -> Scene:
    scene = replace(scene, list_used_up=False)
    return scene.for_each(lambda each: with_table(each, each.table.with_use(rows, use)))
