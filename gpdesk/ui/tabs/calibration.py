"""The page for calibration."""

from PySide6.QtWidgets import QWidget

from gpdesk.ui.shell import Shell


class CalibrationTab(QWidget):
    def __init__(self, _shell: Shell) -> None:
        super().__init__()
