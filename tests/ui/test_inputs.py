"""Several inputs in the window, from a spreadsheet to a second batch of runs."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PySide6.QtCore import QPoint
from PySide6.QtTest import QTest

import gpdesk
from gpdesk.files.reading import read
from gpdesk.scene.edits import tables
from gpdesk.scene.inputs import setting_of
from gpdesk.table.table import Use
from tests.ui.driver import RIGHT

SOLVENTS = "water", "ethanol", "acetone"
_RNG = np.random.default_rng(1)
X = np.column_stack(
    [_RNG.integers(8, 24, 18) * 5.0, np.round(10 ** _RNG.uniform(-2, 0, 18), 3), np.arange(18) % 3]
)
Y = np.round(
    80 * np.exp(-(((X[:, 0] - 90) / 30) ** 2)) + 4 * np.log10(X[:, 1]) + _RNG.normal(X[:, 2]), 1
)


@pytest.fixture
def lab(user, tmp_path, plain):
    path = tmp_path / "lab.csv"
    rows = (f"{t},{c},{SOLVENTS[int(s)]},{y}" for (t, c, s), y in zip(X, Y, strict=True))
    path.write_text("\n".join(["heat,dose,solvent,yield", *rows]))
    user.drop(path)
    user.click("Open")
    return user


def frame(user):
    return user.window.frames.frame


def test_the_profiler_slices_the_fit_through_a_dragged_setting(lab):
    lab.tick("Log scale", "dose")
    lab.choose("solvent setting", "acetone")
    lab.fill("dose setting", "0.2")
    before = lab.scene
    lab.drag(lab.on_panel(0, 60), lab.on_panel(0, 100))
    heat, *others = lab.scene.display.setting
    assert (heat, others) == (pytest.approx(100, abs=1), [0.2, 2])
    fit = gpdesk.fit(X, Y, kernel="matern52", categories=[3], log_inputs=[2])
    curve = frame(lab).slices[1].curves[-1]
    expected = fit.predict([[heat, dose, 2] for dose in curve.x])
    assert_allclose([curve.function.low, curve.function.high], expected.interval(0.95), rtol=1e-6)
    lab.window.workspace.history.undo()
    assert lab.scene == before
    lab.drag(lab.on_panel(0, 60), lab.on_panel(0, 20))
    assert lab.scene.display.setting[0] == X[:, 0].min()


def test_any_pair_is_mapped_and_the_other_tabs_follow(lab):
    fit = gpdesk.fit(X, Y, kernel="matern52", categories=[3])
    lab.choose("Layout", "Map")
    lab.choose("Map across", "dose")
    maps = frame(lab).maps
    dose, heat = (each.grid(len(maps.surfaces[0].values)) for each in maps.inputs)
    expected = fit.predict([[heat[50], each, 0] for each in dose.clip(0)])
    assert_allclose(
        [s.values[50] for s in maps.surfaces], [expected.estimate, expected.sd], rtol=1e-6
    )
    lab.click("Effects")
    assert (
        max(lab.window.tabs.pages["Effects"].effects.inputs, key=lambda e: e.total).name == "heat"
    )
    lab.click("Check")
    assert len(lab.window.checker.checked.check.residuals) == len(Y)
    lab.click("Predict")
    predict = lab.window.tabs.pages["Predict"]

    def assert_predicted_at(x):
        shown = {column.name: column.values for column in predict.table.columns}
        found, expected = (shown["yield: predicted"], shown["yield: mean"]), fit.predict(x)
        assert_allclose(found, [expected.estimate, expected.mean], rtol=1e-6)

    assert_predicted_at(X)
    lab.choose("Where to predict", "at typed values")
    lab.fill(predict.typed, "70, 0.5, ethanol")
    assert_predicted_at([[70, 0.5, 1]])


def test_suggested_runs_are_pending_until_their_results_are_typed(lab, tmp_path):
    lab.click("Next")
    tab = lab.window.tabs.pages["Next"]
    fit = gpdesk.fit(X, Y, kernel="matern52", categories=[3])
    assert_allclose(tab.proposal.x, fit.suggest(3, steps=[1, None, None]))  # The heat is whole.
    lab.click("Bounds and steps…")
    lab.fill("heat from", "200")
    assert "cannot go from" in lab.front.problem.text()
    lab.tick("solvent levels", "acetone")
    lab.fill("heat from", "50", then="Tab")
    lab.fill("heat step", "10")
    runs = tab.proposal.x
    assert (runs[:, 0] % 10 == 0).all()
    assert set(runs[:, 2]) <= {0, 1}
    with lab.naming(tmp_path / "runs.csv"):
        lab.click("Save…")
    assert_allclose(read(tmp_path / "runs.csv").table.columns[1].values, runs[:, 1])

    setting = setting_of(lab.scene)
    lab.click("Add to the table")
    assert_array_equal(setting_of(lab.scene), setting)
    assert len(frame(lab).fit.data) == len(Y)
    for result in "81", "79":
        lab.type(result)
        lab.press("Return")
    assert lab.scene.table.uses.array[-3:].tolist() == [Use.FITTED, Use.FITTED, Use.PENDING]
    fit = gpdesk.fit(np.vstack([X, runs[:2]]), [*Y, 81, 79], kernel="matern52", categories=[3])
    assert frame(lab).fit.log_marginal_likelihood == pytest.approx(fit.log_marginal_likelihood)
    lab.click("Next")
    second = tab.proposal.x
    assert not (second == runs[2]).all(axis=1).any()

    with lab.naming(tmp_path / "lab.gpdesk"):
        lab.menu("File", "Save")
    lab.menu("File", "New")
    lab.drop(tmp_path / "lab.gpdesk")
    lab.click("Next")
    assert_array_equal(tab.proposal.x, second)


def test_a_click_on_a_blank_map_asks_for_the_value_there(user):
    user.menu("File", "New plot to click on", "Two inputs")
    for x1, x2, y in (0, 0, "1"), (2, -3, "-1"), (-3, 1, "2"):
        user.click(user.on_panel(0, x1, x2))
        user.type(y)
        user.press("Return")
    user.click(user.on_panel(1, -3, 1), RIGHT)
    data = user.scene.measurements.data()
    assert_allclose(data.x, [[0, 0], [2, -3]], atol=0.1)
    fit = gpdesk.fit(data.x, [1, -1], kernel="rbf(length=1, amplitude=1)", noise=0.1, mean="zero")
    maps = frame(user).maps
    x = maps.inputs[0].grid(len(maps.surfaces[0].values))
    assert_allclose(maps.surfaces[0].values.diagonal(), fit.predict(np.c_[x, x]).mean, atol=1e-9)
    user.press("Ctrl+1")
    assert all("possible map" in surface.title for surface in frame(user).maps.surfaces)


def test_a_pin_is_drawn_while_the_inputs_stay_the_same(lab):
    lab.click("Pin")
    lab.press("Ctrl+2")
    assert [curve.role for curve in frame(lab).slices[0].curves] == ["pin", "main"]
    lab.click("Data")
    lab.press("Right", "Right")
    lab.type("toluene")
    lab.press("Return")
    assert frame(lab).slices[2].input.high == 3
    lab.tick("More inputs", "dose")
    lab.choose("Layout", "One input at a time")
    assert [len(each.curves) for each in frame(lab).slices] == [1, 1]
    assert "other inputs" in lab.notices


def test_the_next_run_of_one_input_is_drawn_while_its_tab_is_open(user, wave):
    user.drop(wave(12))
    user.click("Next")
    assert_allclose(user.picture.advice.runs, gpdesk.fit(*user.points.T).suggest(3)[:, 0])
    user.click("Next")
    assert user.picture.advice is None


def test_a_damaged_column_is_never_offered_as_categories(user, tmp_path):
    rows = (f"{i * 7 % 5},{'2..5' if i == 9 else i % 3},{i * i % 11},{i % 4}" for i in range(30))
    (tmp_path / "bad.csv").write_text("\n".join(["a,b,c,result", *rows]))
    user.drop(tmp_path / "bad.csv")
    assert user.front.reading.ambiguities
    assert user.find("x column").findText("b") < 0
    user.tick("More inputs", "c")
    assert user.front.roles.roles.x == (0,)
    user.click("Open")
    user.click("Data")
    assert user.find("x column").findText("b") < 0


def test_the_bounds_can_be_typed_as_soon_as_their_form_opens(lab):
    lab.click("Next")
    lab.click("Bounds and steps…")
    lab.press("Tab", "Tab")
    lab.type("5")
    lab.press("Return")
    assert lab.scene.plan.limits[0].step == 5


def test_a_drag_in_a_slice_ends_when_the_slices_give_way_to_maps(lab):
    workspace = lab.window.workspace
    start = lab.on_panel(2, 1)
    with lab.holding(start) as move:
        workspace.edit("Change display", tables.with_display, layout="map")
        lab.settle()
        assert workspace.gesture is None
        move(start + QPoint(5, 0))
    assert frame(lab).maps


def test_a_dialog_that_opens_during_a_drag_ends_it(lab):
    with lab.holding(lab.on_panel(2, 1)):
        lab.window.documents.importer.paste("a\tb\tc\n1\t2\t3\n2\t3\t5\n")
        lab.settle()
        assert lab.front is not lab.window
        assert lab.window.workspace.gesture is None


def test_a_double_right_click_on_a_map_removes_one_point(user):
    user.menu("File", "New plot to click on", "Two inputs")
    for point in (0, 0, 1), (2, -3, -1), (-3, 1, 2):
        user.window.workspace.edit("Add point", tables.add_point, *point)
    user.settle()
    board = user.window.explorer.view
    place = board.viewport().mapFrom(user.window, user.on_panel(0, 0, 0))
    for _ in range(2):  # with no events in between, so before the next frame
        QTest.mouseClick(board.viewport(), RIGHT, pos=place)
    assert user.scene.measurements.y.values.tolist() == [-1, 2]


def test_bounds_that_are_confirmed_untouched_keep_their_step(lab):
    plan = lab.scene.plan.with_limits(0, step=0.015625)
    lab.window.workspace.edit("Set bounds", tables.with_plan, limits=plan.limits)
    lab.click("Next")
    lab.click("Bounds and steps…")
    lab.click("OK")
    assert lab.scene.plan.limits_of(0).step == 0.015625
