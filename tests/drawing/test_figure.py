import re
import xml.etree.ElementTree as ET
from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose

from gpdesk.drawing.figure import Figure, Page
from gpdesk.scene.figure_style import AxisStyle, Caption, FigureStyle
from gpdesk.scene.frames.frame import Renderer
from gpdesk.scene.scene import Scene
from gpdesk.table.cells import Cells
from gpdesk.table.measurements import Measurements, Roles
from gpdesk.table.source import Source
from gpdesk.table.table import Column, Table, Use

pytestmark = pytest.mark.usefixtures("qapp")
NAME = "a<b and <i>c</i>"
START = np.datetime64("2021-03-10T06:00", "s").astype(float)
HOUR = 3600


def figure(seconds, page=None, **style):
    time = Column("time", Cells.of(START + np.asarray(seconds)), kind="date")
    table = Table.of(time, Column(NAME, Cells.of(np.sin(np.arange(len(seconds))))))
    scene = Scene.imported(Measurements(table, Roles()), Source("log"))
    return drawn(scene, page, **style)


def drawn(scene, page=None, **style):
    scene = replace(scene, figure=FigureStyle(**style))
    return Figure.of(scene, scene.manual, page or Page(), Renderer())


def line(slope=1.0, masked=0):
    """Thirty points along a diagonal, which leave two corners empty."""
    x = np.arange(30.0)
    table = Table.of(Column("x", Cells.of(x)), Column("y", Cells.of(slope * x + np.sin(9 * x) / 9)))
    uses = np.where(x < masked, Use.MASKED, Use.FITTED)
    table = replace(table, uses=Cells.of(uses, np.int8))
    return Scene.imported(Measurements(table, Roles()), Source("line"))


def elements(drawing, tag):
    return ET.fromstring(drawing.encoded(".svg")).findall(f".//{{*}}{tag}")


def texts(drawing):
    return " ".join(element.text for element in elements(drawing, "text"))


def test_points_seconds_apart_keep_their_places_in_an_svg():
    seconds = np.array([0, 1, 3, 7, 10])
    drawing = figure(seconds, legend="none")
    across = np.array([float(circle.get("cx")) for circle in elements(drawing, "circle")])
    assert_allclose((across - across[0]) / np.ptp(across), seconds / 10, atol=1e-4)
    assert not elements(drawing, "image")


def test_a_pdf_has_no_bitmap_and_the_size_that_was_asked_for():
    pdf = figure([0, 1, 2], Page(254, 127)).encoded(".pdf")
    box = re.search(rb"/MediaBox \[(.*?)\]", pdf)[1]
    assert list(map(float, box.split())) == [0, 0, 720, 360]
    assert b"/Subtype /Image" not in pdf


def test_a_columns_name_is_written_as_it_is():
    assert NAME in texts(figure([0, 1, 2]))


@pytest.mark.parametrize(
    ("span", "context"),
    [
        (10, "2021-03-10"),
        (4 * HOUR, "2021-03-10"),
        (240 * HOUR, "2021 11 Mar"),
        (2400 * HOUR, "2021"),
    ],
)
def test_a_date_axis_gives_what_its_ticks_leave_out(span, context):
    assert f"time, {context}" in texts(figure([0, span / 3, span]))


def test_markers_shrink_in_a_small_figure():
    large, small = (
        float(elements(figure(np.arange(40), page, legend="none"), "circle")[0].get("r"))
        for page in (Page(300, 200), Page(80, 60))
    )
    assert small < 0.6 * large


def test_an_svg_names_fonts_that_a_browser_knows():
    [families] = {text.get("font-family") for text in elements(figure([0, 1, 2]), "text")}
    assert families.endswith(", Helvetica, Arial, sans-serif")


def place_of(drawing, words):
    """Where a text starts, as shares of the way across and down the page."""
    root = ET.fromstring(drawing.encoded(".svg"))
    size = np.array(root.get("viewBox").split()[2:], float)
    for group in root.findall(".//{*}g[@transform]"):
        for text in group.findall("{*}text"):
            if text.text == words:
                shift = np.array(group.get("transform")[7:-1].split(",")[4:], float)
                return (shift + np.array([text.get("x"), text.get("y")], float)) / size
    raise LookupError(words)


@pytest.mark.parametrize(("slope", "left"), [(1, True), (-1, False)])
def test_the_legend_takes_a_corner_that_the_data_leave_empty(slope, left):
    across, down = place_of(drawn(line(slope)), "Measured")
    assert down > 0.04
    assert (across < 0.5) == (down < 0.5) if left else (across < 0.5) != (down < 0.5)


def test_a_legend_that_would_hide_data_in_every_corner_goes_above():
    seconds, page = np.arange(300), Page(85, 65)
    automatic, above, corner = (
        place_of(figure(seconds, page, legend=place), "Measured")
        for place in ("automatic", "above", "bottom right")
    )
    assert_allclose(automatic, above)
    assert above[1] < 0.1
    assert min(corner) > 0.4


def test_the_users_words_replace_the_automatic_ones_and_stay_text():
    captions = Caption("function", NAME), Caption("observed", "")
    found = texts(drawn(line(), title="<b>Rise</b> & fall", captions=captions))
    assert "<b>Rise</b> & fall" in found
    assert NAME in found
    assert "95%" not in found


def test_a_long_title_and_a_long_entry_wrap_in_a_journal_column():
    long = "The mean annual discharge of the river, as gauged below the first cataract"
    drawing = drawn(line(), Page(85, 65), title=long, captions=(Caption("curve", long),))
    assert texts(drawing).count(long) == 2
    assert long not in [element.text for element in elements(drawing, "text")]


def test_an_svg_clips_the_points_to_the_plot_but_not_the_text_around_it():
    root = ET.fromstring(drawn(line(), title="Rise", legend="above").encoded(".svg"))
    assert root.findall(".//{*}g[@clip-path]//{*}circle")
    assert not root.findall(".//{*}g[@clip-path]//{*}text")


def test_hidden_layers_leave_the_picture_and_the_legend():
    scene = line(masked=3)
    assert "Masked" in texts(drawn(scene))
    drawing = drawn(scene, hidden=("masked", "observed"), shown=("samples",))
    assert len(drawing.cloud.x) == 27
    assert "Possible curves" in texts(drawing)
    assert not re.search("Masked|new measurement", texts(drawing))
    assert not elements(drawn(scene, hidden=("points",)), "circle")


def test_a_typed_range_and_a_reversed_axis_place_the_points():
    def across(*axis):
        drawing = drawn(line(), axes=(AxisStyle("x", "", *axis),), legend="none")
        return np.array([float(circle.get("cx")) for circle in elements(drawing, "circle")])

    plain, turned = across(9.5, 14.5), across(9.5, 14.5, True)
    assert len(plain) == 5
    assert_allclose(turned, plain[::-1], atol=0.01)


def test_an_svg_has_the_size_and_the_colours_that_were_asked_for():
    drawing = drawn(line(), Page(85, 60, font_size=10), curve_colour="#aa2200")
    root = ET.fromstring(drawing.encoded(".svg"))
    assert (root.get("width"), root.get("height")) == ("85mm", "60mm")
    assert root.findall(".//*[@stroke='#aa2200']")
    pixels = float(elements(drawing, "text")[0].get("font-size"))
    points_per_pixel = 85 / 25.4 * 72 / float(root.get("viewBox").split()[2])
    assert pixels * points_per_pixel == pytest.approx(10, rel=0.01)
