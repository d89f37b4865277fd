"""Do the data go against "only rises" or "only falls"?

The curve is fitted without the rule, and its largest move the wrong way is tested.
"""

from dataclasses import replace

import numpy as np

from gpdesk.analysis.checks.finding import SIGNIFICANCE, Finding
from gpdesk.gp.fit import Fit
from gpdesk.gp.model import Model
from gpdesk.gp.sampling import thinned
from gpdesk.text import figure, quoted

_PLACES = 30  # in each group
_NOTABLE = 0.1  # of the curve's range; a smooth kernel overshoots a sharp bend by less


def direction_finding(fit: Fit, names: list[str], unit: str) -> Finding | None:
    if not fit.model.direction:
        return None
    data, rising = fit.data, fit.model.direction == "rising"
    free, j = replace(fit, model=_either_way(fit.model)), data.along
    sites = np.unique(data.x, axis=0)
    group = np.unique(sites * data.categorical, axis=0, return_inverse=True)[1].ravel()
    lines = [sites[thinned(np.flatnonzero(group == g), _PLACES)] for g in range(group.max() + 1)]
    heights = free.predict(np.vstack(lines)).median * (1 if rising else -1)
    curves, ends = np.split(heights, np.cumsum(list(map(len, lines)))[:-1]), []
    for x, curve in zip(lines, curves, strict=True):
        last = int((np.maximum.accumulate(curve) - curve).argmax())
        ends.append(x[[int(curve[: last + 1].argmax()), last]])
    before, after = np.swapaxes(ends, 0, 1)
    move = free.difference(before, after) if rising else free.difference(after, before)
    # The significance level is shared among all the places where the move could have ended.
    clear = (move.quantile(SIGNIFICANCE / len(heights)) > 0) & (
        move.median > _NOTABLE * np.ptp(heights)
    )
    if not clear.any():
        return None
    worst = int((move.median * clear).argmax())
    start, end = (figure(x[worst, j], 4, commas=False) for x in (before, after))
    where = "" if j in data.dates else f" between {names[j]} {start} and {end}"
    rule, went = ("rise", "fall") if rising else ("fall", "rise")
    size = quoted([move.median[worst]], unit, digits=2)
    sentence = f"The curve may only {rule}, but the data {went} by about {size}{where}."
    return Finding("wrong direction", sentence, "Let it rise and fall", _either_way)


def _either_way(model: Model) -> Model:
    return replace(model, direction=None)
