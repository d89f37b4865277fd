"""`gpdesk fit`: train if need be, then print or write the result."""

import sys
from argparse import Namespace
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import combinations
from pathlib import Path

import numpy as np

from gpdesk.analysis.checks.check import Check, Finding
from gpdesk.analysis.description import describe_columns
from gpdesk.api import given_rows
from gpdesk.arrays import Array
from gpdesk.cli.inputs import read_project
from gpdesk.cli.maps import with_map
from gpdesk.cli.output import as_records, json_cells, note, protect, write_json
from gpdesk.cli.parser import OUT_SUFFIXES
from gpdesk.cli.places import places, request, with_offsets
from gpdesk.cli.questions import compares, file_of_readings, inverts, with_questions
from gpdesk.errors import InputError
from gpdesk.files import atomic
from gpdesk.files.exports.rasters import save_raster
from gpdesk.files.exports.script import save_script
from gpdesk.files.exports.suffixes import (
    FIGURE_FORMATS,
    RASTER_FORMATS,
    REPORT_FORMATS,
    TABLE_FORMATS,
)
from gpdesk.files.exports.table_text import write_csv
from gpdesk.files.exports.tables_out import save_table
from gpdesk.files.projects import project
from gpdesk.files.projects.project import Project
from gpdesk.gp.data import Data
from gpdesk.gp.fit import Fit
from gpdesk.gp.options import written
from gpdesk.gp.selection import learn
from gpdesk.scene.answers.calibration import calibrated
from gpdesk.scene.answers.checking import checked
from gpdesk.scene.answers.cleaning import cleaned_table, event_table
from gpdesk.scene.answers.groups import group_differences
from gpdesk.scene.answers.periods import by_period
from gpdesk.scene.answers.predictions import command_table
from gpdesk.scene.answers.responses import one_below_another
from gpdesk.scene.answers.survey import area_table, held_sentences
from gpdesk.scene.answers.where import horizon_to_check, shortfall
from gpdesk.scene.frames.frame import Frame, OtherFit, Renderer, fit_of
from gpdesk.scene.raster import Raster
from gpdesk.scene.requests import Where
from gpdesk.scene.scene import Recipe, Scene
from gpdesk.scene.trained import Trained, recipe_of
from gpdesk.table import wording
from gpdesk.table.measurements import Measurements
from gpdesk.table.source import Source
from gpdesk.table.table import PLANNED, Table

_JSON_COLUMNS = "mean", "sd", "sd_observed", "median"
_SERIES_TABLES = {"clean": cleaned_table, "events": event_table}
_TOTAL_KEYS = "period", "total", "low", "high", "made_of", "forecast_values", "measured_values"
_INVERSE_KEYS = "y", "x", "low", "high", "remark"
_AREA_KEYS = "quantity", "value", "low", "high"
_DIFFERENCE_KEYS = "group", "x", "median", "low", "high"


@dataclass(frozen=True, eq=False)
class _Result:
    """What was found for one response. The table and the record are None unless they are wanted."""

    trained: Trained | None
    recipe: Recipe
    fit: Fit
    table: Table | None
    record: dict[str, object] | None


def fit_command(options: Namespace) -> None:
    out, suffix = options.out, options.out and options.out.suffix.lower()
    _check_outputs(options, suffix)
    saved = read_project(options)
    _protect_inputs(options, saved.scene.source)
    scene = with_map(with_questions(saved.scene, options), options, suffix)
    wheres, xs, results = [], [], []
    for each in scene.each:  # A request that cannot be met is refused before any training.
        with _about(each):
            if (options.clean or options.events) and not each.measurements.timeline:
                raise InputError(
                    "--clean and --events need 12 or more dates, or evenly spaced numbers."
                )
            wheres.append(request(each, options))
            xs.append(places(Project(each, saved.view), wheres[-1], options))
    # The scene keeps the request, so that a figure, a report or a project has it too.
    scene = replace(scene, where=wheres[scene.shown] or scene.where)
    for each, trained, where, x in zip(scene.each, saved.results, wheres, xs, strict=True):
        with _about(each):
            results.append(_result(each, trained, where, x, options))

    records = [own.record for own in results]
    tables = [own.table for own in results if own.table is not None]
    if suffix in TABLE_FORMATS:
        save_table(out, one_below_another(scene, tables))
    elif suffix in RASTER_FORMATS:
        save_raster(out, Raster.of(scene), results[0].fit)
    elif suffix == ".py":
        save_script(out, scene, *(own.fit.model for own in results))
    elif suffix == project.SUFFIX:
        project.save(out, Project.of(scene, saved.view, [own.trained for own in results]))
    elif suffix and suffix != ".json":
        atomic.write(out, _drawn(scene, results, suffix, options.size, report=suffix == ".html"))
    if path := options.report:
        atomic.write(path, _drawn(scene, results, path.suffix.lower(), report=True))
    for name, tabulate in _SERIES_TABLES.items():
        if path := getattr(options, name):
            series = list(map(tabulate, scene.each, (own.fit for own in results)))
            save_table(path, one_below_another(scene, series))
    write_json({"responses": records} if records[1:] else records[0], options)
    if not (options.json or _targets(options)):
        write_csv(one_below_another(scene, tables), sys.stdout, for_spreadsheet=True)


def _prefix(scene: Scene) -> str:
    """What a message starts with, to say which of several responses it is about."""
    return f"{scene.measurements.y.name}: " * (len(scene.responses) > 1)


@contextmanager
def _about(scene: Scene) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{_prefix(scene)}{error}") from None


def _result(
    scene: Scene, trained: Trained | None, where: Where | None, x: Array, options: Namespace
) -> _Result:
    """Fits the shown response, and prints its notes."""

    def say(sentence: str, kind: str = "") -> None:
        if sentence:
            note(f"{kind}{_prefix(scene)}{sentence}")

    trained, fit = fitted(scene, trained)
    measurements, level = scene.measurements, scene.display.level
    recipe, suffix = recipe_of(scene, trained), options.out and options.out.suffix.lower()
    if skipped := _incomplete(measurements, where):
        say(f"Left out {wording.count(skipped, 'row')} with a missing value.")
    if where:
        say(shortfall(where, measurements, x))
    description = describe_columns(fit, measurements)
    if not options.json:
        note(description)
    check = _checked(scene, recipe, fit)
    for finding in check.findings if check else ():
        if finding.alarm:
            say(finding.sentence, "Warning: ")
        elif finding.new_input is not None:
            say(f"{finding.sentence} Add it with --x.", "Note: ")

    table, record, more = None, None, dict[str, object]()
    if (as_json := options.json or suffix == ".json") or suffix in (None, *TABLE_FORMATS):
        table = with_offsets(command_table(measurements, x, fit, level), where)
        record = (
            _as_json(fit, measurements, table, description, check, skipped) if as_json else None
        )
        if where and options.totals:
            table = by_period(where, measurements, fit, level).table
            more["totals"] = as_records(table, _TOTAL_KEYS)
    if scene.calibration and inverts(options):
        inverse = calibrated(scene.calibration, measurements, fit, level)
        table, keys = inverse.table, ("sample", *["group"] * scene.grouped, *_INVERSE_KEYS)
        more["inverse"] = as_records(table, keys)
        say(inverse.caveat)
    if compares(options):
        found = group_differences(fit, measurements, scene.contrast, level)
        table = found.table
        more |= {"comparison": found.sentences, "differences": as_records(table, _DIFFERENCE_KEYS)}
        for sentence in found.sentences * (not options.json):
            say(sentence)
    if options.area:
        table = area_table(scene, fit)
        more["area"] = as_records(table, _AREA_KEYS)
        say(" ".join(held_sentences(scene)))
    named = {"y": measurements.y.name} if len(scene.responses) > 1 else {}
    return _Result(trained, recipe, fit, table, record and {**named, **record, **more})


def _check_outputs(options: Namespace, suffix: str | None) -> None:
    out = options.out
    if out and suffix not in OUT_SUFFIXES:
        raise InputError(f"--out needs a name that ends in one of {', '.join(OUT_SUFFIXES)}.")
    if options.report and options.report.suffix.lower() not in REPORT_FORMATS:
        raise InputError("--report needs a name that ends in .html or .pdf.")
    for name in _SERIES_TABLES:
        if (path := getattr(options, name)) and path.suffix.lower() not in TABLE_FORMATS:
            raise InputError(f"--{name} needs a name that ends in {', '.join(TABLE_FORMATS)}.")
    tabled = suffix in TABLE_FORMATS or not (options.json or _targets(options))
    questions = options.totals, inverts(options), compares(options), options.area
    if tabled and sum(map(bool, questions)) > 1:
        raise InputError(
            "A table holds one of --totals, x from y, --differences and --area. --json holds all."
        )
    if options.size and suffix not in FIGURE_FORMATS:
        raise InputError(f"--size needs an --out that ends in {', '.join(FIGURE_FORMATS)}.")


def _targets(options: Namespace) -> dict[str, Path]:
    """The files to write, by their options."""
    names = "out", "report", *_SERIES_TABLES
    return {f"--{name}": path for name in names if (path := getattr(options, name))}


def _protect_inputs(options: Namespace, source: Source | None) -> None:
    """Refuses an output that would overwrite an input, a project's data file or another output."""
    targets = _targets(options)
    for flag, target in targets.items():
        protect(flag, target, (options.file, options.at, file_of_readings(options), source))
        for name in "like", "boundary":
            if (path := getattr(options, name)) and atomic.same_file(target, path):
                raise InputError(f"{flag} would overwrite {target.name}, which --{name} names.")
    for (first, one), (second, other) in combinations(targets.items(), 2):
        if one.resolve() == other.resolve():
            raise InputError(f"{first} and {second} need different files.")


def fitted(scene: Scene, trained: Trained | None) -> tuple[Trained | None, Fit]:
    """A project that holds a finished fit is neither searched nor trained again."""
    needs_training = scene.mode == "trained" or scene.model.automatic
    if needs_training and not (trained and trained.finished):
        fit = learn(scene.model, scene.measurements.data())
        trained = Trained(fit.model, finished=True)
        if scene.mode == "trained":
            return trained, fit
    return trained, fit_of(recipe_of(scene, trained))


def _checked(scene: Scene, recipe: Recipe, fit: Fit) -> Check | None:
    """Returns None for a prior, and if checking fails, so that the fit is still written."""
    if scene.mode == "prior" or not len(fit.data):
        return None
    try:
        frame = Frame(recipe, scene.display.level, (), fit)
        return checked(frame, fit, horizon_to_check(scene))
    except InputError as error:
        note(f"{_prefix(scene)}The fit could not be checked. {error}")
        return None


def _incomplete(measurements: Measurements, where: Where | None) -> int:
    """The rows with a missing value, apart from the later ones that wait for a forecast."""
    planned = np.any([measurements.runs(use) for use in PLANNED], axis=0)
    left_out, timeline = ~measurements.complete & ~planned, measurements.timeline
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
    inputs, likelihood = [json_cells(column) for column in table.columns[:d]], fit.model.likelihood
    result: dict[str, object] = {
        "rows": len(data),
        "skipped": skipped,
        "description": description,
        "outcome": likelihood.outcome,
        "limits": [likelihood.low, likelihood.high],
        "labels": measurements.labels or None,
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
        result[column.name] = json_cells(column)
    return result


def _record(finding: Finding, fit: Fit, data: Data) -> dict[str, object]:
    return {
        "kind": finding.kind,
        "alarm": bool(finding.alarm),
        "sentence": finding.sentence,
        "remedy": finding.remedy or None,
        "rows": (np.sort(given_rows(fit, data, finding.rows)) + 1).tolist(),
    }


def _drawn(
    scene: Scene,
    results: Sequence[_Result],
    suffix: str,
    size: list[float] | None = None,
    *,
    report: bool,
) -> bytes:
    from gpdesk.drawing.figure import Figure, start_without_screen
    from gpdesk.drawing.report import Report

    fits = {own.recipe: own.fit for own in results}
    start_without_screen()
    if report:
        return Report.of(scene, list(fits), fits.__getitem__).encoded(suffix)
    shown, renderer, page = results[scene.shown], Renderer(), scene.figure.page
    renderer.others = [OtherFit(own.recipe, own.fit) for own in results]
    page = replace(page, width=size[0], height=size[1]) if size else page
    return Figure.of(scene, shown.recipe, page, renderer).encoded(suffix)
