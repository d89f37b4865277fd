"""What change points need beyond the kernels' conformance suite."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import gpdesk
from gpdesk.gp.kernels import formula
from gpdesk.gp.kernels.pairs import Pairs
from gpdesk.gp.solvers.base import Observations
from gpdesk.gp.solvers.choice import SOLVERS

STEP = 1e-4  # second differences are then good to about 1e-7
CHANGE = (
    "before(at=0.4, width=0.2) * rbf(length=0.5) + after(at=0.1, width=0.3) * linear(origin=-1)"
)


@pytest.mark.parametrize("along", [0, 1])
def test_slopes_are_those_of_small_differences(along):
    kernel, step = formula.parse(CHANGE).bound(2), STEP * np.eye(2)[along]
    a, b = np.random.default_rng(0).uniform(-1, 1.5, (2, 9, 2))

    def k(first, second):
        return kernel.covariance(Pairs(first, second))

    expected = (k(a + step, b) - k(a - step, b)) / (2 * STEP)
    assert_allclose(kernel.cross(Pairs(a, b), along), expected, atol=1e-6)
    expected = k(a + step, a + step) - 2 * k(a + step, a - step) + k(a - step, a - step)
    assert_allclose(kernel.variance(a, along), expected / (2 * STEP) ** 2, atol=1e-5)


@pytest.mark.parametrize(
    ("text", "markov"),
    [
        ("after", True),
        ("before * rbf", False),
        ("after * linear + matern32", True),
        (CHANGE, False),
    ],
)
def test_solvers_for_stationary_kernels_decline(text, markov):
    x, kernel = np.linspace(0, 1, 50)[:, None], formula.parse(text).bound(1)
    willing = {
        kind.name for kind in SOLVERS if kind.cost(kernel, Observations(x, x, x[:, 0] + 1), 1)
    }
    assert willing == {"dense", "neighbours"} | ({"state space"} if markov else set())


def test_a_sudden_change_is_the_finest_detail():
    assert formula.parse("rbf(length=5) * after(at=3, width=0.01)").finest_detail == 0.01


def test_a_held_step_adds_no_detail_to_a_jagged_curve():
    for other, detail in ("matern12", 5), ("rbf", 0.01):
        kernel = formula.parse(f"{other}(length=5) + after(at=3, width=0.01)").bound(1)
        assert kernel.finest_detail == kernel.detail_along(0) == detail


@pytest.mark.parametrize("at", [23, 62])
def test_a_change_point_is_learned_without_a_guess(at):
    x = np.linspace(0, 100, 150)
    y = 1.5 * (x > at) + np.random.default_rng(0).normal(0, 0.2, len(x))
    assert gpdesk.fit(x, y, kernel="after").parameters["after.at"] == pytest.approx(at, abs=1)
