"""The figure's title, and the title, range and direction of each axis."""

from dataclasses import replace

from PySide6.QtWidgets import QCheckBox, QFormLayout

from gpdesk.errors import InputError
from gpdesk.scene.figure_style import AxisStyle, FigureStyle
from gpdesk.scene.frames.ranges import Ranges
from gpdesk.table import wording
from gpdesk.table.table import Column
from gpdesk.ui.dialogs.figure.section import Section
from gpdesk.ui.widgets.layouts import FLUSH, STRETCH, hbox, vbox
from gpdesk.ui.widgets.looks import configured, plain_label, push_button, short_label

_PIXELS = 1000  # An end that is taken from the window is rounded to this fraction of the range.


class AxesSection(Section):
    def __init__(self, style: FigureStyle, columns: list[Column], in_window: Ranges) -> None:
        super().__init__()
        self._in_window = in_window
        self.title = self.field("Title", style.title, "none")
        self.axes = {each.name: AxisSection(each, style.axis(each.name)) for each in columns}
        for axis in self.axes.values():
            axis.edited.connect(self.edited)
        take = push_button(
            "Use the window's view", self._take, "Copy its ranges to the fields below."
        )
        whole = push_button("Show everything", lambda: self._fill({}), "Empty the ranges.")
        title = hbox(plain_label("Title", bold=True), self.title)
        self.setLayout(vbox(title, hbox(take, whole), *self.axes.values(), STRETCH, spacing=12))

    def applied(self, style: FigureStyle) -> FigureStyle:
        for axis in self.axes.values():
            style = axis.applied(style)
        return replace(style, title=self.title.text().strip())

    def _take(self) -> None:
        self._fill(self._in_window)

    def _fill(self, ranges: Ranges) -> None:
        for name, axis in self.axes.items():
            axis.show_range(ranges.get(name))


class AxisSection(Section):
    def __init__(self, column: Column, style: AxisStyle) -> None:
        super().__init__()
        self._column, name = column, column.name
        self.title = self.field(f"{name} title", style.title, column.label)
        # The ends are shown rounded, so the exact ones are kept until their text is edited.
        self._exact = {self._text(end): end for end in (style.low, style.high)}
        self.low = self.field(f"{name} from", self._text(style.low), "automatic")
        self.high = self.field(f"{name} to", self._text(style.high), "automatic")
        self.reversed = QCheckBox("Reversed")
        configured(self.reversed, checked=style.reversed, accessibleName=f"{name} reversed")
        self.reversed.toggled.connect(self.edited)
        heading = short_label(column.label, 30)
        heading.setFont(plain_label(bold=True).font())
        form = QFormLayout()
        form.addRow("Axis title", self.title)
        form.addRow("From", hbox(self.low, plain_label("to"), self.high))
        form.setRowVisible(1, column.kind != "category")
        self.setLayout(vbox(hbox(heading, STRETCH, self.reversed), form, margins=FLUSH, spacing=4))

    def applied(self, style: FigureStyle) -> FigureStyle:
        name = self._column.name
        low, high = (self._read(field.text().strip()) for field in (self.low, self.high))
        if low is not None and high is not None and low >= high:
            raise InputError(f"The range of “{name}” must rise. To turn the axis, tick Reversed.")
        title = self.title.text().strip()
        return style.with_axis(AxisStyle(name, title, low, high, self.reversed.isChecked()))

    def show_range(self, ends: tuple[float, float] | None) -> None:
        texts = ["", ""]
        if ends and self._column.kind != "category":
            texts = [self._rounded(end, ends) for end in ends]
        self.low.setText(texts[0])
        self.high.setText(texts[1])

    def _rounded(self, end: float, ends: tuple[float, float]) -> str:
        """A small end keeps its own digits, which matter on a log axis."""
        size = ends[1] - ends[0]
        size = size if self._column.kind == "date" else min(size, 10 * abs(end) or size)
        return wording.position(end, self._column, size / _PIXELS).replace(",", "")

    def _text(self, end: float | None) -> str:
        if end is None or self._column.kind == "category":
            return ""
        return wording.cell(end * self._column.scale, self._column, 12)

    def _read(self, text: str) -> float | None:
        if not text:
            return None
        return (
            self._exact[text] if text in self._exact else wording.read_position(text, self._column)
        )
