"""The legend's place, and the words of its entries."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import chain, pairwise

from PySide6.QtWidgets import QCheckBox, QLineEdit, QWidget

from gpdesk.scene.figure_style import FigureStyle, LegendPlace
from gpdesk.scene.frames.groups import grouping_of, stacked
from gpdesk.scene.scene import Scene
from gpdesk.ui.dialogs.figure.section import Section
from gpdesk.ui.widgets.choice import Choice
from gpdesk.ui.widgets.layouts import STRETCH, hbox, panel, vbox
from gpdesk.ui.widgets.looks import configured, muted_label, plain_label

_PLACES: dict[LegendPlace, str] = {
    "automatic": "Automatic",
    "above": "Above the plot",
    "emptiest": "The emptiest corner",
    "top left": "Top left",
    "top right": "Top right",
    "bottom left": "Bottom left",
    "bottom right": "Bottom right",
    "none": "No legend",
}
_TIP = "Automatic takes a corner if the legend hides nothing there, and otherwise goes above."


class LegendSection(Section):
    def __init__(self, scene: Scene) -> None:
        super().__init__()
        self._style = scene.figure  # with the captions of entries that have come and gone
        self._rows: dict[str, tuple[QCheckBox, QLineEdit]] = {}
        self._holder, self._slot = QWidget(), vbox()
        places = dict(_PLACES)
        tiled = stacked(scene) or ((grouping := grouping_of(scene)) and grouping.apart)
        if scene.in_panels or tiled:  # One legend serves all the panels, so it has no corner.
            own = "above" if scene.figure.legend == "none" else scene.figure.legend
            places = {own: _PLACES["above"], "none": _PLACES["none"]}
        self.place = Choice("Place of the legend", _TIP, places, lambda _: self.edited.emit())
        self.place.show_value(scene.figure.legend)
        place = panel(hbox(plain_label("Place"), (self.place, 1)))
        what = "the heading of a map" if scene.mapped else "an entry"
        hint = muted_label(f"Type to reword {what}. Untick it to leave it out.")
        self.setLayout(vbox(place, self._slot, hint, STRETCH, spacing=12))
        place.setHidden(scene.mapped)

    def applied(self, style: FigureStyle) -> FigureStyle:
        return replace(style, legend=self.place.value, captions=self._captioned().captions)

    def offer(self, words: Mapping[str, str]) -> None:
        """Gives each entry a row, in which its automatic words are the hint."""
        if list(words) != list(self._rows):
            self._style = self._captioned()
            self._rows = {key: self._row(key, text) for key, text in words.items()}
            self._holder.hide()
            self._holder.deleteLater()
            self._holder = panel(vbox(*(hbox(*row) for row in self._rows.values())))
            self._slot.addWidget(self._holder)
            self._holder.show()
            for first, second in pairwise(chain([self.place], *self._rows.values())):
                QWidget.setTabOrder(first, second)
        for key, (_, field) in self._rows.items():
            field.setPlaceholderText(words[key])

    def _row(self, key: str, automatic: str) -> tuple[QCheckBox, QLineEdit]:
        shown = bool(self._style.caption(key, automatic))
        field = configured(self.field(automatic, self._style.caption(key, "")), enabled=shown)
        tick = configured(QCheckBox(), checked=shown, accessibleName=f"List {automatic}")
        tick.toggled.connect(field.setEnabled)
        tick.toggled.connect(self.edited)
        return tick, field

    def _captioned(self) -> FigureStyle:
        style = self._style
        for key, (tick, field) in self._rows.items():
            style = style.with_caption(
                key, (field.text().strip() or None) if tick.isChecked() else ""
            )
        return style
