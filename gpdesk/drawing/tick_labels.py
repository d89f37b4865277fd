"""Where the ticks of numbers and dates go, and how they are written."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime, timedelta
from decimal import Decimal

import numpy as np

from gpdesk.arrays import Array
from gpdesk.scene.frames.ticks import round_magnitudes, round_numbers, round_step
from gpdesk.scene.view import View
from gpdesk.table.table import DAY

_GROUPED = 10_000  # Thousands are grouped from here on, so a year never is.
_PLAIN = 1e-6, 1e12  # Numbers of these sizes are written without an exponent.
_EPOCH = datetime(1970, 1, 1)
_CALENDAR = -718_000, 2_932_000  # the years 5 to 9997, in days since 1970
_YEAR = 365.2425  # days
_MONTHS = "Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"
_CLOCK_STEPS = [  # in seconds
    *(unit * n for unit in (1, 60) for n in (1, 2, 5, 10, 15, 30)),
    *(3600 * n for n in (1, 2, 3, 6, 12)),
]
# For a step of about so many days, the days of the month that get a tick.
_DAYS = {1: range(1, 32), 2: range(1, 30, 2), 7: (1, 8, 15, 22), 15: (1, 15)}


@dataclass(frozen=True)
class Ticks:
    places: list[float]  # in the units of the view: logarithms on a log axis, and days for dates
    labels: list[str]
    context: str = ""  # the part of a date that the labels leave out

    def outermost(self) -> "Ticks":
        ends = slice(None, None, max(len(self.places) - 1, 1))
        return Ticks(self.places[ends], self.labels[ends], self.context)

    def renumbered(self, numbers_at: Callable[[Array], Array]) -> "Ticks":
        places = np.array(self.places)
        numbers = numbers_at(places).round(10)
        kept = np.isfinite(numbers)
        return Ticks(places[kept].tolist(), number_labels(numbers[kept].tolist()))


def number_labels(values: list[float]) -> list[str]:
    """Each value in as few digits as it needs, and all in one notation."""
    sizes = [abs(value) for value in values if value] or [1.0]
    if min(sizes) < _PLAIN[0] or max(sizes) >= _PLAIN[1]:
        return [_with_exponent(value) if value else "0" for value in values]
    comma = "," * (max(sizes) >= _GROUPED)
    return [format(Decimal(f"{value + 0.0:.14g}"), f"{comma}f") for value in values]


def _with_exponent(value: float) -> str:
    digits, power = f"{value:.13e}".split("e")
    return digits.rstrip("0").removesuffix(".") + (f"e{int(power)}" if int(power) else "")


def linear_ticks(low: float, high: float, most: float, *, whole: bool = False) -> Ticks:
    """All labels have the same number of decimals, and with `whole` that is none."""
    most = min(most, high - low) if whole else most
    places, step = round_numbers(low, high, most), round_step(low, high, most)
    size = max(map(abs, places), default=0.0)
    if size >= _PLAIN[1] or (step < _PLAIN[0] and size < 1000 * _PLAIN[0]):
        return Ticks(places, [_with_exponent(place) if place else "0" for place in places])
    form = f"{',' * (size >= _GROUPED)}.{max(0, -math.floor(math.log10(1.01 * step)))}f"
    return Ticks(places, [format(place, form) for place in places])


def log_ticks(low: float, high: float, most: float, floor: float = 0.0) -> Ticks:
    """Below a floor the axis is a line that reaches 0: see `View.floor`."""
    view = View(low, high, log_x=True, floor=floor)
    step = (high - low) / most
    bend = min(max(low, math.log10(floor)), high) if floor else low
    values = round_magnitudes(bend, high, (high - bend) / step) if bend < high else []
    first, last = max(view.ends[0], 0), min(view.ends[1], floor)
    if first < last:
        below = round_numbers(first, last, (bend - low) / step)
        clear = view.placed(np.array(below[-1:])).max(initial=-np.inf) + step / 2
        values = [*below, *(value for value in values if math.log10(value) > clear)]
    return Ticks(view.placed(np.array(values)).tolist(), number_labels(values))


def date_ticks(low: float, high: float, most: float) -> Ticks:
    """Ticks on round years, months, days or times. The ends are in days since 1970."""
    least = (high - low) / most
    if not (_CALENDAR[0] < low and high < _CALENDAR[1]):
        ticks = linear_ticks(1970 + low / _YEAR, 1970 + high / _YEAR, most)
        return Ticks([(year - 1970) * _YEAR for year in ticks.places], ticks.labels, "year")
    first, last = _EPOCH + timedelta(low), _EPOCH + timedelta(high)
    if least * DAY <= _CLOCK_STEPS[-1]:
        dates = _span(first.year, last.year) if first.date() < last.date() else str(first.date())
        return _clock_ticks(low * DAY, high * DAY, most, dates)
    days = next((days for step, days in _DAYS.items() if step >= least), None)
    months = next((n for n in (1, 2, 3, 6) if n * _YEAR / 12 >= least), 12)
    years_apart = max(1, round(round_step(low / _YEAR, high / _YEAR, most)))
    places, labels, years = [], [], []
    for year in range(first.year + -first.year % years_apart, last.year + 1, years_apart):
        for month in range(0, 12, months):
            start = datetime(year, month + 1, 1)
            for moment in (start + timedelta(day - 1) for day in days or (1,)):
                if moment.month == start.month and first <= moment <= last:
                    years.append(year)
                    places.append(float((moment - _EPOCH).days))
                    labels.append(_day(moment) if days else _MONTHS[month] if month else str(year))
    dated = not years or any(map(str.isdigit, labels))
    return Ticks(places, labels, "" if dated else _span(years[0], years[-1]))


def _clock_ticks(low: float, high: float, most: float, context: str) -> Ticks:
    """The ends are in seconds. A tick at midnight shows its day."""
    least = (high - low) / most
    step = next((s for s in _CLOCK_STEPS if s >= least), DAY)
    step = max(round_step(low, high, most), 1e-6) if least < 0.5 else step
    seconds = [i * step for i in range(math.ceil(low / step), math.floor(high / step) + 1)]
    length = 5 if step >= 60 else 8 if step >= 1 else 9 - math.floor(math.log10(1.01 * step))
    labels = []
    for second in seconds:
        moment = _EPOCH + timedelta(seconds=second)
        labels.append(f"{moment:%H:%M:%S.%f}"[:length] if second % DAY else _day(moment))
    return Ticks([second / DAY for second in seconds], labels, context)


def _day(moment: datetime) -> str:
    return f"{moment.day} {_MONTHS[moment.month - 1]}"


def _span(first: object, last: object) -> str:
    return str(first) if first == last else f"{first} to {last}"
