"""The model of a map with many sites.

Their likelihood is decided by the distances between neighbours, but a map is asked about its gaps.
So the kind of field is chosen on a sparse sample, whose distances are those of gaps. Patches of
neighbours then give its lengths, its grain and the noise.
"""

from dataclasses import replace

import numpy as np

from gpdesk.gp.coordinates import Coordinates
from gpdesk.gp.data import Data
from gpdesk.gp.model import Component, Model
from gpdesk.gp.sampling import subsample
from gpdesk.gp.selection.comparison import ModelComparison, Rows
from gpdesk.gp.selection.moves import fields
from gpdesk.gp.selection.moves.parent import Parent
from gpdesk.gp.solvers.neighbours.ordering import curve

_SPARSE, _DENSE, _PATCH = 600, 8192, 256  # sites
# A field that neighbours make this many times shorter would forget the gaps' surroundings, and so
# is split in two. Otherwise it stays one, which predicts in half the time.
_SHORTENED = 3.0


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
        terms = *broad.kernel.terms, *map(fields.finer, fields.curves_of(one))
        list(comparison.enter([replace(one, kernel=replace(one.kernel, terms=terms))]))
    best = comparison.ranking[0].model
    # A jagged field bridges gaps by itself, and nothing near the sites says which does it better.
    if best is not one and all(term.is_jagged for term in fields.curves_of(one)):
        return replace(best, others=(Component(0.5, one),))
    return best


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
