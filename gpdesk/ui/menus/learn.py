"""The Learn menu and the Help menu."""

from functools import partial

from PySide6.QtGui import QKeySequence

from gpdesk.scene.scene import Scene
from gpdesk.ui.dialogs import about
from gpdesk.ui.menus.menu import Menu
from gpdesk.ui.shell import Shell


class LearnMenu(Menu):
    def __init__(self, shell: Shell) -> None:
        super().__init__("&Learn", shell)
        shell.library.list_lessons(self)
        self.addSeparator()
        self._steps = [
            self.add("&Next step", partial(shell.lesson.step, 1), "Alt+Right"),
            self.add("&Previous step", partial(shell.lesson.step, -1), "Alt+Left"),
        ]
        self.add("&Add this plot as a step", shell.lesson.add_step)
        self.addSeparator()
        self._truth = self.add("&True function…", partial(shell.tabs.open, "Truth"))
        self._compared = self.add("Compare a &line and a parabola", self._compare, checkable=True)
        self._presenting = self.add("P&resentation mode", self._present, "F5", checkable=True)

    def follow(self, scene: Scene) -> None:
        for action in self._steps:
            action.setEnabled(scene.lesson is not None)
        for action in self._truth, self._compared:
            action.setEnabled(not scene.several)
        self._compared.setChecked(bool(scene.display.polynomials))

    def _compare(self) -> None:
        degrees = () if self._workspace.scene.display.polynomials else (1, 2)
        self._workspace.set_display("polynomials", degrees)

    def _present(self) -> None:
        """While presenting, the page keys step through a lesson, since a clicker sends them."""
        on = self._presenting.isChecked()
        self._shell.present(on)
        for action, key in zip(self._steps, ("PgDown", "PgUp"), strict=True):
            action.setShortcuts([action.shortcut(), *[QKeySequence(key)] * on])


class HelpMenu(Menu):
    def __init__(self, shell: Shell) -> None:
        super().__init__("&Help", shell)
        self.add("&Manual", self._show_manual, "F1")
        self.add("&About gpdesk", partial(about.show, shell))

    def _show_manual(self) -> None:
        from gpdesk.ui.dialogs.manual import Manual

        manual = self._shell.findChild(Manual) or Manual(self._shell)
        manual.show()
        manual.raise_()
