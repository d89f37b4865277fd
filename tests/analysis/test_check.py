from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

import gpdesk
from gpdesk.analysis.checks.check import check
from gpdesk.analysis.checks.scores import quantile_residuals
from gpdesk.gp.data import Data
from gpdesk.gp.fit import Fit
from gpdesk.gp.kernels import formula
from gpdesk.gp.likelihoods.likelihood import Likelihood
from gpdesk.gp.likelihoods.transforms import TRANSFORMS
from gpdesk.gp.model import Model
from gpdesk.gp.options import ModelOptions
from gpdesk.gp.prediction import Prediction
from gpdesk.gp.selection import learn
from gpdesk.gp.training.optimise import train
from tests import reference
from tests.analysis import faults

pytestmark = pytest.mark.filterwarnings("error")


def seeded(seed=1):
    return np.random.default_rng(seed)


def alarms(fit):
    return [finding.kind for finding in check(fit).findings if finding.alarm]


def only(kind, fit, **options):
    (finding,) = (f for f in check(fit, **options).findings if f.kind == kind)
    return finding


def remedied(finding, fit):
    return learn(finding.changes(fit.model), fit.data)


def test_scores_match_refitting_without_each_point():
    x, y = faults.measured(12, seeded())
    held = {"kernel": "rbf(length=0.2, amplitude=1)", "noise": 0.1, "mean": "zero"}
    refits = [
        faults.fit(np.delete(x, i), np.delete(y, i), **held).predict(x[[i]]) for i in range(12)
    ]
    errors = y - [p.mean[0] for p in refits]
    z = errors / [p.sd_observed[0] for p in refits]
    plain = y - [np.delete(y, i).mean() for i in range(12)]
    result = check(faults.fit(x, y, **held), level=0.6827)
    assert result.residuals == pytest.approx(z)
    assert result.scores.rmse == pytest.approx(np.sqrt(np.mean(errors**2)))
    assert f"against {np.sqrt(np.mean(plain**2)):.3g} from always guessing" in result.summary[1]
    assert result.summary[0] == (
        f"{sum(abs(z) < 1)} of 12 points lie inside the 68.27% band "
        "when each is hidden and predicted from the others."
    )


def test_sound_data_are_called_sound_and_seldom_raise_an_alarm():
    fits = [faults.fit(*faults.measured(n, seeded(n))) for n in range(10, 170, 4)]
    assert sum("looks sound" not in check(fit).verdict for fit in fits) <= 2


@pytest.mark.parametrize("kind", list(faults.FAULTS)[:7])
def test_a_fault_gives_one_finding_and_its_remedy_clears_it(kind):
    fit = faults.FAULTS[kind](120, seeded())
    finding = only(kind, fit)
    assert set(alarms(fit)) <= {kind}
    assert finding.alarm or kind == "cycle"  # which the curve may follow well enough
    assert finding.remedy
    assert not any(
        f.alarm or (f.kind == kind and f.remedy) for f in check(remedied(finding, fit)).findings
    )


def test_outliers_are_linked_to_their_rows_before_and_after_the_remedy():
    fit = faults.outliers(100, seeded())
    before = only("outliers", fit)
    after = only("outliers", remedied(before, fit))
    assert before.rows.tolist() == after.rows.tolist() == [0, 1, 2]
    assert not after.alarm


def test_an_outlier_is_not_blamed_on_a_noise_that_is_held_at_the_truth():
    x, y = faults.measured(50, seeded())
    y[7] += 5
    fit = faults.fit(x, y, kernel="rbf(length=0.15, amplitude=1)", noise=faults.NOISE)
    assert alarms(fit) == ["outliers"]
    assert only("outliers", fit).rows.tolist() == [7]


def test_slight_faults_in_very_many_rows_raise_no_alarm():
    x = np.arange(100_000) % 40 / 40
    y = np.sin(6 * x) + seeded().normal(0, 0.105 + 0.01 * x)
    y[5] += 1.5
    fit = faults.fit(x, y, noise=0.1)
    assert alarms(fit) == []
    assert only("outliers", fit).rows.tolist() == [5]


def test_a_cycle_that_the_curve_follows_is_named_in_the_users_words():
    t = np.arange(200.0)
    fit = faults.fit(t, np.sin(2 * np.pi * t / 12) + t / 100 + seeded().normal(0, 0.1, 200))
    finding = only("cycle", fit, write_length=lambda length: f"{length:.0f} months")
    assert "every 12 months" in finding.sentence
    assert remedied(finding, fit).parameters["periodic.period"] == pytest.approx(12, rel=0.01)


def test_a_cycle_that_a_stiff_curve_misses_is_an_alarm():
    t = np.arange(80.0)
    y = np.sin(t) + seeded().normal(0, 0.3, 80)
    assert alarms(faults.fit(t, y, kernel="rbf(length=30, amplitude=1)", noise=0.3)) == ["cycle"]


def test_a_daily_cycle_in_dense_rows_is_named_and_its_remedy_forecasts_it():
    t = faults.logged(14, seeded())
    fit = faults.fit(t, faults.daily(t) + seeded().normal(0, 0.3, len(t)))
    finding, later = only("cycle", fit), np.linspace(16, 17, 25)
    assert "every 1." in finding.sentence
    assert not finding.alarm
    assert "forecasts will miss" in check(fit).verdict
    cured = remedied(finding, fit)
    assert cured.predict(later).mean == pytest.approx(faults.daily(later), abs=0.1)
    assert check(cured).findings == ()


def test_a_cycle_that_the_curve_drops_in_an_outage_is_an_alarm():
    t = faults.logged(30, seeded(), outages=2)
    assert alarms(faults.fit(t, faults.daily(t) + seeded().normal(0, 0.3, len(t)))) == ["cycle"]


def test_two_rush_hours_are_one_daily_cycle():
    t = faults.logged(30, seeded())
    y = np.sin(2 * np.pi * t) + 2 * np.sin(4 * np.pi * t) + seeded().normal(0, 0.3, len(t))
    assert "every 1." in only("cycle", faults.fit(t, y)).sentence


def test_missing_weekends_add_no_cycle_to_a_model_that_has_the_daily_one():
    t = faults.logged(700, seeded(), per_day=24)
    t = t[t % 7 < 4.5]
    y = faults.daily(t) + seeded().normal(0, 0.3, len(t))
    kernel = "periodic(period=1, length=1, amplitude=3)"
    assert check(faults.fit(t, y, kernel=kernel, noise=0.3)).findings == ()


@pytest.mark.parametrize("series", faults.WITHOUT_CYCLE)
def test_random_walks_and_growth_are_not_mistaken_for_a_cycle(series):
    fits = (faults.fit(*series(n, seeded(n))) for n in (60, 150, 400, 2000))
    assert not any(f.kind == "cycle" for fit in fits for f in check(fit).findings)


def test_error_bars_that_are_three_times_the_scatter_are_too_large():
    fit = faults.fit(*faults.measured(200, seeded()), error=3 * faults.NOISE)
    assert alarms(fit) == ["error bars too large"]
    times = only("error bars too large", fit).sentence.split(" times")[0].split()[-1]
    assert float(times) == pytest.approx(3, rel=0.15)


def test_an_amplitude_held_far_too_large_is_offered_learning():
    x, y = faults.measured(60, seeded())
    fit = faults.fit(x, y, kernel="matern12(length=0.3, amplitude=30)", noise=faults.NOISE)
    assert alarms(fit) == ["band too wide"]
    assert alarms(remedied(only("band too wide", fit), fit)) == []


def test_a_noise_held_at_the_truth_is_not_called_too_large():
    sets = (faults.measured(n, seeded(n)) for n in range(10, 50, 2))
    assert not any("noise too large" in alarms(faults.fit(*s, noise=faults.NOISE)) for s in sets)


def test_a_trend_that_the_curve_follows_is_information():
    x = np.arange(30.0)
    finding = only("trend", faults.fit(x, 10 + 2 * x + seeded().normal(size=30)))
    assert not finding.alarm
    assert finding.changes(Model(formula.parse("rbf"))).mean == "linear"


def test_learned_scatter_beyond_the_error_bars_is_information():
    x, y = faults.measured(60, seeded())
    assert not only("error bars too small", faults.fit(x, y, error=faults.NOISE / 3)).alarm
    assert "error bars" not in str(check(faults.fit(x, y, error=faults.NOISE)).findings)


def test_few_points_under_maximum_likelihood_are_offered_averaging():
    fit = faults.fit(*faults.measured(5, seeded()), training="ml")
    assert alarms(fit) == ["too few points"]
    after = remedied(only("too few points", fit), fit)
    assert alarms(after) == []
    assert "only 5 points" in check(after).verdict


def test_pure_noise_is_no_better_than_an_average():
    assert alarms(faults.no_pattern(100, seeded())) == ["no better than average"]


@pytest.mark.parametrize("seed", range(3))
def test_a_faint_curve_in_many_rows_is_a_pattern_that_guides_the_next_runs(seed):
    rng = np.random.default_rng(seed)
    x, noise = rng.uniform(0, 10, 7000), rng.normal(size=7000)
    fit = faults.fit(x, 0.2 * np.sin(x) + noise, training="ml")
    assert alarms(fit) == []
    assert np.sin(fit.suggest(1)).min() > 0.7
    assert alarms(faults.fit(x, noise, training="ml")) == ["no better than average"]


@pytest.mark.parametrize(
    ("shape", "said"),
    [
        (lambda a, b, c: a + (b - 0.5) ** 2 * 3 + c, "along x2:"),
        (lambda a, b, c: 4 * a * c + b, "along x1 and x3:"),
    ],
)
def test_a_plane_through_a_curved_surface_is_offered_a_bend(shape, said):
    rng = seeded()
    x = rng.random((50, 3))
    fit = faults.fit(x, shape(*x.T) + rng.normal(0, 0.05, 50), kernel="linear")
    assert said in check(fit).verdict
    assert alarms(remedied(only("curve", fit), fit)) == []


def test_a_length_held_far_too_long_is_offered_learning():
    fit = faults.fit(*faults.measured(60, seeded()), kernel="rbf(length=50, amplitude=30)")
    assert alarms(remedied(only("curve", fit), fit)) == []


@pytest.mark.parametrize("inputs", [1, 4])
def test_straight_data_under_a_linear_kernel_follow_no_curve(inputs):
    fits = (faults.straight(30, np.random.default_rng(i), inputs) for i in range(10))
    assert not any("curve" in alarms(fit) for fit in fits)
    assert alarms(faults.fit(np.arange(30), 2 * np.arange(30), kernel="linear")) == []


def test_a_length_held_far_too_short_is_offered_learning():
    x = np.linspace(0, 1, 40)
    fit = faults.fit(x, np.cos(13 * x), kernel="rbf(length=0.001, amplitude=1)", noise=0.1)
    assert alarms(remedied(only("no better than average", fit), fit)) == []


def test_an_input_without_effect_is_named():
    x = np.array([(a, b) for a in range(5) for b in range(3)], float)
    findings = check(faults.fit(x, np.sin(x[:, 0])), names=["a", "b"]).findings
    assert [(f.sentence, f.alarm) for f in findings] == [("b has no detectable effect.", False)]
    assert "no effect" not in str(check(faults.fit(x, np.sin(x[:, 0]) + x[:, 1] / 5)).findings)


def test_blocks_of_a_dense_series_are_harder_to_predict_than_single_points():
    walk = np.cumsum(seeded().normal(size=501))
    result = check(faults.fit(np.arange(501), walk, kernel="matern12"))
    assert result.blocks.rmse > 1.5 * result.scores.rmse
    assert "each spanning 20" in result.summary[2]
    assert check(faults.fit(np.arange(50), walk[:50])).blocks is None


def test_held_out_rows_are_scored_and_can_spoil_the_verdict():
    x, y = faults.measured(80, seeded())
    fit, unseen = faults.fit(x[:60], y[:60]), Data(x[60:, None], y[60:])
    assert check(fit, held_out=unseen).held_out.inside >= 17
    shifted = check(fit, held_out=replace(unseen, y=unseen.y + 5))
    assert "0 of 20" in shifted.summary[-1]
    assert "held-out" in shifted.verdict
    assert check(fit, held_out=unseen.take(np.arange(0))).held_out is None


def test_units_and_the_order_of_rows_change_no_finding():
    data = faults.outliers(60, seeded()).data
    fit = faults.fit(1.7e9 + 1e5 * data.x[::-1], 1e-6 * data.y[::-1])
    assert only("outliers", fit).rows.tolist() == [58, 59]


@pytest.mark.parametrize("n", [0, 1, 2, 24])
@pytest.mark.parametrize("shape", ["coincident", "constant", "exact", "two inputs"])
@pytest.mark.parametrize(
    ("options", "mean"),
    [
        ({}, "constant"),
        ({"robust": True, "heteroscedastic": True, "transform": "log"}, "constant"),
        ({}, "zero"),
    ],
)
@pytest.mark.parametrize("noise", [0, 0.1])
def test_awkward_manual_fits_get_a_verdict(n, shape, options, mean, noise):
    x = np.linspace(0, 5, n)[:, None] * (shape != "coincident")
    y = 2 + np.sin(x[:, 0]) * (shape != "constant")
    data = Data(np.hstack([x, x**2]) if shape == "two inputs" else x, y)
    model = Model(formula.parse("rbf"), replace(Likelihood().with_noise(noise), **options), mean)
    result = check(Fit.of(model.held(), data))
    assert np.isfinite(result.residuals).all()
    assert result.verdict.endswith(".")
    assert (result.scores is None) == (n < 2)


@pytest.mark.parametrize("y", [np.sin, np.ones_like, np.square])
def test_exact_data_raise_no_alarm(y):
    x = np.linspace(0, 6, 40)
    assert alarms(faults.fit(x, y(x))) == []


def test_the_bike_data_at_the_start_values_have_too_little_noise():
    x, y = (column[reference.BIKE_TRAINING] for column in reference.bike())
    kernel = f"rbf(length={0.2 / 2**0.5}, amplitude={0.5**0.5})"
    assert alarms(faults.fit(x, y, kernel=kernel, noise=0.1, mean="zero")) == ["noise too small"]


@pytest.mark.parametrize("name", ["mcycle", "lidar"])
def test_the_classic_cases_of_varying_noise_are_found_and_cured(name):
    table = np.loadtxt(reference.folder() / "tables" / f"{name}.csv", delimiter=",", skiprows=1)
    fit = faults.fit(*table.T)
    assert alarms(fit) == ["varying noise"]
    assert alarms(remedied(only("varying noise", fit), fit)) == []


def test_a_noise_set_too_small_is_not_mistaken_for_a_fast_cycle():
    fits = (faults.noise_too_small(100, seeded([100, i])) for i in range(30))
    assert not any("cycle" in alarms(fit) for fit in fits)


def doses(shape, rows=30):
    rng = seeded()
    x = np.column_stack([rng.random(rows), 10 ** rng.uniform(-3, 0, rows)])
    return x, x[:, 0] + shape(x[:, 1]) + rng.normal(0, 0.03, rows)


def test_a_dose_that_acts_by_its_logarithm_is_offered_a_log_scale():
    (x, y), (new_x, new_y) = (doses(lambda d: d / (d + 0.02), rows) for rows in (30, 300))
    fit = faults.fit(x, y)
    finding = only("log scale", fit, names=["heat", "dose"])
    better = remedied(finding, fit)
    before, after = (np.std(f.predict(new_x).mean - new_y) for f in (fit, better))
    assert (finding.alarm, "with dose on" in finding.sentence) == (True, True)
    assert after < 0.7 * before
    assert not alarms(better)


def test_doses_that_are_merely_spaced_by_ratios_are_left_on_their_scale():
    assert not alarms(faults.fit(*doses(lambda dose: 2 * dose)))


def test_no_log_scale_is_offered_that_would_discard_a_locked_length():
    x = np.geomspace(1, 1000, 40)
    y = np.log(x) + seeded().normal(0, 0.05, 40)
    assert "log scale" in alarms(faults.fit(x, y, kernel="rbf + matern12"))
    assert "log scale" not in alarms(faults.fit(x, y, kernel="rbf(length=300) + matern12"))


def test_a_daily_cycle_is_no_news_to_an_automatic_model():
    t = faults.logged(14, seeded(), per_day=12)
    assert check(gpdesk.fit(t, faults.daily(t) + seeded().normal(0, 0.3, len(t)))).findings == ()


@pytest.mark.parametrize("kernel", ["matern52", "auto"])
def test_the_error_for_drill_holes_is_that_in_new_holes(kernel):
    (x, y), ratios = faults.holes(60, seeded()), []
    for seed in 4, 3, 2:  # The error in twelve holes is itself uncertain by a fifth.
        fit = gpdesk.fit(*faults.holes(12, seeded(seed)), kernel=kernel)
        result = fit.check(names=["east", "north", "depth"])
        ratios.append(result.scores.rmse / np.sqrt(np.mean((fit.predict(x).median - y) ** 2)))
    assert np.mean(ratios) == pytest.approx(1, rel=0.3)
    assert result.summary[0].endswith("with all rows that have the same east and north.")
    assert alarms(fit) == ["batches"] * (kernel != "auto")


def test_a_band_that_ignores_batches_is_handed_to_automatic():
    fit = faults.fit(*faults.batches(seeded(3)))
    assert alarms(fit) == ["batches"]
    cured = check(remedied(only("batches", fit), fit))
    assert "looks sound" in cured.verdict
    assert "new batch" not in cured.verdict


def test_the_verdict_names_what_was_not_tested():
    replicated = check(faults.fit(*faults.batches(seeded(), offset=0))).verdict
    assert replicated.endswith("Predictions beyond the data and for a new batch are not tested.")
    x = np.repeat([0.0, 1, 2], 8)
    assert "between the settings" in check(faults.fit(x, x + seeded().normal(size=24) / 9)).verdict
    x, y = faults.measured(60, seeded())
    fit = faults.fit(x[x < 0.9], y[x < 0.9])
    assert check(fit).verdict.endswith("Predictions beyond the data are not tested.")
    assert "not tested" not in check(fit, held_out=Data(x[x > 0.9, None], y[x > 0.9])).verdict


def test_exact_copies_are_an_alarm_until_they_count_once():
    fit = faults.fit(*faults.copied(seeded()))
    before = only("copies", fit)
    assert (alarms(fit), before.rows.tolist()) == (["copies"], list(range(40, 80)))
    after = only("copies", remedied(before, fit))
    assert (after.alarm, after.remedy) == (False, "")
    assert "leaves 40 points" in after.sentence


def test_rounded_replicates_that_agree_are_not_copies():
    x = np.repeat(np.arange(12.0), 10)
    assert "copies" not in alarms(faults.fit(x, np.round(x / 3 + seeded().normal(0, 0.5, 120))))


@pytest.mark.parametrize("shape", [faults.peak, faults.step])
def test_a_sharp_place_is_not_called_outliers(shape):
    fit = faults.fit(*shape(150, seeded(0)))
    (finding,) = check(fit).findings
    assert (finding.kind, finding.remedy) == ("sharp place", "Use Automatic")
    assert alarms(remedied(finding, fit)) == []


def test_residuals_are_the_normal_deviates_of_the_mixtures_own_distribution():
    """The members are a normal and a log-normal, and the last y is far out in the lower tail."""
    y, weights = np.array([0.5, 2, 9, 40, 1e-4]), np.array([0.7, 0.3])
    fields = weights, [8, 1], [0.09, 0.16], [0.16, 0.09]
    scales = [TRANSFORMS[None], TRANSFORMS["log"]]
    mixture = Prediction(*(np.tile(np.c_[f], 5) for f in fields), scales, scales[0])
    members = stats.norm(8, 0.5), stats.lognorm(0.5, scale=np.e)
    expected = stats.norm.ppf(weights @ [member.cdf(y) for member in members])
    assert quantile_residuals(mixture, y) == pytest.approx(expected)


@pytest.mark.parametrize("kind", ["varying noise", "outliers"])
def test_what_the_search_has_weighed_gets_no_alarm_and_no_button(kind):
    data = faults.FAULTS[kind](80, seeded()).data
    assert not any(f.alarm or f.remedy for f in check(gpdesk.fit(data.x, data.y)).findings)


@pytest.mark.parametrize(
    ("kind", "fixed"),
    [("noise too small", {"noise": faults.NOISE / 2}), ("outliers", {"robust": False})],
)
def test_a_choice_that_the_user_fixed_wrongly_is_freed(kind, fixed):
    x, y = faults.measured(120, seeded())
    y[:4] += (kind == "outliers") * np.array([2, -2, 2, -2])
    model = ModelOptions(**fixed).model()
    fit = train(model, Data(x[:, None], y))
    finding = only(kind, fit)
    assert finding.remedy.startswith("Let Automatic")
    assert finding.changes(model) == ModelOptions().model()


def test_an_automatic_band_that_fails_says_where_and_offers_to_look_harder():
    """The model is trained without a search, as if that had found nothing."""
    x = seeded().random(600)
    data = Data(x[:, None], np.sin(5 * x) + seeded(2).normal(0, 0.1 + 0.4 * (x > 0.7)))
    fit = train(ModelOptions().model(), data)
    finding = only("band too narrow", fit, names=["dose"])
    assert "at high values of dose" in finding.sentence
    assert (finding.remedy, finding.changes(fit.model).thorough) == ("Look harder", True)
    assert not only("band too narrow", Fit.of(finding.changes(fit.model), data)).remedy
