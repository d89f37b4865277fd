"""Checks every final fit, whether or not the Check tab is open, and announces any alarm."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from gpdesk.analysis.checks.finding import Finding
from gpdesk.arrays import Indices
from gpdesk.gp.data import Data
from gpdesk.gp.fit import Fit
from gpdesk.gp.sampling import subsample
from gpdesk.scene.answers.where import asked, horizon_to_check
from gpdesk.scene.edits import models, offers
from gpdesk.scene.frames.frame import Frame
from gpdesk.scene.frames.traces import Traces
from gpdesk.scene.scene import Scene
from gpdesk.scene.view import input_across
from gpdesk.table.measurements import Measurements
from gpdesk.ui.controllers.analysis_runner import AnalysisRunner
from gpdesk.ui.controllers.exports import Exports
from gpdesk.ui.controllers.services import Services
from gpdesk.ui.controllers.verdicts import Verdicts
from gpdesk.ui.widgets.notices import Remedy, Tone

if TYPE_CHECKING:
    from gpdesk.analysis.checks.check import Check

_CHARTED = 1500  # rows in the charts; a fifth as many with the largest residuals are added
# More squares than these would hide the data. Every slice of the profiler repeats them.
_FLAGGED, _FLAGGED_IN_SLICES = 300, 12


@dataclass(frozen=True, eq=False)
class Checked:
    """The result of a check, with the data that its charts need."""

    check: "Check"
    measurements: Measurements
    data: Data
    charted: Indices  # positions in the data
    log_x: bool  # whether the input across is modelled on a log scale, and has no zeros
    flagged: Indices  # the positions that the findings are about, with the worst miss first
    forecasts: Traces | None  # the picture of the backtest
    has_cycle: bool  # whether the data can be folded

    def table_rows(self, positions: Indices) -> Indices:
        return np.sort(positions if self.data.rows is None else self.data.rows[positions])


@dataclass(frozen=True)
class _Question:
    """What decides the backtest's horizon. The worker finds that, since it reads every row."""

    forecast: tuple[str, str] | None  # its reach and its step
    scene: Scene = field(compare=False)

    @classmethod
    def of(cls, scene: Scene) -> "_Question":
        where = asked(scene)
        return cls((where.reach, where.step) if where.way == "ahead" else None, scene)


class Checker(QObject):
    """Holds the latest check, and turns its findings into remedies that the user can apply."""

    changed = Signal()
    details_wanted = Signal()

    def __init__(self, window: QWidget, services: Services, exports: Exports) -> None:
        super().__init__(window)
        self._workspace, self._notices = services.workspace, services.notices
        self._exports, self._frames = exports, services.frames
        self.verdicts = Verdicts(self, services.fits)
        self.checked: Checked | None = None
        self.current = False  # whether `checked` belongs to the fit on the plot
        self._announced: dict[str, str] = {}  # the kind of finding last shown, for each topic
        runner = AnalysisRunner(window, services.frames, _check)
        runner.answered.connect(self._receive)
        runner.failed.connect(self._forget)
        self._workspace.opened.connect(self._forget)
        services.fits.changed.connect(self.verdicts.changed)
        self._workspace.changed.connect(lambda scene: runner.ask(_Question.of(scene)))

    @property
    def alarm(self) -> Finding | None:
        findings = self.checked.check.findings if self.checked else ()
        return next((finding for finding in findings if finding.alarm), None)

    @property
    def tone(self) -> Tone | None:
        """Whether there is an alarm, or else a note that marks rows or has a remedy."""
        findings = self.checked.check.findings if self.checked else ()
        if self.alarm:
            return "warning"
        return "note" if any(f.remedy or len(f.rows) for f in findings) else None

    @property
    def flagged(self) -> tuple[Data | None, int]:
        """The rows to mark, and how many the findings are about.

        There are none while the plot shows other data than were checked.
        """
        checked, frame = self.checked, self._frames.frame
        if not (checked and frame and len(checked.flagged)):
            return None, 0
        shown = frame.recipe.measurements
        if not checked.measurements == shown == self._workspace.scene.measurements:
            return None, 0
        worst = checked.flagged[: _FLAGGED_IN_SLICES if frame.slices else _FLAGGED]
        return checked.data.take(np.sort(worst)), len(checked.flagged)

    def remedies(self, finding: Finding) -> list[Remedy]:
        found = []
        if finding.changes:
            edit = partial(self._workspace.edit, finding.remedy, models.retrained, finding.changes)
            found.append(Remedy(finding.remedy, edit))
        roles = {offers.with_category: finding.new_input, offers.with_subject: finding.new_subject}
        for give, column in roles.items():
            if column is not None:
                offer = partial(self._give_role, finding.remedy, give, column)
                found.append(Remedy(finding.remedy, offer))
        if len(finding.rows):
            found.append(Remedy("Select these rows", partial(self.select, finding.rows)))
            found.append(Remedy("Copy them", partial(self._copy, finding.rows)))
        return found

    def select(self, positions: Indices) -> None:
        if self.checked and self.current:
            self._workspace.select(self.checked.table_rows(positions))

    def _give_role(self, label: str, edit: Callable[[Scene, int], Scene], column: int) -> None:
        # After another edit of the table, the index could mean another column.
        if self.checked and self.checked.measurements == self._workspace.scene.measurements:
            self._workspace.edit(label, edit, column)

    def _copy(self, positions: Indices) -> None:
        if self.checked and self.current:
            self._exports.copy_rows(self.checked.table_rows(positions))

    def _receive(self, checked: Checked | None) -> None:
        """Keep the last verdict until the next one arrives, so that nothing flickers."""
        scene = self._workspace.scene
        self.current = checked is not None
        other = self.checked and self.checked.measurements.roles.y != scene.measurements.roles.y
        if checked or other or scene.mode == "prior":
            self.checked = checked
            self._announce()
        self.changed.emit()

    def _forget(self) -> None:
        self.checked = None
        self._announce()
        self.changed.emit()

    def _announce(self) -> None:
        """Show the alarm, and a category or subject that was left out, in the bar above the plot.

        They are left out while points are placed by hand, since the bar would move the plot under
        the mouse. They are also left out for a lesson, whose faults are intended.
        """
        scene = self._workspace.scene
        quiet = scene.editable or scene.lesson
        findings = self.checked.check.findings if self.checked and not quiet else ()
        self._say("check", next((f for f in findings if f.alarm), None))
        self._say("category", next((f for f in findings if f.offers_column), None))

    def _say(self, topic: str, finding: Finding | None) -> None:
        """A notice that was dismissed stays away until the kind of finding changes."""
        if finding is None:
            self._notices.say(topic, "")
        elif finding.kind != self._announced.get(topic) or topic in self._notices.lines:
            buttons = *self.remedies(finding)[:1], Remedy("Details", self.details_wanted.emit)
            self._notices.say(topic, finding.sentence, *buttons, tone=tone_of(finding))
        self._announced[topic] = finding.kind if finding else ""


def tone_of(finding: Finding) -> Tone:
    return "warning" if finding.alarm else "note"


def _check(frame: Frame, fit: Fit, question: _Question | None) -> Checked | None:
    # Importing the checks at the top would delay the first paint.
    from gpdesk.scene.answers.checking import checked, past_forecasts
    from gpdesk.scene.answers.cycle import offered_cycles

    if frame.recipe.mode == "prior":
        return None
    horizon = horizon_to_check(question.scene) if question else None
    measurements, found = frame.recipe.measurements, checked(frame, fit, horizon)
    charted = subsample(len(fit.data), _CHARTED)
    if len(charted) < len(fit.data):
        z, count = found.residuals, _CHARTED // 5
        least = np.sort(np.abs(z[charted]))[-count]  # This bound spares a sort of all rows.
        large = np.flatnonzero((z >= least) | (z <= -least))
        charted = np.union1d(charted, large[np.argpartition(np.abs(z[large]), -count)[-count:]])
    j = input_across(measurements)
    log_x = j in fit.model.log_inputs and bool((fit.data.x[:, j] > 0).all())
    extras = _flagged(found, frame, fit), past_forecasts(found, frame), bool(offered_cycles(frame))
    return Checked(found, measurements, fit.data, charted, log_x, *extras)


def _flagged(found: "Check", frame: Frame, fit: Fit) -> Indices:
    rows = np.unique(np.concatenate([np.arange(0), *(f.rows for f in found.findings)]))
    if frame.main:  # A single curve already has crosses on the rows that it discounts.
        rows = np.setdiff1d(rows, fit.outliers)
    return rows[np.argsort(-np.abs(found.residuals[rows]))]
