"""The New experiment dialog, which asks for factors and responses and gives a first design."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QGridLayout, QLineEdit, QWidget

from gpdesk.analysis.planning.request import MOST_RUNS
from gpdesk.errors import InputError
from gpdesk.files.experiment import TypedFactor, experiment, usual_size
from gpdesk.scene.scene import Scene
from gpdesk.table.outcomes import RESULT
from gpdesk.ui.dialogs.form import SlowForm
from gpdesk.ui.widgets.choice import Choice
from gpdesk.ui.widgets.keyboard import order_tabs
from gpdesk.ui.widgets.layouts import STRETCH, digits, panel, scroll_area, vbox
from gpdesk.ui.widgets.looks import configured, plain_label, spin_box

# Each field's title, its width as a share, and its hint. None is a tick box, and a dict a list.
_Fields = dict[str, tuple[int, str | dict[str, str] | None]]
_Field = QLineEdit | QCheckBox | Choice
_FACTOR: _Fields = {
    "Factor (what you set)": (3, "name (unit)"),
    "From": (1, ""),
    "To": (1, ""),
    "Step": (1, "any"),
    "Log scale": (0, None),
    "Or categories": (3, "with commas between"),
}
_GOALS = {  # The first is empty, so that a row in which nothing was chosen counts as empty.
    "": "Maximise",
    "min": "Minimise",
    "target": "Hit a target",
    "within": "Keep within limits",
    "learn": "Learn everywhere",
}
_RESPONSE: _Fields = {
    "Result (what you measure)": (3, "name (unit)"),
    "Goal": (2, _GOALS),
    "Target": (1, ""),
    "At least": (1, ""),
    "At most": (1, ""),
}
_GOAL_OF_NUMBER = "target", "within", "within"  # for the last three of those fields


class _FieldGrid(QWidget):
    """A grid of fields that always ends in an empty row."""

    changed = Signal()

    def __init__(self, fields: _Fields, names: Sequence[str]) -> None:
        super().__init__()
        self._fields, self._grid = fields, QGridLayout(self)
        self.rows: list[list[_Field]] = []
        for j, (title, (share, _)) in enumerate(fields.items()):
            self._grid.addWidget(plain_label(title), 0, j)
            self._grid.setColumnStretch(j, share)
        self._add_row()
        for name in names:
            configured(self.rows[-1][0], text=name)

    @property
    def entries(self) -> list[list[str]]:
        """The rows that hold anything. A box counts as text if it is ticked."""
        return [texts for row in self.rows if any(texts := list(map(_text, row)))]

    def _add_row(self) -> None:
        row: list[_Field] = []
        for j, (title, (_, hint)) in enumerate(self._fields.items()):
            field: _Field = QCheckBox()
            if isinstance(hint, str):
                field = QLineEdit(placeholderText=hint)
                field.textChanged.connect(self._follow)
            elif hint:
                field = Choice(title, "", hint, lambda _: self._follow())
            row.append(configured(field, accessibleName=f"{title}, row {len(self.rows) + 1}"))
            self._grid.addWidget(field, len(self.rows) + 1, j)
            field.show()
        self.rows.append(row)

    def _follow(self) -> None:
        if any(map(_text, self.rows[-1])):
            self._add_row()
        self.changed.emit()


class ExperimentDialog(SlowForm):
    """`headings` come from a file without rows. Its responses are taken to stand last."""

    def __init__(
        self, parent: QWidget, done: Callable[[Scene], object], headings: Sequence[str] = ()
    ) -> None:
        super().__init__(parent, "New experiment", done)
        named = (i for i, text in enumerate(headings) if RESULT.fullmatch(text.split(" (")[0]))
        first = next(named, 0) or -1
        self.factors = _FieldGrid(_FACTOR, headings[:first])
        self.responses = _FieldGrid(_RESPONSE, headings[first:])
        area = scroll_area(panel(vbox(self.factors, self.responses, STRETCH)))
        area.setMinimumSize(digits(self, 96), digits(self, 44))
        self.form.addRow(area)
        self.rules = self.field("Rules, if any")
        self.rules.setPlaceholderText("a + b + c = 100; heat + 2 * time <= 150")
        self.count = spin_box("Runs", 2, MOST_RUNS)
        self.form.addRow("Runs", self.count)
        self._usual = self.count.value()
        for rows in self.factors, self.responses:
            rows.changed.connect(self._follow)
        self._follow()
        self.factors.rows[0][bool(headings)].setFocus()

    def submit(self) -> None:
        self.count.interpretText()
        factors, results = self._factors, self.responses.entries
        rules, count = self.rules.text(), self.count.value()

        def work() -> Scene:
            goals = [(heading, _goal(*rest)) for heading, *rest in results]
            return experiment(factors, goals, rules, count)

        self.start("Choosing the runs…", work)

    @property
    def _factors(self) -> list[TypedFactor]:
        rows = self.factors.entries
        return [
            TypedFactor(name, a, b, step, bool(log), kinds) for name, a, b, step, log, kinds in rows
        ]

    def _follow(self) -> None:
        """The number of runs follows the factors until the user changes it."""
        for _, goal, *numbers in self.responses.rows:
            for field, own in zip(numbers, _GOAL_OF_NUMBER, strict=True):
                field.setEnabled(_text(goal) == own)
        order_tabs(self)
        if self.count.value() == self._usual:
            self._usual = usual_size(self._factors)
            self.count.setValue(self._usual)


def _text(field: _Field) -> str:
    if isinstance(field, Choice):
        return str(field.value)
    return field.text().strip() if isinstance(field, QLineEdit) else "yes" * field.isChecked()


def _goal(goal: str, target: str, low: str, high: str) -> str:
    """The goal as `gpdesk.plan` spells it."""
    if goal == "target":
        typed = target
    elif goal == "within":
        typed = (
            f"{low} to {high}" if low and high else f">= {low}" if low else high and f"<= {high}"
        )
    else:
        return goal or "max"
    if not typed:
        raise InputError(f"Type a number for the goal “{_GOALS[goal]}”.")
    return typed
