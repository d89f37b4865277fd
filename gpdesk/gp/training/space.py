"""The space that training searches: each learned hyperparameter on a scale set by the data."""

import numpy as np

from gpdesk.arrays import Array
from gpdesk.gp.coordinates import DEGREE, Coordinates
from gpdesk.gp.data import Data
from gpdesk.gp.design import is_own_shape, is_required
from gpdesk.gp.inference.problem import Problem
from gpdesk.gp.kernels.kernel import Term
from gpdesk.gp.kernels.parameters import LENGTH, NOISE, PriorContext, Scale
from gpdesk.gp.model import Model
from gpdesk.gp.sampling import thinned
from gpdesk.gp.training.series_priors import SeriesPriors

_SIZES = ("amplitude", "noise")
_EXTRA_SCATTER = Scale.between(0.1, 1e-3, 10, 1.5)  # of a count's log, or of a chance's probit
# A yes or a no says too little to learn a length for each input freely. So the logs of a factor's
# lengths share most of their prior variance, and this is each one's own standard deviation.
_OWN_LENGTH = 0.5
_FEW_LEVELS = 5
_PLACES = 500  # from which the extent of a map is taken


def scales(model: Model, problem: Problem | Data) -> list[Scale]:
    """The prior and the bounds of each of the model's hyperparameters."""
    problem = problem if isinstance(problem, Problem) else Problem.of(model.mean, problem)
    data = problem.inliers.data
    signal = problem.inliers.unexplained or data.spread
    # How far the groups lie apart says nothing about the size of their curves or of the noise.
    whole, signal = signal, _within_groups(problem.inliers) or signal
    if counted := model.likelihood.counted:
        least = counted.signal / data.typical_trials**0.5
        whole, signal = max(whole, least), max(signal, least)
    terms, found = model.kernel.terms, []
    alone = data.dimensions == len(terms) == 1
    # Short lengths could explain away any yes among the no, so their prior stays narrow.
    alone |= model.likelihood.outcome == "binary" and np.count_nonzero(~data.categorical) == 1
    series = SeriesPriors.of(model.kernel, data) if model.training == "series" else None
    for term in terms:
        amplitude = signal / len(terms) ** 0.5
        for factor in term.factors:
            inputs = list(factor.inputs(data.dimensions))
            amplitude /= factor.family.spread(data.span[inputs])
            for hyperparameter in factor.hyperparameters:
                j = hyperparameter.input or 0
                along = float(data.centre[j]), float(data.span[j]), float(data.gaps[0, j])
                context = PriorContext(*along, data.categorical[j], len(inputs), alone)
                if factor.family.kind == "field":
                    context = _of_map(data, factor.coordinates)
                scale = hyperparameter.parameter.prior(context)
                if hyperparameter.parameter == LENGTH and not context.categorical:
                    scale = _no_shorter(scale, _least_gaps(model, term, data) * data.gaps[:, j])
                found.append(scale)
        # In a sum, a term may hardly matter, so its amplitude may lie far below the typical one.
        prior_sd = 1.5 if counted else 2.0 if len(terms) > 1 else 1.0
        if len(term.factors) == 1 and is_required(term, data) and not term.of_subjects:
            # The levels of groups are hardly pulled together, which would understate differences.
            amplitude, prior_sd = 2 * whole, 1.0
        if term.factors[0].family.kind == "batch":  # An error is mostly smaller than the curve.
            amplitude, prior_sd = signal / 4, 1.5
        usual = Scale.between(amplitude, 1e-6 * amplitude, 1e4 * amplitude, prior_sd)
        found.append((series and series.amplitude(term)) or usual)
    if counted:
        return [*found, _EXTRA_SCATTER]
    noise = min(signal, data.spread)
    return [
        *found,
        series.noise if series else Scale.between(0.1 * noise, 1e-6 * noise, 1e2 * signal, 1.5),
    ]


def _least_gaps(model: Model, term: Term, data: Data) -> float:
    """The least length of a term, in gaps between rows, where the rows cannot show a finer one."""
    along_one = data.is_series or data.group_input is not None
    if not (model.automatic and along_one):
        return 0.0
    # A subject's or a group's own shape would take up the noise, if it has one row at each x.
    alone = not data.repeats and data.subjects is None
    if term.of_subjects or (alone and is_own_shape(term, data)):
        return 1.5
    # Whoever repeats a few levels of x expects nothing to happen that lies wholly between them.
    x = thinned(data.sites.x, 500)[:, data.along]
    return float(not alone and len(np.unique(x)) <= _FEW_LEVELS)


def _no_shorter(prior: Scale, gaps: Array) -> Scale:
    """Bounded by the short gap, and typically well over the median one."""
    if not (least := float(gaps[0])):
        return prior
    typical, most = max(prior.typical, 1.5 * float(gaps[1])), prior.typical * np.exp(prior.high)
    return Scale.between(typical, least, float(most), prior.prior_sd)


def _of_map(data: Data, where: Coordinates) -> PriorContext:
    """As if the map were a square with the same diagonal, in the unit of a field's lengths."""
    points = where.points(where.places(thinned(data.x, _PLACES)))
    span = float(np.linalg.norm(np.ptp(points, axis=0))) / 2**0.5 if len(points) else 0.0
    gap = data.gaps[0, where.pair].min() * (DEGREE if where.lonlat else 1)
    return PriorContext(0.0, span or 1.0, min(gap, span or 1.0), False, 2, False)


def ties_lengths(model: Model, data: Data) -> bool:
    return model.likelihood.outcome == "binary" and data.dimensions > 2


def _within_groups(problem: Problem) -> float:
    """The residuals' spread about their groups' means, or 0 if there are no groups."""
    data = problem.data
    if (j := data.group_input) is None or not len(data):
        return 0.0
    group = np.unique(data.x[:, j], return_inverse=True)[1]
    means = np.bincount(group, problem.residual) / np.bincount(group)
    spread = data.spread_about(data.y - problem.residual + means[group])
    return float(spread * np.sqrt(len(data) / max(1, len(data) - len(means))))


def with_typical_numbers(model: Model, problem: Problem | Data) -> Model:
    """Give each free hyperparameter a number that suits the data."""
    return model.with_hyperparameters(
        value.at(scale.typical) if value.status == "free" else value
        for value, scale in zip(model.hyperparameters, scales(model, problem), strict=True)
    )


class SearchSpace:
    """A point of the space is an array (..., p), with a coordinate per learned hyperparameter."""

    def __init__(self, model: Model, problem: Problem) -> None:
        self.model = model
        self.learned = [i for i, value in enumerate(model.hyperparameters) if not value.held]
        self.hyperparameters = [model.hyperparameters[i] for i in self.learned]
        every = scales(model, problem)
        # This list holds the index of the noise's coordinate, or is empty if the noise is held.
        self.noise = [i for i, h in enumerate(self.hyperparameters) if h.parameter == NOISE]
        self.scales = [every[i] for i in self.learned]
        self._typical = np.array([scale.typical for scale in self.scales])
        self._step = np.array([scale.step for scale in self.scales])
        # The rate at which a log, or a position, changes with its coordinate.
        self.rate = np.where(self._step > 0, self._step, 1.0)
        guessed = [v.status == "guess" for v in self.hyperparameters]
        self.guess = np.where(guessed, self.point(model), 0.0)
        self.low = np.array([scale.low for scale in self.scales])
        self.high = np.array([scale.high for scale in self.scales])
        # The priors are Gaussian in the coordinates. Maximum likelihood has none.
        has_prior = model.training != "ml"
        self.prior_precision = np.diag([has_prior / s.prior_sd**2 for s in self.scales])
        self.has_tied_lengths = has_prior and ties_lengths(model, problem.data)
        if self.has_tied_lengths:
            self._tie_lengths()
        # Moving in the direction `growth` scales the whole covariance. It is zero if part is fixed.
        sizes = [value for value in model.hyperparameters if value.parameter.role in _SIZES]
        scalable = problem.targets.floor is None and problem.data.is_gaussian
        scalable &= not any(v.held and v.number for v in sizes)
        grows = [scalable and v.parameter.role in _SIZES for v in self.hyperparameters]
        self.growth = np.array(grows, float)

    def _tie_lengths(self) -> None:
        names = np.array(self.model.names)[self.learned]
        lengths = np.array([value.parameter == LENGTH for value in self.hyperparameters], bool)
        sds = np.array([s.prior_sd for s in self.scales])
        tied = np.equal.outer(names, names) & lengths
        shared = np.sqrt(np.maximum(sds**2 - _OWN_LENGTH**2, 0))
        covariance = np.outer(shared, shared) * tied
        np.fill_diagonal(covariance, sds**2)
        self.prior_precision = np.linalg.inv(covariance)

    def log_prior(self, points: Array) -> Array:
        return np.asarray((points @ self.prior_precision * points).sum(axis=-1) / -2)

    def point(self, model: Model) -> Array:
        numbers = model.numbers
        pairs = zip(self.scales, self.learned, strict=True)
        return np.array([scale.coordinate(numbers[i]) for scale, i in pairs])

    def nearest(self, model: Model) -> Array:
        """The model's point, moved within the bounds."""
        return np.asarray(np.clip(self.point(model), self.low, self.high))

    def numbers(self, points: Array) -> Array:
        """The numbers of all hyperparameters at these points, including the held ones."""
        numbers = np.tile(self.model.numbers, (*points.shape[:-1], 1))
        shifts = self._step > 0
        growth = np.exp(np.where(shifts, 0.0, points))
        numbers[..., self.learned] = self._typical * growth + self._step * points
        return numbers

    def model_at(self, point: Array) -> Model:
        return self.model.at(self.numbers(point).tolist())
