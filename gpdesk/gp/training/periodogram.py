"""Likely periods of unevenly spaced data, from the Lomb-Scargle periodogram."""

import numpy as np

from gpdesk.arrays import Array, Indices
from gpdesk.gp.sampling import subsample

_OVERSAMPLING = 8  # frequencies across the width of one peak
_FINENESS = 16  # grid cells in the shortest period; rounding x to them costs 1% of its power
_MAX_CELLS = 2**22
_ROWS = 500_000  # enough to show a cycle that has a ten-thousandth of the variance
_FINER = 3  # how many times finer the search goes for x that lie off any lattice
# The finer search stops at this many cycles, and is skipped beyond this many rows.
_MOST_CYCLES = 4096
_LATTICE = 0.93  # the spectral window's peak for a lattice with jitter of ±10% of its step


def most_cycles(x: Array, short_gap: float) -> float:
    """The highest frequency to search, in cycles across the span of x.

    That is one cycle in two short gaps, or a few times more for x that lie off any lattice. On a
    lattice, the search stops at the Nyquist limit, because an alias fits as well as the truth.
    """
    cycles = float(np.ptp(x) / (2 * short_gap))
    finer = min(_FINER * cycles, _MOST_CYCLES)
    if finer <= cycles or len(x) > _MOST_CYCLES:
        return cycles
    cell, cells = _gridded(x, finer)
    # A lattice shows as a peak of nearly 1 in the spectral window, at twice its Nyquist limit.
    frequencies = np.arange(int(cycles * _OVERSAMPLING), int(2 * finer * _OVERSAMPLING))
    window = np.abs(np.fft.rfft(np.bincount(cell), cells)[frequencies]) / len(x)
    lattice = frequencies[window > _LATTICE]
    return max(cycles, float(lattice[0]) / (2 * _OVERSAMPLING)) if len(lattice) else finer


def _gridded(x: Array, cycles: float) -> tuple[Indices, int]:
    """Each x's cell, and the length of an FFT that resolves so many cycles across their span."""
    cells = min(_MAX_CELLS, 2 ** int(np.ceil(np.log2(cycles * _OVERSAMPLING * _FINENESS))))
    return np.rint((x - x.min()) * (cells / (_OVERSAMPLING * np.ptp(x)))).astype(np.intp), cells


def periods(x: Array, y: Array, short_gap: float, count: int) -> Array:
    """The periods of the highest peaks, the highest first."""
    rows = subsample(len(x), _ROWS)
    x, y = x[rows] - x[rows].min(), y[rows]
    span = x.max()
    if len(x) < 5 or span == 0:
        return np.zeros(0)
    # A slow trend would bury every cycle under its own power.
    powers = np.vander(2 * x / span - 1, 2 if len(x) < 20 else 3)
    y = y - powers @ np.linalg.lstsq(powers.T @ powers, powers.T @ y)[0]
    cycles = most_cycles(x, short_gap)
    cell, cells = _gridded(x, cycles)
    top = int(min(cycles * _OVERSAMPLING, cells / 4 - 1))
    signal = np.fft.rfft(np.bincount(cell, y), cells)[: top + 1]
    window = np.fft.rfft(np.bincount(cell), cells)[: 2 * top + 1 : 2] / len(x)
    power = np.abs(signal) ** 2 - (window.conj() * signal**2).real
    power /= np.maximum(1 - np.abs(window) ** 2, 0.05)
    power = np.append(power, 0.0)
    inner = power[1:-1]
    peaks = 1 + np.flatnonzero((inner > power[:-2]) & (inner >= power[2:]))
    peaks = peaks[peaks >= _OVERSAMPLING * 0.75]
    peaks = peaks[np.argsort(-power[peaks], kind="stable")[:count]]
    before, at, after = power[peaks - 1], power[peaks], power[peaks + 1]
    vertex = peaks + (before - after) / (2 * (before - 2 * at + after))
    return np.asarray(_OVERSAMPLING * span / vertex)
