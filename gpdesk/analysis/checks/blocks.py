"""Spatial cross-validation: hides whole blocks of a map, without retraining."""

from dataclasses import dataclass

import numpy as np

from gpdesk.analysis.checks.scores import Scores, held_out
from gpdesk.arrays import Array, Indices
from gpdesk.gp.fit import Fit
from gpdesk.gp.prediction import Prediction
from gpdesk.gp.sampling import thinned

_FOLDS, _PER_BLOCK = 5, 5  # A block holds about so many sites, until there are the most blocks.
# Neighbours miss together, so it takes many blocks to judge the band.
_FEWEST_BLOCKS, _MOST_BLOCKS = 10, 150
_ALL_FOLDS = 1000  # With more rows than this, only one fold is hidden.
_MOST_SCORED, _CANDIDATES = 1000, 5000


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
    weights, each, scored = [c.weight for c in fit.model.components], [], []
    for fold in range(_FOLDS if len(data) <= _ALL_FOLDS else 1):
        inside = block % _FOLDS == fold
        rest = np.flatnonzero(~inside)
        rows = thinned(np.setdiff1d(np.flatnonzero(inside), fit.outliers), _MOST_SCORED)
        without = Fit.mixture([one.restricted(rest) for one in fit.singles], weights)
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
