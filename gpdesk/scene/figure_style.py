"""How the user wants the figure to look.

The title and the axes apply to the window too. The rest applies to exported figures alone.
"""

import re
from dataclasses import dataclass, replace
from typing import Literal

from gpdesk.errors import InputError

SIDES = 40, 600  # the shortest and longest side of a figure, in millimetres
RESOLUTIONS = 72, 600  # dots per inch
FONT_SIZES = 5, 36  # points
_MM_PER_POINT = 5  # This lets the shortest side take an 8-point font.

Layer = Literal[
    "points", "masked", "curve", "function", "observed", "samples", "grid", "beyond", "setting"
]
Corner = Literal["top left", "top right", "bottom left", "bottom right"]
# "automatic" is a corner in which the legend hides nothing or, if there is none, above the plot.
LegendPlace = Literal["automatic", "above", "emptiest", Corner, "none"]


@dataclass(frozen=True)
class Page:
    """The size and resolution of an exported figure. Lines and markers grow with its font."""

    width: float = 160.0  # millimetres
    height: float = 100.0
    dpi: int = 300
    font_size: float = 8.0  # points

    def __post_init__(self) -> None:
        for what, unit, (low, high), values in (
            ("sides of a figure lie", "mm", SIDES, (self.width, self.height)),
            ("resolution of a figure lies", "dpi", RESOLUTIONS, (self.dpi,)),
            ("font size of a figure lies", "points", FONT_SIZES, (self.font_size,)),
        ):
            if not all(low <= value <= high for value in values):
                raise InputError(f"The {what} between {low} and {high} {unit}.")

    @property
    def fitting_font_size(self) -> float:
        """The font size, reduced if the axes and their titles would leave no room for a plot."""
        return min(self.font_size, min(self.width, self.height) / _MM_PER_POINT)


@dataclass(frozen=True)
class AxisStyle:
    """The user's choices for the axis of one column. Whatever is left empty is automatic."""

    column: str  # the column's name
    title: str = ""
    low: float | None = None  # a typed end, as a coordinate: dates are in days
    high: float | None = None
    reversed: bool = False


def style_of(axes: tuple[AxisStyle, ...], column: str) -> AxisStyle:
    return next((axis for axis in axes if axis.column == column), AxisStyle(column))


def with_style(axes: tuple[AxisStyle, ...], axis: AxisStyle) -> tuple[AxisStyle, ...]:
    if axis == style_of(axes, axis.column):
        return axes
    others = tuple(other for other in axes if other.column != axis.column)
    return others if axis == AxisStyle(axis.column) else (*others, axis)


@dataclass(frozen=True)
class Caption:
    """The user's words for one entry of the legend, or for the heading of a map."""

    key: str
    text: str  # if empty, the entry is left out


@dataclass(frozen=True)
class FigureStyle:
    title: str = ""
    axes: tuple[AxisStyle, ...] = ()
    page: Page = Page()
    legend: LegendPlace = "automatic"
    captions: tuple[Caption, ...] = ()
    font: str = ""  # a family; this and the colours are automatic if they are empty
    curve_colour: str = ""  # as #rrggbb
    band_colour: str = ""
    point_colour: str = ""
    # A layer that is in neither of these is drawn if the window draws it.
    shown: tuple[Layer, ...] = ()
    hidden: tuple[Layer, ...] = ()

    def __post_init__(self) -> None:
        colours = self.curve_colour, self.band_colour, self.point_colour
        if not all(re.fullmatch(r"(#[0-9a-fA-F]{6})?", colour) for colour in colours):
            raise ValueError("A colour is written as #rrggbb.")

    def axis(self, column: str) -> AxisStyle:
        return style_of(self.axes, column)

    def with_axis(self, axis: AxisStyle) -> "FigureStyle":
        return replace(self, axes=with_style(self.axes, axis))

    def caption(self, key: str, automatic: str) -> str:
        return next((each.text for each in self.captions if each.key == key), automatic)

    def with_caption(self, key: str, text: str | None) -> "FigureStyle":
        """None restores the automatic words."""
        if text == next((each.text for each in self.captions if each.key == key), None):
            return self
        others = tuple(other for other in self.captions if other.key != key)
        return replace(self, captions=others if text is None else (*others, Caption(key, text)))

    def with_layer(self, layer: Layer, drawn: bool | None) -> "FigureStyle":
        """With None, the layer is drawn if the window draws it."""
        shown, hidden = (
            tuple(other for other in own if other != layer) + (layer,) * (drawn is wanted)
            for own, wanted in ((self.shown, True), (self.hidden, False))
        )
        return replace(self, shown=shown, hidden=hidden)


UNSTYLED = FigureStyle()
