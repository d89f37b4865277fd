"""Applies a project's choices to another file of the same kind."""

from contextlib import suppress
from dataclasses import replace
from itertools import product
from pathlib import Path

import numpy as np

from gpdesk.arrays import Array
from gpdesk.cancel import Progress, unwatched
from gpdesk.errors import InputError
from gpdesk.files.importing import source_of
from gpdesk.files.reading import read
from gpdesk.files.reading.records import Ambiguity, Reading, table_of
from gpdesk.scene.answers.where import places_of
from gpdesk.scene.edits.references import renumbered
from gpdesk.scene.edits.survey import with_survey
from gpdesk.scene.edits.tables import with_measurements, with_states_updated
from gpdesk.scene.figure_style import AxisStyle
from gpdesk.scene.ground import ground_of
from gpdesk.scene.plan import Limits
from gpdesk.scene.scales import suited
from gpdesk.scene.scene import Scene
from gpdesk.table.assigning import labelled
from gpdesk.table.cells import Cells
from gpdesk.table.measurements import Measurements
from gpdesk.table.source import ReadOptions
from gpdesk.table.table import Column, Scaling, Table
from gpdesk.text import in_words

_LISTED = 20  # the most columns that a message names
_NEARLY = 0.95  # A typed range is kept if it shows this much of the share that it showed before.
_HOLDS = {"number": "numbers", "date": "dates", "category": "text"}


def read_alike(
    path: Path, options: ReadOptions, progress: Progress = unwatched
) -> tuple[Reading, ReadOptions]:
    """Read with a project's options. A file with only one sheet may call it anything."""
    try:
        return read(path, options, progress), options
    except InputError:
        with suppress(InputError):
            unnamed = replace(options, sheet=None)
            if options.sheet and not (reading := read(path, unnamed, progress)).sheets:
                return reading, unnamed
        raise


def needed_columns(scene: Scene, table: Table) -> set[int]:
    """The columns of another file's table that the scene's roles and formulas would use."""
    found = _matched(scene, table)
    return {found[i] for i in _used(scene) if i in found}


def unsettled(scene: Scene, reading: Reading) -> Ambiguity | None:
    """The first question about the other file that must be answered before it can be used."""
    needed = needed_columns(scene, reading.table)
    return next((each for each in reading.ambiguities if needed & set(each.columns)), None)


def applied(scene: Scene, reading: Reading, path: Path, options: ReadOptions) -> Scene:
    """A scene of the file's rows, with every choice that does not belong to the old rows."""
    file = table_of(reading)
    table, moved = _rebuilt(scene, file, path.name)

    def refilled(each: Scene) -> Scene:
        own = Measurements(table, renumbered(each.measurements.roles, moved))
        if not own.complete.any():
            names = in_words([f"“{table.columns[i].name}”" for i in own.roles.columns])
            raise InputError(f"No row of {path.name} has a value in each of {names}.")
        return each.with_response(measurements=own, model=suited(each.model, own))

    axes = (_suited(axis, scene.table, table) for axis in scene.figure.axes)
    limits = (_moved(each, scene.table, table, moved) for each in scene.limits)
    new = replace(
        scene.for_each(refilled),
        display=replace(scene.display, places=(), grid=(), zooms=()),
        pins=(),
        source=source_of(file, path, options),
        editable=False,
        limits=tuple(filter(None, limits)),
        truth=None,
        lesson=None,
        figure=replace(scene.figure, axes=tuple(axes)),
        notes="",
    )
    return _on_new_ground(
        _with_forecast(with_states_updated(with_measurements(new, new.measurements))), scene
    )


def _on_new_ground(scene: Scene, before: Scene) -> Scene:
    """What was drawn on a map, and its place in the world, hold only for the same ground."""
    old, new = ground_of(before), ground_of(scene)
    if not (old and new) or old.polygon.contains(old.unwrapped(new.sites)).any():
        return scene
    return with_survey(scene, boundary=None, area=None, section=(), extent=(), epsg=None)


def _with_forecast(scene: Scene) -> Scene:
    """Drop a forecast's end date, or its file of future values, if the new rows have passed it."""
    if (where := scene.where) and where.way == "ahead":
        for file, reach in product((where.file, None), (where.reach, "")):
            with suppress(InputError):
                places_of(kept := replace(where, file=file, reach=reach), scene.measurements)
                return replace(scene, where=kept)
    return scene


def _used(scene: Scene) -> set[int]:
    return scene.columns_in_use | scene.table.in_formulas


def _label(scene: Scene, index: int) -> str:
    """What the project's own file calls the column, which the user may have renamed since."""
    labels = scene.source.labels if scene.source else ()
    return labels[index] if index < len(labels) else scene.table.columns[index].label


def _matched(scene: Scene, file: Table) -> dict[int, int]:
    """Maps the scene's columns to those of the same label in the file. A unit may be left out."""
    found: dict[int, int] = {}
    for i, column in enumerate(scene.table.columns):
        label = _label(scene, i)
        bare = (j for j, c in enumerate(file.columns) if label.startswith(f"{c.label} ("))
        free = [j for j in file.named(label) or bare if j not in found.values()]
        if free and not column.counting:
            found[i] = free[0]
    return found


def _rebuilt(scene: Scene, file: Table, name: str) -> tuple[Table, dict[int, int]]:
    """The file's columns as the scene treats them, then the added ones; and where each went."""
    old, moved, used = scene.table, _matched(scene, file), _used(scene)
    made = [i for i, column in enumerate(old.columns) if column.formula or column.counting]
    if missing := sorted(used - {*moved, *made}):
        names = in_words([f"“{_label(scene, i)}”" for i in missing[:_LISTED]])
        own = ", ".join(f"“{column.label}”" for column in file.columns[:_LISTED])
        raise InputError(
            f"The project needs the column{'s' * (len(missing) > 1)} {names}, which {name} lacks. "
            f"It has: {own}{', …' * (len(file.columns) > _LISTED)}."
        )
    columns = list(file.columns)
    for i, j in moved.items():
        ours, theirs = old.columns[i], file.columns[j]
        if ours.kind == theirs.kind or (i in used and ours.can_continue_with(theirs)):
            columns[j] = _treated(theirs, ours)
        elif i in used:
            raise InputError(
                f"“{theirs.name}” in {name} holds {_HOLDS[theirs.kind]}, but the project "
                f"needs {_HOLDS[ours.kind]} there."
            )
    computed = [i for i in made if i not in moved]  # The file's own values come before a formula.
    for i in computed:
        moved[i], ours = len(columns), old.columns[i]
        if ours.counting:
            columns.append(_treated(Column.of_row_numbers(len(file), ours.counting), ours))
        else:
            columns.append(replace(ours, cells=Cells.of(np.full(len(file), np.nan)), formula=""))
    table = plain = Table.of(*columns)
    for i in (i for i in computed if old.columns[i].formula):
        formula = old.parse(old.columns[i].formula).spelled(lambda k: plain.spelling(moved[k]))
        table = table.with_column(moved[i], replace(columns[moved[i]], formula=formula))
        table = table.recomputed(moved[i])
    return table, moved


def _treated(theirs: Column, ours: Column) -> Column:
    """The file's column with our name, and with our scaling unless it has the scaled unit."""
    if ours.scaling != Scaling() and not (ours.unit and theirs.label == ours.label):
        theirs = replace(theirs, cells=ours.scaling.of_cells(theirs.cells), scaling=ours.scaling)
    if ours.kind != theirs.kind:
        theirs = labelled(theirs)
    return replace(theirs, name=ours.name, unit=ours.unit or theirs.unit)


def _suited(axis: AxisStyle, old: Table, new: Table) -> AxisStyle:
    """A range stays if it shows about as much of the new column as it did of the old one."""
    low = -np.inf if axis.low is None else axis.low
    high = np.inf if axis.high is None else axis.high

    def shown(table: Table) -> float:
        own = (column.coordinates for column in table.columns if column.name == axis.column)
        x: Array = next(own, np.zeros(0))
        return np.count_nonzero((low <= x) & (x <= high)) / max(1, int(np.isfinite(x).sum()))

    return axis if shown(new) >= _NEARLY * shown(old) > 0 else replace(axis, low=None, high=None)


def _moved(limits: Limits, old: Table, new: Table, moved: dict[int, int]) -> Limits | None:
    """Barred categories are found again by their labels."""
    if limits.column not in moved:
        return None
    before, after = old.columns[limits.column].levels, new.columns[moved[limits.column]].levels
    labels = {label for code, label in enumerate(before) if code in limits.barred}
    barred = tuple(code for code, label in enumerate(after) if label in labels)
    return replace(limits, column=moved[limits.column], barred=barred)
