"""A campaign in the window: goals, rules, candidates, the trade-off and the progress."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest

import gpdesk
from gpdesk.files.experiment import TypedFactor, experiment
from gpdesk.files.importing import imported
from gpdesk.files.reading import read
from gpdesk.scene.answers.objectives import request_of, rules_of
from gpdesk.scene.edits import added, columns, plans, tables
from gpdesk.scene.edits.columns import type_cells
from gpdesk.scene.edits.runs import drop_list, list_unmeasured
from gpdesk.scene.inputs import setting_of
from gpdesk.table.measurements import Roles
from gpdesk.table.source import ReadOptions
from gpdesk.table.table import Use


def runs(count=14):
    rng = np.random.default_rng(1)
    a, b = rng.uniform(0, 10, count).round(2), rng.integers(0, 11, count)
    noise = rng.normal(0, 0.1, (2, count))
    strength, viscosity = 50 - (a - 7) ** 2 / 2 + b + noise[0], 10 + a + 2 * b + noise[1]
    return pd.DataFrame({"a": a, "b": b, "strength": strength, "viscosity": viscosity}).round(2)


def scene_of(frame, path, inputs=2):
    frame.to_csv(path / "runs.csv", index=False)
    roles = Roles(tuple(range(inputs)), inputs)
    scene = imported(read(path / "runs.csv").table, roles, path / "runs.csv", ReadOptions())
    return tables.with_results(scene, range(inputs, frame.shape[1]))


def planning(user, scene, page="Next"):
    user.window.workspace.open(scene)
    user.settle()
    user.open_page(page)
    return user.window.tabs.pages[page]


def test_the_window_plans_as_python_does(user, tmp_path):
    frame = runs()
    frame.loc[12:, ["strength", "viscosity"]] = frame.loc[3, "viscosity"] = np.nan
    scene = plans.with_runs(scene_of(frame[:12], tmp_path), frame[12:].to_numpy()[:, :2])
    scene = added.add_computed(scene, "cost", "", "3 a + b")
    tab = planning(user, tables.with_results(scene, [2, 3, 4]))
    user.choose("viscosity goal", "Keep within limits")
    user.fill("viscosity at most", "28")
    user.choose("cost goal", "Minimise")
    user.fill("Rules", "a + b <= 13")
    goals = {"strength": "max", "viscosity": "<= 28", "3 a + b": "min"}
    theirs = gpdesk.plan(frame, goals, rules=["a + b <= 13"], count=3).runs
    assert_allclose(tab.proposal.x, theirs[["a", "b"]])
    assert (tab.proposal.x[:, 1] % 1 == 0).all()
    why = tab.proposal.table.columns[-1]
    assert [why.levels[int(code)] for code in why.values] == [
        reason.replace("3 a + b", "cost") for reason in theirs.reason
    ]
    assert_allclose(tab.proposal.table.columns[8].values, tab.proposal.x @ [3, 1])
    assert "2 runs are pending, in rows 13 and 14" in tab.text.text()
    user.fill("Rules", "a + viscosity <= 13")
    assert "“viscosity” is not one" in tab.form.problem.text()
    assert not tab.add.isEnabled()


def test_categories_that_are_not_in_alphabetical_order_plan_alike(user, tmp_path):
    frame = runs()
    frame.insert(0, "wax", ["soy", "bee", "palm"] * 4 + ["soy", "bee"])
    tab = planning(user, plans.with_goal(scene_of(frame, tmp_path, 3), 1, goal="min"))
    theirs = gpdesk.plan(frame, {"strength": "max", "viscosity": "min"}, count=3).runs
    assert_allclose(tab.proposal.x[:, 1:], theirs[["a", "b"]])
    assert [("soy", "bee", "palm")[int(code)] for code in tab.proposal.x[:, 0]] == list(theirs.wax)


def test_rules_and_limits_follow_renaming_and_scaling(tmp_path):
    scene = plans.with_rules(scene_of(runs(), tmp_path), "2a + b <= 13; a >= 1")
    scene = plans.with_goal(scene, 1, goal="within", high=float(runs().viscosity.max()))
    scene = columns.rename(scene, 0, "wax content", "g")
    assert scene.rules == ("2[wax content] + b <= 13", "[wax content] >= 1")
    scene = columns.scale_to(columns.standardise(scene, 0), 3, 0, 1)
    rule, x = rules_of(scene)[0], scene.measurements.data().x
    assert_allclose(x @ rule.weights - rule.total, 2 * runs().a + runs().b - 13, atol=1e-8)
    assert scene.responses[1].high == pytest.approx(1)


def test_a_noticed_mixture_can_be_turned_off(user, tmp_path):
    x = np.random.default_rng(0).dirichlet([2, 2, 2], 12) * 100
    frame = pd.DataFrame(np.c_[x, x @ [1, 2, 3]], columns=[*"abcy"])
    tab = planning(user, scene_of(frame, tmp_path, 3))
    assert "a + b + c = 100" in tab.text.text()
    assert_allclose(tab.proposal.x.sum(axis=1), 100, atol=0.01)
    QTest.keyClick(tab.form.mixture, Qt.Key.Key_Space)
    user.settle()
    assert np.abs(tab.proposal.x.sum(axis=1) - 100).max() > 5


def test_chosen_candidates_become_pending_until_none_is_left(user, tmp_path):
    frame = runs()
    frame.loc[10:, ["strength", "viscosity"]] = np.nan
    scene = scene_of(frame, tmp_path).for_each(
        lambda each: tables.with_table(each, each.table.with_use(np.arange(10, 14), Use.CANDIDATE))
    )
    tab = planning(user, scene)
    for pending in 3, 4:
        user.click("Add to the table")
        assert [own.measurements.pending.sum() for own in user.scene.responses] == [pending] * 2
        user.open_page("Next")
    assert len(user.scene.table) == 14
    assert "candidates is used up" in tab.text.text()
    assert request_of(replace(user.scene, list_used_up=False)).candidates is None


def test_a_result_typed_into_the_last_candidate_uses_the_list_up(tmp_path):
    frame = runs()
    frame.loc[12:, ["strength", "viscosity"]] = np.nan
    scene = type_cells(list_unmeasured(scene_of(frame, tmp_path)), 12, 2, [["5", "6"]])
    assert len(request_of(scene).candidates) == 1
    scene = type_cells(scene, 13, 2, [["failed"]])
    assert len(request_of(scene).candidates) == 0
    assert request_of(drop_list(scene)).candidates is None


def test_the_trade_off_follows_priorities_and_clicks(user, tmp_path):
    tab = planning(user, plans.with_goal(scene_of(runs(), tmp_path), 1, goal="min"), "Trade-off")
    even = tab.answer.points[-1]
    user.choose("strength priority", "strength: top priority")
    assert (tab.answer.points[-1].values > even.values).all()
    y = runs()[["strength", "viscosity"]].to_numpy()
    unbeaten = [i for i, (s, v) in enumerate(y) if not ((y[:, 0] > s) & (y[:, 1] < v)).any()]
    best = [point.title for point in tab.answer.points if point.role == "best"]
    assert best == [f"Row {i + 1}" for i in unbeaten]
    row, axes = y[:, 0].argmin(), tab.chart.axes
    pixel = QPoint(*(round(own[row]) for own in axes.pixels(y[:, 1], y[:, 0])))
    place = pixel + axes.box.scenePos().toPoint()
    QTest.mouseClick(tab.chart.viewport(), Qt.MouseButton.LeftButton, pos=place)
    user.settle()
    assert tab.text.toPlainText().startswith(f"Row {row + 1}: a")
    assert_array_equal(setting_of(user.scene), runs().iloc[row, :2])
    with user.naming(tmp_path / "chart.svg"):
        user.click("Save chart…")
    assert "Recommended" in (tmp_path / "chart.svg").read_text()
    user.click("Plan this run")
    assert_array_equal(request_of(user.scene).pending, [runs().iloc[row, :2]])


def test_progress_counts_only_runs_within_the_limits_and_a_project_resumes(user, tmp_path):
    scene = plans.with_goal(scene_of(runs(), tmp_path), 1, goal="within", high=25.0)
    tab = planning(user, plans.with_runs(scene, np.array([[5.0, 5.0]])), "Progress")
    line = next(marks for marks in tab.chart.scatter.marks if marks.line)
    assert line.y[-1] == runs().query("viscosity <= 25").strength.max() < runs().strength.max()
    assert "row 15 is pending" in tab.text.toPlainText()
    with user.naming(tmp_path / "runs.gpdesk"):
        user.menu("File", "Save")
    user.menu("File", "New")
    user.drop(tmp_path / "runs.gpdesk")
    assert (user.window.tabs.current, *user.window.workspace.selection) == ("Data", 14)
    assert user.scene.responses[1].high == 25


def test_nothing_is_predicted_before_results_nor_recommended_where_runs_fail(user):
    scene = experiment([TypedFactor("a", "0", "10")], [("p", "max"), ("q", "<= 99")], "", 12)
    assert len(planning(user, scene).proposal.table.columns) == 2
    for page, words in ("Progress", "no results yet"), ("Trade-off", "needs results for p and q"):
        user.open_page(page)
        tab = user.window.tabs.pages[page]
        assert words in tab.text.toPlainText()
    a = scene.measurements.x.values
    cells = [[f"{v:.2f}", f"{v * v:.2f}"] if v < 6 else ["failed", ""] for v in a]
    user.window.workspace.edit("Paste", columns.type_cells, 0, 1, cells)
    user.settle()
    point = tab.answer.points[-1]
    assert point.x[0] < a[a >= 6].min() or "chance to fail" in point.outcome
