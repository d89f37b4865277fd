"""Vecchia's approximation: the density of the sites as a product of small conditional ones."""

import math
from collections.abc import Callable, Iterator
from typing import Self, TypeVar

import numpy as np

from gpdesk.arrays import Array
from gpdesk.gp.kernels.kernel import Kernel
from gpdesk.gp.parallel import side_by_side
from gpdesk.gp.sampling import subsample, thinned
from gpdesk.gp.solvers.base import Cost, Gradient, Observations, Smoothed, Solver
from gpdesk.gp.solvers.derivatives import of_variance
from gpdesk.gp.solvers.neighbours.blocks import ConditioningSets, Layout, blocks_for
from gpdesk.gp.solvers.neighbours.conditionals import Conditionals
from gpdesk.gp.solvers.neighbours.factors import with_least_floor
from gpdesk.gp.solvers.neighbours.kriging import NEAREST, Kriging
from gpdesk.gp.solvers.neighbours.pooling import Pools
from gpdesk.gp.solvers.neighbours.search import cancellably

T = TypeVar("T")
_BATCH = 16  # blocks handled at a time, so that their temporaries stay in the cache
_PROBES = 1000  # sites among which the largest prior variance is sought
_WIDELY, _BETWEEN = 700, 8  # neighbours in `predict_widely`, and the x that it can afford


class Neighbours(Solver):
    """No Cholesky factor is kept, so memory stays small and each method passes over the rows.

    Lazy results are stored in one assignment, so two threads can at worst compute one twice.
    """

    name = "neighbours"
    exact = False
    takes_categories = True

    def __init__(
        self,
        kernel: Kernel,
        observations: Observations,
        unit: float,
        blocks: ConditioningSets | None = None,
    ) -> None:
        super().__init__(kernel, observations, unit)
        self._blocks = blocks or blocks_for(kernel, observations.x)
        probes = thinned(observations.x, _PROBES)
        self._widest = probes[[kernel.variance(probes).argmax()]]
        self._size = float(kernel.variance(self._widest)[0])
        self._quietest = int(observations.variance.argmin())
        self._precision: tuple[Array, Array] | None = None
        self._predictor: tuple[Kriging, Array] | None = None
        with_least_floor(self._condition)

    @classmethod
    def cost(cls, kernel: Kernel, observations: Observations, unit: float) -> Cost:
        (n, dimensions), columns = observations.x.shape, observations.columns.shape[1]
        layout = Layout.of(dimensions)
        per_block = layout.slots**2 * (1.3e-8 + 2.5e-9 * len(kernel.hyperparameters))
        per_site = 60 + 45 * dimensions + 16 * columns + 30 * (len(kernel.terms) - 1)
        return Cost(3e-3 + per_block * n / layout.own, 4e7 + per_site * n)

    def alike(self, kernel: Kernel, observations: Observations, unit: float) -> Self:
        return type(self)(kernel, observations, unit, self._blocks)

    def predict(self, x: Array, along: int | None = None) -> Smoothed:
        kriging, means = self._kriging()
        return kriging.predict(means, x, along)

    def predict_widely(self, x: Array) -> Smoothed:
        """With many times the usual neighbours, which is slow."""
        usual, means = self._kriging()
        wide = Kriging(self.kernel, usual.pools, self._blocks.span, self._size, _WIDELY)
        return wide.predict(means, x)

    def between_sites(self) -> Array:
        """A few x, each halfway between two neighbours, or in the categories of one of them."""
        first = subsample(len(self._blocks.curve) // 2, _BETWEEN) * 2
        a, b = (self.observations.x[self._blocks.curve[first + i]] for i in (0, 1))
        return np.where(self.kernel.levels or False, a, (a + b) / 2)

    def smooth(self, columns: Array, x: Array) -> Array:
        kriging, _ = self._kriging()
        return kriging.predict(kriging.pools.means(columns), x).means

    def solved(self) -> Array:
        return self._inverse()[0]

    def inverse_diagonal(self) -> Array:
        return self._inverse()[1]

    def gradient(self, mix: Array, noise_change: Array | None) -> Gradient:
        # The jitter raises the least noise to a share of the prior variance, so it depends on both.
        rates = list(self._floor * of_variance(self.kernel, self._widest)[:, 0])
        if noise_change is not None:
            rates.append(-noise_change[self._quietest])
        jitter_change = np.array(rates) * (self.jitter > 0)
        vector, information = np.zeros(len(rates)), np.zeros((len(rates), len(rates)))

        def derivatives(i: int, batch: Conditionals) -> tuple[Array, Array]:
            diagonal = np.multiply.outer(jitter_change, batch.filled)
            if noise_change is not None:
                diagonal[-1] += noise_change[batch.slots] * batch.filled
            # The many fine blocks are alike, so a sample of them estimates their information.
            return batch.derivatives(mix, diagonal, 1 + i // 2)

        for own_vector, own_information in self._each(derivatives) if rates else ():
            vector += own_vector
            information += own_information
        return Gradient(vector, information)

    def _condition(self, floor: float) -> None:
        least = self.unit * self.observations.variance[self._quietest]
        self._floor, self.jitter = floor, max(0.0, float(floor * self._size - least))
        count = self.observations.columns.shape[1]
        self.log_determinant, self.gram = 0.0, np.zeros((count, count))
        for volume, residual in self._each(lambda _, b: (b.log_determinant(), b.residual.copy())):
            self.log_determinant += volume
            self.gram += np.einsum("bis,bjs->ij", residual, residual)

    def _each(self, work: Callable[[int, Conditionals], T]) -> Iterator[T]:
        """The results of some work on each batch, which is also told the batch's number."""
        blocks, observations = self._blocks, self.observations

        def run(i: int) -> T:
            slots = blocks.slots[i * _BATCH : (i + 1) * _BATCH]
            noise = self.unit * observations.variance[slots] + self.jitter
            first = blocks.layout.neighbours
            return work(i, Conditionals(self.kernel, observations, slots, first, noise))

        return side_by_side(run, range(math.ceil(len(blocks.slots) / _BATCH)))

    def _inverse(self) -> tuple[Array, Array]:
        """R' R times the columns, and its diagonal."""
        if self._precision is None:
            solved = np.zeros(self.observations.columns.shape)
            diagonal = np.zeros(len(solved))
            for batch, whitener in self._each(lambda _, batch: (batch, batch.whitener())):
                sites = batch.slots[batch.filled]
                np.add.at(solved, sites, (batch.residual @ whitener).swapaxes(1, 2)[batch.filled])
                np.add.at(diagonal, sites, (whitener**2).sum(axis=1)[batch.filled])
            self._precision = solved, diagonal
        return self._precision

    def _kriging(self) -> tuple[Kriging, Array]:
        """The predictor, and each pool's mean of the observed columns."""
        if self._predictor is None:
            observations, blocks = self.observations, self._blocks
            n, dimensions = observations.x.shape
            noise = cancellably(lambda: self.unit * observations.variance + self.jitter, n)
            least = NEAREST * dimensions
            pools = Pools.of(self.kernel, observations, noise, blocks.curve, least)
            kriging = Kriging(self.kernel, pools, blocks.span, self._size)
            self._predictor = kriging, pools.means(observations.columns)
        return self._predictor
