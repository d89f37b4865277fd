"""The basis-function solvers, against the dense one."""

import gc
import subprocess
import sys
import weakref
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import gpdesk
from gpdesk.cancel import Cancelled, cancel_when
from gpdesk.gp.kernels import formula
from gpdesk.gp.solvers.base import ACCURACY, Observations
from gpdesk.gp.solvers.dense import Dense
from gpdesk.gp.solvers.features import nufft
from gpdesk.gp.solvers.features.expansion import MARGIN, expand
from gpdesk.gp.solvers.features.fourier import Fourier
from gpdesk.gp.solvers.features.layered import Layered
from gpdesk.gp.solvers.features.reduction import reflected_rows
from gpdesk.gp.solvers.features.summary import RowSummary
from gpdesk.gp.solvers.state_space import series

MIX = np.array([[1.0, 0.0], [-0.2, 0.3]])
FAR = np.geomspace(1, 1e7, 120)
CASES = {  # solver, kernel, noise, inputs
    "rbf": (Fourier, "rbf(length=~0.5)", 0.1, 1),
    "short": (Fourier, "rbf(length=~0.02)", 0.1, 1),
    "long": (Fourier, "rbf(length=~1e5)", 0.1, 1),
    "low noise": (Fourier, "rbf(length=~0.5)", 3e-4, 1),
    "two lengths": (Fourier, "rbf(length=~100) + rbf(length=~0.3, amplitude=0.5)", 0.1, 1),
    "rq": (Fourier, "rq(length=~1, alpha=~8)", 0.1, 1),
    "periodic": (Fourier, "periodic(length=~0.7, period=~1.3)", 0.1, 1),
    "held period": (Fourier, "periodic(period=1.3) + linear(origin=~3)", 0.1, 1),
    "sum": (Fourier, "cosine(period=~2) + constant + rbf(length=~0.4)", 0.1, 1),
    "quiet sum": (Fourier, "periodic(period=~2) + rbf(length=~2)", 5e-4, 1),
    "drifting cycle": (Fourier, "rbf(length=~4) * periodic(period=~2)", 0.1, 1),
    "damped wave": (Fourier, "cosine(period=~3) * rbf(length=~2)", 0.1, 1),
    "surface": (Fourier, "rbf(length=[~8, ~9])", 0.3, 2),
    "tiles": (Fourier, "periodic(length=[~2, ~3], period=[~3, ~4])", 0.1, 2),
    "additive": (Fourier, "rbf(inputs=[3]) + cosine(period=[~2, ~3], inputs=[1, 2])", 0.1, 3),
    "season": (Fourier, "season(length=~0.3, period=~1.3)", 0.1, 1),
    "drifting season": (Fourier, "season(length=~0.4, period=~2) * rbf(length=~4)", 0.1, 1),
    "two seasons": (Fourier, "season(length=[~0.4, ~0.7], period=[~3, ~4])", 0.1, 2),
    "damped": (Layered, "season(length=0.25, period=1) + damped(origin=0) + weekend", 0.1, 1),
    "wander": (Layered, "linear + matern32(length=~0.3) + periodic(period=~1.3)", 0.1, 1),
    "quiet wander": (Layered, "periodic(period=1.3) + matern52(length=~0.2)", 1e-3, 1),
    "jagged": (Layered, "rbf(length=~8) + matern12(length=~0.2)", 0.1, 1),
}


def kernel_of(text, inputs=1):
    return formula.parse(text).bound(inputs)


def observed(n, noise, inputs=1):
    """With a gap in the middle, and a variance of its own for each row."""
    rng = np.random.default_rng(0)
    x = rng.uniform(0, 8, (n, inputs))
    x = np.where(x > 4, x + 2, x)[np.argsort(x[:, 0])]
    y = np.sin(x.sum(axis=1) / 2) + rng.normal(0, noise, n)
    return Observations(x, np.column_stack([y, np.ones(n)]), rng.uniform(0.5, 2, n))


def queries(inputs):
    near = np.random.default_rng(1).uniform(-5, 15, (200, inputs))
    return np.vstack([near, np.outer(10 + FAR, np.ones(inputs)), np.outer(-FAR, np.eye(inputs)[0])])


@pytest.fixture(scope="module", params=CASES)
def pair(request):
    kind, text, noise, inputs = CASES[request.param]
    problem = kernel_of(text, inputs), observed(400, noise, inputs), noise**2
    assert kind.cost(*problem) is not None
    return kind(*problem), Dense(*problem)


def assert_same_band(found, expected, prior):
    """A line's or a slope's prior can be much wider than the amplitude."""
    size = np.sqrt(np.maximum(prior, 1))
    assert_allclose((found.means - expected.means) / size[:, None], 0, atol=ACCURACY)
    assert_allclose((found.variance**0.5 - expected.variance**0.5) / size, 0, atol=ACCURACY)


def test_evidence_is_the_dense_one(pair):
    solver, dense = pair
    assert solver.log_determinant == pytest.approx(dense.log_determinant, abs=1e-4)
    assert_allclose(solver.gram, dense.gram, atol=1e-4, rtol=1e-8)


def test_band_and_slope_are_the_dense_ones_at_any_distance(pair):
    solver, dense = pair
    x = queries(solver.observations.x.shape[1])
    for along in None, *range(x.shape[1]):
        prior = solver.kernel.variance(x, along)
        assert_same_band(solver.predict(x, along), dense.predict(x, along), prior)


def test_other_columns_are_smoothed_alike(pair):
    solver, dense = pair
    x, columns = queries(solver.observations.x.shape[1])[:200], solver.observations.columns @ MIX
    assert_allclose(solver.smooth(columns, x), dense.smooth(columns, x), atol=ACCURACY)


def test_leave_one_out_is_the_dense_one(pair):
    solver, dense = pair
    assert_allclose(solver.inverse_diagonal(), dense.inverse_diagonal(), rtol=1e-6)
    assert_allclose(solver.solved(), dense.solved(), atol=1e-6 * np.abs(dense.solved()).max())


@pytest.mark.parametrize("noise", ["held", "scaled", "added"])
def test_gradient_is_the_dense_one(pair, noise):
    solver, dense = pair
    variance = solver.unit * solver.observations.variance
    change = {"held": None, "scaled": 2 * variance, "added": np.full(400, solver.unit)}[noise]
    found, expected = solver.gradient(MIX, change), dense.gradient(MIX, change)
    size = 1 + np.sqrt(expected.information.diagonal())
    assert_allclose((found.vector - expected.vector) / size, 0, atol=1e-3)
    error = (found.information - expected.information) / np.outer(size, size)
    if isinstance(solver, Fourier):
        assert_allclose(error, 0, atol=1e-4)
    else:  # approximate: erring high only shortens the steps
        assert -0.5 < error.diagonal().min() <= error.diagonal().max() < 3


@pytest.mark.parametrize("j", [1, 2])
def test_functions_that_are_made_a_slab_at_a_time_give_the_dense_answers(monkeypatch, j):
    monkeypatch.setattr(Layered, "most_held", 0)
    monkeypatch.setattr(series, "_WIDTHS", (7, 7))
    monkeypatch.setattr(series, "_WIDE", 0)
    text = f"matern32(inputs={j}) + periodic(period=~1.3, inputs={j}) + linear(origin=[~3, ~4])"
    problem, x = (kernel_of(text, 2), observed(200, 0.1, 2), 0.01), queries(2)[:20]
    found, dense = Layered(*problem), Dense(*problem)
    for ask in (
        lambda each: each.solved(),
        lambda each: each.inverse_diagonal(),
        lambda each: each.predict(x).means,
        lambda each: each.smooth(problem[1].columns @ MIX, x),
        lambda each: each.gradient(MIX, np.full(200, 0.01)).vector,
    ):
        assert_allclose(ask(found), ask(dense), rtol=1e-5, atol=1e-5)


@pytest.mark.parametrize("text", ["rbf(length=[4, 6])", "rbf(length=[30, 3]) + linear"])
def test_a_large_basis_for_near_the_data_holds_up_to_its_margin(text):
    problem = kernel_of(text, 2), observed(300, 0.1, 2), 0.01
    found, dense = Fourier(*problem), Dense(*problem)
    low, high = np.quantile(problem[1].x, [0, 1], axis=0)
    shares = np.linspace(-MARGIN, 1 + MARGIN, 9).clip(1e-9 - MARGIN, 1 + MARGIN - 1e-9)
    x = low + (high - low) * np.dstack(np.meshgrid(shares, shares)).reshape(-1, 2)
    assert_same_band(found.predict(x), dense.predict(x), np.ones(len(x)))
    assert "_everywhere" not in vars(found)
    assert_same_band(found.predict(5 * x), dense.predict(5 * x), found.kernel.variance(5 * x))
    assert "_everywhere" in vars(found)


def test_quiet_rows_are_condensed_in_runs_as_short_as_the_waves_need():
    problem = kernel_of("rbf(length=0.7)"), observed(1500, 3e-4), 3e-4**2
    summary, x = RowSummary.of(problem[1]), queries(1)
    assert reflected_rows(expand(problem[0], summary, problem[2], ladder=True), summary) < 750
    assert_same_band(Fourier(*problem).predict(x), Dense(*problem).predict(x), np.ones(len(x)))


def test_many_quiet_rows_give_what_their_local_means_give():
    """Timestamps in tight groups, which the dense solver can take as one row each."""
    sites, count, noise = 1.7e9 + 1e6 * np.linspace(0, 10, 60), 1500, 0.004
    x = (sites[:, None] + 1e-5 * (np.arange(count) - (count - 1) / 2)).reshape(-1, 1)
    y = np.sin(sites / 1e6)[:, None]
    kernel, new_x = kernel_of("rbf(length=3e6)"), 1.7e9 + 1e6 * queries(1)
    rows = Observations(x, y.repeat(count, axis=0), np.ones(len(x)))
    means = Observations(sites[:, None], y, np.full(len(y), 1 / count))
    found, expected = Fourier(kernel, rows, noise**2), Dense(kernel, means, noise**2)
    assert_same_band(found.predict(new_x), expected.predict(new_x), np.ones(len(new_x)))


def test_condensed_runs_give_what_the_rows_give():
    """A second input that the kernel ignores keeps the rows from being condensed."""
    rows, kernel = observed(20_000, 1e-5), kernel_of("rbf(length=1, inputs=[1]) + constant")
    wide = replace(rows, x=rows.x.repeat(2, axis=1))
    found, expected = Fourier(kernel, rows, 1e-10), Fourier(kernel, wide, 1e-10)
    x = queries(1)
    assert_same_band(found.predict(x), expected.predict(x.repeat(2, axis=1)), np.ones(len(x)))
    assert_allclose(found.gram, expected.gram, atol=1e-3)


def test_a_length_of_a_thousandth_of_the_span_is_exact():
    problem = kernel_of("rbf(length=0.01)"), observed(1000, 0.1), 0.01
    solver, dense, x = Fourier(*problem), Dense(*problem), queries(1)
    assert_same_band(solver.predict(x), dense.predict(x), np.ones(len(x)))
    assert_allclose(solver.inverse_diagonal(), dense.inverse_diagonal(), rtol=1e-6)


@pytest.mark.parametrize(
    ("kind", "text", "noise", "inputs"),
    [
        (Fourier, "matern32", 0.1, 1),
        (Fourier, "rbf + white", 0.1, 1),
        (Fourier, "rbf * linear", 0.1, 1),
        (Fourier, "rbf", 0.1, 3),
        (Fourier, "rbf(length=1e-9)", 0.1, 1),
        (Fourier, "rbf", 1e-10, 1),
        (Fourier, "rq(alpha=0.01)", 0.1, 1),
        (Fourier, "periodic(length=1e-6)", 0.1, 1),
        (Fourier, "rbf * cosine(period=1e-9)", 0.1, 1),
        (Layered, "rbf", 0.1, 1),
        (Layered, "matern32", 0.1, 1),
        (Layered, "rbf + matern32", 0.1, 2),
        (Layered, "rbf + matern32(amplitude=1e-6)", 1e-6, 1),
    ],
)
def test_what_cannot_be_exact_is_declined(kind, text, noise, inputs):
    assert kind.cost(kernel_of(text, inputs), observed(100, noise, inputs), noise**2) is None


def test_nearby_lengths_share_one_pass_over_the_rows_and_history_changes_nothing(monkeypatch):
    rows, passes, gather = observed(400, 0.1), [], nufft.gather
    monkeypatch.setattr(nufft, "gather", lambda *given: passes.append(1) or gather(*given))
    solvers = [Fourier(kernel_of(f"rbf(length={n})"), rows, 0.01) for n in (0.48, 0.5, 0.52)]
    assert len(passes) == 1
    assert_array_equal(Fourier(solvers[-1].kernel, replace(rows), 0.01).gram, solvers[-1].gram)


def test_the_cache_does_not_keep_observations_alive():
    rows = observed(100, 0.1)
    Fourier(kernel_of("rbf"), rows, 0.01)
    x = weakref.ref(rows.x)
    del rows
    gc.collect()
    assert x() is None


def test_threads_get_identical_answers():
    solver = Fourier(kernel_of("rbf(length=0.2)"), observed(5000, 0.1), 0.01)
    with ThreadPoolExecutor(4) as pool:
        first, *others = pool.map(lambda _: solver.inverse_diagonal(), range(8))
    assert all(np.array_equal(first, other) for other in others)


def test_the_work_can_be_cancelled():
    with cancel_when(lambda: True), pytest.raises(Cancelled):
        Fourier(kernel_of("rbf"), observed(100, 0.1), 0.01)


def test_training_reaches_the_dense_solvers_fit():
    rows = observed(600, 0.1)
    found, expected = (
        gpdesk.fit(rows.x, rows.columns[:, 0], kernel="rbf", training="ml", solver=solver)
        for solver in ("auto", "dense")
    )
    assert (found.solver, found.exact) == ("fourier", True)
    assert found.log_marginal_likelihood == pytest.approx(
        expected.log_marginal_likelihood, abs=0.01
    )


def test_scipy_is_not_loaded_until_it_is_needed():
    check = "import sys, gpdesk.gp.solvers; assert 'scipy' not in sys.modules"
    subprocess.run([sys.executable, "-c", check], check=True)
