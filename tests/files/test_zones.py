"""Times with a zone keep their local clock, and are written back as the same instants."""

import io
from dataclasses import replace
from datetime import date, datetime
from zoneinfo import ZoneInfoNotFoundError

import numpy as np
import pandas as pd
import pytest

import gpdesk
from gpdesk.errors import InputError
from gpdesk.files.exports.table_text import iso_dates, write_csv
from gpdesk.files.exports.tables_out import save_table
from gpdesk.files.importing import imported
from gpdesk.files.projects import project
from gpdesk.files.reading import read, read_text
from gpdesk.files.reloading import reloaded
from gpdesk.table import wording, zones
from gpdesk.table.cells import Cells
from gpdesk.table.measurements import Roles
from gpdesk.table.source import ReadOptions

AUTUMN = pd.date_range("2021-10-29", periods=200, freq="30min", tz="Europe/Oslo")
PLAIN = {"kernel": "rbf(length=0.2, amplitude=1)", "noise": 0.1}


def text_of(times):
    return "time,y\n" + "".join(f"{t.isoformat()},{i % 7}\n" for i, t in enumerate(times))


def column_of(times):
    return read_text(text_of(times)).table.columns[0]


def clock_of(times):
    return [(t.replace(tzinfo=None) - datetime(1970, 1, 1)).total_seconds() for t in times]


def written_at(column, *clock):
    return iso_dates(replace(column, cells=Cells.of([wording.read_date(t) for t in clock])))


def scene_of(path, times):
    path.write_text(text_of(times))
    return imported(read(path).table, Roles(), path, ReadOptions())


@pytest.mark.parametrize(
    "times",
    [
        AUTUMN,
        AUTUMN[::-1],
        AUTUMN.repeat(2),
        AUTUMN[np.random.default_rng(0).permutation(200)[:150]],
        AUTUMN[102:],
        pd.date_range("2021-03-01", periods=9000, freq="h", tz="America/St_Johns"),
        pd.date_range("2021-01-01", periods=30, freq="MS", tz="Australia/Sydney"),
        pd.date_range("2021-04-02", periods=200, freq="30min", tz="Australia/Lord_Howe"),
        pd.date_range("2021-01-01", periods=5, freq="D", tz="Asia/Kolkata"),
    ],
    ids=[
        "autumn",
        "backwards",
        "twice",
        "shuffled",
        "late",
        "long",
        "monthly",
        "unlisted",
        "fixed",
    ],
)
def test_a_file_keeps_its_clock_and_is_written_back_as_it_was(times, tmp_path):
    table = scene_of(tmp_path / "log.csv", times).table
    assert table.columns[0].values.tolist() == clock_of(times)
    write_csv(table, stream := io.StringIO())
    assert stream.getvalue() == text_of(times)


def test_a_workbook_is_read_back_as_the_same_instants(tmp_path):
    save_table(tmp_path / "log.xlsx", read_text(text_of(AUTUMN)).table)
    again = read(tmp_path / "log.xlsx").table.columns[0]
    assert iso_dates(again) == [t.isoformat() for t in AUTUMN]


def test_times_from_several_zones_are_put_in_utc():
    rows = "t,y\n2021-03-14T10:00+01:00,1\n2021-03-14T10:00-05:00,2\n2021-03-14T16:00Z,3\n"
    hours = [text[11:] for text in iso_dates(read_text(rows).table.columns[0])]
    assert hours == ["09:00:00Z", "15:00:00Z", "16:00:00Z"]


def test_future_offsets_follow_the_rules_only_if_the_file_shows_a_change():
    assert written_at(column_of(AUTUMN), "2040-07-01") == ["2040-07-01T00:00:00+02:00"]
    assert written_at(column_of(AUTUMN[-9:]), "2040-07-01") == ["2040-07-01T00:00:00+01:00"]


def test_without_a_database_of_zones_the_last_offset_holds(monkeypatch):
    def absent(name):
        raise ZoneInfoNotFoundError(name)

    known = column_of(AUTUMN)
    monkeypatch.setattr(zones, "ZoneInfo", absent)
    for column in known, column_of(AUTUMN):
        assert iso_dates(column) == [t.isoformat() for t in AUTUMN]
        assert written_at(column, "2022-07-01") == ["2022-07-01T00:00:00+01:00"]


def test_a_typed_time_with_an_offset_moves_to_the_columns_clock():
    column = column_of(AUTUMN)
    noon = wording.read_position("2022-07-01 12:00", column)
    assert wording.read_position("2022-07-01 10:00Z", column) == noon


def test_reload_learns_of_a_change_of_the_clocks(tmp_path):
    scene = scene_of(path := tmp_path / "log.csv", AUTUMN[:50])
    project.save(tmp_path / "log.gpdesk", project.Project(scene))
    path.write_text(text_of(AUTUMN))
    result = reloaded(project.load(tmp_path / "log.gpdesk").scene, read(path))
    assert result.sentence == "150 new rows from log.csv."
    assert iso_dates(result.scene.table.columns[0]) == [t.isoformat() for t in AUTUMN]


def test_a_project_that_holds_utc_reloads_in_utc(tmp_path):
    scene = scene_of(path := tmp_path / "log.csv", AUTUMN[:150].tz_convert(None))
    path.write_text(text_of(AUTUMN))
    result = reloaded(scene, read(path))
    assert result.sentence == "50 new rows from log.csv."
    assert result.scene.table.columns[0].values.tolist() == [t.timestamp() for t in AUTUMN]


@pytest.mark.parametrize("zone", ["?", "[1]", '[[], [], "", []]', '[[0], [], "../x", []]'])
def test_a_project_with_a_damaged_zone_is_refused(zone, tmp_path):
    scene = scene_of(tmp_path / "log.csv", AUTUMN)
    table = scene.table.with_column(0, replace(scene.table.columns[0], zone=zone))
    scene = scene.with_response(measurements=replace(scene.measurements, table=table))
    project.save(tmp_path / "log.gpdesk", project.Project(scene))
    with pytest.raises(InputError, match="damaged"):
        project.load(tmp_path / "log.gpdesk")


@pytest.mark.parametrize(
    "given",
    [
        AUTUMN,
        pd.Series(AUTUMN),
        pd.DataFrame({"time": AUTUMN}),
        list(AUTUMN.to_pydatetime()),
        [datetime.fromisoformat(t.isoformat()) for t in AUTUMN],
    ],
    ids=["index", "series", "frame", "objects", "offsets"],
)
def test_python_keeps_the_local_clock(given):
    fit = gpdesk.fit(given, np.sin(AUTUMN.hour.to_numpy() / 4), **PLAIN)
    np.testing.assert_allclose(fit.data.x[:, 0] * 86_400, clock_of(AUTUMN), rtol=0, atol=1e-5)
    times = AUTUMN[::37]
    expected, tokyo = fit.predict(times.tz_localize(None)).mean, times.tz_convert("Asia/Tokyo")
    for same in times, tokyo, list(tokyo), [t.isoformat() for t in tokyo]:
        np.testing.assert_array_equal(fit.predict(same).mean, expected)
    assert fit.predict(tokyo[1]).mean == pytest.approx(expected[1])
    ends = pd.Timestamp("2022-07-01 10:00Z"), pd.Timestamp("2022-07-01 11:00Z")
    ((run,),) = fit.suggest(bounds=ends)
    assert ends[0] <= run <= ends[1]
    assert run.utcoffset().total_seconds() == 7200


def test_periods_and_dates_stand_for_their_starts():
    months, y = pd.period_range("2020-01", periods=9, freq="M"), np.arange(9.0)
    expected = gpdesk.fit(months.to_timestamp(), y, **PLAIN)
    for given in months, pd.Series(months), [date(2020, m, 1) for m in range(1, 10)]:
        fit = gpdesk.fit(given, y, **PLAIN)
        np.testing.assert_array_equal(fit.data.x, expected.data.x)
        assert fit.predict(months[3]).mean == expected.predict(["2020-04"]).mean
