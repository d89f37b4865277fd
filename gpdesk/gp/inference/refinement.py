"""The posterior that a fit answers with, where training has used an approximate solver."""

import numpy as np

from gpdesk.arrays import Array
from gpdesk.gp.inference.posterior import Posterior
from gpdesk.gp.kernels.paths import Paths
from gpdesk.gp.model import Model
from gpdesk.gp.solvers.scaled import Scaled


def refined(draft: Posterior) -> Posterior:
    """The same model, rows and variances, with the best solver that can be afforded."""
    if draft.is_refined or draft.solver.exact:
        return draft
    # These would delay the first paint.
    from gpdesk.gp.solvers import refinement
    from gpdesk.gp.solvers.conjugate import Corrected

    solver, found = refinement.refined(draft.solver), draft
    if solver is not draft.solver:
        kind = _Rescaled if isinstance(solver, Corrected) else Posterior
        found = kind(draft.model, draft.problem, solver)
        found._draft, found.correction, found.sweeps = draft, draft.correction, draft.sweeps
    found.is_refined = True
    return found


def widened(best: Posterior, model: Model, factor: float) -> Posterior:
    """The posterior for `model`, whose amplitudes and noise are the best's times the factor."""
    found = type(best)(model, best.problem, Scaled(model.kernel, best.solver, factor**2))
    found._draft = best.draft
    return found


class _Rescaled(Posterior):
    """Its own mean and variance, with the correlations of the draft.

    Conjugate gradients would have to run again for each new curve or covariance.
    """

    def covariance(self, x: Array) -> Array:
        scale = self._scale(x)
        return np.asarray(self.draft.covariance(x) * np.outer(scale, scale))

    def paired_covariance(self, a: Array, b: Array) -> Array:
        return self.draft.paired_covariance(a, b) * self._scale(a) * self._scale(b)

    def samples(self, x: Array, paths: Paths) -> Array:
        departures = self.draft.samples(x, paths) - self.draft.predict(x).mean[:, None]
        return self.predict(x).mean[:, None] + departures * self._scale(x)[:, None]

    def _scale(self, x: Array) -> Array:
        rough = np.maximum(self.draft.predict(x).variance, 1e-300)
        return np.asarray(np.sqrt(self.predict(x).variance / rough))
