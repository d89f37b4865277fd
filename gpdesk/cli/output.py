"""What the commands write: notes on standard error, and results as a table or as JSON."""

import json
import math
import sys
from argparse import Namespace
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

from gpdesk.errors import InputError
from gpdesk.files import atomic
from gpdesk.files.exports.table_text import iso_dates
from gpdesk.table.source import Source
from gpdesk.table.table import Column, Table


def note(sentence: str) -> None:
    with suppress(OSError):  # the work goes on even if nobody reads the notes any more
        print(f"gpdesk: {sentence}", file=sys.stderr)


def protect(flag: str, target: Path | None, inputs: Iterable[Path | Source | None]) -> None:
    """Refuses an output that would overwrite one of the inputs, or a project's data file."""
    for given in inputs:
        path = given.path if isinstance(given, Source) else given
        if target and path and atomic.same_file(target, Path(path)):
            raise InputError(f"{flag} would overwrite {Path(path).name}, which holds the data.")


def write_json(document: object, options: Namespace) -> None:
    """Writes it to an --out that ends in .json, and prints it under --json."""
    text = json.dumps(document) + "\n"
    if options.out and options.out.suffix.lower() == ".json":
        atomic.write(options.out, text.encode())
    if options.json:
        sys.stdout.write(text)


def as_records(table: Table, keys: Sequence[str]) -> list[dict[str, object]]:
    rows = zip(*map(json_cells, table.columns), strict=True)
    return [dict(zip(keys, row, strict=True)) for row in rows]


def json_cells(column: Column) -> list[float | str | None]:
    if column.kind == "date":
        return [text or None for text in iso_dates(column)]
    values, levels = column.values.tolist(), column.levels
    return [None if math.isnan(v) else levels[int(v)] if levels else v for v in values]
