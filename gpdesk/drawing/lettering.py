"""Fits the user's words into their room: wrapped, slanted, or else shortened. None is HTML."""

import math
from bisect import bisect
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import zip_longest

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QPainter

_LONGEST = 200  # characters; no axis has room for more
_MAX_LINES = 3  # Any more text is elided.
MAX_CHARACTERS = 1000  # More cannot fit in those lines, and would be slow to measure.
_SLANT = 45  # degrees
_SINE = math.sin(math.radians(_SLANT))


@dataclass(frozen=True)
class Lettering:
    """Some lines of text, centred on a point and turned anticlockwise about it."""

    lines: tuple[str, ...]
    centre: QPointF
    angle: float = 0

    def paint(self, painter: QPainter, metrics: QFontMetricsF) -> None:
        painter.save()
        painter.translate(self.centre)
        painter.rotate(-self.angle)
        top = -len(self.lines) * metrics.height() / 2 + metrics.ascent()
        for i, line in enumerate(self.lines):
            start = QPointF(-metrics.horizontalAdvance(line) / 2, top + i * metrics.height())
            painter.drawText(start, line)
        painter.restore()

    def area(self, metrics: QFontMetricsF) -> QRectF:
        """The upright rectangle that holds it."""
        width = max(map(metrics.horizontalAdvance, self.lines), default=0.0)
        height, turn = len(self.lines) * metrics.height(), math.radians(self.angle)
        cosine, sine = math.cos(turn), abs(math.sin(turn))
        area = QRectF(0, 0, width * cosine + height * sine, width * sine + height * cosine)
        area.moveCenter(self.centre)
        return area


def wrapped(text: str, font: QFont, width: float, most: int = _MAX_LINES) -> list[str]:
    """Breaks text into at most so many lines, between words if it can, and elides the last."""
    metrics, lines = QFontMetricsF(font), list[str]()
    rest = " ".join(text[:MAX_CHARACTERS].split())
    while rest and len(lines) < most - 1 and metrics.horizontalAdvance(rest) > width:
        ends = range(1, len(rest))
        end = max(1, bisect(ends, width, key=lambda n: metrics.horizontalAdvance(rest[:n])))
        space = rest.rfind(" ", 0, end + 1)
        end = space if space > 0 else end
        lines.append(rest[:end])
        rest = rest[end:].lstrip()
    if metrics.horizontalAdvance(rest) > width:
        rest = metrics.elidedText(rest, Qt.TextElideMode.ElideRight, width)
    return [*lines, rest] if rest else lines


def paint_lines(painter: QPainter, start: QPointF, lines: list[str], font: QFont, ink: str) -> None:
    metrics = QFontMetricsF(font)
    painter.setFont(font)
    painter.setPen(QColor(ink))
    for i, line in enumerate(lines):
        painter.drawText(start + QPointF(0, metrics.ascent() + i * metrics.height()), line)


def line_height(font: QFont) -> float:
    return QFontMetricsF(font).height()


def shortened(levels: dict[int, str], metrics: QFontMetricsF, width: float) -> list[str]:
    """Labels that fit the width and can still be told apart.

    Labels that would read alike lose the start that they share, instead of their ends. If
    there is no room even for that, they are numbered.
    """

    def cut(text: str) -> str:
        return metrics.elidedText(text[:_LONGEST], Qt.TextElideMode.ElideRight, width)

    labels = [" ".join(label.split()) for label in levels.values()]
    texts = list(map(cut, labels))
    for _ in range(_MAX_LINES):
        for twin in [text for text, count in Counter(texts).items() if count > 1]:
            alike = [i for i, text in enumerate(texts) if text == twin]
            letters = enumerate(zip_longest(*(labels[i] for i in alike)))
            shared = next((n for n, each in letters if len(set(each)) > 1), 0)
            for i in alike:
                texts[i] = _from_difference(labels[i], shared, cut)
    counts = Counter(texts)
    pairs = zip(levels, texts, strict=True)
    return [text if counts[text] == 1 else f"#{code + 1}" for code, text in pairs]


def _from_difference(label: str, shared: int, cut: Callable[[str], str]) -> str:
    """The label's first letters, if there is room, and then the part in which it differs."""
    word = max(label.rfind(mark, 0, shared) for mark in " _-") + 1
    for start in dict.fromkeys((word, shared)):
        for kept in 3, 0:
            text = f"{label[:kept]}…{label[start:]}"
            if start > kept and cut(text).startswith(text[: kept + 2 + shared - start]):
                return cut(text)
    return cut(label[min(shared, len(label) - 1) :])


def category_labels(
    levels: dict[int, str],
    places: Sequence[float],
    font: QFont,
    pitch: float,
    depth: float,
    margin: float,
) -> list[Lettering]:
    """Labels below a horizontal axis, at most `depth` deep and `margin` to the left of it.

    They are horizontal or wrapped if that shows them whole, and otherwise slanted or upright.
    """
    labels, metrics = list(levels.values()), QFontMetricsF(font)
    line = metrics.height()
    room = pitch - line / 3
    blocks = _whole(labels, font, room, depth / line)
    if not blocks:
        widths = [metrics.horizontalAdvance(label[:_LONGEST]) for label in labels]
        lengths = [min(width, (depth - line * _SINE) / _SINE) for width in widths]
        reach = max(n * _SINE - at for n, at in zip(lengths, places, strict=True))
        slanted = pitch * _SINE >= 0.85 * line and reach <= margin
        angle, length, breadth = (
            (_SLANT, max(lengths) + 1, pitch * _SINE) if slanted else (90, depth, pitch)
        )
        turned = length > room
        blocks = _whole(labels, font, length, breadth / line - 0.3) if turned else []
        blocks = blocks or [[text] for text in shortened(levels, metrics, max(length, room))]
        if turned:
            return [_hung(*each, angle, metrics) for each in zip(blocks, places, strict=True)]
    pairs = zip(blocks, places, strict=True)
    return [Lettering(tuple(block), QPointF(at, len(block) * line / 2)) for block, at in pairs]


def _whole(labels: list[str], font: QFont, width: float, lines: float) -> list[list[str]]:
    """The lines of each label, or nothing if a word of any label would be broken or lost."""
    blocks = []
    for label in labels:
        blocks.append(wrapped(label, font, width, min(max(int(lines), 1), _MAX_LINES)))
        if " ".join(blocks[-1]).split() != label.split():
            return []
    return blocks


def _hung(lines: list[str], at: float, angle: float, metrics: QFontMetricsF) -> Lettering:
    """A turned label whose end is at its tick."""
    half, turn = max(map(metrics.horizontalAdvance, lines), default=0) / 2, math.radians(angle)
    drop = half * math.sin(turn) + len(lines) * metrics.height() / 2 * math.cos(turn)
    return Lettering(tuple(lines), QPointF(at - half * math.cos(turn), drop + 1), angle)
