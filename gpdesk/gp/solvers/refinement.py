"""The best answer that can be afforded once, where training has used an approximation."""

from contextlib import suppress

import numpy as np

from gpdesk.errors import NumericalError
from gpdesk.gp import solvers
from gpdesk.gp.sampling import thinned
from gpdesk.gp.solvers.base import Solver
from gpdesk.gp.solvers.conjugate import Corrected
from gpdesk.gp.solvers.dense import Dense
from gpdesk.gp.solvers.inducing.points import InducingPoints, chosen
from gpdesk.gp.solvers.inducing.solver import Inducing
from gpdesk.gp.solvers.neighbours.solver import Neighbours

# Up to the first number of sites the dense solver is used at once. Up to the second, it is used in
# place of conjugate gradients.
_QUICKLY_DENSE, _DENSE = 4000, 7000
# With this slack, the sd was within 6% of the exact one on four kinds of table.
_SLACK, _MOST_POINTS = 0.15, 1500
_NEAR_ENOUGH = 1.08  # the variance from the usual neighbours, over that from many more


def refined(draft: Solver) -> Solver:
    """The draft itself, if nothing is clearly better."""
    problem, n = (draft.kernel, draft.observations, draft.unit), len(draft.observations.x)
    if not isinstance(draft, Neighbours | Inducing):
        return draft
    dense = Dense.memory(n) <= solvers.allowance()
    if dense and n <= _QUICKLY_DENSE:
        return Dense(*problem)
    with suppress(NumericalError):
        if isinstance(draft, Neighbours) and _is_local(draft):
            return draft
        points = chosen(*problem, _MOST_POINTS, _SLACK)
        if points.suffice(_SLACK):
            return _covering(points, draft)
        if dense and n <= _DENSE:
            return Dense(*problem)
        return Corrected(draft)
    return draft


def _covering(points: InducingPoints, draft: Solver) -> Inducing:
    """The points came from a sample of the sites, so more are added if some sites are left out."""
    found = Inducing(points, draft.observations, draft.unit)
    if not len(left := thinned(found.uncovered, _MOST_POINTS // 3)):
        return found
    more = chosen(draft.kernel, draft.observations, draft.unit, len(points) + len(left), also=left)
    return Inducing(more, draft.observations, draft.unit)


def _is_local(draft: Neighbours) -> bool:
    """Whether sites beyond the usual neighbours add next to nothing."""
    x = draft.between_sites()
    usual, wider = draft.predict(x).variance, draft.predict_widely(x).variance
    return bool(np.mean(usual / np.maximum(wider, 1e-300)) < _NEAR_ENOUGH)
