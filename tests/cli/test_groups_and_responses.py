"""The command on wide files, groups, subjects and several responses."""

import io
import json
import re
import runpy
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from gpdesk import cli
from gpdesk.files.projects import project

RBF = "--kernel rbf --training ml"


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    t, noise = np.arange(1.0, 11), np.random.default_rng(0).normal(0, 0.05, (2, 10))
    up, down = 2 * t + noise[0], np.where(t == 3, np.nan, 30 - t + noise[1])
    pd.DataFrame({"t": t, "up": up, "down": down}).to_csv("two.csv", index=False)
    wide = {"t": t, "control": up, "treated": 2 * t + 5 + noise[1]}
    pd.DataFrame(wide).to_csv("wide.csv", index=False)


@pytest.fixture
def run(capsys):
    def run(line, status=0):
        capsys.readouterr()
        found = cli.run(line.split())
        out, err = capsys.readouterr()
        assert found == status, err
        if status or not out:
            return err
        return json.loads(out) if "--json" in line else pd.read_csv(io.StringIO(out))

    return run


def test_a_wide_file_is_stacked_unless_its_own_columns_are_chosen(run):
    assert list(run("table wide.csv --stack groups")) == ["t", "group", "value"]
    assert list(run("table wide.csv")) == ["t", "control", "treated"]
    assert list(run("table two.csv --stack replicates --stack-name z")) == ["t", "replicate", "z"]
    rows = {"": 20, "--x t --y value": 20, "--x t --y treated": 10, "--x 1 --y 3": 10}
    assert {key: run(f"fit wide.csv {key} {RBF} --json")["rows"] for key in rows} == rows
    run(f"fit wide.csv {RBF} --out p.gpdesk")
    assert run("fit wide.csv --like p.gpdesk --json")["rows"] == 20


def test_the_difference_is_from_the_control(run):
    found = run("fit wide.csv --differences --json")
    assert_allclose([row["median"] for row in found["differences"]], 5, atol=0.2)
    assert found["comparison"][0].startswith("treated is higher than control")
    assert_allclose(run("fit wide.csv --control treated").iloc[:, 2], -5, atol=0.2)


def test_x_is_read_for_typed_readings_a_file_and_levels(run):
    line = f"fit two.csv --x t --y up {RBF} --log-input t"
    found = run(f"{line} --invert 7,12,99 --levels 50% --json")["inverse"]
    assert [row["x"] for row in found] == pytest.approx([5.5, 3.5, 6, None], abs=0.1)
    assert found[-1]["remark"] == "Above the curve's range"
    Path("new.csv").write_text("id,up\n101,7\n102,\n103,12\n")
    assert_allclose(run(f"{line} --invert new.csv")["t"], [3.5, np.nan, 6], atol=0.1)


def test_each_response_gives_what_it_gives_alone(run):
    line = f"fit two.csv --x t {RBF} --grid 3"
    both, records = run(f"{line} --y up --y down"), run(f"{line} --y up --y down --json")
    for name, record in zip(("up", "down"), records["responses"], strict=True):
        assert record == {"y": name, **run(f"{line} --y {name} --json")}
        assert_allclose(both[both.response == name].iloc[:, 1:], run(f"{line} --y {name}"))
    levels = run(f"{line} --y up --y down --levels 50%")
    assert list(levels.Sample) == ["50% of the rise", "50% of the fall"]
    assert_allclose(levels[["y", "t"]], [[11, 5.5], [24.5, 5.5]], atol=0.2)


def test_a_project_keeps_the_fit_of_every_response(run, monkeypatch):
    first = run(f"fit two.csv --y down --y up {RBF} --out a.gpdesk --json")["responses"]
    monkeypatch.delattr("gpdesk.cli.fit.learn")
    run("fit a.gpdesk --out b.gpdesk")
    assert all(each.finished for each in project.load(Path("b.gpdesk")).results)
    assert_allclose(run("fit b.gpdesk --y up --json")["median"], first[0]["median"])


@pytest.mark.parametrize("rats", [6, 24], ids=["inline", "in a file"])
def test_the_script_repeats_subjects_direction_and_every_response(run, rats):
    rng, day, rat = (
        np.random.default_rng(1),
        np.tile(np.arange(5.0), rats),
        np.arange(5 * rats) // 5,
    )
    own = rng.normal(size=(2, rats))[:, rat] + rng.normal(0, 0.3, (2, len(rat)))
    table = {"day": day, "rat": -rat, "a": np.minimum(day, 2) + own[0], "b": day + own[1]}
    pd.DataFrame(table).to_csv("rats.csv", index=False)
    line = "fit rats.csv --y a --y b --subject rat --direction rising --grid 9 --out s.py --json"
    records = run(line + " --kernel rbf" * (rats > 6))["responses"]
    fits = runpy.run_path("s.py")["fits"]
    for record in records:
        fit = fits[record["y"]]
        assert ("subject" in fit.kernel, fit.model.direction) == (True, "rising")
        found = fit.predict(record["x"])
        assert_allclose([found.median, found.sd], [record["median"], record["sd"]], atol=1e-4)


def test_a_report_covers_groups_and_responses(run, qapp):
    run("fit wide.csv --invert 10 --report groups.html")
    page = Path("groups.html").read_text()
    assert "treated is higher than control" in page
    # The areas under 2t and 2t + 5 from 1 to 10, and the t at which each reaches 10.
    areas = re.findall(r'>(?:control|treated)</td><td align="right">([\d.]+) \(', page)
    places = re.findall(r'>10</td><td align="right">([\d.]+)</td>', page.split("x from y")[1])
    assert_allclose(np.array([areas, places[:2]], float), [[99, 144], [5, 2.5]], rtol=0.03)
    run(f"fit two.csv --y up --y down {RBF} --report two.html --out two.svg")
    assert {"up", "down"} <= set(re.findall(r">(\w+)</text>", Path("two.svg").read_text()))
    titles = re.findall("<h1.*?>(.*?)</h1>", Path("two.html").read_text())
    assert titles == ["up and down against t", "up", "down"]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("wide.csv --control placebo", "no group “placebo”"),
        ("wide.csv --differences --levels 50%", "A table holds one"),
        ("wide.csv --invert nowhere.csv", "is neither"),
        ("wide.csv --invert two.csv --out two.csv", "would overwrite"),
        ("wide.csv --stack along-x", "not a number"),
        ("two.csv --x t --y up --differences", "Groups need"),
        ("two.csv --y up --y down --invert 3", "one response"),
        ("two.csv --x t --y up --subject t", "different columns"),
        ("two.csv --x t --x down --y up --direction rising", "exactly one input"),
    ],
)
def test_a_request_that_does_not_suit_the_data_is_refused(run, line, cause):
    assert cause in run(f"fit {line}", status=2)
