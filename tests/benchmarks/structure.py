"""The structure search: how well it extrapolates, how long it takes, and what it finds."""

import csv
import time
import warnings

import numpy as np
from scipy.io import loadmat

from gpdesk.gp.data import Data
from gpdesk.gp.options import ModelOptions
from gpdesk.gp.selection import learn
from tests import reference
from tests.benchmarks._contestants import Job, scikit_learn
from tests.gp.structures import CURVES, searched, series, title_of

SEEN = 0.9  # of the range of x, as in Lloyd et al. 2014
TARGET_RATIO = 1.4
TARGET_FITS = 5
DRAWS = 10


def yardstick():
    x, y = reference.mauna_loa()
    job = Job(x[:, None], y, x[:1, None], None, "", book=True)
    with warnings.catch_warnings(action="ignore"):
        scikit_learn(job.small(20))  # pays for the imports
        start = time.process_time()
        scikit_learn(job)
    return time.process_time() - start


def extrapolate(x, y):
    """The RMSE by default and looking harder, with the latter's band, time and title."""
    seen = x <= x.min() + SEEN * np.ptp(x)
    data, start = Data(x[seen, None], y[seen]), time.process_time()
    winner = searched(data)
    seconds = time.process_time() - start
    both = [fit.predict(x[~seen]) for fit in (learn(ModelOptions().model(), data), winner)]
    low, high = both[1].interval(0.95, observed=True)
    errors = np.array([np.sqrt(np.mean((each.estimate - y[~seen]) ** 2)) for each in both])
    return errors, np.mean((low < y[~seen]) & (y[~seen] < high)), seconds, title_of(winner)


def main():
    print(f"Made-up series: how often in {DRAWS} the leading model has the true title")
    for title in CURVES:
        found = [title_of(searched(series(title, seed))) for seed in range(1, DRAWS + 1)]
        print(f"{found.count(title):3} {title:30}", "; ".join(sorted({*found} - {title})))
    fit = yardstick()
    print(f"scikit-learn fits Mauna Loa in {fit:.1f} s: the target is {TARGET_FITS * fit:.0f} s")
    print("RMSE over the best published, by default and looking harder; inside the 95% band; CPU")
    ratios, shares, folder = [], [], reference.folder() / "series"
    with (folder / "reference.csv").open(encoding="utf-8") as file:
        for row in csv.DictReader(file):
            variables = loadmat(folder / row["file"])
            x, y = (variables[key].ravel().astype(float) for key in ("X", "y"))
            errors, inside, seconds, title = extrapolate(x, y)
            ratios.append(errors / float(row["best_rmse"]))
            shares.append(inside)
            written = "{:5.2f} {:5.2f}".format(*ratios[-1])
            print(f"{row['file']:22} {written} {inside:5.0%} {seconds:4.1f} s  {title}", flush=True)
    written = "{:5.2f} {:5.2f}".format(*np.exp(np.log(ratios).mean(axis=0)))
    print(f"{'Geometric mean':22} {written} {np.mean(shares):5.0%}  (target {TARGET_RATIO})")
