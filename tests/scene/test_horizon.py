"""A series' forecast: its horizon, its rows where there are drivers, and its totals."""

from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose

import gpdesk
from gpdesk import InputError
from gpdesk.analysis.totals import totals
from gpdesk.files.reading import read_text
from gpdesk.scene.answers.horizon import Horizon
from gpdesk.scene.answers.periods import by_period, periods
from gpdesk.scene.answers.where import asked, horizon_of, places_of, reaching, shortfall
from gpdesk.scene.requests import Where
from gpdesk.scene.scene import Scene
from gpdesk.table.measurements import Measurements, Roles
from gpdesk.table.roles import likely_roles
from gpdesk.table.source import Source
from gpdesk.table.table import Table
from tests.scene.examples import column


def series(x, name="t", **more):
    if dated := x.dtype.kind == "M":
        x = x.astype("M8[s]").astype(float)
    time = column(name, x, kind="date" if dated else "number", **more)
    return Measurements(Table.of(time, column("y", 10 + np.sin(np.arange(len(x))))), Roles())


def opened(measurements):
    return Scene.imported(measurements, Source("a"))


MONTHLY = series(np.arange("2001-01", "2011-10", dtype="M8[M]"))
HOURLY = series(np.arange("2024-01-01", "2024-03-01", dtype="M8[h]"))
DECIMAL = series(np.round(1949 + np.arange(144) / 12, 2))
COUNTED = series(np.arange(1.0, 41))


@pytest.mark.parametrize(
    ("measurements", "text", "count"),
    [
        (MONTHLY, "2 years", 24),
        (HOURLY, "1 week", 168),
        (DECIMAL, "2 years", 24),
        (COUNTED, "10 steps", 10),
        (series(np.arange(1871.0, 1971), "year"), "10 years", 10),
        (series(np.arange("2001-01", "2003-01", dtype="M8[M]")), "6 months", 6),
    ],
)
def test_a_series_opens_on_a_forecast_of_a_round_length(measurements, text, count):
    scene = opened(measurements)
    x = places_of(asked(scene), measurements)
    assert (Horizon.of(measurements).default, len(x)) == (text, count)
    assert horizon_of(scene) == x[-1, 0]
    assert horizon_of(replace(scene, where=Where("ahead", reach="soon"))) == x[-1, 0]
    assert horizon_of(reaching(scene, x[4, 0])) == x[4, 0]


def test_a_spectrum_has_no_forecast_unless_it_is_asked_for():
    spectrum = series(400 + 2.0 * np.arange(50), unit="nm")
    assert (asked(opened(spectrum)).way, horizon_of(opened(spectrum))) == ("grid", None)
    assert places_of(Where("ahead", reach="4 nm"), spectrum)[:, 0].tolist() == [500, 502]


@pytest.mark.parametrize(
    ("measurements", "reach", "count"),
    [
        (MONTHLY, "18 months", 18),
        (MONTHLY, "2012-03-01", 6),
        (MONTHLY, "2012-3", 6),
        (MONTHLY, "2012", 15),
        (MONTHLY, "until 2011", 3),
        (HOURLY, "2024-03-02", 48),
        (HOURLY, "2024-03-01 05:00", 6),
        (HOURLY, "2", 48),
        (DECIMAL, "18 months", 18),
        (DECIMAL, "1.5", 18),
        (DECIMAL, "1962", 24),
        (DECIMAL, "1961-03", 3),
        (COUNTED, "to 47", 7),
        (COUNTED, "47", 47),
    ],
)
def test_a_horizon_is_a_length_or_an_end(measurements, reach, count):
    assert len(places_of(Where("ahead", reach=reach), measurements)) == count


@pytest.mark.parametrize(
    ("reach", "cause"), [("2005-01", "not after"), ("2012-13", "not a date"), ("-1", "above 0")]
)
def test_an_impossible_horizon_is_refused(reach, cause):
    with pytest.raises(InputError, match=cause):
        places_of(Where("ahead", reach=reach), MONTHLY)


def driven(blank, header="day,sales,open,heat"):
    rows = (
        f"2024-01-{d:02},{'' if d in blank else d * d % 11},{d % 2},{d * 7 % 13}"
        for d in range(1, 31)
    )
    return read_text("\n".join([header, *rows])).table


def test_columns_that_go_on_after_the_result_ends_are_its_drivers():
    assert likely_roles(driven({28, 29, 30})) == Roles((0, 2, 3), 1)
    assert likely_roles(driven({30})) == likely_roles(driven({})) == Roles((0,), 1)


def test_a_channel_that_stops_early_is_not_driven_by_one_with_gaps():
    t = np.arange(40.0)
    gappy, stopped = np.where(t // 10 == 1, np.nan, np.sin(t)), np.where(t < 35, np.cos(t), np.nan)
    table = Table.of(column("time", t), column("heat", gappy), column("gas", stopped))
    assert likely_roles(table) == Roles((0,), 1)


def test_with_drivers_a_forecast_and_gaps_take_the_rows_that_lack_y():
    measurements = Measurements(driven({5, 28, 29, 30}), Roles((2, 0, 3), 1))
    rows = measurements.places(slice(None))
    assert_allclose(places_of(Where("ahead"), measurements), rows[27:])
    assert_allclose(places_of(Where("ahead", reach="2 days"), measurements), rows[27:29])
    assert_allclose(places_of(Where("gaps"), measurements), rows[4:5])
    assert horizon_of(opened(measurements)) == rows[-1, 1]
    assert "open and heat end" in shortfall(Where("ahead", reach="4"), measurements, rows[27:])
    assert not shortfall(Where("ahead", reach="3"), measurements, rows[27:])


def test_without_future_drivers_a_file_is_asked_for_and_used():
    measurements = Measurements(driven({}), Roles((0, 2, 3), 1))
    assert horizon_of(opened(measurements)) is None
    with pytest.raises(InputError, match=r"future values of open and heat.*choose a file"):
        places_of(Where("ahead"), measurements)
    file = read_text("heat,day,open\n5,2024-01-30,0\n6,2024-01-31,1").table
    assert places_of(Where("ahead", file=file), measurements)[:, 1:].tolist() == [[1, 6]]


def test_periods_are_those_that_hold_several_steps():
    assert periods(MONTHLY) == periods(DECIMAL) == ["quarter", "year"]
    assert (periods(HOURLY)[:2], periods(COUNTED)) == (["day", "week"], [])


def table_of(measurements, **where):
    data = measurements.data()
    fit = gpdesk.fit(data.x, data.y, kernel="matern12", training="ml")
    found = by_period(Where("ahead", **where), measurements, fit, 0.95)
    return fit, found, [found.row(i) for i in range(len(found.table))]


def test_a_year_that_has_begun_adds_its_measured_rows():
    fit, found, rows = table_of(MONTHLY, reach="18 months", summed="total", period="year")
    assert [(row[0], row[-1]) for row in rows] == [
        ("2011", "9 measured + 3 forecast"),
        ("2012", "12 forecast"),
        ("2013", "3 forecast, of 12 in the year"),
        ("Whole forecast", "18 forecast"),
    ]
    mean = fit.predict(places_of(Where("ahead", reach="18 months"), MONTHLY)).mean
    expected = [MONTHLY.y.values[-9:].sum() + mean[:3].sum(), mean[3:15].sum(), mean[15:].sum()]
    assert_allclose(found.table.columns[1].values, [*expected, mean.sum()])
    averages = table_of(MONTHLY, reach="18 months", summed="average", period="year")[1]
    for total, average in zip(found.table.columns[1:4], averages.table.columns[1:4], strict=True):
        assert_allclose(total.values, average.values * [12, 12, 3, 18])


def test_plain_numbers_are_summed_by_steps_and_decimal_years_by_the_calendar():
    rows = table_of(COUNTED, summed="total", period="4")[2]
    assert [row[0] for row in rows[:3]] == ["41 to 44", "45 to 48", "49 to 50"]
    rows = table_of(DECIMAL, reach="6 months", summed="total")[2]
    assert [row[0] for row in rows] == ["1961 Q1", "1961 Q2", "Whole forecast"]


@pytest.mark.parametrize(("transform", "ahead"), [("none", 24), ("log", 24), ("none", 3000)])
def test_a_total_holds_its_share_of_simulated_futures(transform, ahead):
    """The futures are drawn exactly, step by step, from the process that the fit is told of."""
    rng, keep, noise = np.random.default_rng(0), np.exp(-1 / 30), 0.2
    undo = np.exp if transform == "log" else np.asarray
    x, z = np.arange(40.0), rng.normal(0, 0.3, 40)
    kernel = "matern12(length=30, amplitude=0.5)"
    fit = gpdesk.fit(x, undo(z), kernel=kernel, noise=noise, mean="zero", transform=transform)
    covariance = 0.25 * keep ** np.abs(x[:, None] - x)
    gain = np.linalg.solve(covariance + noise**2 * np.eye(40), covariance[-1])
    level = rng.normal(gain @ z, np.sqrt(0.25 - gain @ covariance[-1]), 4000)
    sums = np.zeros((2, len(level)))
    for step in range(ahead):
        level = keep * level + rng.normal(0, 0.5 * np.sqrt(1 - keep**2), len(level))
        sums[int(step >= 6)] += undo(level + rng.normal(0, noise, len(level)))
    sums = np.vstack([sums, sums.sum(axis=0)])
    places, later = 40.0 + np.arange(ahead), np.arange(ahead) >= 6
    found = totals(fit, places, later)
    assert_allclose((sums < found.low[:, None]).mean(axis=1), 0.025, atol=0.013)
    assert_allclose((sums > found.high[:, None]).mean(axis=1), 0.025, atol=0.013)
    if ahead < 100:
        assert totals(fit, places, later).low.tolist() == found.low.tolist()
