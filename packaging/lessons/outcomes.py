"""Lessons 11 and 12, on made-up data: a yes or no, and what Automatic makes of some points."""

from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike
from scenes import points, prior, scene, trained

from gpdesk.arrays import Array
from gpdesk.scene.edits import models
from gpdesk.scene.edits.tables import add_rows, with_display
from gpdesk.scene.scene import Lesson, Scene, Step
from gpdesk.scene.truth import Truth
from gpdesk.scene.view import View, confined


def classification() -> Lesson:
    def answers(x: ArrayLike, yes: ArrayLike) -> Scene:
        places = np.column_stack([np.round(x, 2)])
        blank = with_display(Scene.blank(places.shape[1], yes_no=True), samples=0)
        return add_rows(blank, places, np.array(yes, float))

    rng, truth = np.random.default_rng(1), Truth("1 / (1 + exp(-3 sin(0.8x + 1)))")
    x, places = rng.uniform(-5, 5, 100), rng.uniform(-4.5, 4.5, (60, 2))
    many = replace(answers(x, rng.random(100) < truth(x)), truth=truth)
    apart = np.array([-4, -3.2, -2.5, -1.6, -1, 1, 1.7, 2.4, 3.3, 4])
    view = confined(View(), 0, 1)
    steps = (
        Step(
            "A curve, squashed",
            "Some results are just yes or no: a seed sprouts, or a part fails. What varies with x "
            "is the chance of yes, which must stay between 0 and 1.\n\n"
            "So we take an ordinary Gaussian process and squash its curves into that range. Here "
            "are five. Drag the amplitude up, and they hug the edges.",
            with_display(prior(answers([], [])), samples=5),
            view,
        ),
        Step(
            "One answer says little",
            "A yes at x = 0 lifts the curve there from 0.5 to 0.92. Yet the band still reaches "
            "down to 0.09, because an unlikely thing may have happened. There is no noise slider: "
            "luck is the noise.\n\n"
            "Click in the upper half to add a yes, and in the lower half to add a no.",
            answers([0], [1]),
            view,
        ),
        Step(
            "Many answers trace the chance",
            "These 100 made-up answers were drawn with the chance that the black line shows. The "
            "fit saw only the answers. Its 95% band holds that line over most of the view.\n\n"
            "The dashed lines mark an even chance. To classify a new x, see on which side it lies.",
            trained(many),
            view,
        ),
        Step(
            "A clean split is not certainty",
            "Here every no lies left of every yes. A sheer step would fit perfectly, but ten "
            "answers cannot prove one. At x = 1 the curve is at 0.9, and its band reaches down "
            "to 0.2.\n\n"
            "Drag a point sideways, and the boundary follows. Drag it across to change its answer.",
            trained(answers(apart, apart > 0)),
            view,
        ),
        Step(
            "On a map, the boundary is a line",
            "With two inputs, the places of even chance form a line. Nobody told the model that "
            "the yes points among these 60 lie in the middle. The map on the right shows the "
            "doubt, which is greatest along the line and far from any point.\n\n"
            "Click to add a yes, Shift+click to add a no, or drag a point.",
            answers(places, np.hypot(*places.T) < 2.8),
            view,
        ),
    )
    return Lesson("Classification", steps)


def how_automatic_chooses() -> Lesson:
    def by_hand(x: Array, y: Array) -> Scene:
        plain = scene(points(x, y.round(2)), "matern52", "~0.3", mean="constant")
        return trained(models.with_model(plain, training="averaged"))

    def automatic(count: int, y: Array) -> Scene:
        return models.automatic(by_hand(x[:count], y[:count]))

    rng = np.random.default_rng(2)
    x = rng.uniform(-5, 5, 60).round(2)
    y = 0.2 * x + np.sin(np.pi * x) + rng.normal(0, 0.25, 60)
    scatter, counts = rng.normal(0, 1, 60), 1.0 * rng.poisson(np.exp(0.5 + 0.4 * x))
    view = View(-5.5, 10, -4, 4.5)
    steps = (
        Step(
            "Start plain",
            "Automatic always begins with this model: a Matérn curve about a constant level. It "
            "follows these 60 made-up points well, with a log likelihood of −38.\n\n"
            "But it has not noticed that they repeat. Beyond the last point it sinks back to the "
            "average, and at x = 8 its sd is 1.9.",
            by_hand(x, y),
            view,
        ),
        Step(
            "Try changes, and make them pay",
            "Now the model is Automatic. It tries cycles, trends, steps and other scales, and "
            "charges each a penalty for being more complex.\n\n"
            "A cycle of period 2.0 pays its way: the log likelihood rises to −13. At x = 8 the "
            "sd is down to 0.5. On the right, the choice is put in words.",
            automatic(60, y),
            view,
        ),
        Step(
            "Too few points, no cycle",
            "These are just the first ten of the same points. The cycle is as real as before, but "
            "they cannot show it. Automatic keeps the plain model unless another clearly beats "
            "it, and the waves pass for noise.\n\n"
            "Click to add points of your own, and it chooses afresh.",
            automatic(10, y),
            view,
        ),
        Step(
            "In doubt, blend",
            "With 16 points, the cycle is likely but not certain. Automatic keeps several models, "
            "with it and without, and weighs them by how well they predict points that were left "
            "out.\n\n"
            "Each thin curve comes from one of them. The band allows for them all.",
            with_display(automatic(16, y), samples=6),
            view,
        ),
        Step(
            "Noise is left as noise",
            "These 60 points are pure scatter. Among all the periods that a search tries, some fit "
            "a little by luck. That is what the penalty is for: none earns it back, and the plain "
            "model stands.",
            automatic(60, scatter),
            view,
        ),
        Step(
            "It also reads the kind of y",
            "These are small whole numbers that scatter as counts do. So Automatic fits a rate, "
            "which cannot go below 0, and the band for a new measurement moves in whole steps.\n\n"
            "Every choice can be overruled. Pick another kind of y on the right, and see what the "
            "Check tab makes of it.",
            with_display(automatic(60, counts), observed_band=True),
            View(-5.5, 5.5, -0.8, 22),
        ),
    )
    return Lesson("How Automatic chooses", steps)
