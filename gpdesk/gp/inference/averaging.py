"""The average over a model's plausible hyperparameters, as a few weighted posteriors.

Each of these posteriors is called a member. With few rows, the hyperparameters' posterior is wide
and skewed, so it is importance sampled on fixed quasi-random nodes and compressed to a few members.
With more rows it is nearly Gaussian, and two members lie along each of its axes. They move towards
the optimum as the data grow, until only the optimum is left. Each step is continuous in the data,
so dragging a point moves the band smoothly.
"""

from contextlib import suppress
from functools import cache
from statistics import NormalDist

import numpy as np

from gpdesk.arrays import Array
from gpdesk.cancel import checkpoint
from gpdesk.errors import NumericalError
from gpdesk.gp.inference.members import Member, normalised
from gpdesk.gp.inference.posterior import Posterior
from gpdesk.gp.inference.refinement import widened
from gpdesk.gp.kernels.pairs import Pairs
from gpdesk.gp.sampling import even_points
from gpdesk.gp.solvers.dense import log_densities
from gpdesk.gp.training.objective import Evaluation
from gpdesk.gp.training.space import SearchSpace

_SAMPLED_ROWS = 100
_FADE = 150, 400  # Over this range of distinct x, the members move in to the optimum.
_PER_SUBJECT = 5  # In that range, a subject counts as this many.
_NODES = 128  # from each proposal
_WIDENING = 1.3  # a proposal must have wider tails than its target
_STRATA = 5, 4  # by length, and within each by the ratio of noise to amplitude
_COSTLY_AXES = 3, 8  # for counted and for censored rows, whose noise needs averaging too
_SIGNS = np.array([[1, 1, 1], [1, -1, 1], [1, 1, -1], [1, -1, -1]])
_CORNER = 0.85  # standard deviations; 1 made the bands of the M3 series too wide
_BATCH = 60_000  # covariances at a time: they stay in the cache


def average(best: Evaluation) -> tuple[Member, ...]:
    return tuple(normalised(_plausible(best))) or (Member(best.posterior, 1.0),)


def widening(best: Posterior) -> float:
    """The factor, at least 1, that widens the band to match the leave-one-out errors.

    Where the kernel does not suit the data, the likelihood can settle on far too narrow a band,
    and cross-validation gives the better size (Bachoc, 2013). No factor is needed with one input,
    where the two estimates agree, or with few rows, where averaging has widened the band already.
    """
    model, data = best.model, best.problem.data
    if model.training == "ml" or data.dimensions == 1 or len(data) <= _SAMPLED_ROWS:
        return 1.0
    trusted = best.solver.exact or best.draft is not best
    if not (trusted and SearchSpace(model, best.problem).growth.any()):
        return 1.0
    rows = best.leave_one_out()
    chance = np.sqrt(2 / len(data))  # the standard error of a mean of squared standard normals
    return float(np.sqrt(max(1.0, np.mean(rows.weights**2 / rows.diagonal) - chance)))


def _plausible(best: Evaluation) -> list[Member]:
    data, centre = best.problem.data, best
    if (factor := widening(best.posterior)) > 1:
        point = best.point + best.space.growth * np.log(factor)
        if not best.posterior.draft.solver.exact:
            return [Member(widened(best.posterior, best.space.model_at(point), factor), 1.0)]
        with suppress(NumericalError):
            centre = best.moved(point)
    # Only the few rows near a step or a warp locate it, so its uncertainty fades more slowly.
    local = any(h.parameter.starts == "places" for h in best.space.hyperparameters)
    size = len(data.sites) / (4 if local else 1)
    if data.subjects is not None:  # Only their number tells how much subjects differ.
        size = min(size, max(_PER_SUBJECT * len(np.unique(data.subjects)), size / 30))
    size *= 2 if best.space.has_tied_lengths else 1  # Their members cost much and add little.
    reach = float(np.interp(size, _FADE, (1, 0)))
    if not reach or (information := best.gradient.information) is None:
        return [Member(centre.posterior, 1.0)]
    covariance = _inverse(information, np.linalg.eigvalsh(best.space.prior_precision)[0])
    if best.posterior.model.training == "series":
        return _at_corners(best, covariance * reach**2)
    if not data.is_gaussian:  # Each member takes several sweeps, so only the widest axes get any.
        variances, axes = np.linalg.eigh(covariance * reach**2)
        return _along_axes(
            centre, (axes * np.sqrt(variances)).T[-_COSTLY_AXES[data.events is None] :]
        )
    if len(data) <= _SAMPLED_ROWS:
        return _sampled(best, covariance)
    return _along_axes(centre, _root(covariance * reach**2))


def _inverse(information: Array, least: float) -> Array:
    """Invert, keeping eigenvalues above the prior's precision `least` despite rounding."""
    sizes, axes = np.linalg.eigh(information)
    return np.asarray(axes / np.clip(sizes, least, 1e12) @ axes.T, float)


def _along_axes(best: Evaluation, axes: Array) -> list[Member]:
    """Two members along each axis. One that fits worse than predicted loses weight to the best."""
    p = len(axes)
    steps = np.sqrt(p) * axes
    members = []
    for step in *steps, *-steps:
        with suppress(NumericalError):
            trial = best.moved(best.point + step)
            shortfall = max(0.0, best.log_posterior - p / 2 - trial.log_posterior)
            members.append(Member(trial.posterior, float(np.exp(-shortfall)) / (2 * p)))
    return [*members, Member(best.posterior, max(0.0, 1 - sum(m.weight for m in members)))]


def _at_corners(best: Evaluation, covariance: Array) -> list[Member]:
    """A few members, each about one standard deviation up or down along every coordinate.

    A series has many amplitudes with nearly Gaussian posteriors, and its variance is their sum. So
    it is enough that each has the right spread, which does not take two members for each.
    """
    signs = np.resize(_SIGNS, (len(best.point), _SIGNS.shape[1])).T
    steps, members = _CORNER * signs @ _root(covariance), []
    for step in *steps, *-steps:
        with suppress(NumericalError):
            members.append(Member(best.moved(best.point + step).posterior, 1.0))
    return members


def _sampled(best: Evaluation, covariance: Array) -> list[Member]:
    space = best.space
    points, weights = _importance_sample(best, covariance)
    points = np.clip(points, space.low, space.high)
    numbers = space.numbers(points)
    roles = np.array([value.parameter.role for value in space.model.hyperparameters])
    lengths, amplitudes = np.isin(roles, ["length", "period"]), roles == "amplitude"
    size = np.sqrt((numbers[:, amplitudes] ** 2).sum(axis=1))
    strata = weights[None]
    keys = (
        np.log(numbers[:, lengths]).sum(axis=1),
        (numbers[:, space.model.names.index("noise")] + size.min() * 1e-9) / size,
    )
    for key, parts in zip(keys, _STRATA, strict=True):
        strata = _split(strata, key, parts)
    strata /= strata.sum(axis=1, keepdims=True)
    if len(space.learned) <= len(_STRATA) + 1 and "period" not in roles[space.learned]:
        # A stratum's nodes then differ mainly in overall scale, so their centre, at their mean
        # variance, represents them. Otherwise the centre may fall between modes, so a node is used.
        centres = strata @ points
        sizes = np.isin(roles[space.learned], ["amplitude", "noise"])
        centres[:, sizes] = np.log(strata @ np.exp(2 * points[:, sizes])) / 2
    else:
        draws = even_points(len(strata), 1, first=1)
        centres = points[(np.cumsum(strata, axis=1) < draws).sum(axis=1)]
    members = []
    for centre in centres:
        with suppress(NumericalError):
            members.append(Member(best.moved(centre).posterior, 1.0))
    return members


def _importance_sample(best: Evaluation, covariance: Array) -> tuple[Array, Array]:
    """Nodes from the prior, from around the optimum, and then from where the weight lies."""
    space, p = best.space, len(best.point)
    proposals = [(np.zeros(p), np.linalg.inv(space.prior_precision)), (best.point, covariance)]
    normal = _normal(_NODES * (2 + (1 if p <= 3 else 4)), p).reshape(-1, _NODES, p)
    points, logs, roots = np.empty((0, p)), np.empty(0), []
    for i, draws in enumerate(normal):
        centre, spread = proposals[i]
        roots.append(_WIDENING * _root(spread))
        new = centre + draws @ roots[i]
        points, logs = np.vstack([points, new]), np.append(logs, _log_posteriors(best, new))
        if i == 0:
            continue
        densities = [
            -(((points - mean) @ np.linalg.inv(root)) ** 2).sum(axis=1) / 2
            - np.linalg.slogdet(root)[1]
            for (mean, _), root in zip(proposals, roots, strict=True)
        ]
        log_weights = logs - np.logaddexp.reduce(densities)
        weights = np.exp(log_weights - log_weights.max())
        weights = np.minimum(weights, weights.mean() * np.sqrt(len(weights)))  # Ionides, 2008
        weights /= weights.sum()
        # Few effective nodes give a poor covariance, so shrink to the last proposal, as 2p nodes.
        trust = 1 / (1 + 2 * p * (weights @ weights))
        mean = weights @ points
        scatter = (points - mean).T * weights @ (points - mean)
        proposals.append((centre + trust * (mean - centre), spread + trust * (scatter - spread)))
        proposals = proposals[: len(normal)]
    return points, weights


def _log_posteriors(best: Evaluation, points: Array) -> Array:
    """`Evaluation.log_posterior` at many points at once, up to a constant, for a few rows."""
    space, problem = best.space, best.problem
    x, noise = problem.data.x, space.model.names.index("noise")
    inside = ((points >= space.low - 1) & (points <= space.high + 1)).all(axis=1)
    numbers = space.numbers(np.clip(points, space.low, space.high))
    pairs, basis, logs = Pairs.across(x, x), problem.trend.basis(x), []
    pairs.of_subjects(problem.data.subjects)
    for batch in np.array_split(numbers, 1 + len(numbers) * len(x) ** 2 // _BATCH):
        checkpoint()
        kernel = space.model.kernel.covariance(pairs, list(batch.T[:, :, None, None]))
        noises = problem.targets.variances(batch[:, [noise]])
        kernel = np.broadcast_to(kernel + basis @ basis.T, (len(batch), len(x), len(x)))
        logs.append(log_densities(kernel, noises, problem.residual))
    return np.where(inside, np.concatenate(logs) + space.log_prior(points), -1e300)


def _split(strata: Array, key: Array, parts: int) -> Array:
    """Cut each row of weights into equal parts along the key. A node on a cut is shared."""
    order = np.argsort(key, kind="stable")
    reached = np.cumsum(strata[:, order], axis=1)
    reached *= parts / reached[:, -1:]
    shares = np.diff(np.clip(reached[:, None] - np.arange(parts)[:, None], 0, 1), prepend=0)
    return np.asarray(shares.reshape(-1, len(key))[:, np.argsort(order)])


def _root(covariance: Array) -> Array:
    """The symmetric square root, which unlike the eigenvectors is continuous."""
    variances, axes = np.linalg.eigh(covariance)
    return np.asarray(axes * np.sqrt(np.maximum(variances, 1e-16 * variances[-1])) @ axes.T)


@cache
def _normal(count: int, dimensions: int) -> Array:
    return np.asarray(np.vectorize(NormalDist().inv_cdf)(even_points(count, dimensions, first=1)))
