"""Slices, maps and Effects stay on a mixture, and the profiler shows the responses' limits."""

from dataclasses import replace

import numpy as np
import pytest

import gpdesk
from gpdesk.analysis.blends import blends_in
from gpdesk.gp.fit import Fit
from gpdesk.scene.edits import runs, tables
from gpdesk.scene.frames.frame import OtherFit, Renderer, fit_of
from gpdesk.scene.frames.maps import pair_of
from gpdesk.scene.inputs import setting_of
from gpdesk.scene.plan import Limits
from gpdesk.scene.scene import Response
from gpdesk.scene.view import View
from gpdesk.table.measurements import Measurements, Roles
from tests.scene.examples import scene_of, table_of

RANDOM = np.random.default_rng(0)
LINEAR = "linear(amplitude=10)"


def mixed(parts=3, low=0.0, **more):
    """y is the amount of the first component."""
    x = low + (100 - np.sum(low)) * RANDOM.dirichlet(np.ones(parts), 30)
    table = table_of(**dict(zip("abcd", x.T, strict=False)), **more, y=x[:, 0])
    count = parts + len(more)
    return scene_of(table, Roles(tuple(range(count)), count), LINEAR, mean="constant")


def rendered(scene, **display):
    scene = tables.with_display(scene, **display)
    return Renderer().render(scene, scene.manual, View())


def test_moving_one_component_rescales_the_others_in_proportion():
    scene = tables.with_display(mixed(heat=np.arange(30.0)), setting=(20, 60, 20, 7))
    assert setting_of(tables.with_setting(scene, 0, 60)) == pytest.approx([60, 30, 10, 7])
    pure = tables.with_setting(scene, 0, 250)
    assert setting_of(pure) == pytest.approx([100, 0, 0, 7])
    assert setting_of(tables.with_setting(pure, 0, 50))[:3].sum() == pytest.approx(100)
    along_b = rendered(scene).slices[1].curves[-1]
    assert along_b.prediction.estimate == pytest.approx((100 - along_b.x) / 2, abs=0.01)


def test_a_typed_rule_makes_or_replaces_a_mixture():
    scene = mixed()
    assert setting_of(scene).sum() == pytest.approx(100)
    assert setting_of(replace(scene, rules=("a + b + c = 80", "oops"))).sum() == pytest.approx(80)
    assert not replace(scene, rules=("a + b + c <= 100",)).blends
    assert not replace(scene, keep_mixtures=False).blends


@pytest.mark.parametrize(("parts", "pair"), [(2, (0, 1)), (3, (0, 1)), (4, (0, 1)), (4, (4, 2))])
def test_no_map_asks_about_an_impossible_blend(parts, pair, monkeypatch):
    asked, predict = [], Fit.predict
    monkeypatch.setattr(Fit, "predict", lambda fit, x: asked.append(x) or predict(fit, x))
    scene = mixed(parts, heat=np.arange(30.0))
    assert bool(rendered(scene, layout="map", pair=pair).maps.plane.triangle) == (parts == 3)
    x = np.vstack(asked)[:, :parts]
    assert x.min() >= 0
    assert x.sum(axis=1) == pytest.approx(100)
    assert pair_of(scene) == ((0, 2) if parts == 2 else (0, 1))


def test_the_triangle_reads_out_and_moves_whole_blends(user):
    user.window.workspace.open(scene := mixed(low=np.array([70, 0, 0])))
    user.settle()
    triangle = user.window.frames.frame.maps.plane.triangle
    assert triangle.low == pytest.approx([scene.table.columns[0].values.min(), 0, 0])
    user.hover(user.on_panel(0, 0.5, 0.5))
    a, b, c, y = (float(p.split()[-1]) for p in user.window.status.readout.text().split("·")[:4])
    span = 100 - triangle.low[0]
    assert [a, b, c, y] == pytest.approx([100 - 0.75 * span, span / 4, span / 2, a], abs=0.4)
    user.drag(
        user.on_panel(0, *user.window.frames.frame.maps.points[0, :2]), user.on_panel(0, 0, 1)
    )
    moved = user.scene.measurements.places(slice(None))
    assert (moved != scene.measurements.places(slice(None))).any()
    assert moved.sum(axis=1) == pytest.approx(100)


def test_effects_are_those_of_blends_that_exist(monkeypatch):
    x = np.column_stack([RANDOM.uniform(5, 15, 40), RANDOM.uniform(0, 1, 40)])
    x = np.column_stack([x, 100 - x.sum(axis=1), RANDOM.uniform(0, 1, 40)])
    fit = gpdesk.fit(x, x[:, 0] + RANDOM.normal(0, 0.1, 40), kernel="rbf")
    asked, curves = [], Fit.independent_curves
    monkeypatch.setattr(
        Fit, "independent_curves", lambda f, x, count: asked.append(x) or curves(f, x, count)
    )
    found, probes = fit.effects(), np.vstack(asked)
    assert probes[:, :3].sum(axis=1) == pytest.approx(100)
    assert ((x.min(axis=0) - 1e-6 <= probes) & (probes <= x.max(axis=0) + 1e-6)).all()
    verdicts = [each.verdict for each in found.inputs]
    assert (verdicts[0], verdicts[2], verdicts[3]) == ("matters", "matters", "none")
    assert found.inputs[1].total < 0.05
    assert "sum to 100" in found.remark
    assert not found.interactions
    assert not blends_in(x[:, 1:], np.ones(3, bool))


def test_the_profiler_has_the_limits_and_the_chance_of_meeting_them_all():
    scene = tables.with_display(mixed(heat=np.arange(30.0)), setting=(20, 60, 20, 7))
    table = table_of(**{c.name: c.values for c in scene.table.columns}, z=np.arange(30.0))
    own = (Measurements(table, Roles((0, 1, 2, 3), y)) for y in (4, 5))
    y, z = (Response(each, scene.model, "within") for each in own)
    scene = replace(scene, responses=(replace(y, high=20), replace(z, low=7, high=25)))
    renderer = Renderer()
    renderer.others = [OtherFit(each.manual, fit_of(each.manual)) for each in scene.each]
    frame = renderer.render(scene, scene.manual, View())
    assert (frame.slices[0].limits, frame.others[0].frame.slices[3].limits) == ((20,), (7, 25))
    assert frame.chance_of_limits == pytest.approx(0.25, abs=0.02)  # Each is on a limit.
    assert Renderer().render(scene, scene.manual, View()).chance_of_limits is None


def test_the_triangle_has_the_bounds_and_the_failed_runs():
    scene = runs.fail_rows(mixed(), np.array([3]))
    scene = replace(scene, limits=(Limits(2, high=60.0), Limits(0, low=-5.0)))
    maps = rendered(scene, layout="map").maps
    (beyond,) = maps.plane.triangle.barred
    assert beyond == pytest.approx(np.array([[0.7, 0.6], [0.3, 0.6], [0.5, 1]]))
    _, b, c = (column.values[3] / 100 for column in scene.table.columns[:3])
    assert maps.failed == pytest.approx(np.array([[b + c / 2, c]]))
