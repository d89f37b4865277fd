"""The calibration plot: do things happen as often as they are predicted to?"""

from dataclasses import dataclass

import numpy as np

from gpdesk.analysis.checks.finding import LEAST_ROWS, SIGNIFICANCE, Finding
from gpdesk.analysis.checks.remedies import USE_AUTOMATIC, made_automatic
from gpdesk.arrays import Array
from gpdesk.gp.fit import Fit
from gpdesk.gp.prediction import Prediction
from gpdesk.gp.sampling import subsample
from gpdesk.text import chance_or_rate

_ROWS, _BINS, _BIN_TRIALS = 20_000, 10, 15
_NOTABLE = 0.15  # A smaller gap, as a share of y's spread, is not reported.


@dataclass(frozen=True, eq=False)
class Reliability:
    """For each bin of rows, what was predicted of them when hidden, and what happened."""

    predicted: Array
    happened: Array
    size: Array  # the number of independent trials, or the exposure, that the bin is worth
    of_chances: bool  # or else of rates

    def interval(self, level: float) -> tuple[Array, Array]:
        """For what happened: Clopper and Pearson's for a chance, and Garwood's for a rate."""
        from scipy.special import betaincinv, gammaincinv

        k, n, tail = self.happened * self.size, self.size, (1 - level) / 2
        if not self.of_chances:
            return np.nan_to_num(gammaincinv(k, tail)) / n, gammaincinv(k + 1, 1 - tail) / n
        low, high = betaincinv(k, n - k + 1, tail), betaincinv(k + 1, n - k, 1 - tail)
        return np.where(k > 0, low, 0.0), np.where(k < n, high, 1.0)


def reliability(fit: Fit, left_out: Prediction, z: Array) -> Reliability | None:
    """None for plain numbers. `z` are the quantile residuals of `left_out`.

    A value that is only known to lie beyond a limit has no average. There, each point is instead
    the share of the rows that lie below one of their predicted deciles.
    """
    from scipy.special import ndtr

    data, outcome = fit.data, fit.model.likelihood.counted
    if len(data) < 2 or not (outcome or data.censored is not None):
        return None
    if not outcome:
        chances = np.arange(1, _BINS) / _BINS
        shares = np.sort(ndtr(z)).searchsorted(chances) / len(z)
        return Reliability(chances, shares, np.full(len(shares), len(z)), of_chances=True)
    rows = subsample(len(data), _ROWS)
    own, site = left_out.part(rows), data.sites.of_row[rows]
    # Hiding a yes lowers its prediction. So that this does not sort the rows by their outcome,
    # replicates stay together, and no bin is narrower than the curve's standard deviation.
    order = np.bincount(site, own.centre)[site] / np.bincount(site)[site]
    events = len(rows) * (data.typical_trials if outcome.scale.high == 1 else max(data.y.mean(), 1))
    count = min(_BINS, events / _BIN_TRIALS, np.ptp(order) / (np.median(own.spread) + 1e-100))
    edges = np.quantile(order, np.linspace(0, 1, max(int(count), 1) + 1)[1:-1])
    _, bins, sizes = np.unique(edges.searchsorted(order), return_inverse=True, return_counts=True)
    each = own.mean, data.y[rows], own.sd_observed**2, own.sd
    predicted, happened, scatter, curve_sd = (np.bincount(bins, v) / sizes for v in each)
    variance = scatter / sizes + curve_sd**2 * (1 - 1 / sizes)  # The curve's error is shared.
    size = (outcome.variance(predicted, np.ones(1)) + 1e-12) / (variance + 1e-12)
    return Reliability(predicted, happened, size, outcome.scale.high == 1)


def reliability_finding(fit: Fit, found: Reliability | None) -> Finding | None:
    if not (found and fit.model.likelihood.counted) or len(fit.data) < LEAST_ROWS:
        return None
    low, high = found.interval(1 - SIGNIFICANCE / len(found.size))
    clear = (found.predicted < low) | (found.predicted > high)
    gaps = np.abs(found.predicted - found.happened) * clear
    if gaps.max() <= _NOTABLE * fit.data.spread:
        return None
    said, seen = (
        chance_or_rate(each[gaps.argmax()], is_chance=found.of_chances)
        for each in (found.predicted, found.happened)
    )
    what = "chance" if found.of_chances else "rate"
    sentence = f"The {what}s are off: where the fit predicts about {said}, the data show {seen}."
    return Finding("miscalibrated", sentence, USE_AUTOMATIC, made_automatic, choice="kernel")
