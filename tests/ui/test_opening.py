from unittest.mock import patch

import numpy as np
import pytest
from numpy.testing import assert_allclose

import gpdesk
from gpdesk.table import wording
from gpdesk.ui.dialogs.preview import Preview

LOG = """Logger 7
day,level
03/04/2021,1.5
03/05/2021,-999
03/06/2021,2.5
03/07/2021,2.0
03/08/2021,1.0
"""


def test_a_dropped_clean_file_opens_trained_with_its_names_on_the_axes(user, wave):
    user.drop(path := wave())
    expected = gpdesk.fit(*np.loadtxt(path, delimiter=",", skiprows=1).T).predict(user.curve.x)
    assert_allclose(user.curve.prediction.mean, expected.mean, atol=1e-3)
    assert user.scene.measurements.y.label == "height (m)"
    assert "wave.csv" in user.window.windowTitle()


def test_the_first_view_holds_the_whole_band(user):
    user.paste("1\t5\n2\t9\n3\t4\n4\t8\n5\t6\n")
    over = (user.curve.x >= 1) & (user.curve.x <= 5)
    band = user.curve.observed
    assert user.view.bottom < band.low[over].min() < band.high[over].max() < user.view.top


def test_pasted_cells_open_as_unsaved_work(user):
    user.paste("dose\teffect\n1\t2,5\n2\t3,5\n4\t4,25\n")
    assert user.points.tolist() == [[1, 2.5], [2, 3.5], [4, 4.25]]
    assert user.window.documents.unsaved


def test_an_empty_clipboard_is_a_sentence(user, qapp):
    qapp.clipboard().clear()
    user.press("Ctrl+V")
    assert user.notices


def test_an_opened_file_is_among_the_recent_ones(user, wave):
    with user.naming(path := wave()):
        user.click("Open")
    user.press("Ctrl+N")
    assert not len(user.points)
    user.menu("File", "Open recent", str(path.resolve()))
    assert len(user.points) == 30


def test_the_preview_asks_about_dates_and_points_out_a_missing_value_code(user, tmp_path):
    (path := tmp_path / "log.csv").write_text(LOG)
    user.drop(path)
    assert isinstance(user.front, Preview)
    assert user.front.skipped.topLevelItem(0).text(2) == "Logger 7"
    user.click("Month first")
    user.click("Treat as missing")
    user.click("Open")
    days = np.datetime64("2021-03-04").astype(float) + np.array([0, 2, 3, 4])
    assert_allclose(user.points, np.column_stack([days, [1.5, 2.5, 2, 1]]), rtol=1e-12)
    user.click("Set it by hand")
    user.set_values({"matern52 length": "36 hours"})
    assert user.picture.frame.fit.parameters["matern52.length"] == 1.5


def test_enter_does_not_fit_a_code_for_a_missing_value(user):
    user.paste("t\tlevel\n1\t2.5\n2\t-999\n3\t3\n4\t2\n")
    user.press("Return", "Return")
    assert user.points.tolist() == [[1, 2.5], [3, 3], [4, 2]]


def test_enter_opens_once_the_notice_about_a_code_is_dismissed(user):
    user.paste("t\tlevel\n1\t2.5\n2\t-999\n3\t3\n4\t2\n")
    user.click("Dismiss")
    user.press("Return")
    assert user.points[:, 1].tolist() == [2.5, -999, 3, 2]


def test_open_waits_for_the_last_answer_to_take_effect(user):
    user.paste("t\tlevel\n1\t2.5\n2\t-999\n3\t3\n4\t2\n")
    for button in "Treat as missing", "Open":  # with no time for an answer between them
        user.find(button).click()
    user.settle()
    user.click("Open")
    assert user.points[:, 1].tolist() == [2.5, 3, 2]


def test_the_preview_of_a_long_table_formats_only_a_few_cells(user):
    rows = "".join(f"{i}\t{i % 7}\t{i % 5}\n" for i in range(5000))
    with patch.object(wording, "cell", wraps=wording.cell) as cell:
        user.paste("a\tb\tc\n" + rows)
    assert isinstance(user.front, Preview)
    assert 0 < cell.call_count < 1000


def test_error_bars_can_be_declared_as_half_widths(user):
    user.paste("a\tb\tc\n1\t2\t1.96\n2\t3\t3.92\n3\t5\t1.96\n")
    user.choose("Error column", "c")
    user.choose("Kind of error bar", "95% half-width")
    user.click("Open")
    assert_allclose(user.picture.frame.fit.data.error, [1, 2, 1], rtol=1e-4)
    assert_allclose(user.picture.cloud.errors, [1.96, 3.92, 1.96])


def test_cancelling_the_preview_keeps_the_scene(primer):
    scene = primer.scene
    primer.paste(LOG)
    primer.press("Esc")
    assert primer.front is primer.window
    assert primer.scene is scene


@pytest.mark.parametrize(
    ("name", "content"),
    [("empty.csv", b""), ("binary.csv", bytes(range(256)) * 9), ("cut.gpdesk", b"PK\x03\x04")],
    ids=["empty", "binary", "truncated"],
)
def test_a_bad_file_is_a_sentence_and_leaves_the_scene_untouched(primer, tmp_path, name, content):
    scene = primer.scene
    (tmp_path / name).write_bytes(content)
    primer.drop(tmp_path / name)
    assert len(primer.notices.splitlines()) == 1
    assert primer.front is primer.window
    assert primer.scene is scene


@pytest.mark.parametrize(
    ("encoding", "option", "name"),
    [("cp1251", "Cyrillic (Windows-1251)", "Масса"), ("cp932", "Japanese (Shift-JIS)", "気圧、水")],
    ids=["garbled", "refused"],
)
def test_an_encoding_is_chosen_in_the_preview_and_kept_for_reload(
    user, tmp_path, encoding, option, name
):
    (path := tmp_path / "log.csv").write_text(f"t,{name}\n1,2\n2,4\n", encoding)
    user.drop(path)
    user.choose("Encoding", "Unicode (UTF-8)")
    user.choose("Encoding", option)
    user.click("Open")
    path.write_text(f"t,{name}\n1,2\n2,4\n3,5\n", encoding)
    user.window.reloader.reload()
    user.settle()
    assert (user.scene.measurements.y.name, len(user.points)) == (name, 3)


def test_the_row_number_takes_a_start_and_a_step(user):
    user.paste("force\n4\n6\n5\n")
    user.fill("Start", "-1", "Tab")
    user.fill("Step", "0")
    assert "cannot be 0" in user.front.roles.warning.text()
    user.fill("Step", "0,5")
    assert user.points[:, 0].tolist() == [-1, -0.5, 0]
    user.click("Data")
    user.fill("Step", "100")
    assert user.points[:, 0].tolist() == [-1, 99, 199]
    assert user.view.right > 199


def test_text_that_differs_in_every_row_is_an_input_only_with_a_warning(user):
    user.paste("name\tage\tmass\nAnn\t3\t14\nBo\t7\t22\nCy\t5\t19\n")
    assert user.front.roles.roles.x == (1,)
    user.choose("x column", "name")
    assert "differs in every row" in user.front.roles.warning.text()
