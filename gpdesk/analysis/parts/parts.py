"""The leading model taken apart: each additive term of its curve, with a band and a sentence.

A batch effect is an error of measurement, so it is no part of the curve and stays in the residuals.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from gpdesk.analysis.checks.scores import of_rows
from gpdesk.analysis.description.quantity import Quantity
from gpdesk.analysis.effects.local import local_effects
from gpdesk.analysis.parts.sentences import Description, amount, level_of
from gpdesk.analysis.parts.series import PieceDescription
from gpdesk.analysis.parts.structure import Sweep, group_terms, pieces, term_groups, time_input
from gpdesk.arrays import Array
from gpdesk.gp.arguments import as_inputs
from gpdesk.gp.fit import Fit
from gpdesk.gp.kernels.kernel import finest_detail
from gpdesk.gp.kernels.terms import TermSummary
from gpdesk.gp.prediction import Prediction
from gpdesk.gp.sampling import subsample
from gpdesk.text import figure, in_percent, named

_PROBES = 300  # rows at which a part's size is measured
_CANCELLED = 0.3  # A term cancels a trend if its own slope undoes this share of it.
_PICTURES = {
    "log": "The parts multiply, so the pictures show logarithms: a step of 0.1 is about 10%.",
    "sqrt": "The pictures show square roots. The sizes in the text hold at a typical value.",
    "logit": "The pictures show log odds: 0 stands for one half, and 2 for about 0.88.",
    "probit": "The pictures show probits: 0 stands for a chance of 50%, 1 for 84% and 2 for 98%.",
}


@dataclass(frozen=True, eq=False)
class Part:
    """The first part holds the level of the data. The others average about zero over the rows."""

    title: str
    prediction: Prediction  # on the modelled scale; the centres add up to the leading model's
    exact: bool  # if not, the band comes from a subsample, and tends to be too wide
    description: Description | PieceDescription
    # In a time series, the drivers' part has the local effect of each, which is easier to read.
    effects: dict[int, Sweep] = field(default_factory=dict)
    along: int | None = None  # the input to draw it along, if any other would show just one group

    def sentence(
        self,
        write_length: Callable[[float], str] = figure,
        write_position: Callable[[float], str] = lambda x: figure(x, 6, commas=False),
        unit: str = "",
        names: Sequence[str] = (),
    ) -> str:
        """`unit` is that of y, and `names` are those of the inputs."""
        return self.description.sentence(write_length, write_position, unit, names)


def parts(
    fit: Fit, x: Array, names: Sequence[str] = (), inputs: Sequence[Quantity] = ()
) -> tuple[Part, ...]:
    """The parts at x (m, d): the trend, if there is one, and then each other term of the kernel.

    `names` are the names of the inputs, which the titles use. A time series' terms are grouped
    into a few parts, whose words also use the units and labels of any `inputs`.
    """
    data = fit.modelled
    x = fit.model.placed(as_inputs(x, data.dimensions))
    if (time := time_input(fit.model)) is not None:
        every = enumerate(named(names, data.dimensions))
        inputs = inputs or [Quantity(name, date=j in fit.data.dates) for j, name in every]
        return tuple(_of_series(fit, time, x, inputs))
    terms = fit.model.kernel.terms
    summaries = [TermSummary(term, data.dimensions, bool(data.levels)) for term in terms]
    groups = _groups(fit, summaries)
    probes = data.sites.x
    if len(probes) > _PROBES:
        probes = probes[np.union1d(subsample(len(probes), _PROBES - 2), [0, len(probes) - 1])]
    everywhere, m = np.vstack([x, probes]), len(x)
    found, components = [], fit.components(groups, everywhere, len(probes))
    if bent := _cancelling(fit, summaries, groups, [whole.mean[m:] for whole in components]):
        groups = [groups[0] + bent, *(group for group in groups[1:] if group != bent)]
        components = fit.components(groups, everywhere, len(probes))
    for i, (group, whole) in enumerate(zip(groups, components, strict=True)):
        own = [summaries[t] for t in group if summaries[t].kind != "level"]
        straight = i == 0 and fit.model.mean == "linear" and not all(data.categorical)
        summary = own[0] if own and not straight else None
        curve, level = whole.mean[m:], level_of(fit)
        description = Description(
            fit.model, summary, straight, probes, curve, level, bent=straight and bool(bent)
        )
        along = fit.data.group_input if i and group == group_terms(fit) else None
        description = replace(description, of_groups=along)
        prediction = whole.part(slice(m))
        title = description.title(names)
        found.append(Part(title, prediction, fit.has_exact_components, description, along=along))
    return tuple(found)


def _of_series(fit: Fit, time: int, x: Array, inputs: Sequence[Quantity]) -> Iterator[Part]:
    every, exact = local_effects(fit, time), fit.has_exact_components
    for piece in pieces(fit, time, term_groups(fit, time), x):
        effects = {j: every.pop(j) for j in piece.group.inputs if j in every}
        words = PieceDescription(fit.model, piece, inputs, level_of(fit), effects)
        yield Part(words.title, piece.prediction, exact, words, effects)


def remarks(fit: Fit, unit: str = "") -> Iterator[str]:
    """What a reader must know besides the parts' own sentences."""
    model = fit.model
    if fit.data.subjects is not None:
        yield "The parts are the average subject's. How each subject differs is in the residuals."
    for term in (term for term in model.kernel.terms if not term.of_subjects):
        if TermSummary(term, fit.data.dimensions).of("batch") and len(fit.data):
            size = amount(term.amplitude.number, unit, model, level_of(fit))
            yield f"Each batch is off by about {size}, which is error and not part of the curve."
    if model.likelihood.link:
        yield _PICTURES[model.likelihood.link]
    if model.likelihood.is_limited:
        yield "The parts add up to the curve as it would run without its limits."
    if model.likelihood.counted:
        yield "What is left over is in usual misses, each drawn from the range that its row allows."
    if model.others:
        count, weight = len(model.components), in_percent(model.components[0].weight)
        yield f"The fit blends {count} models. These parts are from one with a weight of {weight}."
    if not fit.has_exact_components:
        yield "The bands come from a sample of the rows, so they may be too wide."


def residuals(fit: Fit) -> Array:
    """Each row's y minus the leading model's curve, on the modelled scale.

    A limit is replaced by a likely value beyond it, and a count has its quantile residual.
    """
    data, leader = fit.modelled, fit.singles[0]
    if len(data) and not data.is_gaussian:
        own = of_rows(leader.at_sites.part(data.sites.of_row), fit.data)
        return own.standardised(fit.data.y) * (1 if own.outcome else own.spread_observed)
    return data.y - leader.at_sites.centre[data.sites.of_row] if len(data) else np.zeros(0)


def _cancelling(
    fit: Fit, summaries: list[TermSummary], groups: list[list[int]], curves: list[Array]
) -> list[int]:
    """The group of a "wander" term that undoes much of a linear mean along one input, if any.

    Apart, each would be far larger than anything in the data, so they are shown as one trend.
    """
    if fit.model.mean == "linear" and fit.data.is_series and len(fit.data):
        line = curves[0] - curves[0].mean()
        for group, curve in zip(groups[1:], curves[1:], strict=True):
            plain = all(f.family.kind == "wander" for f in summaries[group[0]].term.factors)
            if plain and curve @ line < -_CANCELLED * (line @ line):
                return group
    return []


def _groups(fit: Fit, summaries: list[TermSummary]) -> list[list[int]]:
    """The data cannot tell constants and lines from the mean, so those make one part with it.

    If that part would be only a level, the slowest "wander" term joins it. Returns term indices.
    """
    of_curve = ((t, each.term) for t, each in enumerate(summaries) if not each.of("batch"))
    kinds = {t: [factor.family.kind for factor in term.factors] for t, term in of_curve}
    first = [t for t, own in kinds.items() if [k for k in own if k != "level"] in ([], ["line"])]
    wanders = [t for t, own in kinds.items() if set(own) - {"warp"} in ({"wander"}, {"field"})]
    bare = fit.model.mean != "linear" and not any("line" in kinds[t] for t in first)
    own = group_terms(fit)
    if bare and wanders and (summaries[0].dimensions == 1 or len(kinds) == 1 or own):
        first.append(max(wanders, key=lambda t: finest_detail(*summaries[t].term.factors)))
    others = [[t] for t in kinds if t not in first + own] + [own] * bool(own)
    return [first, *others] if first or not others or fit.model.mean != "zero" else others
