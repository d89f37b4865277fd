"""Moves that add a step, a bend, a sharp place or a change of scatter to a series."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from gpdesk.gp.inference.propagation import posterior_of
from gpdesk.gp.kernels.kernel import Factor
from gpdesk.gp.model import Model
from gpdesk.gp.selection import proposals
from gpdesk.gp.selection.moves.parent import (
    WORTH_TRYING,
    Parent,
    factor_of,
    instead_of_wander,
    may_change,
    term_of,
)

_SHARP = 1.0  # the gain that a sharp place must promise: the residuals show only a part of it
_SHARP_SITES = 25  # among fewer, a sharp place cannot be told from an outlier or two


def add_step_or_sharp_place(parent: Parent) -> Iterator[Model]:
    """A step and a warp would each hide the need for the other, so both start from one parent."""
    yield from add_jump(parent)
    yield from add_sharp_place(parent)


def add_jump(parent: Parent) -> Iterator[Model]:
    """Add a step in the level or in the slope."""
    if not may_change(parent):
        return
    for in_slope in False, True:
        proposal = proposals.jump(parent.posterior, in_slope=in_slope)
        if proposal.gain > WORTH_TRYING - 2 * in_slope:
            line = [factor_of("linear", proposal.number)] * in_slope
            term = term_of(proposal.size, _gate(parent, "after", proposal.number), *line)
            yield parent.changed(term)
            yield from instead_of_wander(parent, term)


def add_sharp_place(parent: Parent) -> Iterator[Model]:
    """Multiply a wander by a warp, and lengthen it, since it need no longer follow that place."""
    if not parent.effects or not may_change(parent) or len(parent.data.sites) < _SHARP_SITES:
        return
    each = max(parent.effects, key=lambda each: each.term.amplitude.number)
    model = parent.model
    if "robust" in model.choices and model.likelihood.robust:  # the outliers may be a peak
        model = model.with_likelihood(robust=False)
        parent = replace(parent, posterior=posterior_of(model, parent.rows.problem(model)))
    base, *rest = each.term.factors
    length, span = base.number("length"), parent.span
    size = np.clip(each.term.amplitude.number, parent.data.spread, 3 * parent.data.spread)
    found = proposals.sharp_places(parent.posterior)
    starts = [
        (proposal.number, reach * width, 3 * width, longer)
        for proposal, width in found[:2]
        if proposal.gain > _SHARP
        for reach, longer in ((1, 8), (4, 2))
    ]
    if len(parent.model.kernel.factors) == 1 and length < span / 2:
        # The curve may have followed the sharp place already, at the price of a short length.
        at = proposals.sharpest_bend(parent.posterior, length)
        starts += [(at, reach * length, length / 2, 6) for reach in (0.3, 2.5)]
    for at, width, shortest, longer in starts:
        wander = factor_of("matern52", min(longer * length, span))
        term = term_of(size, wander, *rest, factor_of("warp", at, width, shortest))
        yield parent.changed(term, without=[each])


def remove_sharp_place(parent: Parent) -> Iterator[Model]:
    """Remove a warp, with or without a step in its place."""
    for each in parent.terms:
        for warp in each.of("warp"):
            factors = tuple(factor for factor in each.term.factors if factor is not warp)
            plain = replace(each.term, factors=factors)
            yield parent.changed(plain, without=[each])
            gate = factor_of("after", warp.number("position"), warp.numbers[-1] / 3)
            yield parent.changed(plain, term_of(parent.data.spread, gate), without=[each])


def add_regime(parent: Parent) -> Iterator[Model]:
    """Where the residuals change in size, add scatter on one side, or confine a term to it."""
    if (
        not may_change(parent)
        or parent.model.likelihood.heteroscedastic
        or (proposal := proposals.change_of_scatter(parent.posterior)).gain < 2 * WORTH_TRYING
    ):
        return
    gate = _gate(parent, "after" if proposal.size > 1 else "before", proposal.number)
    gap, noise = float(parent.data.gaps[1, 0]), parent.model.noise.number
    for size in noise, 3 * noise, parent.data.spread / 3:
        yield parent.changed(term_of(size, factor_of("white"), gate))
        for length in gap, 10 * gap:
            yield parent.changed(term_of(size, factor_of("matern12", length), gate))
    for each in (each for each in parent.terms if not each.of("gate")):
        gated = replace(each.term, factors=(*each.term.factors, gate))
        yield parent.changed(gated, without=[each])


def _gate(parent: Parent, side: str, at: float) -> Factor:
    return factor_of(side, at, max(float(parent.data.gaps[1, 0]) / 3, parent.span / 1000))
