"""A batch of runs, chosen one at a time, each allowing for those before it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from gpdesk.analysis.planning import reasons
from gpdesk.analysis.planning.acquisitions import Acquisition
from gpdesk.analysis.planning.design import latin_hypercube
from gpdesk.analysis.planning.failures import Failures
from gpdesk.analysis.planning.objectives import Objective, fits_of, measured_settings
from gpdesk.analysis.planning.region import Region, reaches
from gpdesk.analysis.planning.request import MOST_RUNS, Request
from gpdesk.analysis.planning.search import Candidates, search
from gpdesk.analysis.planning.strategies import strategy_for
from gpdesk.arrays import Array
from gpdesk.cancel import checkpoint
from gpdesk.errors import InputError
from gpdesk.gp.arguments import as_inputs
from gpdesk.gp.prediction import Prediction
from gpdesk.gp.sampling import thinned

# The first runs are chosen singly. After them, each round adds a sixth to their number.
_SINGLY, _SHARE = 24, 6


@dataclass(frozen=True, eq=False)
class Suggestions:
    x: Array  # (k, d), the most useful first; a first design is in random order
    predictions: tuple[Prediction | None, ...]  # for each objective; None without results
    reasons: tuple[str, ...]
    note: str  # empty, unless the runs only fill the space, keep to a mixture, or are too few


def suggest(
    objectives: Sequence[Objective], request: Request, names: Sequence[str] = ()
) -> Suggestions:
    """`names` are what error messages call the inputs."""
    planner, count = _Planner(objectives, request, names), int(request.count)
    strategy, planned, before = planner.strategy, planner.pending, len(planner.pending)
    available = Candidates(
        planner.region, planner.measured, planner.failed, before + count, repeats=strategy.repeats
    )
    available.shortlist(lambda: planner.acquisition(planned, rough=True), planned, count)
    blank = not (len(planner.measured) or len(planner.failed) or before)
    if blank and count > 2 and not (planner.region.rules or planner.region.candidates is not None):
        planned = latin_hypercube(planner.region, count)
    while (done := len(planned) - before) < count:
        checkpoint()
        most = min(count - done, done // _SHARE if done >= _SINGLY else 1)
        acquisition = planner.acquisition(planned, rough=done >= _SINGLY)
        runs = search(acquisition, available, planned, strategy.centres, most)
        if not len(runs):
            break
        planned = np.vstack([planned, runs])
    # Drift during a first design must not pass for a factor's effect, so its order is random.
    x = np.random.default_rng(0).permutation(planned) if blank else planned[before:]
    lines = np.array([*strategy.reasons(x, available.measured(x))] if len(x) else [], object)
    if planner.failures and len(x):
        lines += list(map(reasons.for_failing, planner.failures.chance_of_success(x)))
    short = reasons.shortfall(len(x), count, listed=request.candidates is not None)
    notes = [*map(reasons.for_mixture, planner.region.noticed), strategy.note] if len(x) else []
    note = " ".join(filter(None, [*dict.fromkeys(notes), short if len(x) < count else ""]))
    predictions = tuple(each.model.predict(x) if each.has_results else None for each in objectives)
    return Suggestions(x, predictions, tuple(lines), note)


def score(objectives: Sequence[Objective], request: Request, x: Array) -> Array:
    """The first run's acquisition at x (m, d), scaled to a maximum of 1; 0 out of bounds."""
    planner = _Planner(objectives, request)
    x = as_inputs(x, len(planner.region.axes))
    scores, inside = np.zeros(len(x)), planner.region.contains(x)
    if inside.any():
        logs = planner.acquisition(planner.pending)(x[inside], np.zeros(inside.sum(), bool))
        scores[inside] = np.exp(logs - logs.max())
    return scores


class _Planner:
    """Validates a request, and holds what every run of its batch is judged by."""

    def __init__(
        self, objectives: Sequence[Objective], request: Request, names: Sequence[str] = ()
    ) -> None:
        fit, *others = fits_of(objectives)
        self.region, nothing = Region.of(fit, request, names), fit.data.x[:0]
        self.measured = measured_settings(objectives) if others else fit.data.x
        self.pending = nothing if request.pending is None else request.pending
        self.failed = nothing if request.failed is None else request.failed
        for j in fit.model.log_inputs:
            if not reaches(fit.model, j, self.pending[:, j].min(initial=1)):
                name = self.region.names[j]
                raise InputError(f"{name} is on a log scale, but is not above 0 in a pending run.")
        self.strategy = strategy_for(objectives, self.region, self.failed)
        self.failures = Failures.of(fit, self.measured, self.failed)

    def acquisition(self, planned: Array, *, rough: bool = False) -> Acquisition:
        own = self.strategy.acquisition(thinned(planned, 2 * MOST_RUNS), rough=rough)
        if (failures := self.failures) is None:
            return own
        return lambda x, repeats: own(x, repeats) + failures.log_factor(x)
