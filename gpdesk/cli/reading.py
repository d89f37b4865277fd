"""Reads the command's files. Where the window would ask a question, the command stops."""

from argparse import Namespace
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

from gpdesk.cli.columns import column_named, columns_with_roles, listing
from gpdesk.cli.output import note
from gpdesk.errors import InputError
from gpdesk.files.applying import read_alike
from gpdesk.files.importing import Opening, missing_code_warning, opening, reading_notes
from gpdesk.files.projects import project
from gpdesk.files.projects.project import Project
from gpdesk.files.reading import read
from gpdesk.files.reading.formats.decoding import FALLBACK, EncodingError
from gpdesk.files.reading.records import Reading, table_of
from gpdesk.table.layouts import likely_columns, stacking_of
from gpdesk.table.source import ReadOptions
from gpdesk.table.stacking import picked_columns
from gpdesk.table.table import Table

_LISTED = 20  # the most sheets that a message names


def read_table(path: Path, options: Namespace, usual: ReadOptions | None = None) -> Table:
    if project.is_project(path):
        return load_project(path, options).scene.table
    reading, _ = read_file(path, options, usual)
    # Damaged columns may stay text, provided that two other columns can serve as x and y.
    usable = sum(column.kind != "category" for column in reading.table.columns) > 1
    usable &= not reading.roles  # Stacked, their cells would be lost.
    spare = {i for a in reading.ambiguities if a.damage and usable for i in a.columns}
    report_reading(reading, set(range(len(reading.table.columns))) - spare)
    return table_of(reading)


def side_table(path: Path, options: Namespace, data: Table | None = None) -> Table:
    """A further file, which has the conventions of the data file but not its sheet or layout."""
    plain = {"sheet": None, "stack": "none", "stack_column": None, "stack_name": None}
    usual = ReadOptions(usual_dates=None if data is None else data.date_order)
    return read_table(path, Namespace(**vars(options) | plain), usual)


def load_project(path: Path, options: Namespace) -> Project:
    if options.stack not in (None, "none") or options.stack_column or options.stack_name:
        raise InputError("Only the columns of a data file can be stacked, and not a project's.")
    return project.load(path)


def read_file(
    path: Path, options: Namespace, saved: ReadOptions | None = None
) -> tuple[Reading, ReadOptions]:
    """The command's own options take the place of those that are `saved` in a project."""
    used = _read_options(options, saved or ReadOptions())
    if restack := not saved or _asks_for_stacking(options):
        used = replace(used, stacking=None)
    try:
        reading, used = (read(path, used), used) if options.sheet else read_alike(path, used)
    except EncodingError as error:
        hint = "Name its encoding with --encoding, such as cp1251, gbk or shift-jis."
        raise InputError(f"{error} {hint}") from None
    if reading.encoding == FALLBACK and not used.encoding:
        note(f"Read {path.name} as Windows-1252. If letters look wrong, add --encoding NAME.")
    return _stacked(reading, used, options) if restack else (reading, used)


def _read_options(options: Namespace, saved: ReadOptions) -> ReadOptions:
    return ReadOptions(
        options.sheet or saved.sheet,
        options.dates or saved.dates,
        options.decimal or saved.decimal,
        tuple(dict.fromkeys([*saved.missing, *options.missing])),
        bool(options.damaged) or saved.damaged_as_missing,
        options.encoding or saved.encoding,
        saved.stacking,
        saved.usual_dates,
    )


def _asks_for_stacking(options: Namespace) -> bool:
    return bool(options.stack or options.stack_column or options.stack_name)


def _stacked(
    reading: Reading, used: ReadOptions, options: Namespace
) -> tuple[Reading, ReadOptions]:
    """Stacks as the options say or, for `gpdesk fit`, as the window's preview would."""
    if options.stack == "none" or (options.command == "plan" and not options.stack):
        return reading, used
    offer = opening(reading, used, suggest=True)
    if _asks_for_stacking(options):
        offer = _stacked_as_asked(reading, offer, options)
    elif likely := offer.options.stacking:
        picked = picked_columns(offer.wide, likely)
        if _needs_wide_table(reading.table, picked, options):
            return reading, used
        first, last = (reading.table.columns[picked[i]].name for i in (0, -1))
        which = f"{len(picked)} columns, from “{first}” to “{last}”"
        option = f"--stack {likely.way.replace('_', '-')}"
        if options.command == "table":  # It shows the file as it is, unless asked.
            note(f"{option} would put {which}, one below the other.")
            return reading, used
        note(f"Stacked {which}, as {option} does. --stack none leaves them side by side.")
    return offer.reading, offer.options


def _stacked_as_asked(reading: Reading, offer: Opening, options: Namespace) -> Opening:
    """What the options leave out is taken from the suggestion in the `offer`."""
    likely, table = offer.options.stacking, reading.table
    way = options.stack.replace("-", "_") if options.stack else likely and likely.way
    if not way:
        raise InputError("The headers suggest no layout. Choose one with --stack.")
    if options.stack_column:
        picked = [column_named(table, text) for text in options.stack_column]
    elif likely and likely.way == way:
        picked = picked_columns(offer.wide, likely)
    else:
        picked = likely_columns(offer.wide, way)
    stacking = stacking_of(offer.wide, way, picked, options.stack_name or "")
    result = opening(reading, replace(offer.options, stacking=stacking), suggest=False)
    if result.refusal:
        report_reading(reading, picked)
        raise InputError(f"{result.refusal} --stack-column chooses them. {listing(table)}")
    return result


def _needs_wide_table(table: Table, picked: Collection[int], options: Namespace) -> bool:
    """Whether a role goes to a column that stacking would remove or renumber, or y is chosen."""
    return any(
        text.isdecimal() or any(i in picked or text in options.y for i in table.named(text.strip()))
        for text in columns_with_roles(options)
    )


def report_reading(reading: Reading, used: Collection[int]) -> None:
    """Stops if a used column is ambiguous, and otherwise prints the reader's notes."""
    if unsettled := [a for a in reading.ambiguities if set(a.columns) & set(used)]:
        raise InputError(" ".join(f"{a.message} Settle it with {a.flag}." for a in unsettled))
    for damaged in (a for a in reading.ambiguities if a.damage):
        note(f"{damaged.message} Such a column stays text, unless you add {damaged.flag}.")
    for sentence in reading_notes(reading):
        note(sentence)
    if others := [sheet for sheet in reading.sheets if sheet != reading.sheet]:
        note(f"Read “{reading.sheet}”. --sheet can choose: {', '.join(others[:_LISTED])}.")
    for code in dict.fromkeys(s.code for s in reading.suspects if s.column in used):
        note(f"{missing_code_warning(reading, code)} If it is, add --missing={code}")
