"""Edits for teaching: the true function, and the steps of a lesson."""

from dataclasses import replace
from typing import Any

import numpy as np

from gpdesk.errors import InputError
from gpdesk.gp.model import Model
from gpdesk.scene.edits.tables import add_rows
from gpdesk.scene.scene import Lesson, Scene, Step
from gpdesk.scene.truth import Truth
from gpdesk.scene.view import View

_INSET = 0.05  # this fraction of the view's width is kept free of new points at each side


def type_truth(scene: Scene, formula: str) -> Scene:
    return replace(scene, truth=Truth(formula) if formula.strip() else None)


def draw_truth(scene: Scene, leader: Model | None = None) -> Scene:
    """Draw the true function from the manual prior. Later edits of the model do not change it."""
    model = leader if leader and scene.model.automatic else scene.model
    if model.log_inputs or model.likelihood.transform:
        raise InputError("Drawing a true function needs a model with no log input or transform.")
    if model.likelihood.counted:
        raise InputError("A true chance or rate cannot be drawn at random. Type its formula.")
    last = scene.truth or Truth("0")
    return replace(scene, truth=Truth("", model.kernel, last.seed + 1, last.shown))


def show_truth(scene: Scene, shown: bool) -> Scene:
    return replace(scene, truth=scene.truth and replace(scene.truth, shown=shown))


def measure_truth(scene: Scene, view: View, count: int, noise: float) -> Scene:
    """Add noisy measurements of the true function at random x in the view."""
    if scene.truth is None or noise < 0:
        raise InputError("Measuring needs a true function, and a noise of 0 or more.")
    rng = np.random.default_rng([scene.truth.seed, len(scene.table)])
    shares = rng.uniform(_INSET, 1 - _INSET, count)
    x = np.array([view.at(share * view.width, 0)[0] for share in shares.tolist()])
    y = scene.truth(x)
    if not (real := np.isfinite(y)).any():
        raise InputError("The true function has no values in this view.")
    outcome = scene.model.likelihood.outcome
    if outcome == "binary":  # The function is the chance of yes.
        y = (rng.random(count) < y).astype(float)
    elif outcome == "counts":
        y = rng.poisson(np.nan_to_num(y).clip(0, 1e15)).astype(float)
    else:
        y = y + rng.normal(0, noise, count)
    return add_rows(scene, x[real, None], y[real])


def go_to_step(scene: Scene, at: int) -> Scene:
    assert scene.lesson
    return replace(scene.lesson.steps[at].scene, lesson=replace(scene.lesson, at=at))


def add_step(scene: Scene, view: View, tab: str) -> Scene:
    """Insert the scene as a new lesson step, after the current step."""
    step = Step("New step", "", replace(scene, lesson=None), view, tab)
    if (lesson := scene.lesson) is None:
        return replace(scene, lesson=Lesson("My lesson", (step,)))
    at = lesson.at + 1
    steps = (*lesson.steps[:at], step, *lesson.steps[at:])
    return replace(scene, lesson=Lesson(lesson.title, steps, at))


def with_step(live: Scene, **changes: Any) -> Scene:
    """Change some fields of the present step."""
    lesson = live.lesson
    assert lesson
    steps = list(lesson.steps)
    steps[lesson.at] = replace(lesson.step, **changes)
    return replace(live, lesson=replace(lesson, steps=tuple(steps)))


def with_title(scene: Scene, title: str) -> Scene:
    return replace(scene, lesson=scene.lesson and replace(scene.lesson, title=title))


def move_step_earlier(scene: Scene) -> Scene:
    lesson = scene.lesson
    assert lesson
    steps = list(lesson.steps)
    steps.insert(lesson.at - 1, steps.pop(lesson.at))
    return replace(scene, lesson=Lesson(lesson.title, tuple(steps), lesson.at - 1))


def remove_step(scene: Scene) -> Scene:
    """Remove the current step. Removing the only step leaves an ordinary project."""
    lesson = scene.lesson
    assert lesson
    if not (steps := lesson.steps[: lesson.at] + lesson.steps[lesson.at + 1 :]):
        return replace(scene, lesson=None)
    return go_to_step(replace(scene, lesson=Lesson(lesson.title, steps)), max(lesson.at - 1, 0))
