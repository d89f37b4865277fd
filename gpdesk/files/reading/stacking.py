"""Stacks the columns of a reading, and keeps its questions with the columns that they concern."""

import re
from contextlib import suppress
from dataclasses import replace

from gpdesk.errors import InputError
from gpdesk.files.reading.formats.dispatch import read_paste
from gpdesk.files.reading.limits import check_shape
from gpdesk.files.reading.records import Reading, table_of
from gpdesk.table import headers, wording
from gpdesk.table.source import ReadOptions
from gpdesk.table.stacking import stacked
from gpdesk.table.table import Table

_DATE = re.compile(r"\d+[-/.]\d+[-/.]\d+.*|\d\d?/\d{4}|\d{4}[ -]?[MQ]\d\d?|Q\d[ -]\d{4}")


def stackable(reading: Reading, options: ReadOptions) -> Table:
    """The table with its ambiguous columns marked, and any dates among its headers in ISO form."""
    columns = list(table_of(reading).columns)
    dated = [i for i, column in enumerate(columns) if _is_date(column.name)]
    with suppress(InputError):
        # The second cell keeps the spaces within a date from being taken for separators.
        text = "".join(f"{columns[i].name}\t0\n" for i in dated)
        dates = read_paste(text, replace(options, sheet=None)).table.columns[0]
        if dates.kind == "date" and len(dates.cells) == len(dated):
            for i, seconds in zip(dated, dates.values.tolist(), strict=True):
                columns[i] = replace(columns[i], name=wording.cell(seconds, dates))
    return Table.of(*columns)


def stacked_reading(reading: Reading, options: ReadOptions) -> Reading:
    if not options.stacking:
        return reading
    table, count = stackable(reading, options), len(options.stacking.columns)
    check_shape(len(table) * count, max(1, len(table.columns) - count))
    new = stacked(table, options.stacking)
    suspects = tuple(replace(each, column=new.moved[each.column]) for each in reading.suspects)
    questions = tuple(
        replace(each, columns=tuple({new.moved[i] for i in each.columns}))
        for each in reading.ambiguities
    )
    return replace(
        reading, table=new.table, roles=new.roles, suspects=suspects, ambiguities=questions
    )


def _is_date(header: str) -> bool:
    month = re.fullmatch(r"(?:\d\d?[ -])?([^\W\d]+)[ .-]+\d{2,4}", header)
    return bool(_DATE.fullmatch(header) or (month and headers.month_of(month[1])))
