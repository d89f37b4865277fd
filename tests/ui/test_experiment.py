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


def test_a_goal_is_chosen_from_a_list_and_takes_its_limit(user):
    user.menu("File", "New experiment…")
    dialog = user.front
    for field, text in zip(dialog.factors.rows[0], ("heat", "20", "90"), strict=False):
        field.setText(text)
    dialog.responses.rows[0][0].setText("haze")
    assert not user.find("At most, row 1").isEnabled()
    user.choose("Goal, row 1", "Keep within limits")
    user.click("OK")
    assert "Type a number" in dialog.problem.text()
    user.fill("At most, row 1", "5")
    response = user.scene.response
    assert (response.goal, response.low, response.high) == ("within", None, 5)
    assert "Do these runs" in user.notices
