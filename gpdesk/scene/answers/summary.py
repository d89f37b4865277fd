"""What a report says about a fit: the findings, the checks, and the numbers that were asked for."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np

from gpdesk.analysis.checks.check import Check
from gpdesk.analysis.description import describe_columns
from gpdesk.analysis.effects.effects import effects
from gpdesk.arrays import Array
from gpdesk.errors import InputError
from gpdesk.gp.fit import Fit
from gpdesk.gp.sampling import thinned
from gpdesk.scene.answers.calibration import calibrated, unknowns
from gpdesk.scene.answers.checking import checked
from gpdesk.scene.answers.groups import (
    MOST_COMPARED,
    group_differences,
    group_features,
)
from gpdesk.scene.answers.periods import by_period
from gpdesk.scene.answers.predictions import Predictions, predictions, predictions_for
from gpdesk.scene.answers.shape import WHOLE, shape_sentences
from gpdesk.scene.answers.survey import area_sentences, section_of, unit_of_distance
from gpdesk.scene.answers.where import asked, horizon_of, horizon_to_check, is_summed, runs_in_time
from gpdesk.scene.frames.cloud import MAX_MARKERS
from gpdesk.scene.frames.frame import Frame
from gpdesk.scene.frames.traces import Trace, Traces
from gpdesk.scene.inputs import setting_of
from gpdesk.scene.requests import Calibration
from gpdesk.scene.scene import Scene
from gpdesk.scene.view import View, padded
from gpdesk.table import wording
from gpdesk.text import quoted

MOST_ROWS = 200  # of a table, which is then about four pages long
DIFFERENCES = "How the groups differ"
_LOOK_BACK = 4  # A close-up of a forecast has this many times its length of data before it.


@dataclass(frozen=True)
class TextTable:
    """A table's first rows, as they are to be read."""

    names: list[str]
    rows: list[list[str]]
    count: int  # of all its rows
    remark: str


@dataclass(frozen=True, eq=False)
class Summary:
    description: str
    effects: tuple[str, ...]  # which inputs matter, the most important first
    check: Check
    answers: tuple[str, ...]  # on the area and the peak, or on why a request has no answer
    differences: tuple[str, ...]  # between the groups
    tables: dict[str, TextTable]  # by their headings
    charts: dict[str, Traces]  # likewise


def summary(scene: Scene, frame: Frame, fit: Fit) -> Summary:
    measurements, level, survey = scene.measurements, scene.display.level, scene.survey
    answers: list[str] = []
    tables: dict[str, TextTable] = {}
    charts: dict[str, Traces] = {}
    differences: tuple[str, ...] = ()

    @contextmanager
    def or_else(apology: str) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            answers.append(f"{apology} {error}")

    if scene.grouped and (scene.span or scene.contrast or not scene.against_time):
        with or_else("The groups were not compared."):
            compared = group_differences(fit, measurements, scene.contrast, level)
            differences = compared.sentences
            if traces := compared.chart(scene):
                charts[DIFFERENCES] = traces
        with or_else("The area and the peak were not found."):
            tables["Area, peak and slope"] = _features(scene, fit)
    elif scene.span and not scene.several:
        with or_else("The area and the peak were not found."):
            answers += shape_sentences(fit, measurements, scene.span, level)
    if scene.calibration or (len(unknowns(measurements, fit)) and not runs_in_time(scene)):
        with or_else("x was not read from y."):
            tables["x from y"] = _inverse(scene.calibration or Calibration(), scene, fit)
    if is_summed(where := asked(scene), measurements):
        with or_else("The forecast was not summed."):
            totals = by_period(where, measurements, fit, level)
            tables[f"Forecast {where.summed}s"] = _written(totals, level)
    if scene.where or horizon_of(scene) is not None:
        heading = "Forecast" if where.way == "ahead" and measurements.timeline else "Predictions"
        with or_else("The predictions were not made."):
            tables[heading] = _written(predicted := predictions(scene, fit), level)
            if heading == "Forecast" and (traces := _close_up(scene, fit, predicted)):
                charts[heading] = traces
    has_area = survey.area or survey.boundary or survey.threshold is not None
    if measurements.coordinates and has_area:
        with or_else("The area was not summed."):
            answers += area_sentences(scene, fit)
    if measurements.coordinates and survey.section:
        with or_else("The section was not found."):
            tables["Section"] = _section(scene, fit)
    if scene.has_setting:
        with or_else("Nothing was predicted at the setting."):
            tables["At the setting in the figure"] = _at(setting_of(scene)[None], scene, fit)
    if len(rows := np.flatnonzero(measurements.pending)):
        with or_else("The planned runs were not predicted."):
            tables["Planned runs"] = _at(measurements.places(rows), scene, fit)
    several_causes = len(measurements.inputs) > 1 + bool(measurements.coordinates)
    matters = tuple(_effects(scene, fit)) if several_causes else ()
    description = describe_columns(fit, measurements)
    check = checked(frame, fit, horizon_to_check(scene))
    return Summary(description, matters, check, tuple(answers), differences, tables, charts)


def _close_up(scene: Scene, fit: Fit, forecast: Predictions) -> Traces | None:
    """The forecast after the last few rows, if the figure of all rows shows it as a sliver."""
    time, columns = scene.measurements.timeline, forecast.table.columns
    assert time is not None
    along = columns[time.input].coordinates
    first = time.last - _LOOK_BACK * max(along[-1] - time.last, time.step)
    curve, low, high = (column.values for column in columns[forecast.inputs :][:3])
    if first < time.first + time.span / 2 or not np.isfinite(curve).all():
        return None
    rows = thinned(np.flatnonzero(fit.data.x[:, time.input] >= first), MAX_MARKERS)
    x, y = fit.data.x[rows, time.input], fit.data.y[rows]
    view = View(*padded(np.append(x, along), 0.02), *padded(np.concatenate([y, low, high]), 0.06))
    trace = Trace("", x, y, along, curve, low, high, start=time.last)
    return Traces(columns[time.input], scene.measurements.y, view, (trace,))


def _at(x: Array, scene: Scene, fit: Fit) -> TextTable:
    level = scene.display.level
    return _written(predictions_for(x, scene.measurements, fit, level), level)


def _written(found: Predictions, level: float) -> TextTable:
    """Each interval takes one column."""
    d, count = found.inputs, len(found.table)
    first, last = d + 1, d + 1 + 2 * len(found.ranges)
    names = [" ".join(lines).strip() for lines in found.headers]
    names[first:last] = (f"{name}, {wording.percent(level)} range" for name in found.ranges)
    rows = [found.row(i) for i in range(min(count, MOST_ROWS))]
    for cells in rows:
        ends = zip(cells[first:last:2], cells[first + 1 : last : 2], strict=True)
        cells[first:last] = (low and f"{low} to {high}" for low, high in ends)
    return TextTable(names, rows, count, found.remark)


def _section(scene: Scene, fit: Fit) -> TextTable:
    """At every twentieth of the line."""
    line = section_of(scene, fit)
    each, unit = slice(None, None, len(line.x) // 20), unit_of_distance(scene.measurements)
    found = _at(line.x[each], scene, fit)
    rows = [
        [quoted([d], unit), *row] for d, row in zip(line.distances[each], found.rows, strict=True)
    ]
    return TextTable(["Distance along the line", *found.names], rows, len(rows), "")


def _features(scene: Scene, fit: Fit) -> TextTable:
    span, level = scene.span or WHOLE, scene.display.level
    found = group_features(fit, scene.measurements, span, level, MOST_COMPARED)
    columns = found.shown.columns
    rows = [list(row) for row in zip(columns[0].levels, *found.texts.values(), strict=False)]
    return TextTable([c.label for c in columns], rows, len(rows), found.remark)


def _inverse(request: Calibration, scene: Scene, fit: Fit) -> TextTable:
    found = calibrated(request, scene.measurements, fit, scene.display.level)
    names, count = [column.label for column in found.table.columns], len(found.table)
    rows = [[found.text(i, j) for j in range(len(names))] for i in range(min(count, MOST_ROWS))]
    return TextTable(names, rows, count, found.note)


def _effects(scene: Scene, fit: Fit) -> Iterator[str]:
    names = [column.name for column in scene.measurements.inputs]
    found = effects(fit, names, scene.display.level, scene.blends)
    yield from (each.sentence for each in sorted(found.inputs, key=lambda each: -each.total))
    for first, second in (each.pair for each in found.interactions):
        yield f"The effect of {names[first]} depends on {names[second]}."
    if found.remark:
        yield found.remark
