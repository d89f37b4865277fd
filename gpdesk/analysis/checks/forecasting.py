"""A backtest in words, and the finding if its forecasts clearly fail."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from gpdesk.analysis.checks.backtest import Backtest
from gpdesk.analysis.checks.finding import EXACT, Finding
from gpdesk.analysis.checks.remedies import USE_AUTOMATIC, made_automatic
from gpdesk.gp.fit import Fit
from gpdesk.gp.model import Model
from gpdesk.gp.timeline import DAY, WEEK, YEAR
from gpdesk.table.wording import MONTH, count
from gpdesk.text import figure, in_words, quoted

# The errors of one forecast go together, and a shock spoils any forecast. So a fault must be large
# overall, and also show in nearly all forecasts. The limits were tried on M3 series.
_LOSES, _WORSE = 1.5, 1.25  # times the naive error: for an alarm, and for a note
_MISSES, _SHORT = 0.35, 0.2  # below the level of the band, likewise
_NEARLY_ALL = 0.75
_LEAST_SCORED = 10  # rows in all forecasts together
_UNITS = {"year": YEAR, "month": MONTH, "week": WEEK, "day": DAY}
_NEARLY = 0.03  # Months differ in length by this share.


@dataclass(frozen=True)
class BacktestWords:
    test: Backtest
    fit: Fit
    names: Sequence[str]
    write_length: Callable[[float], str]
    unit: str  # of y

    @property
    def result(self) -> str:
        test = self.test
        band = f" {test.inside:.0%} lay inside the band." * (not self.fit.is_yes_no)
        return (
            f"From {len(test.forecasts)} {self._origins}, forecasts up to "
            f"{self._length(test.horizon)} ahead missed by {self._errors}.{band}"
        )

    @property
    def method(self) -> str:
        """What the forecasts knew that a real one would not, and what they did not know."""
        test, said = self.test, []
        if test.shortened:
            said.append("The data are too short to test as far ahead as you asked.")
        if test.relearned == "model":
            said.append("Each forecast chose its model from the earlier rows alone.")
        elif test.relearned == "values":
            said.append(
                "Each forecast kept the kind of model, but was tuned on earlier rows alone."
            )
        elif not all(value.held for value in self.fit.model.hyperparameters):
            said.append(
                "Each forecast saw only earlier rows, but kept the model that was tuned on all "
                "rows, which flatters it a little."
            )
        else:
            said.append("Each forecast saw only earlier rows, and kept the values that are set.")
        if test.sampled:
            said.append("To save time, it used the latest rows and a sample of the older ones.")
        if drivers := [name for j, name in enumerate(self.names) if j != test.time.input]:
            said.append(f"It was told the true {in_words(drivers)}.")
        return " ".join(said)

    @property
    def naive(self) -> str:
        if (season := self.test.season) is None:
            return "repeating the last value"
        length = self._length(season)
        one = length.startswith("1 ") and "unit of" not in length
        return f"repeating the {length[2:]} before" if one else f"repeating the last {length}"

    @property
    def remark(self) -> str:
        """For the verdict, if there is no finding."""
        how = "better than" if self.test.error < self.test.naive_error else "no better than"
        outcome = f"did {how} {self.naive}" if self._inexact else "came true"
        return f"Its forecasts from {self._origins} {outcome}."

    @property
    def finding(self) -> Finding | None:
        """An alarm if the forecasts clearly fail, and a note if that may be chance."""
        test, each = self.test, self.test.forecasts
        if not (self._inexact and self._avoidable):
            return None
        enough = sum(len(one.y) for one in each) >= _LEAST_SCORED
        losses = np.mean([one.error > _WORSE * one.naive_error for one in each])
        misses = np.mean([one.inside < test.level - _SHORT for one in each])
        poor = enough and test.error > _LOSES * test.naive_error and losses > _NEARLY_ALL
        narrow = enough and test.inside < test.level - _MISSES and misses > _NEARLY_ALL
        certainty = "" if poor or narrow else "may be "
        if poor or (not narrow and test.error > _WORSE * test.naive_error):
            kind, fault = "poor forecasts", f"Forecasts {certainty or 'are '}poor"
            facts = f"they missed by {self._errors}"
        elif test.inside < test.level - _SHORT:
            kind = "narrow forecasts"
            fault = f"The band {certainty or 'is '}too narrow for forecasts"
            facts = f"it held {test.inside:.0%} of what followed, not {test.level:.0%}"
        else:
            return None
        sentence = f"{fault}: from {self._origins} {facts}."
        remedy = USE_AUTOMATIC, _made_forecaster
        return Finding(kind, sentence, *remedy, alarm=not certainty, choice="kernel")

    def _length(self, length: float) -> str:
        """A whole number of the calendar's units, if it is that to within a part of a step."""
        time = self.test.time
        for unit, days in _UNITS.items() if time.dated else ():
            whole = round(length / days)
            if whole and abs(length - whole * days) < min(time.step / 2, _NEARLY * length):
                return count(whole, unit)
        text = self.write_length(length)
        bare = not (time.dated or text[-1].isalpha() or " " in text)
        return count(round(length / time.step), "step") if bare else text

    @property
    def _inexact(self) -> bool:
        return self.test.error > EXACT * self.fit.data.spread

    @property
    def _avoidable(self) -> bool:
        """Repeating a 0 is perfect in a quiet spell, but no forecast can remove chance scatter."""
        data, outcome = self.fit.data, self.fit.model.likelihood.counted
        if not outcome:
            return True
        scatter = outcome.variance(data.y.mean(keepdims=True), np.array(data.typical_trials))
        return bool(self.test.error**2 > scatter.item())

    @property
    def _origins(self) -> str:
        time = self.test.time
        return "past dates" if time.dated or time.in_years else "earlier points"

    @property
    def _errors(self) -> str:
        own, naive = self.test.error, self.test.naive_error
        digits = 2 if figure(own, 2) != figure(naive, 2) else 3
        own_text, naive_text = (quoted([e], self.unit, digits=digits) for e in (own, naive))
        return f"{own_text} on average, against {naive_text} for {self.naive}"


def _made_forecaster(model: Model) -> Model:
    """Automatic does not try the model of a series under maximum likelihood."""
    return replace(made_automatic(model), training="averaged")
