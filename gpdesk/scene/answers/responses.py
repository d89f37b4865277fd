"""Tables that cover every response of a scene: the predictions, and the data."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from gpdesk.errors import InputError
from gpdesk.gp.fit import Fit
from gpdesk.scene.answers.periods import by_period, period_of
from gpdesk.scene.answers.predictions import Predictions, predictions_at, side_by_side
from gpdesk.scene.answers.where import is_summed, places_of
from gpdesk.scene.inputs import asked_logs
from gpdesk.scene.requests import Where
from gpdesk.scene.scene import Recipe, Scene
from gpdesk.table.cells import Cells
from gpdesk.table.table import Column, Table, Use

_USES = tuple(use.name.lower().replace("_", " ") for use in Use)


def with_row_states(scene: Scene) -> Table:
    """The data, and a column of row states for each response that leaves some rows out."""
    states = (
        Column(f"{each.measurements.y.name}: use", Cells.of(uses), kind="category", levels=_USES)
        for each in scene.each
        if np.isin(uses := each.table.uses.array, (Use.MASKED, Use.HELD_OUT)).any()
    )
    return Table.of(*scene.table.columns, *states)


def predictions_of_all(
    where: Where,
    recipes: Sequence[Recipe],
    lead: Recipe,
    fitted: Callable[[Recipe], Fit],
    level: float,
) -> Predictions:
    """All at the places that `lead` gives. Another response that fails is named in the remark."""
    answer, named, problems = predictions_at, [], []
    if summed := is_summed(where, lead.measurements):
        answer, where = by_period, replace(where, step="")
    x = places_of(where, lead.measurements, asked_logs(fitted(lead).model))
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
