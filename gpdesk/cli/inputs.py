"""Reads the command's file. Where the window would ask a question, the command stops."""

import sys
from argparse import Namespace
from collections.abc import Collection
from contextlib import suppress
from dataclasses import asdict, fields, replace
from pathlib import Path

import numpy as np

from gpdesk.errors import InputError
from gpdesk.files.applying import applied, needed_columns, read_alike
from gpdesk.files.importing import (
    imported,
    lookalikes,
    missing_code_warning,
    reading_notes,
    table_of,
)
from gpdesk.files.projects import project
from gpdesk.files.projects.project import Project
from gpdesk.files.reading import read
from gpdesk.files.reading.formats.decoding import FALLBACK, EncodingError
from gpdesk.files.reading.records import Reading
from gpdesk.gp.options import ModelOptions
from gpdesk.scene.edits import columns, models, tables, teaching
from gpdesk.scene.ruler import suited
from gpdesk.scene.scene import Scene
from gpdesk.table.identifiers import is_identifier
from gpdesk.table.measurements import Roles
from gpdesk.table.roles import likely_roles, unrepeated_labels
from gpdesk.table.source import ReadOptions
from gpdesk.table.table import Counting, Table

_LISTED = 20  # the most columns or sheets that a message names


def read_table(path: Path, options: Namespace) -> Table:
    if project.is_project(path):
        return project.load(path).scene.table
    reading, _ = _read(path, options)
    # Damaged columns may stay text, provided that two other columns can serve as x and y.
    usable = sum(column.kind != "category" for column in reading.table.columns) > 1
    spare = {i for a in reading.ambiguities if a.damage and usable for i in a.columns}
    _report_reading(reading, set(range(len(reading.table.columns))) - spare)
    return table_of(reading)


def read_project(options: Namespace) -> Project:
    """A project stays as it was saved, unless options change its columns or its model.

    A lesson is taken at its last step.
    """
    if options.like or project.is_project(options.file):
        saved = _alike(options) if options.like else project.load(options.file)
        if lesson := saved.scene.lesson:
            last_step = teaching.go_to_step(saved.scene, len(lesson.steps) - 1)
            saved = Project(last_step, lesson.steps[-1].view)
        scene = saved.scene
        own = scene.measurements.roles
        chosen = options.x or options.y or options.error or options.error_kind or _numbered(options)
        if chosen and (roles := _roles(scene.table, options, own)) != own:
            scene = tables.with_roles(scene, roles)
            saved = Project(scene)
            _warn_of_labels(scene)
        if (recounted := _with_counting(scene, options)) is not scene:
            scene, saved = recounted, Project(recounted)
        changed = _with_model(scene, options)
        view = saved.view if changed.model.log_inputs == scene.model.log_inputs else None
        return saved if changed is scene else Project(changed, view)
    reading, read_options = _read(options.file, options)
    try:
        roles = _roles(reading.table, options)
    except InputError:
        # An ambiguous column probably caused the error, so any ambiguity is reported first.
        _report_reading(reading, range(len(reading.table.columns)))
        raise
    _report_reading(reading, roles.columns)
    scene = imported(table_of(reading), roles, options.file, read_options)
    scene = _with_counting(scene, options)
    if len(reading.table.columns) == 1 and not (options.x or _numbered(options)):
        note("The table has one column, which is set against its row number.")
    elif len(reading.table.columns) > 2 and not (options.y and (options.x or _numbered(options))):
        inputs = ", ".join(f"“{column.name}”" for column in scene.measurements.inputs)
        note(f"Fitting “{scene.measurements.y.name}” against {inputs}. --x and --y can choose.")
    for column in (scene.table.columns[i] for i in roles.columns):
        if np.isnan(column.values).all():
            raise InputError(f"The column “{column.name}” of {options.file.name} has no values.")
    _warn_of_labels(scene)
    if not len(scene.measurements.data()):
        raise InputError(f"No row of {options.file.name} has a number in each chosen column.")
    return Project(_with_model(scene, options))


def note(sentence: str) -> None:
    with suppress(OSError):  # the work goes on even if nobody reads the notes any more
        print(f"gpdesk: {sentence}", file=sys.stderr)


def _alike(options: Namespace) -> Project:
    """The data file with the choices of the project that `--like` names."""
    if project.is_project(options.file) or not project.is_project(options.like):
        raise InputError("--like applies a project to a data file: fit new.csv --like old.gpdesk.")
    scene = project.load(options.like).scene
    saved = scene.source.options if scene.source else None
    reading, read_options = _read(options.file, options, saved)
    _report_reading(reading, needed_columns(scene, reading.table))
    scene = applied(scene, reading, options.file, read_options)
    _warn_of_labels(scene)
    return Project(scene)


def _read(
    path: Path, options: Namespace, saved: ReadOptions | None = None
) -> tuple[Reading, ReadOptions]:
    """The command's own options take the place of those that are `saved` in a project."""
    given = {name: value for name, value in asdict(_read_options(options)).items() if value}
    used = replace(saved or ReadOptions(), **given)
    if saved:
        used = replace(used, missing=tuple(dict.fromkeys([*saved.missing, *options.missing])))
    try:
        reading, used = (read(path, used), used) if options.sheet else read_alike(path, used)
    except EncodingError as error:
        hint = "Name its encoding with --encoding, such as cp1251, gbk or shift-jis."
        raise InputError(f"{error} {hint}") from None
    if reading.encoding == FALLBACK and not used.encoding:
        note(f"Read {path.name} as Windows-1252. If letters look wrong, add --encoding NAME.")
    return reading, used


def _read_options(options: Namespace) -> ReadOptions:
    given = options.sheet, options.dates, options.decimal
    return ReadOptions(*given, tuple(options.missing), bool(options.damaged), options.encoding)


def _warn_of_labels(scene: Scene) -> None:
    for column in scene.measurements.inputs:
        for sentence in filter(None, (lookalikes(column), unrepeated_labels(column))):
            note(sentence)


def _numbered(options: Namespace) -> bool:
    """Whether --start or --step asks for the row number as x."""
    return options.start is not None or options.step is not None


def _with_counting(scene: Scene, options: Namespace) -> Scene:
    if not _numbered(options):
        return scene
    given = {name: v for name in ("start", "step") if (v := getattr(options, name)) is not None}
    own = next((column.counting for column in scene.table.columns if column.counting), Counting())
    return columns.recount(scene, replace(own, **given))


def _report_reading(reading: Reading, used: Collection[int]) -> None:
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


def _roles(table: Table, options: Namespace, saved: Roles | None = None) -> Roles:
    row_number = table.row_number
    x = tuple(
        row_number if text == "row" and not table.named(text) else _column(table, text)
        for text in options.x
    )
    if not x and _numbered(options):
        x = saved.x if saved and row_number in saved.x else (row_number,)
    y = None if options.y is None else _column(table, options.y)
    error = None if options.error is None else _column(table, options.error)
    if saved:
        x, y = x or saved.x, saved.y if y is None else y
        error = saved.error if error is None and y == saved.y else error
    kinds = ("number",) if x else ("number", "date")  # a date is never y
    rest = [i for i, c in enumerate(table.columns) if i not in (*x, y, error) and c.kind in kinds]
    rest = [i for i in rest if not table.columns[i].date_part] or rest
    filled = [i for i in rest if not np.isnan(table.columns[i].values).all()]
    measures = [i for i in filled if not is_identifier(table.columns[i])]
    rest = next((own for own in (filled, measures) if len(own) == (not x) + (y is None)), rest)
    rest.sort(key=lambda i: (table.columns[i].kind != "date", table.columns[i].name in ("y", "Y")))
    if len(table.columns) == 1 and not x:
        x = (1,)  # the row number
    if len(rest) == (not x) + (y is None) and rest:
        x, y = x or (rest[0],), rest[-1] if y is None else y
    if not x or y is None:
        hint = "" if x else " If no column is x, --start and --step number the rows."
        guess = _likeliest(table) if not x and y is None else ""
        raise InputError(f"Choose the columns with --x and --y.{guess}{hint} {_listing(table)}")
    if options.error_kind and error is None:
        raise InputError("--error-kind needs a column of error bars. Name it with --error.")
    kind = saved.error_kind if saved and error == saved.error else "sd"
    roles = Roles(x, y, error, options.error_kind or kind)
    if len(set(roles.columns)) < len(roles.columns):
        raise InputError(f"--x, --y and --error must be different columns. {_listing(table)}")
    return roles


def _likeliest(table: Table) -> str:
    """The window's guess, as options. The command does not act on it, as nobody confirms it."""
    roles = likely_roles(table)
    if roles is None or len(table.columns) in roles.x:
        return ""
    inputs = " ".join(f"--x {i + 1}" for i in roles.x)
    return f" The likeliest are {inputs} --y {roles.y + 1}."


def _column(table: Table, text: str) -> int:
    match table.named(text.strip()):
        case [index]:
            return index
        case [_, *_]:
            raise InputError(f"Several columns are called “{text}”. {_listing(table)}")
    if text.isdecimal() and 1 <= int(text) <= len(table.columns):
        return int(text) - 1
    raise InputError(f"There is no column “{text}”. {_listing(table)}")


def _input(scene: Scene, text: str) -> int:
    """The position, among the inputs, of the column of numbers that the text names."""
    index, inputs = _column(scene.table, text), scene.measurements.roles.x
    if index not in inputs or scene.table.columns[index].kind != "number":
        raise InputError(f"“{text}” must be a column of numbers that is given with --x.")
    return inputs.index(index)


def _listing(table: Table) -> str:
    columns = enumerate(table.columns[:_LISTED], 1)
    names = [f"{i} “{c.label}”{' (text)' * (c.kind == 'category')}" for i, c in columns]
    return f"The table has: {', '.join(names)}{', …' * (len(table.columns) > _LISTED)}."


def _model_options(scene: Scene, options: Namespace) -> ModelOptions:
    given = {f.name: getattr(options, f.name, None) for f in fields(ModelOptions)}
    if options.log_input or options.no_log_inputs:
        given["log_inputs"] = sorted({_input(scene, text) + 1 for text in options.log_input})
    return ModelOptions(**given)


def _with_model(scene: Scene, options: Namespace) -> Scene:
    """--kernel, --transform, --training and any change to an Automatic model switch to Trained."""
    for text in options.category:
        scene = columns.as_category(scene, scene.measurements.roles.x[_input(scene, text)])
    wanted = _model_options(scene, options)
    if not wanted.given:
        return scene
    model = wanted.model(scene.model)
    if model.automatic and ModelOptions.of(model) == ModelOptions.of(scene.model):
        return scene
    # These two edits also reset the hyperparameters whose units they change.
    before, edited = scene.model, scene
    if wanted.log_inputs is not None:
        edited = models.with_log_inputs(edited, model.log_inputs)
    if wanted.transform:
        edited = models.with_transform(edited, model.likelihood.transform)
    model = wanted.model(edited.model)
    if model.automatic or wanted.kernel or wanted.training or wanted.transform:
        return replace(
            edited.with_response(model=suited(model, scene.measurements)), mode="trained"
        )
    if model.noise.status == "free":  # In Manual mode, --noise varying keeps the saved noise level.
        model = model.with_noise(edited.model.noise.number)
    return scene if model == before else edited.with_response(model=model)
