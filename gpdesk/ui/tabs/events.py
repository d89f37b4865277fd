"""The spikes and steps of a series, and the export of the cleaned series."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QTableView, QWidget

from gpdesk.gp.fit import Fit
from gpdesk.scene.answers.cleaning import EventList, cleaned, event_list
from gpdesk.scene.frames.frame import Frame
from gpdesk.table import wording
from gpdesk.table.table import Table
from gpdesk.ui.controllers.analysis_runner import AnalysisRunner
from gpdesk.ui.plot.event_marks import EventMarks
from gpdesk.ui.shell import Shell
from gpdesk.ui.widgets.layouts import STRETCH, hbox, panel, vbox
from gpdesk.ui.widgets.looks import plain_label, push_button
from gpdesk.ui.widgets.table_model import TableModel, fit_columns, table_view

_KEY = (
    "On the plot, rings mark spikes and dashed lines mark steps. Click one in the list to see it."
)
_CLEANING = (
    "A row for every time, with gaps filled, spikes and masked rows replaced, an interval and a "
    "flag. Steps are flagged and left in."
)
_SIZES = 2, 3, 4  # the columns of the size and its interval
_AROUND = 100  # rows that are shown on either side of an event
_MARGIN = 0.08  # of the plot's height, kept clear beyond a spike


class _EventsModel(TableModel):
    def text(self, row: int, column: int) -> str | None:
        if self.table is None or column not in _SIZES:
            return None
        _, low, high = (self.table.columns[i].cells[row] for i in _SIZES)
        size = self.table.columns[column].cells[row]
        return "+" * bool(size > 0) + wording.to_match(size, (high - low) / 2)

    def heading(self, section: int) -> tuple[str, ...]:
        assert self.table is not None
        column = self.table.columns[section]
        name = column.name.rpartition(": ")[2].capitalize() if section else column.name
        return (replace(column, name=name).label,)


class EventsTab(QWidget):
    def __init__(self, shell: Shell) -> None:
        super().__init__()
        self._shell = shell
        self.events: EventList | None = None
        self._cleaning: Callable[[], Table] | None = None
        self.marks = EventMarks(shell.canvas.plot)
        self._model = _EventsModel(self)
        self.view = table_view(self._model, "List of spikes and steps")
        self.view.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.summary, self._key = plain_label(wrap=True, bold=True), plain_label(_KEY, wrap=True)
        self.clean = push_button("Save cleaned data…", self._save_cleaned, _CLEANING)
        self.save = push_button("Save list…", self._save_list)
        side = vbox(self.summary, self._key, hbox(self.clean, self.save), STRETCH)
        self.setLayout(hbox((self.view, 1), panel(side, width=40)))
        runner = AnalysisRunner(self, shell.frames, _answer)
        runner.answered.connect(self._show)
        runner.failed.connect(self.summary.setText)
        self.view.selectionModel().selectionChanged.connect(self._visit)
        self.view.clicked.connect(self._visit)  # The plot may have moved on since the last click.
        self.view.activated.connect(self._visit)
        shell.canvas.restyled.connect(self._mark)
        self._show(None)

    def showEvent(self, _event: QShowEvent) -> None:
        self._mark()

    def hideEvent(self, _event: QHideEvent) -> None:
        self.marks.mark(None, "")

    def _mark(self) -> None:
        self.marks.mark(self.events if self.isVisible() else None, self._shell.canvas.theme.warning)

    def _show(self, answer: tuple[EventList, Callable[[], Table]] | None) -> None:
        self.events, self._cleaning = answer or (None, None)
        self._model.clear()
        if self.events:
            self._model.show(self.events.table)
            fit_columns(self.view)
        self.summary.setText(self.events.sentence if self.events else "Waiting for the fit…")
        self._key.setVisible(any_found := bool(self.events and self.events.rows))
        self.save.setEnabled(any_found)
        self.clean.setEnabled(bool(answer))
        self._mark()

    def _visit(self, *_: object) -> None:
        """Selects the chosen event's rows, and zooms in on it if the series is long."""
        shell, chosen = self._shell, self.view.selectionModel().selectedRows()
        timeline = shell.workspace.scene.measurements.timeline
        if not (self.events and chosen and timeline):
            return
        i, view = self._model.row_of(chosen[0].row()), shell.canvas.plot.visible
        shell.workspace.select(np.sort(self.events.rows[i]))
        if shell.workspace.scene.in_panels:
            return
        at, reach = self.events.times[i], _AROUND * timeline.step
        ends = at + np.array([-reach, reach])
        ends = ends.clip(timeline.first - reach / 50, timeline.last + reach / 50)
        left, right = view.placed(ends).tolist()
        if (
            not (view.left < view.placed(np.array([at]))[0] < view.right)
            or timeline.span > 2 * reach
        ):
            view = replace(view, left=left, right=right)
        y = self.events.readings[i]
        y = np.log10(y) if view.log_y and y > 0 else y
        if not view.bottom < y < view.top:
            margin = _MARGIN * (max(view.top, y) - min(view.bottom, y))
            view = replace(view, bottom=min(view.bottom, y - margin), top=max(view.top, y + margin))
        shell.canvas.look_at(view)

    def _save_list(self) -> None:
        if self.events:
            self._shell.exports.table(self.events.table, "events")

    def _save_cleaned(self) -> None:
        exports = self._shell.exports
        if self._cleaning:
            exports.task.run("Cleaning", self._cleaning, partial(exports.table, what="cleaned"))


def _answer(frame: Frame, fit: Fit, _question: None) -> tuple[EventList, Callable[[], Table]]:
    """The list, and the work of cleaning, which is left until it is asked for."""
    asked = frame.recipe.measurements, fit, frame.level
    return event_list(*asked), partial(cleaned, *asked)
