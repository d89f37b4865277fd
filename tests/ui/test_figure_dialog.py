import numpy as np
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QApplication, QColorDialog

from gpdesk.scene.figure_style import UNSTYLED, AxisStyle, Caption
from tests.ui.driver import wait_until

DAYS = "day\tlevel\n" + "".join(f"2026-03-{day}\t{day % 3}\n" for day in range(13, 24))


def opened(user):
    user.menu("File", "Export figure…")
    return previewed(user)


def previewed(user):
    dialog = user.front
    wait_until(lambda: not (user.busy or dialog.preview.busy))
    return dialog


def test_the_preview_follows_the_typing_and_cancel_changes_nothing(primer):
    before, steps = primer.scene, primer.window.workspace.history.count()
    first = opened(primer).preview.image
    primer.fill("Title", "Growth", then="Tab")
    assert previewed(primer).preview.image != first
    primer.click("Cancel")
    assert (primer.scene, primer.window.workspace.history.count()) == (before, steps)


def test_all_the_choices_are_one_step_of_undo_and_the_copy_uses_them(primer):
    dialog = opened(primer)
    primer.fill("Title", "Growth", then="Tab")
    primer.choose("Made for", "A slide (16:9)")
    dialog.tabs.setCurrentIndex(1)
    primer.fill("Measured", "Observed", then="Tab")
    dialog.tabs.setCurrentIndex(2)
    primer.click("Grid lines")
    primer.click("Curve")
    dialog.findChild(QColorDialog).setCurrentColor(QColor("#aa2200"))
    dialog.findChild(QColorDialog).accept()
    primer.settle()
    primer.click("Keep settings")
    style = primer.scene.figure
    assert (style.title, style.hidden, style.curve_colour) == ("Growth", ("grid",), "#aa2200")
    assert style.captions == (Caption("points", "Observed"),)
    primer.window.canvas.setFocus()
    primer.press("Ctrl+C")
    assert QApplication.clipboard().image().size().toTuple() == (1890, 1063)
    opened(primer)
    primer.click("Keep settings")
    primer.press("Ctrl+Z")
    assert primer.scene.figure == UNSTYLED


def test_a_zoom_is_exported_only_when_it_is_asked_for(primer):
    primer.wheel((0.5, 1), 12)
    zoomed = primer.view
    assert zoomed.right < 2
    assert opened(primer).preview.figure.view.right > 2
    assert primer.find("Export…").isDefault()
    primer.click("Use the window's view")
    view = previewed(primer).preview.figure.view
    np.testing.assert_allclose(view.ends, zoomed.ends, atol=0.01)
    primer.click("Show everything")
    assert previewed(primer).preview.figure.view.right > 2


def test_dates_are_typed_as_dates_and_a_mistake_keeps_the_dialog_open(user, plain):
    user.paste(DAYS)
    dialog = opened(user)
    for text, complaint in ("soon", "soon"), ("2026-05-01", "Give both ends"):
        user.fill("day from", text, then="Tab")
        assert complaint in dialog.problem.text()
    user.fill("day to", "2026-04-01")
    assert user.front is dialog
    assert "must rise" in dialog.problem.text()
    user.fill("day from", "2026-03-01", then="Tab")
    user.click("Keep settings")
    days = np.array(["2026-03-01", "2026-04-01"], "datetime64[D]").astype(float)
    assert user.scene.figure.axes == (AxisStyle("day", "", *days),)
    opened(user)
    assert user.find("day to").text() == "2026-04-01"
