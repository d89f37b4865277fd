"""A table as plain CSV that any program reads back to the same values."""

from collections.abc import Callable, Iterator
from typing import TextIO

import numpy as np

from gpdesk.arrays import Array
from gpdesk.cancel import Progress, checkpoint, unwatched
from gpdesk.table import wording
from gpdesk.table.cells import is_failed
from gpdesk.table.encoding import to_dates
from gpdesk.table.table import Column, Table
from gpdesk.table.zones import Zone

# This many cells are formatted at a time, so that other threads and Cancel can run in between.
_CHUNK_CELLS = 30_000
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")

_Formatter = Callable[[slice], list[str]]  # It gives the texts of some rows of one column.


def write_csv(table: Table, stream: TextIO, *, for_spreadsheet: bool = False) -> None:
    stream.writelines(csv_pieces(table, ",", for_spreadsheet=for_spreadsheet))


def csv_pieces(
    table: Table, separator: str, progress: Progress = unwatched, *, for_spreadsheet: bool = True
) -> Iterator[str]:
    """With `for_spreadsheet`, an apostrophe goes before any text that would run as a formula."""

    def field(text: str) -> str:
        if for_spreadsheet and text.lstrip(" ").startswith(_FORMULA_STARTS):
            text = f"'{text}"
        if any(mark in text for mark in (separator, '"', "\n", "\r")):
            text = '"' + text.replace('"', '""') + '"'
        return text

    yield separator.join(field(column.label) for column in table.columns) + "\n"
    formatters = [_formatter(column, field) for column in table.columns]
    step = max(1, _CHUNK_CELLS // len(formatters))
    for start in range(0, len(table), step):
        checkpoint()
        progress(start / len(table))
        cells = [formatter(slice(start, start + step)) for formatter in formatters]
        # A lone missing cell is quoted, or its row would be taken for a blank line.
        rows = [separator.join(row) or '""' for row in zip(*cells, strict=True)]
        yield "\n".join(rows) + "\n"


def iso_dates(column: Column) -> list[str]:
    """All dates get one format, so midnight is written with its time if any row has a time."""
    return date_formatter(column)(slice(None))


def date_unit(seconds: Array) -> str:
    """NumPy's name for the coarsest unit that loses nothing anywhere in the column."""
    known = to_dates(seconds[np.isfinite(seconds)])
    return next(u for u in ("D", "s", "ms", "us") if (known.astype(f"M8[{u}]") == known).all())


def _formatter(column: Column, field: Callable[[str], str]) -> _Formatter:
    values = column.values
    if column.kind == "date":
        return date_formatter(column)
    if column.kind == "category":
        levels = np.array([*map(field, column.levels), ""], object)
        return lambda rows: levels[np.nan_to_num(values[rows], nan=-1).astype(int)].tolist()
    if column.limit_count or is_failed(values).any():
        return lambda rows: [wording.cell(each, column) for each in column.entries[rows].tolist()]
    return lambda rows: _numbers(values[rows])


def _numbers(values: Array) -> list[str]:
    return ["" if text == "nan" else text.removesuffix(".0") for text in map(repr, values.tolist())]


def date_formatter(column: Column) -> _Formatter:
    """Dates with a zone get their offsets, so that they are read back as the same instants."""
    seconds, zone = column.values, Zone.parse(column.zone)
    unit = date_unit(seconds)
    unit = "s" if column.zone and unit == "D" else unit
    offsets, which = np.unique(zone.offsets_of(seconds), return_inverse=True)
    marks = np.array(["Z" * bool(column.zone) if zone.is_utc else _offset(o) for o in offsets], str)

    def write(rows: slice) -> list[str]:
        present = np.isfinite(seconds[rows])
        moments = to_dates(np.where(present, seconds[rows], 0)).astype(f"M8[{unit}]")
        stamps = np.strings.add(np.datetime_as_string(moments), marks[which[rows]])
        texts: list[str] = np.where(present, stamps, "").tolist()
        return texts

    return write


def _offset(seconds: float) -> str:
    hours, minutes = divmod(round(abs(seconds) / 60), 60)
    return f"{'-' if seconds < 0 else '+'}{hours:02}:{minutes:02}"
