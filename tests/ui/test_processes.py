import subprocess
import sys
from pathlib import Path

import pytest
from PySide6.QtWidgets import QMessageBox

from gpdesk.ui.controllers import recovery
from tests.ui.driver import wait_until


@pytest.fixture
def launch(tmp_path):
    """Starts another gpdesk, with the same private folders as `user`."""
    started = []

    def start(*arguments):
        command = [sys.executable, "-m", "tests.ui.process", tmp_path / "private", *arguments]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        started.append(subprocess.Popen(command, cwd=Path(__file__).parents[2], **pipes))
        return started[-1]

    yield start
    for process in started:
        process.kill()
        process.communicate()


def copies():
    return list(recovery.recovery_folder().glob("*/work.gpdesk"))


def test_closing_during_training_exits_cleanly(launch, wave):
    process = launch("close_while_training", wave(5000))
    out, errors = process.communicate(timeout=60)
    assert (process.returncode, out) == (0, "busy\n")
    assert "Traceback" not in errors


def test_what_was_copied_outlasts_the_window_which_exits_cleanly(launch):
    process = launch("copy_and_close")
    assert (process.communicate(timeout=60)[0], process.returncode) == ("x\ty\n", 0)


def test_work_is_offered_once_its_process_is_killed_and_not_before(launch, user):
    process = launch("edit")
    assert process.stdout.readline() == "kept\n"
    user.window.recovery.offer()
    assert not user.notices
    user.click((0, 0))
    wait_until(lambda: len(copies()) == 2)
    user.press("Ctrl+Z")
    wait_until(lambda: len(copies()) == 1)

    process.kill()
    process.wait()
    user.window.recovery.offer()
    user.settle()
    user.click("Recover")
    assert user.points.tolist() == [[1, 3], [2, -1]]
    assert copies()
    user.press("Ctrl+Q")
    user.click(user.front.button(QMessageBox.StandardButton.Discard))
    assert not copies()


def test_the_empty_window_loads_no_reader_and_no_board():
    code = "import sys, gpdesk.ui.application; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"pandas", "scipy", "gpdesk.files.importing", "gpdesk.drawing.board"} & {*loaded}
