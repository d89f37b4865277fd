"""The Automatic model against the plain one and mgcv: real tables, sharp places and long logs."""

import csv
import time

import numpy as np
from threadpoolctl import threadpool_limits

from gpdesk.gp.data import Data
from gpdesk.gp.kernels import formula
from gpdesk.gp.model import EVERY_CHOICE, Model
from gpdesk.gp.selection import learn
from tests import reference

PLAIN = Model(formula.parse("matern52"))
AUTOMATIC = Model(PLAIN.kernel, automatic=EVERY_CHOICE)
LEVELS = np.array([2.5, 5, 10, 17.5, 25, 37.5, 50, 62.5, 75, 82.5, 90, 95, 97.5]) / 100
DRAWS = 20


def doppler(x):
    return np.sqrt(x * (1 - x)) * np.sin(2 * np.pi * 1.125 / (x + 0.125))


# The curve, the rows, whether they are even, the noise, the stretch near the sharp place, and the
# lower of the errors of mgcv's adaptive smoother and of a single arctan warp.
SHARP = {
    "peak": (
        lambda x: 0.3 * np.sin(2 * x) + np.exp(-(((x - 0.5) / 0.01) ** 2) / 2),
        150,
        True,
        0.1,
        (0.47, 0.53),
        0.024,
    ),
    "step": (lambda x: np.tanh((x - 0.6) / 0.004), 80, False, 0.05, (0.58, 0.62), 0.055),
    "fast start": (
        lambda x: np.exp(-x / 0.02) + 0.5 * np.exp(-x / 0.4),
        60,
        False,
        0.02,
        (0, 0.06),
        0.022,
    ),
    "Doppler": (doppler, 400, True, 0.2, (0, 0.15), 0.049),
    "smooth": (lambda x: np.sin(7 * x), 60, False, 0.2, (0, 1), 0.058),
}


def timed(model, data):
    began = time.process_time()
    return learn(model, data), time.process_time() - began


def cross_validated(model, table):
    """Each row's quantiles and mean from the other folds, and the seconds that a fit takes."""
    x, y, folds = table[:, :-2], table[:, -2], table[:, -1]
    quantiles, means, seconds = np.empty((len(LEVELS), len(y))), np.empty(len(y)), []
    for hidden in (folds == fold for fold in np.unique(folds)):
        fit, taken = timed(model, Data(x[~hidden], y[~hidden]))
        prediction = fit.predict(x[hidden])
        quantiles[:, hidden] = [prediction.quantile(q, observed=True) for q in LEVELS]
        means[hidden] = prediction.mean
        seconds.append(taken)
    return quantiles, means, np.mean(seconds)


def scores(model, table, listing):
    (quantiles, means, seconds), y = cross_validated(model, table), table[:, -2]
    misses = y - quantiles
    pinball = np.maximum(LEVELS[:, None] * misses, (LEVELS[:, None] - 1) * misses).mean(axis=1)
    inside = (misses[0] >= 0) & (misses[-1] <= 0)
    thirds = np.array_split(inside[np.argsort(quantiles[len(LEVELS) // 2])], 3)
    return {
        "pinball": pinball.mean() / float(listing["mgcv_pinball"]),
        "tails": pinball[[0, -1]].mean() / float(listing["mgcv_tails"]),
        "95% holds": inside.mean(),
        "worst third": min(map(np.mean, thirds)),
        "50% holds": np.mean((misses[4] >= 0) & (misses[8] <= 0)),
        "below 0": y.min() > 0 and np.mean(quantiles[0] < 0) > 0.05,
        "rmse": np.sqrt(np.mean((y - means) ** 2)),
        "seconds": seconds,
    }


def real_tables():
    import pandas as pd

    folder, found = reference.folder() / "real", {"plain": {}, "automatic": {}}
    with (folder / "index.csv").open(encoding="utf-8") as file:
        listings = list(csv.DictReader(file))
    for listing in listings:
        table = np.loadtxt(folder / listing["file"], delimiter=",", skiprows=1)
        for name, model in ("plain", PLAIN), ("automatic", AUTOMATIC):
            found[name][listing["file"]] = scores(model, table, listing)
    plain, automatic = (pd.DataFrame(each).T.astype(float) for each in found.values())
    ratios = (automatic / plain)[["pinball", "rmse", "seconds"]]
    print(automatic.join(ratios.add_suffix(" / plain")).drop(columns="rmse").round(2).to_string())
    for name, each in ("plain", plain), ("automatic", automatic):
        summary = each.mean().drop("rmse")
        summary.update(np.exp(np.log(each[["pinball", "tails"]]).mean()))
        summary.update({"below 0": each["below 0"].sum()})
        print(f"{name:10}", ", ".join(f"{key} {value:.3f}" for key, value in summary.items()))
    print("over the plain model's, at most:", ratios.max().round(2).to_dict())
    longest = automatic.seconds[[listing["rows"] == "400" for listing in listings]]
    print(f"time: median {ratios.seconds.median():.1f} plain fits", end="; ")
    print(f"400 rows: median {longest.median():.2f} s, at most {longest.max():.2f} s")


def sharp_places():
    for name, (curve, rows, even, noise, (low, high), target) in SHARP.items():
        for model in PLAIN, AUTOMATIC:
            errors, held, seconds = [], [], []
            for rng in map(np.random.default_rng, range(DRAWS)):
                x = np.linspace(0, 1, rows) if even else rng.uniform(size=rows)
                fit, taken = timed(model, Data(x[:, None], curve(x) + rng.normal(0, noise, rows)))
                grid = np.linspace(x.min(), x.max(), 1001)
                prediction, near = fit.predict(grid), (low <= grid) & (grid <= high)
                bottom, top = prediction.interval(0.95)
                errors.append(np.sqrt(np.mean((prediction.estimate - curve(grid)) ** 2)))
                held.extend(((bottom <= curve(grid)) & (curve(grid) <= top))[near])
                seconds.append(taken)
            print(
                f"{name:11} {'automatic' if model.automatic else 'plain':10}"
                f"RMSE {np.mean(errors):.4f} (target {target}), holds {np.mean(held):.0%} nearby, "
                f"{np.mean(seconds):.2f} s",
                flush=True,
            )


def long_logs():
    x, rng = np.arange(1e6), np.random.default_rng(0)
    wander = np.convolve(rng.normal(size=len(x)), np.hanning(2000) / 30, "same")
    logs = {
        "wander": wander + rng.normal(0, 0.3, len(x)),
        "daily cycle": 20 + wander + 2 * np.sin(2 * np.pi * x / 1440) + rng.normal(0, 0.3, len(x)),
        "growth": np.exp(x / 3e5 + wander / 5 + rng.normal(0, 0.1, len(x))),
        "spikes": wander + 0.2 * rng.standard_t(2, len(x)),
    }
    for name, y in logs.items():
        (_, plain), (fit, seconds) = (timed(m, Data(x[:, None], y)) for m in (PLAIN, AUTOMATIC))
        print(f"1,000,000 rows, {name:12} {seconds:.1f} s, plain {plain:.1f} s: {fit}", flush=True)


def main():
    learn(AUTOMATIC, Data(np.arange(20.0)[:, None], np.exp(np.sin(np.arange(20.0)))))  # imports
    with threadpool_limits(1):
        sharp_places()
        long_logs()
        real_tables()
