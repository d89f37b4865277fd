"""A list of sentences, which can be scrolled, selected and copied."""

from collections.abc import Sequence

from PySide6.QtGui import QTextBlockFormat, QTextCursor
from PySide6.QtWidgets import QTextEdit

from gpdesk.ui.widgets.looks import configured


class Sentences(QTextEdit):
    def __init__(self, name: str) -> None:
        super().__init__()
        configured(self, readOnly=True, tabChangesFocus=True, accessibleName=name)
        self.setPlaceholderText("Working…")
        self.setFrameShape(QTextEdit.Shape.NoFrame)
        self.viewport().setAutoFillBackground(False)

    def say(self, sentences: Sequence[str]) -> None:
        self.setPlainText("\n".join(sentences))
        spacing, cursor = QTextBlockFormat(), QTextCursor(self.document())
        spacing.setBottomMargin(self.fontMetrics().height() / 3)
        cursor.select(QTextCursor.SelectionType.Document)
        cursor.mergeBlockFormat(spacing)
