"""Something that a check has noticed about a fit, and the change of model that answers it."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from gpdesk.arrays import Indices
from gpdesk.gp.kernels.families import AMPLITUDE, NOISE
from gpdesk.gp.kernels.kernel import Hyperparameter
from gpdesk.gp.model import Choice, Model

# The significance level of each test. Together their false alarms must stay well below 5%.
SIGNIFICANCE = 0.004
LEAST_ROWS = 10  # with fewer rows, no pattern can be told from chance
EXACT = 1e-3  # residuals below this share of y's spread are interpolation error, not scatter


@dataclass(frozen=True, eq=False)
class Finding:
    kind: str
    sentence: str
    remedy: str = ""  # the label of the button that applies `changes`
    changes: Callable[[Model], Model] | None = None  # edits the model, which is then retrained
    rows: Indices = field(default_factory=lambda: np.arange(0))  # positions in the fit's data
    alarm: bool = True  # False for mere information
    choice: Choice | None = None  # the choice at fault, if the search can make it
    new_input: int | None = None  # the table column that the remedy adds, instead of `changes`
    new_subject: int | None = None  # the table column that the remedy makes the subject

    @property
    def offers_column(self) -> bool:
        return self.new_input is not None or self.new_subject is not None


def with_learned_noise(model: Model) -> Model:
    return model.with_likelihood(noise=Hyperparameter(NOISE))


def with_all_learned(model: Model) -> Model:
    """A series keeps its lengths and periods, which its priors take for granted."""
    series = model.training == "series"
    return model.with_hyperparameters(
        h if series and h.parameter not in (AMPLITUDE, NOISE) else h.at(h.number, "free")
        for h in model.hyperparameters
    )
