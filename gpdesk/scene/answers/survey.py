"""What is asked of a map, in the table's column names and units: areas, sections and variograms."""

from dataclasses import astuple, dataclass, field
from typing import Self

import numpy as np

from gpdesk.analysis.spatial.areas import Area, area
from gpdesk.analysis.spatial.ground import Ground
from gpdesk.analysis.spatial.polygon import Polygon
from gpdesk.analysis.spatial.sections import Transect, section
from gpdesk.analysis.spatial.variogram import variogram
from gpdesk.errors import InputError
from gpdesk.gp.fit import Fit
from gpdesk.scene.answers.labels import column_of_texts
from gpdesk.scene.answers.predictions import predictions_for
from gpdesk.scene.answers.shape import amount
from gpdesk.scene.frames.traces import Trace, Traces
from gpdesk.scene.ground import ground_of
from gpdesk.scene.inputs import inputs_of, setting_of
from gpdesk.scene.scene import Scene
from gpdesk.scene.view import View, padded
from gpdesk.table import wording
from gpdesk.table.cells import Cells
from gpdesk.table.measurements import Measurements
from gpdesk.table.table import Column, Table
from gpdesk.text import figure, in_words, points, quoted


@dataclass(frozen=True)
class Question:
    """Two are equal if a fit answers them alike, whatever else differs between their scenes."""

    scene: Scene = field(compare=False)
    setting: tuple[float, ...]
    polygons: tuple[Polygon | None, ...] = ()
    threshold: float | None = None
    line: tuple[float, ...] = ()

    @classmethod
    def on_area(cls, scene: Scene) -> Self:
        own = scene.survey
        return cls(scene, tuple(setting_of(scene)), (own.area, own.boundary), own.threshold)

    @classmethod
    def on_section(cls, scene: Scene) -> Self:
        return cls(scene, tuple(setting_of(scene)), line=scene.survey.section)


@dataclass(frozen=True, eq=False)
class Charted:
    traces: Traces
    sentences: tuple[str, ...]
    table: Table | None = None


def area_of(scene: Scene, fit: Fit) -> Area:
    survey, ground = scene.survey, _ground(scene)
    return area(fit, ground, survey.area or ground.spanned, survey.threshold, scene.display.level)


def area_table(scene: Scene, fit: Fit) -> Table:
    """A row for each answer. The size is known, so it has no interval."""
    found = area_of(scene, fit)
    rows = {"size": (found.size, np.nan, np.nan)}
    rows |= {n: astuple(own) for n in ("average", "total", "above") if (own := getattr(found, n))}
    names = column_of_texts("quantity", list(rows))
    numbers = map(Cells.of, np.transpose(list(rows.values())))
    return Table.of(names, *map(Column, ("value", "low", "high"), numbers))


def area_sentences(scene: Scene, fit: Fit) -> tuple[str, ...]:
    survey, ground, y = scene.survey, _ground(scene), scene.measurements.y
    polygon, level = survey.area or ground.spanned, scene.display.level
    found = area_of(scene, fit)
    length = unit_of_distance(scene.measurements)
    square = f"{length}²" if length else "square units"
    name = f"The {'drawn ' * bool(survey.area)}area{' inside the boundary' * bool(survey.boundary)}"
    name = name if survey.area or survey.boundary else "The area that the points span"
    places = ground.places(fit.data.x)
    inside = ground.inside(places, polygon) & ground.inside(places, survey.boundary or polygon)
    holds = f", and holds {points(int(inside.sum()))}" * (scene.mode != "prior")
    chance = fit.model.likelihood.outcome == "binary"
    what = f"chance of {y.name}" if chance else y.name
    sentences = [
        f"{name} is {figure(found.size)} {square}{holds}.",
        f"Its average {what} is {amount(found.average, y.unit)}.",
        f"The area with a yes is {amount(found.total, square)}."
        if chance
        else f"The total, which is the average times the area, is "
        f"{amount(found.total, y.unit and f'{y.unit} × {square}')}.",
    ]
    if found.above:
        share = quoted([100 * size / found.size for size in astuple(found.above)], "%")
        limit = f"{survey.threshold:,.12g} {y.unit}".strip()
        sentences.append(
            f"The true {what} is above {limit} on {share} of it, or {amount(found.above, square)}."
        )
    brackets = f"The true values lie in the brackets with a chance of {wording.percent(level)}."
    return *sentences, *held_sentences(scene), brackets


def section_of(scene: Scene, fit: Fit) -> Transect:
    if not scene.survey.section:
        raise InputError("Draw a line across the map to see the section along it.")
    return section(fit.data, _ground(scene), np.reshape(scene.survey.section, (-1, 2)))


def section_answer(scene: Scene, fit: Fit) -> Charted:
    measurements, level, line = scene.measurements, scene.display.level, section_of(scene, fit)
    found = predictions_for(line.x, measurements, fit, level)
    median, low, high = (column.values for column in found.table.columns[found.inputs :][:3])
    if not np.isfinite(median).all():
        raise InputError("An input on a log scale is not above 0 all along this line.")
    unit, y = unit_of_distance(measurements), fit.data.y[line.rows]
    across = Column("distance along the line", Cells.of(line.distances), unit)
    heights = padded(np.concatenate([y, low, high]), 0.05)
    view = View(*padded(line.distances, 0.01), *heights)
    trace = Trace("", line.along, y, line.distances, median, low, high)
    near = f"Dots show the {points(len(y))} within {quoted([line.reach], unit, digits=2)} of it."
    near = near if len(y) else "No points lie near it." * (scene.mode != "prior")
    sentences = (
        f"The line is {quoted([line.distances[-1]], unit)} long. {near}".strip(),
        f"At each place, the band holds the true value with a chance of {wording.percent(level)}.",
        *held_sentences(scene),
    )
    table = Table.of(across, *found.table.columns)
    return Charted(Traces(across, measurements.y, view, (trace,)), sentences, table)


def variogram_answer(measurements: Measurements, fit: Fit) -> Charted:
    if measurements.coordinates is None:
        raise InputError("A variogram needs coordinates.")
    if not len(fit.data) and len(measurements.data()):
        raise InputError("The prior ignores the points. Switch to Trained for their variogram.")
    found, traces = variogram(fit, measurements.coordinates), []
    names = [""]
    if found.bearing is not None:
        names = [f"along, {found.bearing:.0f}° east of north", "across"]
    for name, bins in zip(names, found.each, strict=True):
        lags, model = np.append(0, bins.lags), np.append(found.nugget, bins.model)
        counts = tuple(f"{count:,}" for count in bins.pairs)
        traces.append(
            Trace(name, bins.lags, bins.empirical, lags, model, model, model, labels=counts)
        )
    top = max(np.append(t.y, t.median).max() for t in traces) or 1.0
    view = View(0, 1.04 * max(t.along[-1] for t in traces) or 1.0, 0, 1.25 * top)
    y = f"{fit.model.likelihood.link or ''} {measurements.y.name}".strip()
    trend = [measurements.inputs[j].name for j in found.detrended]
    sentences = (
        f"Each dot is half the mean squared difference in {y} between pairs of points that far "
        f"apart, with the number of pairs{' that were sampled' * found.subsampled}.",
        f"The line is what the {'leading ' * bool(fit.model.others)}model expects of those pairs. "
        f"It starts at the noise's variance (the nugget), {figure(found.nugget)}.",
        "The model is not fitted to the dots, which at long distances stray far by chance.",
        *([f"A linear trend in {in_words(trend)} was taken out."] if trend else []),
    )
    across = Column("distance", Cells.of([]), unit_of_distance(measurements))
    up = Column("semivariance", Cells.of([]))
    return Charted(Traces(across, up, view, tuple(traces)), sentences)


def unit_of_distance(measurements: Measurements) -> str:
    own = measurements.coordinates
    return "km" if own and own.lonlat else measurements.inputs[own.east if own else 0].unit


def _ground(scene: Scene) -> Ground:
    if (ground := ground_of(scene)) is None:
        raise InputError("These data have no coordinates.")
    return ground


def held_sentences(scene: Scene) -> list[str]:
    ground = _ground(scene)
    held = [
        f"{each.column.name} held at {each.text(value)} {each.column.unit}".strip()
        for j, (each, value) in enumerate(zip(inputs_of(scene), ground.setting, strict=True))
        if j not in ground.coordinates.pair
    ]
    return [f"As on the map, this is with {in_words(held)} everywhere."] if held else []
