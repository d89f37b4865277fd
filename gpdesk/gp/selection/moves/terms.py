"""Moves on wanders, on the effects of several inputs, and on offsets."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import combinations, product

import numpy as np

from gpdesk.gp.data import Data
from gpdesk.gp.design import is_own_shape
from gpdesk.gp.inference.twins import shared_inputs
from gpdesk.gp.kernels.families import FAMILIES, LENGTH
from gpdesk.gp.kernels.kernel import Factor, Hyperparameter, Term
from gpdesk.gp.kernels.terms import TermSummary
from gpdesk.gp.model import Model
from gpdesk.gp.selection.moves.parent import (
    WORTH_TRYING,
    Parent,
    factor_of,
    term_of,
    with_noise,
)
from gpdesk.gp.selection.structure import overshoot
from gpdesk.gp.training.restarts import ripples

_WANDERS = "matern12", "matern32", "matern52", "rbf"  # from rough to smooth
_MOST_WANDERS = 3
_LEAST_BATCHES = 8  # with fewer sites, a batch's error looks like a bend in the curve
_INPUTS_TRIED = 8
_QUICK = 0.2  # of the range of x: a shorter length cannot carry a difference in trend


def remove_term(parent: Parent) -> Iterator[Model]:
    """Remove one term. Only a thorough search may leave no curve at all."""
    curves = [each for each in parent.terms if each.kind not in ("batch", "offset")]
    curves = [each for each in curves if each.kind == "field"] or curves
    for each in parent.terms:
        if [each] != curves or parent.model.thorough:
            yield parent.changed(without=[each])


def change_smoothness(parent: Parent) -> Iterator[Model]:
    for each in parent.terms + parent.required:
        if (curves := each.of("field") + each.of("wander")) and not each.of("cycle"):
            old, warps = curves[0], each.of("warp")
            i = _WANDERS.index(old.family.name)
            for name in _WANDERS[max(i - 1, 0) : i + 2]:
                new = replace(old, family=old.family.like(FAMILIES[name]))
                factors = tuple(new if f is old else f for f in each.term.factors)
                warp = FAMILIES["smoothwarp" if name == "rbf" else "warp"]
                factors = tuple(replace(f, family=warp) if f in warps else f for f in factors)
                yield parent.changed(replace(each.term, factors=factors), without=[each])


def add_wander(parent: Parent) -> Iterator[Model]:
    """Add a slow or a quick wander. The starts of one structure compete before any is trained."""
    data, noise = parent.data, parent.model.noise.number
    if sum(bool(r.of("wander") and not r.of("cycle")) for r in parent.terms) >= _MOST_WANDERS:
        return
    signal, gap = parent.posterior.problem.unexplained or data.spread, float(data.gaps[1, 0])
    lengths = np.geomspace(parent.span / 2, min(2 * gap, parent.span / 4), 4)
    starts = [*product(lengths, (signal, signal / 4, noise))]
    if not parent.model.thorough:
        starts = [(lengths[0], signal), (lengths[2], noise), (lengths[3], noise / 2)]
    for name in "matern12", "matern52":
        for length, size in starts:
            model = parent.changed(term_of(size, factor_of(name, length)))
            yield model if parent.terms else with_noise(model, noise / 3)


def add_batch_effect(parent: Parent) -> Iterator[Model]:
    """Add an error shared by replicates, or an offset for each group such as a drill hole.

    Such a group can be measured again, so its offset is part of the function. A batch's is not.
    """
    data, noise = parent.data, parent.model.noise.number
    replicated = 2 * data.repeats >= len(data.sites) >= _LEAST_BATCHES
    factors = [replace(factor_of("offset"), chosen_inputs=inputs) for inputs in shared_inputs(data)]
    factors += [factor_of("batch")] * (replicated and not data.categorical.all())
    for factor in (each for each in factors if each not in parent.model.kernel.factors):
        for size in noise, 3 * noise, data.spread / 4:
            model = parent.changed(term_of(size, factor))
            yield model
            yield _smoother(model, data, factor.chosen_inputs)


def add_slow_difference(parent: Parent) -> Iterator[Model]:
    """Let the groups also part slowly, where their own shapes are taken up by quick wiggles.

    Otherwise a difference in growth would be put down to the subjects, or to nothing.
    """
    data = parent.data
    own = [each for each in parent.required if is_own_shape(each.term, data)]
    if len(own) == 1:
        (each,), span = own, float(data.span[data.along])
        if (quick := each.of("wander")[0]).number("length") < _QUICK * span:
            factors = (f.guessing(span) if f is quick else f for f in each.term.factors)
            yield parent.changed(term_of(each.term.amplitude.number + data.spread / 10, *factors))


def fan_out(parent: Parent) -> Iterator[Model]:
    """Let the subjects or the groups start alike and drift apart, as growing animals do."""
    data = parent.data
    for each in parent.required:
        wanders = each.of("wander")
        if (
            wanders
            and not each.of("line")
            and len(inputs := wanders[0].inputs(data.dimensions)) == 1
        ):
            x, span = data.x[:, inputs[0]], data.span[inputs[0]]
            for origin in x.min() - span / 40, x.max() + span / 40:
                line = Factor.of(FAMILIES["linear"])
                held = line.hyperparameters[0].at(origin, "held")
                line = Factor(line.family, (held,), wanders[0].chosen_inputs)
                fan = term_of(1.5 * each.term.amplitude.number / span, *each.term.factors, line)
                yield parent.changed(fan, without=[each])


def add_offsets(parent: Parent) -> Iterator[Model]:
    """Give each category a level of its own, and all of them one curve."""
    data = parent.data
    categories, numbers = np.flatnonzero(data.categorical), np.flatnonzero(~data.categorical)
    if not len(categories) or any(each.of("offset") for each in parent.terms):
        return
    offsets, rest = [], parent.posterior.problem.residual
    for j in categories.tolist():
        label = data.x[:, j].astype(np.intp)
        means = (np.bincount(label, rest) / np.maximum(np.bincount(label), 1))[label]
        size, rest = max(means.std(), data.spread / 100), rest - means
        offsets.append(term_of(size, replace(factor_of("offset"), chosen_inputs=(j,))))
    size, noise = rest.std() or data.spread, parent.model.noise.number
    finest = max(len(data.sites), 9) ** (-1 / max(len(numbers), 1))
    for share in np.geomspace(1, finest / 3, 6):
        lengths = [
            Hyperparameter(LENGTH, share * data.span[j], "guess", j) for j in numbers.tolist()
        ]
        shared = Factor(FAMILIES["matern52"], tuple(lengths), tuple(numbers.tolist()))
        curve = [term_of(size, shared)] * bool(lengths)
        model = parent.changed(*curve, *offsets, without=parent.terms)
        yield from (with_noise(model, each) for each in (min(noise, size), size / 3))


def add_ripple(parent: Parent) -> Iterator[Model]:
    """Add a quick effect of one input, where the residuals show one."""
    inputs = [[j] for j in parent.data.free_numbers]
    for ripple in ripples(parent.posterior, inputs, WORTH_TRYING + np.log(len(inputs) + 1))[:2]:
        ((j, width),) = ripple.widths.items()
        for length in width, 3 * width:
            factor = replace(factor_of("matern32", length), chosen_inputs=(j,))
            yield parent.changed(term_of(np.sqrt(ripple.variance), factor))


def shorten_lengths(parent: Parent) -> Iterator[Model]:
    """Hold the lengths below their best values, so that a map does not overshoot at its edges."""
    model = parent.model
    curves = [each for each in parent.terms if each.kind in ("field", "wander")]
    if overshoot(parent.posterior, parent.rows.data.y) > 1 and len(curves) == 1:
        (each,) = curves
        old, size = each.of(each.kind)[0], each.term.amplitude.number
        for name, share in product(("matern32", "matern12"), (0.6, 0.4, 0.25)):
            lengths = tuple(
                h.at(share * h.number, "held") if h.parameter.positive else h
                for h in old.hyperparameters
            )
            new = replace(old, family=old.family.like(FAMILIES[name]), hyperparameters=lengths)
            shorter = parent.changed(term_of(size, new), without=[each])
            yield replace(shorter, mean="constant") if "mean" in model.automatic else shorter


def add_effect(parent: Parent) -> Iterator[Model]:
    """Add a term of all inputs together, if there is none."""
    inputs = range(parent.data.dimensions)
    if parent.data.coordinates:
        return
    if not parent.terms:
        for noise in parent.model.noise.number / np.array([2, 10]):
            yield with_noise(parent.changed(Term((factor_of("matern52"),))), noise)
    elif all(len(each.inputs) < len(inputs) for each in parent.effects):
        yield parent.changed(term_of(2 * parent.model.noise.number, factor_of("matern52")))


def separate_inputs(parent: Parent) -> Iterator[Model]:
    """Drop the inputs that matter least, or give each a term of its own."""
    for each in (each for each in parent.effects if len(each.inputs) > 1):
        lengths = each.of("wander")[0].hyperparameters_of(LENGTH)
        lengths.sort(key=lambda value: value.number / parent.data.span[value.input or 0])
        fewer = {len(lengths) - 1, (len(lengths) + 1) // 2} if parent.model.thorough else ()
        for count in sorted(fewer):
            yield parent.changed(_effect(parent.data, each, lengths[:count]), without=[each])
        if len(lengths) <= _INPUTS_TRIED:
            yield parent.changed(
                *(_effect(parent.data, each, [v]) for v in lengths), without=[each]
            )
        for alone in lengths[: _INPUTS_TRIED if parent.model.thorough else 0]:
            rest = _effect(parent.data, each, [value for value in lengths if value is not alone])
            yield parent.changed(_effect(parent.data, each, [alone]), rest, without=[each])


def join_inputs(parent: Parent) -> Iterator[Model]:
    """Let two of the largest terms interact."""
    largest = sorted(parent.effects, key=lambda each: -each.term.amplitude.number)[:4]
    for pair in combinations(largest, 2):
        lengths = {v.input: v for each in pair for v in each.of("wander")[0].hyperparameters}
        yield parent.changed(_effect(parent.data, pair[0], lengths.values()), without=pair)


def _smoother(model: Model, data: Data, inputs: tuple[int, ...] | None) -> Model:
    """With no length along these inputs shorter than is typical."""
    shortest = {j: data.span[j] / 3 for j in inputs or range(data.dimensions)}
    return model.with_hyperparameters(
        h.at(max(h.number, shortest.get(h.input or 0, 0))) if h.parameter == LENGTH else h
        for h in model.hyperparameters
    )


def _effect(data: Data, like: TermSummary, lengths: Iterable[Hyperparameter]) -> Term:
    """The same family and amplitude, on the inputs of these lengths."""
    values = tuple(sorted(lengths, key=lambda value: value.input or 0))
    inputs = tuple(value.input or 0 for value in values)
    chosen = inputs if len(inputs) < like.dimensions else None
    if len(inputs) == 1 and data.categorical[inputs[0]]:
        return replace(like.term, factors=(Factor(FAMILIES["offset"], (), chosen),))
    return replace(like.term, factors=(Factor(like.of("wander")[0].family, values, chosen),))
