"""Twins are rows too alike to test each other's predictions: replicates, subjects and batches."""

import numpy as np

from gpdesk.arrays import Array, Indices
from gpdesk.gp.data import Data
from gpdesk.gp.inference.posterior import Posterior

_LEAST_GROUPS = 4  # with fewer, leaving one out says nothing of the curve between them
_MOST_SITES = 2000  # leaving out groups of sites takes the inverse of their covariance
_LEAST_SIZE = 3  # the least average number of sites in a group, such as a drill hole or a run


def twin_groups(posterior: Posterior) -> Indices | None:
    """For each site, the group that cross-validation leaves it out with. None if rows go singly."""
    data = posterior.problem.data
    sites = data.sites.x
    if data.sites.subjects is not None and len(sites) <= _MOST_SITES:
        return _numbered(data.sites.subjects)
    shared = [inputs for inputs in posterior.model.kernel.batch_inputs if inputs]
    shared += shared_inputs(data)
    if shared and len(sites) <= _MOST_SITES:
        return _numbered(sites[:, shared[0]])
    return np.arange(len(sites)) if len(sites) >= _LEAST_GROUPS and data.repeats else None


def shared_inputs(data: Data) -> list[tuple[int, ...]]:
    """Sets of numeric inputs that are constant over many sites, like a drill hole's coordinates.

    One such input alone is more likely a factor of a designed experiment.
    """
    sites, found = data.sites.x, dict[bytes, tuple[int, ...]]()
    for j in np.flatnonzero(~data.categorical & (data.dimensions > 1)).tolist():
        _, first, group = np.unique(sites[:, j], return_index=True, return_inverse=True)
        if _LEAST_GROUPS <= len(first) <= len(sites) / _LEAST_SIZE:
            partition = first[group].tobytes()
            found[partition] = (*found.get(partition, ()), j)
    return [inputs for inputs in found.values() if len(inputs) > 1]


def has_copies(data: Data) -> bool:
    """Whether most repeated rows are exact copies, far more of them than rounding would make."""
    repeats, distinct = data.repeats, data.without_copies
    if (copies := len(data) - len(distinct)) <= repeats / 2 or len(data.sites) < _LEAST_GROUPS:
        return False
    sites, y = distinct.sites, distinct.y
    firsts = y[np.unique(sites.of_row, return_index=True)[1]]
    tie = float(np.mean(np.diff(firsts) == 0))  # the chance that two measurements agree
    if len(y) > len(sites):
        means = sites.total(y) / sites.total(np.ones(len(y)))
        scatter = np.sqrt(((y - means[sites.of_row]) ** 2).sum() / (len(y) - len(sites)))
        tie = max(tie, min(1, np.diff(np.unique(y)).min() / (2 * np.sqrt(np.pi) * scatter)))
    counts = np.bincount(data.sites.of_row)
    return bool(copies > 3 * counts @ (1 - (1 - tie) ** ((counts - 1) / 2)))


def _numbered(rows: Array) -> Indices:
    return np.unique(rows, axis=0, return_inverse=True)[1].ravel()
