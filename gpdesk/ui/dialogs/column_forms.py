"""The forms that add a column to the table, or change the formula of one."""

from functools import partial

from PySide6.QtWidgets import QMenu, QPushButton, QWidget

from gpdesk.scene.edits import added
from gpdesk.scene.scene import Scene
from gpdesk.table import wording
from gpdesk.ui.controllers.workspace import Workspace
from gpdesk.ui.dialogs.form import Form, SlowForm
from gpdesk.ui.widgets.choice import Choice
from gpdesk.ui.widgets.layouts import digits
from gpdesk.ui.widgets.looks import configured, literal, muted_label

_KINDS = {"number": "numbers", "category": "text, such as names of groups", "date": "dates"}
_HELP = "Use the names of columns, + - * / ^, and functions such as ln, log10, exp, sqrt and abs."
_DATES = " One date minus another, such as 2024-03-31, gives days."
_LISTED = 200  # the most columns that the menu offers


def add_empty(parent: QWidget, workspace: Workspace) -> None:
    def apply() -> None:
        scene = added.add_empty(workspace.scene, name.text(), unit.text(), kind.value)
        workspace.push("Add column", scene)

    form = Form(parent, "Add an empty column", apply)
    name, unit = form.field("Name"), form.field("Unit")
    unit.setPlaceholderText("optional")
    kind = Choice("Holds", "What will be typed into it.", _KINDS, lambda _: None)
    form.form.addRow("Holds", kind)
    form.open()


class FormulaForm(SlowForm):
    """Adds a computed column or, given an index, changes that column's formula."""

    def __init__(self, parent: QWidget, workspace: Workspace, index: int | None = None) -> None:
        table = workspace.scene.table
        own = None if index is None else table.columns[index]
        title = f"Formula of {own.name}" if own else "Add a column from a formula"
        keep = partial(workspace.push, "Change formula" if own else "Add column")
        super().__init__(parent, title, keep)
        self._workspace, self._index, self._scene = workspace, index, workspace.scene
        self.setMinimumWidth(digits(self, 70))
        if own is None:
            self.name, self.unit = self.field("Name"), self.field("Unit")
            self.unit.setPlaceholderText("optional")
        self.formula = self.field("Formula", own.formula if own else "")
        usable = [i for i, c in enumerate(table.columns) if c.kind != "category" and i != index]
        insert = configured(QPushButton("Insert a column"), autoDefault=False)
        insert.setMenu(menu := QMenu(insert))
        for column in (table.columns[i] for i in usable[:_LISTED]):
            text = literal(wording.shortened(column.label, 60))
            menu.addAction(text, partial(self._insert, f"[{column.label}]"))
        self.form.addRow("", insert)
        dates = _DATES * any(column.kind == "date" for column in table.columns)
        clearing = " Clear the formula to keep the values as they are." * bool(own)
        self.form.addRow("", muted_label(_HELP + dates + clearing))
        self.formula.setPlaceholderText(f"such as 2 * {workspace.scene.measurements.y.name}")

    def _insert(self, name: str) -> None:
        self.formula.deselect()
        self.formula.insert(name)
        self.formula.setFocus()

    def submit(self) -> None:
        self._scene, formula = self._workspace.scene, self.formula.text()
        if self._index is None:
            name, unit = self.name.text(), self.unit.text()
            work = partial(added.add_computed, self._scene, name, unit, formula)
        else:
            work = partial(added.with_formula, self._scene, self._index, formula)
        self.start("Computing…", work)

    def _finish(self, scene: Scene) -> None:
        if self._workspace.scene is self._scene:
            super()._finish(scene)
        else:  # A file that was being read has arrived meanwhile, and must not be overwritten.
            self.problem.setText("The table has changed meanwhile. Press OK again.")
