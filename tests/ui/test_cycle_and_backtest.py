"""The views of past forecasts and of one cycle."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from gpdesk.scene.answers.where import reaching
from tests.analysis.test_backtest import MONTHS, SALES, SEASON


def open_series(user, path, times, y):
    lines = (f"{time},{value:.3f}" for time, value in zip(times, y, strict=True))
    path.write_text("\n".join(["date,sales", *lines]))
    user.drop(path)


def test_a_monthly_series_is_backtested_and_folded(user, tmp_path):
    open_series(user, tmp_path / "sales.csv", MONTHS[:72].astype("M8[D]"), SALES[:72])
    user.window.workspace.edit("Forecast", reaching, MONTHS[77])
    user.click("Backtest")
    page = user.window.tabs.pages["Backtest"]
    assert "From 5 past dates, forecasts up to 6 months ahead" in page.text.text()
    assert_allclose(page.chart.traces.each[-1].y, SALES[66:72], atol=1e-3)

    user.click("Cycle")
    page = user.window.tabs.pages["Cycle"]
    assert "exactly 1 year, by the calendar" in page.text.text()
    (trace,), months = page.chart.traces.each, page.chart.traces.across.levels
    assert months[round(trace.along[trace.median.argmax()])] == months[SEASON[:12].argmax()]
    user.fill("Try a period", "7 months")
    assert "as typed" in page.text.text()
    assert np.ptp(page.chart.traces.each[0].median) < np.ptp(trace.median) / 3
    user.fill("Try a period", "soon")
    assert page.chart.traces is None
    assert "soon" in page.text.text()


def test_other_data_are_offered_neither_view(user):
    user.place([0, 1, 2, 3, 4], [1, 2, 1, 2, 1])
    for tab, name in ("Check", "Backtest"), ("Explain", "Cycle"):
        user.window.tabs.open(tab)
        assert not user.window.tabs.switches[name].isVisible()


@pytest.mark.parametrize("absent", [{"Area", "Section"}, {"Groups", "Shape", "Events"}])
def test_the_views_of_a_series_or_a_map_fit_beside_the_tabs_of_a_small_window(user, absent):
    tabs = user.window.tabs
    user.window.resize(1366, 700)
    tabs.open("Explain")
    names = {name for name, each in tabs.listings.items() if each.tab == "Explain"} - absent
    views = [tabs.switches[name] for name in names]
    for view in views:
        view.show()
    user.settle()
    assert user.window.width() == 1366
    assert all(view.width() >= view.fontMetrics().horizontalAdvance(view.text()) for view in views)
