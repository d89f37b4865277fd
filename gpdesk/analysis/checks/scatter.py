"""Do the points scatter about the curve as the model says? Judged by leave-one-out residuals."""

from functools import partial

import numpy as np

from gpdesk.analysis.checks.finding import (
    EXACT,
    LEAST_ROWS,
    SIGNIFICANCE,
    Finding,
    with_all_learned,
    with_learned_noise,
)
from gpdesk.analysis.checks.scores import quantile_residuals, trusted_rows
from gpdesk.analysis.checks.steps import beside_steps, missed_steps, step_finding
from gpdesk.analysis.statistics import chi_squared_tail, rms
from gpdesk.arrays import Array, Indices, Mask
from gpdesk.gp.fit import Fit
from gpdesk.gp.likelihoods.likelihood import MEDIAN_SIZE
from gpdesk.gp.model import Model
from gpdesk.gp.prediction import Prediction
from gpdesk.gp.sampling import subsample
from gpdesk.text import figure, points

_SUSPECT = 3.5  # a row beyond this many standard deviations is tested as a possible outlier
_IGNORED = 1e4  # a row is ignored by giving it this many times its squared residual as variance
_UNFELT = 0.05  # a row that shifts the curve by fewer standard deviations need not be ignored
_NOISY = 0.5  # a residual tests the noise if the noise is at least this share of its variance
_TOO_NARROW = 1.2  # a 95% band that is too narrow by this factor holds 90%
_TOO_WIDE = 1.5  # a 95% band that is too wide by this factor holds 99.7%
_FAR_TOO_WIDE = 3.0  # the threshold for blaming the kernel; a too rough one often doubles the band
_UNEVEN = 1.6  # scatter that varies by less than this factor is not reported
_HARMFUL = 0.01  # outliers with a smaller share of the squared residuals raise no alarm
_ROWS = 100_000  # enough to measure the scatter; outliers are sought among all rows
_BIN_ROWS, _MOST_BINS = 15, 8


def scatter_finding(
    fit: Fit, left_out: Prediction, z: Array, names: list[str], unit: str
) -> Finding | None:
    """One finding at most, since each of these faults also looks like the others."""
    data = fit.data
    if fit.model.likelihood.counted:
        return None if fit.is_yes_no else _of_counted(fit, z)
    trusted, some = trusted_rows(fit), subsample(len(data), _ROWS)
    size = rms(z[some] * left_out.part(some).spread_observed) if len(data) else 0.0
    if len(data) - len(fit.outliers) < LEAST_ROWS or size < EXACT * fit.modelled.spread:
        return _too_narrow(fit, z[trusted])
    outliers = np.arange(0)
    if not fit.model.likelihood.robust:
        reach = max(_SUSPECT, np.sqrt(2 * np.log(len(z))))  # the expected largest of n normals
        reach *= np.median(np.abs(z[some])) / MEDIAN_SIZE
        suspects = (z > reach) | (z < -reach)
        if suspects.any():
            own = left_out.part(np.flatnonzero(suspects))
            pull = z[suspects] * (own.spread / np.maximum(own.spread_observed, 1e-100)) ** 2
            # Only a single model can be asked to ignore rows.
            if np.abs(pull).max() > _UNFELT and not fit.model.others:
                left_out = _ignoring(fit, suspects, z * left_out.spread_observed)
                z = quantile_residuals(left_out, data.y)
            outliers = _outliers(fit, z, suspects)
    own = left_out.part(some := np.setdiff1d(some, fit.outliers))
    noisy = own.spread**2 <= (1 - _NOISY) * own.spread_observed**2
    usual = np.delete(z, outliers) if len(outliers) else z[trusted]
    if wrong := _too_narrow(fit, usual) or _too_wide(fit, usual, by_noise=bool(noisy.mean() > 0.5)):
        return wrong

    def among(kept: Mask, quiet: Mask) -> Finding | None:
        rows, searched = some[noisy], "robust" in fit.model.automatic
        varying = _varying(fit, z, rows[quiet[rows]], names)
        return varying or _far_out(z, outliers[kept[outliers]], searched=searched)

    found = among(every := np.ones(len(z), bool), every)
    if not (found or len(fit.outliers)) or not (steps := missed_steps(fit)):
        return found
    rest = among(~beside_steps(fit, steps), ~beside_steps(fit, steps, widely=True))
    return step_finding(fit, steps, names, unit, rest)


def _of_counted(fit: Fit, z: Array) -> Finding | None:
    """What is counted has no varying noise or robust form, so stray rows get no remedy."""
    from scipy.special import ndtri

    far = np.flatnonzero(np.abs(z) > -ndtri(SIGNIFICANCE / 2 / max(len(z), 1)))
    return _too_narrow(fit, z) or _far_out(z, far, searched=True)


def discounted(fit: Fit) -> Finding | None:
    """The rows beside a step are left out, since `scatter_finding` names the step."""
    if len(rows := fit.outliers):
        rows = rows[~beside_steps(fit, missed_steps(fit))[rows]]
    if not len(rows):
        return None
    sentence = f"The fit gives less weight to {points(len(rows))} that the others contradict."
    return Finding("outliers", sentence, rows=rows, alarm=False)


def beyond_error_bars(fit: Fit) -> Finding | None:
    """Notes that the error bars are too small, although the learned noise makes up for it."""
    noise, bars = fit.model.noise, fit.modelled.typical_error
    if noise.held or not 0 < bars < noise.number:
        return None
    ratio = figure(float(np.hypot(1, noise.number / bars)))
    sentence = (
        f"The points scatter {ratio} times as much as their error bars say. "
        "The band allows for that."
    )
    return Finding("error bars too small", sentence, alarm=False)


def _too_narrow(fit: Fit, z: Array) -> Finding | None:
    if not fit.model.noise.held or len(z) < 3 or (size := rms(z)) < _TOO_NARROW:
        return None
    freedom = len(z) / 2  # halved, since neighbours' residuals are correlated
    if chi_squared_tail(size**2 * freedom, freedom) > SIGNIFICANCE:
        return None
    miss = f"points miss the curve by {_times(size)} as much as the band allows for."
    if fit.modelled.typical_error > fit.model.noise.number:
        sentence = f"The error bars are too small: {miss}"
        return _noise_finding("error bars too small", sentence, "Learn extra scatter")
    sentence = f"The noise is set too small: {miss}"
    return _noise_finding("noise too small", sentence, "Learn the noise")


def _noise_finding(kind: str, sentence: str, remedy: str) -> Finding:
    return Finding(kind, sentence, remedy, with_learned_noise, choice="noise")


def _too_wide(fit: Fit, z: Array, *, by_noise: bool) -> Finding | None:
    """Blames only error bars and held hyperparameters, since training has shrunk the others."""
    size, freedom = rms(z), len(z) / 2  # halved, as in `_too_narrow`
    if (
        not 0 < size < 1 / _TOO_WIDE
        or chi_squared_tail(size**2 * freedom, freedom) < 1 - SIGNIFICANCE
    ):
        return None
    wide = f"the band is {_times(1 / size)} as wide as the points need."
    if by_noise and fit.modelled.typical_error > fit.model.noise.number:
        advice = "Check that they are standard deviations, or fit without them."
        return Finding("error bars too large", f"The error bars are too large: {wide} {advice}")
    if by_noise and fit.model.noise.held:
        sentence = f"The noise is set too large: {wide}"
        return _noise_finding("noise too large", sentence, "Learn the noise")
    if size < 1 / _FAR_TOO_WIDE and all(term.amplitude.held for term in fit.model.kernel.terms):
        sentence = f"The values that are set make the curve too unsure: {wide}"
        return Finding("band too wide", sentence, "Learn every value", with_all_learned)
    return None


def _varying(fit: Fit, z: Array, rows: Indices, names: list[str]) -> Finding | None:
    searched = "noise" in fit.model.automatic
    if searched or fit.model.likelihood.heteroscedastic or len(rows) < 2 * LEAST_ROWS:
        return None
    sizes = np.abs(z[rows])
    sizes = np.minimum(sizes, _SUSPECT * np.median(sizes) / MEDIAN_SIZE)
    ratios = [
        _unevenness(column[rows], sizes, SIGNIFICANCE / len(names)) for column in fit.data.x.T
    ]
    if max(ratios) < _UNEVEN:
        return None
    sentence = (
        f"The noise varies with {names[int(np.argmax(ratios))]}, "
        "so the band is too wide in some places and too narrow in others."
    )
    return Finding(
        "varying noise", sentence, "Let the noise vary", _with_varying_noise, choice="noise"
    )


def _with_varying_noise(model: Model) -> Model:
    return with_learned_noise(model).with_likelihood(heteroscedastic=True)


def _unevenness(x: Array, sizes: Array, chance: float) -> float:
    """The largest mean size over the smallest, among bins of x; 1 if chance could explain it.

    This is Levene's test, with a second one for a steady rise or fall, the commonest case.
    """
    count = int(np.clip(len(x) // _BIN_ROWS, 2, _MOST_BINS))
    edges = np.quantile(x, np.arange(1, count) / count)
    # Rows on an edge get a bin to themselves if they are many, as replicates can be.
    bins = edges.searchsorted(x) + edges.searchsorted(x, "right")
    bins -= (bins % 2) * (np.bincount(bins)[bins] < _BIN_ROWS)
    rows = np.bincount(bins)
    means, rows = np.bincount(bins, sizes)[rows > 0] / rows[rows > 0], rows[rows > 0]
    if len(rows) < 2 or not sizes.std():
        return 1.0
    excess = (means - sizes.mean()) / sizes.std()
    place = np.cumsum(rows) - rows / 2 - len(x) / 2
    anyhow = chi_squared_tail(rows @ excess**2, len(rows) - 1)
    steadily = chi_squared_tail((rows @ (place * excess)) ** 2 / (rows @ place**2), 1)
    if min(anyhow, steadily) > chance / 2:
        return 1.0
    return float(means.max() / max(means.min(), 1e-9 * means.max()))


def _ignoring(fit: Fit, suspects: Mask, residuals: Array) -> Prediction:
    """Leave-one-out without the suspects, so that an outlier's neighbours do not look wrong."""
    return fit.discounting(np.where(suspects, _IGNORED * residuals**2, 0.0)).left_out()


def _outliers(fit: Fit, z: Array, suspects: Mask) -> Indices:
    """The suspects that fail a Bonferroni-corrected t test against the other rows' scatter.

    Suspects that pass count towards that scatter, and the test is repeated until none passes.
    """
    from scipy.special import stdtrit

    while True:
        rest = z[~suspects]
        # Outliers inflate a learned noise, so the scale may be below 1 unless the noise is held.
        scale = max(rms(rest), float(fit.model.noise.held))
        freedom = len(rest) / 2  # halved, since neighbours' residuals are correlated
        far = suspects & (np.abs(z) > -stdtrit(freedom, SIGNIFICANCE / len(z)) * scale)
        if (far == suspects).all():
            return np.flatnonzero(far)
        suspects = far


def _far_out(z: Array, rows: Indices, *, searched: bool) -> Finding | None:
    """Report outliers. No remedy is offered if the search has already tried a robust fit."""
    if not len(rows):
        return None
    harmful = bool(z[rows] @ z[rows] > _HARMFUL * (z @ z))
    lie = "lies" if len(rows) == 1 else "lie"
    sentence = f"{points(len(rows))} {lie} far from what the others predict"
    if searched:
        return Finding("outliers", f"{sentence}.", rows=rows, alarm=False)
    sentence += (
        ", which can bend the curve and widen the band." if harmful else ", too few to matter."
    )
    resist = partial(Model.with_likelihood, robust=True)
    return Finding("outliers", sentence, "Resist outliers", resist, rows, harmful, "robust")


def _times(ratio: float) -> str:
    return f"{figure(ratio) if ratio < 1000 else 'over 1,000'} times"
