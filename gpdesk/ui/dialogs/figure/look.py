"""What the figure shows, and in which colours and font."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QFontDatabase, QIcon, QPainter, QPixmap
from PySide6.QtWidgets import QCheckBox, QColorDialog, QFormLayout

from gpdesk.drawing.figure import themed
from gpdesk.gp.model import Model
from gpdesk.scene.figure_style import FigureStyle, Layer
from gpdesk.scene.frames.frame import curve_noun
from gpdesk.scene.frames.groups import grouping_of, uncrowded
from gpdesk.scene.frames.layers import figure_layers, window_layers
from gpdesk.scene.scene import Scene, answers_of
from gpdesk.table.table import Use
from gpdesk.ui.dialogs.figure.section import Section
from gpdesk.ui.widgets.choice import Choice
from gpdesk.ui.widgets.layouts import STRETCH, hbox, vbox
from gpdesk.ui.widgets.looks import configured, plain_label, push_button

_LAYERS: dict[Layer, str] = {
    "points": "Measured points",
    "masked": "Masked rows",
    "curve": "The curve",
    "function": "Band for the true curve",
    "observed": "Band for a new measurement",
    "samples": "Possible curves",
    "beyond": "Shading beyond the data",
    "setting": "Marks at the values used in the other plots",
    "grid": "Grid lines",
}
_COLOURS = "Curve", "Bands", "Points"


class LookSection(Section):
    def __init__(self, scene: Scene, leader: Model) -> None:
        super().__init__()
        style, shown = scene.figure, figure_layers(scene)
        self._in_window, self._at_first = window_layers(uncrowded(scene)), shown
        names = _LAYERS | {"function": f"Band for the true {curve_noun(leader)}"}
        self.ticks = {layer: QCheckBox(names[layer]) for layer in _offered(scene, leader)}
        for layer, tick in self.ticks.items():
            tick.setChecked(layer in shown)
            tick.toggled.connect(self.edited)
        self._colours = [style.curve_colour, style.band_colour, style.point_colour]
        self._buttons = [
            push_button(name, partial(self._ask, i)) for i, name in enumerate(_COLOURS)
        ]
        reset = push_button("Reset", partial(self._use_colours, ["", "", ""]), "The usual colours.")
        self._use_colours(self._colours)
        families = (name for name in QFontDatabase.families() if QFontDatabase.isScalable(name))
        fonts = {name: name for name in ("", style.font, *families)} | {"": "Automatic"}
        tip = "Automatic is Arial or Helvetica, or their nearest match."
        self.family = Choice("Font", tip, fonts, lambda _: self.edited.emit())
        self.family.show_value(style.font)
        form = QFormLayout()
        form.addRow(plain_label("Show", bold=True))
        form.addRow(vbox(*self.ticks.values()))
        form.addRow(plain_label("Colours", bold=True))
        form.addRow(hbox(*self._buttons, reset))
        form.addRow(plain_label("Font", bold=True))
        form.addRow(self.family)
        self.setLayout(vbox(form, STRETCH))
        grouping = grouping_of(scene)
        for row in 2, 3:  # A map is coloured by its scale, and groups have their own colours.
            form.setRowVisible(row, not (scene.mapped or (grouping and grouping.coloured)))

    def applied(self, style: FigureStyle) -> FigureStyle:
        """A layer whose tick was changed to agree with the window follows the window again."""
        for layer, tick in self.ticks.items():
            if tick.isChecked() != (layer in self._at_first):
                follows = tick.isChecked() == (layer in self._in_window)
                style = style.with_layer(layer, None if follows else tick.isChecked())
        curve, band, point = self._colours
        style = replace(style, curve_colour=curve, band_colour=band, point_colour=point)
        return replace(style, font=self.family.value)

    def _drawn(self) -> tuple[str, str, str]:
        curve, band, point = self._colours
        theme = themed(FigureStyle(curve_colour=curve, band_colour=band, point_colour=point))
        return theme.main, theme.band, theme.points

    def _ask(self, index: int) -> None:
        def chosen(colour: QColor) -> None:
            self._use_colours([*self._colours[:index], colour.name(), *self._colours[index + 1 :]])

        dialog = QColorDialog(QColor(self._drawn()[index]), self)
        configured(dialog, windowTitle=f"Colour of the {_COLOURS[index].lower()}")
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        dialog.colorSelected.connect(chosen)
        dialog.open()

    def _use_colours(self, colours: list[str]) -> None:
        self._colours = colours
        for button, colour in zip(self._buttons, self._drawn(), strict=True):
            swatch = QPixmap(32, 32)
            swatch.fill(Qt.GlobalColor.transparent)
            with QPainter(swatch) as painter:  # On white, as in the figure, a dark colour shows.
                painter.fillRect(0, 3, 26, 26, Qt.GlobalColor.white)
                painter.fillRect(2, 5, 22, 22, QColor(colour))
            button.setIcon(QIcon(swatch))
        self.edited.emit()


def _offered(scene: Scene, leader: Model) -> list[Layer]:
    """The layers that this kind of picture has."""
    absent = set() if (scene.table.uses.array == Use.MASKED).any() else {"masked"}
    absent |= {"beyond"} if scene.in_panels else set()
    absent |= {"setting"} if len(scene.measurements.inputs) == 1 or not scene.in_panels else set()
    absent |= set(_LAYERS) - {"points", "masked"} if scene.mapped else set()
    absent |= {"observed"} if answers_of(scene.measurements, leader) else set()
    return [layer for layer in _LAYERS if layer not in absent]
