"""Data made ready for a solver: centred on the trend, with replicates collapsed.

Rows at the same x reduce exactly to their precision-weighted mean. The likelihood of the rows is
that of the means times a term for the scatter within each site, which no kernel can explain.
"""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from gpdesk.arrays import Array, Indices
from gpdesk.errors import InputError
from gpdesk.gp.data import Data
from gpdesk.gp.inference.trend import Trend
from gpdesk.gp.likelihoods.likelihood import PseudoObservations, Targets
from gpdesk.gp.model import Mean
from gpdesk.gp.parallel import row_blocks
from gpdesk.gp.solvers.base import Observations


@dataclass(frozen=True, eq=False)
class Pooled:
    """The rows, collapsed at one noise level. Row i has variance `unit / precision[i]`."""

    observations: Observations
    unit: float
    precision: Array  # (rows,)
    deviation: Array  # (rows,), from the site's mean
    scatter: float  # the sum of precision * deviation^2
    log_volume: float  # log |rows' variances| - log |sites' variances|, at a unit of 1

    @property
    def repeats(self) -> int:
        return len(self.precision) - len(self.observations.x)

    @property
    def misfit(self) -> float:
        return self.scatter / self.unit

    @property
    def log_determinant(self) -> float:
        return self.log_volume + self.repeats * float(np.log(self.unit))


@dataclass(frozen=True, eq=False)
class Problem:
    """Gaussian targets, and the trend that they are centred on."""

    targets: Targets
    trend: Trend
    # The last pseudo-observations found for these rows. The next step of training starts from them.
    latest: list[PseudoObservations] = field(default_factory=list, init=False)

    @classmethod
    def of(cls, mean: Mean, data: Data) -> "Problem":
        return cls(Targets(data), Trend.of(mean, data))

    @property
    def data(self) -> Data:
        return self.targets.data

    def take(self, rows: Indices) -> "Problem":
        return Problem(self.targets.take(rows), self.trend)

    @property
    def as_gaussian(self) -> "Problem":
        """The targets as they now stand, which no longer adapt to the model."""
        data = self.data
        plain = data.with_y(data.y, data.error, censored=None, events=None, trials=None)
        return self.with_targets(data=plain)

    def with_targets(self, **changes: Any) -> "Problem":
        return Problem(replace(self.targets, **changes), self.trend)

    @cached_property
    def inliers(self) -> "Problem":
        return self if self.targets.outliers is None else Problem(self.targets.inliers, self.trend)

    @property
    def residual(self) -> Array:
        return self.targets.values - self.trend.centre(self.data.x)

    @cached_property
    def unexplained(self) -> float:
        """The spread of y about the trend's centre; 0 where that centre fits every row."""
        return self.data.spread_about(self.trend.centre(self.data.x))

    def pooled(self, noise: float) -> Pooled:
        if noise == 0 and self.data.is_gaussian and not self.targets.pseudo:
            self._require_agreement()
        if self.targets.floor is None:
            return replace(self._pooled_by_shares, unit=float(self.targets.unit(noise)))
        return self._pool(1 / self.targets.variances(noise))

    @cached_property
    def _pooled_by_shares(self) -> Pooled:
        return self._pool(divided(1.0, self.targets.shares))

    def _pool(self, precision: Array) -> Pooled:
        sites, deviation = self.data.sites, self.residual
        equal = not precision.strides[0]
        total = sites.counts * precision[:1] if equal else sites.total(precision)
        mean = sites.total(deviation if equal else precision * deviation)
        mean /= sites.counts if equal else total
        scatter, log_volume = 0.0, 0.0
        if len(sites) == len(deviation):
            deviation = np.broadcast_to(0.0, len(sites))
        else:
            log_volume = float(np.log(total).sum())
            for rows in row_blocks(len(deviation)):
                deviation[rows] -= mean[sites.of_row[rows]]
                scatter += float((precision[rows] * deviation[rows]) @ deviation[rows])
                log_volume -= float(np.log(precision[rows]).sum())
        columns = np.column_stack([mean, self.trend.basis(sites.x)])
        observations = Observations(sites.x, columns, 1 / total, sites.subjects)
        return Pooled(observations, 1.0, precision, deviation, scatter, log_volume)

    def _require_agreement(self) -> None:
        """Exact measurements at the same x must be equal."""
        data = self.data
        exact = np.arange(len(data)) if data.error is None else np.flatnonzero(data.error == 0)
        exact = exact[np.argsort(data.sites.of_row[exact], kind="stable")]
        clash = (np.diff(data.sites.of_row[exact]) == 0) & (np.diff(data.y[exact]) != 0)
        if clash.any():
            first, second = (data.row_number(row) for row in exact[clash.argmax() :][:2])
            raise InputError(
                f"Rows {first} and {second} have the same x but different y, which a noise of 0 "
                "cannot explain. Raise the noise or let it be learned."
            )


def divided(number: float, values: Array) -> Array:
    """number / values. If those are one value that is broadcast, so is the result."""
    return (
        number / values if values.strides[0] else np.broadcast_to(number / values[:1], len(values))
    )
