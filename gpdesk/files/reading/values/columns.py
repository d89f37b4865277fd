"""Turns columns of text into columns of values, using the whole table as evidence."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from gpdesk.arrays import Array, Mask
from gpdesk.cancel import checkpoint
from gpdesk.files.reading.layout.rows import STORED
from gpdesk.files.reading.records import Reading
from gpdesk.files.reading.values.ambiguities import (
    Cause,
    Unresolved,
    ambiguities_from,
    undetected_warning,
)
from gpdesk.files.reading.values.codes import find_suspects, without_codes
from gpdesk.files.reading.values.date_parts import with_joined_date
from gpdesk.files.reading.values.dates import DateColumn, MonthDays, clock_seconds, compact_dates
from gpdesk.files.reading.values.kinds import DATE, EMPTY, NUMBER, TIME
from gpdesk.files.reading.values.names import named
from gpdesk.files.reading.values.numbers import NumberColumn
from gpdesk.files.reading.values.profile import RawColumn, profile_of
from gpdesk.files.reading.values.shapes import NO_VALUE
from gpdesk.table.cells import FAILED, Cells, sided
from gpdesk.table.source import ReadOptions
from gpdesk.table.table import Column, Kind, Table
from gpdesk.table.zones import Zone

_SPARSE = 0.1  # A nameless column with less than this share of its cells filled may not be data.
_DATE_NAME = re.compile(r"date|time|datum|fecha|\bday\b|yyyy", re.IGNORECASE)
_CLOCK_FORMAT = re.compile(
    r"\s*[(\[]?\b(?:h+:)?(?:m+|min):(?:s+|sec)\b[)\]]?|\s*[(\[]h+:m+[)\]]", re.IGNORECASE
)
_MINUTES_FIRST = re.compile(r"(?<![:\w])(?:m+|min):s", re.IGNORECASE)


@dataclass(frozen=True)
class _Parsed:
    """A column parsed without regard to the others. `content` is None if it holds labels."""

    raw: RawColumn
    filled: Mask
    content: NumberColumn | DateColumn | MonthDays | Array | None
    unstated: tuple[int, ...] = ()  # see `ColumnProfile`
    doubtful: int | None = None
    failed: tuple[int, ...] = ()


@dataclass(frozen=True)
class _Context:
    """The user's options, and the conventions on which the file's unambiguous columns agree."""

    options: ReadOptions
    separator: str | None
    decimal: str | None
    order: str | None
    lost_points: bool


def read_columns(
    given: Sequence[RawColumn | Column], options: ReadOptions, separator: str | None = None
) -> Reading:
    """The last step for every format: parses the raw columns, and names and checks them all."""
    raws = {i: raw for i, raw in enumerate(given) if isinstance(raw, RawColumn)}
    parsed = {i: _parsed(raw, options, separator) for i, raw in raws.items()}
    numbers = [each.content for each in parsed.values() if isinstance(each.content, NumberColumn)]
    dates = [each.content for each in parsed.values() if isinstance(each.content, DateColumn)]
    context = _Context(
        options,
        separator,
        decimal=_agreed(column.decimal for column in numbers),
        order=_agreed(column.order for column in dates),
        lost_points=any(column.lost_their_point() for column in numbers),
    )
    outcomes = [_settle(parsed[i], context) if i in raws else each for i, each in enumerate(given)]
    columns = named(
        [c if isinstance(c, Column) else _labels(raws[i], options) for i, c in enumerate(outcomes)]
    )
    unresolved = {i: each for i, each in enumerate(outcomes) if isinstance(each, Unresolved)}
    ambiguities = tuple(ambiguities_from(unresolved, raws, columns, options))
    columns = with_joined_date([without_codes(column, options.missing) for column in columns])
    reading = Reading(Table.of(*columns), suspects=find_suspects(columns), ambiguities=ambiguities)
    doubts = {i: row for i, each in parsed.items() if (row := each.doubtful) is not None}
    if at := [i for i in doubts if columns[i].kind == "number"]:
        warning = undetected_warning(raws[at[0]], doubts[at[0]], [columns[i].label for i in at])
        return replace(reading, warnings=(warning,))
    return reading


def _labels(raw: RawColumn, options: ReadOptions) -> Column:
    """The column as categories, with the levels in the order of their first appearance."""
    levels: dict[str, int] = {}

    def code(text: str) -> float:
        if NO_VALUE.fullmatch(text):
            return np.nan
        return levels.setdefault(unicodedata.normalize("NFC", text), len(levels))

    codes = []
    for chunk in raw.chunks:
        checkpoint()
        local, distinct = pd.factorize(raw.texts(chunk, options.missing))
        codes.append(np.array([code(text) for text in distinct], float)[local])
    return Column(raw.name, Cells.of(np.concatenate(codes)), raw.unit, "category", tuple(levels))


def _parsed(raw: RawColumn, options: ReadOptions, separator: str | None) -> _Parsed:
    found = profile_of(raw, options.missing)
    if found.kind == DATE:
        return _Parsed(raw, found.filled, MonthDays.of(found) or DateColumn.of(found))
    if found.kind == TIME:
        minutes_first = bool(_MINUTES_FIRST.search(f"{raw.name} {raw.unit}"))
        raw = replace(raw, name=_CLOCK_FORMAT.sub("", raw.name) or raw.name, unit="s")
        return _Parsed(raw, found.filled, clock_seconds(found, minutes_first=minutes_first))
    if found.kind != NUMBER:
        return _Parsed(
            raw, found.filled, found.parsed if found.kind == EMPTY else None, failed=found.failed
        )

    marks = {chunk.decimal for chunk in raw.chunks if raw.index in chunk.numbers}
    mark = _agreed(marks) or "."
    customary = mark == ("," if separator == ";" else ".") and options.decimal in (None, mark)
    if len(marks) > 1 or (marks - {STORED} and not customary):
        # pandas guessed the decimal mark. Parse again, unless the other cells confirm the guess.
        around = NumberColumn.of(replace(found, parsed=np.full_like(found.parsed, np.nan)), mark)
        whole = not around.lone.any() and not np.any(found.parsed > np.floor(found.parsed))
        if not whole and (len(marks) > 1 or around.decimal != mark):
            return _parsed(raw.unparsed(), options, separator)
    numbers = NumberColumn.of(found, mark)
    if not found.unstated and numbers.names_classes(found.filled):
        return _Parsed(raw, found.filled, None)
    return _Parsed(raw, found.filled, numbers, found.unstated, found.doubtful, found.failed)


def _agreed(claims: Iterable[str | None]) -> str | None:
    distinct = set(claims) - {None}
    return distinct.pop() if len(distinct) == 1 else None


def _settle(parsed: _Parsed, context: _Context) -> Column | Unresolved | None:
    """The finished column, or what prevents it, or None if the column holds labels."""
    checkpoint()
    content, raw = parsed.content, parsed.raw
    kind: Kind = "number"
    cause, unit = Cause.NOT_A_DATE, raw.unit
    values: Array | Unresolved
    if content is None:
        return None
    if isinstance(content, NumberColumn):
        lost = context.lost_points and content.dotted
        values = content.without_dots() if lost else _numbers(content, context)
        cause = Cause.LOST_POINT if lost else Cause.NOT_A_NUMBER
        unit = unit or ("" if content.unit in raw.name.split() else content.unit)
    elif isinstance(content, DateColumn):
        values, kind = _dates(content, context), "date"
    elif isinstance(content, MonthDays):
        order = content.order or context.options.dates
        if order is None:
            return Unresolved(Cause.DAY_OR_YEAR, ~np.isnan(content.numbers))
        if order == "mdy":
            values, unit = content.days, "day of year"
        else:
            values, kind = content.months, "date"
    else:
        values = content
    if isinstance(values, Unresolved):
        return values

    damaged = parsed.filled & np.isnan(values)
    count = np.count_nonzero(damaged)
    mostly = 2 * (count - len(parsed.unstated)) > np.count_nonzero(parsed.filled)
    if mostly and cause is not Cause.LOST_POINT:
        return None  # these are labels that look like values, such as doses in several units
    if count and not raw.name and np.mean(parsed.filled) < _SPARSE:
        return None  # these are settings written beside the table
    if count and not context.options.damaged_as_missing:
        if parsed.unstated:
            return Unresolved(Cause.NO_LIMIT, np.isin(np.arange(len(values)), parsed.unstated))
        return Unresolved(cause, damaged)
    chosen = values
    if parsed.failed:
        values = values.copy()
        values[list(parsed.failed)] = FAILED
    if isinstance(content, NumberColumn) and content.sides.any():
        return Column(raw.name, Cells.of(sided(values, content.sides * ~damaged)), unit)
    numbers_for_dates = isinstance(content, NumberColumn) and _DATE_NAME.search(raw.name)
    if numbers_for_dates and (seconds := compact_dates(values)) is not None:
        values, kind = seconds, "date"
    column = Column(raw.name, Cells.of(values), unit, kind)
    return (
        _with_zone_and_order(column, content, chosen) if isinstance(content, DateColumn) else column
    )


def _with_zone_and_order(column: Column, dates: DateColumn, chosen: Array) -> Column:
    if dates.dmy is not dates.mdy and chosen is not dates.ymd:
        column = replace(column, date_order="dmy" if chosen is dates.dmy else "mdy")
    if not np.isfinite(dates.offsets).any():
        return column
    zone = Zone.of(column.values, np.nan_to_num(dates.offsets))
    return replace(column, cells=Cells.of(zone.clock(column.values)), zone=zone.text)


def _numbers(numbers: NumberColumn, context: _Context) -> Array | Unresolved:
    asked = context.options.decimal
    own = (asked if numbers.mixed else None) or numbers.decimal or asked
    decimal = own or context.decimal or numbers.customary_decimal(context.separator)
    return numbers.read(decimal) if decimal else Unresolved(Cause.DECIMAL, numbers.lone)


def _dates(dates: DateColumn, context: _Context) -> Array | Unresolved:
    if dates.ymd is not None and not context.options.dates and dates.year_comes_first():
        return dates.ymd
    asked = context.options.dates
    own = (asked if dates.mixed else None) or dates.order or asked
    order = own or (None if dates.dotted else context.order) or dates.customary_order()
    if not (order := order or context.options.usual_dates):
        return Unresolved(Cause.ORDER, dates.differing)
    return dates.dmy if order == "dmy" else dates.mdy
