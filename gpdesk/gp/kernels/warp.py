"""A sharp place: a warp of x that lets the curve change quickly there, and nowhere else."""

from collections.abc import Iterator
from dataclasses import replace
from functools import reduce
from operator import add
from typing import ClassVar

import numpy as np

from gpdesk.arrays import Array, Generator
from gpdesk.gp.kernels.changes import place_prior
from gpdesk.gp.kernels.family import Family, Inputs, Numbers, Slope
from gpdesk.gp.kernels.pairs import Pairs
from gpdesk.gp.kernels.parameters import Parameter, PriorContext, Scale
from gpdesk.gp.kernels.radial import Matern52, Radial, Rbf
from gpdesk.gp.kernels.spectra import Locations, Waves


def _extent_prior(x: PriorContext) -> Scale:
    return Scale.between(x.span / 40, min(x.short_gap / 10, x.span / 200), 1e3 * x.span, 1.5)


class Warp(Family):
    """Matern 5/2 in u = (width / length) arctan((x - at) / width), which levels off."""

    name, title, kind, noun = "warp", "Sharp place", "warp", "sharp place"
    help = "Multiplies a smooth kernel, to follow a peak, a step or a fast start at one place."
    needs_numbers = True
    base: ClassVar[Radial] = Matern52()
    parameters = (
        Parameter("at", "position", "The middle of the sharp place.", True, place_prior, "places"),
        Parameter("width", "length", "How far it reaches on either side.", True, _extent_prior),
        Parameter("length", "length", "The length in its middle.", True, _extent_prior),
    )

    def evaluate(self, pairs: Pairs, inputs: Inputs, numbers: Numbers) -> Iterator[Array]:
        a, b = (_warped(x[..., inputs], numbers) for x in (pairs.a, pairs.b))
        gaps = [p[0] - q[0] for p, q in zip(a, b, strict=True)]
        profile = self.base.profile(reduce(add, map(np.square, gaps)))
        yield next(profile)
        falloff = next(profile)
        pulls = [falloff * gap for gap in gaps]
        for derivative in 1, 2:
            for pull, p, q in zip(pulls, a, b, strict=True):
                yield pull * (q[derivative] - p[derivative])
        for pull, gap in zip(pulls, gaps, strict=True):
            yield pull * gap

    def slope(self, pairs: Pairs, inputs: Inputs, numbers: Numbers, i: int) -> Slope:
        a, b = (_warped(x[..., inputs], numbers) for x in (pairs.a, pairs.b))
        u, v = (np.stack([each[0] for each in side], axis=-1) for side in (a, b))
        slope, bend = self.base.slope(Pairs(u, v), tuple(range(len(a))), [1.0] * len(a), i)
        return slope * -a[i][1], bend * a[i][1] ** 2

    def waves(self, at: Locations, numbers: Numbers, rng: Generator) -> Waves:
        u = np.column_stack([each[0] for each in _warped(at.x, numbers)])
        return self.base.waves(replace(at, x=u, origin=0.0), [1.0] * u.shape[1], rng)


class SmoothWarp(Warp):
    name, title, base = "smoothwarp", "Smooth sharp place", Rbf()
    help = "A sharp place within which the curve is as smooth as the RBF's."


def _warped(x: Array, numbers: Numbers) -> list[tuple[Array, Array, Array]]:
    """For each input: u, and its derivatives by `at` and by the log of the width."""
    d, found = x.shape[-1], []
    for i in range(d):
        at, width, length = numbers[i::d]
        t = np.clip((x[..., i] - at) / width, -1e100, 1e100)
        u, by_place = width / length * np.arctan(t), -1 / (length * (1 + t**2))
        found.append((u, by_place, u + width * t * by_place))
    return found
