"""Made-up tables with a known truth: any kind of outcome, in any layout of inputs."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
from scipy.special import ndtr

from gpdesk.table.measurements import Roles

KINDS = np.array(["control", "=acid", "<b>base"])
FIRST_DAY = 19_723  # Monday 2024-01-01, counted from 1970
FUTURE = 14  # rows at the end of a table that have their inputs, and no result
TRIALS = 12


@dataclass(frozen=True)
class Outcome:
    """How a signal between -1 and 1 becomes the true curve, and then the cells of a column."""

    truth: Callable
    measure: Callable  # of the generator and the truth
    low: float = -np.inf  # the range that no prediction may leave
    high: float = np.inf
    tolerance: float = 0.1  # for the fit's RMS error, as a share of the truth's range
    seen: tuple[float, float] = (-np.inf, np.inf)  # Beyond these, the data say nothing of it.


def _noisy(rng, truth):
    return rng.normal(truth, 0.4).round(2)


def _censored(rng, truth):
    return ["<8.5" if y < 8.5 else ">12" if y > 12 else str(y) for y in _noisy(rng, truth).tolist()]


OUTCOMES = {
    "number": Outcome(lambda s: 10 + 3 * s, _noisy),
    "labels": Outcome(
        lambda s: ndtr(2 * s),
        lambda rng, p: np.where(rng.random(len(p)) < p, "yes", "no"),
        0,
        1,
        0.25,
    ),
    "k of n": Outcome(lambda s: ndtr(2 * s), lambda rng, p: rng.binomial(TRIALS, p), 0, 1, 0.12),
    "counts": Outcome(
        lambda s: np.exp(1 + 1.7 * s), lambda rng, rate: rng.poisson(rate), 0, tolerance=0.15
    ),
    "censored": Outcome(lambda s: 10 + 3 * s, _censored, seen=(8.5, 12)),
    "zeros and ones": Outcome(lambda s: ndtr(2 * s), lambda rng, p: rng.binomial(1, p), 0, 1, 0.25),
    "percent": Outcome(
        lambda s: np.clip(50 + 80 * s, 0, 100),
        lambda rng, y: np.where((y > 0) & (y < 100), rng.normal(y, 4).clip(0, 100), y).round(1),
        0,
        100,
        0.12,
    ),
}


@dataclass(frozen=True)
class Layout:
    """The inputs' names, and the signal at their coordinates, with dates in days."""

    inputs: tuple[str, ...]
    signal: Callable
    subjects: bool = False
    rises: bool = False


def _rise(dose):
    return np.tanh((dose - 5) / 2)


def _wave(day):
    return np.sin((day - FIRST_DAY) / 12)


def _by_kind(dose, kind):
    return 0.7 * _rise(dose) + 0.3 * (kind - 1)


LAYOUTS = {
    "curve": Layout(("dose",), _rise, rises=True),
    "groups": Layout(("dose", "kind"), _by_kind, rises=True),
    "subjects": Layout(("dose", "kind"), _by_kind, subjects=True, rises=True),
    "series": Layout(("day",), _wave),
    "drivers": Layout(("day", "dose"), lambda day, dose: (_wave(day) + _rise(dose)) / 2),
    "dated groups": Layout(("day", "kind"), lambda day, kind: 0.7 * _wave(day) + 0.3 * (kind - 1)),
    "factors": Layout(
        ("dose", "heat", "kind"),
        lambda dose, heat, kind: 0.6 * _rise(dose) + (heat - 50) / 150 + 0.2 * (kind - 1),
    ),
    "map": Layout(("easting", "northing"), lambda e, n: (np.sin(e / 20) + _rise(n / 10)) / 2),
}


@dataclass
class Study:
    """The columns are the inputs, "found", "mass" (a second result), "tried" and "animal"."""

    outcome: Outcome
    layout: Layout
    rows: int = 90
    seed: int = 0
    x: np.ndarray = field(init=False)

    def __post_init__(self):
        rng, i = np.random.default_rng(self.seed), np.arange(self.rows + FUTURE)
        known = {
            "dose": rng.uniform(0, 10, len(i)).round(2),
            "heat": rng.uniform(20, 80, len(i)).round(1),
            "kind": i % len(KINDS),
            "day": FIRST_DAY + i // (len(KINDS) if "kind" in self.layout.inputs else 1),
            "easting": rng.uniform(0, 100, len(i)).round(1),
            "northing": rng.uniform(0, 100, len(i)).round(1),
        }
        self.x = np.column_stack([known[name] for name in self.layout.inputs]).astype(float)

    def truth(self, x):
        return self.outcome.truth(self.layout.signal(*x.T))

    @property
    def roles(self):
        d = len(self.layout.inputs)
        trials = d + 2 if self.outcome is OUTCOMES["k of n"] else None
        return Roles(
            tuple(range(d)), d, trials=trials, subject=d + 3 if self.layout.subjects else None
        )

    @property
    def text(self):
        rng, animals = np.random.default_rng([self.seed, 1]), np.arange(len(self.x)) % 12
        signal = self.layout.signal(*self.x.T)
        own = signal + self.layout.subjects * rng.normal(0, 0.08, 12)[animals]
        results = {
            "found": self.outcome.measure(rng, self.outcome.truth(own)),
            "mass": rng.normal(5 - signal, 0.1).round(2),
            "tried": np.full(len(own), TRIALS),
        }
        cells = {
            name: _written(name, x) for name, x in zip(self.layout.inputs, self.x.T, strict=True)
        }
        cells |= {name: [*each[: self.rows], *[""] * FUTURE] for name, each in results.items()}
        cells["animal"] = [f"rat {i + 1}" for i in animals]
        lines = [cells, *zip(*cells.values(), strict=True)]
        return "\n".join("\t".join(map(str, line)) for line in lines)


def _written(name, x):
    return KINDS[x.astype(int)] if name == "kind" else x.astype("M8[D]") if name == "day" else x
