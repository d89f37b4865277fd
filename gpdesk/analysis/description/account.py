"""What every sentence needs: the vote among a mixture's models, and sizes in the user's units."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from gpdesk.analysis.description.quantity import Quantity
from gpdesk.analysis.parts.sentences import in_points, level_of
from gpdesk.arrays import Array, Indices
from gpdesk.gp.fit import Fit
from gpdesk.gp.model import Model
from gpdesk.gp.sampling import subsample
from gpdesk.text import in_words, quoted

MOST_NAMES = 4  # A longer list of inputs or features is not spelled out.
PROBES = 2000  # rows from which typical values are taken
WIDEST = 50.0  # in logs, so that the ends of an interval stay finite


@dataclass(frozen=True)
class Account:
    fit: Fit
    y: Quantity
    inputs: Sequence[Quantity]

    def most(self, holds: Callable[[Model], bool]) -> bool:
        return sum(each.weight for each in self.fit.model.components if holds(each.model)) > 0.5

    def having(self, holds: Callable[[Model], bool]) -> Self | None:
        """The account of a model that satisfies `holds`, or None unless most of the weight does."""
        if not self.most(holds):
            return None
        if holds(self.fit.model):
            return self
        pairs = zip(self.fit.model.components, self.fit.singles, strict=True)
        _, alone = max((p for p in pairs if holds(p[0].model)), key=lambda p: p[0].weight)
        return replace(self, fit=alone)

    def size(self, sd: float) -> str:
        """A standard deviation on the modelled scale, in the user's units or as a percentage."""
        return self.amount(np.array([sd]), self.fit.model, digits=2)

    def amount(self, changes: Array, model: Model, digits: int = 3) -> str:
        """Changes on the model's scale. Under a root or a logit, they are taken at a typical y."""
        return quoted(*self.converted(changes, model, [self.typical_row]), digits=digits)

    def converted(
        self, changes: Array, model: Model, rows: Indices | list[int]
    ) -> tuple[Array, str]:
        """Changes on the model's scale at these rows, as they are quoted, and their unit."""
        if model.likelihood.link == "probit":
            return in_points(changes, level_of(self.fit)), "percentage points"
        if model.likelihood.link == "log":
            return 100 * np.expm1(np.minimum(changes, WIDEST)), "%"
        return changes * model.likelihood.scale.stretch(self.fit.data.y[rows]), self.y.unit

    @cached_property
    def numeric(self) -> list[int]:
        return [j for j, category in enumerate(self.fit.data.categorical) if not category]

    @cached_property
    def typical_row(self) -> int:
        """The row with the median y, if possible among those that do not lie at a limit."""
        rows, sides = subsample(len(self.fit.data), PROBES), self.fit.modelled.censored
        if sides is not None and not sides[rows].all():
            rows = rows[sides[rows] == 0]
        return int(rows[np.argsort(self.fit.data.y[rows])[len(rows) // 2]])

    def listed(self, inputs: Sequence[int], many: str = "") -> str:
        if len(inputs) > MOST_NAMES:
            return many or f"{len(inputs)} inputs"
        return in_words([self.inputs[j].name for j in inputs])


def shortened(features: list[str]) -> list[str]:
    if len(features) <= MOST_NAMES + 1:
        return features
    return [*features[:MOST_NAMES], f"{len(features) - MOST_NAMES} more such features"]
