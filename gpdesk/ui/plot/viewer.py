"""Which part of the plane the plot shows: it follows the data, the axes and the horizon."""

from dataclasses import replace

import numpy as np
from PySide6.QtCore import QPointF

from gpdesk.drawing.plot import Plot
from gpdesk.scene.axes import axis_styles, fitted_view, plane_of
from gpdesk.scene.frames.cloud import MAX_MARKERS
from gpdesk.scene.frames.groups import grouping_of, stacked
from gpdesk.scene.frames.horizon import shown_horizon
from gpdesk.scene.scene import Scene, answers_of
from gpdesk.scene.view import View, column_across, confined, holding, input_across, widened
from gpdesk.table import wording
from gpdesk.ui.controllers.frames import Frames
from gpdesk.ui.controllers.workspace import Workspace
from gpdesk.ui.plot.horizon import HorizonHandle
from gpdesk.ui.plot.navigation import middle_of, zoomed
from gpdesk.ui.widgets.stage import Stage


class Viewer(Stage):
    """The plot and its view. `Canvas` adds the painting, the mouse and the keyboard."""

    def __init__(self, workspace: Workspace, frames: Frames) -> None:
        super().__init__("Plot", plot := Plot(), focus=True)
        plot.legend.setCacheMode(plot.CacheMode.DeviceCoordinateCache)
        self.plot: Plot = plot
        self._workspace, self._frames = workspace, frames
        self.handle = HorizonHandle(plot)
        self._fitted = False  # whether the view is still the one that Zoom to fit gives
        self._unframed: Scene | None = None  # a scene to zoom to once its band is known
        self._measurements = workspace.scene.measurements  # those that the horizon last followed
        self._axes: list[object] = []  # what decided the axes last, to notice a change
        self._shown = 0  # the response that was shown when `_axes` was recorded
        self.plot.reshaped.connect(self._tell_view)
        workspace.opened.connect(self._show_document)
        workspace.rescaled.connect(self._follow_axes)
        frames.settling.connect(self._make_room)

    def look_at(self, view: View) -> None:
        """A view on other scales than the scene's is ignored. A chance or rate keeps its range."""
        self._unframed, self._fitted = None, False
        outcome = self._workspace.leader.likelihood.counted
        up = axis_styles(self._workspace.scene)[1]
        if outcome and view.resolvable and up.low is None and up.high is None:
            view = confined(view, outcome.scale.low, outcome.scale.high)
        if view.resolvable and self._suits(view):
            self.plot.look_at(view.on(self._plane))
            self._tell_view()

    def zoom(self, factor: float, about: QPointF | None = None) -> None:
        """Over an axis, only that axis is zoomed. Elsewhere a long table keeps its y range."""
        view, scene = self.plot.visible, self._workspace.scene
        at = middle_of(view) if about is None else about
        along, long = at.x() >= 0, len(scene.table) > MAX_MARKERS and not scene.by_group
        other = about is not None and self.plot.other_at(about)  # Its y range is automatic.
        up = at.y() <= self.plot.box.height() and not (other or (along and long))
        at = at if about is None else self.plot.within(about)[0]
        self.look_at(zoomed(view, at, factor if along else 1, factor if up else 1))

    def zoom_to_fit(self) -> None:
        """If the view was narrower, the rest of the band is fitted in once it is known."""
        before = self.plot.visible
        self._fit_band()
        after = self.plot.visible
        if after.left < before.left or after.right > before.right:
            self._await_band()

    def follow_horizon(self) -> None:
        """Move the handle, and bring a new horizon into view. A zoom is kept if it can be."""
        before, horizon, view = self.handle.horizon, self._place_handle(), self.plot.visible
        measurements = self._workspace.scene.measurements
        edited, self._measurements = measurements != self._measurements, measurements
        # The view must not slide away under someone who is placing points.
        if horizon == before or self._drag or (edited and self._workspace.scene.editable):
            return
        if self._fitted:
            self._fit_band()
            self._await_band()
        elif horizon is not None:
            last = measurements.data().x[:, input_across(measurements)].max()
            start = float(view.placed(np.array(last)))
            view = view if view.left < start else replace(view, left=2 * start - view.right)
            self.look_at(widened(view, horizon))
            self._await_band()

    def _place_handle(self) -> float | None:
        horizon, label = shown_horizon(scene := self._frames.scene), ""
        if horizon is not None:
            column = column_across(scene.measurements)
            end = wording.cell(float(column.cells_at(np.array(horizon))), column, 6)
            end = end.removesuffix(":00") if end.count(":") == 2 else end
            label = f"Forecast to {end} {wording.shortened(column.unit, 10)}".strip()
        self.handle.place(horizon, label)
        return horizon

    def _tell_view(self) -> None:
        self._frames.look_at(self.plot.visible)

    @property
    def _plane(self) -> View:
        return plane_of(self._workspace.scene, self._workspace.leader)

    def _suits(self, view: View) -> bool:
        return (view.log_x, view.log_y) == (self._plane.log_x, self._plane.log_y)

    def _meets_time(self, view: View) -> bool:
        """An older project that is now shown against time may hold the view of another input."""
        scene, (low, high) = self._workspace.scene, view.ends
        timeline = scene.measurements.timeline if scene.against_time else None
        return not timeline or (low < timeline.last and timeline.first < high)

    def _show_document(self, view: View | None) -> None:
        self._axes = []
        self._place_handle()
        if view and self._suits(view) and self._meets_time(view):
            self.look_at(view)
        else:
            self._look_afresh()

    def _look_afresh(self) -> None:
        scene, leader = self._workspace.scene, self._workspace.leader
        self.look_at(fitted_view(scene, leader, horizon=self._place_handle()))
        self._fitted = True
        self._await_band()

    def _await_band(self) -> None:
        """Widen the view to the band once it is known. A long table's points already span it."""
        scene = self._workspace.scene
        wanted = 0 < len(scene.table) <= MAX_MARKERS or self.handle.horizon is not None
        self._unframed = scene if wanted else None

    def _fit_band(self) -> None:
        scene, leader, frame = self._workspace.scene, self._workspace.leader, self._frames.frame
        view = fitted_view(scene, leader, horizon=self.handle.horizon)
        if frame and frame.recipe.measurements == scene.measurements:
            view = fitted_view(scene, leader, frame.band_within(view), self.handle.horizon)
        self.look_at(view)
        self._fitted = True

    def _make_room(self) -> None:
        """Fit in the awaited band, unless the user has edited or moved the view meanwhile."""
        frame, view = self._frames.frame, self.plot.visible
        ready = self._frames.settled and not (self._frames.curves.busy or self._drag)
        if not (frame and self._unframed is self._workspace.scene):
            return
        if ready and self._fitted:
            self._fit_band()
        elif ready or self._drag == "horizon":
            if (taller := holding(view, frame.band_within(view))) != view:
                self.look_at(taller)
            self._unframed = None if ready else self._workspace.scene

    def _follow_axes(self) -> None:
        """Look afresh if the columns, their units, the scales or the typed ends have changed."""
        scene, plane, view = self._workspace.scene, self._plane, self.plot.visible
        roles, styles = scene.measurements.roles, axis_styles(scene)
        shown = ((i, scene.table.columns[i]) for i in (*roles.x, roles.y))
        axes: list[object] = [plane.log_x, plane.log_y, *((s.low, s.high) for s in styles)]
        axes += ((i, column.scaling, column.counting) for i, column in shown)
        axes += scene.against_time, (grouping := grouping_of(scene)) and grouping.apart
        axes.append(stacked(scene) and len(scene.responses))
        axes.append(bool(answers_of(scene.measurements, self._workspace.leader)))
        if scene.is_experiment and not scene.editable:  # A typed result may lie anywhere.
            axes.append(scene.table.columns[roles.y].cells)
        before, self._axes = self._axes, axes
        turned, self._shown = scene.shown != self._shown, scene.shown
        if before and axes != before:
            kept = turned and not self._fitted and view.log_x == plane.log_x
            self._let_go()
            self._look_afresh()
            if kept:  # The responses share the x axis, so its zoom stays.
                self.look_at(replace(self.plot.visible, left=view.left, right=view.right))
                self._await_band()
        elif (view.on(plane) != view or view.floor != plane.floor) and not self._workspace.gesture:
            self.look_at(view)

    @property
    def _drag(self) -> str:
        """What the mouse is doing, if a button is down."""
        raise NotImplementedError

    def _let_go(self) -> None:
        """End a pan or a box, whose pixels mean nothing on other axes."""
        raise NotImplementedError
