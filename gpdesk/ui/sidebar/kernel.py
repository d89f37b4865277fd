"""The kernel builder: a row for each factor and a slider for each hyperparameter."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import groupby
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QBoxLayout, QGridLayout, QMenu, QToolButton, QWidget

from gpdesk.gp.kernels.families import FAMILIES, Family
from gpdesk.gp.kernels.kernel import Term
from gpdesk.gp.kernels.terms import TermSummary
from gpdesk.gp.model import Model
from gpdesk.gp.training.space import scales
from gpdesk.scene import notation
from gpdesk.scene.edits import models
from gpdesk.scene.scales import modelled_sample
from gpdesk.scene.scene import Scene
from gpdesk.table.wording import elided
from gpdesk.text import in_words
from gpdesk.ui.controllers.workspace import Workspace
from gpdesk.ui.sidebar.value_row import ValueRow
from gpdesk.ui.widgets.choice import Choice
from gpdesk.ui.widgets.keyboard import stops
from gpdesk.ui.widgets.layouts import FLUSH, digits, hbox, panel, vbox
from gpdesk.ui.widgets.looks import (
    ElidedLabel,
    configured,
    icon_button,
    muted_label,
    plain_label,
)

# So that the panel fits a small screen, a longer kernel shows one term at a time, and a parameter
# with more inputs shows one input at a time. Several inputs leave room for fewer rows.
_MOST_ROWS, _MOST_ROWS_OF_SEVERAL, _MOST_INPUTS = 10, 7, 3


@dataclass(frozen=True)
class _Line:
    """A line of the grid, and what decides whether it is shown."""

    widgets: tuple[QWidget, ...]
    term: int | None
    input: int | None = None
    picker: Choice | None = None  # It chooses the one input to show.


class KernelPanel(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace, self._leader = workspace, workspace.scene.model
        self._structure: list[list[Family]] = []
        self._inputs: list[tuple[int | None, str]] = []
        self._has_subjects = False
        self._noise_name = ""
        self._body = QWidget()
        self._note = muted_label()
        self._column = vbox(self._body, self._note, margins=FLUSH, spacing=3)
        self._term = self._input = 0  # the ones to show, where only one is shown at a time
        self._lines: list[_Line] = []
        self._terms: Choice | None = None
        self._pickers: list[tuple[Choice, list[int]]] = []
        self.setLayout(self._column)
        self.rows: list[ValueRow] = []
        self.families: list[Choice] = []

    def edit(self, label: str, change: Callable[..., Scene], *args: Any) -> bool:
        """Apply a kernel edit. An Automatic model is first replaced by its leading model."""
        leader = self._leader
        return self._workspace.edit(label, lambda s: change(models.by_hand(s, leader), *args))

    def show_model(self, scene: Scene, shown: Model) -> None:
        """Show the scene's model with the numbers of `shown`. If it is Automatic, show `shown`."""
        if scene.model.automatic and any(row.field.isModified() for row in self.rows):
            return  # Rebuilding for a new leading model would remove the field being typed in.
        model = self._leader = shown if scene.model.automatic else scene.model.at(shown.numbers)
        structure = [[f.family for f in term.factors] for term in model.kernel.terms]
        columns = scene.measurements.inputs
        inputs = [(v.input, columns[v.input or 0].name) for v in model.hyperparameters]
        subjects = scene.measurements.subject is not None
        form = structure, inputs, subjects, _noise_name(model, scene)
        if form != (self._structure, self._inputs, self._has_subjects, self._noise_name):
            if len(structure) == len(self._structure) + 1:
                self._term = len(structure) - 1  # A term that was just added is shown.
            self._term = min(self._term, len(structure) - 1)
            self._structure, self._inputs, self._has_subjects, self._noise_name = form
            self._rebuild(model)
        rulers = scales(model, modelled_sample(model, scene.measurements))
        for row, value, scale in zip(self.rows, model.hyperparameters, rulers, strict=True):
            row.show(value, scale, log=value.input in model.log_inputs)
        if self._workspace.gesture:  # A slider changes no unit.
            return
        units = notation.units(model, scene.measurements)
        dated = any(column.kind == "date" for column in columns)  # A date needs a wider field.
        widest = max(self.fontMetrics().horizontalAdvance(unit) + bool(unit) for unit in units)
        room = min(max(widest, dated * digits(self, 4)), digits(self, 8))
        for row, unit in zip(self.rows, units, strict=True):
            row.show_unit(unit, room)
        note = notation.scale_note(model)
        configured(self._note, text=note, visible=bool(note))

    def _rebuild(self, model: Model) -> None:
        focused = next((i for i, stop in enumerate(stops(self)) if stop.hasFocus()), None)
        old, self._body = self._body, QWidget()
        grid = QGridLayout(self._body)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setColumnStretch(1, 1)
        grid.setVerticalSpacing(2)
        grid.setHorizontalSpacing(4)
        self.rows, self.families, self._lines, self._pickers = [], [], [], []
        for t, term in enumerate(model.kernel.terms):
            for f, factor in enumerate(term.factors):
                self._add_line(grid, t, self._heading(t, f, factor.family))
                for _, values in groupby(factor.hyperparameters, lambda value: value.parameter):
                    self._add_values(grid, model, t, [value.input for value in values])
            self._add_values(grid, model, t, [None])
        self._add_values(grid, model, None, [None])
        self._offer_terms(grid, model)
        self._show_lines()
        self._column.insertWidget(0, self._body)
        old.hide()
        old.deleteLater()
        self._body.show()
        if focused is not None and (reachable := list(stops(self))):
            reachable[: focused + 1][-1].setFocus()

    def _add_line(self, grid: QGridLayout, t: int, line: QBoxLayout) -> None:
        grid.addWidget(holder := panel(line), grid.rowCount(), 0, 1, 4)
        self._lines.append(_Line((holder,), t))

    def _add_values(
        self, grid: QGridLayout, model: Model, t: int | None, inputs: list[int | None]
    ) -> None:
        """Add the rows of term `t`'s next parameter, which has a value for each of `inputs`."""
        columns = self._workspace.scene.measurements.inputs
        names = {j: columns[j].name for j in inputs if j is not None and len(columns) > 1}
        picker = None
        if names and t is not None:
            words = f"{model.hyperparameters[len(self.rows)].parameter.name} along"
            line = hbox(plain_label(words))
            if len(names) > _MOST_INPUTS:
                tip = "Each input has a value of its own."
                picker = Choice(words.capitalize(), tip, names, self._pick_input)
                self._pickers.append((picker, list(names)))
                line.addWidget(picker, 1)
            self._add_line(grid, t, line)
        for j in inputs:
            index = len(self.rows)
            label: QWidget | None = None
            name = model.names[index]
            if j is not None and names:
                name = f"{name}.{columns[j].label}"
                label = None if picker else ElidedLabel(names[j], 11)
            elif t is None:
                label = plain_label(self._noise_name)
            self.rows.append(ValueRow(self._workspace, self.edit, model, index, name, grid, label))
            self._lines.append(_Line(self.rows[-1].widgets, t, j, picker))

    def _offer_terms(self, grid: QGridLayout, model: Model) -> None:
        scene, terms, self._terms = self._workspace.scene, model.kernel.terms, None
        length = sum(not line.picker for line in self._lines) + len(self._pickers)
        if len(terms) > 1 and length > (_MOST_ROWS_OF_SEVERAL if scene.several else _MOST_ROWS):
            names = [elided(column.name, 16) for column in scene.measurements.inputs]
            titles = {
                t: f"Term {t + 1} of {len(terms)}: {_title(term, names, scene)}"
                for t, term in enumerate(terms)
            }
            tip = "The curve is the sum of these terms."
            self._terms = Choice("Term", tip, titles, self._pick_term)
            self._terms.show_value(self._term)
            grid.addWidget(self._terms, 0, 0, 1, 4)

    def _pick_term(self, t: int) -> None:
        self._term = t
        self._show_lines()

    def _pick_input(self, j: int) -> None:
        self._input = j
        self._show_lines()

    def _show_lines(self) -> None:
        for picker, inputs in self._pickers:
            picker.show_value(self._input if self._input in inputs else inputs[0])
        for line in self._lines:
            of_term = not self._terms or line.term == self._term
            of_term = bool(self._noise_name) if line.term is None else of_term
            of_input = not line.picker or line.picker.value == line.input
            for widget in line.widgets:
                widget.setVisible(of_term and of_input)

    def _heading(self, t: int, f: int, family: Family) -> QBoxLayout:
        edit, row = self.edit, hbox(spacing=2)
        if t or f:
            row.addWidget(plain_label("∗ " if f else "+ ", bold=True))
        offered = _families(self._has_subjects or family.name == "subject")
        titles = {own: own.title for own in map(family.like, offered)}
        change = partial(edit, "Change kernel", models.with_family, t, f)
        choice = Choice("Kernel", family.help, titles, change)
        choice.show_value(family)
        for i, each in enumerate(titles):
            choice.setItemData(i, each.help, Qt.ItemDataRole.ToolTipRole)
        self.families.append(choice)
        row.addWidget(choice, 1)
        add = partial(edit, "Add term", models.add_term)
        multiply = partial(edit, "Multiply term", models.multiply_term, t)
        row.addWidget(
            _family_button(
                "+", "Add a term: the curve becomes a sum of parts", add, self._has_subjects
            )
        )
        row.addWidget(
            _family_button(
                "×", "Multiply this term by another kernel", multiply, self._has_subjects
            )
        )
        if sum(map(len, self._structure)) > 1:
            remove = icon_button("remove", f"Remove this {family.title} kernel")
            remove.clicked.connect(lambda: edit("Remove kernel", models.remove_factor, t, f))
            row.addWidget(remove)
        return row


def _noise_name(model: Model, scene: Scene) -> str:
    """Empty for a single yes or no, which has no scatter to set."""
    if model.likelihood.outcome == "binary" and not scene.measurements.trials:
        return ""
    return "extra scatter" if model.likelihood.counted else "noise"


def _title(term: Term, names: list[str], scene: Scene) -> str:
    """Such as "level of each subject", or else the term's usual title."""
    levels = scene.measurements.levels
    apart = [j for j, count in enumerate(levels) if count and term.separates(j)]
    if not (owners := ["subject"] * term.of_subjects + [names[j] for j in apart]):
        return TermSummary(term, len(names)).title(names)
    return (
        f"{'curve' if term.inputs(len(names)) - {*apart} else 'level'} of each {in_words(owners)}"
    )


def _families(subjects: bool) -> list[Family]:
    return [family for family in FAMILIES.values() if subjects or family.name != "subject"]


def family_menu(menu: QMenu, chosen: Callable[[Family], object], subjects: bool = False) -> QMenu:
    menu.setToolTipsVisible(True)
    for family in _families(subjects):
        menu.addAction(family.title, partial(chosen, family)).setToolTip(family.help)
    return menu


def _family_button(
    sign: str, tip: str, chosen: Callable[[Family], object], subjects: bool
) -> QToolButton:
    button = icon_button("add" if sign == "+" else "multiply", tip)
    menu = family_menu(QMenu(button), chosen, subjects)
    button.clicked.connect(lambda: menu.popup(button.mapToGlobal(button.rect().bottomLeft())))
    return button
