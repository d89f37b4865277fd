"""Inducing points and conjugate gradients, against the dense solver, and the choice among them."""

from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import gpdesk
from gpdesk.analysis.statistics import rms
from gpdesk.gp.fit import Fit
from gpdesk.gp.inference.posterior import Posterior
from gpdesk.gp.inference.refinement import widened
from gpdesk.gp.solvers import choice, refinement
from gpdesk.gp.solvers.conjugate import Corrected
from gpdesk.gp.solvers.dense import Dense
from gpdesk.gp.solvers.inducing.points import chosen
from gpdesk.gp.solvers.inducing.solver import Inducing
from gpdesk.gp.solvers.neighbours.solver import Neighbours
from tests.gp.test_neighbours import (
    MIX,
    drawn,
    each_kernel,
    learned,
    nudged,
    objective,
    questions,
    sites,
)


def inducing(problem, most, slack=0.0):
    return Inducing(chosen(*problem, most, slack), *problem[1:])


@pytest.fixture
def approximately(monkeypatch):
    """A table of a thousand rows is treated as one of many thousands is."""
    monkeypatch.setattr(choice, "LONG_STEP", 0.01)
    monkeypatch.setattr(refinement, "_QUICKLY_DENSE", 0)
    monkeypatch.setattr(refinement, "_DENSE", 0)
    monkeypatch.setattr(refinement, "_MOST_POINTS", 200)


def table(rows, inputs, function, noise=0.1):
    rng = np.random.default_rng(0)
    x = rng.uniform(size=(rows, inputs))
    return x, function(x) + rng.normal(0, noise, rows), rng.uniform(size=(100, inputs))


def plane(x):
    return np.sin(x @ np.linspace(0.1, 0.6, x.shape[1]))


def waves(x):
    return np.sin(2.5 * x[:, :3].sum(axis=1)) * np.cos(2.5 * x[:, 3:].sum(axis=1))


def dense_twin(fit):
    best = fit._members[0].posterior
    return Fit.single(Posterior(replace(best.model, solver="dense"), best.problem), fit.data)


def test_enough_inducing_points_give_the_dense_answers():
    problem = _, observations, _ = drawn("rbf(length=[0.5, 0.8])", 2, 600)
    ours, dense, x = inducing(problem, 200), Dense(*problem), 1.2 * sites(20, 2, seed=2)
    predictions = [
        lambda solver: solver.predict(x).means,
        lambda solver: solver.predict(x).variance,
        lambda solver: solver.predict(x, 1).means,
        lambda solver: solver.predict(x, 1).variance,
    ]
    for question in questions(observations, x) + predictions:
        assert_allclose(question(ours), question(dense), rtol=1e-3, atol=1e-3)


@each_kernel
def test_the_gradient_is_that_of_the_approximate_evidence(text, dimensions):
    problem = kernel, observations, unit = drawn(text, dimensions, 600)
    ours, step = inducing(problem, 25), 1e-5

    def change(index, by):
        if index is None:
            return objective(ours.alike(kernel, observations, unit + by))
        return objective(ours.alike(nudged(kernel, index, by), observations, unit))

    expected = [(change(i, step) - change(i, -step)) / 2 / step for i in [*learned(kernel), None]]
    assert_allclose(ours.gradient(MIX, observations.variance).vector, expected, 1e-3, 1e-3)


def test_the_information_survives_rounding_at_very_long_lengths():
    problem = drawn("matern32(length=~300, amplitude=3000)", 3, 1500)
    ours, noise = inducing(problem, 300), problem[1].variance
    found, exact = (each.gradient(MIX, noise).information for each in (ours, Dense(*problem)))
    assert_allclose(found.diagonal(), exact.diagonal(), rtol=0.05)


def test_a_rare_label_gets_an_inducing_point_of_its_own(approximately):
    x, y, _ = table(6000, 2, lambda x: np.sin(3 * x[:, 0]))
    x[:, 1] = np.where(np.arange(6000) % 1000 == 7, 1 + np.arange(6000) // 1000, 0)
    y += np.sin(5 * x[:, 1])
    kernel = "rq(length=[0.5, 0.1], alpha=5, amplitude=1)"
    fit = gpdesk.fit(x, y, kernel=kernel, noise=0.1, categories=[2])
    rare = x[:, 1] > 0
    assert fit.solver == "inducing points"
    assert_allclose(fit.predict(x[rare]).mean, y[rare], atol=0.03)
    assert fit.predict(x[rare]).sd.max() < 0.11


@pytest.mark.parametrize("family", ["matern52", "rbf"])
def test_conjugate_gradients_put_the_neighbours_right(family):
    problem = drawn(f"{family}(length=0.7)", 8, 2000)
    draft, dense, x = Neighbours(*problem), Dense(*problem), sites(100, 8, seed=2)
    ours, exact = Corrected(draft), dense.predict(x)
    found, sd = ours.predict(x), np.sqrt(exact.variance)
    error = rms((found.means - exact.means)[:, 0] / sd)
    assert error < 0.03 < 0.2 < rms((draft.predict(x).means - exact.means)[:, 0] / sd)
    assert_allclose(np.sqrt(found.variance), sd, rtol=0.25)
    assert_allclose(ours.gram, dense.gram, rtol=0.01, atol=0.1)
    assert rms(np.log(ours.inverse_diagonal() / dense.inverse_diagonal())) < 0.15
    assert_allclose(ours.predict(x + 50).variance, 1)


@pytest.mark.parametrize(
    ("function", "kernel", "solver"),
    [(plane, "rbf", "inducing points"), (waves, "matern52", "conjugate gradients")],
)
def test_a_long_table_is_answered_as_the_dense_solver_would(
    approximately, function, kernel, solver
):
    x, y, new = table(1500, 6, function)
    fit = gpdesk.fit(x, y, kernel=kernel)
    found, exact = fit.predict(new), dense_twin(fit).predict(new)
    assert (fit.solver, fit.exact) == (solver, False)
    assert rms(found.mean - function(new)) < 1.05 * rms(exact.mean - function(new))
    assert np.median(found.sd / exact.sd) == pytest.approx(1.05, abs=0.15)
    curves = fit.sample(new[:10], 400)
    assert_allclose(curves.mean(axis=0), found.mean[:10], atol=0.25 * found.sd.max())
    assert_allclose(curves.std(axis=0), found.sd[:10], rtol=0.25)
    assert_array_equal(Fit.of(fit.model, fit.data).predict(new).mean, found.mean)


def test_widening_a_posterior_is_solving_again_with_larger_variances():
    x, y, new = table(80, 3, plane)
    narrow = gpdesk.fit(x, y, kernel="rbf(length=1, amplitude=1)", noise=0.1)._best
    wide = gpdesk.fit(x, y, kernel="rbf(length=1, amplitude=2)", noise=0.2)._best
    found = widened(narrow, wide.model, 2.0)
    assert found.evidence == pytest.approx(wide.evidence)
    assert_allclose(found.predict(new).mean, wide.predict(new).mean)
    assert_allclose(found.predict(new).variance, wide.predict(new).variance)
    assert_allclose(found.leave_one_out().diagonal, wide.leave_one_out().diagonal)


def test_outliers_in_a_long_table_do_not_choose_its_solver(approximately):
    x, y, new = table(1600, 3, lambda x: np.sin(9 * x).sum(axis=1) * np.cos(9 * x[:, 0]))
    clean = gpdesk.fit(x, y, kernel="matern52").predict(new)
    y[::40] += 8
    fit = gpdesk.fit(x, y, kernel="matern52", robust=True)
    assert set(range(0, 1600, 40)) <= set(fit.outliers)
    assert rms((fit.predict(new).mean - clean.mean) / clean.sd) < 0.5
