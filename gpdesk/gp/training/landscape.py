"""The log marginal likelihood over two hyperparameters, with the others held."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from gpdesk.arrays import Array
from gpdesk.cancel import checkpoint
from gpdesk.errors import InputError
from gpdesk.gp.inference.problem import Problem
from gpdesk.gp.inference.propagation import posterior_of
from gpdesk.gp.kernels.parameters import Scale
from gpdesk.gp.model import Model
from gpdesk.gp.training.space import scales
from gpdesk.gp.training.starts import subsamples

_CELLS = 45  # Every 9th cell is evaluated first, then every 3rd, and then all of them.
_STRIDES = 9, 3, 1
_DECADES = {"noise": (-1.6, 1.4), "length": (-1.7, 1.5), "period": (-1.2, 0.8)}  # others: +-1.5
_PROMINENCE = 0.1  # An optimum counts if every path to a higher one descends at least this far.
_RELEVANT = 25.0  # Optima further than this below the highest are not reported.


@dataclass(frozen=True, eq=False)
class Landscape:
    """The log marginal likelihood on a grid."""

    axes: tuple[Array, Array]  # the cells' centres, as log10 for a positive hyperparameter
    evidence: Array  # (up, across): the log marginal likelihood, or -inf where there is no fit
    optima: Array  # (count, 2) on the axes, the highest first; none until the grid is complete
    rows: int  # how many rows were used: a long table is subsampled to a few hundred


def landscapes(model: Model, problem: Problem, pair: tuple[int, int]) -> Iterator[Landscape]:
    """Yield ever finer grids over the two hyperparameters with these indices."""
    priors, part = scales(model, problem), next(subsamples(problem))
    axes = [_axis(model, i, priors[i]) for i in pair]
    evidence, numbers = np.full((_CELLS, _CELLS), np.nan), np.array(model.numbers)
    logs = np.array([model.hyperparameters[i].parameter.positive for i in pair])
    transform = model.likelihood.scale
    exact = np.delete(
        part.data.y, [] if part.data.is_gaussian else model.likelihood.inexact(part.data)
    )
    jacobian = transform.jacobian(transform.inverse(exact))  # to y in the user's units
    for stride in _STRIDES:
        grid = evidence[stride // 2 :: stride, stride // 2 :: stride]
        across, up = (axis[stride // 2 :: stride] for axis in axes)
        for row, column in np.argwhere(np.isnan(grid)).tolist():
            checkpoint()
            place = np.array([across[column], up[row]])
            numbers[list(pair)] = np.where(logs, 10 ** np.where(logs, place, 0), place)
            grid[row, column] = -np.inf
            with suppress(InputError):
                grid[row, column] = posterior_of(model.at(numbers), part).evidence + jacobian
        optima = _optima(grid, across, up) if stride == 1 else np.empty((0, 2))
        yield Landscape((across, up), grid.copy(), optima, len(part.data))


def _axis(model: Model, index: int, scale: Scale) -> Array:
    """The cells' centres, which lie around the prior's median and cover the model's own number."""
    value = model.hyperparameters[index]
    if value.parameter.positive:
        low, high = np.log10(scale.typical) + _DECADES.get(value.parameter.role, (-1.5, 1.5))
        own, margin = np.log10(value.number) if value.number else low, 0.4
    else:
        low, high = scale.typical - scale.step, scale.typical + scale.step
        own, margin = value.number, 0.2 * scale.step
    low, high = min(low, own - margin), max(high, own + margin)
    return np.asarray(low + (high - low) * (np.arange(_CELLS) + 0.5) / _CELLS)


def _optima(evidence: Array, across: Array, up: Array) -> Array:
    """One point for each local optimum, even if that is a flat ridge or lies on the edge."""
    from scipy import ndimage

    highest_near = ndimage.maximum_filter(evidence, 7, mode="nearest")
    maxima = (evidence >= highest_near) & (evidence > evidence.max() - _RELEVANT)
    claimed, found = np.zeros(evidence.shape, bool), []
    for row, column in np.argwhere(maxima)[np.argsort(-evidence[maxima], kind="stable")].tolist():
        if not claimed[row, column]:
            top = np.zeros(evidence.shape, bool)
            top[row, column] = True
            # In steps of up to two cells, since a narrow ridge can pass between the cells' middles.
            near = evidence > evidence[row, column] - _PROMINENCE
            basin = ndimage.binary_propagation(top, np.ones((5, 5), bool), near)
            claimed |= basin
            if evidence[basin].max() == evidence[row, column] and not basin.all():
                found.append((across[column], up[row]))
    return np.array(found).reshape(-1, 2)
