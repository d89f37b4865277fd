"""What Check costs on a grid of rows and inputs, in CPU seconds on one thread.

The Automatic model is learned on a few hundred rows and then given all rows, to save time.
"""

from time import process_time

import numpy as np
from threadpoolctl import threadpool_limits

import gpdesk
from gpdesk.analysis.checks.check import check
from gpdesk.gp.data import Data
from gpdesk.gp.fit import Fit

ROWS = 30, 100, 300, 500, 1000, 3000, 10_000, 30_000, 100_000
INPUTS = 1, 3, 10, 20, 50
LEARNED_ROWS = 500
TARGET = 0.5  # seconds, for 100 rows and 50 inputs
CLIFF = 1.5  # No table may cost this many times as much as a larger one.
UNNOTICED = 0.1  # seconds, below which a ratio is only the clock's noise


def fitted(rows: int, inputs: int) -> Fit:
    rng = np.random.default_rng(inputs)
    x, noise = np.hsplit(rng.uniform(size=(rows, inputs + 1)), [inputs])
    y = np.sin(3 * x[:, :3]).sum(axis=1) + x[:, 0] * x[:, -1] + 0.35 * noise[:, 0]
    fit = gpdesk.fit(x[:LEARNED_ROWS], y[:LEARNED_ROWS])
    return fit if rows <= LEARNED_ROWS else Fit.of(fit.model.components[0].model, Data(x, y))


def seconds(rows: int, inputs: int) -> float:
    fit = fitted(rows, inputs)
    began = process_time()
    check(fit)
    return process_time() - began


@threadpool_limits.wrap(limits=1)
def main() -> None:
    seconds(30, 3)  # This imports what the checks need.
    print(f"{'rows':>8}" + "".join(f"{f'{d} in':>8}" for d in INPUTS))
    costs = {}
    for n in ROWS:
        costs |= {(n, d): seconds(n, d) for d in INPUTS}
        print(f"{n:8,}" + "".join(f"{costs[n, d]:8.2f}" for d in INPUTS), flush=True)
    print(f"100 x 50; at most {TARGET} s: {'met' if costs[100, 50] <= TARGET else 'missed'}")
    for (n, d), cost in costs.items():
        least, (m, e) = min((c, size) for size, c in costs.items() if size[0] >= n and size[1] == d)
        if cost > max(CLIFF * least, UNNOTICED):
            print(f"cliff: {n:,} x {d} costs {cost / least:.1f} times as much as {m:,} x {e}")
