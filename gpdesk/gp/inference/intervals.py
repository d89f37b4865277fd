"""How well the data fix each hyperparameter, by Laplace's approximation."""

import numpy as np

from gpdesk.arrays import Array
from gpdesk.gp.inference.posterior import Posterior
from gpdesk.gp.inference.propagation import posterior_of
from gpdesk.gp.training.objective import Evaluation
from gpdesk.gp.training.space import SearchSpace
from gpdesk.gp.training.starts import subsamples

_MOST_SITES = 100_000  # Beyond this a subsample is used, which overstates the errors.


def standard_errors(best: Posterior) -> Array:
    """Each hyperparameter's standard error, in logs if positive. 0 if held, and NaN if unknown."""
    model, problem = best.model, best.problem
    held = np.array([h.held for h in model.hyperparameters])
    errors = np.where(held, 0.0, np.nan)
    if held.all() or not len(problem.data):
        return errors
    space = SearchSpace(model, problem)
    if len(problem.data.sites) > _MOST_SITES:
        smaller = [part for part in subsamples(problem) if len(part.data.sites) <= _MOST_SITES]
        best = posterior_of(model, smaller[-1])
    information = Evaluation(
        space, best.problem, space.point(model), best.draft
    ).gradient.information
    if information is not None and np.isfinite(information).all():
        # A period's information can dwarf the others', so the diagonal is scaled to 1.
        size = np.sqrt(np.maximum(information.diagonal(), 1e-100))
        sizes, axes = np.linalg.eigh(information / np.outer(size, size))
        errors[~held] = np.sqrt(axes**2 @ (1 / np.maximum(sizes, 1e-12))) / size * space.rate
    return errors
