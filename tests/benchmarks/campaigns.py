"""Campaigns with several goals, rules and failed runs, beside BoTorch's qLogNEHVI and chance."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass
from importlib.util import find_spec
from time import process_time

import numpy as np
import pandas as pd
from scipy.stats import qmc
from threadpoolctl import threadpool_limits

import gpdesk
from gpdesk.analysis.planning import pareto
from tests import reference
from tests.benchmarks.planning import branin

SEEDS, BATCH = range(10), 3


def hypervolume(y, worst):
    """Of values to minimise."""
    found = (worst - y)[(y < worst).all(axis=1)]
    front = found[pareto.front(found)]
    levels = np.sort(np.vstack([front, 0 * worst]), axis=0)
    ranks = front.argsort(axis=0).argsort(axis=0) + 1
    low, high = (np.take_along_axis(levels, c, 0) for c in pareto.open_boxes(ranks, len(front)))
    return levels[-1].prod() - (high - low).prod(axis=1).sum()


def branin_currin(u):
    a, b = u.T
    ratio = np.polyval([2300, 1900, 2092, 60], a) / np.polyval([100, 500, 4, 20], a)
    return np.c_[branin(u), (1 - np.exp(-0.5 / (b + 1e-12))) * ratio]


def within_a_disc(u):
    return np.c_[branin_currin(u), (15 * u[:, 0] - 7.5) ** 2 + (15 * u[:, 1] - 7.5) ** 2 - 50]


def dtlz2(goals):
    def function(u):
        angles, radius = np.pi / 2 * u[:, : goals - 1], 1 + ((u[:, goals - 1 :] - 0.5) ** 2).sum(1)
        ones = np.ones((len(u), 1))
        return (
            radius[:, None] * np.c_[ones, np.cos(angles).cumprod(1)] * np.c_[np.sin(angles), ones]
        )

    return function


def constrained(u):
    """Deb's CONSTR."""
    a, b = 0.1 + 0.9 * u[:, 0], 5 * u[:, 1]
    return np.c_[a, (1 + b) / a, 6 - b - 9 * a, 1 + b - 9 * a]


@dataclass(frozen=True)
class Case:
    """The first columns are minimised. Any beyond the reference point must be 0 or less."""

    function: Callable
    inputs: int
    worst: tuple[float, ...]

    def volume(self, x):
        y, goals = self.function(x), len(self.worst)
        return hypervolume(y[(y[:, goals:] <= 0).all(axis=1), :goals], np.array(self.worst))


CASES = {
    "Branin and Currin": Case(branin_currin, 2, (18.0, 6.0)),
    "the same within a disc": Case(within_a_disc, 2, (80.0, 12.0)),
    "CONSTR, two limits": Case(constrained, 2, (1.1, 10.0)),
    "DTLZ2, 2 goals": Case(dtlz2(2), 5, (1.1,) * 2),
    "DTLZ2, 3 goals": Case(dtlz2(3), 5, (1.1,) * 3),
    "DTLZ2, 4 goals": Case(dtlz2(4), 5, (1.1,) * 4),
}


def ours(x, y, goals):
    runs = pd.DataFrame(x).add_prefix("x").join(pd.DataFrame(y).add_prefix("y"))
    wanted = {f"y{j}": "min" if j < goals else "<= 0" for j in range(y.shape[1])}
    factors = dict.fromkeys(runs.columns[: x.shape[1]], (0, 1))
    return gpdesk.plan(runs, wanted, factors, count=BATCH).runs[list(factors)].to_numpy()


def botorch(x, y, goals, candidates=None):
    """It infers its reference point from the runs, as gpdesk must."""
    import torch
    from botorch.acquisition.multi_objective import logei, objective
    from botorch.fit import fit_gpytorch_mll
    from botorch.models import SingleTaskGP
    from botorch.optim import optimize_acqf, optimize_acqf_discrete
    from botorch.utils.multi_objective import infer_reference_point, is_non_dominated
    from gpytorch.mlls import ExactMarginalLogLikelihood

    torch.set_num_threads(1)
    torch.manual_seed(len(x))
    inputs, gains = torch.tensor(x), torch.tensor(-y)
    good = gains[(gains[:, goals:] >= 0).all(dim=1), :goals]
    good = good if len(good) else gains[:, :goals]
    with warnings.catch_warnings(action="ignore"):
        model = SingleTaskGP(inputs, gains)
        fit_gpytorch_mll(ExactMarginalLogLikelihood(model.likelihood, model))
        acquisition = logei.qLogNoisyExpectedHypervolumeImprovement(
            model,
            infer_reference_point(good[is_non_dominated(good)]),
            inputs,
            objective=objective.IdentityMCMultiOutputObjective(list(range(goals))),
            constraints=[lambda f, j=j: -f[..., j] for j in range(goals, y.shape[1])] or None,
            prune_baseline=True,
        )
        if candidates is not None:
            return optimize_acqf_discrete(acquisition, BATCH, torch.tensor(candidates))[0].numpy()
        box = torch.tensor([[0.0], [1.0]]).double().expand(2, x.shape[1])
        return optimize_acqf(acquisition, box, BATCH, 10, 512, sequential=True)[0].numpy()


def at_random(x, y, goals):
    rng = np.random.default_rng(int(x.sum() * 1e9))
    return rng.random((BATCH, x.shape[1]))


def race(rivals, cases=CASES, seeds=SEEDS):
    print("The share of the best hypervolume that 24 suggestions miss, and CPU seconds a batch")
    for name in cases:
        case, cells = CASES[name], []
        dense = qmc.Sobol(case.inputs, seed=0).random(2**16 if case.inputs == 2 else 2**8)
        dense[:, len(case.worst) - 1 :] = dense[:, 1:] if case.inputs == 2 else 0.5
        best = case.volume(dense)
        for suggest in rivals:
            missed, began = [], process_time()
            for seed in seeds:
                x = qmc.Sobol(case.inputs, seed=seed).random(16)[: 2 * case.inputs + 2]
                for _ in range(8):
                    x = np.vstack([x, suggest(x, case.function(x), len(case.worst))])
                missed.append(1 - case.volume(x) / best)
            seconds = (process_time() - began) / 8 / len(seeds)
            cells.append(f"{suggest.__name__} {np.mean(missed):.1%} in {seconds:.2f} s")
        print(f"{name}:", "; ".join(cells), flush=True)


def replay(table, goals, first, batch, seed, done, failed=None):
    """The rows in the order that they were run. `failed` marks those that give no result."""
    rows = np.random.default_rng(seed).choice(len(table), first, replace=False).tolist()
    listed = table.drop(columns=list(goals))
    failed = np.zeros(len(table), bool) if failed is None else failed
    while not done(rows):
        good, bad = (np.compress(failed[rows] == own, rows) for own in (False, True))
        found = gpdesk.plan(
            table.iloc[good], goals, None, (), listed, None, listed.iloc[bad], batch
        )
        rows += found.runs.index.tolist()
    return rows


def arylation(seeds=SEEDS, *, peer=False):
    table = pd.read_csv(reference.folder() / "planning/arylation_yield_cost.csv")
    y = table[["yield", "cost"]].to_numpy() * [-1, 1]
    y, worst = (y - y.min(axis=0)) / np.ptp(y, axis=0), np.ones(2)
    x = pd.get_dummies(table.iloc[:, :5], dtype=float).to_numpy()
    x = (x - x.min(axis=0)) / np.ptp(x, axis=0)

    def by_gpdesk(seed):
        return replay(table, {"yield": "max", "cost": "min"}, 6, BATCH, seed, lambda r: r[29:])

    def by_chance(seed):
        return np.random.default_rng(seed).choice(len(table), 30, replace=False)

    def by_botorch(seed):
        rows = np.random.default_rng(seed).choice(len(table), 6, replace=False).tolist()
        while len(rows) < 30:
            new = botorch(x[rows], y[rows], 2, np.delete(x, rows, axis=0))
            rows += [(x == run).all(axis=1).argmax() for run in new]
        return rows

    for each in by_gpdesk, by_chance, *[by_botorch] * peer:
        began = process_time()
        missed = [1 - hypervolume(y[each(seed)], worst) / hypervolume(y, worst) for seed in seeds]
        seconds, doubt = (
            (process_time() - began) / 8 / len(seeds),
            np.std(missed) / len(seeds) ** 0.5,
        )
        print(f"arylation {each.__name__}: {np.mean(missed):.1%} ± {doubt:.1%} in {seconds:.2f} s")


def oer(seeds=SEEDS):
    table = pd.read_csv(reference.folder() / "planning/oer_plate_3496.csv")
    best = (table.overpotential <= table.overpotential.quantile(0.01)).to_numpy()
    goals = {"overpotential": "min"}
    runs = [replay(table, goals, 8, 4, s, lambda r: best[r].any() or r[99:]) for s in seeds]
    needed = [best[rows].argmax() + 1 if best[rows].any() else np.inf for rows in runs]
    chance = np.log(0.5) / np.log(1 - best.mean())
    print(f"oer: a median of {np.median(needed):g} runs to the best 1%, and {chance:.0f} by chance")


def crystals(seeds=SEEDS):
    table = pd.read_csv(reference.folder() / "planning/vapdiff_crystal.csv")
    sizes = {"fine_powder": 1, "small_crystallites": 2, "large_crystallites": 3}
    table["crystal_score"] = table.crystal_score.map(sizes)
    failed, goals = table.crystal_score.isna().to_numpy(), {"crystal_score": "max"}
    runs = [replay(table, goals, 10, 4, seed, lambda r: r[49:], failed)[10:] for seed in seeds]
    print(f"crystals: {failed[runs].mean():.0%} of runs fail, and {failed.mean():.0%} by chance")


def speeds():
    rng = np.random.default_rng(0)
    x, goals = pd.DataFrame(rng.random((100, 10))).add_prefix("x"), {"a": "max", "b": "min"}
    waves = np.sin(x.to_numpy() @ rng.normal(0, 0.7, (10, 3))) + rng.normal(0, 0.05, (100, 3))
    runs, goals = x.join(pd.DataFrame(waves, columns=[*"abc"])), goals | {"c": "max"}
    listed = pd.DataFrame(rng.random((100_000, 10))).add_prefix("x")
    for name, wanted, options in (
        ("a batch of 8", goals, {"count": 8}),
        ("8 of 100,000 candidates", goals, {"count": 8, "candidates": listed}),
        ("500 runs for one goal", {"a": "max"}, {"count": 500}),
        ("500 runs for three", goals, {"count": 500}),
    ):
        began = process_time()
        gpdesk.plan(runs, wanted, dict.fromkeys(x, (0, 1)), **options)
        print(f"100 runs of 10 factors, {name}: {process_time() - began:.1f} s", flush=True)


def main():
    peer = bool(find_spec("botorch"))
    with threadpool_limits(1):
        for suggest in ours, *[botorch] * peer:  # Imports are not timed.
            suggest(*np.random.default_rng(0).random((2, 8, 2)), 2)
        speeds()
        arylation(peer=peer)
        oer()
        crystals()
        race([ours, at_random, *[botorch] * peer], seeds=SEEDS[:5])
