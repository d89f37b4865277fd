"""The user's names and units, and distances, places and cycles written in them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from gpdesk.analysis.parts.sentences import as_factor
from gpdesk.arrays import Array
from gpdesk.table import wording
from gpdesk.table.table import DAY, Column
from gpdesk.text import bracketed, quoted

_DAYS_IN = {
    "years": 365.25,
    "months": wording.MONTH,
    "weeks": 7.0,
    "days": 1.0,
    "hours": 1 / 24,
    "minutes": 1 / 1440,
    "seconds": 1 / DAY,
}
_ABBREVIATIONS = {"yr": "years", "d": "days", "h": "hours", "hr": "hours", "min": "minutes"}
_CALENDAR = {
    "a yearly": "years",
    "a monthly": "months",
    "a weekly": "weeks",
    "a daily": "days",
    "an hourly": "hours",
}
# A period is named after the calendar if it is within the first share of it, and its whole interval
# within the second. The first keeps the lunar month apart, which is 3% short of the calendar's.
_NEAR, _SURELY_NEAR = 0.01, 0.05


@dataclass(frozen=True)
class Quantity:
    """What the user calls y or an input. The numbers of a date are days since 1970."""

    name: str
    unit: str = ""
    labels: Sequence[str] = ()  # of a category
    date: bool = False

    @classmethod
    def of(cls, column: Column) -> "Quantity":
        return cls(column.name, column.unit, column.levels, column.kind == "date")

    def label(self, code: int) -> str:
        return self.labels[code] if code < len(self.labels) else f"label {code + 1}"

    @property
    def time_unit(self) -> str:
        """The unit of time that its numbers count, if any. A column named "year" counts years."""
        word = "days" if self.date else self.unit or self.name.lower()
        word = _ABBREVIATIONS.get(self.unit, f"{word.removesuffix('s')}s")
        return word if word in _DAYS_IN else ""

    def cycle(self, period: Array) -> str:
        """Such as "a yearly cycle", or "a cycle of 10.7 years (10.4 to 11.0)"."""
        for adjective, unit in _CALENDAR.items() if self.time_unit else ():
            misses = np.abs(period * _DAYS_IN[self.time_unit] / _DAYS_IN[unit] - 1)
            if misses[0] < _NEAR and misses.max() < _SURELY_NEAR:
                return f"{adjective} cycle"
        return f"a cycle of {self.length(period)}"

    def pace(self, span: float) -> tuple[float, str]:
        """The distance over which to quote a rate, and its words, such as "a year"."""
        unit = self.time_unit
        if self.date:
            unit = next((u for u, days in _DAYS_IN.items() if 2 * days <= span), "seconds")
        elif span < 2:
            distance = float(10 ** np.floor(np.log10(span / 2)))
            return distance, f"every {self.distance(distance)}"
        if not unit:
            return 1.0, f"per {self.unit or f'unit of {self.name}'}"
        words = "an hour" if unit == "hours" else f"a {unit.removesuffix('s')}"
        return _DAYS_IN[unit] if self.date else 1.0, words

    def length(self, values: Array) -> str:
        """Format a distance. Here and below, `values` is an estimate and any interval's ends."""
        if not self.date:
            return quoted(values, self.unit or self.time_unit)
        unit = wording.duration(values[0]).split()[1].removesuffix("s") + "s"
        return quoted(values / _DAYS_IN[unit], unit)

    def distance(self, value: float, *, log: bool = False) -> str:
        """A distance that names what it measures. With `log`, the value is in decades."""
        if log:
            return f"{as_factor(value)} in {self.name}"
        if self.date:
            return wording.duration(value)
        number, unit = wording.number(value, 3), self.unit or self.time_unit
        if number == "1" and not self.unit:
            return f"1 {unit.removesuffix('s') or f'unit of {self.name}'}"
        return f"{number} {unit or f'units of {self.name}'}"

    def place(self, values: Array, span: float) -> str:
        if not self.date:  # A year or a Julian day is written without commas.
            return quoted(values, self.unit, span / 100, commas=bool(abs(values[0]) >= 1e7))
        resolution = float(np.ptp(values)) / 2 or span / 1000
        return bracketed([wording.date(v * DAY, resolution * DAY) for v in values.tolist()])
