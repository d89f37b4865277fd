"""A small form with OK and Cancel, which stays open to say what is wrong with its entries."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QFormLayout, QLineEdit, QWidget

from gpdesk.errors import InputError
from gpdesk.scene.scene import Scene
from gpdesk.ui.controllers.worker import Worker
from gpdesk.ui.widgets.keyboard import order_tabs, stops
from gpdesk.ui.widgets.layouts import vbox
from gpdesk.ui.widgets.looks import configured, plain_label, short_label


class Form(QDialog):
    """`apply` runs on OK, and raises `InputError` to keep the form open."""

    def __init__(self, parent: QWidget, title: str, apply: Callable[[], object]) -> None:
        super().__init__(parent)
        configured(self, windowTitle=title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setMinimumWidth(340)
        self._apply = apply
        self.form, self.problem = QFormLayout(), plain_label(wrap=True)
        standard = QDialogButtonBox.StandardButton
        buttons = QDialogButtonBox(standard.Ok | standard.Cancel)
        buttons.accepted.connect(self.submit)
        buttons.rejected.connect(self.reject)
        self.setLayout(vbox(self.form, self.problem, buttons))

    def field(self, label: str, text: str = "") -> QLineEdit:
        field = configured(QLineEdit(text), accessibleName=label)
        self.form.addRow(short_label(label, 40), field)
        return field

    def showEvent(self, event: QShowEvent) -> None:
        """Start the Tab order at the fields, although the buttons were created first."""
        order_tabs(self)
        # Qt would squeeze the fields to keep within two thirds of a small screen.
        self.resize(max(self.width(), self.sizeHint().width()), self.height())
        if self.focusWidget() is None:
            next(stops(self)).setFocus()
        super().showEvent(event)

    def submit(self) -> None:
        try:
            self._apply()
        except InputError as error:
            self.problem.setText(str(error))
        else:
            self.accept()


class SlowForm(Form):
    """A form whose scene is made by a worker. `done` gets that scene once the form has closed."""

    def __init__(self, parent: QWidget, title: str, done: Callable[[Scene], object]) -> None:
        super().__init__(parent, title, lambda: None)
        self._done, self._worker = done, Worker(self)
        self._worker.failed.connect(self.problem.setText)
        self.finished.connect(self._stop)

    def start(self, sentence: str, work: Callable[[], Scene]) -> None:
        """Say the sentence while the work runs. An `InputError` keeps the form open."""
        self.problem.setText(sentence)
        self._worker.cancel()
        self._worker.submit(work, self._finish)

    def _finish(self, scene: Scene) -> None:
        self.accept()
        self._done(scene)

    def _stop(self) -> None:
        self._worker.close(0)
