"""Controls that choose among named options: one of them, or several."""

from collections.abc import Callable, Collection, Mapping
from functools import partial
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QKeyEvent, QMouseEvent, QPaintEvent, QWheelEvent
from PySide6.QtWidgets import (
    QComboBox,
    QMenu,
    QPushButton,
    QSizePolicy,
    QStyle,
    QStyleOptionComboBox,
    QStylePainter,
)

from gpdesk.ui.widgets.looks import configured, literal


class Choice(QComboBox):
    """A drop-down list. `chosen` is called when the user picks a value, not when one is shown."""

    def __init__(
        self, name: str, tip: str, options: Mapping[Any, str], chosen: Callable[[Any], object]
    ) -> None:
        super().__init__()
        configured(self, toolTip=tip, accessibleName=name, focusPolicy=Qt.FocusPolicy.StrongFocus)
        self.setSizeAdjustPolicy(self.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumContentsLength(8)
        self.setMaxVisibleItems(20)
        self._options: dict[Any, str] = {}
        self.offer(options)
        self.activated.connect(lambda _: chosen(self.value))

    @property
    def value(self) -> Any:
        return list(self._options)[self.currentIndex()]

    def offer(self, options: Mapping[Any, str]) -> None:
        if options != self._options:
            self._options = dict(options)
            self.clear()
            self.addItems(list(options.values()))

    def show_value(self, value: Any) -> None:
        self.setCurrentIndex(list(self._options).index(value))

    def paintEvent(self, _event: QPaintEvent) -> None:
        """Text that is too long ends in an ellipsis, where Qt would cut through a letter."""
        self.initStyleOption(option := QStyleOptionComboBox())
        box, field = QStyle.ComplexControl.CC_ComboBox, QStyle.SubControl.SC_ComboBoxEditField
        room = self.style().subControlRect(box, option, field, self).width() - 2
        text = self.fontMetrics().elidedText(self.currentText(), Qt.TextElideMode.ElideRight, room)
        option.currentText = text
        painter = QStylePainter(self)
        with painter:
            painter.drawComplexControl(box, option)
            painter.drawControl(QStyle.ControlElement.CE_ComboBoxLabel, option)

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # The wheel scrolls the panel, and must not change the choice.


class _TickMenu(QMenu):
    """A menu that stays open when an entry is chosen. Esc or a click outside closes it."""

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        action = self.actionAt(event.position().toPoint())
        if action and action is self.activeAction():
            action.trigger()
        else:
            super().mouseReleaseEvent(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Space and (action := self.activeAction()):
            action.trigger()
        else:
            super().keyPressEvent(event)


class TickList(QPushButton):
    """A button with a menu of ticks. `chosen` gets the ticked options when the user changes one.

    `left` is called when the user picks Automatic.
    """

    def __init__(
        self,
        name: str,
        tip: str,
        chosen: Callable[[tuple[int, ...]], object],
        left: Callable[[], object] = lambda: None,
    ) -> None:
        super().__init__()
        configured(self, accessibleName=name, toolTip=tip, autoDefault=False)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self._chosen, self._left = chosen, left
        self._automatic: bool | None = None
        self._options: Mapping[int, str] = {}
        self.ticked: tuple[int, ...] = ()
        self._ticks: dict[int | None, QAction] = {}  # None stands for Automatic.
        self.list = _TickMenu(self)
        self.list.aboutToShow.connect(self._fill)
        self.setMenu(self.list)

    def offer(
        self, options: Mapping[int, str], ticked: Collection[int], automatic: bool | None = None
    ) -> None:
        """`automatic` says whether Automatic is ticked. With None, that entry is not offered."""
        self._automatic, changed = automatic, options != self._options
        self._options, self.ticked = options, tuple(i for i in options if i in ticked)
        names = ", ".join(options[i] for i in self.ticked)
        summary = "all" if len(self.ticked) == len(options) > 1 else f"{len(self.ticked)} chosen"
        text = literal(names or "none") if len(names) <= 20 else summary
        self.setText(f"Automatic: {text}" if automatic else text)
        self.setEnabled(bool(options))
        if changed:
            self.list.close()
        self._show_ticks()

    def _fill(self) -> None:
        self.list.clear()
        self._ticks = {}
        if self._automatic is not None:
            self._ticks[None] = self.list.addAction("Automatic", self._left)
        if len(self._options) > 2:
            self.list.addAction("All", partial(self._chosen, tuple(self._options)))
        if self.list.actions():
            self.list.addAction("None", partial(self._chosen, ()))
            self.list.addSeparator()
        for i, text in self._options.items():
            label = literal(text[:80])
            self._ticks[i] = self.list.addAction(label, partial(self._toggle, i))
        self._show_ticks()

    def _toggle(self, i: int) -> None:
        self._chosen(tuple(k for k in self._options if (k in self.ticked) != (k == i)))
        self._show_ticks()  # This takes the tick back if the choice was refused.

    def _show_ticks(self) -> None:
        for i, action in self._ticks.items():
            action.setCheckable(True)
            action.setChecked(bool(self._automatic) if i is None else i in self.ticked)
