"""The settings that a request allows, with a map to them from the unit cube."""

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby
from typing import Any, Self

import numpy as np

from gpdesk.analysis.planning.axes import Choices, InputAxis, NumberAxis
from gpdesk.analysis.planning.polytope import Polytope
from gpdesk.analysis.planning.request import Request, is_number
from gpdesk.analysis.planning.rules import Rule, mixtures
from gpdesk.analysis.spatial.ground import Ground
from gpdesk.arrays import Array, Mask
from gpdesk.errors import InputError
from gpdesk.gp.fit import Fit
from gpdesk.gp.model import Model
from gpdesk.gp.sampling import even_points, thinned
from gpdesk.text import named

_LARGEST = 1e90  # the limit on bounds, as on data, so that squared distances stay finite
_FINEST = 1e-14  # floats cannot resolve a step below this share of the bounds' size
_LONG = 300  # the number of distinct x from which a series counts as long
_PEAKS = 10  # the number of peaks across the range that the search resolves without zooming in
_MOST_ZOOM = 1e6
LISTED = 2500  # A region with at most this many settings is searched exhaustively.
_FILTERED = 200_000  # Up to this many combinations are listed, to count those that obey the rules.
_WEIGHED = 0.004  # A measured run may miss a rule by this share of the range of its sum.


@dataclass(frozen=True, eq=False)
class Region:
    axes: tuple[InputAxis, ...]
    names: tuple[str, ...]
    rules: Polytope | None = None
    noticed: tuple[Rule, ...] = ()  # those of the rules that were found in the data
    candidates: Array | None = None  # if given, the only settings
    mapped: bool = False  # whether those are places on a map

    @classmethod
    def of(cls, fit: Fit, request: Request, names: Sequence[str] = ()) -> Self:
        d = fit.data.dimensions
        names = tuple(named(names, d))
        bounds, steps = request.bounds or [None] * d, request.steps or [None] * d
        axes = tuple(_axis(fit, j, names[j], bounds[j], steps[j]) for j in range(d))
        noticed = tuple(_noticed(fit, request, axes, names))
        rules = [*request.rules, *noticed]
        region = cls(axes, names, Polytope(axes, rules) if rules else None, noticed)
        if request.ground:
            return region._on(request.ground, request.candidates)
        if (x := request.candidates) is not None:
            return replace(region, candidates=x[region._admits(x)] + 0.0)
        region.spread(1)  # Rules that cannot be met are refused at once.
        return region

    def _on(self, ground: Ground, x: Array | None) -> Self:
        """The candidates inside the polygon, or else a list of places all over it."""
        if x is None:
            x = ground.settings(ground.polygon.places(LISTED)[0])
            within = (self.axes[j].contains(x[:, j]) for j in ground.coordinates.pair)
            x = x[np.logical_and(*within)]
            x = np.column_stack([axis.nearest(column) for axis, column in self._columns(x)])
        x = x[self._admits(x) & ground.inside(ground.places(x))]
        if not len(x):
            raise InputError("No place inside the boundary meets the bounds, steps and rules.")
        return replace(self, candidates=x + 0.0, mapped=True)

    @property
    def is_listed(self) -> bool:
        """Whether a search looks at `every` setting, and at no other."""
        return self.candidates is not None or self.size <= LISTED

    @property
    def size(self) -> float:
        """The number of settings. Under rules on a large region, it is an upper bound."""
        if self.candidates is not None:
            return len(self.candidates)
        if self.rules and self._combinations <= _FILTERED:
            return len(self.every)
        return self._combinations

    @property
    def _combinations(self) -> float:
        return math.prod(float(axis.size) for axis in self.axes)

    @property
    def zoom(self) -> float:
        return max(axis.zoom if isinstance(axis, NumberAxis) else 1.0 for axis in self.axes)

    @cached_property
    def every(self) -> Array:
        if self.candidates is not None:
            return self.candidates
        settings = np.empty((1, 0))
        for values in (axis.every() for axis in self.axes):
            before = settings.repeat(len(values), axis=0)
            settings = np.column_stack([before, np.tile(values, len(settings))])
        return settings[self.rules.obeyed(settings)] if self.rules else settings

    def sample(self, count: int) -> Array:
        """`every` setting if they are listed, and otherwise a `spread`."""
        return self.every if self.is_listed else self.spread(count)

    def spread(self, count: int) -> Array:
        """Settings that cover the region evenly, from its centre on."""
        if self.candidates is not None:
            return thinned(self.candidates, count)
        x = self.at(points := even_points(count, len(self.axes)))
        if not self.rules:
            return x
        # The rules push settings to the bounds, so half of them move towards others.
        rng, positions = np.random.default_rng(0), self.positions(x)
        shares = rng.random((count, 1)) * (np.arange(count) % 2)[:, None]
        inner = self.at(positions + shares * (rng.permutation(positions) - positions))
        chosen = [j for j, axis in enumerate(self.axes) if isinstance(axis, Choices)]
        inner[:, chosen] = x[:, chosen]  # Categories and listed values keep their even shares.
        x = np.where(self.rules.obeyed(inner)[:, None], inner, x)
        x = x[self.rules.obeyed(x)]
        return x if len(x) else self.rules.example(self.at(points[:1])[0])[None]

    def at(self, positions: Array) -> Array:
        """The nearest settings. Where steps leave the rules little room, some may break them."""
        x = np.column_stack([axis.at(u) for axis, u in self._columns(positions.clip(0, 1))])
        return self.rules.nearest(x) if self.rules else x

    def positions(self, x: Array) -> Array:
        return np.column_stack([axis.position(column) for axis, column in self._columns(x)])

    def contains(self, x: Array) -> Mask:
        """Whether each x is within the bounds, and obeys the rules about as well as a run that
        was weighed out. It need not lie on the steps."""
        inside = np.all([axis.contains(c) for axis, c in self._columns(x)], axis=0)
        return np.asarray(inside & self.rules.obeyed(x, _WEIGHED) if self.rules else inside)

    def _admits(self, x: Array) -> Mask:
        """Whether each candidate is within the bounds, is on the steps, and obeys the rules."""
        stepped = (isinstance(axis, NumberAxis) and axis.step for axis in self.axes)
        each = zip(stepped, self._columns(x), strict=True)
        inside = np.all([a.achieves(c) if step else a.contains(c) for step, (a, c) in each], axis=0)
        return np.asarray(inside & (not self.rules or self.rules.obeyed_as_written(x, _WEIGHED)))

    def allows(self, x: Array) -> Mask:
        """Whether each of the region's own settings obeys the rules exactly."""
        exact = self.rules and self.candidates is None
        return self.rules.obeyed(x) if self.rules and exact else np.ones(len(x), bool)

    def achieved(self, x: Array) -> Array:
        """The rows of x that are achievable settings, rounded as the region's own are."""
        if self.candidates is not None:
            return x + 0.0
        x = x[np.all([axis.achieves(column) for axis, column in self._columns(x)], axis=0)]
        return np.column_stack([axis.nearest(column) for axis, column in self._columns(x)])

    def gaps(self, a: Array, b: Array) -> Iterator[Array]:
        """For each input, the distances from each of a to each of b, as shares of its range."""
        return (axis.gaps(a[:, j], b[:, j]) for j, axis in enumerate(self.axes))

    def distances(self, a: Array, b: Array) -> Array:
        """The Chebyshev distances in the unit cube: the largest gap along any input."""
        return np.asarray(np.max(list(self.gaps(a, b)), axis=0))

    def _columns(self, x: Array) -> Iterator[tuple[InputAxis, Array]]:
        return zip(self.axes, x.T, strict=True)


def _noticed(
    fit: Fit, request: Request, axes: Sequence[InputAxis], names: Sequence[str]
) -> Iterator[Rule]:
    """The mixtures in the runs, unless the request has its own rule for one, or rules it out."""
    wanted = request.keep_mixtures and request.candidates is None and not request.ground
    found = mixtures(fit.data.x, ~fit.data.categorical, names) if wanted else ()
    for rules in (list(group) for _, group in groupby(found, lambda rule: rule.text)):
        if not any({*rules[0].inputs} <= {*own.inputs} for own in request.rules):
            with suppress(InputError):
                Polytope(axes, [*request.rules, *rules]).example(fit.data.x[0])
                yield from rules


def listed(entries: Any) -> list[Any] | None:
    """A list of the entries, or None if they are not an ordered collection."""
    ordered = np.iterable(entries) and not isinstance(entries, str | bytes | dict | set)
    return list(entries) if ordered else None


def _axis(fit: Fit, j: int, name: str, bounds: Any, step: Any) -> InputAxis:
    data, model = fit.data, fit.model
    if data.categorical[j]:
        if step is not None:
            raise InputError(f"{name} is a category, so it takes neither a range nor a step.")
        if not (codes := range(data.levels[j]) if bounds is None else bounds):
            raise InputError(f"Allow at least one category of {name}.")
        return Choices(tuple(sorted(set(map(int, codes)))))
    if isinstance(bounds, Choices):
        return bounds
    if bounds is None and not len(data):
        raise InputError(f"There are no data to take a range from, so {name} needs bounds.")
    ends = [data.x[:, j].min(), data.x[:, j].max()] if bounds is None else listed(bounds)
    if not ends or len(ends) != 2 or not all(is_number(e) and abs(e) < _LARGEST for e in ends):
        raise InputError(f"The bounds of {name} must be two finite numbers, not {bounds!r}.")
    low, high = map(float, ends)
    if low > high:
        raise InputError(f"The lower bound of {name}, {low:g}, is above its upper bound, {high:g}.")
    if not reaches(model, j, low):
        raise InputError(f"{name} is on a log scale, so its bounds must be above 0.")
    if step is not None and not (is_number(step) and step > 0):
        raise InputError(f"The step of {name} must be a number above 0, not {step!r}.")
    if step is not None and step < _FINEST * max(-low, high):
        raise InputError(f"The step of {name} is too small to change it. Leave the step out.")
    log, step = j in model.log_inputs and low >= 0, None if step is None else float(step)
    shift = model.log_floors[j] if log else 0.0
    return NumberAxis(low, high, step, log, _zoom(fit, low, high), shift)


def reaches(model: Model, j: int, low: float) -> bool:
    """Whether input j may be as small as `low`. An automatic log scale sets no limit."""
    if low > 0 or j not in model.log_inputs or "log_inputs" in model.automatic:
        return True
    return low == 0 < model.log_floors[j]


def peak_width(fit: Fit) -> float | None:
    """The width of a long series' finest detail, in modelled x. None for any other data."""
    data = fit.modelled
    if not data.is_series or len(data.sites) < _LONG:
        return None
    return float(np.clip(fit.model.kernel.finest_detail, data.gaps[1, 0], data.span[0]))


def _zoom(fit: Fit, low: float, high: float) -> float:
    if (peak := peak_width(fit)) is None:
        return 1.0
    width = float(np.ptp(fit.model.placed(np.array([[low], [high]]))))
    return float(np.clip(width / (_PEAKS * peak), 1, _MOST_ZOOM))
