"""The random walk: what it learns, how it forecasts, its sample curves and its words."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import gpdesk
from gpdesk.gp.kernels import formula
from gpdesk.gp.kernels.paths import Paths

WALK = formula.parse("walk(origin=0, amplitude=1)").bound(1)


def walked(n, shift=0.0):
    """Steps of 0.5 per root of x, seen with a noise of 0.3."""
    rng = np.random.default_rng(0)
    x = np.sort(rng.uniform(0, n, n))
    steps = rng.normal(0, 0.5 * np.diff(x, prepend=0) ** 0.5)
    return x + shift, 40 + steps.cumsum() + rng.normal(0, 0.3, n)


@pytest.mark.parametrize("shift", [0, 1.7e9])
def test_a_long_walk_is_learned_by_the_state_space_solver(shift):
    fit = gpdesk.fit(*walked(20_000, shift), kernel="walk")
    assert (fit.solver, fit.exact) == ("state space", True)
    assert fit.parameters["walk.amplitude"] == pytest.approx(0.5, rel=0.03)
    assert fit.parameters["noise"] == pytest.approx(0.3, rel=0.03)
    assert np.all(fit.parameters["walk.origin"] < shift)


def test_a_forecast_keeps_the_last_level_and_its_variance_grows_with_distance():
    x, y = walked(50)
    ahead = np.array([0, 4, 100])
    found = gpdesk.fit(x, y, kernel="walk(amplitude=0.5)", noise=0.3).predict(x[-1] + ahead)
    assert_allclose(found.mean, found.mean[0])
    assert_allclose(found.sd**2 - found.sd[0] ** 2, 0.25 * ahead, atol=1e-8)


@pytest.mark.parametrize("unit", [1e-30, 1, 1e30])
@pytest.mark.parametrize("gap", [1e-8, 1e-3, 1])
def test_sample_curves_take_steps_of_the_right_size_at_every_scale(unit, gap):
    x = unit * (1 + gap * np.arange(200.0))
    steps = np.diff(Paths(range(200)).prior(WALK, x[:, None]), axis=0)
    assert steps.var() / (unit * gap) == pytest.approx(1, rel=0.2)


def test_a_sample_curve_does_not_depend_on_where_else_it_is_evaluated():
    x, paths = np.array([[-3.0], [0], [0.5], [1e6]]), Paths(range(3))
    alone = np.vstack([paths.prior(WALK, point[None]) for point in x])
    assert_allclose(paths.prior(WALK, x), alone, rtol=1e-4)


def test_parts_call_it_a_random_walk():
    x, y = walked(100)
    fit = gpdesk.fit(x, y, kernel="walk + cosine(period=7) * walk", training="ml")
    walk, cycle = fit.parts(x)
    assert (walk.title, cycle.title) == ("random walk", "drifting cycle")
    assert walk.sentence().startswith("Random walk, about ")
    assert cycle.sentence().endswith("Its shape changes by random steps that add up.")
