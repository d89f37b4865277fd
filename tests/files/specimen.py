"""A project in which every field differs from its default somewhere.

`python -m tests.files.specimen` saves it as this format version's file in projects/.
"""

from dataclasses import replace
from pathlib import Path

import numpy as np

from gpdesk.files.projects import project
from gpdesk.files.projects.project import Project
from gpdesk.scene.edits import models, tables
from gpdesk.scene.plan import Limits, Plan
from gpdesk.scene.scene import Display, Lesson, Pin, Step
from gpdesk.scene.trained import Trained
from gpdesk.scene.truth import Truth
from gpdesk.scene.view import View
from gpdesk.table.measurements import Roles
from gpdesk.table.source import ReadOptions, Source
from gpdesk.table.table import Counting, Scaling, Table, Use
from tests.scene.examples import column, primer, scene_of

FOLDER = Path(__file__).with_name("projects")


def trials():
    """The options that the specimen's own model leaves alone."""
    table = Table.of(
        column("dose", [1, 10, 100, 30]),
        column("tool", [0, 1, 0, 1], kind="category", levels=("old", "new")),
        column("y", [2, 3, 9, 5]),
        column("row", [0, 2, 4, 6], counting=Counting(0.0, 2.0)),
    )
    scene = scene_of(table, Roles((0, 1), 2), "rbf(length=[1, 2])")
    return models.with_likelihood(
        models.with_model(scene, log_inputs=(0,)),
        transform="log",
        heteroscedastic=True,
        robust=True,
    )


def steps():
    drawn = replace(primer(), truth=Truth("", primer().model.kernel, 4))
    drawn = replace(drawn, display=replace(drawn.display, pair=(0, 1)))
    return (
        Step("Prior", "Two\nlines", primer("prior"), View(-1.0, 1.0, -2.0, 2.0)),
        Step("Données", "", drawn, View(-3.0, 3.0, 0.0, 4.0), "Truth"),
    )


def specimen():
    table = Table.of(
        column("site", [0, 1, np.nan, 0, 1, 0, 1], kind="category", levels=("Å", "=b")),
        column("when", np.array([-2, 0, 1, 2, 3, 4, 5]) * 86400, kind="date"),
        column("depth", [0.5, 1.2, 0.9, 3.3, 50, 4, np.nan], unit="µm", scaling=Scaling(1.0, 2.0)),
        column("bar", [0.1, 0.2, 0.1, 0.3, 0.1, 0.1, 0.1]),
        column("note", [0] * 7, kind="category", levels=("1..2",), unparsed=True),
    )
    kernel = "rbf(length=~2) * periodic(length=3, period=7, inputs=[1])"
    scene = scene_of(table, Roles((1,), 2, 3, "95"), kernel, "~0.3", "linear", "trained")
    scene = tables.use_rows(scene, np.array([4]), Use.MASKED)
    scene = tables.use_rows(scene, np.array([5]), Use.HELD_OUT)
    scene = tables.use_rows(scene, np.array([6]), Use.PENDING)
    options = ReadOptions("Sheet 2", "dmy", ",", ("-999",), damaged_as_missing=True)
    scene = replace(
        scene.with_response(model=replace(scene.model, solver="dense")),
        display=Display(
            *(0.9, False, True, 5, 11, True, 0.5, True, True),
            animate=True,
            mean=False,
            places=(0.5, 2.0),
            grid=(-2.0, 4.0, 25.0),
            polynomials=(1, 2),
            layout="map",
            setting=(1.5,),
            pair=(1, 0),
            second_map="sample",
        ),
        truth=Truth("x sin(2x)", shown=False),
        lesson=Lesson("Lesson <1>", steps(), 1),
        pins=(Pin("Primer", primer().manual), Pin("Trials", trials().manual)),
        source=Source("log.xlsx", "data/log.xlsx", options, ("site", "when"), 6, "abc"),
        editable=False,
    ).with_plan(Plan("target", 2.5, 7, 0.25, (Limits(1, -1.0, 9.0, 0.5), Limits(0, barred=(1,)))))
    path = (2.0, 3.0, 7.0, 1.0, 0.3), (1.5, 3.0, 7.0, 0.8, 0.25)
    trained = Trained(scene.model.at(path[-1]), (2.5, 1.25), True, path)
    return Project(scene, View(-3.0, 6.0, -1.0, 5.0, 800, 600, True, True), trained)


if __name__ == "__main__":
    project.save(FOLDER / f"version-{project.VERSION}{project.SUFFIX}", specimen())
