"""Maps over two inputs, with the others held at the setting."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from itertools import combinations

import numpy as np

from gpdesk.analysis.blends import Blend, balanced, blend_of
from gpdesk.arrays import Array, Indices
from gpdesk.gp.fit import Fit
from gpdesk.gp.kernels.paths import Paths
from gpdesk.gp.prediction import Prediction
from gpdesk.gp.sampling import thinned
from gpdesk.scene.edits.survey import with_survey
from gpdesk.scene.figure_style import AxisStyle, style_of
from gpdesk.scene.frames.cloud import sides_of
from gpdesk.scene.frames.contours import ContourLabel, labelled_contours
from gpdesk.scene.frames.coverage import coverage_of
from gpdesk.scene.frames.envelope import CELL_DETAILS, detail_of, scattered
from gpdesk.scene.frames.map_layers import MapLayer, map_layer, usual_threshold
from gpdesk.scene.frames.outlines import Outline, outlines_of
from gpdesk.scene.frames.ticks import round_values
from gpdesk.scene.frames.triangle import CORNERS, Triangle
from gpdesk.scene.ground import Ground, ground_of
from gpdesk.scene.inputs import Input, inputs_of, reachable, setting_of
from gpdesk.scene.scene import Scene, answers_of
from gpdesk.scene.view import View, padded, styled
from gpdesk.table.table import Use

_CELLS, _COARSE_CELLS = 72, 32
# A survey's finer map has cells of this many pixels, as far as this many terms of a kernel allow.
_FINE_PIXELS, _FINE_WORK, _FINE_CELLS = 2, 1e8, (150**2, 320**2)
_MARGIN = 0.04  # around a survey, as a share of each side
_PROBES = 6  # this many points are averaged in each cell if the surface is finer than the cells
_MAX_POINTS = 3000
_CONTOURS = 8
_EDGE_STEPS = 257  # points along the edge of the possible blends, which is curved on a log axis
_FLAT = 1e-9  # A mean with less relative variation is flat, and its colours span the band instead.


@dataclass(frozen=True, eq=False)
class Surface:
    """One image, with its colour bar and contours."""

    title: str
    values: Array  # (cells up, cells across)
    low: float  # the ends of its colour bar
    high: float
    contours: Array  # (segments, 2 ends, 2), as shares of the way across and up
    of_y: bool  # whether it shows y, so that points can share its colour scale
    log: bool = False  # whether its colours are spaced by ratios
    answers: tuple[str, ...] = ()  # the names of no and yes, if it shows the chance of yes
    labels: tuple[ContourLabel, ...] = ()
    opacity: Array | None = None  # of each cell, if the map fades out
    chance: bool = False  # whether it shows the chance of passing a limit

    def shares(self, values: Array) -> Array:
        """The position of each value along the colour bar, from 0 to 1."""
        place = np.log if self.log else np.asarray
        low, high = place([self.low, self.high])
        return np.asarray((place(np.clip(values, self.low, self.high)) - low) / (high - low))


@dataclass(frozen=True, eq=False)
class Plane:
    """Which setting each place on a map stands for."""

    pair: tuple[int, int]
    inputs: tuple[Input, ...]  # all of the scene's
    blends: tuple[Blend, ...]  # those that have a component on an axis
    triangle: Triangle | None
    ground: Ground | None  # set if the pair are coordinates

    @classmethod
    def of(cls, scene: Scene) -> "Plane":
        pair = pair_of(scene)
        both = blend_of(scene.blends, *pair)
        triangle = Triangle.of(scene, both) if both and len(both.inputs) == 3 else None
        blends = tuple(blend for blend in scene.blends if {*pair} & {*blend.inputs})
        ground = ground_of(scene) if is_on_ground(scene) else None
        return cls(pair, inputs_of(scene), blends, triangle, ground)

    @property
    def shown(self) -> tuple[int, ...]:
        """The inputs that have an axis."""
        return self.triangle.blend.inputs if self.triangle else self.pair

    @property
    def moving(self) -> set[int]:
        return {*self.pair, *(j for blend in self.blends for j in blend.inputs)}

    @property
    def outline(self) -> Array | None:
        """A polygon around the globe or the possible blends, or None if all places are possible."""
        if self.ground and self.ground.coordinates.lonlat:
            globe = np.array([[-180, -90], [180, -90], [180, 90], [-180, 90]])
            return np.asarray(globe + np.array([self.ground.bounds[:, 0].mean(), 0]))
        if self.triangle or not self.blends:
            return CORNERS if self.triangle else None
        if both := blend_of(self.blends, *self.pair):
            across = np.linspace(0, both.total, _EDGE_STEPS)
            return np.vstack([[0, 0], np.column_stack([across, both.total - across])])
        own = (blend_of(self.blends, j) for j in self.pair)
        across, up = (np.array([0, blend.total] if blend else [-1e90, 1e90]) for blend in own)
        return np.column_stack([across[[0, 1, 1, 0]], up[[0, 0, 1, 1]]])

    def places(self, x: Array) -> Array:
        if self.ground:
            return self.ground.places(x)
        return self.triangle.places(x) if self.triangle else x[:, self.pair]

    def settings(self, places: Array, setting: Array) -> Array:
        """For places (m, 2). One that lies beyond the `outline` gets a blend on its edge."""
        if self.ground:
            return replace(self.ground, setting=setting).settings(places)
        x = np.tile(setting, (len(places), 1))
        values = self.triangle.amounts(places) if self.triangle else places
        for j, own in zip(self.shown, values.T, strict=True):
            x[:, j] = self.inputs[j].nearest(own)
        return reachable(self.inputs, balanced(self.blends, x, self.shown))


@dataclass(frozen=True, eq=False)
class Maps:
    """The surfaces that are shown side by side, and the rows that are marked on them."""

    plane: Plane
    inputs: tuple[Input, Input]
    home: View  # what Zoom to fit shows
    view: View  # what was asked for
    extent: View  # what the surfaces cover, which on the ground is widened to fill the panel
    surfaces: tuple[Surface, ...]
    rows: Indices
    points: Array  # (rows, 3): across, up, and y, which is NaN for a pending run
    fitted: np.ndarray  # whether each point is fitted
    failed: Array  # (runs, 2): the places of the runs that failed
    setting: Array  # the value at which each input is held
    sides: Array | None = None  # as in `Markers`
    answers: tuple[str, ...] = ()
    complete: bool = True  # whether no input is held
    outlines: tuple[Outline, ...] = ()
    crowded: bool = False  # whether the fitted points in view are too many to mark
    finer: Callable[[], "Maps"] | None = None  # computes the same maps in more detail
    key: tuple[object, ...] = ()  # Maps with equal keys differ only in their detail.

    def zoomed(self, zooms: tuple[AxisStyle, ...]) -> View:
        return self.home if self.plane.triangle else _zoomed(self.home, self.inputs, zooms)


def pair_of(scene: Scene) -> tuple[int, int]:
    """The two components of a mixture of two would span only a line, so they are no pair."""
    chosen, count = scene.display.pair, len(scene.measurements.roles.x)
    usable = len(set(chosen)) == len(chosen) == 2 and all(0 <= j < count for j in chosen)
    pairs = [(chosen[0], chosen[1])] if usable else []
    coordinates = scene.measurements.coordinates
    if coordinates and not (usable and {*chosen} != {*coordinates.pair}):
        return coordinates.pair
    lines = [{*blend.inputs} for blend in scene.blends]
    return next((p for p in (*pairs, *combinations(range(count), 2)) if {*p} not in lines), (0, 1))


def is_on_ground(scene: Scene) -> bool:
    """Whether a map's axes are east and north."""
    coordinates = scene.measurements.coordinates
    return bool(coordinates and pair_of(scene) == coordinates.pair and not scene.blends)


def filling(view: View, aspect: float, width: float, height: float) -> View:
    """The view, widened about its middle so that it has one scale in a panel of this size."""
    wide, high = view.right - view.left, view.top - view.bottom
    unit = max(wide * aspect / width, high / height)
    dx, dy = (unit * width / aspect - wide) / 2, (unit * height - high) / 2
    ends = view.left - dx, view.right + dx, view.bottom - dy, view.top + dy
    return replace(view, left=ends[0], right=ends[1], bottom=ends[2], top=ends[3])


def maps(
    scene: Scene,
    label: str,
    fit: Fit,
    *,
    coarse: bool = False,
    size: tuple[int, int] | None = None,
    cells: float = 0,
) -> Maps:
    """Map the estimate beside a second layer. The prior's mean is flat, so it gets two samples.

    A survey's maps fill a panel of `size` pixels, if that is given, with about so many `cells`.
    """
    plane, setting, measurements = Plane.of(scene), setting_of(scene), scene.measurements
    ground, prior = plane.ground, scene.mode == "prior"
    across, up = (plane.inputs[j] for j in plane.pair)
    home = _home(scene, plane)
    extent = view = _zoomed(home, (across, up), scene.display.zooms)
    if plane.triangle:
        home = extent = view = View(0, 1, 0, 1)
    elif ground and size:
        extent = filling(view, ground.aspect, *size)
    if not plane.triangle:
        across = replace(across, log=view.log_x, window=(extent.left, extent.right))
        up = replace(up, log=view.log_y, window=(extent.bottom, extent.top))
    fine = [
        not ground and _is_fine(*own, fit) for own in zip((across, up), plane.pair, strict=True)
    ]
    if plane.triangle:
        fine = [any(fine)] * 2
        across, up = (replace(each, log=False, window=(0, 1)) for each in (across, up))
    side = _COARSE_CELLS if coarse and not (across.category or up.category) else _CELLS
    if ground:
        places = _ground_grid(across, up, ground.aspect, cells or side**2)
    else:
        probes = _PROBES if any(fine) else 1
        shares = scattered(2 * probes, side**2).reshape(2, probes, side, side)
        shares[np.logical_not(fine)] = 0.5
        places = np.stack([_places(across, shares[0]), _places(up, shares[1]).mT], axis=-1)

    rows = np.flatnonzero(measurements.complete)
    if len(rows) > _MAX_POINTS and (ground or view != home):
        rows = rows[_in_view(plane.places(measurements.places(rows)), extent)]
    crowded = bool(ground) and len(rows) > _MAX_POINTS
    rows = np.union1d(thinned(rows, _MAX_POINTS), np.flatnonzero(measurements.pending))
    points = np.column_stack([plane.places(measurements.places(rows)), measurements.y.values[rows]])
    answers = answers_of(measurements, fit.model)
    fitted = (measurements.table.uses.array[rows] == Use.FITTED) & (not prior or bool(answers))
    surfaces = _surfaces(scene, plane, fit, places, " (draft)" * ("draft" in label))
    failed = plane.places(measurements.places(np.flatnonzero(measurements.runs(Use.FAILED))))
    marked = rows, points, fitted, failed, setting, sides_of(measurements, rows), answers
    found = Maps(plane, (across, up), home, view, extent, surfaces, *marked, scene.free_inputs == 2)
    if not ground:
        return found
    afforded = np.clip(_FINE_WORK / fit.size / np.clip(len(fit.data), 100, 1000), *_FINE_CELLS)
    wanted = min(afforded, math.prod(size) / _FINE_PIXELS**2) if size else afforded
    last = cells or wanted <= side**2
    finer = None if last else partial(maps, scene, label, fit, size=size, cells=wanted)
    key = fit, label, measurements, scene.mode, scene.display, scene.survey, home, size
    outlines = outlines_of(scene.survey, extent)
    return replace(found, outlines=outlines, crowded=crowded, finer=finer, key=key)


def _home(scene: Scene, plane: Plane) -> View:
    across, up = (plane.inputs[j] for j in plane.pair)
    view = View(*across.ends, *up.ends, log_x=across.log, log_y=up.log)
    if (ground := plane.ground) and len(ground.sites):
        places = np.vstack([own.bounds for own in (ground, ground.boundary) if own])
        # Sites on one line of the grid still get a map with some width.
        scale = np.array([ground.aspect, 1])
        least = _MARGIN * (np.ptp(places, axis=0) * scale).max() / scale * np.array([[-1], [1]])
        east, north = np.vstack([places, places.mean(axis=0) + least]).T
        view = View(*padded(east, _MARGIN), *padded(north, _MARGIN))
    return styled(view, *(scene.figure.axis(each.column.name) for each in (across, up)))


def _zoomed(home: View, inputs: tuple[Input, Input], zooms: tuple[AxisStyle, ...]) -> View:
    return styled(home, *(style_of(zooms, i.column.name) for i in inputs)).on(home)


def _in_view(places: Array, view: View) -> Indices:
    x, y = view.across(places[:, 0]) / view.width, view.down(places[:, 1]) / view.height
    return np.flatnonzero((x >= 0) & (x <= 1) & (y >= 0) & (y <= 1))


def _ground_grid(across: Input, up: Input, aspect: float, cells: float) -> Array:
    """The centres (1, up, across, 2) of about so many cells, which are square on the ground."""
    shape = np.clip(np.ptp(across.ends) * aspect / np.ptp(up.ends), 1 / 64, 64)
    wide, high = (round(math.sqrt(cells * ratio)) for ratio in (shape, 1 / shape))
    return np.stack(np.meshgrid(across.grid(wide), up.grid(high)), axis=-1)[None]


def _surfaces(
    scene: Scene, plane: Plane, fit: Fit, places: Array, draft: str
) -> tuple[Surface, ...]:
    """`places` are (probes in a cell, cells up, cells across, 2)."""
    display, survey, measurements = scene.display, scene.survey, scene.measurements
    prior, likelihood, ground = scene.mode == "prior", fit.model.likelihood, plane.ground
    (probes, *shape, _), flat = places.shape, places.reshape(-1, 2)
    x, second = plane.settings(flat, setting_of(scene)), display.second_map
    if second == "chance" and survey.threshold is None:
        scene = with_survey(scene, threshold=usual_threshold(scene))
    draws = fit.draw(x, Paths(range(2 if prior else int(second == "sample")), display.seed))
    titles = "One possible map" + f" of {measurements.y.label}" * prior, "Another possible map"
    layers = [MapLayer(title, draw, True) for title, draw in zip(titles, draws, strict=False)]

    def layers_of(found: Prediction) -> list[MapLayer]:
        estimate = map_layer("estimate", scene, likelihood, found)
        beside = [] if second == "sample" else [map_layer(second, scene, likelihood, found)]
        return [replace(estimate, title=estimate.title + draft), *beside]

    if not prior:
        layers = layers_of(prediction := fit.predict(x)) + layers
    if probes > 1:
        layers = [
            MapLayer(f"{e.title}, averaged in cells", e.values.reshape(probes, -1).mean(0), e.of_y)
            for e in layers
        ]
    # Only what the data support may set the colours of a survey.
    coverage = coverage_of(ground, fit) if ground else None
    supported = layers_of(coverage.within) if coverage else layers
    answers = answers_of(measurements, fit.model)
    coloured = not (prior or (coverage and scene.free_inputs > 2))  # whether the points count
    measured = measurements.y.values[measurements.used_as(Use.FITTED) & coloured]
    ys = np.concatenate([measured, *(each.values for each in supported if each.of_y)])
    if not prior and np.ptp(ys) <= _FLAT * np.abs(ys).max():
        ys = np.append(ys, prediction.interval(display.level))
    opacity = coverage.opacity(flat).reshape(shape) if coverage and survey.fade else None
    shown = np.ones(shape) if opacity is None else opacity
    if ground and ground.boundary:
        shown = shown * ground.boundary.contains(flat).reshape(shape)
    stepped = probes > 1 or any(plane.inputs[j].category for j in plane.pair)

    def surface(layer: MapLayer) -> Surface:
        values, chance = layer.values.reshape(shape), second == "chance" and not layer.of_y
        if layer.of_y and answers:  # Its one contour is where yes is as likely as no.
            line, _ = labelled_contours(values, [0.5] if np.ptp(values) > _FLAT else [], shown)
            return Surface(layer.title, values, 0, 1, line, True, answers=answers, opacity=opacity)
        low, high = (0.0, 1.0 if chance else supported[-1].values.max())
        if layer.of_y:
            low, high = _colour_range(survey.colour_low, survey.colour_high, ys)
        high = max(high, low + _FLAT * abs(low), low + 1e-80)
        ratios = (likelihood.transform == "log" or display.log_y) and likelihood.outcome != "binary"
        log = bool(layer.of_y and low > 0 and ratios)
        levels = [0.1, 0.5, 0.9] if chance else round_values(low, high, _CONTOURS, log=log)
        lines, labels = labelled_contours(values, [] if stepped else levels, shown)
        looks = log, (), labels, opacity, chance
        return Surface(layer.title, values, low, high, lines, layer.of_y, *looks)

    return tuple(map(surface, layers))


def _colour_range(low: float | None, high: float | None, ys: Array) -> tuple[float, float]:
    """If one typed end lies beyond all the values, the other keeps their range from it."""
    least, most = float(ys.min()), float(ys.max())
    if low is None:
        low = least if high is None or least < high else high - (most - least)
    return low, (most if most > low else low + most - least) if high is None else high


def _places(each: Input, within: Array) -> Array:
    """A possible value in each cell. The margin below 0 repeats the value at 0."""
    places = each.nearest(each.grid(within.shape[-1], within))
    return places.clip(0) if each.from_zero and each.ends[1] > 0 else places


def _is_fine(each: Input, j: int, fit: Fit) -> bool:
    cell = np.ptp(each.ends) / _CELLS
    return not each.category and bool(cell > CELL_DETAILS * detail_of(fit, j, each.log))
