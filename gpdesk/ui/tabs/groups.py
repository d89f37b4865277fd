"""The page for groups."""

from PySide6.QtWidgets import QWidget

from gpdesk.ui.shell import Shell


class GroupsTab(QWidget):
    def __init__(self, _shell: Shell) -> None:
        super().__init__()
