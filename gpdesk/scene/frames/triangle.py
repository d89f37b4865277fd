"""The plane of a triangular map, on which each place is one blend of three components."""

from dataclasses import dataclass

import numpy as np

from gpdesk.analysis.blends import Blend
from gpdesk.arrays import Array
from gpdesk.scene.inputs import Input, inputs_of
from gpdesk.scene.plan import Limits
from gpdesk.scene.scene import Scene

CORNERS = np.array([[0, 0], [1, 0], [0.5, 1]])  # where each component is at its most
_NEARLY_NONE = 0.1  # A scale starts at 0 if its lowest amount is below this share of its highest.


@dataclass(frozen=True, eq=False)
class Triangle:
    """It spans only the blends that have at least `low` of each component (L-pseudocomponents)."""

    blend: Blend
    inputs: tuple[Input, ...]
    low: Array
    limits: tuple[Limits, ...]  # what planned runs may give each component

    @classmethod
    def of(cls, scene: Scene, blend: Blend) -> "Triangle":
        inputs = tuple(inputs_of(scene)[j] for j in blend.inputs)
        own = [each.low * (each.log or each.low > _NEARLY_NONE * each.high) for each in inputs]
        typed = (scene.figure.axis(each.column.name).low for each in inputs)
        low = np.array([a if b is None else b for a, b in zip(own, typed, strict=True)]).clip(0)
        limits = tuple(scene.plan.limits_of(scene.measurements.roles.x[j]) for j in blend.inputs)
        return cls(blend, inputs, low * (low.sum() < blend.total), limits)

    @property
    def span(self) -> float:
        """How far each component rises from its edge to its corner."""
        return float(self.blend.total - self.low.sum())

    @property
    def barred(self) -> list[Array]:
        """A polygon beyond each bound that cuts the triangle. Its first side is the bound."""
        polygons = []
        for j, own in enumerate(self.limits):
            corner, base = CORNERS[j : j + 1], CORNERS[[j - 1, j - 2]]
            for bound, beyond in (own.low, base[::-1]), (own.high, corner):
                if bound is not None and 0 < (share := (bound - self.low[j]) / self.span) < 1:
                    polygons.append(np.vstack([base + share * (corner - base), beyond]))
        return polygons

    def places(self, x: Array) -> Array:
        """Where settings (m, d) lie on the plane."""
        amounts = self.blend.balanced(x)[:, self.blend.inputs]
        return np.asarray((amounts - self.low) / self.span @ CORNERS)

    def amounts(self, places: Array) -> Array:
        """The three components at each place. A place outside is moved to the edge."""
        across, up = places.T
        shares = np.column_stack([1 - across - up / 2, across - up / 2, up]).clip(0)
        return np.asarray(self.low + self.span * shares / shares.sum(axis=1, keepdims=True))
