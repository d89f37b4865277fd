"""Which groups are drawn, and where each one's panel lies."""

import re
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from gpdesk.scene.scene import Display, Scene
from gpdesk.scene.view import group_input, input_across
from gpdesk.table.measurements import Measurements

MAX_TOGETHER = 8  # each has its own colour and marker
_MAX_DOUBLE_BANDS = 2  # With more groups on one plot, two bands for each cannot be told apart.
_WELL = re.compile(r"([A-P])0?([1-9]|1\d|2[0-4])", re.IGNORECASE)  # on plates of up to 384


@dataclass(frozen=True)
class Group:
    code: int
    label: str
    name: str  # A label that is a bare number follows its column's name.
    rank: int  # its place among the groups that have rows, which decides its colour and marker


@dataclass(frozen=True)
class Grouping:
    """The groups that have rows, those of them that are not hidden, and their layout."""

    input: int
    groups: tuple[Group, ...]
    shown: tuple[Group, ...]
    apart: bool
    lists_hidden: bool = True  # whether the legend does, so that a click can bring them back

    @property
    def coloured(self) -> bool:
        """Whether each has a look of its own. Many panels are told apart by their titles alone."""
        return not self.apart or len(self.groups) <= MAX_TOGETHER

    @property
    def wells(self) -> list[tuple[int, int]] | None:
        """The row and column of each group shown, if they are wells that fill much of a plate."""
        found = [_WELL.fullmatch(group.label) for group in self.shown]
        wells = {(ord(m[1].upper()), int(m[2])): None for m in found if m}
        if len(wells) < max(len(found), MAX_TOGETHER + 1):
            return None
        rows, columns = (sorted(set(side)) for side in zip(*wells, strict=True))
        plate = len(rows) > 1 and len(columns) > 1 and 2 * len(wells) >= len(rows) * len(columns)
        return [(rows.index(r), columns.index(c)) for r, c in wells] if plate else None


def grouping_of(scene: Scene) -> Grouping | None:
    """None unless the plot has a curve for each group. If all are hidden, all are shown."""
    j, display = group_input(scene.measurements), scene.display
    if j is None or not scene.by_group:
        return None
    groups = _groups(tuple(own.measurements for own in scene.responses), j)
    hidden = set(display.hidden_groups)
    shown = tuple(group for group in groups if group.label not in hidden) or groups
    apart = display.layout == "apart" if display.layout else len(shown) > MAX_TOGETHER
    return Grouping(j, groups, shown, apart and bool(shown))


def stacked(scene: Scene) -> bool:
    """Whether the responses are drawn one above another, which maps and tiles leave no room for."""
    if not scene.all_results or scene.mapped:
        return False
    # Missing cells can make one response a series, and leave another without a time to run along.
    kinds = {e.in_panels or (e.by_group, input_across(e.measurements)) for e in scene.each}
    if len(kinds) > 1:
        return False
    return not ((grouping := grouping_of(scene)) and grouping.apart)


def uncrowded(scene: Scene) -> Display:
    """The display, with only the curves' bands if many overlap, unless the figure asks for more."""
    display, grouping = scene.display, grouping_of(scene)
    crowded = grouping and not grouping.apart and len(grouping.shown) > _MAX_DOUBLE_BANDS
    if crowded and display.function_band and "observed" not in scene.figure.shown:
        return replace(display, observed_band=False)
    return display


@lru_cache(maxsize=4)
def _groups(responses: tuple[Measurements, ...], j: int) -> tuple[Group, ...]:
    """Those that have rows in any response, so that a group has one colour in all of them."""
    column, rows = responses[0].inputs[j], np.any([own.complete for own in responses], axis=0)
    codes = np.flatnonzero(np.bincount(column.values[rows].astype(np.intp)))
    labels = {code: column.levels[code] for code in codes.tolist()}
    return tuple(
        Group(code, text, f"{column.name} {text}" if re.fullmatch(r"[-\d.]+", text) else text, i)
        for i, (code, text) in enumerate(labels.items())
    )
