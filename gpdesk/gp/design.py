"""The terms that the layout of a study calls for, whatever its curves look like.

Groups get a shared curve, a level each and a shape each. Subjects get an offset and a wander each.
A search never removes these terms, since a difference between groups would then have no interval.
Their amplitudes are learned, and say how much is shared.
"""

from dataclasses import replace

import numpy as np

from gpdesk.gp.data import Data
from gpdesk.gp.kernels import formula
from gpdesk.gp.kernels.kernel import Kernel, Term
from gpdesk.gp.sampling import thinned

_DOSES = 4, 24  # the fewest and the most in a dilution series
_LEAST_FACTOR = 1.4
_LEAST_FACTOR_OF_FEWEST = 2.9  # Small steps, as in 1, 2, 3 and 5, do not yet show a design.


def for_groups(group: int) -> Kernel:
    """The plain kernel for two inputs, of which `group` is a category."""
    curve, level = f"matern52(inputs={2 - group})", f"offset(inputs={group + 1})"
    return formula.parse(f"{curve} + {level} + {curve} * {level}")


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
    found = []
    for j in np.flatnonzero(~data.categorical).tolist():
        doses = np.unique(thinned(data.x[:, j], 2000))
        positive = doses[doses > 0]
        if _DOSES[0] <= len(positive) <= _DOSES[1] and doses[0] >= 0:
            steps = np.diff(np.log(positive))
            least = _LEAST_FACTOR if len(positive) > _DOSES[0] else _LEAST_FACTOR_OF_FEWEST
            found += [j] * bool(steps.min() > np.log(least))
    return tuple(found)


def is_required(term: Term, data: Data) -> bool:
    group = data.group_input
    own = group is not None and term.separates(group) and not Kernel((term,)).batch_inputs
    return own or term.of_subjects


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
