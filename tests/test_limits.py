"""Every analysis and export works at each limit that the manual states, and refuses beyond it."""

import runpy

import numpy as np
import pytest

import gpdesk
from gpdesk import InputError
from gpdesk.analysis.description import describe
from gpdesk.analysis.effects.effects import effects
from gpdesk.analysis.parts.structure import group_terms
from gpdesk.drawing.report import Report
from gpdesk.files.exports.script import save_script
from gpdesk.files.projects import project
from gpdesk.gp.kernels import formula
from gpdesk.gp.kernels.pairs import Pairs
from gpdesk.gp.kernels.paths import Paths
from gpdesk.gp.selection import learn
from gpdesk.scene.answers.checking import checked
from gpdesk.scene.answers.next_runs import Campaign, propose
from gpdesk.scene.edits import models, tables
from gpdesk.scene.frames.frame import Renderer
from gpdesk.scene.frames.parts import decomposed
from gpdesk.scene.plan import Plan
from gpdesk.scene.trained import Trained, recipe_of
from gpdesk.scene.view import View
from gpdesk.table.measurements import Roles
from gpdesk.table.table import Table
from tests.scene.examples import column, scene_of

INPUTS, LABELS, FACTORS, CHARACTERS, RUNS, SAMPLES = 100, 500, 64, 10_000, 500, 20


def scene_with(rows, numbers=1, labels=(), kernel="matern52(length=4)"):
    """Only the first input matters."""
    rng = np.random.default_rng(0)
    x = rng.uniform(0, 3, (numbers, rows))
    columns = [column(f"x{j}", values) for j, values in enumerate(x)]
    for j, count in enumerate(labels):
        names, codes = tuple(f"lot {i}" for i in range(count)), rng.permutation(rows) % count
        columns.append(column(f"c{j}", codes, kind="category", levels=names))
    y = column("y", np.sin(x[0]) + rng.normal(0, 0.1, rows))
    roles = Roles(tuple(range(len(columns))), len(columns))
    scene = scene_of(Table.of(*columns, y), roles, kernel, 0.1, "constant")
    scene = scene.with_response(model=scene.model.bound(len(columns), scene.measurements.levels))
    return tables.with_display(scene, samples=SAMPLES)


AT_LIMIT = {
    "inputs": lambda: scene_with(110, numbers=INPUTS),
    "labels": lambda: scene_with(LABELS + 20, labels=[LABELS]),
    "terms": lambda: scene_with(
        30, kernel="+".join(f"rbf(length={i + 1})" for i in range(FACTORS))
    ),
    "factors": lambda: scene_with(
        30, kernel="*".join(["rq(length=9)", "periodic(period=40)"] * 32)
    ),
}


AT_LIMIT |= {
    f"automatic {name}": lambda name=name: models.automatic(AT_LIMIT[name]())
    for name in ("inputs", "labels")
}


@pytest.fixture(scope="module", params=AT_LIMIT)
def scene(request):
    return AT_LIMIT[request.param]()


@pytest.fixture(scope="module")
def trained(scene):
    if scene.model.automatic:
        return Trained(learn(scene.model, scene.measurements.data()).model, finished=True)
    return None


@pytest.fixture(scope="module")
def frame(scene, trained):
    return Renderer().render(scene, recipe_of(scene, trained), View())


def test_the_plot_or_profiler_has_every_sample(frame):
    for curve in frame.curves or [each.curves[-1] for each in frame.slices]:
        assert np.isfinite(curve.samples).all()
        assert len(curve.samples) == SAMPLES


def test_a_map_shows_a_sample(scene, frame):
    if not scene.several:
        pytest.skip("A map needs two inputs.")
    scene = tables.with_display(scene, layout="map", second_map="sample")
    surfaces = Renderer().render(scene, frame.recipe, View()).maps.surfaces
    assert np.isfinite([surface.values for surface in surfaces]).all()


def test_check_scores_every_row(frame):
    assert checked(frame, frame.fit).scores.count == len(frame.fit.data)


def test_effects_gives_every_input_a_share(frame):
    totals = [effect.total for effect in effects(frame.fit).inputs]
    assert len(totals) == frame.fit.data.dimensions
    assert sum(totals) > 0.9


def test_parts_are_drawn(frame):
    *parts, _residuals = decomposed(frame, frame.fit).frame.slices
    # The level and the shape of each group make one part.
    assert len(parts) >= len(frame.fit.model.kernel.terms) - len(group_terms(frame.fit)[1:])
    assert all(np.isfinite(part.curves[0].function.high).all() for part in parts)


def test_runs_are_planned(scene, frame):
    found = propose(Campaign(scene.with_plan(Plan(count=2)), (frame.fit,)))
    assert found.x.shape == (2, frame.fit.data.dimensions)


def test_the_report_is_written(qapp, scene, frame):
    page = Report.of(scene, [frame.recipe]).encoded(".html")
    assert b"Methods" in page
    assert page.count(b"100 of the 500 groups") == 3 * scene.grouped  # figure, list and table


def test_the_script_repeats_the_fit(tmp_path, scene, frame):
    save_script(tmp_path / "fit.py", scene, frame.recipe.model)
    found = runpy.run_path(str(tmp_path / "fit.py"))["fit"]
    assert found.log_marginal_likelihood == pytest.approx(frame.fit.log_marginal_likelihood)


def test_the_project_opens_again(tmp_path, scene, trained):
    project.save(tmp_path / "a.gpdesk", project.Project(scene, View(), trained))
    opened = project.load(tmp_path / "a.gpdesk")
    assert (opened.scene.model, opened.trained) == (scene.model, trained)


def test_the_description_stays_short(frame):
    assert 20 < len(describe(frame.fit)) < 500


@pytest.mark.parametrize("family", ["rbf", "matern12", "matern52", "rq"])
@pytest.mark.parametrize("levels", [(0,) * INPUTS, (LABELS, 0), (LABELS,) * 10])
def test_samples_in_many_dimensions_have_the_kernels_covariance(family, levels):
    kernel = formula.parse(f"{family}(length={len(levels) ** 0.5})").bound(len(levels), levels)
    x = np.outer([0.0, 1.0], np.ones(len(levels)))
    draws = np.hstack([Paths(range(300), seed).prior(kernel, x) for seed in range(4)])
    assert np.cov(draws) == pytest.approx(kernel.covariance(Pairs.across(x, x)), abs=0.13)


def test_the_largest_batch_is_planned():
    fit = gpdesk.fit([0, 600], [0, 1], kernel="rbf(length=100, amplitude=1)", noise=0.1)
    assert len(np.unique(fit.suggest(RUNS, steps=[1]))) == RUNS
    with pytest.raises(InputError, match="1 to 500"):
        fit.suggest(RUNS + 1)


def test_the_longest_formula_is_read():
    assert formula.parse("rbf".ljust(CHARACTERS - 4) + "+ rq").terms


@pytest.mark.parametrize(
    ("beyond", "limit"),
    [
        (lambda: scene_with(5, numbers=INPUTS + 1), "100 inputs"),
        (lambda: scene_with(LABELS + 9, labels=[LABELS + 1]), "500 categories"),
        (lambda: formula.parse("+".join(["rbf"] * (FACTORS + 1))), "64 factors"),
        (lambda: formula.parse("rbf".ljust(CHARACTERS) + "+ rq"), "10,000 characters"),
    ],
)
def test_just_past_a_limit_the_refusal_names_it(beyond, limit):
    with pytest.raises(InputError, match=limit):
        beyond()
