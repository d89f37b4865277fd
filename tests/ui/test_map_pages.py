"""The pages that question a map."""

import numpy as np
from PySide6.QtWidgets import QApplication

from gpdesk.analysis.spatial.polygon import Polygon
from gpdesk.scene.answers.summary import summary
from gpdesk.scene.edits.survey import with_survey
from gpdesk.scene.scene import Scene
from gpdesk.table.cells import Cells
from gpdesk.table.measurements import Measurements, Roles
from gpdesk.table.source import Source
from gpdesk.table.table import Column, Table


def test_each_tab_answers_for_what_is_drawn_on_the_map(plain, user):
    rng = np.random.default_rng(0)
    east, north = 100 * rng.random((2, 60))
    table = Table.of(
        Column("easting", Cells.of(east), "m"),
        Column("northing", Cells.of(north), "m"),
        Column("lead", Cells.of(east + rng.normal(0, 1, 60)), "ppm"),
    )
    workspace, pages = user.window.workspace, user.window.tabs.pages
    workspace.open(Scene.imported(Measurements(table, Roles((0, 1), 2)), Source("")))
    box = Polygon.of(np.array([[20, 20], [60, 20], [60, 70], [20, 70.0]]))
    workspace.edit("Draw", with_survey, boundary=box, section=(10.0, 10.0, 40.0, 50.0))
    user.settle()
    user.click("Explain")
    user.fill("Limit", "50")
    text = pages["Area"].text.toPlainText()
    assert "is 2,000 m²" in text
    assert "average lead is 40." in text
    assert "50 ppm on 2" in text
    user.click("Section")
    user.click("Copy")
    heading, *_, last = (row.split("\t") for row in QApplication.clipboard().text().splitlines())
    assert heading[0] == "distance along the line (m)"
    assert np.allclose([float(cell) for cell in last[:4]], [50, 40, 50, 40], atol=1)
    user.click("Theory")
    assert pages["Variogram"].chart.traces.across.unit == "m"
    user.click("Check")
    assert pages["Check"].map.isVisible()
    user.click("Plan")
    runs = pages["Next"].proposal.x
    assert user.scene.plan.goal == "learn"
    assert ((runs >= 20) & (runs <= [60, 70])).all()
    frame = user.window.frames.settled
    report = summary(user.scene, frame, frame.fit)
    assert "\n".join(report.answers) == text
    assert report.tables["Section"].count == 21
