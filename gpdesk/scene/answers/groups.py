"""How groups differ, and each one's area, peak and slope, in the table's names and units."""

import re
from collections.abc import Callable
from dataclasses import astuple, dataclass, replace
from functools import partial

import numpy as np

from gpdesk.analysis.features import Estimate, features_by_group, span
from gpdesk.analysis.groups import Difference, differences, ranges
from gpdesk.errors import InputError
from gpdesk.gp.fit import Fit
from gpdesk.scene.answers.labels import column_of_texts
from gpdesk.scene.answers.shape import (
    amount,
    end_text,
    place_text,
    range_text,
    unit_of_area,
    unit_of_slope,
)
from gpdesk.scene.axes import log_floor
from gpdesk.scene.frames.groups import grouping_of
from gpdesk.scene.frames.traces import Trace, Traces
from gpdesk.scene.requests import Contrast, Span
from gpdesk.scene.scene import Scene
from gpdesk.scene.view import View, padded
from gpdesk.table import wording
from gpdesk.table.cells import Cells
from gpdesk.table.measurements import Measurements
from gpdesk.table.table import Column, Table
from gpdesk.text import bracketed, figure, in_words, quoted

_CONTROL = re.compile(
    r"\b(controls?|ctrl|untreated|placebo|vehicle|wild\W?type|wt|sham|mock|dmso|baseline)(?![a-z])"
)
_IN_SOLVENT = re.compile(r"([+&]| in | with ).*(dmso|vehicle)")  # "drug in DMSO" is no control.
_MOST_KEYS, _MOST_STRETCHES = 6, 3  # Longer lists are not spelled out.
MOST_COMPARED = 100  # groups at once, which is enough for a plate of 96 wells


@dataclass(frozen=True, eq=False)
class GroupDifferences:
    sentences: tuple[str, ...]  # one for each group compared, and a last one about the bands
    groups: tuple[int, ...]  # those that are drawn
    traces: Traces | None
    table: Table  # the curves and their bands

    def chart(self, scene: Scene) -> Traces | None:
        """The traces, each in the colour that its group has on the scene's plot."""
        grouping = grouping_of(scene)
        ranks = {group.code: group.rank for group in grouping.groups} if grouping else {}
        own = tuple(ranks.get(code, code) for code in self.groups)
        return self.traces and replace(self.traces, ranks=own)


@dataclass(frozen=True, eq=False)
class GroupFeatures:
    table: Table  # with a column for each value and for each end of its interval
    shown: Table  # without the ends and the notes
    texts: dict[int, list[str]]  # for the columns of `shown`, each value with its interval
    remark: str


def x_and_category(measurements: Measurements) -> list[Column]:
    """The inputs, with the category last."""
    return sorted(measurements.inputs, key=lambda column: column.kind == "category")


def resolved(asked: Contrast | None, measurements: Measurements) -> Contrast:
    """The contrast with a control filled in, and without labels that the table does not have."""
    asked, labels = asked or Contrast(), x_and_category(measurements)[-1].levels
    control = asked.control if asked.control in labels else _likely_control(labels)
    return Contrast(control, asked.other if asked.other in set(labels) - {control} else "")


def _likely_control(labels: tuple[str, ...]) -> str:
    """The label that says "control" and least else, or failing that the first."""
    texts = {label: label.lower().replace("_", " ") for label in labels}
    named = [
        label for label, t in texts.items() if _CONTROL.search(t) and not _IN_SOLVENT.search(t)
    ]
    first = "".join(labels[:1])
    return min(named, key=lambda label: len(_CONTROL.sub("", texts[label])), default=first)


def group_differences(
    fit: Fit, measurements: Measurements, asked: Contrast | None, level: float
) -> GroupDifferences:
    """Raises `InputError` if there is nothing to compare with."""
    if fit.data.group_input is None or len(x_and_category(measurements)[1].levels) < 2:
        raise InputError("A comparison needs two groups or more.")
    (x, category), y, asked = (
        x_and_category(measurements),
        measurements.y,
        resolved(asked, measurements),
    )
    labels, control, lacks = (
        category.levels,
        category.levels.index(asked.control),
        _why_no_curve(fit, x),
    )
    names = group_names(category)
    if lacks[control]:
        raise InputError(f"{names[control]} has {lacks[control]}. Compare with another group.")
    others = [g for g, label in enumerate(labels) if g != control and asked.other in ("", label)]
    if too_many := len(labels) > MOST_COMPARED and not asked.other:
        others = [g for g in others if g < MOST_COMPARED]
    found = differences(fit, control, others, level)
    sentences = [
        _sentence(found[g], names[g], names[control], x, y.unit)
        if g in found
        else f"{names[g]} cannot be compared: it has "
        f"{lacks[g] or f'no range of {x.name} in common with {names[control]}'}."
        for g in others
    ]
    if too_many:
        sentences.insert(0, f"{_only_first(MOST_COMPARED, category)} Compare any other by itself.")
    percent, each = wording.percent(level), list(found.values())
    along, *values = np.hstack([np.empty((4, 0)), *([d.x, d.median, d.low, d.high] for d in each)])
    up = Column(f"{y.name} minus that of {names[control]}", Cells.of([]), y.unit)
    parts = "", f": {percent} simultaneous low", f": {percent} simultaneous high"
    table = Table.of(
        replace(category, cells=Cells.of(np.repeat(list(found), [len(d.x) for d in each]))),
        replace(x, cells=Cells.of(x.cells_at(along))),
        *(Column(up.name + p, Cells.of(v), y.unit) for p, v in zip(parts, values, strict=True)),
    )
    if not found:
        return GroupDifferences(tuple(sentences), (), None, table)
    bands = {1: "The band holds", 2: "Both bands hold"}.get(
        len(each), f"All {len(each)} bands hold"
    )
    sentences.append(
        f"{bands} the true difference at every {x.name} at once, with a chance of {percent}."
    )
    ends = np.array([along.min(), along.max()])
    logs = fit.model.log_inputs
    plane = View(log_x=bool(logs), floor=log_floor(measurements, logs[0]) if logs else 0.0)
    (left, right), (bottom, top) = plane.placed(ends), padded(np.append(values, 0), 0.1)
    view = replace(plane, left=left, right=right, bottom=bottom, top=top)
    keys = [wording.shortened(f"{names[g]} − {names[control]}", 40) for g in found]
    keys = keys if len(keys) == 1 else [wording.shortened(names[g], 14) for g in found]
    traces = (
        Trace(
            key * (len(keys) <= _MOST_KEYS), d.x[:0], d.x[:0], d.x, d.median, d.low, d.high, 0 * d.x
        )
        for key, d in zip(keys, each, strict=True)
    )
    drawn = Traces(x, replace(up, name=f"difference in {y.name}"), view, tuple(traces))
    return GroupDifferences(tuple(sentences), tuple(found), drawn, table)


def _only_first(count: int, category: Column) -> str:
    return f"Only the first {count} of the {len(category.levels)} groups are included."


def _sentence(found: Difference, name: str, control: str, x: Column, unit: str) -> str:
    claims: list[str] = []
    for sign, word in (1, "higher"), (-1, "lower"):
        if runs := found.stretches(sign):
            top = max(np.r_[*runs], key=lambda i: abs(found.median[i]))
            least, most = sorted([sign * found.low[top], sign * found.high[top]])
            size = _size(abs(found.median[top]), least, most, unit)
            than = f" than {control}" * (not claims)
            claims.append(f"{word}{than} {_where(found, runs, x)}, by up to {size}")
    if claims:
        # Groups that differ from the start are compared for what happens to them afterwards.
        apart = found.low[0] > 0 or found.high[0] < 0
        change = (
            f" From first to last, the difference changes by {quoted(found.change.tolist(), unit)}."
        )
        return f"{name} is {'; and '.join(claims)}.{change * bool(apart)}"
    bound = max(found.high.max(), -found.low.min())
    step = 10 ** (np.floor(np.log10(bound)) - 1)  # A bound is rounded up.
    size = f"{figure(np.ceil(bound / step) * step)} {unit}".strip()
    return f"No clear difference between {name} and {control}; any is smaller than {size}."


def _size(middle: float, least: float, most: float, unit: str) -> str:
    """The interval of a clear difference does not reach 0, so its near end is not rounded to 0."""
    if least > most / 10:
        return quoted([middle, least, most], unit)
    return bracketed([quoted([middle], unit, digits=2), figure(least, 1), figure(most, 2)])


def _where(found: Difference, runs: list[slice], x: Column) -> str:
    def text(i: int) -> str:
        """A position is rounded to about two steps of the grid."""
        if x.kind == "date" or i not in (0, len(found.x) - 1):
            return wording.position(found.x[i], x, np.gradient(found.x)[i] * 2)
        return end_text(found.x[i], x, np.ptp(found.x))

    def stretch(run: slice) -> str:
        first, last = text(run.start), text(run.stop - 1)
        above, below = ("after", "before") if x.kind == "date" else ("above", "below")
        if (run.start == 0) != (run.stop == len(found.x)):
            return f"{above} {first}" if run.start else f"{below} {last}"
        return f"near {first}" if first == last else f"from {first} to {last}"

    if len(runs) > _MOST_STRETCHES:
        whole = f"between {text(runs[0].start)} and {text(runs[-1].stop - 1)}"
        return f"in {len(runs)} stretches of {x.name} {whole} {x.unit}".strip()
    return f"for {x.name} {in_words([stretch(run) for run in runs])} {x.unit}".strip()


def group_names(category: Column) -> list[str]:
    """A label such as 2 or A cannot stand alone in a sentence."""
    return [
        label if label[1:] and not re.match(r"[-+.\d]", label) else f"{category.name} {label}"
        for label in category.levels
    ]


def _why_no_curve(fit: Fit, x: Column) -> list[str]:
    """For each group, why it has no curve of its own. It is empty if it has one."""
    ends = ranges(fit.data)
    counts = np.bincount(fit.data.x[:, fit.data.group_input].astype(int), minlength=len(ends))
    few = "no rows", "only one row", f"rows at only one {x.name}"
    return [few[min(n, 2)] * bool(a >= b) for n, (a, b) in zip(counts, ends, strict=True)]


def group_features(
    fit: Fit, measurements: Measurements, asked: Span, level: float, most: int | None = None
) -> GroupFeatures:
    """Raises `InputError` if the range cannot be read. All groups have the same range.

    With `most`, only so many groups are included.
    """
    (x, category), y, percent = x_and_category(measurements), measurements.y, wording.percent(level)
    low, high = span(fit, *asked.ends(x))
    lacks, names = _why_no_curve(fit, x)[:most], group_names(category)[:most]
    found = features_by_group(fit, range(len(names)), low, high, level, dip=asked.dip)
    peak, none = "dip" if asked.dip else "peak", Cells.of([])
    kinds = {
        "area": Column("area", none, unit_of_area(x, y)),
        "change": Column("change", none, y.unit),
        "height": Column(peak, none, y.unit),
        "position": Column(f"{peak} at {x.name}", none, x.unit, x.kind, zone=x.zone),
        "slope": Column("steepest slope", none, unit_of_slope(x, y)),
        "slope_position": Column(f"steepest at {x.name}", none, x.unit, x.kind, zone=x.zone),
    }
    columns, texts = [replace(category, cells=Cells.of(np.arange(len(found))))], {}
    for i, (field, like) in enumerate(kinds.items(), 1):
        each = [None if lack else getattr(f, field) for f, lack in zip(found, lacks, strict=True)]
        values = np.array([astuple(e) if e else [np.nan] * 3 for e in each]).T
        for part, own in zip(("", f" {percent} low", f" {percent} high"), values, strict=True):
            columns.append(replace(like, name=like.name + part, cells=Cells.of(like.cells_at(own))))
        bare, is_place = replace(x, unit=""), field.endswith("position")
        write: Callable[[Estimate], str] = (
            partial(place_text, x=bare, extent=high - low) if is_place else amount
        )
        texts[i] = [write(e) if e else lack * (i == 1) for e, lack in zip(each, lacks, strict=True)]
    slack = (high - low) / 20  # A curve may be carried this far past its rows without remark.
    beyond = [first > low + slack or last < high - slack for first, last in ranges(fit.data)[:most]]
    remarks = "the range goes beyond the rows", f"the {peak} is at an end of the range"
    notes = [
        lack or (remarks[0] if out else remarks[1] * f.at_edge)
        for f, lack, out in zip(found, lacks, beyond, strict=True)
    ]
    columns.append(column_of_texts("note", notes))
    remark = f"From {range_text(low, high, x)}. "
    remark += f"Each true value lies in its brackets with a chance of {percent}."
    remark += f"\n{_only_first(len(names), category)}" * (len(names) < len(category.levels))
    remark += "\nThese curves are too jagged to have a slope." * (not found[0].slope)
    for note in remarks:
        if whose := [name for name, own in zip(names, notes, strict=True) if own == note]:
            listed = in_words(whose) if len(whose) <= _MOST_KEYS else f"{len(whose)} groups"
            remark += f"\nFor {listed}, {note}."
    return GroupFeatures(Table.of(*columns), Table.of(columns[0], *columns[1:-1:3]), texts, remark)
