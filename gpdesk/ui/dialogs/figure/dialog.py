"""Styles the figure beside a live preview. Nothing changes until the dialog is accepted."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QTabWidget, QWidget

from gpdesk.drawing.figure import Figure
from gpdesk.errors import InputError
from gpdesk.gp.model import Model
from gpdesk.scene.figure_style import FigureStyle
from gpdesk.scene.frames.groups import stacked
from gpdesk.scene.frames.maps import Plane
from gpdesk.scene.frames.ranges import Ranges, ranges_of
from gpdesk.scene.scene import Scene
from gpdesk.scene.view import column_across
from gpdesk.table.table import Column
from gpdesk.ui.dialogs.figure.axes import AxesSection
from gpdesk.ui.dialogs.figure.legend import LegendSection
from gpdesk.ui.dialogs.figure.look import LookSection
from gpdesk.ui.dialogs.figure.page import PageSection
from gpdesk.ui.dialogs.figure.preview import FigurePreview
from gpdesk.ui.widgets.layouts import digits, hbox, scroll_area, vbox
from gpdesk.ui.widgets.looks import configured, plain_label

_SIZE = QSize(1160, 640)  # With its frame and a task bar, this fits a screen of 1366 by 768.
_PANEL_DIGITS = 50
_SAME_END = 1e-4  # as a share of the range, which is less than a pixel


class FigureDialog(QDialog):
    """Its owner answers `drafted` with `show_figure`."""

    drafted = Signal(object)  # the style to preview, or None while the controls hold a mistake
    styled = Signal(object)  # the style, once it is accepted
    exporting = Signal()  # This or `copying` follows `styled`, if the user asked for it.
    copying = Signal()

    def __init__(self, parent: QWidget, scene: Scene, in_window: Ranges, leader: Model) -> None:
        super().__init__(parent)
        configured(self, windowTitle="Export figure", sizeGripEnabled=True)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._first = scene.figure
        self.axes = AxesSection(scene.figure, _axis_columns(scene), in_window)
        self.legend, self.look = LegendSection(scene), LookSection(scene, leader)
        panels = 2 if scene.mapped else len(scene.measurements.inputs) if scene.in_panels else 1
        panels *= len(scene.responses) if stacked(scene) else 1
        self.page, self.preview = PageSection(scene.figure.page, panels), FigurePreview()
        self.problem = plain_label(wrap=True)
        self._sections = self.axes, self.legend, self.look, self.page
        for section in self._sections:
            section.edited.connect(self.refresh)
        self.preview.worded.connect(self.legend.offer)
        self.tabs = configured(QTabWidget(), fixedWidth=digits(self, _PANEL_DIGITS))
        self.tabs.addTab(scroll_area(self.axes), "Titles and &axes")
        self.tabs.addTab(scroll_area(self.legend), "&Headings" if scene.mapped else "&Legend")
        self.tabs.addTab(scroll_area(self.look), "Loo&k")
        top = hbox(self.tabs, (vbox(self.page, (self.preview, 1)), 1))
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
        self.setLayout(vbox((top, 1), hbox((self.problem, 1), buttons)))
        self._add_buttons(buttons)  # A button can be the default only once it is in the dialog.
        self.resize(_SIZE.boundedTo(self.screen().availableSize() * 0.95))
        self.axes.title.setFocus()

    def refresh(self) -> None:
        if self.isVisible():
            self.drafted.emit(self._read())

    def show_figure(self, figure: Figure) -> None:
        self.problem.setText(_remark(figure))
        self.preview.show_figure(figure)

    def _add_buttons(self, box: QDialogButtonBox) -> None:
        box.rejected.connect(self.reject)
        for text, tip, then in (
            ("Export…", "Keep these choices, and write a PNG, SVG or PDF.", self.exporting.emit),
            ("Copy", "Keep these choices, and copy the figure.", self.copying.emit),
            ("Keep settings", "Keep them in the project, without exporting.", lambda: None),
        ):
            button = box.addButton(text, QDialogButtonBox.ButtonRole.AcceptRole)
            configured(button, toolTip=tip, default=text == "Export…")
            button.clicked.connect(partial(self._submit, then))

    def _submit(self, then: Callable[[], object], _checked: bool = False) -> None:
        if style := self._read():
            self.accept()
            self.styled.emit(style)
            then()

    def _read(self) -> FigureStyle | None:
        """The style that the controls hold. If they hold a mistake, this says so instead."""
        style = self._first
        try:
            for section in self._sections:
                style = section.applied(style)
        except InputError as error:
            self.problem.setText(str(error))
            return None
        return style


def _remark(figure: Figure) -> str:
    """Says which of the user's choices could not be followed, if any."""
    for name, (low, high) in ranges_of(figure.frame, figure.view).items():
        axis = figure.style.axis(name)
        for typed, drawn in (axis.low, low), (axis.high, high):
            if typed is not None and abs(typed - drawn) > _SAME_END * (high - low):
                return (
                    f"The range typed for “{name}” cannot be drawn. Give both ends, "
                    "and on a log axis keep them above 0."
                )
    if (size := figure.page.fitting_font_size) < figure.page.font_size:
        return f"The font is drawn at {size:.3g} pt, the largest that this page has room for."
    return ""


def _axis_columns(scene: Scene) -> list[Column]:
    """The columns that have an axis in the figure. With many inputs, y comes first."""
    inputs = scene.measurements.inputs
    if scene.mapped:
        return [inputs[j] for j in Plane.of(scene).shown]
    ys = [each.measurements.y for each in scene.each] if stacked(scene) else [scene.measurements.y]
    return [*ys, *inputs] if scene.in_panels else [column_across(scene.measurements), *ys]
