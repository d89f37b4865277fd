"""Starts a campaign without a file: a scene with a first design, from what the user has typed."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import isfinite

import numpy as np

from gpdesk.analysis.planning.batch import suggest
from gpdesk.analysis.planning.design import design_size
from gpdesk.analysis.planning.goals import goal_of
from gpdesk.analysis.planning.objectives import Objective, Within
from gpdesk.errors import InputError
from gpdesk.files.importing import source_of
from gpdesk.files.reading.values.names import split_unit
from gpdesk.scene.answers.objectives import request_of
from gpdesk.scene.edits import models, tables
from gpdesk.scene.frames.frame import fit_of
from gpdesk.scene.plan import Limits
from gpdesk.scene.scene import Scene
from gpdesk.table import wording
from gpdesk.table.cells import Cells
from gpdesk.table.measurements import Measurements, Roles
from gpdesk.table.source import ReadOptions
from gpdesk.table.table import Column, Table


@dataclass(frozen=True)
class TypedFactor:
    """As it was typed. A heading may end in a unit, as in "heat (°C)"."""

    heading: str
    low: str = ""
    high: str = ""
    step: str = ""
    log: bool = False
    categories: str = ""

    @property
    def levels(self) -> tuple[str, ...]:
        """Semicolons, if there are any, separate them, so that 1,4-dioxane can be one."""
        labels = self.categories.split(";" if ";" in self.categories else ",")
        return tuple(dict.fromkeys(filter(None, map(str.strip, labels))))


def usual_size(factors: Sequence[TypedFactor]) -> int:
    return design_size([len(factor.levels) for factor in factors] or [0])


def experiment(
    factors: Sequence[TypedFactor], goals: Sequence[tuple[str, str]], rules: str, count: int
) -> Scene:
    """`goals` has each response's heading and goal. Semicolons or lines separate the `rules`."""
    if not (factors and goals):
        raise InputError(f"Name at least one {'response' if factors else 'factor'}.")
    columns = [_column(factor.heading, factor.levels) for factor in factors]
    columns += [_column(heading) for heading, _ in goals]
    names, d = [column.name for column in columns], len(factors)
    if twice := [name for name in names if names.count(name) > 1]:
        raise InputError(f"Two columns are called “{twice[0]}”. Rename one.")
    table = Table.of(*columns)
    source = replace(source_of(table, None, ReadOptions()), name="Experiment")
    scene = replace(
        Scene.imported(Measurements(table, Roles(tuple(range(d)), d)), source),
        limits=tuple(map(_limits, range(d), names, factors)),
        rules=tuple(filter(None, map(str.strip, re.split("[;\n]", rules)))),
    )
    scene = tables.with_results(scene, range(d, len(columns)))
    scene = scene.for_each(lambda each: _with_goal(each, goals[each.shown][1]))
    if logs := tuple(j for j, factor in enumerate(factors) if factor.log):
        scene = scene.for_each(lambda each: models.with_log_inputs(each, logs))
    request = replace(request_of(scene), count=count)
    design = suggest([Objective(fit_of(scene.manual), "learn")], request, names[:d]).x
    # If there are fewer settings than runs, each is run about equally often.
    order = np.random.default_rng(0).permutation(count) % len(design)
    return tables.add_pending(scene, design[order])


def _column(heading: str, levels: tuple[str, ...] = ()) -> Column:
    name, unit = split_unit(heading.strip())
    if not name:
        raise InputError("Every factor and response needs a name.")
    return Column(name, Cells.of([]), unit, "category" if levels else "number", levels)


def _limits(index: int, name: str, factor: TypedFactor) -> Limits:
    texts = [text.strip() for text in (factor.low, factor.high, factor.step)]
    if factor.levels:
        if any(texts) or factor.log:
            raise InputError(f"“{name}” has categories, so it takes no range, step or log scale.")
        if len(factor.levels) < 2:
            raise InputError(f"“{name}” needs two or more categories, with commas between them.")
        return Limits(index)
    if not all(texts[:2]):
        raise InputError(f"“{name}” needs From and To, or else a list of categories.")
    try:
        low, high, step = (wording.read_number(text or "0") for text in texts)
    except InputError as error:
        raise InputError(f"For “{name}”, {error}") from None
    if low >= high:
        raise InputError(f"For “{name}”, From must be less than To.")
    if texts[2] and not 0 < step <= (high - low) * (1 + 1e-9):
        raise InputError(f"The step of “{name}” must be above 0, and no wider than its range.")
    if factor.log and low <= 0:
        raise InputError(f"“{name}” is on a log scale, so From must be above 0.")
    return Limits(index, low, high, step)


def _with_goal(scene: Scene, text: str) -> Scene:
    goal = goal_of(text.strip() or "max", scene.measurements.y.name)
    if isinstance(goal, Within):
        low, high = (end if isfinite(end) else None for end in (goal.low, goal.high))
        return scene.with_response(goal="within", low=low, high=high)
    if isinstance(goal, str):
        return scene.with_response(goal=goal)
    return scene.with_response(goal="target", target=goal)
