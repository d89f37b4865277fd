"""The finding that a category which is not an input matters."""

import numpy as np
import pytest

from gpdesk.analysis.checks.categories import Category, category_finding
from gpdesk.analysis.checks.scores import quantile_residuals
from gpdesk.gp.data import Data
from gpdesk.gp.fit import Fit
from gpdesk.gp.options import ModelOptions

ROWS = 90
X = np.linspace(0, 10, ROWS)
LABELS = tuple(f"level {i}" for i in range(ROWS))


def finding(y, *columns, kernel="rbf(length=1.5)", noise=0.2):
    model = ModelOptions(kernel).model().with_noise(noise).bound(1).held()
    fit = Fit.of(model, Data(X[:, None], y))
    unused = [Category(i, f"c{i}", LABELS, codes * 1.0) for i, codes in enumerate(columns)]
    alone = fit.left_out()
    return category_finding(fit, alone, quantile_residuals(alone, y), unused)


def wave(rng):
    return np.sin(X) + 0.2 * rng.standard_normal(ROWS)


def test_the_column_that_matters_is_found_among_many_with_its_extreme_levels():
    rng = np.random.default_rng(0)
    columns = rng.integers(0, 3, (20, ROWS))
    found = finding(wave(rng) + np.array([0, 0.3, -0.3])[columns[7]], *columns)
    assert (found.new_input, found.remedy, found.alarm) == (7, "Add “c7” as an input", False)
    assert found.sentence.index("level 1") < found.sentence.index("level 2")


def test_many_idle_columns_rarely_raise_a_false_alarm():
    rng = np.random.default_rng(1)
    found = [finding(wave(rng), *rng.integers(0, 4, (30, ROWS))) for _ in range(100)]
    assert sum(map(bool, found)) <= 2


def test_labels_that_alternate_along_a_rough_curve_rarely_raise_a_false_alarm():
    rng, turns = np.random.default_rng(2), np.arange(ROWS) % 2
    walks = 0.1 * rng.standard_normal((200, ROWS)).cumsum(axis=1)
    assert (
        sum(bool(finding(y, turns, kernel="matern12(length=20)", noise=0.01)) for y in walks) <= 2
    )


@pytest.mark.parametrize("fault", ["an ID", "mostly empty", "one outlier"])
def test_a_column_is_not_offered_if_it_is(fault):
    rng = np.random.default_rng(3)
    y, codes = wave(rng), rng.integers(0, 2, ROWS).astype(float)
    if fault == "one outlier":
        y[40], codes = 30, np.arange(ROWS) == 40
    else:
        y += codes
        codes = np.arange(ROWS) if fault == "an ID" else np.where(X < 4, codes, np.nan)
    assert finding(y, codes) is None
