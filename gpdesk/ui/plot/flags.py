"""Squares around the rows that the check's findings are about, and a map's suggested runs.

They lie over the picture and are no part of it, so they are neither selected nor exported.
"""

from typing import TYPE_CHECKING, Any

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter

from gpdesk.arrays import Array
from gpdesk.drawing import strokes
from gpdesk.drawing.plot import Axes, Overlay
from gpdesk.drawing.theme import LIGHT
from gpdesk.gp.data import Data
from gpdesk.scene.frames.frame import Frame

if TYPE_CHECKING:
    from gpdesk.drawing.board import Board

_SIDE, _SMALL_SIDE = 15.0, 8.0
_FEW, _WIDE = 30, 500  # More squares, or a plot of fewer pixels across, get the small side.
_NOTHING = np.zeros(0)


def flag_plot(plot: Axes, points: Data | None, colour: str, j: int = 0) -> None:
    """Input j runs across the plot."""
    flags, group = _Flags.on(plot), points.group_input if points else None
    flags.groups = points.x[:, group] if points and group is not None else None
    flags.place(*((points.x[:, j], points.y) if points else ()), colour=colour)


def flag_board(board: "Board", frame: Frame | None, points: Data | None, colour: str) -> None:
    """The points must come from the measurements that the frame shows."""
    for j, panel in (pair for row in board.rows for pair in enumerate(row)):
        places: tuple[Array, ...] = ()
        if points and frame and panel in board.panels:
            x = points.x
            places = tuple(frame.maps.plane.places(x).T) if frame.maps else (x[:, j], points.y)
        _Flags.on(panel).place(*places, colour=colour)


def mark_runs(board: "Board", frame: Frame | None, x: Array | None) -> None:
    maps = frame.maps if frame else None
    places: tuple[Array, ...] = ()
    if maps and maps.plane.ground and x is not None and x.shape[1] == len(maps.setting):
        places = tuple(maps.plane.places(x).T)
    for panel in board.panels if maps else ():
        _NumberedRuns.on(panel).place(*places, colour=LIGHT.ink)


class _Flags(Overlay):
    def __init__(self, axes: Axes) -> None:
        super().__init__(axes, z=1)
        self.across, self.up, self._colour = _NOTHING, _NOTHING, ""
        self.groups: Array | None = None

    @classmethod
    def on(cls, axes: Axes) -> "_Flags":
        return next((c for c in axes.box.childItems() if type(c) is cls), None) or cls(axes)

    def place(self, across: Array = _NOTHING, up: Array = _NOTHING, *, colour: str) -> None:
        if len(across) or len(self.across):
            self.across, self.up, self._colour = across, up, colour
            self.update()

    def paint(self, painter: QPainter, *_: Any) -> None:
        if not len(self.across):
            return
        view = self.axes.visible
        side = _SIDE if len(self.across) <= _FEW and view.width >= _WIDE else _SMALL_SIDE
        pixels = np.column_stack(self.axes.pixels(self.across, self.up, self.groups))
        centres = (QPointF(*at) for at in pixels[np.isfinite(pixels).all(axis=1)].tolist())
        square = QRectF(-side / 2, -side / 2, side, side)
        painter.setPen(strokes.pen(self._colour, max(1, side / 10)))
        painter.drawRects([square.translated(at) for at in centres if self.area.contains(at)])


class _NumberedRuns(_Flags):
    """Numbered discs, which are white so that they show on any colour of the map."""

    def paint(self, painter: QPainter, *_: Any) -> None:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setBrush(QColor("white"))
        painter.setPen(strokes.pen(self._colour, 1.5))
        radius = painter.fontMetrics().height() * 0.6
        for i, at in enumerate(map(QPointF, *self.axes.pixels(self.across, self.up))):
            if self.area.contains(at):
                disc = QRectF(-radius, -radius, 2 * radius, 2 * radius).translated(at)
                painter.drawEllipse(disc)
                painter.drawText(disc, Qt.AlignmentFlag.AlignCenter, str(i + 1))
