"""Long tables with several inputs: the error and the cost as rows are added, beside exact solves.

Times are processor seconds on one thread. The exact solve has the fit's own hyperparameters.
"""

import argparse
import sys
from collections.abc import Sequence
from dataclasses import replace
from fnmatch import fnmatch
from functools import cache, partial
from time import process_time

import numpy as np
from threadpoolctl import threadpool_limits

import gpdesk
from gpdesk.analysis.statistics import rms
from gpdesk.gp.fit import Fit
from gpdesk.gp.inference.posterior import Posterior
from tests import reference

ROWS = 1000, 2000, 4000, 6000, 8000, 12_000, 20_000, 30_000
HELD_OUT = 1000
MOST_EXACT = 12_000  # rows


@cache
def public(name):
    table = np.loadtxt(reference.folder() / "large" / f"{name}.csv.gz", delimiter=",")
    table = np.random.default_rng(0).permutation(table[:, table.std(axis=0) > 0])
    y = (table[:, -1] - table[:, -1].mean()) / table[:, -1].std()
    return table[:, :-1], y, y


def made_up(function, inputs, rows=301_000, noise=0.2):
    """The error is measured against the function itself."""
    rng = np.random.default_rng(inputs)
    x = rng.uniform(size=(rows, inputs))
    truth = function(x)
    return x, truth + rng.normal(0, noise, rows), truth


def linear(x):
    return x @ np.random.default_rng(0).normal(size=x.shape[1])


def waves(x):
    return np.sin(6 * x[:, 0]) * np.cos(4 * x[:, 1]) + np.sin(5 * x[:, 2:].sum(axis=1))


def friedman(x):
    a, b, c, d, e = x.T[:5]
    return 2 * np.sin(np.pi * a * b) + 4 * (c - 0.5) ** 2 + 2 * d + e


def arm(x):
    """The reach of an arm with a joint for each input."""
    return np.abs(np.exp(3j * np.cumsum(x - 0.5, axis=1)).sum(axis=1))


def rough(x):
    rng = np.random.default_rng(0)
    rates = 10 * rng.normal(size=(200, x.shape[1])) / np.sqrt(rng.chisquare(3, (200, 1)) / 3)
    return sum(np.cos(x @ rate + rng.uniform(0, 2 * np.pi)) for rate in rates) / 10


def labelled():
    """One number and two categories of 30 labels."""
    effects = np.random.default_rng(0).normal(size=(2, 30))

    def function(x):
        x[:, 1:] = np.floor(30 * x[:, 1:])
        first, second = x[:, 1:].astype(int).T
        return np.sin(6 * x[:, 0]) + effects[0, first] + effects[1, second]

    x, y, truth = made_up(function, 3)
    return np.column_stack([x[:, 0].astype(object), np.char.mod("L%d", x[:, 1:])]), y, truth


KINDS = {
    "kin40k": partial(public, "kin40k"),
    "elevators": partial(public, "elevators"),
    "linear-20": partial(made_up, linear, 20),
    "linear-50": partial(made_up, linear, 50),
    "labels": labelled,
    "waves-3": partial(made_up, waves, 3),
    "friedman-10": partial(made_up, friedman, 10),
    "arm-8": partial(made_up, arm, 8, noise=0.01),
    "rough-3": partial(made_up, rough, 3),
}


def exactly(fit):
    """The same fit from one dense solve, and the time that it takes."""
    best, began = fit._best, process_time()
    dense = Posterior(replace(best.model, solver="dense"), best.problem)
    return Fit.single(dense, fit.data), process_time() - began


def line(kind, rows, exact, **options):
    x, y, truth = KINDS[kind]()
    rows, new_x = min(rows, len(x) - HELD_OUT), x[-HELD_OUT:]
    spoilt = y[:rows] + (5 * (np.arange(rows) % 33 == 0) if options["robust"] else 0)
    began = process_time()
    fit = gpdesk.fit(x[:rows], spoilt, **options)
    found = fit.predict(new_x)
    seconds = process_time() - began
    low, high = found.interval(observed=True)
    held = np.mean((low <= y[-HELD_OUT:]) & (y[-HELD_OUT:] <= high))
    error = rms(found.mean - truth[-HELD_OUT:])
    text = f"{kind:<12}{rows:>8,}{seconds:7.1f} s  RMSE {error:.4f}  holds {held:.1%}"
    text += f"  {fit.solver:<20}"
    if exact and rows <= MOST_EXACT and not fit.exact:
        dense, seconds = exactly(fit)
        oracle = dense.predict(fit._inputs(new_x))
        ratios = np.quantile(found.sd / oracle.sd, [0.05, 0.5, 0.95]).round(2)
        text += f"exact: {seconds:.1f} s  RMSE {rms(oracle.mean - truth[-HELD_OUT:]):.4f}"
        text += f"  sd beside it {ratios}"
    return text


@threadpool_limits.wrap(limits=1)
def main(arguments: Sequence[str] = ()) -> None:
    parser = argparse.ArgumentParser(prog="python -m " + __name__, description=__doc__)
    parser.add_argument("names", nargs="*", metavar="kind", help=f"patterns for {', '.join(KINDS)}")
    parser.add_argument("--rows", type=int, nargs="+", default=ROWS)
    parser.add_argument("--kernel", default="auto")
    parser.add_argument("--robust", action="store_const", const=True, help="and 3%% of outliers")
    parser.add_argument("--no-exact", dest="exact", action="store_false")
    options = vars(parser.parse_args(arguments))
    names, counts = options.pop("names") or ["*"], options.pop("rows")
    gpdesk.fit(*made_up(waves, 3, 100)[:2])  # for the imports
    for kind in (k for k in KINDS if any(fnmatch(k, name) for name in names)):
        for rows in counts:
            print(line(kind, rows, **options), flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
