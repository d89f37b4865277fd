"""The form for each input's bounds, step or allowed categories in the next runs."""

from collections.abc import Collection
from dataclasses import replace
from functools import partial

from PySide6.QtWidgets import QGridLayout, QLineEdit, QWidget

from gpdesk.errors import InputError
from gpdesk.gp.kernels.families import LENGTH
from gpdesk.scene.answers.objectives import factors_of, is_whole
from gpdesk.scene.inputs import Input
from gpdesk.scene.plan import Limits
from gpdesk.table import wording
from gpdesk.table.table import Column
from gpdesk.ui.controllers.workspace import Workspace
from gpdesk.ui.dialogs.form import Form
from gpdesk.ui.widgets.choice import TickList
from gpdesk.ui.widgets.looks import configured, plain_label, short_label

_HEADINGS = "From", "To", "Step"


class LimitsForm(Form):
    def __init__(self, parent: QWidget, workspace: Workspace) -> None:
        super().__init__(parent, "Bounds and steps", self._keep)
        self._workspace, scene = workspace, workspace.scene
        self._rows: list[tuple[int, Input, list[QLineEdit] | TickList]] = []
        grid = QGridLayout()
        self.form.addRow(grid)
        self.form.addRow(
            plain_label("Steps count up from the lower bound. Type “any” for no steps.")
        )
        for i, heading in enumerate(_HEADINGS):
            grid.addWidget(plain_label(heading), 0, i + 1)
        inputs = zip(scene.measurements.roles.x, factors_of(scene), strict=True)
        for row, (index, each) in enumerate(inputs, 1):
            grid.addWidget(short_label(each.column.label, 24), row, 0)
            add = _add_levels if each.category else partial(_add_range, is_whole(scene, each))
            self._rows.append((index, each, add(grid, row, each, scene.plan.limits_of(index))))

    def _keep(self) -> None:
        """Store the limits. Columns that are not inputs at present keep their old ones."""
        scene = self._workspace.scene
        others = (old for old in scene.limits if old.column not in scene.measurements.roles.x)
        limits = (*others, *(_read(*row, scene.plan.limits_of(row[0])) for row in self._rows))
        self._workspace.push("Set bounds", replace(scene, limits=limits))


def _add_levels(grid: QGridLayout, row: int, each: Input, limits: Limits) -> TickList:
    levels = dict(enumerate(each.column.levels))

    def offer(ticked: Collection[int]) -> None:
        ticks.offer(levels, ticked)

    ticks = TickList(f"{each.column.label} levels", "Those that may be used.", offer)
    offer(set(levels) - set(limits.barred))
    grid.addWidget(ticks, row, 1, 1, len(_HEADINGS))
    return ticks


def _add_range(
    whole: bool, grid: QGridLayout, row: int, each: Input, limits: Limits
) -> list[QLineEdit]:
    column, fields = each.column, []
    ends = limits.low, limits.high
    texts = ["" if end is None else wording.cell(end * column.scale, column) for end in ends]
    unstepped = "" if limits.step is None else "any"
    texts.append(wording.value_text(limits.step, LENGTH, column) if limits.step else unstepped)
    hints = each.text(each.low), each.text(each.high), "1" if whole else "any"
    for i, (heading, text, hint) in enumerate(zip(_HEADINGS, texts, hints, strict=True)):
        name = f"{column.label} {heading.lower()}"
        fields.append(configured(QLineEdit(text), placeholderText=hint, accessibleName=name))
        grid.addWidget(fields[-1], row, i + 1)
    grid.addWidget(plain_label(_unit_of_step(column)), row, len(_HEADINGS) + 1)
    return fields


def _unit_of_step(column: Column) -> str:
    return "days, or as typed: 2 weeks" if column.kind == "date" else column.unit


def _read(index: int, each: Input, controls: list[QLineEdit] | TickList, old: Limits) -> Limits:
    column = each.column
    if isinstance(controls, TickList):
        if not controls.ticked:
            raise InputError(f"Allow at least one category of “{column.name}”.")
        barred = tuple(c for c in range(len(column.levels)) if c not in controls.ticked)
        return Limits(index, barred=barred)
    *ends, step = (field.text().strip() for field in controls)
    low, high = (wording.read_position(end, column) if end else None for end in ends)
    free = step.casefold() == "any"
    size = 0.0 if free else wording.read_value(step, LENGTH, column) if step else None
    # The step is displayed rounded, so keep the exact one unless it was edited.
    size = size if controls[-1].isModified() else old.step
    least, most = each.low if low is None else low, each.high if high is None else high
    if least > most:
        raise InputError(f"“{column.name}” cannot go from {each.text(least)} to {each.text(most)}.")
    if each.log and least <= 0:
        raise InputError(f"“{column.name}” is on a log scale, so it must be above 0.")
    if size is not None and size <= 0 and not free:
        raise InputError(f"The step of “{column.name}” must be above 0.")
    return Limits(index, low, high, size)
