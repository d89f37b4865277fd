"""One fit as arrays to draw: its mean, bands and samples over a view."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np

from gpdesk.arrays import Array
from gpdesk.gp.fit import Fit
from gpdesk.gp.kernels.paths import Paths
from gpdesk.gp.likelihoods.transforms import Transform
from gpdesk.gp.prediction import Prediction
from gpdesk.gp.sampling import thinned
from gpdesk.scene.frames.drivers import Course
from gpdesk.scene.frames.envelope import (
    MAX_PROBES,
    SMOOTH,
    Band,
    Grid,
    details_per_step,
    is_visible,
)
from gpdesk.scene.frames.groups import Group, Grouping
from gpdesk.scene.scene import Display
from gpdesk.scene.view import View

Role = Literal["main", "manual", "pin"]
_FEW_ROWS = 100  # up to this many rows, the grid includes their x, where the band is narrowest
_ROWS_DRAWN = 3000  # With drivers, the grid includes the rows if no more than these are in view.
_FINE = 3  # where the curve is not smooth, the grid is this much finer
_SHARED_WIDTH = 8000  # The groups' curves together have the steps of a plot this many pixels wide.
_SHARED_PLACES = 50_000  # and are computed at no more places than this, however fine their detail
_MAX_OUTLIERS = 4000  # no more are marked on the plot


@dataclass(frozen=True, eq=False)
class Motion:
    """Animates sample curves by two independent centred draws A and B on the modelled scale.

    A cos t + B sin t has their distribution for every t, so a moving curve is always a valid draw.
    """

    centre: Array
    first: Array
    second: Array
    transform: Transform

    def at(self, t: float) -> Array:
        modelled = self.centre + self.first * np.cos(t) + self.second * np.sin(t)
        return self.transform.inverse(modelled)


@dataclass(frozen=True, eq=False)
class Curve:
    """One fit along one input."""

    label: str
    role: Role
    x: Array
    prediction: Prediction
    function: Band | None
    observed: Band | None
    samples: Array  # (count, m)
    envelope: Band | None = None  # the curve's envelope, if it has finer detail than the grid
    sample_envelopes: tuple[Band, ...] = ()  # the envelope of each sample curve, likewise
    # This is the range of the fitted x. Beyond it, the curve extrapolates.
    extent: tuple[float, float] | None = None
    discounted: Array = field(default_factory=lambda: np.empty((0, 2)))  # the outliers in view
    motion: Motion | None = None
    with_mean: bool = True
    group: Group | None = None


def curve_of(
    label: str,
    role: Role,
    fit: Fit,
    display: Display,
    view: View,
    course: Course | None = None,
    steps: Array | None = None,
) -> Curve:
    """The curve along the only input or, given the `course` of several, along time.

    Given the `steps` of a series, it joins its values at those alone.
    """
    course, display = course and course.reached_by(fit.model), _suited(display, fit)
    grid = _grid_in_time(fit, view, course) if course else _grid(fit, display, view)
    grid = grid if steps is None or len(steps) < 2 or display.grid else Grid(steps)
    j, paths = course.input if course else 0, _paths(role, fit, display)
    x, sites = grid.x, fit.data.sites.x[:, j]
    places = course.at(grid.places) if course else grid.places[:, None]
    drawn = fit.draw(places, paths, fit.transform)
    order = sites.argsort() if j else None  # Sites are sorted by their first input.
    sites = sites if order is None else sites[order]
    # The probes may miss a spike at one row, so the fit at the data's own x is used too.
    seen = slice(*sites.searchsorted([x[0], x[-1]]))
    enough = 0 if grid.probes else np.inf if course else len(x) / 4
    crowded = not display.grid and len(sites[seen]) > enough
    own = seen if order is None else order[seen]
    at_sites = [(sites[seen], fit.at_sites.part(own))] if crowded else []
    curve = traced(grid, fit.predict(places), display, fit.transform.inverse(drawn), at_sites)
    if display.animate and len(drawn) and not curve.sample_envelopes:
        plain = grid.without_probes
        motion = _motion(fit, places[plain], paths, drawn[:, plain], curve.prediction)
        curve = replace(curve, motion=motion)
    extent = (float(sites[0]), float(sites[-1])) if len(sites) and display.mean else None
    curve = replace(curve, extent=extent, discounted=_outliers(fit, j, x[0], x[-1]))
    return replace(curve, label=label, role=role, with_mean=display.mean or role != "main")


def group_curves(
    label: str, role: Role, fit: Fit, display: Display, view: View, grouping: Grouping
) -> list[Curve]:
    """A curve for each group that is shown, unless all of its rows are left out of the fit."""
    data, j = fit.data, 1 - grouping.input
    codes = data.x[:, grouping.input]
    fitted = set(np.unique(codes).tolist())
    if not (groups := [group for group in grouping.shown if group.code in fitted or not fitted]):
        return []
    view = replace(view, width=min(view.width, _SHARED_WIDTH // len(groups)))
    grid = _grid(fit, display, view, j, _SHARED_PLACES // len(groups))
    places, count = grid.places, len(grid.places)
    x = np.repeat([[float(group.code)] * 2 for group in groups], count, axis=0)
    x[:, j] = np.tile(places, len(groups))
    parts = [(grid, slice(start, start + count)) for start in range(0, len(x), count)]
    if role != "main" and not grouping.apart and len(groups) > 1:
        display = replace(display, function_band=False, observed_band=False)
    curves = []
    for group, curve in zip(groups, sliced(label, role, fit, display, x, parts), strict=True):
        own = data.x[codes == group.code, j]
        extent = (float(own.min()), float(own.max())) if len(own) and display.mean else None
        outliers = _outliers(fit, j, places[0], places[-1], group.code)
        mean = display.mean or role != "main"
        curves.append(
            replace(curve, group=group, extent=extent, discounted=outliers, with_mean=mean)
        )
    return curves


def sliced(
    label: str, role: Role, fit: Fit, display: Display, x: Array, parts: list[tuple[Grid, slice]]
) -> list[Curve]:
    """Predict at all of `x` (m, d), and make a curve for each (grid, rows of `x`) in `parts`."""
    whole, samples = fit.predict(x), fit.draw(x, _paths(role, fit, display))
    display = _suited(display, fit)
    curves = (traced(grid, whole.part(part), display, samples[:, part]) for grid, part in parts)
    return [replace(curve, label=label, role=role) for curve in curves]


def traced(
    grid: Grid,
    prediction: Prediction,
    display: Display,
    samples: Array | None = None,
    more: Sequence[tuple[Array, Prediction]] = (),
) -> Curve:
    """Build a curve from a prediction and samples at the grid's places, and `more` at other x."""
    places, own = grid.places, prediction.part(grid.without_probes)
    samples = np.empty((0, len(places))) if samples is None else samples
    known = [(places, prediction), *more]
    envelope = grid.envelope((x, Band(each.estimate, each.estimate)) for x, each in known)
    fine = bool(grid.probes or more) and is_visible(envelope, own.estimate)

    def band(observed: bool) -> Band:
        if not fine:
            return Band(*own.interval(display.level, observed))
        return grid.envelope((x, Band(*p.interval(display.level, observed))) for x, p in known)

    function = band(observed=False) if display.function_band else None
    observed = band(observed=True) if display.observed_band else None
    lines = samples[:, grid.without_probes]
    envelopes = tuple(map(grid.envelope_of, samples if grid.probes else ()))
    envelopes = envelopes if any(map(is_visible, envelopes, lines)) else ()
    curve = Curve("", "main", grid.x, own, function, observed, lines)
    return replace(curve, envelope=envelope if fine else None, sample_envelopes=envelopes)


def _suited(display: Display, fit: Fit) -> Display:
    return replace(display, observed_band=False) if fit.is_yes_no else display


def _grid(fit: Fit, display: Display, view: View, j: int = 0, most: int = _SHARED_PLACES) -> Grid:
    """It is refined, and then given probes, only as far as `most` places allow."""
    if display.grid:
        return Grid(np.linspace(display.grid[0], display.grid[1], int(display.grid[2])))
    x = view.grid()
    details = details_per_step(fit, x, j)
    if details > SMOOTH and _FINE * len(x) <= most:
        x, details = view.grid(_FINE), details / _FINE
    if 0 < len(fit.data) <= _FEW_ROWS:
        x = np.union1d(x, fit.data.x[:, j].clip(x[0], x[-1]))
    return Grid(x, min(Grid.of(x, details).probes, max(most // len(x) - 1, 0)))


def _grid_in_time(fit: Fit, view: View, course: Course) -> Grid:
    """The drivers may jump at any row, so the grid holds every row in view, or else has probes."""
    x, times = view.grid(), course.times
    details = details_per_step(fit, x, course.input)
    rows = times[slice(*times.searchsorted([x[0], x[-1]]))]
    if len(rows) > _ROWS_DRAWN:
        x, probes = view.grid(_FINE), MAX_PROBES // 2
    elif len(rows) > len(x):
        x, probes = np.append(rows, x[[0, -1]]), 0
    else:
        probes = Grid.of(x, details / _FINE).probes
        x = np.append(rows, view.grid(_FINE if details > SMOOTH else 1))
    x = np.unique(x.clip(times[0], times[-1]))
    return Grid(x, probes) if len(x) > 1 else Grid(times[[0, -1]])


def _outliers(fit: Fit, j: int, low: float, high: float, group: int | None = None) -> Array:
    x, y = fit.data.x[fit.outliers], fit.data.y[fit.outliers]
    points = np.column_stack([x[:, j], y])[slice(None) if group is None else x[:, 1 - j] == group]
    points = points[(points[:, 0] >= low) & (points[:, 0] <= high)]
    return thinned(points, _MAX_OUTLIERS)


def _motion(fit: Fit, x: Array, paths: Paths, first: Array, prediction: Prediction) -> Motion:
    """Each sample curve moves about the mean of the mixture member that it was drawn from."""
    centre, second = prediction.centre, fit.draw(x, replace(paths, take=1), fit.transform)
    if fit.size > 1:
        centre = fit.draw(x, replace(paths, take=None), fit.transform)
    return Motion(centre, first - centre, second - centre, fit.transform)


def paths_of(fit: Fit, display: Display, count: int) -> Paths:
    return Paths(range(count), display.seed, 0.0 if fit.model.log_inputs else display.origin)


def _paths(role: Role, fit: Fit, display: Display) -> Paths:
    return paths_of(fit, display, display.samples if role == "main" else 0)
