"""The settings that obey linear rules, within bounds, on steps and among listed values."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from gpdesk.analysis.planning.axes import Choices, InputAxis
from gpdesk.analysis.planning.rules import Rule
from gpdesk.arrays import Array, Mask
from gpdesk.errors import InputError
from gpdesk.text import in_words

_TOLERANCE = 1e-9  # of the range that a rule's sum has within the bounds
_SWEEPS = 60


class Polytope:
    def __init__(self, axes: Sequence[InputAxis], rules: Sequence[Rule]) -> None:
        self._rules = rules
        self._inputs = sorted({j for rule in rules for j in rule.inputs})
        self._axes = [axes[j] for j in self._inputs]
        self._low = np.array([axis.low for axis in self._axes], float)
        self._high = np.array([axis.nearest(np.array([axis.high]))[0] for axis in self._axes])
        self._listed = np.array([isinstance(axis, Choices) for axis in self._axes])
        weights = np.array([rule.weights for rule in rules])[:, self._inputs]
        sizes = np.abs(weights) @ (self._high - self._low + 1e-6 * np.abs(self._high) + 1e-100)
        self._weights = weights / sizes[:, None]
        self._totals = np.array([rule.total for rule in rules]) / sizes
        self._exact = np.array([rule.exact for rule in rules])

    def obeyed(self, x: Array, slack: float = _TOLERANCE) -> Mask:
        return np.asarray((np.abs(self._excess(x[:, self._inputs])) <= slack).all(axis=1))

    def obeyed_as_written(self, x: Array, slack: float) -> Mask:
        """Only totals have slack, since thirds are written as 33.3. Limits have none."""
        room = np.where(self._exact, slack, _TOLERANCE)
        return np.asarray((np.abs(self._excess(x[:, self._inputs])) <= room).all(axis=1))

    def _excess(self, own: Array) -> Array:
        """By how much each rule's sum is too large: (m, rules)."""
        excess: Array = own @ self._weights.T - self._totals
        return np.where(self._exact, excess, np.maximum(excess, 0))

    def nearest(self, x: Array) -> Array:
        """Settings near x that obey the rules. A few may not, where steps leave little room."""
        x, own = x.copy(), x[:, self._inputs]
        # A listed value is kept if the other inputs can make up for it, so that each gets a turn.
        ranged, every = ~self._listed, np.ones_like(self._listed)
        for movable in (ranged, every, ranged) if self._listed.any() else (every,):
            own = self._rounded(self._projected(own, movable))
        for _ in range(len(self._inputs) + 2):
            if len(rows := np.flatnonzero(np.abs(self._excess(own)).max(axis=1) > _TOLERANCE)):
                own[rows] = self._mended(own[rows])
        x[:, self._inputs] = own
        return x

    def _rounded(self, own: Array) -> Array:
        return np.column_stack([a.nearest(c) for a, c in zip(self._axes, own.T, strict=True)])

    def _projected(self, own: Array, movable: Mask) -> Array:
        """Projects onto each rule in turn, by the movable inputs that are not at their bounds."""
        squares = movable * (self._high - self._low) ** 2
        for _ in range(_SWEEPS if movable.any() else 0):
            if np.abs(self._excess(own)).max(initial=0) < 1e-5:
                break
            for i, weights in enumerate(self._weights):
                excess = self._excess(own)[:, i, None]
                free = np.where(excess * weights > 0, own > self._low, own < self._high)
                direction = free * weights * squares
                own = own - excess * direction / (direction @ weights + 1e-300)[:, None]
                own = own.clip(self._low, self._high)
        return own

    def _mended(self, own: Array) -> Array:
        """Each setting after the change of one input that best mends its worst rule."""
        excess, rows = self._excess(own), np.arange(len(own))
        worst = np.abs(excess).argmax(axis=1)
        weights = self._weights[worst]
        wanted = -excess[rows, worst, None] / np.where(weights, weights, np.inf)
        each = zip(self._axes, own.T, wanted.T, strict=True)
        moved = np.column_stack([axis.moved(x, change) for axis, x, change in each])
        moves = (moved - own) * (wanted != 0)
        after = np.abs(self._excess(own[:, None] + moves[..., None] * np.eye(own.shape[1])))
        # Of equally good changes, one that keeps an ingredient at its bound, such as 0, is better.
        at_bound = (own == self._low) | (own == self._high)
        ties = (at_bound + np.random.default_rng(0).random(own.shape)) * _TOLERANCE / 4
        j = np.where(moves, after.sum(axis=2) + ties, np.inf).argmin(axis=1)
        own[rows, j] = moved[rows, j]
        return own

    def example(self, x: Array) -> Array:
        """The setting x (d,) changed to obey the rules. The error says which cannot be met."""
        x, count = x.copy(), len(self._rules)
        if (found := self._solved(range(count), on_steps=True)) is not None:
            tidy = [float(f"{value:.12g}") for value in found]
            x[self._inputs] = np.where(self._listed, self._rounded(found[None])[0], tidy)
            return x
        on_steps, culprits = self._solved(range(count), on_steps=False) is not None, [*range(count)]
        for i in range(count):
            others = [each for each in culprits if each != i]
            culprits = others if self._solved(others, on_steps=on_steps) is None else culprits
        texts = list(dict.fromkeys(f"“{self._rules[i].text}”" for i in culprits))
        what = "rules {} cannot be met together" if texts[1:] else "rule {} cannot be met"
        achievable = "by the listed values" if self._listed.any() else "on the steps"
        where = achievable if on_steps else "within the bounds"
        raise InputError(f"The {what.format(in_words(texts))} {where}.")

    def _solved(self, rules: Sequence[int], *, on_steps: bool) -> Array | None:
        """A setting that obeys these rules, by mixed-integer programming, or None."""
        from scipy.linalg import block_diag
        from scipy.optimize import Bounds, LinearConstraint, milp

        rules, each = list(rules), list(map(_Unknowns.of, self._axes))
        units = block_diag(*(own.units for own in each))  # (inputs, unknowns)
        sums = block_diag(*(np.ones(len(own.units)) for own in each))
        whole = np.array([own.whole for own in each]) @ sums > 0
        # The solver's tolerance is absolute, so the rules are scaled up.
        weights, totals = 1e3 * self._weights[rules], 1e3 * self._totals[rules]
        most = totals - weights @ self._low
        found = milp(
            np.zeros(len(whole)),
            integrality=whole.astype(int) * on_steps,
            bounds=Bounds(0, np.inf),
            constraints=[
                LinearConstraint(
                    weights @ units, np.where(self._exact[rules], most, -np.inf), most
                ),
                LinearConstraint(sums, 0, [own.most + 1e-9 for own in each]),
            ],
            options={"node_limit": 10_000},
        )
        if found.x is None:
            return None
        return np.asarray(self._low + units @ np.where(whole, np.rint(found.x), found.x))


@dataclass(frozen=True, eq=False)
class _Unknowns:
    """An input as low + units @ u, for unknowns u >= 0 whose sum is `most` or less."""

    units: Array
    most: float
    whole: bool  # whether the unknowns are integers

    @classmethod
    def of(cls, axis: InputAxis) -> "_Unknowns":
        if isinstance(axis, Choices):
            return cls(axis.every() - axis.low, 1, whole=True)
        if axis.step:
            return cls(np.array([axis.step]), axis.size - 1, whole=True)
        return cls(np.array([axis.high - axis.low]), 1, whole=False)
