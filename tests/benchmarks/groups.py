"""Groups and subjects: whether intervals for differences hold, and how long large studies take."""

from collections import defaultdict
from collections.abc import Callable
from time import process_time

import numpy as np

import gpdesk
from gpdesk.analysis.groups import differences

STUDIES, TIMES = 40, np.linspace(0, 1, 8)
DIFFERENCES: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "none": lambda t: 0 * t,
    "offset": lambda t: 0.6 + 0 * t,
    "growing": lambda t: 1.2 * t**2,
    "bump": lambda t: 0.8 * np.exp(-(((t - 0.4) / 0.25) ** 2)),
}


def subjects_about(curve: np.ndarray, times: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Each row of `times` is a subject, with an offset, a slope, a wave and noise of its own."""
    offset, slope, size, phase = rng.standard_normal((4, len(times), 1))
    own = 0.4 * offset + 0.4 * slope * times + 0.15 * size * np.sin(5 * times + 9 * phase)
    return curve + own + 0.1 * rng.standard_normal(times.shape)


def growth(t: np.ndarray) -> np.ndarray:
    return 3 + 4 / (1 + np.exp(-6 * (t - 0.5)))


def coverage(each: int, difference: Callable[[np.ndarray], np.ndarray]) -> dict[str, float]:
    """How often the intervals hold the truth, and how often the groups are said to differ."""
    rng, found = np.random.default_rng(each), defaultdict(list)
    subject, times = np.arange(2 * each), np.tile(TIMES, (2 * each, 1))
    group = (subject >= each)[:, None] + 0 * times
    for _ in range(STUDIES):
        y = subjects_about(growth(times) + group * difference(times), times, rng).ravel()
        x = np.column_stack([times.ravel(), group.ravel()])
        fit = gpdesk.fit(x, y, categories=[2], subject=subject.repeat(len(TIMES)))
        low, high = fit.difference(x[-len(TIMES) :], x[: len(TIMES)]).interval()
        found["difference"].append(np.mean((low < difference(TIMES)) & (difference(TIMES) < high)))
        band = differences(fit._core, 0, [1])[1]
        found["said to differ"].append(bool(band.stretches(1) + band.stretches(-1)))
        new = rng.uniform(0.25, 0.75, 20)
        readings = subjects_about(growth(new[:, None]), new[:, None], rng).ravel()
        for name, y, observed in ("a reading", readings, True), ("a level", growth(new), False):
            back = fit.invert(y, group=0, observed=observed)
            found[f"x of {name}"].append(np.mean((back.low <= new) & (new <= back.high)))
    return {name: float(np.mean(values)) for name, values in found.items()}


def seconds(curves: int, count: int, groups: int, *, even: bool, subjects: bool) -> str:
    rng = np.random.default_rng(0)
    times = (np.arange(count) + rng.uniform(-0.4, 0.4, (curves, count)) * (not even)) / count
    group = (np.arange(curves) % groups)[:, None] + 0 * times
    y = subjects_about(growth(times) * (1 + group / groups / 2), times, rng).ravel()
    x = np.column_stack([times.ravel(), group.ravel()])[:, : 1 + (groups > 1)]
    labels, began = np.arange(curves).repeat(count) if subjects else None, process_time()
    fit = gpdesk.fit(x, y, categories=[2] * (groups > 1), subject=labels)
    fit.predict(x[:: max(1, len(x) // 1000)]).interval()
    return f"{process_time() - began:.1f} s by {fit.solver}"


def speeds() -> None:
    for curves, count, groups, even, subjects in (
        (96, 200, 96, True, False),
        (96, 200, 1, True, True),
        (96, 200, 8, True, True),
        (96, 200, 32, True, True),
        (200, 20, 2, True, True),
        (200, 20, 2, False, True),
        (200, 20, 1, False, True),
    ):
        kind = (
            f"{'subjects' if subjects else 'wells'} at {count} {'shared' if even else 'own'} times"
        )
        found = seconds(curves, count, groups, even=even, subjects=subjects)
        print(f"{curves} {kind}, in {groups} groups: {found}", flush=True)


def main() -> None:
    speeds()
    for each in 3, 6, 20:
        for name, difference in DIFFERENCES.items():
            shares = (f"{key} {share:.1%}" for key, share in coverage(each, difference).items())
            print(f"{each} subjects a group, {name}:", ", ".join(shares), flush=True)
