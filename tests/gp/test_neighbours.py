"""The nearest-neighbour solver, against the dense one and against curves that are known."""

import gc
import weakref
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import gpdesk
from gpdesk.cancel import Cancelled, cancel_when
from gpdesk.gp import solvers
from gpdesk.gp.kernels import formula
from gpdesk.gp.kernels.pairs import Pairs
from gpdesk.gp.model import Model
from gpdesk.gp.solvers import choice
from gpdesk.gp.solvers.base import Observations
from gpdesk.gp.solvers.dense import Dense
from gpdesk.gp.solvers.features.layered import CyclesAndNeighbours
from gpdesk.gp.solvers.neighbours import search
from gpdesk.gp.solvers.neighbours.blocks import EMPTY, blocks_for
from gpdesk.gp.solvers.neighbours.solver import Neighbours

NOISE = 0.2
MIX = np.array([[1.0, 0.0], [-0.4, 0.7]])
KERNELS = [
    ("rq(length=~0.05, alpha=~2)", 1),
    ("linear(origin=~0.3) + periodic(period=~0.11) + matern32(length=~0.05, amplitude=0.5)", 1),
    ("matern12(length=~0.3) * cosine(period=~0.7) + white(amplitude=~0.1) + constant", 2),
    ("matern32(length=[0.2, 0.5])", 2),
    ("rbf(length=~0.3, inputs=[1]) + matern52(length=~1.5, inputs=[2, 3])", 3),
]
each_kernel = pytest.mark.parametrize(("text", "dimensions"), KERNELS)


def sites(count, dimensions, seed=0):
    return np.unique(np.random.default_rng(seed).uniform(size=(count, dimensions)), axis=0)


def bound(text, dimensions):
    return formula.parse(text).bound(dimensions)


def observed(x, y=None):
    y = np.sin(6 * x[:, 0]) if y is None else y
    return Observations(x, y[:, None], np.ones(len(x)))


@cache
def drawn(text, dimensions, count):
    """Measurements of a draw from the kernel, with uneven noise and a constant trend's column."""
    rng, kernel, x = np.random.default_rng(1), bound(text, dimensions), sites(count, dimensions)
    variance = rng.uniform(0.5, 2, count)
    covariance = kernel.covariance(Pairs.across(x, x)) + np.diag(NOISE**2 * variance)
    y = np.linalg.cholesky(covariance) @ rng.normal(size=count)
    return kernel, Observations(x, np.column_stack([y, np.ones(count)]), variance), NOISE**2


def objective(solver):
    return -(solver.log_determinant + np.trace(MIX.T @ solver.gram @ MIX)) / 2


def nudged(kernel, index, step):
    values = list(kernel.hyperparameters)
    value = values[index]
    moved = value.number * np.exp(step) if value.parameter.positive else value.number + step
    values[index] = value.at(moved)
    return kernel.with_hyperparameters(values)


def learned(kernel):
    return [i for i, value in enumerate(kernel.hyperparameters) if not value.held]


def questions(observations, x):
    """What a solver is asked, apart from its predictions."""
    other = np.random.default_rng(3).normal(size=(len(observations.x), 3))
    return [
        lambda solver: solver.log_determinant,
        lambda solver: solver.gram,
        lambda solver: solver.solved(),
        lambda solver: solver.inverse_diagonal(),
        lambda solver: solver.smooth(other, x),
        lambda solver: solver.gradient(MIX, observations.variance).vector,
        lambda solver: solver.gradient(MIX, None).vector,
    ]


@each_kernel
@pytest.mark.parametrize("count", [1, 2, 17, 60])
def test_is_the_dense_solver_when_every_earlier_site_is_a_neighbour(text, dimensions, count):
    problem = kernel, observations, _ = drawn(text, dimensions, count)
    ours, dense = Neighbours(*problem), Dense(*problem)
    x = np.vstack([3 * sites(9, dimensions, seed=2) - 1, observations.x[:2]])
    for question in questions(observations, x):
        assert_allclose(question(ours), question(dense), rtol=1e-7, atol=1e-8)
    for along in [None] if kernel.why_no_slope else [None, dimensions - 1]:
        found, expected = ours.predict(x, along), dense.predict(x, along)
        assert_allclose(found.means, expected.means, atol=1e-8)
        assert_allclose(found.variance, expected.variance, atol=1e-8)


@pytest.mark.parametrize("text", ["matern12(length=[0.2, 3, 1])", "rq(alpha=2, inputs=[1, 3])"])
def test_a_full_neighbourhood_of_one_distance_predicts_as_the_dense_solver_does(text):
    problem, x = drawn(text, 3, 110), sites(600, 3, seed=2)
    found, expected = Neighbours(*problem).predict(x), Dense(*problem).predict(x)
    assert_allclose(found.means, expected.means, atol=1e-8)
    assert_allclose(found.variance, expected.variance, atol=1e-8)


@each_kernel
def test_information_is_fishers(text, dimensions):
    problem = kernel, observations, unit = drawn(text, dimensions, 16)
    pairs, noise = Pairs.across(observations.x, observations.x), np.diag(observations.variance)
    changes = [*np.array(list(kernel.derivatives(pairs)))[learned(kernel)], noise]
    solved = np.linalg.solve(kernel.covariance(pairs) + unit * noise, changes)
    found = Neighbours(*problem).gradient(MIX, observations.variance).information
    assert_allclose(found, np.einsum("aij,bji->ab", solved, solved) / 2, rtol=1e-6, atol=1e-8)


@each_kernel
def test_stays_close_to_the_dense_solver(text, dimensions):
    problem, x = drawn(text, dimensions, 800), sites(100, dimensions, seed=2)
    ours, dense = Neighbours(*problem), Dense(*problem)
    assert objective(ours) == pytest.approx(objective(dense), abs=0.04 * 800)
    # Where terms have inputs of their own, every row matters, and a neighbourhood knows less.
    shift, widening = (1.0, 1.5) if "inputs" in text else (0.5, 1.15)
    for along in [None] if problem[0].why_no_slope else [None, 0]:
        found, expected = ours.predict(x, along), dense.predict(x, along)
        sd = np.sqrt(expected.variance)
        assert np.std((found.means - expected.means)[:, 0] / sd) < shift
        assert 0.97 < np.mean(np.sqrt(found.variance) / sd) < widening
    left_out = [np.std(s.solved()[:, 0] / s.inverse_diagonal()) for s in (ours, dense)]
    assert left_out[0] == pytest.approx(left_out[1], rel=0.04)


@each_kernel
def test_gradient_matches_finite_differences(text, dimensions):
    kernel, observations, unit = drawn(text, dimensions, 300)
    step = 1e-6

    def heights(step):
        moved = [Neighbours(nudged(kernel, i, step), observations, unit) for i in learned(kernel)]
        moved.append(Neighbours(kernel, observations, unit * np.exp(step)))
        return np.array([objective(solver) for solver in moved])

    found = Neighbours(kernel, observations, unit).gradient(MIX, unit * observations.variance)
    assert_allclose(found.vector, (heights(step) - heights(-step)) / (2 * step), 1e-4, 1e-4)


@pytest.mark.parametrize(("count", "dimensions"), [(1025, 1), (777, 2), (1000, 5)])
def test_every_site_is_conditioned_once_and_only_on_earlier_ones(count, dimensions):
    blocks = blocks_for(bound("rbf", dimensions), sites(count, dimensions))
    seen = []
    for slots in blocks.slots:
        neighbours, own = (p[p != EMPTY] for p in np.split(slots, [blocks.layout.neighbours]))
        assert len(set(neighbours) & set(seen)) == len(neighbours)
        seen += own.tolist()
    assert sorted(seen) == list(range(count))


def test_neighbours_follow_only_large_changes_in_the_ratio_of_lengths():
    x = sites(300, 2)
    first = blocks_for(bound("rbf(length=[1, 1])", 2), x)
    assert blocks_for(bound("rbf(length=[0.1, 0.13])", 2), x) is first
    assert blocks_for(bound("rbf(length=[0.1, 1])", 2), x) is not first
    remembered = weakref.ref(first)
    del x, first
    gc.collect()
    assert remembered() is None


def test_the_answer_does_not_depend_on_earlier_questions():
    kernel, observations, unit = drawn(*KERNELS[3], 300)
    for step in -3, -0.3, 0.3:
        Neighbours(nudged(kernel, 0, step), observations, unit)
    fresh = replace(observations, x=observations.x.copy())
    assert_array_equal(*(Neighbours(kernel, o, unit).gram for o in (observations, fresh)))


def test_bands_hold_the_curve_among_dense_noisy_rows_and_are_smooth():
    rng, x, grid = np.random.default_rng(4), sites(30_000, 1), np.linspace(0, 1, 1500)[:, None]
    rates, phases = rng.normal(0, 100, 200), rng.uniform(0, 2 * np.pi, 200)
    truth = np.cos(grid * rates + phases).sum(axis=1) / 10
    y = np.interp(x[:, 0], grid[:, 0], truth) + rng.normal(0, 1, len(x))
    found = Neighbours(bound("rbf(length=0.01)", 1), observed(x, y), 1.0).predict(grid)
    error, sd = found.means[:, 0] - truth, np.sqrt(found.variance)
    assert 0.88 < np.mean(np.abs(error) < 1.96 * sd) < 0.995
    assert np.median(sd) < 0.07  # the nearest hundred rows alone would leave 0.1
    for curve in error, sd:
        assert np.abs(np.diff(curve[20:-20], 2)).max() < 0.1 * np.median(sd)


def test_a_cycle_is_carried_far_beyond_the_rows():
    x, later = 300 * sites(6000, 1), np.linspace(400, 401, 30)[:, None]
    y = np.exp(np.sin(2 * np.pi * x[:, 0])) + np.random.default_rng(5).normal(0, 0.1, len(x))
    kernel = bound("periodic(period=1, length=1) + matern32(length=0.2, amplitude=0.05)", 1)
    found = Neighbours(kernel, observed(x, y), 0.01).predict(later)
    assert_allclose(found.means, np.exp(np.sin(2 * np.pi * later)), atol=0.07)


@pytest.mark.parametrize(
    ("rest", "dimensions"), [("rq(length=~0.1, alpha=0.5)", 1), ("matern52(length=~0.7)", 3)]
)
def test_a_cycle_beside_an_approximated_term_keeps_the_dense_solvers_band(rest, dimensions):
    text = f"periodic(period=~0.011, length=~1, inputs=[1]) + {rest}"
    problem, x = drawn(text, dimensions, 1200), sites(100, dimensions, seed=2)
    ours, dense = CyclesAndNeighbours(*problem), Dense(*problem)
    found, expected = ours.predict(x), dense.predict(x)
    sd = np.sqrt(expected.variance)
    assert np.mean(np.sqrt(found.variance) / sd) == pytest.approx(1, abs=0.05)
    assert np.std((found.means - expected.means)[:, 0] / sd) < 0.35
    assert objective(ours) == pytest.approx(objective(dense), abs=0.02 * 1200)


def test_cycles_are_kept_exact_wherever_the_rest_is_approximated():
    model = Model(bound("periodic(period=0.01) + rq(length=0.01, alpha=0.5)", 1))
    solver = solvers.solve(model, observed(sites(25_000, 1)), NOISE**2)
    assert (type(solver), solver.name, solver.exact) == (CyclesAndNeighbours, "neighbours", False)


@pytest.mark.parametrize("dimensions", [1, 2])
def test_no_noise_and_nearly_equal_timestamps_need_only_a_little_jitter(dimensions):
    x = sites(500, dimensions)
    x = 1.7e9 + 1e4 * np.unique(np.vstack([x, x + 1e-10]), axis=0)
    y = 5 * np.sin((x[:, 0] - 1.7e9) / 2000)
    solver = Neighbours(bound("rbf(length=~5000, amplitude=~5)", dimensions), observed(x, y), 1e-20)
    assert 0 < solver.jitter < 1e-9 * 5**2
    assert_allclose(solver.predict(x[::20]).means[:, 0], y[::20], atol=1e-4)
    assert np.isfinite(solver.gradient(np.eye(1), np.full(len(x), 1e-20)).vector).all()


def test_the_gradient_knows_that_the_jitter_grows_with_the_amplitude():
    kernel, observations, step = bound("rbf(length=0.3)", 1), observed(sites(500, 1)), 0.05
    up, down = (Neighbours(nudged(kernel, 1, s), observations, 1e-20) for s in (step, -step))
    fall = up.log_determinant + up.gram[0, 0] - down.log_determinant - down.gram[0, 0]
    slope = Neighbours(kernel, observations, 1e-20).gradient(np.eye(1), None).vector
    assert slope[0] == pytest.approx(-fall / (4 * step), rel=0.02)


def test_approximate_training_finds_the_noise_and_is_then_solved_exactly(monkeypatch):
    monkeypatch.setattr(choice, "SOLVERS", (Neighbours,))
    x = sites(1500, 3)
    truth = np.sin(5 * x[:, 0]) * x[:, 1]
    y = truth + np.random.default_rng(6).normal(0, NOISE, len(x))
    fit = gpdesk.fit(x, y, kernel="matern32", training="ml")
    assert (fit._best.draft.solver.name, fit.solver, fit.exact) == ("neighbours", "dense", True)
    assert fit.parameters["noise"] == pytest.approx(NOISE, rel=0.05)
    assert np.std(fit.predict(x[::10]).mean - truth[::10]) < NOISE / 4


def test_threads_get_the_same_answer_from_one_solver():
    problem, x = drawn(*KERNELS[3], 800), sites(20, 2, seed=2)
    solver = Neighbours(*problem)
    with ThreadPoolExecutor(3) as threads:
        for found in threads.map(solver.predict, [x] * 3):
            assert_array_equal(found.means, Neighbours(*problem).predict(x).means)


def test_a_cancelled_search_leaves_nothing_half_made(monkeypatch):
    monkeypatch.setattr(search, "_BRIEF", 100)
    kernel, x, calls = bound("rbf", 2), sites(600, 2), iter(range(100))
    with cancel_when(lambda: next(calls) > 20), pytest.raises(Cancelled):
        Neighbours(kernel, observed(x), 0.1)
    assert_array_equal(*(Neighbours(kernel, observed(at), 0.1).gram for at in (x, x.copy())))


def test_sites_of_alike_categories_are_pooled_without_inventing_one_between_them():
    rng = np.random.default_rng(0)
    x = np.column_stack([rng.random((3000, 2)), rng.integers(3, size=3000)])
    x, y = np.unique(x, axis=0), rng.normal(0, 0.1, 3000)
    kernel = formula.parse("matern52(length=[2, 5, 30], amplitude=4)").bound(3, (0, 0, 3))
    problem = kernel, observed(x, y + np.sin(3 * x[:, 0]) + 0.1 * x[:, 2]), 0.01
    exact, found = (kind(*problem).predict(x[::30]) for kind in (Dense, Neighbours))
    assert_allclose(found.means, exact.means, atol=0.04)
    assert (found.variance > 0.9 * exact.variance).all()
