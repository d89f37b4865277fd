"""Keeps what refers to a column true when the column changes: its axis, and places along it."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

from gpdesk.analysis.planning.rules import respelled
from gpdesk.scene.answers.places import namesake
from gpdesk.scene.figure_style import AxisStyle
from gpdesk.scene.scene import Scene
from gpdesk.table.expression import spellings
from gpdesk.table.measurements import Roles
from gpdesk.table.table import Column, Scaling

Axes = tuple[AxisStyle, ...]


def renamed(scene: Scene, old: Column, new: Column) -> Scene:
    """Carry the axis, the rules and a file of places over to a column's new name and unit."""
    scene = _with_spelling(scene, old.name, _spelling(new.name))
    if (where := scene.where) and where.file is not None:
        file = where.file
        if (i := namesake(old, file)) is not None:
            theirs = file.columns[i]
            unit = new.unit if theirs.unit == old.unit else theirs.unit
            file = file.with_column(i, replace(theirs, name=new.name, unit=unit))
        scene = replace(scene, where=replace(where, file=file))

    def carried(axes: Axes) -> Axes:
        others = (axis for axis in axes if axis.column not in (old.name, new.name))
        return (*others, *(replace(a, column=new.name) for a in axes if a.column == old.name))

    # An axis of the new name stays with a column that has that name already.
    taken = any(column.name == new.name for column in scene.table.columns)
    return scene if taken else _with_axes(scene, carried)


def rescaled(scene: Scene, name: str, scaling: Scaling) -> Scene:
    """Convert the axis to new units, and have the rules convert the column back to its old ones."""
    shift = f" {'-' if scaling.shift < 0 else '+'} {abs(scaling.shift):.12g}" * bool(scaling.shift)
    before = f"({1 / scaling.factor:.12g} * {_spelling(name)}{shift})"
    return with_ends(_with_spelling(scene, name, before), name, scaling)


def renumbered(roles: Roles, moved: Mapping[int, int]) -> Roles:
    """The roles, once the columns have moved from their old indices to new ones."""
    optional: dict[str, Any] = {role: moved[i] for role, i in roles.optional.items()}
    return replace(roles, x=tuple(moved[i] for i in roles.x), y=moved[roles.y], **optional)


def removed(scene: Scene, name: str) -> Scene:
    """Drop the axis, which a later column of the same name would inherit."""
    return _with_axes(scene, lambda axes: tuple(axis for axis in axes if axis.column != name))


def with_ends(scene: Scene, name: str, scaling: Scaling | None) -> Scene:
    """Convert an axis's typed ends to new units or, with None, drop them. A zoom is dropped."""
    style = scene.figure.axis(name)
    ends = style.low, style.high
    low, high = (None if end is None or not scaling else float(scaling(end)) for end in ends)
    figure = scene.figure.with_axis(replace(style, low=low, high=high))
    return replace(removed(scene, name), figure=figure)


def without_places(scene: Scene) -> Scene:
    """Clear the places typed for predictions and areas, once the inputs mean something else."""
    if where := scene.where:
        where = replace(where, first="", last="", reach="", step="", typed="", period="")
    return replace(scene, where=where, span=scene.span and replace(scene.span, first="", last=""))


def along_other_inputs(scene: Scene, inputs: list[Column]) -> Scene:
    """A file of places stays only if it names the new inputs, as it would else be read in order."""
    where = scene.where
    if where and where.file is not None and not all(where.file.named(c.name) for c in inputs):
        scene = replace(scene, where=replace(where, file=None))
    return without_places(scene)


def _spelling(name: str) -> str:
    return name if name.isidentifier() and name[0].isalpha() else f"[{name}]"


def _with_spelling(scene: Scene, name: str, text: str) -> Scene:
    """Write `text` wherever a rule names this column."""
    names = [column.name for column in scene.table.columns]
    known = spellings({own: i for i, own in enumerate(names)})

    def spell(i: int) -> str:
        return text if names[i] == name else _spelling(names[i])

    return replace(scene, rules=tuple(respelled(rule, known, spell) for rule in scene.rules))


def _with_axes(scene: Scene, change: Callable[[Axes], Axes]) -> Scene:
    figure = replace(scene.figure, axes=change(scene.figure.axes))
    display = replace(scene.display, zooms=change(scene.display.zooms))
    return replace(scene, figure=figure, display=display)
