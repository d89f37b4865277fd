"""A picture of the figure as it will be exported, which is redrawn without stalling."""

from collections.abc import Generator

from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt, QTimer, Signal
from PySide6.QtGui import QHideEvent, QImage, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QWidget

from gpdesk.drawing.figure import Figure

_MARGIN = 12  # pixels around the page
_LARGEST = 7.5  # pixels to the millimetre: twice life size, beyond which small text looks safe


class FigurePreview(QWidget):
    """Paints one step of the figure at each turn of the event loop, and shows it when whole."""

    worded = Signal(object)  # the automatic words of the legend, by key

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Preview of the figure")
        self.setMinimumSize(320, 240)
        self.figure: Figure | None = None
        self.image = QImage()
        self._steps: Generator[None, None, None] | None = None
        self._timer = QTimer(self)
        self._timer.timeout.connect(self._step)

    @property
    def busy(self) -> bool:
        return self._timer.isActive()

    def show_figure(self, figure: Figure) -> None:
        self._stop()
        self.figure, self._steps = figure, self._painting(figure)
        self._timer.start()

    def resizeEvent(self, _event: QResizeEvent) -> None:
        if self.figure:
            self.show_figure(self.figure)

    def hideEvent(self, event: QHideEvent) -> None:
        if not event.spontaneous():
            self._stop()

    def paintEvent(self, _event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), self.palette().mid())
            if self.image.isNull():
                painter.drawText(self.rect(), Qt.AlignmentFlag.AlignCenter, "Drawing…")
                return
            page = QRectF(QPointF(), self.image.deviceIndependentSize())
            page.moveCenter(QRectF(self.rect()).center())
            painter.drawImage(page.topLeft().toPoint(), self.image)

    def _painting(self, figure: Figure) -> Generator[None, None, None]:
        page, ratio = QSizeF(figure.page.width, figure.page.height), self.devicePixelRatioF()
        room = QSizeF(self.width() - 2 * _MARGIN, self.height() - 2 * _MARGIN)
        size = page.scaled(room.boundedTo(page * _LARGEST), Qt.AspectRatioMode.KeepAspectRatio)
        image = QImage((size * ratio).toSize(), QImage.Format.Format_RGB32)
        for words in figure.painting(image):
            self.worded.emit(words)
            yield
        image.setDevicePixelRatio(ratio)
        self.image = image
        self.update()

    def _step(self) -> None:
        if self._steps is None or next(self._steps, self) is self:
            self._stop()

    def _stop(self) -> None:
        self._timer.stop()
        if self._steps:
            self._steps.close()
        self._steps = None
