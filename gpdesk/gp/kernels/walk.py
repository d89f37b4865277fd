"""The random walk."""

from collections.abc import Callable, Iterator
from functools import reduce
from operator import add

import numpy as np

from gpdesk.arrays import Array, Generator
from gpdesk.gp.kernels.family import Family, Inputs, Numbers
from gpdesk.gp.kernels.markov import Brownian, Process
from gpdesk.gp.kernels.pairs import Pairs
from gpdesk.gp.kernels.parameters import Parameter, PriorContext, Scale
from gpdesk.gp.kernels.spectra import WAVES, Locations, Waves, stratified

# The waves at a distance t from the origin have log(frequency * t) in this window. That leaves
# out 0.1% of the variance, and resolves steps down to 1e-11 of t.
_LOWEST, _WINDOW = -7.0, 32.0


def origin_prior(x: PriorContext) -> Scale:
    """A learned origin stays below the data, since the likelihood has a kink at each row."""
    return Scale(x.centre - x.span, -1e6, 0.499, 1.0, x.span)


class Walk(Family):
    """Brownian motion that runs both ways from an origin, summed over the inputs."""

    name, title, kind, noun = "walk", "Random walk", "wander", "random walk"
    help = "Jagged curves with no level to return to; the amplitude is the step over 1 unit of x."
    law = "(|x − origin| + |x′ − origin| − d) / 2"
    needs_numbers, smoothness, growth = True, 0.5, 0.5
    parameters = (
        Parameter("origin", "position", "The x at which the walk is zero.", True, origin_prior),
    )

    def evaluate(self, pairs: Pairs, inputs: Inputs, numbers: Numbers) -> Iterator[Array]:
        sides = [[x - o for x in pairs.sides(j)] for j, o in zip(inputs, numbers, strict=True)]
        # Two points share the path from the origin to the nearer one, if they are on one side.
        shared = (np.maximum(np.minimum(a, b), -np.maximum(a, b)).clip(0) for a, b in sides)
        yield reduce(add, shared)
        for a, b in sides:
            yield (np.sign(a) + np.sign(b)) / -2

    def waves(self, at: Locations, numbers: Numbers, rng: Generator) -> Waves:
        """The walk is the integral of (exp(i w t) - 1) / w against white noise in the frequency w.

        It has no length to centre the frequencies on. So they are spread evenly in log w, and a
        wave that leaves the window as t changes comes back in at the other end.
        """
        place, d = stratified(rng), at.x.shape[1]
        t = (at.x - np.array(numbers))[:, (place * WAVES).astype(int) % d]
        inside = (place * _WINDOW + np.log(np.maximum(np.abs(t), 1e-300))) % _WINDOW
        angle = np.exp(_LOWEST + inside)  # w |t|
        turns = np.sign(t) * angle / (4 * np.pi)
        sine = np.sin(2 * np.pi * (turns - np.rint(turns)))
        fade = np.minimum(inside, 1)  # so that the curve does not jump where a wave comes in
        return Waves(
            turns, envelope=fade * sine * np.sqrt(4 * d * _WINDOW / np.pi * abs(t) / angle)
        )

    def spread(self, spans: Array) -> float:
        return float(np.sqrt(spans.sum() / 6))  # the standard deviation about its own average

    def pace(self, numbers: Numbers, write_length: Callable[[float], str]) -> str:
        return "by random steps that add up"

    def process(self, numbers: Numbers, variance: float) -> Process:
        return Brownian(numbers[0], variance)

    def rough_density(self, numbers: Numbers, rates: Array) -> Array:
        return rates**-2.0
