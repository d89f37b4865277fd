"""The random numbers behind sample curves, and the prior draws that they make."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from operator import mul
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from gpdesk.arrays import Array, Generator, Levels, slices
from gpdesk.cancel import checkpoint
from gpdesk.gp.kernels.kernel import Kernel, Term
from gpdesk.gp.kernels.plain import Subject
from gpdesk.gp.kernels.spectra import WAVES, Locations, Waves

_BLOCK = 1024  # points whose waves are held at a time


@dataclass(frozen=True)
class Paths:
    """Sample curves, whose random numbers do not depend on hyperparameters, view or data."""

    curves: Sequence[int]
    seed: int = 0
    origin: float = 0.0  # the x about which the curves stretch when a length changes
    # Each number gives an independent draw from the same waves, and None gives the mean.
    take: int | None = 0

    def normal(self, purpose: str, size: int) -> Array:
        """Standard normal numbers (size, curves). A larger size only adds rows."""
        if self.take is None:
            return np.zeros((size, len(self.curves)))
        streams = [self._stream(purpose, curve, self.take) for curve in self.curves]
        return (
            np.array([rng.standard_normal(size) for rng in streams]).reshape(len(streams), size).T
        )

    def prior(self, kernel: Kernel, x: Array, subjects: Array | None = None) -> Array:
        """Draws (n, curves) from the zero-mean prior, for these `subjects` or the average one."""
        draws = np.zeros((len(x), len(self.curves)))
        for t, term in enumerate(kernel.terms):
            if term.of_subjects and subjects is None:
                continue
            weights = self.normal(f"term {t}", 2 * WAVES).astype(np.float32)
            for part in slices(len(x), _BLOCK):
                checkpoint()
                own = None if subjects is None else subjects[part, None]
                waves = self._waves(term, t, x[part], kernel.levels, own)
                unit = _summed(waves, len(x[part]), weights)
                draws[part] += term.amplitude.number * unit
        return draws

    def _waves(self, term: Term, t: int, x: Array, levels: Levels, subjects: Array | None) -> Waves:
        each = []
        for f, factor in enumerate(term.factors):
            inputs = factor.inputs(x.shape[1])
            at = Locations(
                x[:, inputs], self.origin, tuple(levels[j] if levels else 0 for j in inputs)
            )
            if subjects is not None and isinstance(factor.family, Subject):
                at = Locations(subjects, 0.0, (0,))
            each.append(factor.family.waves(at, factor.numbers, self._stream("waves", t, f)))
        return reduce(mul, each)

    def _stream(self, purpose: str, *keys: int) -> Generator:
        return np.random.default_rng([self.seed, crc32(purpose.encode()), *keys])


def _summed(waves: Waves, n: int, weights: NDArray[np.float32]) -> Array:
    """The waves' cosines and sines, weighted. Single precision is several times faster here."""
    turns = np.broadcast_to(waves.turns, (n, WAVES))
    angle = np.empty((n, WAVES), np.float32)
    np.subtract(turns, np.rint(turns), out=angle, casting="same_kind")
    angle *= np.float32(2 * np.pi)
    share = np.broadcast_to(waves.share, WAVES)
    # A line's envelope may be beyond the range of single precision, so its size is kept apart.
    size = np.abs(np.atleast_2d(waves.envelope)).max(axis=1, keepdims=True) + 1e-300
    gain = (np.sqrt(share / share.sum()) * waves.envelope / size).astype(np.float32)
    total = np.cos(angle) * gain @ weights[:WAVES] + np.sin(angle) * gain @ weights[WAVES:]
    return np.asarray(size * total, float)
