"""A short field for one number of the scene, which may be left empty."""

from collections.abc import Callable

from PySide6.QtWidgets import QLineEdit

from gpdesk.scene.scene import Scene
from gpdesk.table import wording
from gpdesk.ui.widgets.keyboard import SharedUndo
from gpdesk.ui.widgets.layouts import digits
from gpdesk.ui.widgets.looks import configured


class NumberField(QLineEdit):
    """What is typed goes through `change` as one `edit`. If that is refused, the text stays."""

    def __init__(
        self,
        name: str,
        tip: str,
        edit: Callable[[str, Callable[[Scene], Scene]], bool],
        change: Callable[[Scene, float | None], Scene],
    ) -> None:
        super().__init__()
        configured(self, accessibleName=name, toolTip=tip, maximumWidth=digits(self, 10))
        self._edit, self._change = edit, change
        self.editingFinished.connect(self._commit)
        SharedUndo(self)

    def show_number(self, number: float | None, placeholder: str = "") -> None:
        self.setPlaceholderText(placeholder)
        if not (self.isModified() and self.hasFocus()):
            self.setText("" if number is None else f"{number:.12g}")

    def _commit(self) -> None:
        def change(scene: Scene) -> Scene:
            return self._change(scene, wording.read_number(text) if text else None)

        text = self.text().strip()
        if self.isModified() and self._edit("Change map", change):
            self.setModified(False)
