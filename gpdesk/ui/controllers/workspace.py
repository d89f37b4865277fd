"""The current scene, its history and the selection. Every edit passes through here."""

from collections.abc import Callable
from typing import Any

import numpy as np
from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QUndoCommand, QUndoStack

from gpdesk.arrays import Indices
from gpdesk.errors import InputError
from gpdesk.gp.model import Model
from gpdesk.scene.edits.tables import with_display
from gpdesk.scene.scene import Scene
from gpdesk.scene.view import View
from gpdesk.ui.widgets.keyboard import commit_focused_field

_UNDO_LIMIT = 500


class Workspace(QObject):
    """Holds the scene and its undo stack. A `gesture` is a drag, whose edits undo as one."""

    changed = Signal(object)  # the scene
    opened = Signal(object)  # a new document's view, or None; `changed` is emitted next
    rescaled = Signal()  # Training has put other inputs, or y, on another scale.
    selected = Signal()
    refused = Signal(str)  # why an edit could not be made
    drawing_wanted = Signal(str)  # what to draw on the map: "boundary", "area" or "section"

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.scene = Scene.blank()
        self.leader = self.scene.model  # `FitController.leader`, whose scales the axes may follow
        self.selection: Indices = np.arange(0)
        self.history = QUndoStack(self)
        self.history.setUndoLimit(_UNDO_LIMIT)
        self.gesture: object | None = None
        self._refusal = ""  # why the latest edit was refused

    def edit(self, label: str, change: Callable[..., Scene], *args: Any, **kwargs: Any) -> bool:
        """Make `change(scene, ...)` the scene, as one step of undo. False if it was refused."""
        try:
            scene = change(self.scene, *args, **kwargs)
        except InputError as error:
            self._refusal = str(error)
            self.refused.emit(self._refusal)
            return False
        self.push(label, scene)
        return True

    def set_display(self, field: str, value: object) -> None:
        self.edit("Change display", with_display, **{field: value})

    def show_response(self, index: int) -> None:
        self.edit("Show another result", Scene.showing, index)

    def commit_typing(self) -> bool:
        """Commit the field that is being typed in. If that is refused, return False."""
        self._refusal = ""
        commit_focused_field()
        if self._refusal:
            self.refused.emit(f"{self._refusal} Correct it, or repeat the command to leave it out.")
        return not self._refusal

    def type_into(self, field: object, change: Callable[..., Scene], **kwargs: Any) -> None:
        """Make an edit that merges with the one before, if that came from the same field."""
        self.push("Typing", change(self.scene, **kwargs), series=field)

    def push(self, label: str, scene: Scene, *, series: object = None) -> None:
        """Steps that follow one another in the same `series`, or drag, are undone as one."""
        if scene != self.scene:
            self.history.push(_Snapshot(label, self, scene, self.gesture or series))

    def begin_gesture(self) -> None:
        """Until `end_gesture`, edits merge into one step, and training waits."""
        self.gesture = object()

    def end_gesture(self) -> None:
        self.gesture = None
        self.changed.emit(self.scene)

    def open(self, scene: Scene, view: View | None = None) -> None:
        self.history.clear()
        self.scene, self.gesture = scene, None
        self.select(np.arange(0))
        self.opened.emit(view)
        self.changed.emit(scene)

    def follow(self, leader: Model) -> None:
        before, self.leader = self.leader, leader
        transformed = leader.likelihood.scale is not before.likelihood.scale
        if transformed or leader.log_inputs != before.log_inputs:
            self.rescaled.emit()

    def select(self, rows: Indices) -> None:
        self.selection = rows
        self.selected.emit()

    def show(self, scene: Scene) -> None:
        renumbered = len(scene.table) != len(self.scene.table)
        self.scene = scene
        if renumbered:
            self.gesture = None  # The dragged row's number may now mean another row.
        if renumbered and len(self.selection):
            self.select(np.arange(0))
        self.changed.emit(scene)


class _Snapshot(QUndoCommand):
    """One step of undo: the scenes before and after an edit."""

    def __init__(self, label: str, workspace: Workspace, after: Scene, series: object) -> None:
        super().__init__(label)
        self._workspace, self.series = workspace, series
        self._before, self.after = workspace.scene, after

    def id(self) -> int:
        return 1

    def mergeWith(self, other: QUndoCommand) -> bool:
        if not (isinstance(other, _Snapshot) and self.series and other.series is self.series):
            return False
        self.after = other.after
        return True

    def redo(self) -> None:
        self._workspace.show(self.after)

    def undo(self) -> None:
        self._workspace.show(self._before)
