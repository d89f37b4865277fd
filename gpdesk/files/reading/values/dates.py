"""Converts columns of dates or times to seconds, and decides the order of day and month."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from gpdesk.arrays import Array, Mask
from gpdesk.cancel import checkpoint
from gpdesk.files.reading.values.date_spelling import ZONES, DateSpelling, date_spelling
from gpdesk.files.reading.values.profile import ColumnProfile
from gpdesk.files.reading.values.shapes import ShapeGroup
from gpdesk.table.table import DAY

_Whole = NDArray[np.int64]

_HOUR = 3600.0
# Each of these names several zones, so it is ignored if it is a column's only zone.
_SHARED_ZONES = {"CST", "IST", "BST", "AST"}
PIVOT = 69  # two-digit years from here on are 19xx, as in POSIX
_EARLY_PIVOT = 40  # replaces PIVOT in a column that has no two-digit year from 30 to 39
_FEWEST_RISING = 3  # This many distinct times are needed, since any two are in order by chance.
_FEWEST_FALLING = 5  # files that run backwards are rarer, and so need more evidence
# A regular series has no step above this many median steps, which allows for weekends.
_STEADY = 3.5
_BROKEN = 8  # a step this many times the median suggests that day and month were swapped

_LEAP_YEAR = 1972
_MONTH = 32  # days; a step up to this long past New Year is always plausible
# Monthly data often fall on these days, so Jan-15, Feb-15 need not mean 2015.
_USUAL_DAYS = (1, 15)


def midnights(year: _Whole, month: _Whole, day: _Whole) -> Array:
    """Seconds since 1970 at the start of each day, or NaN if the calendar has no such day."""
    months = ((year - 1970) * 12 + month - 1).astype("M8[M]")
    bounds = months, months + np.timedelta64(1, "M")
    first, following = (m.astype("M8[D]").astype(np.int64) for m in bounds)
    valid = (year > 0) & (month >= 1) & (month <= 12) & (day >= 1) & (day <= following - first)
    return np.where(valid, (first + day - 1) * DAY, np.nan)


class DateFields:
    """Extracts the year, month, hour and other fields from dates that all have one shape."""

    def __init__(self, group: ShapeGroup, spelling: DateSpelling) -> None:
        width = len(group.shape)
        self._characters = group.texts.astype(f"U{width}").view(np.int32).reshape(-1, width)
        self._spelling = spelling

    def __getitem__(self, name: str) -> _Whole:
        """The named field of each date as a number, or zero if the dates have no such field."""
        digits = self._digits(name)
        return digits @ 10 ** np.arange(digits.shape[1], dtype=np.int64)[::-1]

    def year(self, name: str, pivot: int = PIVOT) -> _Whole:
        """Completes two-digit years. A one-digit year gives 0, which `midnights` rejects."""
        year, digits = self[name], self._digits(name).shape[1]
        return year + 1900 + 100 * (year < pivot) if digits == 2 else year * (digits > 2)

    def month(self) -> _Whole:
        if "quarter" in self._spelling.fields:
            return 3 * self["quarter"] - 2
        return self["month"] + self._spelling.month

    def fraction(self) -> Array:
        return self["fraction"] / 10.0 ** int(self._digits("fraction").shape[1])

    def clock(self) -> Array:
        hour, minute, second = self["hour"], self["minute"], self["sec"]
        valid = (minute < 60) & (second <= 60)
        if half := self._spelling.half:
            valid &= (hour <= 12) | (half == "p")
            hour = hour % 12 + 12 * (half == "p")
        return np.where(valid, 3600 * hour + 60 * minute + second + self.fraction(), np.nan)

    def offset(self) -> _Whole:
        written = 3600 * self["zone_hour"] + 60 * self["zone_minute"]
        named = 3600 * ZONES.get(self._spelling.zone, 0)
        return (-written if self._spelling.west else written) + named

    def _digits(self, name: str) -> _Whole:
        digits = self._characters[:, self._spelling.fields.get(name, slice(0))]
        return digits[:, :15].astype(np.int64) - ord("0")  # more digits would overflow


@dataclass(frozen=True)
class DateColumn:
    """A column of dates, read in each order of day, month and year. NaN marks an invalid date."""

    dmy: Array
    mdy: Array
    ymd: Array | None  # None unless every field has two digits
    dotted: bool
    offsets: Array  # NaN where a row has no zone; the dates of the other rows are in UTC

    @classmethod
    def of(cls, profile: ColumnProfile) -> "DateColumn":
        spelt = _spellings(profile)
        open_order = [spelling for _, spelling in spelt if "first" in spelling.fields]
        dmy = profile.parsed.copy()
        mdy = dmy.copy() if open_order else dmy
        short = all(s.fields["year"].stop - s.fields["first"].start == 8 for s in open_order)
        short &= all(s.fields["year"].stop - s.fields["year"].start == 2 for s in open_order)
        ymd = dmy.copy() if open_order and short else None
        zones = {spelling.zone for _, spelling in spelt}
        as_written = len(zones) == 1 and zones <= _SHARED_ZONES
        pivot, offsets = _pivot(spelt), np.full(len(dmy), np.nan)
        for rows, offset in profile.offsets:
            offsets[rows] = offset
        for group, spelling in spelt:
            checkpoint()
            fields = DateFields(group, spelling)
            clock = fields.clock()
            clock[clock > DAY] = np.nan
            if not as_written and (spelling.zone or "zone_hour" in spelling.fields):
                offsets[group.rows] = fields.offset()
                clock -= offsets[group.rows]
            year, first, second = fields.year("year", pivot), fields["first"], fields["second"]
            if "first" in spelling.fields:
                dmy[group.rows] = midnights(year, second, first) + clock
                mdy[group.rows] = midnights(year, first, second) + clock
                if ymd is not None:
                    days = midnights(fields.year("first"), second, fields["year"])
                    ymd[group.rows] = days + clock
            else:
                day = fields["day"] + ("day" not in spelling.fields)
                dmy[group.rows] = mdy[group.rows] = midnights(year, fields.month(), day) + clock
        return cls(dmy, mdy, ymd, bool(open_order) and all(s.dotted for s in open_order), offsets)

    @property
    def order(self) -> str | None:
        """The order of day and month that gives more valid dates, or None if they tie."""
        if self.dmy is self.mdy:
            return None
        lead = int(np.isnan(self.mdy).sum() - np.isnan(self.dmy).sum())
        return "dmy" if lead > 0 else "mdy" if lead < 0 else None

    @property
    def mixed(self) -> bool:
        """Whether some cells are dates only in one order, and some only in the other."""
        not_dmy, not_mdy = np.isnan(self.dmy), np.isnan(self.mdy)
        return bool((not_dmy > not_mdy).any() and (not_mdy > not_dmy).any())

    @property
    def differing(self) -> Mask:
        return ~np.isclose(self.dmy, self.mdy, rtol=0, atol=1, equal_nan=True)

    def customary_order(self) -> str | None:
        """Guesses the order of day and month when no cell proves it. None if it stays unclear."""
        if self.dotted or self.dmy is self.mdy or not self.differing.any():
            return "dmy"
        dmy, mdy = ordered_steps(self.dmy), ordered_steps(self.mdy)
        if dmy is None or mdy is None:
            return None if dmy is mdy else "dmy" if mdy is None else "mdy"
        for order, steps, other in (("dmy", dmy, mdy), ("mdy", mdy, dmy)):
            if _unevenness(steps) <= _STEADY and _unevenness(other) >= _BROKEN:
                return order
        return None

    def year_comes_first(self) -> bool:
        """Whether dates such as 21-03-04, 21-03-05 are a day apart, rather than a year."""
        if self.ymd is None:
            return False
        others = [values for values in (self.dmy, self.mdy) if not np.isnan(values).all()]
        if any(np.isnan(self.ymd).sum() > np.isnan(values).sum() for values in others):
            return False
        if not others or ordered_steps(self.ymd) is None:
            return not others
        if all(_on_month_edges(values) for values in others) and not np.nanmax(self.ymd % DAY):
            return False  # a yearly series
        return all(_span(values) > 20 * _span(self.ymd) for values in others)


def clock_seconds(profile: ColumnProfile, *, minutes_first: bool) -> Array:
    """Converts times without dates to seconds. A log that passes midnight keeps counting up."""
    seconds = profile.parsed.copy()
    turn = _HOUR  # Times without an hour, such as a spreadsheet's 59:30.0, wrap round every hour.
    for group, spelling in _spellings(profile):
        checkpoint()
        fields = DateFields(group, spelling)
        if "sec" not in spelling.fields and (minutes_first or "fraction" in spelling.fields):
            seconds[group.rows] = 60 * fields["hour"] + fields["minute"] + fields.fraction()
        else:
            seconds[group.rows] = fields.clock()
            turn = DAY
    known = ~np.isnan(seconds)
    if np.nanmax(seconds, initial=0) <= turn:
        seconds[known] += turn * _wraps(seconds[known], turn)
    return seconds


def _wraps(readings: Array, period: float, usual_step: float = np.inf) -> _Whole:
    """Counts how often a cyclic reading, such as the time of day, has wrapped round at each row.

    The rows may run backwards. A fall is a wrap if it exceeds half the period, and the step that it
    implies is at most `usual_step` or twice the longest rise. Any other fall makes all counts zero.
    """
    steps = np.diff(readings, prepend=readings[:1])
    backwards = np.count_nonzero(steps < 0) > max(1, int(np.count_nonzero(steps > 0)))
    steps = -steps if backwards else steps
    wrapped = (steps < -period / 2) & (steps + period <= max(usual_step, 2 * steps.max(initial=0)))
    counts = np.cumsum(wrapped & (wrapped == (steps < 0)).all())
    return counts[-1] - counts if backwards else counts


def compact_dates(numbers: Array) -> Array | None:
    """Reads numbers such as 20210304 or 20210304101500 as dates. None unless all are valid."""
    known = ~np.isnan(numbers)
    given = numbers[known]
    for clock_digits in (0, 2, 4, 6):
        scale = 10**clock_digits
        if len(given) and given.min() >= 1800e4 * scale and given.max() < 2200e4 * scale:
            date, clock = np.divmod(given.astype(np.int64) * (10**6 // scale), 10**6)
            hour, minute, second = clock // 10_000, clock // 100 % 100, clock % 100
            days = midnights(date // 10_000, date // 100 % 100, date % 100)
            valid = (given % 1 == 0) & (hour <= 24) & (minute < 60) & (second < 60)
            if valid.all() and not np.isnan(days).any():
                seconds = numbers.copy()
                seconds[known] = days + 3600 * hour + 60 * minute + second
                return seconds
    return None


def _spellings(profile: ColumnProfile) -> list[tuple[ShapeGroup, DateSpelling]]:
    return [(group, s) for group in profile.groups if (s := date_spelling(group.shape))]


def _pivot(spelt: list[tuple[ShapeGroup, DateSpelling]]) -> int:
    """The first two-digit year that is read as 19xx.

    Jan-49 to Dec-60 is read as 1949 to 1960, but Jan-25 to Dec-60 as 2025 to 2060.
    """
    for group, spelling in spelt:
        if len(group.shape[spelling.fields["year"]]) == 2:
            checkpoint()
            if (DateFields(group, spelling)["year"] // 10 == 3).any():
                return PIVOT
    return _EARLY_PIVOT


def ordered_steps(seconds: Array) -> Array | None:
    """The steps between distinct times, or None unless the times run in one direction."""
    steps = np.diff(seconds[~np.isnan(seconds)])
    # A step back of up to an hour is ignored, because daylight saving ends with one.
    steps = steps[(steps > 0) | (steps < -3600)] if steps.sum() > 0 else steps[steps != 0]
    rising = len(steps) + 1 >= _FEWEST_RISING and (steps > 0).all()
    falling = len(steps) + 1 >= _FEWEST_FALLING and (steps < 0).all()
    return np.abs(steps) if rising or falling else None


def _unevenness(steps: Array) -> float:
    return float(steps.max() / np.median(steps))


def _span(seconds: Array) -> float:
    return float(np.nanmax(seconds) - np.nanmin(seconds))


def _on_month_edges(seconds: Array) -> bool:
    days = (seconds[~np.isnan(seconds)] // DAY).astype(np.int64).astype("M8[D]")
    day = np.timedelta64(1, "D")
    return bool(((days - day).astype("M8[M]") != (days + day).astype("M8[M]")).all())


@dataclass(frozen=True)
class MonthDays:
    """A column such as Mar-29, Mar-30, whose numbers may be years or days. NaN marks no date."""

    months: Array  # seconds since 1970, if the number is a year
    days: Array  # day of the year (1 January is 1), if the number is a day
    numbers: Array  # the number after each month's name
    timed: bool

    @classmethod
    def of(cls, profile: ColumnProfile) -> "MonthDays | None":
        """None if any date is written in another way."""
        spelt = _spellings(profile)
        if not np.isnan(profile.parsed).all() or not all(s.year_may_be_day for _, s in spelt):
            return None
        days, numbers = profile.parsed.copy(), profile.parsed.copy()
        for group, spelling in spelt:
            checkpoint()
            fields = DateFields(group, spelling)
            numbers[group.rows] = number = fields["year"]
            seconds = midnights(np.full_like(number, _LEAP_YEAR), fields.month(), number)
            days[group.rows] = (seconds + fields.clock()) / DAY - 365 * (_LEAP_YEAR - 1970) + 1
        timed = any("hour" in spelling.fields for _, spelling in spelt)
        return cls(DateColumn.of(profile).dmy, _running_on(days), numbers, timed)

    @property
    def order(self) -> str | None:
        """Gives "mdy" if the numbers are days, "dmy" if they are years, and None if unclear."""
        lead = int(np.isnan(self.months).sum() - np.isnan(self.days).sum())
        if lead > 0 or self.timed:
            return "mdy"
        if self._monthly():
            return "dmy"
        as_days, as_months = (ordered_steps(s) is not None for s in (self.days * DAY, self.months))
        if as_days != as_months and not self._crossed():
            return "mdy" if as_days else "dmy"
        return "dmy" if lead < 0 else None

    def _crossed(self) -> bool:
        """Whether every month has the same few numbers, as years that are sorted by month do."""
        known = ~np.isnan(self.months)
        dates = np.unique(self.months[known]).astype("M8[s]").astype("M8[M]").astype(np.int64)
        months, numbers = len(np.unique(dates % 12)), len(np.unique(self.numbers[known]))
        return months > 1 and 1 < numbers < 28 and len(dates) == months * numbers

    def _monthly(self) -> bool:
        """Whether the month mostly changes while the number stays."""
        known = ~np.isnan(self.months)
        numbers = self.numbers[known]
        stays = (np.diff(numbers) == 0)[np.diff(self.months[known]) != 0]
        if not stays.size or (stays.all() and numbers[0] in _USUAL_DAYS):
            return False
        return bool(stays.mean() >= 0.5)


def _running_on(days: Array) -> Array:
    """Makes days of the year keep rising past New Year. 29 February counts only if present."""
    known = ~np.isnan(days)
    given = days[known]
    years = _wraps(given, 366, _MONTH)
    leap = np.bincount(years, np.floor(given) == 60) > 0
    starts = np.cumsum(365 + leap) - (365 + leap)
    counted = days.copy()
    counted[known] = starts[years] + given - ((given >= 61) & ~leap[years])
    return counted
