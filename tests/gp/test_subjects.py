"""Subjects, groups and differences, against textbook formulas on the whole covariance."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.stats import multivariate_normal

import gpdesk
from gpdesk.errors import InputError
from gpdesk.gp.kernels import formula
from gpdesk.gp.solvers.base import Observations
from gpdesk.gp.solvers.blocks import layout
from gpdesk.gp.solvers.blocks.solver import Blocks, ThinnedBlocks
from gpdesk.gp.solvers.dense import Dense

CURVE, OWN = "matern52(length=~0.4, inputs=1)", "offset(inputs=2)"
GROUPS = f"{CURVE} + {OWN} + rbf(length=~0.3, amplitude=~0.5, inputs=1) * {OWN}"
SUBJECTS = "subject(amplitude=~0.3) + matern32(length=~0.2, amplitude=~0.2, inputs=1) * subject"


def study(groups, each, times, *, even=True, crossed=False, seed=0):
    """The columns time, group and subject, with `each` subjects in a group."""
    rng = np.random.default_rng(seed)
    group, number, time = np.indices((groups, each, times)).reshape(3, -1).astype(float)
    time = (time + (0 if even else rng.uniform(-0.4, 0.4, len(time)))) / times
    return time, group, number if crossed else number + each * group


def observations(time, group, subject, *, ragged):
    rng = np.random.default_rng(1)
    kept = np.flatnonzero(rng.random(len(time)) < (0.8 if ragged else 1))
    variance = rng.uniform(0.5, 2, len(kept)) if ragged else np.ones(len(kept))
    columns = np.column_stack([rng.standard_normal(len(kept)), np.ones(len(kept))])
    subjects = None if subject is None else subject[kept]
    return Observations(np.column_stack([time, group])[kept], columns, variance, subjects)


@pytest.mark.parametrize("ragged", [False, True])
@pytest.mark.parametrize(
    ("kernel", "design"),
    [
        (f"{GROUPS} + {SUBJECTS}", study(2, 12, 6)),
        (f"{GROUPS} + {SUBJECTS}", study(30, 2, 7)),
        (f"{GROUPS} + {SUBJECTS}", study(2, 4, 6, even=False, crossed=True)),
        (GROUPS, (*study(5, 1, 12)[:2], None)),
        (f"{CURVE} * {OWN}", (*study(3, 1, 12, even=False)[:2], None)),
    ],
    ids=["subjects", "many groups", "crossover", "groups alone", "nothing shared"],
)
def test_the_block_solver_agrees_with_the_dense_one(kernel, design, ragged):
    levels = 0, int(design[1].max()) + 2
    problem = formula.parse(kernel).bound(2, levels), observations(*design, ragged=ragged), 0.01
    ours, dense = Blocks(*problem), Dense(*problem)
    a = np.array([[0.13, 0], [0.5, 1], [1.2, 1], [0.3, levels[1] - 1]])
    b, mix = a[[1, 2, 0, 0]], np.array([[1, 0], [-0.2, 0.1]])

    def answers(solver):
        gradient = solver.gradient(mix, 0.02 * problem[1].variance)
        yield from (solver.log_determinant, solver.gram, solver.solved(), solver.inverse_diagonal())
        yield from (gradient.vector, gradient.information, solver.explained(a, b))
        yield from vars(solver.predict(a)).values()
        yield from vars(solver.predict(a, 0)).values()
        yield solver.smooth(problem[1].x, a)

    for found, expected in zip(answers(ours), answers(dense), strict=True):
        assert_allclose(found, expected, rtol=1e-5, atol=1e-6)


def test_thinned_knots_are_few_and_lose_little_of_the_curve():
    time, group, subject = study(2, 20, 15, even=False)
    y = np.sin(5 * time) + group + np.random.default_rng(0).normal(0, 0.1, len(time))
    rows = Observations(np.column_stack([time, group]), y[:, None], np.ones(len(y)), subject)
    problem = formula.parse(f"{GROUPS} + {SUBJECTS}").bound(2, (0, 2)), rows, 0.01
    ours, dense = ThinnedBlocks(*problem), Dense(*problem)
    between = rows.x[::7] + np.array([0.001, 0])
    found, expected = ours.predict(between), dense.predict(between)
    assert len(ours._knots) < len(y) / 4
    assert_allclose(found.means, expected.means, atol=0.005)
    assert_allclose(found.variance, expected.variance, rtol=0.01)
    assert ours.log_determinant == pytest.approx(dense.log_determinant, abs=0.3)


def test_a_long_subject_is_cut_into_stretches_and_keeps_its_offset(monkeypatch):
    monkeypatch.setattr(layout, "LONGEST", 20)
    rows = observations(*study(1, 4, 50), ragged=False)
    problem = formula.parse(f"{CURVE} + subject").bound(2, (0, 1)), rows, 0.01
    ours = ThinnedBlocks(*problem)
    assert max(batch.sites.shape[2] for batch in ours._batches) <= 20
    assert_allclose(ours.gram, Dense(*problem).gram, rtol=1e-3)


def test_the_curve_is_the_average_subjects_and_a_new_measurement_a_new_subjects():
    time, _, subject = study(1, 4, 5)
    y = np.random.default_rng(0).standard_normal(len(time))
    kernel = "rbf(length=0.5, amplitude=1) + subject(amplitude=0.6)"
    fit = gpdesk.fit(time, y, kernel=kernel, noise=0.2, mean="zero", subject=subject)
    new = np.array([0.0, 0.45])
    cross, prior = (np.exp(-2 * np.subtract.outer(new, x) ** 2) for x in (time, new))
    whole = np.exp(-2 * np.subtract.outer(time, time) ** 2) + 0.04 * np.eye(len(y))
    whole += 0.36 * np.equal.outer(subject, subject)
    mean, covariance = (
        cross @ np.linalg.solve(whole, y),
        prior - cross @ np.linalg.solve(whole, cross.T),
    )
    assert fit.log_marginal_likelihood == pytest.approx(multivariate_normal(cov=whole).logpdf(y))
    assert_allclose(fit.predict(new).mean, mean)
    assert_allclose(fit.predict(new).sd ** 2, covariance.diagonal())
    assert_allclose(fit.predict(new).sd_observed ** 2, covariance.diagonal() + 0.36 + 0.04)
    assert_allclose(fit.sample(new, 600).std(axis=0) ** 2, covariance.diagonal(), rtol=0.25)
    difference, way = fit.difference(new[:1], new[1:]), np.array([1, -1])
    assert_allclose(
        [difference.mean[0], difference.sd[0] ** 2], [way @ mean, way @ covariance @ way]
    )


def test_a_difference_under_a_log_has_the_quantiles_of_two_lognormals():
    fit = gpdesk.fit(
        [0, 3], [1, 9], kernel="rbf(length=2, amplitude=1)", noise=0.3, transform="log", mean="zero"
    )
    x = np.array([[3.0], [0.5]])
    logs = np.random.default_rng(0).multivariate_normal(
        fit.predict(x).centre, fit.covariance(x), 200_000
    )
    expected = np.quantile(np.exp(logs) @ [1, -1], [0.025, 0.975])
    assert_allclose(np.ravel(fit.difference(x[0], x[1]).interval()), expected, atol=0.25)
    assert_allclose(fit.difference(x, x).interval(), 0, atol=1e-6)


@pytest.mark.parametrize("crossed", [False, True], ids=["own numbers", "numbered in each group"])
def test_a_difference_between_groups_is_about_as_sure_as_a_t_test_on_the_subjects(crossed):
    time, group, subject = study(2, 8, 6, crossed=crossed)
    rng = np.random.default_rng(3)
    offsets = rng.standard_normal((2, 8))
    y = 3 * time + 2 * group + offsets.repeat(6) + rng.normal(0, 0.1, len(time))
    fit = gpdesk.fit(np.column_stack([time, group]), y, categories=[2], subject=subject)
    low, high = fit.difference([0.5, 1], [0.5, 0]).interval()
    half = 2.145 * np.sqrt(offsets.var(axis=1, ddof=1).sum() / 8)
    assert (high - low) / 2 == pytest.approx(half, rel=0.2)
    assert (high + low) / 2 == pytest.approx(2 + np.diff(offsets.mean(axis=1)), abs=half / 3)


def test_a_subject_needs_a_label_in_every_row():
    with pytest.raises(InputError, match="no subject in row 2"):
        gpdesk.fit([1, 2, 3], [1, 2, 3], subject=["a", None, "b"])
    with pytest.raises(InputError, match="subject has 2 rows"):
        gpdesk.fit([1, 2, 3], [1, 2, 3], subject=["a", "b"])


def test_codes_that_mark_groups_of_subjects_are_a_category():
    time, group, subject = study(3, 3, 5)
    y = time + (group == 1) + np.random.default_rng(0).normal(0, 0.1, len(time))
    assert gpdesk.fit(np.c_[time, group + 1], y, subject=subject).data.levels == (0, 3)
    assert not gpdesk.fit(np.c_[time, 2.5 * group], y, subject=subject).data.levels


def test_a_difference_in_growth_is_not_hidden_by_each_group_s_daily_ups_and_downs():
    rng, share = np.random.default_rng(0), 0
    day, subject = np.tile(np.arange(12.0), 12), np.repeat(np.arange(12), 12)
    group = subject // 4
    for _ in range(5):
        slope = np.array([2.0, 5.0, 2.0])[group] + rng.normal(0, 1, 12)[subject]
        y = 300 + rng.normal(0, 30, 12)[subject] + slope * day + rng.normal(0, 1, 144)
        y += rng.normal(0, 2, (3, 12))[group, day.astype(int)]
        fit = gpdesk.fit(np.column_stack([day, group]), y, categories=[2], subject=subject)
        gain = fit.difference([[11, 1], [11, 0]], [[0, 1], [0, 0]]).median
        raw = y[day == 11].reshape(3, 4).mean(1) - y[day == 0].reshape(3, 4).mean(1)
        share += (gain[0] - gain[1]) / (raw[1] - raw[0]) / 5
    assert 0.75 < share < 1.1  # With three groups, a little shrinkage is right.


@pytest.mark.parametrize("seed", [1, 10])
def test_groups_without_replicates_do_not_take_noise_for_shapes_of_their_own(seed):
    group, time = np.indices((3, 30)).reshape(2, -1)
    y = np.sin(time / 4) + 0.3 * group + np.random.default_rng(seed).normal(0, 0.4, 90)
    fit = gpdesk.fit(np.column_stack([time, group]), y, categories=[2])
    assert fit.parameters["noise"] == pytest.approx(0.4, rel=0.25)


def test_subjects_with_four_visits_do_not_take_the_noise_for_their_own_wander():
    rng, (subject, visit) = np.random.default_rng(3), np.indices((25, 4)).reshape(2, -1)
    y = visit + rng.normal(0, 2, 25)[subject] + rng.normal(0, 1, 100)
    assert gpdesk.fit(visit, y, subject=subject).parameters["noise"] == pytest.approx(1, rel=0.2)
