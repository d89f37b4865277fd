"""A trust-region optimiser for a few dozen bounded coordinates and a costly objective.

Its curvature is the solver's average information, corrected by the last few changes of gradient.
That takes a fraction of the evaluations of L-BFGS, which starts with no estimate of curvature. If a
solver gives no information matrix, the corrections accumulate, and this is plain BFGS.
"""

from collections import deque
from collections.abc import Callable, Iterator
from typing import Protocol, TypeVar

import numpy as np

from gpdesk.arrays import Array
from gpdesk.errors import NumericalError
from gpdesk.gp.solvers.base import Gradient

_MAX_STEPS = 200
_MAX_RADIUS = 3.0  # The coordinates are mostly logs, so this is a factor of 20 in one step.
_SHORT = 0.05  # a step over which the objective is close to quadratic
_SECANTS = 2


class Iterate(Protocol):
    point: Array
    log_posterior: float

    @property
    def gradient(self) -> Gradient: ...


S = TypeVar("S", bound=Iterate)


def maximise(
    here: S, visit: Callable[[Array], S], low: Array, high: Array, tolerance: float
) -> Iterator[S]:
    """Yield ever better points, until little more than `tolerance` is left to gain."""
    radius, gradient = 1.0, here.gradient
    curvature = gradient.information
    if curvature is None:
        curvature = np.eye(len(low)) * max(1.0, float(np.linalg.norm(gradient.vector)))
    secants: deque[tuple[Array, Array]] = deque(maxlen=_SECANTS)
    for _ in range(_MAX_STEPS):
        slope = gradient.vector
        free = ~(((here.point <= low) & (slope < 0)) | ((here.point >= high) & (slope > 0)))
        step = np.zeros(len(low))
        step[free] = _step(slope[free], curvature[np.ix_(free, free)], radius)
        predicted = slope @ step - step @ curvature @ step / 2
        if not predicted > tolerance:
            return
        length = float(np.linalg.norm(step))
        try:
            there = visit(np.clip(here.point + step, low, high))
            gain = there.log_posterior - here.log_posterior
        except NumericalError:
            gain = -np.inf
        if not gain > 0:
            radius = length / 4
            continue
        yield there
        # If a short, undamped step gained what the quadratic model predicted, that model is
        # accurate and this is its maximum. Also stop if the gain is below the tolerance, unless it
        # fell so far short that the step may have overshot.
        converged = length < min(_SHORT, radius / 2) and abs(gain - predicted) < tolerance
        if converged or predicted / 4 < gain < tolerance:
            return
        radius = length / 2 if gain < predicted / 4 else min(max(radius, 2 * length), _MAX_RADIUS)
        gradient = there.gradient
        if gradient.information is None:
            secants.clear()
        else:
            curvature = gradient.information
        secants.append((there.point - here.point, slope - gradient.vector))
        for move, change in secants:
            curvature = _bfgs_update(curvature, move, change)
        here = there


def _step(slope: Array, curvature: Array, radius: float) -> Array:
    """The Newton step, damped until it is no longer than the radius."""
    eigenvalues, axes = np.linalg.eigh(curvature)
    eigenvalues, rotated = np.maximum(eigenvalues, 1e-12), axes.T @ slope
    for _ in range(30):
        step: Array = rotated / eigenvalues
        length = np.sqrt(step @ step)
        if length <= 1.05 * radius:
            break
        way = step / length
        eigenvalues = eigenvalues + (length / radius - 1) / (way @ (way / eigenvalues))
    return np.asarray(axes @ step)


def _bfgs_update(curvature: Array, s: Array, y: Array) -> Array:
    """For a step s and the fall y of the gradient. Powell's damping keeps the result positive."""
    bs = curvature @ s
    sbs, sy = s @ bs, s @ y
    if not sbs > 1e-300:
        return curvature
    if sy < 0.2 * sbs:
        theta = 0.8 * sbs / (sbs - sy)
        y, sy = theta * y + (1 - theta) * bs, 0.2 * sbs
    correction: Array = np.outer(y, y) / sy - np.outer(bs, bs) / sbs
    return curvature + correction
