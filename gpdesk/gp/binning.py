"""Bins of neighbouring rows along a very long series, within which the function hardly changes.

A bin is fitted as replicates at its mean x, so every row still counts, and a solver sees far fewer
sites. The test needs no model. Where y is a constant plus noise, its variance within bins is half
the mean square of its steps from row to row (von Neumann's ratio). Any excess is the function's.
"""

import numpy as np

from gpdesk.arrays import Array, Indices
from gpdesk.cancel import checkpoint

_LEAST_BINS = 100_000  # Fewer would save little time.
_STRETCH = 4096  # rows that are judged together, against their own noise
_EXCESS = 0.005  # of the variance; it widens the band for a new measurement by a quarter percent
_ROUGH = 0.2  # A stretch with this excess, nine of its standard errors, is left as it is.
LEAST_ROWS = 4 * _LEAST_BINS  # A bin of two rows has nothing to be tested against.


def bins_along(x: Array, y: Array, gap: float) -> Indices | None:
    """The number of each row's bin, or None if the function is too fine for bins.

    x is sorted, and `gap` is its usual step. No bin reaches over a longer gap than its own width,
    and equal x share a bin.
    """
    size, rough = _widest(y)
    if size == 1:
        return None
    bins, count, place = np.zeros(len(x), np.intp), 0, 0.0
    for stretch, start in enumerate(range(0, len(x) - 1, _STRETCH)):
        checkpoint()
        steps = np.diff(x[start : start + _STRETCH + 1]) / gap
        least = size if stretch >= len(rough) or rough[stretch] else 1
        # Each row takes a step at least, so that bins narrow where the rows crowd.
        places = place + np.cumsum(np.rint(steps).clip(least, size))
        opens = (np.diff(places // size, prepend=place // size) > 0) & (steps > 0)
        bins[start + 1 : start + 1 + len(steps)] = numbers = count + opens.cumsum()
        count, place = numbers[-1], places[-1]
    return bins if 2 * count < len(x) else None


def _widest(y: Array) -> tuple[int, Array]:
    """The number of rows in a bin that leaves the fewest sites, and which stretches are rough."""
    means = y[: len(y) // _STRETCH * _STRETCH].reshape(-1, _STRETCH)
    size, within = 1, np.zeros(len(means))
    best, fewest = (1, within), 1.0
    while 2 * size * _LEAST_BINS <= len(y):
        checkpoint()
        steps = means[:, 1::2] - means[:, ::2]
        within += np.einsum("ij,ij->i", steps, steps) * size / 2
        means, size = means[:, ::2] + steps / 2, 2 * size
        variance = within / (1 - 1 / size) + 1e-300
        if size == 2:
            noise = variance
            continue
        excess = np.log(variance) - np.log(noise)
        rough = np.abs(excess) > _ROUGH
        if rough.all() or abs(excess[~rough].mean()) > _EXCESS:
            break
        if (share := np.where(rough, 1, 1 / size).mean()) < fewest:
            best, fewest = (size, rough), share
    return best
