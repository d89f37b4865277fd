"""The first runs of a campaign, before there is any result."""

from collections.abc import Sequence

import numpy as np

from gpdesk.analysis.planning.region import Region
from gpdesk.arrays import Array

_LEAST, _MOST = 8, 60  # runs in a first design of the usual size
_SWAPS, _TRIES = 4, 24  # the swaps for each cell, and the partners tried for each swap
_MOST_SWAPS = 1500


def design_size(levels: Sequence[int]) -> int:
    """The runs of a first design, given each factor's number of categories, or 0 for a number.

    That is three for each factor and two more, and enough to try each category twice.
    """
    return int(np.clip(max(3 * len(levels) + 2, 2 * max(levels)), _LEAST, _MOST))


def latin_hypercube(region: Region, count: int) -> Array:
    """Distinct settings in which each factor takes its values evenly. Some may have merged.

    Within a factor, the most crowded run swaps its value to lower the sum of 1 / distance^4 over
    all pairs (Morris & Mitchell, 1995).
    """
    rng, d = np.random.default_rng(0), len(region.axes)
    x = region.at(rng.permuted(np.tile(np.linspace(0, 1, count), (d, 1)), axis=1).T)
    squares = np.array(list(region.gaps(x, x))) ** 2
    total = squares.sum(axis=0) + 1e-4 + np.diag(np.full(count, np.inf))
    for swap in range(min(_SWAPS * x.size, _MOST_SWAPS) * (d > 1)):
        own, crowding = squares[j := swap % d], (total**-2).sum(axis=1)
        a, others = (crowding * rng.random(count)).argmax(), rng.integers(count, size=_TRIES)
        change = own[others] - own[a]
        change[:, a] = change[np.arange(_TRIES), others] = 0
        after = ((total[a] + change) ** -2 + (total[others] - change) ** -2).sum(axis=1)
        if (gains := crowding[a] + crowding[others] - after).max() > 0:
            pair, total = [a, others[gains.argmax()]], total - own
            x[pair, j], own[pair] = x[pair[::-1], j], own[pair[::-1]]
            own[:, pair] = own[:, pair[::-1]]
            total += own
    return np.unique(x, axis=0)
