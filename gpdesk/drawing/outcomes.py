"""Paints the points that are not plain numbers: a yes or a no, and a value beyond a limit."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QPainter

from gpdesk.arrays import Array
from gpdesk.drawing import strokes
from gpdesk.drawing.theme import translucent
from gpdesk.scene.frames.cloud import Piles
from gpdesk.scene.view import View

ANSWER_SHAPES: tuple[strokes.Shape, ...] = "square", "dot"  # of no and yes, for print in grey
ARROWS: dict[int, strokes.Shape] = {-1: "arrow down", 1: "arrow up"}
PILE_ALPHA = 0.45
_PILE_HEIGHT = 0.18  # that of the tallest pile, as a share of the plot
_FULL_PILE = 8  # Fewer points than this never reach that height.
_BAR = 5.0  # pixels


def paint_arrows(
    painter: QPainter, x: Array, y: Array, sides: Array, size: float, colour: QColor
) -> None:
    """Each starts at its pixel. It points down where `sides` is -1, and up where it is 1."""
    for side, shape in ARROWS.items():
        own = sides == side
        strokes.markers(painter, x[own], y[own] - side * size / 2, shape, size, colour, QColor())


def paint_piles(
    painter: QPainter, view: View, groups: Sequence[tuple[Piles, tuple[str, str]]]
) -> None:
    """Bars grow inwards from 0 and from 1. Those of several groups stand side by side."""
    tallest = max([_FULL_PILE, *(piles.counts.max(initial=0) for piles, _ in groups)])
    width = max(_BAR / max(len(groups), 1), 2.0)
    for i, (piles, colours) in enumerate(groups):
        x, start = view.across(piles.x) + width * (i - (len(groups) - 1) / 2), view.down(piles.y)
        inwards = np.where((piles.y > 0) != view.reversed_y, 1, -1)
        end = start + inwards * _PILE_HEIGHT * view.height * piles.counts / tallest
        for answer, colour in enumerate(colours):
            own, pen = piles.y == answer, strokes.pen(translucent(colour, PILE_ALPHA), width)
            pen.setCapStyle(Qt.PenCapStyle.FlatCap)
            strokes.segments(painter, x[own], start[own], x[own], end[own], pen)
