"""Moves on a model's scales, mean and noise, which keep its kernel."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from gpdesk.arrays import Array
from gpdesk.gp.data import Data
from gpdesk.gp.inference.posterior import Posterior
from gpdesk.gp.likelihoods.likelihood import MEDIAN_SIZE
from gpdesk.gp.model import Model
from gpdesk.gp.sampling import thinned
from gpdesk.gp.selection import proposals
from gpdesk.gp.selection.moves.fields import is_large_map
from gpdesk.gp.selection.moves.parent import Parent
from gpdesk.gp.training.space import SearchSpace

LEAST_RATIO = 1.5  # if max / min of y is less, a root or a log is as good as straight
_LOG_RATIO = 3.0  # the same for an input, whose kernel can bend a little by itself
_NOISY = 2.0  # as a coordinate of the search space: the noise is most of the spread
_ROWS_A_SLOPE = 3
_TIED = 0.2  # the share of the rows
_SUSPECT = 4.0  # robust standard deviations, beyond which a row may be an outlier
_LEAST_ROWS = 15  # fewer cannot show an outlier
_UNTESTED_ROWS = 30  # up to this many, a test of the noise has no power, and a trial costs little


def change_trend(parent: Parent) -> Iterator[Model]:
    """On a large map a plane would hide the broad field that bridges the gaps between sites."""
    if _may_have_trend(parent.data) and not is_large_map(parent):
        model = replace(
            parent.model, mean="constant" if parent.model.mean == "linear" else "linear"
        )
        yield from _with_fresh_starts(parent, model)


def change_transform(parent: Parent) -> Iterator[Model]:
    """A noise that is held has its meaning only on the scale that it was given for."""
    y, model = parent.whole.y, parent.model
    possible = y.min() > 0 or model.likelihood.low == 0
    if (
        possible
        and LEAST_RATIO * y.min() < y.max()
        and not any(h.held for h in model.hyperparameters)
    ):
        for transform in ("log", "sqrt", None) if _may_be_logged(y) else ("sqrt", None):
            yield from _rescaled(parent, model.with_likelihood(transform=transform))


def change_log_inputs(parent: Parent) -> Iterator[Model]:
    """Take the log of all the inputs that are crowded towards zero, or change one of them."""
    model, whole = parent.model, parent.whole
    along = (h for h in model.hyperparameters if h.input is not None)
    if any(h.held or h.parameter.role in ("period", "position") for h in along):
        return
    placed = {j for f in model.kernel.factors if f.family.kind == "field" for j in f.inputs(2)}
    crowded = {j for j in {*whole.free_numbers} - placed if _is_crowded_low(whole.x[:, j])}
    now = set(model.log_inputs)
    singly = [now ^ {j} for j in sorted(crowded)[:6]] if now or model.thorough else []
    for inputs in crowded, *singly:
        changed = replace(model, log_inputs=tuple(sorted(inputs)))
        yield from _rescaled(parent, changed)
        if (
            {"transform", "mean"} <= set(model.choices)
            and _may_be_logged(whole.y)
            and now <= inputs
        ):
            possible = inputs and not model.noise.held and _may_have_trend(parent.data)
            power_law = replace(changed.with_likelihood(transform="log"), mean="linear")
            yield from _rescaled(parent, power_law) if possible else ()


def change_noise(parent: Parent) -> Iterator[Model]:
    model, data = parent.model, parent.data
    if model.likelihood.heteroscedastic:
        yield model.with_likelihood(heteroscedastic=False)
    elif _has_ties(data):
        return
    elif len(data) <= _UNTESTED_ROWS or proposals.heteroscedasticity(parent.posterior) > 1.5:
        yield model.with_likelihood(heteroscedastic=True)


def resist_gross_outliers(parent: Parent) -> Iterator[Model]:
    """This comes early, or a sharp place would be found at each of them."""
    return change_robustness(parent, 1.5 * _SUSPECT)


def change_robustness(parent: Parent, suspect: float = _SUSPECT) -> Iterator[Model]:
    model = parent.model
    if model.likelihood.robust:
        yield model.with_likelihood(robust=False)
    elif _has_ties(parent.data):
        return
    elif len(parent.data) >= _LEAST_ROWS and has_suspect(parent.posterior, suspect):
        yield from _with_fresh_starts(parent, model.with_likelihood(robust=True))


def has_suspect(posterior: Posterior, suspect: float = _SUSPECT) -> bool:
    """Whether a leave-one-out residual lies beyond so many robust standard deviations."""
    sizes = np.abs(proposals.standardised(posterior))
    return bool(sizes.max() > suspect * np.median(sizes) / MEDIAN_SIZE)


def _rescaled(parent: Parent, model: Model) -> Iterator[Model]:
    """With the parent's hyperparameters, each relative to its typical size on the new scales."""
    likelihood = model.likelihood
    if model.likelihood.transform != parent.model.likelihood.transform:
        # A transform may be all that the noise needed.
        varying = likelihood.heteroscedastic and "noise" not in model.choices
        robust = likelihood.robust and "robust" not in model.choices
        model = model.with_likelihood(heteroscedastic=varying, robust=robust)
    point = SearchSpace(parent.model, parent.rows.problem(parent.model)).point(parent.model)
    carried = SearchSpace(model, parent.rows.problem(model)).model_at(point)
    return _with_fresh_starts(parent, carried)


def _with_fresh_starts(parent: Parent, model: Model) -> Iterator[Model]:
    """The model, and typical lengths and amplitudes with its own noise and with much more.

    The parent may have taken noise for a curve, or the other way round, on the wrong scale.
    """
    yield model
    if not any(h.parameter.role in ("period", "position") for h in model.hyperparameters):
        space = SearchSpace(model, parent.rows.problem(model))
        point = np.zeros(len(space.learned))
        yield space.model_at(point).with_noise(model.noise.number)
        point[space.noise] = _NOISY
        yield space.model_at(point)


def _may_be_logged(y: Array) -> bool:
    """Whether y is above 0. A few values of 1e-17, far from all others, are zeros with rounding."""
    shares = y / (np.abs(y).max() + 1e-300)
    return bool(shares.min() > 1e-14 * (shares[shares > 1e-14].min(initial=1) > 1e-7))


def _may_have_trend(data: Data) -> bool:
    """A plane through longitudes would break where they start again."""
    slopes = int(np.sum(~data.categorical))
    return (
        not (data.coordinates and data.coordinates.lonlat)
        and 0 < slopes < len(data) / _ROWS_A_SLOPE
    )


def _has_ties(data: Data) -> bool:
    """Whether many rows have the very same y, as ratings do. Rows at a limit do not count.

    A noise that adapts would shrink to nothing on those rows, and call all the others outliers.
    """
    exact = data.y if data.censored is None else data.y[data.censored == 0]
    counts = np.unique(thinned(exact, 5000), return_counts=True)[1]
    return bool(not len(counts) or counts.max() > max(2, _TIED * counts.sum()))


def _is_crowded_low(x: Array) -> bool:
    """Whether it is never negative, spans a wide ratio, and has most of its values low."""
    low, high = x.min(), x.max()
    return bool(0 <= _LOG_RATIO * low < high and np.median(thinned(x, 5000)) < 0.45 * (low + high))
