"""Explain > Spikes and steps, and the cleaned table."""

import csv

import numpy as np
import pytest

from gpdesk.scene.edits import tables
from gpdesk.table.table import Use
from gpdesk.ui.tabs.events import EventsTab


@pytest.fixture
def tab(user, plain, tmp_path):
    """Hourly readings near 20, with a spike at hour 40, none at 70 to 72, and a step at 200."""
    hours = np.delete(np.arange(300), [70, 71, 72])
    y = 20 + np.random.default_rng(0).normal(0, 0.1, 297) + 5 * (hours == 40) + 2 * (hours >= 200)
    times = np.datetime64("2024-01-01T00:00") + hours * np.timedelta64(1, "h")
    lines = (f"{time},{value:.3f}\n" for time, value in zip(times, y, strict=True))
    (path := tmp_path / "log.csv").write_text("time,level (m)\n" + "".join(lines))
    user.drop(path)
    user.click("Events")
    return user.window.findChild(EventsTab)


def test_events_are_listed_marked_and_visited(user, tab):
    assert tab.summary.text() == "Found 1 spike and 1 step."
    assert tab.events.table.columns[2].values == pytest.approx([5, 2], abs=0.3)
    assert tab.marks.events is tab.events
    tab.view.selectRow(1)
    assert user.window.workspace.selection.tolist() == [197]
    assert np.mean(user.view.ends) == pytest.approx(tab.events.times[1], abs=0.1)
    user.click("Check")
    assert tab.marks.events is None


def test_the_cleaned_table_has_every_time_and_says_what_was_done(user, tab, tmp_path):
    user.window.workspace.edit("Mask", tables.use_rows, np.array([10]), Use.MASKED)
    user.settle()
    with user.naming(path := tmp_path / "clean.csv"):
        user.click("Save cleaned data…")
    header, *rows = csv.reader(path.read_text("utf-8-sig").splitlines())
    assert header[:3] == ["time", "level: measured (m)", "level: cleaned (m)"]
    flags = {hour: row[-1] for hour, row in enumerate(rows) if row[-1] != "measured"}
    filled = dict.fromkeys((70, 71, 72), "filled")
    assert (len(rows), flags) == (300, {10: "masked", 40: "spike", **filled, 200: "step"})
    assert all(row[1] == row[2] for row in rows if row[-1] in ("measured", "step"))
    for hour in 10, 40, 71:
        value, low, high = map(float, rows[hour][2:5])
        assert low < value < high
        assert value == pytest.approx(20, abs=0.2)
