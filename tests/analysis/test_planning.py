from dataclasses import dataclass, replace
from itertools import product

import numpy as np
import pandas as pd
import pytest
from scipy import integrate, stats
from scipy.spatial.distance import cdist, pdist

import gpdesk
from gpdesk import InputError
from gpdesk.analysis.planning import batch as batches
from gpdesk.analysis.planning.acquisitions import log_approach, log_excess
from gpdesk.analysis.planning.best import best_so_far, chance
from gpdesk.analysis.planning.objectives import Objective
from gpdesk.analysis.planning.request import Request as GoallessRequest
from gpdesk.cancel import Cancelled, cancel_when
from gpdesk.gp.likelihoods.transforms import IDENTITY, TRANSFORMS
from tests.analysis.mixtures import mixture
from tests.benchmarks.planning import goldstein_price

UNIT = ((0.0, 1.0),)
HELD = {"kernel": "rbf(length=0.2, amplitude=1)", "mean": "zero"}


@dataclass(frozen=True)
class Request(GoallessRequest):
    goal: object = "max"


def suggest(fit, asked, names=()):
    return batches.suggest([Objective(fit, asked.goal)], asked, names)


def score(fit, asked, x):
    return batches.score([Objective(fit, asked.goal)], asked, x)


def noise(size, count, seed=0):
    return np.random.default_rng(seed).normal(0, size, count)


@pytest.fixture(scope="module")
def wave():
    """Its peak is at 0.25, and its dip at 0.75."""
    x = np.linspace(0, 1, 15)
    return gpdesk.fit(x, np.sin(2 * np.pi * x) + noise(0.03, 15))


@pytest.fixture(scope="module")
def reactions():
    table = pd.DataFrame(
        product(["water", "ethanol", "toluene"], [20.0, 40.0, 60.0, 80.0]),
        columns=["solvent", "heat"],
    )
    y = 3.0 * (table.solvent == "toluene") - ((table.heat - 50) / 20) ** 2
    return gpdesk.fit(table, y)


@pytest.mark.parametrize("size", [None, 0, 1e-6])
def test_exact_measurements_are_not_repeated_and_a_used_up_grid_says_so(size):
    x = np.array([0, 2, 3, 6])
    fit = gpdesk.fit(x, np.sin(x), noise=size)
    assert sorted(fit.suggest(3, bounds=[(0, 6)], steps=[1])[:, 0]) == [1, 4, 5]
    with pytest.raises(InputError, match="only three remain"):
        fit.suggest(4, bounds=[(0, 6)], steps=[1])
    found = suggest(fit, Request(4, steps=(1,)))
    assert len(found.x) == len(found.reasons) == len(found.predictions[0].mean) == 3
    assert "only three remain" in found.note
    none = suggest(fit, Request(steps=(1,), pending=found.x))
    assert none.x.shape == (0, 1)
    assert "none remain" in none.note


def test_the_last_free_settings_of_a_long_grid_are_found():
    x = np.delete(np.arange(4000.0), [17, 3210])
    fit = gpdesk.fit(x, np.sin(x / 50), kernel="matern32(length=80, amplitude=1)", noise=1e-4)
    assert sorted(suggest(fit, Request(3, steps=(1,))).x[:, 0]) == [17, 3210]


def test_noise_earns_a_repeat_where_the_best_is_uncertain():
    y = [0, 5.1, 0, 0, 5, 0, 0]
    fit = gpdesk.fit(range(7), y, error=0.5, noise=0, kernel="rbf(length=0.5, amplitude=3)")
    found = suggest(fit, Request(2, steps=(1,)))
    assert sorted(found.x[:, 0]) == [1, 4]
    assert all("Repeats" in reason for reason in found.reasons)


@pytest.mark.parametrize(
    ("goal", "where"), [("max", [0.25]), ("min", [0.75]), (0.5, [1 / 12, 5 / 12])]
)
def test_each_goal_leads_to_its_own_setting(wave, goal, where):
    found = suggest(wave, Request(goal=goal))
    assert np.abs(found.x[0, 0] - where).min() < 0.03
    assert found.note == ""
    assert found.predictions[0].mean == pytest.approx(wave.predict(found.x).mean)


def test_learning_goes_to_each_gap_in_the_data():
    x = np.concatenate([np.linspace(start, start + 0.1, 5) for start in (0, 0.45, 0.9)])
    runs = gpdesk.fit(x, np.sin(15 * x)).suggest(2, "learn")
    assert sorted(runs[:, 0]) == pytest.approx([0.275, 0.725], abs=0.06)


@pytest.mark.parametrize("goal", ["max", "learn", 0.5])
def test_a_batch_keeps_apart_from_itself_and_from_pending_runs(wave, goal):
    first = wave.suggest(3, goal)
    assert (first == wave.suggest(3, goal)).all()
    second = wave.suggest(3, goal, pending=first)
    assert pdist(np.vstack([first, second])).min() >= 0.005


def test_a_pending_run_takes_the_score_from_its_neighbourhood():
    fit = gpdesk.fit([0, 0.5, 1], [0, 0.2, 0], noise=0.01, **HELD)
    first = fit.suggest()
    assert fit.suggest(pending=first) == pytest.approx(1 - first, abs=0.05)


def test_steps_count_from_the_lower_bound_and_have_no_rounding_error(wave):
    runs = wave.suggest(7, bounds=(-0.3, 0.35), steps=0.1)
    assert str(sorted(runs[:, 0].tolist())) == "[-0.3, -0.2, -0.1, 0.0, 0.1, 0.2, 0.3]"


def test_bounds_that_leave_out_the_best_lead_to_the_best_within_them(wave):
    assert wave.suggest(bounds=(0.45, 0.9))[0, 0] == pytest.approx(0.45, abs=0.01)
    assert wave.suggest(bounds=(0.44, 0.49))[0, 0] == pytest.approx(0.44, abs=0.01)


def test_categories_go_in_and_come_out_as_labels(reactions):
    ((solvent, heat),) = reactions.suggest()
    assert (solvent, heat) == ("toluene", pytest.approx(50, abs=5))
    runs = reactions.suggest(
        2, bounds=[["water"], (40, 70)], steps=[None, 5], pending=[["water", 50]]
    )
    assert set(runs[:, 0]) == {"water"}
    assert set(runs[:, 1]) <= {40, 45, 55, 60, 65, 70}


def test_dates_are_bounded_and_stepped_as_dates():
    days = pd.date_range("2024-01-01", periods=5, freq="2D")
    fit = gpdesk.fit(days.to_numpy(), [0, 2, 3, 2, 0])
    runs = fit.suggest(2, bounds=("2024-01-03", "2024-01-07"), steps=pd.Timedelta(days=1))
    assert sorted(runs[:, 0]) == [np.datetime64("2024-01-04"), np.datetime64("2024-01-06")]


def test_a_log_input_is_searched_by_decades_and_a_target_is_in_the_users_units():
    x = np.logspace(-6, 2, 9)
    fit = gpdesk.fit(x, x**0.25, log_inputs=[1], transform="log")
    assert fit.suggest(goal=3e-5**0.25)[0, 0] == pytest.approx(3e-5, rel=0.2)


def test_changing_units_changes_only_the_units_of_a_suggestion(wave):
    other = gpdesk.fit(1.7e9 + 1000 * wave.data.x, 1e-6 * wave.data.y + 1)
    assert (other.suggest(2) - 1.7e9) / 1000 == pytest.approx(wave.suggest(2), abs=0.005)


def test_without_data_the_runs_fill_the_space_and_say_so():
    fit = gpdesk.fit(np.empty((0, 2)), [])
    found = suggest(fit, Request(16, bounds=UNIT * 2))
    assert "fill the space" in found.note
    anywhere = np.random.default_rng(0).random((1000, 2))
    assert cdist(anywhere, found.x).min(axis=1).max() < 0.3
    assert np.diff(np.sort(found.x, axis=0), axis=0).max() < 0.15
    with pytest.raises(InputError, match="heat needs bounds"):
        suggest(fit, Request(), names=["heat", "time"])


def test_filling_tries_every_category_and_repeats_nothing():
    x = pd.DataFrame({"kind": pd.Categorical(["a"], list("abcd")), "size": [1.0]})
    runs = gpdesk.fit(x, [1], error=0.5).suggest(7, bounds=[None, (1, 2)], steps=1)
    assert sorted(runs[:3, 0]) == ["b", "c", "d"]
    assert ["a", 1] not in runs.tolist()


@pytest.mark.parametrize(
    ("y", "model", "words"),
    [
        (np.ones(40), {}, "the same"),
        (noise(1, 40), {"kernel": "rbf(length=0.001)"}, "plain average"),
        (
            np.linspace(0, 9, 40) + noise(0.5, 40),
            {"kernel": "rbf(length=1)", "noise": 0.01},
            "narrow",
        ),
    ],
)
def test_a_model_that_cannot_guide_fills_the_space(y, model, words):
    note = suggest(gpdesk.fit(np.linspace(0, 1, 40), y, **model), Request()).note
    assert words in note
    assert "fill the space" in note


def test_a_routine_alarm_does_not_stop_the_search():
    x = np.linspace(0, 1, 120)
    fit = gpdesk.fit(
        x, np.sin(2 * np.pi * x) + (0.01 + 0.4 * x**2) * noise(1, 120), kernel="matern52"
    )
    assert fit.check().findings[0].alarm
    found = suggest(fit, Request())
    assert found.note == ""
    assert found.x[0, 0] == pytest.approx(0.25, abs=0.06)


def test_a_few_batches_find_the_maximum_in_three_inputs():
    top, x = np.array([0.3, 0.8, 0.55]), np.random.default_rng(0).random((8, 3))
    for _ in range(5):
        fit = gpdesk.fit(x, np.exp(-3 * ((x - top) ** 2).sum(axis=1)), kernel="matern52")
        x = np.vstack([x, fit.suggest(3, bounds=UNIT * 3)])
    assert cdist([top], x).min() < 0.03


def test_a_large_fit_is_planned_from_its_own_curve():
    x = np.delete(np.linspace(0, 100, 30_000), np.s_[21_000:21_300])
    y = np.sin(3 * x) + 2 * np.exp(-((x - 40.3) ** 2)) + noise(0.1, len(x))
    fit = gpdesk.fit(x, y, kernel="matern52(length=1.5, amplitude=1)", noise=0.1)
    assert fit.suggest(bounds=(0, 60))[0, 0] == pytest.approx(40.3, abs=0.1)
    assert fit.suggest(goal="learn")[0, 0] == pytest.approx(70.5, abs=0.2)


@pytest.mark.parametrize(
    "kernel",
    [
        "matern52(length=45, amplitude=5)",
        "periodic(length=3, period=96, amplitude=10) + matern52(length=5000, amplitude=0.5)",
    ],
)
def test_a_batch_on_a_long_cycle_visits_the_crests_of_different_high_days(kernel):
    x = np.arange(96 * 600.0)
    truth = 3 * np.sin(2 * np.pi * x / 96) + 0.5 * np.sin(x / 2000)
    fit = gpdesk.fit(x, truth + noise(0.1, len(x)), kernel=kernel, noise=0.1)
    runs = fit.suggest(5)[:, 0]
    assert len(set(runs // 96)) == 5
    assert np.interp(runs, x, truth).min() > 3.4  # the highest crest is 3.5, and the lowest 2.5


def test_without_noise_the_score_is_the_textbook_expected_improvement():
    fit = gpdesk.fit([0, 0.3, 0.7, 1], [0, 1, 0.5, -1], noise=0, **HELD)
    x = np.linspace(0.01, 0.99, 40)[:, None]
    p = fit.predict(x)
    z = (p.mean - 1) / p.sd
    expected = p.sd * (z * stats.norm.cdf(z) + stats.norm.pdf(z))
    assert score(fit, Request(), x) == pytest.approx(expected / expected.max(), abs=1e-4)


@pytest.mark.parametrize("goal", ["min", "learn"])
def test_the_score_peaks_at_the_suggestion_and_is_zero_beyond_the_bounds(wave, goal):
    x, request = np.linspace(0, 1, 501)[:, None], Request(goal=goal, bounds=((0.3, 0.9),))
    scores = score(wave, request, x)
    assert scores.max() == 1
    assert x[scores.argmax()] == pytest.approx(suggest(wave, request).x[0], abs=0.005)
    assert not scores[x[:, 0] < 0.29].any()


@pytest.mark.parametrize("mean", [3.0, 0.0, -2.0, -60.0])
@pytest.mark.parametrize("record", [1e-9, 0.01, 2.0])
def test_gains_match_their_integrals_far_into_the_tail(mean, record):
    def log_integral(gain, low, high):
        top = stats.norm.logpdf(np.clip(mean, low, high), mean)
        f = np.linspace(low, high, 40_001)
        return top + np.log(
            integrate.simpson(gain(f) * np.exp(stats.norm.logpdf(f, mean) - top), x=f)
        )

    centre, one = np.array([mean]), np.ones(1)
    assert log_excess(centre, one) == pytest.approx(log_integral(lambda f: f, 0, 12), abs=1e-4)
    within = log_integral(lambda f: record - np.abs(f), -record, record)
    assert log_approach(centre, one, record * one) == pytest.approx(within, abs=1e-4)


def test_the_best_so_far_is_the_models_and_not_the_luckiest_reading():
    x = [0.9, 0.1, 0.5, 0.5, 0.5, 0.9, 0.9]
    fit = gpdesk.fit(x, [2, -1, 1, 1.1, 0.9, -1, -1], noise=0.5, **HELD)
    best = best_so_far(fit, "max")
    assert (best.row, best.x.tolist()) == (2, [0.5])
    assert best.prediction.sd == pytest.approx(fit.predict([0.5]).sd)
    assert [best_so_far(fit, goal).row for goal in ("min", 0.0)] == [1, 0]
    assert best_so_far(fit, "learn") is best_so_far(fit.without_data(), "max") is None


def test_the_chance_of_meeting_a_limit_follows_the_goal():
    moments = np.array([1.0, 10.0, 1.0, 3.0])[:, None, None]  # weight, mean, variance, noise
    p = gpdesk.Prediction(*moments, [IDENTITY], IDENTITY)
    assert chance(p, 9, "max", False) == pytest.approx(0.8413, abs=1e-4)
    assert chance(p, 8, "min", True) == pytest.approx(0.1587, abs=1e-4)
    assert chance(p, 1, 11.0, False) == pytest.approx(0.4772, abs=1e-4)
    logs = replace(p, transforms=[TRANSFORMS["log"]], transform=TRANSFORMS["log"])
    assert chance(logs, np.exp(9), "max", False) == pytest.approx(0.8413, abs=1e-4)
    assert [chance(logs, -1, goal, False) for goal in ("max", "min")] == [1, 0]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"count": 0}, "count must be"),
        ({"count": 2.5}, "count must be"),
        ({"goal": "best"}, "goal must be"),
        ({"goal": np.nan}, "goal must be"),
        ({"bounds": [None]}, "one entry for each input"),
        ({"bounds": [None, (60, 20)]}, "lower bound of heat"),
        ({"bounds": [None, (0, np.inf)]}, "two finite numbers"),
        ({"bounds": [None, 5]}, "two finite numbers"),
        ({"bounds": [["oil"], None]}, "no category 'oil'"),
        ({"bounds": ["water", None]}, "a list of its labels"),
        ({"bounds": [[], None]}, "at least one category of solvent"),
        ({"steps": [None, -1]}, "step of heat"),
        ({"steps": [1, 1]}, "solvent is a category"),
        ({"pending": [["water"]]}, "pending runs"),
        ({"pending": [["water", np.nan]]}, "pending runs"),
    ],
)
def test_a_bad_argument_is_named(reactions, arguments, words):
    with pytest.raises(InputError, match=words):
        reactions.suggest(**arguments)


def test_planning_can_be_cancelled(wave):
    with cancel_when(lambda: True), pytest.raises(Cancelled):
        wave.suggest()


@pytest.mark.parametrize("goal", ["max", "learn", 2.5])
def test_every_model_of_a_mixture_has_a_say_whichever_leads(goal):
    x, grid = np.array([0, 0.1, 0.2, 0.4, 0.5, 0.9, 1]), np.linspace(0, 1, 41)[:, None]
    y, request = 2 + np.sin(3 * x) + noise(0.05, 7), Request(goal=goal)
    models = {"kernel": "matern32"}, {"kernel": "matern32", "transform": "log"}
    both = score(mixture(x, y, *models), request, grid)
    assert score(mixture(x, y, *models[::-1]), request, grid) == pytest.approx(both)
    for model in models:
        assert np.abs(score(mixture(x, y, model), request, grid) - both).max() > 1e-3


def test_a_model_that_misjudges_the_low_values_does_not_lead_the_search_for_a_minimum():
    x, grid = np.split(np.random.default_rng(0).random((230, 2)), [30])
    y, logs, request = goldstein_price(x), {"transform": "log"}, Request(goal="min")
    mixed = score(mixture(x, y, logs, {}, weights=[1, 4]), request, grid)
    assert mixed == pytest.approx(score(mixture(x, y, logs), request, grid), abs=0.1)


def test_a_batch_effect_is_noise_of_a_new_run():
    # Three exact replicates in a batch with an error of 0.3 are one row with that noise.
    x, y = np.array([0, 0.3, 0.5, 0.7, 1]), np.array([0, 1, 0.8, 0.5, -1])
    kernel, grid = HELD["kernel"] + " + batch(amplitude=0.3)", np.linspace(0, 1, 21)[:, None]
    batches = gpdesk.fit(x.repeat(3), y.repeat(3), kernel=kernel, noise=1e-4, mean="zero")
    rows = gpdesk.fit(x, y, noise=0.3, **HELD)
    for request in Request(), Request(goal="learn"):
        assert score(batches, request, grid) == pytest.approx(score(rows, request, grid), abs=1e-4)


@pytest.mark.parametrize("blank", [[], [0]])
@pytest.mark.parametrize("step", [None, 0.01])
def test_a_log_scale_that_was_not_asked_for_reaches_zero(blank, step):
    x = np.array([*blank, *np.geomspace(0.1, 100, 10)])
    y = 1 + np.log1p(10 * x) + noise(0.2, len(x))
    fit = mixture(x, y, {"log_inputs": [1], "noise": 0.2}, {"transform": "log"}, weights=[9, 1])
    request = Request(goal="min", bounds=((0, 200),), steps=(step,))
    assert suggest(fit, request).x.item() < 0.05
    assert score(fit, request, np.zeros((1, 1))) == 1
    if not blank:
        assert 0 in suggest(fit, replace(request, count=3)).x
    assert suggest(fit, replace(request, pending=np.zeros((1, 1)))).x.item() != 0
    assert suggest(fit, replace(request, goal="max")).x.item() > 100
    assert suggest(fit, replace(request, bounds=((-5, 1),))).x.item() <= 1


def test_only_a_log_that_was_asked_for_refuses_a_target_of_zero():
    x = np.linspace(0, 1, 8)
    y = 0.1 + (x - 0.5) ** 2
    found = suggest(mixture(x, y, {"transform": "log"}), Request(goal=0.0))
    assert found.x.item() == pytest.approx(0.5, abs=0.05)
    with pytest.raises(InputError, match="cannot reach"):
        gpdesk.fit(x, y, transform="log").suggest(goal=0.0)


@pytest.mark.parametrize(("bounds", "far"), [((0.6, 1), False), ((1.5, 2), True)])
def test_a_run_is_called_far_from_the_others_only_if_it_is(bounds, far):
    x = np.append(np.linspace(0, 1, 21), 2.0) if far else np.linspace(0, 1, 21)
    fit = gpdesk.fit(x, np.sin(8 * x), noise=0, **HELD)
    found = suggest(fit, Request(3, bounds=(bounds,)))
    gaps = np.abs(found.x - x).min(axis=1) / np.ptp(bounds)
    assert ["Far from" in reason for reason in found.reasons] == [*(far & (gaps > 0.11))]
    assert any("Far from" in reason for reason in found.reasons) == far
    assert max(map(len, found.reasons)) < 60
