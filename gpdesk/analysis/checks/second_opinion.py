"""Faults that residuals only hint at, and that the search can confirm on a few of the rows.

Each check starts with a cheap test, so that most of them need no training.
"""

import math
from dataclasses import replace

import numpy as np

from gpdesk.analysis.checks.finding import SIGNIFICANCE, Finding
from gpdesk.analysis.checks.remedies import USE_AUTOMATIC, made_automatic
from gpdesk.arrays import Array, Indices
from gpdesk.errors import NumericalError
from gpdesk.gp.fit import Fit
from gpdesk.gp.model import Choice, Model
from gpdesk.gp.prediction import Prediction
from gpdesk.gp.sampling import subsample, thinned
from gpdesk.gp.selection import learn
from gpdesk.text import in_words, points

_ROWS = 150  # The search gets only this many rows, which keeps it quick.
_TWIN_ROWS = 400  # Rows with twins (replicates or copies) each tell less, so more are used.
_NEIGHBOURS = 10  # A sharp place explains the worst row if it lies among this many neighbours.
_RANGE = 20  # below this ratio of an input's maximum to its minimum, a log scale changes little
_FLATTERED = 1.5  # twins hint at batches if the error is this many times as large without them


def log_scale_finding(fit: Fit, names: list[str]) -> Finding | None:
    model, data = fit.model, fit.data
    free = {v.input for v in model.hyperparameters if v.parameter.role == "length" and not v.held}
    plain = [j for j in np.flatnonzero(~data.categorical).tolist() if j not in model.log_inputs]
    skewed = [j for j in plain if j in free and _is_skewed(data.x[:, j])]
    if "log_inputs" in model.automatic or not skewed:
        return None
    rows, model = subsample(len(data), _ROWS), replace(model, likelihood=model.likelihood.gaussian)
    found = _searched(fit, rows, model.with_log_inputs(()), "log_inputs")
    if not found or not (better := [j for j in skewed if j in found.model.log_inputs]):
        return None
    needed = found.log_marginal_likelihood + math.log(SIGNIFICANCE / len(skewed))
    if not (before := _searched(fit, rows, model)) or before.log_marginal_likelihood > needed:
        return None
    return Finding(
        "log scale",
        f"The points are explained better with {in_words([names[j] for j in better])} on a "
        "log scale, where each doubling is an equal step.",
        "Use a log scale",
        lambda model: model.with_log_inputs(tuple({*model.log_inputs, *better})),
        alarm=len(data) <= _ROWS,  # With more rows, the curve is good on either scale.
        choice="log_inputs",
    )


def twins_finding(fit: Fit, alone: Prediction, apart: Prediction) -> Finding | None:
    """Find copies or batches, from predictions leaving rows out `alone` and `apart` from twins."""
    model, data, twins = fit.model, fit.data, fit.twins
    if model.copies_once:
        left = points(len(data))
        sentence = f"Some rows are exact copies of others. Each counts once, which leaves {left}."
        return Finding("copies", sentence, alarm=False)
    if twins is None or data.subjects is not None or {"kernel", "noise"} <= set(model.automatic):
        return None
    copied = len(data) - len(data.without_copies) > data.repeats / 2
    copied &= fit.modelled.is_gaussian  # Counts and limits repeat by nature.
    twinned = np.bincount(twins)[twins] > 1
    near, far = (np.linalg.norm((data.y - each.median)[twinned]) for each in (alone, apart))
    ignores_batches = not (model.automatic or model.kernel.shared_offsets(data.dimensions))
    flattered = ignores_batches and twinned.mean() > 0.5 and far > _FLATTERED * near
    if not (copied or flattered):
        return None
    if not (found := _searched(fit, _with_twins(twins), model, "kernel", "noise")):
        return None
    if copied and found.model.copies_once:
        firsts = np.unique(np.column_stack([data.x, data.y]), axis=0, return_index=True)[1]
        copies = np.delete(np.arange(len(data)), firsts)
        sentence = (
            f"Of the {len(data):,} rows, {len(copies):,} are exact copies of others. The model "
            "takes each for a new measurement, which makes the band too narrow."
        )
        return Finding("copies", sentence, USE_AUTOMATIC, made_automatic, copies, choice="noise")
    if flattered and found.model.kernel.shared_offsets(data.dimensions):
        sentence = (
            "Rows that were measured together seem to share an error, as in a batch. "
            "The band ignores that, and is too narrow for a new batch."
        )
        return Finding("batches", sentence, USE_AUTOMATIC, made_automatic)
    return None


def sharp_finding(fit: Fit, z: Array, scattered: Finding | None) -> Finding | None:
    """Find a narrow peak or a step that looks like outliers or varying noise.

    In a time series, `scatter_finding` has already named any step.
    """
    suspect = scattered and scattered.alarm and scattered.kind in ("outliers", "varying noise")
    if not suspect or fit.model.automatic or not fit.data.is_series:
        return None
    # Leave out the worst row, so that one stray row cannot pass for a sharp place.
    x, worst = fit.modelled.x[:, 0], np.abs(z).argmax()
    distance = np.abs(x - x[worst])
    nearest = np.setdiff1d(np.argsort(distance)[:_ROWS], worst)
    if not (found := _searched(fit, nearest, fit.model, "kernel", "noise", "robust")):
        return None
    reach = np.sort(distance[nearest])[:_NEIGHBOURS].max()
    places = (v.number for v in found.model.hyperparameters if v.parameter.role == "position")
    if found.model.likelihood.adapts or all(abs(place - x[worst]) > reach for place in places):
        return None
    sentence = "The data have a narrow peak or a step, which this model cannot follow."
    return Finding("sharp place", sentence, USE_AUTOMATIC, made_automatic)


def _searched(fit: Fit, rows: Indices, model: Model, *choices: Choice) -> Fit | None:
    """The fit that the search finds on these rows, when it may make only these choices."""
    try:
        return learn(replace(model.by_hand, automatic=choices), fit.data.take(rows))
    except NumericalError:
        return None


def _with_twins(twins: Indices) -> Indices:
    """A subsample of whole groups, or of their first rows where they are very large."""
    order = np.argsort(twins, kind="stable")
    group = twins[order]
    early = np.arange(len(group)) - group.searchsorted(group) < _TWIN_ROWS // 20
    count = int(group[-1]) + 1
    chosen = subsample(count, _TWIN_ROWS * count // int(early.sum()))
    return np.sort(order[early & np.isin(group, chosen)])


def _is_skewed(x: Array) -> bool:
    """Whether its median is nearer the middle of a log axis than that of a plain one."""
    if x.min() < 0 or x.max() == 0:
        return False
    low, middle, high = np.quantile(thinned(x[x > 0], 5000), [0, 0.5, 1])
    if high < _RANGE * low:
        return False
    plain, log = (middle - low) / (high - low), math.log(middle / low) / math.log(high / low)
    return bool(abs(log - 0.5) < abs(plain - 0.5))
