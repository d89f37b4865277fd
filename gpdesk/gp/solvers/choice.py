"""The solvers, and the choice between them by their costs."""

import math
from collections.abc import Iterable

from gpdesk.gp.kernels.kernel import Kernel
from gpdesk.gp.solvers import MEMORY, allowance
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
LONG_STEP = 0.25  # seconds; beyond this, an approximation replaces the dense solver
_HOPELESS = 10.0  # Inducing points are not tried if they miss this many times the noise's variance.
_FLAT = 2  # With so few inputs, a site's neighbours screen it from the rest.
_SLACK, _MOST_POINTS = 1.5, 500  # of inducing points; more would cost more than neighbours


def cheapest(kernel: Kernel, observations: Observations, unit: float) -> Solver:
    """The cheapest exact solver, unless that means a long wait."""
    problem = kernel, observations, unit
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
        cyclic = any(factor.family.kind == "cycle" for factor in kernel.factors)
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
