"""The priors of a time series' amplitudes, which keep a short series from being over-read.

They are stated in two units that the data give. The *beat* is a whole number of the longest
cycle, near an eighth of the series: a year, for most monthly and quarterly data. The *swing* is
the typical change of y over a beat, which no cycle affects.
"""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from gpdesk.gp.data import Data
from gpdesk.gp.kernels.kernel import Kernel, Term
from gpdesk.gp.kernels.parameters import Scale
from gpdesk.gp.sampling import subsample

# For the families of a term: the median size over a beat, in swings, and the sd of its log. They
# were chosen for the best forecasts of half of the M3 competition's monthly and quarterly series.
_AMPLITUDES = {
    ("linear",): (0.31, 0.8),
    ("walk",): (0.22, 0.8),
    ("damped",): (0.22, 0.8),
    ("matern12",): (0.33, 0.8),
    ("matern32",): (0.5, 0.8),
    ("season",): (0.05, 2.0),
    ("season", "walk"): (0.03, 1.5),
}
_OTHER, _NOISE = (0.3, 2.0), (0.8, 1.6)
_BEATS = 8


def beat(span: float, periods: Iterable[float]) -> float:
    period = max((p for p in periods if p < span / 1.5), default=span / _BEATS)
    return period * max(1, round(span / _BEATS / period))


@dataclass(frozen=True)
class SeriesPriors:
    time: int  # the input
    beat: float
    swing: float

    @classmethod
    def of(cls, kernel: Kernel, data: Data) -> "SeriesPriors":
        # A structural model holds its lengths along time, and along no other input.
        lengths = (h for h in kernel.hyperparameters if h.parameter.role == "length" and h.held)
        time = next((h.input or 0 for h in lengths), next(iter(data.dates), 0))
        periods = (h for h in kernel.hyperparameters if h.parameter.role == "period")
        lag = beat(float(data.span[time]), (h.number for h in periods if h.status != "free"))
        order = data.order_along(time)
        x, y = data.x[order, time], data.y[order]
        first = int(x.searchsorted(x.min(initial=np.inf) + 0.99 * lag))
        later = first + subsample(len(x) - first, 5000)
        after = x.searchsorted(then := x[later] - lag)
        near = np.union1d(after - 1, after).clip(0, len(x) - 1)  # `interp` would copy every row.
        changes = y[later] - np.interp(then, x[near], y[near]) if len(later) else np.zeros(1)
        return cls(time, lag, max(float(np.sqrt(np.mean(changes**2))), 1e-6 * data.spread))

    def amplitude(self, term: Term) -> Scale | None:
        """None for a term with a driver, which keeps its usual prior."""
        if any(f.inputs(1) != (self.time,) for f in term.factors):
            return None
        size, sd = _AMPLITUDES.get(tuple(f.family.name for f in term.factors), _OTHER)
        if any(
            not h.held and h.parameter.role in ("length", "period") for h in term.hyperparameters
        ):
            size, sd = _OTHER
        return self._scale(size / self.beat ** sum(f.family.growth for f in term.factors), sd)

    @property
    def noise(self) -> Scale:
        return self._scale(*_NOISE)

    def _scale(self, size: float, sd: float) -> Scale:
        typical = size * self.swing
        return Scale.between(typical, 1e-5 * typical, 1e8 * typical, sd)
