"""Tables that cover every response of a scene: the predictions, and the data."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from gpdesk.analysis.blends import Blend
from gpdesk.errors import InputError
from gpdesk.gp.fit import Fit
from gpdesk.scene.answers.periods import by_period, period_of
from gpdesk.scene.answers.predictions import Predictions, predictions_at, side_by_side
from gpdesk.scene.answers.where import is_summed, places_of
from gpdesk.scene.requests import Where
from gpdesk.scene.scene import Recipe, Scene
from gpdesk.table.cells import Cells
from gpdesk.table.table import Column, Table, Use

_USES = tuple(use.name.lower().replace("_", " ") for use in Use)


def with_row_states(scene: Scene) -> Table:
    """The data, and a column of row states for each response whose states need telling.

    With one response, masked and held-out rows alone add no column, so the file keeps its layout.
    """
    told = [Use.CANDIDATE] + [Use.MASKED, Use.HELD_OUT] * (len(scene.responses) > 1)
    states = (
        Column(f"{each.measurements.y.name}: use", Cells.of(uses), kind="category", levels=_USES)
        for each in scene.each
        if np.isin(uses := each.table.uses.array, told).any()
        or (each.measurements.labels and Use.FAILED in uses)  # Its cells cannot say "failed".
    )
    return Table.of(*scene.table.columns, *states)


def one_below_another(scene: Scene, tables: Sequence[Table]) -> Table:
    """Like tables, one for each response, under a first column that says whose each row is.

    A column that is named after its response is named after "y" instead.
    """
    if len(tables) == 1:
        return tables[0]
    names = tuple(each.measurements.y.name for each in scene.each)
    whose = Cells.of(np.repeat(np.arange(len(names)), [len(table) for table in tables]))
    columns = [Column("response", whose, kind="category", levels=names)]
    for own in zip(*(table.columns for table in tables), strict=True):
        like, parts = own[0], [column.values for column in own]
        if any(column.name != like.name for column in own):
            like = replace(like, name=like.name.replace(names[0], "y", 1))
        if any(column.unit != like.unit for column in own):
            like = replace(like, unit="")
        levels = tuple(dict.fromkeys(level for column in own for level in column.levels))
        if levels:
            parts = [column.by_level([*map(levels.index, column.levels)]) for column in own]
        columns.append(replace(like, cells=Cells.of(np.concatenate(parts)), levels=levels))
    return Table.of(*columns)


def predictions_of_all(
    where: Where,
    recipes: Sequence[Recipe],
    lead: Recipe,
    fitted: Callable[[Recipe], Fit],
    level: float,
    blends: Sequence[Blend] = (),
) -> Predictions:
    """All at the places that `lead` gives. Another response that fails is named in the remark."""
    answer, named, problems = predictions_at, [], []
    if summed := is_summed(where, lead.measurements):
        answer, where = by_period, replace(where, step="")
    x = places_of(where, lead.measurements, fitted(lead).model.log_inputs, blends)
    if summed and (time := lead.measurements.timeline):
        where = replace(where, period=period_of(where, lead.measurements, float(x[-1, time.input])))
    found = answer(where, lead.measurements, fitted(lead), level, x)
    if len(recipes) == 1:
        return found
    for recipe in recipes:
        name = recipe.measurements.y.name
        try:
            if summed and not recipe.measurements.timeline:
                raise InputError("Its rows are not a series, so it has no totals.")
            same = recipe == lead
            own = found if same else answer(where, recipe.measurements, fitted(recipe), level, x)
            if summed and own.table.columns[0].levels != found.table.columns[0].levels:
                raise InputError("It is measured too seldom for these periods.")
            named.append((name, own))
        except InputError as error:
            problems.append(f"“{name}” is left out. {error}")
    return replace(side_by_side(named), remark=" ".join([found.remark, *problems]).strip())
