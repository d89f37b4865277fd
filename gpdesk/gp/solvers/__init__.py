"""Applies the inverse of a covariance matrix. `solve` gives the solver that suits a problem."""

from gpdesk.errors import InputError
from gpdesk.gp.model import Model
from gpdesk.gp.solvers.base import Observations, Solver
from gpdesk.gp.solvers.dense import Dense

MEMORY = 8e9  # bytes that a solver may take, however much is free
_NEGLIGIBLE = 3e-3  # The dense solver is used at once if a step takes fewer seconds than this.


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
    """A solver for one step of training.

    `refinement.refined` turns an approximate one into the best that can be afforded once.
    """
    require_memory(model, len(observations.x))
    problem = model.kernel, observations, unit
    if model.solver == "dense" or Dense.cost(*problem).seconds < _NEGLIGIBLE:
        return Dense(*problem)
    from gpdesk.gp.solvers import choice  # The other solvers would delay the first paint.

    return choice.cheapest(*problem)
