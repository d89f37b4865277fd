"""The textbook solver, by a Cholesky factor of the whole covariance. Tests compare others to it."""

from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from contextvars import ContextVar
from functools import cache, cached_property

import numpy as np

from gpdesk.arrays import Array, slices
from gpdesk.cancel import checkpoint
from gpdesk.errors import NumericalError
from gpdesk.gp.kernels.kernel import PANEL, Kernel
from gpdesk.gp.kernels.pairs import Pairs
from gpdesk.gp.parallel import lone_blas
from gpdesk.gp.solvers import base, derivatives, linalg, tiles
from gpdesk.gp.solvers.base import Cost, Gradient, Observations, Smoothed, Solver

_LEAST_ROWS = 24  # in a strip of the covariance, which has to scale all earlier sites
_QUERIES = 2_000_000  # covariances with new points that are held at a time
# Some sites, and for each strip of their covariance the correlations of the held terms.
_KEPT = ContextVar[tuple[Array | None, dict[int, dict[Hashable, Array]]]](
    "kept", default=(None, {})
)
_FILLED = ContextVar[list[Array] | None]("filled", default=None)


@contextmanager
def keeping_correlations(sites: Array) -> Iterator[None]:
    """Meanwhile, a term whose lengths are held is evaluated only once on these sites."""
    token = _KEPT.set((sites, {}))
    try:
        yield
    finally:
        _KEPT.reset(token)


@contextmanager
def keeping_covariance() -> Iterator[None]:
    """Meanwhile, the kernel and the sites must not change, and their matrix is filled only once."""
    token = _FILLED.set([])
    try:
        yield
    finally:
        _FILLED.reset(token)


class Dense(Solver):
    name, takes_categories, takes_subjects = "dense", True, True

    def __init__(self, kernel: Kernel, observations: Observations, unit: float) -> None:
        super().__init__(kernel, observations, unit)
        self._factor, self.jitter = factorise(self._fill, unit * observations.variance)
        self.log_determinant = 2 * float(np.log(self._factor.diagonal()).sum())
        self._whitened = linalg.solve(self._factor, observations.columns.T.copy())
        self.gram = self._whitened @ self._whitened.T

    @classmethod
    def cost(cls, kernel: Kernel, observations: Observations, unit: float) -> Cost:
        n = len(observations.x)
        seconds = 2e-4 + 1.5e-9 * len(kernel.hyperparameters) * n**2 + 1.3e-11 * n**3
        return Cost(seconds, cls.memory(n))

    @staticmethod
    def memory(sites: int) -> float:
        return 16.0 * sites**2  # the factor and the inverse

    def predict(self, x: Array, along: int | None = None) -> Smoothed:
        problem = self.kernel, self.observations.x
        if along is None and tiles.suits(*problem, x):
            return tiles.Tiles(*problem, self.whitened, self._whitened, self._in_full).predict(x)
        return self._in_full(x, along)

    def _in_full(self, x: Array, along: int | None = None) -> Smoothed:
        means, variance = np.empty((len(x), len(self.gram))), self.kernel.variance(x, along)
        for rows, cross in self._cross(x, along):
            whitened = linalg.solve(self._factor, cross)
            means[rows] = whitened @ self._whitened.T
            variance[rows] -= np.einsum("ij,ij->i", whitened, whitened)
        return Smoothed(means, variance)

    def smooth(self, columns: Array, x: Array) -> Array:
        weights = self._unwhiten(linalg.solve(self._factor, columns.T.copy()))
        means = np.empty((len(x), columns.shape[1]))
        for rows, cross in self._cross(x):
            means[rows] = cross @ weights
        return means

    def whitened(self, rows: Array) -> Array:
        """L^-1 times each row (m, n), where C = L L'."""
        return linalg.solve(self._factor, np.array(rows, order="C"))

    def solved(self) -> Array:
        return self._unwhiten(self._whitened.copy())

    def inverse_diagonal(self) -> Array:
        return self._diagonal

    def gradient(self, mix: Array, noise_change: Array | None) -> Gradient:
        """Element j is trace((A A' - C^-1) dC_j) / 2 with A = C^-1 columns mix, panel by panel.

        The same pass gathers u_j = dC_j a, for the first column a of A. Then u' C^-1 u / 2 is
        the average of the observed and the expected information, at no cubic cost.
        """
        learned = sum(self.kernel.learned)
        inverse, mixed = self._inverse(), self.solved() @ mix
        alpha = mixed[:, 0].copy()
        count = learned + (noise_change is not None)
        vector, u = np.zeros(count), np.zeros((count, len(alpha)))
        for start, stop, pairs in self._panels():
            weights = mixed[start:stop] @ mixed[:stop].T - inverse[start:stop, :stop]
            weights[:, start:] *= _half_triangle(stop - start)
            own = derivatives.contracted(
                self.kernel, pairs, weights, alpha[start:stop], alpha[:stop]
            )
            vector[:learned] += own.total
            u[:learned, start:stop] += own.rows
            u[:learned, :start] += own.columns[:, :start]
        by_diagonal = ((mixed**2).sum(axis=1) - inverse.diagonal()) / 2
        if self.jitter:  # The jitter is a share of the largest variance, so it changes too.
            x = self.observations.x
            widest = x[[self.kernel.variance(x).argmax()]]
            growth = derivatives.of_variance(self.kernel, widest)[:, 0]
            by_jitter = by_diagonal.sum() * self.jitter
            vector[: len(growth)] += by_jitter * growth / self.kernel.variance(widest)
        if noise_change is not None:
            vector[-1] = by_diagonal @ noise_change
            u[-1] = noise_change * alpha
        linalg.solve(self._factor, u)
        return Gradient(vector, u @ u.T / 2)

    def _fill(self, matrix: Array) -> None:
        if kept := _FILLED.get():
            matrix[:] = kept[0]
            return
        for start, stop, pairs in self._panels():
            matrix[start:stop, :stop] = self.kernel.covariance(pairs)
        if kept is not None:
            kept.append(matrix.copy())

    def _inverse(self) -> Array:
        checkpoint()
        inverse = self._factor.copy()
        linalg.invert(inverse)
        self._diagonal = inverse.diagonal().copy()
        return inverse

    @cached_property
    def _diagonal(self) -> Array:
        checkpoint()
        root = np.tril(self._factor)
        linalg.invert_triangle(root)
        return np.asarray(np.einsum("ij,ij->j", root, root))

    def _unwhiten(self, rows: Array) -> Array:
        return linalg.solve(self._factor, rows, transposed=True).T

    def _panels(self) -> Iterator[tuple[int, int, Pairs]]:
        """The lower triangle as strips of rows, each reaching as far as its diagonal block."""
        x, start = self.observations.x, 0
        owner, kept = _KEPT.get()
        # NumPy and SciPy each have a BLAS, and NumPy's threads would slow SciPy's LAPACK.
        with lone_blas() if len(x) ** 2 > PANEL else nullcontext():
            while start < len(x):
                checkpoint()
                stop = min(
                    len(x), max(start + _LEAST_ROWS, int(start / 2 + (start**2 / 4 + PANEL) ** 0.5))
                )
                pairs = Pairs.across(x[start:stop], x[:stop])
                if (subjects := self.observations.subjects) is not None:
                    pairs.of_subjects(subjects[start:stop], subjects[:stop])
                pairs.correlations = kept.setdefault(start, {}) if x is owner else {}
                yield start, stop, pairs
                start = stop

    def _cross(self, x: Array, along: int | None = None) -> Iterator[tuple[slice, Array]]:
        """k(x, X), in blocks of rows."""
        sites = self.observations.x
        block = 1 + _QUERIES // max(len(sites), 1)
        for rows in slices(len(x), block):
            yield rows, self.kernel.matrix(x[rows], sites, along)


@np.errstate(over="ignore", invalid="ignore")  # such a matrix is refused below
def factorise(fill: Callable[[Array], object], noise: Array) -> tuple[Array, float]:
    """The Cholesky factor of K + diag(noise), and the least jitter that it needed.

    `fill` writes K's lower triangle. It is called for each attempt, so that no copy is kept.
    """
    matrix = np.zeros((len(noise), len(noise)))
    diagonal = matrix.reshape(-1)[:: len(noise) + 1]
    for jitter in base.JITTERS:
        fill(matrix)
        size = diagonal.max(initial=0)
        diagonal += noise + jitter * size
        with suppress(np.linalg.LinAlgError):
            linalg.cholesky(matrix)
            if diagonal.min(initial=np.inf) ** 2 > base.LEAST_PIVOT * size:
                return matrix, float(jitter * size)
    raise NumericalError(base.TOO_EXTREME)


def rounding(variances: Array) -> Array:
    """The jitter that covers the rounding in a matrix with this diagonal, on the last axis."""
    largest = variances.max(axis=-1, keepdims=True, initial=1e-280)
    return np.asarray(base.LEAST_PIVOT * variances.shape[-1] * largest)


def log_densities(covariances: Array, noises: Array, y: Array) -> Array:
    """The log density of y (n,) under each small covariance (k, n, n), up to a constant."""
    n, rows = len(y), np.arange(len(y))
    bordered = np.full((len(covariances), n + 1, n + 1), 1e300)  # the factor's last row is L^-1 y
    bordered[:, :n, :n], bordered[:, n, :n], bordered[:, :n, n] = covariances, y, y
    bordered[:, rows, rows] += noises + rounding(bordered[:, rows, rows])
    try:
        factor = np.linalg.cholesky(bordered)
    except np.linalg.LinAlgError:
        raise NumericalError(base.TOO_EXTREME) from None
    return np.asarray(-(factor[:, n, :n] ** 2 / 2 + np.log(factor[:, rows, rows])).sum(axis=1))


@cache
def _half_triangle(n: int) -> Array:
    """Weights that sum half of a symmetric matrix from its lower triangle."""
    return np.tri(n) - np.eye(n) / 2
