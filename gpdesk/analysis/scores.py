"""How well predictions met measurements that they had not seen."""

from dataclasses import dataclass

import numpy as np

from gpdesk.gp.arrays import Array
from gpdesk.gp.data import Data
from gpdesk.gp.fit import Fit
from gpdesk.gp.prediction import Prediction


@dataclass(frozen=True)
class Scores:
    count: int
    inside: int  # of the band for a new measurement
    rmse: float
    log_density: float  # per row; higher is better

    @classmethod
    def of(cls, prediction: Prediction, y: Array, level: float) -> "Scores":
        low, high = prediction.interval(level, observed=True)
        inside = int(np.count_nonzero((low <= y) & (y <= high)))
        rmse = float(np.sqrt(np.mean((y - prediction.mean) ** 2)))
        return cls(len(y), inside, rmse, float(prediction.log_density(y).mean()))


def held_out(fit: Fit, data: Data, level: float) -> Scores | None:
    """Rows that the model's scales cannot take have no score."""
    data = data.take(np.flatnonzero(fit.model.admits(data)))
    return Scores.of(fit.predict(data.x, data.error), data.y, level) if len(data) else None
