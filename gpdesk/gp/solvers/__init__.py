"""The solvers, and the one function that chooses between them."""

from gpdesk.gp.errors import InputError
from gpdesk.gp.model import Model
from gpdesk.gp.solvers.base import Observations, Solver
from gpdesk.gp.solvers.cycles import CyclesAndNeighbours
from gpdesk.gp.solvers.dense import Dense
from gpdesk.gp.solvers.features import Fourier, Layered
from gpdesk.gp.solvers.neighbours import Neighbours
from gpdesk.gp.solvers.state_space import StateSpace

# Of the approximations, the closer comes first.
SOLVERS: tuple[type[Solver], ...] = (
    Dense,
    StateSpace,
    Fourier,
    Layered,
    CyclesAndNeighbours,
    Neighbours,
)
MEMORY = 8e9  # bytes that a solver may take
_NEGLIGIBLE = 3e-3  # seconds a step: nothing is gained by looking beyond the dense solver
_PATIENCE = 1.0  # seconds a step that exactness is worth, or this many times an approximation's:
_PREMIUM = 20.0


def solve(model: Model, observations: Observations, unit: float) -> Solver:
    """With the cheapest exact solver, unless an approximation saves a long wait."""
    problem = model.kernel, observations, unit
    dense = Dense.cost(*problem)
    if model.solver == "dense" and dense.memory > MEMORY:
        raise InputError(
            f"The dense solver would need {dense.memory / 1e9:,.0f} GB for {len(observations.x):,} "
            f"distinct x, and may take {MEMORY / 1e9:.0f}. Leave the choice of solver to gpdesk."
        )
    if model.solver == "dense" or dense.seconds < _NEGLIGIBLE:
        return Dense(*problem)
    able = (kind for kind in SOLVERS if kind.takes_categories or not model.kernel.levels)
    costs = {kind: cost for kind in able if (cost := kind.cost(*problem))}
    costs = {kind: cost for kind, cost in costs.items() if cost.memory <= MEMORY} or costs
    waits = {kind: cost.seconds for kind, cost in costs.items() if kind.exact}
    if closest := next((kind for kind in costs if not kind.exact), None):
        waits[closest] = _PATIENCE + _PREMIUM * costs[closest].seconds
    return min(waits, key=waits.__getitem__)(*problem)
