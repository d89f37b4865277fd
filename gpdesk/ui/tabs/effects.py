"""Which inputs matter, as shares of the function's variance."""

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QFrame, QGridLayout, QScrollArea, QWidget

from gpdesk.analysis.blends import Blend
from gpdesk.analysis.effects.effects import Effects, effects
from gpdesk.drawing import strokes
from gpdesk.drawing.theme import Theme, translucent
from gpdesk.errors import InputError
from gpdesk.gp.fit import Fit
from gpdesk.scene.frames.frame import Frame
from gpdesk.ui.controllers.analysis_runner import AnalysisRunner
from gpdesk.ui.controllers.frames import Frames
from gpdesk.ui.widgets.looks import configured, plain_label, short_label

_KEY = (
    "How much of the variation each input accounts for. Solid: by itself. "
    "Faint: together with other inputs. Line: the likely range."
)


class EffectsTab(QScrollArea):
    def __init__(self, frames: Frames) -> None:
        super().__init__()
        configured(self, widgetResizable=True, frameShape=QFrame.Shape.NoFrame)
        self.effects: Effects | None = None
        runner = AnalysisRunner(self, frames, _effects)
        runner.answered.connect(self._show)
        runner.failed.connect(self._say)
        self._say("Working…")
        frames.framed.connect(lambda frame: runner.ask(frame and frame.blends))
        runner.ask(frames.frame and frames.frame.blends)

    def _say(self, sentence: str) -> None:
        self.effects = None
        label = plain_label(sentence, wrap=True)
        self.setWidget(configured(label, alignment=Qt.AlignmentFlag.AlignCenter))

    def _show(self, found: Effects | None) -> None:
        if found is None:
            self._say("Working…")
            return
        self.effects, page = found, QWidget()
        grid = QGridLayout(page)
        grid.setColumnStretch(3, 1)
        grid.setVerticalSpacing(3)
        heading = plain_label(found.remark or _KEY, wrap=True, bold=bool(found.remark))
        grid.addWidget(heading, 0, 0, 1, 4)
        rows = [
            (e.name, _Bar(e.share, e.total, (e.low, e.high)), e.total, e.sentence)
            for e in sorted(found.inputs, key=lambda each: -each.total)
        ]
        together = "These two act together: the effect of one depends on the other."
        rows += [(i.name, _Bar(0, i.share), i.share, together) for i in found.interactions]
        for row, (name, bar, total, sentence) in enumerate(rows, 1):
            grid.addWidget(short_label(name, 30), row, 0)
            grid.addWidget(bar, row, 1)
            grid.addWidget(plain_label(f"{total:.0%}"), row, 2, Qt.AlignmentFlag.AlignRight)
            grid.addWidget(plain_label(sentence, wrap=True), row, 3)
        grid.setRowStretch(len(rows) + 1, 1)
        self.setWidget(page)


class _Bar(QWidget):
    """An input's Sobol indices: its own share, its total share, and the total's interval."""

    def __init__(self, share: float, total: float, interval: tuple[float, ...] = ()) -> None:
        super().__init__()
        self.setFixedSize(200, 16)
        self._share, self._total, self._interval = share, total, interval

    def paintEvent(self, _event: QPaintEvent) -> None:
        theme, width, height = Theme.of(self.palette()), self.width(), self.height()
        shares = (self._total, theme.main, 0.35), (self._share, theme.main, 1.0)
        with QPainter(self) as painter:
            for share, colour, alpha in (1.0, theme.ink, 0.06), *shares:
                painter.fillRect(QRectF(0, 0, share * width, height), translucent(colour, alpha))
            if self._interval:
                painter.setPen(strokes.pen(theme.ink, 2))
                low, high = (QPointF(end * width, height / 2) for end in self._interval)
                painter.drawLine(low, high)


def _effects(frame: Frame, fit: Fit, blends: tuple[Blend, ...]) -> Effects:
    names = [column.name for column in frame.recipe.measurements.inputs]
    if frame.recipe.mode == "prior":
        raise InputError("The prior ignores the points. Switch to Trained to see what matters.")
    return effects(fit, names, frame.level, blends)
