"""What the mouse and the keyboard do on the maps: zoom, pan, edit points and draw outlines."""

from dataclasses import dataclass, replace

import numpy as np
from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, QTimer, Signal
from PySide6.QtGui import (
    QColor,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QShortcut,
    QWheelEvent,
)
from PySide6.QtWidgets import QApplication

from gpdesk.arrays import Array
from gpdesk.drawing import strokes
from gpdesk.drawing.maps import paint_outline, possible_area
from gpdesk.drawing.panels import Panel
from gpdesk.drawing.theme import LIGHT
from gpdesk.scene.edits import rows, survey, tables, zooms
from gpdesk.scene.edits.zooms import AxisMove
from gpdesk.scene.frames.maps import Maps, is_on_ground
from gpdesk.scene.frames.outlines import Outline
from gpdesk.scene.inputs import setting_of
from gpdesk.scene.scene import Scene
from gpdesk.scene.view import View
from gpdesk.table import wording
from gpdesk.ui.controllers.frames import Frames
from gpdesk.ui.controllers.workspace import Workspace
from gpdesk.ui.dialogs import table_forms
from gpdesk.ui.plot.board_view import BoardView, within
from gpdesk.ui.plot.navigation import (
    ARROWS,
    PAN_STEP,
    ZOOM_STEP,
    is_shifted,
    shares_of,
    shifts,
    wheel_zoom,
)

_KEYS = Qt.Key
_DRAWING_KEYS = _KEYS.Key_Return, _KEYS.Key_Enter, _KEYS.Key_Escape, _KEYS.Key_Backspace


@dataclass
class _Carried:
    """A point that is held on a map."""

    row: int
    maps: Maps  # as they were at the press, since their axes may follow the point
    panel: int
    start: QPointF
    start_setting: Array
    dragged: bool = False


@dataclass
class _MapPress:
    """A button that is down on a map. It is a click, unless the mouse moves far enough to pan."""

    panel: int
    place: QPointF
    dragged: bool = False


class MapView(BoardView):
    """Adds what is done on maps. Both maps always show the same range."""

    locked_click = Signal()
    swapped = Signal()  # `placing` has changed.
    tool_changed = Signal()  # `drawing` has changed.
    placing = 1  # whether a click on a map of yes or no places a 0 or a 1
    drawing = ""  # the field of the survey that is being drawn, if any
    _corners: tuple[tuple[float, float], ...] = ()  # those that it has so far
    _next: tuple[float, float] | None = None  # the next corner; None puts it in the middle
    _carried: _Carried | None = None
    _press: _MapPress | None = None

    def __init__(self, workspace: Workspace, frames: Frames) -> None:
        super().__init__(workspace, frames)
        self._zooms = workspace.scene.display.zooms
        # These end a drawing even if the focus has gone elsewhere, as it does when a tab opens.
        ends = {"Return": self._finish, "Enter": self._finish, "Esc": self._cancel}
        self._endings = [QShortcut(key, self, end) for key, end in ends.items()]
        self._cancel()
        workspace.changed.connect(self._follow)
        workspace.opened.connect(lambda _: self._cancel())
        workspace.drawing_wanted.connect(self._start)

    def zoom(self, factor: float) -> None:
        if self._maps:
            self._move_map(AxisMove(factor), AxisMove(factor))
        else:
            super().zoom(factor)

    def place_next(self, answer: int) -> None:
        self.placing = answer
        self.swapped.emit()

    def event(self, event: QEvent) -> bool:
        """While an outline is drawn, Backspace is not the shortcut that deletes rows."""
        asked = event.type() == QEvent.Type.ShortcutOverride
        if asked and isinstance(event, QKeyEvent) and self.drawing and event.key() in _DRAWING_KEYS:
            event.accept()
            return True
        return bool(super().event(event))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        place, workspace = self.place(event), self._workspace
        if not (maps := self._maps):
            super().mousePressEvent(event)
        elif not self._carried and (index := self._panel_at(place)) is not None:
            hit = self._row_at(maps, index, place)
            left = event.button() == Qt.MouseButton.LeftButton
            if hit is not None and left and workspace.scene.editable and self._is_current:
                start = workspace.scene.measurements.places(np.array([hit]))[0]
                self._carried = _Carried(hit, maps, index, place, start)
                workspace.begin_gesture()
            else:
                self._press = _MapPress(index, place)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if self.drawing:
            self._finish()
        else:
            super().mouseDoubleClickEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        place = self.place(event)
        if self._carried and self._workspace.gesture:
            self._carry(self._carried, place)
        elif (press := self._press) and event.buttons():
            travel, view = place - press.place, self.board.panels[0].visible
            if press.dragged or travel.manhattanLength() >= QApplication.startDragDistance():
                press.place, press.dragged = place, True
                self.viewport().setCursor(Qt.CursorShape.ClosedHandCursor)
                self._shift_map(-travel.x() / view.width, travel.y() / view.height)
        else:
            super().mouseMoveEvent(event)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        press = self._press
        if self._carried and self._workspace.gesture and not self._carried.dragged:
            self._workspace.select(np.array([self._carried.row]))
        self._let_go()
        if press and not press.dragged and (maps := self._maps):
            self._click(maps, press, event)

    def wheelEvent(self, event: QWheelEvent) -> None:
        place, factor = self.place(event), wheel_zoom(event)
        if not self._maps:
            super().wheelEvent(event)
        elif (index := self._panel_at(place)) is not None and factor != 1 and not self._carried:
            panel = self.board.panels[index]
            shares = shares_of(panel.visible, within(panel, place))
            self._move_map(*(AxisMove(factor, share) for share in shares))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """The arrows pan, or with Shift zoom. While drawing, Space puts a corner in the middle."""
        key = _KEYS(event.key())
        if not self._maps:
            super().keyPressEvent(event)
        elif key in ARROWS:
            self._next = None
            if is_shifted(event):
                self.zoom(ZOOM_STEP ** sum(ARROWS[key]))
            else:
                self._shift_map(*(way * PAN_STEP for way in ARROWS[key]))
        elif key == _KEYS.Key_Space and self.drawing:
            self._set_corners(*self._corners, self._next_corner)
        elif key == _KEYS.Key_Space:
            self.place_next(1 - self.placing)
        elif not (self.drawing and key in _DRAWING_KEYS):
            event.ignore()
        elif key == _KEYS.Key_Backspace:
            self._set_corners(*self._corners[:-1])
        elif key == _KEYS.Key_Escape:
            self._cancel()
        else:
            self._finish()

    def drawForeground(self, painter: QPainter, area: QRectF) -> None:
        super().drawForeground(painter, area)
        for panel in self.board.panels if self.drawing and self._maps else ():
            view, corners = panel.visible, np.array([*self._corners, self._next_corner])
            line = corners if self.drawing == "section" else np.vstack([corners, corners[:1]])
            painter.save()
            painter.translate(panel.box.scenePos())
            painter.setClipRect(panel.box.rect())
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            paint_outline(painter, view, Outline.of(self.drawing, [line], view))
            x, y = view.across(corners[:, 0]), view.down(corners[:, 1])
            strokes.markers(painter, x, y, "square", 7, QColor("#ffffff"), QColor(LIGHT.ink))
            painter.restore()

    def paintEvent(self, event: QPaintEvent) -> None:
        """Ask for maps that fill the panels, whose size is known only once they are painted."""
        super().paintEvent(event)
        if (maps := self._maps) and maps.plane.ground:
            view = self.board.panels[0].visible
            QTimer.singleShot(0, self, lambda: self._frames.fill_map((view.width, view.height)))

    @property
    def _maps(self) -> Maps | None:
        return self._frames.frame.maps if self._frames.frame else None

    @property
    def _is_current(self) -> bool:
        """In an outdated frame, the points' row numbers may be wrong."""
        frame = self._frames.frame
        return bool(frame and frame.recipe.measurements == self._workspace.scene.measurements)

    @property
    def _next_corner(self) -> tuple[float, float]:
        view = self.board.panels[0].visible
        return self._next or view.at(view.width / 2, view.height / 2)

    def _follow(self, scene: Scene) -> None:
        """The last image moves at once, and the one for the new range comes after it."""
        if self.drawing and not (scene.mapped and is_on_ground(scene)):
            self._cancel()
        moved, self._zooms = scene.display.zooms != self._zooms, scene.display.zooms
        if moved and self._maps:
            self._draw()

    def _start(self, kind: str) -> None:
        scene = self._workspace.scene
        if scene.measurements.coordinates and not (scene.mapped and is_on_ground(scene)):
            self._workspace.edit("Change display", tables.with_display, layout="map", pair=())
        if is_on_ground(self._workspace.scene):
            self._use(kind)
            self.setFocus()

    def _use(self, kind: str) -> None:
        """The corners so far are kept if one kind of outline takes the place of the other."""
        kept = self._corners if {kind, self.drawing} <= {"boundary", "area"} else ()
        self.drawing, self._next = kind, None
        self._set_corners(*kept)
        for shortcut in self._endings:
            shortcut.setEnabled(bool(kind))
        self.tool_changed.emit()

    def _cancel(self) -> None:
        self._use("")

    def _closes(self, view: View, at: QPointF) -> bool:
        """Whether a click is on the first corner of an outline that has enough of them."""
        if self.drawing == "section" or len(self._corners) < 3:
            return False
        x, y = np.array(self._corners[:1]).T
        return view.point_under(at.x(), at.y(), x, y) is not None

    def _set_corners(self, *corners: tuple[float, float]) -> None:
        self._corners = corners
        self.viewport().update()

    def _finish(self) -> None:
        """If there are too few corners, the drawing goes on."""
        kind, corners = self.drawing, np.reshape(self._corners, (-1, 2))
        if self._workspace.edit(f"Draw {kind}", survey.with_drawn, kind, corners):
            self._cancel()

    def _shift_map(self, right: float, up: float) -> None:
        self._move_map(*shifts(self.board.panels[0].visible, right, up))

    def _move_map(self, along: AxisMove, up: AxisMove) -> None:
        if maps := self._maps:
            seen = self.board.panels[0].visible
            self._push_zoom(zooms.map_moved(self._workspace.scene, maps, seen, along, up))

    def _point(self, place: QPointF) -> None:
        if not (maps := self._maps) or (index := self._panel_at(place)) is None:
            super()._point(place)
            return
        panel = self.board.panels[index]
        if self.drawing:
            self._next = panel.visible.at(*within(panel, place).toTuple())
            self.viewport().update()
        self.viewport().setCursor(Qt.CursorShape.CrossCursor)
        self.pointed.emit(_readout(maps, panel, place))

    def _let_go(self) -> None:
        super()._let_go()
        carried, self._carried, self._press = self._carried, None, None
        if carried:
            self._workspace.end_gesture()

    def _row_at(self, maps: Maps, index: int, place: QPointF) -> int | None:
        panel = self.board.panels[index]
        at, (x, y, _) = within(panel, place), maps.points.T
        under = panel.visible.point_under(at.x(), at.y(), x, y)
        return None if under is None or maps.crowded or self.drawing else int(maps.rows[under])

    def _carry(self, point: _Carried, place: QPointF) -> None:
        travel = (place - point.start).manhattanLength()
        point.dragged = point.dragged or travel > QApplication.startDragDistance() / 2
        if point.dragged:
            panel, maps = self.board.panels[point.panel], point.maps
            at, seen = within(panel, place).toTuple(), panel.visible
            if maps.plane.triangle or maps.plane.ground:
                under = np.array([seen.at(*at)])
            else:
                lows, highs = zip(*((each.low, each.high) for each in maps.inputs), strict=True)
                view = replace(maps.view, width=seen.width, height=seen.height)
                under = np.clip([view.at(*at)], lows, highs)
            x = maps.plane.settings(under, point.start_setting)[0]
            places = {j: x[j] for j in maps.plane.moving}
            self._workspace.edit("Move point", rows.move_on_map, point.row, places)

    def _click(self, maps: Maps, press: _MapPress, event: QMouseEvent) -> None:
        workspace, frame = self._workspace, self._frames.frame
        panel = self.board.panels[press.panel]
        view, at = panel.visible, within(panel, press.place)
        hit, place = self._row_at(maps, press.panel, press.place), view.at(at.x(), at.y())
        removing = event.button() == Qt.MouseButton.RightButton
        same = frame and frame.recipe.measurements.roles == workspace.scene.measurements.roles
        if not same or (hit is not None and not self._is_current):
            return
        if self.drawing and not removing and self._closes(view, at):
            self._finish()
        elif self.drawing:
            self._set_corners(*(self._corners[:-1] if removing else (*self._corners, place)))
        elif hit is not None and not removing:
            workspace.select(np.array([hit]))
        elif not workspace.scene.editable:
            self.locked_click.emit()
        elif hit is not None:
            workspace.edit("Remove point", tables.remove_rows, np.array([hit]))
        elif not removing and _is_possible(maps, view, at):
            x = maps.plane.settings(np.array([place]), setting_of(workspace.scene))[0]
            if maps.answers:
                answer = float(self.placing != is_shifted(event))
                workspace.edit("Add point", tables.add_point, *x, answer)
            else:
                table_forms.add_point(self.window(), workspace, x)


def _is_possible(maps: Maps, view: View, at: QPointF) -> bool:
    return (area := possible_area(maps, view)) is None or area.contains(at)


def _readout(maps: Maps, panel: Panel, place: QPointF) -> str:
    from scipy.ndimage import map_coordinates

    plane, view, at = maps.plane, panel.visible, within(panel, place)
    possible, under = _is_possible(maps, view, at), np.array([view.at(at.x(), at.y())])
    if not (possible or plane.ground):
        return "" if plane.triangle else "No blend is possible here."
    x = plane.settings(under, maps.setting)[0].tolist()
    if plane.ground and plane.ground.coordinates.lonlat:
        x[plane.pair[0]] = plane.ground.longitudes(under[:, 0]).item()
    parts = [f"{plane.inputs[j].column.name} {plane.inputs[j].text(x[j])}" for j in plane.shown]
    extent = replace(maps.extent, width=1, height=1, reversed_x=False, reversed_y=True)
    shares = np.array([extent.down(under[0, 1]), extent.across(under[0, 0])]).clip(0, 1 - 1e-9)
    for surface in maps.surfaces if possible else ():
        cell = shares * surface.values.shape - 0.5  # from the middle of the first
        cell = cell if plane.ground else cell.round()
        value = map_coordinates(surface.values, cell[:, None], order=1, mode="nearest").item()
        size = value if surface.log else surface.high - surface.low
        parts.append(f"{surface.title} {wording.to_match(value, size / 10)}")
    return "   ·   ".join(parts)
