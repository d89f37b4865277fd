"""Moves on the random fields of a map."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from gpdesk.gp.coordinates import Coordinates, on_globe
from gpdesk.gp.data import Data
from gpdesk.gp.design import field_over
from gpdesk.gp.kernels.field import Field
from gpdesk.gp.kernels.kernel import Factor, Term
from gpdesk.gp.kernels.terms import TermSummary
from gpdesk.gp.model import Model
from gpdesk.gp.sampling import thinned
from gpdesk.gp.selection.moves.parent import Parent, term_of, with_noise

LARGE = 3000  # sites, beyond which `maps` decides on a second scale
_LEAST_SITES = 30  # fewer show neither a direction nor a second scale
_ALIKE = 3.0  # Two unnamed inputs may share a unit if their ranges are within this factor.
_FAINT = 0.3  # of the noise, which then has over 90% of the variance
_ANGLES, _STRETCH = (0, 45, 90, 135), 1.4
_ROUGH = {"matern32": 1.3, "matern12": 4.0}  # with their lengths, as multiples of a smooth one's
_REGIONAL = 0.87  # the cosine of the arc within which north is much the same direction


def may_be_map(data: Data) -> bool:
    """Whether two inputs that were not named as coordinates could still be those."""
    if data.dimensions != 2 or data.levels or data.dates or len(data.sites) < _LEAST_SITES:
        return False
    return bool(data.span.max() < _ALIKE * data.span.min())


def is_large_map(parent: Parent) -> bool:
    """Whether the sites are many, and a rough field takes all the inputs."""
    rough = any(family.smoothness < 2 for _, _, family in _fields(parent))
    return rough and parent.data.dimensions == 2 and len(parent.whole.sites) > LARGE


def add_field(parent: Parent) -> Iterator[Model]:
    """Put one length for both inputs, or a rotated pair, in place of a length for each.

    Smooth functions of two inputs are seldom maps, so the field is a rough one. It must not win by
    its fewer values alone, in place of an effect that is nearly flat or is lost in the noise.
    """
    if [len(each.inputs) for each in parent.effects] != [2] or parent.data.coordinates:
        return
    (each,), logs = parent.effects, parent.model.log_inputs
    old = each.of("wander")[0]
    length = float(np.exp(np.log(old.numbers).mean()))
    faint = each.term.amplitude.number < _FAINT * parent.model.noise.number
    span = parent.data.span.max()
    if logs or faint or not span / len(parent.data.sites) ** 0.5 / 2 < length < span:
        return
    for name, stretch in _ROUGH.items():
        field = field_over(
            Coordinates(), name, length * (1 if name == old.family.name else stretch)
        )
        yield from (
            parent.swapped(each, old, new) for new in (field, *_rotations(field, parent.data))
        )


def curves_of(model: Model) -> list[Term]:
    """The terms that vary across the map: the fields, or else those of both inputs."""
    terms = [term for term in model.kernel.terms if term.factors[0].family.kind == "field"]
    return terms or [term for term in model.kernel.terms if term.factors[0].family.kind == "wander"]


def rotate_field(parent: Parent) -> Iterator[Model]:
    """Give a field a grain, or take it away."""
    for each, old, family in _fields(parent) if len(parent.data.sites) >= _LEAST_SITES else ():
        if family.rotated:
            length = float(np.sqrt(old.numbers[0] * old.numbers[1]))
            yield parent.swapped(each, old, field_over(old.coordinates, family.name, length))
        else:
            yield from (parent.swapped(each, old, new) for new in _rotations(old, parent.data))


def add_scale(parent: Parent) -> Iterator[Model]:
    """Split a field into a broad, smooth one and a fine, rough one."""
    sites, fields = len(parent.whole.sites), _fields(parent)
    if len(fields) != 1 or not _LEAST_SITES <= sites <= LARGE:
        return
    ((each, old, _),) = fields
    where, size = old.coordinates, each.term.amplitude.number
    length, noise = old.numbers[0], parent.model.noise.number
    broad = term_of(size, field_over(where, "matern52", length))
    yield parent.changed(broad, finer(each.term), without=[each])
    for share in 0.1, 0.02:
        fine = term_of(max(noise, size / 10), field_over(where, "matern12", share * length))
        yield with_noise(parent.changed(fine), noise / 2)


def couple_inputs(parent: Parent) -> Iterator[Model]:
    """Let the map itself change with the other inputs, as it does with depth or time."""
    for each, field, _ in _fields(parent)[:1]:
        for other in parent.effects if len(each.term.factors) == 1 else ():
            both = term_of(each.term.amplitude.number, field, *other.term.factors)
            yield parent.changed(both, without=[each, other])
            yield parent.changed(both, without=[each])


def finer(term: Term) -> Term:
    """With the same roughness between neighbours, and most of its variance left to another."""
    first, *rest = term.factors
    shrunk = (
        h.at(h.number / 4) if h.parameter.role == "length" else h for h in first.hyperparameters
    )
    size = term.amplitude.number / 4 ** min(first.family.smoothness, 1)
    return Term((replace(first, hyperparameters=tuple(shrunk)), *rest), term.amplitude.at(size))


def with_grain_of(other: Term, term: Term) -> Term:
    """A field without a grain starts with that of the other, and then learns its own."""
    (old, *rest), model = term.factors, other.factors[0]
    if not (isinstance(old.family, Field) and isinstance(model.family, Field)):
        return term
    if old.family.rotated or not model.family.rotated:
        return term
    length, width, angle = model.numbers
    stretch = (length / width) ** 0.5
    new = Factor.of(model.family.like(old.family.base))
    new = new.guessing(old.numbers[0] * stretch, old.numbers[0] / stretch, angle)
    return replace(term, factors=(replace(new, chosen_inputs=old.chosen_inputs), *rest))


def _fields(parent: Parent) -> list[tuple[TermSummary, Factor, Field]]:
    factors = ((each, factor) for each in parent.terms for factor in each.term.factors)
    return [(each, f, f.family) for each, f in factors if isinstance(f.family, Field)]


def _rotations(old: Factor, data: Data) -> Iterator[Factor]:
    assert isinstance(old.family, Field)
    near = (0.0, 0.0)
    if old.family.globe:
        points = on_globe(thinned(data.sites.x, 500)[:, old.inputs(2)])
        x, y, z = middle = points.mean(axis=0)
        if (points @ middle).min() <= _REGIONAL * np.linalg.norm(points[0]) * np.linalg.norm(
            middle
        ):
            return
        lon, lat = np.degrees([np.arctan2(y, x), np.arctan2(z, np.hypot(x, y))]).round().tolist()
        near = lon, lat
    family = Field(old.family.base, globe=old.family.globe, rotated=True, near=near)
    for angle in _ANGLES:
        numbers = old.numbers[0] * _STRETCH, old.numbers[0] / _STRETCH, angle
        yield replace(Factor.of(family).guessing(*numbers), chosen_inputs=old.chosen_inputs)
