"""The View menu."""

from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QSettings
from PySide6.QtGui import QActionGroup
from PySide6.QtWidgets import QMenu

from gpdesk.scene.axes import log_axes
from gpdesk.scene.edits import axes, tables
from gpdesk.scene.scene import Scene, answers_of
from gpdesk.ui.dialogs.axis import edit_axis, edit_title
from gpdesk.ui.menus.menu import Menu
from gpdesk.ui.plot.canvas import Canvas
from gpdesk.ui.plot.navigation import ZOOM_STEP
from gpdesk.ui.shell import Shell
from gpdesk.ui.widgets.keyboard import TAB_MODIFIERS
from gpdesk.ui.widgets.looks import SCHEMES, literal, set_appearance

if TYPE_CHECKING:
    from gpdesk.ui.plot.explorer import Explorer

_SWITCHES = {
    "function_band": "Band for the tr&ue curve",
    "observed_band": "Band for a &new measurement",
    "overlay_manual": "Overlay the &manual fit",
    "animate": "Animate the po&ssible curves",
}
_LONGEST = 80  # characters of a column's name


class ViewMenu(Menu):
    def __init__(self, shell: Shell) -> None:
        super().__init__("&View", shell)
        self.fit = self.add("Zoom to &fit", self._zoom_to_fit, "Ctrl+0", "fit", "Show all points")
        self.add("Zoom &in", lambda: self._plot.zoom(ZOOM_STEP), "Ctrl++; Ctrl+=")
        self.add("Zoom &out", lambda: self._plot.zoom(1 / ZOOM_STEP), "Ctrl+-")
        self._next = self.add("N&ext result", self._next_response, "Ctrl+J")
        self.addSeparator()
        self._switches = {
            field: self.add(text, partial(self._switch, field), checkable=True)
            for field, text in _SWITCHES.items()
        }
        tip = "Draw other possible curves"
        self.redraw = self.add("&Redraw", self._redraw, "Ctrl+D", "redraw", tip)
        self.addSeparator()
        self.add("&Title…", partial(edit_title, shell, shell.workspace))
        self.add_changing("A&xis", self._list_axes)
        self.add_changing("&Log scale", self._list_logs)
        self.addSeparator()
        tip = "Keep this fit on the plot, to compare others with it"
        self.pin = self.add("&Pin", self._pin, "Ctrl+P", "pin", tip)
        unpin = partial(shell.workspace.edit, "Clear pins", replace, pins=())
        tip = "Remove the pinned fits"
        self.unpin = self.add("&Clear pins", unpin, "Ctrl+Shift+P", "close", tip)
        self.addSeparator()
        appearances, group = self.addMenu("&Appearance"), QActionGroup(self)
        for name in SCHEMES:
            choose = partial(_choose_appearance, name)
            action = self.add(f"&{name}", choose, checkable=True, under=appearances)
            group.addAction(action).setChecked(name == QSettings().value("appearance", "System"))
        self.addSeparator()
        for i, tab in enumerate(shell.tabs.buttons, 1):
            self.add(f"{tab} tab", partial(shell.tabs.toggle, tab), f"{TAB_MODIFIERS}+{i}")

    def follow(self, scene: Scene) -> None:
        self._next.setVisible(len(scene.responses) > 1)
        self.pin.setEnabled(not self._fits.training.busy)
        self.unpin.setVisible(bool(scene.pins))
        for field, action in self._switches.items():
            action.setChecked(getattr(scene.display, field))
        yes_no = answers_of(scene.measurements, self._fits.leader)
        self._switches["observed_band"].setVisible(not yes_no)

    @property
    def _plot(self) -> "Canvas | Explorer":
        explorer = self._shell.explorer
        return explorer if explorer and self._workspace.scene.several else self._shell.canvas

    def _zoom_to_fit(self) -> None:
        self._plot.zoom_to_fit()

    def _next_response(self) -> None:
        scene = self._workspace.scene
        self._workspace.show_response((scene.shown + 1) % len(scene.responses))

    def _switch(self, field: str) -> None:
        self._workspace.set_display(field, not getattr(self._workspace.scene.display, field))

    def _redraw(self) -> None:
        seed = self._workspace.scene.display.seed + 1
        self._workspace.edit("Redraw samples", tables.with_display, seed=seed)

    def _list_axes(self, menu: QMenu) -> None:
        measurements = self._workspace.scene.measurements
        for column in *measurements.inputs, measurements.y:
            edit = partial(edit_axis, self._shell, self._workspace, column)
            self.add(f"{literal(column.name[:_LONGEST])}…", edit, under=menu)

    def _list_logs(self, menu: QMenu) -> None:
        workspace, scene = self._workspace, self._workspace.scene
        tick = partial(self.add, checkable=True, under=menu)
        for index, log in log_axes(scene, workspace.leader).items():
            name = literal(scene.table.columns[index].name[:_LONGEST])
            tick(name, partial(self._set_log, index, not log)).setChecked(log)
        if menu.isEmpty():
            menu.addAction("No column can take one").setEnabled(False)
        elif scene.model.automatic:
            menu.addSeparator()
            leave = partial(workspace.edit, "Log scale", axes.with_automatic_logs)
            left = "log_inputs" in scene.model.automatic and scene.display.log_x is None
            tick("&Let Automatic choose", leave).setChecked(left)

    def _set_log(self, index: int, log: bool) -> None:
        self._workspace.edit("Log scale", axes.with_log, self._workspace.leader, index, log)

    def _pin(self) -> None:
        self._workspace.edit("Pin", tables.pin, self._fits.recipe)


def _choose_appearance(name: str) -> None:
    QSettings().setValue("appearance", name)
    set_appearance(name)
