"""How well predictions met measurements that they had not seen."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from gpdesk.analysis.statistics import rms
from gpdesk.arrays import Array, Indices, Mask
from gpdesk.gp.data import Data
from gpdesk.gp.fit import Fit
from gpdesk.gp.likelihoods.transforms import CHANCE
from gpdesk.gp.parallel import by_blocks, row_blocks, side_by_side
from gpdesk.gp.prediction import Prediction


@dataclass(frozen=True)
class Scores:
    count: int
    inside: int  # how many lie in the band for a new measurement
    rmse: float
    log_density: float  # per row; higher is better
    right: int | None = None  # of single yeses and noes, how many were the likelier answer

    @classmethod
    def of(cls, prediction: Prediction, y: Array, level: float) -> "Scores":
        if len(blocks := row_blocks(len(y))) > 1:
            each = side_by_side(lambda rows: cls.of(prediction.part(rows), y[rows], level), blocks)
            return cls.pooled(list(each))
        sides, trials = prediction.censored, prediction.trials
        if prediction.tails and not prediction.sides(y).any():  # Its quantiles must be solved for.
            inside = int((np.abs(prediction.chance_above(y, True) - 0.5) <= level / 2).sum())
        else:
            inside = int(holds(*prediction.interval(level, observed=True), y, sides).sum())
        rmse = rms(misses(prediction.median, y, sides))
        yes_no = trials is not None and prediction.transform is CHANCE and np.median(trials) < 2
        right = int(np.count_nonzero((prediction.mean > 0.5) == (y > 0.5))) if yes_no else None
        return cls(len(y), inside, rmse, float(prediction.log_density(y).mean()), right)

    @classmethod
    def pooled(cls, each: Sequence["Scores"]) -> "Scores":
        counts = [own.count for own in each]
        square, density = np.average([(s.rmse**2, s.log_density) for s in each], 0, counts).tolist()
        right = None if each[0].right is None else sum(own.right or 0 for own in each)
        return cls(sum(counts), sum(own.inside for own in each), square**0.5, density, right)


def trusted_rows(fit: Fit) -> Indices | slice:
    """`Fit.inlier_rows`, or a slice if that is all of them, which spares a copy of a long table."""
    return fit.inlier_rows() if len(fit.outliers) else slice(None)


def misses(guess: Array | float, y: Array, sides: Array | None) -> Array:
    """y less the guess. A guess on the right side of a limit such as <0.5 does not miss."""
    return y - guess if sides is None else np.where(sides * (guess - y) > 0, 0.0, y - guess)


def holds(low: Array, high: Array, y: Array, sides: Array | None) -> Mask:
    """Whether each band holds its y, or some of the values for which a limit stands."""
    return (misses(low, y, sides) >= 0) & (misses(high, y, sides) <= 0)


def of_rows(prediction: Prediction, data: Data) -> Prediction:
    """A prediction at the data's x, with each row's own trials and limit."""
    trials = prediction.trials if data.trials is None else data.trials
    return replace(prediction, trials=trials, censored=data.censored)


def quantile_residuals(prediction: Prediction, y: Array) -> Array:
    """Each y as the normal deviate with the same tail chance (Dunn & Smyth's quantile residual).

    These are standard normal under any mixture, and beyond 1.96 just where y is outside its band.
    """
    from scipy.special import log_ndtr, ndtri_exp

    if len(row_blocks(len(y))) > 1:
        (z,) = by_blocks(lambda rows: [quantile_residuals(prediction.part(rows), y[rows])], len(y))
        return z
    if len(prediction.transforms) == 1 or prediction.outcome or prediction.sides(y).any():
        return prediction.standardised(y)
    own = np.array([scale.forward(scale.clip(y)) for scale in prediction.transforms])
    sds = np.sqrt(np.maximum(prediction.variances + prediction.noises, 1e-200))
    z = np.clip((own - prediction.means) / sds, -1e100, 1e100)
    # The smaller tail is more precise.
    side = np.where((prediction.weights * z).sum(axis=0) > 0, -1, 1)
    logs = np.log(np.maximum(prediction.weights, 1e-300)) + log_ndtr(side * z)
    return np.asarray(side * ndtri_exp(np.minimum(np.logaddexp.reduce(logs), -1e-16)))


def held_out(fit: Fit, data: Data, level: float) -> Scores | None:
    """Scores these rows, apart from any that a log scale or the transform does not allow."""
    data = data.take(np.flatnonzero(fit.model.admits(data)))
    if not len(data):
        return None
    return Scores.of(of_rows(fit.predict(data.x, data.error), data), data.y, level)
