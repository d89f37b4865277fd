"""The status bar: the readout under the cursor, the state of the fit, and progress."""

from collections.abc import Callable

import numpy as np
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QProgressBar, QSizePolicy, QStatusBar, QToolButton

from gpdesk.scene.frames.envelope import Band
from gpdesk.scene.frames.frame import Frame, band_names
from gpdesk.scene.view import View, column_across
from gpdesk.table import wording
from gpdesk.ui.widgets.looks import configured, plain_label

_PROGRESS_DELAY_MS = 120  # Quicker work shows no progress bar, which would only flicker.


class Status(QStatusBar):
    """The status bar. Of several running tasks, it shows and cancels the newest."""

    def __init__(self, view: Callable[[], View | None]) -> None:
        super().__init__(sizeGripEnabled=False)
        self._view = view
        self._frame: Frame | None = None
        self._x: float | None = None
        self._group: int | None = None
        self._theory = False
        self._tasks: dict[str, tuple[float, Callable[[], None]]] = {}
        self._key, self._facts = "", list[str]()  # the two parts of the summary
        self.readout, self.summary = plain_label(), plain_label()
        self.readout.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.readout.setContentsMargins(8, 0, 0, 0)
        self.summary.setContentsMargins(0, 0, 8, 0)
        self.progress = configured(QProgressBar(), maximumWidth=180, accessibleName="Progress")
        tip = "Stop, and keep what there is so far"
        self.cancel = configured(QToolButton(), text="Cancel", toolTip=tip)
        self.cancel.clicked.connect(self.cancel_task)
        self.addWidget(self.readout, 1)
        for widget in self.summary, self.progress, self.cancel:
            self.addPermanentWidget(widget)
        self.setFixedHeight(self.sizeHint().height())  # so that the plot never jumps
        self._delay = QTimer(self, singleShot=True, interval=_PROGRESS_DELAY_MS)
        self._delay.timeout.connect(self._show_tasks)
        self._show_tasks()

    def track(self, task: str, fraction: float | None, cancel: Callable[[], None]) -> None:
        """Record a task's progress. A fraction of None ends the task."""
        if fraction is None:
            self._tasks.pop(task, None)
        else:
            self._tasks[task] = fraction, cancel
        if self.progress.isVisible() or not self._tasks:
            self._delay.stop()
            self._show_tasks()
        elif not self._delay.isActive():
            self._delay.start()

    def cancel_task(self) -> None:
        if self._tasks:
            self._tasks[next(reversed(self._tasks))][1]()

    def hover(self, x: float | None, group: int | None = None) -> None:
        self._x, self._group, frame, view = x, group, self._frame, self._view()
        curves = frame.mains if frame else []
        curve = next((c for c in curves if c.group is None or c.group.code == group), None)
        if x is None or not (frame and curve and view) or not curve.x[0] <= x <= curve.x[-1]:
            self.readout.clear()
            return
        prediction, measurements = curve.prediction, frame.recipe.measurements
        estimate = float(np.interp(x, curve.x, prediction.estimate))
        pixel = (view.right - view.left) / view.width * (x if view.log_x else 1)
        across, unit = column_across(measurements), measurements.y.unit
        parts = [f"{across.name} {wording.position(x, across, pixel)} {across.unit}".strip()]
        parts = [wording.shortened(curve.group.name, 30), *parts] if curve.group else parts
        if curve.envelope:  # The curve is finer than its grid, so interpolation would mislead.
            i = np.abs(curve.x - x).argmin()
            low, high = curve.envelope.low[i], curve.envelope.high[i]
            ends = (wording.to_match(end, high - low) for end in (low, high))
            parts.append(f"{measurements.y.name} {' to '.join(ends)} near here")
            self.readout.setText("   ·   ".join([*parts, "zoom in to read one place"]))
            return
        function = curve.function or Band(*prediction.interval(frame.level))
        bands = band_names(measurements.subject, frame.recipe.model)
        names = (name.partition(" ")[2] for name in bands)
        for name, band in zip(names, (function, curve.observed), strict=True):
            if band:
                low, high = (np.interp(x, curve.x, edge) for edge in (band.low, band.high))
                size = max(high - low, 1e-9 * abs(estimate)) / 4
                if band is function:
                    value = wording.to_match(estimate, size)
                    parts.append(f"{measurements.y.name} {value} {unit}".strip())
                parts.append(
                    f"{name} {' to '.join(wording.to_match(e, size) for e in (low, high))}"
                )
        self.readout.setText(f"{'   ·   '.join(parts)}  ({wording.percent(frame.level)})")

    def show_flagged(self, drawn: int, count: int) -> None:
        """The key to the squares on the plot, which are on the worst of `count` points."""
        which = f"the worst {drawn} of " * (drawn < count) + wording.count(count, "point")
        self._key = f"□ {which} marked by Check" if count else ""
        self._show_summary()

    def show_theory(self, wanted: bool) -> None:
        """Give the solver's figures even for an Automatic model, whose users rarely want them."""
        self._theory = wanted
        self.show_frame(self._frame)

    def show_frame(self, frame: Frame | None) -> None:
        self._frame, parts = frame, []
        if frame and (fit := frame.fit):
            parts = [wording.count(len(fit.data), "point")]
            if frame.recipe.mode == "prior":
                parts = ["the prior ignores the points"]
            elif len(fit.data) and (self._theory or not fit.model.automatic):
                parts.append("exact" if fit.exact and fit.modelled.is_gaussian else "approximate")
                if fit.jitter:
                    parts.append(f"jitter {wording.number(fit.jitter, 2)}")
                parts.append(f"log likelihood {wording.to_match(fit.log_marginal_likelihood, 0.1)}")
            elif not fit.exact:
                parts.append("approximate, for speed")
        self._facts = parts
        self._show_summary()
        self.hover(self._x, self._group)

    def _show_summary(self) -> None:
        self.summary.setText("  ·  ".join(filter(None, [self._key, *self._facts])))

    def _show_tasks(self) -> None:
        for task, (fraction, _) in list(self._tasks.items())[-1:]:
            self.progress.setFormat(task)
            self.progress.setValue(round(100 * fraction))
        self.progress.setVisible(bool(self._tasks))
        self.cancel.setVisible(bool(self._tasks))
