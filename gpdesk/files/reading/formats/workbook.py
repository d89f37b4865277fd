"""Spreadsheets: xlsx, xlsb, xls and ods."""

import datetime as dt
import io
import re
import zipfile
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from typing import Any
from xml.etree import ElementTree as ET

import numpy as np
import pandas as pd
import python_calamine as calamine
from python_calamine import CalamineSheet, CalamineWorkbook

from gpdesk.arrays import Array
from gpdesk.cancel import Progress, checkpoint
from gpdesk.files.reading.formats.text import all_are_rows, seconds_of
from gpdesk.files.reading.formats.unpacking import refusing_damage
from gpdesk.files.reading.layout.rows import STORED, Chunk, Pattern, Row
from gpdesk.files.reading.layout.tables import FoundTables, is_table
from gpdesk.files.reading.limits import check_shape
from gpdesk.files.reading.records import NoTableError, Reading
from gpdesk.files.reading.values.ambiguities import chosen
from gpdesk.files.reading.values.kinds import VALUES
from gpdesk.files.reading.values.shapes import Stored, Texts, kinds_of
from gpdesk.table.source import ReadOptions

_PART = re.compile(r"(.+): (table \d+)")  # no sheet's name may hold a colon

_STRETCH = 5000  # cells that are taken at a time
_FOOTER = 100  # the last rows are never taken in bulk, because totals may be among them
_ROWS_EXAMINED = 300  # a column of times is recognised only within this many first rows
# calamine gives a time of 24:00 or more as a date just after day 0, which is one of these two.
_DAYS_ZERO = dt.datetime(1899, 12, 31), dt.datetime(1904, 1, 1)
_LONGEST_RUN = dt.timedelta(days=59)  # later dates are shifted by Excel's false 29 February 1900

# A merged range in calamine's form: its first and last cell, each as (row, column) from 0.
Merge = tuple[tuple[int, int], tuple[int, int]]

_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"


def read_workbook(data: bytes, options: ReadOptions, progress: Progress) -> Reading:
    with refusing_damage("workbook"):
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
    sheets = [
        sheet for sheet in book.sheets_metadata if sheet.typ == calamine.SheetTypeEnum.WorkSheet
    ]
    sheets.sort(key=lambda sheet: sheet.visible != calamine.SheetVisibleEnum.Visible)
    names = [sheet.name for sheet in sheets]
    wanted, part = options.sheet, None
    if wanted and (match := _PART.fullmatch(wanted)):
        wanted, part = match.groups()

    candidates: dict[str, FoundTables] = {}
    headings: tuple[str, ...] = ()
    for name in [chosen(wanted, names)] if wanted and names else list(names):
        with refusing_damage("workbook"):
            try:
                sheet = book.get_sheet_by_name(name, load_merged_cells=True)
                merges = sheet.merged_cell_ranges
            except calamine.MergedCellsNotSupported:
                sheet = book.get_sheet_by_name(name, load_merged_cells=False)
                merges = ods_merges(data, name)
        found = FoundTables(Worksheet(sheet, merges, progress))
        if found.best is None:
            names.remove(name)
            headings = headings or found.headings
            continue
        candidates[name] = found
        # A sheet with only a few stray values, such as a cover sheet, does not end the search.
        if is_table(found.best):
            candidates = {name: found}
            break
    if not candidates:
        place = f'sheet "{wanted}"' if wanted else "workbook"
        raise NoTableError(place, headings)

    name = max(
        candidates, key=lambda name: best.value_count if (best := candidates[name].best) else 0
    )
    found = candidates[name]
    block = found.tables[chosen(part, list(found.tables))] if part else found.best
    assert block
    titles = {name if b is found.best else f"{name}: {t}": b for t, b in found.tables.items()}
    at = names.index(name)
    choices = [*names[:at], *titles, *names[at + 1 :]]
    return found.read(block, options).among(choices, next(t for t in titles if titles[t] is block))


class Worksheet:
    """A worksheet as a source of rows. Regular stretches are converted in bulk, by column."""

    separator = None
    unfinished = False

    def __init__(self, sheet: CalamineSheet, merges: list[Merge], progress: Progress) -> None:
        check_shape(max(sheet.height, 1), max(sheet.width, 1))
        self.line_count = sheet.end[0] + 1 if sheet.end else 0
        self._sheet = sheet
        self._merges = [merge for merge in merges if merge[0][0] < merge[1][0]]
        self._clocks = _clock_columns(sheet) if self.line_count else []
        self._progress = progress
        self._again: Iterator[Sequence[object]] = iter(())
        self._passed = self.line_count  # the number of lines that `_again` has yielded

    def scan(self, pattern: Callable[[], Pattern | None]) -> Iterator[Row | Chunk]:
        remaining = self._rows() if self.line_count else iter(())
        first = 1
        while rows := list(islice(remaining, 1 + _STRETCH // max(self._sheet.width, 1))):
            checkpoint()
            self._progress((first - 1) / self.line_count)
            usual = pattern() if first + len(rows) + _FOOTER <= self.line_count else None
            if usual and (chunk := _chunk(first, rows, usual)):
                yield chunk
            else:
                yield from (_row(line, cells) for line, cells in enumerate(rows, first))
            first += len(rows)

    def row(self, line: int) -> Row:
        """Reads a line again. This is quick only if lines are asked for in rising order."""
        if line <= self._passed:
            self._again, self._passed = self._rows(), 0
        while self._passed < line:
            checkpoint()
            cells = next(self._again)
            self._passed += 1
        return _row(line, cells)

    def _rows(self) -> Iterator[list[Any]]:
        rows: Iterator[list[Any]] = self._sheet.iter_rows()
        if self._merges and self._sheet.start:
            rows = filled_down(rows, self._merges, self._sheet.start[1])
        return map(self._with_times_run_on, rows) if self._clocks else rows

    def _with_times_run_on(self, row: list[Any]) -> list[Any]:
        for i in self._clocks:
            row[i] = _time_past_midnight(row[i]) or row[i]
        return row


def _clock_columns(sheet: CalamineSheet) -> list[int]:
    """The columns that hold a time of day. In other columns, a date early in 1900 is a date."""
    head = zip(*islice(sheet.iter_rows(), _ROWS_EXAMINED), strict=False)
    return [
        i
        for i, cells in enumerate(head)
        if any(isinstance(cell, dt.time) or _time_past_midnight(cell) for cell in cells)
        and any(isinstance(row[i], dt.time) for row in sheet.iter_rows())
    ]


def _time_past_midnight(cell: object) -> dt.timedelta | None:
    if not isinstance(cell, dt.date):
        return None
    moment = cell if isinstance(cell, dt.datetime) else dt.datetime.combine(cell, dt.time())
    return next((moment - zero for zero in _DAYS_ZERO if zero < moment < zero + _LONGEST_RUN), None)


def _chunk(first_line: int, rows: Sequence[Sequence[object]], pattern: Pattern) -> Chunk | None:
    """Converts the rows column by column. None unless every row matches the pattern."""
    cells = np.array(rows, object)
    filled = cells != ""
    width = int(np.flatnonzero(filled.any(axis=0)).max(initial=-1)) + 1

    def texts(column: int) -> Texts:
        if column >= width:
            return np.full(len(cells), "", object)
        return np.array([_text(cell) for cell in cells[:, column]], object)

    numbers: dict[int, Array] = {}
    dates: dict[int, Array] = {}
    words: dict[int, Texts] = {}
    for i in range(width):
        types = set(map(type, cells[filled[:, i], i]))
        if types <= {int, float}:
            numbers[i] = np.where(filled[:, i], cells[:, i], np.nan).astype(float)
        elif types <= {dt.date, dt.datetime}:
            dates[i] = seconds_of(pd.to_datetime(pd.Series(cells[:, i], dtype=object)))
        else:
            words[i] = texts(i)
    if not all_are_rows(len(cells), [*numbers.values(), *dates.values()], words, pattern):
        return None
    lines = np.arange(first_line, first_line + len(cells))
    return Chunk(lines, texts, numbers, dates, STORED, width)


def _row(line: int, cells: Sequence[object]) -> Row:
    texts = [_text(cell) for cell in cells]
    return Row.of(line, texts, "\t".join(texts).strip())


def _text(cell: object) -> str:
    """The cell as text. calamine gives an error such as #DIV/0! as an empty string."""
    match cell:
        case str():
            return cell.replace("\0", "").strip()
        case bool():
            return str(cell).upper()
        case float() | int():
            return Stored(repr(cell).removesuffix(".0"))
        case dt.timedelta():
            minutes, seconds = divmod(cell.total_seconds(), 60)
            return f"{minutes // 60:.0f}:{minutes % 60:02.0f}:{seconds:06.3f}"
    return str(cell)


def filled_down(rows: Iterable[list[Any]], merges: list[Merge], left: int) -> Iterator[list[Any]]:
    """The rows, which begin at column `left`, with each merged value repeated down its column.

    Only rows with a value of their own are filled, so a tall heading or note stays one cell.
    """
    starting = defaultdict(list)
    for (top, column), (bottom, _) in merges:
        starting[top].append((column - left, bottom))
    running: list[tuple[int, int, Any]] = []
    for i, row in enumerate(rows):
        running = [merge for merge in running if i <= merge[1]]
        if running and any(kind in VALUES for kind in kinds_of([str(c).strip() for c in row])):
            for column, _, value in running:
                row[column] = value
        running += [(j, bottom, row[j]) for j, bottom in starting.get(i, ()) if 0 <= j < len(row)]
        yield row


def ods_merges(data: bytes, sheet: str) -> list[Merge]:
    """Finds the merged cells of an ods sheet, because calamine cannot do so for this format."""
    content = zipfile.ZipFile(io.BytesIO(data)).read("content.xml")
    if b'number-rows-spanned="' not in content:
        return []

    def count(element: ET.Element, what: str) -> int:
        return int(element.get(f"{_TABLE}number-{what}", 1))

    merges: list[Merge] = []
    row = 0
    for _, element in ET.iterparse(io.BytesIO(content)):
        if element.tag == f"{_TABLE}table-row":
            checkpoint()
            column = 0
            for cell in element:
                if (span := count(cell, "rows-spanned")) > 1:
                    merges.append(((row, column), (row + span - 1, column)))
                column += count(cell, "columns-repeated")
            row += count(element, "rows-repeated")
            element.clear()
        elif element.tag == f"{_TABLE}table":
            if element.get(f"{_TABLE}name") == sheet:
                break
            merges, row = [], 0
    return merges
