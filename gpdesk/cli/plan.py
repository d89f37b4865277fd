"""`gpdesk plan`: the next runs, by `gpdesk.plan` for a data file, or as a project asks for them."""

import re
import sys
from argparse import Namespace
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from gpdesk.analysis.planning.reasons import shortfall
from gpdesk.analysis.planning.tradeoffs import measured_front
from gpdesk.api.campaign import plan
from gpdesk.cli.fit import fitted
from gpdesk.cli.output import as_records, note, protect, write_json
from gpdesk.cli.reading import read_table, side_table
from gpdesk.errors import InputError
from gpdesk.files.exports.suffixes import TABLE_FORMATS
from gpdesk.files.exports.table_text import write_csv
from gpdesk.files.exports.tables_out import save_table
from gpdesk.files.projects import project
from gpdesk.files.reading.records import NoTableError
from gpdesk.files.reading.values.names import named
from gpdesk.scene.answers.next_runs import Campaign
from gpdesk.table import wording
from gpdesk.table.cells import FAILED_WORDS, Cells, is_failed
from gpdesk.table.encoding import to_dates, to_seconds
from gpdesk.table.table import Column, Table

_LISTS = "candidates", "pending", "failed"
_ENDINGS = "", " low", " high"  # of the names of a median and its interval
_GOAL = re.compile(r"((?:\[[^\]]*\]|[^<>=≤≥])+)=?(.*)", re.DOTALL)


@dataclass(frozen=True)
class _Answer:
    runs: Table
    front: Table
    note: str


def plan_command(options: Namespace) -> None:
    out, suffix = options.out, options.out and options.out.suffix.lower()
    if out and suffix not in (*TABLE_FORMATS, ".json"):
        raise InputError(f"--out needs a name that ends in {', '.join(TABLE_FORMATS)} or .json.")
    protect("--out", out, [getattr(options, name) for name in ("file", *_LISTS)])
    of_project = options.file and project.is_project(options.file)
    found = _of_project(options) if of_project else _of_files(options)
    if found.note and not options.json:
        note(found.note)
    tables = {"runs": found.runs, "front": found.front}
    records = {key: as_records(own, [c.name for c in own.columns]) for key, own in tables.items()}
    table = found.front if options.front else found.runs
    if suffix in TABLE_FORMATS:
        save_table(out, table)
    write_json({**records, "note": found.note}, options)
    if not (options.json or out):
        write_csv(table, sys.stdout, for_spreadsheet=True)


def _of_project(options: Namespace) -> _Answer:
    if odd := next((n for n in ("goal", "factor", "rule", *_LISTS) if getattr(options, n)), None):
        raise InputError(f"A project plans with its own goals, rules and runs. Leave out --{odd}.")
    saved = project.load(options.file)
    scene = saved.scene if options.count is None else replace(saved.scene, run_count=options.count)
    protect("--out", options.out, [scene.source])
    fits = (fitted(*pair)[1] for pair in zip(scene.each, saved.results, strict=True))
    campaign = Campaign(scene, tuple(fits))
    if len((found := campaign.suggestions).x) < scene.run_count:
        listed = campaign.region.candidates is not None
        raise InputError(shortfall(len(found.x), scene.run_count, listed=listed))
    columns = scene.measurements.inputs_at(found.x)
    for y, band in campaign.predictions(found.x):
        pairs = zip(_ENDINGS, band, strict=True)
        columns += [Column(y.name + ending, Cells.of(own), y.unit) for ending, own in pairs]
    rows, values = campaign.results
    front = scene.table.only(rows[measured_front(campaign.objectives, values.T)])
    reasons = _column(pd.Series(found.reasons, name="reason"))
    return _Answer(Table.of(*columns, reasons), front, found.note)


def _of_files(options: Namespace) -> _Answer:
    if not options.goal:
        raise InputError('Say what you want, as in --goal "yield=max" or --goal "viscosity<=800".')
    if not (options.factor or options.file or options.candidates):
        raise InputError('Give a file of runs, or the factors, as in --factor "heat=20:90".')
    paths = {role: getattr(options, role) for role in _LISTS} | {"runs": options.file}
    tables = {role: _read(path, options) for role, path in paths.items() if path}
    known = {column.name: column for table in tables.values() for column in table.columns}

    def by_name(entries: list[tuple[str, Any]], flag: str) -> dict[str, Any]:
        found: dict[str, Any] = {}
        for text, entry in entries:
            meant = (t.columns[i].name for t in reversed(tables.values()) for i in t.named(text))
            if (name := next(meant, text)) in found:
                raise InputError(f"{flag} names “{name}” twice. Say it once.")
            found[name] = entry
        return found

    goals = by_name(list(map(_goal, options.goal)), "--goal")
    factors = by_name([_factor(text) for text in options.factor], "--factor")
    factors = {name: _values(name, text, known.get(name)) for name, text in factors.items()}
    frames = {role: _frame(table) for role, table in tables.items()}
    runs, count = frames.pop("runs", None), 1 if options.count is None else options.count
    found = plan(runs, goals, factors or None, options.rule, count=count, **frames)
    units = {name + end: c.unit for name, c in known.items() for end in _ENDINGS}
    both = (
        Table.of(*(_column(cells, units.get(str(name), "")) for name, cells in frame.items()))
        for frame in (found.runs, found.front if options.file else found.runs[:0])
    )
    return _Answer(next(both), next(both), found.note)


def _read(path: Path, options: Namespace) -> Table:
    """A file may have headers and no rows."""
    try:
        return (read_table if path == options.file else side_table)(path, options)
    except NoTableError as error:
        if not error.headings:
            raise InputError(f"{path.name}: {error}") from None
        return Table.of(*named([Column(heading, Cells.of([])) for heading in error.headings]))


def _unbracketed(name: str) -> str:
    return found[1] if (found := re.fullmatch(r"\s*\[([^\]]*)\]\s*", name)) else name.strip()


def _goal(text: str) -> tuple[str, str]:
    if not ((found := _GOAL.fullmatch(text)) and found[2]):
        raise InputError(f'--goal “{text}” should look like "yield=max", "pH=7" or "cost<=800".')
    return _unbracketed(found[1]), found[2]


def _factor(text: str) -> tuple[str, str]:
    name, *values = re.split(r"=(?![^\[]*\])", text, maxsplit=1)
    return _unbracketed(name), "".join(values).strip()


def _values(name: str, text: str, column: Column | None) -> Any:
    """A factor as `gpdesk.plan` takes it: None, a tuple for a range, or a list."""
    of_text = bool(column and column.levels)
    if ":" in text and not (of_text and "," in text):
        ends = text.removesuffix(":log").split(":")
        if len(ends) not in (2, 3):
            raise InputError(f"The factor “{name}” needs LOW:HIGH or LOW:HIGH:STEP, not “{text}”.")
        try:
            return *map(wording.read_number, ends), *["log"] * text.endswith(":log")
        except InputError as error:
            raise InputError(f"The range of “{name}” cannot be read. {error}") from None
    words = [word.strip() for word in text.split(",") if word.strip()]
    try:
        return (words if of_text else list(map(wording.read_number, words))) or None
    except InputError as error:
        if column and column.kind == "number" and np.isfinite(column.values).any():
            raise InputError(f"“{name}” holds numbers. {error}") from None
        return words


def _frame(table: Table) -> pd.DataFrame:
    def cells(column: Column) -> pd.Series:
        known = np.isfinite(column.values)
        if column.kind == "date":
            return pd.Series(to_dates(np.nan_to_num(column.values))).where(known)
        if column.levels or column.limit_count:
            texts = [wording.cell(entry, column) for entry in column.entries.tolist()]
            return pd.Series([text or None for text in texts], dtype=object)
        return pd.Series(column.values).mask(is_failed(column.values), FAILED_WORDS[0])

    return pd.concat([cells(column).rename(column.name) for column in table.columns], axis=1)


def _column(cells: pd.Series, unit: str = "") -> Column:
    if cells.dtype.kind == "M":
        return Column(str(cells.name), Cells.of(to_seconds(cells.to_numpy())), kind="date")
    if cells.dtype.kind in "fiu":
        return Column(str(cells.name), Cells.of(cells.to_numpy(float)), unit)
    codes, labels = pd.factorize(cells)
    values = Cells.of(np.where(codes < 0, np.nan, codes))
    return Column(str(cells.name), values, unit, "category", tuple(map(str, labels)))
