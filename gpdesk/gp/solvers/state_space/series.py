"""The sorted rows, cut into blocks of equal length that can be worked on side by side."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property, reduce
from itertools import chain, repeat

import numpy as np

from gpdesk.arrays import Array, Indices, slices
from gpdesk.cancel import checkpoint
from gpdesk.gp.kernels.kernel import Kernel, Term
from gpdesk.gp.kernels.markov import Process, Product, Sum, Transition
from gpdesk.gp.solvers.base import Observations
from gpdesk.gp.solvers.state_space.scan import LARGE, times, transposed

# The last block is padded with rows of this noise variance, so that they have no effect. There is
# always at least one such row, so that every x has a row after it.
ABSENT = 1e300
CACHED = 50_000  # numbers in an array that should stay in the processor's cache, with temporaries
_LONGEST = 63  # rows in a block; odd, as strides that are powers of two collide in the cache
_STATES = 75_000  # numbers in the states of a slab's blocks, which should stay there too
_WIDTHS = 64, 6000  # the fewest and most blocks in a slab; 64 hide the overhead of a NumPy call
_WIDE = 2000  # numbers in one row of the filter's state, from which arithmetic outweighs the calls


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


def batches(rows: int, numbers: int) -> Iterator[slice]:
    """As many of a slab's rows at a time as fit the cache, at so many numbers for each."""
    for some in slices(rows, max(1, CACHED // max(numbers, 1))):
        checkpoint()
        yield some


@dataclass(frozen=True)
class Functions:
    """Further columns, which are made a slab at a time because all of them would fill memory."""

    size: int
    at: Callable[[Array], Array]  # from sites (m, inputs) to (m, size), best in Fortran order


@dataclass(frozen=True)
class Slab:
    """B blocks of L rows each, which are filtered side by side."""

    transitions: list[Transition]  # L of them, each from the row before
    noise: Array  # (L, B), the rows' variances
    columns: Array  # (L, k, B)

    def forward(self, row: int, state: Array) -> Array:
        """Carry [P, m] to the row, as [A P A' + Q, A m]. The state may be overwritten."""
        step, d = self.transitions[row], len(state)
        if self._in_place:
            _multiply(step.move, state)
            _multiply(step.move, transposed(state[:, :d]))
            state[:, :d] += step.noise
            return state
        state = times(step.move, state)
        np.add(times(state[:, :d], transposed(step.move)), step.noise, out=state[:, :d])
        return state

    def backward(self, row: int, adjoint: Array) -> Array:
        """Carry [N, r] back from the row, as [A' N A, A' r]. The adjoint may be overwritten."""
        move, d = self.transitions[row].move, len(adjoint)
        if self._in_place:
            flipped = transposed(move)[::-1, ::-1]  # With both axes reversed, A' is upper too.
            _multiply(flipped, adjoint[::-1])
            _multiply(flipped, transposed(adjoint[:, :d])[::-1])
            return adjoint
        adjoint = times(transposed(move), adjoint)
        adjoint[:, :d] = times(adjoint[:, :d], move)
        return adjoint

    @cached_property
    def _in_place(self) -> bool:
        """Whether every A is upper triangular, on a slab wide enough to repay more NumPy calls."""
        d, _, width = self.transitions[0].move.shape
        if d >= LARGE or width * (2 * d + self.columns.shape[1]) < _WIDE:
            return False
        return not any(step.move[i, :i].any() for step in self.transitions for i in range(1, d))


def _multiply(upper: Array, stack: Array) -> None:
    """Overwrite the stack with `times(upper, stack)`, for upper triangular matrices."""
    for j in range(len(stack)):
        if j:
            stack[:j] += upper[:j, j, None] * stack[j]
        np.multiply(stack[j], upper[j, j], out=stack[j])


@dataclass(frozen=True, eq=False)
class Series:
    """A process, and the rows at which it is observed."""

    process: Process
    observations: Observations  # in the order of the process's input
    x: Array  # (n,), that input
    unit: float
    jitter: float = 0.0
    functions: Functions | None = None

    @property
    def columns(self) -> int:
        return len(self.observations.columns.T) + (self.functions.size if self.functions else 0)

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
        d, k = len(self.process), self.columns
        width = min(max(_STATES // (d * (2 * d + k)), _WIDTHS[0]), _WIDTHS[1])
        count = -(-len(blocks) // width)
        for i in range(count):
            checkpoint()
            yield blocks[i * len(blocks) // count : (i + 1) * len(blocks) // count]

    def slab(self, blocks: Indices) -> Slab:
        """The rows of these blocks, which must be distinct and in rising order."""
        noise = self.cut(self.observations.variance, blocks) * self.unit + self.jitter
        if blocks[-1] == self.blocks - 1:
            noise[len(self.x) % self.length :, -1] = ABSENT
        return Slab(self.transitions(blocks), noise, self._columns(blocks))

    def transitions(self, blocks: Indices) -> list[Transition]:
        """Into each row of these blocks."""
        width, steps = len(blocks), []
        x = np.empty((self.length + 1, width))  # the row before each block, and then its own
        x[0] = self.position(blocks * self.length - 1)
        x[1:] = self._view(self.x, blocks, self.ends[1])
        for rows in batches(self.length, width * (2 + len(self.process) ** 2)):
            before = x[rows].ravel()
            joined = self.process.across(before, x[1:][rows].ravel() - before)
            steps += [
                Transition(joined.move[..., i : i + width], joined.noise[..., i : i + width])
                for i in range(0, len(before), width)
            ]
        return steps

    def position(self, rows: Indices) -> Array:
        """The x of each row. An index beyond either end gives the x at that end."""
        return self.x.take(rows, mode="clip") if len(self.x) else np.zeros(len(rows))

    def cut(self, values: Array, blocks: Indices) -> Array:
        """Rearrange values (n, ...) as (L, ..., B), padded with zeros."""
        return np.ascontiguousarray(self._view(values, blocks, 0.0))

    def _view(self, values: Array, blocks: Indices, filler: Array | float) -> Array:
        """As `cut`, but without a copy where that is possible."""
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

    def _columns(self, blocks: Indices) -> Array:
        sites, observed = self.observations.x, self.observations.columns
        k, columns = observed.shape[1], np.empty((self.length, self.columns, len(blocks)))
        columns[:, :k] = self._view(observed, blocks, 0.0)
        if self.functions:
            sites = self._view(sites, blocks, sites[-1]).swapaxes(1, 2)
            for rows in batches(self.length, len(blocks) * self.functions.size // 4):
                values = self.functions.at(sites[rows].reshape(-1, sites.shape[2]))
                columns[rows, k:] = transposed(values.T.reshape(values.shape[1], -1, len(blocks)))
        return columns
