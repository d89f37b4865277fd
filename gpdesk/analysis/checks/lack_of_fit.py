"""Is the model too stiff for the data, so that its residuals still follow a curve?

This is Neyman's smooth test: the leave-one-out residuals are regressed on a few slow cosines of an
input's ranks. Ranks give no row much leverage, so an outlier does not pass for a curve.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np

from gpdesk.analysis.checks.finding import SIGNIFICANCE, Finding, with_all_learned
from gpdesk.analysis.statistics import p_value_of_share, ranks
from gpdesk.arrays import Array
from gpdesk.gp.fit import Fit
from gpdesk.gp.kernels import formula
from gpdesk.gp.kernels.kernel import Kernel, Term
from gpdesk.gp.model import Model
from gpdesk.gp.sampling import subsample
from gpdesk.text import in_words

_ORDERS = 2, 4, 8  # of the cosines; the last reaches four cycles, where the test for cycles begins
_SLIGHT = 0.02  # a curve with a smaller R^2 is not reported, however significant it is
_NOTABLE = 0.1  # the same limit for an Automatic model, whose search has already tried a curve
_ROWS = 10_000  # this many rows are enough to detect that R^2
_ROUNDING = 1e-9  # residuals below this share of y's spread are rounding error


@dataclass(frozen=True)
class _Regression:
    inputs: tuple[int, ...]  # empty for all of them together
    share: float  # R^2
    columns: int


def curve_finding(fit: Fit, z: Array, names: list[str]) -> Finding | None:
    """A finding if the standardised residuals `z` follow a smooth curve.

    The test is skipped if the kernel has a term that can take any shape and has no value held.
    """
    data = fit.inliers
    flexible = flexible_terms(fit)
    if any(_adapts(term, fit.model) for term in flexible):
        return None
    rows, numeric = subsample(len(data), _ROWS), np.flatnonzero(~data.categorical)
    z = np.delete(z, fit.outliers)[rows]
    if not len(numeric) or z.std() * fit.row_variances.min() ** 0.5 <= _ROUNDING * data.spread:
        return None
    ranked = np.column_stack([ranks(data.x[rows, j]) for j in numeric])
    tried, freedom = list(_regressions(ranked, z - z.mean())), len(z) + 1 - len(numeric)
    least = _NOTABLE if fit.model.automatic else _SLIGHT
    p = {r: p_value_of_share(r.share, freedom, r.columns) for r in tried if r.share > least}
    found = [r for r in p if p[r] < SIGNIFICANCE / len(tried)]
    if not found:
        return None
    inputs = min(found, key=lambda r: (not r.inputs, p[r], -r.share)).inputs
    along = f" along {in_words([names[numeric[j]] for j in inputs])}" if inputs else ""
    sentence = f"The model misses the shape of the data{along}: its errors follow a curve."
    if flexible:
        return Finding("curve", sentence, "Learn every value", with_all_learned, choice="kernel")
    return Finding("curve", sentence, "Let the curve bend", _with_flexible_term, choice="kernel")


def flexible_terms(fit: Fit) -> list[Term]:
    """The terms that could take any smooth shape over all inputs, with the right lengths.

    A series adds up the effects of time and of its drivers, so no term needs them all. A curve for
    each group counts too.
    """
    kinds = {"wander", "warp", *["offset"] * (fit.data.group_input is not None)}
    dimensions, series = fit.data.dimensions, fit.model.training == "series"
    return [
        term
        for term in fit.model.kernel.terms
        if (own := {factor.family.kind for factor in term.factors}) <= kinds and own != {"offset"}
        if series or len({j for f in term.factors for j in f.inputs(dimensions)}) == dimensions
    ]


def _adapts(term: Term, model: Model) -> bool:
    """Where a walk starts does not limit its shape, and a series holds its lengths on purpose."""
    values = (term.amplitude,) if model.training == "series" else Kernel((term,)).hyperparameters
    return not any(value.held and value.parameter.role != "position" for value in values)


def _with_flexible_term(model: Model) -> Model:
    return replace(model, kernel=Kernel(model.kernel.terms + formula.parse("matern52").terms))


def _regressions(ranked: Array, z: Array) -> Iterator[_Regression]:
    """Regresses z on each input's cosines, on all inputs' slowest, and on pairwise products."""
    d, squares = ranked.shape[1], float(z @ z)
    cosines = np.cos(np.pi * ranked[..., None] * np.arange(1, _ORDERS[-1] + 1))
    cosines -= cosines.mean(axis=0)

    def regressed(inputs: tuple[int, ...], basis: Array) -> _Regression:
        weights, _, rank, _ = np.linalg.lstsq(basis, z, rcond=1e-6)
        return _Regression(inputs, float(z @ basis @ weights) / squares, int(rank))

    yield from (regressed((j,), cosines[:, j, :order]) for j in range(d) for order in _ORDERS)
    if d > 1:
        yield regressed((), cosines[..., : _ORDERS[0]].reshape(len(z), -1))
    slopes = cosines[..., 0]
    products = ((slopes.T * z) @ slopes) ** 2 / np.maximum(slopes.T**2 @ slopes**2, 1e-12) / squares
    yield from (_Regression(pair, float(products[pair]), 1) for pair in combinations(range(d), 2))
