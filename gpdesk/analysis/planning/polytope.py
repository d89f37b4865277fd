"""The settings that obey linear rules, within bounds and on steps."""

from collections.abc import Sequence

import numpy as np

from gpdesk.analysis.planning.axes import InputAxis, NumberAxis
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
        self._axes = [axis for j in self._inputs if isinstance(axis := axes[j], NumberAxis)]
        self._low = np.array([axis.low for axis in self._axes])
        self._high = np.array([axis.nearest(np.array([axis.high]))[0] for axis in self._axes])
        self._steps = np.array([axis.step or 0 for axis in self._axes])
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
        x, own = x.copy(), self._projected(x[:, self._inputs])
        own = np.column_stack([axis.nearest(c) for axis, c in zip(self._axes, own.T, strict=True)])
        for _ in range(len(self._inputs) + 2):
            if len(rows := np.flatnonzero(np.abs(self._excess(own)).max(axis=1) > _TOLERANCE)):
                own[rows] = self._mended(own[rows])
        x[:, self._inputs] = own
        return x

    def _projected(self, own: Array) -> Array:
        """Onto each rule in turn, by the inputs that have not reached their bounds."""
        squares = (self._high - self._low) ** 2
        for _ in range(_SWEEPS):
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
        """After the best change of one input, by whole steps, to mend the worst rule."""
        excess, rows = self._excess(own), np.arange(len(own))
        worst = np.abs(excess).argmax(axis=1)
        weights = self._weights[worst]
        moves = -excess[rows, worst, None] / np.where(weights, weights, np.inf)
        steps = np.where(self._steps, self._steps, 1)
        whole = np.sign(moves) * np.maximum(np.rint(np.abs(moves) / steps), 1) * steps
        moves = (own + np.where(self._steps, whole, moves)).clip(self._low, self._high) - own
        after = np.abs(self._excess(own[:, None] + moves[..., None] * np.eye(own.shape[1])))
        # Of equally good changes, one that keeps an ingredient at its bound, such as 0, is better.
        at_bound = (own == self._low) | (own == self._high)
        ties = (at_bound + np.random.default_rng(0).random(own.shape)) * _TOLERANCE / 4
        j = np.where(moves, after.sum(axis=2) + ties, np.inf).argmin(axis=1)
        own[rows, j] = [float(f"{value:.12g}") for value in own[rows, j] + moves[rows, j]]
        return own

    def example(self, x: Array) -> Array:
        """The setting x (d,) changed to obey the rules. The error says which cannot be met."""
        x, count = x.copy(), len(self._rules)
        if (found := self._solved(range(count), on_steps=True)) is not None:
            x[self._inputs] = [float(f"{value:.12g}") for value in found]
            return x
        on_steps, culprits = self._solved(range(count), on_steps=False) is not None, [*range(count)]
        for i in range(count):
            others = [each for each in culprits if each != i]
            culprits = others if self._solved(others, on_steps=on_steps) is None else culprits
        texts = list(dict.fromkeys(f"“{self._rules[i].text}”" for i in culprits))
        what = "rules {} cannot be met together" if texts[1:] else "rule {} cannot be met"
        where = "on the steps" if on_steps else "within the bounds"
        raise InputError(f"The {what.format(in_words(texts))} {where}.")

    def _solved(self, rules: Sequence[int], *, on_steps: bool) -> Array | None:
        from scipy.optimize import Bounds, LinearConstraint, milp

        rules, ranges = list(rules), self._high - self._low
        units = np.where(self._steps, self._steps, ranges + 1e-100)
        # The solver's tolerance is absolute, so the rules are scaled up.
        weights, totals = 1e3 * self._weights[rules], 1e3 * self._totals[rules]
        most = totals - weights @ self._low
        found = milp(
            np.zeros(len(units)),
            integrality=(self._steps > 0).astype(int) * on_steps,
            bounds=Bounds(0, ranges / units + 1e-9),
            constraints=LinearConstraint(
                weights * units, np.where(self._exact[rules], most, -np.inf), most
            ),
            options={"node_limit": 10_000},
        )
        if found.x is None:
            return None
        return np.asarray(self._low + units * np.where(self._steps, np.rint(found.x), found.x))
