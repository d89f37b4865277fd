"""When features are combined, messages and exports keep the user's units and rows."""

import re
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import gpdesk
from gpdesk import InputError
from gpdesk.drawing.figure import Figure, Page
from gpdesk.gp.kernels import formula
from gpdesk.gp.kernels.families import FAMILIES
from gpdesk.gp.selection import learn
from gpdesk.scene.answers.calibration import calibrated
from gpdesk.scene.answers.checking import checked
from gpdesk.scene.answers.next_runs import Campaign, propose
from gpdesk.scene.answers.periods import by_period
from gpdesk.scene.answers.places import places_in
from gpdesk.scene.answers.predictions import command_table, predictions
from gpdesk.scene.answers.progress import progress
from gpdesk.scene.answers.where import places_of
from gpdesk.scene.edits import columns, models, rows, runs, tables, teaching
from gpdesk.scene.figure_style import AxisStyle, FigureStyle
from gpdesk.scene.frames.frame import OtherFit, Renderer, fit_of
from gpdesk.scene.plan import Plan
from gpdesk.scene.requests import Calibration, Where
from gpdesk.scene.scene import Scene
from gpdesk.scene.view import View
from gpdesk.table import wording
from gpdesk.table.measurements import Measurements, Roles
from gpdesk.table.source import Source
from gpdesk.table.table import DAY, Table, Use
from tests.scene.examples import column, scene_of, table_of

AT = FAMILIES["after"].parameters[0]


def frame_of(scene):
    return Renderer().render(scene, scene.manual, View())


def proposal(scene, plan):
    opened = replace(scene.with_plan(plan), source=Source("runs"))
    return propose(Campaign(opened, (fit_of(scene.manual),)))


def line(x):
    return scene_of(table_of(x=x, y=np.arange(len(x)) + 1.0), kernel="linear", mean="linear")


@pytest.fixture
def doses():
    """Five decades, and a control at 0 that is held out with the last row."""
    dose = np.append(0, np.geomspace(0.01, 1000, 150))
    scene = scene_of(table_of(dose=dose, y=np.sin(np.log10(dose + 1e-9))))
    scene = tables.use_rows(scene, np.array([0, 75]), Use.HELD_OUT)
    return models.with_log_inputs(scene, (0,))


def test_check_cuts_a_log_input_by_decades_and_skips_rows_that_have_no_logarithm(doses):
    frame = frame_of(doses)
    found = checked(frame, frame.fit)
    assert "each spanning a factor of 1.58" in found.summary[2]  # 0.2 decades
    assert found.blocks.count == pytest.approx(4 * 0.04 * 150, abs=2)
    assert (found.held_out.count, found.held_out.inside) == (1, 1)


def test_a_log_input_is_predicted_in_even_ratios_and_never_at_zero(doses):
    x = places_of(Where("grid", count=6), doses.measurements, (0,))
    assert_allclose(x[:, 0], [0.01, 0.1, 1, 10, 100, 1000])
    table = command_table(doses.measurements, np.array([[0.0], [1]]), fit_of(doses.manual), 0.95)
    assert_allclose(table.columns[1].values, [np.nan, 0], atol=0.01)
    with pytest.raises(InputError, match="not above 0 in row 2"):
        gpdesk.fit([1, 10, 100], [1, 2, 3], kernel="matern52", log_inputs=[1]).predict([1, 0])
    with pytest.raises(InputError, match="no log input"):
        teaching.draw_truth(doses)


def test_a_place_on_a_log_input_is_read_and_written_as_an_x():
    dose = column("dose", [])
    assert wording.read_value("1000", AT, dose, log=True) == 3
    assert wording.value_text(3.0, AT, dose, log=True) == "1000"


def test_a_rounded_formula_keeps_a_place_that_is_far_from_zero():
    kernel = formula.parse("after(at=~60310.27123, width=~0.0123456)")
    assert formula.write(kernel, 3) == "after(at=~60310.27, width=~0.0123)"


def test_the_best_so_far_is_within_the_bounds_and_names_its_own_x():
    scene = line(60310 + np.arange(1, 11) / 100)
    assert "row 10, at x 60310.1." in proposal(scene, Plan()).best
    bounded = proposal(scene, Plan().with_limits(0, high=60310.045)).best
    assert bounded.startswith("Best so far within the bounds")
    assert "row 4, at x 60310.04." in bounded


def test_a_masked_typo_does_not_stretch_the_next_runs():
    scene = tables.use_rows(line([*range(12), 9999]), np.array([12]), Use.MASKED)
    assert proposal(scene, Plan().with_limits(0, step=0.0)).x.max() <= 11
    assert "Steps of 1 are assumed for x" in proposal(scene, Plan()).note


def test_pending_runs_outlast_commands_on_all_rows():
    scene = tables.add_pending(line(range(8)), np.array([[9.0], [10]]))
    assert rows.last_share(scene.measurements, 0.25).tolist() == [6, 7]
    assert tables.use_rows(scene, np.arange(10), Use.FITTED).measurements.pending.sum() == 2


def test_error_bars_are_scaled_in_the_table_as_they_are_in_the_fit():
    scene = scene_of(table_of(x=[0, 1], y=[100, 300], sd=[10, 20]), Roles(error=2))
    scaled = columns.standardise(scene, 1)
    assert_allclose(scaled.table.columns[2].values, [0.1, 0.2])
    assert_allclose(columns.type_cells(scaled, 0, 2, [["0.3"]]).measurements.errors, [0.3, 0.2])


def test_scaling_neither_breaks_a_transform_nor_misplaces_a_pin():
    scene = line(range(5))
    with pytest.raises(InputError, match="log transform"):
        columns.standardise(models.with_transform(scene, "log"), 1)
    frame = frame_of(columns.standardise(tables.pin(scene, scene.manual), 1))
    assert [curve.role for curve in frame.curves] == ["main"]
    assert "units" in frame.problem


def test_places_in_another_unit_are_refused():
    scene = scene_of(Table.of(column("time", [0, 60], unit="s"), column("y", [1, 2])))
    with pytest.raises(InputError, match="is in min, but the data are in s"):
        places_in(Table.of(column("time", [1], unit="min")), scene.measurements)


def test_a_label_that_an_export_has_guarded_is_the_same_label():
    sign = column("sign", [0, 1], kind="category", levels=("+ve", "-ve"))
    scene = scene_of(Table.of(sign, column("y", [1, 2])))
    assert wording.read_position("'-ve", sign) == 1
    assert columns.type_cells(scene, 2, 0, [["'+ve", "3"]]).table.columns[0].levels == sign.levels


def test_the_likelihood_map_is_in_the_units_of_the_status_bar():
    x = np.arange(20.0)
    fit = gpdesk.fit(x, 1e4 * np.exp(np.sin(x / 3) + np.cos(x**2) / 9), transform="log")
    *_, found = fit.landscapes((0, 2))
    assert found.evidence.max() == pytest.approx(fit.log_marginal_likelihood, abs=1)


def test_an_input_that_the_kernel_leaves_out_is_not_said_to_have_no_effect():
    x = np.random.default_rng(0).random((200, 2))
    fit = gpdesk.fit(x, x.sum(axis=1), kernel="matern52(inputs=[1])")
    assert fit.effects(names="ab").inputs[1].sentence.startswith("The model leaves b out")
    assert not [f for f in fit.check().findings if f.kind == "no effect"]


def test_a_robust_fits_typical_error_is_that_of_its_ordinary_rows():
    x = np.arange(60.0)
    y = np.sin(x / 6) + np.random.default_rng(0).normal(0, 0.1, 60) + 30 * (x == 20)
    said = gpdesk.fit(x, y, robust=True).check().summary[1]
    assert said.startswith("Apart from the outliers")
    assert float(said.split("error is ")[1].split(",")[0]) == pytest.approx(0.1, rel=0.2)


def test_parts_speak_of_a_drop_of_categories_and_of_no_data_as_such():
    x = np.arange(60.0)
    kernel = "after(at=19.5, width=0.05) * before(at=39.5, width=0.05)"
    fit = gpdesk.fit(x, np.where((x > 19) & (x < 40), 5, 10), kernel=kernel, transform="log")
    assert "shift down of about 50%" in fit.parts(x)[-1].sentence()
    assert not any("about" in part.sentence() for part in fit.without_data().parts(x))
    kinds = gpdesk.fit(
        x % 4, x % 2 + np.cos(x) / 9, kernel="matern52", categories=[1], mean="linear"
    )
    assert " ".join(part.title for part in kinds.parts([0, 1])) == "level smooth effect"


def test_python_takes_dates_for_features_and_names_for_parts():
    days = np.datetime64("2024-01-01") + np.arange(20).astype("m8[D]")
    area = gpdesk.fit(days, np.full(20, 2.0)).features(days[2], days[7]).area
    assert area.value == pytest.approx(10, abs=0.01)
    x = pd.DataFrame(np.random.default_rng(0).random((20, 2)), columns=["heat", "dose"])
    fit = gpdesk.fit(x, x.heat + x.dose, kernel="rbf(inputs=[1]) + rbf(inputs=[2])")
    assert fit.parts(x)[-1].title.endswith("of dose")


def test_a_sudden_step_has_an_area():
    x = np.arange(101.0)
    fit = gpdesk.fit(x, 2.0 * (x > 30), kernel="after(at=30.5, width=0.001)", noise=0.01)
    assert fit.features().area.value == pytest.approx(2 * 69.5, abs=0.05)


def test_a_draft_is_not_taken_for_a_failure_because_of_a_pin():
    scene = line(range(7000))
    scene = columns.standardise(tables.pin(scene, scene.manual), 1)
    draft = Renderer().render(scene, scene.manual, View(), draft=True)
    assert draft.problem
    assert not draft.whole


def test_a_pin_of_other_columns_names_them():
    scene = scene_of(table_of(x=[0, 1], a=[1, 2], b=[3, 5]))
    frame = frame_of(tables.with_roles(tables.pin(scene, scene.manual), Roles(y=2)))
    assert frame.curves[0].label.endswith("(a against x)")


def test_error_bars_that_are_chosen_between_two_scalings_catch_up():
    scene = columns.standardise(scene_of(table_of(x=[0, 1], y=[100, 300], sd=[0, 20])), 1)
    scene = columns.scale_to(tables.with_roles(scene, Roles(error=2)), 1, 0, 1)
    assert_allclose([scene.table.columns[2].values, scene.measurements.errors], [[0, 0.1]] * 2)


def test_pending_runs_that_have_the_newly_chosen_y_are_fitted():
    scene = tables.add_pending(scene_of(table_of(x=[0, 1], a=[1, 2], b=[3, 5])), np.array([[2.0]]))
    scene = tables.with_roles(columns.type_cells(scene, 2, 2, [["7"]]), Roles(y=2))
    assert scene.measurements.data().y.tolist() == [3, 5, 7]


def test_columns_are_not_scaled_away_from_a_true_function():
    with pytest.raises(InputError, match="true function"):
        columns.standardise(teaching.type_truth(line(range(5)), "x + 1"), 1)


def test_deleting_the_last_candidate_does_not_open_the_plan_to_any_setting():
    scene = runs.list_unmeasured(tables.add_rows(line(range(8)), np.array([[2.5]]), np.nan))
    plan = Plan().with_limits(0, step=0.0)
    for emptied in (
        tables.remove_rows(scene, np.array([8])),
        columns.type_cells(scene, 8, 0, [[""]]),
    ):
        assert not len(proposal(emptied, plan).x)
    assert len(proposal(tables.remove_rows(runs.drop_list(scene), np.array([8])), plan).x)


def test_rows_without_x_are_read_on_the_curve_of_their_own_group():
    dose, lot = np.tile(np.arange(6.0), 2), np.repeat([0, 1], 6)
    table = Table.of(
        column("dose", [*dose, *[np.nan] * 3]),
        column("lot", [*lot, 1, np.nan, 0], kind="category", levels=("a", "b")),
        column("signal", [*(2 * dose + lot), 6, 4, 5]),
        column("tube", [*[0] * 12, 1, np.nan, 1], kind="category", levels=("standard", "serum")),
    )
    scene = scene_of(
        table, Roles((0, 1), 2), "linear(inputs=1) + offset(inputs=2)", mean="constant"
    )
    scene = tables.use_rows(scene, np.array([14]), Use.MASKED)
    found = calibrated(Calibration(), scene.measurements, fit_of(scene.manual), 0.95)
    named = [(found.text(i, 0), found.text(i, 1)) for i in range(len(found.table))]
    assert named == [("Row 14", "a"), ("serum", "b"), ("Row 14", "b")]
    assert_allclose(found.found.value, [2, 2.5, 1.5], atol=0.01)


def test_a_pin_stays_in_the_panel_of_its_own_response():
    scene = tables.with_results(scene_of(table_of(x=[0, 1], a=[1, 2], b=[30, 50])), [2])
    scene, renderer = tables.pin(scene, scene.manual).showing(1), Renderer()
    renderer.others = [OtherFit(each.manual) for each in scene.each]
    frame = renderer.render(scene, scene.manual, View())
    roles = [[curve.role for curve in own.curves] for own in (frame.others[0].frame, frame)]
    assert roles == [["pin", "main"], ["main"]]
    assert not scene.alone.pins


def test_a_weeks_total_does_not_take_a_limit_for_the_value():
    """The line rises by 1 a day from 0, so the third week sums 14 to 20."""
    days = np.arange(19.0)
    table = Table.of(
        column("day", DAY * (4 + days), kind="date"),
        column("flow", np.minimum(days, 15)),
        column("over", days > 15),
    )
    scene = scene_of(table, Roles(above=2), "linear", mean="linear")
    where = Where("ahead", reach="2 days", summed="total", period="week")
    found = by_period(where, scene.measurements, fit_of(scene.manual), 0.95)
    assert_allclose(found.table.columns[1].values, [119, 39], atol=0.1)
    assert found.row(0)[-1] == "2 measured + 5 forecast"


def test_shares_have_an_average_but_no_total():
    scene = scene_of(table_of(t=range(20), k=[3] * 20, n=[10] * 20), Roles(trials=2))
    scene = models.with_outcome(scene, "binary")
    answer = partial(
        by_period, measurements=scene.measurements, fit=fit_of(scene.manual), level=0.9
    )
    assert 0.2 < answer(Where("ahead", summed="average")).table.columns[1].values[0] < 0.55
    with pytest.raises(InputError, match="Shares have no total"):
        answer(Where("ahead", summed="total"))


def test_the_progress_of_yes_or_no_counts_the_answers():
    scene = models.with_outcome(scene_of(table_of(x=range(5), y=[0, 1, 0, 1, 1])), "binary")
    found = progress(Campaign(scene, (fit_of(scene.manual),)))
    assert found.sentences == ("For y, 3 of 5 runs gave a yes.",)


def test_replicates_get_one_answer_whose_range_shrinks_with_the_root_of_their_number():
    x = np.linspace(0, 10, 400)
    scene = scene_of(table_of(x=x, y=2 * x), kernel="linear", noise=0.4, mean="linear")
    asked = Calibration("a 9\nb 10\na 11\na 9.5\na 10.5")
    found = calibrated(asked, scene.measurements, fit_of(scene.manual), 0.95)
    assert [guide.label for guide in found.guides] == ["a (mean of 4): 5.00", "b: 5.00"]
    assert_allclose(found.found.high - 5, [1.96 * 0.1, 1.96 * 0.2], rtol=0.02)


def test_a_monthly_figure_is_drawn_through_its_months_and_ends_with_its_forecast(qapp):
    months = np.arange("2010-01", "2017-01", dtype="M8[M]").astype("M8[D]").astype(float)
    sales = 1e4 * np.exp(np.sin(np.arange(72)))
    table = Table.of(column("month", DAY * months[:72], kind="date"), column("sales", sales))
    scene = models.with_transform(scene_of(table, mean="constant"), "log")
    scene = replace(scene, source=Source("sales"), where=Where("ahead", reach="1 year"))
    frame = Figure.of(scene, scene.manual, Page(), Renderer()).frame
    assert_allclose(frame.main.x[-84:], months)
    assert re.fullmatch(r"2016-01 \d+,\d00", " ".join(predictions(scene, frame.fit).row(0)[:2]))
    totals = by_period(replace(scene.where, summed="total"), scene.measurements, frame.fit, 0.95)
    assert "expected values" in totals.remark


def test_a_grid_along_a_log_input_has_the_blank_and_then_even_ratios():
    scene = scene_of(table_of(dose=[0, 0.1, 1, 100], y=range(4)))
    assert_allclose(
        places_of(Where("grid", count=5), scene.measurements, (0,))[:, 0], [0, 0.1, 1, 10, 100]
    )


def test_each_group_has_its_own_forecast():
    week, shop = np.tile(np.arange(8.0), 2), np.repeat([0, 2], 8)
    shops = column("shop", shop, kind="category", levels=("north", "closed", "south"))
    table = Table.of(shops, column("week", week), column("sold", week + 5 * shop))
    scene = scene_of(
        table, Roles((0, 1), 2), "linear(inputs=2) + offset(inputs=1)", mean="constant"
    )
    found = predictions(replace(scene, where=Where("ahead", reach="2")), fit_of(scene.manual))
    assert [found.row(i)[:2] for i in (0, 3)] == [["north", "8"], ["south", "9"]]
    assert_allclose(found.table.columns[2].values, [8, 9, 18, 19], atol=0.01)


def test_a_count_that_is_read_off_has_its_poisson_scatter():
    """Garwood's exact 95% limits for a count of 20 are rates of 12.2 and 30.9."""
    x = np.linspace(1, 4.5, 150)
    fit = gpdesk.fit(x, np.exp(x).round(), kernel="linear", outcome="counts", noise=0)
    found = fit.invert([20])
    assert_allclose(np.exp([found.low[0], found.high[0]]), [12.2, 30.9], rtol=0.03)


def test_rows_that_all_say_no_leave_a_chance_of_yes():
    """Twelve noes in a row leave a chance of up to 22%, or 19% with Jeffreys' prior."""
    answers = column("grew", [0] * 12, kind="category", levels=("no",))
    measurements = Measurements(Table.of(column("dose", np.sqrt(range(12))), answers), Roles())
    fit = learn(Scene.imported(measurements, Source("trial")).model, measurements.data())
    low, high = fit.predict([2.0]).interval(0.95)
    assert 0 <= low[0] < 0.01 < 0.1 < high[0] < 0.5


@pytest.mark.filterwarnings("error")
def test_the_prior_is_checked_beside_a_spare_category():
    batch = column("batch", np.arange(12) % 2, kind="category", levels=("p", "q"))
    scene = scene_of(Table.of(*table_of(x=range(12), y=range(12)).columns, batch))
    frame = Renderer().render(scene, replace(scene.manual, mode="prior"), View())
    assert checked(frame, frame.fit, 0).verdict == "There are no points to check yet."


def test_a_group_whose_rows_are_out_of_view_can_be_drawn_in_a_figure(qapp):
    arms = column("arm", [0, 0, 1, 1], kind="category", levels=("a", "b"))
    table = Table.of(column("x", [1, 2, 8, 9]), arms, column("y", range(4)))
    scene = replace(
        scene_of(table, Roles((0, 1), 2)), figure=FigureStyle("", (AxisStyle("x", "", 0, 3),))
    )
    assert b"<svg" in Figure.of(scene, scene.manual, Page(), Renderer()).encoded(".svg")
