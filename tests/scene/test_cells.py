import tracemalloc
from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gpdesk.table.cells import _JOINED, Cells


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.integers(0, 20), st.data())
def test_edits_match_numpy_and_leave_earlier_versions_alone(length, data):
    with patch("gpdesk.table.cells._CHUNK", 3):
        history = [(Cells.of(np.arange(length)), np.arange(length, dtype=float))]
        for step in range(6):
            cells, plain = history[-1]
            chosen = data.draw(st.lists(st.booleans(), min_size=len(plain), max_size=len(plain)))
            rows = np.flatnonzero(chosen)
            values = 100.0 * step + rows
            changed = plain.copy()
            changed[rows] = values
            edits = [
                (cells.with_values(rows, values), changed),
                (cells.without(rows), np.delete(plain, rows)),
                (cells.extended(values), np.append(plain, values)),
            ]
            history.append(edits[data.draw(st.integers(0, 2))])
    for cells, plain in history:
        assert cells.array.tolist() == [cells[i] for i in range(len(cells))] == plain.tolist()


def test_edits_of_a_long_column_share_the_rest_of_it():
    versions = [Cells.of(np.zeros(1_000_000))]
    tracemalloc.start()
    for row in np.arange(5)[:, None] * 100_000:
        versions.append(versions[-1].with_values(row, 1.0).without(row + 1).extended([2.0]))
        assert versions[-1].array[row] == 1
    with_joined, _ = tracemalloc.get_traced_memory()
    _JOINED.clear()
    kept, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert with_joined < 5 * 8_000_000  # Only the latest few joined copies stay.
    assert kept < 2_000_000  # one copy would take 8,000,000 bytes


def test_cells_cannot_be_written_to():
    for cells in Cells.of([1.0]), Cells.of([1.0]).extended([2.0]):
        with pytest.raises(ValueError, match="read-only"):
            cells.array[0] = 5
