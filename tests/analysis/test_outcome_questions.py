"""Every question, put to every kind of outcome."""

from functools import cache

import numpy as np
import pytest
from scipy.special import ndtr

import gpdesk
from gpdesk.analysis.checks.check import check
from gpdesk.analysis.checks.reliability import reliability_finding
from gpdesk.analysis.groups import differences, sharing
from gpdesk.analysis.planning.best import chance
from gpdesk.gp.events import events_of
from gpdesk.gp.selection import learn

X = np.linspace(0, 10, 160)
HILL = 1.5 * np.cos((X - 6) / 2)  # It peaks at 6, and crosses 0 at 6 - pi.
# Each outcome's curve as a function of the latent value, its range, and words that describe it.
KINDS = {
    "yes or no": (ndtr, 0, 1, "read as yes or no. The chance"),
    "k of n": (ndtr, 0, 1, "successes in trials, which scatter about as chance"),
    "counts": (np.exp, 0, np.inf, "times as much as chance alone would. The rate"),
    "below": (lambda f: f, -np.inf, np.inf, "values are only known to be below a limit"),
    "percent": (lambda f: np.clip(50 + 40 * f, 0, 100), 0, 100, "stays between 0 and 100"),
    "zeros": (lambda f: np.maximum(f + 0.5, 0), 0, np.inf, "never goes below 0"),
}
each_kind = pytest.mark.parametrize("kind", KINDS)


def measured(kind, f, seed=1):
    random, curve = np.random.default_rng(seed), KINDS[kind][0]
    noisy, trials = f + 0.3 * random.normal(size=f.shape), random.integers(5, 30, f.shape)
    return {
        "yes or no": {"y": random.binomial(1, ndtr(f)), "outcome": "binary"},
        "k of n": {"y": random.binomial(trials, ndtr(f)), "trials": trials},
        "counts": {"y": random.poisson(np.exp(2 * noisy - f - 0.18)), "outcome": "counts"},
        "below": {"y": np.maximum(noisy, -0.5), "below": noisy < -0.5},
        "percent": {"y": curve(noisy), "limits": (0, 100)},
        "zeros": {"y": curve(noisy), "limits": (0, None)},
    }[kind]


@cache
def fitted(kind):
    return gpdesk.fit(X, kernel="matern52", **measured(kind, HILL))


@each_kind
def test_a_sound_fit_is_described_and_raises_no_alarm(kind):
    fit = fitted(kind)
    found = fit.check()
    assert KINDS[kind][3] in fit.description
    assert found.sound
    assert not found.findings
    assert not events_of(fit._core)
    assert found.residuals.std() == pytest.approx(1, abs=0.15)
    assert ("classified right" in found.summary[0]) == (kind == "yes or no")
    assert (found.calibration is None) == (kind in ("percent", "zeros"))
    if bins := found.calibration:
        low, high = bins.interval(0.99)
        assert len(low) > 3
        assert ((low < bins.predicted) & (bins.predicted < high)).all()


@each_kind
def test_a_stiff_model_is_found_and_its_remedy_keeps_the_outcome(kind):
    fit = gpdesk.fit(X, kernel="linear", **measured(kind, HILL))
    alarm = fit.check().findings[0]
    assert alarm.alarm
    cured = learn(alarm.changes(fit.model), fit.data)
    assert cured.transform is fit.transform
    assert check(cured).sound


@each_kind
def test_answers_hold_the_truth_on_the_scale_of_y(kind):
    fit, (curve, least, most, _) = fitted(kind), KINDS[kind]
    found = fit.features(level=0.99)
    assert found.area.low < np.trapezoid(curve(HILL), X) < found.area.high
    assert found.height.low <= curve(1.5) <= found.height.high <= most
    rising = gpdesk.fit(X[:96], kernel="matern52", **measured(kind, HILL[:96]))
    x = rising.invert([curve(0.0)], 0.99, observed=kind in ("yes or no", "k of n"))
    assert x.low[0] < 6 - np.pi < x.high[0]
    assert x.value[0] == pytest.approx(6 - np.pi, abs=0.7)
    assert all(4 < run < 8 for run in fit.suggest(1, pending=[1.0]).ravel())
    if least == 0:
        assert fit.suggest(1, goal=0).item() == fit.suggest(1, goal="min").item()
        assert chance(fit.predict([0.0]), 0, "max", observed=True) == pytest.approx(1)


@each_kind
def test_a_total_has_the_scatter_of_new_measurements(kind):
    fit, (_, least, most, _) = fitted(kind), KINDS[kind]
    found = fit.totals(X[::16], np.arange(10))
    low, high = fit.predict(X[::16]).interval(observed=True)
    assert (found.high - found.low)[:-1].sum() == pytest.approx((high - low).sum(), rel=0.15)
    assert least <= found.low.min() <= found.high[:-1].max() <= most
    if kind in ("yes or no", "counts"):
        assert not (np.append(found.low, found.high) % 1).any()


@each_kind
def test_groups_differ_as_they_truly_do(kind):
    group, (curve, least, most, _) = np.arange(len(X)) % 2, KINDS[kind]
    x, kernel = np.c_[X, group], "matern52(inputs=[1]) + offset(inputs=[2])"
    fit = gpdesk.fit(x, kernel=kernel, categories=[2], **measured(kind, HILL + 1.2 * group - 0.6))
    found = differences(fit._core, 0, [1], 0.99)[1]
    hill = np.interp(found.x, X, HILL)
    truth = curve(hill + 0.6) - curve(hill - 0.6)
    assert ((found.low <= truth) & (truth <= found.high) & (found.high <= most - least)).all()
    assert sharing(fit._core) == ("factor" if kind == "counts" else "offset")
    assert [each.verdict for each in fit.effects().inputs] == ["matters"] * 2


@pytest.mark.parametrize("kind", ["yes or no", "counts"])
def test_what_is_counted_but_fitted_as_numbers_is_offered_its_outcome(kind):
    given = measured(kind, HILL)
    fit = gpdesk.fit(X, given["y"], kernel="matern52")
    offer = fit.check().findings[0]
    assert offer.remedy == f"Fit as {kind}"
    assert learn(offer.changes(fit.model), fit.data).model.likelihood.outcome == given["outcome"]


def test_timid_chances_fail_their_calibration():
    kernel = "rbf(length=2, amplitude=0.02)"
    fit = gpdesk.fit(X, kernel=kernel, mean="zero", noise=0, **measured("k of n", HILL))
    assert "The chances are off" in reliability_finding(fit, fit.check().calibration).sentence


def test_half_of_the_beetles_die_at_the_published_dose():
    """Bliss's (1935) flour beetles, whose curve starts well above 0."""
    dose = [1.6907, 1.7242, 1.7552, 1.7842, 1.8113, 1.8369, 1.8610, 1.8839]
    fit = gpdesk.fit(dose, [6, 13, 18, 28, 52, 53, 61, 60], trials=[59, 60, 62, 56, 63, 59, 62, 60])
    assert fit.invert([0.5]).value == fit.invert_rise().value == pytest.approx(1.775, abs=0.007)


def test_limits_alone_are_not_called_a_constant():
    fit = gpdesk.fit(np.arange(12), np.full(12, 0.5), below=np.ones(12, bool))
    assert "only a guess" in fit.description
