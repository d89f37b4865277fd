"""The boundary, the area and the section of a survey, as lines to draw."""

from dataclasses import dataclass

import numpy as np

from gpdesk.arrays import Array, Mask
from gpdesk.scene.survey import Survey
from gpdesk.scene.view import View

_STEPS = 1000  # Corners within one of this many steps across the view are drawn as one.


@dataclass(frozen=True, eq=False)
class Outline:
    kind: str  # the field of `Survey` that it shows
    corners: Array  # (count, 2)
    joined: Mask  # whether each corner is joined to the next
    oriented: bool  # as in `Polygon`

    @classmethod
    def of(cls, kind: str, lines: list[Array], view: View, oriented: bool = False) -> "Outline":
        corners = np.vstack(lines)
        joined = np.ones(len(corners), bool)
        joined[np.cumsum(list(map(len, lines))) - 1] = False
        cells = np.rint(corners * _STEPS / [view.right - view.left, view.top - view.bottom])
        kept = (cells != np.roll(cells, 1, axis=0)).any(axis=1) | ~joined | ~np.roll(joined, 1)
        return cls(kind, corners[kept], joined[kept], oriented)


def outlines_of(survey: Survey, view: View) -> tuple[Outline, ...]:
    found = []
    for kind, polygon in ("boundary", survey.boundary), ("area", survey.area):
        if polygon:
            rings = [np.vstack([ring, ring[:1]]) for ring in polygon.corners]
            found.append(Outline.of(kind, rings, view, polygon.oriented))
    if survey.section:
        found.append(Outline.of("section", [np.reshape(survey.section, (-1, 2))], view))
    return tuple(found)
