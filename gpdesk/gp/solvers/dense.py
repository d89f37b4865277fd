"""The textbook solver, by a Cholesky factor of the whole covariance. Tests compare others to it."""

from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import cache, cached_property

import numpy as np

from gpdesk.arrays import Array
from gpdesk.cancel import checkpoint
from gpdesk.errors import NumericalError
from gpdesk.gp.kernels.kernel import PANEL, Kernel
from gpdesk.gp.kernels.pairs import Pairs
from gpdesk.gp.kernels.radial import Radial
from gpdesk.gp.solvers import base, linalg, tiles
from gpdesk.gp.solvers.base import Cost, Gradient, Observations, Smoothed, Solver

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
        learned = [not value.held for value in self.kernel.hyperparameters]
        inverse, mixed = self._inverse(), self.solved() @ mix
        alpha = mixed[:, 0].copy()
        count = sum(learned) + (noise_change is not None)
        vector, u = np.zeros(count), np.zeros((count, len(alpha)))
        for start, stop, pairs in self._panels():
            weights = mixed[start:stop] @ mixed[:stop].T - inverse[start:stop, :stop]
            weights[:, start:] *= _half_triangle(stop - start)
            if found := _by_moments(self.kernel, pairs, weights, alpha[:stop]):
                for total, own in zip((vector, u[:, start:stop], u[:, :start]), found, strict=True):
                    total[: sum(learned)] += own[learned]
                continue
            derivatives = zip(self.kernel.derivatives(pairs), learned, strict=True)
            for j, change in enumerate(change for change, wanted in derivatives if wanted):
                vector[j] += np.einsum("ij,ij", weights, change)
                u[j, start:stop] += change @ alpha[:stop]
                u[j, :start] += alpha[start:stop] @ change[:, :start]
        by_diagonal = ((mixed**2).sum(axis=1) - inverse.diagonal()) / 2
        if self.jitter:  # The jitter is a share of the largest variance, so it changes too.
            x = self.observations.x
            widest = x[[self.kernel.variance(x).argmax()]]
            growth = np.ravel(list(self.kernel.derivatives(Pairs(widest, widest))))[learned]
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
        return self._inverse().diagonal().copy()

    def _unwhiten(self, rows: Array) -> Array:
        return linalg.solve(self._factor, rows, transposed=True).T

    def _panels(self) -> Iterator[tuple[int, int, Pairs]]:
        """The lower triangle as strips of rows, each reaching as far as its diagonal block."""
        x, start = self.observations.x, 0
        owner, kept = _KEPT.get()
        while start < len(x):
            checkpoint()
            stop = min(len(x), max(start + 4, int(start / 2 + (start**2 / 4 + PANEL) ** 0.5)))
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
        for rows in (slice(start, start + block) for start in range(0, len(x), block)):
            yield rows, self.kernel.matrix(x[rows], sites, along)


def _by_moments(
    kernel: Kernel, pairs: Pairs, weights: Array, alpha: Array
) -> tuple[Array, Array, Array] | None:
    """A panel's share of the gradient and of u, for one radial factor of many inputs.

    Each length's derivative is F (a - b)^2. With the square expanded, all are a few products of
    matrices, in place of a pass over the panel for each input.
    """
    (term, *more), dimensions = kernel.terms, pairs.a.shape[-1]
    (factor, *others), amplitude = term.factors, term.amplitude.number
    family, inputs, lengths = factor.family, factor.inputs(dimensions), factor.numbers
    if more or others or kernel.levels or not isinstance(family, Radial) or family.parameters[1:]:
        return None
    if (r2 := pairs.distances(inputs, lengths)) is None:
        return None
    k, falloff = (amplitude**2 * each for each in family.profile(r2))
    falloff[r2 == 0] = 0  # It may be infinite there, where every gap is 0.
    b = (pairs.b[0][:, inputs] - pairs.b[0][0, inputs]) / lengths
    a, start = b[-len(weights) :], len(b) - len(weights)

    def squares(matrix: Array, rows: Array, columns: Array) -> Array:
        """For each row and input, the sum over the columns of matrix * gap^2."""
        return np.asarray(
            rows**2 * matrix.sum(axis=1)[:, None]
            - 2 * rows * (matrix @ columns)
            + matrix @ columns**2
        )

    mirrored = (falloff[:, :start] * alpha[start:, None]).T
    return (
        np.append(squares(weights * falloff, a, b).sum(axis=0), 2 * (weights * k).sum()),
        np.vstack([squares(falloff * alpha, a, b).T, 2 * k @ alpha]),
        np.vstack([squares(mirrored, b[:start], a).T, 2 * alpha[start:] @ k[:, :start]]),
    )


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
