"""File > Apply to another file."""

from PySide6.QtWidgets import QFileDialog

from gpdesk.files.projects import project
from gpdesk.ui.menus.file import FileMenu

ROWS = "day,y\n2021-01-01,1\n2021-01-02,3\n2021-01-04,2\n"


def action(user):
    return user.window.findChild(FileMenu).apply


def apply(user, monkeypatch, path, text):
    path.write_text(text)
    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_: (str(path), ""))
    action(user).trigger()
    user.settle()


def test_it_needs_opened_data(user):
    assert not action(user).isEnabled()


def test_the_result_is_a_new_document_and_no_work_is_lost(user, tmp_path, monkeypatch):
    (old := tmp_path / "old.csv").write_text(ROWS)
    user.drop(old)
    with user.naming(saved := tmp_path / "old.gpdesk"):
        user.click("Save")
    user.click("Manual")
    apply(user, monkeypatch, tmp_path / "new.csv", "y,day\n5,2022-01-01\n6,2022-01-02\n")
    assert len(user.scene.table) == 3
    user.click("Save")
    documents = user.window.documents
    assert (documents.name, documents.path, documents.unsaved) == ("new.csv", None, True)
    assert (user.scene.mode, user.scene.measurements.y.values.tolist()) == ("manual", [5, 6])
    assert "choices from “old.gpdesk”" in user.notices
    kept = project.load(saved).scene
    assert (kept.mode, len(kept.table)) == ("manual", 3)


def test_a_missing_column_is_named_and_a_doubt_is_asked(user, tmp_path, monkeypatch):
    (old := tmp_path / "old.csv").write_text(ROWS)
    user.drop(old)
    before = user.scene
    apply(user, monkeypatch, tmp_path / "new.csv", ROWS.replace(",y", ",z"))
    assert "the column “y”" in user.notices
    apply(user, monkeypatch, tmp_path / "new.csv", "day,y\n01/02/2021,1\n03/04/2021,2\n")
    assert user.scene is before
    user.window.notices.lines["file"].remedies[0].apply()
    user.settle()
    assert user.scene.source.name == "new.csv"
    assert user.scene.source.options.dates
