"""Asks for the format, the grid and the layers of a raster, which the project keeps."""

from PySide6.QtWidgets import QCheckBox, QLineEdit, QWidget

from gpdesk.errors import InputError
from gpdesk.scene.edits.survey import with_percentile, with_survey
from gpdesk.scene.ground import Ground
from gpdesk.scene.raster import Raster, read_epsg
from gpdesk.scene.scene import Scene
from gpdesk.table.wording import read_number
from gpdesk.ui.controllers.workspace import Workspace
from gpdesk.ui.dialogs.form import Form
from gpdesk.ui.widgets.choice import Choice
from gpdesk.ui.widgets.looks import configured, plain_label

_FORMATS = {
    None: "GeoTIFF of the estimate and its uncertainty",
    "estimate": "ESRI ASCII of the estimate",
    "sd": "ESRI ASCII of the uncertainty",
    "chance": "ESRI ASCII of the chance above a limit",
    "quantile": "ESRI ASCII of a quantile",
}


class RasterDialog(Form):
    """Whatever is left empty is automatic."""

    def __init__(self, parent: QWidget, workspace: Workspace, ground: Ground) -> None:
        super().__init__(parent, "Export raster", self._keep)
        self._workspace, survey = workspace, workspace.scene.survey
        self._ground = ground
        self.format = Choice("Format", "The kind of file", _FORMATS, self._refresh)
        self.format.show_value(survey.ascii_layer)
        self.form.addRow(plain_label("Format"), self.format)
        self._ticks: dict[str, QCheckBox] = {}
        self.limit = self._band("chance", "Chance above", survey.threshold)
        self.quantile = self._band("quantile", "Quantile (%)", 100 * survey.quantile)
        self.cell = self.field("Cell size", _text(survey.cell))
        ends = zip(("West", "South", "East", "North"), survey.extent or [None] * 4, strict=True)
        self.extent = [self.field(side, _text(end)) for side, end in ends]
        self.epsg = self.field("EPSG code", _text(survey.epsg))
        for field in self.findChildren(QLineEdit):
            field.textChanged.connect(self._refresh)
        self._outline = ground.polygon.bounds.ravel().tolist()
        self.problem.setMinimumHeight(3 * self.fontMetrics().height())
        self.setMinimumWidth(460)
        self._refresh()

    def _band(self, name: str, label: str, value: float | None) -> QLineEdit:
        tick = configured(QCheckBox(label), checked=name in self._workspace.scene.survey.bands)
        self._ticks[name] = tick
        tick.toggled.connect(self._refresh)
        self.form.addRow(tick, field := configured(QLineEdit(_text(value)), accessibleName=label))
        return field

    @property
    def _further(self) -> list[str]:
        """Which of the chance and the quantile are wanted."""
        layer = self.format.value
        return [n for n, tick in self._ticks.items() if (n == layer if layer else tick.isChecked())]

    def _drafted(self) -> Scene:
        scene, layer, further = self._workspace.scene, self.format.value, self._further
        if "chance" in further:
            if (limit := _number(self.limit)) is None:
                raise InputError("Type the limit whose passing is mapped.")
            scene = with_survey(scene, threshold=limit)
        if "quantile" in further:
            scene = with_percentile(scene, _number(self.quantile))
        typed = [_number(field) for field in self.extent]
        pairs = zip(typed, self._outline, strict=True)
        extent = tuple(usual if end is None else end for end, usual in pairs)
        return with_survey(
            scene,
            ascii_layer=layer,
            bands=scene.survey.bands if layer else ("estimate", "sd", *further),
            cell=_number(self.cell),
            extent=() if typed == [None] * 4 else extent,
            epsg=scene.survey.epsg if layer else read_epsg(self.epsg.text()),
        )

    def _refresh(self, _changed: object = None) -> None:
        layer = self.format.value
        for (name, tick), field in zip(
            self._ticks.items(), (self.limit, self.quantile), strict=True
        ):
            self.form.setRowVisible(field, layer in (None, name))
            if layer == name:
                tick.setChecked(True)
            tick.setEnabled(not layer)
            field.setEnabled(tick.isChecked())
        self.form.setRowVisible(self.epsg, not layer)
        try:
            raster = Raster.of(self._drafted(), self._ground)
        except InputError as error:
            self.problem.setText(str(error))
        else:
            self.problem.setText(raster.sentence)
            self.cell.setPlaceholderText(_text(raster.cell))
            self.epsg.setPlaceholderText(_text(raster.epsg) or "none")
            if not raster.scene.survey.extent:
                self._outline = [raster.west, raster.south, raster.east, raster.north]
        for field, end in zip(self.extent, self._outline, strict=True):
            field.setPlaceholderText(f"{end:.10g}")

    def _keep(self) -> None:
        self._workspace.push("Raster's settings", Raster.of(self._drafted(), self._ground).scene)


def _text(number: float | None) -> str:
    return "" if number is None else f"{number:.15g}"


def _number(field: QLineEdit) -> float | None:
    return read_number(text) if (text := field.text().strip()) else None
