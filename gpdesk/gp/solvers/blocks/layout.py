"""How the sites and the kernel's terms divide into blocks, and into what the blocks share."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from gpdesk.arrays import Array, Indices
from gpdesk.gp.kernels.kernel import Kernel, Term
from gpdesk.gp.kernels.pairs import Pairs
from gpdesk.gp.solvers.base import Observations

SUBJECT = -1  # A point is a site's inputs, and then its subject in this last column.
# A subject with more sites is cut into stretches. Only its offset then reaches across a cut.
LONGEST = 600
_CHUNK = 100_000  # covariances of blocks at a time: they stay in the cache


@dataclass(frozen=True, eq=False)
class BlockLayout:
    observations: Observations
    column: int  # of the points; each of its values has a block
    shared_columns: tuple[int, ...]  # those that the terms between blocks read

    @cached_property
    def points(self) -> Array:
        return _points(self.observations)

    @cached_property
    def shared(self) -> tuple[Array, Indices]:
        """The points that the shared terms can tell apart, and each site's index among them."""
        index = distinct(self.observations, self.shared_columns)
        return self.points[np.unique(index, return_index=True)[1]], index

    @cached_property
    def batches(self) -> list[Indices]:
        """The sites, in arrays of the shape (patterns, copies, size).

        Blocks with the same places and variances, like the wells of a plate, are copies of one
        pattern, whose covariance is factorised once.
        """
        points, variance = self.points, self.observations.variance
        marks = np.column_stack([np.delete(points, [self.column, SUBJECT], axis=1), variance])
        marks, copies = np.column_stack([marks, self.shared[1]]), defaultdict(list)
        for sites in self._blocks():
            subjects = np.unique(points[sites, SUBJECT], return_inverse=True)[1]
            copies[marks[sites].tobytes(), subjects.tobytes()].append(sites)
        alike = defaultdict(list)
        for blocks in copies.values():
            alike[len(blocks), len(blocks[0])].append(blocks)
        return [
            batch
            for (_, size), patterns in alike.items()
            for batch in np.array_split(patterns, -(-len(patterns) // (1 + _CHUNK // size**2)))
        ]

    def _blocks(self) -> Iterator[Indices]:
        labels = distinct(self.observations, (self.column,))
        for sites in np.split(labels.argsort(kind="stable"), np.bincount(labels).cumsum()[:-1]):
            yield from np.array_split(sites, -(-len(sites) // LONGEST) if self.cut else 1)

    @cached_property
    def cut(self) -> bool:
        return is_cut(self.observations, self.column)


def divided(
    kernel: Kernel, observations: Observations, column: int
) -> tuple[BlockLayout, list[bool]]:
    """The layout with blocks along a column, and for each term whether it stays within a block."""
    dimensions = observations.x.shape[1]
    own = distinct(observations, (SUBJECT,)).max(), distinct(observations, (column, SUBJECT)).max()
    nested, cut = own[0] == own[1], is_cut(observations, column)

    def is_inner(term: Term) -> bool:
        if column == SUBJECT:
            return term.of_subjects and not (cut and not term.hyperparameters[:-1])
        return term.separates(column) or (term.of_subjects and nested)

    inner = [is_inner(term) for term in kernel.terms]
    shared = (term for term, within in zip(kernel.terms, inner, strict=True) if not within)
    read = {j for term in shared for j in columns_of(term, dimensions)}
    return _layout(observations, column, tuple(sorted(read))), inner


def columns_of(term: Term, dimensions: int) -> tuple[int, ...]:
    return (*sorted(term.inputs(dimensions)), *[SUBJECT] * term.of_subjects)


def is_cut(observations: Observations, column: int) -> bool:
    return column == SUBJECT and np.bincount(distinct(observations, (column,))).max() > LONGEST


def pairs_of(a: Array, b: Array) -> Pairs:
    """Each point of a with each point of b."""
    pairs = Pairs.across(a[..., :SUBJECT], b[..., :SUBJECT])
    return pairs.of_subjects(a[..., SUBJECT], b[..., SUBJECT])


@lru_cache(maxsize=32)
def distinct(observations: Observations, columns: tuple[int, ...]) -> Indices:
    """Numbers the sites from 0 by their values in these columns of the points."""
    index = np.zeros(len(observations.x), np.intp)
    for column in _points(observations).T[list(columns)]:
        values, own = np.unique(column, return_inverse=True)
        index = np.unique(index * len(values) + own, return_inverse=True)[1]
    return index


def _points(observations: Observations) -> Array:
    x, subjects = observations.x, observations.subjects
    return np.column_stack([x, np.zeros(len(x)) if subjects is None else subjects])


_layout = lru_cache(maxsize=8)(BlockLayout)  # The steps of training share their observations.
