"""Linear rules among the factors, such as a mixture's total, and settings that obey them."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from gpdesk.arrays import Array, Indices, Mask
from gpdesk.errors import InputError
from gpdesk.gp.sampling import thinned
from gpdesk.table.expression import Expression

_RELATION = re.compile(r"(<=|>=|==|=<|=>|[<>=≤≥])(?![^\[]*\])")
_EXAMPLE = "a + b + c = 100"
MOST_RULES = 100
_LEAST_SETTINGS = 5  # Fewer could sum to a constant by chance.
_ROUNDED = 0.011  # Sums within this share of each other are equal: 33 + 33 + 33 is a mixture.
_STEADY = 0.1  # Sums within this share of each other are kept within their range.


@dataclass(frozen=True)
class Rule:
    """weights @ x = total, or at most that."""

    text: str
    weights: tuple[float, ...]
    total: float
    exact: bool

    @property
    def inputs(self) -> list[int]:
        return np.flatnonzero(self.weights).tolist()

    @property
    def is_mixture(self) -> bool:
        return self.exact and len(self.inputs) > 1 and len({*self.weights} - {0}) == 1


def parse_all(texts: Iterable[str], names: Mapping[str, int], numeric: Mask) -> list[Rule]:
    """`names` gives the input that each name stands for."""
    texts = [texts] if isinstance(texts, str) else texts
    return [rule for text in texts for rule in _parse(text, names, numeric)]


def respelled(text: str, names: Mapping[str, int], spell: Callable[[int], str]) -> str:
    """The rule with each variable written by `spell`. A side that cannot be read stays as it is."""
    parts = _RELATION.split(text)
    for i in range(0, len(parts), 2):
        try:
            side = Expression.parse(parts[i], names, _EXAMPLE)
        except InputError:
            continue
        parts[i] = side.spelled(spell)
    return "".join(parts)


def _parse(text: str, names: Mapping[str, int], numeric: Mask) -> list[Rule]:
    """One rule for each comparison, so 10 <= a + b <= 20 makes two. < counts as <=."""
    parts = _RELATION.split(text := " ".join(str(text).split()))
    if len(parts) < 3 or not all(map(str.strip, parts)):
        raise InputError(f"“{text[:80]}” is no rule. It should look like {_EXAMPLE}.")
    sides = [_linear(side, text, names, numeric) for side in parts[::2]]
    rules = []
    for (left, right), relation in zip(pairwise(sides), parts[1::2], strict=True):
        *weights, constant = (right - left if {">", "≥"} & {*relation} else left - right).tolist()
        if not any(weights):
            raise InputError(f"The rule “{text}” does not depend on any factor.")
        rules.append(Rule(text, tuple(weights), -constant, not relation.strip("=")))
    return rules


def _linear(side: str, rule: str, names: Mapping[str, int], numeric: Mask) -> Array:
    """The weight of each input, and then the constant."""
    formula, d = Expression.parse(side, names, _EXAMPLE), len(numeric)
    if not numeric[list(formula.variables)].all():
        raise InputError(f"The rule “{rule}” names a category. Rules are for numbers.")
    probes = np.random.default_rng(0).normal(0, 1, (8, d)) * 10.0 ** np.arange(-2, 6)[:, None]
    x = np.vstack([np.eye(d), np.zeros(d), probes])
    values = formula(lambda j: x[:, j], len(x))
    weights, constant = values[:d] - values[d], values[d]
    room = 1e-9 * (np.abs(x) @ (np.abs(weights) + abs(constant) * 1e-6) + abs(constant))
    if not (np.abs(x @ weights + constant - values) <= room).all():
        raise InputError(f"The rule “{rule}” must be a sum of factors, each times a number.")
    return np.array([float(f"{number:.12g}") for number in (*weights, constant)])


def mixtures(x: Array, numeric: Mask, names: Sequence[str]) -> Iterator[Rule]:
    """Rules for the sets of inputs that are never negative, and have about one sum in every run.

    A sum that is constant apart from rounding gives one rule. One that varies a little, as in an
    analysis that misses traces, gives two with the same text, which hold it within its range.
    """
    x = np.unique(thinned(x, 2000), axis=0)
    if len(x) < _LEAST_SETTINGS:
        return
    candidates, taken = list(_summands(x, numeric)), set[int]()
    for test in _constant_sum, _steady_sum:
        for own in candidates:
            if len(own) > 1 and taken.isdisjoint(own):
                weights = np.isin(range(x.shape[1]), own).astype(float)
                for rule in test(x[:, own], weights, " + ".join(names[j] for j in own)):
                    taken.update(own)
                    yield rule


def _summands(x: Array, numeric: Mask) -> Iterator[Indices]:
    """Sets of inputs whose sum may be constant: those along each principal axis, and then all."""
    columns = np.flatnonzero(numeric & (x.min(axis=0) >= 0) & (np.ptp(x, axis=0) > 0))
    centred = x[:, columns] - x[:, columns].mean(axis=0)
    sizes, axes = np.linalg.eigh(centred.T @ centred)
    flat = axes[:, sizes < 1e-9 * sizes.max(initial=0)]
    directions = [*(flat @ flat.T), *axes.T, np.ones(len(columns))]
    return (columns[np.abs(d) > np.abs(d).max(initial=0) / 2] for d in directions)


def _constant_sum(parts: Array, weights: Array, text: str) -> Iterator[Rule]:
    sums = parts.sum(axis=1)
    total = float(f"{np.median(sums):.12g}")
    if np.abs(sums - total).max() <= _ROUNDED * total and sums.std() < parts.std(axis=0).min() / 10:
        rounded = float(f"{total:.2g}") if np.ptp(sums) > 1e-9 * total else total
        total = rounded if abs(rounded - total) <= np.ptp(sums) else total
        yield Rule(f"{text} = {total:.12g}", tuple(weights), total, exact=True)


def _steady_sum(parts: Array, weights: Array, text: str) -> Iterator[Rule]:
    sums = parts.sum(axis=1)
    low, high = (float(f"{end:.12g}") for end in (sums.min(), sums.max()))
    steady = high - low <= _STEADY * high and sums.std() < parts.std(axis=0).min() / 3
    if steady and len(sums) >= _LEAST_SETTINGS + parts.shape[1]:
        text = f"{low:g} <= {text} <= {high:g}"
        yield Rule(text, tuple(-weights), -low, exact=False)
        yield Rule(text, tuple(weights), high, exact=False)
