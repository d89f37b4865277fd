"""The array types that the core passes around, and the cutting of long arrays."""

from collections.abc import Iterator
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
Indices = NDArray[np.intp]
Mask = NDArray[np.bool_]
Generator: TypeAlias = "np.random.Generator"  # Importing that module would delay the first paint.
# The number of categories of each input, or 0 for numbers. It is empty if all are numbers.
Levels = tuple[int, ...]

# glibc hands freed memory back to the system, and so every temporary array starts with page faults,
# until it has seen a larger block freed. This one is never touched. Kernels run 3 times as fast.
np.empty(2**24, np.uint8)


def slices(count: int, step: int) -> Iterator[slice]:
    """Consecutive slices of `step` rows that cover `count` rows. The last may be shorter."""
    return (slice(start, min(start + step, count)) for start in range(0, count, step))
