"""Yes or no, counts and limits on the plot and on the map, and under the mouse."""

from dataclasses import replace

import numpy as np
import pytest

from gpdesk.drawing.figure import Figure, Page
from gpdesk.scene.edits import tables
from gpdesk.scene.frames.cloud import Piles
from gpdesk.scene.frames.frame import Renderer
from gpdesk.scene.scene import Scene
from gpdesk.scene.view import View, confined
from tests.ui.driver import RIGHT, SHIFT


def legend(user):
    return [entry.text for entry in user.window.canvas.plot.legend.entries]


def paste(user, names, *columns):
    rows = (",".join(map(str, row)) for row in zip(*columns, strict=True))
    user.paste("\n".join([names, *rows]))
    if user.front is not user.window:
        user.press("Return")


def test_clicks_place_a_yes_or_a_no_and_a_drag_moves_the_boundary(user, tmp_path):
    user.menu("File", "New plot to click on", "Yes/no points")
    user.click((-2, 0.4))
    user.click((2, 0.6))
    assert user.points == pytest.approx(np.array([[-2, 0], [2, 1]]), abs=0.02)
    assert user.picture.boundaries == pytest.approx([0], abs=0.02)  # by symmetry
    assert legend(user)[:2] == ["yes", "no"]
    user.drag((2, 1), (4, 0.7))
    assert user.picture.boundaries == pytest.approx([1], abs=0.03)
    user.drag((4, 1), (4, 0.3))
    assert user.points[:, 1].tolist() == [0, 0]
    user.press("Ctrl+Z")
    user.wheel((0, 0.5), -5)
    assert (user.view.bottom, user.view.top) == pytest.approx((0, 1), abs=0.05)
    with user.naming(path := tmp_path / "answers.gpdesk"):
        user.menu("File", "Save")
    user.menu("File", "New")
    user.drop(path)
    assert user.picture.boundaries == pytest.approx([1], abs=0.03)
    user.menu("Edit", "Add point…")
    user.choose("answer", "yes")
    user.fill("x", "3")
    assert user.points[-1].tolist() == [3, 1]


def test_a_map_takes_two_colours_and_its_boundary_follows_a_drag(user):
    def boundary():
        maps = user.window.frames.frame.maps
        assert (maps.surfaces[0].low, maps.surfaces[0].high) == (0, 1)
        across = np.median(maps.surfaces[0].contours[..., 0])
        return maps.view.left + across * (maps.view.right - maps.view.left)

    user.menu("File", "New plot to click on", "Yes/no map")
    user.click(user.on_panel(0, 2, 0))
    user.click(user.on_panel(0, -2, 0), held=SHIFT)
    assert boundary() == pytest.approx(0, abs=0.1)
    with user.holding(user.on_panel(0, 2, 0)) as move:
        move(user.on_panel(0, 4, 0))
        assert boundary() == pytest.approx(1, abs=0.1)
    user.press("Ctrl+Z")
    assert boundary() == pytest.approx(0, abs=0.1)
    user.click("no")
    user.click(user.on_panel(0, 0, 3))
    user.press("Space")
    user.click(user.on_panel(0, 0, -3))
    assert user.scene.measurements.y.values.tolist() == [1, 0, 0, 1]
    user.click(user.on_panel(0, 2, 0), RIGHT)
    assert user.scene.measurements.y.values.tolist() == [0, 0, 1]


def test_zeros_and_ones_are_drawn_as_a_chance_in_every_mode(user):
    x = np.random.default_rng(0).uniform(0, 10, 60).round(2)
    paste(user, "dose,dead", x, 1 * (x + np.random.default_rng(1).normal(size=60) > 5))
    assert {"dead = 1", "dead = 0", "Fitted chance", "Bars count the points"} <= set(legend(user))
    with pytest.raises(LookupError):
        user.find("a new measurement")
    user.window.workspace.edit("Display", tables.with_display, samples=3, log_y=True)
    for keys in "Ctrl+1", "Ctrl+2", "Ctrl+3":
        user.press(keys)
        assert user.curve.observed is None
        assert 0 <= user.curve.samples.min() < user.curve.samples.max() <= 1
        assert (user.view.bottom, user.view.top) == pytest.approx((0, 1), abs=0.05)
    user.menu("Edit", "Edit points")
    user.click((5, 0.6))
    assert user.points[-1, 1] == 1


def test_limits_are_named_in_the_legend_and_in_a_figure(user):
    paste(user, "x,y", range(8), ["<0.5", "<0.5", 0.8, 1.3, 1.5, 2.2, 2.4, ">2.5"])
    assert user.picture.cloud.sides.tolist() == [-1, -1, 0, 0, 0, 0, 0, 1]
    assert legend(user)[-2:] == ["Below this limit", "Above this limit"]
    figure = Figure.of(user.scene, user.window.fits.recipe, Page(), Renderer())
    assert b"Below this limit" in figure.encoded(".svg")


def test_piles_count_each_answer_in_view():
    piles = Piles.of(View(), np.array([-1, -1, -1, 2, 2, 9.0]), np.array([0, 0, 1, 1, 1, 1.0]))
    assert list(zip(piles.x, piles.y, piles.counts, strict=True)) == [
        (-1, 0, 2),
        (-1, 1, 1),
        (2, 1, 2),
    ]


def test_a_pan_stops_at_a_limit_and_keeps_its_height():
    view = confined(View(bottom=-30, top=70), 0, np.inf)
    assert (view.bottom, view.top) == pytest.approx((-4.5, 95.5))
    assert confined(view, 0, np.inf) == view


def test_the_prior_of_a_map_is_two_maps_of_chances():
    scene = replace(Scene.blank(2, yes_no=True), mode="prior")
    frame = Renderer().render(scene, replace(scene.manual, mode="prior"), View())
    for surface in frame.maps.surfaces:
        assert 0 <= surface.values.min() < 0.5 < surface.values.max() <= 1
