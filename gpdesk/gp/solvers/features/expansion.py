"""From a kernel to basis functions whose covariance is within a tolerance of it.

A periodic or cosine factor is a set of spectral lines. An RBF or rational quadratic factor blurs
each line, and the blurred spectrum is sampled on a lattice. By Poisson's formula that sums the
kernel's images one period of the lattice apart, so the period is the data's span plus, on each
side, the distance at which the kernel becomes negligible. To be exact only near the data, that
distance is needed just once.
"""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from gpdesk.arrays import Array, Levels
from gpdesk.gp.kernels import spectra
from gpdesk.gp.kernels.kernel import Kernel, Term
from gpdesk.gp.kernels.pairs import Pairs
from gpdesk.gp.kernels.spectra import MOST_FUNCTIONS, GaussianMixture, LineSpectrum, TooManyError
from gpdesk.gp.solvers.base import ACCURACY
from gpdesk.gp.solvers.features.basis import Basis, Indicators, Lines, TermBasis
from gpdesk.gp.solvers.features.harmonics import Harmonics
from gpdesk.gp.solvers.features.summary import Bounds, RowSummary

# An error in the kernel reaches the mean magnified by about the gain, n (amplitude / noise)^2.
_TRUNCATION = ACCURACY / 100  # allowed after that gain, with room for rounding
_MOST_SAMPLES = 1_000_000  # of a spectrum, so that declining a kernel is quick
_MOST_MODES = 2**18  # in the box that holds a block's orders: a larger FFT cannot be cancelled
_LEAST_PADDING = 1 / 16  # of the span: all short lengths then share one lattice
MARGIN = 0.25  # of the span: what counts as near the data, which includes the usual view


def expandable(term: Term, dimensions: int, levels: Levels) -> bool:
    """Whether the term has the right form. Its numbers may still ask for too many functions."""
    if _has_category(term, levels):
        is_batch = any(f.family.kind == "batch" for f in term.factors)
        return len(term.inputs(dimensions)) == 1 and not is_batch
    factors = [f for f in term.factors if f.family.fourier_form != "constant"]
    forms = sorted(f.family.fourier_form or "none" for f in factors)
    inputs = {f.inputs(dimensions) for f in factors}
    expandable = forms in (["gaussians"], ["harmonics"], ["gaussians", "harmonics"])
    return forms in ([], ["line"]) or (expandable and len(inputs) == 1 and len(inputs.pop()) <= 2)


class _Lattice(NamedTuple):
    """How the period of a term's waves is chosen."""

    ladder: bool  # whether similar lengths share one
    near: bool  # whether the functions need only hold within `MARGIN` of the data


def expand(
    kernel: Kernel, summary: RowSummary, unit: float, *, ladder: bool, near: bool = False
) -> Basis | None:
    """The kernel's basis, or None. See `_Lattice` for the options."""
    if not all(expandable(term, len(summary.bounds), kernel.levels) for term in kernel.terms):
        return None
    waves = (t for t in kernel.terms if not any(f.family.growth for f in t.factors))
    amplitude = math.hypot(*(term.amplitude.number for term in waves))
    gain = 1 + summary.weight / unit * amplitude * max(amplitude, summary.size)
    if not gain < 1e30:
        return None
    depth = math.log(gain / _TRUNCATION)
    return _expand(kernel, kernel.levels, summary.bounds, depth, _Lattice(ladder, near))


@lru_cache(8)  # a solver is made just after its cost was asked
def _expand(
    kernel: Kernel, levels: Levels, bounds: Bounds, depth: float, lattice: _Lattice
) -> Basis | None:
    """Everything below exp(-depth) of a term's variance is left out."""
    try:
        blocks = tuple(
            _indicators(term, levels)
            if _has_category(term, levels)
            else _block(term, np.array(bounds), depth, lattice)
            for term in kernel.terms
        )
    except TooManyError:
        return None
    basis = Basis(blocks, tuple(kernel.learned))
    return basis if basis.size <= MOST_FUNCTIONS else None


def _has_category(term: Term, levels: Levels) -> bool:
    return bool(levels) and any(levels[j] for j in term.inputs(len(levels)))


def _indicators(term: Term, levels: Levels) -> Indicators:
    """Any two categories have the same covariance, and each has the rest of the variance alone."""
    (j,), kernel = term.inputs(len(levels)), Kernel((term,), levels)
    pairs = Pairs(np.zeros((2, len(levels))), np.outer([0, 1], np.ones(len(levels))))
    whole, shared = np.array([kernel.covariance(pairs), *kernel.derivatives(pairs)]).T
    table = np.column_stack([whole - shared, shared]).repeat([levels[j], 1], axis=1)
    variances = np.maximum(table[0], 1e-300)
    return Indicators([j], np.sqrt(variances), table[1:] / variances, {})


def _block(term: Term, bounds: Array, depth: float, lattice: _Lattice) -> TermBasis:
    factors = {f.family.fourier_form: f for f in term.factors if f.hyperparameters}
    inputs = list(next(iter(factors.values())).inputs(len(bounds))) if factors else [0]
    d, amplitude = len(inputs), term.amplitude.number
    if "line" in factors:
        growth = np.vstack([np.zeros((d, d)), np.full(d, 2.0)])
        origin = np.array(factors["line"].numbers)
        return Lines(inputs, np.full(d, amplitude), growth, {i: i for i in range(d)}, origin)

    low, high = bounds[inputs].T
    cycle, blur = factors.get("harmonics"), factors.get("gaussians")
    spectrum = LineSpectrum(np.zeros((1, d), np.intp), np.ones(1), np.zeros((0, 1)))
    if cycle:
        spectrum = cycle.family.harmonics(cycle.numbers, d, depth)
    step = 2 * np.pi / np.array(cycle.numbers[-d:]) if cycle else np.zeros(d)
    extent, breadth = np.full(d, np.inf), np.inf
    moving: dict[int, int] = {}
    if blur:
        lengths = np.array(blur.numbers[:d])
        mixture = blur.family.gaussians(blur.numbers[d:], depth)
        extent = _period(mixture.reach * lengths, high - low, lattice) / 2
        spectrum = _blurred(spectrum, step, lengths, mixture, np.pi / extent, depth)
        step = np.pi / extent
        if 0 in inputs:
            breadth = 3 * blur.numbers[inputs.index(0)]
    elif cycle:
        moving = {len(cycle.hyperparameters) - d + i: i for i in range(d)}

    # Orders k and -k make one cosine and one sine.
    first, last = spectrum.orders[:, 0], spectrum.orders[:, -1]
    side = np.sign(np.where(first == 0, last, first))
    kept = (side >= 0) & (spectrum.mass > math.exp(-depth) * spectrum.mass.max())
    mass = spectrum.mass[kept]
    growth = np.vstack([spectrum.change[:, kept] / mass, np.full(len(mass), 2.0)])
    if blur and cycle and next(iter(factors)) == "harmonics":
        growth[:-1] = np.roll(growth[:-1], len(cycle.hyperparameters), axis=0)
    scale = amplitude * np.sqrt(mass * (1 + side[kept]))
    shape = spectrum.orders[kept], step, (low + high) / 2, extent, breadth
    block = Harmonics(inputs, scale.repeat(2), growth.repeat(2, axis=1), moving, *shape)
    if math.prod(block.top) > _MOST_MODES:
        raise TooManyError
    return block


def _period(reach: Array, span: Array, lattice: _Lattice) -> Array:
    """The distance after which the functions repeat. No x in use is in range of the next image."""
    padding = reach + (np.minimum(reach, MARGIN * span) if lattice.near else reach)
    if lattice.ladder:
        padding = 2 ** (np.ceil(2 * np.log2(np.maximum(padding, _LEAST_PADDING * span))) / 2)
    return span + padding


def _blurred(
    lines: LineSpectrum,
    pitch: Array,
    lengths: Array,
    blur: GaussianMixture,
    step: Array,
    depth: float,
) -> LineSpectrum:
    """Convolve lines at multiples of `pitch` with the mixture's spectrum, at multiples of `step`.

    The derivatives are by the mixture's hyperparameters, and then by those of the lines.
    """
    d, rates, shares = len(step), blur.rates, blur.shares
    cutoff = np.sqrt(2 * rates * (depth + np.log(shares / shares.max()))).max()
    radii, carriers = np.ceil(cutoff / (lengths * step)), lines.orders * pitch
    samples = np.prod(2 * radii + 1)
    too_many = samples > 2 * MOST_FUNCTIONS or samples * len(carriers) * len(rates) > _MOST_SAMPLES
    if too_many or (carriers / step).max() > _MOST_MODES:
        raise TooManyError
    offsets = spectra.box((2 * radii + 1).astype(int).tolist()) - radii
    orders = np.rint(carriers / step)[:, None] + offsets  # (lines, samples, d)
    offset = (orders * step - carriers[:, None]) * lengths
    cell = np.prod(lengths * step) * (2 * np.pi * rates) ** (-d / 2)
    bells = np.exp((offset**2).sum(axis=2)[..., None] / (-2 * rates)) * (shares * cell)
    density, falloff = bells.sum(axis=2), bells @ (1 / rates) * lines.mass[:, None]
    mass = density * lines.mass[:, None]
    by_lines = lines.change[:, :, None] * density
    if len(by_lines):  # a longer period draws each line towards zero
        by_lines[-d:] -= np.moveaxis(offset * lengths * carriers[:, None], 2, 0) * falloff
    by_lengths = mass - np.moveaxis(offset**2, 2, 0) * falloff
    by_shape = np.moveaxis(bells @ blur.growth.T, 2, 0) * lines.mass[:, None]
    table = np.vstack([mass[None], by_lengths, by_shape, by_lines]).reshape(-1, mass.size)
    whole = orders.reshape(-1, d).astype(np.intp)
    if len(carriers) > 1:  # neighbouring lines overlap
        keys = whole @ (8 * _MOST_MODES) ** np.arange(d)
        _, firsts, group = np.unique(keys, return_index=True, return_inverse=True)
        whole, table = whole[firsts], np.array([np.bincount(group, row) for row in table])
    return LineSpectrum(whole, table[0], table[1:])
