"""Do the intervals over an area hold the truth?

The fields are drawn on a grid over a unit square, and fitted with their true hyperparameters.
"""

from functools import cache

import numpy as np
from sklearn.gaussian_process.kernels import Matern

import gpdesk

SIDE, FIELDS, NOISE, LIMIT = 70, 300, 0.3, 0.5
GRID = (np.indices((SIDE, SIDE)).reshape(2, -1).T + 0.5) / SIDE
SQUARE = [[0, 0], [1, 0], [1, 1], [0, 1]]
SMOOTHNESS = {"matern12": 0.5, "matern52": 2.5}
CASES = (  # the kernel, its length, the number of points, and the transform
    ("matern12", 0.03, 100, "none"),
    ("matern12", 0.3, 60, "none"),
    ("matern12", 0.1, 100, "log"),
    ("matern52", 0.15, 100, "none"),
)


@cache
def root(kernel, length):
    return np.linalg.cholesky(Matern(length, nu=SMOOTHNESS[kernel])(GRID) + 1e-8 * np.eye(SIDE**2))


def outcomes(kernel, length, n, transform, seed):
    """Whether the average and the area above the limit lie in their intervals."""
    rng = np.random.default_rng([2027, n, seed])
    field, rows = root(kernel, length) @ rng.standard_normal(SIDE**2), rng.permutation(SIDE**2)[:n]
    y, limit, average = field[rows] + rng.normal(0, NOISE, n), LIMIT, field.mean()
    if transform == "log":
        y, limit, average = np.exp(y), np.exp(LIMIT), np.exp(field + NOISE**2 / 2).mean()
    formula = f"{kernel}(length={length}, amplitude=1)"
    fit = gpdesk.fit(GRID[rows], y, kernel=formula, noise=NOISE, mean="zero", transform=transform)
    found = fit.area(SQUARE, limit)
    pairs = (found.average, average), (found.above, np.mean(field > LIMIT))
    return [own.low <= truth <= own.high for own, truth in pairs]


def main():
    print(f"{FIELDS} fields a row. The 95% interval holds the average | the area above a limit")
    for case in CASES:
        average, above = np.mean([outcomes(*case, seed) for seed in range(FIELDS)], axis=0)
        print(*case, f"{average:.0%} | {above:.0%}", flush=True)
