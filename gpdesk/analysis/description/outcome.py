"""The sentences on what kind of outcome y is."""

from collections.abc import Iterator

import numpy as np

from gpdesk.analysis.description.account import PROBES, Account
from gpdesk.gp.sampling import thinned
from gpdesk.text import chance_or_rate, figure, quoted

_NOTABLE = 1.15  # Scatter that is less than this many times that of chance alone is not named.


class OutcomeAccount(Account):
    def counted(self) -> str:
        fit, outcome, opening = self.fit, self.fit.model.likelihood.counted, self.y.name
        if fit.is_yes_no or not outcome:
            return f"{opening} is read as yes or no."
        opening += f" is read as {'counts' if fit.data.trials is None else 'successes in trials'}"
        if not (len(fit.data) and np.ptp(fit.data.y)):
            return f"{opening}."
        y = fit.data.y.mean(keepdims=True)
        by_chance = np.sqrt(outcome.variance(y, np.array(fit.data.typical_trials)))
        times = np.hypot(1, fit.model.noise.number * fit.transform.stretch(y) / by_chance).item()
        if times < _NOTABLE:
            return f"{opening}, which scatter about as chance alone would."
        return f"{opening}, which scatter {figure(times, 2)} times as much as chance alone would."

    def extent(self) -> str:
        """The least and the greatest chance or rate among the rows."""
        curve = self.fit.predict(thinned(self.fit.data.x, PROBES // 10)).estimate
        is_chance = self.fit.model.likelihood.outcome == "binary"
        low, high = (chance_or_rate(end, is_chance=is_chance) for end in (min(curve), max(curve)))
        return f"In these data it ranges from {low} to {high}." * (low != high)

    def limits(self) -> Iterator[str]:
        likelihood, sides = self.fit.model.likelihood, self.fit.data.censored
        low, high = (
            None if end is None else quoted([end], self.y.unit, digits=10)
            for end in (likelihood.low, likelihood.high)
        )
        if low and high:
            yield f"{self.y.name} stays between {low} and {high}."
        elif low or high:
            yield f"{self.y.name} never goes {'below' if low else 'above'} {low or high}."
        for side, word in (-1, "below"), (1, "above"):
            if n := np.count_nonzero(sides == side):
                values = "1 value is" if n == 1 else f"{n:,} values are"
                yield f"{values} only known to be {word} a limit."
