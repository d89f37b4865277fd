"""Guides that lead from a reading on the y axis, across to the curve, and down to its x."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Guide:
    """The x are coordinates. An x of NaN leaves a level line, and an end may be infinite."""

    y: float
    x: float
    low: float  # the ends of the interval for x
    high: float
    group: int | None = None  # the code of the group's level, if it concerns one group
    label: str = ""
