"""Change points."""

from collections.abc import Iterator
from functools import reduce
from operator import mul

import numpy as np

from gpdesk.arrays import Array, Generator
from gpdesk.gp.kernels.family import Family, Inputs, Numbers, Slope
from gpdesk.gp.kernels.markov import Multiple, Process
from gpdesk.gp.kernels.pairs import FAR, Pairs
from gpdesk.gp.kernels.parameters import Parameter, PriorContext, Scale
from gpdesk.gp.kernels.spectra import Locations, Waves


def place_prior(x: PriorContext) -> Scale:
    """A change far beyond the data cannot be seen, so the bounds stay near them."""
    return Scale(x.centre, -1.0, 1.0, 0.5, x.span)


def _width_prior(x: PriorContext) -> Scale:
    """The prior favours quick changes, because a slow one cannot be told from a trend."""
    return Scale.between(x.span / 100, min(x.short_gap / 10, x.span / 200), x.span, 1.5)


_AT_HELP = "The x at which the change is half done."
_WIDTH_HELP = "The change takes about four times this distance."


class Gate(Family):
    """A change point: s(a) s(b) for a sigmoid s, which switches on or off what it multiplies."""

    kind, noun, needs_numbers = "gate", "step", True
    parameters = (
        Parameter("at", "position", _AT_HELP, True, place_prior, "places"),
        Parameter("width", "length", _WIDTH_HELP, True, _width_prior),
    )

    def evaluate(self, pairs: Pairs, inputs: Inputs, numbers: Numbers) -> Iterator[Array]:
        a, b = (self._depths(x[..., inputs], numbers) for x in (pairs.a, pairs.b))
        k = _sigmoid(a) * _sigmoid(b)
        yield k
        for u, v, width in zip(a, b, numbers[len(inputs) :], strict=True):
            yield k * (_sigmoid([-u]) + _sigmoid([-v])) * (-self.direction / width)
        for u, v in zip(a, b, strict=True):
            yield -k * (u * _sigmoid([-u]) + v * _sigmoid([-v]))

    def slope(self, pairs: Pairs, inputs: Inputs, numbers: Numbers, i: int) -> Slope:
        a, b = (self._depths(x[..., inputs], numbers) for x in (pairs.a, pairs.b))
        rise = _sigmoid([*a, -a[i]]) * (self.direction / numbers[len(inputs) + i])
        return rise * _sigmoid(b), rise**2

    def waves(self, at: Locations, numbers: Numbers, rng: Generator) -> Waves:
        return Waves(envelope=_sigmoid(self._depths(at.x, numbers))[:, None])

    def process(self, numbers: Numbers, variance: float) -> Process:
        at, rate = numbers[0], self.direction / numbers[1]
        return Multiple(
            lambda x: _sigmoid([rate * (x - at)]),
            lambda x: _sigmoid([rate * (x - at), rate * (at - x)]) * rate,
            variance,
        )

    def _depths(self, x: Array, numbers: Numbers) -> list[Array]:
        """For each input, the signed distance of x from the change in widths, positive where on."""
        d = x.shape[-1]
        return [(x[..., i] - numbers[i]) * (self.direction / numbers[d + i]) for i in range(d)]


def _sigmoid(depths: list[Array]) -> Array:
    return np.asarray(reduce(mul, (1 / (1 + np.exp(np.clip(-u, -FAR, FAR))) for u in depths)))


class Before(Gate):
    name, title, direction = "before", "Before a change", -1
    help = "Multiplies a kernel that holds only up to some x. Alone, it is a step."


class After(Gate):
    name, title, direction = "after", "After a change", 1
    help = "Multiplies a kernel that holds only from some x on. Alone, it is a step."
