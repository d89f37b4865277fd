"""The steps of zooming and panning, which the plot, the profiler and the maps share."""

from dataclasses import replace

from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QInputEvent, QWheelEvent

from gpdesk.scene.edits.zooms import AxisMove
from gpdesk.scene.view import View

ZOOM_STEP, PAN_STEP = 1.4, 0.1  # for each key press: a factor, and a share of the view
ARROWS = {  # how far each goes to the right, and up
    Qt.Key.Key_Left: (-1, 0),
    Qt.Key.Key_Right: (1, 0),
    Qt.Key.Key_Up: (0, 1),
    Qt.Key.Key_Down: (0, -1),
}


def is_shifted(event: QInputEvent) -> bool:
    return bool(event.modifiers() & Qt.KeyboardModifier.ShiftModifier)


def wheel_zoom(event: QWheelEvent) -> float:
    """The factor for a turn of the wheel, which is 1.2 for one notch."""
    return float(1.0015 ** event.angleDelta().y())


def middle_of(view: View) -> QPointF:
    return QPointF(view.width / 2, view.height / 2)


def shares_of(view: View, at: QPointF) -> tuple[float, float]:
    """How far a pixel lies along each axis from its lower end. One outside counts as the middle."""
    along, up = at.x() / view.width, 1 - at.y() / view.height
    along, up = (share if 0 <= share <= 1 else 0.5 for share in (along, up))
    return 1 - along if view.reversed_x else along, 1 - up if view.reversed_y else up


def shifts(view: View, right: float, up: float) -> tuple[AxisMove, AxisMove]:
    """The moves of the axes that pan by these shares of the view, as they lie on the screen."""
    right, up = -right if view.reversed_x else right, -up if view.reversed_y else up
    return AxisMove(shift=right), AxisMove(shift=up)


def zoomed(view: View, about: QPointF, along: float, up: float) -> View:
    """The view magnified by these factors about a pixel."""
    corner = QPointF(about.x() * (1 - 1 / along), about.y() * (1 - 1 / up))
    return panned(view, corner, 1 / along, 1 / up)


def panned(view: View, corner: QPointF, wide: float = 1, high: float = 1) -> View:
    """The view with its top left at the pixel `corner`, and its sides scaled by these factors."""
    across, up = view.right - view.left, view.top - view.bottom
    x, y = corner.x() / view.width, corner.y() / view.height
    left = view.left + across * (1 - x - wide if view.reversed_x else x)
    top = view.top - up * (1 - y - high if view.reversed_y else y)
    return replace(view, left=left, right=left + across * wide, bottom=top - up * high, top=top)
