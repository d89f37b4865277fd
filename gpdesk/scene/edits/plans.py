"""Edits of the goals and rules, and the step from suggested runs to pending ones."""

from dataclasses import replace
from typing import Any

import numpy as np

from gpdesk.arrays import Array
from gpdesk.errors import InputError
from gpdesk.scene.answers.objectives import runs_of
from gpdesk.scene.edits.tables import add_pending, still_listed, use_rows, with_plan
from gpdesk.scene.scene import Scene
from gpdesk.table.table import Use


def with_goal(scene: Scene, index: int, **changes: Any) -> Scene:
    """Change the goal of any response, shown or not."""
    changed = with_plan(scene.showing(index), **changes)
    low, high = changed.response.low, changed.response.high
    if low is not None and high is not None and low >= high:
        raise InputError(f"The lower limit, {low:g}, must be below the upper one, {high:g}.")
    return changed.showing(scene.shown)


def with_rules(scene: Scene, text: str) -> Scene:
    """Faulty rules are kept too, so that they can be mended."""
    rules = (rule.strip() for rule in text.replace("\n", ";").split(";"))
    return replace(scene, rules=tuple(filter(None, rules)))


def with_runs(scene: Scene, x: Array) -> Scene:
    """Make these settings pending. One that is a candidate keeps its row, and is not copied."""
    listed = np.flatnonzero(runs_of(scene, Use.CANDIDATE))
    places = scene.measurements.places(listed)
    matches = [listed[(places == run).all(axis=1)][:1] for run in x]
    rows, new = np.unique(np.concatenate(matches)), x[[not len(own) for own in matches]]
    if len(rows):
        scene = still_listed(scene, scene.for_each(lambda each: use_rows(each, rows, Use.PENDING)))
    return add_pending(scene, new) if len(new) else scene
