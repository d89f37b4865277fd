"""What the parts of the figure dialog have in common."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QLineEdit, QWidget

from gpdesk.scene.figure_style import FigureStyle
from gpdesk.ui.widgets.looks import configured

_LONGEST = 300  # characters in a typed text


class Section(QWidget):
    """Some controls, which together set some fields of the style."""

    edited = Signal()

    def applied(self, style: FigureStyle) -> FigureStyle:
        """The style with what the controls hold. Raises `InputError` if that cannot be read."""
        raise NotImplementedError

    def field(self, name: str, text: str, hint: str = "") -> QLineEdit:
        field = QLineEdit(text, maxLength=max(_LONGEST, len(text)), placeholderText=hint)
        field.setCursorPosition(0)
        field.textChanged.connect(self.edited)
        return configured(field, accessibleName=name)
