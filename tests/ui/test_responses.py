"""Several responses in one project: their shared table, their training and the tabs."""

from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose
from PySide6.QtWidgets import QLabel

from gpdesk.drawing.report import Report
from gpdesk.errors import InputError
from gpdesk.files.applying import applied
from gpdesk.files.importing import imported
from gpdesk.files.projects import project
from gpdesk.files.reading import read
from gpdesk.files.reloading import reloaded
from gpdesk.gp.fit import Fit
from gpdesk.scene.answers.horizon import Horizon
from gpdesk.scene.answers.responses import predictions_of_all, with_row_states
from gpdesk.scene.edits import added, columns, tables
from gpdesk.scene.frames.frame import fit_of
from gpdesk.scene.requests import Where
from gpdesk.table.measurements import Roles
from gpdesk.table.source import ReadOptions
from gpdesk.table.table import Use
from gpdesk.ui.controllers import fits

ROWS = [f"{i},{2 * i + i % 3},{90 - 5 * i + i % 2},{'pq'[i % 2]}" for i in range(10)]


def opened(path, rows=ROWS, header="t,up,down,rat"):
    path.write_text("\n".join([header, *rows]))
    return imported(read(path).table, Roles((0,), 1), path, ReadOptions())


def marked(scene):
    return [np.flatnonzero(each.table.uses.array).tolist() for each in scene.each]


@pytest.fixture
def pair(tmp_path):
    """The first result masks row 2, and the second row 5."""
    scene = tables.with_results(opened(tmp_path / "a.csv"), [2])
    scene = tables.use_rows(scene, np.array([2]), Use.MASKED)
    return tables.use_rows(scene.showing(1), np.array([5]), Use.MASKED).showing(0)


def test_rows_come_and_go_for_every_response(pair):
    scene = tables.add_pending(tables.remove_rows(pair, np.array([0])), np.array([[20.0]]))
    assert marked(scene) == [[1, 9], [4, 9]]
    assert marked(columns.type_cells(scene, 9, 2, [["7"]])) == [[1, 9], [4]]


def test_columns_change_for_every_response(pair):
    scene = added.add_computed(added.add_empty(pair, "spare"), "twice", "", "2 [down]")
    scene = added.remove(tables.with_results(scene, [2, 5]), 4)
    assert [each.measurements.y.name for each in scene.each] == ["up", "down", "twice"]
    with pytest.raises(InputError, match="being fitted"):
        added.remove(scene, 4)
    scaled = columns.scale_to(pair.showing(1).with_response(target=90.0).showing(0), 2, 0, 1)
    assert (scaled.shown, scaled.responses[1].target) == (0, pytest.approx(1))
    assert tables.with_roles(pair, Roles((0, 2), 1)).results == (1,)
    assert tables.with_roles(pair, Roles((0,), 2)).shown == 1


def test_every_model_gains_and_loses_its_subject_terms(pair, tmp_path):
    def has_terms(scene):
        return [any(term.of_subjects for term in e.model.kernel.terms) for e in scene.each]

    by_hand = pair.with_response(model=pair.model.by_hand)
    scene = tables.with_roles(by_hand, Roles((0,), 1, subject=3))
    assert has_terms(scene) == [True, True]
    assert has_terms(tables.with_roles(scene, Roles((0,), 1))) == [False, False]
    other = tmp_path / "b.csv"
    opened(other, [",".join(row.split(",")[::-1]) for row in ROWS], "rat,down,up,t")
    new = applied(scene, read(other), other, ReadOptions())
    roles = [each.measurements.roles for each in new.each]
    assert roles == [Roles((3,), 2, subject=0), Roles((3,), 1, subject=0)]
    assert (has_terms(new), marked(new)) == ([True, True], [[], []])


@pytest.mark.parametrize(
    ("rows", "masks"), [([*ROWS, "10,21,40,p"], [[2], [5]]), (ROWS[::-1], [[7], [4]])]
)
def test_reload_keeps_the_masks_of_each(pair, tmp_path, rows, masks):
    opened(tmp_path / "a.csv", rows)
    assert marked(reloaded(pair, read(tmp_path / "a.csv")).scene) == masks


def test_exported_data_say_which_rows_each_result_leaves_out(pair):
    *_, up, down = with_row_states(pair).columns
    assert (up.name, down.name) == ("up: use", "down: use")
    assert [down.levels[int(down.values[row])] for row in (2, 5)] == ["fitted", "masked"]
    alone = tables.with_results(pair, [])
    assert with_row_states(alone).columns == alone.table.columns


def test_totals_cover_the_same_months_though_one_result_ends_earlier(tmp_path):
    rows = [f"{np.datetime64('2019-01') + m}-01,{m},{40 - m if m < 22 else ''}" for m in range(23)]
    scene = tables.with_results(opened(tmp_path / "m.csv", rows, "month,a,b"), [2])
    assert Horizon.of(scene.measurements).unit_of("") == ""
    recipes = [each.manual for each in scene.each]
    where = replace(Where("ahead"), reach="4 months", summed="total", period="quarter")
    table = predictions_of_all(where, recipes, recipes[0], fit_of, 0.95).table
    made_of = [table.columns[table.named(f"{name}: made of")[0]].levels[0] for name in "ab"]
    assert made_of == ["2 measured + 1 forecast", "1 measured + 1 forecast, of 3 in the quarter"]


def test_results_are_trained_once_predicted_checked_and_saved(user, tmp_path, monkeypatch):
    trained, learn, window = [], fits.learn, user.window
    monkeypatch.setattr(fits, "learn", lambda m, d, *r: trained.append(d.y[0]) or learn(m, d, *r))
    scene = opened(tmp_path / "a.csv")
    window.documents.show(project.Project(scene.with_response(model=scene.model.by_hand)))
    user.click("Data")
    user.tick("More results", "down")
    window.workspace.edit("Rename", columns.rename, 1, "rise", "m")
    window.workspace.edit("Add", added.add_empty, "spare")
    window.workspace.edit("Type", columns.type_cells, 0, 2, [["91"]])
    user.settle()
    assert trained == [0, 90, 91]
    user.click("Predict")
    table = window.tabs.pages["Predict"].table
    for name, request in zip(("rise", "down"), window.fits.requests, strict=True):
        expected = request.fit.predict(table.columns[0].values[:, None]).estimate
        assert_allclose(table.columns[table.named(f"{name}: predicted")[0]].values, expected)
    user.click("Check")
    lines = [label.text() for label in window.tabs.pages["Check"].findChildren(QLabel)]
    assert f"rise: {window.checker.checked.check.verdict}" in lines
    user.click("Show down")
    assert user.find("Result being worked on").currentText() == "down"
    project.save(tmp_path / "p.gpdesk", window.documents.project)
    window.documents.show(project.load(tmp_path / "p.gpdesk"))
    user.settle()
    assert trained == [0, 90, 91]
    assert user.scene.table.columns == user.scene.showing(0).table.columns


def test_a_result_that_cannot_be_trained_is_named_and_left_out(user, pair, monkeypatch):
    def learn(model, data, *_):
        if data.y[0]:
            raise InputError("This cannot be trained.")
        return Fit.of(model.held(), data)

    monkeypatch.setattr(fits, "learn", learn)
    by_hand = pair.for_each(lambda each: each.with_response(model=each.model.by_hand))
    user.window.documents.show(project.Project(by_hand))
    user.click("Predict")
    remark = user.window.tabs.pages["Predict"].problem.text()
    assert remark == "“down” is left out. This cannot be trained."
    recipes = [request.recipe for request in user.window.fits.requests]
    report = Report.of(user.scene, recipes, user.window.fits.fitted)
    assert (len(report.chapters), report.remark) == (1, remark)
