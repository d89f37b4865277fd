"""Edits of a scene's table and display. Each returns a new scene."""

from collections.abc import Callable, Collection
from dataclasses import replace
from typing import Any

import numpy as np

from gpdesk.analysis.blends import balanced
from gpdesk.arrays import Array, Indices
from gpdesk.errors import InputError
from gpdesk.gp.kernels.field import Field
from gpdesk.gp.kernels.kernel import Factor, Hyperparameter, Kernel
from gpdesk.gp.model import Model
from gpdesk.gp.options import ModelOptions
from gpdesk.scene.edits.models import without_outcome
from gpdesk.scene.edits.references import along_other_inputs
from gpdesk.scene.edits.survey import after_roles
from gpdesk.scene.inputs import inputs_of, setting_of
from gpdesk.scene.scales import origin_of, suited
from gpdesk.scene.scene import MAX_PINS, Pin, Recipe, Response, Scene, cells_read
from gpdesk.table.assigning import measured
from gpdesk.table.cells import Cells, is_failed, sided
from gpdesk.table.measurements import FLAGS, MAX_RESPONSES, Measurements, Roles
from gpdesk.table.table import PLANNED, Table, Use


def with_table(
    scene: Scene, table: Table, rearranged: Callable[[Cells], Cells] = lambda uses: uses
) -> Scene:
    """Give the shown response this table, and every other one its columns.

    The others keep their row states. If rows were removed or moved, `rearranged` does the same to
    those states. Rows that were appended have the same state in all.
    """

    def shared(each: Scene) -> Scene:
        own = table
        if each.shown != scene.shown:
            uses = rearranged(each.table.uses)
            if len(uses) < len(table):
                uses = uses.extended(table.uses.array[len(uses) :])
            own = Table(table.columns, uses)
        return each.with_response(measurements=replace(each.measurements, table=own))

    return scene.for_each(shared)


def with_display(scene: Scene, **changes: Any) -> Scene:
    return replace(scene, display=replace(scene.display, **changes))


def with_measurements(scene: Scene, measurements: Measurements) -> Scene:
    """Set new measurements, and rescale the hyperparameters that the user has not set.

    The other responses take their columns, inputs and subject. The rows must be the same.
    """

    def shared(each: Scene) -> Scene:
        own = measurements
        if each.shown != scene.shown:
            roles = replace(each.measurements.roles, x=own.roles.x, subject=own.roles.subject)
            roles = replace(roles, surface=own.roles.surface)
            own = Measurements(Table(own.table.columns, each.table.uses), roles)
        same = len(scene.responses) > 1 and cells_read(own) == cells_read(each.measurements)
        model = each.model if same else suited(each.model, own)
        return each.with_response(measurements=own, model=model)

    scene = scene.for_each(shared)
    log_x = scene.display.log_x and measurements.x.kind != "date"
    return with_display(scene, origin=origin_of(measurements), log_x=log_x, setting=())


def with_roles(scene: Scene, roles: Roles) -> Scene:
    """Change the roles. An input that stays keeps its log scale, hyperparameters and terms.

    A y that is another response's shows that one. A response whose y gets a shared role goes.
    """
    if roles.y != scene.measurements.roles.y and roles.y in scene.results:
        scene = scene.showing(scene.results.index(roles.y))
        own = replace(scene.measurements.roles, surface=roles.surface)
        roles = replace(own, x=roles.x, subject=roles.subject)
    scene = with_results(scene, set(scene.results) - {*roles.x, roles.subject})
    before, measurements = scene.measurements.roles, measured(scene.table, roles)
    same = (roles.y, roles.trials) == (before.y, before.trials)
    limits = {} if same else dict.fromkeys(("limit", "low", "high"))
    of_numbers = roles.optional.keys() & {"error", *FLAGS}
    if not same or (of_numbers and scene.model.likelihood.counted):
        scene = scene.with_response(model=without_outcome(scene.model))
    changed = scene.with_response(**limits).for_each(
        lambda each: each.with_response(model=_on_inputs(each.model, before, measurements))
    )
    if any(old != new for old, new in zip(before.x, roles.x, strict=False)):
        changed = along_other_inputs(changed, measurements.inputs)
    changed = after_roles(
        with_states_updated(with_measurements(changed, measurements)), scene.measurements
    )
    return with_display(changed, setting=scene.display.setting if roles.x == before.x else ())


def with_results(scene: Scene, columns: Collection[int]) -> Scene:
    """Fit these columns beside the shown response. A new one is Automatic, with no mask or goal."""
    own = dict(zip(scene.results, scene.responses, strict=True))
    table, roles = scene.table, scene.measurements.roles
    if (wanted := {*columns, roles.y}) == own.keys():
        return scene
    if len(wanted) > MAX_RESPONSES:
        raise InputError(f"A project may have up to {MAX_RESPONSES} results.")
    planned = np.where(np.isin(table.uses.array, PLANNED), table.uses.array, Use.FITTED)
    fresh = Table(table.columns, Cells.of(planned, np.int8))
    for y in wanted - own.keys():
        new = Measurements(fresh, Roles(roles.x, y, subject=roles.subject, surface=roles.surface))
        own[y] = Response(new, suited(ModelOptions().model(), new), goal="none")
    order = sorted(wanted)
    responses = tuple(own[y] for y in order)
    return with_states_updated(replace(scene, responses=responses, shown=order.index(roles.y)))


def with_states_updated(scene: Scene, rows: Indices | None = None) -> Scene:
    """Bring the states of these rows, or of all, into line with their results.

    A run has failed for all responses if one of them says so. A planned run is fitted once it has
    its result, and a candidate that has one result is pending for the others.
    """
    among = slice(None) if rows is None else rows
    columns = [scene.table.columns[y] for y in scene.results]
    failed = np.any([is_failed(c.entries[among]) for c in columns], axis=0)
    begun = np.any([np.isfinite(c.entries[among]) for c in columns if not c.formula], axis=0)

    def settle(each: Scene) -> Scene:
        old = each.table.uses.array[among]
        if not (failed.any() or (old >= Use.PENDING).any()):
            return each
        listed = (old == Use.CANDIDATE) & ~begun
        done = np.isfinite(each.measurements.y.values[among])
        cases = [failed, listed | (old < Use.PENDING), done]
        new = np.select(cases, [Use.FAILED, old, Use.FITTED], Use.PENDING)
        if not len(changed := np.flatnonzero(new != old)):
            return each
        uses = each.table.uses.with_values(changed if rows is None else rows[changed], new[changed])
        return with_table(each, replace(each.table, uses=uses))

    return still_listed(scene, scene.for_each(settle))


def still_listed(before: Scene, after: Scene) -> Scene:
    """Losing the last candidate must not open the plan to any setting. Only the user may do so."""
    used_up = before.has_candidates and not after.has_candidates
    return replace(after, list_used_up=True) if used_up else after


def with_setting(scene: Scene, j: int, value: float) -> Scene:
    setting, each = setting_of(scene), inputs_of(scene)[j]
    if each.log and value <= 0:
        raise InputError(f"“{each.column.name}” is on a log scale, so it must be above 0.")
    setting[j] = each.nearest(value)
    return with_display(scene, setting=tuple(balanced(scene.blends, setting, [j]).tolist()))


def with_plan(scene: Scene, **changes: Any) -> Scene:
    return scene.with_plan(replace(scene.plan, **changes))


def add_point(scene: Scene, *point: float) -> Scene:
    """Add one row. `point` holds the inputs and then y."""
    return add_rows(scene, np.array([point[:-1]]), point[-1])


def add_pending(scene: Scene, x: Array) -> Scene:
    rows = len(scene.table) + np.arange(len(x))
    return add_rows(scene, x, np.nan).for_each(lambda each: use_rows(each, rows, Use.PENDING))


def add_rows(scene: Scene, x: Array, y: Array | float) -> Scene:
    """Append rows. If the table has error bars, the new rows get the median error bar.

    Likewise, a share is out of the median number of trials. A planned run has no trials yet.
    """
    measurements, trials = scene.measurements, None
    if measurements.trials:
        trials = np.where(np.isnan(y), np.nan, max(1, round(_median(measurements.trials.values))))
    table, cells = _written(measurements, x, y, trials)
    if (error := measurements.roles.error) is not None:
        cells[error] = _median(table.columns[error].values)
    return with_table(scene, table.extended(len(x), cells))


def move_point(scene: Scene, row: int, x: float, y: float) -> Scene:
    """A limit stays a limit, and a share keeps its number of trials."""
    measurements, rows = scene.measurements, np.array([row])
    trials = measurements.trials.values[rows] if measurements.trials else None
    table, cells = _written(measurements, np.array([[x]]), y, trials)
    index = measurements.roles.y
    cells[index] = sided(cells[index], table.columns[index].cells[row].imag)
    return with_table(scene, table.with_cells(rows, cells))


def remove_rows(scene: Scene, rows: Indices) -> Scene:
    shorter = with_table(scene, scene.table.without(rows), lambda uses: uses.without(rows))
    return still_listed(scene, shorter)


def use_rows(scene: Scene, rows: Indices, use: Use) -> Scene:
    """Set the rows' `Use`. Runs without a result keep theirs, unless they become pending."""
    kept = (Use.FAILED,) if use == Use.PENDING else PLANNED
    waiting = np.isin(scene.table.uses.array, kept)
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


def _on_inputs(model: Model, before: Roles, measurements: Measurements) -> Model:
    """Renumber the model's inputs. Terms for subjects go, and `suited` makes them afresh."""
    roles, terms = measurements.roles, model.kernel.terms
    moved = {j: roles.x.index(i) for j, i in enumerate(before.x) if i in roles.x}
    if (roles.x, roles.subject) != (before.x, before.subject):
        terms = tuple(term for term in terms if not term.of_subjects) or terms
    if roles.x != before.x and max(len(before.x), len(roles.x)) > 1:
        terms = tuple(
            replace(term, factors=tuple(_rebound(f, moved, measurements) for f in term.factors))
            for term in terms
        )
    logs = tuple(sorted(moved[j] for j in model.log_inputs if j in moved))
    return replace(model, kernel=Kernel(terms), log_inputs=logs)


def _rebound(factor: Factor, moved: dict[int, int], measurements: Measurements) -> Factor:
    """Renumber a factor's inputs by `moved` (old to new). If none remains, it uses every input."""
    every, levels = range(len(measurements.roles.x)), measurements.levels
    if isinstance(factor.family, Field):
        if {*factor.inputs(2)} <= moved.keys():
            return replace(factor, chosen_inputs=tuple(moved[j] for j in factor.inputs(2)))
        factor = Factor.of(factor.family.base)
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


def _median(values: Array) -> float:
    return float(np.nanmedian(values)) if np.isfinite(values).any() else 0.0


def _written(
    measurements: Measurements, x: Array, y: Array | float, trials: Array | None
) -> tuple[Table, dict[int, Array | float]]:
    """The cells for points as they are drawn, and the table with any label that they need.

    A chance becomes the nearer label, or the nearest number of successes among the `trials`.
    """
    table, roles, inputs = measurements.table, measurements.roles, measurements.inputs
    cells = {i: column.cells_at(own) for i, column, own in zip(roles.x, inputs, x.T, strict=True)}
    if roles.trials is not None and trials is not None:
        cells[roles.trials], y = trials, np.rint(np.clip(y, 0, 1) * trials)
    elif labels := measurements.labels:
        own = table.columns[roles.y]
        levels = tuple(dict.fromkeys(own.levels + labels))
        table = table.with_column(roles.y, replace(own, levels=levels))
        no, yes = map(levels.index, labels)
        y = np.where(np.isnan(y), np.nan, np.where(np.greater_equal(y, 0.5), yes, no))
    return table, {**cells, roles.y: y}
