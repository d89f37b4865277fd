"""The area under a curve, its peak and its steepest slope, each with an interval.

The intervals come from sample curves, so they hold under transforms and averaging alike.
"""

from collections.abc import Sequence
from dataclasses import astuple, dataclass

import numpy as np

from gpdesk.analysis.curves import draws, draws_on
from gpdesk.analysis.planning.region import reaches
from gpdesk.arrays import Array
from gpdesk.cancel import checkpoint
from gpdesk.errors import InputError
from gpdesk.gp.fit import Fit
from gpdesk.gp.prediction import central_quantiles

_ONE_INPUT = "This needs a fit with one input, of numbers or dates."


@dataclass(frozen=True)
class Estimate:
    """A number with its interval."""

    value: float
    low: float
    high: float

    @classmethod
    def around(cls, value: float, *ends: float) -> "Estimate":
        """The interval between the ends, widened if need be to hold the value."""
        return cls(float(value), float(min(value, *ends)), float(max(value, *ends)))


@dataclass(frozen=True)
class Features:
    """The area under a curve, its peak or dip, and its steepest slope unless it is too jagged."""

    area: Estimate
    change: Estimate  # from the start of the range to its end
    position: Estimate  # of the peak
    height: Estimate
    at_edge: bool  # whether the curve is most extreme at an end of the range
    slope: Estimate | None  # negative if the steepest stretch falls
    slope_position: Estimate | None


def features(
    fit: Fit,
    low: float | None = None,
    high: float | None = None,
    level: float = 0.95,
    *,
    dip: bool = False,
) -> Features:
    """The features between two x, or over all the data. With `dip`, the peak is the minimum."""
    if not fit.data.is_series:
        raise InputError(_ONE_INPUT)
    return features_by_group(fit, [0], *span(fit, low, high), level, dip=dip)[0]


def features_by_group(
    fit: Fit, groups: Sequence[int], low: float, high: float, level: float, *, dip: bool = False
) -> list[Features]:
    """As in `Fit.slope`, a mixture's jagged models are left out of the slope."""
    tails = central_quantiles(level)
    drawn, sign = draws(fit, groups, low, high), -1 if dip else 1
    scale = fit.transform
    limits = (scale.low, scale.high) if scale.closed else (-np.inf, np.inf)
    kept = {f: w for f, w in zip(fit.singles, fit.weights, strict=True) if _is_smooth(f)}
    smooth = drawn if len(kept) == len(fit.singles) else None
    if kept and not smooth:
        smooth = draws_on(Fit.mixture(list(kept), list(kept.values())), groups, drawn.x)

    def of_group(g: int) -> Features:
        checkpoint()
        x, median = drawn.x, drawn.median[g]
        areas = np.asarray(np.trapezoid(drawn.curves[g], x))
        area = float(np.median(areas))
        if drawn.mean is not None:  # The mean area is then exact.
            area = float(np.trapezoid(drawn.mean[g], x))
            areas += area - areas.mean()
        curves = np.vstack([median, drawn.curves[g]])
        position, height = _extreme(x, curves, sign, tails)
        # The parabola overshoots where a limit begins.
        height = Estimate(*np.clip(astuple(height), *limits).tolist())
        changes = curves[:, -1] - curves[:, 0]
        change = Estimate.around(changes[0], *np.quantile(changes[1:], tails))
        found = Estimate.around(area, *np.quantile(areas, tails)), change, position, height
        at_edge = int((sign * median).argmax()) in (0, len(x) - 1)
        if not smooth:
            return Features(*found, at_edge, None, None)
        slopes = np.gradient(np.vstack([smooth.median[g], smooth.curves[g]]), x, axis=1)
        way = 1 if slopes[0].max() >= -slopes[0].min() else -1
        position, slope = _extreme(x, slopes, way, tails)
        # Somewhere the curve is at least as steep as it is on average.
        least = min(way * change.low, way * change.high) / (x[-1] - x[0])
        ends = (way * max(way * end, least) for end in (slope.low, slope.high))
        return Features(*found, at_edge, Estimate.around(slope.value, *ends), position)

    return [of_group(g) for g in range(len(drawn.median))]


def _is_smooth(fit: Fit) -> bool:
    return not fit.model.kernel.of_function.why_no_slope


def span(fit: Fit, low: float | None, high: float | None) -> tuple[float, float]:
    """Validate a range of x for one curve or for groups. It defaults to the ends of the data."""
    data, j = fit.data, fit.data.along
    if not data.is_series and data.group_input is None:
        raise InputError(_ONE_INPUT)
    if not len(data) and None in (low, high):
        raise InputError("With no points, give both ends of the range.")
    low = float(data.x[:, j].min()) if low is None else low
    high = float(data.x[:, j].max()) if high is None else high
    if not low < high:
        raise InputError("The range must run from a lower x to a higher one.")
    if not reaches(fit.model, j, low):
        raise InputError("On a log scale, the range must lie above 0.")
    return low, high


def _extreme(
    x: Array, curves: Array, sign: int, tails: tuple[float, float]
) -> tuple[Estimate, Estimate]:
    """Where the first curve is highest, or with a sign of -1 lowest, and its value there.

    The other curves are samples. Where they are rougher than the truth, nearly all of their maxima
    exceed the true one. A maximum is at least the value at any one place, so the interval starts at
    the samples' values where the first curve peaks, and only its far end comes from their maxima.
    """
    curves = sign * curves
    positions, peaks = _peaks(x, curves)
    least = np.quantile(curves[1:, curves[0].argmax()] + peaks[0] - curves[0].max(), tails[0])
    value = Estimate.around(sign * peaks[0], sign * least, sign * np.quantile(peaks[1:], tails[1]))
    return Estimate.around(positions[0], *np.quantile(positions[1:], tails)), value


def _peaks(x: Array, curves: Array) -> tuple[Array, Array]:
    """Each curve's highest point, refined by a parabola through its neighbours."""
    rows, top = np.arange(len(curves)), curves.argmax(axis=1)
    before, at, after = (curves[rows, np.clip(top + i, 0, len(x) - 1)] for i in (-1, 0, 1))
    inner = (top > 0) & (top < len(x) - 1)
    shift = np.where(inner, (after - before) / np.maximum(2 * (2 * at - before - after), 1e-300), 0)
    return x[top] + shift * np.gradient(x)[top], at + shift * (after - before) / 4
