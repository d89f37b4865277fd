"""The title of a small plot, and the heading of a figure."""

from typing import Any

import pyqtgraph as pg
from PySide6.QtCore import QPointF
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QPainter

from gpdesk.drawing.lettering import MAX_CHARACTERS, line_height, paint_lines, wrapped

_SMALLEST = 0.7  # the share of its size to which a title may shrink


class Title(pg.GraphicsWidget):
    """One line of text above a plot, which shrinks a little to fit and is then elided."""

    _text = _ink = ""

    def show_title(self, text: str, ink: str, below: float = 2) -> None:
        self._text, self._ink = text, ink
        self.setFixedHeight(line_height(self.font()) + below)
        self.update()

    def paint(self, painter: QPainter, *_: Any) -> None:
        font, width = self.font(), self.size().width()
        needed = QFontMetricsF(font).horizontalAdvance(self._text[:MAX_CHARACTERS]) + 2
        scale = min(max(width / needed, _SMALLEST), 1)
        painter.save()
        painter.translate(0, (1 - scale) * QFontMetricsF(font).ascent())
        painter.scale(scale, scale)
        paint_lines(
            painter, QPointF(), wrapped(self._text, font, width / scale, 1), font, self._ink
        )
        painter.restore()
        painter.setFont(font)
        painter.setPen(QColor(self._ink))


class Heading(pg.GraphicsWidget):
    """The figure's title, in bold. It wraps, and takes no space if it is empty."""

    def __init__(self) -> None:
        super().__init__()
        self.text = self._ink = ""
        self.setFixedHeight(0)

    def show_title(self, text: str, ink: str) -> None:
        if (text, ink) != (self.text, self._ink):
            self.text, self._ink = text, ink
            self.resizeEvent(None)

    def resizeEvent(self, _event: Any) -> None:
        count = len(self._lines())
        self.setFixedHeight(count and (count + 0.4) * line_height(self._bold()))
        self.update()

    def paint(self, painter: QPainter, *_: Any) -> None:
        paint_lines(painter, QPointF(), self._lines(), self._bold(), self._ink)

    def _lines(self) -> list[str]:
        return wrapped(self.text, self._bold(), self.size().width())

    def _bold(self) -> QFont:
        font = QFont(self.font())
        font.setBold(True)
        return font
