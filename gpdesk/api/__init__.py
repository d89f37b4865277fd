"""The Python interface: `gpdesk.fit` and its result."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property
from numbers import Real
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from gpdesk.analysis.checks.check import Check, check
from gpdesk.analysis.description import Quantity, describe
from gpdesk.analysis.effects.effects import Effects, effects
from gpdesk.analysis.features import Features, features
from gpdesk.analysis.inversion import Inverse, StandardCurve
from gpdesk.analysis.parts.parts import Part, parts
from gpdesk.analysis.planning.batch import suggest
from gpdesk.analysis.planning.objectives import Objective
from gpdesk.analysis.planning.reasons import shortfall
from gpdesk.analysis.planning.request import Goal, is_number
from gpdesk.analysis.spatial.areas import Area, area
from gpdesk.analysis.spatial.ground import Ground, on_earth
from gpdesk.analysis.totals import Totals, totals
from gpdesk.api.outcomes import censoring, per_row, results, without_signs
from gpdesk.api.requests import request
from gpdesk.arrays import Array, Indices
from gpdesk.errors import InputError
from gpdesk.gp.arguments import as_column, as_inputs
from gpdesk.gp.coordinates import Coordinates
from gpdesk.gp.data import Data
from gpdesk.gp.design import on_globe
from gpdesk.gp.fit import Fit
from gpdesk.gp.likelihoods.outcomes import OutcomeName
from gpdesk.gp.likelihoods.transforms import TransformName
from gpdesk.gp.model import Direction, Mean, SolverChoice, Training
from gpdesk.gp.options import ModelOptions, mixture_of, written
from gpdesk.gp.prediction import Prediction
from gpdesk.gp.selection import learn
from gpdesk.table.encoding import Encoding, subject_numbers
from gpdesk.text import named


@dataclass(frozen=True, eq=False, repr=False)
class EncodedFit(Fit):
    """Public as `gpdesk.Fit`: a fit that takes labels and dates in x, and offers the analyses."""

    encoding: Encoding
    _given: Data  # all rows, including exact copies that the fit counts once
    labels: tuple[Any, ...] = ()  # if y held labels: the one that counts as no, and the one as yes

    @cached_property
    def description(self) -> str:
        """What was chosen, in plain sentences. The ranges in brackets are 95% intervals."""
        labels, dates = self.encoding.labels, self.encoding.dates
        inputs = [
            Quantity(name, labels=[_label(each) for each in labels[j]], date=dates[j])
            for j, name in enumerate(named(self._names, len(labels)))
        ]
        return describe(self._core, Quantity("y", labels=[*map(_label, self.labels)]), inputs)

    @property
    def models(self) -> list[dict[str, Any]]:
        """The weight and options of each model, the leader first, as `mixture` takes them."""
        return written(self.model)

    @cached_property
    def outliers(self) -> Indices:
        """The rows of x and y that were discounted, counted from 0, with any copies of them."""
        return given_rows(self._core, self._given, self._core.outliers)

    def predict(self, x: Any, error: Array | None = None) -> Prediction:
        return self._core.predict(self._inputs(x), error)

    def slope(self, x: Any, along: int = 1) -> Prediction:
        return self._core.slope(self._inputs(x), along)

    def difference(self, xa: Any, xb: Any) -> Prediction:
        return self._core.difference(self._inputs(xa), self._inputs(xb))

    def sample(self, x: Any, count: int = 1, seed: int = 0) -> Array:
        return self._core.sample(self._inputs(x), count, seed)

    def without_data(self) -> "EncodedFit":
        """The prior, centred on the data, as the window's Prior mode shows it."""
        return replace(self, **_fields(Fit.prior(self.model, self._given)))

    def check(self, level: float = 0.95, names: Sequence[str] = ()) -> Check:
        """Leave-one-out scores and a verdict in plain words, which calls the inputs by `names`."""
        found = check(self._core, level, names=names or self._names)
        findings = (
            replace(each, rows=given_rows(self._core, self._given, each.rows))
            for each in found.findings
        )
        return replace(found, findings=tuple(findings))

    def effects(self, level: float = 0.95, names: Sequence[str] = ()) -> Effects:
        """Which inputs matter: their shares of the variance, and the main interactions."""
        return effects(self._core, names or self._names, level)

    def features(
        self, low: Any = None, high: Any = None, level: float = 0.95, *, dip: bool = False
    ) -> Features:
        """The area and the peak between two x, which default to the ends of the data."""
        low, high = (None if end is None else self._end(end) for end in (low, high))
        return features(self._core, low, high, level, dip=dip)

    def invert(
        self, y: ArrayLike, level: float = 0.95, *, group: Any = None, observed: bool = True
    ) -> Inverse:
        """The x of one new reading each: `.value`, `.low`, `.high` and `.remarks`, of shape (m,).

        A value is NaN if the curve does not reach y within the data, or does so in separate places.
        An open end is infinite. Dates are days since 1970.

        group: the label of the group whose curve is read, if there are groups.
        observed: if False, y is a level of the true curve, and has no noise of its own.
            For yes or no and for counts it always is: a chance or a rate.
        """
        return self._curve(group).invert(as_column(y, "y"), level, observed=observed)

    def invert_rise(
        self, share: ArrayLike = 0.5, level: float = 0.95, *, group: Any = None
    ) -> Inverse:
        """The x at which the curve has made a share of its rise or fall. 0.5 gives the EC50.

        For yes or no, the share is the chance itself.
        """
        return self._curve(group).at_shares(as_column(share, "share"), level)

    def totals(self, x: Any, periods: ArrayLike | None = None, level: float = 0.95) -> Totals:
        """The totals of one new measurement at each x, with intervals.

        Neighbours with equal `periods` are summed, and a last entry is for all of x together.
        """
        return totals(self._core, self._inputs(x), periods, level)

    def area(
        self,
        polygon: ArrayLike | None = None,
        threshold: float | None = None,
        level: float = 0.95,
        *,
        at: Any = None,
    ) -> Area:
        """The `.size` of an area of a map, its `.average` and `.total`, and the size `.above`.

        polygon: its corners, of shape (m, 2), as east and north. None is the data's outline.
        threshold: the limit of y for `.above`.
        at: one row of x, which says where any further inputs are held.
        """
        coordinates, two_numbers = self.data.coordinates, sum(~self.data.categorical[:2]) == 2
        if not (coordinates or two_numbers):
            raise InputError("An area needs coordinates as the first two inputs.")
        if not (threshold is None or is_number(threshold)):
            raise InputError(f"threshold must be a number, not {threshold!r}.")
        if len(held := self.data.x[:1] if at is None else self._inputs(at)) != 1 or (
            at is None and self.data.dimensions > 2
        ):
            raise InputError("Give one row of x as `at`, to say where further inputs are held.")
        ground = Ground.of(self.data.x, coordinates or Coordinates(), held[0])
        outline = ground.spanned if polygon is None else ground.within(as_inputs(polygon, 2))
        return area(self._core, ground, outline, threshold, level)

    def parts(self, x: Any) -> tuple[Part, ...]:
        """Each additive part of the curve at x, with its own band, on the modelled scale."""
        return parts(self._core, self._inputs(x), self._names)

    def suggest(
        self,
        count: int = 1,
        goal: Goal = "max",
        bounds: Any = None,
        steps: Any = None,
        pending: Any = None,
    ) -> NDArray[Any]:
        """The settings to measure next, of shape (count, d), the most useful first.

        goal: "max", "min", "learn" or a target value.
        bounds: for each input (low, high), or a list of a category's labels. None is the data's
            range, or every label.
        steps: for each input, None or the step between achievable values, counted from `low`.
        pending: runs that have no result yet, given like x.

        Raises `InputError` if fewer than `count` settings remain.
        """
        asked = request(self.encoding, count, bounds, steps, pending)
        found = suggest([Objective(self._core, goal)], asked, self._names)
        if len(found.x) < count:
            raise InputError(shortfall(len(found.x), count))
        return self.encoding.decode(found.x)

    def _inputs(self, x: Any) -> Array:
        if not (reached := self.model.reaches(inputs := self.encoding.encode(x))).all():
            raise InputError(
                f"An input on a log scale is not above 0 in row {reached.argmin() + 1}."
            )
        return on_earth(inputs, self.data.coordinates)

    def _curve(self, group: Any) -> StandardCurve:
        if (j := self.data.group_input) is None:
            curve = StandardCurve.of(self._core)
            if group is not None:
                raise InputError("This fit has no groups, so leave out group.")
            return curve
        if group is None or np.ndim(group):
            labels = ", ".join(map(repr, self.encoding.labels[j][:10]))
            raise InputError(f"Each group has its own curve, so give one as group: {labels}.")
        return StandardCurve.of(self._core, int(self.encoding.encode_input([group], j)[0]))

    def _end(self, end: Any) -> float:
        """An end of a range as a coordinate. If x is a date, a plain number is days since 1970."""
        return float(end if isinstance(end, Real) else self.encoding.encode_input([end], 0)[0])

    @cached_property
    def _core(self) -> Fit:
        """The same fit for inputs that are already encoded, as the analyses pass them."""
        return Fit(**_fields(self))

    @property
    def _names(self) -> list[str]:
        return [str(name) for name in self.encoding.names or ()]


def fit(
    x: ArrayLike,
    y: ArrayLike,
    error: ArrayLike | None = None,
    kernel: str | None = None,
    noise: float | str | None = None,
    mean: Mean | None = None,
    training: Training | None = None,
    transform: TransformName | Literal["none"] | None = None,
    robust: bool | None = None,
    categories: Sequence[int] = (),
    solver: SolverChoice | None = None,
    log_inputs: Sequence[int] | None = None,
    *,
    thorough: bool | None = None,
    copies_once: bool | None = None,
    mixture: Sequence[Mapping[str, Any]] | None = None,
    subject: ArrayLike | None = None,
    direction: Direction | None = None,
    outcome: OutcomeName | None = None,
    trials: ArrayLike | None = None,
    below: ArrayLike | None = None,
    above: ArrayLike | None = None,
    limits: Sequence[float | None] | None = None,
    lonlat: bool | None = None,
) -> EncodedFit:
    """Fit y at x. Every option that is given is obeyed, and the rest are chosen from the data.

    Naming a kernel ends all choosing: the options that are left out are then the plainest ones.

    x: shape (n,) or (n, d).
    y: shape (n,). A text such as "<0.5" is a limit, as with `below`.
    error: each row's own standard deviation, or one for all. `noise` is the scatter beyond it.
    kernel: "auto" (the default), or a formula such as "rbf(length=~2) * periodic(period=1)".
        A number is held, ~number is a starting guess, and what is left out is learned.
    noise: "constant" learns one standard deviation, a number holds it, and "~0.1" is a guess.
        "varying" lets it depend on x.
    mean: "zero", "constant" or "linear". Its coefficients are integrated out.
    training: "averaged" (the default) averages over the plausible hyperparameters; "ml" takes
        those that maximise the marginal likelihood, as textbooks do.
    transform: "none"; "sqrt" or "log" for a positive y; or "logit" for a proportion.
    robust: whether to discount rows that lie far from what the others predict.
    categories: the inputs, counted from 1, that are categories. Columns of words and pandas'
        categories are recognised.
    solver: "auto" (the default) chooses one; "dense" forces the textbook Cholesky solver.
    log_inputs: the inputs, counted from 1, that are modelled on a log scale; [] for none.
    thorough: search for longer, and among more structures.
    copies_once: with a named kernel, count rows that are exact copies as one.
    mixture: the `models` of an earlier fit, which are used as they stand, with no training.
    subject: a label for each row. Rows with one label, such as an animal's, are not independent.
        The curve is then the average subject's, and a new measurement is a new subject's.
    direction: "rising" or "falling", if the curve can only go that way.
    outcome: "binary" for yes or no, from 0 and 1 or two labels; "counts"; or "number".
    trials: y is the number of successes in this many trials. Predictions are then shares.
    below, above: True for the rows where y holds a limit, and the true value lies beyond it.
    limits: (low, high), a range that y cannot leave but may touch. Either end may be None.
    lonlat: True if inputs 1 and 2 are longitude and latitude in degrees, so that lengths are in
        kilometres; False if they are coordinates on a plane. Left out, a data frame's names decide.

    Raises `InputError`, a `ValueError`, with a sentence that names the cause.
    """
    y, signs = without_signs(y)
    values, labels = results(y, outcome if trials is None else None)
    errors, tried = per_row(error, "error", len(values)), per_row(trials, "trials", len(values))
    if labels and (outcome not in (None, "binary") or tried is not None):
        raise InputError("y holds labels, so its outcome is a single yes or no.")
    options = ModelOptions(
        kernel, noise, mean, training, transform, robust, solver, log_inputs, thorough, copies_once
    )
    options = replace(options, direction=direction, outcome=outcome, limits=limits)
    if mixture is not None and options.given:
        raise InputError(f"A mixture has its own options, so leave out {', '.join(options.given)}.")
    options = replace(options, outcome="binary") if labels else options
    model = options.model() if mixture is None else mixture_of(mixture)
    encoding = Encoding.of(x, categories)
    dates = tuple(j for j, date in enumerate(encoding.dates) if date)
    subjects = None if subject is None else subject_numbers(subject)
    if subjects is not None and (model.automatic or mixture):
        encoding = encoding.with_coded_groups(x, subjects)
    data = Data(encoding.encode(x), values, errors, None, encoding.levels, dates, subjects)
    shares = values if tried is None else values / np.where(tried > 0, tried, 1)
    sides = censoring(signs, below, above, len(values))
    data = replace(data, y=shares, trials=tried, censored=sides)
    data = replace(data, coordinates=encoding.coordinates(data.x, lonlat))
    model = replace(model, kernel=on_globe(model.kernel, data)) if lonlat else model
    found = learn(model, data) if mixture is None else Fit.of(model, data)
    return EncodedFit(**_fields(found), encoding=encoding, _given=data, labels=labels)


def given_rows(fit: Fit, given: Data, positions: Indices) -> Indices:
    """The table rows for these positions in the fit's data, including any exact copies of them."""
    rows = positions if fit.data.rows is None else fit.data.rows[positions]
    if len(fit.data) == len(given) or not len(rows):
        return rows
    numbers = np.arange(len(given)) if given.rows is None else given.rows
    pairs = given.sites.of_row + 1j * given.y
    return numbers[np.isin(pairs, pairs[np.isin(numbers, rows)])]


def _fields(fit: Fit) -> dict[str, Any]:
    return {field.name: getattr(fit, field.name) for field in fields(Fit)}


def _label(label: Any) -> str:
    return f"{label:.15g}" if isinstance(label, float) else str(label)
