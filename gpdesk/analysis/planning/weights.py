"""How much each model of a mixture counts in planning, as the log of a factor on its acquisition.

Each model's acquisition is on its own scale of y, so the factor also converts it to units of y, to
first order about one value.
"""

import numpy as np

from gpdesk.arrays import Array
from gpdesk.gp.fit import Fit


def for_learning(fit: Fit) -> Array:
    """The log weights for the goal "learn". A fall in variance is converted at the median y."""
    return np.log(fit.weights) + 2 * _log_stretches(fit, float(np.median(fit.data.y)))


def for_improving(fit: Fit, best: Array) -> Array:
    """The log weights for optimising. A gain is converted at the y of the `best` setting (1, d).

    The mixture's weights minimise errors in units of y, so the largest values dominate them. A
    model can get a high weight although its band near a minimum is far too wide, which inflates its
    expected improvement. So each weight is multiplied by the model's leave-one-out likelihood.
    """
    if not fit.model.others:
        return np.zeros(1)
    logs = np.array([one.left_out().log_density(fit.data.y) for one in fit.singles])
    likelihoods = np.delete(logs, fit.outliers, axis=1).sum(axis=1)
    stretches = _log_stretches(fit, fit.predict(best).median.item())
    return np.asarray(np.log(fit.weights) + likelihoods + stretches)


def _log_stretches(fit: Fit, y: float) -> Array:
    """The log of each model's dy/dz at y, clipped to the data's range, which all scales allow."""
    level = np.clip(y, fit.data.y.min(), fit.data.y.max())
    stretches = [c.model.likelihood.scale.stretch(level) for c in fit.model.components]
    return np.asarray(np.log(np.maximum(stretches, 1e-100)))  # At a limit, a scale may be flat.
