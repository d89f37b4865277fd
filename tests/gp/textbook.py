"""Kernels and regression written straight from their definitions, as oracles for the core."""

from dataclasses import dataclass
from datetime import date, timedelta
from functools import partial

import numpy as np
from scipy.integrate import quad
from scipy.special import expit
from scipy.stats import multivariate_normal
from sklearn.gaussian_process.kernels import RBF, ExpSineSquared, Matern, RationalQuadratic

import gpdesk


def _gaps(a, b):
    return a[:, None] - b


def _periodic(a, b):
    return np.prod([ExpSineSquared(0.8, 1.7)(a[:, [j]], b[:, [j]]) for j in range(a.shape[1])], 0)


def _walk(a, b):
    return (abs(a - 0.2)[:, None] + abs(b - 0.2) - abs(_gaps(a, b))).sum(axis=2) / 2


@np.vectorize
def _damped(a, b):
    """The double integral of the slope's correlation from the origin, the outer by quadrature."""

    def inner(s):
        rise = [np.sign(t - s) * 0.7 * (1 - np.exp(-abs(t - s) / 0.7)) for t in (0.2, b)]
        return rise[1] - rise[0]

    return np.sign(a - 0.2) * quad(inner, *sorted([0.2, a]), points=[b])[0]


def _season(a, b):
    """Two harmonics and a half."""
    waves = np.cos(2 * np.pi * _gaps(a, b)[..., None] * [1, 2, 3] / 1.7)
    return np.average(waves, axis=-1, weights=[1, 1 / 2, 0.5 / 3]).prod(axis=2)


def _weekend(a, b):
    off = np.vectorize(lambda day: (date(1970, 1, 1) + timedelta(day)).isoweekday() > 5)
    return (off(a)[:, None] == off(b)).all(axis=2).astype(float)


def _u(x):
    return 0.4 / 0.5 * np.arctan((x - 0.3) / 0.4)


def _gate(at, width):
    return lambda a, b: np.outer(*(expit((x - at) / width).prod(axis=1) for x in (a, b)))


# For each family: a formula of unit amplitude, and its covariance for any number of inputs.
KERNELS = {
    "rbf": ("rbf(length=0.7)", RBF(0.7)),
    "matern12": ("matern12(length=0.7)", Matern(0.7, nu=0.5)),
    "matern32": ("matern32(length=0.7)", Matern(0.7, nu=1.5)),
    "matern52": ("matern52(length=0.7)", Matern(0.7, nu=2.5)),
    "rq": ("rq(length=0.7, alpha=0.6)", RationalQuadratic(0.7, 0.6)),
    "walk": ("walk(origin=0.2)", _walk),
    "damped": ("damped(length=0.7, origin=0.2)", lambda a, b: _damped(a[:, None], b).sum(axis=2)),
    "season": ("season(length=0.4, period=1.7)", _season),
    "weekend": ("weekend", _weekend),
    "periodic": ("periodic(length=0.8, period=1.7)", _periodic),
    "cosine": ("cosine(period=1.7)", lambda a, b: np.cos(2 * np.pi * _gaps(a, b) / 1.7).prod(2)),
    "linear": ("linear(origin=-0.4)", lambda a, b: (a + 0.4) @ (b + 0.4).T),
    "before": ("before(at=0.6, width=0.3)", _gate(0.6, -0.3)),
    "after": ("after(at=-0.2, width=0.4)", _gate(-0.2, 0.4)),
    "constant": ("constant", lambda a, b: np.ones((len(a), len(b)))),
    "white": ("white", lambda a, b: (_gaps(a, b) == 0).all(2).astype(float)),
    "warp": (
        "warp(at=0.3, width=0.4, length=0.5)",
        lambda a, b: Matern(1, nu=2.5)(*map(_u, (a, b))),
    ),
}
KERNELS["smoothwarp"] = f"smooth{KERNELS['warp'][0]}", lambda a, b: RBF(1)(_u(a), _u(b))
KERNELS |= {name: (name, KERNELS["white"][1]) for name in ("offset", "batch")}


@dataclass
class Regression:
    """Every row kept, with the trend's prior folded into the mean and the covariance."""

    mean: object
    covariance: object
    x: np.ndarray
    y: np.ndarray
    variance: np.ndarray

    @property
    def rows_covariance(self):
        return self.covariance(self.x, self.x) + np.diag(self.variance)

    @property
    def evidence(self):
        if not len(self.y):
            return 0.0
        return multivariate_normal(self.mean(self.x), self.rows_covariance).logpdf(self.y)

    def predict(self, x):
        """The function's mean and full covariance."""
        cross = self.covariance(self.x, x)
        gain = np.linalg.solve(self.rows_covariance, cross).T
        mean = self.mean(x) + gain @ (self.y - self.mean(self.x))
        return mean, self.covariance(x, x) - gain @ cross

    def left_out(self, row):
        """The residual and the variance of one row, predicted from the others."""
        rest = (np.delete(column, row, axis=0) for column in (self.x, self.y, self.variance))
        mean, covariance = Regression(self.mean, self.covariance, *rest).predict(self.x[[row]])
        return self.y[row] - mean[0], covariance[0, 0] + self.variance[row]


plain_fit = partial(gpdesk.fit, kernel="matern52")  # with no choosing among models
