"""Finds the available setting with the highest acquisition.

Candidates from all over the region, and from around the best runs, are scored. The best few that
lie apart are then improved by random steps, which also work on grids and categories.
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from gpdesk.analysis.checks.finding import LEAST_ROWS
from gpdesk.analysis.planning.acquisitions import Acquisition
from gpdesk.analysis.planning.axes import Choices, NumberAxis
from gpdesk.analysis.planning.region import LISTED, Region
from gpdesk.arrays import Array, Mask
from gpdesk.gp.fit import Fit
from gpdesk.gp.sampling import thinned

_SAMPLED = 1024  # the number of candidates that are taken from a larger region
_APART = 0.005  # runs closer than this share of the range count as the same setting
_FAINT_NOISE = 0.02  # with noise below this share of y's spread, repeats are pointless
_NEARBY = 256  # candidates around the best measured settings
_STARTS, _TRIES = 4, 24  # local searches, and the steps that each tries in a round
_ROUNDS, _FIRST_STEP, _LAST_STEP = 12, 0.2, 0.004  # the typical step, as a share of the range
_CLOSE = 0.05  # the typical distance of a candidate from its incumbent, as a share of the range
_SEPARATION = 0.15  # starts closer than this share of the range would reach the same optimum


class Candidates:
    """The open settings: those not yet planned and, unless there is noise, not yet measured."""

    def __init__(
        self, region: Region, tried: Array, failed: Array, runs: int, *, repeats: bool
    ) -> None:
        """`runs` is the number of pending runs plus the number to be suggested."""
        self.region, self._repeats, self._failed = region, repeats, failed
        self._measured = np.unique(_keys(region.achieved(tried)))
        self._apart = min(_APART, 0.25 / runs)  # A large batch must still fit in the range.
        # A region that may be nearly used up is listed too, so that what remains is found.
        listed = region.is_listed or region.size <= LISTED + 2 * (len(self._measured) + runs)
        x = region.every if listed else region.spread(_SAMPLED + 8 * runs)
        self._settings = x[np.sort(np.unique(_keys(x), return_index=True)[1])]

    def shortlist(self, acquisition: Callable[[], Acquisition], planned: Array, runs: int) -> None:
        """Of a long list, keep the most promising settings, and some from all over."""
        if self.region.is_listed and len(self._settings) > (most := LISTED + 4 * runs):
            x = self._settings[self.open(self._settings, planned)]
            if len(x) > most:
                order = np.argsort(-acquisition()(x, np.zeros(len(x), bool)), kind="stable")
                x = x[np.union1d(order[: most // 2], thinned(order, most // 2))]
            self._settings = x

    def candidates(self, planned: Array) -> Array:
        x = self._settings[self.open(self._settings, planned)]
        return x if self.region.is_listed else thinned(x, _SAMPLED)

    def measured(self, x: Array) -> Mask:
        if not len(self._measured):
            return np.zeros(len(x), bool)
        keys = _keys(x)
        nearest = self._measured.take(self._measured.searchsorted(keys), mode="clip")
        return np.asarray(nearest == keys)

    def open(self, x: Array, planned: Array) -> Mask:
        new = self._repeats | ~self.measured(x)
        return self.apart(x, np.vstack([self._failed, planned])) & new & self.region.allows(x)

    def apart(self, x: Array, planned: Array) -> Mask:
        if self.region.candidates is not None:
            return ~np.isin(_keys(x), _keys(planned + 0.0))
        same = np.ones((len(x), len(planned)), bool)
        for axis, a, b in zip(self.region.axes, x.T, planned.T, strict=True):
            if isinstance(axis, NumberAxis) and axis.size == np.inf:
                same &= axis.gaps(a, b) < self._apart
            else:
                same &= (a[:, None] == axis.nearest(b)) & axis.achieves(b)
        return np.asarray(~same.any(axis=1))


def is_noisy(fit: Fit) -> bool:
    """Whether repeats are useful. Noise learned from a few unrepeated rows does not count."""
    data, noise = fit.modelled, fit.model.noise
    # A repeat falls in a new batch, and what is counted always scatters.
    if fit.model.kernel.batch_inputs or fit.model.likelihood.counted:
        return True
    known = noise.held or len(data) >= LEAST_ROWS or len(data.sites) < len(data)
    return bool(np.hypot(known * noise.number, data.typical_error) > _FAINT_NOISE * data.spread)


def _keys(x: Array) -> NDArray[np.void]:
    """Each row as one value that can be sorted."""
    return np.ascontiguousarray(x).view(np.dtype((np.void, x.itemsize * x.shape[1])))[:, 0]


def search(
    acquisition: Acquisition, available: Candidates, planned: Array, centres: Array, most: int = 1
) -> Array:
    """The best open setting, or up to `most` that lie well apart: (runs, d). It may find none.

    `centres` are measured settings whose surroundings deserve a closer look.
    """

    def score(x: Array) -> Array:
        return np.where(available.open(x, planned), acquisition(x, available.measured(x)), -np.inf)

    region, rng = available.region, np.random.default_rng(len(planned))
    if not len(x := available.candidates(planned)):
        return x
    separation = min(_SEPARATION * (1 + (most > 1)), 0.5 / most ** (1 / x.shape[1]))
    if region.is_listed:
        return _separate(region, x, score(x), most, separation)[0]
    if region.zoom > 1:  # Each centre is on its own narrow peak, which needs only one run.
        centres = centres[available.apart(centres, planned)][:_STARTS]
    if len(centres):
        centres = centres.repeat(max(1, _NEARBY // max(len(centres), _STARTS)), axis=0)
        x = np.vstack([x, around(region, centres, _CLOSE / region.zoom, rng)])
    x, scores = _separate(region, x, score(x), max(_STARTS, most), separation)
    radii = np.geomspace(_FIRST_STEP, _LAST_STEP, _ROUNDS) / region.zoom
    # Several runs at a time are only nudged, or they would all climb to the same place.
    for radius in radii if most == 1 else [separation / 4 / region.zoom] * 2:
        tries = around(region, x.repeat(_TRIES, axis=0), radius, rng)
        reached = score(tries)
        best = reached.reshape(-1, _TRIES).argmax(axis=1) + _TRIES * np.arange(len(x))
        x = np.where((reached[best] > scores)[:, None], tries[best], x)
        scores = np.maximum(reached[best], scores)
    return _separate(region, x, scores, most, separation / 2)[0]


def _separate(
    region: Region, x: Array, scores: Array, count: int, separation: float
) -> tuple[Array, Array]:
    """The best settings that lie apart, and their scores."""
    chosen: list[int] = []
    left = scores.copy()
    while not chosen or (len(chosen) < count and left.max() > -np.inf):
        chosen.append(int(left.argmax()))
        left[region.distances(x, x[chosen[-1:]])[:, 0] < separation] = -np.inf
    return x[chosen], scores[chosen]


def around(region: Region, x: Array, radius: float, rng: np.random.Generator) -> Array:
    """Takes a random step from each x, of log-normal length, along some of the inputs."""
    draws = rng.random(x.shape)
    moved = draws <= np.maximum(draws.min(axis=1), rng.random(len(x)))[:, None]
    grain = np.array([0.5 / axis.size for axis in region.axes])
    lengths = np.maximum(radius * np.exp(rng.standard_normal((len(x), 1))), grain)
    positions = region.positions(x)
    stepped = positions + lengths * rng.standard_normal(x.shape)
    categorical = [isinstance(axis, Choices) for axis in region.axes]
    stepped = np.where(categorical, rng.random(x.shape), stepped)
    return region.at(np.where(moved, stepped, positions))
