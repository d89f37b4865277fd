"""Lessons 1 to 5: from a few points to a trained Gaussian process."""

import math
from dataclasses import replace

import numpy as np
from scenes import TWO_SD, points, prior, scene, trained

from gpdesk.scene.edits.tables import with_display
from gpdesk.scene.scene import Lesson, Scene, Step
from gpdesk.scene.truth import Truth
from gpdesk.scene.view import View

_GRID = -5.0, 5.0, 100.0
_X, _Y = (-2, 0, 1, 2), (0.5, 1.2, 0.9, 3.3)
_UNIT_RBF = "rbf(length=~1, amplitude=~1)"


def four_samples() -> Lesson:
    truth, x = Truth("-x^3 + 5x^2 - x/2 - 1"), np.array([0, 1.67, 3.33, 5])
    fit = replace(scene(points(x, truth(x)), "rbf(length=~1.3, amplitude=~16)", 0.01), truth=truth)
    bare = with_display(fit, mean=False, function_band=False)
    view = View(-0.4, 5.4, -12, 28)
    steps = (
        Step(
            "A function, and four samples",
            "This curve is a function: it gives a height y at every x. In real life you never see "
            "it. You only get samples, such as these four measurements at x = 0, 1.67, 3.33 and "
            "5.\n\n"
            "Regression is the job of guessing the curve from the points.\n\n"
            "Press Next, at the foot of this panel.",
            bare,
            view,
        ),
        Step(
            "Pick a shape, then fit it",
            "The usual way is to choose a shape first. Here are the best straight line and the "
            "best parabola. The line misses a point by 11.1 and the parabola by 4.2, and neither "
            "warns you that it may be wrong.\n\n"
            "Every step is live: drag a point, and both follow.",
            with_display(bare, polynomials=(1, 2)),
            view,
        ),
        Step(
            "Keep every curve that fits",
            "A Gaussian process, or GP, does not settle on a shape. It considers all smooth "
            "curves, and keeps those that agree with the points. Here are eight of them. They meet "
            "at the points and part in between.\n\n"
            "Press Redraw, on the right, to see others.",
            with_display(replace(bare, truth=None), samples=8),
            view,
        ),
        Step(
            "A best guess, with its doubt",
            "The average of all those curves is the mean: the GP's best guess. At each x, 95% of "
            "them pass through the shaded band. Here it holds the true function all the way from "
            "the first point to the last.\n\n"
            "Click on the true curve to measure it again, and watch the band tighten.",
            fit,
            view,
        ),
        Step(
            "Where to go next",
            "The line and the parabola give an answer. The GP gives an answer and says how far to "
            "trust it.\n\n"
            "That is the tour. The Learn menu has the other lessons, which show how it works: go "
            "on with “Samples with no covariance”. For real data, try File > Examples, or drop a "
            "file of your own on this window.",
            with_display(fit, polynomials=(1, 2)),
            view,
        ),
    )
    return Lesson("A function and four samples", steps)


def no_covariance() -> Lesson:
    white = prior(scene(points(), f"white(amplitude=~{math.sqrt(2)!r})", 0.01))
    one = with_display(white, samples=1, grid=_GRID, mean=False, function_band=False)
    banded = with_display(one, mean=True, function_band=True, level=TWO_SD)
    neighbours = tuple(np.linspace(-5, 5, 100)[[50, 55]].tolist())  # where the sample is drawn
    five, view = with_display(banded, samples=5), View(-5.3, 5.3, -5.5, 6.5)
    steps = (
        Step(
            "A random function",
            "How do you draw a function at random? Take 100 even places from x = −5 to 5. At each, "
            "pick a height from a Gaussian, the bell curve. Then join them up. The result is "
            "called a sample: this time a whole curve, not a single point.\n\n"
            "The legend calls it a possible curve. Press Redraw for another.",
            one,
            view,
        ),
        Step(
            "Mean and spread",
            "Every height comes from the same Gaussian, with mean 0 and variance 2. Its standard "
            "deviation (sd) is the square root of that, 1.41, which gpdesk calls the amplitude. "
            "The band reaches 2 sd each way, and holds about 95% of the heights.\n\n"
            "Drag the amplitude slider.",
            banded,
            view,
        ),
        Step(
            "Neighbours know nothing",
            "Covariance measures how much heights move together. Below, on the right, each dot is "
            "a sample's height at A against its height at B. The cloud has no tilt: the "
            "correlation is 0, so knowing A says nothing of B. The matrices show every pair of "
            "places, and only the diagonal is lit.",
            with_display(banded, places=neighbours),
            view,
            "Covariance",
        ),
        Step(
            "Too wild to learn from",
            "Here are five samples. What a GP expects before it sees data is its prior, and this "
            "prior expects pure static. A measurement would tell it nothing about the place next "
            "door.\n\n"
            "To learn, nearby heights must be tied together. Change the kernel from White to RBF "
            "for a look at the next lesson.",
            five,
            view,
        ),
    )
    return Lesson("Samples with no covariance", steps)


def length_and_smoothness() -> Lesson:
    def samples(kernel: str) -> Scene:
        belief = prior(scene(points(), kernel, 0.01))
        return with_display(belief, samples=5, grid=_GRID, level=TWO_SD, places=(0.0, 1.0))

    short, long = samples(_UNIT_RBF), samples("rbf(length=~10, amplitude=~1)")
    view = View(-5.3, 5.3, -3.5, 4.2)
    steps = (
        Step(
            "A kernel ties neighbours",
            "A kernel is a rule that gives the covariance of the heights at any pair of places. "
            "The RBF kernel says: the closer, the more alike. These five samples are still random, "
            "but now they are smooth. The length is 1 and the amplitude is 1.\n\n"
            "Tick Animate to wander through the prior.",
            short,
            view,
        ),
        Step(
            "Likeness fades with distance",
            "The bump below is the kernel: the covariance of each x with the place A. B is 1 away, "
            "a whole length, and their correlation is 0.61. So the cloud of heights tilts: where a "
            "sample is high at A, it tends to be high at B.\n\n"
            "Drag on a matrix to move A and B.",
            short,
            view,
            "Covariance",
        ),
        Step(
            "Roughness is another choice",
            "The length says how far likeness reaches. The kind of kernel says how smooth the "
            "curves are close up. This Matérn kernel also has length 1, yet its samples are "
            "jagged, like share prices.\n\n"
            "Try the other Matérn kernels in the list on the right.",
            with_display(samples("matern12(length=~1, amplitude=~1)"), grid=()),
            view,
        ),
        Step(
            "A long length",
            "Back to RBF, now with length 10. A and B are still 1 apart, but their correlation is "
            "0.995, which the caption rounds up. The cloud has closed to a sliver. Know the height "
            "at A, and you all but know it at B.",
            long,
            view,
            "Covariance",
        ),
        Step(
            "Length stretches the curves",
            "With length 10, the five samples barely bend. The band has not changed, because the "
            "amplitude is still 1: length works across, and amplitude works up and down.\n\n"
            "Drag the length slider to the left, and watch the same curves bunch up.",
            long,
            view,
        ),
    )
    return Lesson("Length and smoothness", steps)


def conditioning() -> Lesson:
    def given(rows: slice) -> Scene:
        fit = scene(points(_X[rows], _Y[rows]), _UNIT_RBF, 0.01)
        return with_display(fit, level=TWO_SD, samples=5)

    four, view = given(slice(4)), View(-3, 3, -3, 5.5)
    steps = (
        Step(
            "Before any data",
            "Start from the prior: an RBF kernel with length 1 and amplitude 1. With nothing "
            "measured, the mean is 0 everywhere, and the band, at 2 standard deviations (sd), is "
            "equally wide all along.\n\n"
            "Click on the plot to add a point, or press Next.",
            given(slice(0)),
            view,
        ),
        Step(
            "The first point",
            "We measure y = 1.2 at x = 0, and keep only the curves that pass there. This is "
            "conditioning.\n\n"
            "You can do it by hand. At x = 1, the correlation with our point is 0.607. Multiply "
            "that by the measurement, and you have the new mean there: 0.73. Point at the plot and "
            "read it in the status bar.",
            given(slice(1, 2)),
            view,
        ),
        Step(
            "What is left in doubt",
            "With four points, the same rule weighs them all. The result is the posterior. Compare "
            "its covariance matrix with the prior's: the points have wiped out most of it. Doubt "
            "remains in the wide gap, and beyond the ends.\n\n"
            "Drag a point up. The mean moves, but the matrix stays.",
            with_display(four, places=(-1.2, -0.6)),
            view,
            "Covariance",
        ),
        Step(
            "Reading the posterior",
            "At x = 0.5, between close points, the mean is 0.70 and the sd only 0.13. At x = −1, "
            "in the gap, they are 1.40 and 0.52. At the points, the band shrinks to the noise, "
            "0.01.\n\n"
            "We chose the length and amplitude by hand. Move their sliders: which values are "
            "right? The next lesson lets the data say.",
            with_display(four, samples=0),
            view,
        ),
    )
    return Lesson("Conditioning by hand", steps)


def training() -> Lesson:
    data = points(_X, _Y)

    def fit(kernel: str, noise: float) -> Scene:
        return with_display(scene(data, kernel, noise), level=TWO_SD)

    manual, view = fit(_UNIT_RBF, 0.01), View(-3, 3, -4.5, 7)
    best = trained(fit(_UNIT_RBF, 1e-4))
    steps = (
        Step(
            "A score for your values",
            "How probable were these four points under the prior? The log of that is the log "
            "likelihood, in the status bar. With length 1 and amplitude 1 it is −12.08. Higher is "
            "better.\n\n"
            "Move the sliders, and see how high you can get it.",
            manual,
            view,
        ),
        Step(
            "Let the computer climb",
            "Trained mode searches for you. It lowers the loss, which is minus the log likelihood "
            "per point. Below, the loss falls step by step to 1.97.\n\n"
            "The score balances fitting the data against complexity: a prior that allows anything "
            "spreads its bets too thin. The noise is locked at 0.0001, so the search keeps to the "
            "foot of the map.",
            best,
            view,
            "Training",
        ),
        Step(
            "A trap for the careless",
            "At length 0.1, the points no longer feel each other, and the mean drops to 0 between "
            "them. The log likelihood is −8.09, and shorter lengths score the same. A search that "
            "lands on this plateau stops there, so gpdesk starts from several places.\n\n"
            "Shorten the length and watch the score.",
            fit("rbf(length=~0.1, amplitude=~1.83)", 1e-4),
            view,
        ),
        Step(
            "Trained, over manual",
            "Training chose length 0.66 and amplitude 1.79, for a log likelihood of −7.89. Its "
            "band is wider than that of the manual fit, in orange. The jump to the last point was "
            "too steep for our guess, which was too sure of itself.\n\n"
            "Drag a point, and it trains again.",
            with_display(best, overlay_manual=True),
            view,
        ),
    )
    return Lesson("Training", steps)
