"""Icons that follow the palette, labels and buttons, and the light and dark appearance."""

from collections.abc import Callable
from html import escape
from typing import TypeVar

from PySide6.QtCore import QByteArray, QPoint, QRect, QRectF, QSize, Qt
from PySide6.QtGui import (
    QAction,
    QColor,
    QFont,
    QIcon,
    QIconEngine,
    QPainter,
    QPaintEvent,
    QPalette,
    QPixmap,
)
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QApplication, QLabel, QPushButton, QSpinBox, QToolButton, QWidget

from gpdesk.assets import asset
from gpdesk.table.wording import shortened

W = TypeVar("W", bound=QWidget)
SCHEMES = {
    "System": Qt.ColorScheme.Unknown,
    "Light": Qt.ColorScheme.Light,
    "Dark": Qt.ColorScheme.Dark,
}


def set_appearance(name: str) -> None:
    hints, scheme = QApplication.styleHints(), SCHEMES[name]
    QApplication.setPalette(QPalette())
    hints.setColorScheme(scheme)
    if scheme == Qt.ColorScheme.Dark and hints.colorScheme() != scheme:
        QApplication.setPalette(_dark_palette())  # Plain X11 desktops ignore the scheme.


def _dark_palette() -> QPalette:
    role = QPalette.ColorRole
    palette = QPalette(QColor("#3a4048"), QColor("#2b3037"))
    palette.setColor(role.Base, QColor("#14171b"))
    palette.setColor(role.AlternateBase, QColor("#22262c"))
    palette.setColor(role.Highlight, QColor("#2f86c1"))
    palette.setColor(role.Accent, QColor("#2f86c1"))
    palette.setColor(role.Link, QColor("#56b4e9"))
    palette.setColor(role.PlaceholderText, QColor("#8a93a0"))
    for text in role.Text, role.WindowText, role.ButtonText:
        palette.setColor(text, QColor("#e6e9ee"))
        palette.setColor(QPalette.ColorGroup.Disabled, text, QColor("#757d88"))
    return palette


def configured(widget: W, **properties: object) -> W:
    """Set Qt properties by name. PySide's type stubs reject most of them in constructors."""
    for name, value in properties.items():
        getattr(widget, f"set{name[0].upper()}{name[1:]}")(value)
    return widget


def small_font() -> QFont:
    """The font of the small pictures that share a tab."""
    font = QApplication.font()
    font.setPointSizeF(0.85 * font.pointSizeF())
    return font


def plain_label(text: str = "", *, wrap: bool = False, bold: bool = False) -> QLabel:
    """A label of plain text. Qt would otherwise guess whether a column's name is HTML."""
    label = QLabel(text, textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
    if bold:
        font = label.font()
        font.setBold(True)
        label.setFont(font)
    return label


def selectable_label(text: str = "") -> QLabel:
    label = plain_label(text, wrap=True)
    return configured(label, textInteractionFlags=Qt.TextInteractionFlag.TextSelectableByMouse)


def paragraph(text: str = "") -> QLabel:
    """Wrapped text that takes the width it is given, however long its words are."""
    label = plain_label(text, wrap=True)
    label.setMinimumWidth(1)
    return label


def muted_label(text: str = "") -> QLabel:
    label = plain_label(text, wrap=True)
    return configured(label, foregroundRole=QPalette.ColorRole.PlaceholderText)


def short_label(text: str, characters: int = 16) -> QLabel:
    """A label that shortens a long name, and shows all of it in the tooltip."""
    label = plain_label(shortened(text, characters))
    return configured(label, toolTip=f"<p>{escape(text)}</p>")


class ElidedLabel(QLabel):
    """One line that leaves out its middle to fit. It asks for `most` digits' width at most."""

    def __init__(self, text: str = "", most: int = 16) -> None:
        super().__init__(textFormat=Qt.TextFormat.PlainText)
        self._most = most
        self.setText(text)

    def setText(self, text: str) -> None:
        super().setText(text)
        self.setToolTip(text and f"<p>{escape(text)}</p>")

    def sizeHint(self) -> QSize:
        most = self.fontMetrics().horizontalAdvance("0") * self._most
        return (super().sizeHint() + QSize(1, 0)).boundedTo(QSize(most, most))

    minimumSizeHint = sizeHint  # noqa: N815

    def paintEvent(self, _event: QPaintEvent) -> None:
        text = self.fontMetrics().elidedText(
            self.text(), Qt.TextElideMode.ElideMiddle, self.width()
        )
        with QPainter(self) as painter:
            painter.drawText(self.rect(), self.alignment(), text)


def literal(text: str) -> str:
    """The text for a button or a menu, which would take a lone & as the mark of a shortcut."""
    return text.replace("&", "&&")


def push_button(text: str, act: Callable[[], object], tip: str = "") -> QPushButton:
    button = configured(QPushButton(text), toolTip=tip)
    button.clicked.connect(lambda: act())  # noqa: PLW0108 - Qt must not pass `checked`
    return button


def spin_box(name: str, low: int, high: int) -> QSpinBox:
    """A spin box that reports a typed number only when the typing is finished."""
    box = QSpinBox(minimum=low, maximum=high)
    return configured(box, keyboardTracking=False, accessibleName=name)


def action_button(action: QAction) -> QPushButton:
    button = push_button(action.iconText(), action.trigger, action.toolTip())
    return configured(button, icon=action.icon())


def icon_button(name: str, tip: str) -> QToolButton:
    button = QToolButton(autoRaise=True)
    return configured(button, icon=icon(name), toolTip=tip, accessibleName=tip)


def icon(name: str, checked: str | None = None) -> QIcon:
    return QIcon(_Engine(name, checked or name))


class _Engine(QIconEngine):
    """Paints a line icon in the current palette's text colour."""

    def __init__(self, off: str, on: str) -> None:
        super().__init__()
        self._names = off, on

    def clone(self) -> QIconEngine:
        return _Engine(*self._names)

    def paint(self, painter: QPainter, rect: QRect, mode: QIcon.Mode, state: QIcon.State) -> None:
        groups = QPalette.ColorGroup
        group = groups.Disabled if mode == QIcon.Mode.Disabled else groups.Active
        colour = QApplication.palette().color(group, QPalette.ColorRole.WindowText)
        svg = asset(f"icons/{self._names[state == QIcon.State.On]}.svg").read_bytes()
        tinted = QByteArray(svg.replace(b"currentColor", colour.name().encode()))
        QSvgRenderer(tinted).render(painter, QRectF(rect))

    def pixmap(self, size: QSize, mode: QIcon.Mode, state: QIcon.State) -> QPixmap:
        if size.isEmpty():  # A layout can squeeze a button to nothing for a moment.
            return QPixmap()
        pixmap = QPixmap(size)
        pixmap.fill(Qt.GlobalColor.transparent)
        with QPainter(pixmap) as painter:
            self.paint(painter, QRect(QPoint(), size), mode, state)
        return pixmap
