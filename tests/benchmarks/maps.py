"""Maps: two public tests, soil metals beside gstat, simulated fields, and a million cells."""

import shutil
import subprocess
import time

import numpy as np
import pandas as pd

import gpdesk
from tests import reference
from tests.gp.fields import covariance, simulated

METALS, FOLDS, SHUFFLES = ("cadmium", "copper", "lead", "zinc"), 10, 5
# In each fold, the spherical or exponential variogram that fits the training rows better.
GSTAT = """
suppressMessages(library(gstat))
rows <- read.csv(file("stdin"))
for (fold in unique(rows$fold)) {
  hidden <- rows$fold == fold
  known <- rows[!hidden, ]
  model <- fit.variogram(variogram(z ~ 1, ~x + y, known), vgm(c("Sph", "Exp")))
  found <- krige(z ~ 1, ~x + y, known, rows[hidden, ], model, debug.level = 0)
  rows$kriged[hidden] <- found$var1.pred
}
cat(rows$kriged)
"""
FIELDS = {  # each term's smoothness, length, width, angle and amplitude
    "jagged": [(0.5, 0.3, 0.3, 0, 1)],
    "jagged, with a grain": [(0.5, 0.6, 0.15, 30, 1)],
    "rough, with a grain": [(1.5, 0.4, 0.1, 120, 1)],
    "smooth": [(2.5, 0.2, 0.2, 0, 1)],
    "two scales": [(2.5, 0.4, 0.4, 0, 1), (0.5, 0.04, 0.04, 0, 0.4)],
}
NOISE, DRAWS = 0.15, 10


def rmse(errors):
    return np.sqrt(np.mean(np.square(errors)))


def held(prediction, y):
    low, high = prediction.interval(0.95, observed=True)
    return np.mean((low <= y) & (y <= high))


def clocks():
    return np.array([time.process_time(), time.perf_counter()])


def since(began):
    return "{:.1f} CPU s, {:.1f} s elapsed".format(*clocks() - began)


def split_test(title, places, y, known, hidden):
    for form, x in ("named", places), ("as arrays", places.to_numpy()):
        began = clocks()
        found = gpdesk.fit(x[known], y[known]).predict(x[hidden])
        scores = f"RMSE {rmse(found.mean - y[hidden]):.4g}, holds {held(found, y[hidden]):.1%}"
        print(f"{title}, {form}: {scores}, {since(began)}", flush=True)


def rainfall():
    rows = pd.read_csv(reference.folder() / "spatial" / "sic97.csv")
    known = rows.train.to_numpy() == 1
    split_test("Swiss rainfall", rows[["x", "y"]], rows.rainfall.to_numpy(), known, ~known)


def satellite():
    rows = pd.read_csv(reference.folder() / "spatial" / "heaton_satellite.csv.gz")
    known, clear = rows[["MaskTemp", "TrueTemp"]].notna().to_numpy().T
    split_test("satellite", rows[["Lon", "Lat"]], rows.TrueTemp.to_numpy(), known, clear & ~known)


def by_gstat(places, z, folds):
    rows = places.assign(z=z, fold=folds).to_csv(index=False)
    found = subprocess.run(
        ["Rscript", "-e", GSTAT], input=rows, text=True, capture_output=True, check=True
    )
    return np.array(found.stdout.split(), float)


def by_gpdesk(places, z, folds):
    means = np.empty(len(z))
    for hidden in (folds == fold for fold in range(FOLDS)):
        means[hidden] = gpdesk.fit(places[~hidden], z[~hidden]).predict(places[hidden]).mean
    return means


def metals(seeds=range(SHUFFLES)):
    rows = pd.read_csv(reference.folder() / "tables" / "meuse.csv")
    shuffles = [np.random.default_rng(seed).permutation(len(rows)) % FOLDS for seed in seeds]
    for metal in METALS:
        z = rows[metal].to_numpy()
        for method in by_gpdesk, *[by_gstat] * bool(shutil.which("Rscript")):
            each = [rmse(method(rows[["x", "y"]], z, folds) - z) for folds in shuffles]
            listed = ", ".join(f"{error:.4g}" for error in each)
            print(f"{metal} {method.__name__}: RMSE {np.mean(each):.4g} ({listed})", flush=True)


def simulations(sites=200):
    """The error is relative to that of kriging with the true covariance."""
    for title, terms in FIELDS.items():
        found = []
        for rng in map(np.random.default_rng, range(DRAWS)):
            x = rng.uniform(size=(sites + 500, 2))
            truth = simulated(x, terms, rng)
            y, k = truth + rng.normal(0, NOISE, len(x)), covariance(x, x[:sites], terms)
            best = k[sites:] @ np.linalg.solve(k[:sites] + NOISE**2 * np.eye(sites), y[:sites])
            for lonlat in False, None:
                own = gpdesk.fit(x[:sites], y[:sites], lonlat=lonlat).predict(x[sites:])
                ratio = rmse(own.mean - truth[sites:]) / rmse(best - truth[sites:])
                found.append((ratio, held(own, y[sites:])))
        named, arrays = np.reshape(found, (DRAWS, 2, 2)).mean(axis=0)
        words = "named {:.3f}, holds {:.1%}; as arrays {:.3f}, holds {:.1%}"
        print(f"{title}: {words.format(*named, *arrays)}", flush=True)


def million_cells():
    grid = np.stack(np.meshgrid(*[np.linspace(0, 1, 1000)] * 2), axis=-1).reshape(-1, 2)
    for title, terms in FIELDS.items():
        rng = np.random.default_rng(0)
        x = rng.uniform(size=(1000, 2))
        fit = gpdesk.fit(x, simulated(x, terms, rng) + rng.normal(0, NOISE, len(x)), lonlat=False)
        began = clocks()
        found = fit.predict(grid)
        assert np.isfinite(found.estimate + found.sd).all()
        print(
            f"a million cells, {title}: {since(began)}, a mixture of {fit._core.size}", flush=True
        )


def main():
    simulations()
    million_cells()
    rainfall()
    satellite()
    metals()
