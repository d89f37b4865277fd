"""The Edit menu."""

from dataclasses import replace
from functools import partial

import numpy as np
from PySide6.QtCore import QMimeData
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QApplication

from gpdesk.scene.edits import runs, tables
from gpdesk.scene.scene import Scene
from gpdesk.table.table import Use
from gpdesk.ui.dialogs import table_forms
from gpdesk.ui.menus.menu import Menu
from gpdesk.ui.shell import Shell
from gpdesk.ui.widgets.looks import icon
from gpdesk.ui.widgets.notices import Remedy


class EditMenu(Menu):
    def __init__(self, shell: Shell) -> None:
        super().__init__("&Edit", shell)
        workspace, history = shell.workspace, shell.workspace.history
        self.undo = self._add_step(history.createUndoAction(self, "&Undo"), "Undo", "Ctrl+Z")
        redo = history.createRedoAction(self, "&Redo")
        self.redo = self._add_step(redo, "Redo", "Ctrl+Shift+Z; Ctrl+Y")
        self.addSeparator()
        self.add("&Copy figure", shell.exports.copy_figure, "Ctrl+C; Ctrl+Ins")
        self.add("&Paste data", self._paste, "Ctrl+V; Shift+Ins")
        self.addSeparator()
        self.add("&Add point…", partial(table_forms.add_point, shell, workspace), "Ctrl+Shift+A")
        remove = self.add("&Delete selected", self._remove, "Del; Backspace")
        self.add("&Select all", self._select_all, "Ctrl+A")
        uses = [
            self.add("&Mask selected", partial(self._use, Use.MASKED), "Ctrl+K"),
            self.add("&Hold out selected", partial(self._use, Use.HELD_OUT), "Ctrl+T"),
            self.add("&Fit selected again", partial(self._use, Use.FITTED), "Ctrl+U"),
        ]
        self._failed = self.add("Mark selected as fa&iled", self._fail)
        self.of_selection = [*uses, self._failed, remove]
        choose = self.add("H&old out or mask rows…", self._choose_rows)
        self._candidates = self._add_candidates()
        self.of_rows = [choose, *self.of_selection, self._candidates]
        table_forms.follow_columns(self.addMenu("Co&lumns"), workspace)
        self.addSeparator()
        tip = "Let the mouse add, move and remove imported points"
        self.editable = self.add(
            "&Edit points", self._toggle_editable, "Ctrl+E", "edit", tip, checkable=True
        )
        workspace.selected.connect(self.refresh)

    def follow(self, scene: Scene) -> None:
        self.editable.setChecked(scene.editable)
        self.editable.setVisible(scene.source is not None)
        for action in self._candidates, self._failed:
            action.setVisible(scene.of_opened_data)
        for action in self.of_selection:
            action.setEnabled(len(self._workspace.selection) > 0)

    def _add_step(self, action: QAction, name: str, keys: str) -> QAction:
        action.setIcon(icon(name.lower()))
        action.setIconText(name)
        action.setShortcuts(QKeySequence.listFromString(keys))
        self.addAction(action)
        return action

    def _add_candidates(self) -> QAction:
        menu, workspace = self.addMenu("Ca&ndidate runs"), self._workspace
        take = partial(workspace.edit, "List candidates", runs.list_unmeasured)
        self.add("Allow only the &rows without a result", take, under=menu)
        self.add("Allow only the rows of a &file…", self._choose_candidates, under=menu)
        drop = self.add("&Drop the list", self._drop_list, under=menu)
        menu.aboutToShow.connect(lambda: drop.setEnabled(len(runs.candidates(workspace.scene)) > 0))
        return menu.menuAction()

    def _paste(self) -> None:
        self._shell.documents.take(QApplication.clipboard().mimeData() or QMimeData())

    def _remove(self) -> None:
        self._workspace.edit("Delete points", tables.remove_rows, self._workspace.selection)

    def _select_all(self) -> None:
        self._workspace.select(np.arange(len(self._workspace.scene.table)))

    def _use(self, use: Use) -> None:
        workspace = self._workspace
        workspace.edit(f"{table_forms.USES[use]} rows", tables.use_rows, workspace.selection, use)
        workspace.select(np.arange(0))

    def _fail(self) -> None:
        self._workspace.edit("Mark as failed", runs.fail_rows, self._workspace.selection)
        self._workspace.select(np.arange(0))

    def _choose_rows(self) -> None:
        table_forms.ChooseRows(self._shell, self._workspace).open()

    def _choose_candidates(self) -> None:
        self._shell.reloader.choose_candidates()

    def _drop_list(self) -> None:
        workspace, rows = self._workspace, runs.candidates(self._workspace.scene)
        workspace.edit("Drop the list", runs.drop_list)
        delete = partial(workspace.edit, "Delete rows", tables.remove_rows, rows)
        sentence = "Any setting may be suggested again. The list's rows are still in the table."
        self._shell.notices.inform("edit", sentence, Remedy("Delete them", delete))

    def _toggle_editable(self) -> None:
        self._workspace.edit("Edit points", replace, editable=not self._workspace.scene.editable)
