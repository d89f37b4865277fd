"""Fresh starts at the scales where the residuals of all rows still have structure.

On a subsample, a fine ripple or a short burst looks like noise. The optimiser cannot find it later,
because the likelihood is flat or falling on the way. A score test on all rows detects it.
Let a = C^-1 y. If the model is right, the sum of a over a bin of sites has a variance of at most
the sum of their noise precisions. More than that is variation that the curve does not follow.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import cast

import numpy as np

from gpdesk.arrays import Array
from gpdesk.gp.data import Data
from gpdesk.gp.inference.posterior import Posterior
from gpdesk.gp.kernels.families import LENGTH, Radial
from gpdesk.gp.kernels.kernel import Factor
from gpdesk.gp.model import Model
from gpdesk.gp.training.objective import Evaluation

_SIGNIFICANT = 4.0  # in log likelihood; noise alone reaches it at about one width in 400
_LEAST_BINS = 8
_MOST_JOINT = 3  # with more inputs, no cell of a fine grid holds two rows
# With several inputs, a shorter length roughens the whole surface, and an approximate solver leaves
# ripples of its own. In either case a restart must promise this gain in log likelihood per site.
_WORTHWHILE = 0.02
_RATE = 2.0  # in radians per bin; a sine shows best in bins of about a third of its period


@dataclass(frozen=True)
class Ripple:
    """Variation that a fit has left in its residuals, between bins of one size."""

    widths: dict[int, float]  # of a bin, by input
    variance: float
    gain: float  # in log likelihood, if each bin had a random offset with that variance


@dataclass(frozen=True)
class _Lengths:
    """The learned lengths of one factor, as indices into the model's hyperparameters."""

    factor: Factor
    places: dict[int, int]  # by input
    amplitude: int  # the index of the amplitude of the factor's term


def restarts(best: Evaluation) -> Iterator[list[Array]]:
    """Yield starts for each ripple, strongest first. Each adapts one factor of `best` to it."""
    space, data = best.space, best.problem.data
    factors = list(_learned_lengths(best.posterior.model, data))
    inputs = sorted({j for lengths in factors for j in lengths.places})
    groups = [[j] for j in inputs] + [inputs] * (1 < len(inputs) <= _MOST_JOINT)
    wary = data.dimensions > 1 or not best.posterior.solver.exact
    least = max(_SIGNIFICANT, _WORTHWHILE * len(data.sites) * wary)
    for ripple in ripples(best.posterior, groups, least):
        able = (lengths for lengths in factors if ripple.widths.keys() <= lengths.places.keys())
        models = (_following(best, ripple, lengths) for lengths in able)
        yield [space.nearest(model) for model in models]


def ripples(posterior: Posterior, groups: list[list[int]], least: float) -> list[Ripple]:
    """The ripples along each group of inputs whose gain is `least` or more, strongest first."""
    found = (each for group in groups for each in _peaks(list(_ladder(posterior, group)), least))
    return sorted(found, key=lambda ripple: -ripple.gain)


def _learned_lengths(model: Model, data: Data) -> Iterator[_Lengths]:
    first = 0
    for term in model.kernel.terms:
        amplitude = first + sum(len(factor.hyperparameters) for factor in term.factors)
        for factor in term.factors:
            places = {
                value.input or 0: i
                for i, value in enumerate(factor.hyperparameters, first)
                if value.parameter == LENGTH and not (value.held or data.categorical[value.input])
            }
            if places:
                yield _Lengths(factor, places, amplitude)
            first += len(factor.hyperparameters)
        first += 1


def _ladder(posterior: Posterior, inputs: list[int]) -> Iterator[Ripple]:
    """Yield a ripple for each bin width. Bins start at about two sites, and double in width."""
    data, sums = posterior.problem.data, posterior.site_scores()
    x, span = data.sites.x[:, inputs], data.span[inputs]
    widths = 2 * data.gaps[1, inputs] if len(inputs) == 1 else span / len(x) ** (1 / len(inputs))
    widths = np.maximum(widths, span * 1e-15)
    # The offset keeps the rows of an even grid off the bins' edges, where rounding would decide.
    bins = ((x - x.min(axis=0)) / widths + 0.25).astype(np.int64)
    while True:
        if data.dimensions > 1:  # the sites of a single input are in order already
            order = np.lexsort(bins.T)
            bins, sums = bins[order], sums[:, order]
        firsts = np.flatnonzero(np.append(True, (bins[1:] != bins[:-1]).any(axis=1)))
        if len(firsts) < _LEAST_BINS:
            return
        scores, precisions = sums = np.add.reduceat(sums, firsts, axis=1)
        excess = max(float(np.mean(scores**2 / precisions)) - 1, 0.0)
        gain = len(firsts) * (excess - np.log1p(excess)) / 2
        yield Ripple(dict(zip(inputs, widths, strict=True)), excess / precisions.mean(), gain)
        bins, widths = bins[firsts] >> 1, 2 * widths


def _peaks(ladder: list[Ripple], least: float) -> list[Ripple]:
    gains = [0.0, *(ripple.gain for ripple in ladder), 0.0]
    return [r for i, r in enumerate(ladder) if r.gain >= max(least, *gains[i : i + 3])]


def _following(best: Evaluation, ripple: Ripple, lengths: _Lengths) -> Model:
    """The best model, with the ripple's variance moved from the noise to the factor's term."""
    model, span = best.posterior.model, best.problem.data.span
    numbers = np.array(model.numbers)
    reach = min(1, max(span[j] / numbers[i] for j, i in lengths.places.items()))
    explained = min(numbers[lengths.amplitude] * reach, best.problem.unexplained)
    variance = explained**2 + ripple.variance
    stretch = max(1, _rate_with_tail(lengths.factor, ripple.variance / variance) / _RATE)
    for j, width in ripple.widths.items():
        numbers[lengths.places[j]] = stretch * width
    numbers[lengths.amplitude] = np.sqrt(variance)
    noise = model.noise.number**2
    return model.at(numbers).with_noise(np.sqrt(max(noise - ripple.variance, noise / 10)))


def _rate_with_tail(factor: Factor, share: float) -> float:
    """The frequency, in radians per length, above which the factor has `share` of its variance."""
    rates = np.geomspace(1e3, 1e-3, 200)
    shape = [value.number for value in factor.hyperparameters if value.parameter != LENGTH]
    tail = np.cumsum(rates * cast(Radial, factor.family).spectrum(rates**2, 1, *shape))
    return float(np.interp(share * tail[-1], tail, rates))
