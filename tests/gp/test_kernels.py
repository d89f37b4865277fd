"""One conformance suite over every family, their sums and their products."""

from dataclasses import dataclass

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.gaussian_process.kernels import RBF, Matern, RationalQuadratic

from gpdesk.gp.kernels import formula
from gpdesk.gp.kernels.families import FAMILIES
from gpdesk.gp.kernels.pairs import Pairs
from gpdesk.gp.kernels.paths import Paths
from tests.gp.fields import chords, covariance
from tests.gp.textbook import KERNELS

STEP = 1e-6  # central differences are then good to about 1e-9
CURVES = 1500
WAVE_ERROR = 0.15  # of the largest variance: four standard errors of that many curves


@dataclass
class Case:
    formula: str
    oracle: object
    dimensions: int

    @property
    def kernel(self):
        return formula.parse(self.formula).bound(self.dimensions)

    @property
    def x(self):
        reach = 4 if "weekend" in self.formula else 1
        return reach * np.random.default_rng(0).uniform(-1, 1.5, (9, self.dimensions))


def combined(first, sign, second):
    (one, k1), (two, k2) = KERNELS[first], KERNELS[second]
    join = {"+": np.add, "*": np.multiply}[sign]
    return Case(f"{one} {sign} {two}", lambda a, b: join(k1(a, b), k2(a, b)), 1)


OF_INPUTS = [name for name in FAMILIES if name != "subject"]
CASES = [
    *(Case(*KERNELS[name], dimensions) for name in OF_INPUTS for dimensions in (1, 3)),
    combined("rbf", "+", "linear"),
    combined("rbf", "*", "periodic"),
    combined("matern32", "*", "cosine"),
    combined("periodic", "*", "walk"),
    combined("season", "*", "walk"),
    combined("season", "*", "weekend"),
    combined("linear", "*", "linear"),
    combined("before", "*", "rbf"),
    combined("after", "*", "linear"),
    combined("before", "*", "after"),
    combined("constant", "+", "white"),
    Case("rbf(length=[0.5, 3], amplitude=2)", 4 * RBF([0.5, 3]), 2),
    Case(
        "matern52(length=[2, 0.5], inputs=[3, 1]) * (rbf(length=~0.6, inputs=2) + constant)",
        lambda a, b: (
            Matern([0.5, 2], nu=2.5)(a[:, ::2], b[:, ::2]) * (RBF(0.6)(a[:, 1:2], b[:, 1:2]) + 1)
        ),
        3,
    ),
    Case("matern12(length=0.7, on=plane)", Matern(0.7, nu=0.5), 2),
    Case("rq(length=0.7, alpha=2, on=plane)", RationalQuadratic(0.7, 2), 2),
    Case(
        "matern32(length=2, width=0.6, angle=-25, on=plane, inputs=[3, 1])",
        lambda a, b: covariance(a[:, ::-2], b[:, ::-2], [(1.5, 2, 0.6, -25, 1)]),
        3,
    ),
    Case("rbf(length=90, on=globe)", lambda a, b: np.exp(-((chords(a, b) / 90) ** 2) / 2), 2),
    Case(  # With equal lengths, the angle and the place must make no difference.
        "rbf(length=90, width=90, angle=40, on=globe(-3, 2.5))",
        lambda a, b: np.exp(-((chords(a, b) / 90) ** 2) / 2),
        2,
    ),
]


@pytest.fixture(params=CASES, ids=lambda case: f"{case.formula}-{case.dimensions}d")
def case(request):
    return request.param


def test_covariance_follows_its_definition(case):
    a, b = case.x, case.x[2:6]
    assert_allclose(case.kernel.covariance(Pairs.across(a, b)), case.oracle(a, b), atol=1e-12)
    assert_allclose(case.kernel.variance(a), case.oracle(a, a).diagonal())


def test_a_subjects_term_joins_only_its_own_rows_and_so_do_its_prior_curves():
    kernel = formula.parse(f"{KERNELS['rbf'][0]} * subject").bound(1)
    x, subjects = np.linspace(0, 1, 9)[:, None], np.arange(9.0) % 3
    expected = RBF(0.7)(x) * (subjects[:, None] == subjects)
    assert_allclose(kernel.covariance(Pairs.across(x, x).of_subjects(subjects)), expected)
    paths = (Paths(range(CURVES // 10), seed) for seed in range(10))
    draws = np.hstack([each.prior(kernel, x, subjects) for each in paths])
    assert_allclose(draws @ draws.T / CURVES, expected, atol=WAVE_ERROR)


def test_covariance_is_positive_semidefinite(case):
    x = np.random.default_rng(1).uniform(-3, 3, (60, case.dimensions))
    spectrum = np.linalg.eigvalsh(case.kernel.covariance(Pairs.across(x, x)))
    assert spectrum[0] > -1e-13 * spectrum[-1]


def test_derivatives_match_finite_differences(case):
    kernel, pairs = case.kernel, Pairs.across(case.x, case.x)

    def nudged(i, step):
        numbers = [value.number for value in kernel.hyperparameters]
        positive = kernel.hyperparameters[i].parameter.positive
        numbers[i] = numbers[i] * np.exp(step) if positive else numbers[i] + step
        return kernel.covariance(pairs, numbers)

    expected = [
        (nudged(i, STEP) - nudged(i, -STEP)) / (2 * STEP)
        for i in range(len(kernel.hyperparameters))
    ]
    assert_allclose(list(kernel.derivatives(pairs)), expected, atol=1e-7)


def test_slopes_match_finite_differences(case):
    kernel, a, b = case.kernel, case.x, case.x[::-1] + 0.1
    if kernel.why_no_slope or kernel.shared_offsets(case.dimensions):
        return
    step = 1e-5 * np.eye(case.dimensions)[-1]

    def difference(k, at):
        return (k(at + step) - k(at - step)) / (2 * step[-1])

    expected = difference(lambda x: kernel.covariance(Pairs(x, b)), a)
    assert_allclose(kernel.cross(Pairs(a, b), case.dimensions - 1), expected, atol=1e-6)
    expected = difference(lambda x: kernel.cross(Pairs(a, x), case.dimensions - 1), a)
    assert_allclose(kernel.variance(a, case.dimensions - 1), expected, rtol=1e-4, atol=1e-6)


@pytest.mark.parametrize("length", [0.01, 3])
def test_a_season_does_not_change_with_a_length_beyond_its_range(length):
    kernel, x = formula.parse(f"season(length={length})").bound(1), np.linspace(0, 1, 9)[:, None]
    assert_allclose(next(kernel.derivatives(Pairs.across(x, x))), 0, atol=1e-12)


def test_arrays_of_numbers_evaluate_many_settings_at_once(case):
    kernel, pairs = case.kernel, Pairs.across(case.x, case.x[:4])
    settings = np.outer([0.5, 1, 1.3], [value.number for value in kernel.hyperparameters])
    together = kernel.covariance(pairs, list(settings.T[:, :, None, None]))
    assert_allclose(together, [kernel.covariance(pairs, list(s)) for s in settings], atol=1e-12)


def test_prior_curves_have_the_kernels_covariance(case):
    draws = np.hstack(
        [Paths(range(CURVES // 10), seed).prior(case.kernel, case.x) for seed in range(10)]
    )
    expected = case.oracle(case.x, case.x)
    assert_allclose(draws @ draws.T / CURVES, expected, atol=WAVE_ERROR * expected.max())


def test_formula_survives_a_round_trip(case):
    kernel = formula.parse(case.formula)
    assert formula.parse(formula.write(kernel)) == kernel
    assert formula.parse(formula.write(case.kernel)).bound(case.dimensions) == case.kernel
