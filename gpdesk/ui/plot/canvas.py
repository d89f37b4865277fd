"""The plot against one input or time, and what the mouse and the keyboard do on it."""

from dataclasses import dataclass, replace
from time import monotonic
from typing import Any, Literal

import numpy as np
from PySide6.QtCore import QEvent, QPoint, QPointF, QRect, QRectF, Qt, QTimer, Signal
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter, QSinglePointEvent, QWheelEvent
from PySide6.QtWidgets import QApplication, QRubberBand

from gpdesk.scene.answers.where import reaching
from gpdesk.scene.edits import groups, rows, tables
from gpdesk.scene.frames.cloud import Cloud, Markers
from gpdesk.scene.frames.frame import Frame
from gpdesk.scene.frames.horizon import furthest
from gpdesk.scene.scene import Scene
from gpdesk.scene.view import View, column_across, grabbed, group_input
from gpdesk.table.table import Column
from gpdesk.ui.controllers.frames import Frames
from gpdesk.ui.controllers.workspace import Workspace
from gpdesk.ui.dialogs.axis import edit_axis, edit_title
from gpdesk.ui.plot.navigation import (
    ARROWS,
    PAN_STEP,
    ZOOM_STEP,
    is_shifted,
    middle_of,
    panned,
    wheel_zoom,
    zoomed,
)
from gpdesk.ui.plot.viewer import Viewer

OTHER_TIP = "Click to work on this result."
_BAND_WAIT_MS = 12  # Moved points wait this long for the new band, so that one repaint shows both.
# These set the animation of sample curves. The rate is in radians a second.
_FRAME_MS, _TURN_RATE = 16, 0.9
# While the horizon is held within _EDGE of the view's end, the view widens by _GROWTH at each tick.
_EDGE, _GROWTH, _GROWTH_MS = 0.025, 0.015, 40
# Painting more than _MANY_TILES is slow, so a pan slides their images and renews them at intervals.
_MANY_TILES, _SLIDE_MS = 24, 250
_EDITS = "move", "horizon"  # the drags that are gestures
_GROUPS = "Hide or show groups"
_INVITATION = "Click to add a point, or drop a file here"
_OF_ANSWERS = "Click in the upper half for a yes, and in the lower half for a no"


@dataclass
class _Press:
    """A mouse button that is down, and what dragging with it does."""

    start: QPointF  # in the pixels of the view
    view: View
    action: Literal["pan", "pan across", "move", "box", "horizon"]
    row: int | None
    grip: QPointF  # the offset from the mouse to the point being dragged
    dragged: bool = False
    across: float = 0.0  # the pixel to which the horizon has been dragged


class Canvas(Viewer):
    """Draws the frames, and turns clicks, drags and keys into edits and changes of view."""

    hovered = Signal(object, object)  # x, or None outside the plot, and the nearest group's code
    boxed = Signal(QPoint)  # the screen position at which a box selection ended
    locked_click = Signal()  # The user tried to change points that are not editable.

    def __init__(self, workspace: Workspace, frames: Frames) -> None:
        super().__init__(workspace, frames)
        self._press: _Press | None = None
        self._pending: dict[str, Any] = {}
        self._band_wait = QTimer(self, singleShot=True, interval=_BAND_WAIT_MS)
        self._band_wait.timeout.connect(self._draw_pending)
        self._motion = QTimer(self, interval=_FRAME_MS, timerType=Qt.TimerType.PreciseTimer)
        self._motion.timeout.connect(lambda: self.plot.draw(phase=_TURN_RATE * monotonic()))
        self._growth = QTimer(self, singleShot=True, interval=_GROWTH_MS)
        self._growth.timeout.connect(self._widen)
        self._sliding = QTimer(self, singleShot=True, interval=_SLIDE_MS)
        self._sliding.timeout.connect(self._draw_pending)
        self._rubber = QRubberBand(QRubberBand.Shape.Rectangle, self.viewport())
        self._empty = True
        self._clicked: tuple[Scene, int] | None = None  # before a click on a group in the legend
        self.setMinimumSize(360, 200)
        workspace.changed.connect(self._show_scene)
        frames.framed.connect(self._show_frame)
        frames.clouded.connect(self._show_clouds)
        self.restyled.connect(self._restyle)
        self._restyle()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        at, view = self._in_view(event), self.plot.visible
        hit = self._hit(at)
        row, grip = hit or (None, QPointF())
        if self._press:
            return
        code, self._clicked = self.plot.legend.group_at(self.place(event)), None
        left = event.button() == Qt.MouseButton.LeftButton
        if code is not None and left:
            self._clicked = self._workspace.scene, code
            self._choose_groups(groups.toggled(*self._clicked))
        elif self.plot.other_at(at) and left and not self._on_handle(at):
            self._press = _Press(at, view, "pan across", None, grip)
        elif event.button() == Qt.MouseButton.RightButton:
            if row is not None and self._may_edit():
                self._workspace.edit("Remove point", tables.remove_rows, np.array([row]))
        elif is_shifted(event):
            self._press = _Press(at, view, "box", row, grip)
        elif left and self._on_handle(at):
            self._press = _Press(
                at, view, "horizon", None, QPointF(self.handle.across or 0, 0) - at
            )
            self._workspace.begin_gesture()
        elif left and hit and self._movable:
            self._press = _Press(at, view, "move", row, grip)
            self._workspace.begin_gesture()
        else:
            self._press = _Press(at, view, "pan", row, grip)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        at = self._in_view(event)
        left, tile = event.button() == Qt.MouseButton.LeftButton, self.plot.within(at)[1]
        if left and self._clicked:
            self._choose_groups(groups.isolated(*self._clicked))
        elif left and tile is not None and self._inside(at):
            self._workspace.edit(_GROUPS, groups.isolated, tile)
        elif self._inside(at) or self._press or not left:
            self.mousePressEvent(event)
        elif at.y() < 0:
            edit_title(self.window(), self._workspace)
        elif column := self._axis_at(at):
            edit_axis(self.window(), self._workspace, column)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        at, press = self._in_view(event), self._press
        self.hovered.emit(*(self._pointed(at) if self._inside(at) else (None, None)))
        if press is None:
            self._point_cursor(at)
            return
        travel = at - press.start
        slack = QApplication.startDragDistance() / 2
        press.dragged = press.dragged or travel.manhattanLength() > slack
        if not press.dragged:
            return
        if press.action in ("pan", "pan across"):
            self.viewport().setCursor(Qt.CursorShape.ClosedHandCursor)
            travel.setY(travel.y() * (press.action == "pan"))
            self._slide_tiles()
            self.look_at(panned(press.view, -travel))
        elif press.action == "move":
            x, y = self._point_at(self.plot.visible, at + press.grip - self.plot.origin)
            self._workspace.edit("Move point", tables.move_point, press.row, x, y)
        elif press.action == "horizon":
            press.across = (at + press.grip).x()
            self._drag_horizon(press)
        else:
            end = event.position()
            start = end - travel * self.magnification
            self._rubber.setGeometry(QRect(start.toPoint(), end.toPoint()).normalized())
            self._rubber.show()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        press, at = self._press, self._in_view(event)
        if press is None or event.button() == Qt.MouseButton.RightButton:
            return
        self._press = None
        self._rubber.hide()
        if self.plot.tiling and self.plot.tiling.sliding:
            self._draw_pending()
        if press.action in _EDITS:
            self._workspace.end_gesture()
        if press.dragged and press.action == "box":
            self._select_box(QRectF(press.start, at).normalized())
            if len(self._workspace.selection):
                self.boxed.emit(event.globalPosition().toPoint())
        elif not press.dragged and event.button() == Qt.MouseButton.LeftButton:
            self._click(press)
        self._point_cursor(at)

    def wheelEvent(self, event: QWheelEvent) -> None:
        if not self._press:
            self.zoom(wheel_zoom(event), self._in_view(event))

    def leaveEvent(self, _event: QEvent) -> None:
        self.hovered.emit(None, None)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """The arrows pan, or with Shift zoom."""
        key, view = Qt.Key(event.key()), self.plot.visible
        right, up = ARROWS.get(key, (0, 0))
        if key == Qt.Key.Key_Escape:
            self._workspace.select(np.arange(0))
        elif key not in ARROWS:
            event.ignore()
        elif is_shifted(event):
            self.look_at(zoomed(view, middle_of(view), ZOOM_STEP**right, ZOOM_STEP**up))
        else:
            self.look_at(panned(view, QPointF(right * view.width, -up * view.height) * PAN_STEP))

    def drawForeground(self, painter: QPainter, _area: QRectF) -> None:
        if self._empty:
            area, font = self.plot.box.sceneBoundingRect(), self.font()
            area.setHeight(area.height() / 6)
            font.setPointSizeF(1.35 * font.pointSizeF())
            painter.setFont(font)
            labels, theme = self._workspace.scene.measurements.labels, self.plot.picture.theme
            painter.setPen(QColor(theme.ink if labels else theme.muted))
            painter.drawText(
                area, Qt.AlignmentFlag.AlignCenter, _OF_ANSWERS if labels else _INVITATION
            )

    @property
    def _drag(self) -> str:
        return self._press.action if self._press else ""

    def _let_go(self) -> None:
        self._press = self._press if self._workspace.gesture else None
        self._rubber.hide()

    def _slide_tiles(self) -> None:
        tiling = self.plot.tiling
        if self._drag == "pan" and tiling and len(tiling.tiles) > _MANY_TILES:
            tiling.sliding = True
            if not self._sliding.isActive():
                self._sliding.start()

    def _choose_groups(self, scene: Scene) -> None:
        """The two clicks of a double-click are undone as one."""
        self._workspace.push(_GROUPS, scene, series=self._clicked)

    def _pointed(self, at: QPointF) -> tuple[float, int | None]:
        """The x under the mouse, and the group of the tile or else of the nearest curve."""
        (at, code), frame, view = self.plot.within(at), self.plot.picture.frame, self.plot.visible
        x = view.at(at.x(), at.y())[0]
        gaps = {
            curve.group.code: abs(
                view.down(np.interp([x], curve.x, curve.prediction.estimate))[0] - at.y()
            )
            for curve in (frame.mains if frame and code is None else ())
            if curve.group
        }
        return x, min(gaps, key=gaps.__getitem__, default=code)

    def _click(self, press: _Press) -> None:
        workspace = self._workspace
        if other := self.plot.other_at(press.start):
            workspace.show_response(other.key)
        elif press.row is not None:
            others = workspace.selection if press.action == "box" else np.arange(0)
            workspace.select(np.setxor1d(others, [press.row]))
        elif press.action in ("box", "horizon") or not self._inside(press.start):
            return
        elif workspace.scene.several or (len(workspace.selection) and not workspace.scene.editable):
            workspace.select(np.arange(0))
        elif self._may_edit():
            at = press.start - self.plot.origin
            if at.y() >= 0:  # Above that is the title of a panel.
                workspace.edit("Add point", tables.add_point, *self._point_at(press.view, at))

    def _point_at(self, view: View, at: QPointF) -> tuple[float, float]:
        x, y = view.at(at.x(), at.y())
        return x, rows.nearest_possible(self._workspace.scene, self._workspace.leader, y)

    def _drag_horizon(self, press: _Press) -> None:
        view = self.plot.visible
        x, _ = view.at(min(max(press.across, 0), view.width), 0)
        limit, share = furthest(self._workspace.scene), press.across / view.width
        moved = self._workspace.edit("Move the end of the forecast", reaching, min(x, limit))
        if not (moved and x < limit and (share if view.reversed_x else 1 - share) < _EDGE):
            self._growth.stop()
        elif not self._growth.isActive():
            self._growth.start()
        self._fitted = False
        self._await_band()

    def _widen(self) -> None:
        if (press := self._press) and press.action == "horizon":
            view = self.plot.visible
            self.look_at(replace(view, right=view.right + _GROWTH * (view.right - view.left)))
            self._drag_horizon(press)

    def _on_handle(self, at: QPointF) -> bool:
        """A point takes a click before the horizon's line does, but not before its label."""
        return self.handle.is_under(at, line=not self._hit(at))

    def _select_box(self, box: QRectF) -> None:
        measurements = self._workspace.scene.measurements
        codes = None if (j := group_input(measurements)) is None else measurements.inputs[j].values
        x, y = self.plot.pixels(
            column_across(measurements).coordinates, measurements.y.values, codes
        )
        inside = (x >= box.left()) & (x <= box.right()) & (y >= box.top()) & (y <= box.bottom())
        self._workspace.select(np.flatnonzero(inside))

    @property
    def _movable(self) -> bool:
        """Whether the mouse may add and move points. It cannot give a point other inputs."""
        return self._workspace.scene.editable and not self._workspace.scene.several

    def _may_edit(self) -> bool:
        if not self._workspace.scene.editable:
            self.locked_click.emit()
        return self._workspace.scene.editable

    def _hit(self, at: QPointF) -> tuple[int, QPointF] | None:
        """The row whose marker is under the mouse, and the offset from the mouse to its centre."""
        cloud = self._pending.get("cloud", self.plot.picture.cloud)
        stale = self._frames.points.busy
        if stale or not (isinstance(cloud, Markers) and self._inside(at)):
            return None
        across, down = self.plot.pixels(cloud.x, cloud.y, cloud.groups)
        i = grabbed(across - at.x(), down - at.y())
        return None if i is None else (int(cloud.rows[i]), QPointF(across[i], down[i]) - at)

    def _point_cursor(self, at: QPointF) -> None:
        shape, editable = Qt.CursorShape, self._movable
        on_group = self.plot.legend.group_at(at + self.plot.box.scenePos()) is not None
        on_other = self.plot.other_at(at)
        if on_handle := self._on_handle(at):
            cursor = shape.SizeHorCursor
        elif on_group or on_other:
            cursor = shape.PointingHandCursor
        elif self._hit(at):
            cursor = shape.SizeAllCursor if editable else shape.PointingHandCursor
        else:
            cursor = shape.CrossCursor if editable and self._inside(at) else shape.ArrowCursor
        self.viewport().setCursor(cursor)
        part = "title" if at.y() < 0 else "axis" if self._axis_at(at) else ""
        tip = part and f"Double-click to edit the {part}."
        tip = "Click to hide or show. Double-click to see it alone." if on_group else tip
        tip = OTHER_TIP if on_other else tip
        self.plot.setToolTip("Drag to change how far to forecast." if on_handle else tip)

    def _axis_at(self, at: QPointF) -> Column | None:
        measurements = self._workspace.scene.measurements
        below = at.y() > self.plot.box.height()
        return column_across(measurements) if below else measurements.y if at.x() < 0 else None

    def _in_view(self, event: QSinglePointEvent) -> QPointF:
        return QPointF(self.place(event) - self.plot.box.scenePos())

    def _inside(self, at: QPointF) -> bool:
        return bool(self.plot.box.rect().contains(at))

    def _show_scene(self, scene: Scene) -> None:
        if self._press and self._press.action in _EDITS and not self._workspace.gesture:
            self._press = None  # The document or its rows changed during the drag.
        self._follow_axes()
        self.follow_horizon()
        self._empty = scene.empty
        moving = scene.display.animate and not (scene.in_panels or scene.by_group)
        (self._motion.start if moving else self._motion.stop)()
        self.plot.label(scene.measurements, scene.figure)
        if self.plot.picture.faint != (scene.mode == "prior"):
            self.plot.draw(faint=scene.mode == "prior")

    def _show_frame(self, frame: Frame | None) -> None:
        self._pending["frame"] = frame
        self._draw_pending()

    def _show_clouds(self, cloud: Cloud | None, selection: Cloud | None) -> None:
        self._pending |= {"cloud": cloud, "selection": selection}
        if not self._frames.curves.busy:
            self._draw_pending()
        elif not self._band_wait.isActive():
            self._band_wait.start()

    def _draw_pending(self) -> None:
        self._band_wait.stop()
        if self._sliding.isActive() and self._drag:
            return
        frame = self._pending.get("frame", self.plot.picture.frame)
        if frame and frame.others and frame.row != self._workspace.scene.shown:
            return  # The new response's points would be drawn in the panel of the old one.
        self.plot.draw(**self._pending)
        self._pending = {}
        self._slide_tiles()

    def _restyle(self) -> None:
        self.plot.draw(theme=self.theme)
        self.plot.label(self._workspace.scene.measurements, self._workspace.scene.figure)
