"""Trends and cycles that the model does not know about.

A flexible kernel follows either, and leaves little in the residuals. So each is added to the mean,
at the fitted hyperparameters, and judged by how much of the misfit y' C^-1 y it removes. A pattern
that spoils the fit, or that the curve loses in a gap of the data, is an alarm. One that the curve
follows, but would not extrapolate, is information.
"""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from gpdesk.analysis.checks.coherence import coherence, wave
from gpdesk.analysis.checks.finding import SIGNIFICANCE, Finding
from gpdesk.analysis.checks.scores import trusted_rows
from gpdesk.analysis.statistics import p_value_of_share
from gpdesk.arrays import Array
from gpdesk.gp.data import Data
from gpdesk.gp.fit import Fit, unexplained
from gpdesk.gp.kernels import formula
from gpdesk.gp.kernels.kernel import Kernel
from gpdesk.gp.sampling import subsample, thinned
from gpdesk.gp.timeline import WEEK
from gpdesk.gp.training.periodogram import most_cycles, periods

_NOTABLE = 0.1  # removing this share of the squared residuals would narrow the band by 5%
_SLIGHT = 0.02  # a cycle with a smaller share of the misfit or of y's variance is not reported
_STRAIGHT = 0.9  # a line that explains this share of y's variance is always reported
_LEAST_CYCLES = 4  # fewer are just the bends of a smooth curve
_LEAST_SITES = 20  # the fewest distinct x among which a cycle is sought
_ROWS = 100_000  # enough to detect the shares above, among any number of periods
_PEAKS = 8
_OVERTONES = 4
_FINEST = 4  # with uneven x, the search reaches this many times the median gap's Nyquist limit
_TRIES = 4  # the Bonferroni correction counts this many tests for each independent frequency


def trend_finding(fit: Fit) -> Finding | None:
    data, model = fit.inliers, fit.model
    sloped = model.mean == "linear" or any(f.family.kind == "line" for f in model.kernel.factors)
    if sloped or "mean" in model.automatic or model.training == "series":
        return None
    if len(data.sites) < 3 * data.dimensions or not (spread := data.spread_about(data.y.mean())):
        return None
    straight = 1 - (unexplained("linear", data) / spread) ** 2
    if straight < _NOTABLE:
        return None
    share = _share(fit.misfit("constant"), fit.misfit("linear"))
    alarm = share > _NOTABLE and p_value_of_share(share, len(data), data.dimensions) < SIGNIFICANCE
    if not alarm and straight < _STRAIGHT:
        return None
    sentence = (
        "The data have a steady trend that the model does not allow for."
        if alarm
        else "The data follow a steady trend, which the curve will not keep up far beyond them."
    )
    linear = partial(replace, mean="linear")
    return Finding("trend", sentence, "Use a linear mean", linear, alarm=alarm, choice="mean")


def cycle_finding(
    fit: Fit, z: Array, write_length: Callable[[float], str], *, scatter_is_wrong: bool
) -> Finding | None:
    """Find a cycle that the model has no term for.

    A cycle that is left in the residuals raises an alarm. One that the curve follows does so only
    if x has a gap longer than its period, and the model is set by hand and has the right scatter.
    """
    data = fit.inliers
    if (
        not data.is_series
        or len(np.unique(thinned(data.sites.x, _ROWS))) < _LEAST_SITES
        or not unexplained(fit.model.mean, data)
    ):
        return None
    search = _CycleSearch(fit, z[trusted_rows(fit)])
    if (period := search.by_coherence() or search.by_misfit()) is None:
        return None
    missed = search.is_missed(period)
    dropped = np.diff(data.sites.x[:, 0]).max() > period
    sentence = f"The data repeat every {write_length(period)}" + (
        ", which the model does not allow for."
        if missed
        else ". The curve follows that, but will not carry it across gaps or beyond the data."
    )
    terms = formula.parse(f"periodic(period=~{period!r})").terms
    return Finding(
        "cycle",
        sentence,
        "Add a cycle",
        lambda model: replace(model, kernel=Kernel(model.kernel.terms + terms)),
        alarm=bool(missed or (dropped and not scatter_is_wrong and not fit.model.automatic)),
        choice="kernel",
    )


class _CycleSearch:
    """Two tests of a periodogram's peaks, among periods that the model has no term for."""

    def __init__(self, fit: Fit, z: Array) -> None:
        data, rows = fit.inliers, subsample(len(z), _ROWS)
        self._fit, self._span, self._squares = fit, float(data.span[0]), float(z @ z)
        self._data, self._z = Data(data.x[rows], data.y[rows]), z[rows]
        self._gap = float(max(data.gaps[0, 0], data.gaps[1, 0] / _FINEST))
        values = (v for each in fit.model.components for v in each.model.hyperparameters)
        self._known = [v.number for v in values if v.parameter.role == "period"]
        self._known += [WEEK] * any(term.has_weekend for term in fit.model.kernel.terms)
        # The significance level is shared among all the periods that are searched.
        self._level = SIGNIFICANCE / (_TRIES * most_cycles(data.x[:, 0], self._gap))
        self._in_y = self._peaks(self._data.y)

    def _peaks(self, series: Array) -> list[float]:
        """The periods of the periodogram's peaks, the highest peak first."""
        peaks = periods(self._data.x[:, 0], series, self._gap, _PEAKS)
        return [peak for peak in peaks.tolist() if peak < self._span / _LEAST_CYCLES]

    def by_coherence(self) -> float | None:
        """Tests phase coherence, for dense rows where the curve follows the cycle closely."""
        data, peaks = self._data, self._in_y
        x = data.x[:, 0] - data.x.min()
        least = _SLIGHT * unexplained("linear", data) ** 2
        tests = (coherence(x, data.y, peak) for peak in peaks if least and self._is_new(peak))
        found = [t.period for t in tests if t.variance > least and t.p_value < self._level]
        if not found:
            return None
        # The highest peak may be an overtone, as with two rush hours in a day.
        period = max(p for p in found if self._is_overtone(found[0], p, _OVERTONES))
        # Regular gaps alias a cycle to other periods, which its term in the model already covers.
        alias = self._known and p_value_of_share(self._share(period), len(data), 2) > self._level
        return None if alias else period

    def by_misfit(self) -> float | None:
        peaks = [*self._peaks(self._z)[:1], *self._in_y[:1]]
        if len(peaks) == 2 and self._is_overtone(peaks[0], peaks[1], 1):
            peaks = peaks[:1]
        if self._fit.model.automatic:  # Its search has judged fainter cycles not worth a term.
            peaks = list(filter(self.is_missed, peaks))
        share, period = max(((self._share(p), p) for p in peaks if self._is_new(p)), default=(0, 0))
        # A noise that is set too small inflates the share of fast cycles, so it is scaled down.
        share /= max(1.0, self._squares / max(self._fit.misfit(), 1e-100))
        clear = share >= _SLIGHT and p_value_of_share(share, len(self._data), 2) <= self._level
        return period if clear else None

    def is_missed(self, period: float) -> bool:
        """Whether the cycle is a notable part of the residuals."""
        x, z = self._data.x[:, 0], self._z
        return bool(((z @ wave(x - x[0], period)) ** 2).sum() * 2 / len(z) > _NOTABLE * (z @ z))

    def _share(self, period: float) -> float:
        fit, origin = self._fit, self._data.centre[0]
        with_wave = fit.misfit(extra=lambda x: wave(x[:, 0] - origin, period))
        return _share(fit.misfit(fit.model.mean), with_wave)

    def _is_new(self, period: float) -> bool:
        return not any(self._is_overtone(period, known, math.inf) for known in self._known)

    def _is_overtone(self, period: float, of: float, highest: float) -> bool:
        """Periods are the same if they drift apart by less than half a cycle over the data."""
        order = min(max(1, round(of / period)), highest)
        return abs(self._span / period - self._span * order / of) < 0.5


def _share(before: float, after: float) -> float:
    return 1 - after / before if 0 < after < before else 0.0
