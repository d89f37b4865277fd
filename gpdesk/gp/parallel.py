"""Independent pieces of NumPy work, spread over the cores."""

import os
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import copy_context
from functools import cache
from importlib import import_module
from threading import RLock
from typing import Any, TypeVar

import numpy as np

from gpdesk.arrays import Array
from gpdesk.cancel import checkpoint

S = TypeVar("S")
T = TypeVar("T")
# The interpreter's lock is held between NumPy's calls, so more threads would mostly wait.
_THREADS = min(os.cpu_count() or 1, 4)
_LEAST_PIECES = 8  # Fewer do not repay the start of the threads.
_BLOCK = 100_000  # rows, whose temporary arrays stay in the cache
_LIMITS: list[Any] = []  # one for each `lone_blas` that has begun
_LOCK = RLock()


def side_by_side(work: Callable[[S], T], pieces: Sequence[S]) -> Iterator[T]:
    """The results in order, so that their sum is the same every time. Few are held at once."""

    def run(piece: S) -> T:
        checkpoint()
        return work(piece)

    if len(pieces) < _LEAST_PIECES or _THREADS == 1:
        yield from map(run, pieces)
        return
    with lone_blas(), ThreadPoolExecutor(_THREADS) as pool:
        begun: deque[Future[T]] = deque()
        for piece in pieces:
            begun.append(pool.submit(copy_context().run, run, piece))
            if len(begun) > 2 * _THREADS:
                yield begun.popleft().result()
        yield from (each.result() for each in begun)


@contextmanager
def lone_blas() -> Iterator[None]:
    """BLAS keeps to one thread meanwhile. Its idle threads spin, and crowd out any others."""
    with _LOCK:
        _LIMITS.append(_blas().limit(limits=1))
    try:
        yield
    finally:
        with _LOCK:  # They may end in any order, and the first limit knows the original number.
            _LIMITS.pop().restore_original_limits()


@cache
def _blas() -> Any:
    from threadpoolctl import ThreadpoolController

    import_module("scipy.linalg")  # It has a BLAS of its own.
    return ThreadpoolController().select(user_api="blas")


def row_blocks(rows: int) -> list[slice]:
    """At least one. Temporary arrays of millions of rows would cost more than the arithmetic."""
    return [slice(start, start + _BLOCK) for start in range(0, max(rows, 1), _BLOCK)]


def by_blocks(work: Callable[[slice], Sequence[Array]], rows: int) -> list[Array]:
    """The arrays that `work` would give for all rows, gathered from `row_blocks`."""
    blocks = row_blocks(rows)
    if len(blocks) == 1:
        return list(work(blocks[0]))
    whole: list[Array] = []
    for block, parts in zip(blocks, side_by_side(work, blocks), strict=True):
        whole = whole or [np.empty(rows) for _ in parts]
        for array, part in zip(whole, parts, strict=True):
            array[block] = part
    return whole
