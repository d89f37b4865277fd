"""How the user wants the figure to look, in the window and in exports."""

from dataclasses import dataclass, replace


@dataclass(frozen=True)
class AxisStyle:
    """The user's choices for the axis of one column. Whatever is left empty is automatic."""

    column: str  # the column's name
    title: str = ""
    low: float | None = None  # a typed end, as a coordinate: dates are in days
    high: float | None = None
    reversed: bool = False


@dataclass(frozen=True)
class FigureStyle:
    title: str = ""
    axes: tuple[AxisStyle, ...] = ()

    def axis(self, column: str) -> AxisStyle:
        return next((axis for axis in self.axes if axis.column == column), AxisStyle(column))

    def with_axis(self, axis: AxisStyle) -> "FigureStyle":
        others = tuple(other for other in self.axes if other.column != axis.column)
        return replace(self, axes=others if axis == AxisStyle(axis.column) else (*others, axis))


UNSTYLED = FigureStyle()
