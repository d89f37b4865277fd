"""A report leads with the answer, and keeps the kernel for its end."""

import re
from dataclasses import replace
from html import unescape

import numpy as np
import pytest

from gpdesk.drawing.report import Report
from gpdesk.scene.edits import columns, plans, tables
from gpdesk.scene.requests import Span, Where
from gpdesk.scene.scene import Scene
from gpdesk.table.measurements import Roles
from gpdesk.table.source import Source
from gpdesk.table.table import DAY, Table
from tests.scene.examples import column, scene_of, table_of


@pytest.fixture
def line(qapp):
    """Points on y = 2x + 1, with little noise."""
    scene = Scene.blank()
    for x in np.arange(0, 4.1, 0.25).tolist():
        scene = tables.add_point(scene, x, 2 * x + 1)
    return scene.with_response(model=replace(scene.model, mean="linear").with_noise(0.01))


def page_of(scene):
    page = Report.of(scene, [each.manual for each in scene.each]).encoded(".html").decode()
    return re.sub(r'src="[^"]*"', "", page[page.index("<body>") :])


def test_the_answer_comes_before_the_methods(line):
    asked = {"where": Where("typed", typed="1.5; 3"), "span": Span("0", "2")}
    page = page_of(replace(line, report_title="Trial 7", notes="Rerun on Monday.", **asked))
    landmarks = "Trial 7", "Rerun on Monday.", "<img", "The area under", "Predictions</", "rbf"
    places = [page.index(text) for text in landmarks]
    assert places == sorted(places)
    assert float(re.search(r"from 0 to 2 is ([\d.]+)", page)[1]) == pytest.approx(6, abs=0.05)
    rows = re.findall(r'<tr><td align="right">([\d.]+)</td><td align="right">([\d.]+)', page)
    assert np.array(rows, float) == pytest.approx(np.array([[1.5, 4], [3, 7]]), abs=0.02)


def test_numbers_that_were_not_asked_for_are_left_out(line):
    page = page_of(line)
    assert "Predictions</" not in page
    assert "The area under" not in page


def test_a_request_that_cannot_be_answered_says_why(line):
    page = page_of(replace(line, where=Where("typed", typed="soon")))
    assert re.search("The predictions were not made.*soon", page)


def test_the_title_and_the_notes_stay_text(line):
    words = "<b>a & b</b> <img src=x>"
    page = page_of(replace(line, report_title=words, notes=words))
    assert words not in page
    assert unescape(page).count(words) == 2


def test_a_title_counts_many_inputs_and_no_sentence_is_repeated(qapp):
    x = np.random.default_rng(0).uniform(size=(4, 40))
    table = table_of(**dict(zip("abcd", x, strict=True)), y=np.sin(3 * x[0]))
    page = page_of(
        scene_of(table, Roles((0, 1, 2, 3), 4), "rbf(length=[0.5, 999, 999, 999])", 0.05)
    )
    assert "<h1>y against 4 inputs</h1>" in page
    assert page.count("d has no detectable effect") == 1


def test_the_differences_between_groups_have_a_chart(qapp):
    x, arm = np.tile(np.arange(6.0), 2), np.repeat([0, 1], 6)
    arms = column("arm", arm, kind="category", levels=("control", "fed"))
    scene = scene_of(Table.of(column("x", x), arms, column("y", x * arm)), Roles((0, 1), 2))
    report = Report.of(scene, [scene.manual])
    (trace,) = report.figures[0][-1].chart.each
    assert trace.median[[0, -1]] == pytest.approx([0, 5], abs=0.05)
    assert re.search("How the groups differ.*<img.*Can it be trusted", page_of(scene))


def test_rows_without_x_are_read_unasked(line):
    page = page_of(tables.add_point(line, np.nan, 4))
    assert re.search(r"x from y.*Row 18</td>.*?>y</th><td>4</td>.*?>x</th><td>1\.50", page)


def test_a_campaigns_report_leads_with_its_goals_and_the_setting_that_meets_them(qapp):
    """The yield rises with heat, but the cost of twice the heat may not pass 10."""
    heat = np.linspace(0, 8, 17)
    scene = scene_of(table_of(heat=heat, gain=heat, cost=2 * heat), kernel="linear", mean="linear")
    assert "What to run next" not in page_of(scene)
    scene = tables.with_results(scene, [2]).for_each(lambda e: e.with_response(model=scene.model))
    page = page_of(plans.with_goal(scene, 1, goal="within", high=10.0))
    assert "maximise gain and keep cost at most 10." in page
    assert float(re.search(r"Recommended: heat ([\d.]+)\. ", page)[1]) == pytest.approx(5, abs=0.1)
    assert page.index("Next run") < page.index("<img")


def test_a_short_forecast_has_a_close_up(qapp):
    days = column("day", DAY * np.arange(100), kind="date")
    scene = scene_of(Table.of(days, column("y", range(100))), kernel="linear", mean="linear")
    scene = replace(scene, source=Source("log"), where=Where("ahead", reach="5 days"))
    (trace,) = Report.of(scene, [scene.manual]).figures[0][-1].chart.each
    assert trace.x.tolist() == list(range(79, 100))
    assert trace.median == pytest.approx(range(100, 105), abs=0.01)
    assert "<h2>Forecast</h2><p><img" in page_of(scene)


def test_an_unknown_beyond_a_limit_is_listed_without_an_answer(line):
    page = page_of(columns.type_cells(line, 17, 1, [[">9"]]))
    assert re.search("Row 18 &gt;9.*No reading", page)
