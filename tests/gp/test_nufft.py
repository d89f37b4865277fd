"""The non-uniform FFT, against direct sums."""

from itertools import product

import numpy as np
import pytest
from numpy.testing import assert_allclose

from gpdesk.gp.solvers.features import nufft

CASES = {  # rows, the largest angle, top, columns
    "no rows": (0, 1.0, (4, 4), 1),
    "one row": (1, 1.0, (1,), 1),
    "several strips": (9000, 3.0, (16,), 2),
    "many turns": (300, 200.0, (8,), 1),
    "high orders": (50, 3.0, (4096,), 1),
    "many columns": (100, 3.0, (5,), 70),
    "two inputs": (9000, 3.0, (4, 2), 1),
    "two inputs and many turns": (200, 50.0, (2, 8), 6),
    "several bands of lines": (100, 3.0, (32, 64), 2),
    "a long thin box": (100, 3.0, (1, 4096), 1),
}


@pytest.mark.parametrize(("rows", "reach", "top", "count"), CASES.values(), ids=CASES)
def test_both_transforms_agree_with_direct_sums(rows, reach, top, count):
    rng = np.random.default_rng(0)
    angles, columns = rng.uniform(-reach, reach, (rows, len(top))), rng.normal(size=(rows, count))
    angles[1:2], angles[2:3] = 0.0, -1e-300  # on a node, and just short of one
    orders = np.array(list(product(*(range(-k, k + 1) for k in top))))
    waves = np.exp(1j * angles @ orders.T)
    coefficients = rng.normal(size=(count, 2 * len(orders))).view(complex)
    # Either way of summing rounds the phases.
    error = 3e-14 + 4e-16 * reach * sum(top)
    assert_allclose(
        nufft.gather(angles, columns, top),
        columns.T @ waves,
        rtol=0,
        atol=error * np.linalg.norm(columns, axis=0).max(),
    )
    assert_allclose(
        nufft.scatter(angles, coefficients, top),
        (waves @ coefficients.T).real,
        rtol=0,
        atol=error * np.linalg.norm(coefficients, axis=1).max(),
    )
