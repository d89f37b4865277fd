"""The likelihood, which turns rows into Gaussian targets and variances: all that a solver sees."""

from dataclasses import dataclass, replace
from functools import cached_property, reduce
from operator import add

import numpy as np

from gpdesk.arrays import Array, Indices, Mask
from gpdesk.errors import InputError
from gpdesk.gp.data import Data
from gpdesk.gp.kernels import formula
from gpdesk.gp.kernels.families import NOISE
from gpdesk.gp.kernels.kernel import Hyperparameter
from gpdesk.gp.likelihoods.heteroscedastic import NoiseProfile
from gpdesk.gp.likelihoods.outcomes import OUTCOMES, Outcome, OutcomeName, beyond
from gpdesk.gp.likelihoods.transforms import TRANSFORMS, Transform, TransformName, limited
from gpdesk.gp.parallel import by_blocks, row_blocks

LEAST_ROWS = 5  # fewer cannot show an outlier, or a change in the noise
MEDIAN_SIZE = 0.6745  # the median absolute value of a standard normal
_OUTLIER_SCALE = 8.0  # outliers are taken to be Cauchy, this many standard deviations wide
_LEAST_NOISE = 1e-10  # a noise of zero is raised to this share of y's spread, so weights are finite


@dataclass(frozen=True)
class LeaveOneOut:
    """The terms of leave-one-out prediction (Rasmussen & Williams, section 5.4.2).

    P is the inverse covariance of all rows. Row i has the leave-one-out residual weights[i] /
    diagonal[i], with the variance 1 / diagonal[i].
    """

    weights: Array  # P y
    diagonal: Array  # of P


@dataclass(frozen=True, eq=False)
class PseudoObservations:
    """Gaussian stand-ins for rows that are counted or censored. Others have no variance here."""

    values: Array
    variances: Array

    def take(self, rows: Indices) -> "PseudoObservations":
        return PseudoObservations(self.values[rows], self.variances[rows])


@dataclass(frozen=True, eq=False)
class Targets:
    """Rows as Gaussian measurements. Row i has the variance noise^2 * shares[i] + floor[i]."""

    data: Data  # on the scale that is modelled
    profile: NoiseProfile | None = None  # of heteroscedastic noise
    discount: Array | None = None  # the variance that a robust fit adds to each row
    outliers: Mask | None = None
    pseudo: PseudoObservations | None = None

    @property
    def values(self) -> Array:
        return self.pseudo.values if self.pseudo else self.data.y

    def take(self, rows: Indices) -> "Targets":
        discount = None if self.discount is None else self.discount[rows]
        outliers = None if self.outliers is None else self.outliers[rows]
        pseudo = self.pseudo and self.pseudo.take(rows)
        return Targets(self.data.take(rows), self.profile, discount, outliers, pseudo)

    @cached_property
    def inliers(self) -> "Targets":
        """The targets without the outliers, and with no `discount` on the remaining rows."""
        if self.outliers is None:
            return self
        return replace(self.take(np.flatnonzero(~self.outliers)), discount=None, outliers=None)

    @cached_property
    def shares(self) -> Array:
        return self.shares_at(self.data.x)

    def shares_at(self, x: Array) -> Array:
        """The noise variance at x, relative to its typical size."""
        return self.profile(x) if self.profile else np.broadcast_to(1.0, len(x))

    @cached_property
    def floor(self) -> Array | None:
        """Each row's variance apart from the noise, or None if there is none."""
        error = None if self.data.error is None else self.data.error**2
        parts = error, self.discount, self.pseudo.variances if self.pseudo else None
        known = [part for part in parts if part is not None]
        return reduce(add, known) if known else None

    def unit(self, noise: Array | float) -> Array:
        """The typical variance of the noise."""
        return np.asarray(np.maximum(noise, _LEAST_NOISE * self.data.spread) ** 2)

    def variances(self, noise: Array | float) -> Array:
        own = self.unit(noise) * self.shares
        return own if self.floor is None else own + self.floor


@dataclass(frozen=True)
class Likelihood:
    """How y scatters about the function."""

    noise: Hyperparameter = Hyperparameter(NOISE)  # noqa: RUF009 - a frozen value
    transform: TransformName | None = None
    heteroscedastic: bool = False  # the noise depends on x, and `noise` is its typical size
    robust: bool = False  # some rows may be outliers
    outcome: OutcomeName = "number"  # For the others, `noise` is the extra scatter of the latent g.
    low: float | None = None  # the natural limits of a number
    high: float | None = None

    def __post_init__(self) -> None:
        if self.transform not in list(TRANSFORMS):
            names = ", ".join(name or "none" for name in TRANSFORMS)
            raise InputError(f"transform must be one of {names}, not {self.transform!r}.")
        if self.outcome not in list(OUTCOMES):
            raise InputError(f"outcome must be one of {', '.join(OUTCOMES)}, not {self.outcome!r}.")
        if self.counted and (self.transform or self.adapts or self.is_limited):
            raise InputError(
                f"{'Yes or no' if self.outcome == 'binary' else 'A count'} has its own scale and "
                "scatter. It takes no transform, limits, varying noise or outliers."
            )
        limited(self.transform, self.low, self.high)

    @property
    def counted(self) -> Outcome | None:
        return OUTCOMES[self.outcome]

    @property
    def is_limited(self) -> bool:
        return self.low is not None or self.high is not None

    @property
    def scale(self) -> Transform:
        return self.counted.scale if self.counted else limited(self.transform, self.low, self.high)

    @property
    def link(self) -> str | None:
        """The name of `scale`, apart from any limits."""
        return {"binary": "probit", "counts": "log"}.get(self.outcome, self.transform)

    def suited(self, *, several_trials: bool) -> "Likelihood":
        """Trials make the outcome binary. In a single trial, extra scatter cannot be seen."""
        if several_trials:
            if self.outcome == "counts":
                raise InputError('With trials, the outcome is "binary", not "counts".')
            return replace(self, outcome="binary")
        single = self.outcome == "binary"
        return replace(self, noise=self.noise.at(0, "held")) if single else self

    def admits(self, y: Array, *, shares: bool = False) -> Mask:
        """Which values it can take. `shares` are of several trials."""
        admitted = self.scale.admits(y)
        if self.counted:
            return np.asarray(admitted & (shares or y == np.rint(y)))
        return np.asarray(
            admitted & (self.transform == "sqrt" or TRANSFORMS[self.transform].admits(y))
        )

    def modelled(self, data: Data) -> Data:
        """The data on the scale of the function. A count gives a rough estimate there."""
        if not (outcome := self.counted):
            if self.transform != "sqrt" and self.is_limited:
                TRANSFORMS[self.transform].require(data)
            found, sides = self.scale.of_data(data), self.sides(data)
            return (
                found
                if sides is data.censored
                else found.with_y(found.y, found.error, censored=sides)
            )
        if data.error is not None or data.censored is not None:
            raise InputError(
                "Error bars and limits like <0.5 are for numbers, not for what is counted."
            )
        outcome.scale.require(data)
        if not (whole := self.admits(data.y, shares=data.trials is not None)).all():
            row = int(whole.argmin())
            demand = (
                "Counts must be whole numbers" if self.outcome == "counts" else outcome.scale.demand
            )
            raise InputError(f"{demand}, but row {data.row_number(row)} has {data.y[row]:g}.")
        events = np.rint(data.y * (trials := _trials(data)))
        return data.with_y(outcome.estimate(events, trials)[0], None, events=events)

    def sides(self, data: Data) -> Array | None:
        """`Data.censored`, with the rows that lie at a natural limit. None if there are none."""
        sides = data.censored
        for side, limit in (-1.0, self.low), (1.0, self.high):
            if limit is not None and (at := data.y == limit).any():
                sides = np.where(at, side, 0.0 if sides is None else sides)
        return sides if sides is not None and sides.any() else None

    def jacobian(self, data: Data) -> float:
        """What turns the log density of the modelled rows into one of y. A chance needs nothing."""
        sides = self.sides(data)
        return (
            0.0
            if self.counted
            else self.scale.jacobian(data.y if sides is None else data.y[sides == 0])
        )

    def inexact(self, modelled: Data) -> Mask | slice:
        """The rows that need pseudo-observations."""
        return slice(None) if modelled.censored is None else modelled.censored != 0

    def start(self, modelled: Data) -> PseudoObservations:
        """Each row taken at its face value."""
        if self.counted and modelled.events is not None:
            return PseudoObservations(*self.counted.estimate(modelled.events, _trials(modelled)))
        return PseudoObservations(modelled.y, np.zeros(len(modelled)))

    def tilted(self, modelled: Data, mean: Array, variance: Array) -> Array:
        """`Outcome.tilted` for the `inexact` rows, given every row's cavity, noise included."""
        if (outcome := self.counted) and modelled.events is not None:
            mean = mean + outcome.offset(self.noise.number)
            return outcome.tilted(modelled.events, _trials(modelled), mean, variance)
        rows = self.inexact(modelled)
        return beyond(
            np.asarray(modelled.censored)[rows], (mean - modelled.y)[rows], variance[rows]
        )

    @property
    def adapts(self) -> bool:
        """Whether the targets depend on the fit, so that `updated` must be iterated."""
        return self.heteroscedastic or self.robust

    @property
    def gaussian(self) -> "Likelihood":
        """A copy with constant noise and no outliers."""
        return replace(self, heteroscedastic=False, robust=False)

    def updated(self, targets: Targets, left_out: LeaveOneOut, *, wary: bool = False) -> Targets:
        """Update the rows' variances once. `wary` allows that outliers have inflated the noise."""
        data, noise, before = targets.data, self.noise.number, targets
        diagonal, chance = left_out.diagonal, np.zeros(len(data))
        if self.robust:
            chance, discount = _discounts(targets, left_out, noise, wary=wary)
            targets = replace(targets, discount=discount, outliers=chance > 0.5)
        if self.heteroscedastic and noise and not wary:
            # MacKay's fixed point: the noise is right where the last two arguments have equal sums.
            own = (1 - chance) * noise**2 * before.shares
            profile = targets.profile or NoiseProfile.flat(data.x, data.categorical)
            profile = profile.refitted(data.x, left_out.weights**2 * own, diagonal * own)
            targets = replace(targets, profile=profile)
        return targets

    def with_outcome(
        self, outcome: OutcomeName, low: float | None = None, high: float | None = None
    ) -> "Likelihood":
        """Another kind of outcome starts afresh, since the noise then has another meaning."""
        own = self if outcome == self.outcome else Likelihood(outcome=outcome)
        return replace(own, low=low, high=high)

    def with_noise(self, noise: object) -> "Likelihood":
        """A copy with the `noise` option of the Python API or the command applied.

        None or "constant" learns it, a number holds it, and "~0.1" is a guess. "varying" lets it
        depend on x, and may be followed by its typical size.
        """
        noise = None if isinstance(noise, str) and noise == "constant" else noise
        text = "" if noise is None else str(noise)
        size, varying = text.removeprefix("varying").strip(), text.startswith("varying")
        if noise is None or (varying and not size):
            return replace(self, noise=Hyperparameter(NOISE), heteroscedastic=varying)
        try:
            number = float(size.removeprefix("~"))
        except ValueError:
            raise InputError(
                f'noise must be a number, "constant" or "varying", not {noise!r}.'
            ) from None
        given = Hyperparameter(NOISE, number, "guess" if "~" in size else "held")
        return replace(self, noise=formula.checked(given, "noise"), heteroscedastic=varying)

    @property
    def noise_argument(self) -> float | str | None:
        """The inverse of `with_noise`."""
        number, status = self.noise.number, self.noise.status
        size = None if status == "free" else number if status == "held" else f"~{number!r}"
        if not self.heteroscedastic:
            return size
        return "varying" if size is None else f"varying {size}"


def _trials(data: Data) -> Array:
    return np.ones(len(data)) if data.trials is None else data.trials


def _discounts(targets: Targets, left_out: LeaveOneOut, noise: float, *, wary: bool) -> list[Array]:
    """Each row's chance of being an outlier, and the variance that it gains by that."""
    usual, own = replace(targets, discount=None).variances(noise), targets.variances(noise)

    def errors(rows: slice) -> tuple[Array, Array]:
        spread = 1 / left_out.diagonal[rows]
        return left_out.weights[rows] * spread, usual[rows] + np.maximum(spread - own[rows], 0)

    def standardised(rows: slice) -> list[Array]:
        residual, variance = errors(rows)
        return [np.abs(residual) / np.sqrt(variance)]

    def discount(rows: slice) -> list[Array]:
        # An outlier's likeliest variance is its squared residual; precisions mix by the chance.
        (residual, variance), p = errors(rows), chance[rows]
        surplus = np.maximum(residual**2 - variance, 0)
        return [usual[rows] / (usual[rows] + (1 - p) * surplus) * p * surplus]

    (z,) = by_blocks(standardised, len(usual))
    z /= max(float(np.median(z)) / MEDIAN_SIZE, 1e-3 if wary else 1.0)
    chance = _outlier_chances(z)
    return [chance, *by_blocks(discount, len(usual))]


def _outlier_chances(z: Array) -> Array:
    """Each row's chance of being an outlier. Their share is estimated, so clean data show none."""

    def odds_against(rows: slice) -> list[Array]:
        square = z[rows] ** 2
        density = np.pi * (_OUTLIER_SCALE + square / _OUTLIER_SCALE)
        return [np.exp(-np.minimum(np.log(2 * np.pi) / 2 + square / 2 - np.log(density), 200))]

    (against,), share, chance = by_blocks(odds_against, len(z)), 0.1, np.empty(len(z))
    for _ in range(8):
        for rows in row_blocks(len(z)):
            chance[rows] = share / (share + (1 - share) * against[rows])
        share = min(0.3, (float(chance.sum()) + 0.5) / (len(z) + 10))
    return chance
