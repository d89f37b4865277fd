"""Small statistics that several analyses use."""

import math

import numpy as np

from gpdesk.arrays import Array


def rms(values: Array) -> float:
    return float(np.sqrt(values @ values / len(values)))


def ranks(values: Array) -> Array:
    """Ranks scaled to run from 0 to 1. Ties get their mean rank."""
    ordered = np.sort(values)
    below, up_to = ordered.searchsorted(values), ordered.searchsorted(values, "right")
    return (below + up_to) / (2 * len(values))


def chi_squared_tail(statistic: float, freedom: float) -> float:
    """The chance of a statistic at least this large."""
    from scipy.special import chdtrc

    return float(chdtrc(freedom, max(statistic, 0.0)))


def p_value_of_share(share: float, rows: int, columns: int) -> float:
    """The p-value of a regression on `columns` regressors whose R^2 is `share`."""
    return chi_squared_tail(-(rows - 2 - columns / 2) * math.log(max(1 - share, 1e-300)), columns)
