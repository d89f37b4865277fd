"""A survey's map in the window: zoom, pan, outlines and the choice of coordinates."""

import json

import numpy as np
import pytest
from numpy.testing import assert_allclose
from PySide6.QtCore import QPoint

from gpdesk.files.projects import project
from gpdesk.scene.edits import tables

X, Y = np.random.default_rng(0).uniform(0, [[10], [20]], (2, 30)).round(2)
CORNERS = [(2, 3), (8, 4), (5, 17)]


def write(path, header, *columns):
    np.savetxt(path, np.column_stack(columns), "%g", ",", header=header, comments="")
    return path


@pytest.fixture
def field(user, tmp_path, plain):
    user.drop(write(tmp_path / "field.csv", "north,east,lead,zinc", Y, X, X + Y, np.sin(X / 3)))
    user.click("Open")
    return user


def views(user):
    return [panel.visible for panel in user.window.explorer.view.board.panels]


def colour_at(user, x, y):
    return user.window.grab().toImage().pixelColor(user.on_panel(0, x, y))


def test_both_maps_zoom_and_pan_on_one_scale_and_gain_detail(field):
    whole, pixel = views(field)[0], field.on_panel(0, 4, 8)
    field.wheel(pixel, 4)
    field.drag(pixel, pixel + QPoint(40, 30))
    near, other = views(field)
    assert (near.left, near.top) == pytest.approx((other.left, other.top), abs=0.05)
    assert np.ptp(near.ends) == pytest.approx(np.ptp(whole.ends) / 1.0015**480, rel=0.05)
    assert np.ptp(near.ends) / near.width == pytest.approx(
        (near.top - near.bottom) / near.height, 0.01
    )
    assert (field.on_panel(0, 4, 8) - pixel - QPoint(40, 30)).manhattanLength() < 15
    maps = field.window.frames.frame.maps
    assert maps.extent.ends == pytest.approx(near.ends, abs=0.05)
    assert maps.surfaces[0].values.size > 2 * 72**2
    field.press("Ctrl+0")
    assert views(field)[0] == whole


def test_a_drawn_boundary_clips_the_map_until_it_is_removed(field):
    before = colour_at(field, 8.5, 14)
    field.click("Draw")
    for corner in *CORNERS[:2], (9, 9):
        field.click(field.on_panel(0, *corner))
    field.press("Backspace", "Return")
    assert "three corners" in field.notices
    field.click(field.on_panel(1, *CORNERS[2]))
    field.press("Return")
    assert_allclose(field.scene.survey.boundary.corners[0], CORNERS, atol=0.1)
    assert colour_at(field, 8.5, 14).lightness() > 230 > before.lightness()
    field.click("Remove")
    assert colour_at(field, 8.5, 14) == before


def test_a_section_can_be_drawn_with_the_keys_or_given_up(field):
    field.window.workspace.edit("", tables.with_display, layout="profiler")
    for last in "Esc", "Return":
        assert not field.scene.survey.section
        field.window.workspace.drawing_wanted.emit("section")
        field.settle()
        height = views(field)[0].top - views(field)[0].bottom
        field.press("Space", "Up", "Space", last)
    x0, y0, x1, y1 = field.scene.survey.section
    assert (x1, y1 - y0) == pytest.approx((x0, height / 10), abs=0.01)


def test_a_loaded_boundary_and_typed_numbers_are_saved(field, tmp_path):
    path = tmp_path / "edge.geojson"
    path.write_text(json.dumps({"type": "Polygon", "coordinates": [[*CORNERS, CORNERS[0]]]}))
    with field.naming(path):
        field.click("Load…")
    field.settle()
    field.choose("Second map", "the chance above")
    field.fill("Limit", "0.5")
    field.fill("Colours to", "3")
    field.fill("Colours from", "4")
    assert "lower value" in field.notices
    first, second = field.window.frames.frame.maps.surfaces
    assert (first.high, second.title.endswith("above 0.5")) == (3, True)
    scene = tables.with_results(field.scene, [2, 3])
    scene = scene.showing(1 - scene.shown)
    project.save(tmp_path / "a.gpdesk", project.Project(scene))
    assert project.load(tmp_path / "a.gpdesk").scene.survey == scene.survey
    assert_allclose(scene.survey.boundary.bounds, [[2, 3], [8, 17]])


def test_degrees_are_chosen_for_all_results_and_a_false_latitude_is_named(field, tmp_path):
    field.window.workspace.edit("", tables.with_results, [2, 3])
    field.open_page("Data")
    field.choose("Coordinates", "longitude and latitude")
    assert all(each.measurements.coordinates.lonlat for each in field.scene.each)
    write(tmp_path / "field.csv", "north,east,lead,zinc", 10 * Y, X, X + Y, X)
    field.menu("File", "Reload")
    assert "beyond 90 degrees" in field.notices
    field.choose("Coordinates", "on a plane")
    assert "beyond" not in field.notices
    assert field.window.frames.frame.maps.plane.ground.aspect == 1


def test_a_map_of_a_polar_survey_ends_at_the_pole(user, tmp_path, plain):
    user.drop(write(tmp_path / "ice.csv", "lon,lat,ice", 36 * X - 180, 80 + Y / 2.1, np.sin(X)))
    user.click("Open")
    panel, view = user.window.explorer.view.board.panels[0], views(user)[0]
    assert view.top > 93
    assert colour_at(user, 13, 92).lightness() > 230 > colour_at(user, 13, 88.7).lightness()
    user.wheel(user.on_panel(0, 0, 85), -2)
    latitudes, longitudes = (
        [float(label.lines[0]) for label in axis.laid_out(2000).labels]
        for axis in (panel.up, panel.across)
    )
    assert max(latitudes) == 90
    assert views(user)[0].right > 250 > 180 >= max(map(abs, longitudes))


@pytest.mark.parametrize("ending", ["first corner", "Return"])
def test_an_outline_survives_another_tab_and_tool_and_the_map_stays_put(field, ending):
    before = field.on_panel(0, 4, 8)
    field.click("Draw")
    assert field.on_panel(0, 4, 8) == before
    for corner in CORNERS:
        field.click(field.on_panel(0, *corner))
    field.open_page("Area")
    if ending == "Return":
        field.press("Return")
        drawn = field.scene.survey.boundary
    else:
        field.click("Draw an area")
        field.click(field.on_panel(0, *CORNERS[0]))
        drawn = field.scene.survey.area
    assert_allclose(drawn.corners[0], CORNERS, atol=0.1)


def test_an_input_can_be_made_a_further_result(field):
    field.click("Data")
    field.tick("More results", "north")
    assert (field.scene.measurements.roles.x, 0 in field.scene.results) == ((1,), True)
