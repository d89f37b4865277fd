"""Made-up series whose structure is known, for the tests and the benchmark of the search."""

import numpy as np

from gpdesk.gp.data import Data
from gpdesk.gp.options import ModelOptions
from gpdesk.gp.selection import learn, structure


def wave(x, period):
    return np.sin(2 * np.pi * x / period)


def walk(x, rng, length=8):
    """A Matérn 1/2 curve of unit amplitude."""
    return np.linalg.cholesky(np.exp(-abs(x[:, None] - x) / length)) @ rng.standard_normal(len(x))


# Each title, with its curve for x from 0 to 100.
CURVES = {
    "no structure": lambda x, rng: 0 * x,
    "trend": lambda x, rng: 0.03 * x,
    "cycle": lambda x, rng: wave(x, 7) + 0.5 * wave(x, 3.5),
    "trend + cycle": lambda x, rng: 0.03 * x + wave(x, 11),
    "cycle + cycle": lambda x, rng: wave(x, 17) + 0.7 * wave(x, 4.7),
    "growing cycle": lambda x, rng: (0.3 + 0.03 * x) * wave(x, 9),
    "drifting cycle": lambda x, rng: 2 * wave(x + 2 * wave(x, 70), 6),
    "smooth variation": lambda x, rng: (
        np.exp(-np.square((x[:, None] - [20, 45, 85]) / 9)) @ [2, -1, 3]
    ),
    "jagged variation": lambda x, rng: 2 * walk(x, rng),
    "cycle + jagged variation": lambda x, rng: 2 * wave(x, 6) + walk(x, rng),
    "step": lambda x, rng: 1.5 * (x > 62),
    "cycle + step": lambda x, rng: wave(x, 8) - 1.5 * (x > 35),
    "trend after a change": lambda x, rng: 0.1 * np.maximum(x - 55, 0),
    "cycle after a change": lambda x, rng: 2 * wave(x, 5) * (x > 50),
    "trend + cycle, on a log scale": lambda x, rng: 0.04 * x + 0.6 * wave(x, 10),
}


def series(title, seed=0, rows=160):
    rng = np.random.default_rng(seed)
    x = np.sort(rng.uniform(0, 100, rows))
    y = CURVES[title](x, rng) + rng.normal(0, 0.2, rows)
    return Data(x[:, None], np.exp(y) if "log" in title else y)


def searched(data, report=None, **options):
    return learn(ModelOptions(thorough=True, **options).model(), data, report)


def title_of(fit, names=()):
    return structure.title(fit.model, fit.data.dimensions, names)
