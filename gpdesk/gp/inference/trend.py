"""The mean function: nothing, a constant or a plane, with uncertain coefficients."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from gpdesk.arrays import Array
from gpdesk.gp.data import Data
from gpdesk.gp.model import Mean
from gpdesk.gp.parallel import by_blocks
from gpdesk.gp.sampling import thinned

# This is the coefficients' prior sd, in standard deviations of y. It is wide, so the data decide.
_WIDTH = 10.0
_ROWS = 200_000  # These give the centre its slopes. All rows then correct them.


@dataclass(frozen=True, eq=False)
class Trend:
    """m(x) = centre(x) + basis(x) @ b with b ~ N(0, I). The centre is the least-squares fit."""

    origin: Array
    span: Array
    width: float
    coefficients: Array  # none for a zero mean, one for a constant, 1 + d for a plane
    extra: Callable[[Array], Array] | None = None  # further basis functions, which have no slope

    @classmethod
    def of(cls, mean: Mean, data: Data) -> "Trend":
        width = _WIDTH * data.spread
        if data.events is not None and len(data) and not np.ptp(data.y):
            # Rows that all say no bound a chance from one side only, and a wide prior would put it
            # next to 0. On the probit scale this width is an even prior for the chance.
            width = 1.0
        span = np.where(data.categorical, np.inf, data.span)  # a category has no slope
        if mean == "zero" or not len(data):
            return cls(data.centre, span, width, np.zeros(0))
        origin, level = data.x.mean(axis=0), data.y.mean()
        coefficients = [level]
        if mean == "linear":
            x, y = (thinned(each, _ROWS) for each in (data.x, data.y))
            arms = (x - x.mean(axis=0)) / span
            arms[:, np.ptp(x, axis=0) == 0] = 0
            coefficients += list(np.linalg.lstsq(arms, y - y.mean(), rcond=1e-9)[0])
        return cls(origin, span, width, np.array(coefficients))

    def certain(self) -> "Trend":
        return replace(self, width=0.0)

    def centre(self, x: Array, along: int | None = None) -> Array:
        """The least-squares trend at x. Here and below, `along` gives the slope by that input."""
        if len(self.coefficients) < 2:
            return np.broadcast_to(self.coefficients.sum() * (along is None), len(x))
        return by_blocks(lambda r: [self._design(x[r], along) @ self.coefficients], len(x))[0]

    def basis(self, x: Array, along: int | None = None) -> Array:
        design = self._design(x, along)
        return (np.hstack([design, self.extra(x)]) if self.extra else design) * self.width

    def _design(self, x: Array, along: int | None) -> Array:
        design = np.full((len(x), len(self.coefficients)), float(along is None))
        if design.shape[1] > 1:
            arms = x - self.origin if along is None else np.arange(x.shape[1]) == along
            design[:, 1:] = arms / self.span
        return design


def covariance_root(gram: Array) -> Array:
    """R with R R' = (I + gram)^-1, the covariance of the coefficients, from their basis's gram.

    With fewer rows than coefficients, rounding can make I + gram singular, so it is not solved.
    """
    spectrum, axes = np.linalg.eigh(gram)
    return np.asarray(axes / np.sqrt(1 + np.maximum(spectrum, 0)))
