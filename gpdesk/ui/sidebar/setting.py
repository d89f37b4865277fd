"""The Setting panel: a value for each of several inputs, and the prediction there."""

from functools import partial

from PySide6.QtWidgets import QGridLayout, QLineEdit, QWidget

from gpdesk.scene.edits import tables
from gpdesk.scene.frames.frame import Frame
from gpdesk.scene.inputs import inputs_of, setting_of
from gpdesk.scene.scene import Scene
from gpdesk.table import wording
from gpdesk.table.table import Column, Kind
from gpdesk.text import in_percent
from gpdesk.ui.controllers.frames import Frames
from gpdesk.ui.controllers.workspace import Workspace
from gpdesk.ui.widgets.choice import Choice
from gpdesk.ui.widgets.folds import Fold
from gpdesk.ui.widgets.keyboard import SharedUndo
from gpdesk.ui.widgets.layouts import FLUSH, digits, panel, vbox
from gpdesk.ui.widgets.looks import ElidedLabel, configured, paragraph, plain_label

_LONGEST_NAME = 40  # characters


class SettingPanel(QWidget):
    def __init__(self, workspace: Workspace, frames: Frames) -> None:
        super().__init__()
        self._workspace = workspace
        self._labels: list[tuple[str, Kind]] = []
        self.fields: list[QLineEdit | Choice] = []
        self.prediction = paragraph()
        self._rows = QWidget()
        self._column = vbox(self._rows)
        self.fold = Fold("Setting", self._column)
        self.fold.button.setFont(plain_label(bold=True).font())
        self.fold.button.setToolTip("The value of each input at which the prediction is made.")
        self.fold.set_open(True)
        self.setLayout(vbox(self.fold, self.prediction, margins=FLUSH, spacing=3))
        workspace.opened.connect(lambda: self.fold.set_open(True))
        workspace.changed.connect(self._show)
        frames.framed.connect(self._show_prediction)

    def _show(self, scene: Scene) -> None:
        self.setVisible(scene.has_setting)
        if self.isHidden():
            return
        inputs = inputs_of(scene)
        if (labels := [(each.column.label, each.column.kind) for each in inputs]) != self._labels:
            self._labels = labels
            self._rebuild([each.column for each in inputs])
        for each, field, value in zip(inputs, self.fields, setting_of(scene), strict=True):
            if isinstance(field, Choice):
                field.offer(dict(enumerate(each.column.levels or ("",))))
                field.show_value(int(value))
            elif not field.isModified():
                configured(field, text=each.text(value), cursorPosition=0)

    def _rebuild(self, columns: list[Column]) -> None:
        self.fields, grid = [], QGridLayout()
        grid.setVerticalSpacing(1)
        grid.setColumnStretch(0, 1)
        for j, column in enumerate(columns):
            name, tip = (
                f"{column.label} setting",
                "Where the slices and maps cut through this input.",
            )
            field: QLineEdit | Choice
            if column.kind == "category":
                move = partial(self._workspace.edit, "Move setting", tables.with_setting, j)
                field = Choice(name, tip, {}, move)
            else:
                field = configured(QLineEdit(), accessibleName=name, toolTip=tip)
                field.editingFinished.connect(partial(self._type, j, field))
                SharedUndo(field)
            self.fields.append(field)
            grid.addWidget(ElidedLabel(column.name, 12), j, 0)
            if column.kind == "number":
                field.setFixedWidth(digits(self, 9))
                grid.addWidget(field, j, 1)
                if column.unit:
                    grid.addWidget(ElidedLabel(column.unit, 7), j, 2)
            else:
                field.setMinimumWidth(digits(self, 16))
                grid.addWidget(field, j, 1, 1, 2)
        old, self._rows = self._rows, panel(grid)
        self._column.addWidget(self._rows)
        old.hide()
        old.deleteLater()
        self._rows.show()

    def _type(self, j: int, field: QLineEdit) -> None:
        def moved(scene: Scene) -> Scene:
            column = scene.measurements.inputs[j]
            return tables.with_setting(scene, j, wording.read_position(field.text(), column))

        if field.isModified():
            field.setModified(False)
            self._workspace.edit("Move setting", moved)

    def _show_prediction(self, frame: Frame | None) -> None:
        if frame and frame.at_setting:
            y = frame.recipe.measurements.y
            value, _, ends = wording.predicted(frame.at_setting, 0, frame.level).partition(" (")
            estimate = f"{value} {wording.elided(y.unit, 16)}".strip()
            sure = wording.percent(frame.level)
            text = f"{wording.elided(y.name, _LONGEST_NAME)} here: {estimate} ({sure} sure: {ends}"
            if (chance := frame.chance_of_limits) is not None:
                text += f"\nChance of meeting all limits: {in_percent(chance)}"
            self.prediction.setText(text)
        else:
            self.prediction.clear()
