"""Several goals, rules, candidates and failed runs, through `gpdesk.plan`."""

from itertools import product

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import gpdesk
from gpdesk.analysis.planning import pareto
from gpdesk.analysis.planning.hypervolume import HypervolumeImprovement
from gpdesk.analysis.planning.objectives import Known, Objective, Within
from gpdesk.analysis.planning.region import Region
from gpdesk.analysis.planning.request import Request
from gpdesk.analysis.planning.tradeoffs import likely_gain, predicted_front
from gpdesk.errors import InputError

BOX = {"a": (0, 1), "b": (0, 1)}


def runs(count=16):
    """Strength and viscosity both rise with a. Only strength has a best b, at 0.6."""
    a, b = np.random.default_rng(0).random((2, count))
    return pd.DataFrame({"a": a, "b": b, "strength": a - 2 * (b - 0.6) ** 2, "viscosity": 1e3 * a})


@pytest.mark.parametrize("goals", [1, 2, 3, 4])
def test_the_boxes_fill_exactly_what_the_front_leaves_unbeaten(goals):
    ranks = np.random.default_rng(goals).integers(1, 6, (12, goals))
    low, high = pareto.open_boxes(ranks[pareto.front(ranks)], 6)
    cells = np.array(list(product(range(6), repeat=goals)))[:, None]
    covered = ((low <= cells) & (cells < high)).all(axis=2).sum(axis=1)
    assert (covered == ~(cells < ranks).all(axis=2).any(axis=1)).all()


@pytest.mark.parametrize(("goal", "transform"), [("max", "none"), ("min", "log"), (2.2, "none")])
def test_the_expected_hypervolume_agrees_with_sampling(goal, transform):
    x, new = np.array([[0.0], [0.3], [1]]), np.array([[0.15], [0.6], [0.8]])
    model = {"kernel": "rbf(length=0.3, amplitude=0.3)", "noise": 1e-4}
    fits = [
        gpdesk.fit(x, [1, 1.4, 3], transform=transform, **model),
        gpdesk.fit(x, [3, 2.5, 2], **model),
    ]
    objectives = [Objective(fits[0]._core, goal), Objective(fits[1]._core, "max")]
    objectives.append(Objective(fits[1]._core, Within(high=3.1)))
    own = [each.aim.utility(fit.data.y) for each, fit in zip(objectives[:2], fits, strict=True)]
    frame = np.array([np.min(own, axis=1) - 0.2, np.ptp(own, axis=1)])
    ours = np.exp(HypervolumeImprovement(objectives, x, frame)(new, np.zeros(3, bool))) / 16

    grids = [start + (np.arange(300) + 0.5) * 4 / 300 for start in frame[0]]
    unbeaten = ~((grids[0][:, None, None] < own[0]) & (grids[1][:, None] < own[1])).any(axis=2)
    levels, passing = (np.arange(400) + 0.5) / 400, []
    for each, grid in zip(objectives[:2], grids, strict=True):
        values = np.array([each.model.predict(new).quantile(q) for q in levels])
        passing.append((each.aim.utility(values)[..., None] > grid).mean(axis=0))
    expected = (passing[0] @ unbeaten * passing[1]).sum(axis=1) * (4 / 300) ** 2
    assert_allclose(
        ours, expected * objectives[2].goal.chance(fits[1].predict(new)), rtol=0.15, atol=1e-4
    )


def test_a_goal_is_raised_while_another_response_stays_under_its_cap():
    found = gpdesk.plan(runs(), {"strength": "max", "viscosity": "<= 500"}, BOX)
    assert_allclose(found.runs[["a", "b"]], [[0.5, 0.6]], atol=0.07)
    assert found.runs.reason[0].endswith("chance to beat the best strength.")
    hopeless = gpdesk.plan(runs(), {"strength": "max", "viscosity": "<= -50"}, BOX)
    assert hopeless.runs.reason[0] == "Under 1% chance to meet the limits."
    assert list(found.front.index) == [runs().query("viscosity <= 500").strength.idxmax()]


def test_a_limit_that_is_out_of_reach_is_approached():
    assert gpdesk.plan(runs(), {"viscosity": "<= -500"}, BOX, count=2).runs.a.max() < 0.02


def test_a_batch_spreads_along_the_front_though_results_are_missing():
    table = runs()
    table.loc[::4, "viscosity"] = np.nan
    found = gpdesk.plan(table, {"strength": "max", "viscosity": "min"}, BOX, count=5)
    assert_allclose(found.runs.b, 0.6, atol=0.15)
    assert np.diff(np.sort(found.runs.a)).min() > 0.04
    assert found.front.viscosity.notna().all()


def test_a_cost_may_be_a_formula():
    found = gpdesk.plan(runs()[["a", "b", "strength"]], {"strength": "max", "2a + b": "<= 1.2"})
    assert 1.1 < found.runs["2a + b"][0] <= 1.2
    assert found.runs["2a + b"][0] == pytest.approx(2 * found.runs.a[0] + found.runs.b[0])


def test_a_first_design_fills_the_space_in_random_order_and_predicts_nothing():
    factors = {"heat": (20, 90), "time": (10, 60, 5), "dose": (1, 1000, "log")}
    factors |= {"solvent": ["water", "ethanol"], "size": [1, 2, 5]}
    found = gpdesk.plan(pd.DataFrame(), {"yield": "max", "cost": "min"}, factors, count=12).runs
    assert found[["yield", "cost"]].isna().all(axis=None)
    assert np.diff(np.sort(found.heat)).max() < 7
    assert (found.time % 5 == 0).all()
    assert 4 <= (found.dose < 32).sum() <= 8
    assert 5 <= (found.solvent == "water").sum() <= 7
    assert set(found["size"]) == {1, 2, 5}
    assert not found.heat.is_monotonic_increasing


@pytest.mark.parametrize("steps", [(None, None, None), (5, 5, 5), (2, 5, 0.5), (3, 7, None)])
def test_every_run_obeys_the_rules_after_rounding(steps):
    factors = {n: (0, 100, s) if s else (0, 100) for n, s in zip("abc", steps, strict=True)}
    rules, table = ["a + b + c = 100", "10 <= a + 2 * b <= 120", "c >= a"], pd.DataFrame()
    for _ in range(3):
        new = gpdesk.plan(table, {"y": "max"}, factors, rules, count=5).runs[[*"abc"]]
        table = pd.concat([table, new.assign(y=-((new.a - 30) ** 2) - (new.b - 35) ** 2)])
    a, b, c, y = table.to_numpy().T
    assert_allclose(a + b + c, 100, atol=1e-8)
    assert ((a + 2 * b >= 10) & (a + 2 * b <= 120 + 1e-8) & (c >= a - 1e-8)).all()
    assert all((v % s == 0).all() for v, s in zip((a, b, c), steps, strict=True) if s)
    assert y.max() > -30


def test_columns_that_sum_to_a_constant_are_kept_so():
    rng = np.random.default_rng(0)
    x = np.column_stack([(100 * rng.dirichlet([1, 1, 1], 12)).round(1), rng.uniform(20, 90, 12)])
    y = x[:, 0] + x[:, 1] + x[:, 3]
    assert_allclose(gpdesk.fit(x, y).suggest(3)[:, :3].sum(axis=1), 100)
    found = gpdesk.plan(pd.DataFrame(np.c_[x, y], columns=[*"abcTy"]), {"y": "max"})
    assert "a + b + c = 100" in found.note


def test_runs_come_from_the_candidates_until_they_are_used_up():
    table = runs(30)
    done, listed = table[:25], table[["a", "b"]]
    goals = {"strength": "max", "viscosity": "min"}
    found = gpdesk.plan(
        done, goals, candidates=listed, pending=listed[25:26], failed=listed[26:27], count=3
    )
    assert sorted(found.runs.index) == [27, 28, 29]
    with pytest.raises(InputError, match="only five remain: every other candidate"):
        gpdesk.plan(done, goals, candidates=listed, count=6)


def test_candidates_obey_limits_and_steps_exactly_but_totals_may_be_rounded():
    listed = pd.DataFrame({"a": [0.5, 0.501, 0.2], "b": [0.5, 0.5, 0.25], "name": [*"xyz"]})
    table, goals = runs()[["a", "b", "strength"]], {"strength": "max"}
    assert len(gpdesk.plan(table, goals, BOX, ["a + b = 1"], listed, count=2).runs) == 2
    assert len(gpdesk.plan(table, goals, rules=None, candidates=listed, count=3).runs) == 3
    with pytest.raises(InputError, match="only one remains"):
        gpdesk.plan(table, goals, BOX | {"b": (0, 1, 0.1)}, ["a + b <= 1"], listed, count=2)


@pytest.mark.parametrize("others", [(0, 100), (0, 100, 1), [0, 20, 49, 50, 79, 98]])
def test_a_list_of_numbers_can_stand_in_a_rule(others):
    factors = {"a": [0, 1, 2, 80], "b": others, "c": others}
    found = gpdesk.plan(None, {"y": "max"}, factors, ["a + b + c = 100", "b >= c"], count=5).runs
    assert_allclose(found.a + found.b + found.c, 100)
    assert (found.b >= found.c).all()
    assert set(found.a) == {0, 1, 2, 80}


def test_the_one_setting_of_long_lists_that_obeys_a_rule_is_found():
    factors = {name: [0, *(6.0**j * np.arange(1, 6) / 3)] for j, name in enumerate("abcdefg")}
    found = gpdesk.plan(None, {"y": "max"}, factors, ["3 * (a + b + c + d + e + f + g) = 7783"])
    assert_allclose(3 * found.runs[[*factors]], [[1, 6, 0, 0, 0, 7776, 0]])


def test_a_coded_design_has_settings_between_its_levels():
    a, b = np.array(list(product([-1, 0, 1], repeat=2))).T
    table = pd.DataFrame({"a": a, "b": b, "y": 9 - (a - 0.4) ** 2 - (b + 0.4) ** 2})
    assert_allclose(gpdesk.plan(table, {"y": "max"}).runs[["a", "b"]], [[0.4, -0.4]], atol=0.25)


def test_a_range_of_dates_may_be_text_and_gives_whole_days():
    days = pd.date_range("2020-01-01", periods=8, freq="7D")
    table = pd.DataFrame({"sown": days, "y": -((np.arange(8) - 3.5) ** 2)})
    day = gpdesk.plan(table, {"y": "max"}, {"sown": ("2020-01-01", "2020-03-01")}).runs.sown[0]
    assert days[3] < day == day.normalize() < days[4]


def test_a_list_that_looks_like_a_range_is_pointed_out():
    assert "“a” takes only" in gpdesk.plan(runs(), {"strength": "max"}, BOX | {"a": [0, 1]}).note


def test_names_that_look_like_formulas_or_like_the_answer_are_kept():
    found = gpdesk.plan(None, {"Na+": "min"}, {"reason": (0, 1)}, count=3).runs
    assert sorted(found.reason) == [0, 0.5, 1]


def test_the_planner_keeps_away_from_where_runs_fail():
    table = runs(24)[["a", "b", "strength"]].astype({"strength": object})
    table.loc[table.a > 0.6, "strength"] = "Failed"
    assert gpdesk.plan(table, {"strength": "max"}, BOX, count=3).runs.a.max() < 0.7
    assert gpdesk.plan(table[table.a <= 0.6], {"strength": "max"}, BOX).runs.a[0] > 0.9


def test_plan_and_suggest_agree():
    table = runs()
    ours = gpdesk.plan(table[["a", "b", "strength"]], {"strength": "max"}, count=3).runs
    assert_allclose(ours[["a", "b"]], gpdesk.fit(table[["a", "b"]], table.strength).suggest(3))


def test_the_recommendation_follows_the_priorities_and_the_gain_is_what_is_left():
    table = runs()
    fit = gpdesk.fit(table[["a", "b"]], table.strength)._core
    region, chosen = Region.of(fit, Request(bounds=[(0, 1)] * 2)), []
    for priority in 0.3, 3:
        goals = [
            Objective(fit, "max", priority=priority),
            Objective(Known(lambda x: x[:, 0]), "min"),
        ]
        front = predicted_front(goals, region, fit.data.x)
        chosen.append(front.x[front.recommended])
    assert_allclose(np.array(chosen)[:, 1], 0.6, atol=0.05)
    assert chosen[0][0] < 0.3 < 0.6 < chosen[1][0]
    gains = likely_gain(goals[0], fit.data.x, region.spread(400))
    assert gains[1] == pytest.approx(1 - table.strength.max(), abs=0.06)


def test_the_recommendation_keeps_a_margin_from_a_cap():
    a = np.linspace(0, 1, 16)
    fit = gpdesk.fit(a, a + np.random.default_rng(0).normal(0, 0.05, 16))._core
    goals = [Objective(Known(lambda x: x[:, 0]), "max"), Objective(fit, Within(-np.inf, 0.5))]
    front = predicted_front(goals, Region.of(fit, Request()), fit.data.x)
    assert front.chance[front.recommended] > 0.7
    assert front.x[front.recommended] > 0.35


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"goals": {"strenght": "max"}}, "no column “strenght”. Is it “strength”"),
        ({"goals": {"strength": "best"}}, "The goal of “strength” must be"),
        ({"factors": {"a": (0, 1), "bb": (0, 1)}}, "runs has no column “bb”"),
        ({"factors": {"a": [0, np.nan]}}, "“a” has a missing"),
        ({"rules": ["a + c <= 1"]}, "“c”"),
        ({"rules": ["a * b <= 1"]}, "must be a sum of factors"),
        ({"rules": ["a + b"]}, "is no rule"),
        (
            {"rules": ["a <= 5", "a + b = 3"]},
            "The rule “a \\+ b = 3” cannot be met within the bounds",
        ),
        ({"rules": ["a >= b + 0.5", "b >= 0.7"]}, "cannot be met together"),
        ({"rules": ["a + b = 0.55"], "factors": dict.fromkeys("ab", (0, 1, 0.1))}, "on the steps"),
        ({"rules": ["a + b = 1"], "factors": {"a": [0, 2], "b": [0, 0.5]}}, "the listed values"),
        ({"candidates": pd.DataFrame({"a": [0.5]})}, "candidates has no column “b”"),
    ],
)
def test_mistakes_are_named(changes, message):
    with pytest.raises(InputError, match=message):
        gpdesk.plan(**{"runs": runs(), "goals": {"strength": "max"}, "factors": BOX} | changes)


def test_recipes_whose_sum_varies_a_little_stay_within_its_range():
    rng = np.random.default_rng(0)
    parts = rng.dirichlet([2, 4, 2, 3], 13) * np.linspace(95, 99, 13)[:, None]
    table = pd.DataFrame(parts, columns=[*"abcd"]).assign(y=parts @ [2, 1, 0.5, 0.2])
    for goal in "max", "min":
        found = gpdesk.plan(table, {"y": goal}, count=2)
        assert found.runs[[*"abcd"]].sum(axis=1).between(95 - 1e-6, 99 + 1e-6).all()
        assert found.note.count("95 <= a + b + c + d <= 99") == 1
