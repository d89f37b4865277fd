"""Maps over two inputs, with the others held at the setting."""

from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np

from gpdesk.analysis.blends import Blend, balanced, blend_of
from gpdesk.arrays import Array, Indices
from gpdesk.gp.fit import Fit
from gpdesk.gp.kernels.paths import Paths
from gpdesk.gp.likelihoods.likelihood import Likelihood
from gpdesk.gp.prediction import Prediction
from gpdesk.gp.sampling import thinned
from gpdesk.scene.frames.cloud import sides_of
from gpdesk.scene.frames.envelope import CELL_DETAILS, detail_of, scattered
from gpdesk.scene.frames.ticks import round_values
from gpdesk.scene.frames.triangle import CORNERS, Triangle
from gpdesk.scene.inputs import Input, inputs_of, reachable, setting_of
from gpdesk.scene.scene import Scene, answers_of
from gpdesk.scene.view import View, styled
from gpdesk.table.table import Column, Use

_CELLS, _COARSE_CELLS = 72, 32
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

    @classmethod
    def of(cls, scene: Scene) -> "Plane":
        pair = pair_of(scene)
        both = blend_of(scene.blends, *pair)
        triangle = Triangle.of(scene, both) if both and len(both.inputs) == 3 else None
        blends = tuple(blend for blend in scene.blends if {*pair} & {*blend.inputs})
        return cls(pair, inputs_of(scene), blends, triangle)

    @property
    def shown(self) -> tuple[int, ...]:
        """The inputs that have an axis."""
        return self.triangle.blend.inputs if self.triangle else self.pair

    @property
    def moving(self) -> set[int]:
        return {*self.pair, *(j for blend in self.blends for j in blend.inputs)}

    @property
    def outline(self) -> Array | None:
        """A polygon around the places that are possible blends, or None if all places are."""
        if self.triangle or not self.blends:
            return CORNERS if self.triangle else None
        if both := blend_of(self.blends, *self.pair):
            across = np.linspace(0, both.total, _EDGE_STEPS)
            return np.vstack([[0, 0], np.column_stack([across, both.total - across])])
        own = (blend_of(self.blends, j) for j in self.pair)
        across, up = (np.array([0, blend.total] if blend else [-1e90, 1e90]) for blend in own)
        return np.column_stack([across[[0, 1, 1, 0]], up[[0, 0, 1, 1]]])

    def places(self, x: Array) -> Array:
        return self.triangle.places(x) if self.triangle else x[:, self.pair]

    def settings(self, places: Array, setting: Array) -> Array:
        """For places (m, 2). One that lies beyond the `outline` gets a blend on its edge."""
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
    view: View
    surfaces: tuple[Surface, ...]
    rows: Indices
    points: Array  # (rows, 3): across, up, and y, which is NaN for a pending run
    fitted: np.ndarray  # whether each point is fitted
    setting: Array  # the value at which each input is held
    sides: Array | None = None  # as in `Markers`
    answers: tuple[str, ...] = ()
    complete: bool = True  # whether no input is held


def pair_of(scene: Scene) -> tuple[int, int]:
    """The two components of a mixture of two would span only a line, so they are no pair."""
    chosen, count = scene.display.pair, len(scene.measurements.roles.x)
    usable = len(set(chosen)) == len(chosen) == 2 and all(0 <= j < count for j in chosen)
    pairs = [(chosen[0], chosen[1])] if usable else []
    lines = [{*blend.inputs} for blend in scene.blends]
    return next((p for p in (*pairs, *combinations(range(count), 2)) if {*p} not in lines), (0, 1))


def maps(scene: Scene, label: str, fit: Fit, *, coarse: bool = False) -> Maps:
    """Map the mean beside its sd or a sample. The prior's mean is flat, so it gets two samples."""
    plane, setting, display = Plane.of(scene), setting_of(scene), scene.display
    i, j = plane.pair
    across, up = plane.inputs[i], plane.inputs[j]
    view = View(*across.ends, *up.ends, log_x=across.log, log_y=up.log)
    view = styled(view, *(scene.figure.axis(each.column.name) for each in (across, up)))
    across = replace(across, window=(view.left, view.right))
    up = replace(up, window=(view.bottom, view.top))
    fine = [_is_fine(across, fit, i), _is_fine(up, fit, j)]
    if plane.triangle:
        view, fine = View(0, 1, 0, 1), [any(fine)] * 2
        across, up = (replace(each, log=False, window=(0, 1)) for each in (across, up))
    probes = _PROBES if any(fine) else 1
    cells = _COARSE_CELLS if coarse and not (across.category or up.category) else _CELLS
    shares = scattered(2 * probes, cells**2).reshape(2, probes, cells, cells)
    shares[np.logical_not(fine)] = 0.5
    places = np.stack([_places(across, shares[0]), _places(up, shares[1]).mT], axis=-1)
    x = plane.settings(places.reshape(-1, 2), setting)
    measurements, name = scene.measurements, scene.measurements.y.label
    prior, chance = scene.mode == "prior", fit.model.likelihood.outcome == "binary"
    answers = answers_of(measurements, fit.model)
    count = 2 if prior else int(display.second_map == "sample")
    transform = fit.model.likelihood.transform
    draws = fit.draw(x, Paths(range(count), display.seed))
    samples = "One possible map" + f" of {name}" * prior, "Another possible map"
    layers = [(title, draw, True) for title, draw in zip(samples, draws, strict=False)]
    if not prior:
        prediction, draft = fit.predict(x), " (draft)" * ("draft" in label)
        second = layers or [_uncertainty(measurements.y, fit.model.likelihood, prediction)]
        if fit.model.likelihood.counted and not measurements.labels:
            name = f"{'chance' if chance else 'rate'} of {name}"
        layers = [(f"Predicted {name}{draft}", prediction.median, True), *second]
    if probes > 1:
        layers = [
            (f"{title}, averaged in cells", values.reshape(probes, -1).mean(axis=0), of_y)
            for title, values, of_y in layers
        ]

    table = measurements.table
    rows = thinned(np.flatnonzero(measurements.complete), _MAX_POINTS)
    rows = np.union1d(rows, np.flatnonzero(measurements.pending))
    points = np.column_stack([plane.places(measurements.places(rows)), measurements.y.values[rows]])
    fitted = (table.uses.array[rows] == Use.FITTED) & (not prior or bool(answers))
    ys = np.concatenate([points[fitted, 2], *(v for _, v, of_y in layers if of_y)])
    if not prior and np.ptp(ys) <= _FLAT * np.abs(ys).max():
        ys = np.append(ys, prediction.interval(display.level))
    surfaces = []
    for title, flat, of_y in layers:
        low, high = (ys.min(), ys.max()) if of_y else (0.0, flat.max())
        high = max(high, low + _FLAT * abs(low), low + 1e-80)
        values = flat.reshape(cells, cells)
        if of_y and answers:  # Its one contour is the boundary, where yes is as likely as no.
            boundary = contours(values, [0.5] if np.ptp(values) > _FLAT else [])
            surfaces.append(Surface(title, values, 0, 1, boundary, of_y, answers=answers))
            continue
        log = bool(of_y and low > 0 and (transform == "log" or display.log_y) and not chance)
        stepped = across.category or up.category or probes > 1
        lines = contours(values, [] if stepped else round_values(low, high, _CONTOURS, log=log))
        surfaces.append(Surface(title, values, low, high, lines, of_y, log))
    marked = rows, points, fitted, setting, sides_of(measurements, rows), answers
    return Maps(plane, (across, up), view, tuple(surfaces), *marked, scene.free_inputs == 2)


def _places(each: Input, within: Array) -> Array:
    """A possible value in each cell. The margin below 0 repeats the value at 0."""
    places = each.nearest(each.grid(within.shape[-1], within))
    return places.clip(0) if each.from_zero and each.ends[1] > 0 else places


def _uncertainty(y: Column, likelihood: Likelihood, found: Prediction) -> tuple[str, Array, bool]:
    """The function's sd in the units of y, to first order. That of a logarithm is relative."""
    spread = found.spread
    if likelihood.transform == "log":
        return "Uncertainty (± % of the value)", 100 * spread, False
    if (scale := likelihood.scale).closed:  # A first order would pass the limits.
        spread = (scale.inverse(found.centre + spread) - scale.inverse(found.centre - spread)) / 2
    else:
        spread = spread * scale.stretch(found.median)
    return f"Uncertainty (± {y.unit})" if y.unit else "Uncertainty (±)", spread, False


def _is_fine(each: Input, fit: Fit, j: int) -> bool:
    cell = np.ptp(each.ends) / _CELLS
    return not each.category and bool(cell > CELL_DETAILS * detail_of(fit, j, each.log))


def contours(values: Array, levels: list[float]) -> Array:
    """Marching triangles: each cell is cut in two, and a level crosses two edges of a triangle."""
    up, across = np.indices(values.shape)
    nodes = np.stack([(across + 0.5) / values.shape[1], (up + 0.5) / len(values), values], axis=-1)
    a, b, c, d = nodes[:-1, :-1], nodes[:-1, 1:], nodes[1:, :-1], nodes[1:, 1:]
    corners = np.stack([np.stack(t, axis=2) for t in ((a, b, d), (a, c, d))]).reshape(-1, 3, 3)
    following = np.roll(corners, 1, axis=1)
    segments = [np.empty((0, 2, 2))]
    for level in levels:
        crossed = (corners[..., 2] > level) != (following[..., 2] > level)
        start, end = corners[crossed], following[crossed]
        share = (level - start[:, 2:]) / (end[:, 2:] - start[:, 2:])
        segments.append((start + share * (end - start))[:, :2].reshape(-1, 2, 2))
    return np.concatenate(segments)
