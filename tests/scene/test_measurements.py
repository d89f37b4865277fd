"""What is kept of the rows that are gathered from a table."""

import gc
import weakref

import numpy as np

from gpdesk.table.measurements import MAX_RESPONSES, Measurements, Roles
from gpdesk.table.table import Table
from tests.scene.examples import column


def table(responses):
    return Table.of(*(column(f"c{i}", np.arange(5.0) + i) for i in range(responses + 1)))


def test_a_history_of_edits_keeps_the_rows_of_only_the_last_few():
    history = [Measurements(table(1), Roles()) for _ in range(10)]
    gathered = [weakref.ref(each.data()) for each in history]
    gc.collect()
    assert [each() is not None for each in gathered] == [False] * 7 + [True] * 3


def test_responses_do_not_push_out_each_others_rows():
    shared = table(MAX_RESPONSES)
    responses = [Measurements(shared, Roles((0,), y + 1)) for y in range(MAX_RESPONSES)]
    gathered = [each.data() for each in responses]
    assert all(each.data() is data for each, data in zip(responses, gathered, strict=True))
