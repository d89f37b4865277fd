"""Where runs fail: a model of yes or no over every setting that was tried."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from gpdesk.arrays import Array
from gpdesk.gp.data import Data
from gpdesk.gp.fit import Fit
from gpdesk.gp.options import ModelOptions
from gpdesk.gp.sampling import thinned
from gpdesk.gp.training.optimise import train

_MOST_RUNS = 300  # of each kind
# A region without results keeps a high acquisition, so weighting it by the chance of success is
# not enough. Below this share of a successful run's typical chance, a run is all but ruled out.
_LEAST_SHARE, _STEEPNESS = 0.8, 40.0


@dataclass(frozen=True, eq=False)
class Failures:
    fit: Fit
    typical: float  # the chance of success at the settings that succeeded

    @classmethod
    def of(cls, like: Fit, succeeded: Array, failed: Array) -> "Failures | None":
        """None unless there are runs of both kinds. `like` has the same inputs."""
        if not (len(succeeded) and len(failed)):
            return None
        each = (thinned(x, _MOST_RUNS).tobytes() for x in (succeeded, failed))
        return _learned(*each, like.data.dimensions, like.data.levels)

    def chance_of_success(self, x: Array) -> Array:
        return self.fit.predict(x).mean

    def log_factor(self, x: Array) -> Array:
        logs = np.log(self.chance_of_success(x) + 1e-300)
        shortfall = np.maximum(np.log(_LEAST_SHARE * self.typical) - logs, 0)
        return np.asarray(logs - _STEEPNESS * shortfall)


@lru_cache(maxsize=1)
def _learned(succeeded: bytes, failed: bytes, inputs: int, levels: tuple[int, ...]) -> Failures:
    good, bad = (np.frombuffer(x).reshape(-1, inputs) for x in (succeeded, failed))
    data = Data(np.vstack([good, bad]), np.repeat([1.0, 0.0], [len(good), len(bad)]), levels=levels)
    fit = train(ModelOptions("matern52", outcome="binary").model(), data).at_best
    return Failures(fit, float(np.mean(fit.predict(good).mean)))
