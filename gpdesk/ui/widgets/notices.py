"""The bar above the plot, where a problem appears with its remedy, or a piece of information."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Literal

from PySide6.QtCore import Signal
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from gpdesk.drawing.theme import Theme, translucent
from gpdesk.files.reading.records import Ambiguity
from gpdesk.table.source import ReadOptions
from gpdesk.ui.widgets.layouts import FLUSH, hbox, vbox
from gpdesk.ui.widgets.looks import icon, icon_button, literal, push_button, selectable_label

Tone = Literal["warning", "note", "sound"]  # Each is also the name of an icon.


class ToneMark(QWidget):
    """The icon that stands before a sentence, as tall as one line of it."""

    def __init__(self, tone: Tone) -> None:
        super().__init__(accessibleName=tone.capitalize())
        self.tone = tone
        self.setFixedSize(*[self.fontMetrics().height()] * 2)

    def paintEvent(self, _event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            icon(self.tone).paint(painter, self.rect())


@dataclass(frozen=True)
class Remedy:
    """A button beside a notice: its label, and what it does."""

    label: str
    apply: Callable[[], object]


class Notices(QWidget):
    """Shows at most one notice for each topic."""

    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.lines: dict[str, _Notice] = {}
        self._column = vbox(margins=FLUSH, spacing=1)
        self.setLayout(self._column)

    def say(self, topic: str, sentence: str, *remedies: Remedy, tone: Tone = "warning") -> None:
        """Show the topic's notice, replacing any earlier one. An empty sentence removes it."""
        old = self.lines.get(topic)
        if old and old.sentence == sentence:
            old.remedies = remedies
            return
        if old:
            del self.lines[topic]
            old.hide()
            old.deleteLater()
        if sentence:
            self.lines[topic] = _Notice(sentence, tone, remedies, lambda: self.say(topic, ""))
            self._column.addWidget(self.lines[topic])
        if old or sentence:
            self.changed.emit()

    def inform(self, topic: str, sentence: str, *remedies: Remedy) -> None:
        """Like `say`, for something that is not a problem."""
        self.say(topic, sentence, *remedies, tone="note")

    def ask(self, topic: str, question: Ambiguity, reread: Callable[[ReadOptions], object]) -> None:
        """Show an open question about a file, with a button for each answer."""
        answers = (Remedy(a.label, partial(reread, a.options)) for a in question.answers)
        self.say(topic, question.message, *answers)


class _Notice(QWidget):
    def __init__(
        self, sentence: str, tone: Tone, remedies: tuple[Remedy, ...], clear: Callable[[], None]
    ) -> None:
        super().__init__(accessibleName=sentence)
        self.sentence, self.remedies, self._clear = sentence, remedies, clear
        self.tone, label = tone, selectable_label(sentence)
        texts = [literal(remedy.label) for remedy in remedies]
        buttons = [push_button(text, partial(self._apply, i)) for i, text in enumerate(texts)]
        dismiss = icon_button("close", "Dismiss")
        dismiss.clicked.connect(clear)
        self.setLayout(hbox(ToneMark(tone), (label, 1), *buttons, dismiss, margins=(12, 4, 6, 4)))

    def _apply(self, index: int) -> None:
        self._clear()
        self.remedies[index].apply()

    def paintEvent(self, _event: QPaintEvent) -> None:
        theme = Theme.of(self.palette())
        tint = (theme.warning, 0.22) if self.tone == "warning" else (theme.main, 0.1)
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), translucent(*tint))
