"""Features crossed at random in the window, and every export held against the others.

GPDESK_CROSSINGS sets how many.
"""

import os
import random
import runpy
import xml.etree.ElementTree as ET
from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose
from python_calamine import CalamineWorkbook

from gpdesk.files.projects import project
from gpdesk.gp.kernels.families import FAMILIES
from gpdesk.scene.edits import added, columns, models, tables
from gpdesk.scene.figure_style import AxisStyle, FigureStyle
from gpdesk.table.measurements import Roles
from gpdesk.table.table import Use

CROSSINGS = int(os.environ.get("GPDESK_CROSSINGS", "9"))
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
    return [prediction.median, *bands, prediction.mean, prediction.sd, prediction.sd_observed]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("seed", range(CROSSINGS))
def test_every_export_of_a_crossing_gives_the_fit_on_the_plot(user, tmp_path, seed):
    cross(user, random.Random(seed).choice, automatic=seed % 3 == 2)
    frame, d = user.window.frames.frame, len(user.scene.measurements.inputs)
    assert frame.fit, frame.problem

    user.click("Predict")
    if user.scene.is_series:  # It would open on the forecast, for which the table has no rows.
        user.choose("Where to predict", "at the table's rows")
    with user.naming(tmp_path / "predictions.xlsx"):
        user.click("Save…")
    book = CalamineWorkbook.from_path(tmp_path / "predictions.xlsx")
    sheet = book.get_sheet_by_index(0, load_merged_cells=False)
    saved = np.array([row[d:] for row in sheet.to_python()[1:]])
    table = user.window.tabs.pages["Predict"].table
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
