"""Block cross-validation: hides stretches of a series, subjects, or blocks of a map.

Nothing is retrained.
"""

from dataclasses import dataclass
from functools import partial

import numpy as np

from gpdesk.analysis.checks.scores import Scores, held_out
from gpdesk.arrays import Array, Indices
from gpdesk.gp.fit import Fit
from gpdesk.gp.prediction import Prediction
from gpdesk.gp.sampling import subsample, thinned

_DENSE = 100  # with this many distinct x, a block holds four or more
_MIDDLES = 0.2, 0.4, 0.6, 0.8  # the blocks' centres, far enough apart to be held out together
_LENGTH = 0.04  # the length of a block, as a share of the range of x
_MOST_SCORED = 2000  # scoring more rows would cost time and change no reported digit
# Of a longer series, a sample of this many rows is kept, and this many sites beside each block.
_MOST_KNOWN, _BESIDE = 200_000, 2000
# On a map:
_FOLDS, _PER_BLOCK = 5, 5  # A block holds about so many sites, until there are the most blocks.
# Neighbours miss together, so it takes many blocks to judge the band.
_FEWEST_BLOCKS, _MOST_BLOCKS = 10, 150
_ALL_FOLDS = 1000  # With more rows than this, only one fold is hidden.
_SCORED_ON_MAP, _CANDIDATES = 1000, 5000


@dataclass(frozen=True)
class BlockScores:
    scores: Scores
    length: float  # of one block, in modelled x; 0 if each is a subject


def held_out_blocks(fit: Fit, level: float) -> BlockScores | None:
    """Holds out four stretches of a dense series, without retraining. None for other data."""
    data = fit.modelled
    if not data.is_series or data.subjects is not None or len(data.sites) < _DENSE:
        return None
    place = 0.5 + (data.sites.x[:, 0] - data.centre[0]) / data.span[0]
    edges = place.searchsorted(np.add.outer(_MIDDLES, [-_LENGTH / 2, _LENGTH / 2]))
    inside, known = np.zeros((2, len(place)), bool)
    known[subsample(len(place), _MOST_KNOWN * len(place) // len(data) or 1)] = True
    for first, last in edges.tolist():
        inside[first:last] = known[max(first - _BESIDE, 0) : last + _BESIDE] = True
    rest, inside = np.flatnonzero((known & ~inside)[data.sites.of_row]), inside[data.sites.of_row]
    inside[fit.outliers] = False
    if not len(hidden := np.flatnonzero(inside)):
        return None
    return _hiding(fit, hidden, rest, level, _LENGTH * float(data.span[0]))


def held_out_subjects(fit: Fit, level: float) -> BlockScores | None:
    """Holds out every fifth subject, for data that are too large to leave out each in turn."""
    subject = np.unique(np.asarray(fit.data.subjects), return_inverse=True)[1]
    inside = subject % 5 == 2
    hidden = np.setdiff1d(np.flatnonzero(inside), fit.outliers)
    return _hiding(fit, hidden, np.flatnonzero(~inside), level, 0.0) if len(hidden) else None


def _hiding(
    fit: Fit, hidden: Indices, rest: Indices, level: float, length: float
) -> BlockScores | None:
    without = Fit.of(fit.model, fit.data.take(rest)) if fit.model.others else fit.restricted(rest)
    scores = held_out(without, fit.data.take(thinned(hidden, _MOST_SCORED)), level)
    return BlockScores(scores, length) if scores else None


@dataclass(frozen=True)
class MapScores:
    scores: Scores
    singly: Scores  # of the same rows, by leave-one-out
    width: float  # of a block, roughly


def held_out_of_map(fit: Fit, left_out: Prediction, level: float) -> MapScores | None:
    """None unless the data have coordinates, and enough places."""
    data, own = fit.data, fit.data.coordinates
    if own is None:
        return None
    points = own.points(own.places(data.x))
    distinct = np.unique(thinned(points, _CANDIDATES), axis=0)
    if (count := min(len(distinct) // _PER_BLOCK, _MOST_BLOCKS)) < _FEWEST_BLOCKS:
        return None
    block, width = _blocks(points, distinct, count)
    each, scored = [], []
    for fold in range(_FOLDS if len(data) <= _ALL_FOLDS else 1):
        inside = block % _FOLDS == fold
        rest = np.flatnonzero(~inside)
        rows = thinned(np.setdiff1d(np.flatnonzero(inside), fit.outliers), _SCORED_ON_MAP)
        without = fit.with_each(partial(Fit.restricted, rows=rest))
        if scores := held_out(without, data.take(rows), level):
            each.append(scores)
            scored.append(rows)
    if not each:
        return None
    rows = np.concatenate(scored)
    return MapScores(
        Scores.pooled(each), Scores.of(left_out.part(rows), data.y[rows], level), width
    )


def _blocks(points: Array, candidates: Array, count: int) -> tuple[Indices, float]:
    """Each point's Voronoi cell, and the spacing of the cells' centres.

    Each centre is the candidate farthest from those before it. That suits any shape of survey,
    and the globe, and scatters every fifth block all over it.
    """
    from scipy.spatial import KDTree

    centres, gaps = [], np.full(len(candidates), np.inf)
    for _ in range(count):
        centres.append(candidates[gaps.argmax()])
        gaps = np.minimum(gaps, np.linalg.norm(candidates - centres[-1], axis=1))
    tree = KDTree(centres)
    spacings = np.asarray(tree.query(centres, 3)[0])[:, 1:]
    return np.asarray(tree.query(points)[1]), float(np.median(spacings))
