"""Inputs that are the components of a mixture, and the ways to move without changing its total.

Such a set is called a blend here, since a `Fit` is a mixture of models.
"""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from gpdesk.analysis.planning.rules import Rule, mixtures
from gpdesk.arrays import Array, Mask
from gpdesk.text import named

_TRACE = 1e-12  # Less than this share of the total is a rounding error.


@dataclass(frozen=True)
class Blend:
    inputs: tuple[int, ...]
    total: float
    centre: tuple[float, ...]  # the mean share of each component; they sum to 1

    def balanced(self, x: Array, held: Collection[int] = ()) -> Array:
        """x with the components that are not `held` rescaled in proportion, to make up the total.

        This is Cox's direction. If they are all absent, they come in as they are at the centre.
        """
        own, x = list(self.inputs), x.copy()
        parts, free = x[..., own].clip(0), ~np.isin(own, list(held))
        free |= not free.any()
        taken = (parts * ~free).sum(axis=-1, keepdims=True)
        present = (parts * free).sum(axis=-1, keepdims=True) > _TRACE * self.total
        rest = np.where(present, parts, np.add(self.centre, _TRACE)) * free
        left = np.maximum(self.total - taken, 0)
        kept = parts * (self.total / np.maximum(taken, self.total))
        x[..., own] = np.where(free, left * rest / rest.sum(axis=-1, keepdims=True), kept)
        return x

    def within(self, x: Array, runs: Array) -> Array:
        """x (m, d) on the mixture, and with each component in the range that it has in the runs.

        What lies above the lowest amounts is rescaled, and a component stops at its highest.
        """
        own, x = list(self.inputs), x.copy()
        low, span = runs[:, own].min(axis=0), np.ptp(runs[:, own], axis=0)
        above = x[:, own] - low + _TRACE * self.total
        full = np.zeros(above.shape, bool)
        for _ in own:
            room, rest = self.total - low.sum() - full @ span, (above * ~full).sum(axis=1)
            scaled = above * (room / np.where(rest > 0, rest, 1))[:, None]
            full |= scaled > span
        x[:, own] = low + np.where(full, span, scaled)
        return self.balanced(x)  # A typed total may lie beyond the runs.


def blends_in(
    x: Array, numeric: Mask, typed: Sequence[Rule] = (), *, notice: bool = True
) -> tuple[Blend, ...]:
    """The typed mixtures, and those in the runs `x` that no typed rule replaces. None overlap."""
    noticed = mixtures(x, numeric, named((), len(numeric))) if notice else ()
    kept = (n for n in noticed if not any({*n.inputs} <= {*rule.inputs} for rule in typed))
    found: list[Blend] = []
    for rule in (rule for rule in (*typed, *kept) if rule.is_mixture):
        own = rule.inputs
        total, sums = rule.total / rule.weights[own[0]], x[:, own].sum(axis=0)
        if total > 0 and (x[:, own] >= 0).all() and not any(blend_of(found, j) for j in own):
            sums = sums if sums.any() else np.ones(len(own))
            found.append(Blend(tuple(own), total, tuple((sums / sums.sum()).tolist())))
    return tuple(found)


def blend_of(blends: Iterable[Blend], *inputs: int) -> Blend | None:
    """The blend that has all of these inputs."""
    return next((blend for blend in blends if {*inputs} <= {*blend.inputs}), None)


def balanced(blends: Iterable[Blend], x: Array, held: Collection[int] = ()) -> Array:
    for blend in blends:
        x = blend.balanced(x, held)
    return x


def within(blends: Iterable[Blend], x: Array, runs: Array) -> Array:
    for blend in blends:
        x = blend.within(x, runs)
    return x
