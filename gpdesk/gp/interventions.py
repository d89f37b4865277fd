"""Finds spikes and steps in a series that has no cycles left, in linear time.

The series is taken for a local linear trend (Harvey, 1989): noise, a level that walks and a slope
that walks. Its second differences then have a banded covariance. Events are regressors, chosen
forwards and then backwards as in Chen & Liu (1993). A long series is scanned in blocks, each with
variances of its own.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise

import numpy as np

from gpdesk.arrays import Array, Indices, Mask
from gpdesk.cancel import checkpoint
from gpdesk.gp.likelihoods.likelihood import MEDIAN_SIZE

LONGEST_RUN = 10  # rows; a level that is left for longer makes two steps
_CHANCE = 0.002  # of a false event in a whole series, if its model were known
_TRIED = 3.5  # standard errors: such an event is tried, and is kept if the fit has it too
_HINT = 0.6  # A step with this share of the evidence that it needs gets a second look.
_BLOCK, _OVERLAP = 2000, 150  # rows
_EDGE = 3  # rows on either side of a step: fewer are a spike
_NEARBY = 41  # rows, whose scatter an event must stand out from
_PHASES, _LEAST_CYCLES = 48, 8  # It must also stand out from the same phase of other cycles.
# The bounds of the level's and the slope's variance for each row, in decades of the noise's.
_LOWEST, _HIGHEST = np.array([-3, -9]), np.array([2, 3])
_MOVES = np.array([[0, 0], [0.5, 0], [-0.5, 0], [0, 1], [0, -1], [0, 3], [1, 1], [-1, -1]])


@dataclass(frozen=True)
class Intervention:
    """A step up to the row `first`, or a run of bad readings from `first` to `last`."""

    is_step: bool
    first: int
    last: int
    size: float  # of a run, that of its worst row
    error: float  # the standard error of the size


def scan(
    times: Array, y: Array, known: Mask | None = None, periods: Sequence[float] = ()
) -> list[Intervention]:
    """The events among sorted times. `known` (2, n) marks the spikes and steps that a fit has."""
    from scipy.special import stdtrit

    n, found, ratios = len(y), [], np.array([-1.0, -5.0])
    known = np.zeros((2, n), bool) if known is None else known
    # The freedom is halved, since the variances are estimated too.
    bar = -float(stdtrit(min(n, _BLOCK) / 2, _CHANCE / (4 * n)))
    for start, end in pairwise(np.linspace(0, n, -(-n // _BLOCK) + 1).astype(int).tolist()):
        checkpoint()
        rows = slice(low := max(start - _OVERLAP, 0), end + _OVERLAP)
        block = _Block(times[rows], y[rows], periods, ratios)
        block.select(known[:, rows].ravel(), bar)
        found += [event for event in block.events(low) if start <= event.first < end]
        ratios = block.ratios
    return sorted(found, key=lambda event: event.first)


class _Block:
    """Candidate i < n is a spike in row i, and candidate n + i is a step up to row i."""

    def __init__(self, times: Array, y: Array, periods: Sequence[float], ratios: Array) -> None:
        from scipy import sparse

        self.n = n = len(y)
        self.ratios, self.chosen = ratios, np.arange(0)
        gaps = np.diff(times)
        h = np.maximum(gaps / (np.median(gaps) or 1.0), 0.1)  # Rows may share a time.
        a, c = 1 / h[:-1], 1 / h[1:]
        b = -a - c
        # How each candidate changes the second differences, from its own row backwards.
        self._shapes = np.zeros((3, 2 * n))
        for lag, (spike, step) in enumerate([(a, 0 * a), (b, -a), (c, c)]):
            self._shapes[lag, lag : lag + n - 2] = spike
            self._shapes[lag, n + lag : 2 * n + lag - 2] = step
        self._places = (np.tile(np.arange(n), 2) - np.c_[:3]).clip(0, n - 3)
        entries = self._shapes.T.ravel(), self._places.T.ravel(), 3 * np.arange(2 * n + 1)
        self._candidates = sparse.csr_array(entries, shape=(2 * n, n - 2))
        self._bends = np.diff(np.diff(y) / h)
        self._bands = bands = np.zeros((3, 3, n - 2))  # of the noise, the level and the slope
        bands[:, 0] = a * a + b * b + c * c, a + c, (h[:-1] + h[1:]) / 3
        bands[:, 1, :-1] = b[:-1] * a[1:] + c[:-1] * b[1:], -c[:-1], h[1:-1] / 6
        bands[0, 2, :-2] = c[:-2] * a[2:]
        self._least = 1e-7 * float(np.ptp(y)) + 1e-13 * float(np.abs(y).max()) + 1e-100
        cycles = (p for p in periods if _LEAST_CYCLES * p < times[-1] - times[0])
        phases = (np.rint((times - times[0]) / period * _PHASES) % _PHASES for period in cycles)
        self._phases = [phase.astype(int) for phase in phases]

    def select(self, known: Mask, bar: float) -> None:
        n = self.n
        self._allowed = np.ones(2 * n, bool)
        self._allowed[n : n + _EDGE] = self._allowed[2 * n - _EDGE + 1 :] = False
        bars = np.where(known, _TRIED, bar)
        self._estimate()
        # A step can pass for a restless level, so the likeliest is tried with ratios of its own.
        *_, scores, noise = self._regressed()
        z = self._allowed * np.abs(scores) / np.sqrt(np.maximum(self._precisions, 1e-300)) / noise
        steps = (known & self._allowed)[n:] | (z[n:] >= max(z[n:].max(), _HINT * bar))
        self.chosen = n + np.flatnonzero(steps)[: n // 4]
        if steps.any():
            self._estimate()
        tried = np.minimum(bars, max(_TRIED, np.sqrt(2 * np.log(n))))
        for _ in range(4):  # Large events inflate the variances, and so hide the small ones.
            self._add(tried)
            self._split_long_runs()
            self._move_steps()
            self._drop(tried)
            if not self._estimate():
                break
        while self._drop(bars, locally=True) and self._estimate():
            pass
        self._join_returns()
        self._drop(np.where(np.arange(2 * n) < n, 1e-9, bars))  # Only the steps are judged anew.

    def events(self, offset: int) -> Iterator[Intervention]:
        """Neighbouring spikes are one run, and so are the parts of a step that takes a few rows."""
        sizes, covariance, _, scale = self._regressed()
        for run in self._runs():
            is_step, rows = bool(self.chosen[run[0]] >= self.n), self.chosen[run] % self.n + offset
            own = run if is_step else run[[np.abs(sizes[run]).argmax()]]
            error = scale * float(np.sqrt(covariance[np.ix_(own, own)].sum()))
            yield Intervention(is_step, int(rows[0]), int(rows[-1]), float(sizes[own].sum()), error)

    def _runs(self) -> list[Indices]:
        """Positions in `chosen` of each group of neighbours."""
        order = np.argsort(self.chosen).tolist()
        groups = groupby(enumerate(order), lambda pair: self.chosen[pair[1]] - pair[0])
        return [np.array([position for _, position in group]) for _, group in groups]

    def _estimate(self) -> bool:
        """Climbs the restricted likelihood over a lattice of ratios. Returns whether they moved."""
        start, seen = self.ratios, dict[tuple[float, ...], float]()
        columns = np.column_stack([self._columns(self.chosen), self._bends])

        def deviance(ratios: Array) -> float:
            from scipy.linalg.lapack import dtbtrs

            if (key := tuple(ratios)) not in seen:
                root = _cholesky(self._covariance(ratios))
                white = dtbtrs(root, columns, uplo="L")[0]
                rest = np.abs(np.diagonal(np.linalg.qr(white, mode="r"))) + self._least * 1e-9
                seen[key] = np.log(root[0]).sum() + np.log(rest[:-1]).sum()
                seen[key] += (len(white) - len(self.chosen)) * np.log(rest[-1] + self._least)
            return seen[key]

        while True:
            best = min((self.ratios + _MOVES).clip(_LOWEST, _HIGHEST), key=deviance)
            if deviance(best) > deviance(self.ratios) - 0.05:
                break
            self.ratios = best
        covariance = self._covariance(self.ratios)
        self._root, inverse = _cholesky(covariance), _inverse_bands(covariance)
        shapes, places = self._shapes, self._places
        pairs = ((i, j) for i in range(3) for j in range(i, 3))
        self._precisions = np.sum(
            [(1 + (i < j)) * shapes[i] * shapes[j] * inverse[j - i, places[j]] for i, j in pairs], 0
        )
        return self.ratios is not start

    def _covariance(self, ratios: Array) -> Array:
        noise, level, slope = self._bands
        return np.asarray(noise + 10 ** ratios[0] * level + 10 ** ratios[1] * slope)

    def _columns(self, candidates: Indices) -> Array:
        columns = np.zeros((self.n - 2, len(candidates)))
        places = self._places[:, candidates], np.arange(len(candidates))
        np.add.at(columns, places, self._shapes[:, candidates])
        return columns

    def _solved(self, columns: Array) -> Array:
        from scipy.linalg import cho_solve_banded

        return np.asarray(cho_solve_banded((self._root, True), columns, check_finite=False))

    def _regressed(self) -> tuple[Array, Array, Array, float]:
        """The chosen events' sizes and covariance, each candidate's score, and the noise."""
        columns = self._columns(self.chosen)
        solved = self._solved(columns)
        covariance = np.asarray(np.linalg.pinv(columns.T @ solved, hermitian=True), float)
        sizes = covariance @ (solved.T @ self._bends)
        weights = self._solved(rest := self._bends - columns @ sizes)
        noise = np.sqrt(abs(rest @ weights) / (len(rest) - len(sizes)))
        return sizes, covariance, self._candidates @ weights, max(float(noise), self._least)

    def _add(self, bars: Array) -> None:
        """Adds the strongest candidate, and sweeps it out of the others, until all are weak."""
        scores, precisions = self._candidates @ self._solved(self._bends), self._precisions.copy()
        waiting, chosen = self.chosen.tolist(), list[int]()
        swept = np.empty((self.n // 4 + 1, 2 * self.n))
        while len(chosen) < len(swept):
            free = self._allowed & (precisions > 1e-6 * self._precisions)
            if waiting:
                if not free[best := waiting.pop()]:
                    continue
            else:
                z = free * np.abs(scores) / np.sqrt(np.maximum(precisions, 1e-300))
                usual = float(np.median(z[: self.n][free[: self.n]])) / MEDIAN_SIZE
                z[z < bars * max(usual, self._least)] = 0
                if not z[best := int(z.argmax())]:
                    break
            k, size = len(chosen), np.sqrt(precisions[best])
            overlap = self._candidates @ self._solved(self._columns(np.array([best]))[:, 0])
            swept[k] = (overlap - swept[:k, best] @ swept[:k]) / size
            scores -= swept[k] * (scores[best] / size)
            precisions -= swept[k] ** 2
            chosen.append(best)
        self.chosen = np.array(chosen, np.intp)

    def _drop(self, bars: Array, *, locally: bool = False) -> bool:
        """Drops the weakest event until all are strong. Returns whether it dropped any."""
        if not (count := len(self.chosen)):
            return False
        sizes, covariance, scores, noise = self._regressed()
        needed = bars[self.chosen] * noise * (self._unrest(scores / noise) if locally else 1)
        kept = np.ones(count, bool)
        while kept.any():
            errors = np.sqrt(np.maximum(covariance.diagonal(), 1e-300))
            strengths = np.where(kept, np.abs(sizes) / errors / needed, np.inf)
            if strengths[worst := strengths.argmin()] >= 1:
                break
            pull = covariance[worst] / errors[worst] ** 2
            sizes = sizes - pull * sizes[worst]
            covariance, kept[worst] = covariance - np.outer(pull, covariance[worst]), False
        self.chosen = self.chosen[kept]
        return not kept.all()

    def _unrest(self, scores: Array) -> Array:
        """How much more than usual the series scatters near each event, or at its phase."""
        from scipy.ndimage import uniform_filter1d

        squares = (scores**2 / np.maximum(self._precisions, 1e-300)).reshape(2, -1)
        spikes = uniform_filter1d(squares[0], _NEARBY)
        steps = uniform_filter1d(squares[1], 4 * _NEARBY)  # Their scores are correlated.
        most = np.maximum([spikes, np.maximum(spikes, steps)], 1)
        for phase in self._phases:
            for kind in range(2):
                means = np.bincount(phase, squares[kind])[phase] / np.bincount(phase)[phase]
                most[kind] = np.maximum(most[kind], means)
        return np.asarray(np.sqrt(most.ravel()[self.chosen]))

    def _split_long_runs(self) -> None:
        """Offers two steps for each long run of spikes, which then have nothing left to explain."""
        runs = [self.chosen[run] for run in self._runs() if len(run) > LONGEST_RUN]
        for run in (run for run in runs if run[-1] < self.n - 1):
            ends = self.n + np.array([run[0], run[-1] + 1])
            self.chosen = np.union1d(np.setdiff1d(self.chosen, run), ends[self._allowed[ends]])

    def _move_steps(self) -> None:
        """Spikes beside a step that lie nearer its other level show that it is misplaced."""
        sizes, chosen = self._regressed()[0], self.chosen.copy()
        for run in (run for run in self._runs() if self.chosen[run[-1]] < self.n):
            before, after = self.n + self.chosen[run[[0, -1]]] + [0, 1]
            for old, new, sign in (after, before, 1), (before, after, -1):
                step = np.flatnonzero(self.chosen == old)
                nearer = np.abs(sizes[run].mean() - sign * sizes[step]) < abs(sizes[run].mean())
                if nearer.any() and self._allowed[new:][:1].any() and new not in chosen:
                    chosen[step] = new
        self.chosen = chosen

    def _join_returns(self) -> None:
        """Steps that soon lead most of the way back are bad readings, and one step for the rest."""
        order = np.argsort(self.chosen)
        steps = order[self.chosen[order] >= self.n]
        places, sizes, done = self.chosen[steps], self._regressed()[0][steps], 0
        for i, first in enumerate(places.tolist()):
            levels = np.abs(np.cumsum(sizes[i : places.searchsorted(first + LONGEST_RUN, "right")]))
            back = np.flatnonzero(levels < np.maximum.accumulate(levels) / 2)
            if first > done and len(back):
                done = int(places[i + back[-1]])
                rows = np.arange(first, done)
                self.chosen = np.union1d(np.setdiff1d(self.chosen, rows), rows - self.n)


def _cholesky(bands: Array) -> Array:
    from scipy.linalg import cholesky_banded

    return np.asarray(cholesky_banded(bands, lower=True, check_finite=False))


def _inverse_bands(bands: Array) -> Array:
    """The same three bands of the inverse.

    Each 2 x 2 block on its diagonal is (F + B - A)^-1, where A is the matrix's own block, and F and
    B are what elimination from either end leaves of it. Takahashi's equation gives the third band.
    """
    mirrored = np.array([np.roll(band[::-1], -lag) for lag, band in enumerate(bands)])
    f, g = _cholesky(bands), _cholesky(mirrored)[:, ::-1]
    a = f[0, :-1] ** 2 + g[0, :-1] ** 2 + g[1, 1:] ** 2 - bands[0, :-1]
    b = f[0, :-1] * f[1, :-1] + g[0, 1:] * g[1, 1:] - bands[1, :-1]
    c = f[0, 1:] ** 2 + f[1, :-1] ** 2 + g[0, 1:] ** 2 - bands[0, 1:]
    inverse, determinant = np.zeros_like(bands), a * c - b * b
    inverse[0], inverse[1, :-1] = (
        np.append(c / determinant, (a / determinant)[-1]),
        -b / determinant,
    )
    inverse[2, :-2] = -(f[1, :-2] * inverse[1, 1:-1] + f[2, :-2] * inverse[0, 2:]) / f[0, :-2]
    return inverse
