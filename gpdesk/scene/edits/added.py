"""Columns that the user adds to the table: empty ones, and those computed from a formula."""

from dataclasses import replace

import numpy as np

from gpdesk.arrays import Array
from gpdesk.errors import InputError
from gpdesk.scene.edits import references
from gpdesk.scene.edits.tables import with_measurements, with_table
from gpdesk.scene.scene import Scene
from gpdesk.table.cells import Cells
from gpdesk.table.measurements import Measurements
from gpdesk.table.table import Column, Kind, Scaling, Table


def add_empty(scene: Scene, name: str, unit: str = "", kind: Kind = "number") -> Scene:
    table, name = scene.table, name.strip()
    if not name:
        raise InputError("A column needs a name.")
    if any(column.name == name for column in table.columns):
        raise InputError(f"There is already a column “{name}”.")
    column = Column(name, Cells.of(np.full(len(table), np.nan)), unit.strip(), kind)
    return with_table(scene, table.respelled((*table.columns, column)))


def add_computed(scene: Scene, name: str, unit: str, formula: str) -> Scene:
    if not formula.strip():
        raise InputError("Type a formula.")
    return with_formula(add_empty(scene, name, unit), len(scene.table.columns), formula)


def with_formula(scene: Scene, index: int, formula: str) -> Scene:
    """Compute a column from a formula. With an empty one, it keeps its values as plain cells."""
    table, old = scene.table, scene.table.columns[index]
    if not formula.strip():
        return with_table(scene, table.with_column(index, replace(old, formula="")))
    new = _defined(table, index, formula)
    if new.formula != old.formula and old.scaling != Scaling():
        raise InputError(f"“{old.name}” has been scaled, so its formula is fixed. Add a new one.")
    if new.kind != old.kind:
        check_unused(table, index, "change between numbers and dates")
        scene = references.with_ends(scene, old.name, None)
    table = table.with_column(index, new).recomputed(index)
    sources = (table.columns[i].values for i in table.sources(index))
    if np.isnan(table.columns[index].values).all() and _some_row_has_all(*sources):
        raise InputError(
            "This gives no number in any row. Does it divide by 0, or take the root or the "
            "logarithm of a negative number?"
        )
    if index in scene.columns_in_use:
        return with_measurements(scene, replace(scene.measurements, table=table))
    return with_table(scene, table)


def is_added(scene: Scene, index: int) -> bool:
    """Whether the column is not one of the file's, which Reload needs to find again."""
    return index >= (len(scene.source.labels) if scene.source else 0)


def remove(scene: Scene, index: int) -> Scene:
    table = scene.table
    name = table.columns[index].name
    if not is_added(scene, index):
        raise InputError(f"“{name}” comes from the file. Only an added column can be removed.")
    if index in scene.columns_in_use:
        raise InputError(f"“{name}” is being fitted. Choose another column in its place first.")
    check_unused(table, index, "be removed")

    columns = table.columns[:index] + table.columns[index + 1 :]
    moved = {i: i - (i > index) for i in range(len(table.columns))}

    def without(each: Scene) -> Scene:
        roles = references.renumbered(each.measurements.roles, moved)
        return each.with_response(measurements=Measurements(Table(columns, each.table.uses), roles))

    limits = (replace(own, column=moved[own.column]) for own in scene.limits if own.column != index)
    return replace(references.removed(scene, name), limits=tuple(limits)).for_each(without)


def check_unused(table: Table, index: int, change: str) -> None:
    """Refuse a change to a column that would silently alter what a formula gives."""
    for i, column in enumerate(table.columns):
        if index in table.sources(i):
            name = table.columns[index].name
            raise InputError(f"“{name}” cannot {change}: “{column.name}” is computed from it.")


def _defined(table: Table, index: int, formula: str) -> Column:
    """The column with its formula checked and spelled out, but with its old cells."""
    column, expression = table.columns[index], table.parse(formula.strip().removeprefix("="))
    if any(token.text.lower() == "log" and token.variable is None for token in expression.tokens):
        # Spreadsheets mean base 10 by it, and statistics programs mean base e.
        raise InputError("“log” can be read in two ways. Write ln or log10.")
    for i in sorted(expression.variables):
        source = table.columns[i]
        if source.kind == "category":
            raise InputError(f"“{source.name}” holds text, and a formula needs numbers or dates.")
        if i == index:
            raise InputError(f"“{source.name}” cannot be computed from itself.")
        if i > index and source.formula:
            raise InputError(
                f"“{source.name}” is computed after this column, so it cannot be used."
            )
    dates = [i for i in expression.variables if table.columns[i].kind == "date"]
    kind: Kind = "date" if expression.is_date(dates) else "number"
    return replace(column, kind=kind, formula=expression.spelled(table.spelling).strip())


def _some_row_has_all(*columns: Array) -> bool:
    return bool(np.logical_and.reduce([np.isfinite(values) for values in columns]).any())
