"""The Predict tab: the curve and both intervals wherever the user wants them, to copy or save."""

from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QSignalBlocker, QTimer
from PySide6.QtGui import QHideEvent
from PySide6.QtWidgets import QFormLayout, QLabel, QLineEdit, QPushButton, QWidget

from gpdesk.errors import InputError
from gpdesk.files.reading import read
from gpdesk.files.reading.records import Reading
from gpdesk.gp.fit import Fit
from gpdesk.scene.answers.horizon import Horizon
from gpdesk.scene.answers.periods import period_of, periods
from gpdesk.scene.answers.predictions import Predictions
from gpdesk.scene.answers.responses import predictions_of_all
from gpdesk.scene.answers.where import asked, example, grid_count, horizon_of, is_summed, ways
from gpdesk.scene.frames.frame import Frame
from gpdesk.scene.requests import Where
from gpdesk.scene.scene import Recipe, Scene
from gpdesk.table import wording
from gpdesk.table.source import ReadOptions
from gpdesk.table.table import Table
from gpdesk.text import in_words
from gpdesk.ui.controllers import places
from gpdesk.ui.controllers.analysis_runner import AnalysisRunner
from gpdesk.ui.controllers.exports import Exports
from gpdesk.ui.controllers.frames import Frames
from gpdesk.ui.controllers.workspace import Workspace
from gpdesk.ui.widgets.choice import Choice
from gpdesk.ui.widgets.keyboard import SharedUndo
from gpdesk.ui.widgets.layouts import hbox, panel
from gpdesk.ui.widgets.looks import configured, literal, plain_label, push_button, spin_box
from gpdesk.ui.widgets.notices import Notices
from gpdesk.ui.widgets.table_model import TableModel, fit_columns, table_view

_CHOOSE = "Choose a file…"
_TEXTS = {"first": "From", "last": "To", "reach": "How far", "step": "Every", "typed": "At"}
_SHOWN = {"": "each value", "total": "totals", "average": "averages"}
_ROWS = {
    "grid": ("first", "last", "count"),
    "ahead": ("reach", "step"),
    "gaps": ("step",),
    "typed": ("typed",),
    "file": ("file",),
}


class _PredictionsModel(TableModel):
    predictions: Predictions

    def text(self, row: int, column: int) -> str | None:
        return self.predictions.text(row, column)

    def heading(self, section: int) -> tuple[str, ...]:
        return self.predictions.headers[section]


class PredictTab(QWidget):
    def __init__(
        self, workspace: Workspace, frames: Frames, exports: Exports, notices: Notices
    ) -> None:
        super().__init__()
        self._workspace, self._exports, self._notices = workspace, exports, notices
        self._frames = frames
        self._paths: dict[Table, Path] = {}  # where the files of places were read from
        self._filled: dict[str, str] = {}  # what the fields held before the user began to type
        self.table: Table | None = None  # what is copied or saved
        self._awaited = False  # whether to save the next table that arrives
        self._model = _PredictionsModel(self)
        self.view = table_view(self._model, "Predictions")
        tip = "Where to predict."
        self.way = Choice("Where to predict", tip, {}, partial(self._change, "way"))
        self._texts = {name: self._text_field(name) for name in _TEXTS}
        self.first, self.last, self.reach, self.step, self.typed = self._texts.values()
        self.first.setPlaceholderText("the start of the data")
        self.last.setPlaceholderText("the end of the data")
        self.reach.setPlaceholderText("a tenth of the range")
        self.step.setPlaceholderText("as in the data")
        self._units: dict[str, QLabel] = {}
        self.count = spin_box("Points", 1, 1_000_000)
        SharedUndo(self.count)
        self.count.valueChanged.connect(partial(self._change, "count"))
        tip = "The forecast itself, or its total or average over each period."
        self.summed = Choice("Show", tip, _SHOWN, partial(self._change, "summed"))
        tip = "The period of each row. A week starts on Monday."
        self.period = Choice("Period", tip, {}, partial(self._change, "period"))
        self.steps = spin_box("Steps in a period", 1, 1_000_000)
        self.steps.setSuffix(" steps")
        SharedUndo(self.steps)
        self.steps.valueChanged.connect(lambda steps: self._change("period", str(steps)))
        self.choose = push_button(_CHOOSE, self._choose)
        self.own_rows = push_button("Use the table's rows", lambda: self._change("file", None))
        self.copy, self.save = QPushButton("Copy"), QPushButton("Save…")
        self.problem = plain_label(wrap=True)
        self._form = QFormLayout()
        self._form.addRow("Predict", self.way)
        self._rows: dict[str, QWidget] = {}
        for name, field in self._texts.items():
            self._units[name] = plain_label()
            self._add_row(name, _TEXTS[name], panel(hbox((field, 1), self._units[name])))
        self._add_row("count", "Points", self.count)
        self._add_row("summed", "Show", self.summed)
        self._add_row("period", "For each", self.period)
        self._add_row("steps", "For each", self.steps)
        self._add_row("file", "File", self.choose)
        self._add_row("own", "", self.own_rows)
        self._form.addRow(hbox(self.copy, self.save))
        self._form.addRow(self.problem)
        self.setLayout(hbox((self.view, 1), panel(self._form, width=33)))
        self.runner = AnalysisRunner(self, frames, self._predict, predicts=True)
        self.runner.answered.connect(self._show)
        self.runner.failed.connect(self._explain)
        self.copy.clicked.connect(
            lambda: self.table and exports.copy_table(self.table, "the predictions")
        )
        self.save.clicked.connect(self._save)
        self._show(None)
        workspace.opened.connect(self._forget)
        workspace.changed.connect(self._follow)
        frames.fits.changed.connect(self._ask)
        self._follow(workspace.scene)

    def save_when_known(self) -> None:
        if self.table:
            self._save()
        else:
            self._awaited = True

    def hideEvent(self, _event: QHideEvent) -> None:
        self._awaited = False

    def read_places(self, path: Path, options: ReadOptions | None = None) -> None:
        def show(reading: Reading) -> None:
            self._paths[reading.table] = path
            self._change("file", reading.table)
            for question in reading.ambiguities[:1]:
                self._notices.ask("file", question, partial(self.read_places, path))

        options = options or ReadOptions(usual_dates=self._workspace.scene.table.date_order)
        self._exports.task.run("Reading", partial(read, path, options), show)

    def _text_field(self, name: str) -> QLineEdit:
        def finish() -> None:
            field.setModified(False)
            if field.text() != self._filled[name]:  # A default that is shown is not yet a choice.
                self._filled[name] = field.text()
                self._change(name, field.text())
                self._follow(self._workspace.scene)

        field = configured(QLineEdit(), accessibleName=_TEXTS[name])
        field.editingFinished.connect(finish)
        SharedUndo(field)
        return field

    def _add_row(self, name: str, label: str, row: QWidget) -> None:
        self._form.addRow(label, row)
        self._rows[name] = row

    def _change(self, name: str, value: Any) -> None:
        scene = self._workspace.scene
        if (where := replace(asked(scene), **{name: value})) != asked(scene):
            self._workspace.push("Choose where to predict", replace(scene, where=where))

    def _forget(self) -> None:
        self._awaited = False
        self._paths.clear()
        self._filled.clear()
        self._model.clear()

    def _follow(self, scene: Scene) -> None:
        where, x = asked(scene), scene.measurements.x
        self.way.offer(ways(scene))
        self.way.show_value(where.way)
        horizon = None
        if where.way in ("ahead", "gaps"):
            with suppress(InputError):  # The runner reports it.
                horizon = Horizon.of(scene.measurements)
        end = horizon_of(scene)
        for name, field in self._texts.items():
            text = getattr(where, name)
            if name == "reach" and horizon and not text.strip():
                driven = horizon.has_drivers
                text = horizon.text_for(end) if driven and end else horizon.default
            if text != self._filled.get(name):
                self._filled[name] = text
                field.setText(text)
            unit = "" if name == "typed" and scene.several else x.unit
            if name in ("reach", "step") and horizon:
                unit = horizon.unit_of(text)
                field.setToolTip(horizon.hint(ends=name == "reach"))
            self._units[name].setText(wording.shortened(unit, 10))
            self._units[name].setVisible(bool(unit))
        if where.way == "typed":
            self.typed.setPlaceholderText(example(scene.measurements))
        with QSignalBlocker(self.count):
            self.count.setValue(grid_count(where, scene.measurements))
        self.count.setSuffix(" for each input" * scene.several)
        self.choose.setText(literal(self._file_name(where.file)))
        rows = set(_ROWS.get(where.way, ())) - ({"first", "last"} if scene.several else set())
        if horizon and horizon.timeline:
            if horizon.timeline.has_drivers:  # Their rows decide the steps, and the most reach.
                rows = rows - {"step", "reach" * (end is None)} | {"file", "own" * bool(where.file)}
            if where.way == "ahead" and end is not None:
                rows.add("summed")
            if is_summed(where, scene.measurements):
                rows = rows - {"step"} | {"summed", self._follow_period(where, scene, end)}
        self.summed.show_value(where.summed)
        for name, row in self._rows.items():
            self._form.setRowVisible(row, name in rows)
        more = ", and with the mean and standard deviations too" * (not rows & {"period", "steps"})
        for button in self.copy, self.save:
            button.setToolTip(f"With every digit{more}.")
        self._ask()

    def _ask(self) -> None:
        self.runner.ask((asked(self._workspace.scene), self._frames.fits.final_recipes))

    def _predict(
        self, frame: Frame, fit: Fit, question: tuple[Where, tuple[Recipe | None, ...]]
    ) -> Predictions:
        """Runs in the worker thread. Responses that are still being trained are left out."""

        def fitted(recipe: Recipe) -> Fit:
            return fit if recipe == frame.recipe else self._frames.fits.fitted(recipe)

        recipes = [recipe for recipe in question[1] if recipe]
        recipes = recipes if frame.recipe in recipes else [frame.recipe]
        return predictions_of_all(
            question[0], recipes, frame.recipe, fitted, frame.level, frame.blends
        )

    def _follow_period(self, where: Where, scene: Scene, end: float | None) -> str:
        """Show the period in the control that suits it, and return the name of that row."""
        period = period_of(where, scene.measurements, end)
        if offered := periods(scene.measurements):
            self.period.offer({name: name for name in offered})
            self.period.show_value(period)
            return "period"
        with QSignalBlocker(self.steps):
            self.steps.setValue(int(period))
        return "steps"

    def _file_name(self, file: Table | None) -> str:
        if file is None:
            return _CHOOSE
        path = self._paths.get(file)
        return wording.shortened(path.name, 26) if path else wording.count(len(file), "saved row")

    def _choose(self) -> None:
        if path := places.to_open(self, "Predict at"):
            self.read_places(path)

    def _save(self) -> None:
        file = asked(self._workspace.scene).file
        if self.table:
            origin = None if file is None else self._paths.get(file)
            self._exports.table(self.table, "predictions", origin)

    def _explain(self, problem: str) -> None:
        self._awaited = False
        self._model.clear()
        self.problem.setText(problem)

    def _show(self, predictions: Predictions | None) -> None:
        pairs = zip(self._workspace.scene.each, self._frames.fits.final_recipes, strict=False)
        late = [f"“{each.measurements.y.name}”" for each, recipe in pairs if not recipe]
        self.table = None if predictions is None or late else predictions.table
        waiting = "Working…" if self._frames.settled else "Waiting for the fit…"
        remark = f"Waiting for {in_words(late)}…" if late else predictions and predictions.remark
        self.problem.setText(remark or "" if predictions else waiting)
        self.view.setEnabled(bool(predictions and predictions.table))
        for button in self.copy, self.save:
            button.setEnabled(bool(self.table))
        if self._awaited and self.table:
            self._awaited = False
            QTimer.singleShot(0, self, self._save)
        if predictions is not None:
            if fresh := len(predictions.headers) != self._model.columnCount():
                self._model.clear()
            self._model.predictions = predictions
            self._model.show(predictions.shown, inputs=predictions.inputs)
            fit_columns(self.view)
            if fresh:  # With many inputs, the curve and its interval would be out of sight.
                self.view.reveal(predictions.inputs + 2)
                self.view.reveal(predictions.inputs)
