"""Makes the project that `gpdesk fit` works on, from its file and its options."""

from argparse import Namespace
from dataclasses import replace
from itertools import chain

import numpy as np

from gpdesk.cli.columns import (
    chosen_results,
    chosen_roles,
    column_named,
    columns_with_roles,
    numbers_rows,
)
from gpdesk.cli.models import with_models
from gpdesk.cli.output import note
from gpdesk.cli.reading import load_project, read_file, report_reading
from gpdesk.errors import InputError
from gpdesk.files.applying import applied, needed_columns
from gpdesk.files.importing import imported
from gpdesk.files.projects import project
from gpdesk.files.projects.project import Project
from gpdesk.files.reading.records import table_of
from gpdesk.scene.edits import columns, tables, teaching
from gpdesk.scene.scene import Scene
from gpdesk.table.assigning import role_warnings
from gpdesk.table.source import ReadOptions
from gpdesk.table.table import Counting
from gpdesk.text import in_words


def read_project(options: Namespace) -> Project:
    """A project stays as it was saved, unless options change its columns or its model.

    A lesson is taken at its last step.
    """
    if not (options.like or project.is_project(options.file)):
        return Project(with_models(_imported(options), options))
    saved = _alike(options) if options.like else load_project(options.file, options)
    if lesson := saved.scene.lesson:
        last_step = teaching.go_to_step(saved.scene, len(lesson.steps) - 1)
        saved = Project(last_step, lesson.steps[-1].view)
    before = scene = saved.scene
    if (
        columns_with_roles(options)
        or options.error_kind
        or numbers_rows(options)
        or options.lonlat is not None
    ):
        if options.y[1:]:  # A new first response must not replace another that is asked for.
            scene = _with_results(scene, options)
        if options.y and (y := column_named(scene.table, options.y[0])) in scene.results:
            scene = scene.showing(scene.results.index(y))
        own = scene.measurements.roles
        if (roles := chosen_roles(scene.table, options, own)) != own:
            scene = tables.with_roles(scene, roles)
            _warn_of_labels(scene)
    scene = with_models(_with_results(_with_counting(scene, options), options), options)
    same_axes = len({(s.measurements, s.model.log_inputs) for s in (before, scene)}) == 1
    known = dict(zip((each.question for each in before.each), saved.results, strict=True))
    results = [known.get(each.question) for each in scene.each]
    return Project.of(scene, saved.view if same_axes else None, results)


def _imported(options: Namespace) -> Scene:
    reading, read_options = read_file(options.file, options)
    try:
        roles = chosen_roles(reading.table, options, reading.roles)
    except InputError:
        # An ambiguous column probably caused the error, so any ambiguity is reported first.
        report_reading(reading, range(len(reading.table.columns)))
        raise
    used = [*roles.columns, *(column_named(reading.table, text) for text in options.y[1:])]
    report_reading(reading, used)
    scene = imported(table_of(reading), roles, options.file, read_options)
    scene = _with_results(_with_counting(scene, options), options)
    names_x = options.x or numbers_rows(options)
    if len(reading.table.columns) == 1 and not names_x:
        note("The table has one column, which is set against its row number.")
    elif (len(reading.table.columns) > 2 or roles.y == 0) and not (options.y and names_x):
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


def _alike(options: Namespace) -> Project:
    """The data file with the choices of the project that `--like` names."""
    if project.is_project(options.file) or not project.is_project(options.like):
        raise InputError("--like applies a project to a data file: fit new.csv --like old.gpdesk.")
    scene = project.load(options.like).scene
    saved = scene.source.options if scene.source else ReadOptions()
    reading, read_options = read_file(options.file, options, saved)
    report_reading(reading, needed_columns(scene, reading.table))
    scene = applied(scene, reading, options.file, read_options)
    _warn_of_labels(scene)
    return Project(scene)


def _with_results(scene: Scene, options: Namespace) -> Scene:
    return tables.with_results(scene, chosen_results(scene.table, options) or scene.results)


def _with_counting(scene: Scene, options: Namespace) -> Scene:
    if not numbers_rows(options):
        return scene
    given = {name: v for name in ("start", "step") if (v := getattr(options, name)) is not None}
    own = next((column.counting for column in scene.table.columns if column.counting), Counting())
    return columns.recount(scene, replace(own, **given))


def _warn_of_labels(scene: Scene) -> None:
    warnings = (role_warnings(scene.table, each.measurements.roles) for each in scene.each)
    for sentence in dict.fromkeys(chain(*warnings)):
        note(sentence)
