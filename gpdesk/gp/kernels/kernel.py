"""A kernel: a sum of terms, each a product of factors. All of these are immutable."""

from collections import Counter
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property, reduce
from itertools import islice, product
from operator import add, mul
from typing import Literal

import numpy as np

from gpdesk.arrays import Array, Levels
from gpdesk.cancel import checkpoint
from gpdesk.errors import InputError
from gpdesk.gp.coordinates import Coordinates
from gpdesk.gp.kernels.family import Family, Inputs, Numbers
from gpdesk.gp.kernels.field import Field
from gpdesk.gp.kernels.pairs import Pairs
from gpdesk.gp.kernels.parameters import AMPLITUDE, Parameter, Role
from gpdesk.gp.kernels.plain import Subject, White

Status = Literal["free", "guess", "held"]
PANEL = 15_000  # covariances computed at a time, so that their temporaries stay in the cache
_TILE, _TILE_WIDTH = 40_000, 400  # the same for a whole matrix; squarish tiles scale fewer points


@dataclass(frozen=True)
class Hyperparameter:
    """One number of a model.

    Training learns a "free" one from its own starts, also starts from a "guess", and leaves a
    "held" one unchanged.
    """

    parameter: Parameter
    number: float = 1.0
    status: Status = "free"
    input: int | None = None  # which input it belongs to, once the kernel is bound to data

    @property
    def held(self) -> bool:
        return self.status == "held"

    def at(self, number: float, status: Status | None = None) -> "Hyperparameter":
        return Hyperparameter(self.parameter, float(number), status or self.status, self.input)


@dataclass(frozen=True)
class Factor:
    """One family in a product, with its hyperparameters and the inputs that it acts on."""

    family: Family
    hyperparameters: tuple[Hyperparameter, ...]  # in the order of the family's parameters
    chosen_inputs: Inputs | None = None  # counted from 0; None is all of them

    @classmethod
    def of(cls, family: Family) -> "Factor":
        return cls(family, tuple(Hyperparameter(parameter) for parameter in family.parameters))

    def guessing(self, *numbers: float) -> "Factor":
        pairs = zip(self.hyperparameters, numbers, strict=True)
        return replace(self, hyperparameters=tuple(h.at(n, "guess") for h, n in pairs))

    def inputs(self, dimensions: int) -> Inputs:
        return self.chosen_inputs or tuple(range(dimensions))

    @property
    def coordinates(self) -> Coordinates:
        """The pair of inputs that a field acts on."""
        east, north = self.inputs(2)
        return Coordinates(east, north, isinstance(self.family, Field) and self.family.globe)

    @property
    def numbers(self) -> list[float]:
        return [value.number for value in self.hyperparameters]

    def hyperparameters_of(self, parameter: Parameter) -> list[Hyperparameter]:
        return [value for value in self.hyperparameters if value.parameter == parameter]

    def number(self, role: Role) -> float:
        """The first hyperparameter with this role, which is that of the factor's first input."""
        return next(h.number for h in self.hyperparameters if h.parameter.role == role)

    def shape_along(self, j: int | None) -> float:
        """The unitless length within one cycle along an input, or 1 if the factor has none."""
        own = (h for h in self.hyperparameters if h.input == j and h.parameter.role == "shape")
        return next((h.number for h in own), 1.0)

    @property
    def details(self) -> Iterator[tuple[int | None, float]]:
        """For each length and period: its input, and the distance in which the curve can change."""
        for h in self.hyperparameters:
            if h.parameter.role == "length":
                own = (h.input,) if h.parameter.per_input else self.inputs(2)
                yield from ((j, h.number / self.family.unit) for j in own)
            elif h.parameter.role == "period":
                yield h.input, h.number * min(1, self.shape_along(h.input)) / (2 * np.pi)

    def bound(self, dimensions: int, levels: Levels) -> "Factor":
        inputs = self.inputs(dimensions)
        if max(inputs) >= dimensions:
            raise InputError(
                f"{self.family.name} asks for input {max(inputs) + 1}, "
                f"but the data have only {dimensions}."
            )
        numeric = [j + 1 for j in inputs if not (levels and levels[j])]
        if len(numeric) < len(inputs) and self.family.needs_numbers:
            name = self.family.name
            remedy = f"Limit it to the others, as in {name}(inputs={numeric})."
            raise InputError(
                f"{name} has no meaning for a category. {remedy * bool(numeric)}".strip()
            )
        bound: list[Hyperparameter] = []
        for parameter in self.family.parameters:
            values = self.hyperparameters_of(parameter)
            if parameter.per_input:
                if len(values) not in (1, len(inputs)):
                    raise InputError(
                        f"{self.family.name} has {len(values)} values of {parameter.name}, "
                        f"but needs one, or one for each input ({len(inputs)})."
                    )
                values *= len(inputs) // len(values)
                values = [replace(v, input=j) for v, j in zip(values, inputs, strict=True)]
            bound += values
        return replace(self, hyperparameters=tuple(bound))


@dataclass(frozen=True)
class Term:
    """A product of factors, with one amplitude."""

    factors: tuple[Factor, ...]
    amplitude: Hyperparameter = Hyperparameter(AMPLITUDE)

    @property
    def hyperparameters(self) -> tuple[Hyperparameter, ...]:
        return (*(h for factor in self.factors for h in factor.hyperparameters), self.amplitude)

    @cached_property
    def held_shape(self) -> Hashable:
        """A key for its correlations if only the amplitude can be learned, and otherwise None."""
        shape = tuple((f.family, f.chosen_inputs, *f.numbers) for f in self.factors)
        return shape if all(h.held for h in self.hyperparameters[:-1]) else None

    @property
    def is_jagged(self) -> bool:
        return any(factor.family.smoothness < 1 for factor in self.factors)

    @property
    def of_subjects(self) -> bool:
        """Whether it is how each subject departs from the curve."""
        return any(isinstance(factor.family, Subject) for factor in self.factors)

    @property
    def has_weekend(self) -> bool:
        return any(factor.family.name == "weekend" for factor in self.factors)

    def separates(self, j: int) -> bool:
        """Whether rows that differ in input j have no covariance."""
        apart = (f for f in self.factors if isinstance(f.family, White))
        return any(j in (f.chosen_inputs or (j,)) for f in apart if f.family.name != Subject.name)

    @property
    def is_step(self) -> bool:
        """Whether it only moves the level, at a held place and over a held width."""
        return all(f.family.kind == "gate" for f in self.factors) and bool(self.held_shape)

    def inputs(self, dimensions: int) -> set[int]:
        """The inputs along which it varies."""
        varying = (f for f in self.factors if f.family.name not in ("constant", Subject.name))
        return {j for f in varying for j in f.inputs(dimensions)}


@dataclass(frozen=True)
class Kernel:
    terms: tuple[Term, ...]
    levels: Levels = field(default=(), compare=False)  # each input's number of categories, if bound

    def bound(self, dimensions: int, levels: Levels = ()) -> "Kernel":
        """A copy with its per-input parameters repeated for each input, as evaluation needs."""
        terms = (
            Term(tuple(f.bound(dimensions, levels) for f in t.factors), t.amplitude)
            for t in self.terms
        )
        return Kernel(tuple(terms), levels)

    @cached_property
    def hyperparameters(self) -> tuple[Hyperparameter, ...]:
        return tuple(h for term in self.terms for h in term.hyperparameters)

    @cached_property
    def learned(self) -> list[bool]:
        """For each hyperparameter, whether it is not held."""
        return [not value.held for value in self.hyperparameters]

    def with_terms(self, terms: Iterable[Term]) -> "Kernel":
        """A kernel of these terms, on the same inputs."""
        return Kernel(tuple(terms), self.levels)

    @property
    def of_subjects(self) -> "Kernel":
        """The terms by which each subject departs from the curve."""
        return self.with_terms(term for term in self.terms if term.of_subjects)

    @property
    def factors(self) -> list[Factor]:
        return [factor for term in self.terms for factor in term.factors]

    @cached_property
    def batch_inputs(self) -> list[Inputs | None]:
        """For each batch effect, the inputs that its rows share. None is all of them."""
        return [f.chosen_inputs for f in self.factors if f.family.kind == "batch"]

    def shared_offsets(self, dimensions: int) -> list[Term]:
        """The batch terms, and the offsets on numeric inputs like a drill hole's coordinates."""
        numeric = {j for j in range(dimensions) if not (self.levels and self.levels[j])}
        return [
            term
            for term in self.terms
            for f in term.factors
            if f.family.kind == "batch"
            or (f.family.kind == "offset" and numeric >= {*f.inputs(dimensions)})
            if not f.family.needs_numbers  # The weekend is no batch.
        ]

    @property
    def of_function(self) -> "Kernel":
        """The kernel without its batch effects, which are errors of measurement."""
        terms = (
            replace(t, amplitude=t.amplitude.at(0))
            if any(f.family.kind == "batch" for f in t.factors)
            else t
            for t in self.terms
        )
        return self.with_terms(terms) if self.batch_inputs else self

    def in_new_batch(self, x: Array) -> Array:
        """Each x moved by a rounding error, so that it shares its batch with no row of the data."""
        moved = x.copy() if self.batch_inputs else x
        for inputs in self.batch_inputs:
            j = min(inputs or range(x.shape[1]), key=lambda j: self.levels and self.levels[j])
            moved[:, j] += np.spacing(np.abs(x[:, j]) + 1e-100)
        return moved

    @property
    def least_inputs(self) -> int:
        """The fewest inputs that the data must have for this kernel to apply to them."""
        chosen = (j for f in self.factors for j in f.chosen_inputs or ())
        return 1 + max([0, *chosen, *(value.input or 0 for value in self.hyperparameters)])

    @property
    def owners(self) -> list[str]:
        """For each hyperparameter, the factor that it belongs to: "rbf", "rbf2" and so on."""
        seen: Counter[str] = Counter()
        owners = []
        for term in self.terms:
            labels = []
            for factor in term.factors:
                name = factor.family.name
                seen[name] += 1
                labels.append(name if seen[name] == 1 else f"{name}{seen[name]}")
                owners += labels[-1:] * len(factor.hyperparameters)
            owners.append(labels[0])
        return owners

    def with_hyperparameters(self, values: Iterable[Hyperparameter]) -> "Kernel":
        rest = iter(values)

        def refilled(factor: Factor) -> Factor:
            taken = tuple(islice(rest, len(factor.hyperparameters)))
            return Factor(factor.family, taken, factor.chosen_inputs)

        return self.with_terms(
            Term(tuple(map(refilled, t.factors)), next(rest)) for t in self.terms
        )

    def covariance(self, pairs: Pairs, numbers: Numbers | None = None) -> Array:
        """The covariance of each pair, at the kernel's own numbers unless others are given."""
        terms = (
            reduce(mul, map(next, factors)) * amplitude**2
            for factors, amplitude in self._evaluations(pairs, numbers)
        )
        return reduce(add, terms)

    def cross(self, pairs: Pairs, along: int | None) -> Array:
        """The covariance of the function at b with the function at a, or with its slope at a."""
        return self.covariance(pairs) if along is None else self._slopes(pairs, along)[0]

    def matrix(self, a: Array, b: Array, along: int | None = None) -> Array:
        """`cross` for each row of a with each row of b. A kernel with no terms gives zeros."""
        matrix = np.zeros((len(a), len(b)))
        for rows, columns, tile in self._tiles(a, b, along):
            matrix[rows, columns] = tile
        return matrix

    def product(self, a: Array, b: Array, weights: Array, along: int | None = None) -> Array:
        """`matrix(a, b) @ weights`, without that matrix in memory."""
        total = np.zeros((len(a), *weights.shape[1:]))
        for rows, columns, tile in self._tiles(a, b, along):
            total[rows] += tile @ weights[columns]
        return total

    def _tiles(self, a: Array, b: Array, along: int | None) -> Iterator[tuple[slice, slice, Array]]:
        width = max(1, min(len(b), max(_TILE_WIDTH, _TILE // max(len(a), 1))))
        height = 1 + _TILE // width
        for i, j in product(range(0, len(a) if self.terms else 0, height), range(0, len(b), width)):
            checkpoint()
            rows, columns = slice(i, i + height), slice(j, j + width)
            yield rows, columns, self.cross(Pairs.across(a[rows], b[columns]), along)

    def variance(self, x: Array, along: int | None = None) -> Array:
        """The prior variance of the function, or of its slope along an input."""
        pairs = Pairs(x, x)
        return self.covariance(pairs) if along is None else self._slopes(pairs, along)[1]

    @property
    def finest_detail(self) -> float:
        """The shortest distance along any input over which the curve can change much."""
        return finest_detail(*self._detailed)

    def detail_along(self, j: int) -> float:
        """The shortest distance along input j over which the curve can change much."""
        return min((d for f in self._detailed for i, d in f.details if i == j), default=np.inf)

    @cached_property
    def _jumps(self) -> list[Term]:
        """In a jagged curve a step is one more jump, which has neither detail nor slope."""
        return [term for term in self.terms if term.is_step] if self.why_no_slope else []

    @property
    def _detailed(self) -> list[Factor]:
        return [f for term in self.terms if term not in self._jumps for f in term.factors]

    @cached_property
    def smooth_terms(self) -> list[Term]:
        """The terms that contribute to a slope: all of them, unless the kernel is jagged."""
        return [term for term in self.terms if not (term.is_jagged or term in self._jumps)]

    @property
    def why_no_slope(self) -> str:
        """A message for the user if the curves have no slope, and otherwise empty."""
        jagged = next((f.family.title for f in self.factors if f.family.smoothness < 1), "")
        return jagged and f"Curves from the {jagged} kernel are too jagged to have a slope."

    def _slopes(self, pairs: Pairs, along: int) -> tuple[Array, Array]:
        """By the product rule: dk/da, and d2k/da db, which is right only where a = b."""
        pairs = self._with_levels(pairs)
        cross, variance = np.zeros(pairs.shape), np.zeros(pairs.shape)
        for term in self.smooth_terms:
            k, slope, bend = np.array(term.amplitude.number**2), np.array(0.0), np.array(0.0)
            for factor in term.factors:
                inputs, numbers = factor.inputs(pairs.a.shape[-1]), factor.numbers
                own = next(factor.family.evaluate(pairs, inputs, numbers))
                own_slope, own_bend = (
                    factor.family.slope(pairs, inputs, numbers, inputs.index(along))
                    if along in inputs
                    else (0.0, 0.0)
                )
                bend = bend * own + 2 * slope * own_slope + k * own_bend
                k, slope = k * own, slope * own + k * own_slope
            cross += slope
            variance += bend
        return cross, variance

    def derivatives(self, pairs: Pairs) -> Iterator[Array]:
        """The covariance's derivative by each hyperparameter (by its log, if it is positive)."""
        for factors, amplitude in self._evaluations(pairs, None):
            correlations = [next(factor) for factor in factors]
            for i, factor in enumerate(factors):
                others = reduce(mul, correlations[:i] + correlations[i + 1 :], amplitude**2)
                for derivative in factor:
                    yield derivative * others
            yield reduce(mul, correlations, 2 * amplitude**2)

    def _with_levels(self, pairs: Pairs) -> Pairs:
        return pairs.with_levels(self.levels) if self.levels else pairs

    def _evaluations(
        self, pairs: Pairs, numbers: Numbers | None
    ) -> Iterator[tuple[list[Iterator[Array]], Array]]:
        rest = iter([h.number for h in self.hyperparameters] if numbers is None else numbers)
        kept = pairs.correlations if numbers is None else None
        dimensions, pairs = pairs.a.shape[-1], self._with_levels(pairs)
        for term in self.terms:
            factors = [
                f.family.evaluate(
                    pairs, f.inputs(dimensions), list(islice(rest, len(f.hyperparameters)))
                )
                for f in term.factors
            ]
            if kept is not None and (shape := term.held_shape):
                if shape not in kept:
                    kept[shape] = reduce(mul, map(next, factors))
                unwanted = [np.zeros(())] * (len(term.hyperparameters) - 1)
                factors = [iter([kept[shape], *unwanted])]
            yield factors, next(rest)


def finest_detail(*factors: Factor) -> float:
    """The shortest of the factors' details, or infinity if they have no length or period."""
    return min((distance for f in factors for _, distance in f.details), default=np.inf)
