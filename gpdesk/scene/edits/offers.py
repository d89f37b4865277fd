"""Gives a column the role that Check has offered for it."""

from dataclasses import replace

from gpdesk.scene.edits.columns import as_category
from gpdesk.scene.edits.tables import with_roles
from gpdesk.scene.scene import Scene


def with_category(scene: Scene, column: int) -> Scene:
    """Add an input of labels. Numbers become labels first."""
    if scene.table.columns[column].kind == "number":
        scene = as_category(scene, column)
    roles = scene.measurements.roles
    return with_roles(scene, replace(roles, x=(*roles.x, column)))


def with_subject(scene: Scene, column: int) -> Scene:
    roles = scene.measurements.roles
    inputs = tuple(i for i in roles.x if i != column)
    return with_roles(scene, replace(roles, x=inputs, subject=column))
