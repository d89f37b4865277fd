"""The difference between the function's values at two places, as a mixture of Gaussians."""

from collections.abc import Iterator, Sequence
from itertools import product

import numpy as np

from gpdesk.arrays import Array
from gpdesk.gp.inference.members import Member
from gpdesk.gp.likelihoods.transforms import IDENTITY
from gpdesk.gp.prediction import Prediction

# Under a transform, each of the two values is split at Gauss and Hermite's three nodes. They carry
# this share of its variance, and the rest is converted to first order about each node.
_SPLIT = 0.6
_NODES = (-(3**0.5), 1 / 6), (0.0, 2 / 3), (3**0.5, 1 / 6)


def difference(members: Sequence[Member], a: Array, b: Array) -> Prediction:
    """f(a) - f(b), row by row, in the user's units."""
    pieces = np.array([piece for member in members for piece in _pieces(member, a, b)])
    weights, means, variances, noises = pieces.swapaxes(0, 1)
    return Prediction(weights, means, variances, noises, [IDENTITY] * len(pieces), IDENTITY)


def _pieces(member: Member, a: Array, b: Array) -> Iterator[Array]:
    """Each piece's weight, mean, variance and noise."""
    posterior, model = member.posterior, member.posterior.model
    scale, x = model.likelihood.scale, model.placed(np.vstack([a, b]))
    moments = posterior.predict(x)
    noises = posterior.noise_at(x, moments.mean, None).reshape(2, -1)
    means, sds = moments.mean.reshape(2, -1), np.sqrt(moments.variance).reshape(2, -1)
    covariance = posterior.paired_covariance(*np.split(x, 2))
    same = (a == b).all(axis=1)
    rho = np.where(same, 1, np.clip(covariance / (sds.prod(axis=0) + 1e-300), -1, 1))
    split, nodes = (0.0, [(0.0, 1.0)]) if scale is IDENTITY else (_SPLIT, _NODES)
    common, opposed = np.sqrt(split * (1 + np.array([rho, -rho])) / 2)
    for (u, first), (v, second) in product(nodes, repeat=2):
        node = means + sds * (u * common + np.outer([v, -v], opposed))
        y = scale.mean(node, (1 - split) * sds**2)
        rates = scale.stretch(y)
        if model.likelihood.is_limited:  # The curve is flat beyond a limit, so take a secant.
            rates = (scale.inverse(node + sds) - scale.inverse(node - sds)) / (2 * sds + 1e-300)
        (sa, sb), weight = rates * sds, np.full(len(a), member.weight * first * second)
        variance = (1 - split) * ((sa - sb) ** 2 + 2 * (1 - rho) * sa * sb)
        yield np.array([weight, y[0] - y[1], variance, (rates**2 * noises).sum(axis=0)])
