import numpy as np
import pytest
from numpy.testing import assert_allclose

from gpdesk import InputError
from gpdesk.scene.answers.where import places_of
from gpdesk.scene.requests import Where
from gpdesk.table.measurements import Measurements, Roles
from gpdesk.table.table import Table
from tests.scene.examples import column

START = 1.8e9  # seconds: in January 2027


def log(missing=(), blank=()):
    """A reading every 20 seconds."""
    ticks = np.setdiff1d(np.arange(300), missing)
    y = np.where(np.isin(ticks, blank), np.nan, 1.0)
    return Measurements(
        Table.of(column("t", START + 20 * ticks, kind="date"), column("y", y)), Roles()
    )


def ticks(where, measurements):
    return (measurements.x.cells_at(places_of(where, measurements)[:, 0]) - START) / 20


def test_gaps_are_filled_at_the_times_that_are_missing():
    measurements = log(missing=range(100, 140), blank=[7, 250, 251])
    assert ticks(Where("gaps"), measurements).tolist() == [7, *range(100, 140), 250, 251]


def test_a_longer_step_fills_only_the_longer_gaps():
    measurements = log(missing=range(101, 130), blank=[7])
    assert ticks(Where("gaps", step="200 s"), measurements).tolist() == [110, 120]


def test_a_forecast_goes_on_in_the_steps_of_the_data():
    assert ticks(Where("ahead", reach="2 days"), log()).tolist() == list(range(300, 300 + 8640))
    hourly = ticks(Where("ahead", reach="2 days", step="1 hour"), log())
    assert_allclose(hourly, 299 + 180 * np.arange(1, 49))


@pytest.mark.parametrize(
    ("where", "cause"),
    [
        (Where("gaps"), "no gap"),
        (Where("ahead", step="0"), "above 0"),
        (Where("ahead", reach="90 years", step="1 s"), "more than 10,000,000"),
    ],
)
def test_what_cannot_be_predicted_is_refused_with_its_cause(where, cause):
    with pytest.raises(InputError, match=cause):
        places_of(where, log())


def dated(days):
    seconds = np.array(days, "M8[D]").astype("M8[s]").astype(float)
    return Measurements(Table.of(column("t", seconds, kind="date"), column("y", seconds)), Roles())


MONTHS = np.arange("2001-01", "2003-01", dtype="M8[M]")
LAST_DAYS = (MONTHS + np.timedelta64(1, "M")).astype("M8[D]") - np.timedelta64(1, "D")
WEEK = np.arange("2024-02-20", "2024-02-28", dtype="M8[D]")


@pytest.mark.parametrize(
    ("days", "where", "expected"),
    [
        (MONTHS, Where("ahead", reach="3 months"), "2003-01-01 2003-02-01 2003-03-01"),
        (MONTHS, Where("ahead", reach="1 year", step="6 months"), "2003-06-01 2003-12-01"),
        (MONTHS, Where("ahead", reach="2 weeks", step="1 week"), "2002-12-08 2002-12-15"),
        (LAST_DAYS, Where("ahead", reach="2 months"), "2003-01-31 2003-02-28"),
        (np.delete(MONTHS, [1, 2]), Where("gaps"), "2001-02-01 2001-03-01"),
        (["2017", "2018", "2019"], Where("ahead", reach="2 years"), "2020-01-01 2021-01-01"),
        (WEEK, Where("ahead", reach="3 days"), "2024-02-28 2024-02-29 2024-03-01"),
        (WEEK, Where("ahead"), "2024-02-28"),
    ],
)
def test_days_months_and_years_follow_the_calendar(days, where, expected):
    found = places_of(where, dated(days))[:, 0]
    assert found.tolist() == np.array(expected.split(), "M8[D]").astype(float).tolist()
