"""The starting points and the subsamples of training. The same data always give the same ones."""

from collections.abc import Iterator
from itertools import product

import numpy as np

from gpdesk.arrays import Array
from gpdesk.gp.inference.problem import Problem
from gpdesk.gp.sampling import runs_and_singles, subsample, thinned
from gpdesk.gp.training.periodogram import periods
from gpdesk.gp.training.space import SearchSpace

# The sites in each subsample, and how many the data must have for that subsample to save time.
_SUBSAMPLES = {200: 300, 600: 1400, 3000: 15_000, 20_000: 90_000, 150_000: 600_000, 10**6: 5e6}
_PER_CURVE = 15  # A subsample has about this many sites of a subject or a group, or more.
_PEAKS = 5
_CHANGES = 9


def starts(space: SearchSpace, problem: Problem) -> list[list[Array]]:
    """Starting points, nested by periods and change points, then by lengths, then by noise.

    Each innermost array is (noise levels, p). The lengths run from long to short.
    """
    noises = np.zeros((1, len(space.hyperparameters)))
    if space.noise:
        noises = np.zeros((3, len(space.hyperparameters)))
        noises[:, space.noise] = np.c_[[1.2, -1.2, _roughness(space, problem)]]
    combinations = product(_periods(space, problem), _changes(space), _lengths(space, problem))
    return [
        [np.clip(cycles + changes + lengths + noises, space.low, space.high) for lengths in ladder]
        for cycles, changes, ladder in combinations
    ]


def guesses(space: SearchSpace) -> list[Array]:
    """Starting points at the user's guesses, if any. A free noise is tried at a few levels."""
    if all(value.status != "guess" for value in space.hyperparameters):
        return []
    points = np.tile(space.guess, (4, 1))
    if space.model.noise.status == "free":
        points[:, space.noise] = np.c_[[1.0, -0.5, -2.0, -3.5]]
    return list(np.unique(np.clip(points, space.low, space.high), axis=0))


def subsamples(problem: Problem) -> Iterator[Problem]:
    """Ever larger parts of the data, ending with the problem itself."""
    n = len(problem.data.sites)
    yield from (_subsample(problem, size) for size, least in _SUBSAMPLES.items() if n > least)
    yield problem


def _subsample(problem: Problem, size: int) -> Problem:
    """A subsample of about `size` sites."""
    data, n = problem.data, len(problem.data.sites)
    chosen = np.zeros(n, dtype=bool)
    curves = data.sites.subjects
    if curves is None and data.group_input is not None:
        curves = data.sites.x[:, data.group_input]
    if curves is None:
        chosen[(runs_and_singles if data.dimensions == 1 else subsample)(n, size)] = True
    else:  # A row or two of each curve would not tell their differences from noise.
        labels, curve = np.unique(curves, return_inverse=True)
        count = int(size / min(_PER_CURVE, n / len(labels)))
        sites = np.flatnonzero(np.isin(curve, subsample(len(labels), count)))
        chosen[thinned(sites[curve[sites].argsort(kind="stable")], size)] = True
    return problem.take(np.flatnonzero(chosen[data.sites.of_row]))


def _lengths(space: SearchSpace, problem: Problem) -> list[list[Array]]:
    """Ladders (falling sequences) of starting lengths, from the range of x down to its spacing.

    In a sum, the earlier terms take the longer lengths, and on a second ladder the later ones do.
    """
    data = problem.data
    slots = [i for i, h in enumerate(space.hyperparameters) if h.parameter.starts == "ladder"]
    if not slots:
        return [[np.zeros(len(space.hyperparameters))]]
    owners = [space.model.names[space.learned[i]] for i in slots]
    distinct = list(dict.fromkeys(owners))
    longest = 1.0
    shortest = -float(np.log(len(data.sites))) / data.dimensions + 0.7
    if data.dimensions == 1:
        shortest = space.scales[slots[0]].coordinate(data.gaps[1, 0])
    shortest = min(shortest, -1.2)
    drops = np.linspace(0, longest - shortest, int(np.clip(longest - shortest + 1.5, 3, 8)))
    ladders = []
    for order in [distinct, distinct[::-1]][: len(distinct)]:
        depth = [(order.index(owner) + 1) / len(order) for owner in owners]
        points = np.zeros((len(drops), len(space.hyperparameters)))
        points[:, slots] = longest - np.outer(drops, depth)
        ladders.append(list(points))
    return ladders


def _periods(space: SearchSpace, problem: Problem) -> list[Array]:
    """Starting periods: the periodogram's peaks, twice the top one, and the guess or the median."""
    data = problem.data
    points = np.zeros((_PEAKS + 2, len(space.hyperparameters)))
    taken = np.zeros(data.dimensions, dtype=int)
    for i, (value, scale) in enumerate(zip(space.hyperparameters, space.scales, strict=True)):
        if value.parameter.starts != "periodogram":
            continue
        j = value.input or 0
        points[:, i] = space.guess[i]
        if len(peaks := periods(data.x[:, j], problem.residual, data.gaps[0, j], _PEAKS)):
            # Each further cycle on an input begins one peak further down.
            peaks = np.roll(peaks, -taken[j])
            starts = *np.resize(peaks, _PEAKS), 2 * peaks[0]
            points[:-1, i] = [scale.coordinate(period) for period in starts]
            taken[j] += 1
    return list(np.unique(points, axis=0))


def _changes(space: SearchSpace) -> list[Array]:
    """Starting places for change points, spread along the data. A guessed one keeps its guess."""
    places = np.array([value.parameter.starts == "places" for value in space.hyperparameters])
    free = places & [value.status == "free" for value in space.hyperparameters]
    shifts = np.linspace(-0.4, 0.4, _CHANGES) if free.any() else [0.0]
    return [places * space.guess + free * shift for shift in shifts]


def _roughness(space: SearchSpace, problem: Problem) -> float:
    """The noise that second differences between neighbours suggest, as a coordinate."""
    data = problem.data
    if data.dimensions > 1 or len(data) < 5:
        return -3.5
    pooled = problem.pooled(1.0)
    if pooled.repeats > len(data) / 2:
        noise = np.sqrt(pooled.deviation @ pooled.deviation / pooled.repeats)
    else:
        noise = np.sqrt(np.mean(np.diff(pooled.observations.columns[:, 0], 2) ** 2) / 6)
    return space.scales[space.noise[0]].coordinate(float(noise))
