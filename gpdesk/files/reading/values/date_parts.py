"""Joins columns such as year, month and day into a further column of dates."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from gpdesk.arrays import Array
from gpdesk.cancel import checkpoint
from gpdesk.files.reading.values.dates import midnights
from gpdesk.table.cells import Cells
from gpdesk.table.headers import month_number
from gpdesk.table.table import Column

_YEAR = "year|yr|yy|yyyy|jahr|année|año|anno|ano|jaar"
_MONTH = "month|mon|mo|mnth|mm|monat|mois|mes|mês|mese|maand"
_DAY = "day|dy|dd|tag|jour|día|dia|giorno|dag"
_HOUR = "hour|hr|hh|stunde|heure|hora|ora|uur"
_FINER = ("minute|minuto|min|mn|mm", "second|sec|ss|sekunde|seconde|segundo")
_YEARS = (1000, 3000)  # so that years 1, 2, 3 of a trial are not taken for calendar years
_CLOCK = ((3600, 24), (60, 59), (1, 60))  # (length in seconds, maximum) of hour, minute, second


def with_joined_date(columns: Sequence[Column]) -> list[Column]:
    """Appends the joined date, if there is one, so that the other columns keep their positions."""
    places = _places(columns)
    parts = [_numbers(columns[at], months=part == 1) for part, at in enumerate(places)]
    dated = any(column.kind == "date" for column in columns)
    if dated or not 2 <= len(parts) < len(columns) or (seconds := _seconds(parts)) is None:
        return list(columns)
    taken = any(column.name.casefold() == "date" for column in columns)
    date = Column("joined date" if taken else "date", Cells.of(seconds), kind="date")
    return [*(replace(c, date_part=i in places) for i, c in enumerate(columns)), date]


def _places(columns: Sequence[Column]) -> list[int]:
    """The positions of the columns for year, month, day and so on, up to the first absent one."""

    def is_called(names: str, at: int) -> bool:
        return at < len(columns) and bool(re.fullmatch(names, columns[at].name, re.IGNORECASE))

    places: list[int] = []
    for names in (_YEAR, _MONTH, _DAY, _HOUR):
        if (at := next((i for i in range(len(columns)) if is_called(names, i)), None)) is None:
            break
        places.append(at)
    else:
        # These must follow the hour, since elsewhere "min" may be a minimum and "mm" rainfall.
        for names in _FINER:
            if not is_called(names, places[-1] + 1):
                break
            places.append(places[-1] + 1)
    rain = len(places) == 2 and is_called("mm", places[1]) and not is_called("y+", places[0])
    return [] if rain else places


def _numbers(column: Column, *, months: bool) -> Array:
    """The column as numbers. A word that names no month gives -1, which no date accepts."""
    if column.kind != "category":
        return column.values
    numbers = [(months and month_number(level.rstrip("."))) or -1 for level in column.levels]
    return column.by_level(numbers)


def _seconds(parts: Sequence[Array]) -> Array | None:
    """Seconds since 1970, or None if any complete row is not a valid date."""
    checkpoint()
    known = ~np.isnan(parts).any(axis=0)
    given = np.array(parts)[:, known]
    calendar, clock = given[:3], given[3:]
    if not known.any() or given.min() < 0 or given.max() >= _YEARS[1] or (calendar % 1).any():
        return None
    year, month, *day = calendar.astype(np.int64)
    moments = midnights(year, month, day[0] if day else np.ones_like(year))
    for values, (size, most) in zip(clock, _CLOCK, strict=False):
        moments += np.where(values < most + 1, size * values, np.nan)
    if year.min() < _YEARS[0] or np.isnan(moments).any():
        return None
    seconds = np.full(len(parts[0]), np.nan)
    seconds[known] = moments
    return seconds
