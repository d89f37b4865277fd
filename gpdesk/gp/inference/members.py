"""The weighted posteriors that make up a fit, and what they say together."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from gpdesk.arrays import Array, Indices
from gpdesk.gp.inference.posterior import Moments, Posterior
from gpdesk.gp.kernels.paths import Paths
from gpdesk.gp.likelihoods.transforms import IDENTITY, Transform
from gpdesk.gp.prediction import Prediction
from gpdesk.gp.sampling import GOLDEN


@dataclass(frozen=True)
class Member:
    posterior: Posterior
    weight: float
    component: int = 0  # the index of its model in the mixture


def normalised(members: Sequence[Member]) -> list[Member]:
    total = sum(member.weight for member in members)
    return [replace(member, weight=member.weight / total) for member in members]


def mixed(members: Sequence[Member], each: Sequence[Moments]) -> Prediction:
    """The members' moments as a prediction with no noise and no transform."""
    means, variances = stacked([m.mean for m in each]), stacked([m.variance for m in each])
    weights = np.broadcast_to([[member.weight] for member in members], means.shape)
    noises = np.broadcast_to(0.0, means.shape)
    return Prediction(weights, means, variances, noises, [IDENTITY] * len(each), IDENTITY)


def stacked(each: list[Array]) -> Array:
    """One row for each member. A lone row, which may be very long, is not copied."""
    return each[0][None] if len(each) == 1 else np.array(each)


def covariance(members: Sequence[Member], x: Array) -> Array:
    """The covariance matrix at modelled x: that within the members, plus that between them."""
    weights = [member.weight for member in members]
    means = np.array([member.posterior.predict(x).mean for member in members])
    gaps = means - weights @ means
    within = sum(member.weight * member.posterior.covariance(x) for member in members)
    return np.asarray(within + gaps.T * weights @ gaps)


def slope(members: Sequence[Member], x: Array, j: int) -> Prediction:
    """The slope along input j in the user's units, by the chain rule."""
    each = []
    for posterior in (member.posterior for member in members):
        model, scale = posterior.model, posterior.model.likelihood.scale
        placed, stretch = model.placed(x), model.placing_rate(x, j)
        if scale is not IDENTITY:
            y = scale.inverse(posterior.predict(placed).mean)
            stretch = stretch * scale.stretch(y) * ((scale.low < y) & (y < scale.high))
        own = posterior.predict(placed, j)
        each.append(Moments(own.mean * stretch, own.variance * stretch**2))
    return mixed(normalised(members), each)


def left_out_weights(
    members: Sequence[Member], left_out: Sequence[Moments], totals: Sequence[float]
) -> Array:
    """The weights (members, rows) without each row, found by dividing out its likelihood.

    The members of each model keep their total weight, which `totals` gives.
    """
    logs = np.empty((len(members), len(left_out[0].mean)))
    for i, (member, moments) in enumerate(zip(members, left_out, strict=True)):
        variance = moments.variance + member.posterior.variances
        residual = member.posterior.problem.data.y - moments.mean
        surprise = (residual**2 / variance + np.log(variance)) / 2
        logs[i] = np.log(max(member.weight, 1e-300)) + surprise
    for i, total in enumerate(totals):
        own = [member.component == i for member in members]
        logs[own] += np.log(total) - np.logaddexp.reduce(logs[own])
    return np.exp(logs)


def samples(members: Sequence[Member], x: Array, paths: Paths, scale: Transform) -> Array:
    """Curves (count, m) on this scale. A curve's number and the seed decide its member."""
    curves, numbers = np.empty((len(paths.curves), len(x))), np.array(paths.curves)
    chosen = owners(members, (0.5 + numbers * GOLDEN + paths.seed * 2**0.5) % 1)
    for owner in set(chosen.tolist()):
        posterior, mine = members[owner].posterior, chosen == owner
        own, own_paths = (
            posterior.model.likelihood.scale,
            replace(paths, curves=numbers[mine].tolist()),
        )
        drawn = posterior.samples(posterior.model.placed(x), own_paths).T
        curves[mine] = drawn if own is scale else scale.forward(scale.clip(own.inverse(drawn)))
    return curves


def owners(members: Sequence[Member], shares: Array) -> Indices:
    """For each number between 0 and 1, the member whose cumulative weight covers it."""
    return np.cumsum([member.weight for member in members[:-1]]).searchsorted(shares)
