"""The weights of a mixture: those with which it best predicts rows that are left out.

This is stacking (Yao et al., 2018), under the continuous ranked probability score (CRPS). That is
the pinball loss averaged over all quantiles, in the units of y. The log score would give a few
values near zero a heavy upper tail for all the rest.
"""

from collections.abc import Sequence
from dataclasses import replace
from statistics import NormalDist

import numpy as np

from gpdesk.arrays import Array
from gpdesk.gp.fit import Fit
from gpdesk.gp.inference.posterior import Posterior
from gpdesk.gp.inference.twins import twin_groups
from gpdesk.gp.likelihoods.transforms import IDENTITY
from gpdesk.gp.sampling import subsample

# These were chosen on the 46 tables of the `automatic` benchmark.
_PULL = 1.0  # the weights that the scores suggest count as much as this many rows
_TEMPER = 3.0  # the difference in score that makes those weights e times as large
_LEAST_WEIGHT, _LEADERS_LEAST = 0.05, 0.25
_MUCH_WORSE = 1.25  # as a ratio of losses
MOST_MODELS = 4
_MEAN_SHARE = 0.25  # of the squared error of the mean in the loss, beside the CRPS
_MOST_ROWS = 400
# Two kinds of model are dropped, unless that multiplies the loss by more than _TOLERATED: those
# whose 95% band is negative at over this share of the rows, though every y is positive, and those
# whose mean has over _INFLATED times the error of their median.
_BELOW_ZERO, _INFLATED, _TOLERATED = 0.02, 1.15, 1.1
_TAILS = (0.7, 2.3), (0.5, 3.0), (0.7, 5.0)  # see `Model.tails`
_TAIL_PRICE = 2.0  # the gain in left-out log likelihood that other tails than the default need
_TAIL_ROWS = 5000
_LEAST_GROUPS = 8  # with fewer, leaving out twins together would mostly test extrapolation
_NODES = np.array([NormalDist().inv_cdf((i + 0.5) / 8) for i in range(8)])


def weights(
    posteriors: Sequence[Posterior], scores: Array, y: Array, most: int = MOST_MODELS
) -> tuple[Array, Array]:
    """For posteriors on the same rows, the first of which says which rows are twins.

    Also returns each one's loss on its own, relative to the mixture's.
    """
    rows, groups = subsample(len(y), _MOST_ROWS), twin_groups(posteriors[0])
    groups = None if groups is None or groups.max() + 1 < _LEAST_GROUPS else groups
    draws = np.array([_draws(posterior, groups)[:, rows] for posterior in posteriors]) - y[rows]
    draws, errors = draws[:, 1:], draws[:, 0]
    # For weights w, the mixture's CRPS is w' crps w, and its mean squared error w' squares w.
    misses = np.abs(draws).mean(axis=(1, 2))
    gaps = np.array([[np.abs(a[:, None] - b).mean() for b in draws] for a in draws])
    crps, squares = (misses[:, None] + misses - gaps) / 2, errors @ errors.T
    loss = crps / (crps.diagonal().min() + 1e-300)
    loss += _MEAN_SHARE * squares / (squares.diagonal().min() + 1e-300)
    loss = np.clip(loss / (1 + _MEAN_SHARE), -1e12, 1e12)
    # Each hyperparameter has seen the row that is left out, which flatters the model (as in AIC).
    optimism = np.array([len(each.model.hyperparameters) for each in posteriors]) / len(y)
    loss += (optimism[:, None] + optimism) / 2 - optimism.min()
    prior = np.exp((scores - scores.max()) / _TEMPER)
    found = _stacked(loss, prior, len(rows), np.ones(len(scores), bool), most)
    believable = np.array([not (dips_below_zero(p) or _inflates_mean(p, y)) for p in posteriors])
    if believable.any() and found[~believable].any():
        kept = _stacked(loss, prior, len(rows), believable, most)
        found = kept if kept @ loss @ kept < _TOLERATED * (found @ loss @ found) else found
    return found, loss.diagonal() / (found @ loss @ found + 1e-300)


def tails(fit: Fit, *, plain: bool) -> tuple[float, ...]:
    """The `Model.tails` under which the rows that are left out are likeliest.

    Real noise is seldom Gaussian, so mild tails are the default, except for the `plain` model.
    """
    left_out, y = fit.left_out(), fit.data.y
    left_out, y = left_out.part(rows := subsample(len(y), _TAIL_ROWS)), y[rows]
    gains = {t: replace(left_out, tails=t).log_density(y).sum() for t in ((), *_TAILS)}
    gains[() if plain else _TAILS[0]] += _TAIL_PRICE
    return max(gains, key=gains.__getitem__)


def dips_below_zero(posterior: Posterior) -> bool:
    """Whether every y is positive, and yet the band often is not."""
    y = posterior.problem.data.y
    if posterior.model.likelihood.scale is not IDENTITY or y.min() <= 0:
        return False
    left_out = posterior.left_out()
    low = left_out.mean - 1.96 * np.sqrt(left_out.variance + posterior.usual_variances)
    return bool(np.mean(low < 0) > _BELOW_ZERO)


def _inflates_mean(posterior: Posterior, y: Array) -> bool:
    """Whether its upper tail is so long that its mean fits worse than its median."""
    fitted, scale = posterior.at_rows(), posterior.model.likelihood.scale
    means = scale.mean(fitted.mean, fitted.variance + posterior.usual_variances)
    errors = [np.linalg.norm(each - y) for each in (means, scale.inverse(fitted.mean))]
    return bool(errors[0] > _INFLATED * errors[1])


def _draws(posterior: Posterior, groups: np.ndarray | None) -> Array:
    """The mean of each row that is left out, and then equally likely values, in the units of y."""
    left_out = posterior.left_out(groups)
    sd = np.sqrt(left_out.variance + posterior.usual_variances)
    nodes = _NODES[:, None] / _NODES.std()
    scale = posterior.model.likelihood.scale
    return np.vstack([scale.mean(left_out.mean, sd**2), scale.inverse(left_out.mean + nodes * sd)])


def _stacked(loss: Array, prior: Array, rows: int, allowed: np.ndarray, most: int) -> Array:
    """Minimises w' loss w + pull |w - prior|^2 over shares w, and drops the lightest.

    The model with the best score keeps a share, unless it predicts much worse than another.
    """
    from scipy.optimize import nnls

    best = np.arange(len(prior)) == np.where(allowed, prior, -1).argmax()
    own_losses = loss.diagonal()
    best &= own_losses < _MUCH_WORSE * own_losses[allowed].min()
    while True:
        count, own = int(allowed.sum()), prior[allowed] + 1e-300
        away = np.eye(count) - own / own.sum()
        sizes, axes = np.linalg.eigh(loss[np.ix_(allowed, allowed)] + _PULL / rows * away @ away.T)
        # Scaled to sum to 1, the solution of this least-squares problem is the one that is wanted.
        design = np.vstack([(axes * np.sqrt(np.maximum(sizes, 0))).T, np.ones(count)])
        found = np.zeros(len(prior))
        found[allowed] = nnls(design, np.eye(count + 1)[-1], maxiter=100 * count)[0]
        found /= found.sum()
        if best.any() and found[best] < _LEADERS_LEAST:
            found += (1 - (1 - _LEADERS_LEAST) / found[~best].sum()) * (best - found)
        allowed = found > 0
        if found[allowed].min() >= _LEAST_WEIGHT and allowed.sum() <= most:
            return found
        allowed[np.where(allowed & ~best, found, np.inf).argmin()] = False
