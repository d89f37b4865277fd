"""The entry point: window or command, and a sentence when there can be no window."""

import gc
import os
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

import gpdesk
from gpdesk.__main__ import main

ROOT = Path(__file__).parent.parent
CREATE = "from gpdesk.ui.launch import create_application as create; application = create()"

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="other systems have a display")


@pytest.fixture(autouse=True)
def collecting():
    """Opening the window turns the collector off."""
    yield
    gc.enable()


def python(*arguments, **variables):
    """Run Python with no display but the one that `variables` name."""
    hidden = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM", "XDG_SESSION_TYPE")
    environment = {name: value for name, value in os.environ.items() if name not in hidden}
    return subprocess.run(
        [sys.executable, *arguments],
        env=environment | variables,
        cwd=ROOT,
        capture_output=True,
        text=True,
        timeout=60,
        check=False,
    )


def refusal(result):
    assert result.returncode == 2, result.stderr
    [sentence] = result.stderr.splitlines()
    assert sentence.startswith("gpdesk: ")
    return sentence


@pytest.mark.parametrize(
    ("arguments", "module", "passed"),
    [
        ([], "gpdesk.ui.application", None),
        (["data.csv"], "gpdesk.ui.application", Path("data.csv")),
        (["fit", "data.csv"], "gpdesk.cli", ["fit", "data.csv"]),
        (["table", "data.csv"], "gpdesk.cli", ["table", "data.csv"]),
        (["--help"], "gpdesk.cli", ["--help"]),
    ],
)
def test_the_first_argument_chooses_window_or_command(monkeypatch, arguments, module, passed):
    calls = []
    monkeypatch.setitem(sys.modules, module, SimpleNamespace(run=lambda a: calls.append(a) or 7))
    monkeypatch.setattr(sys, "argv", ["gpdesk", *arguments])
    monkeypatch.setenv("QT_QPA_PLATFORM", "offscreen")
    assert main() == 7
    assert calls == [passed]


def test_two_files_are_a_usage_error():
    assert "one file" in refusal(python("-m", "gpdesk", "a.csv", "b.csv"))


def test_the_version_needs_no_display_and_no_qt():
    result = python("-X", "importtime", "-m", "gpdesk", "--version")
    assert gpdesk.__version__ in result.stdout
    assert "PySide6" not in result.stderr


@linux_only
def test_no_display_is_a_sentence():
    assert "no display" in refusal(python("-m", "gpdesk"))


@linux_only
@pytest.mark.parametrize("variable", ["DISPLAY", "WAYLAND_DISPLAY"])
def test_a_dead_display_is_a_sentence(variable, tmp_path):
    sentence = refusal(python("-c", CREATE, **{variable: str(tmp_path / "gone")}))
    # A machine set up only for offscreen tests fails one step sooner, loading the plugin.
    assert "cannot connect" in sentence or "needs the system library lib" in sentence


@linux_only
def test_an_unknown_platform_is_a_sentence():
    assert "'typo'" in refusal(python("-c", CREATE, QT_QPA_PLATFORM="typo"))


def test_a_missing_system_library_is_named(tmp_path):
    complaint = "libEGL.so.1: cannot open shared object file: No such file or directory"
    (tmp_path / "PySide6.py").write_text(f"raise ImportError({complaint!r})")
    result = python("-m", "gpdesk", PYTHONPATH=str(tmp_path), QT_QPA_PLATFORM="offscreen")
    assert "system library libEGL.so.1" in refusal(result)


def test_qt_messages_are_heard_again_after_the_start():
    script = f"{CREATE}; assert create() is application; "
    script += "from PySide6.QtCore import qWarning; qWarning('still here')"
    result = python("-c", script, QT_QPA_PLATFORM="offscreen", QT_FORCE_STDERR_LOGGING="1")
    assert result.returncode == 0
    assert "still here" in result.stderr
