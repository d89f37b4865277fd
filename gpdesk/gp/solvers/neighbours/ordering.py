"""What "near" means for a kernel, and a curve through the sites that keeps near ones together."""

from collections.abc import Iterable
from functools import partial

import numpy as np

from gpdesk.arrays import Array
from gpdesk.cancel import checkpoint
from gpdesk.gp.coordinates import DEGREE
from gpdesk.gp.kernels.kernel import Kernel, Term
from gpdesk.gp.solvers.neighbours.search import Rows, cancellably

# Neighbours change only when a ratio of lengths crosses a step of this factor. They are then
# chosen with lengths that are wrong by its square root at most, which costs little.
_STEP = 3.0
_IDLE = 1 / 27  # the least rate, as a share, so that an irrelevant input cannot change the order
_AT_ONCE = 2**15  # sites whose cells are all split together


def rates(terms: Iterable[Term], span: Array) -> Array:
    """For each input, one over the shortest distance in which a term changes; 0 if none uses it."""
    found = np.zeros(len(span))
    for factor in (factor for term in terms for factor in term.factors):
        positions = [h.input for h in factor.hyperparameters if h.parameter.role == "position"]
        for j, distance in (*factor.details, *((j, span[j or 0]) for j in positions)):
            found[j or 0] = max(found[j or 0], 1 / distance)
    return found if found.any() else 1 / span


def coarse_rates(terms: Iterable[Term], span: Array) -> Array:
    """The rates up to a common factor, rounded so that they seldom change during training."""
    extents = rates(terms, span) * span
    extents = np.maximum(extents, _IDLE * min(1, extents.max())) / extents.max()
    return np.asarray(_STEP ** np.round(np.log(extents) / np.log(_STEP)) / span)


def points(kernel: Kernel, origin: Array, rates: Array, x: Array) -> Array:
    """x with its distances counted at these rates. Degrees become points on the globe."""
    scaled = (x - origin) * rates
    for where in (f.coordinates for f in kernel.factors if f.family.kind == "field"):
        if where.lonlat:
            globe = where.points(where.places(x)) * (rates[where.north] / DEGREE)
            return np.hstack([globe, np.delete(scaled, where.pair, axis=1)])
    return scaled


def curve(points: Array) -> Rows:
    """An order in which every aligned run of 2^k points is a cell of a k-d tree.

    So neighbours along the curve are near in space, and every j-th point is a well-spread sample.
    """
    order = np.arange(len(points), dtype=np.int32)
    runs = [order]
    while runs:
        run = runs.pop()
        size = len(run)
        if size > _AT_ONCE or size & (size - 1):
            half = 1 << ((size - 1).bit_length() - 1)
            cancellably(partial(_split, points, run[None], half), size)
            runs += run[:half], run[half:]
            continue
        while size > 2:
            checkpoint()
            _split(points, run.reshape(-1, size), size // 2)
            size //= 2
    return order


def _split(points: Array, cells: Rows, first: int) -> None:
    """Reorder each cell (a row) so that its `first` lowest points along its widest input lead."""
    widths = [np.ptp(column[cells], axis=1) for column in points.T]
    along = points[cells, np.argmax(widths, axis=0)[:, None]]
    cells[:] = np.take_along_axis(cells, np.argpartition(along, first, axis=1), axis=1)
