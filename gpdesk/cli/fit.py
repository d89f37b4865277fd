"""`gpdesk fit`: train if need be, then print or write the result."""

import json
import math
import sys
from argparse import Namespace
from dataclasses import replace
from itertools import combinations
from pathlib import Path

import numpy as np

from gpdesk.analysis.checks.check import Check, Finding
from gpdesk.analysis.description import describe_columns
from gpdesk.api import given_rows
from gpdesk.cli.inputs import note, read_project
from gpdesk.cli.parser import OUT_SUFFIXES
from gpdesk.cli.places import places, request, with_offsets
from gpdesk.errors import InputError
from gpdesk.files import atomic
from gpdesk.files.exports.script import save_script
from gpdesk.files.exports.suffixes import FIGURE_FORMATS, REPORT_FORMATS, TABLE_FORMATS
from gpdesk.files.exports.table_text import iso_dates, write_csv
from gpdesk.files.exports.tables_out import save_table
from gpdesk.files.projects import project
from gpdesk.files.projects.project import Project
from gpdesk.gp.data import Data
from gpdesk.gp.fit import Fit
from gpdesk.gp.options import written
from gpdesk.gp.selection import learn
from gpdesk.scene.answers.checking import checked
from gpdesk.scene.answers.cleaning import cleaned_table, event_table
from gpdesk.scene.answers.forecast import forecast
from gpdesk.scene.answers.periods import by_period
from gpdesk.scene.answers.where import horizon_to_check, shortfall
from gpdesk.scene.frames.frame import Frame, Renderer, fit_of
from gpdesk.scene.requests import Where
from gpdesk.scene.trained import Trained, recipe_of
from gpdesk.table import wording
from gpdesk.table.measurements import Measurements
from gpdesk.table.source import Source
from gpdesk.table.table import Column, Table

_JSON_COLUMNS = "mean", "sd", "sd_observed", "median"
_SERIES_TABLES = {"clean": cleaned_table, "events": event_table}
_TOTAL_KEYS = "period", "total", "low", "high", "made_of", "forecast_values", "measured_values"


def fit_command(options: Namespace) -> None:
    out, suffix = options.out, options.out and options.out.suffix.lower()
    _check_outputs(options, suffix)
    saved = read_project(options)
    _protect_inputs(options, saved.scene.source)
    if (options.clean or options.events) and not saved.scene.measurements.timeline:
        raise InputError("--clean and --events need 12 or more dates, or evenly spaced numbers.")
    where = request(saved.scene, options)
    x = places(saved, where, options)
    if where:  # The scene keeps it, so that a figure, a report or a project has it too.
        saved = replace(saved, scene=replace(saved.scene, where=where))
    saved, fit = _fitted(saved)
    scene, measurements = saved.scene, saved.scene.measurements
    if skipped := _incomplete(measurements, where):
        note(f"Left out {wording.count(skipped, 'row')} with a missing value.")
    if where and (remark := shortfall(where, measurements, x)):
        note(remark)
    description = describe_columns(fit, measurements)
    if not options.json:
        note(description)
    check = _checked(saved, fit)
    for finding in check.findings if check else ():
        if finding.alarm:
            note(f"Warning: {finding.sentence}")
        elif finding.new_input is not None:
            note(f"Note: {finding.sentence} Add it with --x.")

    if (as_json := options.json or suffix == ".json") or suffix in (None, *TABLE_FORMATS):
        table = with_offsets(forecast(measurements, x, fit, scene.display.level), where)
        result = _as_json(fit, measurements, table, description, check, skipped) if as_json else {}
        if where and options.totals:
            table = by_period(where, measurements, fit, scene.display.level).table
            rows = zip(*map(_plain, table.columns), strict=True)
            result["totals"] = [dict(zip(_TOTAL_KEYS, row, strict=True)) for row in rows]
        text = json.dumps(result) + "\n"
    if suffix in TABLE_FORMATS:
        save_table(out, table)
    elif suffix == ".json":
        atomic.write(out, text.encode())
    elif suffix == ".py":
        save_script(out, scene, fit.model)
    elif suffix == project.SUFFIX:
        project.save(out, saved)
    elif suffix:
        atomic.write(out, _drawn(saved, fit, suffix, options.size, report=suffix == ".html"))
    if options.report:
        atomic.write(options.report, _drawn(saved, fit, options.report.suffix.lower(), report=True))
    for name, tabulate in _SERIES_TABLES.items():
        if path := getattr(options, name):
            save_table(path, tabulate(scene, fit))
    if options.json:
        sys.stdout.write(text)
    elif not _targets(options):
        write_csv(table, sys.stdout, for_spreadsheet=True)


def _check_outputs(options: Namespace, suffix: str | None) -> None:
    out = options.out
    if out and suffix not in OUT_SUFFIXES:
        raise InputError(f"--out needs a name that ends in one of {', '.join(OUT_SUFFIXES)}.")
    if options.report and options.report.suffix.lower() not in REPORT_FORMATS:
        raise InputError("--report needs a name that ends in .html or .pdf.")
    for name in _SERIES_TABLES:
        if (path := getattr(options, name)) and path.suffix.lower() not in TABLE_FORMATS:
            raise InputError(f"--{name} needs a name that ends in {', '.join(TABLE_FORMATS)}.")
    if options.size and suffix not in FIGURE_FORMATS:
        raise InputError(f"--size needs an --out that ends in {', '.join(FIGURE_FORMATS)}.")


def _targets(options: Namespace) -> dict[str, Path]:
    """The files to write, by their options."""
    names = "out", "report", *_SERIES_TABLES
    return {f"--{name}": path for name in names if (path := getattr(options, name))}


def _protect_inputs(options: Namespace, source: Source | None) -> None:
    """Refuses an output that would overwrite an input, a project's data file or another output."""
    data_file, targets = Path(source.path) if source and source.path else None, _targets(options)
    for flag, target in targets.items():
        for given in filter(None, (options.file, options.at, data_file)):
            if atomic.same_file(target, given):
                raise InputError(f"{flag} would overwrite {given.name}, which holds the data.")
        if options.like and atomic.same_file(target, options.like):
            raise InputError(f"{flag} would overwrite {target.name}, which --like names.")
    for (first, one), (second, other) in combinations(targets.items(), 2):
        if second != "--report" and one.resolve() == other.resolve():
            raise InputError(f"{first} and {second} need different files.")


def _fitted(saved: Project) -> tuple[Project, Fit]:
    """A project that holds a finished fit is neither searched nor trained again."""
    scene = saved.scene
    needs_training = scene.mode == "trained" or scene.model.automatic
    if needs_training and not (saved.trained and saved.trained.finished):
        fit = learn(scene.model, scene.measurements.data())
        saved = Project(scene, saved.view, Trained(fit.model, finished=True))
        if scene.mode == "trained":
            return saved, fit
    return saved, fit_of(recipe_of(scene, saved.trained))


def _checked(saved: Project, fit: Fit) -> Check | None:
    """Returns None for a prior, and if checking fails, so that the fit is still written."""
    scene = saved.scene
    if scene.mode == "prior" or not len(fit.data):
        return None
    try:
        frame = Frame(recipe_of(scene, saved.trained), scene.display.level, (), fit)
        return checked(frame, fit, horizon_to_check(scene))
    except InputError as error:
        note(f"The fit could not be checked. {error}")
        return None


def _incomplete(measurements: Measurements, where: Where | None) -> int:
    """The rows with a missing value, apart from the later ones that wait for a forecast."""
    left_out, timeline = ~measurements.complete & ~measurements.pending, measurements.timeline
    if where and where.way == "ahead" and timeline:
        x = measurements.places(np.flatnonzero(left_out))
        left_out = ~(np.isfinite(x).all(axis=1) & (x[:, timeline.input] > timeline.last))
    return int(np.count_nonzero(left_out))


def _as_json(
    fit: Fit,
    measurements: Measurements,
    table: Table,
    description: str,
    check: Check | None,
    skipped: int,
) -> dict[str, object]:
    d, data = len(measurements.roles.x), measurements.data()
    inputs = [_plain(column) for column in table.columns[:d]]
    result: dict[str, object] = {
        "rows": len(data),
        "skipped": skipped,
        "description": description,
        "mixture": written(fit.model),
        "kernel": fit.kernel,
        "parameters": fit.parameters,
        "log_marginal_likelihood": fit.log_marginal_likelihood,
        "solver": fit.solver,
        "exact": fit.exact,
        "verdict": check.verdict if check else None,
        "findings": [_record(finding, fit, data) for finding in check.findings] if check else [],
        "x": inputs[0] if d == 1 else list(zip(*inputs, strict=True)),
    }
    for column in (c for c in table.columns[d:] if c.name in _JSON_COLUMNS):
        result[column.name] = [None if math.isnan(v) else v for v in column.values.tolist()]
    return result


def _record(finding: Finding, fit: Fit, data: Data) -> dict[str, object]:
    return {
        "kind": finding.kind,
        "alarm": bool(finding.alarm),
        "sentence": finding.sentence,
        "remedy": finding.remedy or None,
        "rows": (np.sort(given_rows(fit, data, finding.rows)) + 1).tolist(),
    }


def _plain(column: Column) -> list[float] | list[str]:
    if column.kind == "category":
        return [column.levels[int(code)] for code in column.values]
    return iso_dates(column) if column.kind == "date" else list(column.values.tolist())


def _drawn(
    saved: Project, fit: Fit, suffix: str, size: list[float] | None = None, *, report: bool
) -> bytes:
    from gpdesk.drawing.figure import Figure, start_without_screen
    from gpdesk.drawing.report import Report

    scene, recipe, renderer = saved.scene, recipe_of(saved.scene, saved.trained), Renderer()
    renderer.adopt(recipe, fit)
    start_without_screen()
    if report:
        return Report.of(scene, recipe, renderer).encoded(suffix)
    page = scene.figure.page
    page = replace(page, width=size[0], height=size[1]) if size else page
    return Figure.of(scene, recipe, page, renderer).encoded(suffix)
