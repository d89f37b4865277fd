"""The solvers, and the one function that chooses between them."""

import math
from collections.abc import Iterable

from gpdesk.errors import InputError
from gpdesk.gp.kernels.kernel import Kernel
from gpdesk.gp.model import Model
from gpdesk.gp.solvers.base import Cost, Observations, Solver
from gpdesk.gp.solvers.blocks.solver import Blocks, ThinnedBlocks
from gpdesk.gp.solvers.dense import Dense
from gpdesk.gp.solvers.features.fourier import Fourier
from gpdesk.gp.solvers.features.layered import CyclesAndNeighbours, Layered
from gpdesk.gp.solvers.inducing.points import chosen
from gpdesk.gp.solvers.inducing.solver import Inducing
from gpdesk.gp.solvers.neighbours.solver import Neighbours
from gpdesk.gp.solvers.state_space.solver import StateSpace

# Among the approximate solvers, the more accurate comes first.
SOLVERS: tuple[type[Solver], ...] = (
    Dense,
    StateSpace,
    Fourier,
    Blocks,
    ThinnedBlocks,
    Layered,
    CyclesAndNeighbours,
    Neighbours,
)
MEMORY = 8e9  # bytes that a solver may take, however much is free
_NEGLIGIBLE = 3e-3  # The dense solver is used at once if a step takes fewer seconds than this.
LONG_STEP = 0.25  # seconds; beyond this, an approximation replaces the dense solver
_HOPELESS = 10.0  # Inducing points are not tried if they miss this many times the noise's variance.
_FLAT = 2  # With so few inputs, a site's neighbours screen it from the rest.
_SLACK, _MOST_POINTS = 1.5, 500  # of inducing points; more would cost more than neighbours


def allowance() -> float:
    """The bytes that a solver may take. Training holds two at a time, and so each gets half.

    This process's own memory counts as free, or a live solver would rule out its successor.
    """
    import psutil  # Importing it at the top would delay the window's first paint.

    free = psutil.virtual_memory().available + psutil.Process().memory_info().rss
    return min(MEMORY, free / 2)


def require_memory(model: Model, sites: int) -> None:
    """Refuse a dense solver that was asked for by name and cannot fit, before any work is done."""
    if model.solver == "dense" and (needed := Dense.memory(sites)) > (allowed := allowance()):
        raise InputError(
            f"The dense solver would need {needed / 1e9:,.1f} GB for {sites:,} distinct x, "
            f"and may take {allowed / 1e9:.1f}. Leave the choice of solver to gpdesk."
        )


def solve(model: Model, observations: Observations, unit: float) -> Solver:
    """A solver for one step of training: the cheapest exact one, unless that means a long wait.

    `refinement.refined` turns an approximate one into the best that can be afforded once.
    """
    require_memory(model, len(observations.x))
    problem = model.kernel, observations, unit
    if model.solver == "dense" or Dense.cost(*problem).seconds < _NEGLIGIBLE:
        return Dense(*problem)
    costs = estimates(*problem, SOLVERS)
    allowed = max(allowance(), min(cost.memory for cost in costs.values()))
    costs = {kind: cost for kind, cost in costs.items() if cost.memory <= allowed}
    waits = {kind: cost.seconds for kind, cost in costs.items() if kind.exact}
    if closest := next((kind for kind in costs if not kind.exact), None):
        waits[closest] = closest.patience[0] + closest.patience[1] * costs[closest].seconds
    kind = min(waits, key=waits.__getitem__)
    slow = Dense.cost(*problem).seconds > LONG_STEP
    if kind in (Dense, Neighbours) and slow and Neighbours in costs:
        # Neighbours in x are not those in a cycle, which training would therefore misjudge.
        cyclic = any(factor.family.kind == "cycle" for factor in model.kernel.factors)
        return _approximate(*problem, otherwise=kind if cyclic else Neighbours)
    return kind(*problem)


def _approximate(
    kernel: Kernel, observations: Observations, unit: float, otherwise: type[Solver]
) -> Solver:
    """Inducing points if they suffice, and else whichever solver makes y more likely."""
    if otherwise is Neighbours and observations.x.shape[1] <= _FLAT and not kernel.levels:
        return Neighbours(kernel, observations, unit)
    points = chosen(kernel, observations, unit, _MOST_POINTS, _SLACK)
    if points.suffice(_SLACK):
        return Inducing(points, observations, unit)
    found = [otherwise(kernel, observations, unit)]
    if not otherwise.exact and points.trace < _HOPELESS * len(observations.x):
        found.append(Inducing(points, observations, unit))
    return min(found, key=lambda solver: solver.log_determinant + solver.gram[0, 0])


def step_seconds(kernel: Kernel, observations: Observations, unit: float) -> float:
    """The least nominal time of a step among solvers whose evidence can be compared."""
    kinds = (kind for kind in SOLVERS if kind.exact or kind is ThinnedBlocks)
    costs = estimates(kernel, observations, unit, kinds).values()
    return min((cost.seconds for cost in costs if cost.memory <= MEMORY), default=math.inf)


def estimates(
    kernel: Kernel, observations: Observations, unit: float, kinds: Iterable[type[Solver]]
) -> dict[type[Solver], Cost]:
    """The cost of each of these solvers that can take the problem."""
    able = (kind for kind in kinds if kind.takes_categories or not kernel.levels)
    able = (kind for kind in able if kind.takes_subjects or observations.subjects is None)
    return {kind: cost for kind in able if (cost := kind.cost(kernel, observations, unit))}
