"""A model's structure: its terms, its title, and what its complexity costs."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from gpdesk.arrays import Array
from gpdesk.gp.data import Data
from gpdesk.gp.design import is_own_shape
from gpdesk.gp.inference.posterior import Posterior
from gpdesk.gp.inference.problem import Problem
from gpdesk.gp.kernels.kernel import Kernel, Term
from gpdesk.gp.kernels.terms import TermSummary
from gpdesk.gp.likelihoods.transforms import IDENTITY
from gpdesk.gp.model import Model
from gpdesk.gp.sampling import thinned
from gpdesk.gp.training.space import SearchSpace

# The data cannot tell batches from a rougher curve. Replicates are usually measured together, and
# a band that ignores this fails for every new batch, so batches get the benefit of the doubt.
_BATCH_BONUS = 4.0
_AMPLITUDE_PRICE = 0.5  # about the log of the factor by which data narrow such a prior
_OVERSHOOT = 8.0  # the price of each factor of e in the height of a hot spot
_REMOTE = 0.03  # a place is unsampled if no row lies within this share of both ranges
_LITTLE = 0.05  # of the range of y: a hot spot that is lower costs next to nothing
_SCALES = {None: "", "sqrt": "square-root", "log": "log", "logit": "log-odds"}


def terms_of(model: Model) -> list[Term]:
    """A kernel cannot be empty, so a constant stands in where there is nothing but the mean."""
    return [term for term in model.kernel.terms if TermSummary(term, 1).kind != "level"]


def in_order(model: Model) -> Model:
    """Cycles, then wander, then what changes; the slowest first. One structure has one title."""

    def place(term: Term) -> tuple[bool, bool, bool, int, float]:
        of, first = TermSummary(term, 1).of, term.factors[0].chosen_inputs or (-1,)
        detail = Kernel((term,)).finest_detail
        return (
            bool(of("batch") + of("offset")),
            bool(of("gate")),
            not of("cycle"),
            first[0],
            -detail,
        )

    terms = tuple(sorted(model.kernel.terms, key=place))
    return replace(model, kernel=replace(model.kernel, terms=terms))


def penalty(model: Model, problem: Problem) -> float:
    """BIC's log(rows) / 2 for each hyperparameter and each departure from the plain model.

    A period, a place or an outlier is picked from many candidates, and the best could beat that
    price by chance. So it also costs the log of their number. The evidence charges for the mean.
    """
    data, likelihood = problem.data, model.likelihood
    hyperparameters = Kernel(tuple(terms_of(model))).hyperparameters
    rows = max(len(data), 3)
    choices = {"periodogram": max(rows, data.span[0] / data.gaps[0, 0]), "places": rows}
    luck = sum(math.log(choices.get(h.parameter.starts, 1)) for h in hyperparameters)
    count: float = len(hyperparameters) + bool(likelihood.transform) + bool(model.log_inputs)
    if model.training == "series":
        # Its held values are given, and the rest pay by their priors. No scale of y is favoured.
        space = SearchSpace(model, problem)
        chosen = (h for h in hyperparameters if not h.held or h.parameter.starts == "places")
        count, luck = 0, sum(math.log(choices.get(h.parameter.starts, 1)) for h in chosen)
        luck += _AMPLITUDE_PRICE * len(space.learned) - float(space.log_prior(space.point(model)))
    flagged = problem.targets.outliers
    if flagged is not None and (outliers := int(flagged.sum())):
        luck += outliers * (math.log(rows / outliers) + 2)  # the 2 is for its own fitted variance
    count += likelihood.robust + likelihood.heteroscedastic * 2 * math.sqrt(data.dimensions)
    # A warp's two lengths have tight priors, and the mean's coefficients needlessly wide ones.
    count -= 2 * sum(factor.family.kind == "warp" for factor in model.kernel.factors)
    # The design calls for a difference between groups, so a slow one costs nothing.
    count -= 2 * has_slow_difference(model, data)
    # A quick search keeps the plain model's wander even if it is not needed. A cycle or a step must
    # not win merely by replacing such a wander, so it pays most of that wander's price too.
    picked = any(h.parameter.starts in choices for h in hyperparameters)
    wanders = any(factor.family.kind in ("wander", "field") for factor in model.kernel.factors)
    count += 1.5 * (picked and not wanders and not model.thorough)
    if has_clear_batches(model, problem):
        count, luck = count - 1, luck - _BATCH_BONUS
    luck -= (model.mean == "linear") * max(0, int(np.sum(~data.categorical)) - 1) * math.log(4)
    return luck + count * math.log(rows) / 2


def has_slow_difference(model: Model, data: Data) -> bool:
    """Whether the groups have a second shape of their own, beside their quick wiggles."""
    return sum(is_own_shape(term, data) for term in model.kernel.terms) > 1


def has_clear_batches(model: Model, problem: Problem) -> bool:
    """Whether replicates agree with each other far better than with a curve that explains most."""
    sizes = (t.amplitude.number for t in model.kernel.terms if t.factors[0].family.name == "batch")
    if model.likelihood.counted or not (size := max(sizes, default=0)):
        return False
    noise = model.noise.number * math.sqrt(problem.targets.shares.mean())
    return 1.5 * noise < size < problem.data.spread / 2


def overshoot(posterior: Posterior, y: Array) -> float:
    """The price of a hot spot where nobody measured, on the map that two inputs are shown as.

    Rough data say little about their length, and under a root or a log a long one carries the
    slope at their edge on to values that are many times the largest y. Clear evidence outbids this.
    """
    data, scale = posterior.problem.data, posterior.model.likelihood.scale
    if (
        data.dimensions != 2
        or data.levels
        or scale is IDENTITY
        or posterior.model.likelihood.outcome == "binary"
        or posterior.model.training == "series"
    ):
        return 0.0
    grid = np.stack(np.meshgrid(*np.linspace(data.x.min(0), data.x.max(0), 20).T), axis=-1)
    grid, sites = grid.reshape(-1, 2), thinned(data.sites.x, 500)
    remote = (abs(grid[:, None] - sites) > _REMOTE * data.span).any(axis=2).all(axis=1)
    if not remote.any():
        return 0.0
    tallest = data.x[np.argsort(data.y)[-20:]]
    remotely, nearby = (
        scale.inverse(posterior.predict(x).mean.max()) for x in (grid[remote], tallest)
    )
    beyond = max(0.0, float(remotely - nearby)) / (float(np.ptp(y)) or 1)
    return _OVERSHOOT * math.log1p(beyond / _LITTLE)


def swelling(posterior: Posterior, j: int) -> float:
    """The price of a band that swells between the top two doses, which the evidence cannot see."""
    sites = posterior.problem.data.sites.x
    x = np.repeat(sites[[sites[:, j].argmax()]], 2, axis=0)
    x[1, j] = np.unique(sites[:, j])[-2:].mean()
    found = posterior.predict(x)
    top, between = found.variance + posterior.model.noise.number**2 + 1e-300
    return _OVERSHOOT * max(0.0, math.log(between / top))


def title(model: Model, dimensions: int, names: Sequence[str] = ()) -> str:
    """Such as "trend + cycle, on a log scale"."""
    words = ["trend"] * (model.mean == "linear")
    words += [TermSummary(term, dimensions).title(names) for term in terms_of(model)]
    scale = _SCALES[model.likelihood.transform]
    return " + ".join(words) + f", on a {scale} scale" * bool(scale) if words else "no structure"
