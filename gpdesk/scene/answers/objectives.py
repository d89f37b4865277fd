"""A scene in the planner's terms: its objectives, and the request for runs."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from gpdesk.analysis.planning.objectives import Known, Objective, Within
from gpdesk.analysis.planning.request import Goal, Request
from gpdesk.analysis.planning.rules import Rule, parse_all, respelled
from gpdesk.arrays import Array, Mask
from gpdesk.errors import InputError
from gpdesk.gp.fit import Fit
from gpdesk.scene.ground import Ground, ground_of
from gpdesk.scene.inputs import Input, inputs_of
from gpdesk.scene.scene import Response, Scene
from gpdesk.table.expression import spellings
from gpdesk.table.measurements import Measurements
from gpdesk.table.table import Use


def objectives_of(scene: Scene, fits: Sequence[Fit]) -> list[Objective]:
    """Those of the responses that have a goal. `fits` has one for every response."""
    every = zip(scene.responses, models_of(scene, fits), strict=True)
    return [
        Objective(model, _goal(own), own.measurements.y.name, own.priority)
        for own, model in every
        if own.has_goal
    ]


def models_of(scene: Scene, fits: Sequence[Fit]) -> list[Fit | Known]:
    """Each response's fit or, if it is computed from the inputs alone, its formula."""
    measured = _measured(scene)
    return [
        Known(partial(_computed, own.measurements, y))
        if own not in measured and _is_known(own.measurements, y)
        else fit
        for own, y, fit in zip(scene.responses, scene.results, fits, strict=True)
    ]


def request_of(scene: Scene) -> Request:
    """Raises `InputError` if a rule cannot be read."""
    pending, failed, listed = (
        scene.measurements.places(np.flatnonzero(runs_of(scene, use)))
        for use in (Use.PENDING, Use.FAILED, Use.CANDIDATE)
    )
    bounds, steps = [], []
    for index, each in zip(scene.measurements.roles.x, factors_of(scene), strict=True):
        limits = scene.plan.limits_of(index)
        low = each.low if limits.low is None else limits.low
        high = each.high if limits.high is None else limits.high
        codes = tuple(code for code in range(len(each.column.levels)) if code not in limits.barred)
        bounds.append(codes if each.category else (low, high))
        whole = is_whole(scene, each) and low % 1 == 0 and (each.daily or high % 1 == 0)
        step = float(whole and not len(listed)) if limits.step is None else limits.step
        steps.append(None if each.category else step or None)
    candidates = listed if scene.has_candidates or scene.list_used_up else None
    rules = rules_of(scene)
    request = Request(
        scene.run_count, bounds, steps, pending, failed, candidates, rules, scene.keep_mixtures
    )
    return replace(request, ground=_ground(scene, listed=candidates is not None))


def _ground(scene: Scene, *, listed: bool) -> Ground | None:
    """Without a boundary, a list of candidates or typed bounds takes the place of the outline."""
    if (ground := ground_of(scene)) is None or ground.boundary:
        return ground
    typed = (scene.plan.limits_of(scene.measurements.roles.x[j]) for j in ground.coordinates.pair)
    bounded = any((own.low, own.high) != (None, None) for own in typed)
    return None if listed or bounded or scene.is_experiment or len(ground.sites) < 3 else ground


def factors_of(scene: Scene) -> list[Input]:
    """The inputs, with the ranges of a boundary, or of the rows that some response uses."""
    rows = np.any([each.table.uses.array != Use.MASKED for each in scene.each], axis=0)
    found = []
    for each in inputs_of(scene):
        values = each.column.coordinates[rows]
        values = values[values > (0 if each.log else -np.inf)]
        spans = scene.source and len(values) and not each.category
        ends = (float(values.min()), float(values.max())) if spans else (each.low, each.high)
        found.append(replace(each, low=ends[0], high=ends[1]))
    if scene.survey.boundary and (ground := ground_of(scene)):
        corners = np.vstack(scene.survey.boundary.corners)
        x = ground.settings(corners)
        for j in ground.coordinates.pair:
            ends = np.floor(x[:, j].min()), np.ceil(x[:, j].max())
            if j == ground.coordinates.east and corners[:, 0].max() > ground.seam:
                ends = ground.seam - 360, ground.seam
            found[j] = replace(found[j], low=float(ends[0]), high=float(ends[1]))
    return found


def is_whole(scene: Scene, factor: Input) -> bool:
    """Whether its step is 1 by default, as that of a count or of dates without times.

    Whole numbers below 0 are codes, as in -1, 0, 1, and there are settings between them.
    """
    numbers = scene.of_opened_data and factor.column.kind == "number"
    return factor.daily or (numbers and factor.column.whole and factor.low >= 0)


def runs_of(scene: Scene, use: Use) -> Mask:
    """The rows that are pending, failed or candidates, going by the responses that guide the plan.

    A run is pending only until one of them has its result.
    """
    every = np.array([own.measurements.runs(use) for own in _measured(scene)])
    return np.asarray(every.all(axis=0) if use is Use.PENDING else every.any(axis=0))


def rules_of(scene: Scene) -> list[Rule]:
    """Raises `InputError` if one cannot be read."""
    columns, inputs = scene.table.columns, scene.measurements.inputs
    names = spellings({column.name: j for j, column in enumerate(inputs)})

    def checked(i: int) -> str:
        if (spelling := f"[{columns[i].name}]") not in names:
            hint = " Give it the goal “Keep within limits” instead." * (i in scene.results)
            raise InputError(f"Rules are for inputs, and “{columns[i].name}” is not one.{hint}")
        return spelling

    for text in scene.rules:
        respelled(text, spellings({column.name: i for i, column in enumerate(columns)}), checked)
    return parse_all(scene.rules, names, np.array([c.kind != "category" for c in inputs]))


def _goal(response: Response) -> Goal | Within:
    match response.goal:
        case "target":
            return response.target
        case "within":
            low, high = response.low, response.high
            return Within(-math.inf if low is None else low, math.inf if high is None else high)
        case "none":
            return "learn"
    return response.goal


def _measured(scene: Scene) -> list[Response]:
    """The responses that guide the plan by their results. If all are formulas, all of them do."""
    wanted = [own for own in scene.responses if own.has_goal] or list(scene.responses)
    return [r for r in wanted if not _is_known(r.measurements, r.measurements.roles.y)] or wanted


def _is_known(measurements: Measurements, index: int) -> bool:
    """Whether the column is an input, or is computed from the inputs alone."""
    sources = measurements.table.sources(index)
    computed = bool(sources) and all(_is_known(measurements, i) for i in sources)
    return index in measurements.roles.x or computed


def _computed(measurements: Measurements, index: int, x: Array) -> Array:
    if index in measurements.roles.x:
        return x[:, measurements.roles.x.index(index)]
    column = measurements.table.columns[index]
    formula = measurements.table.parse(column.formula)
    return column.scaling(formula(lambda i: _computed(measurements, i, x), len(x)))
