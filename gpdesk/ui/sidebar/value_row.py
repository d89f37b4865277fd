"""One hyperparameter's row: its name, a logarithmic slider, a field, its unit and a lock."""

import math
from collections.abc import Callable

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QGridLayout, QLineEdit, QSlider, QWidget

from gpdesk.gp.kernels.kernel import Hyperparameter, Status
from gpdesk.gp.kernels.parameters import Scale
from gpdesk.gp.model import Model
from gpdesk.scene.edits import models
from gpdesk.table import wording
from gpdesk.table.table import Column
from gpdesk.ui.controllers.workspace import Workspace
from gpdesk.ui.widgets.keyboard import SharedUndo
from gpdesk.ui.widgets.layouts import digits, hbox, panel
from gpdesk.ui.widgets.looks import ElidedLabel, configured, icon, icon_button, plain_label

_TICKS = 800
# These are slider ranges in decades around the prior's median. Other roles get ±2.
_DECADES = {"noise": (-3.0, 1.5), "shape": (-1.5, 2.0)}


class _Slider(QSlider):
    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # The wheel scrolls the panel, and must not move the slider.


class ValueRow:
    def __init__(
        self,
        workspace: Workspace,
        edit: Callable[..., bool],
        model: Model,
        index: int,
        name: str,
        grid: QGridLayout,
        label: QWidget | None = None,
    ) -> None:
        """`label` takes the place of the parameter's name."""
        self._workspace, self._edit, self._index = workspace, edit, index
        self._value = model.hyperparameters[index]
        self._log = False  # whether its input is on a log scale
        self._ends = 0.0, 1.0  # the slider's range, in log10 unless it is a position
        parameter = self._value.parameter
        self.slider = _Slider(Qt.Orientation.Horizontal)
        configured(self.slider, maximum=_TICKS, singleStep=4, pageStep=50)
        self.field = QLineEdit(alignment=Qt.AlignmentFlag.AlignRight)
        self.unit = ElidedLabel(most=8)
        self._entry = panel(hbox((self.field, 1), self.unit, spacing=4))
        SharedUndo(self.field)
        self.lock = icon_button("unlocked", "Lock this value, so that training keeps it")
        configured(self.lock, icon=icon("unlocked", "locked"), checkable=True)
        self._label = label or plain_label(parameter.name)
        for widget in self._label, self.slider, self.field:
            widget.setToolTip(widget.toolTip() or parameter.help)
        row = grid.rowCount()
        for column, widget in enumerate(self.widgets):
            grid.addWidget(widget, row, column)
        for widget, what in (self.slider, "slider"), (self.field, "value"), (self.lock, "lock"):
            widget.setAccessibleName(f"{name.replace('.', ' ')} {what}")
        self.slider.sliderPressed.connect(workspace.begin_gesture)
        self.slider.sliderReleased.connect(workspace.end_gesture)
        self.slider.valueChanged.connect(self._slide)
        self.field.editingFinished.connect(self._type)
        self.lock.clicked.connect(self._toggle)

    @property
    def widgets(self) -> tuple[QWidget, ...]:
        return self._label, self.slider, self._entry, self.lock

    def show_unit(self, unit: str, room: int) -> None:
        """`room` is the width in pixels that each row of the panel keeps for its unit."""
        self.unit.setText(unit)
        role = self._value.parameter.role
        dated = self._x.kind == "date" and role in ("length", "period", "position")
        self.unit.setFixedWidth(room)
        self.unit.setVisible(bool(room) and not dated)
        self._entry.setFixedWidth(digits(self.field, 9 if room else 10) + 8 + room)

    @property
    def _x(self) -> Column:
        measurements, j = self._workspace.scene.measurements, self._value.input
        where = measurements.coordinates  # A field's lengths belong to no one input.
        return measurements.inputs[where.east if j is None and where else j or 0]

    def _show_number(self) -> None:
        text = wording.value_text(self._value.number, self._value.parameter, self._x, log=self._log)
        self.field.setText(text)
        self.field.setCursorPosition(0)

    def show(self, value: Hyperparameter, scale: Scale, *, log: bool) -> None:
        self._value, self._log = value, log
        self.lock.setChecked(value.held)
        if not self.field.isModified():
            self._show_number()
        if self.slider.isSliderDown():
            return
        if value.parameter.positive:
            middle = round(math.log10(scale.typical))
            low, high = (middle + reach for reach in _DECADES.get(value.parameter.role, (-2, 2)))
            place = math.log10(value.number) if value.number else low
        else:
            low, high = scale.typical - 2 * scale.step, scale.typical + 2 * scale.step
            place = value.number
        self._ends = low, high = min(low, place), max(high, place)
        with QSignalBlocker(self.slider):
            self.slider.setValue(round(_TICKS * (place - low) / (high - low)))

    def _slide(self, tick: int) -> None:
        low, high = self._ends
        place = low + (high - low) * tick / _TICKS
        self._set(lambda: float(f"{10**place:.3g}") if self._value.parameter.positive else place)

    def _type(self) -> None:
        if self.field.isModified():
            self.field.setModified(False)
            text, parameter, x = self.field.text(), self._value.parameter, self._x
            self._set(lambda: wording.read_value(text, parameter, x, log=self._log))
            self._show_number()

    def _set(self, number: Callable[[], float]) -> None:
        """Setting a hyperparameter in Trained mode locks it, or training would undo the edit."""
        held = self._value.held or self._workspace.scene.mode == "trained"
        status: Status = "held" if held else "guess"
        self._edit(
            f"Set {self._value.parameter.name}",
            lambda scene: models.with_value(scene, self._index, number(), status),
        )

    def _toggle(self, locked: bool) -> None:
        label = f"{'Lock' if locked else 'Unlock'} {self._value.parameter.name}"
        status = "held" if locked else "guess"
        self._edit(label, models.with_value, self._index, self._value.number, status)
