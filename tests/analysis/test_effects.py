"""Shares of variance against functions whose Sobol indices are known in closed form."""

import numpy as np
import pytest

import gpdesk
from gpdesk.analysis.effects import sobol
from gpdesk.analysis.effects.effects import effects
from gpdesk.cancel import Cancelled, cancel_when
from tests.analysis.mixtures import mixture
from tests.benchmarks.coverage import experiments

# Of sin a + 7 sin^2 b + 0.1 c^4 sin a on [-pi, pi]^3 (Ishigami & Homma, 1990).
ISHIGAMI_OWN, ISHIGAMI_TOTAL = [0.3139, 0.4424, 0.0], [0.5576, 0.4424, 0.2437]


def ishigami(x):
    return np.sin(x[:, 0]) * (1 + 0.1 * x[:, 2] ** 4) + 7 * np.sin(x[:, 1]) ** 2


def design(rows, inputs):
    """Each input takes the same even steps across (-1, 1), in its own order."""
    rng = np.random.default_rng(1)
    return np.array([(2 * rng.permutation(rows) + 1) / rows - 1 for _ in range(inputs)]).T


def noise(rows, size):
    return np.random.default_rng(2).normal(0, size, rows)


def each(result, field):
    return [getattr(effect, field) for effect in result.inputs]


def idle_by_check(fit):
    return [f.sentence for f in fit.check().findings if f.kind == "no effect"]


def test_the_estimator_finds_ishigamis_indices():
    found = sobol.shares(lambda x: ishigami(x)[:, None], np.pi * design(2000, 3), [(0, 2)], 1021)
    assert found.own[:, 0] == pytest.approx(ISHIGAMI_OWN, abs=0.02)
    assert found.total[:, 0] == pytest.approx(ISHIGAMI_TOTAL, abs=0.02)
    assert found.joint[0, 0] == pytest.approx(0.2437, abs=0.02)
    assert found.variance[0] == pytest.approx(13.845, rel=0.03)


def test_a_fit_to_ishigamis_function_finds_its_shares_and_its_one_interaction():
    x = np.pi * design(400, 3)
    result = gpdesk.fit(x, ishigami(x), kernel="matern52").effects(names="abc")
    assert each(result, "share") == pytest.approx(ISHIGAMI_OWN, abs=0.03)
    assert each(result, "total") == pytest.approx(ISHIGAMI_TOTAL, abs=0.03)
    assert each(result, "verdict") == ["matters"] * 3
    (interaction,) = result.interactions
    assert (interaction.pair, interaction.name, result.remark) == ((0, 2), "a with c", "")
    assert interaction.share == pytest.approx(0.2437, abs=0.03)


def test_a_sum_has_shares_by_its_squared_slopes_and_no_interaction():
    x, truth = design(40, 3), [0.8, 0.2, 0.0]
    fit = gpdesk.fit(x, x @ [2, 1, 0] + noise(40, 0.1))
    result = fit.effects()
    assert each(result, "share") == pytest.approx(truth, abs=0.03)
    assert all(e.low - 1e-3 <= t <= e.high for e, t in zip(result.inputs, truth, strict=True))
    assert each(result, "verdict") == ["matters", "matters", "none"]
    assert result.interactions == ()
    assert result == fit.effects()
    narrow = fit.effects(level=0.5).inputs[0]
    assert result.inputs[0].low < narrow.low < narrow.high < result.inputs[0].high


def test_a_product_is_all_interaction():
    x = design(40, 2)
    result = gpdesk.fit(x, x[:, 0] * x[:, 1] + noise(40, 0.02)).effects()
    assert each(result, "share") == pytest.approx([0, 0], abs=0.03)
    assert each(result, "total") == pytest.approx([1, 1], abs=0.03)
    assert result.interactions[0].share == pytest.approx(1, abs=0.05)


def test_an_idle_input_is_named_as_check_names_it():
    x = np.array([(a, b) for a in range(5) for b in range(3)], float)
    fit = gpdesk.fit(x, np.sin(x[:, 0]))
    assert fit.effects(names=["a", "b"]).inputs[1].sentence == "b has no detectable effect."
    assert idle_by_check(fit) == each(fit.effects(), "sentence")[1:]


@pytest.mark.parametrize("training", ["averaged", "ml"])
@pytest.mark.parametrize("power", [1, 2])
def test_inputs_that_vary_together_are_neither_credited_nor_dismissed(training, power):
    x = design(40, 3) + 2
    x[:, 1] = x[:, 0] ** power + 0.003 * x[:, 1]
    fit = gpdesk.fit(x, x[:, 0] + x[:, 2] + noise(40, 0.1), training=training)
    result = fit.effects(names="abc")
    assert each(result, "verdict") == ["unclear", "unclear", "matters"]
    assert result.inputs[1].sentence == "The data cannot tell whether b matters."
    assert result.remark.startswith("a and b vary together")
    assert idle_by_check(fit) == []


def test_categories_and_log_scales_are_shared_out_as_they_are_modelled():
    u, level = design(60, 2), np.arange(60) % 3
    log_y = 2 * u[:, 0] + np.array([0.0, 1, -1])[level] + noise(60, 0.05)  # variances 4/3 and 2/3
    x = np.column_stack([100 ** u[:, 0], level, u[:, 1] > 0])
    fit = gpdesk.fit(x, np.exp(log_y), transform="log", log_inputs=[1], categories=[2, 3])
    result = fit.effects()
    assert each(result, "share") == pytest.approx([2 / 3, 1 / 3, 0], abs=0.03)
    assert each(result, "verdict") == ["matters", "matters", "none"]


def test_an_input_counts_over_the_values_that_it_took_and_not_over_its_range():
    x = np.column_stack([np.arange(100) < 10, design(100, 1) > 0]).astype(float)
    result = gpdesk.fit(x, x.sum(axis=1) + noise(100, 0.01)).effects()
    assert each(result, "share") == pytest.approx([0.09 / 0.34, 0.25 / 0.34], abs=0.03)


def test_noise_alone_credits_no_input():
    result = gpdesk.fit(design(60, 3), noise(60, 1)).effects()
    assert each(result, "verdict") == ["unclear"] * 3
    assert "plain average" in result.remark


def test_an_input_that_never_varies_is_not_called_idle():
    x = np.column_stack([design(20, 1), np.full(20, 7)])
    fit = gpdesk.fit(x, np.sin(2 * x[:, 0]))
    assert each(fit.effects(), "verdict") == ["matters", "unclear"]
    assert "never varies" in fit.effects().inputs[1].sentence
    assert idle_by_check(fit) == []


def test_one_input_has_the_whole_share():
    x = design(20, 1)
    (effect,) = gpdesk.fit(x, np.sin(2 * x[:, 0])).effects().inputs
    assert (effect.name, effect.verdict) == ("x", "matters")
    assert [effect.share, effect.total, effect.low] == pytest.approx([1, 1, 1])


def test_a_constant_y_gives_no_input_a_share():
    result = gpdesk.fit(design(12, 2), np.full(12, 0.1)).effects()
    assert (each(result, "total"), result.remark) == ([0, 0], "Every point has the same y.")


@pytest.mark.parametrize("rows", [0, 1, 2, 5])
def test_too_few_rows_give_a_remark_and_no_verdict(rows):
    x = design(5, 2)[: rows or 5]
    fit = gpdesk.fit(x, x[:, 0])
    result = (fit if rows else fit.without_data()).effects()
    assert each(result, "verdict") == ["unclear"] * 2
    assert all(0 <= e.low <= e.total <= e.high <= 1 for e in result.inputs)
    assert result.remark


def test_it_can_be_cancelled_and_refuses_a_level_in_percent():
    fit = gpdesk.fit(design(12, 2), noise(12, 1))
    with cancel_when(lambda: True), pytest.raises(Cancelled):
        fit.effects()
    with pytest.raises(ValueError, match="level"):
        fit.effects(level=95)


@pytest.mark.parametrize("table", [45, 88])
def test_the_main_input_is_not_dismissed_where_the_best_curve_alone_misses_it(table):
    x, y, totals = experiments(40, 6, table)
    assert totals.max() > 0.75
    assert gpdesk.fit(x, y, kernel="matern52").effects().inputs[totals.argmax()].verdict != "none"


def test_a_mixtures_shares_are_on_the_leaders_scale_and_say_so():
    x = np.exp(design(40, 2))
    y = x[:, 0] ** 2 * x[:, 1] * np.exp(noise(40, 0.01))
    logs, plain = {"transform": "log", "log_inputs": [1, 2]}, {}
    result = effects(mixture(x, y, logs, plain, weights=[1, 3]), "ab")
    assert each(result, "share") == pytest.approx([0.8, 0.2], abs=0.04)
    assert all(sentence.endswith(" as percentages).") for sentence in each(result, "sentence"))
    result = effects(mixture(x, y, plain, logs, weights=[1, 3]), "ab")
    assert [interaction.name for interaction in result.interactions] == ["a with b"]
    assert "scale" not in result.inputs[0].sentence


def test_an_input_counts_if_any_model_uses_it_and_is_idle_if_the_search_dropped_it():
    x = design(60, 3)
    models = {"kernel": "rbf(inputs=1)"}, {"kernel": "rbf(inputs=[1, 2])"}
    result = effects(mixture(x, x @ [2, 1, 0] + noise(60, 0.1), *models, weights=[1, 99]))
    assert each(result, "share") == pytest.approx([0.8, 0.2, 0], abs=0.03)
    assert each(result, "verdict") == ["matters", "matters", "none"]


@pytest.mark.parametrize(
    ("term", "total", "words"), [("offset", 0.5, "accounts for"), ("batch", 0, "batches apart")]
)
def test_an_offset_is_an_effect_of_its_input_and_a_batch_is_not(term, total, words):
    x = np.column_stack([design(60, 1), np.arange(60) % 3])
    y = 2**0.5 * x[:, 0] + x[:, 1] + noise(60, 0.05)  # Both variances are 2/3.
    fit = gpdesk.fit(x, y, kernel=f"rbf(inputs=1) + {term}(inputs=2)", categories=[2])
    first, second = fit.effects().inputs
    assert (first.total, second.total) == pytest.approx((1 - total, total), abs=0.03)
    assert words in second.sentence


def test_growth_that_every_subject_shows_matters_however_far_they_lie_apart():
    rng, time, rat = np.random.default_rng(0), np.tile(np.arange(8.0), 12), np.arange(12).repeat(8)
    y = 200 * (rat % 2) + rng.normal(0, 20, 12)[rat] + time + rng.normal(0, 1, len(rat))
    fit = gpdesk.fit(np.c_[time, rat % 2], y, subject=rat, kernel="matern52")
    assert effects(fit._core).inputs[0].verdict == "matters"


def test_a_small_but_clear_difference_in_few_rows_matters():
    rng, (a, b) = np.random.default_rng(0), (np.linspace(0, 1, 14), np.arange(14) % 2)
    y = 30 * np.sin(3 * a) + 2 * b + rng.normal(0, 0.3, 14)
    assert effects(gpdesk.fit(np.c_[a, b], y, kernel="rbf")._core).inputs[1].verdict == "matters"
