"""Points with curves and bands through them, as arrays for a small chart to draw."""

from dataclasses import dataclass

from gpdesk.arrays import Array
from gpdesk.scene.view import View
from gpdesk.table.table import Column


@dataclass(frozen=True, eq=False)
class Trace:
    name: str  # for the key; it may be empty
    x: Array  # of the points
    y: Array
    along: Array  # the x of the curve and its band
    median: Array
    low: Array
    high: Array
    rival: Array | None = None  # another curve, drawn dashed
    start: float | None = None  # an x to mark with an upright line
    labels: tuple[str, ...] = ()  # if given, a small text for each point


@dataclass(frozen=True, eq=False)
class Traces:
    across: Column
    up: Column
    view: View
    each: tuple[Trace, ...]
    rival: str = ""  # the name of the dashed curves
    ranks: tuple[int, ...] = ()  # If the traces are of groups, these decide their colours.
