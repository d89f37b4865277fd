"""Where `gpdesk fit` predicts."""

from argparse import Namespace
from contextlib import suppress
from dataclasses import replace

from gpdesk.arrays import Array
from gpdesk.cli.reading import side_table
from gpdesk.errors import InputError
from gpdesk.files.projects.project import Project
from gpdesk.scene.answers.periods import period_of, periods
from gpdesk.scene.answers.places import grid, places_in
from gpdesk.scene.answers.where import asked, places_of, runs_in_time
from gpdesk.scene.requests import Where
from gpdesk.scene.scene import Scene
from gpdesk.table.table import Table

_GRID = 200  # points along a single input, unless --grid is given


def request(scene: Scene, options: Namespace) -> Where | None:
    """What the options ask for. A project's stored request counts only under `--like`."""
    file = _file_of_places(scene, options) if options.at else None
    stored = asked(scene) if options.like and scene.where else None
    if options.ahead is not None or options.totals is not None:
        return _forecast(scene, options, stored, file)
    if options.at:
        return Where("file", file=file)
    if options.grid is not None:
        return Where("grid", count=options.grid)
    if not stored and scene.several and runs_in_time(scene):
        with suppress(InputError):  # No later row may have the drivers without y.
            places_of(Where("ahead"), scene.measurements)
            return Where("ahead")
    return stored


def _forecast(scene: Scene, options: Namespace, stored: Where | None, file: Table | None) -> Where:
    if options.grid is not None or (options.at and not scene.several):
        raise InputError(
            "A forecast cannot go with --grid, and takes --at only for the future values of "
            "further inputs."
        )
    where = stored if stored and stored.way == "ahead" else Where("ahead")
    reach = where.reach if options.ahead is None else options.ahead
    where = replace(where, reach=reach, file=file or where.file)
    if options.totals is None:
        return where
    if scene.measurements.timeline is None:
        raise InputError("--totals needs a series: 12 or more dates, or evenly spaced numbers.")
    where = replace(where, summed="total", period=options.totals.lower().removesuffix("s"), step="")
    if period_of(where, scene.measurements, None) != where.period:
        offered = ", ".join(periods(scene.measurements)) or "a whole number of steps, such as 12"
        raise InputError(f"For these data, --totals takes: {offered}.")
    return where


def places(saved: Project, where: Where | None, options: Namespace) -> Array:
    """The x to predict at. With several inputs the default is the fitted rows, not a grid."""
    measurements, model = saved.scene.measurements, saved.scene.model
    if where and options.grid is None:
        if where.way == "file" and where.file is not None:
            return places_in(where.file, measurements)
        return places_of(where, measurements, model.log_inputs, saved.scene.blends)
    if options.grid is None and len(measurements.roles.x) > 1:
        return measurements.data().x
    count = _GRID if options.grid is None else options.grid
    return grid(measurements, count, saved.view, model.log_inputs, blends=saved.scene.blends)


def with_offsets(table: Table, where: Where | None) -> Table:
    """Predictions at a file's rows take its offsets, which tell the repeated hour apart."""
    file = where.file if where and where.way == "file" else None
    zones = {column.name: column.zone for column in (file.columns if file else ()) if column.zone}
    columns = (replace(c, zone=zones.get(c.name, c.zone)) if c.zone else c for c in table.columns)
    return replace(table, columns=tuple(columns))


def _file_of_places(scene: Scene, options: Namespace) -> Table:
    """The table of `--at`, with its times on the clock of the data."""
    table = side_table(options.at, options, scene.table)
    dates = [column for column in scene.measurements.inputs if column.kind == "date"]
    own = {column.name: column for column in dates}
    moved = (c.on_clock_of(own.get(c.name, dates[0])) if dates else c for c in table.columns)
    return replace(table, columns=tuple(moved))
