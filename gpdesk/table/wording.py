"""Numbers, dates and durations as the user reads and types them."""

import math
import re
from datetime import UTC, datetime, timedelta

import numpy as np

from gpdesk.errors import InputError
from gpdesk.gp.kernels.families import Parameter
from gpdesk.gp.prediction import Prediction
from gpdesk.table.cells import FAILED_WORDS, is_failed
from gpdesk.table.encoding import EPOCH
from gpdesk.table.table import DAY, Column
from gpdesk.table.zones import Zone
from gpdesk.text import figure

LIMIT_SIGN = "[<>]=?|[≤≥＜＞]"
UNSTATED_LIMIT = re.compile(
    rf"(?i)(?:{LIMIT_SIGN}|b|below |above )? ?(?:[lu]?lo[dq]|[mp]?[dqr]l)|bld|b\.d\.(?:l\.)?|"
    r"no[nt][ -]?detect(?:ed|able)?|undetect(?:ed|able)|below (?:detection|limit).*|tntc"
)
MONTH = 365.25 / 12  # days
_DAYS_IN = {
    "years": 365.25,
    "weeks": 7.0,
    "days": 1.0,
    "hours": 1 / 24,
    "minutes": 1 / 1440,
    "seconds": 1 / DAY,
    "months": MONTH,  # last, so that "m" is for minutes
}


def number(value: float, digits: int = 4) -> str:
    """Format a number without thousands commas, which could be read back as decimal marks."""
    return figure(value, digits, commas=False)


def to_match(value: float, resolution: float) -> str:
    """The value, rounded to the decimal place of the resolution's second significant digit."""
    if not (value and 0 < resolution < math.inf and math.isfinite(value)):
        return number(value)
    places = 1 - math.floor(math.log10(resolution))
    if abs(places) < 7 and abs(value) < 1e12:
        return f"{round(value, places) + 0.0:.{max(places, 0)}f}"
    return number(value, min(12, max(1, places + 1 + math.floor(math.log10(abs(value))))))


def digits_between(low: float, high: float) -> int:
    """The significant digits that tell positions in this range apart, however far it is from 0."""
    offset = max(abs(low), abs(high)) / (high - low) if high > low else 1.0
    return min(15, 5 + max(0, math.floor(math.log10(offset))))


def count(n: int, noun: str) -> str:
    return f"{n:,} {noun}{'' if n == 1 else 's'}"


def shortened(text: str, characters: int) -> str:
    return text if len(text) <= characters else f"{text[: characters - 1].rstrip()}…"


def elided(name: str, characters: int) -> str:
    """Cuts out the middle, since long names often differ only at the end, where the unit is too."""
    if len(name) <= characters:
        return name
    return f"{name[: (characters - 1) // 2].rstrip()}…{name[-(characters // 2) :].lstrip()}"


def percent(share: float) -> str:
    return f"{100 * share:.4g}%"


def date(seconds: float, resolution: float = 0.0) -> str:
    """An ISO date. The time is left out at midnight, and cut to the resolution in seconds."""
    try:
        moment: datetime = EPOCH.item() + timedelta(
            seconds=round(seconds, 0 if resolution >= 1 else 6)
        )
    except OverflowError:
        return "beyond the calendar"
    if resolution >= DAY / 4 or seconds % DAY == 0:
        return moment.date().isoformat()
    return moment.isoformat(" ", "minutes" if resolution >= 30 else "auto")


def duration(days: float) -> str:
    least = {"years": 0.95, "days": 2.0, "hours": 1.0, "minutes": 1.0, "seconds": 0.0}
    unit = next(unit for unit, size in least.items() if days >= size * _DAYS_IN[unit])
    size = number(days / _DAYS_IN[unit], 3)
    return f"{size} {unit.removesuffix('s') if size == '1' else unit}"


def length(distance: float, x: Column) -> str:
    return duration(distance) if x.kind == "date" else f"{number(distance, 3)} {x.unit}".strip()


def length_unit(text: str, x: Column) -> str:
    """The unit to show beside a typed length. It is empty if the text names a unit itself."""
    if x.kind == "date":
        return "" if text.strip()[-1:].isalpha() else "days"
    return x.unit


def position(x: float, column: Column, resolution: float) -> str:
    """A coordinate as a date or a number. The resolution is in the coordinate's units."""
    if column.kind == "date":
        return date(x * DAY, resolution * DAY)
    return to_match(x, 10 * resolution)


def predicted(prediction: Prediction, i: int, level: float) -> str:
    low, high = (float(edge[i]) for edge in prediction.interval(level))
    size = max(high - low, 1e-9 * abs(high)) / 4
    return "{} ({} to {})".format(*(to_match(v, size) for v in (prediction.estimate[i], low, high)))


def value_text(value: float, parameter: Parameter, x: Column, *, log: bool = False) -> str:
    """A hyperparameter as text. With `log`, a position is shown as x and not as its logarithm."""
    if x.kind == "date" and parameter.role in ("length", "period"):
        return duration(value)
    if parameter.role != "position":
        return number(value)
    if log:
        return number(10.0 ** min(value, 300), 7)
    digits = min(15, max(7, len(f"{abs(value):.0f}") + 3))  # A Julian day keeps three decimals.
    return date(value * DAY, 60) if x.kind == "date" else number(value, digits)


def read_value(text: str, parameter: Parameter, x: Column, *, log: bool = False) -> float:
    """The inverse of `value_text`."""
    if parameter.role in ("length", "period"):
        return read_length(text, x)
    if parameter.role != "position":
        return read_number(text)
    if (place := read_position(text, x)) <= 0 and log:
        raise InputError(f"“{x.name}” is on a log scale, so it must be above 0.")
    return math.log10(place) if log else place


def read_length(text: str, x: Column) -> float:
    """If x is a date, the text may name a unit of time, and the result is in days."""
    if x.kind != "date":
        return read_number(text)
    digits, word = re.split(r"\s*([a-z]*)$", text.strip().lower(), maxsplit=1)[:2]
    if word == "ms":  # not the plural of "m"
        return read_number(digits) / 1000 / DAY
    word = {"": "d", "hr": "h", "yr": "y"}.get(word.removesuffix("s") or word, word)
    units = [unit for unit in _DAYS_IN if unit.startswith(word.removesuffix("s") or word)]
    if not units:
        raise InputError(f"Give “{text}” in one of: {', '.join(_DAYS_IN)}.")
    return read_number(digits) * _DAYS_IN[units[0]]


def read_position(text: str, column: Column) -> float:
    if column.kind == "category":
        if (label := read_label(text, column)) not in column.levels:
            raise InputError(f"“{column.name}” has no category “{label}”.")
        return float(column.levels.index(label))
    return read_date(text, column.zone) / DAY if column.kind == "date" else read_number(text)


def read_label(text: str, column: Column) -> str:
    """Drops the apostrophe that our exports put before a formula-like label, such as +ve."""
    text = text.strip()
    ours = text.startswith("'") and text not in column.levels and text[1:] in column.levels
    return text[1:] if ours else text


def read_number(text: str) -> float:
    """A comma is read as a decimal mark, but refused where it could also mark thousands."""
    text = " ".join(text.split()).replace("−", "-")
    if re.fullmatch(r"[-+]?[1-9]\d{0,2},\d{3}", text):
        either = f"{text.replace(',', '')} or {text.replace(',', '.')}"
        raise InputError(f"“{text}” can be read in two ways. Write {either}.")
    try:
        value = float(text.replace(",", "."))
    except ValueError:
        value = math.nan
    if not math.isfinite(value):
        raise InputError(f"“{shortened(text, 80)}” is not a number.")
    return value


def read_entry(text: str) -> complex:
    """A number, or a limit such as "<0.5" as `Cells` holds it."""
    if UNSTATED_LIMIT.fullmatch(text):
        raise InputError(f"“{text}” does not say what the limit is. Write it as in <0.5.")
    if limit := re.fullmatch(f"({LIMIT_SIGN})(.+)", text):
        return complex(read_number(limit[2]), side_of(limit[1]))
    return read_number(text)


def side_of(sign: str) -> int:
    return -1 if set(sign) & set("<≤＜") else int(bool(sign))


def read_date(text: str, zone: str = "") -> float:
    """Seconds since 1970, from a date with the year first. "1959" means 1959-01-01.

    A time with an offset is moved to the clock of a column's `zone`.
    """
    iso = text.strip()
    if parts := re.fullmatch(r"(\d{4})(?:[-/](\d\d?)(?:[-/](\d\d?)([ T].*)?)?)?", iso):
        iso = f"{parts[1]}-{parts[2] or 1:0>2}-{parts[3] or 1:0>2}{parts[4] or ''}"
    try:
        moment = datetime.fromisoformat(iso)
    except ValueError:
        raise InputError(f"“{text}” is not a date. Write it as 2024-03-31 14:30.") from None
    if moment.tzinfo is None:
        return moment.replace(tzinfo=UTC).timestamp()
    return float(Zone.parse(zone).clock(np.array([moment.timestamp()]))[0])


def cell(entry: complex, column: Column, digits: int | None = None) -> str:
    if math.isnan(value := entry.real):
        return FAILED_WORDS[0] if column.kind == "number" and is_failed(value) else ""
    if entry.imag:
        return ("<" if entry.imag < 0 else ">") + cell(value, column, digits)
    if column.kind == "category":
        return column.levels[int(value)]
    if column.kind == "date":
        text = date(value)
        return f"{text} 00:00:00" if " " not in text and column.has_times else text
    return f"{value:.{digits}g}" if digits and value % 1 else str(value).removesuffix(".0")


def value_name(name: str) -> str:
    """A name for display: `matern322.length` becomes "matern32 (2) length"."""
    return re.sub(r"^(matern\d\d|(?!matern)[a-z]+)(\d+)\.", r"\1 (\2) ", name).replace(".", " ")
