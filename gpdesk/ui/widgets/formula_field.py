"""A field for a formula, which wraps over several lines and otherwise acts like a line edit."""

from PySide6.QtCore import QEvent, Qt, Signal
from PySide6.QtGui import QFocusEvent, QKeyEvent, QKeySequence
from PySide6.QtWidgets import QPlainTextEdit

from gpdesk.ui.widgets.looks import configured

_LINES = 2, 6  # its least and greatest height; longer text scrolls


class FormulaField(QPlainTextEdit):
    finished = Signal()  # Enter was pressed, or the focus left after a change

    def __init__(self, name: str, tip: str) -> None:
        super().__init__()
        configured(self, accessibleName=name, toolTip=tip, tabChangesFocus=True)
        self.document().documentLayout().documentSizeChanged.connect(self._fit)
        self._fit()
        self._offered = self.document().revision()  # of the text that was last reported

    @property
    def typing(self) -> bool:
        """Whether it holds typed text that has not been accepted."""
        return self.document().isModified()

    def end_typing(self) -> None:
        self.document().setModified(False)

    def text(self) -> str:
        return self.toPlainText()

    def show_text(self, text: str) -> None:
        if not self.typing and text != self.text():
            self.setPlainText(text)

    def _fit(self) -> None:
        document = self.document()
        lines = min(max(document.lineCount(), _LINES[0]), _LINES[1])
        edges = 2 * (round(document.documentMargin()) + self.frameWidth()) + 2
        self.setFixedHeight(lines * (self.fontMetrics().lineSpacing() + 1) + edges)

    def event(self, event: QEvent) -> bool:
        """Leave Undo and Redo to the scene, unless something has been typed."""
        if isinstance(event, QKeyEvent) and event.type() == QEvent.Type.ShortcutOverride:
            keys = QKeySequence.StandardKey
            if not self.typing and (event.matches(keys.Undo) or event.matches(keys.Redo)):
                return True
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._finish()
        else:
            super().keyPressEvent(event)

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        changed = self.document().revision() != self._offered
        if changed and event.reason() != Qt.FocusReason.PopupFocusReason:
            self._finish()

    def _finish(self) -> None:
        self._offered = self.document().revision()
        self.finished.emit()
