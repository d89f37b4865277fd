"""What Check offers for a study, from the notice to the fit."""

from gpdesk.scene.edits import tables
from gpdesk.table.measurements import Roles
from tests.scene.test_studies import study


def test_a_subject_and_then_groups_are_taken_with_a_click_each(user):
    user.paste(study())
    user.click("Open")
    user.window.workspace.edit("Choose columns", tables.with_roles, Roles())
    user.settle()
    user.click("Use “lamb” as the subject")
    user.click("Use “feed” as groups")
    assert user.scene.measurements.roles == Roles((0, 3), 1, subject=2)
    assert len(user.window.frames.frame.mains) == 2
    user.open_page("Data")
    assert user.window.tabs.pages["Data"].sheet.view.model().heading(2) == ("subject: lamb",)
    user.open_page("Parts")
    parts = user.window.tabs.pages["Parts"].parts.frame
    assert parts.grouping is None  # Otherwise only curves that belong to a group are painted.
    (own,) = (each for each in parts.slices if each.title.startswith("how each feed differs"))
    low, high = own.curves[0].prediction.estimate
    assert 5 < high - low < 7  # The feeds lie 6 apart.
    user.press("Ctrl+Z", "Ctrl+Z")
    assert user.scene.measurements.roles == Roles()
