"""Fresh starts for a term that a small sketch had no use for.

Weak wander beside a strong cycle or trend is lost in the noise of a few rows, so its term fades
away there. No climb brings it back on more rows, because the likelihood is flat around it.
"""

from collections.abc import Iterator

import numpy as np

from gpdesk.gp.arrays import Array
from gpdesk.gp.data import Data
from gpdesk.gp.trial import Trial

_MOST_SITES = 25_000  # what these cannot show is far below the noise
_IDLE = 0.5  # a term that varies by less than this share of the noise
_RUNG = 5.0  # the ratio of one length to the next
_VISIBLE = 4.0  # a variance of this over the root of the rows, in units of the noise's, stands out


def revivals(best: Trial, whole: Data) -> Iterator[Array]:
    """`best`, but with one idle term given a faint amplitude and a length from a ladder."""
    space, model, rows = best.space, best.posterior.model, len(best.problem.data.sites)
    if whole.dimensions > 1 or len(model.kernel.terms) == 1 or rows > _MOST_SITES:
        return
    span, shortest, noise = whole.span[0], 3 * whole.gaps[1, 0], model.noise.number
    lengths = shortest * _RUNG ** np.arange(np.log(span / 3 / shortest) / np.log(_RUNG))
    for length, amplitude in _adjustable(best):
        numbers = np.array(model.numbers)
        if numbers[amplitude] * min(1, span / numbers[length]) < _IDLE * noise:
            numbers[amplitude] = noise * (_VISIBLE / rows**0.5) ** 0.5
            for rung in lengths:
                numbers[length] = rung
                yield np.clip(space.point(model.at(numbers)), space.low, space.high)


def _adjustable(best: Trial) -> Iterator[tuple[int, int]]:
    """The places among the model's values of each learned length and of its term's amplitude."""
    lengths = []
    for i, value in enumerate(best.space.model.values):
        if value.parameter.name == value.parameter.role == "length" and not value.held:
            lengths.append(i)
        elif value.parameter.role == "amplitude":  # the last value of its term
            yield from ((length, i) for length in lengths if not value.held)
            lengths = []
