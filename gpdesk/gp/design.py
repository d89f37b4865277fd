"""The terms that the layout of a study calls for, whatever its curves look like.

Groups get a shared curve, a level each and a shape each. Subjects get an offset and a wander each.
A search never removes these terms, since a difference between groups would then have no interval.
Their amplitudes are learned, and say how much is shared.
"""

from dataclasses import replace
from typing import cast

import numpy as np

from gpdesk.arrays import Array
from gpdesk.errors import InputError
from gpdesk.gp.coordinates import Coordinates
from gpdesk.gp.data import Data
from gpdesk.gp.kernels import formula
from gpdesk.gp.kernels.families import FAMILIES, LENGTH, Radial
from gpdesk.gp.kernels.field import RANGE, Field
from gpdesk.gp.kernels.kernel import Factor, Kernel, Term
from gpdesk.gp.sampling import thinned

_DOSES = 4, 24  # the fewest and the most in a dilution series
_LEAST_FACTOR = 1.4
_LEAST_FACTOR_OF_FEWEST = 2.9  # Small steps, as in 1, 2, 3 and 5, do not yet show a design.


def for_groups(group: int) -> Kernel:
    """The plain kernel for two inputs, of which `group` is a category."""
    curve, level = f"matern52(inputs={2 - group})", f"offset(inputs={group + 1})"
    return formula.parse(f"{curve} + {level} + {curve} * {level}")


def field_over(where: Coordinates, name: str, length: float | None = None) -> Factor:
    """A field with one length, which may have a guess."""
    family = Field(cast(Radial, FAMILIES[name]), globe=where.lonlat)
    factor = replace(Factor.of(family), chosen_inputs=where.pair)
    return factor.guessing(length) if length else factor


def for_map(where: Coordinates, data: Data) -> Kernel:
    """The plain kernel of a map: a rough field, and beside it the effects of any other inputs."""
    others = [j for j in range(data.dimensions) if j not in where.pair]
    numbers = [j + 1 for j in others if not data.categorical[j]]
    effects = [f"matern52(inputs={numbers})"] * bool(numbers)
    effects += [f"offset(inputs={j + 1})" for j in others if data.categorical[j]]
    terms = (formula.parse(effect).terms[0] for effect in effects)
    return Kernel((Term((field_over(where, "matern32"),)), *terms))


def on_globe(kernel: Kernel, data: Data) -> Kernel:
    """If the data are in degrees, each radial factor of both coordinates takes real distances.

    Its length is then in kilometres. Its other inputs keep lengths of their own, in a new factor.
    """
    if not ((where := data.coordinates) and where.lonlat):
        return kernel

    def placed(factor: Factor) -> tuple[Factor, ...]:
        inputs = factor.inputs(data.dimensions)
        if not (isinstance(factor.family, Radial) and {*where.pair} <= {*inputs}):
            return (factor,)
        first, *more = factor.hyperparameters_of(LENGTH)
        if more:
            raise InputError("With longitude and latitude, give one length, in kilometres.")
        own = replace(first, parameter=RANGE, input=None), *factor.hyperparameters[1:]
        rest = tuple(j for j in inputs if j not in where.pair)
        others = [replace(Factor.of(factor.family), chosen_inputs=rest)] * bool(rest)
        return Factor(Field(factor.family, globe=True), own, where.pair), *others

    terms = (replace(t, factors=sum(map(placed, t.factors), ())) for t in kernel.terms)
    return replace(kernel, terms=tuple(terms))


def with_subjects(kernel: Kernel, data: Data) -> Kernel:
    """The kernel with terms for subjects if the data have subjects, and otherwise without."""
    of_curve = tuple(term for term in kernel.terms if not term.of_subjects)
    if data.subjects is None:
        return replace(kernel, terms=of_curve or formula.parse("constant").terms)
    if len(of_curve) < len(kernel.terms):
        return kernel
    return replace(kernel, terms=(*of_curve, *_subject_terms(data)))


def dilutions(data: Data) -> tuple[int, ...]:
    """The inputs that were set in steps of a factor, as the doses of a dilution series are."""
    x, group = thinned(data.x, 2000), data.group_input
    groups = [] if group is None else [x[x[:, group] == g] for g in np.unique(x[:, group])]

    def diluted(j: int) -> bool:
        # Each substance may have doses of its own, which together show no steps.
        most = 0 < len(groups) <= 2 * sum(_rises_by_factors(each[:, j]) for each in groups)
        assay = data.trials is not None and _spans_a_decade(x[:, j])
        return most or assay or _rises_by_factors(x[:, j])

    return tuple(j for j in data.free_numbers if len(x) and data.x[:, j].min() >= 0 and diluted(j))


def _rises_by_factors(x: Array) -> bool:
    doses = np.unique(x[x > 0])
    least = _LEAST_FACTOR if len(doses) > _DOSES[0] else _LEAST_FACTOR_OF_FEWEST
    return _DOSES[0] <= len(doses) <= _DOSES[1] and bool((doses[1:] / doses[:-1]).min() > least)


def _spans_a_decade(x: Array) -> bool:
    """Whether a few doses do, and thin out upwards. Bioassays are read on a log scale."""
    doses = np.unique(x[x > 0])
    few = _DOSES[0] <= len(doses) <= _DOSES[1]
    return few and bool(doses[-1] >= 10 * doses[0] and np.median(doses) < doses[-1] / 3)


def is_required(term: Term, data: Data) -> bool:
    group = data.group_input
    own = group is not None and term.separates(group) and not Kernel((term,)).batch_inputs
    return own or term.of_subjects


def is_own_shape(term: Term, data: Data) -> bool:
    """Whether it is a wander that each group has for itself."""
    wanders = any(factor.family.kind == "wander" for factor in term.factors)
    return wanders and is_required(term, data) and not term.of_subjects


def _subject_terms(data: Data) -> tuple[Term, ...]:
    """A label that appears in several groups has a part in common and a part for each group.

    That is right for a crossover. It is also right if each group numbers its subjects from 1, since
    the common part is then learned to be small.
    """
    _, first, subject = np.unique(np.asarray(data.subjects), return_index=True, return_inverse=True)
    varies = (data.x != data.x[first[subject]]).any(axis=0)
    along = (np.flatnonzero(varies & ~data.categorical) + 1).tolist()
    crossed = (np.flatnonzero(varies & data.categorical) + 1).tolist()
    own = f"offset(inputs={crossed}) * subject" if crossed else "subject"
    inputs = f"(inputs={along})" * (data.dimensions > 1)
    terms = [*["subject"] * bool(crossed), own, *[f"matern32{inputs} * {own}"] * bool(along)]
    return formula.parse(" + ".join(terms)).terms
