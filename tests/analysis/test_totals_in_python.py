"""Totals through `gpdesk.Fit`."""

import numpy as np
import pytest

import gpdesk


def test_the_total_of_independent_readings_has_the_textbook_interval():
    days = np.arange("2024-01-01", "2024-03-01", dtype="M8[D]")
    fit = gpdesk.fit(days, np.full(60, 5.0), kernel="rbf(length=9, amplitude=0.001)", noise=1.0)
    found = fit.totals(days[-1] + np.arange(1, 21).astype("m8[D]"), np.repeat([0, 1], 10))
    assert found.value == pytest.approx([50, 50, 100], abs=0.01)
    # Each reading has its own noise, and all share the error of the mean of 60 rows.
    assert found.high[-1] - 100 == pytest.approx(1.96 * (20 + 20**2 / 60) ** 0.5, rel=0.1)
