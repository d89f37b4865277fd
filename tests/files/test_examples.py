"""The examples open cleanly, hold what they claim, train well and are credited."""

import subprocess
import sys

import numpy as np
import pytest

import gpdesk
from gpdesk.assets import asset
from gpdesk.files.projects.examples import EXAMPLES, Example, scene_of
from gpdesk.files.reading import read
from gpdesk.gp.data import Data
from gpdesk.gp.model import EVERY_CHOICE
from gpdesk.gp.selection import learn
from gpdesk.scene.answers.checking import checked
from gpdesk.scene.frames.frame import Frame
from gpdesk.scene.scene import Recipe

BY_FILE = {example.file: example for example in EXAMPLES}
ROWS = {
    "co2.csv": 2225,
    "nile.csv": 100,
    "sunspots.csv": 309,
    "bike.csv": 8645,
    "bike-hours.csv": 24,
    "bike-map.csv": 288,
    "concrete.csv": 1030,
    "made-up-reaction.csv": 42,
    "made-up-growth.csv": 144,
    "made-up-standards.csv": 27,
    "made-up-larvae.csv": 18,
    "made-up-soil.csv": 163,
}
each_example = pytest.mark.parametrize("example", EXAMPLES, ids=list(BY_FILE))


def data_of(file: str) -> Data:
    return scene_of(BY_FILE[file]).measurements.data()


def test_every_file_is_an_example() -> None:
    assert {path.name for path in asset("examples").glob("*.csv")} == set(BY_FILE) == set(ROWS)


@each_example
def test_it_opens_in_trained_with_all_its_rows(example: Example) -> None:
    scene = scene_of(example)
    assert read(asset(f"examples/{example.file}")).clean
    assert (scene.mode, scene.model.automatic) == ("trained", EVERY_CHOICE)
    assert scene.source is not None
    assert (scene.source.name, scene.source.path) == (example.title, None)
    assert len(scene.table) == len(scene.measurements.data()) == ROWS[example.file]


@each_example
def test_it_is_credited(example: Example) -> None:
    sections = asset("examples/CREDITS.md").read_text(encoding="utf-8").split("\n## ")
    (section,) = (text for text in sections if f"`{example.file}`" in text)
    (terms,) = (t for t in ("public domain", "CC BY 4.0", "made up") if t in example.about)
    assert terms in section
    assert ("made up" in example.title) == (terms == "made up")


@each_example
def test_its_model_explains_the_data_and_raises_no_alarm(example: Example) -> None:
    scene = scene_of(example)
    data = scene.measurements.data()
    fit = learn(scene.model, data)
    # Of the Nile's spread, a single step at 1898 leaves 0.75.
    assert np.std(data.y - fit.predict(data.x).mean) < 0.8 * np.std(data.y)
    found = checked(Frame(Recipe(scene.measurements, fit.model, "trained"), 0.95, (), fit), fit)
    assert [finding.sentence for finding in found.findings if finding.alarm] == []


@pytest.mark.parametrize(
    ("file", "place", "highest"),
    [
        ("nile.csv", [1879], 137),
        ("sunspots.csv", [1957], 190.2),
        ("bike-hours.csv", [13], 372.6),
        ("concrete.csv", [389.9, 189, 0, 145.9, 91], 82.6),
    ],
)
def test_the_highest_value(file: str, place: list[float], highest: float) -> None:
    data = data_of(file)
    assert (data.x[data.y.argmax()].tolist(), data.y.max()) == (place, highest)


def test_co2_starts_in_march_1958_and_counts_days() -> None:
    data = data_of("co2.csv")
    assert (data.x[0, 0], data.y[0]) == (np.datetime64("1958-03-29").astype(int), 316.1)


def test_bike_riders_are_in_time_order_and_add_up_to_the_year() -> None:
    time, registered, total = (c.values for c in scene_of(BY_FILE["bike.csv"]).table.columns)
    assert (np.diff(time) > 0).all()
    assert (registered <= total).all()
    assert total.sum() == 1_243_103


def test_the_map_agrees_with_the_error_bars_in_july() -> None:
    year, july = data_of("bike-map.csv"), data_of("bike-hours.csv")
    assert scene_of(BY_FILE["bike-map.csv"]).mapped
    assert year.y[year.x[:, 1] == 7].tolist() == july.y.tolist()


def test_the_made_up_yields_follow_the_formula_in_the_credits() -> None:
    measurements = scene_of(BY_FILE["made-up-reaction.csv"]).measurements
    temperature, time, catalyst = (column.values for column in measurements.inputs)
    a, b = np.array([[45, 62, 32], [78, 84, 90]])[:, catalyst.astype(int)]
    truth = 20 + a * np.exp(-(((temperature - b) / 22) ** 2)) * (1 - np.exp(-time / 25))
    assert measurements.inputs[2].levels == ("A", "B", "C")
    assert 0.7 < np.std((measurements.y.values - truth) / measurements.errors) < 1.3


@pytest.mark.parametrize(
    ("file", "truth"), [("made-up-standards.csv", 10), ("made-up-larvae.csv", 5)]
)
def test_the_made_up_doses_give_the_midpoint_in_the_credits(file: str, truth: float) -> None:
    x, y, *trials = (column.values for column in scene_of(BY_FILE[file]).table.columns)
    half = gpdesk.fit(x, y, trials=trials[0] if trials else None).invert_rise(0.5)
    assert 0.8 * truth < half.low[0] < truth < half.high[0] < 1.25 * truth


def test_importing_the_examples_loads_neither_pandas_nor_scipy() -> None:
    code = "import sys, gpdesk.files.projects.examples"
    code += "; assert not {'pandas', 'scipy'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)
