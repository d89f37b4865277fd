"""Box layouts built in one expression, and the widgets that hold them."""

from PySide6.QtWidgets import QBoxLayout, QFrame, QLayout, QScrollArea, QWidget

# A pair gives an item its stretch factor. `STRETCH` is empty space that takes the spare room.
Item = QWidget | QLayout | tuple[QWidget | QLayout, int] | None
STRETCH = None
Margins = tuple[int, int, int, int]  # left, top, right, bottom
FLUSH, SLIM = (0, 0, 0, 0), (6, 2, 6, 2)


def hbox(*items: Item, margins: Margins | None = None, spacing: int = -1) -> QBoxLayout:
    """The margins and the spacing default to the style's own."""
    return _filled(QBoxLayout(QBoxLayout.Direction.LeftToRight), items, margins, spacing)


def vbox(*items: Item, margins: Margins | None = None, spacing: int = -1) -> QBoxLayout:
    return _filled(QBoxLayout(QBoxLayout.Direction.TopToBottom), items, margins, spacing)


def panel(layout: QLayout, *, width: int = 0, margins: Margins = FLUSH) -> QWidget:
    """A widget that holds the layout. `width`, if given, fixes its width in digits."""
    holder = QWidget()
    layout.setContentsMargins(*margins)
    holder.setLayout(layout)
    if width:
        holder.setFixedWidth(digits(holder, width))
    return holder


def scroll_area(contents: QWidget) -> QScrollArea:
    area = QScrollArea(widgetResizable=True)
    area.setFrameShape(QFrame.Shape.NoFrame)
    area.setWidget(contents)
    return area


def digits(widget: QWidget, count: int) -> int:
    """The width in pixels of so many digits in the widget's font."""
    return widget.fontMetrics().horizontalAdvance("0") * count


def _filled(
    box: QBoxLayout, items: tuple[Item, ...], margins: Margins | None, spacing: int
) -> QBoxLayout:
    box.setSpacing(spacing)
    if margins:
        box.setContentsMargins(*margins)
    for item in items:
        part, stretch = item if isinstance(item, tuple) else (item, 0)
        if part is None:
            box.addStretch()
        elif isinstance(part, QLayout):
            box.addLayout(part, stretch)
        else:
            box.addWidget(part, stretch)
    return box
