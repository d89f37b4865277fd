"""Forms and menus that edit the table: a typed point, many rows at once, or a column."""

from functools import partial

from PySide6.QtWidgets import QMenu, QWidget

from gpdesk.arrays import Array, Indices
from gpdesk.errors import InputError
from gpdesk.scene.edits import added, columns, rows, tables
from gpdesk.scene.view import column_across
from gpdesk.table import wording
from gpdesk.table.table import Use
from gpdesk.ui.controllers.workspace import Workspace
from gpdesk.ui.dialogs.column_forms import FormulaForm, add_empty
from gpdesk.ui.dialogs.form import Form
from gpdesk.ui.widgets.choice import Choice
from gpdesk.ui.widgets.looks import literal, short_label

USES = {Use.HELD_OUT: "Hold out", Use.MASKED: "Mask", Use.FITTED: "Fit"}
_WAYS = {
    "last": "the last share of the rows",
    "random": "a random share of the rows",
    "rows": "a range of rows",
}


def add_point(parent: QWidget, workspace: Workspace, x: Array | None = None) -> None:
    """Ask for a new point. If `x` is given, only y remains to be typed."""

    def apply() -> None:
        pairs = zip(fields, axes, strict=True)
        point = [wording.read_position(field.text(), column) for field, column in pairs]
        point += [float(answer.value)] if labels else []
        workspace.push("Add point", tables.add_point(workspace.scene, *point))

    measurements = workspace.scene.measurements
    labels = measurements.labels
    axes = measurements.inputs + [measurements.y] * (not labels)
    form = Form(parent, "Add point", apply)
    fields = [form.field(column.label) for column in axes]
    if labels:
        name = measurements.table.columns[measurements.roles.y].name
        answer = Choice(name, "", dict(enumerate(labels)), lambda _: None)
        form.form.addRow(short_label(name, 40), answer)
    if x is not None:
        for field, column, value in zip(fields, axes, x, strict=False):
            field.setText(wording.cell(float(column.cells_at(value)), column))
        fields[-1].setFocus()
    form.open()


def rename_column(parent: QWidget, workspace: Workspace, index: int) -> None:
    def apply() -> None:
        scene = columns.rename(workspace.scene, index, name.text(), unit.text())
        workspace.push("Rename column", scene)

    column = workspace.scene.table.columns[index]
    form = Form(parent, "Rename column", apply)
    name, unit = form.field("Name", column.name), form.field("Unit", column.unit)
    form.open()


def scale_column(parent: QWidget, workspace: Workspace, index: int) -> None:
    def apply() -> None:
        low, high = (wording.read_number(field.text()) for field in fields)
        workspace.push("Scale column", columns.scale_to(workspace.scene, index, low, high))

    form = Form(parent, f"Scale {workspace.scene.table.columns[index].name}", apply)
    fields = [form.field("Lowest value", "-1"), form.field("Highest value", "1")]
    form.open()


def follow_columns(menu: QMenu, workspace: Workspace) -> None:
    """Make the menu add columns, and list those that were added or have a role."""

    def fill() -> None:
        for old in menu.findChildren(QMenu):
            old.deleteLater()
        menu.clear()
        add_new_column_actions(menu, workspace)
        menu.addSeparator()
        scene = workspace.scene
        own = (i for i in range(len(scene.table.columns)) if added.is_added(scene, i))
        for index in dict.fromkeys((*scene.measurements.roles.columns, *own)):
            title = literal(wording.elided(scene.table.columns[index].label, 60))
            add_column_actions(menu.addMenu(title), workspace, index)

    menu.aboutToShow.connect(fill)


def add_new_column_actions(menu: QMenu, workspace: Workspace) -> None:
    window = _window_of(workspace)
    menu.addAction("Add an empty column…", partial(add_empty, window, workspace))
    menu.addAction("Add a column from a formula…", lambda: FormulaForm(window, workspace).open())


def add_column_actions(menu: QMenu, workspace: Workspace, index: int) -> None:
    window = _window_of(workspace)
    numeric = workspace.scene.table.columns[index].kind == "number"
    standardise = partial(workspace.edit, "Standardise", columns.standardise, index)
    menu.addAction("Standardise", standardise).setEnabled(numeric)
    scale = partial(scale_column, window, workspace, index)
    menu.addAction("Scale to a range…", scale).setEnabled(numeric)
    categorise = partial(workspace.edit, "Treat as categories", columns.as_category, index)
    menu.addAction("Treat as categories", categorise).setEnabled(numeric)
    menu.addAction("Rename…", partial(rename_column, window, workspace, index))
    if workspace.scene.table.columns[index].formula:
        menu.addAction("Change the formula…", lambda: FormulaForm(window, workspace, index).open())
    if added.is_added(workspace.scene, index):
        remove = partial(workspace.edit, "Remove column", added.remove, index)
        menu.addAction("Remove", remove)


def _window_of(workspace: Workspace) -> QWidget:
    window = workspace.parent()
    assert isinstance(window, QWidget)
    return window


class ChooseRows(Form):
    """The form that holds out or masks a range or a share of the rows."""

    def __init__(self, parent: QWidget, workspace: Workspace) -> None:
        super().__init__(parent, "Hold out or mask rows", self._use)
        self._workspace = workspace
        tip = "Held-out rows test the fit. Masked rows are ignored. Neither is deleted."
        self.use = Choice("What to do", tip, USES, lambda _: None)
        ways = _WAYS | {"x": f"a range of {column_across(workspace.scene.measurements).name}"}
        self.way = Choice("Which rows", "How the rows are chosen.", ways, self._ask_for)
        self.form.addRow(self.use, self.way)
        self.share = self.field("Percent", "25")
        self.first, self.last = self.field("From"), self.field("To")
        self._ask_for("last")

    def _ask_for(self, way: str) -> None:
        for field in self.share, self.first, self.last:
            self.form.setRowVisible(field, (field is self.share) == (way in ("last", "random")))
        count = str(len(self._workspace.scene.table))
        self.first.setText("1" if way == "rows" else "")
        self.last.setText(count if way == "rows" else "")

    def _use(self) -> None:
        if not len(chosen := self._rows()):
            raise InputError("That chooses no rows.")
        scene = tables.use_rows(self._workspace.scene, chosen, self.use.value)
        self._workspace.push(f"{USES[self.use.value]} rows", scene)

    def _rows(self) -> Indices:
        measurements = self._workspace.scene.measurements
        ends = self.first.text(), self.last.text()
        if self.way.value == "rows":
            return rows.numbered(measurements, *(int(wording.read_number(end)) for end in ends))
        if self.way.value == "x":
            low, high = (wording.read_position(end, column_across(measurements)) for end in ends)
            return rows.between(measurements, low, high)
        share = wording.read_number(self.share.text().strip().removesuffix("%")) / 100
        if not 0 < share <= 1:
            raise InputError("The share lies between 0 and 100 percent.")
        choose = rows.last_share if self.way.value == "last" else rows.random_share
        return choose(measurements, share)
