"""The command's forecasts, and `--like`."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from gpdesk import cli
from gpdesk.files.projects import project

PLAIN = "--kernel", "rbf(length=90, amplitude=1)", "--noise", "0.1"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    k = np.arange(40)
    y = np.sin(k / 3) + np.random.default_rng(0).normal(0, 0.05, 40)
    months = pd.DataFrame({"month": pd.date_range("2020-01", periods=40, freq="MS"), "y": y})
    months[:36].to_csv("old.csv", index=False)
    months[["y", "month"]].to_csv("new.csv", index=False)
    months.assign(heat=k % 5, y=np.where(k < 37, y, np.nan)).to_csv("driven.csv", index=False)
    hours = pd.date_range("2021-03-26", periods=40, freq="h", tz="Europe/Oslo") + pd.Timedelta("1D")
    pd.DataFrame({"time": hours, "y": y}).to_csv("hours.csv", index=False)


@pytest.fixture
def fit(capsys):
    def run(*arguments, status=0):
        assert cli.run(["fit", *arguments]) == status
        return capsys.readouterr()

    return run


def places(printed):
    return [line.split(",")[0] for line in printed.out.splitlines()[1:]]


@pytest.mark.parametrize("length", ["3 months", "3 steps", "2023-03-01"])
def test_ahead_takes_a_length_or_an_end(fit, length):
    expected = ["2023-01-01", "2023-02-01", "2023-03-01"]
    assert places(fit("old.csv", *PLAIN, "--ahead", length)) == expected
    assert json.loads(fit("old.csv", *PLAIN, "--ahead", length, "--json").out)["x"] == expected


def test_totals_sum_the_forecast_by_period(fit):
    asked = "old.csv", *PLAIN, "--ahead", "6 months", "--totals", "quarter"
    assert places(fit(*asked)) == ["2023 Q1", "2023 Q2", "Whole forecast"]
    result = json.loads(fit(*asked, "--json").out)
    first = result["totals"][0]
    assert first["low"] < first["total"] < first["high"]
    assert first["total"] == pytest.approx(sum(result["mean"][:3]), abs=0.1)


def test_a_log_is_cleaned_and_its_spikes_are_listed(fit):
    log = pd.read_csv("new.csv")
    log.loc[20, "y"] += 5
    log.drop(10).to_csv("log.csv", index=False)
    assert not fit("log.csv", "--clean", "clean.csv", "--events", "events.csv").out
    assert pd.read_csv("clean.csv")["y: flag"][[9, 10, 20]].tolist() == [
        "measured",
        "filled",
        "spike",
    ]
    assert pd.read_csv("events.csv")["month"].tolist() == ["2021-09-01"]


def test_the_change_of_the_clocks_adds_no_hour_and_loses_none(fit):
    fit("hours.csv", *PLAIN, "--clean", "clean.csv")
    assert len(pd.read_csv("clean.csv")) == 40
    times = pd.to_datetime(places(fit("hours.csv", *PLAIN, "--ahead", "13 months")), utc=True)
    assert set(times[1:] - times[:-1]) == {pd.Timedelta("1h")}


def test_a_stored_request_counts_only_under_like(fit):
    fit("old.csv", *PLAIN, "--ahead", "2 months", "--out", "work.gpdesk")
    assert len(places(fit("work.gpdesk"))) == 200
    assert places(fit("new.csv", "--like", "work.gpdesk")) == ["2023-05-01", "2023-06-01"]
    assert len(places(fit("new.csv", "--like", "work.gpdesk", "--grid", "3"))) == 3
    fit("new.csv", "--like", "work.gpdesk", "--noise", "0.3", "--out", "new.gpdesk")
    scene = project.load(Path("new.gpdesk")).scene
    assert (len(scene.table), scene.model.noise.number) == (40, 0.3)
    assert (
        "overwrite" in fit("new.csv", "--like", "work.gpdesk", "--out", "work.gpdesk", status=2).err
    )
    assert "“month”" in fit("hours.csv", "--like", "work.gpdesk", status=2).err


def test_later_rows_with_drivers_are_forecast_by_default(fit):
    printed = fit("driven.csv", *PLAIN, "--x", "month", "--x", "heat", "--y", "y")
    assert places(printed) == ["2023-02-01", "2023-03-01", "2023-04-01"]
    assert "Left out" not in printed.err


def test_times_in_another_zone_are_answered_on_the_datas_clock(fit):
    Path("at.csv").write_text("time\n2021-03-27T12:00Z\n2021-10-31T01:30Z\n2021-07-01T12:00Z\n")
    first, repeated, summer = places(fit("hours.csv", *PLAIN, "--at", "at.csv"))
    assert (first, summer) == ("2021-03-27T13:00:00+01:00", "2021-07-01T14:00:00+02:00")
    assert repeated == "2021-10-31T02:30:00+01:00"


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (["--ahead", "soon"], "soon"),
        (["--ahead", "2019-01-01"], "not after"),
        (["--ahead", "2", "--grid", "3"], "--grid"),
        (["--totals", "week"], "takes: quarter, year"),
        (["--clean", "old.csv"], "would overwrite"),
        (["--clean", "a.csv", "--events", "a.csv"], "different files"),
        (["--events", "a.png"], ".csv"),
        (["--like", "new.csv"], "--like applies a project"),
    ],
)
def test_a_bad_request_is_refused(fit, options, words):
    assert words in fit("old.csv", *options, status=2).err
