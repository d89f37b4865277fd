"""The real application in a process of its own: python -m tests.ui.process FOLDER ACT [FILE]"""

import sys
from pathlib import Path

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication

from gpdesk.ui import application
from gpdesk.ui.controllers import recovery
from gpdesk.ui.launch import create_application
from gpdesk.ui.window import Window
from tests.ui.driver import Driver, keep_private, wait_until


def edit(user: Driver) -> None:
    """Says when there is a recovery copy, and then goes on editing for ever."""
    user.place([1, 2], [3, -1])
    wait_until(lambda: any(recovery.recovery_folder().glob("*/work.gpdesk")))
    print("kept", flush=True)
    while user.window.isVisible():
        user.press("Ctrl+D")


def close_while_training(user: Driver) -> None:
    wait_until(lambda: user.window.fits.training.busy and user.window.status.cancel.isVisible())
    print("busy", flush=True)
    user.window.close()


def copy_and_close(user: Driver) -> None:
    user.window.exports.copy_table(user.scene.table, "the rows")
    wait_until(lambda: not user.busy)
    user.window.close()
    print(QApplication.clipboard().text(), end="", flush=True)


def act() -> None:
    window = next(w for w in QApplication.topLevelWidgets() if isinstance(w, Window))
    globals()[sys.argv[2]](Driver(window, patient=False))


if __name__ == "__main__":
    create_application()
    keep_private(Path(sys.argv[1]))
    QTimer.singleShot(0, act)
    sys.exit(application.run(Path(sys.argv[3]) if sys.argv[3:] else None))
