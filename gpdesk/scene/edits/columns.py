"""Edits of whole columns and of typed cells."""

import math
from dataclasses import replace
from functools import partial

import numpy as np

from gpdesk.arrays import Array, Indices
from gpdesk.errors import InputError
from gpdesk.gp.likelihoods.transforms import TRANSFORMS
from gpdesk.gp.model import Model
from gpdesk.scene.edits import references
from gpdesk.scene.edits.added import check_unused
from gpdesk.scene.edits.survey import in_new_units
from gpdesk.scene.edits.tables import (
    with_display,
    with_measurements,
    with_states_updated,
    with_table,
)
from gpdesk.scene.scene import Scene
from gpdesk.table import wording
from gpdesk.table.assigning import labelled
from gpdesk.table.cells import FAILED, FAILED_WORDS, Cells, is_failed
from gpdesk.table.measurements import Measurements
from gpdesk.table.table import Column, Counting, Scaling, Table

_WIDEST = 1e150  # the square of a wider range would overflow
_ROW_PLACES = 3  # row numbers are recovered to this many decimals, which drops rounding error


def standardise(scene: Scene, index: int) -> Scene:
    """Scale a column to mean 0 and standard deviation 1, counting masked and held-out rows."""
    values = _scalable_values(scene.table.columns[index])
    return _rescale(scene, index, Scaling(values.mean(), 1 / values.std()), "standardised")


def scale_to(scene: Scene, index: int, low: float, high: float) -> Scene:
    if not low < high:
        raise InputError("The lower end of the range must be below the upper end.")
    values = _scalable_values(scene.table.columns[index])
    factor = (high - low) / np.ptp(values)
    return _rescale(scene, index, Scaling(values.min() - low / factor, factor), "scaled")


def recount(scene: Scene, counting: Counting) -> Scene:
    """Give the row numbers another start and step. Deleted rows still leave gaps."""
    table, inputs = scene.table, scene.measurements.roles.x
    index = next((i for i in inputs if table.columns[i].counting), None)
    if index is None:
        raise InputError("A start and a step are for the row number, which is not an input.")
    old = table.columns[index]
    if not old.counting or old.counting == counting:
        return scene
    if old.scaling != Scaling() or old.kind != "number":
        raise InputError(f"“{old.name}” has been scaled or relabelled, so its step is fixed.")
    rows = np.round((old.values - old.counting.start) / old.counting.step, _ROW_PLACES)
    values = counting(rows)
    if _is_logged(scene, index) and (values < 0).any():
        raise InputError(f"“{old.name}” is on a log scale, so it cannot go below 0.")
    name = "x" if old.name == "row" and not table.named("x") else old.name
    new = replace(old, name=name, cells=Cells.of(values), counting=counting)
    table = table.respelled(table.with_column(index, new).columns).recomputed(index)
    scene = references.with_ends(references.renamed(scene, old, new), name, None)
    scene = references.without_places(scene)
    return with_measurements(scene, replace(scene.measurements, table=table))


def as_category(scene: Scene, index: int) -> Scene:
    """Treat a column's numbers as labels, such as those of instruments or batches."""
    if (column := scene.table.columns[index]).formula:
        raise InputError(f"“{column.name}” has a formula. Clear it first, which keeps the values.")
    check_unused(scene.table, index, "become categories")
    table = scene.table.with_column(index, labelled(column))

    def unlogged(each: Scene) -> Scene:
        logs = tuple(j for j in each.model.log_inputs if each.measurements.roles.x[j] != index)
        return each.with_response(model=replace(each.model, log_inputs=logs))

    scene = references.with_ends(scene.for_each(unlogged), column.name, None)
    return with_measurements(scene, replace(scene.measurements, table=table))


def rename(scene: Scene, index: int, name: str, unit: str) -> Scene:
    if not name.strip():
        raise InputError("A column needs a name.")
    table, old = scene.table, scene.table.columns[index]
    new = replace(old, name=name.strip(), unit=unit.strip())
    drawn = *scene.measurements.roles.x, *scene.results
    if index in drawn and new.name in {table.columns[i].name for i in drawn} - {old.name}:
        raise InputError(f"Another axis is called “{new.name}” already. Choose another name.")
    scene, table = references.renamed(scene, old, new), table.with_column(index, new)
    for own in (each.measurements for each in scene.each):
        if own.is_chance:  # Its axis has a name that is made from the columns' names.
            scene = references.renamed(scene, own.y, replace(own, table=table).y)
    return with_table(scene, scene.table.respelled(table.columns))


def type_cells(
    scene: Scene, row: int, index: int, block: list[list[str]], order: Indices | None = None
) -> Scene:
    """Put a block of text at a cell. Rows are added where it runs past the end.

    If the sheet is sorted, `order` lists the rows as they are shown, and `row` counts in that list.
    A block passes over computed columns. A pending run that gets its result is fitted from then on.
    """
    table, width = scene.table, max(map(len, block))
    if index + width > len(table.columns):
        room = wording.count(len(table.columns) - index, "column")
        raise InputError(f"These cells are {width} wide, but there is room for {room} from here.")
    rows = row + np.arange(len(block))
    if order is not None:
        shown = order[row : row + len(block)]
        rows[: len(shown)] = shown
        block, rows = [block[k] for k in rows.argsort()], np.sort(rows)
    if row + len(block) > len(
        table
    ):  # Extending by no rows would still make new cells, and a refit.
        table = table.extended(row + len(block) - len(table), {})
    for j in [j for j in range(width) if not table.columns[index + j].formula] or [0]:
        texts = [cells[j].strip() if j < len(cells) else "" for cells in block]
        table = _with_texts(table, rows, index + j, texts, result=index + j in scene.results)
    typed = {*scene.results} & {*range(index, index + width)}
    return with_states_updated(
        with_table(scene, _without_failures(table, rows, typed, {*scene.results} - typed)), rows
    )


def _without_failures(table: Table, rows: Indices, typed: set[int], others: set[int]) -> Table:
    """Typing a result, or clearing one cell, removes "failed" from the row's other results."""
    if typed and len(rows) > 1:
        rows = rows[np.any([np.isfinite(table.columns[i].entries[rows]) for i in typed], axis=0)]
    for i in (i for i in others if typed and not table.columns[i].formula):
        if len(failed := rows[is_failed(table.columns[i].entries[rows])]):
            table = table.with_cells(failed, {i: np.nan})
    return table


def _is_logged(scene: Scene, index: int) -> bool:
    inputs = scene.measurements.roles.x
    return any(inputs[j] == index for own in scene.responses for j in own.model.log_inputs)


def _with_texts(
    table: Table, rows: Indices, index: int, texts: list[str], *, result: bool
) -> Table:
    column = table.columns[index]
    values: list[complex]
    if column.kind == "category":
        texts = [wording.read_label(text, column) for text in texts]
        levels = tuple(dict.fromkeys([*column.levels, *filter(None, texts)]))
        table = table.with_column(index, replace(column, levels=levels))
        codes = {level: float(code) for code, level in enumerate(levels)}
        values = [codes.get(text, math.nan) for text in texts]
    else:
        dated = partial(wording.read_date, zone=column.zone)
        read = dated if column.kind == "date" else wording.read_entry
        words = {"": math.nan} | dict.fromkeys(FAILED_WORDS * result, FAILED)
        values = [words[text.lower()] if text.lower() in words else read(text) for text in texts]
    return table.with_cells(rows, {index: values})


def _scalable_values(column: Column) -> Array:
    values: Array = column.entries.real[np.isfinite(column.entries)]
    if column.kind != "number" or not len(values) or not np.ptp(values):
        raise InputError(f"“{column.name}” cannot be scaled: it needs two different numbers.")
    if not 1 / _WIDEST < np.ptp(values) < _WIDEST:
        raise InputError(f"“{column.name}” cannot be scaled: its numbers are too extreme.")
    return values


def _rescale(scene: Scene, index: int, scaling: Scaling, unit: str) -> Scene:
    """Scale a column, and convert the error bars, the plan and the setting to its new units."""
    if index in scene.results and index != scene.measurements.roles.y:
        owner = scene.showing(scene.results.index(index))
        return _rescale(owner, index, scaling, unit).showing(scene.shown)
    counted = (own.measurements.roles for own in scene.responses)
    if any(each.trials is not None and index in (each.y, each.trials) for each in counted):
        name = scene.table.columns[index].name
        raise InputError(f"“{name}” cannot be scaled: it counts successes or trials.")
    roles, table = scene.measurements.roles, _scaled(scene.table, index, scaling, unit)
    if scene.truth and index in (*roles.x, roles.y):
        raise InputError("The true function is in the present units. Remove it before scaling.")
    if index == roles.y and roles.error is not None:
        ratio = table.columns[index].scaling.factor / table.columns[roles.error].scaling.factor
        table = _scaled(table, roles.error, Scaling(0.0, ratio), unit)
    new = table.columns[index]
    if _is_logged(scene, index) and (new.values < 0).any():
        raise InputError(f"“{new.name}” is on a log scale, so it cannot go below 0.")
    measurements = replace(scene.measurements, table=table)
    if index == roles.y:
        scene = scene.with_response(model=_for_scaled_y(scene.model, scaling, measurements))
    plan = scene.plan.with_scaled_input(index, scaling)
    plan = plan.with_scaled_y(scaling) if index == roles.y else plan
    pairs = zip(roles.x, scene.display.setting, strict=False)
    setting = tuple(float(scaling(value)) if i == index else value for i, value in pairs)
    scene = references.rescaled(in_new_units(scene, index, scaling), new.name, scaling)
    scene = references.without_places(scene) if index in roles.x else scene
    scene = with_measurements(scene.with_plan(plan), measurements)
    return with_display(scene, setting=setting)


def _for_scaled_y(model: Model, scaling: Scaling, scaled: Measurements) -> Model:
    """Natural limits move with the values."""
    own, y = model.likelihood, scaled.data().y
    low, high = (None if end is None else float(scaling(end)) for end in (own.low, own.high))
    if own.counted and not own.admits(y).all():
        raise InputError(f"“{scaled.y.name}” cannot be scaled while “y is” says that it counts.")
    model = model.with_likelihood(low=low, high=high)
    if own.transform and not model.likelihood.admits(y).all():
        raise InputError(f"{TRANSFORMS[own.transform].demand}, which this scaling would undo.")
    return model


def _scaled(table: Table, index: int, scaling: Scaling, unit: str) -> Table:
    check_unused(table, index, "be scaled")
    old = table.columns[index]
    cells, both = scaling.of_cells(old.cells), old.scaling.then(scaling)
    new = replace(old, cells=cells, unit=unit, scaling=both)
    return table.respelled(table.with_column(index, new).columns)
