"""Reads the command's file. Where the window would ask a question, the command stops."""

import sys
from argparse import Namespace
from collections.abc import Collection
from contextlib import suppress
from dataclasses import asdict, fields, replace
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from gpdesk.errors import InputError
from gpdesk.files.applying import applied, needed_columns, read_alike
from gpdesk.files.importing import (
    imported,
    lookalikes,
    missing_code_warning,
    opening,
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
from gpdesk.table.layouts import likely_columns, stacking_of
from gpdesk.table.measurements import FLAGS, Roles
from gpdesk.table.outcomes import has_two_answers
from gpdesk.table.roles import likely_roles, role_warnings
from gpdesk.table.source import ReadOptions
from gpdesk.table.stacking import picked_columns
from gpdesk.table.table import Counting, Table
from gpdesk.text import in_words

_LISTED = 20  # the most columns or sheets that a message names
_OF_Y = "error", "trials", *FLAGS  # the roles that belong to one y


def read_table(path: Path, options: Namespace) -> Table:
    if project.is_project(path):
        return _load(path, options).scene.table
    reading, _ = _read(path, options)
    # Damaged columns may stay text, provided that two other columns can serve as x and y.
    usable = sum(column.kind != "category" for column in reading.table.columns) > 1
    usable &= not reading.roles  # Stacked, their cells would be lost.
    spare = {i for a in reading.ambiguities if a.damage and usable for i in a.columns}
    _report_reading(reading, set(range(len(reading.table.columns))) - spare)
    return table_of(reading)


def side_table(path: Path, options: Namespace) -> Table:
    """A further file, which has the conventions of the data file but not its sheet or layout."""
    own: dict[str, object] = {
        "sheet": None,
        "stack": "none",
        "stack_column": [],
        "stack_name": None,
    }
    return read_table(path, Namespace(**vars(options) | own))


def read_project(options: Namespace) -> Project:
    """A project stays as it was saved, unless options change its columns or its model.

    A lesson is taken at its last step.
    """
    if not (options.like or project.is_project(options.file)):
        return Project(_with_models(_imported(options), options))
    saved = _alike(options) if options.like else _load(options.file, options)
    if lesson := saved.scene.lesson:
        last_step = teaching.go_to_step(saved.scene, len(lesson.steps) - 1)
        saved = Project(last_step, lesson.steps[-1].view)
    before = scene = saved.scene
    if _named(options) or options.error_kind or _numbered(options) or options.lonlat is not None:
        if options.y[1:]:  # A new first response must not replace another that is asked for.
            scene = _with_results(scene, options)
        if options.y and (y := _column(scene.table, options.y[0])) in scene.results:
            scene = scene.showing(scene.results.index(y))
        own = scene.measurements.roles
        if (roles := _roles(scene.table, options, own)) != own:
            scene = tables.with_roles(scene, roles)
            _warn_of_labels(scene)
    scene = _with_models(_with_results(_with_counting(scene, options), options), options)
    same_axes = len({(s.measurements, s.model.log_inputs) for s in (before, scene)}) == 1
    known = dict(zip((each.question for each in before.each), saved.results, strict=True))
    results = [known.get(each.question) for each in scene.each]
    return Project.of(scene, saved.view if same_axes else None, results)


def _load(path: Path, options: Namespace) -> Project:
    if options.stack not in (None, "none") or options.stack_column or options.stack_name:
        raise InputError("Only the columns of a data file can be stacked, and not a project's.")
    return project.load(path)


def _imported(options: Namespace) -> Scene:
    reading, read_options = _read(options.file, options)
    try:
        roles = _roles(reading.table, options, reading.roles)
    except InputError:
        # An ambiguous column probably caused the error, so any ambiguity is reported first.
        _report_reading(reading, range(len(reading.table.columns)))
        raise
    used = [*roles.columns, *(_column(reading.table, text) for text in options.y[1:])]
    _report_reading(reading, used)
    scene = imported(table_of(reading), roles, options.file, read_options)
    scene = _with_results(_with_counting(scene, options), options)
    if len(reading.table.columns) == 1 and not (options.x or _numbered(options)):
        note("The table has one column, which is set against its row number.")
    elif len(reading.table.columns) > 2 and not (options.y and (options.x or _numbered(options))):
        inputs = ", ".join(f"“{column.name}”" for column in scene.measurements.inputs)
        if subject := scene.measurements.subject:
            inputs += f", with “{subject.name}” as the subject"
        results = in_words([f"“{scene.table.columns[i].name}”" for i in scene.results])
        note(f"Fitting {results} against {inputs}. --x and --y can choose.")
    flags = roles.below, roles.above  # These may mark no row.
    for column in (scene.table.columns[i] for i in used if i not in flags):
        if np.isnan(column.entries).all():
            raise InputError(f"The column “{column.name}” of {options.file.name} has no values.")
    _warn_of_labels(scene)
    if not all(len(each.measurements.data()) for each in scene.each):
        raise InputError(f"No row of {options.file.name} has a number in each chosen column.")
    return scene


def _with_results(scene: Scene, options: Namespace) -> Scene:
    return tables.with_results(scene, _results(scene.table, options) or scene.results)


def _results(table: Table, options: Namespace) -> list[int]:
    return list(dict.fromkeys(_column(table, text) for text in options.y))


def _named(options: Namespace) -> list[str]:
    """The columns that are given a role."""
    given = (getattr(options, role, None) for role in (*_OF_Y, "subject"))
    return [*getattr(options, "x", ()), *getattr(options, "y", ()), *filter(None, given)]


def note(sentence: str) -> None:
    with suppress(OSError):  # the work goes on even if nobody reads the notes any more
        print(f"gpdesk: {sentence}", file=sys.stderr)


def _alike(options: Namespace) -> Project:
    """The data file with the choices of the project that `--like` names."""
    if project.is_project(options.file) or not project.is_project(options.like):
        raise InputError("--like applies a project to a data file: fit new.csv --like old.gpdesk.")
    scene = project.load(options.like).scene
    saved = scene.source.options if scene.source else ReadOptions()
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
    restack = not saved or options.stack or options.stack_column or options.stack_name
    used = replace(used, stacking=None) if restack else used
    try:
        reading, used = (read(path, used), used) if options.sheet else read_alike(path, used)
    except EncodingError as error:
        hint = "Name its encoding with --encoding, such as cp1251, gbk or shift-jis."
        raise InputError(f"{error} {hint}") from None
    if reading.encoding == FALLBACK and not used.encoding:
        note(f"Read {path.name} as Windows-1252. If letters look wrong, add --encoding NAME.")
    return _stacked(reading, used, options) if restack else (reading, used)


def _stacked(
    reading: Reading, used: ReadOptions, options: Namespace
) -> tuple[Reading, ReadOptions]:
    """Stacks as the window's preview would, unless the options choose among the file's columns."""
    if options.stack == "none" or (options.command == "plan" and not options.stack):
        return reading, used
    offer = opening(reading, used, suggest=True)
    likely, own = offer.options.stacking, reading.table
    if options.stack or options.stack_column or options.stack_name:
        way = options.stack.replace("-", "_") if options.stack else likely and likely.way
        if not way:
            raise InputError("The headers suggest no layout. Choose one with --stack.")
        picked = [_column(own, text) for text in options.stack_column] or (
            picked_columns(offer.wide, likely)
            if likely and likely.way == way
            else likely_columns(offer.wide, way)
        )
        stacking = stacking_of(offer.wide, way, picked, options.stack_name or "")
        offer = opening(reading, replace(used, stacking=stacking), suggest=False)
        if offer.refusal:
            _report_reading(reading, picked)
            raise InputError(f"{offer.refusal} --stack-column chooses them. {_listing(own)}")
    elif likely:
        picked = picked_columns(offer.wide, likely)
        taken = (t.isdecimal() or {*own.named(t.strip())} & {*picked} for t in _named(options))
        if any(taken) or any(own.named(text.strip()) for text in getattr(options, "y", ())):
            return reading, used
        first, last = (own.columns[picked[i]].name for i in (0, -1))
        which = f"{len(picked)} columns, from “{first}” to “{last}”"
        option = f"--stack {likely.way.replace('_', '-')}"
        if options.command == "table":  # It shows the file as it is, unless asked.
            note(f"{option} would put {which}, one below the other.")
            return reading, used
        note(f"Stacked {which}, as {option} does. --stack none leaves them side by side.")
    return offer.reading, offer.options


def _read_options(options: Namespace) -> ReadOptions:
    given = options.sheet, options.dates, options.decimal
    return ReadOptions(*given, tuple(options.missing), bool(options.damaged), options.encoding)


def _warn_of_labels(scene: Scene) -> None:
    for sentence in filter(None, map(lookalikes, scene.measurements.inputs)):
        note(sentence)
    warnings = (role_warnings(scene.table, each.measurements.roles) for each in scene.each)
    for sentence in dict.fromkeys(chain(*warnings)):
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
    results = _results(table, options)
    y, more = next(iter(results), None), results[1:]
    given = {role: text for role in _OF_Y if (text := getattr(options, role)) is not None}
    own: dict[str, Any] = {role: _optional(table, text) for role, text in given.items()}
    if more and own:
        raise InputError(f"--{next(iter(own))} belongs to one column, so it needs a single --y.")
    subject = _optional(table, options.subject) if options.subject else None
    if saved:
        x, y = x or tuple(i for i in saved.x if i != subject), saved.y if y is None else y
        if not options.subject and saved.subject not in (*x, y, *more):
            subject = saved.subject
        own = {role: getattr(saved, role) for role in _OF_Y if y == saved.y} | own
    error = own.get("error")
    kinds = ("number",) if x else ("number", "date")  # a date is never y
    taken = *x, y, *more, *own.values(), subject
    rest = [i for i, c in enumerate(table.columns) if i not in taken and c.kind in kinds]
    rest = [i for i in rest if not table.columns[i].date_part] or rest
    filled = [i for i in rest if not np.isnan(table.columns[i].entries).all()]
    measures = [i for i in filled if not is_identifier(table.columns[i])]
    rest = next((own for own in (filled, measures) if len(own) == (not x) + (y is None)), rest)
    rest.sort(key=lambda i: (table.columns[i].kind != "date", table.columns[i].name in ("y", "Y")))
    rest.sort(key=lambda i: bool(table.columns[i].limit_count))  # Only y can have limits.
    labels = [i for i, c in enumerate(table.columns) if i not in taken and has_two_answers(c)]
    if y is None and len(rest) == (not x) and len(labels) == 1 and table.columns[labels[0]].levels:
        y = labels[0]
    if len(table.columns) == 1 and not x:
        x = (1,)  # the row number
    if len(rest) == (not x) + (y is None) and rest:
        x, y = x or (rest[0],), rest[-1] if y is None else y
    if not x or y is None:
        hint = "" if x else " If no column is x, --start and --step number the rows."
        guess = _likeliest(table) if not x and y is None else ""
        if y is None and len(rest) > 1 + (not x):
            hint += " If several hold one quantity, --stack and --stack-column join them."
        raise InputError(f"Choose the columns with --x and --y.{guess}{hint} {_listing(table)}")
    if options.error_kind and error is None:
        raise InputError("--error-kind needs a column of error bars. Name it with --error.")
    kind = saved.error_kind if saved and error == saved.error else "sd"
    roles = Roles(x, y, error_kind=options.error_kind or kind, subject=subject, **own)
    if options.lonlat is not None:
        roles = replace(roles, surface="lonlat" if options.lonlat else "plane")
    elif saved and x == saved.x:
        roles = replace(roles, surface=saved.surface)
    if len({*roles.columns, *more}) < len(roles.columns) + len(more):
        flags = in_words([f"--{role}" for role in ("x", "y", *roles.optional)])
        raise InputError(f"{flags} must be different columns. {_listing(table)}")
    return roles


def _likeliest(table: Table) -> str:
    """The window's guess, as options. The command does not act on it, as nobody confirms it."""
    roles = likely_roles(table)
    if roles is None or len(table.columns) in roles.x:
        return ""
    inputs = " ".join(f"--x {i + 1}" for i in roles.x)
    more = "".join(f" --{role} {i + 1}" for role, i in roles.optional.items() if role != "error")
    return f" The likeliest are {inputs} --y {roles.y + 1}{more}."


def _optional(table: Table, text: str) -> int | None:
    return None if text == "none" and not table.named(text) else _column(table, text)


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
    wanted = ModelOptions(**given)
    if scene.measurements.is_chance and wanted.given and not (wanted.outcome or wanted.limits):
        return replace(wanted, outcome="binary")  # It refuses the options that are for numbers.
    return wanted


def _with_models(scene: Scene, options: Namespace) -> Scene:
    """The options hold for every response."""
    for text in options.category:
        index, inputs = _column(scene.table, text), scene.measurements.roles.x
        if not (index in inputs and scene.table.columns[index].levels):
            scene = columns.as_category(scene, inputs[_input(scene, text)])
    if options.direction and not models.takes_direction(scene.measurements):
        raise InputError("--direction needs exactly one input that is not a category.")
    shown = scene.shown
    for index in range(len(scene.responses)):
        scene = _with_model(scene.showing(index), options)
    return scene.showing(shown)


def _with_model(scene: Scene, options: Namespace) -> Scene:
    """Another kernel, scale or training, and any change to an Automatic model, start training."""
    if options.outcome == "binary" and not scene.measurements.is_chance:
        codes = set(np.unique(scene.measurements.data().y).tolist())
        if len(codes) == 2 and codes != {0, 1}:
            scene = columns.as_category(scene, scene.measurements.roles.y)
    wanted = _model_options(scene, options)
    if not wanted.given:
        return scene
    model = wanted.model(scene.model)
    if model.automatic and ModelOptions.of(model) == ModelOptions.of(scene.model):
        return scene
    # These edits also reset the hyperparameters whose units they change.
    before, edited = scene.model, scene
    if wanted.log_inputs is not None:
        edited = models.with_log_inputs(edited, model.log_inputs)
    if options.outcome or options.limits:
        own = model.likelihood
        edited = models.with_outcome(edited, own.outcome, own.low, own.high)
    if wanted.transform:
        edited = models.with_transform(edited, model.likelihood.transform)
    model = wanted.model(edited.model)
    if model.automatic or wanted.kernel or wanted.training or wanted.transform or options.outcome:
        return replace(
            edited.with_response(model=suited(model, scene.measurements)), mode="trained"
        )
    if model.noise.status == "free":  # In Manual mode, --noise varying keeps the saved noise level.
        model = model.with_noise(edited.model.noise.number)
    return scene if model == before else edited.with_response(model=model)
