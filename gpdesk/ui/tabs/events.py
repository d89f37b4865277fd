"""The spikes and steps of a series."""

from PySide6.QtWidgets import QWidget

from gpdesk.ui.shell import Shell


class EventsTab(QWidget):
    def __init__(self, shell: Shell) -> None:
        super().__init__()
