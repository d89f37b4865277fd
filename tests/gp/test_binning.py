"""A very long series is fitted in bins, but only where that loses nothing."""

from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose

import gpdesk
from gpdesk.analysis.checks.check import check
from gpdesk.gp import parallel
from gpdesk.gp.data import Data
from gpdesk.gp.fit import Fit
from gpdesk.gp.model import EVERY_CHOICE

ROWS = 850_000
X = np.linspace(0, 100, ROWS)
NOISE = np.random.default_rng(0).normal(0, 0.2, ROWS)


def binned(y, x=X):
    return Data(x[:, None], y).binned


def test_bins_give_the_exact_answer_and_every_row_is_still_checked():
    y = np.sin(X) + NOISE
    y[123_456] += 3
    exact = gpdesk.fit(X, y, kernel="rbf(length=2, amplitude=1)", noise=0.2)
    model = exact.model.with_likelihood(noise=replace(exact.model.noise, status="guess"))
    quick = Fit.of(replace(model, automatic=EVERY_CHOICE, training="ml"), exact.data)
    assert exact.exact
    assert not quick.exact
    assert len(quick.data.sites) < ROWS / 7
    own, true = (fit.predict(np.linspace(0, 100, 50)) for fit in (quick, exact))
    assert np.abs((own.mean - true.mean) / true.sd).max() < 0.01
    assert_allclose(own.sd, true.sd, rtol=1e-3)
    found = check(quick)
    assert found.scores.count == ROWS
    assert "together with" not in found.summary[0]
    assert [f.rows.tolist() for f in found.findings if f.kind == "outliers"] == [[123_456]]


@pytest.mark.parametrize(
    "y",
    [
        np.sin(X),
        np.sin(X) + NOISE.cumsum() / 4 + NOISE[::-1],
        np.sin(X) + 0.1 * np.sin(np.arange(ROWS)) + NOISE,
        np.sin(X) + 0.1 * (np.arange(ROWS) % 2) + NOISE,
    ],
    ids=["no noise", "walk", "quick cycle", "alternating"],
)
def test_a_function_that_changes_between_neighbours_gets_no_bins(y):
    assert binned(y).bins is None


def test_a_short_burst_keeps_its_own_rows():
    burst = np.abs(X - 50) < 0.5
    sites = binned(np.sin(X) + burst * np.sin(2000 * X) + NOISE).sites
    assert len(sites) < ROWS / 6
    assert np.mean(sites.counts[sites.of_row[burst]] == 1) > 0.9


def test_no_bin_crosses_a_gap_or_parts_equal_x_in_any_order_of_rows():
    x = X + 5 * (X // 10)
    x[1::50] = x[:-1:50]
    order = np.random.default_rng(1).permutation(ROWS)
    data = binned((np.sin(X) + NOISE)[order], x[order])
    placed = data.sites.x[data.sites.of_row, 0]
    assert np.abs(placed - data.x[:, 0]).max() < 8 * X[1]
    assert (np.diff(data.sites.x[:, 0]) > 0).all()
    bins = data.bins[order.argsort()]
    assert (bins[1::50] == bins[:-1:50]).all()


def test_blocks_of_rows_give_the_check_of_all_rows_at_once(monkeypatch):
    x, y = X[::1000].round(), (np.sin(X / 5) + NOISE)[::1000]
    whole = check(gpdesk.fit(x, y, kernel="rbf"))
    monkeypatch.setattr(parallel, "_BLOCK", 37)
    cut = check(gpdesk.fit(x, y, kernel="rbf"))
    assert cut.summary == whole.summary
    assert_allclose(cut.residuals, whole.residuals, atol=1e-5)
