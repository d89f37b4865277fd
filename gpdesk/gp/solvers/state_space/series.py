"""The sorted rows, cut into blocks of equal length that can be worked on side by side."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, reduce
from itertools import chain, repeat

import numpy as np

from gpdesk.arrays import Array, Indices
from gpdesk.cancel import checkpoint
from gpdesk.gp.kernels.kernel import Kernel, Term
from gpdesk.gp.kernels.markov import Process, Product, Sum, Transition

# The last block is padded with rows of this noise variance, so that they have no effect. There is
# always at least one such row, so that every x has a row after it.
ABSENT = 1e300
CACHED = 50_000  # numbers in an array that should stay in the processor's cache, with temporaries
_LONGEST = 63  # rows in a block; odd, as strides that are powers of two collide in the cache
_WIDTHS = 64, 4096  # the fewest and most blocks in a slab; 64 hide the overhead of a NumPy call


def sole_input(kernel: Kernel, dimensions: int) -> int | None:
    """The numeric input on which all the terms act, if there is one."""
    j, *others = {j for term in kernel.terms for j in term.inputs(dimensions)} or {0}
    return None if others or (kernel.levels and kernel.levels[j]) else j


def state_size(kernel: Kernel) -> int:
    """The number of elements in the state, or 0 if a factor is not Markov."""
    sizes = [math.prod(len(p) if p else 0 for p in _processes(term)) for term in kernel.terms]
    return sum(sizes) if all(sizes) else 0


def process_of(kernel: Kernel) -> Process:
    terms = sorted(kernel.terms, key=lambda t: -t.amplitude.number)
    each = [reduce(Product, [p for p in _processes(term) if p]) for term in terms]
    unsloped = [i for i, term in enumerate(terms) if term not in kernel.smooth_terms]
    return each[0] if len(each) == 1 else Sum(each, unsloped)


def _processes(term: Term) -> list[Process | None]:
    variances = chain([term.amplitude.number**2], repeat(1.0))
    return [f.family.process(f.numbers, next(variances)) for f in term.factors]


@dataclass(frozen=True)
class Slab:
    """B blocks of L rows each, which are filtered side by side."""

    transitions: list[Transition]  # L of them, each from the row before
    noise: Array  # (L, B), the rows' variances
    columns: Array  # (L, k, B)


@dataclass(frozen=True, eq=False)
class Series:
    """A process, and the rows at which it is observed."""

    process: Process
    x: Array  # (n,), sorted
    noise: Array  # (n,), the rows' variances
    columns: Array  # (n, k)

    @cached_property
    def length(self) -> int:
        """The number of rows in a block. Short blocks need fewer NumPy calls, but a longer scan.

        A block with fewer rows than the state has elements would have a singular information
        matrix.
        """
        return max(min(int(len(self.x) ** 0.5 / 5), _LONGEST), 2 * len(self.process)) | 1

    @property
    def ends(self) -> Array:
        return self.position(np.array([0, len(self.x)]))

    @cached_property
    def prior_variance(self) -> float:
        """The function's largest prior variance, at the ends and at some rows between them."""
        rows = np.arange(17) * len(self.x) // 16
        return float(self.process.prior(self.position(rows))[0, 0].max())

    @property
    def blocks(self) -> int:
        return len(self.x) // self.length + 1

    def groups(self, blocks: Indices | None = None) -> Iterator[Indices]:
        """Split these blocks, or all, into as few equal slabs as fit the processor's cache."""
        blocks = np.arange(self.blocks) if blocks is None else blocks
        d, k = len(self.process), self.columns.shape[1]
        width = min(max(CACHED // (d * (2 * d + k)), _WIDTHS[0]), _WIDTHS[1])
        count = -(-len(blocks) // width)
        for i in range(count):
            checkpoint()
            yield blocks[i * len(blocks) // count : (i + 1) * len(blocks) // count]

    def slab(self, blocks: Indices) -> Slab:
        """The rows of these blocks, which must be distinct and in rising order."""
        x = np.empty((self.length + 1, len(blocks)))  # the row before each block, and then its own
        x[0] = self.position(blocks * self.length - 1)
        x[1:] = self._cut(self.x, blocks, self.x[-1] if len(self.x) else 0.0)
        transitions = list(self._transitions(x[:-1], x[1:] - x[:-1]))
        noise = np.ascontiguousarray(self._cut(self.noise, blocks, ABSENT))
        return Slab(transitions, noise, self._cut(self.columns, blocks, 0.0))

    def position(self, rows: Indices) -> Array:
        """The x of each row. An index beyond either end gives the x at that end."""
        return self.x.take(rows, mode="clip") if len(self.x) else np.zeros(len(rows))

    def _cut(self, values: Array, blocks: Indices, filler: float) -> Array:
        """Rearrange values (n, ...) as (L, ..., B), without a copy where that is possible."""
        length, shape = self.length, values.shape[1:]
        whole = len(values) // length
        cut = values[: whole * length].reshape(whole, length, *shape)
        if blocks[-1] - blocks[0] == len(blocks) - 1:
            cut = cut[blocks[0] : blocks[-1] + 1]
        else:
            cut = cut[blocks[blocks < whole]]
        if blocks[-1] == whole:
            last = np.full((1, length, *shape), filler)
            last[0, : len(values) % length] = values[whole * length :]
            cut = np.concatenate([cut, last])
        return cut.transpose(*range(1, cut.ndim), 0)

    def _transitions(self, x: Array, gaps: Array) -> Iterator[Transition]:
        width = gaps.shape[1]
        batch = max(1, CACHED // (width * (2 + len(self.process) ** 2)))
        for start in range(0, len(gaps), batch):
            checkpoint()
            rows = slice(start, start + batch)
            joined = self.process.across(x[rows].ravel(), gaps[rows].ravel())
            for i in range(0, joined.move.shape[-1], width):
                yield Transition(joined.move[..., i : i + width], joined.noise[..., i : i + width])
