"""What the mouse and the keyboard do on the profiler, and on the axes of any board."""

from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter, QWheelEvent

from gpdesk.drawing import strokes
from gpdesk.drawing.board import Board
from gpdesk.drawing.panels import Panel
from gpdesk.scene.edits import tables, zooms
from gpdesk.scene.edits.zooms import AxisMove
from gpdesk.scene.frames.frame import Frame
from gpdesk.scene.frames.profiler import Slice
from gpdesk.scene.inputs import inputs_of
from gpdesk.scene.scene import Scene
from gpdesk.table import wording
from gpdesk.ui.controllers.frames import Frames
from gpdesk.ui.controllers.workspace import Workspace
from gpdesk.ui.dialogs.axis import edit_axis, edit_title
from gpdesk.ui.plot.canvas import OTHER_TIP
from gpdesk.ui.plot.navigation import (
    ARROWS,
    PAN_STEP,
    ZOOM_STEP,
    is_shifted,
    shares_of,
    shifts,
    wheel_zoom,
)
from gpdesk.ui.widgets.stage import Stage

_KEYS = Qt.Key
_PAGES = {_KEYS.Key_PageUp: -1, _KEYS.Key_PageDown: 1}


@dataclass
class _Grip:
    """Where the mouse is among the slices, and which of the axes it would move from there."""

    index: int
    along: bool
    up: bool
    place: QPointF


class BoardView(Stage):
    """Draws the slices or maps. A drag in a slice moves the setting."""

    pointed = Signal(str)  # a readout of what is under the mouse

    def __init__(self, workspace: Workspace, frames: Frames) -> None:
        super().__init__("Profiler or map", board := Board(), focus=True)
        self._workspace, self._frames, self.board = workspace, frames, board
        self._held: int | None = None  # the slice that is being dragged in
        self._pan: _Grip | None = None
        self._current, self._keyed = 0, False  # the slice that keys act on, and if it is outlined
        self.setMinimumSize(360, 200)
        self.restyled.connect(self._draw)
        frames.framed.connect(self._draw)
        workspace.selected.connect(self._draw)
        self._draw()

    def zoom(self, factor: float) -> None:
        """Zooms every input of numbers about its setting, and y about the prediction there."""
        frame, scene = self._frames.frame, self._workspace.scene
        for i, each in enumerate(self._slices):
            y = frame.at_setting.estimate if frame and frame.at_setting else np.array([np.nan])
            at = QPointF(each.view.across(np.array([each.setting]))[0], each.view.down(y)[0])
            along, up = (AxisMove(factor, share) for share in shares_of(each.view, at))
            scene = zooms.moved(
                scene, each, None if each.input.category else along, None if i else up
            )
        self._push_zoom(scene)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        frame, index = self._frames.frame, self._panel_at(self.place(event))
        if frame is None or self._held is not None:
            return
        self._outline(False)
        left = event.button() == Qt.MouseButton.LeftButton
        if (other := self.board.other_at(self.place(event))) is not None:
            self._workspace.show_response(other)
        elif index is None or is_shifted(event) or not left:
            self._pan = self._grip(self.place(event))
        elif self._slices:
            self._held = self._current = index
            self._workspace.begin_gesture()
            self.mouseMoveEvent(event)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        frame, place, board = self._frames.frame, self.place(event), self.board
        if not frame or not board.panels:
            return
        if found := board.axis_at(place):
            index, axis = found
            if frame.maps:
                across, up = (each.column for each in frame.maps.inputs)
            else:
                across, up = frame.slices[index].input.column, frame.recipe.measurements.y
            column = up if axis is board.panels[index].up else across
            edit_axis(self.window(), self._workspace, column)
        elif place.y() < board.rows[0][0].box.scenePos().y():
            edit_title(self.window(), self._workspace)
        else:
            self.mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        place = self.place(event)
        if self._held is not None and self._workspace.gesture:
            panel = self.board.panels[self._held]
            across = min(max(within(panel, place).x(), 0), panel.visible.width)
            each = inputs_of(self._workspace.scene)[self._held]
            value = panel.visible.at(across, 0)[0]
            value = min(max(value, each.low), each.high)
            self._workspace.edit("Move setting", tables.with_setting, self._held, value)
        elif self._pan and event.buttons():
            view, travel = self.board.panels[self._pan.index].visible, place - self._pan.place
            self._pan.place = place
            self._shift(self._pan, -travel.x() / view.width, travel.y() / view.height)
        else:
            self._point(place)

    def mouseReleaseEvent(self, _event: QMouseEvent) -> None:
        self._let_go()

    def leaveEvent(self, _event: QEvent) -> None:
        self.pointed.emit("")

    def wheelEvent(self, event: QWheelEvent) -> None:
        """Over an axis, only that axis is zoomed."""
        if self._held is None and (grip := self._grip(self.place(event))):
            panel, factor = self.board.panels[grip.index], wheel_zoom(event)
            shares = shares_of(panel.visible, within(panel, grip.place))
            if factor != 1:
                self._move(grip, *(AxisMove(factor, share) for share in shares))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """The arrows pan one slice, or with Shift zoom it. Page Up and Page Down choose it."""
        key, count = _KEYS(event.key()), len(self._slices)
        if not count or (key not in ARROWS and key not in _PAGES):
            event.ignore()
            return
        self._current = (self._current + _PAGES.get(key, 0)) % count
        self._outline(True)
        right, up = ARROWS.get(key, (0, 0))
        grip = _Grip(self._current, bool(right), bool(up), QPointF())
        if is_shifted(event):
            self._move(grip, AxisMove(ZOOM_STEP**right), AxisMove(ZOOM_STEP**up))
        else:
            self._shift(grip, right * PAN_STEP, up * PAN_STEP)

    def drawForeground(self, painter: QPainter, _area: QRectF) -> None:
        if self._keyed and self.hasFocus() and self._current < len(self._slices):
            box = self.board.panels[self._current].box
            painter.setPen(strokes.pen(self.palette().highlight().color(), 1.5))
            painter.drawRect(box.mapRectToScene(box.rect()))

    @property
    def _slices(self) -> tuple[Slice, ...]:
        """The slices on screen, unless they are of other columns than the scene now has."""
        frame, roles = self._frames.frame, self._workspace.scene.measurements.roles
        return frame.slices if frame and frame.recipe.measurements.roles == roles else ()

    def _outline(self, keyed: bool) -> None:
        self._keyed = keyed
        self.viewport().update()

    def _grip(self, place: QPointF) -> _Grip | None:
        if not self._slices:
            return None
        if (index := self._panel_at(place)) is not None:
            return _Grip(index, True, True, place)
        if found := self.board.axis_at(place):
            along = found[1] is not self.board.panels[found[0]].up
            return _Grip(found[0], along, not along, place)
        return None

    def _shift(self, grip: _Grip, right: float, up: float) -> None:
        self._move(grip, *shifts(self.board.panels[grip.index].visible, right, up))

    def _move(self, grip: _Grip, along: AxisMove, up: AxisMove) -> None:
        if grip.index < len(self._slices):
            self._current = grip.index
            moves = along if grip.along else None, up if grip.up else None
            self._push_zoom(zooms.moved(self._workspace.scene, self._slices[grip.index], *moves))

    def _push_zoom(self, scene: Scene) -> None:
        """Zooms and pans that follow one another are undone as one, like the letters of a word."""
        self._workspace.push("Zoom", scene, series=self)

    def _point(self, place: QPointF) -> None:
        frame, index, shape = self._frames.frame, self._panel_at(place), Qt.CursorShape
        cursor, text = shape.OpenHandCursor if self._grip(place) else shape.ArrowCursor, ""
        if self.board.other_at(place) is not None:
            cursor, text = shape.PointingHandCursor, OTHER_TIP
        elif frame and frame.slices and index is not None:
            cursor = shape.SplitHCursor
            text = _slice_readout(frame, frame.slices[index], self.board.panels[index], place)
        self.viewport().setCursor(cursor)
        self.pointed.emit(text)

    def _let_go(self) -> None:
        self._pan = None
        if self._held is not None:
            self._held = None
            self._workspace.end_gesture()

    def _panel_at(self, position: QPointF) -> int | None:
        panels = enumerate(self.board.panels)
        return next((i for i, p in panels if p.box.rect().contains(within(p, position))), None)

    def _draw(self, _frame: object = None) -> None:
        panels = self.board.panels
        selection, scene = self._workspace.selection, self._workspace.scene
        self.board.draw(
            self._frames.frame, self.theme, selection, scene.figure, scene.display.zooms
        )
        if self.board.panels is not panels:  # The slice that was being dragged in is gone.
            self._let_go()


def within(panel: Panel, position: QPointF) -> QPointF:
    return QPointF(position - panel.box.scenePos())


def _slice_readout(frame: Frame, each: Slice, panel: Panel, place: QPointF) -> str:
    if frame.failed or not each.curves:
        return ""
    curve, at = each.curves[-1], within(panel, place)
    i = int(np.abs(panel.visible.across(curve.x) - at.x()).argmin())
    y = wording.predicted(curve.prediction.part(slice(i, i + 1)), 0, frame.level)
    x = each.input.text(float(curve.x[i]))
    return f"{each.input.column.name} {x}   ·   {frame.recipe.measurements.y.name} {y}"
