"""Which inputs matter: their shares of the function's variance, and a verdict on each.

The shares are found for many sample curves of the mixture, on the leading model's scale of y, with
each input ranging independently over its observed values. Their means are reported, with intervals.
The components of a blend are then rescaled to their total, so that only real blends are compared.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations
from statistics import NormalDist
from typing import Literal

import numpy as np

from gpdesk.analysis.blends import Blend, blend_of, blends_in
from gpdesk.analysis.checks import skill
from gpdesk.analysis.checks.finding import LEAST_ROWS
from gpdesk.analysis.effects import sobol
from gpdesk.analysis.effects.detection import (
    COLLINEAR,
    CURVES,
    Detection,
    detect,
    probed,
    varied_rows,
)
from gpdesk.analysis.parts.structure import time_input
from gpdesk.arrays import Array
from gpdesk.gp.fit import Fit
from gpdesk.gp.prediction import central_quantiles
from gpdesk.text import in_words, named, points

Verdict = Literal["matters", "none", "unclear"]

_PAIRS = 10  # the number of pairs of strong inputs that are examined for an interaction
_INTERACTIONS = 5  # the most interactions that are reported
_NOTABLE = 0.01  # a smaller share of the variance is treated as none
_JOINT = 0.03  # a smaller gap between a share and its total may be an error of integration
_SURE = 0.1  # an input matters only if its interval stays above this fraction of its share
# An interaction counts if the mean curve has this fraction of the samples' interaction variance.
_IN_THE_MEAN = 0.5
# These are the limit on work, and the cost of one point of a prior draw. The unit is one kernel
# evaluation on one input.
_BUDGET, _WAVES_COST = 3e8, 1200
_FOR_CYCLES = 4  # A series gets this many budgets, or its cycles would drown the drivers' shares.
_DEAREST_SITES = 3000  # the cost of a prediction stops growing at this many sites
_SCALES = {  # the scale of y on which the variation is measured
    None: "",
    "log": " (counting changes as percentages)",
    "sqrt": " (counting changes more at low values)",
    "logit": " (counting changes more near 0 and 1)",
    "probit": " (counting changes more near 0% and 100%)",
}


@dataclass(frozen=True)
class Effect:
    name: str
    share: float  # of the function's variance, that the input accounts for alone
    total: float  # with its interactions, so that the totals may add up to more than 1
    low: float  # the interval of the total
    high: float
    verdict: Verdict
    sentence: str


@dataclass(frozen=True)
class Interaction:
    pair: tuple[int, int]  # counted from 0
    name: str
    share: float


@dataclass(frozen=True)
class Effects:
    inputs: tuple[Effect, ...]
    interactions: tuple[Interaction, ...]  # the main ones that are credibly there, largest first
    remark: str  # a caveat about the shares, or ""


def effects(
    fit: Fit, names: Sequence[str] = (), level: float = 0.95, blends: Sequence[Blend] | None = None
) -> Effects:
    """Each input's effect. The sentences use `names`, and the intervals have coverage `level`.

    By default the `blends` are those that the fit's rows show.
    """
    tail = central_quantiles(level)[0]
    data, names = fit.modelled, named(names, fit.data.dimensions)
    if len(data.sites) < 2:
        unknown = (Effect(name, 0.0, 0.0, 0.0, 1.0, "unclear", _unclear(name)) for name in names)
        remark = "Every point has the same inputs." if len(data) > 1 else _too_few(len(data))
        return Effects(tuple(unknown), (), remark)
    left_out = fit.left_out()
    blends = blends_in(fit.data.x, ~data.categorical) if blends is None else blends
    detection, varies = detect(fit, left_out, blends), np.ptp(data.sites.x, axis=0) > 0
    pairs = _likeliest_pairs(detection, blends)

    def mean_and_curves(x: Array) -> Array:
        curves = fit.independent_curves(probed(fit, blends, x), CURVES)
        return np.column_stack([curves.mean(axis=1), curves])

    found = sobol.shares(
        mean_and_curves, varied_rows(fit, blends).x, pairs, _probes(fit, len(pairs))
    )
    flat = not data.spread_about(data.y.mean())
    own, totals = (shares[:, 1:] * (not flat) for shares in (found.own, found.total))

    caveat = ""  # If there is one, the shares decide no verdict.
    if len(data) < LEAST_ROWS:
        caveat = _too_few(len(data))
    elif skill.no_gain(fit, left_out):
        caveat = "The fit predicts no better than a plain average, so the shares mean little."
    collinear = [names[j] for j in np.flatnonzero(varies & (detection.independence < COLLINEAR))]
    inputs, scale = [], _SCALES[fit.model.likelihood.link]
    for j, name in enumerate(names):
        total = float(totals[j].mean())
        share = total if blend_of(blends, j) else min(float(own[j].mean()), total)
        low, high = _interval(totals[j], found.total[j, 0] * (not flat), found.error(total), tail)
        verdict: Verdict = "unclear"
        constant = f"{name} never varies, so its effect is unknown."
        sentence = _unclear(name) if varies[j] else constant
        if detection.batch[j]:
            sentence = f"{name} tells batches apart, whose differences count as error."
        elif not detection.used[j]:
            sentence = f"The model leaves {name} out, so its effect is unknown."
        elif not caveat:
            shown = detection.shown[j]
            if detection.idle[j]:
                verdict, sentence = "none", skill.no_effect(name)
            elif shown and low > _SURE * total:
                verdict, sentence = "matters", _matters(name, share, total, scale)
            elif shown and collinear and name not in collinear:
                # Collinear inputs can have huge effects that cancel in the data and dwarf this one.
                verdict, sentence = "matters", f"{name} matters, but its share is uncertain."
            elif shown and high < _NOTABLE and not detection.contrasts[j]:
                verdict = "none"
                sentence = f"{name} accounts for under 1% of the variation{scale}, if any."
        if verdict == "unclear" and detection.contrasts[j] and not detection.batch[j]:
            share_is = "under 1%" if high < _NOTABLE else "uncertain"
            verdict, sentence = "matters", f"{name} matters, but its share is {share_is}."
        inputs.append(Effect(name, share, total, low, high, verdict, sentence))
    notes = [*(_blended(blend, names) for blend in blends), _collinear(collinear)]
    remark = "Every point has the same y." if flat else caveat or " ".join(notes).strip()
    return Effects(tuple(inputs), _interactions(found, pairs, inputs, detection, tail), remark)


def _probes(fit: Fit, pairs: int) -> int:
    """The largest number of integration points that the budget allows."""
    data = fit.modelled
    point = min(len(data.sites), _DEAREST_SITES) * (data.dimensions + 4) + _WAVES_COST
    curves = min(fit.size, CURVES) * max(len(c.model.kernel.terms) for c in fit.model.components)
    budget = _BUDGET * (1 if time_input(fit.model) is None else _FOR_CYCLES)
    allowed = budget / (point * curves * sobol.evaluations(data.dimensions, pairs))
    return max((n for n in sobol.PROBE_COUNTS if n <= allowed), default=sobol.PROBE_COUNTS[0])


def _interval(shares: Array, of_mean: float, error: float, tail: float) -> tuple[float, float]:
    """The curves' quantiles, widened by the error of integration, which they have in common.

    Every sample curve has interactions that the data neither show nor rule out. The truth may have
    none, so the interval is stretched to cover the mean curve's share with the same margins.
    """
    mean = float(shares.mean())
    low, high = np.quantile(shares, [tail, 1 - tail], method="weibull")  # covers a further curve
    below, above = np.hypot([mean - low, high - mean], NormalDist().inv_cdf(tail) * error).tolist()
    least, most = sorted([mean, float(of_mean)])
    return max(least - below, 0.0), min(most + above, 1.0)


def _likeliest_pairs(detection: Detection, blends: Sequence[Blend]) -> list[sobol.Pair]:
    """The pairs most likely to interact, ranked by the weaker input, whose effect is a bound.

    Two components of a blend always seem to, since each dilutes the other.
    """
    every = combinations(np.flatnonzero(detection.shown).tolist(), 2)
    pairs = (pair for pair in every if not blend_of(blends, *pair))
    return sorted(pairs, key=lambda pair: -detection.effect[list(pair)].min())[:_PAIRS]


def _interactions(
    found: sobol.Shares,
    pairs: list[sobol.Pair],
    inputs: list[Effect],
    detection: Detection,
    tail: float,
) -> tuple[Interaction, ...]:
    """The credible interactions. Samples have random ones, so the mean curve must show them too."""
    credible = []
    for (i, j), joint in zip(pairs, found.joint, strict=True):
        share, agreed = float(joint[1:].mean()), joint[0] * found.variance[0]
        if (
            inputs[i].verdict == inputs[j].verdict == "matters"
            and np.quantile(joint[1:], tail) > _NOTABLE
            and agreed > _IN_THE_MEAN * np.mean(joint[1:] * found.variance[1:])
            and (agreed * detection.independence > detection.least**2)[[i, j]].all()
        ):
            credible.append(Interaction((i, j), f"{inputs[i].name} with {inputs[j].name}", share))
    return tuple(sorted(credible, key=lambda one: -one.share)[:_INTERACTIONS])


def _matters(name: str, share: float, total: float, scale: str) -> str:
    alone, together = _percent(share), _percent(total)
    if total - share < _JOINT:
        return f"{name} accounts for {together} of the variation{scale}."
    joint = f"and {together} with other inputs{scale}"
    return f"{name} accounts for {alone} of the variation alone, {joint}."


def _unclear(name: str) -> str:
    return f"The data cannot tell whether {name} matters."


def _too_few(rows: int) -> str:
    if not rows:
        return "There are no points to show which inputs matter."
    return f"With only {points(rows)}, the shares rest on assumptions."


def _blended(blend: Blend, names: Sequence[str]) -> str:
    return (
        f"{in_words([names[j] for j in blend.inputs])} sum to {blend.total:g}, so the effect of "
        "each is that of adding more of it while the others make room. Their shares overlap."
    )


def _collinear(names: list[str]) -> str:
    if not names:
        return ""
    if len(names) == 1:
        return f"{names[0]} follows the other inputs so closely that its share cannot be separated."
    return f"{in_words(names)} vary together in the data, so their shares cannot be separated."


def _percent(share: float) -> str:
    return "under 1%" if share < 0.005 else f"{share:.0%}"
