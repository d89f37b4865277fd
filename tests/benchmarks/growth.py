"""The cost of a default fit and its band as rows are added, for tables with one or two inputs.

No table may cost more than 1.5 times a larger one of its kind. Times are CPU seconds.
"""

import argparse
import sys
import time
from collections.abc import Sequence
from fnmatch import fnmatch

import numpy as np
from threadpoolctl import threadpool_limits

import gpdesk
from tests.benchmarks._works import measured, seasons, series, terrain

ROWS = 1000, 2000, 3000, 5000, 7000, 10_000, 20_000, 30_000, 50_000, 100_000, 300_000, 1_000_000
MOST = 1.5


def cycle(rows):
    return measured(lambda x: np.exp(np.sin(100 * x[:, 0])), rows, 1, "periodic", 0.1)


def hills(rows):
    return measured(lambda x: np.sin(9 * x[:, 0]) * np.cos(7 * x[:, 1]), rows, 2, "rbf", 0.1)


KINDS = {  # the job for a number of rows, and whether Automatic replaces its kernel
    "matern32": (series("matern32", 100), False),
    "matern52": (series("matern52", 20), False),
    "rbf": (series("rbf", 50), False),
    "rbf-short": (series("rbf", 500), False),
    "rbf-quiet": (series("rbf", 50, noise=1e-3), False),
    "rq": (series("rq", 50), False),
    "periodic": (cycle, False),
    "seasons": (seasons, False),
    "auto-wander": (series("matern32", 100), True),
    "auto-seasons": (seasons, True),
    "2-rbf": (hills, False),
    "2-matern32": (terrain, False),
    "2-auto": (hills, True),
}


def seconds(kind: str, rows: int) -> tuple[float, str]:
    """The time, and the solver that the fit ends with."""
    make, automatic = KINDS[kind]
    job, began = make(rows), time.process_time()
    fit = gpdesk.fit(job.x, job.y, kernel="auto" if automatic else job.kernel)
    fit.predict(job.new_x).interval()
    return time.process_time() - began, fit.solver


@threadpool_limits.wrap(limits=1)
def main(arguments: Sequence[str] = ()) -> None:
    parser = argparse.ArgumentParser(prog="dev.py bench growth", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="kind", help=f"patterns for {', '.join(KINDS)}")
    parser.add_argument("--rows", type=int, nargs="+", default=ROWS)
    options = parser.parse_args(arguments)
    for kind in (k for k in KINDS if any(fnmatch(k, name) for name in options.names or ["*"])):
        seconds(kind, 300)  # for the imports
        times = {}
        for rows in sorted(options.rows):
            times[rows], solver = seconds(kind, rows)
            print(f"{kind:<14} {rows:>10,} {times[rows]:8.2f}  {solver}", flush=True)
        ratio, few, many = max((times[a] / times[b], a, b) for a in times for b in times if a <= b)
        verdict = "met" if ratio <= MOST else "missed"
        print(f"{kind:<14} {few:,} rows cost {ratio:.1f}x {many:,}; at most {MOST}x: {verdict}\n")


if __name__ == "__main__":
    main(sys.argv[1:])
