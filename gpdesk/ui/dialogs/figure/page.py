"""The figure's size, resolution and font size, with presets for print and for slides."""

from dataclasses import astuple, replace

from PySide6.QtWidgets import QDoubleSpinBox, QGridLayout

from gpdesk.scene.figure_style import FONT_SIZES, RESOLUTIONS, SIDES, FigureStyle, Page
from gpdesk.ui.dialogs.figure.section import Section
from gpdesk.ui.widgets.choice import Choice
from gpdesk.ui.widgets.looks import configured, plain_label

PRESETS = {
    Page(): "A document (160 mm)",
    Page(85, 65, 600): "A journal column (85 mm)",
    Page(175, 100, 600): "Two journal columns (175 mm)",
    Page(320, 180, 150, 18): "A slide (16:9)",
}
_FIELDS = {  # label, suffix, range and decimals, in the order of the fields of `Page`
    "width": ("Width", " mm", SIDES, 1),
    "height": ("Height", " mm", SIDES, 1),
    "dpi": ("PNG resolution", " dpi", RESOLUTIONS, 0),
    "font_size": ("Font size", " pt", FONT_SIZES, 1),
}
_PANEL_AREA, _TALLEST = 1600, 230  # mm² for each panel with its labels, and a journal's page in mm


def presets(panels: int) -> dict[Page, str]:
    """A narrow page grows taller until every panel has room."""

    def grown(page: Page) -> Page:
        needed = min(5 * round(panels * _PANEL_AREA / page.width / 5), _TALLEST)
        return replace(page, height=max(page.height, needed))

    return {grown(page): name for page, name in PRESETS.items()}


class PageSection(Section):
    def __init__(self, page: Page, panels: int) -> None:
        super().__init__()
        self._presets = presets(panels)
        options = self._presets | {None: "Another size"}
        self.preset = Choice("Made for", "Sets the sizes beside it.", options, self._show)
        self.boxes: dict[str, QDoubleSpinBox] = {}
        grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setVerticalSpacing(2)
        grid.setHorizontalSpacing(12)
        grid.addWidget(plain_label("Made for"), 0, 0)
        grid.addWidget(self.preset, 1, 0)
        grid.setColumnStretch(0, 1)
        for i, (name, (label, suffix, (low, high), decimals)) in enumerate(_FIELDS.items(), 1):
            box = QDoubleSpinBox(minimum=low, maximum=high, suffix=suffix, decimals=decimals)
            self.boxes[name] = configured(box, accessibleName=label, value=getattr(page, name))
            box.valueChanged.connect(self._follow)
            grid.addWidget(plain_label(label), 0, i)
            grid.addWidget(box, 1, i)
        self._follow()

    @property
    def page(self) -> Page:
        width, height, dpi, font_size = (box.value() for box in self.boxes.values())
        return Page(width, height, round(dpi), font_size)

    def applied(self, style: FigureStyle) -> FigureStyle:
        return replace(style, page=self.page)

    def _show(self, page: Page | None) -> None:
        for box, value in zip(self.boxes.values(), astuple(page or self.page), strict=True):
            box.setValue(value)

    def _follow(self) -> None:
        self.preset.show_value(self.page if self.page in self._presets else None)
        self.edited.emit()
