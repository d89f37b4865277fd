"""Prepares the data points for drawing: as markers if they are few, or else as a density image."""

import math
from dataclasses import dataclass, fields
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from gpdesk.arrays import Array, Indices, Mask
from gpdesk.scene.scene import Scene
from gpdesk.scene.view import View, column_across, group_input
from gpdesk.table.measurements import Measurements
from gpdesk.table.table import Use

MAX_MARKERS = 4000
_MAX_GROUPED = 20_000  # markers of groups, which a density image could not tell apart
SHADES = 64  # a density picture has this many shades for each `Use`
_PILE_WIDTH = 12  # the most pixels over which yes or no points are counted together
_UNPILED = 40  # So many of them can be told apart, unless they coincide.
_BLOCK = 65_536  # This many rows are handled at a time, so that temporary arrays stay in the cache.


@dataclass(frozen=True, eq=False)
class Piles:
    """A histogram along x of the points at y = 0, and of those at y = 1."""

    x: Array
    y: Array
    counts: Indices

    @classmethod
    def of(cls, view: View, x: Array, y: Array) -> "Piles":
        """The bins lie on a lattice that a pan does not move."""
        step = 2.0 ** math.floor(math.log2((view.right - view.left) * _PILE_WIDTH / view.width))
        seen = (x >= view.ends[0]) & (x <= view.ends[1])
        bins, counts = np.unique(
            2 * np.rint(view.placed(x[seen]) / step) + (y[seen] > 0.5), return_counts=True
        )
        return cls(view.unplaced(bins // 2 * step), bins % 2, counts)


@dataclass(frozen=True, eq=False)
class Markers:
    rows: Indices
    x: Array
    y: Array
    errors: Array | None
    uses: NDArray[np.int8]
    groups: Array | None = None  # the code of each one's group
    subjects: Array | None = None  # and of its subject
    sides: Array | None = None  # -1 if its value lies below y, 1 if above, and otherwise 0

    @cached_property
    def overlap(self) -> bool:
        """Whether yes or no points would hide one another."""
        return len(self.x) > _UNPILED or len(np.unique(self.x + 1j * self.y)) < len(self.x)

    def take(self, kept: Mask) -> "Markers":
        arrays = (getattr(self, field.name) for field in fields(self))
        return Markers(*(None if own is None else own[kept] for own in arrays))  # type: ignore[arg-type]

    @cached_property
    def links(self) -> tuple[Indices, Indices]:
        """The two ends of each line that joins a subject's successive points within a group."""
        if self.subjects is None:
            return np.arange(0), np.arange(0)
        keys = np.array([self.subjects, self.subjects if self.groups is None else self.groups])
        order = np.lexsort((self.x, *keys))
        order = order[self.uses[order] != Use.MASKED]
        joined = (keys[:, order[1:]] == keys[:, order[:-1]]).all(axis=0)
        return order[:-1][joined], order[1:][joined]


@dataclass(frozen=True, eq=False)
class Density:
    """An image of many points. An empty pixel is 0, and any other is use * SHADES + its shade."""

    view: View
    pixels: NDArray[np.uint8]
    uses: frozenset[Use]
    limits: Markers | None = None  # the rows that lie beyond a limit, which the image leaves out
    piles: Piles | None = None  # of the fitted rows, if every y is 0 or 1


Cloud = Markers | Density


def cloud(scene: Scene, view: View, among: Indices | None = None) -> Cloud:
    """The points of all rows, or of those in `among`. Many points are cropped to the view."""
    measurements = scene.measurements
    x, y = column_across(measurements).coordinates, measurements.y.values
    uses, shown = measurements.table.uses.array, measurements.complete
    if among is not None:
        shown = shown & np.isin(np.arange(len(x)), among, kind="table")
    if np.count_nonzero(shown) > MAX_MARKERS:
        low, high = (10**view.bottom, 10**view.top) if view.log_y else (view.bottom, view.top)
        shown = shown & (x >= view.ends[0]) & (x <= view.ends[1]) & (y >= low) & (y <= high)
    rows = np.flatnonzero(shown)
    j, subject = group_input(measurements), measurements.subject
    groups = None if j is None else measurements.inputs[j].values
    few = len(rows) <= MAX_MARKERS
    if not few and groups is not None and scene.by_group:
        kinds = groups[rows] * len(Use) + uses[rows]
        rows, few = rows[_distinct(view.across(x[rows]), view.down(y[rows]), kinds)], True

    def markers(rows: Indices) -> Markers:
        more = measurements.bars, groups, subject.values if subject else None
        errors, codes, subjects = (None if own is None else own[rows] for own in more)
        sides = sides_of(measurements, rows)
        return Markers(rows, x[rows], y[rows], errors, uses[rows], codes, subjects, sides)

    if few:
        return markers(rows)
    limits = piles = None
    if (sides := sides_of(measurements, rows)) is not None:
        beyond, rows = rows[sides != 0], rows[sides == 0]
        across, down = view.across(x[beyond]), view.down(y[beyond])
        limits = markers(beyond[_distinct(across / 4, down / 4, sides[sides != 0] + 1)])
    elif np.isin(y[rows[:MAX_MARKERS]], (0, 1)).all():
        fitted = rows[uses[rows] == Use.FITTED]
        piles = Piles.of(view, x[fitted], y[fitted])
    shape = view.height + 1, view.width + 1
    cells = np.empty(len(rows), np.intp)
    for start in range(0, len(rows), _BLOCK):
        block = rows[start : start + _BLOCK]
        down, across = view.down(y[block]).astype(np.intp), view.across(x[block]).astype(np.intp)
        cells[start : start + _BLOCK] = down * shape[1] + across
    pixels, used, present = np.zeros(shape, np.uint8), uses[rows], set()
    for use in Use.MASKED, Use.HELD_OUT, Use.FITTED:
        if (mine := used == use).any():
            counts = np.bincount(cells if mine.all() else cells[mine], minlength=pixels.size)
            shades = _shades(counts.reshape(shape))
            np.add(shades, np.uint8(use * SHADES), out=pixels, where=shades > 0)
            present.add(use)
    return Density(view, pixels, frozenset(present), limits, piles)


def sides_of(measurements: Measurements, rows: Indices) -> Array | None:
    sides = measurements.y.sides
    return None if sides is None else sides.array[rows].astype(float)


def _distinct(across: Array, down: Array, kinds: Array) -> Indices:
    """One point of each kind in each square of pixels. Unlike a subsample, it keeps lone points."""
    kept, side = np.arange(len(kinds)), 2
    while side == 2 or len(kept) > _MAX_GROUPED:
        squares = (kinds[kept] * 2**16 + across[kept] // side) * 2**16 + down[kept] // side
        kept, side = kept[np.unique(squares, return_index=True)[1]], side + 1 + side // 4
    return np.sort(kept)


def _shades(counts: Indices) -> NDArray[np.uint8]:
    """Spread each point over 3 x 3 pixels, and shade by the log of the count."""
    padded = np.pad(np.minimum(counts, 7000).astype(np.uint16), 1)
    columns = padded[:-2] + padded[1:-1] + padded[2:]
    dots = columns[:, :-2] + columns[:, 1:-1] + columns[:, 2:]
    most = max(int(dots.max()), 8)
    ramp = np.log(np.arange(1, most + 1)) / np.log(most)
    shades: NDArray[np.uint8] = np.append(0, 1 + ramp * (SHADES - 2)).astype(np.uint8).take(dots)
    return shades
