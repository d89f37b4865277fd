"""What a report says about a fit: the findings, the checks, and the numbers that were asked for."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from gpdesk.analysis.checks.check import Check
from gpdesk.analysis.description import describe_columns
from gpdesk.analysis.effects.effects import effects
from gpdesk.errors import InputError
from gpdesk.gp.fit import Fit
from gpdesk.scene.answers.checking import checked
from gpdesk.scene.answers.periods import by_period
from gpdesk.scene.answers.predictions import Predictions, predictions, predictions_for
from gpdesk.scene.answers.shape import shape_sentences
from gpdesk.scene.answers.where import asked, horizon_of, horizon_to_check, is_summed
from gpdesk.scene.frames.frame import Frame
from gpdesk.scene.inputs import setting_of
from gpdesk.scene.scene import Scene


@dataclass(frozen=True, eq=False)
class Summary:
    description: str
    effects: tuple[str, ...]  # which inputs matter, the most important first
    check: Check
    answers: tuple[str, ...]  # on the area and the peak, or on why a request has no answer
    tables: dict[str, Predictions]  # by their headings


def summary(scene: Scene, frame: Frame, fit: Fit) -> Summary:
    measurements, level = scene.measurements, scene.display.level
    answers: list[str] = []
    tables: dict[str, Predictions] = {}
    try:
        if scene.span and not scene.several:
            answers += shape_sentences(fit, measurements, scene.span, level)
    except InputError as error:
        answers.append(f"The area and the peak were not found. {error}")
    try:
        where = asked(scene)
        if is_summed(where, measurements):
            tables[f"Forecast {where.summed}s"] = by_period(where, measurements, fit, level)
        if scene.where or horizon_of(scene) is not None:
            ahead = where.way == "ahead" and measurements.timeline
            tables["Forecast" if ahead else "Predictions"] = predictions(scene, fit)
    except InputError as error:
        answers.append(f"The predictions were not made. {error}")
    setting = setting_of(scene)[None] if scene.has_setting else ()
    planned = measurements.places(np.flatnonzero(measurements.pending))
    for heading, x in ("At the setting in the figure", setting), ("Planned runs", planned):
        with suppress(InputError):  # A planned run may lack one of its inputs.
            if len(x):
                tables[heading] = predictions_for(np.asarray(x), measurements, fit, level)
    matters = tuple(_effects(scene, fit)) if len(measurements.inputs) > 1 else ()
    description = describe_columns(fit, measurements)
    check = checked(frame, fit, horizon_to_check(scene))
    return Summary(description, matters, check, tuple(answers), tables)


def _effects(scene: Scene, fit: Fit) -> Iterator[str]:
    names = [column.name for column in scene.measurements.inputs]
    found = effects(fit, names, scene.display.level)
    yield from (each.sentence for each in sorted(found.inputs, key=lambda each: -each.total))
    for first, second in (each.pair for each in found.interactions):
        yield f"The effect of {names[first]} depends on {names[second]}."
    if found.remark:
        yield found.remark
