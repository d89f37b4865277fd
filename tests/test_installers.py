"""What an installed gpdesk relies on, as far as it can be tested without freezing it."""

import os
import shutil
import subprocess
import sys
import tomllib
from importlib import import_module
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from PySide6.QtWidgets import QDialog, QLabel, QListWidget, QTextBrowser, QWidget

import gpdesk
from gpdesk import log
from gpdesk.assets import asset
from gpdesk.cli.parser import OUT_SUFFIXES
from gpdesk.gp.solvers.choice import SOLVERS
from gpdesk.ui.dialogs import about

ROOT = Path(__file__).resolve().parent.parent
PACKAGING = ROOT / "packaging"

# Runs the real entry point, and calls `act` once its window is up.
WINDOW = """
import sys
from pathlib import Path
from PySide6.QtCore import QTimer
from PySide6.QtGui import QFileOpenEvent
from gpdesk.__main__ import main
from gpdesk.ui.launch import create_application
from gpdesk.ui.window import Window
from tests.ui.driver import keep_private, wait_until

def act():
    window = next(w for w in application.topLevelWidgets() if isinstance(w, Window))
    try:
        {act}
    finally:
        QTimer.singleShot(0, window.leave)

application = create_application()
keep_private(Path({folder!r}))
QTimer.singleShot(0, act)
{before}
sys.exit(main())
"""


@pytest.fixture(autouse=True)
def _private_log(tmp_path, monkeypatch):
    for variable in "XDG_STATE_HOME", "LOCALAPPDATA", "HOME":
        monkeypatch.setenv(variable, str(tmp_path))


@pytest.fixture
def script(monkeypatch):
    monkeypatch.syspath_prepend(PACKAGING)
    return import_module


def python(code, *arguments):
    command = [sys.executable, "-c", code, *arguments]
    return subprocess.run(
        command, cwd=ROOT, capture_output=True, text=True, timeout=90, check=False
    )


def test_every_dependency_is_pinned_to_a_version_that_it_allows():
    lines = (PACKAGING / "requirements.txt").read_text().splitlines()
    pins = [Requirement(line) for line in lines if line and not line.startswith("#")]
    versions = {canonicalize_name(p.name): str(p.specifier).removeprefix("==") for p in pins}
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    for needed in map(Requirement, project["dependencies"]):
        assert versions[canonicalize_name(needed.name)] in needed.specifier
        assert needed.specifier, f"pip would keep any old {needed.name} that is installed"


@pytest.mark.parametrize(
    ("settings", "key"),
    [
        ({"LIBRARY": "azure.dll", "METADATA": "a.json"}, ("/dlib", "azure.dll", "/dmdf", "a.json")),
        ({"IDENTITY": "AB12"}, ("/sha1", "AB12")),
    ],
)
def test_windows_signs_with_a_service_or_a_token(script, tmp_path, monkeypatch, settings, key):
    windows, commands = script("windows"), []
    (kit := tmp_path / "Windows Kits/10/bin/10.0/x64").mkdir(parents=True)
    (kit / "signtool.exe").touch()
    for name, value in settings.items():
        monkeypatch.setenv(f"GPDESK_SIGNING_{name}", value)
    monkeypatch.setattr(windows, "SIGNING_IDENTITY", settings.get("IDENTITY"))
    monkeypatch.setattr(windows, "_PROGRAMS", tmp_path)
    monkeypatch.setattr(windows, "pack", lambda *_: None)
    monkeypatch.setattr(windows, "run", lambda *command: commands.append(command))
    [installer] = windows.installers(kit)
    assert commands[-1][2 : 2 + len(key)] == key
    assert {"/tr", installer} <= set(commands[-1])


def test_the_build_needs_only_the_standard_library():
    command = [sys.executable, "-S", PACKAGING / "build.py", "--help"]
    assert b"dist/" in subprocess.check_output(command)


def test_the_installers_take_the_version_from_the_package(script):
    assert gpdesk.__version__ == script("product").VERSION


def test_the_smoke_test_uses_every_solver_and_every_output(script):
    exercises = script("exercises")
    assert {solver.name for solver in SOLVERS} <= exercises.SOLVERS.keys()
    assert set(OUT_SUFFIXES) <= exercises.OUTPUTS.keys() | exercises.RASTERS.keys()


def test_the_desktop_files_agree_with_the_build(script):
    product = script("product")
    texts = {path.name: path.read_text() for path in (PACKAGING / "desktop").iterdir()}
    assert all(product.MEDIA_TYPE in text for text in texts.values())
    assert f"<id>{product.IDENTIFIER}</id>" in texts["metainfo.xml"]


def test_a_file_from_the_finder_is_opened(tmp_path):
    (table := tmp_path / "found.csv").write_text("x,y\n1,2\n2,3\n3,5\n")
    act = (
        f"application.sendEvent(application, QFileOpenEvent({str(table)!r})); "
        "wait_until(lambda: len(window.workspace.scene.table)); print(window.documents.name)"
    )
    result = python(WINDOW.format(act=act, folder=str(tmp_path), before=""))
    assert (result.returncode, result.stdout) == (0, "found.csv\n"), result.stderr


def test_a_window_without_a_console_logs_an_error_and_goes_on(tmp_path):
    before = "sys.stdout = sys.stderr = None"
    assert python(WINDOW.format(act="1 / 0", folder=str(tmp_path), before=before)).returncode == 0
    assert f"gpdesk {gpdesk.__version__}" in log.path().read_text()
    assert "ZeroDivisionError" in log.path().read_text()


def test_the_command_runs_without_a_console(tmp_path):
    (table := tmp_path / "t.csv").write_text("x,y\n1,2\n2,3\n")
    code = "import sys, gpdesk.__main__ as m; sys.stdout = sys.stderr = None; sys.exit(m.main())"
    assert python(code, "table", table).returncode == 0


def test_an_unexpected_error_in_the_command_is_logged():
    code = "import gpdesk.cli, gpdesk.__main__ as m; gpdesk.cli.run = lambda _: 1 / 0; m.main()"
    assert "ZeroDivisionError" in python(code, "fit").stderr
    assert "ZeroDivisionError" in log.path().read_text()


def test_the_log_keeps_the_newest_entries_within_its_limit(monkeypatch):
    monkeypatch.setattr(log, "LIMIT", 1000)
    for i in range(500):
        log.write(f"entry {i}")
    assert log.path().read_text().endswith("entry 499\n")
    assert sum(path.stat().st_size for path in log.path().parent.iterdir()) < 2100


def test_a_log_that_cannot_be_written_stops_nothing():
    log.path().mkdir(parents=True)
    log.write("lost")


@pytest.mark.parametrize(
    ("platform", "place"),
    [("linux", "gpdesk"), ("win32", "gpdesk/Logs"), ("darwin", "Library/Logs/gpdesk")],
)
def test_the_log_is_in_the_usual_place(platform, place, tmp_path, monkeypatch):
    monkeypatch.setenv("USERPROFILE", os.fspath(tmp_path))
    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", platform)
        path = log.path()
    assert path == tmp_path / place / "gpdesk.log"


def test_about_shows_the_version_the_licences_and_the_credits(qtbot, tmp_path, monkeypatch):
    shutil.copytree(asset("licences"), tmp_path / "licences")
    (tmp_path / "examples").mkdir()
    (tmp_path / "examples/CREDITS.md").write_text("Measured at an *observatory*.")
    monkeypatch.setattr(about, "asset", tmp_path.joinpath)
    qtbot.addWidget(parent := QWidget())
    about.show(parent)
    dialog = parent.findChild(QDialog)

    def shown():
        pages = [page.toPlainText() for page in dialog.findChildren(QTextBrowser)]
        return " ".join([*pages, *(label.text() for label in dialog.findChildren(QLabel))])

    for words in gpdesk.__version__, "Replacing the libraries", "Measured at an observatory.":
        assert words in shown()
    names = dialog.findChild(QListWidget)
    names.setCurrentRow([names.item(i).text() for i in range(names.count())].index("LGPL-3.0"))
    assert "GNU LESSER GENERAL PUBLIC LICENSE" in shown()
