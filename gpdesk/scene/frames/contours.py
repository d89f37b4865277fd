"""The contours of a grid of values, and where to label them.

Places are shares of the way across and up the grid.
"""

from dataclasses import dataclass

import numpy as np

from gpdesk.arrays import Array
from gpdesk.gp.sampling import thinned

_MAX_SEGMENTS = 3000  # More would be illegible, and too slow to draw during a pan.
_LABELS, _CHOICES = 3, 6  # the most labels of one level, and the places offered for each
_SHORTEST = 0.15  # A shorter line would be hidden by its label.


@dataclass(frozen=True, eq=False)
class ContourLabel:
    level: float
    places: Array  # (count, 2), all on one line; the first that is free is used
    length: float  # of that line


def contours(values: Array, levels: list[float]) -> Array:
    """Marching triangles: each cell is cut in two, and a level crosses two edges of a triangle."""
    return np.concatenate([np.empty((0, 2, 2)), *_by_level(values, levels)])


def labelled_contours(
    values: Array, levels: list[float], shown: Array
) -> tuple[Array, tuple[ContourLabel, ...]]:
    """Only in cells that are mostly `shown`. A rough surface is generalised until they are few."""
    from scipy.ndimage import uniform_filter, zoom

    def visible(segments: Array) -> Array:
        across, up = (segments[:, 0] * shown.shape[::-1]).astype(np.intp).T
        return np.asarray(segments[shown[up, across] > 0.5])

    lines, size = list(map(visible, _by_level(values, levels))), 1
    while sum(map(len, lines)) > _MAX_SEGMENTS and 2 * (size := size + 2) < min(values.shape):
        smooth = uniform_filter(values, size)
        coarse = zoom(smooth, 2 / size, order=1, mode="nearest", grid_mode=True)
        lines = list(map(visible, _by_level(coarse, levels)))
    labels = [label for pair in zip(levels, lines, strict=True) for label in _labels(*pair)]
    labels.sort(key=lambda label: -label.length)
    return np.concatenate([np.empty((0, 2, 2)), *lines]), tuple(labels)


def _by_level(values: Array, levels: list[float]) -> list[Array]:
    up, across = np.indices(values.shape)
    nodes = np.stack([(across + 0.5) / values.shape[1], (up + 0.5) / len(values), values], axis=-1)
    a, b, c, d = nodes[:-1, :-1], nodes[:-1, 1:], nodes[1:, :-1], nodes[1:, 1:]
    corners = np.stack([np.stack(t, axis=2) for t in ((a, b, d), (a, c, d))]).reshape(-1, 3, 3)
    following = np.roll(corners, 1, axis=1)
    segments = []
    for level in levels:
        crossed = (corners[..., 2] > level) != (following[..., 2] > level)
        start, end = corners[crossed], following[crossed]
        share = (level - start[:, 2:]) / (end[:, 2:] - start[:, 2:])
        segments.append((start + share * (end - start))[:, :2].reshape(-1, 2, 2))
    return segments


def _labels(level: float, segments: Array) -> list[ContourLabel]:
    """For the longest of the separate lines that the segments make."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    if not len(segments):
        return []
    ends, nodes = np.unique(segments.round(9).reshape(-1, 2) @ [1, 1j], return_inverse=True)
    links = coo_array((np.ones(len(segments)), (nodes[::2], nodes[1::2])), (len(ends),) * 2)
    line = connected_components(links, directed=False)[1][nodes[::2]]
    lengths = np.bincount(line, np.linalg.norm(segments[:, 0] - segments[:, 1], axis=1))
    longest = (i for i in lengths.argsort()[-_LABELS:] if lengths[i] > _SHORTEST)
    return [
        ContourLabel(level, np.roll(thinned(segments[line == i, 0], _CHOICES), 3, 0), lengths[i])
        for i in longest
    ]
