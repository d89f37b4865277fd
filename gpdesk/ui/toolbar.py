"""The toolbar, with the three modes as one switch in its middle."""

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction, QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QToolBar, QToolButton, QWidget

from gpdesk.drawing.theme import Theme, translucent
from gpdesk.scene.scene import Scene
from gpdesk.table import wording
from gpdesk.ui.controllers.workspace import Workspace
from gpdesk.ui.menus.edit import EditMenu
from gpdesk.ui.menus.file import FileMenu
from gpdesk.ui.menus.model import ModelMenu
from gpdesk.ui.menus.view import ViewMenu
from gpdesk.ui.widgets.choice import Choice
from gpdesk.ui.widgets.layouts import STRETCH, hbox, panel
from gpdesk.ui.widgets.looks import plain_label


def toolbar(
    workspace: Workspace, file: FileMenu, edit: EditMenu, view: ViewMenu, model: ModelMenu
) -> QToolBar:
    bar = QToolBar("Toolbar", movable=False, iconSize=QSize(18, 18))
    bar.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
    bar.setContextMenuPolicy(Qt.ContextMenuPolicy.PreventContextMenu)
    bar.setContentsMargins(2, 3, 2, 3)
    bar.addActions([file.open, file.save])
    bar.addSeparator()
    bar.addActions([edit.undo, edit.redo])
    # The switch is not centred, because it must not move when a button to its right appears.
    segments = map(_Segment, model.modes.values())
    switch = panel(
        hbox(*segments, _response_chooser(workspace), STRETCH, spacing=0), margins=(24, 0, 0, 0)
    )
    switch.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
    bar.addWidget(switch)
    bar.addActions([edit.editable, view.unpin, view.pin, view.fit])
    return bar


def _response_chooser(workspace: Workspace) -> QWidget:
    """It appears only if there are several responses."""

    def show(scene: Scene) -> None:
        names = (wording.shortened(scene.table.columns[y].label, 24) for y in scene.results)
        choice.offer(dict(enumerate(names)))
        choice.show_value(scene.shown)
        holder.setVisible(len(scene.responses) > 1)

    tip = "The result that the plot, the model and the masks refer to."
    choice = Choice("Result being worked on", tip, {}, workspace.show_response)
    choice.setSizeAdjustPolicy(Choice.SizeAdjustPolicy.AdjustToContents)
    holder = panel(hbox(plain_label("Result"), choice, spacing=6), margins=(24, 0, 0, 0))
    workspace.changed.connect(show)
    return holder


class _Segment(QToolButton):
    """One part of a rounded switch. The chosen one has the colour of the curve."""

    def __init__(self, action: QAction) -> None:
        super().__init__()
        self.setDefaultAction(action)
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)
        metrics = self.fontMetrics()
        self.setFixedSize(metrics.horizontalAdvance("Trained") * 2, metrics.height() + 14)

    def paintEvent(self, _event: QPaintEvent) -> None:
        theme, whole = Theme.of(self.palette()), self.rect()
        for sibling in self.window().findChildren(_Segment):
            whole |= sibling.geometry().translated(-self.pos())
        lit = self.underMouse() or self.hasFocus()
        idle = translucent(theme.ink, 0.16 if lit else 0.08)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(translucent(theme.main, 1) if self.isChecked() else idle)
            painter.drawRoundedRect(whole, 6, 6)
            font = self.font()
            font.setBold(self.isChecked())
            font.setUnderline(self.hasFocus())
            painter.setFont(font)
            painter.setPen(theme.background if self.isChecked() else theme.ink)
            text = self.defaultAction().iconText()
            painter.drawText(self.rect(), Qt.AlignmentFlag.AlignCenter, text)
