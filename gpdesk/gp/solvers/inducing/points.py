"""Inducing points, chosen by randomly pivoted Cholesky (Chen, Epperly, Tropp and Webber)."""

from dataclasses import dataclass

import numpy as np

from gpdesk.arrays import Array, Indices
from gpdesk.gp.kernels.kernel import Kernel
from gpdesk.gp.sampling import subsample
from gpdesk.gp.solvers import linalg
from gpdesk.gp.solvers.base import Observations

# This share of the prior variance is always left to the noise. Less would be lost in rounding.
FLOOR = 1e-11
_CANDIDATES = 3  # for each point that may be chosen
_PROBES = 400  # sites that are never chosen, and so show how well the others are covered
_FIRST, _GROWTH = 32, 0.3  # the fewest points that a round adds, and their share of those before


@dataclass(frozen=True, eq=False)
class InducingPoints:
    """With features F(x) = L^-1 k(z, x), the kernel is F' F and a residual."""

    kernel: Kernel
    z: Array  # (m, d)
    factor: Array  # (m, m): L, where L L' = k(z, z)
    trace: float  # estimated: the sum over the sites of the residual's variance over the noise's

    def __len__(self) -> int:
        return len(self.z)

    def under(self, kernel: Kernel) -> "InducingPoints":
        """Those of the points that another kernel can tell apart. The trace is not updated."""
        if kernel == self.kernel:
            return self
        floor = FLOOR * kernel.variance(self.z).max()
        factor, kept = _pivoted(kernel.matrix(self.z, self.z), floor, len(self))
        return InducingPoints(kernel, self.z[kept], factor, self.trace)

    def features(self, x: Array, along: int | None = None) -> Array:
        """(len(x), m), of the function or of its slope."""
        return linalg.solve(self.factor, self.kernel.matrix(x, self.z, along))

    def suffice(self, slack: float) -> bool:
        """Whether the residual's variance is below `slack` times that of the features' fit.

        At a typical site, m weights that are fitted to n sites have m / n of the noise's variance.
        """
        return self.trace <= slack * len(self)


def chosen(
    kernel: Kernel,
    observations: Observations,
    unit: float,
    most: int,
    slack: float = 0.0,
    also: Indices | None = None,
) -> InducingPoints:
    """The fewest points that suffice, or else the `most`, from a sample of sites and `also` these.

    Each round draws candidates in proportion to their residual variance, and keeps those that
    differ most from one another.
    """
    rng, n = np.random.default_rng(0), len(observations.x)
    sites = rng.permutation(subsample(n, _CANDIDATES * most + _PROBES))
    probes = min(_PROBES, len(sites) // 4)
    sites = sites if also is None else np.append(sites, also)
    x, rest = observations.x[sites], kernel.variance(observations.x[sites])
    floor = FLOOR * rest.max()
    noise = unit * observations.variance[sites] + floor
    rows, pivots, trace = np.zeros((most, len(x))), np.arange(0), 0.0
    while (m := len(pivots)) < most:
        count = min(max(_FIRST, int(_GROWTH * m)), most - m)
        urgency = rest / noise / rng.exponential(size=len(x))
        drawn = probes + np.argsort(-urgency[probes:])[: 2 * count]
        among = kernel.matrix(x[drawn], x[drawn]) - rows[:m, drawn].T @ rows[:m, drawn]
        if not among.diagonal().max() > floor:
            break
        corner, kept = _pivoted(among, floor, count)
        new = drawn[kept]
        residual = kernel.matrix(x, x[new]) - rows[:m].T @ rows[:m, new]
        added = linalg.solve(corner, residual)
        rows[m : m + len(new)], pivots = added.T, np.append(pivots, new)
        rest = np.maximum(rest - np.einsum("ij,ij->i", added, added), 0)
        trace = n * float(np.mean(np.maximum(rest[:probes] - floor, 0) / noise[:probes]))
        if trace <= slack * len(pivots):
            break
    factor = np.tril(np.ascontiguousarray(rows[: len(pivots), pivots].T))
    return InducingPoints(kernel, x[pivots], factor, trace)


def _pivoted(matrix: Array, floor: float, most: int) -> tuple[Array, Indices]:
    """The Cholesky factor of those rows that add more variance than `floor`, and the rows."""
    from scipy.linalg.lapack import dpstrf

    factor, order, rank, _ = dpstrf(matrix, tol=floor, lower=1)
    count = min(rank, most)
    return np.array(factor[:count, :count], order="C"), order[:count].astype(np.intp) - 1
