"""Tables as CSV, TSV or xlsx files that a spreadsheet opens without running anything in them."""

import codecs
import io
import math
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import BinaryIO

from gpdesk.cancel import Progress, checkpoint, unwatched
from gpdesk.errors import InputError
from gpdesk.files.atomic import replacing
from gpdesk.files.exports.table_text import csv_pieces, date_formatter, date_unit
from gpdesk.table import wording
from gpdesk.table.cells import is_failed
from gpdesk.table.table import DAY, Column, Table
from gpdesk.table.zones import Zone

_SHEET_ROWS = 1_048_575  # Excel's limit on rows, minus one for the header
_CHUNK_ROWS = 2000
_EPOCH_SERIAL = 25_569  # Excel's number for 1970-01-01
_FIRST_SERIAL = 61  # 1900-03-01; Excel's dates before this day are wrong or do not exist
_PATTERNS = {
    "D": "yyyy-mm-dd",
    "s": "yyyy-mm-dd hh:mm:ss",
    **dict.fromkeys(("ms", "us"), "yyyy-mm-dd hh:mm:ss.000"),  # Excel shows nothing finer
}


def save_table(path: Path, table: Table, progress: Progress = unwatched) -> None:
    with replacing(path) as stream:
        if path.suffix.lower() == ".xlsx":
            _write_workbook(table, stream, progress)
        else:
            separator = "\t" if path.suffix.lower() == ".tsv" else ","
            # Excel reads UTF-8 only after a byte order mark. Some programs take the mark for part
            # of the first column's name, so a plain ASCII file is written without it.
            if not all(text.isascii() for c in table.columns for text in (c.label, *c.levels)):
                stream.write(codecs.BOM_UTF8)
            stream.writelines(map(str.encode, csv_pieces(table, separator, progress)))


def _write_workbook(table: Table, stream: BinaryIO, progress: Progress) -> None:
    from xlsxwriter import Workbook

    if len(table) > _SHEET_ROWS:
        raise InputError(f"A sheet holds {_SHEET_ROWS:,} rows, not {len(table):,}. Save as CSV.")
    packed = io.BytesIO()
    with Workbook(packed, {"constant_memory": True}) as book:
        sheet = book.add_worksheet("gpdesk")
        sheet.freeze_panes(1, 0)
        bold, styles = book.add_format({"bold": True}), []
        for j, column in enumerate(table.columns):
            pattern = _PATTERNS[date_unit(column.values)] if column.kind == "date" else "General"
            styles.append(book.add_format({"num_format": pattern}))
            sheet.set_column(j, j, max(26 if column.zone else 20, len(pattern)))
            sheet.write_string(0, j, column.label, bold)
        sources = [_sheet_cells(column) for column in table.columns]
        for start in range(0, len(table), _CHUNK_ROWS):
            checkpoint()
            progress(start / len(table))
            chunks = (cells(slice(start, start + _CHUNK_ROWS)) for cells in sources)
            for i, row in enumerate(zip(*chunks, strict=True), start + 1):
                for j, cell in enumerate(row):
                    if isinstance(cell, str):
                        sheet.write_string(i, j, cell)
                    elif math.isfinite(cell):
                        sheet.write_number(i, j, cell, styles[j])
    stream.write(packed.getbuffer())


def _sheet_cells(column: Column) -> Callable[[slice], Sequence[float | str]]:
    """Excel's dates have no zone, so times with an offset from UTC are written as text."""
    values, levels = column.values, column.levels
    if column.kind == "category":
        return lambda rows: [c if math.isnan(c) else levels[int(c)] for c in values[rows].tolist()]
    if column.limit_count or is_failed(values).any():
        return lambda rows: [
            (wording.cell(c, column) or c.real) if c.imag or math.isnan(c.real) else c.real
            for c in column.entries[rows].tolist()
        ]
    if column.kind == "number":
        return lambda rows: values[rows].tolist()
    serials, texts = values / DAY + _EPOCH_SERIAL, date_formatter(column)
    limit = _FIRST_SERIAL if Zone.parse(column.zone).is_utc else math.inf

    def cells(rows: slice) -> Sequence[float | str]:
        if not (serials[rows] < limit).any():
            return list(serials[rows].tolist())
        pairs = zip(serials[rows].tolist(), texts(rows), strict=True)
        return [text.replace("T", " ") if serial < limit else serial for serial, text in pairs]

    return cells
