"""The form in which columns are chosen as inputs, results, error bars and the like."""

from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFormLayout, QLineEdit, QWidget

from gpdesk.errors import InputError
from gpdesk.table import wording
from gpdesk.table.assigning import may_be_input, role_warnings
from gpdesk.table.coordinates import coordinates_among, named_pair
from gpdesk.table.measurements import ERROR_KINDS, MAX_RESPONSES, Roles
from gpdesk.table.outcomes import may_be_flag, may_be_result, may_be_trials
from gpdesk.table.table import Counting, Table
from gpdesk.table.yes_no import labels_in
from gpdesk.ui.widgets.choice import Choice, TickList
from gpdesk.ui.widgets.layouts import hbox
from gpdesk.ui.widgets.looks import configured, plain_label

_SURFACES = {"lonlat": "longitude and latitude", "plane": "on a plane", "none": "none"}


class RolesForm(QWidget):
    chosen = Signal(object)  # the roles
    results_chosen = Signal(object)  # the columns of the further results
    counted = Signal(object)  # the start and step that were typed for the row number

    def __init__(self) -> None:
        super().__init__()
        self.roles = Roles()
        self.results: tuple[int, ...] = ()  # the columns that are fitted beside y
        self._table: Table | None = None
        self.input = Choice("x column", "The input that goes along the plot.", {}, self._choose_x)
        tip = "Further columns that the result depends on."
        self.more = TickList("More inputs", tip, self._choose_more)
        tip = "If two inputs give a place, the result is drawn and fitted as a map."
        self.surface = Choice("Coordinates", tip, _SURFACES, partial(self._choose, "surface"))
        tip = "What was measured, and is to be predicted."
        self.output = Choice("y column", tip, {}, partial(self._choose, "y"))
        tip = "If the result counts successes: the column that says how many were tried."
        self.trials = Choice("Out of", tip, {}, partial(self._choose, "trials"))
        tip = "A column that marks the rows whose result is a limit, with the true value below it."
        self.below = Choice("Below limit", tip, {}, partial(self._choose, "below"))
        tip = tip.replace("below", "above")
        self.above = Choice("Above limit", tip, {}, partial(self._choose, "above"))
        tip = "Further columns to predict from the same inputs, each with a model of its own."
        self.more_results = TickList("More results", tip, self._choose_results)
        tip = "Rows with the same entry here, such as one animal's, are not independent."
        self.subject = Choice("Subject", tip, {}, partial(self._choose, "subject"))
        tip = "A column that says how uncertain each result is."
        self.error = Choice("Error column", tip, {}, partial(self._choose, "error"))
        tip, kind = "What the bars stand for.", partial(self._choose, "error_kind")
        self.error_kind = Choice("Kind of error bar", tip, ERROR_KINDS, kind)
        self._counting = Counting()
        self.start = configured(QLineEdit(), accessibleName="Start", toolTip="The first row's x.")
        tip = "How much x grows from each row to the next."
        self.step = configured(QLineEdit(), accessibleName="Step", toolTip=tip)
        self._numbering = hbox(self.start, plain_label("Step"), self.step)
        for field in self.start, self.step:
            field.editingFinished.connect(self.take_counting)
        self.warning = plain_label(wrap=True)
        self.form = QFormLayout(self)
        self.form.setContentsMargins(0, 0, 0, 0)
        # Rows come and go with the choices, so these two stand first, where they never move.
        self.form.addRow("Input (x)", self.input)
        self.form.addRow("Result (y)", self.output)
        self.form.addRow("Out of", self.trials)
        self.form.addRow("Below limit", self.below)
        self.form.addRow("Above limit", self.above)
        self.form.addRow("x starts at", self._numbering)
        self.form.addRow("More inputs", self.more)
        self.form.addRow("Coordinates", self.surface)
        self.form.addRow("Error bars", self.error)
        self.form.addRow("Bars show", self.error_kind)
        self.form.addRow("More results", self.more_results)
        self.form.addRow("Subject", self.subject)
        self.form.addRow(self.warning)
        further = self.trials, self.below, self.above, self.more_results, self.subject
        for row in self._numbering, *further, self.surface, self.warning:
            self.form.setRowVisible(row, False)
        self._show_counting()

    @property
    def counting(self) -> Counting | None:
        """The start and step of the row number, or None if x is an ordinary column."""
        return self._counting if self.form.isRowVisible(self._numbering) else None

    def take_counting(self) -> bool:
        """Whether the start and the step are valid. If they are not, the form says why."""
        if self.counting is None:
            return True
        try:
            typed = Counting(*(wording.read_number(f.text()) for f in (self.start, self.step)))
        except InputError as error:
            self._warn(str(error))
            return False
        self._warn_of_roles()
        if typed != self._counting:
            self._counting = typed
            self.counted.emit(typed)
        return True

    def show_roles(self, table: Table, roles: Roles, results: tuple[int, ...] = ()) -> None:
        """An x one past the last column stands for the row number."""
        self._table, self.roles = table, roles
        columns = dict(enumerate(table.columns))
        numbers = {i: c.label for i, c in columns.items() if c.kind == "number"}
        inputs = {i: c.label for i, c in columns.items() if may_be_input(c) or i in roles.x}
        numbered = table.row_number in columns or table.columns[-1].label == "row"
        counted = {} if numbered else {len(columns): "row number"}
        self.input.offer(inputs | counted)
        shared = *roles.x, roles.y, roles.subject
        outputs = {i: c.label for i, c in columns.items() if may_be_result(c) or i == roles.y}
        self.results = tuple(i for i in results if i in outputs and i not in shared)
        movable = *self.results, *roles.x[1:]
        free = {i: t for i, t in outputs.items() if i in movable or i not in roles.columns}
        self.more_results.offer(free, self.results)
        own = roles.y, roles.error, roles.trials, roles.below, roles.above
        fitted = *roles.x, *own, *self.results
        labels = {i: c.label for i, c in columns.items() if i == roles.subject or i not in fitted}
        self.subject.offer({None: "none"} | labels)
        self.subject.show_value(roles.subject)
        self.form.setRowVisible(self.more_results, bool(free))
        self.form.setRowVisible(self.subject, bool(labels))
        taken = roles.x[0], *own, roles.subject, *self.results
        others = {i: text for i, text in inputs.items() if i not in taken}
        self.more.offer(others, roles.x[1:])
        self.output.offer(outputs)
        y, spare = columns[roles.y], [i for i in columns if i not in (roles.x[0], roles.y)]
        flag = roles.above if roles.below is None else roles.below
        for choice, index, rival, suits in (
            (self.trials, roles.trials, flag, may_be_trials),
            (self.below, roles.below, roles.trials, may_be_flag),
            (self.above, roles.above, None, lambda *_: False),  # Only the command sets this role.
        ):
            suited = {i: columns[i].label for i in spare if i == index or suits(columns[i], y)}
            choice.offer({None: "none"} | suited)
            choice.show_value(index)
            self.form.setRowVisible(choice, bool(suited) and rival is None)
        self.form.setRowVisible(self.error, not y.levels and roles.trials is None)
        self.error.offer({None: "none"} | numbers)
        self.input.show_value(roles.x[0])
        self.output.show_value(roles.y)
        self.error.show_value(roles.error)
        self.error_kind.show_value(roles.error_kind)
        self.form.setRowVisible(self.more, bool(others))
        self.form.setRowVisible(self.error_kind, roles.error is not None)
        counting = columns[roles.x[0]].counting if roles.x[0] in columns else self._counting
        self.form.setRowVisible(self._numbering, counting is not None)
        if counting and counting != self._counting:
            self._counting = counting
            self._show_counting()
        self._show_surface(table, roles)
        self._warn_of_roles()

    def _show_surface(self, table: Table, roles: Roles) -> None:
        """Two inputs in one unit may be coordinates. Among more, only their names can tell."""
        inputs = (table.columns[i] for i in roles.x if i < len(table.columns))
        numbers = dict(enumerate(c for c in inputs if c.kind == "number"))
        names, values = ({j: getattr(c, k) for j, c in numbers.items()} for k in ("name", "values"))
        found = coordinates_among(names, values, roles.surface) if len(numbers) > 1 else None
        self.surface.show_value("none" if not found else "lonlat" if found.lonlat else "plane")
        pair = len(numbers) == 2 and len({column.unit for column in numbers.values()}) == 1
        self.form.setRowVisible(self.surface, pair or bool(found or named_pair(names)))

    def _show_counting(self) -> None:
        for field, value in (self.start, self._counting.start), (self.step, self._counting.step):
            field.setText(str(value).removesuffix(".0"))

    def _warn_of_roles(self) -> None:
        self._warn(next(role_warnings(self._table, self.roles), "") if self._table else "")

    def _warn(self, sentence: str) -> None:
        self.warning.setText(sentence)
        self.form.setRowVisible(self.warning, bool(sentence))

    def _choose_x(self, index: int) -> None:
        self._choose("x", (index, *self.roles.x[1:]))

    def _choose_more(self, others: tuple[int, ...]) -> None:
        self._choose("x", (self.roles.x[0], *others))

    def _choose_results(self, results: tuple[int, ...]) -> None:
        if len(results) >= MAX_RESPONSES:
            self._warn(f"A project may have up to {MAX_RESPONSES} results.")
        elif self._table is not None:
            if set(results) & set(self.roles.x):
                self._choose("x", tuple(i for i in self.roles.x if i not in results))
            self.show_roles(self._table, self.roles, results)
            self.results_chosen.emit(self.results)

    def _swapped(self, field: str, value: Any) -> int | None:
        """The new y, if x was chosen as y or y as x, and the two can change places."""
        x, y, columns = self.roles.x[0], self.roles.y, self._table.columns if self._table else ()
        crossed = (field == "y" and value == x) or (field == "x" and value[0] == y)
        return x if crossed and x < len(columns) and may_be_result(columns[x]) else None

    def _choose(self, field: str, value: Any) -> None:
        """Set one role. A column that gets it is no longer a further input or the subject."""
        roles = self.roles
        if (swapped := self._swapped(field, value)) is not None:
            roles, field, value = replace(roles, x=(roles.y, *roles.x[1:])), "y", swapped
        if field == "y" and value != roles.y and self._table is not None:
            roles = replace(roles, trials=None, below=None, above=None)  # They were the old y's.
            if (column := self._table.columns[value]).levels:
                roles = replace(roles, error=None)
                try:
                    labels_in(column)
                except InputError as error:
                    self.input.show_value(roles.x[0])
                    self.output.show_value(roles.y)
                    self._warn(str(error))
                    return
        elif field == "trials" and value is not None:
            roles = replace(roles, error=None)
        roles = replace(roles, **{field: value})
        taken = roles.x[0], roles.y, roles.error, roles.trials, roles.below, roles.above
        roles = replace(roles, x=(roles.x[0], *(i for i in roles.x[1:] if i not in taken)))
        roles = replace(roles, subject=None) if roles.subject in taken else roles
        results = (*self.results, self.roles.y) if roles.y in self.results else self.results
        if self._table is not None:
            self.show_roles(self._table, roles, results)
        self.chosen.emit(roles)
