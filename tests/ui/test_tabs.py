"""The six tabs, the switch between a tab's pages, and how findings reach the screen."""

import numpy as np
import pytest

from gpdesk.scene.edits import tables
from gpdesk.scene.requests import Span
from gpdesk.scene.scene import Scene
from gpdesk.table.cells import Cells
from gpdesk.table.measurements import Measurements, Roles
from gpdesk.table.source import Source
from gpdesk.table.table import Column, Table
from gpdesk.ui.plot.flags import _Flags
from gpdesk.ui.widgets.keyboard import TAB_MODIFIERS

X = np.linspace(0, 6, 48)
SITE = np.random.default_rng(0).integers(0, 2, len(X)).astype(float)
WAVE = np.sin(X) + 0.05 * np.random.default_rng(1).standard_normal(len(X))


@pytest.fixture
def opened(user):
    def open_(y):
        table = Table.of(
            Column("time", Cells.of(X), "s"),
            Column("height", Cells.of(y), "m"),
            Column("site", Cells.of(SITE), kind="category", levels=("north", "south")),
        )
        user.window.workspace.open(Scene.imported(Measurements(table, Roles()), Source("")))
        user.settle()
        return user

    return open_


def offered(tabs):
    return [switch.text() for switch in tabs.switches.values() if switch.isVisible()]


def test_there_are_six_tabs_and_a_page_is_built_only_when_it_is_opened(user):
    tabs = user.window.tabs
    assert list(tabs.buttons) == ["Data", "Check", "Explain", "Predict", "Plan", "Theory"]
    assert (tabs.pages, offered(tabs)) == ({}, [])
    user.click("Explain")
    assert list(tabs.pages) == ["Parts"]
    user.click("Slope, area and peak")
    user.press(f"{TAB_MODIFIERS}+5")
    assert (tabs.current_tab, offered(tabs)) == ("Plan", [])
    user.click("Explain")
    assert tabs.current == "Shape"
    user.click("Explain")
    assert tabs.current == ""


def test_a_page_that_no_longer_applies_gives_way_to_one_that_does(user):
    tabs = user.window.tabs
    user.click("Shape")
    user.window.workspace.push("Two inputs", Scene.blank(2))
    user.settle()
    assert offered(tabs) == ["Which inputs matter", "Parts of the curve"]
    assert tabs.current == "Effects"


def test_the_range_of_the_area_is_kept_in_the_scene_and_can_be_undone(plain, opened):
    user = opened(WAVE)
    user.click("Shape")
    user.press("Return")
    assert user.scene.span is None
    user.fill("To", "3.14")
    assert user.scene.span == Span("", "3.14")
    page = user.window.tabs.pages["Shape"]
    assert "from 0 s to 3.14 s is 2.0" in page.text.text()
    assert "m × s" in page.text.text()
    user.press("Ctrl+Z")
    assert (user.scene.span, page.last.text()) == (None, "")


def test_the_status_bar_keeps_the_likelihood_for_theory(opened):
    user = opened(WAVE)
    assert user.window.status.summary.text() == "48 points"
    user.click("Theory")
    assert "log likelihood" in user.window.status.summary.text()


def test_a_finding_marks_its_rows_without_selecting_them(plain, opened):
    user = opened(WAVE + 2 * (np.arange(len(X)) == 20))
    flags = _Flags.on(user.window.canvas.plot)
    assert flags.across.tolist() == [X[20]]
    assert not len(user.window.workspace.selection)
    assert user.window.notices.lines["check"].tone == "warning"
    user.window.workspace.edit("Delete", tables.remove_rows, np.array([20]))
    user.settle()
    assert not len(flags.across)


def test_a_category_that_matters_is_mentioned_and_added_with_one_click(plain, opened):
    user = opened(WAVE + 0.3 * SITE)
    assert "“site” matters" in user.notices
    assert user.window.notices.lines["category"].tone == user.window.checker.tone == "note"
    user.click("Add “site” as an input")
    assert (user.scene.measurements.roles.x, user.notices) == ((0, 2), "")
    user.press("Ctrl+Z")
    assert user.scene.measurements.roles.x == (0,)


def test_a_tab_reopens_on_its_last_page_and_its_button_stays_put(plain, opened):
    user = opened(WAVE)
    tabs = user.window.tabs
    before = [button.geometry().left() for button in tabs.buttons.values()]
    user.open_page("Calibration")
    user.click(tabs.buttons["Explain"])
    assert [button.geometry().left() for button in tabs.buttons.values()] == before
    user.click(tabs.buttons["Predict"])
    assert tabs.current == "Calibration"
    user.press("Ctrl+N")
    assert (tabs.current, user.picture.guides) == ("", ())


def test_the_status_bar_counts_the_marked_rows_and_ends_in_no_separator(user):
    status = user.window.status
    status.show_frame(None)
    status.show_flagged(12, 100)
    assert status.summary.text() == "□ the worst 12 of 100 points marked by Check"
