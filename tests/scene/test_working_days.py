"""A daily series that lacks some days of the week is continued and filled without them."""

import numpy as np
import pytest

from gpdesk.errors import InputError
from gpdesk.scene.answers.steps import Steps

DAYS = np.arange("2024-01-01", "2024-03-01", dtype="M8[D]")  # up to a Thursday
WEEKDAYS = DAYS[np.is_busday(DAYS)]


def steps_of(days):
    return Steps.of(days.astype(float), None, dates=True)


def named(x):
    return x.astype("M8[D]").astype(str).tolist()


def test_a_forecast_skips_the_weekend():
    steps = steps_of(WEEKDAYS)
    assert named(steps.ahead(np.arange(1.0, 4))) == ["2024-03-01", "2024-03-04", "2024-03-05"]
    assert steps.count_in(14) == 10
    assert [steps.count_to(DAYS[-1].astype(float) + n) for n in range(1, 7)] == [1, 1, 1, 2, 3, 4]


def test_a_missing_friday_is_a_gap_and_a_weekend_is_not():
    assert named(steps_of(np.delete(WEEKDAYS, 4)).in_gaps()) == ["2024-01-05"]
    with pytest.raises(InputError, match="no gap"):
        steps_of(WEEKDAYS).in_gaps()


def test_one_missing_weekend_is_a_gap():
    assert named(steps_of(np.delete(DAYS, [5, 6])).in_gaps()) == ["2024-01-06", "2024-01-07"]


def test_a_daily_reading_keeps_its_time_of_day():
    steps = Steps.of(WEEKDAYS.astype(float) + 0.75, None, dates=True)
    assert steps.ahead(np.array([2.0]))[0] == np.datetime64("2024-03-04").astype(float) + 0.75
