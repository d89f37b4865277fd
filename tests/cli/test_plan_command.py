"""`gpdesk plan`."""

import io
import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import gpdesk
from gpdesk import cli
from gpdesk.files.projects import project

GOALS = "--goal", "yield=max", "--goal", "cost<=60"


@pytest.fixture(autouse=True)
def runs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    heat, solvent = np.arange(20.0, 92, 8), np.resize(["water", "=oil"], 9)
    made = 80 - (heat - 66) ** 2 / 40 + np.resize([1, 0, -1], 9)
    runs = pd.DataFrame({"heat": heat, "solvent": solvent, "yield": made, "cost": heat + made % 2})
    runs.to_csv("runs.csv", index=False)
    return runs


@pytest.fixture
def plan(capsys):
    def run(*arguments, status=0):
        assert cli.run(["plan", *arguments]) == status
        return capsys.readouterr()

    return run


def test_it_gives_the_runs_and_reasons_of_python(plan, runs):
    runs[:1].assign(heat=55).to_csv("pending.csv", index=False)
    factors = "--factor", "heat=20:90:5", "--factor", "solvent", "--rule", "heat >= 30"
    printed = plan("runs.csv", *GOALS, *factors, "--pending=pending.csv", "--count=2", "--json")
    goals, ranges = {"yield": "max", "cost": "<= 60"}, {"heat": (20, 90, 5), "solvent": None}
    pending = pd.read_csv("pending.csv")
    own = gpdesk.plan(runs, goals, ranges, ["heat >= 30"], pending=pending, count=2)
    for key, frame in ("runs", own.runs), ("front", own.front):
        found = pd.DataFrame(json.loads(printed.out)[key])
        pd.testing.assert_frame_equal(found, frame.reset_index(drop=True), check_dtype=False)


def test_a_first_design_needs_no_file_and_its_text_stays_text(plan):
    factors = "--factor=dose=1:100:log", "--factor=salt==A1,b", "--factor=wells=6,12"
    table = pd.read_csv(io.StringIO(plan("--goal=y=min", *factors, "--count=6").out))
    assert ({*table.salt}, {*table.wells}) == ({"'=A1", "b"}, {6, 12})
    assert (table.dose < 10).sum() == 3


def test_a_file_may_have_only_headers_or_failed_runs(plan):
    Path("new.csv").write_text(header := "heat (°C),yield (%)\n", "utf-8")
    asked = "new.csv", "--goal=yield=max", "--factor=heat=20,50,90"
    assert plan(*asked).out.startswith("heat (°C),yield (%),yield low (%)")
    Path("new.csv").write_text(f"{header}20,failed\n90,FAILED\n50,3.5\n50,4\n", "utf-8")
    assert plan(*asked).out.splitlines()[1].startswith("50,")


def test_a_project_plans_with_its_own_goals_and_rules(plan):
    model = "--kernel", "rbf", "--out", "work.gpdesk"
    assert cli.run(["fit", "runs.csv", "--x=heat", "--y=yield", *model]) == 0
    saved = project.load(path := Path("work.gpdesk"))
    project.save(path, replace(saved, scene=replace(saved.scene, rules=("heat <= 50",))))
    found = json.loads(plan("work.gpdesk", "--count=1", "--json").out)
    assert [run["heat"] for run in found["runs"]] == [50]
    assert [run["heat"] for run in found["front"]] == [68]
    assert "Leave out --goal" in plan("work.gpdesk", *GOALS, status=2).err


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ((), "--goal"),
        (("--goal=yeild=max",), "Is it “yield”?"),
        (("--goal=yield",), "should look like"),
        ((*GOALS, "--goal=Cost>=5"), "“cost” twice"),
        ((*GOALS, "--factor=heat=20:hot"), "“hot” is not a number"),
        ((*GOALS, "--rule=heat >= 500"), "cannot be met"),
        ((*GOALS, "--out=runs.csv"), "would overwrite"),
    ],
)
def test_errors_name_their_cause(plan, arguments, cause):
    assert cause in plan("runs.csv", *arguments, status=2).err
