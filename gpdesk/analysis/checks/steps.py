"""Steps in a series that the model lacks, which would pass for outliers or for varying noise."""

from dataclasses import replace

import numpy as np

from gpdesk.analysis.checks.finding import Finding
from gpdesk.analysis.checks.remedies import USE_AUTOMATIC, made_automatic
from gpdesk.arrays import Mask
from gpdesk.gp.events import Event, events_of
from gpdesk.gp.fit import Fit
from gpdesk.gp.timeline import Timeline
from gpdesk.table import wording
from gpdesk.table.table import DAY
from gpdesk.text import in_words, quoted

_RINGING = 30  # A smooth curve misses up to this many rows on either side of a step.
_NAMED = 3  # steps in one sentence


def missed_steps(fit: Fit) -> list[Event]:
    return [event for event in events_of(fit) if event.is_step and not event.known]


def beside_steps(fit: Fit, steps: list[Event], *, widely: bool = False) -> Mask:
    """The rows whose residuals a step explains. Unless `widely`, true spikes are not among them."""
    near = np.zeros(len(fit.data), bool)
    if steps and (time := Timeline.of(fit.data)):
        order = np.argsort(times := fit.data.x[:, time.input], kind="stable")
        for first in times[order].searchsorted([step.time for step in steps]).tolist():
            near[order[max(first - _RINGING, 0) : first + _RINGING]] = True
        for event in () if widely else events_of(fit):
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
