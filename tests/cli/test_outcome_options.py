"""The command and its exports, for every outcome."""

import json
import runpy
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from gpdesk import cli


@pytest.fixture(autouse=True)
def rows(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    random, x = np.random.default_rng(1), np.linspace(-3, 3, 30)
    level = x + random.normal(0, 0.4, 30)
    columns = {
        "x": x,
        "fate": np.where(level > 0, "dead", "alive"),
        "code": 1 + (level > 0),
        "n": 20,
        "k": random.binomial(20, 1 / (1 + np.exp(-x))),
        "cases": random.poisson(np.exp(x / 2)),
        "lead": ["<-1" if v < -1 else ">2" if v > 2 else v for v in level.round(3)],
        "cut": level.round(3).clip(-1, 2),
        "low": level < -1,
        "high": level > 2,
    }
    (table := pd.DataFrame(columns)).to_csv("rows.csv", index=False)
    table[["x", "fate"]].to_csv("fates.csv", index=False)


@pytest.fixture
def run(capsys):
    def run(line, status=0):
        capsys.readouterr()
        found = cli.run(f"fit {line} --json".split())
        out, err = capsys.readouterr()
        assert found == status, err
        return err if status else json.loads(out)

    return run


@pytest.mark.parametrize(
    ("options", "outcome", "method"),
    [
        ("--y fate", ["binary", [None, None], ["alive", "dead"]], "Bernoulli"),
        ("--y code --outcome binary", ["binary", [None, None], ["1", "2"]], "that code is 2"),
        ("--y k --trials n", ["binary", [None, None], None], "binomial"),
        ("--y cases", ["counts", [None, None], None], "Poisson"),
        ("--y lead --kernel rbf", ["number", [None, None], None], "only to lie above"),
        ("--y cut --limits -1e0 none --kernel rbf", ["number", [-1, None], None], "Tobit"),
    ],
)
def test_the_script_and_the_report_follow_the_outcome(run, options, outcome, method):
    found = run(f"rows.csv --x x {options} --grid 11 --out fit.py --report fit.html")
    assert [found[key] for key in ("outcome", "limits", "labels")] == outcome
    assert_allclose(runpy.run_path("fit.py")["prediction"].mean, found["mean"], rtol=1e-6)
    assert method in Path("fit.html").read_text()


def test_flags_say_what_signs_in_the_cells_say_and_a_project_keeps_them(run):
    signs = run("rows.csv --x x --y lead --kernel rbf")
    run("rows.csv --x x --y cut --below low --above high --kernel rbf --out p.gpdesk")
    for line in "p.gpdesk --x x", "rows.csv --like p.gpdesk":
        assert_allclose(run(line)["mean"], signs["mean"], atol=1e-6)
    assert max(run("p.gpdesk --above none")["mean"]) < max(signs["mean"]) - 0.2


def test_a_named_kernel_recognises_nothing_but_labels(run):
    assert run("rows.csv --x x --y cases --kernel rbf")["outcome"] == "number"
    assert run("fates.csv --kernel rbf")["outcome"] == "binary"


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("fates.csv --outcome counts", "only be yes or no"),
        ("fates.csv --limits 0 1", "only be yes or no"),
        ("fates.csv --robust", "takes no transform"),
        ("rows.csv --x x --y cases --limits 1 none", "cannot be below 1, but row"),
        ("rows.csv --x x --y n --trials k", "more successes than trials"),
        ("rows.csv --x x --y cut --below low --above low", "different columns"),
    ],
)
def test_options_that_contradict_the_rows_are_refused(run, line, message):
    assert message in run(line, 2)
