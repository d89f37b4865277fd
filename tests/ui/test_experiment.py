"""Starting a campaign in the window."""

from gpdesk.table.table import Use
from gpdesk.ui.dialogs.experiment import ExperimentDialog
from tests.ui.driver import wait_until


def test_a_file_of_headings_leads_to_a_sheet_that_is_ready_for_results(user, tmp_path):
    (path := tmp_path / "plan.csv").write_text("heat,yield\n")
    user.drop(path)
    dialog = user.window.findChild(ExperimentDialog)
    dialog.submit()
    wait_until(lambda: "“heat” needs From and To" in dialog.problem.text())
    for field, text in zip(dialog.factors.rows[0][1:], ("20", "90"), strict=False):
        field.setText(text)
    dialog.submit()
    wait_until(lambda: len(user.scene.table))
    user.settle()
    assert not user.window.frames.frame.curves
    for text in "5", "failed":
        user.type(text)
        user.press("Return")
    assert user.scene.table.uses.array[:3].tolist() == [Use.FITTED, Use.FAILED, Use.PENDING]
    user.export("Export run sheet…", sheet := tmp_path / "runs.pdf")
    assert sheet.read_bytes().startswith(b"%PDF")
