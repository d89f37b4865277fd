"""The forms for the plot's title and for the axis of one column."""

from dataclasses import replace

from PySide6.QtWidgets import QCheckBox, QLineEdit, QWidget

from gpdesk.scene.axes import log_axes
from gpdesk.scene.edits import axes
from gpdesk.scene.scene import Scene
from gpdesk.table import wording
from gpdesk.table.table import Column
from gpdesk.ui.controllers.workspace import Workspace
from gpdesk.ui.dialogs.form import Form
from gpdesk.ui.widgets.layouts import STRETCH, hbox
from gpdesk.ui.widgets.looks import configured, plain_label, short_label


def edit_title(parent: QWidget, workspace: Workspace) -> None:
    def apply() -> None:
        workspace.push("Change title", axes.with_title(workspace.scene, field.text()))

    form = Form(parent, "Title of the plot", apply)
    field = form.field("Title", workspace.scene.figure.title)
    field.setPlaceholderText("none")
    form.setMinimumWidth(460)
    form.open()


def edit_axis(parent: QWidget, workspace: Workspace, column: Column | str) -> None:
    """`column` is an input or y, or the name of one."""
    scene, name = workspace.scene, column if isinstance(column, str) else column.name
    for index in (*scene.measurements.roles.x, scene.measurements.roles.y):
        if name in (scene.table.columns[index].name, _drawn(scene, index).name):
            AxisForm(parent, workspace, index).open()
            return


def _drawn(scene: Scene, index: int) -> Column:
    measurements = scene.measurements
    return measurements.y if index == measurements.roles.y else scene.table.columns[index]


class AxisForm(Form):
    """Whatever is left empty is automatic. A column of categories has no ends to type."""

    def __init__(self, parent: QWidget, workspace: Workspace, index: int) -> None:
        scene = workspace.scene
        self._column = column = _drawn(scene, index)
        super().__init__(parent, f"Axis of {column.name}", self._keep)
        self._workspace, self._index = workspace, index
        self._style = style = scene.figure.axis(column.name)
        self.title = configured(self.field("Title", style.title), placeholderText=column.label)
        self.ends: list[QLineEdit] = []
        if column.kind != "category":
            self.ends = [self._end("From", style.low), self._end("To", style.high)]
        logs = log_axes(scene, workspace.leader)
        self._was_log = logs.get(index, False)
        self.reversed = configured(QCheckBox("Reversed"), checked=style.reversed)
        self.log = configured(QCheckBox("Log scale"), checked=self._was_log)
        self.form.addRow("", hbox(self.reversed, self.log, STRETCH))
        self.log.setVisible(index in logs)

    def _end(self, label: str, end: float | None) -> QLineEdit:
        column = self._column
        field = QLineEdit("" if end is None else wording.cell(end * column.scale, column))
        configured(field, placeholderText="automatic", accessibleName=label)
        unit = "year-month-day" if column.kind == "date" else column.unit
        units = [short_label(unit)] if unit else []
        self.form.addRow(plain_label(label), hbox((field, 1), *units))
        return field

    def _keep(self) -> None:
        workspace, style = self._workspace, self._style
        style = replace(style, title=self.title.text().strip(), reversed=self.reversed.isChecked())
        if self.ends:
            texts = (field.text().strip() for field in self.ends)
            low, high = (wording.read_position(t, self._column) if t else None for t in texts)
            style = replace(style, low=low, high=high)
        # Automatic may have chosen a scale since the form opened. An untouched tick leaves it.
        scene, leader, log = workspace.scene, workspace.leader, self.log.isChecked()
        log = log_axes(scene, leader).get(self._index, False) if log == self._was_log else log
        workspace.push("Change axis", axes.with_axis(scene, leader, self._index, style, log))
