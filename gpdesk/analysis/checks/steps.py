"""Steps in a series that the model lacks, which would pass for outliers or for varying noise."""

from collections.abc import Sequence
from dataclasses import replace
from weakref import WeakKeyDictionary

import numpy as np

from gpdesk.analysis.checks.finding import SIGNIFICANCE, Finding
from gpdesk.analysis.checks.remedies import USE_AUTOMATIC, made_automatic
from gpdesk.arrays import Indices, Mask
from gpdesk.gp.events import Event, events_of
from gpdesk.gp.fit import Fit
from gpdesk.gp.timeline import Timeline
from gpdesk.table import wording
from gpdesk.table.table import DAY
from gpdesk.text import in_words, quoted

_RINGING = 30  # A smooth curve misses up to this many rows on either side of a step.
_NAMED = 3  # steps in one sentence
_SCANNED = 100_000  # rows
_RUN, _REACH = 9, 100  # the rows under one median, and the runs scanned on either side of a jump
_FOUND: "WeakKeyDictionary[Fit, list[Event]]" = WeakKeyDictionary()


def _events(fit: Fit) -> Sequence[Event]:
    """A long series is scanned only where its residuals jump most, which saves minutes."""
    if len(fit.data) <= _SCANNED or not (time := Timeline.of(fit.data)):
        return events_of(fit)
    if fit not in _FOUND:
        rows = _near_jumps(fit, time)
        # These stretches were picked from all rows, so an event must stand out among all.
        least = np.sqrt(2 * np.log(len(fit.data) / SIGNIFICANCE))
        found = (e for e in events_of(fit.restricted(rows)) if abs(e.shift) > least * e.error)
        _FOUND[fit] = [replace(event, rows=rows[event.rows]) for event in found]
    return _FOUND[fit]


def _near_jumps(fit: Fit, time: Timeline) -> Indices:
    """The rows around the largest changes in the residuals' median, which spikes do not move."""
    order, count = fit.data.order_along(time.input), len(fit.data)
    residuals = (fit.modelled.y - fit.left_out().centre)[order][: count - count % _RUN]
    medians = np.median(residuals.reshape(-1, _RUN), axis=1, overwrite_input=True)
    jumps, near = np.abs(medians[2:] - medians[:-2]), np.zeros(count, bool)
    for _ in range(_SCANNED // (2 * _REACH * _RUN)):
        first = max(int(jumps.argmax()) - _REACH, 0)
        jumps[first : first + 2 * _REACH] = -1
        near[first * _RUN : (first + 2 * _REACH) * _RUN] = True
    return np.flatnonzero(near) if isinstance(order, slice) else np.sort(order[near])


def missed_steps(fit: Fit) -> list[Event]:
    return [event for event in _events(fit) if event.is_step and not event.known]


def beside_steps(fit: Fit, steps: list[Event], *, widely: bool = False) -> Mask:
    """The rows whose residuals a step explains. Unless `widely`, true spikes are not among them."""
    near = np.zeros(len(fit.data), bool)
    if steps and (time := Timeline.of(fit.data)):
        order = np.argsort(times := fit.data.x[:, time.input], kind="stable")
        for first in times[order].searchsorted([step.time for step in steps]).tolist():
            near[order[max(first - _RINGING, 0) : first + _RINGING]] = True
        for event in () if widely else _events(fit):
            near[event.rows] &= event.is_step
    return near


def step_finding(
    fit: Fit, steps: list[Event], names: list[str], unit: str, rest: Finding | None
) -> Finding:
    """Names the steps, and then any fault that the `rest` of the rows show."""
    time = Timeline.of(fit.data)
    assert time is not None

    def described(step: Event) -> str:
        sizes = step.sizes(fit.transform, 0.95)
        size, low, high = (np.sign(sizes[0]) * sizes).tolist()
        place = f"{names[time.input]} {wording.number(step.time, 7)}"
        place = wording.date(step.time * DAY, time.step * DAY) if time.dated else place
        way = "up" if step.shift > 0 else "down"
        return f"{way} by {quoted([size, *sorted((low, high))], unit)} at {place}"

    largest = sorted(steps, key=lambda step: -abs(step.shift))[:_NAMED]
    parts = [described(step) for step in steps if step in largest]
    if more := len(steps) - len(parts):
        parts.append(f"at {wording.count(more, 'other place')}")
    sentence = f"The level steps {in_words(parts)}."
    if rest and (rest.alarm or fit.model.automatic):
        return replace(rest, sentence=f"{rest.sentence} {sentence}")
    rows = np.concatenate([step.rows for step in steps])
    if fit.model.automatic:
        return Finding(
            "step", f"{sentence} The curve is rounded off there.", rows=rows, alarm=False
        )
    sentence += " This model cannot follow a step."
    return Finding("step", sentence, USE_AUTOMATIC, made_automatic, rows)
