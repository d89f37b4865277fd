"""The Display panel's rows for a map: its colours and, on the ground, its fading and boundary."""

from functools import partial

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QCheckBox, QFormLayout

from gpdesk.analysis.spatial.polygon import Polygon
from gpdesk.scene.edits.survey import with_colours, with_survey
from gpdesk.scene.frames.maps import is_on_ground
from gpdesk.scene.scene import Scene, answers_of
from gpdesk.ui.controllers import places
from gpdesk.ui.controllers.worker import Worker
from gpdesk.ui.controllers.workspace import Workspace
from gpdesk.ui.widgets.layouts import STRETCH, hbox, panel
from gpdesk.ui.widgets.looks import configured, plain_label, push_button
from gpdesk.ui.widgets.number_field import NumberField


class MapRows(QObject):
    def __init__(self, workspace: Workspace, form: QFormLayout) -> None:
        super().__init__(form)
        self._workspace, self._form, self._reader = workspace, form, Worker(self)
        tip = "An end of the colour bar, in the units of the result. Empty leaves it to the data."
        field = partial(NumberField, tip=tip, edit=workspace.edit)
        self._low = field(
            "Colours from", change=lambda s, y: with_colours(s, y, s.survey.colour_high)
        )
        self._high = field(
            "Colours to", change=lambda s, y: with_colours(s, s.survey.colour_low, y)
        )
        self._colours = panel(hbox(self._low, plain_label("to"), self._high, STRETCH))
        tip = "Far from every measurement, the map is little more than a guess."
        self._fade = configured(QCheckBox("Fade out far from the data"), toolTip=tip)
        self._fade.clicked.connect(self._set_fade)
        tip = "Click its corners on the map. Nothing is shown outside it."
        draw = push_button("Draw", lambda: workspace.drawing_wanted.emit("boundary"), tip)
        self._load = push_button("Load…", self._read, "Read it from a GeoJSON file.")
        self._remove = push_button("Remove", partial(self._set_boundary, None))
        self._boundary = panel(hbox(draw, self._load, self._remove))
        form.addRow("Colours", self._colours)
        form.addRow("Boundary", self._boundary)
        form.addRow(self._fade)
        self._reader.failed.connect(workspace.refused)
        workspace.opened.connect(self._reader.cancel)

    def show_scene(self, scene: Scene) -> None:
        survey, yes_no = scene.survey, answers_of(scene.measurements, self._workspace.leader)
        self._form.setRowVisible(self._colours, scene.mapped and not yes_no)
        on_ground = scene.mapped and is_on_ground(scene)
        self._form.setRowVisible(self._boundary, on_ground)
        self._form.setRowVisible(self._fade, on_ground and scene.mode != "prior")
        self._low.show_number(survey.colour_low, "lowest")
        self._high.show_number(survey.colour_high, "highest")
        self._fade.setChecked(survey.fade)
        self._load.setHidden(bool(survey.boundary))
        self._remove.setHidden(not survey.boundary)

    def _set_fade(self) -> None:
        self._workspace.edit("Change display", with_survey, fade=self._fade.isChecked())

    def _set_boundary(self, boundary: Polygon | None) -> None:
        label = "Load boundary" if boundary else "Remove boundary"
        self._workspace.edit(label, with_survey, boundary=boundary)

    def _read(self) -> None:
        from gpdesk.files.boundary import read_boundary

        kinds = {"GeoJSON": (".geojson", ".json")}
        if path := places.to_open(self._load.window(), "Load a boundary", kinds):
            work = partial(read_boundary, path, self._workspace.scene.measurements)
            self._reader.submit(work, self._set_boundary)
