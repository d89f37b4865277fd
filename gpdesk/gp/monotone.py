"""Curves that only rise or only fall.

A sample curve, or one quantile as a function of x, is worked out at fixed knots and replaced by the
nearest monotone curve (isotonic regression; compare Lin & Dunson, 2014). Each knot is weighted by
its precision, so the data hold the curve, and the band between them narrows. The projection keeps
curves in order, so quantiles stay quantiles. Beyond the data, a curve stops where it would turn.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from gpdesk.arrays import Array, Indices
from gpdesk.gp.data import Data
from gpdesk.gp.model import Model
from gpdesk.gp.prediction import Prediction
from gpdesk.gp.sampling import thinned

_EVEN, _AT_SITES, _BEYOND = 250, 150, 50  # knots; the last are on either side of the data
_PRIOR_REACH = 3.0  # Without data, the knots reach this many lengths to either side of 0.


@dataclass(frozen=True, eq=False)
class Knots:
    """The knots of each group that some x lie in, and where the x lie among them."""

    points: Array  # (groups * knots, d)
    sign: int
    count: int  # for each group
    inside: slice  # the knots within the range of the data
    before: Indices  # for each x, the point to its left
    share: Array  # how far it lies towards the next

    @classmethod
    def around(cls, x: Array, model: Model, data: Data) -> "Knots":
        j = data.along
        knots, ends = _along(j, model, data)
        groups, group = np.unique(x * data.categorical, axis=0, return_inverse=True)
        points = np.repeat(groups, len(knots), axis=0)
        points[:, j] = np.tile(knots, len(groups))
        place = np.interp(x[:, j], knots, np.arange(len(knots)))
        before = np.minimum(place.astype(np.intp), len(knots) - 2)
        inside = slice(knots.searchsorted(ends[0]), knots.searchsorted(ends[1], "right"))
        sign = 1 if model.direction == "rising" else -1
        return cls(
            points, sign, len(knots), inside, group.ravel() * len(knots) + before, place - before
        )

    def projected(self, curves: Array, free: Prediction) -> Array:
        """Curves (..., points) made monotone, at the x. `free` is the prediction at the points."""
        from scipy.optimize import isotonic_regression

        spreads = free.spread.reshape(-1, self.count)[:, self.inside]
        weights = (spreads / (spreads.max(initial=0) or 1) + 1e-6) ** -2.0
        first, last = self.inside.start, self.inside.stop - 1
        rising = self.sign * curves.reshape(*curves.shape[:-1], len(weights), self.count)
        for at in np.ndindex(rising.shape[:-1]):
            own = rising[at][self.inside]
            # Rounding could otherwise pass a natural limit.
            own[:] = isotonic_regression(own, weights=weights[at[-1]]).x.clip(own.min(), own.max())
        # The running maximum also removes the rounding errors of the regression.
        rising[..., first:] = np.maximum.accumulate(rising[..., first:], axis=-1)
        rising[..., last::-1] = np.minimum.accumulate(rising[..., last::-1], axis=-1)
        rising = rising.reshape(curves.shape)
        left, right = rising[..., self.before], rising[..., self.before + 1]
        return np.asarray(self.sign * np.minimum(left + self.share * (right - left), right))


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class MonotonePrediction(Prediction):
    """Its quantiles and mean are projected. Its members are moved to match, for all else."""

    knots: Knots
    free: Prediction  # at the knots' points

    @classmethod
    def of(cls, own: Prediction, knots: Knots, free: Prediction) -> "MonotonePrediction":
        wanted = np.array([knots.projected(free.at_probit(z), free) for z in (-1, 0, 1)])
        fields = vars(own.matching(wanted))
        return cls(
            **{name: fields[name] for name in Prediction.__match_args__}, knots=knots, free=free
        )

    @property
    def as_mixture(self) -> Prediction:
        return Prediction(*(getattr(self, name) for name in Prediction.__match_args__))

    @cached_property
    def mean(self) -> Array:
        return self.knots.projected(self.free.mean, self.free)

    @cached_property
    def estimate(self) -> Array:
        return self.knots.projected(self.free.estimate, self.free)

    def at_probit(self, z: float, observed: bool = False) -> Array:
        return self.knots.projected(self.free.at_probit(z, observed), self.free)

    def part(self, rows: slice | Indices) -> Prediction:
        knots = replace(self.knots, before=self.knots.before[rows], share=self.knots.share[rows])
        return Prediction.part(replace(self, knots=knots), rows)


def _along(j: int, model: Model, data: Data) -> tuple[Array, Array]:
    """Knots that are even as x is modelled, and the two that end the range of the data."""
    sites = np.unique(model.placed(data.x)[:, j])
    reach = _PRIOR_REACH * min(model.kernel.detail_along(j), 1e6 if len(sites) < 2 else 0)
    low, high = (sites[0], sites[-1]) if len(sites) else (0.0, 0.0)
    low, high = low - reach, high + reach
    beyond = (high - low) * np.geomspace(1 / _EVEN, 100, _BEYOND)
    along = [low, high], np.linspace(low, high, _EVEN), thinned(sites, _AT_SITES)
    placed = np.concatenate([*along, low - beyond, high + beyond])
    knots = model.unplaced(np.repeat(placed[:, None], data.dimensions, axis=1))[:, j]
    return np.unique(knots), knots[:2]
