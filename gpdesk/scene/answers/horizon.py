"""How far a forecast goes: the length or the end that the user types, and its default."""

import re
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from gpdesk.arrays import Array
from gpdesk.errors import InputError
from gpdesk.gp.timeline import Timeline
from gpdesk.scene.answers.steps import Steps
from gpdesk.scene.notation import TIME_UNITS
from gpdesk.scene.view import input_across
from gpdesk.table import wording
from gpdesk.table.cells import Cells
from gpdesk.table.measurements import Measurements
from gpdesk.table.table import Column

_DATES = Column("", Cells.of(np.zeros(0)), kind="date")  # reads a length of time as days
_YEAR = 12 * wording.MONTH
_SHORT_UNITS = "yr", "d", "h", "hr", "min", "s"
# For steps of at least so many days, the default horizon is at most this long.
_LONGEST = {300: "10 years", 25: "2 years", 5: "1 year", 0.9: "3 months", 0.005: "1 week"}
_LONGEST |= {1e-4: "1 day", 1e-5: "1 hour", 0: "1 minute"}
_ROUND_LENGTHS = (
    *("10 years", "5 years", "2 years", "1 year", "6 months", "3 months", "4 weeks", "2 weeks"),
    *("1 week", "2 days", "1 day", "6 hours", "1 hour", "10 minutes", "1 minute"),
)
_SHARE = 0.27  # of the data's length: a quarter, and enough more to reach a round length
_USUAL_STEPS = 24  # the default horizon, if the length of a step in time is not known


@dataclass(frozen=True, eq=False)
class Horizon:
    """The input along which a forecast runs, and the rules for lengths along it."""

    input: int  # counted from 0
    column: Column
    timeline: Timeline | None
    times: Array  # the fitted rows' distinct x, sorted

    @staticmethod
    @lru_cache(maxsize=2)
    def of(measurements: Measurements) -> "Horizon":
        timeline, data = measurements.timeline, measurements.data()
        one_each = data.is_series or data.group_input is not None
        if timeline is None and not one_each:
            raise InputError("A forecast, or filling gaps, needs one input of numbers or dates.")
        j = timeline.input if timeline else input_across(measurements)
        times = data.sites.x[:, 0] if data.dimensions == 1 else np.unique(data.x[:, j])
        column = measurements.inputs[j]
        if len(times) < 2:
            raise InputError(
                f"A forecast, or filling gaps, needs two different values of {column.name}."
            )
        return Horizon(j, column, timeline, times)

    @property
    def dated(self) -> bool:
        return self.column.kind == "date"

    @property
    def has_drivers(self) -> bool:
        return bool(self.timeline and self.timeline.has_drivers)

    @property
    def counts_years(self) -> bool:
        """Whether x holds years of the calendar as plain numbers, such as 1960.25."""
        return not self.dated and self.days == _YEAR and 1000 < self.times[-1] < 3000

    @property
    def days(self) -> float | None:
        """The days in one unit of x, going by its unit, its name, or a step of a month."""
        if self.dated:
            return 1.0
        word = (self.column.unit or self.column.name).lower()
        if word.removesuffix("s") in TIME_UNITS or self.column.unit in _SHORT_UNITS:
            return wording.read_length(f"1 {word}", _DATES)
        line = self.timeline
        return _YEAR if line and line.counts and line.step < 0.5 and not self.column.unit else None

    @lru_cache(maxsize=4)  # noqa: B019 (the few that are kept are also those that `of` keeps)
    def steps(self, text: str = "") -> Steps:
        """The spacing that was typed, or else the data's own."""
        step = self.length(text) if text.strip() else None
        if step is None and self.timeline and self.timeline.counts:
            step = 1 / round(1 / self.timeline.step)  # Decimal years are often rounded.
        return Steps.of(self.times, step, dates=self.dated)

    @property
    def default(self) -> str:
        """A round length that suits the step. Empty means a tenth of the data's range."""
        line = self.timeline
        if line is None or not (line.dated or line.counts):
            return ""
        most = _SHARE * (line.span + line.step)
        if days := self.days:
            longest = next(text for step, text in _LONGEST.items() if line.step * days >= step)
            for text in _ROUND_LENGTHS[_ROUND_LENGTHS.index(longest) :]:
                if 1.9 * line.step <= self.length(text) <= most:
                    return text
        return wording.count(int(np.clip(most / line.step, 1, _USUAL_STEPS)), "step")

    def length(self, text: str) -> float:
        """A number, which may be followed by x's unit, by a unit of time, or by "steps"."""
        bare = text.strip().removesuffix(self.column.unit)
        if counted := re.fullmatch(r"(?i)(.*\d)\s*steps?", text.strip()):
            own = self.steps()
            length = wording.read_number(counted[1]) * own.step * own.unit
        elif self.dated or not (self.days and bare[-1:].isalpha()):
            length = wording.read_length(bare, self.column)
        else:
            length = self._time(text)
        if length <= 0:
            raise InputError(f"“{text.strip()}” must be above 0.")
        return length

    def _time(self, text: str) -> float:
        return wording.read_length(text, _DATES) / (self.days or 1)

    def end(self, text: str) -> float | None:
        """The x that the text names, if it is no length. A year, month or day is meant whole."""
        named = re.sub(r"(?i)^(up to|to|until)\s+", "", text := text.strip())
        calendar, last = self.dated or self.counts_years, float(self.times[-1])
        year = 1970 + last / _YEAR if self.dated else last
        # A bare number is a length, unless it is a year that the forecast might well reach.
        soon = re.fullmatch(r"\d{4}", named) and -1 < int(named) - year < 200
        if named == text and not (calendar and (soon or re.match(r"\d{4}[-/]\d", named))):
            return None
        if calendar and re.fullmatch(r"\d{4}([-/]\d\d?){0,2}", named):
            wording.read_date(named)  # This refuses a date that does not exist.
            iso = "-".join(part.zfill(2) for part in re.split("[-/]", named))
            after = np.datetime64(iso) + np.ones((), f"m8[{'YMD'[iso.count('-')]}]")
            if self.dated:
                end = wording.read_position(str(after), self.column) - 1e-6
            else:
                end = 1970 + (after.astype("M8[M]").astype(float) - 0.25) / 12
        else:
            end = wording.read_position(named, self.column)
        if end <= last:
            raise InputError(f"“{named}” is not after the last {self.column.name} in the data.")
        return float(end)

    def count(self, reach: str, step: str = "") -> int:
        """How many steps the forecast takes, which is at least one."""
        steps, reach = self.steps(step), reach.strip() or self.default
        if (end := self.end(reach)) is not None:
            return steps.count_to(end)
        if steps.week is not None and reach and "step" not in reach.lower():
            return steps.count_to(self.times[-1] + self.length(reach))
        return steps.count_in(self.length(reach) if reach else np.ptp(self.times) / 10)

    def text_for(self, x: float) -> str:
        """What to type for a forecast that ends at the step nearest to x."""
        steps = self.steps()
        size = steps.step * steps.unit
        count = max(1, round((x - self.times[-1]) / size))
        # Working days are unevenly spaced, so only whole weeks of them have a length in time.
        for unit in TIME_UNITS * bool(self.days) if steps.week is None else ("week",):
            whole = count * size / self._time(f"1 {unit}")
            if whole > 0.5 and abs(whole - round(whole)) < 1e-6:
                return wording.count(round(whole), unit).replace(",", "")
        return wording.count(count, "step").replace(",", "")

    def hint(self, *, ends: bool) -> str:
        """What may be typed as a length and, with `ends`, as an end."""
        length = f"A length, such as {'18 months, 6 hours or ' * bool(self.days)}12 steps."
        end = "a date with the year first" if self.dated else "“to” and a number"
        return length + f" Or where to end: {end}." * ends

    def unit_of(self, text: str) -> str:
        """The unit to show beside typed text. It is empty if the text needs none."""
        with suppress(InputError):
            if self.dated and not text.strip():  # The data's own step may be a month, or an hour.
                return ""
            if not (text.strip()[-1:].isalpha() or self.end(text)):
                return wording.length_unit(text, self.column)
        return ""
