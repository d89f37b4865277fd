"""The Predict tab: the mean and both bands wherever the user wants them, to copy or save."""

from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QFormLayout, QLineEdit, QPushButton, QWidget

from gpdesk.files.reading import read
from gpdesk.files.reading.records import Reading
from gpdesk.gp.fit import Fit
from gpdesk.scene.answers.forecast import forecast
from gpdesk.scene.answers.where import places_of
from gpdesk.scene.frames.frame import Frame
from gpdesk.scene.inputs import asked_logs
from gpdesk.scene.requests import Where
from gpdesk.scene.scene import Scene
from gpdesk.table.source import ReadOptions
from gpdesk.table.table import Table
from gpdesk.ui.controllers import places
from gpdesk.ui.controllers.analysis_runner import AnalysisRunner
from gpdesk.ui.controllers.exports import Exports
from gpdesk.ui.controllers.frames import Frames
from gpdesk.ui.controllers.workspace import Workspace
from gpdesk.ui.widgets.choice import Choice
from gpdesk.ui.widgets.layouts import hbox, panel
from gpdesk.ui.widgets.looks import plain_label, push_button, spin_box
from gpdesk.ui.widgets.notices import Notices
from gpdesk.ui.widgets.table_model import TableModel, fit_columns, table_view

_CHOOSE = "Choose a file…"
_WAYS = {
    "grid": "on a grid",
    "ahead": "beyond the last x",
    "gaps": "in the gaps",
    "typed": "at typed values",
    "rows": "at the table's rows",
    "file": "at a file's rows",
}


class PredictTab(QWidget):
    def __init__(
        self, workspace: Workspace, frames: Frames, exports: Exports, notices: Notices
    ) -> None:
        super().__init__()
        self._exports, self._notices = exports, notices
        self._file: Table | None = None
        self._path: Path | None = None  # where `_file` was read from
        self.table: Table | None = None
        self._model = TableModel(self, precision=6)
        self.view = table_view(self._model, "Predictions")
        self.way = Choice("Where to predict", "Where to predict.", _WAYS, self._ask)
        self.first = QLineEdit(placeholderText="the first x")
        self.last = QLineEdit(placeholderText="the last x")
        self.reach = QLineEdit(placeholderText="a tenth of the range")
        self.reach.setToolTip(
            "How far beyond the last x: a number or, along dates, such as 2 days."
        )
        self.step = QLineEdit(placeholderText="the data's own step")
        self.step.setToolTip("A number or, along dates, such as 10 minutes.")
        self.count = spin_box("Points", 1, 1_000_000)
        self.typed = QLineEdit()
        self.choose = push_button(_CHOOSE, self._choose)
        self.copy, self.save = QPushButton("Copy"), QPushButton("Save…")
        self.problem = plain_label(wrap=True)
        self._form = QFormLayout()
        self._form.addRow("Predict", self.way)
        self._fields: dict[QWidget, list[str]] = {}
        for label, field, ways in (
            ("From", self.first, ["grid"]),
            ("To", self.last, ["grid"]),
            ("How far", self.reach, ["ahead"]),
            ("Every", self.step, ["ahead", "gaps"]),
            ("Points", self.count, ["grid"]),
            ("x", self.typed, ["typed"]),
            ("File", self.choose, ["file"]),
        ):
            self._form.addRow(label, field)
            self._fields[field] = ways
        self._form.addRow(hbox(self.copy, self.save))
        self._form.addRow(self.problem)
        self.setLayout(hbox((self.view, 1), panel(self._form, width=32)))
        self.runner = AnalysisRunner(self, frames, _predict)
        self.runner.answered.connect(self._show)
        self.runner.failed.connect(self._explain)
        self._texts = self.first, self.last, self.reach, self.step, self.typed
        for text in self._texts:
            text.editingFinished.connect(self._ask)
        self.count.valueChanged.connect(self._ask)
        self.copy.clicked.connect(
            lambda: self.table and exports.copy_table(self.table, "the predictions")
        )
        self.save.clicked.connect(
            lambda: self.table and exports.table(self.table, "predictions", self._path)
        )
        self._several: bool | None = None
        self._show(None)
        workspace.opened.connect(self._forget)
        workspace.changed.connect(self._suit)
        self._suit(workspace.scene)

    def _forget(self) -> None:
        """Clear the places that were asked for, since they belong to the previous document."""
        self._file = self._path = self._several = None
        self.choose.setText(_CHOOSE)
        for text in self._texts:
            text.clear()
        self._model.clear()

    def _suit(self, scene: Scene) -> None:
        """With several inputs a grid would be huge, so the default is the table's own rows."""
        if scene.several != self._several:
            self._several = scene.several
            self.way.show_value("rows" if scene.several else "grid")
            example = "1, 20; 2, 35" if scene.several else "1.5; 2; 10"
            self.typed.setPlaceholderText(f"such as {example}")
            self.count.setValue(5 if scene.several else 101)
            self._ask()

    def read_places(self, path: Path, options: ReadOptions = ReadOptions()) -> None:  # noqa: B008
        def show(reading: Reading) -> None:
            self._file, self._path = reading.table, path
            self.choose.setText(path.name.replace("&", "&&"))
            self._ask()
            for question in reading.ambiguities[:1]:
                self._notices.ask("file", question, partial(self.read_places, path))

        self._exports.task.run("Reading", partial(read, path, options), show)

    def _choose(self) -> None:
        if path := places.to_open(self, "Predict at", "All files (*)"):
            self.read_places(path)

    def _ask(self, _changed: object = None) -> None:
        for field, ways in self._fields.items():
            needs_one_input = self._several and field in (self.first, self.last)
            self._form.setRowVisible(field, self.way.value in ways and not needs_one_input)
        names = "first", "last", "reach", "step", "typed"
        texts = {name: getattr(self, name).text() for name in names}
        self.runner.ask(Where(self.way.value, count=self.count.value(), file=self._file, **texts))

    def _explain(self, problem: str) -> None:
        self._model.clear()
        self.problem.setText(problem)

    def _show(self, table: Table | None) -> None:
        self.table = table
        self.problem.setText("Waiting for the fit…" if table is None else "")
        for widget in self.view, self.copy, self.save:
            widget.setEnabled(bool(table))
        if table is not None:
            self._model.show(table)
            fit_columns(self.view)


def _predict(frame: Frame, fit: Fit, where: Where) -> Table:
    measurements = frame.subject.measurements
    x = places_of(where, measurements, asked_logs(fit.model))
    return forecast(measurements, x, fit, frame.level)
