"""The state-space solver against the dense one, and against many digits where that one fails."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from decimal import Decimal, localcontext

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.integrate import quad
from scipy.special import gammainc

from gpdesk.cancel import Cancelled, cancel_when
from gpdesk.gp.kernels import formula
from gpdesk.gp.kernels.damped import IntegratedOu
from gpdesk.gp.kernels.markov import MaternProcess
from gpdesk.gp.solvers.base import ACCURACY, Observations
from gpdesk.gp.solvers.dense import Dense
from gpdesk.gp.solvers.state_space import series, solver
from gpdesk.gp.solvers.state_space.scan import sandwich
from gpdesk.gp.solvers.state_space.solver import StateSpace

MATERNS = ["matern12", "matern32", "matern52"]
KERNELS = [
    *MATERNS,
    "matern32(length=0.4, amplitude=~2)",
    "matern52(amplitude=2) + matern32(length=~0.2)",
    "matern52 * cosine(period=~0.7) + matern12(amplitude=~3)",
    "cosine * cosine(period=~2.3)",
    "matern32 * matern32(length=~3) * constant + constant + white(amplitude=~0.3)",
    "walk(origin=~-2)",
    "walk(origin=~4.4, amplitude=~0.7)",
    "walk(origin=~12) + matern32(length=~0.5) + constant",
    "cosine(period=~0.7) * walk(origin=~-1) + walk(origin=3) * matern32",
    "damped(length=~2, origin=~-1)",
    "damped(length=~0.3, origin=~4.4)",
    "damped(length=~30, origin=12, amplitude=~0.3) + matern32",
    "season(length=~0.4, period=~1.3) + weekend",
    "season(length=0.5, period=1) * walk(origin=2) + season(length=1, period=0.7) * weekend",
    "after(at=~4, width=~0.3) + matern32",
    "before(at=~6, width=~0.5) * matern32 + after(at=3, width=0.001) + walk(origin=0)",
    "after(at=2, width=0.2) * before(at=7, width=0.4) * cosine",
    "season(length=0.5, period=2, amplitude=~0.2) * linear(origin=~3) + matern12",
]
UNIT = 0.1


def kernel_of(text):
    return formula.parse(text).bound(1)


def observed(n, columns=3, span=9.0):
    rng = np.random.default_rng(n)
    x = np.sort(rng.uniform(0, span, n))[:, None]
    return Observations(x, rng.normal(size=(n, columns)), rng.uniform(0.5, 2, n))


def queries(x, length=1.0):
    """Unsorted: among the rows, on them, twice at one place, and beyond both ends."""
    rng, x = np.random.default_rng(0), x[:, 0] if len(x) else np.zeros(1)
    beyond = length * np.array([1e-4, 0.01, 0.3, 2, 1e4])
    parts = [rng.uniform(x[0], x[-1], 20), x[:3], x[-2:], x[:1], (x[1:] + x[:-1])[:9] / 2]
    return rng.permutation(np.concatenate([*parts, x[0] - beyond, x[-1] + beyond]))[:, None]


def assert_close(found, expected, share=1e-9):
    assert found.shape == expected.shape
    assert_allclose(found, expected, rtol=0, atol=share * np.abs(expected).max(initial=1))


def assert_same_band(found, means, variance):
    assert_allclose(found.means, means, rtol=0, atol=ACCURACY)
    sds = [np.sqrt(np.maximum(v, 0)) for v in (found.variance, variance)]
    assert_allclose(*sds, rtol=0, atol=ACCURACY)


@pytest.fixture
def narrow_slabs(monkeypatch):
    """So that a few hundred rows take the path of millions."""
    monkeypatch.setattr(series, "_WIDTHS", (7, 7))
    monkeypatch.setattr(series, "CACHED", 100)
    monkeypatch.setattr(series, "_WIDE", 30)


@pytest.mark.usefixtures("narrow_slabs")
@pytest.mark.parametrize("n", [0, 1, 2, 35, 150])
@pytest.mark.parametrize("text", KERNELS)
def test_every_answer_is_the_dense_solvers(text, n):
    kernel, observations = kernel_of(text), observed(n)
    found, dense = StateSpace(kernel, observations, UNIT), Dense(kernel, observations, UNIT)
    x, rng = queries(observations.x), np.random.default_rng(1)
    assert found.log_determinant == pytest.approx(dense.log_determinant, abs=1e-8)
    assert_close(found.gram, dense.gram)
    assert_close(found.solved(), dense.solved())
    assert_close(found.inverse_diagonal(), dense.inverse_diagonal())
    for along in None, 0:
        assert_close(found.predict(x, along).means, dense.predict(x, along).means)
        assert_close(found.predict(x, along).variance, dense.predict(x, along).variance)
    assert found.predict(x[:0]).means.shape == (0, 3)
    others, mix = rng.normal(size=(n, 5)), rng.normal(size=(3, 2))
    assert_close(found.smooth(others, x), dense.smooth(others, x))
    for change in None, 2 * UNIT * observations.variance, rng.uniform(size=n):
        assert_close(found.gradient(mix, change).vector, dense.gradient(mix, change).vector, 1e-5)


@pytest.mark.parametrize("j", [0, 2])
def test_other_inputs_are_ignored_and_times_may_repeat(j):
    rng, text = np.random.default_rng(0), f"matern32(inputs={j + 1}) + white(inputs={j + 1})"
    sites, x = (rng.integers(40, size=(n, 3)) / [4, 1, 4] for n in (120, 30))
    sites = np.unique(sites, axis=0)
    observations = replace(observed(len(sites)), x=sites)
    problem = formula.parse(f"{text} + constant").bound(3, (0, 40, 0)), observations, UNIT
    assert StateSpace.cost(*problem)
    others, mix = rng.normal(size=(len(sites), 2)), rng.normal(size=(3, 2))
    for ask in (
        lambda each: each.gram,
        lambda each: each.solved(),
        lambda each: each.inverse_diagonal(),
        lambda each: each.smooth(others, x),
        lambda each: np.array([each.predict(x, along).means for along in (None, 0, 2)]),
        lambda each: np.array([each.predict(x, along).variance for along in (None, 0, 2)]),
        lambda each: each.gradient(mix, others[:, 0] ** 2).vector,
    ):
        assert_close(ask(StateSpace(*problem)), ask(Dense(*problem)), 1e-6)


def test_many_columns_need_no_stored_innovations(monkeypatch):
    monkeypatch.setattr(solver, "_FEW_NUMBERS", 0)
    problem = kernel_of("matern32"), observed(300, columns=40), UNIT
    mix, change = np.random.default_rng(0).normal(size=(40, 30)), np.ones(300)
    found, expected = (kind(*problem).gradient(mix, change) for kind in (StateSpace, Dense))
    assert_close(found.vector, expected.vector, 1e-5)


def test_the_gradient_follows_the_evidence_where_jitter_is_added():
    x = observed(300).x
    observations = Observations(x, np.sin(x / 300), np.ones(300))
    low, found, high = (
        StateSpace(kernel_of(f"matern52(length=300, amplitude=~{amplitude})"), observations, 1e-20)
        for amplitude in np.exp([-1e-3, 0, 1e-3])
    )
    fall = high.log_determinant - low.log_determinant + (high.gram - low.gram)[0, 0]
    assert found.jitter
    assert found.gradient(np.eye(1), None).vector == pytest.approx(-fall / 4e-3, rel=1e-3)


def test_held_values_have_no_gradient():
    found = StateSpace(kernel_of("matern32(length=1, amplitude=1)"), observed(20), UNIT)
    assert found.gradient(np.eye(3), None).vector.shape == (0,)


def test_information_is_near_the_dense_solvers_on_a_draw_from_the_model():
    kernel, n = kernel_of("matern32 + matern12(length=~9)"), 1000
    sites, rng = observed(n, span=200.0), np.random.default_rng(0)
    r = np.abs(sites.x - sites.x.T)
    covariance = (1 + 3**0.5 * r) * np.exp(-(3**0.5) * r) + np.exp(-r / 9)
    y = np.linalg.cholesky(covariance + np.diag(UNIT * sites.variance)) @ rng.normal(size=(n, 1))
    problem = kernel, Observations(sites.x, y, sites.variance), UNIT
    found, expected = (
        kind(*problem).gradient(np.eye(1), 2 * UNIT * sites.variance).information
        for kind in (StateSpace, Dense)
    )
    scale = np.sqrt(expected.diagonal())
    assert_allclose((found - expected) / np.outer(scale, scale), 0, atol=0.3)


@pytest.mark.parametrize("order", range(3))
def test_process_noise_keeps_its_digits_at_any_gap(order):
    process, gaps = MaternProcess(order, 1.0, 1.0), np.geomspace(1e-14, 20, 200)
    depth = order - np.arange(order + 1)
    share = gammainc(1 + (depth + depth[:, None])[..., None], 2 * (2 * order + 1) ** 0.5 * gaps)
    assert_allclose(
        process.across(0 * gaps, gaps).noise, process.stationary[..., None] * share, rtol=1e-12
    )


@pytest.mark.parametrize("origin", [-1, 0, 1e-9, 2, 50])
def test_a_damped_trend_carries_its_prior_across_any_gap(origin):
    process, gaps = IntegratedOu(1.0, origin, 1.0), np.append(0, np.geomspace(1e-14, 200, 200))
    step, start = process.across(0 * gaps, gaps), process.prior(0 * gaps)
    assert_allclose(sandwich(step.move, start) + step.noise, process.prior(gaps), 1e-11, 1e-13)
    assert (step.noise.diagonal() >= 0).all()


def test_a_damped_trends_noise_keeps_its_digits_at_any_gap():
    gaps = np.geomspace(1e-14, 20, 60)
    expected = [quad(lambda s: 2 * np.expm1(-s) ** 2, 0, gap, epsabs=0)[0] for gap in gaps]
    assert_allclose(IntegratedOu(1.0, 0.0, 1.0).across(0 * gaps, gaps).noise[0, 0], expected, 1e-10)


def with_many_digits(kernel, observations, noise, x):
    """The means and variance at x, and log |C|, for a sum of Materns: elimination to 60 digits."""

    def covariance(a, b):
        total = 0
        for term in kernel.terms:
            order = int(term.factors[0].family.smoothness)
            t = abs(a - b) * Decimal(2 * order + 1).sqrt() / Decimal(term.factors[0].numbers[0])
            shape = sum([1, t, t * t / 3][: order + 1])
            total += Decimal(term.amplitude.number) ** 2 * shape * (-t).exp()
        return total

    exact, n = np.vectorize(Decimal, otypes=[object]), len(noise)
    with localcontext(prec=60):
        points = exact(np.concatenate([observations.x, x])[:, 0])
        rows = np.vectorize(covariance)(points[:n, None], points)
        rows[range(n), range(n)] += exact(noise)
        rows = np.hstack([rows, exact(observations.columns)])
        for i in range(n):
            rows[i + 1 :, i:] -= np.outer(rows[i + 1 :, i] / rows[i, i], rows[i, i:])
        pivots, cross, columns = rows.diagonal(), rows[:, n : n + len(x)], rows[:, n + len(x) :]
        weights = cross.T / pivots
        variance = covariance(points[0], points[0]) - (weights * cross.T).sum(axis=1)
        means = weights @ columns
    return means.astype(float), variance.astype(float), np.log(pivots.astype(float)).sum()


@pytest.mark.usefixtures("narrow_slabs")
@pytest.mark.parametrize("noise", [1e-2, 1e-6, 1e-10])
@pytest.mark.parametrize(
    ("layout", "length"), [("timestamps", 0.1), ("timestamps", 4e5), ("twins and gaps", 300.0)]
)
@pytest.mark.parametrize("name", [*MATERNS, "sum"])
def test_awkward_rows_and_low_noise_keep_the_accuracy(name, layout, length, noise):
    rng, n = np.random.default_rng(2), 40
    gaps = rng.exponential(size=n)
    if layout == "timestamps":
        gaps[0] = 1.7e9
    else:
        gaps[1::4], gaps[[21, 22]] = 1e-12 * length, 1e3 * length
    x = np.cumsum(gaps)[:, None]
    y = np.sin((x - x[0]) / length + 1) + noise * rng.normal(size=(n, 1))
    both = f"matern52(length={length}) + matern52(length={length / 20}, amplitude=0.1)"
    kernel = kernel_of(both if name == "sum" else f"{name}(length={length})")
    observations, at = Observations(x, y, rng.uniform(0.5, 2, n)), queries(x, length)
    found = StateSpace(kernel, observations, noise**2)
    variances = noise**2 * observations.variance + found.jitter
    means, variance, log_determinant = with_many_digits(kernel, observations, variances, at)
    assert found.jitter < ACCURACY**2 / 10
    assert found.log_determinant == pytest.approx(log_determinant, abs=1e-4)
    assert_same_band(found.predict(at), means, variance)


@pytest.mark.usefixtures("narrow_slabs")
def test_a_pure_tone_with_little_noise_has_the_band_of_its_two_coefficients():
    x, noise = observed(200).x, 1e-6
    at = queries(x)
    design, wanted = (np.hstack([np.cos(2 * np.pi * t), np.sin(2 * np.pi * t)]) for t in (x, at))
    y = design @ [[0.6], [-1.1]] + noise * np.random.default_rng(0).normal(size=(200, 1))
    found = StateSpace(kernel_of("cosine"), Observations(x, y, np.ones(200)), noise**2)
    spread = wanted @ np.linalg.inv(np.eye(2) + design.T @ design / noise**2)
    variance = (spread * wanted).sum(axis=1)
    assert_same_band(found.predict(at), spread @ design.T @ y / noise**2, variance)
    assert_allclose(found.predict(at).variance, variance, rtol=0.01)


@pytest.mark.parametrize("noise", [3e-3, 1e-5])
@pytest.mark.parametrize(
    "text", ["linear(origin=4) + matern52", "before(at=5) * matern32 + after(at=5) * matern52"]
)
def test_a_state_with_a_singular_covariance_keeps_its_band_at_low_noise(text, noise):
    x, at = observed(200).x, np.linspace(-1, 10, 60)[:, None]
    problem = kernel_of(text), Observations(x, np.sin(x), np.ones(200)), noise**2
    expected = Dense(*problem).predict(at)
    assert_same_band(StateSpace(*problem).predict(at), expected.means, expected.variance)


def test_long_data_agree_with_the_dense_solver_on_the_rows_nearby():
    kernel, n = kernel_of("matern52"), 300_000
    observations = observed(n, columns=1, span=n / 5)
    found = StateSpace(kernel, observations, UNIT)
    everywhere = found.predict(observations.x[::-1] + 0.01)
    for centre in 0, n // 2, n - 1:
        near = slice(max(centre - 300, 0), centre + 300)
        rows = observations.take(near)
        expected = Dense(kernel, rows, UNIT).predict(observations.x[[centre]] + 0.01)
        assert_close(everywhere.means[[-1 - centre]], expected.means)
        assert_close(everywhere.variance[[-1 - centre]], expected.variance)


def test_only_markov_kernels_on_one_input_are_taken():
    long = observed(5000)
    for text in "rbf", "matern32 + warp", "matern32 * periodic":
        assert StateSpace.cost(kernel_of(text), long, UNIT) is None
    wide = Observations(np.hstack([long.x, long.x]), long.columns, long.variance)
    assert StateSpace.cost(formula.parse("matern32").bound(2), wide, UNIT) is None
    for kernel in map(kernel_of, KERNELS):
        assert StateSpace.cost(kernel, long, UNIT).seconds < Dense.cost(kernel, long, UNIT).seconds


def test_threads_share_a_solver_and_cancelling_leaves_it_whole():
    problem = kernel_of("matern32"), observed(5000), UNIT
    shared, x = StateSpace(*problem), np.linspace(-1, 10, 300)[:, None]
    with cancel_when(lambda: True), pytest.raises(Cancelled):
        shared.predict(x)
    with ThreadPoolExecutor(4) as pool:
        for found in pool.map(shared.predict, [x] * 8):
            assert_array_equal(found.means, StateSpace(*problem).predict(x).means)
