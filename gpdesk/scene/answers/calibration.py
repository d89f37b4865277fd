"""The x for readings and for levels of the curve, as a table and as guides on the plot."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import groupby
from typing import NamedTuple

import numpy as np

from gpdesk.analysis.inversion import SEVERAL, UNLEVELLED, Inverse, StandardCurve
from gpdesk.arrays import Array, Indices, Mask
from gpdesk.errors import InputError
from gpdesk.gp.fit import Fit
from gpdesk.gp.model import Direction
from gpdesk.scene.answers.labels import column_of_texts
from gpdesk.scene.answers.readings import readings
from gpdesk.scene.frames.guides import Guide
from gpdesk.scene.requests import Calibration
from gpdesk.scene.scene import Scene
from gpdesk.scene.view import column_across
from gpdesk.table import wording
from gpdesk.table.cells import Cells
from gpdesk.table.identifiers import is_time
from gpdesk.table.measurements import Measurements
from gpdesk.table.table import Column, Table, Use

_MOST_GUIDES = 30  # More would hide the curve.
_MOST_ROWS = 200_000
_MOST_REPLICATES = 4
USUAL_LEVEL = "50%"  # It is read if nothing else is asked.
_PART_OF_RISE = "The curve has not levelled off, so a percentage is of its change within the data."

_AS_CHANCES = "Each reading is taken as a true chance, between 0 and 1."


@dataclass(frozen=True, eq=False)
class Calibrated:
    """A row for each level of each curve, and then for each reading on each curve."""

    table: Table  # to copy or save; it ends with y, x, low, high and a remark
    found: Inverse  # the same rows, with their open ends
    levels: int  # how many of the first rows are levels
    ends: Array  # (rows, 2): the range of the data from which each row was read
    guides: tuple[Guide, ...]
    caveat: str  # on the numbers
    note: str  # on the numbers and the plot
    cure: Direction | None  # the direction to offer, if a reading has several answers

    def text(self, row: int, index: int) -> str:
        column, part = self.table.columns[index], index - len(self.table.columns) + 4
        if part not in range(3):
            value = column.cells[row]
            return wording.cell(value, column, 4 if row < self.levels else None)
        own = [each[row] for each in (self.found.value, self.found.low, self.found.high)]
        ends = self.ends[row]
        if not (width := np.ptp(np.clip(own[1:], *ends))) and np.isinf(own).any():
            own = [max(own[1:], key=abs), math.nan, math.nan]  # It lies wholly beyond the data.
        if math.isinf(own[part]):
            upper = int(own[part] > 0)
            side = ("before", "after") if column.kind == "date" else ("below", "above")
            column = _places(column, "", ends)  # Dates then show a time only if the data's do.
            end = column.cells[upper]
            return f"{side[upper]} {wording.cell(end, column, wording.digits_between(*ends) - 2)}"
        values = self.found.pair[row] if math.isnan(own[0]) and not part else [own[part]]
        step = max(width, 1e-7 * np.ptp(ends)) / 50
        return " or ".join(wording.position(v, column, step) for v in values if np.isfinite(v))


class _Sample(NamedTuple):
    name: str
    values: list[float]


class _Part(NamedTuple):
    """Some rows of the answer, which are all read on one curve."""

    curve: StandardCurve
    names: list[str]
    found: Inverse


def calibration_guides(scene: Scene, fit: Fit) -> tuple[Guide, ...]:
    """What a figure draws: nothing unless the user has asked, and the question can be answered."""
    try:
        asked, level = scene.calibration, scene.display.level
        return calibrated(asked, scene.measurements, fit, level).guides if asked else ()
    except InputError:
        return ()


def calibrated(
    asked: Calibration, measurements: Measurements, fit: Fit, level: float
) -> Calibrated:
    """Raises `InputError` if the request cannot be read, or does not suit the fit."""
    j, inputs, y = fit.data.group_input, measurements.inputs, measurements.y
    x, labels = (inputs[0], ()) if j is None else (inputs[1 - j], inputs[j].levels)
    curves, left_out = _curves(fit, labels, asked.group)
    typed, outcome = list(readings(asked.readings)), fit.model.likelihood.outcome
    rows = unknowns(measurements, fit)
    if (len(typed) + len(rows)) * len(curves) > _MOST_ROWS:
        raise InputError(f"There may be {_MOST_ROWS:,} answers. Give fewer readings, or one group.")
    wanted = asked.levels if asked.levels.strip() or typed or len(rows) else USUAL_LEVEL
    parts = [part for curve in curves for part in _levels(curve, wanted, level, x)]
    levels = sum(len(part.names) for part in parts)
    for curve in curves:
        # A row that names its group is read on that group's curve alone.
        own = rows if j is None else rows[_may_be(inputs[j].values[rows], curve.group)]
        in_table = _readings_in(measurements, own)
        parts += _read(curve, [*_samples(typed), *_samples(in_table)], level)
    each = zip(*(vars(part).values() for _, _, part in parts), strict=True)
    found = Inverse(*(np.concatenate(arrays) for arrays in each))
    owners = [part.curve for part in parts for _ in part.names]
    names = [name for part in parts for name in part.names]
    groups = np.array([curve.group for curve in owners], float)
    numbers = found.value, found.low, found.high
    titles = "", *(f": {wording.percent(level)} {end}" for end in ("low", "high"))
    table = Table.of(
        column_of_texts("Sample", names),
        *([] if j is None else [replace(inputs[j], cells=Cells.of(groups))]),
        Column(y.name, Cells.of(found.y), y.unit),
        *(_places(x, title, own) for title, own in zip(titles, numbers, strict=True)),
        column_of_texts("Remark", found.remarks.tolist()),
    )
    has_readings = len(table) > levels
    # Once there are readings, the levels would only be taken for more of them.
    drawn = [i for i in range(levels if has_readings else 0, len(table)) if np.isfinite(found.y[i])]

    def guide(i: int) -> Guide:
        step = np.ptp(np.clip([found.low[i], found.high[i]], *owners[i].sites[[0, -1]])) / 20
        value = wording.position(found.value[i], x, step) if np.isfinite(found.value[i]) else ""
        label = f"{wording.shortened(names[i].partition(':')[0], 20)}: {value}".strip(": ")
        own = found.y[i], found.value[i], found.low[i], found.high[i]
        return Guide(*own, owners[i].group if labels else None, label)

    caveat = f"{left_out} {_PART_OF_RISE * (UNLEVELLED in found.remarks)}".strip()
    caveat = f"{caveat} {_AS_CHANCES * (has_readings and outcome == 'binary')}".strip()
    crowded = f" The plot shows the first {_MOST_GUIDES}." * (len(drawn) > _MOST_GUIDES)
    several = next((curve for curve, _, part in parts if SEVERAL in part.remarks), None)
    return Calibrated(
        table,
        found,
        levels,
        np.array([(curve.sites[0], curve.sites[-1]) for curve in owners]),
        tuple(map(guide, drawn[:_MOST_GUIDES])),
        caveat,
        (caveat + crowded).strip(),
        None if several is None else "rising" if several.rises else "falling",
    )


def unknowns(measurements: Measurements, fit: Fit) -> Indices:
    """The rows that have a reading and no x. A single yes or no is no reading."""
    x, y = column_across(measurements), measurements.y
    if fit.is_yes_no or not (fit.data.is_series or fit.data.group_input is not None):
        return np.arange(0)
    unmasked = measurements.table.uses.array == Use.FITTED.value
    return np.flatnonzero(np.isnan(x.entries) & np.isfinite(y.values) & unmasked)


def _may_be(codes: Array, group: int) -> Mask:
    return np.asarray(np.isnan(codes) | (codes == group))


def _readings_in(measurements: Measurements, rows: Indices) -> Iterator[tuple[str, float]]:
    """A limit is listed as a missing reading, as it is when typed."""
    y = measurements.y
    for name, row in zip(_row_names(measurements, rows), rows.tolist(), strict=True):
        if y.sides and (side := y.sides[row]):
            yield f"{name} {wording.cell(complex(y.cells[row], side), y)}", math.nan
        else:
            yield name, y.cells[row]


def _row_names(measurements: Measurements, rows: Indices) -> list[str]:
    """The rows' labels, from the column without a role that tells them apart best.

    A label that all or many rows share, such as "unknown", names no sample, and gets a row number.
    """
    columns = enumerate(measurements.table.columns)
    spare = [c for i, c in columns if c.levels and i not in measurements.roles.columns]
    each = (
        [wording.cell(code, column) for code in column.values[rows].tolist()] for column in spare
    )
    labels = max(each, key=lambda own: len(set(own)), default=[""] * len(rows))
    counts = Counter(labels)
    of_samples = len(counts) > 1 and max(counts.values()) <= _MOST_REPLICATES
    return [
        label if label and of_samples else f"{label} (row {row})" if label else f"Row {row}"
        for label, row in zip(labels, (rows + 1).tolist(), strict=True)
    ]


def _samples(named: Iterable[tuple[str, float]]) -> list[_Sample]:
    """Readings that share a name are replicates of one sample."""
    found: dict[str | int, _Sample] = {}
    for i, (name, value) in enumerate(named):
        key = name if name and math.isfinite(value) else i
        found.setdefault(key, _Sample(name, [])).values.append(value)
    return list(found.values())


def _read(curve: StandardCurve, samples: list[_Sample], level: float) -> Iterator[_Part]:
    """Neighbours with equally many replicates are read together. There is always one part."""
    runs = [(n, list(run)) for n, run in groupby(samples, lambda sample: len(sample.values))]
    for count, run in runs or [(1, [])]:
        names = [sample.name + f" (mean of {count})" * (count > 1) for sample in run]
        means = np.array([sum(sample.values) / count for sample in run])
        yield _Part(curve, names, curve.invert(means, level, replicates=count))


def _levels(curve: StandardCurve, text: str, level: float, x: Column) -> Iterator[_Part]:
    """Where the true curve has made the typed percentages of its rise, or has the typed y."""
    words = re.split(r"[;\s]+|,\s|(?<=%),?", re.sub(r"\s+%", "%", text))
    if percents := [wording.read_number(word[:-1]) for word in words if word.endswith("%")]:
        binary = curve.fit.model.likelihood.outcome == "binary"
        of = "chance" if binary else f"of the {'rise' if curve.rises else 'fall'}"
        names = [f"{p:g}% {of}" for p in percents]
        if x.kind == "number" and not is_time(x.name):  # It may be a dose.
            term = "ED{0:g} or LD{0:g}" if binary else "EC{0:g}" if curve.rises else "IC{0:g}"
            names = [f"{term.format(p)}: {name}" for p, name in zip(percents, names, strict=True)]
        yield _Part(curve, names, curve.at_shares(np.divide(percents, 100), level))
    if heights := [wording.read_number(word) for word in words if word and not word.endswith("%")]:
        names = [f"Curve at {height:g}" for height in heights]
        yield _Part(curve, names, curve.invert(np.array(heights), level, observed=False))


def _curves(fit: Fit, labels: tuple[str, ...], chosen: str) -> tuple[list[StandardCurve], str]:
    """The chosen group's curve, or else that of every group, with a sentence on any left out."""
    if chosen in labels or not labels:
        return [StandardCurve.of(fit, labels.index(chosen) if labels else 0)], ""
    curves, empty = [], []
    for group, label in enumerate(labels):
        try:
            curves.append(StandardCurve.of(fit, group))
        except InputError:
            empty.append(label)
    note = f"Too few points in: {wording.shortened(', '.join(empty), 60)}." * bool(empty)
    if not curves:
        raise InputError(note)
    return curves, note


def _places(x: Column, title: str, values: Array) -> Column:
    """An open end is an empty cell, since a spreadsheet has no infinity."""
    cells = Cells.of(x.cells_at(np.where(np.isfinite(values), values, np.nan)))
    return Column(x.name + title, cells, x.unit, x.kind, zone=x.zone)
