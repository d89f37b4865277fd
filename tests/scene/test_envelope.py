"""No chart turns a fast cycle into a slow one: each shows the cycle's whole range everywhere."""

from dataclasses import replace

import numpy as np
import pytest

from gpdesk.drawing.figure import Figure, Page
from gpdesk.scene.answers.next_runs import Campaign, propose
from gpdesk.scene.edits import tables
from gpdesk.scene.figure_style import AxisStyle, FigureStyle
from gpdesk.scene.frames.covariances import covariances
from gpdesk.scene.frames.envelope import Band
from gpdesk.scene.frames.frame import Renderer
from gpdesk.scene.frames.parts import decomposed
from gpdesk.scene.view import View
from gpdesk.table.measurements import Roles
from gpdesk.ui.tabs.shape import Span, _slope
from tests.scene.examples import scene_of, table_of

PERIOD = 0.0371
VIEW = View(0, 200, -2, 2)


def fast(*others):
    """A unit sine wave along the first input, with over 5,000 cycles."""
    x = np.random.default_rng(0).uniform(0, 200, (1 + len(others), 60))
    y = np.sin(2 * np.pi * x[0] / PERIOD)
    table = table_of(**dict(zip(("t", *others), x, strict=True)), y=y)
    kernel = f"cosine(period={PERIOD}, inputs=[1]) + rbf(length=100, amplitude=0.01)"
    return scene_of(table, Roles(tuple(range(len(x))), len(x)), kernel)


def hourly():
    """A year with a daily cycle, which is faster than the kernel's length suggests."""
    t = np.arange(8760) / 24
    kernel = "matern52(length=1, amplitude=6)"
    return scene_of(table_of(t=t, y=np.sin(2 * np.pi * t)), kernel=kernel, noise=0.1)


def rendered(scene, view=VIEW):
    return Renderer().render(scene, scene.manual, view)


def assert_fills(envelope, height=1.0):
    """The band spans the cycle's range in every run of a few columns, so it looks filled."""
    for edge in envelope.high, -envelope.low:
        reached = np.lib.stride_tricks.sliding_window_view(edge[30:-30], 4).max(axis=1)
        assert np.quantile(reached, [0.02, 0.98]) == pytest.approx([height] * 2, rel=0.2)


@pytest.mark.parametrize("scene", [fast(), fast("dose"), hourly()])
def test_parts(scene):
    frame = rendered(tables.with_display(scene, layout="profiler"))
    *parts, _residuals = decomposed(frame, frame.fit).frame.slices
    assert_fills(max(parts, key=lambda part: part.view.top).curves[0].envelope)


def test_the_profiler_refines_only_the_input_that_needs_it():
    along, other = rendered(tables.with_display(fast("dose"), layout="profiler")).slices
    assert_fills(along.curves[0].envelope)
    assert other.curves[0].envelope is None
    assert len(other.curves[0].x) < len(along.curves[0].x)


@pytest.mark.parametrize(("scene", "view"), [(fast(), VIEW), (hourly(), View(50, 300, width=400))])
def test_the_plot_and_its_samples(scene, view):
    curve = rendered(scene, view).main
    assert len(curve.sample_envelopes) == 3
    for envelope in curve.envelope, *curve.sample_envelopes:
        assert_fills(envelope)


def test_zoomed_in_a_daily_cycle_is_a_line():
    curve = rendered(hourly(), View(100, 120)).main
    assert (curve.envelope, curve.sample_envelopes) == (None, ())
    assert curve.prediction.mean == pytest.approx(np.sin(2 * np.pi * curve.x), abs=0.05)


def test_the_slope():
    frame = rendered(fast())
    assert_fills(_slope(frame, frame.fit, Span("", "")).curve.envelope, 2 * np.pi / PERIOD)


def test_the_score_of_the_next_run_rises_wherever_a_crest_is():
    scene = fast()
    scene = scene.with_response(model=scene.model.at([PERIOD, 1, 100, 0.01, 1.0]))
    advice = propose(Campaign(scene, (rendered(scene).fit,))).advice
    assert np.median(advice.score) > 0.1


def test_a_map_averages_a_cycle_within_its_cells():
    mean = rendered(fast("dose")).maps.surfaces[0]
    assert "averaged" in mean.title
    assert np.abs(mean.values.mean(axis=0)).max() < 0.15


def test_the_kernels_own_curve():
    _, k = covariances(rendered(fast()).fit, VIEW).section(0)
    assert_fills(Band(*k.reshape(-1, 2).T))


def test_a_figure_is_filled_in_every_column(qapp):
    scene = tables.with_display(fast(), samples=0)
    x, y = scene.measurements.x.name, scene.measurements.y.name
    axes = AxisStyle(x, "", 300, 500), AxisStyle(y, "", -2, 2)
    scene = replace(scene, figure=FigureStyle(axes=axes, legend="none"))
    image = Figure.of(scene, scene.manual, Page(dpi=96), Renderer()).image()
    row = [image.pixelColor(x, image.height() * 2 // 5) for x in range(100, image.width() - 50)]
    assert max(colour.red() for colour in row) < 100
