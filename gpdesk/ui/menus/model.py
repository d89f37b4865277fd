"""The Model menu."""

from dataclasses import replace
from functools import partial

from PySide6.QtGui import QAction, QActionGroup

from gpdesk.gp.kernels.families import Family
from gpdesk.scene.edits import models
from gpdesk.scene.scene import Mode, Scene
from gpdesk.ui.menus.menu import Menu
from gpdesk.ui.shell import Shell
from gpdesk.ui.sidebar.kernel import family_menu

_MODE_TIPS: dict[Mode, str] = {
    "prior": "What the kernel believes without the points",
    "manual": "Follow the points with your own values",
    "trained": "Learn the unlocked values from the points",
}


class ModelMenu(Menu):
    def __init__(self, shell: Shell) -> None:
        super().__init__("&Model", shell)
        self.modes: dict[Mode, QAction] = {}
        group = QActionGroup(self)
        for i, (mode, tip) in enumerate(_MODE_TIPS.items(), 1):
            name = mode.capitalize()
            switch = partial(shell.workspace.edit, f"Switch to {name}", replace, mode=mode)
            action = self.add(f"&{name}", switch, f"Ctrl+{i}", tip=tip, checkable=True)
            self.modes[mode] = group.addAction(action)
        self.addSeparator()
        tip = "Let the points choose the model"
        self.automatic = self.add("A&utomatic model", self._toggle, tip=tip, checkable=True)
        tip = "Search for longer, and among more trends, cycles and changes"
        self.look_harder = self.add("&Look harder", self._look, "Ctrl+F", tip=tip, checkable=True)
        family_menu(self.addMenu("&Add a term"), self._add_term)
        tip = "Go on by hand from the best values"
        self.copy_to_manual = self.add("&Copy to manual", self._copy, "Ctrl+Shift+M", tip=tip)
        self._stop = self.add("&Stop training", shell.fits.stop_training, "Ctrl+.")

    def follow(self, scene: Scene) -> None:
        self.modes[scene.mode].setChecked(True)
        self.automatic.setChecked(bool(scene.model.automatic))
        self.look_harder.setChecked(scene.model.thorough)
        self.look_harder.setEnabled(len(scene.table) > 0)
        self.copy_to_manual.setEnabled(scene.mode == "trained")
        self._stop.setEnabled(self._fits.busy)

    def _toggle(self) -> None:
        if self._workspace.scene.model.automatic:
            self._workspace.edit("Set by hand", models.by_hand, self._fits.leader)
        else:
            self._workspace.edit("Automatic model", models.automatic)

    def _look(self) -> None:
        thorough = not self._workspace.scene.model.thorough
        self._workspace.edit("Look harder", models.look_harder, thorough)

    def _add_term(self, family: Family) -> None:
        leader = self._fits.leader
        self._workspace.edit(
            "Add term", lambda scene: models.add_term(models.by_hand(scene, leader), family)
        )

    def _copy(self) -> None:
        self._workspace.edit("Copy to manual", models.copy_to_manual, self._fits.recipe.model)
