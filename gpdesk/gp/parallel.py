"""Independent pieces of NumPy work, spread over the cores."""

import os
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextvars import copy_context
from typing import TypeVar

from gpdesk.cancel import checkpoint

S = TypeVar("S")
T = TypeVar("T")
# The interpreter's lock is held between NumPy's calls, so more threads would mostly wait.
_THREADS = min(os.cpu_count() or 1, 4)
_LEAST_PIECES = 8  # Fewer do not repay the start of the threads.


def side_by_side(work: Callable[[S], T], pieces: Sequence[S]) -> Iterator[T]:
    """The results in order, so that their sum is the same every time. Few are held at once."""

    def run(piece: S) -> T:
        checkpoint()
        return work(piece)

    if len(pieces) < _LEAST_PIECES or _THREADS == 1:
        yield from map(run, pieces)
        return
    with ThreadPoolExecutor(_THREADS) as pool:
        begun: deque[Future[T]] = deque()
        for piece in pieces:
            begun.append(pool.submit(copy_context().run, run, piece))
            if len(begun) > 2 * _THREADS:
                yield begun.popleft().result()
        yield from (each.result() for each in begun)
