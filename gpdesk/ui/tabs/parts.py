"""The additive parts of the leading model."""

from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QWidget

from gpdesk.drawing.board import Board
from gpdesk.scene.frames.parts import Decomposition, decomposed
from gpdesk.ui.controllers.analysis_runner import AnalysisRunner
from gpdesk.ui.controllers.frames import Frames
from gpdesk.ui.widgets.layouts import SLIM, hbox, scroll_area
from gpdesk.ui.widgets.looks import configured, small_font
from gpdesk.ui.widgets.sentences import Sentences
from gpdesk.ui.widgets.stage import Stage

_STRIP_HEIGHT = 96  # the least height of a part's picture, in pixels; the tab scrolls if need be
_NAME_HEIGHT = 28


class PartsTab(QWidget):
    def __init__(self, frames: Frames) -> None:
        super().__init__()
        self.parts: Decomposition | None = None
        self.text = Sentences("Parts")
        self.board = Board()
        self._view = Stage("", self.board)
        self._view.restyled.connect(lambda: self._show_parts(None))
        self.board.use_font(small_font())
        self._scroll = configured(scroll_area(self._view), accessibleName="Pictures of the parts")
        self.setLayout(hbox((self.text, 2), (self._scroll, 4), margins=SLIM))
        runner = AnalysisRunner(
            self, frames, lambda frame, fit, _: decomposed(frame, fit), predicts=True
        )
        runner.answered.connect(self._show_parts)
        runner.failed.connect(self._clear)
        frames.framed.connect(lambda frame: None if frame else self._clear(""))
        self._show_parts(None)

    def resizeEvent(self, _event: QResizeEvent | None) -> None:
        rows = self.board.rows_of_strips(self._scroll.viewport().width())
        # With several inputs, each picture also has a line for the name of its own.
        named = bool(self.parts and self.parts.frame.recipe.measurements.inputs[1:])
        self._view.setMinimumHeight(rows * (_STRIP_HEIGHT + named * _NAME_HEIGHT))

    def _clear(self, reason: str) -> None:
        self.parts = None
        self.text.setPlainText(reason)
        self.board.draw(None, self._view.theme)

    def _show_parts(self, parts: Decomposition | None) -> None:
        """Show the parts. With None, the last ones stay until the next arrive."""
        self.parts = parts or self.parts
        if self.parts:
            self.text.say(self.parts.sentences)
            self.board.draw(self.parts.frame, self._view.theme)
            self.resizeEvent(None)
