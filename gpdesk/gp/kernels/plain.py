"""Lines, levels, offsets and white scatter."""

import math
from collections.abc import Iterator
from functools import reduce
from operator import mul
from typing import ClassVar

import numpy as np

from gpdesk.arrays import Array, Generator
from gpdesk.gp.kernels.family import Family, Inputs, Kind, Numbers, Slope
from gpdesk.gp.kernels.markov import Level, Multiple, Process
from gpdesk.gp.kernels.pairs import Pairs
from gpdesk.gp.kernels.parameters import Parameter, PriorContext, Scale
from gpdesk.gp.kernels.spectra import WAVES, Locations, Waves, stratified


def _origin_prior(x: PriorContext) -> Scale:
    return Scale(x.centre, -1e6, 1e6, 2.0, x.span)


class Linear(Family):
    name, title, kind, noun = "linear", "Linear", "line", "trend"
    help = "Straight lines; the amplitude is the typical slope."
    law = "(x − origin)(x′ − origin)"
    needs_numbers, growth, fourier_form = True, 1.0, "line"
    parameters = (
        Parameter(
            "origin", "position", "The x at which the lines cross zero.", True, _origin_prior
        ),
    )

    def evaluate(self, pairs: Pairs, inputs: Inputs, numbers: Numbers) -> Iterator[Array]:
        origin = np.stack(np.broadcast_arrays(*numbers), axis=-1)
        a, b = (x.take(inputs, axis=-1) - origin for x in (pairs.a, pairs.b))
        yield np.einsum("...i,...i", a, b)
        for i in range(len(inputs)):
            yield -a[..., i] - b[..., i]

    def slope(self, pairs: Pairs, inputs: Inputs, numbers: Numbers, i: int) -> Slope:
        return pairs.b[..., inputs[i]] - numbers[i], 1.0

    def waves(self, at: Locations, numbers: Numbers, rng: Generator) -> Waves:
        d = at.x.shape[1]
        arms = (at.x - np.array(numbers)) * np.sqrt(d)
        return Waves(envelope=arms[:, (stratified(rng) * d).astype(int)])

    def spread(self, spans: Array) -> float:
        return float(np.linalg.norm(spans)) / 3

    def process(self, numbers: Numbers, variance: float) -> Process:
        return Multiple(lambda x: x - numbers[0], np.ones_like, variance)


class Constant(Family):
    name, title, kind, noun = "constant", "Constant", "level", "level"
    help = "An unknown offset."
    law, fourier_form = "1", "constant"

    def evaluate(self, pairs: Pairs, inputs: Inputs, numbers: Numbers) -> Iterator[Array]:
        yield np.ones(pairs.shape)

    def waves(self, at: Locations, numbers: Numbers, rng: Generator) -> Waves:
        return Waves()

    def process(self, numbers: Numbers, variance: float) -> Process:
        return Level(variance, lasting=True)


class White(Family):
    name, title, noun = "white", "White", "scatter"
    kind: ClassVar[Kind] = "scatter"
    help = "No covariance: the value at one x says nothing about any other."
    law = "(1 if d = 0, else 0)"
    smoothness = 0.0

    def evaluate(self, pairs: Pairs, inputs: Inputs, numbers: Numbers) -> Iterator[Array]:
        yield reduce(mul, ((pairs.gap(j) == 0).astype(float) for j in inputs))

    def waves(self, at: Locations, numbers: Numbers, rng: Generator) -> Waves:
        # Each phase is a hash of the bits of x (the SplitMix64 mixer), so it depends on x alone.
        state = rng.integers(2**64, size=(1, WAVES), dtype=np.uint64)
        for bits in (at.x + 0.0).view(np.uint64).T:
            state = state + bits[:, None]
            for shift, multiplier in (30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB), (31, 1):
                state = (state ^ state >> np.uint64(shift)) * np.uint64(multiplier)
        return Waves(state / 2.0**64)

    def process(self, numbers: Numbers, variance: float) -> Process:
        return Level(variance, lasting=False)


class Offset(White):
    name, title, noun = "offset", "Offset", "offset"
    kind: ClassVar[Kind] = "offset"
    help = "Each category has a level of its own."
    smoothness = math.inf  # It is level along every other input.


class Batch(Offset):
    """A batch effect is an error of measurement, so `Kernel.of_function` leaves it out."""

    name, title, kind, noun = "batch", "Batch", "batch", "batch effect"
    help = "An error that rows share if they have the same x, as the replicates of one batch do."


class Subject(Batch):
    """It reads no input. Its waves are those of an offset along the subjects' numbers."""

    name, title, noun = "subject", "Subject", "difference between subjects"
    help = "What one subject's rows share. It multiplies another kernel, or stands for an offset."
    law = "(1 within a subject, else 0)"

    def evaluate(self, pairs: Pairs, inputs: Inputs, numbers: Numbers) -> Iterator[Array]:
        yield np.ones(pairs.shape) * pairs.same_subject
