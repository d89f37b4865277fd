"""Edits of a scene's table and display. Each returns a new scene."""

from dataclasses import replace
from typing import Any

import numpy as np

from gpdesk.arrays import Array, Indices
from gpdesk.errors import InputError
from gpdesk.gp.kernels.kernel import Factor, Hyperparameter, Kernel
from gpdesk.scene.edits.references import along_other_inputs
from gpdesk.scene.inputs import inputs_of, setting_of
from gpdesk.scene.ruler import origin_of, suited
from gpdesk.scene.scene import MAX_PINS, Pin, Recipe, Scene
from gpdesk.table.measurements import Measurements, Roles
from gpdesk.table.roles import measured
from gpdesk.table.table import Table, Use


def with_table(scene: Scene, table: Table) -> Scene:
    return scene.with_response(measurements=replace(scene.measurements, table=table))


def with_display(scene: Scene, **changes: Any) -> Scene:
    return replace(scene, display=replace(scene.display, **changes))


def with_measurements(scene: Scene, measurements: Measurements) -> Scene:
    """Set new measurements, and rescale the hyperparameters that the user has not set."""
    scene = scene.with_response(measurements=measurements, model=suited(scene.model, measurements))
    log_x = scene.display.log_x and measurements.x.kind != "date"
    return with_display(scene, origin=origin_of(measurements), log_x=log_x, setting=())


def with_roles(scene: Scene, roles: Roles) -> Scene:
    """Change the roles. An input that stays keeps its log scale, hyperparameters and terms."""
    before, measurements = scene.measurements.roles, measured(scene.table, roles)
    if roles.y != before.y:  # A pending run may already have a value in the new y column.
        done = (scene.table.uses.array == Use.PENDING) & measurements.complete
        table = measurements.table.with_use(np.flatnonzero(done), Use.FITTED)
        measurements = replace(measurements, table=table)
    moved = {j: roles.x.index(i) for j, i in enumerate(before.x) if i in roles.x}
    logs = tuple(sorted(moved[j] for j in scene.model.log_inputs if j in moved))
    model = replace(scene.model, log_inputs=logs)
    if roles.x != before.x and max(len(before.x), len(roles.x)) > 1:
        terms = (
            replace(term, factors=tuple(_rebound(f, moved, measurements) for f in term.factors))
            for term in model.kernel.terms
        )
        model = replace(model, kernel=Kernel(tuple(terms)))
    limit = scene.response.limit if roles.y == before.y else None
    changed = scene.with_response(model=model, limit=limit)
    if any(old != new for old, new in zip(before.x, roles.x, strict=False)):
        changed = along_other_inputs(changed, measurements.inputs)
    changed = with_measurements(changed, measurements)
    return with_display(changed, setting=scene.display.setting if roles.x == before.x else ())


def with_setting(scene: Scene, j: int, value: float) -> Scene:
    setting, each = setting_of(scene), inputs_of(scene)[j]
    if each.log and value <= 0:
        raise InputError(f"“{each.column.name}” is on a log scale, so it must be above 0.")
    setting[j] = each.nearest(value)
    return with_display(scene, setting=tuple(setting.tolist()))


def with_plan(scene: Scene, **changes: Any) -> Scene:
    return scene.with_plan(replace(scene.plan, **changes))


def add_point(scene: Scene, *point: float) -> Scene:
    """Add one row. `point` holds the inputs and then y."""
    return add_rows(scene, np.array([point[:-1]]), point[-1])


def add_pending(scene: Scene, x: Array) -> Scene:
    rows = len(scene.table) + np.arange(len(x))
    return use_rows(add_rows(scene, x, np.nan), rows, Use.PENDING)


def add_rows(scene: Scene, x: Array, y: Array | float) -> Scene:
    """Append rows. If the table has error bars, the new rows get the median error bar."""
    cells, error = _cells(scene, x, y), scene.measurements.roles.error
    if error is not None:
        bars = scene.table.columns[error].values
        cells[error] = float(np.nanmedian(bars)) if np.isfinite(bars).any() else 0.0
    return with_table(scene, scene.table.extended(len(x), cells))


def move_point(scene: Scene, row: int, x: float, y: float) -> Scene:
    cells = _cells(scene, np.array([[x]]), y)
    return with_table(scene, scene.table.with_cells(np.array([row]), cells))


def remove_rows(scene: Scene, rows: Indices) -> Scene:
    return with_table(scene, scene.table.without(rows))


def use_rows(scene: Scene, rows: Indices, use: Use) -> Scene:
    """Set the rows' `Use`, except for pending runs that have no result yet."""
    waiting = (scene.table.uses.array == Use.PENDING) & np.isnan(scene.measurements.y.values)
    return with_table(scene, scene.table.with_use(rows[~waiting[rows]], use))


def pin(scene: Scene, recipe: Recipe) -> Scene:
    """Keep a fit on the plot. Beyond `MAX_PINS`, the oldest pin is dropped."""
    terms = recipe.model.kernel.terms
    names = " + ".join(" × ".join(f.family.title for f in term.factors) for term in terms)
    kind = "Automatic, led by" if recipe.model.automatic else recipe.mode
    label = f"Pinned: {kind} {names}"
    if scene.in_plain_words:
        numbered = (f"Pinned curve {i + 1}" for i in range(MAX_PINS + 1))
        label = next(name for name in numbered if all(name != old.label for old in scene.pins))
    return replace(scene, pins=(*scene.pins, Pin(label, recipe))[-MAX_PINS:])


def _rebound(factor: Factor, moved: dict[int, int], measurements: Measurements) -> Factor:
    """Renumber a factor's inputs by `moved` (old to new). If none remains, it uses every input."""
    every, levels = range(len(measurements.roles.x)), measurements.levels
    inputs = sorted(moved[j] for j in factor.chosen_inputs or () if j in moved) or list(every)
    if levels and factor.family.needs_numbers:
        inputs = [j for j in inputs if not levels[j]] or inputs
    values: list[Hyperparameter] = []
    for parameter in factor.family.parameters:
        own = factor.hyperparameters_of(parameter)
        kept = {moved[v.input]: v for v in own if v.input in moved}
        per_input = (kept.get(j, Hyperparameter(parameter)) for j in inputs)
        values += per_input if parameter.per_input else own
    chosen = tuple(inputs) if len(inputs) < len(every) else None
    return replace(factor, hyperparameters=tuple(values), chosen_inputs=chosen)


def _cells(scene: Scene, x: Array, y: Array | float) -> dict[int, Array | float]:
    roles, inputs = scene.measurements.roles, scene.measurements.inputs
    cells = {i: column.cells_at(own) for i, column, own in zip(roles.x, inputs, x.T, strict=True)}
    return {**cells, roles.y: y}
