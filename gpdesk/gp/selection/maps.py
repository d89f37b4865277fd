"""What the search does for a map with few sites, and for one with many.

Few sites let a search find a grain or a scale that is only luck, so its choice is hedged.

The likelihood of many is decided by the distances between neighbours, but a map is asked about its
gaps. So the kind of field is chosen on a sparse sample, whose distances are those of gaps. Patches
of neighbours then give its lengths, its grain and the noise.
"""

from contextlib import suppress
from dataclasses import replace

import numpy as np

from gpdesk.arrays import Array
from gpdesk.errors import NumericalError
from gpdesk.gp.coordinates import Coordinates
from gpdesk.gp.data import Data
from gpdesk.gp.design import field_over
from gpdesk.gp.kernels.kernel import Factor, Kernel, Term
from gpdesk.gp.model import Component, Model
from gpdesk.gp.sampling import subsample
from gpdesk.gp.selection import stacking
from gpdesk.gp.selection.comparison import Entry, ModelComparison, Rows
from gpdesk.gp.selection.moves import fields
from gpdesk.gp.selection.moves.parent import Parent
from gpdesk.gp.solvers.neighbours.ordering import curve
from gpdesk.gp.training.optimise import best_posterior

_FEW, _SPARSE, _DENSE, _PATCH = 500, 600, 8192, 256  # sites
# The hedge's share falls from _HEDGE to 0 as its loss rises to _HOPELESS above the others'. These
# were chosen on the surveys that come with R's gstat and sp, and on simulated fields.
_HEDGE, _HOPELESS, _LEAST_HEDGE = 0.45, 0.25, 0.1
# A field that neighbours make this many times shorter would forget the gaps' surroundings, and so
# is split in two. Otherwise it stays one, which predicts in half the time.
_SHORTENED = 3.0


def hedged(
    entries: list[Entry], weights: Array, comparison: ModelComparison
) -> tuple[list[Entry], Array]:
    """A rough map's mixture, with a share for the model of ordinary kriging: one jagged field.

    Stacking would give it less, since the chosen models were chosen on the rows that it leaves out.
    """
    leader, data = entries[0].model, comparison.rows.data
    field = _field(leader)
    if not (field and is_rough(leader) and "kernel" in leader.choices):
        return entries, weights
    if data.dimensions > 2 or len(data.sites) > _FEW:
        return entries, weights
    kernel = Kernel((Term((field_over(field.coordinates, "matern12"),)),))
    usual: list[Entry] = []
    for transform in dict.fromkeys(e.model.likelihood.transform for e in comparison.ranking):
        plain = replace(leader.plain, kernel=kernel).with_likelihood(transform=transform)
        with suppress(NumericalError):
            usual.append(comparison.rows.entry(best_posterior(plain, data)))
    usual = [each for each in usual if not stacking.dips_below_zero(each.posterior)] or usual
    if not usual:
        return entries, weights
    posteriors = [each.posterior for each in entries + usual]
    _, losses = stacking.weights(posteriors, np.zeros(len(posteriors)), data.y)
    excess = losses[len(entries) :] / (weights @ losses[: len(entries)]) - 1
    share = float(np.interp(excess.min(), (0, _HOPELESS), (_HEDGE, 0)))
    best, present = usual[excess.argmin()], {comparison.structure(e.model) for e in entries}
    if share < _LEAST_HEDGE or comparison.structure(best.model) in present:
        return entries, weights
    return [*entries, best], np.append((1 - share) * weights, share)


def most_models(leader: Model, data: Data) -> int:
    """Each model takes its own pass over a map's cells, which is slow with many sites."""
    return 2 if _field(leader) and len(data.sites) > _FEW else stacking.MOST_MODELS


def sparse(data: Data) -> Data:
    return _at_sites(data, subsample(len(data.sites), _SPARSE))


def is_rough(model: Model) -> bool:
    return any(f.family.smoothness < 2 and f.family.kind != "offset" for f in model.kernel.factors)


def refined(broad: Model, data: Data) -> Model:
    """The sparse sample's best model, after training and a few moves on patches."""
    comparison = ModelComparison(Rows(_patches(data)), np.inf, lambda _: True)
    if not list(comparison.enter([broad])):
        return broad
    for move in fields.add_field, fields.rotate_field:
        parent = Parent(comparison.ranking[0].posterior, comparison.rows, data, [])
        list(comparison.enter(move(parent), parent.posterior, 1))
    one = comparison.ranking[0].model
    if _SHORTENED * one.kernel.finest_detail < broad.kernel.finest_detail:
        fine = fields.curves_of(one)
        grained = (fields.with_grain_of(fine[0], term) for term in broad.kernel.terms)
        terms = *grained, *map(fields.finer, fine)
        list(comparison.enter([replace(one, kernel=replace(one.kernel, terms=terms))]))
    best = comparison.ranking[0].model
    # A jagged field bridges gaps by itself, and nothing near the sites says which does it better.
    if best is not one and all(term.is_jagged for term in fields.curves_of(one)):
        return replace(best, others=(Component(0.5, one),))
    return best


def _field(model: Model) -> Factor | None:
    return next((f for f in model.kernel.factors if f.family.kind == "field"), None)


def _patches(data: Data) -> Data:
    """Three quarters of the sites come in compact patches, and the rest from all over."""
    n = len(data.sites)
    if n <= _DENSE:
        return data
    order = curve((data.coordinates or Coordinates()).places(data.sites.x))
    starts = _PATCH * subsample(n // _PATCH, 3 * _DENSE // 4 // _PATCH)
    chosen = np.append(starts[:, None] + np.arange(_PATCH), subsample(n, _DENSE // 4))
    return _at_sites(data, order[chosen])


def _at_sites(data: Data, sites: np.ndarray) -> Data:
    return data.take(np.flatnonzero(np.isin(data.sites.of_row, sites)))
