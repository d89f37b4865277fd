"""The gradient and the information, from finite differences of each row's innovation.

With innovations v of variance S, and w = v / sqrt(S), the objective is -sum(log S + w^2) / 2.
Differencing row by row keeps digits that a difference of the two sums would lose, and gives the
information too: sum(dv dv' / S + w^2 dlogS dlogS' / 2). The factor w^2 is 1 on average; with it,
as in the dense solver, the information follows the curvature when the overall scale is far off.
"""

import math
from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from gpdesk.arrays import Array, Indices
from gpdesk.errors import NumericalError
from gpdesk.gp.kernels.kernel import Kernel
from gpdesk.gp.solvers.base import PROPORTIONAL, Gradient
from gpdesk.gp.solvers.state_space.forward import Filter, Innovations
from gpdesk.gp.solvers.state_space.series import ABSENT, Series, Slab, batches, process_of

_ROUNDING = 1e-15  # the rounding error of an innovation, as a share of the amplitude


class Pass(NamedTuple):
    """One slab of the series as it stands, and what the filter made of it."""

    blocks: Indices
    slab: Slab
    innovations: Innovations


class _Perturbation:
    """The series after a small step in one parameter, and its filter."""

    def __init__(self, series: Series, step: float, noise_change: Array | None = None) -> None:
        """With `noise_change` the step is in the noise, and the series is the original."""
        self.step, self._series, self._noise_change = step, series, noise_change
        self._filter = Filter(series)

    def innovations(self, base: Pass, jitter: float) -> Innovations:
        """The next slab's. It shares what it can with the original's slab, which has `jitter`."""
        series, (blocks, slab, _) = self._series, base
        if self._noise_change is None:
            noise = slab.noise + (series.jitter - jitter) if jitter else slab.noise
            slab = Slab(series.transitions(blocks), noise, slab.columns)
        else:
            extra = series.cut(self._noise_change, blocks) * self.step
            slab = replace(slab, noise=slab.noise + extra)
        return self._filter.advance(slab).innovations


def gradient(
    kernel: Kernel,
    series: Series,
    passes: Iterable[Pass],
    least_variance: float,
    mix: Array,
    noise_change: Array | None,
) -> Gradient:
    """As `Solver.gradient`, given the series' own filtering and its least innovation variance.

    The series' jitter is a share of the prior variance, and moves with it.
    """
    # A forward difference is off by about the step, and by the rounding of w over the step.
    signal_to_noise = max(series.prior_variance / least_variance, 1.0) ** 0.5
    step = math.sqrt(_ROUNDING * signal_to_noise)
    learned = np.flatnonzero(kernel.learned).tolist()
    perturbed: list[_Perturbation | None] = [_perturbed(kernel, series, i, step) for i in learned]
    basis = np.eye(len(learned) + (noise_change is not None))
    if noise_change is not None:
        rates = series.unit * series.observations.variance
        rates += series.jitter
        np.divide(noise_change, rates, out=rates)
        lowest, rate = rates.min(initial=np.inf), float(np.abs(rates, out=rates).max(initial=0))
        del rates
        perturbed.append(_Perturbation(series, step / rate if rate else step, noise_change))
        # Scaling all amplitudes and the noise together has a closed form, which saves one pass.
        amplitudes = [
            i for i, v in enumerate(kernel.hyperparameters) if v.parameter.role == "amplitude"
        ]
        proportional = rate and not series.jitter and lowest > rate * (1 - PROPORTIONAL)
        if proportional and set(amplitudes) <= set(learned):
            spared = learned.index(max(amplitudes, key=lambda i: kernel.hyperparameters[i].number))
            perturbed[spared] = None
            basis[spared, [learned.index(i) for i in amplitudes]] = -1
            basis[spared, spared], basis[spared, -1] = 1, -2 / rate
    try:
        vector, information = _differences(series, passes, perturbed, mix)
    except np.linalg.LinAlgError:
        vector = information = np.array(np.nan)
    if not np.isfinite(information).all():
        raise NumericalError("The noise is too low for these values to be learned. Raise it.")
    return Gradient(basis @ vector, basis @ information @ basis.T)


def _perturbed(kernel: Kernel, series: Series, index: int, step: float) -> _Perturbation:
    hyperparameters = list(kernel.hyperparameters)
    old, (first, last) = hyperparameters[index], series.ends
    if old.parameter.role == "period":
        # The phase changes with the number of cycles in the length, so the step shrinks.
        term = [term for term in kernel.terms for _ in term.hyperparameters][index]
        lengths = [h.number for h in term.hyperparameters if h.parameter.role == "length"]
        memory = min([last - first, *lengths])
        step = max(step / (1 + 2 * math.pi * memory / old.number), _ROUNDING)
    if old.parameter.positive:
        new = old.at(old.number * math.exp(step))
        taken = math.log1p((new.number - old.number) / old.number)
    else:  # A position moves by a share of its distance from the rows, and by more than rounding.
        reach = max(last - old.number, old.number - first) or 1.0
        new = old.at(old.number + max(step * reach, _ROUNDING * abs(old.number)))
        taken = new.number - old.number
    hyperparameters[index] = new
    moved = replace(series, process=process_of(kernel.with_hyperparameters(hyperparameters)))
    if series.jitter:
        moved = replace(moved, jitter=series.jitter * moved.prior_variance / series.prior_variance)
    return _Perturbation(moved, taken)


def _differences(
    series: Series,
    passes: Iterable[Pass],
    perturbed: list[_Perturbation | None],
    mix: Array,
) -> tuple[Array, Array]:
    """The gradient and information for each perturbation. None stands for scaling every sd."""
    count, steps = len(perturbed), [each.step if each else 0.0 for each in perturbed]

    def compare(base: Pass) -> tuple[Array, Array]:
        moved = [each.innovations(base, series.jitter) if each else None for each in perturbed]
        return _compared(base.innovations, moved, steps, mix)

    vector, information = np.zeros(count), np.zeros((count, count))
    for gain, more in map(compare, passes):  # `map` lets go of each slab before it makes the next.
        vector += gain
        information += more
    return vector, information


def _compared(
    base: Innovations, moved: list[Innovations | None], steps: list[float], mix: Array
) -> tuple[Array, Array]:
    """One slab's share of the gradient and the information."""
    (length, k, width), count = base.whitened.shape, len(moved)
    vector, information, square = np.zeros(count), np.zeros((count, count)), mix @ mix.T
    for rows in batches(length, (k + count) * width):
        variance, whitened = base.variance[rows], base.whitened[rows]
        weights, residual = _mixed(square, whitened), _mixed(mix.T[:1], whitened)[:, 0]
        scores = np.zeros((count, 2, *residual.shape))  # dv / sqrt(S), and w dlogS / sqrt(2)
        for j, (other, step) in enumerate(zip(moved, steps, strict=True)):
            if other is None:
                vector[j] += np.vdot(weights, whitened) - np.count_nonzero(variance < ABSENT)
                scores[j, 1] = math.sqrt(2) * residual
                continue
            change = other.whitened[rows] - whitened
            growth = (other.variance[rows] - variance) / variance
            vector[j] -= (growth.sum() / 2 + np.vdot(weights, change)) / step
            growth *= residual
            scores[j, 0] = (_mixed(mix.T[:1], change)[:, 0] + growth / 2) / step
            np.multiply(growth, math.sqrt(0.5) / step, out=scores[j, 1])
        flat = scores.reshape(count, 2 * residual.size)
        information += flat @ flat.T
    return vector, information


def _mixed(matrix: Array, whitened: Array) -> Array:
    """matrix @ whitened, which NumPy does slowly where there is one column."""
    return matrix * whitened if matrix.size == 1 else matrix @ whitened
