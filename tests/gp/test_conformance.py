"""Every exact solver against the dense one, through all that a fit can be asked."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import gpdesk
from gpdesk.gp import solvers
from gpdesk.gp.data import Data
from gpdesk.gp.fit import Fit
from gpdesk.gp.kernels import formula
from gpdesk.gp.likelihoods.likelihood import Likelihood
from gpdesk.gp.model import Model
from gpdesk.gp.solvers.base import ACCURACY
from gpdesk.gp.solvers.choice import SOLVERS
from gpdesk.gp.solvers.dense import Dense
from tests.gp.textbook import plain_fit

# All amplitudes are about 1.
KERNELS = {
    "state space": [
        "matern12(length=~2)",
        "matern32(length=~0.3) + matern52(length=~40)",
        "matern52(length=~3) * cosine(period=~1.7)",
        "walk(origin=~-3)",
        "walk(origin=2, amplitude=~0.5) + matern32(length=~0.3)",
        "damped(length=~3, origin=2, amplitude=~0.3) + season(length=0.5, period=1) * weekend",
        "after(at=3, width=0.01) + cosine(period=~2, amplitude=~0.2) * linear(origin=4) + matern32",
    ],
    "fourier": [
        "rbf(length=~0.8)",
        "rbf(length=~300)",
        "rbf(length=~6) * periodic(length=~1.5, period=~2.1)",
    ],
    "state space + fourier": [
        "linear(origin=~5, amplitude=~0.2) + periodic(length=~1.2, period=~2.1)"
        " + matern32(length=~0.5)",
        "periodic(length=~1.2, period=~2.1) + walk(origin=~-3, amplitude=~0.5)",
        "season(length=0.2, period=2) + season(length=0.5, period=2) * walk(origin=0)"
        " + damped(length=2, origin=0, amplitude=~0.3)",
    ],
}
CASES = [(name, kernel) for name, kernels in KERNELS.items() for kernel in kernels]
NEW_X = np.array([-1e4, -30, -1, 0, 0.37, 5, 9.99, 10.5, 14, 600])


def awkward(rng):
    """Unsorted, with repeats, nearly equal times and a gap."""
    x = rng.uniform(0, 10, 150)
    x = x[(x < 4) | (x > 6.5)]
    return rng.permutation(np.concatenate([x, x[:20], x[20:30] + 1e-11]))


def fits(monkeypatch, name, model, data):
    """With the named solver, and with the dense one."""
    kind = next(kind for kind in SOLVERS if kind.name == name)
    found = []
    for each in kind, Dense:
        monkeypatch.setattr(solvers, "solve", lambda m, *rest, each=each: each(m.kernel, *rest))
        found.append(Fit.of(model, data))
    return found


def test_every_exact_solver_has_cases():
    """The solver for blocks needs subjects or groups, so its cases are in test_subjects.py."""
    assert {kind.name for kind in SOLVERS if kind.exact} == {"dense", "blocks", *KERNELS}


@pytest.mark.parametrize(("name", "kernel"), CASES)
@pytest.mark.parametrize(
    ("mean", "noise", "bars"),
    [("zero", 0.003, False), ("constant", 0.2, False), ("linear", 0.1, True)],
)
def test_all_answers_are_the_dense_solvers(monkeypatch, name, kernel, mean, noise, bars):
    rng = np.random.default_rng(0)
    x = awkward(rng)
    y = np.sin(x) + rng.normal(0, noise, len(x))
    data = Data(x[:, None], y, rng.uniform(0, 0.3, len(x)) if bars else None)
    model = Model(formula.parse(kernel), Likelihood().with_noise(f"~{noise}"), mean, "ml")
    ours, dense = fits(monkeypatch, name, model, data)
    assert (ours.solver, ours.exact) == (name, True)
    questions = [lambda fit: fit.predict(NEW_X), Fit.left_out]
    questions += [] if model.kernel.why_no_slope else [lambda fit: fit.slope(NEW_X)]
    for ask in questions:
        found, expected = ask(ours), ask(dense)
        assert_allclose([found.mean, found.sd], [expected.mean, expected.sd], 1e-6, ACCURACY)
    assert_allclose(ours.sample(NEW_X, 2), dense.sample(NEW_X, 2), 1e-5, 10 * ACCURACY)
    assert ours.log_marginal_likelihood == pytest.approx(dense.log_marginal_likelihood, 1e-8, 1e-3)
    slope = dense._best.gradient().vector
    assert_allclose(ours._best.gradient().vector, slope, 1e-3, 1e-5 * abs(slope).max() + 1e-3)


@pytest.mark.parametrize("repeats", [False, True])
@pytest.mark.parametrize(
    ("name", "kernel"),
    [
        ("fourier", "offset(inputs=1) + rbf(length=~2, inputs=3)"),
        ("state space + fourier", "offset(inputs=1) + linear(inputs=[2, 4]) + matern32(inputs=3)"),
        ("state space + fourier", "rbf(length=[~30, ~40], inputs=[2, 4]) + matern12(inputs=3)"),
        (
            "state space + fourier",
            "rbf(length=~0.8, inputs=1) + rbf(length=~4, inputs=2) + walk(origin=0, inputs=3)"
            " + season(length=0.25, period=2, inputs=3) + after(at=3, width=0.01, inputs=3)",
        ),
    ],
)
def test_a_series_with_drivers_has_the_dense_solvers_answers(monkeypatch, name, kernel, repeats):
    """The inputs are a category, a driver, the time and another driver."""
    rng = np.random.default_rng(0)
    x, new = (rng.uniform(0, [3, 9, 9, 9], (n, 4)) for n in (150, 12))
    x[:, 0], x[:, 2], new[:, 0] = (
        x[:, 0] // 1,
        x[:, 2].round(1 if repeats else 9),
        np.arange(12) % 4,
    )
    data = Data(x, np.sin(x).sum(axis=1) + rng.normal(0, 0.1, len(x)), levels=(3, 0, 0, 0))
    model = Model(formula.parse(kernel), Likelihood().with_noise("~0.1"), "constant", "ml")
    ours, dense = fits(monkeypatch, name, model, data)
    solver, new = ours._best.solver, new * [1, 2, 2, 1]
    assert solver.cost(solver.kernel, solver.observations, solver.unit)
    for ask in (
        Fit.left_out,
        lambda fit: fit.predict(new),
        lambda fit: fit._best.predict(new, 1),
        lambda fit: fit._best.predict(new, 2),
    ):
        found, expected = ask(ours), ask(dense)
        spread = "sd" if hasattr(found, "sd") else "variance"
        for moment in "mean", spread:
            assert_allclose(getattr(found, moment), getattr(expected, moment), 1e-6, ACCURACY)
    assert_allclose(ours.sample(new, 2), dense.sample(new, 2), 1e-5, 10 * ACCURACY)
    assert ours.log_marginal_likelihood == pytest.approx(dense.log_marginal_likelihood, 1e-8, 1e-3)
    assert_allclose(ours._best.gradient().vector, dense._best.gradient().vector, 1e-3, 1e-2)


@settings(derandomize=True, max_examples=25, deadline=None, database=None)
@given(
    st.sampled_from(["rbf", "matern12", "matern32", "matern52"]),
    st.floats(-2, 2),
    st.floats(-2.5, 0),
    st.sampled_from([0, 1.7e9]),
    st.integers(0, 99),
)
def test_whichever_solver_is_chosen_agrees_with_the_dense_one(family, length, noise, shift, seed):
    rng = np.random.default_rng(seed)
    x = np.concatenate([awkward(rng) for _ in range(7)])
    y = np.sin(x) + rng.normal(0, 10**noise, len(x))
    options = {"kernel": f"{family}(length={10**length}, amplitude=1)", "noise": 10**noise}
    chosen, dense = (
        plain_fit(x + shift, y, solver=solver, **options).predict(NEW_X + shift)
        for solver in ("auto", "dense")
    )
    assert_allclose([chosen.mean, chosen.sd], [dense.mean, dense.sd], 0, ACCURACY)


@pytest.mark.parametrize(
    ("options", "solver"),
    [
        ({}, "state space"),
        ({"kernel": "rbf"}, "fourier"),
        ({"robust": True, "noise": "varying"}, "state space"),
        ({"kernel": "linear + periodic + matern32"}, "state space + fourier"),
        ({"kernel": "rq(alpha=0.5, length=1, amplitude=1)", "noise": 0.2}, "neighbours"),
    ],
)
def test_long_data_are_fitted_whole_with_no_solver_to_choose(options, solver):
    rng = np.random.default_rng(0)
    x = rng.uniform(0, 100, 25_000)
    fit = plain_fit(x, np.sin(x) + rng.normal(0, 0.2, len(x)), **options)
    assert (fit.solver, fit.exact, len(fit.data)) == (solver, solver != "neighbours", len(x))
    new = np.linspace(1, 99, 50)
    assert_allclose(fit.predict(new).mean, np.sin(new), atol=0.06 if fit.exact else 0.1)
    assert fit.parameters["noise"] == pytest.approx(0.2, rel=0.03)


def test_long_data_with_a_category_are_fitted_too():
    rng = np.random.default_rng(0)
    x = np.column_stack([rng.uniform(0, 10, 25_000), rng.integers(3, size=25_000)])
    y = np.sin(x[:, 0]) + (x[:, 1] == 1) + rng.normal(0, 0.2, len(x))
    kernel = "matern52(length=[3, 2], amplitude=1)"
    fit = gpdesk.fit(x, y, kernel=kernel, noise=0.2, categories=[2])
    assert_allclose(fit.predict([[2, 0], [2, 1]]).mean, np.sin(2) + np.arange(2), atol=0.05)
