"""Features crossed at random in the window, and every export held against the others.

GPDESK_CROSSINGS sets how many. Each run of 56 meets every outcome in every layout.
"""

import os
import random
import re
import runpy
import xml.etree.ElementTree as ET
from dataclasses import replace

import numpy as np
import pytest
import tifffile
from numpy.testing import assert_allclose
from python_calamine import CalamineWorkbook

from gpdesk.files.projects import project
from gpdesk.gp.kernels.families import FAMILIES
from gpdesk.scene.edits import added, columns, models, plans, runs, survey, tables
from gpdesk.scene.figure_style import AxisStyle, FigureStyle
from gpdesk.scene.requests import Calibration, Where
from gpdesk.table.measurements import Roles
from gpdesk.table.table import Use
from tests.ui.studies import FUTURE, LAYOUTS, OUTCOMES, Study

CROSSINGS = int(os.environ.get("GPDESK_CROSSINGS", "4"))
INPUTS = ["heat"], ["heat"], ["day"], ["heat", "dose"], ["day", "kind"], ["dose", "heat", "kind"]


def spreadsheet(rows, inputs):
    rng = np.random.default_rng(rows)
    heat, dose, kind = 1 + 9 * rng.random(rows), 10 ** rng.random(rows), np.arange(rows) % 3
    cells = {
        "heat": heat.round(3),
        "dose": dose.round(3),
        "kind": np.array(["salt", "=acid", "<b>base"])[kind],
        "day": np.datetime64("2024-01-01T00:00:00") + (heat * 5e6).astype("m8[s]"),
    }
    share = 0.5 + 0.2 * np.sin(heat) + 0.03 * kind + rng.normal(0, 0.02, rows)
    table = {name: cells[name] for name in inputs}
    table |= {"share": share.round(4), "sd": rng.uniform(0.005, 0.02, rows).round(4)}
    lines = [table, *zip(*table.values(), strict=True)]
    return "\n".join("\t".join(map(str, line)) for line in lines)


def cross(user, pick, automatic):
    inputs, edit = pick(INPUTS), user.window.workspace.edit
    d = len(inputs)
    user.paste(spreadsheet(pick([9, 40, 130]), inputs))
    if preview := user.window.documents.importer.preview:
        preview.accept()
        user.settle()
    edit("Roles", tables.with_roles, Roles(tuple(range(d)), d, pick([None, d + 1])))
    if pick([False, True]):  # y is then computed, and has an axis of its own.
        edit("Rename", columns.rename, d, "raw", "")
        edit("Formula", added.add_computed, "share", "", "1 - raw")
        edit("Roles", tables.with_roles, replace(user.scene.measurements.roles, y=d + 2))
        edit("Axis", replace, figure=FigureStyle(axes=(AxisStyle("share", "", 0, 1, True),)))
        assert user.scene.measurements.y.formula
    edit("Rows", tables.use_rows, np.array([1, 4]), pick(list(Use)))
    if automatic:
        fix_a_choice(edit, pick, inputs)
    else:
        set_by_hand(user, pick, inputs)
    user.press(pick(["Ctrl+1", "Ctrl+2", "Ctrl+3", "Ctrl+3"]))


def fix_a_choice(edit, pick, inputs):
    change, fixed = pick(
        [
            (models.with_model, {}),
            (models.with_model, {"mean": "linear"}),
            (models.with_transform, {"transform": pick([None, "sqrt", "logit"])}),
            (models.with_log_inputs, {"log_inputs": () if inputs[0] == "day" else (0,)}),
            (models.with_likelihood, {pick(["heteroscedastic", "robust"]): pick([False, True])}),
        ]
    )
    edit("Choice", change, **fixed)


def set_by_hand(user, pick, inputs):
    edit = user.window.workspace.edit
    first, second = (pick(list(FAMILIES.values())) for _ in range(2))
    edit("Kernel", models.with_family, 0, 0, first)
    if join := pick([(), (models.add_term,), (models.multiply_term, 0)]):
        edit("Kernel", *join, second)
    edit("Transform", models.with_transform, pick([None, None, "log", "logit"]))
    edit("Scale", models.with_log_inputs, pick([(), (), (0,)]) if inputs[0] != "day" else ())
    user.set_model(
        mean=pick(["zero", "constant", "linear"]),
        training=pick(["averaged", "ml"]),
        solver=pick(["auto", "dense"]),
    )
    varying, robust = (pick([False, False, True]) for _ in range(2))
    edit("Noise", models.with_likelihood, heteroscedastic=varying, robust=robust)


def results(prediction, level):
    """In the order in which the Predict tab saves them."""
    bands = *prediction.interval(level), *prediction.interval(level, observed=True)
    return [prediction.estimate, *bands, prediction.mean, prediction.sd, prediction.sd_observed]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("seed", range(CROSSINGS))
def test_every_export_of_a_crossing_gives_the_fit_on_the_plot(user, tmp_path, seed):
    cross(user, random.Random(seed).choice, automatic=seed % 3 == 2)
    frame, d = user.window.frames.frame, len(user.scene.measurements.inputs)
    assert frame.fit, frame.problem

    user.click("Predict")
    if user.scene.is_series:  # It would open on the forecast, for which the table has no rows.
        user.choose("Where to predict", "at the table's rows")
    saved = np.array([row[d:] for row in saved_by_predict(user, tmp_path / "predictions.xlsx")])
    table = user.window.tabs.pages["Predict"].table
    if table.named("share: measured"):
        assert_allclose(saved[:, 5], user.scene.measurements.y.values)
        saved = np.delete(saved, 5, axis=1)
    x = np.column_stack([column.coordinates for column in table.columns[:d]])

    with user.naming(tmp_path / "again.py"):
        user.menu("File", "Export Python script…")
    again = runpy.run_path(tmp_path / "again.py")["fit"].predict(x)
    assert_allclose(saved.T, results(again, frame.level), 1e-6, 1e-9)

    user.export("Export figure…", tmp_path / "figure.svg")
    assert "share" in "".join(ET.parse(tmp_path / "figure.svg").getroot().itertext())

    if user.scene.mode == "prior":
        user.menu("File", "Export report…")  # with no dialog
        assert "A report needs a fit" in user.notices
    else:
        user.export("Export report…", tmp_path / "report.html")
        report = (tmp_path / "report.html").read_text(encoding="utf-8")
        assert "share" in report
        assert "<b>base" not in report

    with user.naming(tmp_path / "kept.gpdesk"):
        user.menu("File", "Save as…")
    assert project.load(tmp_path / "kept.gpdesk").scene.model == user.scene.model
    user.menu("File", "New")
    user.drop(tmp_path / "kept.gpdesk")
    reopened = user.window.frames.frame.fit.predict(x)
    assert_allclose(saved.T, results(reopened, frame.level), 1e-6, 1e-9)


def daily(driven):
    """Five weeks up to a Sunday. With a driver, two more weeks have its future and no y."""
    rng, days = np.random.default_rng(0), np.arange("2024-01-01", "2024-02-19", dtype="M8[D]")
    heat = rng.uniform(1, 9, 49).round(2)
    share = 0.4 + 0.05 * (np.arange(49) % 7 > 4) + 0.02 * heat * driven + rng.normal(0, 0.01, 49)
    shares = [*share[:35].round(4), *[""] * 14]
    rows = [("day", "heat", "share"), *zip(days, heat, shares, strict=True)]
    kept = rows if driven else [row[::2] for row in rows[:36]]
    return "\n".join("\t".join(map(str, row)) for row in kept)


def saved_by_predict(user, path):
    with user.naming(path):
        user.click("Save…")
    sheet = CalamineWorkbook.from_path(path).get_sheet_by_index(0, load_merged_cells=False)
    return sheet.to_python()[1:]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("seed", range(CROSSINGS // 2))
def test_every_export_of_a_forecast_gives_the_fit_on_the_plot(user, tmp_path, seed):
    pick, edit, d = random.Random(seed).choice, user.window.workspace.edit, 1 + seed % 2
    user.paste(daily(driven=d > 1))
    if preview := user.window.documents.importer.preview:
        preview.accept()
        user.settle()
    edit("Roles", tables.with_roles, Roles(tuple(range(d)), d))
    edit("Rows", tables.use_rows, np.array([1, 4]), pick(list(Use)))
    if seed % 4 in (0, 3):
        fix_a_choice(edit, pick, ["day"])
    else:
        set_by_hand(user, pick, ["day"])
    user.click("Predict")
    tab, handle = user.window.tabs.pages["Predict"], user.window.canvas.handle
    user.fill(tab.reach, "2 weeks")
    end, middle = handle.horizon, (user.view.bottom + user.view.top) / 2
    user.drag((end, middle), (end - 4, middle))
    assert handle.horizon == end - 4

    frame = user.window.frames.frame
    saved = np.array([row[d:] for row in saved_by_predict(user, tmp_path / "forecast.xlsx")])
    x = np.column_stack([column.coordinates for column in tab.table.columns[:d]])
    assert_allclose(x[:, 0], end - 13 + np.arange(10))
    with user.naming(tmp_path / "again.py"):
        user.menu("File", "Export Python script…")
    again = runpy.run_path(tmp_path / "again.py")["fit"].predict(x)
    order = [0, 3, 4, 1, 2, 5, 6, 7]  # A forecast has a new measurement's interval first.
    assert_allclose(saved.T[order], results(again, frame.level), 1e-6, 1e-9)

    user.choose("Show", "totals")
    user.choose("Period", "week")
    totals = saved_by_predict(user, tmp_path / "totals.xlsx")
    value, low, high = np.array([row[1:4] for row in totals]).T
    sums = np.array([again.mean[rows].sum() for rows in (slice(7), slice(7, 10), slice(10))])
    assert (np.abs(value - sums) < 0.1 * (high - low)).all()
    user.export("Export report…", tmp_path / "report.html")
    assert "Forecast totals" in (tmp_path / "report.html").read_text(encoding="utf-8")

    with user.naming(tmp_path / "kept.gpdesk"):
        user.menu("File", "Save as…")
    user.menu("File", "New")
    user.drop(tmp_path / "kept.gpdesk")
    assert handle.horizon == end - 4
    user.window.tabs.open("Predict")
    user.settle()
    assert_allclose(tab.table.columns[1].values, value, 1e-6)


FIELD = np.array([[10.0, 10], [90, 10], [90, 90], [10, 90]])  # a boundary within the map


def open_study(user, study, chance):
    """With a random choice of further features, none of which changes the truth."""
    user.paste(study.text)
    if preview := user.window.documents.importer.preview:
        preview.accept()
        user.settle()
    roles, names, scene = study.roles, study.layout.inputs, user.scene
    scene = tables.with_results(tables.with_roles(scene, roles), ())
    if chance(0.4):
        scene = tables.with_results(scene, (roles.y + 1,))
        scene = plans.with_goal(scene, 1, goal="within", high=5.5)
    if chance(0.4):
        scene = tables.use_rows(scene, np.array([1, 4]), Use.MASKED)
        scene = tables.use_rows(scene, np.array([2, 7]), Use.HELD_OUT)
    if chance(0.3):
        scene = runs.fail_rows(scene, np.array([5]))
    if chance(0.4) and "day" not in names:
        scene = runs.list_unmeasured(scene)
    if chance(0.4) and study.layout.rises:
        scene = models.with_model(scene, direction="rising")
    if "heat" in names:
        scene = plans.with_rules(scene, "5 dose + heat <= 95")
    if "easting" in names:
        scene = survey.with_drawn(scene, "boundary", FIELD)
        scene = survey.with_drawn(scene, "section", FIELD[::2])
        scene = survey.with_survey(scene, threshold=float(study.outcome.truth(0.0)), cell=10.0)
    if "day" in names:
        scene = replace(scene, where=Where("ahead", reach="2 weeks"))
    if len(names) == 1 or scene.grouped:
        scene = replace(scene, calibration=Calibration(str(study.outcome.truth(0.1))))
    user.window.workspace.push("Cross", scene)
    user.settle()


def assert_possible(outcome, *arrays):
    for values in arrays:
        assert ((outcome.low <= values) & (values <= outcome.high)).all()


def assert_near_the_truth(study, fit):
    x = study.x[: study.rows]
    found = fit.predict(x)
    curves = study.truth(x), found.estimate, *found.interval(0.99)
    truth, median, low, high = np.clip(curves, *study.outcome.seen)
    assert np.sqrt(np.mean((median - truth) ** 2)) < study.outcome.tolerance * np.ptp(truth)
    slack = 0.02 * np.ptp(truth)
    assert np.mean((low - slack <= truth) & (truth <= high + slack)) > 0.75


def assert_runs_are_allowed(scene, study, runs):
    names = study.layout.inputs
    assert len(runs)
    if Use.CANDIDATE in scene.table.uses.array:
        assert {*map(tuple, runs)} <= {*map(tuple, study.x[-FUTURE:])}
    if "heat" in names:
        assert (5 * runs[:, 0] + runs[:, 1] <= 95 + 1e-6).all()
    if "easting" in names:
        assert ((runs >= 10) & (runs <= 90)).all()


def assert_x_is_read_on_the_curve(study, fit, answer):
    found = answer.found
    groups = [answer.table.columns[1].values] * (len(study.layout.inputs) > 1)
    read = np.isfinite(found.value)
    x = np.column_stack([found.value, *groups])[read]
    assert_allclose(fit.predict(x).estimate, found.y[read], atol=0.01 * np.ptp(fit.data.y))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("seed", range(CROSSINGS))
def test_any_outcome_in_any_layout_gives_its_truth_on_every_page_and_export(user, tmp_path, seed):
    outcome, layout = (list(kinds.values())[3 * seed % len(kinds)] for kinds in (OUTCOMES, LAYOUTS))
    study, rng = Study(outcome, layout, seed=seed), random.Random(seed)
    open_study(user, study, lambda share: rng.random() < share)
    assert_near_the_truth(study, user.window.frames.frame.fit)
    if rng.random() < 0.3:
        user.menu("Model", "Automatic model")  # This sets the leading model by hand.
    user.press("Ctrl+P", rng.choice(["Ctrl+1", "Ctrl+2", "Ctrl+3", "Ctrl+3", "Ctrl+3"]))

    tabs, scene, frame = user.window.tabs, user.scene, user.window.frames.frame
    for name, listing in tabs.listings.items():
        if listing.applies(scene) and name != "Training":  # The walk opens that slow page.
            tabs.open(name)
            user.settle()
    fit, d = frame.fit, len(layout.inputs)
    assert fit, frame.problem
    assert_possible(outcome, *results(fit.predict(study.x), frame.level)[:6])
    assert_possible(outcome, fit.sample(study.x, 3))
    if scene.mode != "prior":
        assert_near_the_truth(study, fit)
        tabs.open("Next")
        user.settle()
        assert_runs_are_allowed(scene, study, tabs.pages["Next"].proposal.x)
    if scene.mode != "prior" and scene.calibration:
        tabs.open("Calibration")
        user.settle()
        assert_x_is_read_on_the_curve(study, fit, tabs.pages["Calibration"].answer)

    tabs.open("Predict")
    user.settle()
    table = tabs.pages["Predict"].table
    x = np.column_stack([column.coordinates for column in table.columns[:d]])
    drawn = results(fit.predict(x), frame.level)
    saved = [row[d] for row in saved_by_predict(user, tmp_path / "predictions.xlsx")]
    assert_allclose(saved, drawn[0], 1e-6, 1e-9)

    with user.naming(tmp_path / "again.py"):
        user.menu("File", "Export Python script…")
    script = runpy.run_path(tmp_path / "again.py")
    again = next(iter(script["fits"].values())) if "fits" in script else script["fit"]
    assert_allclose(results(again.predict(x), frame.level), drawn, 1e-4, 1e-6)

    user.export("Export figure…", tmp_path / "figure.svg")
    assert "found" in "".join(ET.parse(tmp_path / "figure.svg").getroot().itertext())
    if scene.mode != "prior":
        user.export("Export report…", tmp_path / "report.html")
        report = (tmp_path / "report.html").read_text(encoding="utf-8")
        assert not re.search(r"<b>base|is left out|(were|was) not \w+\. |\bnan\b[^+/]", report)
    if scene.survey.boundary:
        assert_the_raster_is_the_map(user, fit, tmp_path / "map.tif")

    with user.naming(tmp_path / "kept.gpdesk"):
        user.menu("File", "Save as…")
    user.menu("File", "New")
    user.drop(tmp_path / "kept.gpdesk")
    reopened = user.window.frames.frame.fit.predict(x)
    assert_allclose(results(reopened, frame.level), drawn, 1e-4, 1e-6)


def assert_the_raster_is_the_map(user, fit, path):
    with user.naming(path):
        user.menu("File", "Export raster for a GIS…")
        user.click("OK")
    centres = np.arange(15.0, 90, 10)
    places = np.stack(np.meshgrid(centres, centres[::-1]), axis=-1).reshape(-1, 2)
    assert_allclose(tifffile.imread(path)[..., 0].ravel(), fit.predict(places).estimate, 1e-5, 1e-6)
