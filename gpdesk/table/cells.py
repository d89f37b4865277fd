"""An immutable array whose edited copies share their unchanged chunks.

A cell may hold a limit, such as "<0.5". It is then a complex number whose imaginary part is its
side, -1 for below and 1 for above, so that whatever moves the number moves its side with it.
Likewise the word "failed" is a NaN with a payload of its own, as R's NA is. To any code that does
not ask `is_failed`, it is a missing cell.
"""

import weakref
from bisect import bisect_right
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from itertools import accumulate
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from gpdesk.arrays import Indices, Mask

_CHUNK = 16_384  # an edit copies the chunks that it touches, so undo stays cheap on long tables
# The latest joined copies stay alive, since many parts of the window ask for them after an edit.
_JOINED: deque[NDArray[Any]] = deque(maxlen=4)
_FAILED_BITS = 0x7FF8_0000_0000_FA11
FAILED: float = np.array(_FAILED_BITS, np.int64).view(float).item()
FAILED_WORDS = "failed", "fail"


def is_failed(cells: ArrayLike) -> Mask:
    return np.asarray(np.asarray(cells).real.view(np.int64) == _FAILED_BITS)


def sided(numbers: ArrayLike, sides: ArrayLike) -> NDArray[Any]:
    """The numbers, of which those with a side become limits. Without any, they stay real."""
    return np.asarray(numbers + 1j * np.asarray(sides) if np.any(sides) else numbers)


class Cells:
    """One column's numbers, in chunks. Methods that take `rows` need them sorted."""

    def __init__(self, chunks: Iterable[NDArray[Any]], dtype: np.dtype[Any]) -> None:
        self._chunks = tuple(chunk for chunk in chunks if len(chunk))
        self._starts = (0, *accumulate(len(chunk) for chunk in self._chunks))
        self.dtype = dtype
        self._whole: Callable[[], NDArray[Any] | None] = lambda: None

    @classmethod
    def of(cls, values: ArrayLike, dtype: type = float) -> "Cells":
        """The array is not copied, so the caller must not write to it afterwards."""
        dtype = complex if np.iscomplexobj(values) else dtype
        whole: NDArray[Any] = np.ascontiguousarray(values, dtype).view()
        whole.flags.writeable = False
        cells = cls((whole[i : i + _CHUNK] for i in range(0, len(whole), _CHUNK)), whole.dtype)
        cells._whole = lambda: whole
        return cells

    def __len__(self) -> int:
        return self._starts[-1]

    def __getitem__(self, row: int) -> Any:
        chunk = bisect_right(self._starts, row) - 1
        return self._chunks[chunk][row - self._starts[chunk]].item()

    @property
    def array(self) -> NDArray[Any]:
        """All cells as one read-only array. A joined copy is cached only by a weak reference."""
        whole = self._whole()
        if whole is None:
            whole = np.concatenate([np.empty(0, self.dtype), *self._chunks])
            whole.flags.writeable = False
            self._whole = weakref.ref(whole)
            _JOINED.append(whole)
        return whole

    def with_values(self, rows: Indices, values: ArrayLike) -> "Cells":
        new = np.broadcast_to(values, rows.shape)
        if self._is_too_narrow(new):
            return Cells.of(self.array, complex).with_values(rows, new)
        chunks = list(self._chunks)
        for i, part, local in self._touched(rows):
            chunks[i] = chunks[i].copy()
            chunks[i][local] = new[part]
        return Cells(chunks, self.dtype)

    def without(self, rows: Indices) -> "Cells":
        chunks = list(self._chunks)
        for i, _, local in self._touched(rows):
            chunks[i] = np.delete(chunks[i], local)
        return Cells(chunks, self.dtype)

    def extended(self, values: ArrayLike) -> "Cells":
        if self._is_too_narrow(values):
            return Cells.of(self.array, complex).extended(values)
        tail = Cells.of(np.concatenate([*self._chunks[-1:], values]), self.dtype.type)
        return Cells(self._chunks[:-1] + tail._chunks, self.dtype)  # noqa: SLF001 - its own class

    def _is_too_narrow(self, values: ArrayLike) -> bool:
        return self.dtype != complex and np.iscomplexobj(values)

    def _touched(self, rows: Indices) -> Iterator[tuple[int, slice, Indices]]:
        edges = np.searchsorted(rows, self._starts)
        for i in np.flatnonzero(np.diff(edges)).tolist():
            part = slice(edges[i], edges[i + 1])
            yield i, part, rows[part] - self._starts[i]
