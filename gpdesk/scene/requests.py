"""The numbers that the user has asked for. A project keeps them, and a report answers them."""

from dataclasses import dataclass
from typing import Literal

from gpdesk.table import wording
from gpdesk.table.table import Column, Table


@dataclass(frozen=True)
class Where:
    """The choices in the Predict tab, as they were typed."""

    way: str
    first: str = ""  # where a grid starts; empty means at the data's first x
    last: str = ""
    count: int = 0  # a grid's points along each input; 0 means a number that suits the inputs
    reach: str = ""  # a forecast's length or its end; empty means one that suits the data
    step: str = ""  # the spacing in a forecast or in gaps; empty means that of the data
    typed: str = ""
    file: Table | None = None
    summed: Literal["", "total", "average"] = ""  # what a forecast shows in place of each step
    period: str = ""  # of those totals, such as "month" or a number of steps; empty means any


@dataclass(frozen=True)
class Span:
    """The range of x as it was typed, and whether to look for a dip instead of a peak."""

    first: str  # empty means the end of the data
    last: str
    dip: bool = False

    def ends(self, x: Column) -> tuple[float | None, float | None]:
        texts = self.first, self.last
        low, high = (wording.read_position(t, x) if t.strip() else None for t in texts)
        return low, high


@dataclass(frozen=True)
class Contrast:
    """The differences between groups that were asked for. Groups are named by their labels."""

    control: str = ""  # empty means the first group
    other: str = ""  # empty means each of the rest


@dataclass(frozen=True)
class Calibration:
    """What x is to be read for, as it was typed."""

    readings: str = ""
    group: str = ""  # the label of the group whose curve is used; empty means each of them
    levels: str = ""  # percentages of the curve's rise, or y; with no readings either, it is 50%
