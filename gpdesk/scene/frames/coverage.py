"""How far from its measurements a survey says something, which is where its map fades out."""

from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Any

import numpy as np

from gpdesk.arrays import Array
from gpdesk.gp.coordinates import Coordinates
from gpdesk.gp.fit import Fit
from gpdesk.gp.prediction import Prediction
from gpdesk.gp.sampling import even_points, thinned
from gpdesk.scene.ground import Ground

# The spacing is this quantile of the distance from a site to its fourth neighbour. If sites are
# scattered at random, under 1% of the ground between them is further than that from any.
_NEIGHBOUR, _QUANTILE = 4, 0.75
_EXPLAINED = 0.5  # A place is known if the fit removes this share of the map's variance there.
_AT_SITES, _PROBES = 200, 400


@dataclass(frozen=True, eq=False)
class Coverage:
    """The reach is the survey's own spacing, or as far as the fit knows the ground if that is more.

    The spacing serves a rough or noisy field, of which the fit knows little even at the sites. The
    fit serves a smooth one, which it knows between lines of close sites.
    """

    coordinates: Coordinates
    tree: Any  # of the fitted sites
    reach: float
    within: Prediction  # at places in reach and among the sites, whatever the zoom and the cells

    def opacity(self, places: Array) -> Array:
        """1 within reach of a site, falling smoothly to 0 at twice the reach."""
        points = self.coordinates.points(places)
        gaps = self.tree.query(points, distance_upper_bound=2 * self.reach)[0]
        share = np.clip(2 - gaps / self.reach, 0, 1)
        return np.asarray(share**2 * (3 - 2 * share))


def coverage_of(ground: Ground, fit: Fit) -> Coverage | None:
    """None if the fit has fewer than two sites."""
    return _coverage(_GroundKey(ground, ground.coordinates, tuple(ground.setting)), fit)


@dataclass(frozen=True)
class _GroundKey:
    """A ground as the key of a cache. For one fit, only the compared fields can differ."""

    ground: Ground = field(compare=False)
    coordinates: Coordinates
    setting: tuple[float, ...]


@lru_cache(maxsize=1)
def _coverage(key: _GroundKey, fit: Fit) -> Coverage | None:
    from scipy.spatial import KDTree

    ground, points = key.ground, key.coordinates.points
    distinct = np.unique(ground.places(fit.data.x) @ [1, 1j])
    if len(distinct) < 2:
        return None
    sites = np.column_stack([distinct.real, distinct.imag])
    tree, some = KDTree(points(sites), balanced_tree=False), thinned(sites, _AT_SITES)
    spacings = tree.query(points(some), [min(_NEIGHBOUR + 1, len(sites))])[0]
    probes = sites.min(axis=0) + np.ptp(sites, axis=0) * even_points(_PROBES, 2)
    places = np.vstack([some, probes])
    found, gaps = fit.predict(ground.settings(places)), np.array(tree.query(points(places))[0])
    variances, count = found.spread**2, len(some)
    total = found.centre[:count].var() + variances[:count].mean()
    known = np.mean(variances[count:] < (1 - _EXPLAINED) * total)
    reach = max(np.quantile(spacings, _QUANTILE), np.quantile(gaps[count:], known), 1e-90)
    among = replace(ground, sites=sites, boundary=None).inside(places) & (gaps <= reach)
    return Coverage(key.coordinates, tree, reach, found.part(np.flatnonzero(among)))
