"""Every step of every lesson, in the window: each number in its text is one that was computed."""

import json
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from gpdesk import cli
from gpdesk.assets import asset
from gpdesk.files.projects.examples import lessons
from gpdesk.files.projects.project import load
from gpdesk.gp.prediction import deviations
from gpdesk.table.table import Use

ROOT = Path(__file__).parents[2]
TITLES = dict(enumerate(lessons(), 1))
# "One" is left out, because it is mostly a pronoun.
WORDS = dict(enumerate(re.findall(r"\w+", "two three four five six seven eight nine ten"), 2))
NUMBER = re.compile(
    rf"−?\d+(?:,\d{{3}})*(?:\.\d+)?|\b(?:{'|'.join(WORDS.values())})\b", re.IGNORECASE
)
LICENCE = "CC BY 4.0"  # a name, which is checked against the credits


class Shown:
    """What the window has computed for the present step."""

    def __init__(self, user):
        self.window, self.curve = user.window, user.curve
        self.frame, self.scene = user.picture.frame, user.scene
        self.fit = self.frame.fit
        self.x, self.y, self.count = self.fit.data.x[:, 0], self.fit.data.y, len(self.fit.data)
        self.samples = len(self.curve.samples) if self.curve else 0
        self.likelihood = self.fit.log_marginal_likelihood
        self.percent, self.sds = 100 * self.frame.level, deviations(self.frame.level)
        self.page = self.window.tabs.pages.get(self.window.tabs.current)
        checked = self.window.checker.checked
        self.check = checked and checked.check
        self.losses = self.page.curve.yData if self.window.tabs.current == "Training" else None
        if self.window.tabs.current == "Covariance":
            self.gap, self.correlation = np.ptp(self.page.places), self.page.joint.correlation
        if self.window.tabs.current == "Training":
            self.optima = len(self.page.map.landscape.optima)

    def __getattr__(self, name):
        """The first value of this name, such as `length`."""
        return self.values(name)[0]

    def values(self, name):
        return [n for own, n in self.fit.parameters.items() if own.rpartition(".")[2] == name]

    def mean(self, x):
        return self.fit.predict([x]).mean[0]

    def median(self, x):
        return self.fit.predict([x]).estimate[0]

    def low(self, x):
        return self.fit.predict([x]).interval(self.frame.level)[0][0]

    def cyclic(self):
        """For each model of the mixture, whether it has a cycle."""
        return [any("period" in name for name in c.model.names) for c in self.fit.model.components]

    def sd(self, x):
        return self.fit.predict([x]).spread[0]

    def new_sd(self, x):
        return self.fit.predict([x]).spread_observed[0]

    def covariance_with_0(self, x):
        return self.fit.covariance(np.array([[0.0], [x]]))[0, 1]

    def misses(self):
        """The worst of each fitted polynomial."""
        fitted = (line for line in self.frame.lines if not line.true)
        return [np.abs(np.interp(self.x, line.x, line.y) - self.y).max() for line in fitted]

    def inside(self, band):
        low, high = (np.interp(self.x, self.curve.x, edge) for edge in (band.low, band.high))
        return np.count_nonzero((low <= self.y) & (self.y <= high))

    def coverage(self):
        return 100 * self.check.held_out.inside / self.check.held_out.count


def at(x, *readings):
    """A place that the text names, and what is read there."""
    return [x, *(read(x) for read in readings)]


# For each lesson and step: the numbers of its title and text, in order. `s` is this step, and
# `seen` has all so far.
QUOTED = {
    1: [
        lambda s, seen: [s.count, s.count, *s.x],
        lambda s, seen: s.misses(),
        lambda s, seen: [s.samples],
        lambda s, seen: [s.percent],
        lambda s, seen: [],
    ],
    2: [
        lambda s, seen: [len(s.curve.x), s.curve.x[0], s.curve.x[-1]],
        lambda s, seen: [s.mean(0), s.sd(0) ** 2, s.amplitude, s.sds, s.percent],
        lambda s, seen: [s.correlation],
        lambda s, seen: [s.samples],
    ],
    3: [
        lambda s, seen: [s.samples, s.length, s.amplitude],
        lambda s, seen: [s.gap, s.correlation],
        lambda s, seen: [s.length],
        lambda s, seen: [s.length, s.gap, s.correlation],
        lambda s, seen: [s.length, s.samples, s.amplitude],
    ],
    4: [
        lambda s, seen: [s.length, s.amplitude, s.mean(0), s.sds],
        lambda s, seen: [*s.y, *s.x, *at(1, seen[0].covariance_with_0, s.mean)],
        lambda s, seen: [s.count],
        lambda s, seen: [*at(0.5, s.mean, s.sd), *at(-1, s.mean, s.sd), s.sd(s.x[0])],
    ],
    5: [
        lambda s, seen: [s.count, s.length, s.amplitude, s.likelihood],
        lambda s, seen: [s.losses[-1], s.noise],
        lambda s, seen: [s.length, s.mean(0.5), s.likelihood],
        lambda s, seen: [s.length, s.amplitude, s.likelihood],
    ],
    6: [
        lambda s, seen: [len(s.scene.table), s.count, len(s.scene.measurements.data(Use.HELD_OUT))],
        lambda s, seen: [s.noise, s.percent, s.coverage()],
        lambda s, seen: [s.losses[0], s.losses[-1], s.noise, seen[1].length, s.length],
        lambda s, seen: [
            *(s.check.held_out.inside, s.check.held_out.count, s.coverage()),
            *(s.check.held_out.rmse, seen[1].check.held_out.rmse),
        ],
        lambda s, seen: [s.coverage()],
    ],
    7: [
        lambda s, seen: [s.count, np.abs(s.x).max(), s.noise, s.sd(0)],
        lambda s, seen: [s.sd(0), s.noise, s.new_sd(0)],
        lambda s, seen: [s.count, s.sd(0), s.new_sd(0)],
        lambda s, seen: [
            *(s.count, s.percent, 100 * s.frame.truth_held),
            *(s.inside(s.curve.observed), s.inside(s.curve.function), s.noise),
        ],
    ],
    8: [
        lambda s, seen: [s.count, s.length, s.noise, s.likelihood],
        lambda s, seen: [s.length, s.noise, s.likelihood],
        lambda s, seen: [s.optima, s.optima],
        lambda s, seen: [s.samples],
        lambda s, seen: [s.count, s.length, s.noise],
    ],
    9: [
        lambda s, seen: [s.count, s.x.min() // 1, s.x.max() // 1, s.length, s.noise],
        lambda s, seen: [
            *(s.period, s.values("length")[1], s.noise),
            *(seen[0].likelihood, s.likelihood),
        ],
        lambda s, seen: [s.values("length")[-1], s.noise, s.likelihood],
        lambda s, seen: [s.values("length")[-1], s.likelihood, s.noise],
        lambda s, seen: [
            len(s.fit.model.kernel.terms),
            *at(2020, s.mean, lambda x: s.sds * s.new_sd(x)),
        ],
    ],
    10: [
        lambda s, seen: [s.count, s.count**2],
        lambda s, seen: [s.count, *((s.count / seen[0].count) ** power for power in (1, 2, 3))],
        lambda s, seen: [s.count, 8 * s.count**2 / 1e9],
        lambda s, seen: [s.count],
        lambda s, seen: [s.count, len(s.fit.data.sites)],
    ],
    11: [
        lambda s, seen: [s.fit.transform.low, s.fit.transform.high, s.samples],
        lambda s, seen: at(s.x[0], seen[0].median, s.median, s.low),
        lambda s, seen: [s.count, s.percent],
        lambda s, seen: [s.count, *at(1, s.median, s.low)],
        lambda s, seen: [s.fit.data.dimensions, s.count],
    ],
    12: [
        lambda s, seen: [s.count, s.likelihood, *at(8, s.sd)],
        lambda s, seen: [s.period, s.likelihood, *at(8, s.sd)],
        lambda s, seen: [s.count],
        lambda s, seen: [s.count],
        lambda s, seen: [s.count],
        lambda s, seen: [s.fit.transform.low],
    ],
}


def four_samples(seen):
    assert seen[0].y == pytest.approx([-1, 7.45, 15.85, -3.5], abs=0.005)
    fit, x = seen[3].fit, np.linspace(0, 5, 101)
    low, high = fit.predict(x).interval(0.95)
    true = -(x**3) + 5 * x**2 - x / 2 - 1
    assert ((low < true) & (true < high)).all()


def conditioning(seen):
    assert seen[-1].likelihood == pytest.approx(-12.083931, abs=1e-6)
    assert at(3, seen[-1].mean, seen[-1].sd) == pytest.approx([3, 2.77467858, 0.72032544])


def training(seen):
    assert seen[-1].likelihood == pytest.approx(-7.893354, abs=1e-5)
    assert at(3, seen[-1].mean, seen[-1].sd) == pytest.approx([3, 1.11926, 1.68622], abs=1e-3)
    assert [curve.role for curve in seen[-1].frame.curves] == ["manual", "main"]


def bike_riders(seen):
    assert "too small" in seen[1].check.verdict
    assert "noise varies" in seen[3].check.verdict
    assert seen[4].new_sd(-0.95) < seen[3].new_sd(-0.95) / 2


def two_bands(seen):
    assert seen[0].inside(seen[0].curve.function) < seen[0].count / 2


def two_explanations(seen):
    lengths = [member.posterior.model.numbers[0] for member in seen[3].fit._members]
    assert min(lengths) < 1 < 3 < max(lengths)


def many_points(seen):
    assert [s.fit.solver for s in seen] == ["dense", "dense", "state space", "fourier", "dense"]
    assert all(s.fit.exact for s in seen)


def classification(seen):
    assert seen[2].frame.truth_held > 0.85
    centre, edge = seen[-1].fit.predict([[0, 0], [4, 0]]).median
    assert centre > 0.5 > edge


def how_automatic_chooses(seen):
    assert [set(s.cyclic()) for s in seen[:5]] == [{False}, {True}, {False}, {True, False}, {False}]
    assert all(s.fit.kernel.startswith("matern52(") for s in (seen[2], seen[4]))
    assert seen[5].fit.model.likelihood.outcome == "counts"


# What the texts claim without a number, and values that scikit-learn gives.
CLAIMS = {
    1: four_samples,
    4: conditioning,
    5: training,
    6: bike_riders,
    7: two_bands,
    8: two_explanations,
    10: many_points,
    11: classification,
    12: how_automatic_chooses,
}


def misquoted(text, values):
    """A number is right if the value rounds to it."""
    quotes = NUMBER.findall(text.replace(LICENCE, ""))
    if len(quotes) != len(values):
        return [f"{quotes} are quoted, but {values} are checked"]
    wrong = []
    for quote, value in zip(quotes, values, strict=True):
        digits = len(quote.partition(".")[2])
        written = f"{value:z,.{digits}f}".replace("-", "−")
        if quote.lower() not in (written, written.replace(",", ""), WORDS.get(value)):
            wrong.append(f"{quote} is quoted for {value}")
    return wrong


@pytest.mark.parametrize("number", QUOTED)
def test_a_lesson_quotes_what_the_window_computes(user, number, capsys):
    user.menu("Learn", TITLES[number])
    panel, seen, wrong = user.window.lesson, [], []
    assert TITLES[number] == f"{number}. {user.scene.lesson.title}"
    for step, quoted in zip(user.scene.lesson.steps, QUOTED[number], strict=True):
        if seen:
            user.click(panel.next)
        assert (panel.heading.text(), panel.text.text()) == (step.title, step.text)
        assert user.window.tabs.current == step.tab
        assert not user.notices
        assert not user.window.documents.unsaved
        seen.append(Shown(user))
        faults = misquoted(f"{step.title} {step.text}", quoted(seen[-1], seen))
        wrong += [f"{step.title}: {fault}" for fault in faults]
    assert not wrong, "\n".join(wrong)
    assert not panel.next.isEnabled()
    if claims := CLAIMS.get(number):
        claims(seen)

    assert cli.run(["fit", str(lessons()[TITLES[number]]), "--json"]) == 0
    result = json.loads(capsys.readouterr().out)
    last = seen[-1].fit
    assert result["rows"] == len(last.data)
    assert result["parameters"] == {name: pytest.approx(n) for name, n in last.parameters.items()}
    assert result["mean"] == pytest.approx(last.predict(result["x"]).mean, abs=1e-6)


def test_every_lesson_is_checked():
    assert TITLES.keys() == QUOTED.keys()


def test_a_wrong_or_unchecked_number_is_caught():
    assert not misquoted("Four of 2,000 score −7.89.", [4, 2000, -7.8934])
    assert misquoted("Four of 2,000 score −7.88.", [4, 2000, -7.8934])
    assert misquoted("Five of 2,000 score −7.89.", [4, 2000, -7.8934])
    assert misquoted("Four of 2,000 score −7.89.", [4, 2000])


@pytest.mark.parametrize(
    ("number", "names"), [(6, ["Fanaee-T", "Gama", LICENCE]), (9, ["Keeling", "Whorf"])]
)
def test_real_data_are_credited(number, names):
    text = load(lessons()[TITLES[number]]).scene.lesson.step.text
    credit = asset("examples/CREDITS.md").read_text("utf-8")
    assert all(name in text and name in credit for name in names)


def test_the_tour_is_the_first_lesson(user):
    user.click("Take the tour")
    assert TITLES[1].endswith(user.scene.lesson.title)
    assert "Learn menu" in user.scene.lesson.steps[-1].text


def test_the_files_say_what_their_script_says(tmp_path):
    def texts(path):
        return [(step.title, step.text) for step in load(path).scene.lesson.steps]

    subprocess.run([sys.executable, "packaging/lessons/write.py", tmp_path], check=True, cwd=ROOT)
    written = {path.name: texts(path) for path in tmp_path.iterdir()}
    assert written == {path.name: texts(path) for path in lessons().values()}
