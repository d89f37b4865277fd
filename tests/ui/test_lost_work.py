"""Nothing that is typed, saved by another window or measured is lost, and no folder is revealed."""

import os
import shutil
import zipfile
from dataclasses import replace
from pathlib import Path

import pytest
from PySide6.QtCore import QSettings
from PySide6.QtWidgets import QApplication, QMessageBox, QTableView

from gpdesk.files.projects import project
from gpdesk.ui.controllers import recovery
from gpdesk.ui.window import Window
from tests.ui.driver import Driver, wait_until
from tests.ui.test_data import cell

pytestmark = pytest.mark.usefixtures("plain")


def save_as(user, path):
    with user.naming(path):
        user.press("Ctrl+Shift+S")
    return path


def grow(data):
    with data.open("a") as stream:
        stream.write("99,0.5\n")


@pytest.fixture
def saved(user, wave, tmp_path):
    """The path of the open project, which lies beside its data file."""
    user.drop(wave())
    user.press("Ctrl+2")
    return save_as(user, tmp_path / "work.gpdesk")


def start_typing(user, where, text):
    if where == "cell":
        user.click("Data")
        user.click(cell(user, 2, 1))
    else:
        if tab := {"Limit": "Next", "Runs": "Next", "True function": "Truth"}.get(where):
            user.window.tabs.open(tab)
        elif where == "Kernel formula":
            user.click("More options")
        user.settle()
        user.find(where).setFocus()
        user.find(where).selectAll()
    user.type(text)


FIELDS = [
    ("cell", "7.5", lambda scene: scene.table.columns[1].values[2] == 7.5),
    ("noise value", "0.37", lambda scene: scene.model.noise.number == 0.37),
    ("Kernel formula", "rq", lambda scene: scene.model.names[0].startswith("rq")),
    ("Sample curves", "7", lambda scene: scene.display.samples == 7),
    ("Limit", "1.25", lambda scene: scene.plan.limit == 1.25),
    ("Runs", "2", lambda scene: scene.plan.count == 2),
    ("True function", "x/2", lambda scene: scene.truth.formula == "x/2"),
]


@pytest.mark.parametrize(("where", "text", "holds"), FIELDS, ids=[each[0] for each in FIELDS])
def test_what_is_being_typed_is_saved(user, saved, where, text, holds):
    start_typing(user, where, text)
    user.press("Ctrl+S")
    assert holds(project.load(saved).scene)
    assert not user.window.documents.unsaved


def test_saving_leaves_the_keyboard_in_the_sheet(user, saved):
    start_typing(user, "cell", "7.5")
    user.press("Ctrl+S")
    assert QApplication.focusWidget() is user.find("Data", QTableView)


@pytest.mark.parametrize("where", ["cell", "noise value"])
@pytest.mark.parametrize("way", ["Ctrl+Q", "Ctrl+N", "close", "drop"])
def test_what_is_being_typed_counts_as_unsaved_work(user, saved, where, way):
    start_typing(user, where, "0.37")
    {"close": user.window.close, "drop": lambda: user.drop(saved)}.get(
        way, lambda: user.press(way)
    )()
    user.settle()
    assert isinstance(user.front, QMessageBox)


def test_what_is_being_typed_is_exported(user, saved, tmp_path):
    start_typing(user, "cell", "7.5")
    with user.naming(out := tmp_path / "out.csv"):
        user.menu("File", "Export data…")
    assert out.read_text().splitlines()[3].endswith(",7.5")


@pytest.mark.parametrize("where", ["cell", "noise value", "Kernel formula"])
def test_a_mistyped_value_stops_closing_once(user, saved, where):
    start_typing(user, where, "oops")
    user.window.close()
    assert user.window.isVisible()
    assert "oops" in user.notices
    user.press("Ctrl+Q")
    assert not user.window.isVisible()


def test_a_refused_formula_does_not_follow_into_the_next_document(user, saved):
    start_typing(user, "Kernel formula", "oops")
    user.press("Return", "Ctrl+N")
    assert user.find("Kernel formula").text().startswith("rbf")


@pytest.mark.parametrize(
    ("answer", "noises"),
    [
        ("Save a copy…", {"work": 0.25, "work copy": 0.5}),
        ("Replace it", {"work": 0.5}),
        ("Cancel", {"work": 0.25}),
    ],
)
def test_a_project_that_another_window_saved_is_not_replaced_unasked(user, saved, answer, noises):
    other = Driver(Window())
    other.drop(saved)
    other.set_values({"noise": 0.25})
    other.press("Ctrl+S")
    other.close()
    user.settle()
    user.set_values({"noise": 0.5})
    user.press("Ctrl+S")
    assert "“work.gpdesk” has changed" in user.front.text()
    if "work copy" in noises:
        with user.naming(saved.with_stem("work copy")):
            user.click(answer)
    else:
        user.click(answer)
    files = saved.parent.glob("*.gpdesk")
    assert {f.stem: project.load(f).scene.model.noise.number for f in files} == noises
    assert user.window.documents.unsaved == (answer == "Cancel")


@pytest.mark.parametrize("meanwhile", [os.utime, Path.unlink])
def test_a_project_that_was_only_touched_or_removed_is_saved_unasked(user, saved, meanwhile):
    meanwhile(saved)
    user.set_values({"noise": 0.5})
    user.press("Ctrl+S")
    assert project.load(saved).scene.model.noise.number == 0.5


def export(user, what, path):
    if what in ("Predict", "Next"):
        user.click(what)
        with user.naming(path):
            user.click("Save…")
    else:
        user.export(what, path)


@pytest.mark.parametrize(
    ("what", "name"),
    [
        ("Predict", "wave.csv"),
        ("Next", "wave.csv"),
        ("Export data…", "private/../wave.csv"),
        ("Export data…", "link.xlsx"),
        ("Export figure…", "link.png"),
        ("Export report…", "link.html"),
        ("Export Python script…", "link.py"),
        ("Save as…", "link.gpdesk"),
    ],
)
def test_nothing_is_written_over_the_data_file(user, saved, tmp_path, what, name):
    data, target = tmp_path / "wave.csv", tmp_path / name
    before = data.read_bytes()
    (tmp_path / "private").mkdir(exist_ok=True)
    if name.startswith("link"):
        (target.hardlink_to if os.name == "nt" else target.symlink_to)(data)
    export(user, what, target)
    assert "would replace “wave.csv”" in user.notices
    assert data.read_bytes() == before


def test_no_export_is_written_over_the_project(user, saved, tmp_path):
    (link := tmp_path / "link.csv").hardlink_to(saved)
    export(user, "Export data…", link)
    assert "would replace “work.gpdesk”" in user.notices


def test_predictions_are_not_written_over_their_file_of_places(user, saved, tmp_path):
    (places := tmp_path / "at.csv").write_text("time\n1\n2\n")
    user.click("Predict")
    user.choose("Where to predict", "at a file's rows")
    with user.naming(places):
        user.click("Choose a file…")
    with user.naming(places):
        user.click("Save…")
    assert places.read_text() == "time\n1\n2\n"


def test_nothing_that_is_shared_names_the_folder(user, saved, tmp_path):
    (places := tmp_path / "at.csv").write_text("time\n1\n2\n")
    user.click("Predict")
    user.choose("Where to predict", "at a file's rows")
    with user.naming(places):
        user.click("Choose a file…")
    user.menu("Learn", "Add this plot as a step")
    user.press("Ctrl+S")
    assert project.load(saved).scene.where.file.columns[0].values.tolist() == [1, 2]
    with zipfile.ZipFile(saved) as archive:
        contents = [archive.read("project.json")]
    for what, name in [
        ("Export report…", "out.html"),
        ("Export Python script…", "out.py"),
        ("Export figure…", "out.svg"),
    ]:
        export(user, what, tmp_path / name)
        contents.append((tmp_path / name).read_bytes())
    assert not [content for content in contents if tmp_path.name.encode() in content]


def reloads_after_opening(user, path, data):
    user.press("Ctrl+N")
    user.drop(path)
    grow(data)
    user.press("Ctrl+R")
    return len(user.scene.table) == 31


def test_reload_works_after_save_as_elsewhere(user, saved, tmp_path):
    (tmp_path / "deep/er").mkdir(parents=True)
    path = save_as(user, tmp_path / "deep/er/other.gpdesk")
    QSettings().clear()  # as on another computer
    assert reloads_after_opening(user, path, tmp_path / "wave.csv")


def test_reload_works_for_the_owner_of_a_project_that_moved_alone(user, saved, tmp_path):
    (tmp_path / "away").mkdir()
    moved = Path(shutil.move(saved, tmp_path / "away"))
    assert reloads_after_opening(user, moved, tmp_path / "wave.csv")


def test_reload_offers_to_find_a_file_that_has_gone(user, saved, tmp_path):
    grow(moved := (tmp_path / "wave.csv").rename(tmp_path / "renamed.csv"))
    user.press("Ctrl+R")
    with user.naming(moved):
        user.click("Find it…")
    grow(moved)
    user.press("Ctrl+R")
    assert len(user.scene.table) == 32


def test_a_recovery_copy_knows_a_data_file_that_is_far_away(user, saved, monkeypatch, tmp_path):
    monkeypatch.setattr(Path, "home", lambda: tmp_path / "private")
    user.window.workspace.edit("Edit points", replace, editable=True)
    wait_until(lambda: any(recovery.recovery_folder().glob("*/work.gpdesk")))
    [copy] = recovery.recovery_folder().glob("*/work.gpdesk")
    assert Path(project.load(copy).scene.source.path).samefile(tmp_path / "wave.csv")
