import numpy as np
import pytest
from numpy.testing import assert_allclose
from PySide6.QtCore import QPointF
from PySide6.QtWidgets import QLabel, QLineEdit

from gpdesk.ui.dialogs.manual import Manual
from tests.scene.examples import PRIMER_X, PRIMER_Y
from tests.ui.driver import wait_until

X, Y = np.array(PRIMER_X), np.array(PRIMER_Y)


def rbf(a, b, length=1.0):
    return np.exp(-((np.subtract.outer(a, b) / length) ** 2) / 2)


def posterior(x):
    return rbf(x, x) - rbf(x, X) @ np.linalg.solve(rbf(X, X) + 1e-4 * np.eye(4), rbf(X, x))


def on_pane(user, pane, x, y):
    view = pane.axes.visible
    place = pane.axes.box.scenePos() + QPointF(view.across(x), view.down(y))
    return pane.viewport().mapTo(user.window, place.toPoint())


def test_the_welcome_buttons_leave_the_first_click_alone(user):
    user.find("Examples").menu().aboutToShow.emit()
    assert user.find("Examples").menu().actions()
    user.click((0, -1))
    assert len(user.points) == 1
    with pytest.raises(LookupError):
        user.find("Take the tour")


def test_an_example_opens_trained_with_its_credit(user):
    user.menu("File", "Examples", "Nile flow")
    assert (len(user.points), user.scene.mode) == (100, "trained")
    assert "Cobb" in user.notices


def test_the_covariances_are_the_textbooks_and_follow_the_cursor(primer):
    primer.click("Covariance")
    tab = primer.window.tabs.pages["Covariance"]
    x = tab.matrices.x
    assert_allclose(tab.matrices.posterior.values, posterior(x), atol=1e-6)
    primer.hover((-3, 0))
    assert_allclose(tab.curve.yData, rbf(x, -3), atol=0.08)
    primer.fill("A", "-1")
    primer.fill("B", "0.5")
    joint = posterior(np.array([-1, 0.5]))
    assert tab.joint.correlation == pytest.approx(joint[0, 1] / joint.diagonal().prod() ** 0.5)
    primer.click(on_pane(primer, tab.panes[0], 2, -3))
    assert_allclose(primer.scene.display.places, (2, -3), atol=0.3)


def test_the_map_shows_the_likelihood_and_a_drag_on_it_is_one_edit(primer):
    primer.click("Training")
    chart = primer.window.tabs.pages["Training"].map
    (across, up), before = chart.landscape.axes, primer.scene
    k = rbf(X, X, 10 ** across[20]) + 100 ** up[30] * np.eye(4)
    expected = -(Y @ np.linalg.solve(k, Y) + np.linalg.slogdet(2 * np.pi * k)[1]) / 2
    assert chart.landscape.evidence[30, 20] == pytest.approx(expected)
    primer.drag(on_pane(primer, chart.pane, 0.5, 0.05), on_pane(primer, chart.pane, 3, 0.5))
    assert_allclose(primer.scene.model.numbers, (3, 1, 0.5), rtol=0.15)
    primer.menu("Edit", "Undo Try values")
    assert primer.scene == before
    primer.set_values({"rbf length": 1e4})
    assert chart.landscape.axes[0][-1] > 4


def test_the_loss_never_rises_from_good_manual_values(primer):
    primer.press("Ctrl+3")
    primer.click("Copy to manual")
    primer.set_values({"rbf length": 0.7})
    primer.press("Ctrl+3")
    losses = primer.window.fits.result.losses
    assert len(losses) > 1
    assert (np.diff(losses) < 1e-9).all()


def test_samples_move_only_while_asked_to(primer):
    primer.click("Animate")
    phase = primer.picture.phase
    wait_until(lambda: primer.picture.phase != phase)
    assert primer.curve.motion
    primer.click("Animate")
    assert primer.curve.motion is None


def test_a_true_function_is_measured_and_stays_secret_while_hidden(user):
    user.menu("Learn", "True function…")
    user.fill("True function", "sin(1.25x)")
    user.fill("True noise", "0")
    user.click("Measure")
    assert_allclose(user.points[:, 1], np.sin(1.25 * user.points[:, 0]), atol=1e-9)
    assert user.picture.frame.truth_held > 0.5
    user.click("Reveal the true function")
    texts = [w.text() for kind in (QLabel, QLineEdit) for w in user.window.findChildren(kind)]
    assert not any("sin(1" in text or "holds the truth" in text for text in texts)
    assert not user.picture.frame.lines
    user.click("Draw from the prior")
    assert (user.scene.truth.formula, user.picture.frame.lines) == ("", ())


def test_a_lesson_is_written_saved_and_read_again(primer, tmp_path):
    history = primer.window.workspace.history
    primer.menu("Learn", "Add this plot as a step")
    count = history.count()
    primer.type("First")
    primer.fill("Step text", "Look <b>here</b>.", then="Tab")
    assert history.count() == count + 2
    primer.press("Ctrl+1")
    primer.click("Covariance")
    primer.click("Add a step")
    primer.type("Second")
    with primer.naming(path := tmp_path / "mine.gpdesk"):
        primer.press("Ctrl+S")
    primer.press("Ctrl+N")
    primer.drop(path)
    panel, tabs = primer.window.lesson, primer.window.tabs
    assert (panel.heading.text(), primer.scene.mode, tabs.current) == (
        "Second",
        "prior",
        "Covariance",
    )
    primer.click("Back")
    assert (panel.text.text(), primer.scene.mode, tabs.current) == (
        "Look <b>here</b>.",
        "manual",
        "",
    )
    assert not primer.window.documents.unsaved
    primer.click("Leave the lesson, and keep the plot")
    assert "no longer part" in primer.notices


def test_presentation_mode_fills_the_plot_and_keeps_the_mouse_right(user):
    user.press("F5")
    canvas = user.window.canvas
    drawn = canvas.mapFromScene(canvas.plot.sceneBoundingRect()).boundingRect()
    assert_allclose(drawn.getRect(), canvas.viewport().rect().getRect(), atol=3)
    assert canvas.transform().m11() == 1.5
    place = canvas.plot.box.scenePos() + QPointF(user.view.across(3), user.view.down(-2))
    user.click(canvas.viewport().mapTo(user.window, canvas.mapFromScene(place)))
    assert_allclose(user.points, [[3, -2]], atol=0.05)


def test_presentation_mode_enlarges_a_tab_that_opens_later_and_keeps_the_mouse_right(primer):
    primer.press("F5")
    primer.click("Covariance")
    pane = primer.window.tabs.pages["Covariance"].panes[0]
    assert pane.transform().m11() > 1.2
    view = pane.axes.visible
    place = pane.axes.box.scenePos() + QPointF(view.across(2), view.down(-1))
    primer.click(pane.viewport().mapTo(primer.window, pane.mapFromScene(place)))
    assert_allclose(primer.scene.display.places, [2, -1], atol=0.2)


def test_a_tables_columns_grow_with_its_text_while_presenting(primer):
    primer.click("Predict")
    table = primer.window.tabs.pages["Predict"].view
    table.reveal(1)
    before = table.columnWidth(1)
    primer.press("F5")
    assert table.columnWidth(1) > 1.2 * before


def test_the_manual_opens_once(user):
    for _ in range(2):
        user.menu("Help", "Manual")
    [manual] = user.window.findChildren(Manual)
    assert "A first fit" in manual.page.toPlainText()


def test_a_clicker_turns_the_steps_only_while_presenting(user):
    user.click("Take the tour")
    user.press("PgDown")
    assert user.scene.lesson.at == 0
    user.press("F5", "PgDown", "PgDown", "PgUp")
    assert user.scene.lesson.at == 1


def test_the_last_step_of_a_lesson_leads_to_the_next_lesson(user):
    user.click("Take the tour")
    while user.window.lesson.next.isEnabled():
        user.click("Next")
    user.click("Next lesson")
    assert user.scene.lesson.title == "Samples with no covariance"
