"""Other explanations of the same data, where inputs can stand in for one another.

If one input is nearly a combination of the rest, such as the parts of a mixture, the likelihood
has a local optimum for each choice of which inputs matter. The usual starts move all lengths
together, and so find only one of these.
"""

from collections.abc import Callable
from contextlib import suppress

import numpy as np

from gpdesk.arrays import Mask
from gpdesk.errors import NumericalError
from gpdesk.gp.data import Data
from gpdesk.gp.training.objective import Evaluation, log_posterior, profiled
from gpdesk.gp.training.trust_region import maximise

_MOST_SITES = 1000  # beyond this, the restarts would take many seconds
_CONFOUNDED = 0.5  # the share of an input's variance that the others explain
_SHORTENING = 1.5  # A step this long in the log of a length leaves an optimum's basin.
_NOTICEABLE = 1.5  # An input whose length's coordinate is far above this has almost no effect.
_RESTARTS = 4
_SAME_BASIN = 0.75  # A restart that comes this near to the first optimum is abandoned.
_TOLERANCE = 0.05  # in log likelihood


def best_alternative(optimum: Evaluation, on_step: Callable[[Evaluation], None]) -> Evaluation:
    """Shorten each confounded input's length in turn, and optimise from the likeliest results."""
    data, space = optimum.problem.data, optimum.space
    if data.dimensions == 1 or len(data.sites) > _MOST_SITES:
        return optimum
    confounded = _confounded(data)
    lengths = [
        i
        for i, value in enumerate(space.hyperparameters)
        if value.parameter.role == "length" and value.input is not None and confounded[value.input]
    ]
    if not lengths or (information := optimum.gradient.information) is None:
        return optimum
    # The other hyperparameters move to their conditional means, to stay on the ridge.
    covariance = np.linalg.inv(information + np.eye(len(information)) * 1e-2)
    restarts = []
    for i in lengths:
        with suppress(NumericalError):
            point = optimum.point - _SHORTENING * covariance[i] / covariance[i, i]
            point[i] = min(point[i], _NOTICEABLE)
            restarts.append(optimum.moved(point))
    restarts.sort(key=profiled, reverse=True)
    others = (_optimised(d, optimum, on_step) for d in restarts[:_RESTARTS])
    return max([optimum, *others], key=log_posterior)


def _optimised(
    start: Evaluation, optimum: Evaluation, on_step: Callable[[Evaluation], None]
) -> Evaluation:
    space, end = optimum.space, start
    for end in maximise(start, optimum.moved, space.low, space.high, _TOLERANCE):
        on_step(end)
        if np.linalg.norm(end.point - optimum.point) < _SAME_BASIN:
            return optimum
    return end


def _confounded(data: Data) -> Mask:
    """Which inputs the others explain, by adjusted R^2 from the inverse correlation matrix."""
    x, confounded = data.sites.x, np.zeros(data.dimensions, dtype=bool)
    numbers = ~data.categorical & (np.ptp(x, axis=0) > 0)
    if 1 < (count := numbers.sum()) < len(x):
        correlations = np.corrcoef(x[:, numbers].T) + 1e-9 * np.eye(count)
        unexplained = (len(x) - 1) / (len(x) - count) / np.linalg.inv(correlations).diagonal()
        confounded[numbers] = 1 - unexplained > _CONFOUNDED
    return confounded
