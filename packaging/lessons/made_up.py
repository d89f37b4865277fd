"""Lessons 7, 8 and 10, on made-up data whose true function is known."""

from dataclasses import replace

import numpy as np
from scenes import points, scene, trained

from gpdesk.arrays import Array
from gpdesk.scene.edits import models
from gpdesk.scene.edits.tables import with_display
from gpdesk.scene.scene import Lesson, Pin, Scene, Step
from gpdesk.scene.truth import Truth
from gpdesk.scene.view import View
from gpdesk.table.measurements import Measurements
from gpdesk.table.source import Source

_MADE_UP = "made up"  # shown on the y axis as if it were a unit


def two_bands() -> Lesson:
    truth = Truth("sin(x + 0.8)")

    def fit(x: Array) -> Scene:
        return scene(_measured(truth, x, 0.5, seed=3), "rbf(length=~1, amplitude=~1)", "~0.5")

    few, many = fit(np.zeros(25)), fit(np.zeros(400))
    spread = replace(fit(np.linspace(-4, 4, 100).round(2)), truth=truth)
    near, wide = View(-3, 3, -2.8, 3.6), View(-4.2, 4.2, -2.8, 3.6)
    steps = (
        Step(
            "Where is the function?",
            "Here are 25 made-up readings, all at x = 0, from an instrument with noise 0.5. Their "
            "errors tend to cancel, so the function there is known to a standard deviation (sd) of "
            "0.0995.\n\n"
            "The band for the true curve is narrow there, and most points lie outside it. That is "
            "no fault.",
            few,
            near,
        ),
        Step(
            "Where will the next point be?",
            "That is a different question, because a new reading brings its own noise. Square the "
            "function's 0.0995 and the noise's 0.5, add them and take the root: the sd is 0.5098. "
            "This gives the wider band, for a new measurement.\n\n"
            "Drag the noise slider down, and the bands merge.",
            with_display(few, observed_band=True),
            near,
        ),
        Step(
            "More data narrow only one",
            "With 400 readings, the function's sd is down to 0.025. A new measurement's is 0.501, "
            "hardly less than before.\n\n"
            "More data cure ignorance of the function. They cannot make the instrument any better.",
            with_display(many, observed_band=True),
            near,
        ),
        Step(
            "Each band has its own job",
            "Now 100 readings are spread along a known curve. Both bands are at 95%. The inner one "
            "is meant for the curve, and holds it over 100% of the view. The outer is meant for "
            "points, and holds 95 of them; the inner holds only 43.\n\n"
            "To add readings, type 0.5 as the noise below and press Measure.",
            with_display(spread, observed_band=True),
            wide,
            "Truth",
        ),
    )
    return Lesson("Two bands", steps)


def two_explanations() -> Lesson:
    truth = Truth("0.35x + 0.55 sin(2.6x)")
    x = [-4.3, -3.9, -1.9, -0.6, -0.1, 0.9, 1.9, 2.5, 3.2, 3.3, 3.7, 3.8]
    y = [-0.97, -0.63, -0.01, -0.72, -0.28, 0.92, 0.05, 1.23, 1.55, 1.59, 0.96, 1.44]
    few, extra = points(x, y, _MADE_UP), _measured(truth, np.linspace(-4.5, 4.5, 19), 0.15, seed=1)
    more = points([*x, *extra.x.values], [*y, *extra.y.values], _MADE_UP)
    short = "rbf(length=~0.72, amplitude=1)"
    wiggly, calm = scene(few, short, "~0.24"), scene(few, "rbf(length=~4.3, amplitude=1)", "~0.46")
    both = replace(calm, pins=(Pin("Short length, little noise", wiggly.manual),))
    view = View(-5, 5, -3, 3.6)
    steps = (
        Step(
            "A lively curve",
            "Here are 12 made-up points, and a story about them: the function changes quickly and "
            "the instrument is good. The length is 0.72 and the noise 0.24. The log likelihood is "
            "−11.6.\n\n"
            "Can you think of another story?",
            wiggly,
            view,
        ),
        Step(
            "Or a noisy instrument",
            "Perhaps the function is a gentle slope, and the wiggles are errors. The length is 4.3 "
            "and the noise 0.46. The log likelihood is −11.7, nearly the same.\n\n"
            "The first story is pinned behind this one. Which would you believe?",
            both,
            view,
        ),
        Step(
            "Two hills",
            "The map below scores every length and noise. It has two hills, each marked at its "
            "top, with a lower pass between them. A search that only climbs ends on whichever hill "
            "it starts near.\n\n"
            "Drag across the map, and watch each story turn into the other.",
            calm,
            view,
            "Training",
        ),
        Step(
            "You need not choose",
            "Taking only the highest hill throws away a story that is almost as good. So by "
            "default gpdesk averages over all plausible values, and the band admits both. Among "
            "these eight samples, some are lively and some calm.\n\n"
            "Press Redraw for others.",
            with_display(trained(models.with_model(wiggly, training="averaged")), samples=8),
            view,
        ),
        Step(
            "More data decide",
            "With 31 points, the calm story is far behind. Training settles on length 0.8 and "
            "noise 0.14, and the true function, now revealed, does wiggle.\n\n"
            "When explanations tie, measure where they disagree.",
            replace(trained(scene(more, short, "~0.24")), truth=truth),
            view,
            "Training",
        ),
    )
    return Lesson("Two explanations", steps)


def many_points() -> Lesson:
    truth = Truth("sin(x/5) + 0.5 sin(x/2)")
    x = np.random.default_rng(0).permutation(20_000) / 200
    small, medium, large = (_measured(truth, np.sort(x[:n]), 0.3, 0) for n in (200, 2000, None))
    repeats = _measured(truth, np.sort(x).round(), 0.3, 0)

    def fit(data: Measurements, family: str = "matern32", solver: str = "auto") -> Scene:
        length = 8 if family == "matern32" else 4
        made = scene(data, f"{family}(length=~{length}, amplitude=~1)", "~0.3", solver=solver)
        made = with_display(made, observed_band=True, origin=50.0)
        return replace(made, source=Source("Made-up series"), editable=False)

    view = View(-3, 103, -3, 3.8)
    steps = (
        Step(
            "Every pair of points",
            "A GP relates every point to every other. For these 200 made-up points, that is a "
            "matrix of 40,000 covariances. The textbook method then solves equations with it, and "
            "for n points that work grows as n³.\n\n"
            "Drag the length slider: at this size it is no trouble.",
            fit(small, solver="dense"),
            view,
        ),
        Step(
            "The cube bites",
            "Now there are 2,000 points, still by the textbook method. That is 10 times the data, "
            "100 times the memory and 1,000 times the work. Training pays this again at every "
            "step.\n\n"
            "Drag the slider again, and feel the difference.",
            fit(medium, solver="dense"),
            view,
        ),
        Step(
            "Walk along the line",
            "With 20,000 points, the matrix alone would take 3.2 GB. gpdesk never builds it. For a "
            "Matérn kernel, a few numbers at each x sum up all that came before, so it can walk "
            "along the points in order. The work grows only as n, and the status bar still says "
            "“exact”.\n\n"
            "Drag the slider once more.",
            fit(large),
            view,
        ),
        Step(
            "Or add up waves",
            "The RBF kernel allows no such walk. But its curves are so smooth that a modest set of "
            "sine waves can build any of them. gpdesk sums the 20,000 points into those waves, and "
            "solves for their weights instead. Again the answer is exact.\n\n"
            "Switch to Trained, and it learns from every point.",
            fit(large, "rbf"),
            view,
        ),
        Step(
            "Pool the repeats",
            "These 20,000 readings share only 101 different x. The readings at each x can be "
            "pooled into their average with nothing lost, which leaves a small problem for any "
            "kernel.\n\n"
            "gpdesk picks among these ways for you. Where none is quick enough, it predicts from "
            "near neighbours, and the status bar says “approximate”.",
            fit(repeats, "rbf"),
            view,
        ),
    )
    return Lesson("Why n cubed hurts", steps)


def _measured(truth: Truth, x: Array, noise: float, seed: int) -> Measurements:
    y = truth(x) + np.random.default_rng(seed).normal(0, noise, len(x))
    return points(x, y.round(2), _MADE_UP)
