"""What all the menus of the menu bar have in common."""

from collections.abc import Callable

from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMenu

from gpdesk.scene.scene import Scene
from gpdesk.ui.shell import Shell
from gpdesk.ui.widgets import looks


class Menu(QMenu):
    """It adds itself to the shell's menu bar, and calls `follow` when the scene or fit changes."""

    def __init__(self, title: str, shell: Shell) -> None:
        super().__init__(title, shell.menuBar())
        self._shell, self._workspace, self._fits = shell, shell.workspace, shell.fits
        shell.menuBar().addMenu(self)
        shell.fits.changed.connect(self.refresh)

    def follow(self, scene: Scene) -> None:
        """Enable, show and tick the actions that apply."""

    def refresh(self) -> None:
        self.follow(self._workspace.scene)

    def add(
        self,
        text: str,
        act: Callable[[], object],
        shortcuts: str = "",
        icon: str = "",
        tip: str = "",
        *,
        checkable: bool = False,
        under: QMenu | None = None,
    ) -> QAction:
        """A command acts on what is on the screen, so any typing is committed before it runs.

        Keys are spelled out, because Qt's standard ones differ between desktops and can collide
        with ours: on Linux, its Delete includes Ctrl+D.
        """

        def run() -> None:
            if self._workspace.commit_typing():
                act()
            else:
                action.setChecked(not action.isChecked())
                self.refresh()

        action = (under or self).addAction(text)
        action.setCheckable(checkable)
        action.triggered.connect(run)
        action.setShortcuts(QKeySequence.listFromString(shortcuts))
        action.setIconText(text.replace("&", "").removesuffix("…"))
        if icon:
            action.setIcon(looks.icon(icon))
            action.setIconVisibleInMenu(False)
        if tip:
            keys = action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
            action.setToolTip(f"{tip} ({keys})" if keys else tip)
        return action

    def add_changing(self, title: str, fill: Callable[[QMenu], None]) -> None:
        """Add a submenu that is filled afresh whenever it opens."""

        def refill() -> None:
            submenu.clear()
            fill(submenu)

        submenu = self.addMenu(title)
        submenu.aboutToShow.connect(refill)
