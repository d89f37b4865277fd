"""The rows of the fitting benchmark: their data, their peers and their targets."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from scipy.interpolate import CubicSpline

from tests import reference
from tests.benchmarks._contestants import Job

BAND_POINTS = 1000
MILLION = 1_000_000
SPECTRA = {  # by the angular frequency, in radians a length
    "rbf": lambda rate: np.exp(-(rate**2) / 2),
    "matern32": lambda rate: (3 + rate**2) ** -2.0,
    "matern52": lambda rate: (5 + rate**2) ** -3.0,
    "rq": lambda rate: np.exp(-np.sqrt(2) * rate),  # with alpha = 1
}


@dataclass(frozen=True)
class Work:
    name: str
    rows: int
    job: Callable[[int], Job]  # for a number of rows
    peers: tuple[str, ...] = ()
    slower: tuple[str, ...] = ()  # peers that take long and have not won: run only on request
    speed_up: float | None = None  # the target, over the fastest peer
    by_rmse: bool = False  # the likelihoods cannot be compared: approximate, or of other kernels
    megabytes: float | None = None  # the most that gpdesk may take
    seconds: float | None = None  # the same, on two cores
    against: str | None = None  # an earlier work, of which this may take...
    at_most: float | None = None  # ...this many times the time and the memory


def gridded(x, y, kernel, **options) -> Job:
    band = np.linspace(x.min(), x.max(), BAND_POINTS)
    return Job(x[:, None], y, band[:, None], None, kernel, **options)


def bike(rows) -> Job:
    x, y = reference.bike()
    return gridded(x[:rows], y[:rows], "rbf", length=0.2 / 2**0.5)


def mauna_loa(rows) -> Job:
    x, y = reference.mauna_loa()
    return gridded(x[:rows], y[:rows], reference.MAUNA_LOA_GUESSED, book=True)


def ecg(rows, **options) -> Job:
    table = np.loadtxt(reference.folder() / "tables" / "ecg_108k.csv", delimiter=",", skiprows=1)
    return gridded(*table[:rows].T, "matern52", mean="constant", **options)


def measured(function, rows, dimensions, kernel, noise, **options) -> Job:
    """Noisy values at random x in the unit cube. The band's points are further, held-out rows."""
    rng = np.random.default_rng(0)
    x, new_x = (rng.uniform(size=(count, dimensions)) for count in (rows, BAND_POINTS))
    if dimensions == 1:
        x, new_x = np.sort(x, axis=0), np.sort(new_x, axis=0)
    y, new_y = (function(at) + rng.normal(0, noise, len(at)) for at in (x, new_x))
    return Job(x, y, new_x, new_y, kernel, **options)


def wander(family, lengths):
    """A draw from a kernel, with this many lengths in the unit interval."""
    count = 2 ** int(np.ceil(np.log2(max(64 * lengths, 4096))))
    rate = 2 * np.pi * np.fft.rfftfreq(count, 2 * lengths / count)
    white = np.fft.rfft(np.random.default_rng(1).normal(size=count))
    values = np.fft.irfft(white * np.sqrt(SPECTRA[family](rate)))
    spline = CubicSpline(np.arange(count) * 2 / count, values / values.std())
    return lambda x: spline(x[:, 0])


def series(family, lengths, noise=0.1, **options):
    """The peers start from twice the true length."""
    options["length"] = 2 / lengths
    return lambda rows: measured(wander(family, lengths), rows, 1, family, noise, **options)


def seasons(rows) -> Job:
    drift = wander("matern32", 2000)

    def function(x):
        return 2 * x[:, 0] + np.exp(np.sin(2 * np.pi * 50 * x[:, 0])) + 0.3 * drift(x)

    return measured(function, rows, 1, "linear + periodic + matern32", 0.1, mean="constant")


def terrain(rows) -> Job:
    """A thousand waves from the spectrum of a Matern 3/2 with a length of 0.05."""
    rng, waves = np.random.default_rng(1), 1000
    rates = rng.normal(size=(waves, 2)) / np.sqrt(rng.chisquare(3, (waves, 1)) / 3) / 0.05
    phases = rng.uniform(0, 2 * np.pi, waves)

    def function(x):
        total = sum(np.cos(x @ rate + phase) for rate, phase in zip(rates, phases, strict=True))
        return total * np.sqrt(2 / waves)

    return measured(function, rows, 2, "matern32", 0.1)


def friedman(dimensions, kernel):
    """Friedman's function of five inputs, about standardised; further inputs add a weak wave."""

    def function(x):
        a, b, c, d, e, *rest = x.T
        value = 10 * np.sin(np.pi * a * b) + 20 * (c - 0.5) ** 2 + 10 * d + 5 * e
        return (value + np.sin(3 * sum(rest)) - 14.4) / 4.9

    return lambda rows: measured(function, rows, dimensions, kernel, 0.1)


def both_trainings(name, rows, job) -> tuple[Work, Work]:
    """The default training may cost twice the maximum likelihood."""
    ml = Work(f"{name}-ml", rows, job)
    averaged = Work(f"{name}-averaged", rows, lambda n: replace(job(n), training="averaged"))
    return ml, replace(averaged, against=ml.name, at_most=2)


with_celerite2 = partial(Work, peers=("celerite2",))
with_gpboost = partial(Work, peers=("GPBoost",), speed_up=5, by_rmse=True)
default = partial(series, "matern52", mean="constant")

RACES = (
    Work("bike", 3000, bike, ("tinygp",), ("scikit-learn", "GPy"), 100),
    Work("rbf-2k", 2000, series("rbf", 20), ("scikit-learn", "GPy"), ("george",), 100),
    Work("8-inputs", 1500, friedman(8, "rbf"), ("scikit-learn",), ("tinygp",), 10),
    Work("mauna-loa", 545, mauna_loa, ("george", "scikit-learn"), speed_up=10),
    with_celerite2("matern32-1m", MILLION, series("matern32", 1000), speed_up=6, megabytes=600),
    with_celerite2("rbf-1m", MILLION, series("rbf", 50), speed_up=1, by_rmse=True),
    with_gpboost("2-inputs", 100_000, terrain),
    with_gpboost("5-inputs", 49_000, friedman(5, "matern32")),
)
UNTUNED = (
    Work("matern32-7k", 7000, series("matern32", 100)),
    Work("matern32-short", 300_000, series("matern32", 50_000)),
    Work("matern32-long", 300_000, series("matern32", 2)),
    Work("matern32-quiet", 300_000, series("matern32", 1000, noise=1e-3)),
    Work("rbf-30k", 30_000, series("rbf", 50)),
    Work("rbf-short", 300_000, series("rbf", 5000)),
    Work("rbf-long", 300_000, series("rbf", 2)),
    Work("rbf-quiet", 300_000, series("rbf", 50, noise=1e-3)),
    *both_trainings("default-1k", 1000, default(20)),
    *both_trainings("default-1m", MILLION, default(1000)),
    *both_trainings("ecg", 108_000, ecg),
    Work("seasons-1m", MILLION, seasons, megabytes=500, seconds=3),
    Work("rq-1m", MILLION, series("rq", 200)),
    # Tenfold, and a fifth more for the scatter between runs.
    Work(
        "matern32-10m",
        10 * MILLION,
        series("matern32", 1000),
        megabytes=2000,
        against="matern32-1m",
        at_most=12,
    ),
    Work("rbf-10m", 10 * MILLION, series("rbf", 50), against="rbf-1m", at_most=12),
)
WORKS = {work.name: work for work in RACES + UNTUNED}
