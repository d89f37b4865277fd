"""How well predictions met measurements that they had not seen."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from gpdesk.arrays import Array, Indices, Mask
from gpdesk.gp.data import Data
from gpdesk.gp.fit import Fit
from gpdesk.gp.likelihoods.transforms import CHANCE
from gpdesk.gp.parallel import by_blocks, row_blocks, side_by_side
from gpdesk.gp.prediction import Prediction
from gpdesk.gp.sampling import subsample, thinned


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
    """The rows that are not outliers. A slice spares the copy of a long table."""
    return np.delete(np.arange(len(fit.data)), fit.outliers) if len(fit.outliers) else slice(None)


def rms(values: Array) -> float:
    return float(np.sqrt(values @ values / len(values)))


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


def standardised(prediction: Prediction, y: Array) -> Array:
    """Each y as the normal deviate with the same tail chance (Dunn & Smyth's quantile residual).

    These are standard normal under any mixture, and beyond 1.96 just where y is outside its band.
    """
    from scipy.special import log_ndtr, ndtri_exp

    if len(row_blocks(len(y))) > 1:
        return by_blocks(lambda rows: [standardised(prediction.part(rows), y[rows])], len(y))[0]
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


_DENSE = 100  # with this many distinct x, a block holds four or more
_MIDDLES = 0.2, 0.4, 0.6, 0.8  # the blocks' centres, far enough apart to be held out together
_LENGTH = 0.04  # the length of a block, as a share of the range of x
_MOST_SCORED = 2000  # scoring more rows would cost time and change no reported digit
# Of a longer series, a sample of this many rows is kept, and this many sites beside each block.
_MOST_KNOWN, _BESIDE = 200_000, 2000


@dataclass(frozen=True)
class BlockScores:
    scores: Scores
    length: float  # of one block, in modelled x; 0 if each is a subject


def held_out_blocks(fit: Fit, level: float) -> BlockScores | None:
    """Holds out four stretches of a dense series, without retraining. None for other data."""
    data = fit.modelled
    if not data.is_series or data.subjects is not None or len(data.sites) < _DENSE:
        return None
    place = 0.5 + (data.sites.x[:, 0] - data.centre[0]) / data.span[0]
    edges = place.searchsorted(np.add.outer(_MIDDLES, [-_LENGTH / 2, _LENGTH / 2]))
    inside, known = np.zeros((2, len(place)), bool)
    known[subsample(len(place), _MOST_KNOWN * len(place) // len(data) or 1)] = True
    for first, last in edges.tolist():
        inside[first:last] = known[max(first - _BESIDE, 0) : last + _BESIDE] = True
    rest, inside = np.flatnonzero((known & ~inside)[data.sites.of_row]), inside[data.sites.of_row]
    inside[fit.outliers] = False
    if not len(hidden := np.flatnonzero(inside)):
        return None
    return _hiding(fit, hidden, rest, level, _LENGTH * float(data.span[0]))


def held_out_subjects(fit: Fit, level: float) -> BlockScores | None:
    """Holds out every fifth subject, for data that are too large to leave out each in turn."""
    subject = np.unique(np.asarray(fit.data.subjects), return_inverse=True)[1]
    inside = subject % 5 == 2
    hidden = np.setdiff1d(np.flatnonzero(inside), fit.outliers)
    return _hiding(fit, hidden, np.flatnonzero(~inside), level, 0.0) if len(hidden) else None


def _hiding(
    fit: Fit, hidden: Indices, rest: Indices, level: float, length: float
) -> BlockScores | None:
    without = Fit.of(fit.model, fit.data.take(rest)) if fit.model.others else fit.restricted(rest)
    scores = held_out(without, fit.data.take(thinned(hidden, _MOST_SCORED)), level)
    return BlockScores(scores, length) if scores else None
