"""Keyboard support that Qt lacks: committing typed text, the Tab order, and Undo in fields."""

import sys
from collections.abc import Iterator
from functools import cmp_to_key
from itertools import pairwise

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QKeyEvent, QKeySequence
from PySide6.QtWidgets import (
    QAbstractSpinBox,
    QApplication,
    QLineEdit,
    QPlainTextEdit,
    QScrollArea,
    QWidget,
)

# On many Mac keyboards, Option with a digit types a character such as "[", so Cmd is added there.
TAB_MODIFIERS = "Ctrl+Alt" if sys.platform == "darwin" else "Alt"


def commit_focused_field() -> None:
    """Make the focused field or cell commit its text, by taking the focus away for a moment."""
    field = QApplication.focusWidget()
    if isinstance(field, QLineEdit | QAbstractSpinBox | QPlainTextEdit):
        field.clearFocus()
        # A cell's editor has now closed, and the focus goes back to its table.
        (field if field.isVisible() else field.parentWidget() or field).setFocus()


def order_tabs(whole: QWidget) -> None:
    """Make Tab follow the layout. Qt follows the order of creation, which rebuilding upsets."""
    for first, second in pairwise(stops(whole)):
        QWidget.setTabOrder(first, second)


def stops(whole: QWidget) -> Iterator[QWidget]:
    """The visible controls inside `whole` that Tab can reach, in reading order.

    They are sorted by position, because PySide's wrappers of layout items can outlive the items.
    """
    parts = [part for part in whole.children() if isinstance(part, QWidget) and part.isVisible()]
    for part in sorted(parts, key=cmp_to_key(_compare)):
        if stop := part.focusPolicy() & Qt.FocusPolicy.TabFocus:
            yield part
        if isinstance(part, QScrollArea) or not (stop or part.isWindow()):
            yield from stops(part)


def _compare(first: QWidget, second: QWidget) -> int:
    a, b = first.geometry(), second.geometry()
    same_row = a.top() <= b.bottom() and b.top() <= a.bottom()
    return a.left() - b.left() if same_row else a.top() - b.top()


class SharedUndo(QObject):
    """Passes Undo and Redo from a text field on to the scene, unless the field is being edited."""

    def __init__(self, control: QWidget) -> None:
        super().__init__(control)
        control.installEventFilter(self)

    def eventFilter(self, control: QObject, event: QEvent) -> bool:
        if not (isinstance(event, QKeyEvent) and event.type() == QEvent.Type.ShortcutOverride):
            return False
        typing = isinstance(control, QLineEdit) and control.isModified()
        keys = QKeySequence.StandardKey
        return not typing and (event.matches(keys.Undo) or event.matches(keys.Redo))
