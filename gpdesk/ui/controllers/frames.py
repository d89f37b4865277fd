"""Renders the fit that the `FitController` asks for, and the points, for the current view."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import QObject, Signal

from gpdesk.scene.frames.cloud import MAX_MARKERS, Cloud, cloud
from gpdesk.scene.frames.frame import Frame, OtherFit, Renderer
from gpdesk.scene.frames.groups import stacked
from gpdesk.scene.frames.horizon import with_default_forecast
from gpdesk.scene.requests import Calibration
from gpdesk.scene.scene import Scene
from gpdesk.scene.view import View
from gpdesk.ui.controllers.fits import FitController, FitRequest, FitState
from gpdesk.ui.controllers.worker import Worker
from gpdesk.ui.controllers.workspace import Workspace


class Frames(QObject):
    """Renders in worker threads, and holds the latest frame."""

    framed = Signal(object)  # a frame, or None when the last one no longer applies
    settling = Signal()  # `settled` may have changed.
    clouded = Signal(object, object)  # the `Cloud` of all points, and that of the selected ones

    def __init__(self, workspace: Workspace, fits: FitController) -> None:
        super().__init__(workspace)
        self._workspace, self.fits = workspace, fits
        self._renderer = Renderer()
        self._frame_key: tuple[object, ...] = ()  # what the last frame was requested for
        self._cloud_key: tuple[object, ...] = ()
        # These are the scene and x range of the last frame, if it was retrained during a drag.
        self._live_extent: tuple[object, ...] = ()
        self._mode, self._hurried = workspace.scene.mode, False
        self.curves, self.points, self.details = Worker(self), Worker(self), Worker(self)
        self._map_size: tuple[int, int] | None = None
        self.predicting = False  # whether the Predict tab is open
        self.calibrating = False  # whether its page "x from y" is
        self.planning = False  # whether the Plan tab is
        self.view: View | None = None
        self.frame: Frame | None = None
        workspace.opened.connect(self._drop)
        workspace.selected.connect(self._request_cloud)
        fits.changed.connect(self._request)

    @property
    def settled(self) -> Frame | None:
        """The frame, if it shows the current fit on all rows, with no training or drag running."""
        final = not (self.fits.training.busy or self._workspace.gesture)
        frame, recipe = self.frame, self.fits.recipe
        return frame if final and frame and frame.whole and frame.recipe == recipe else None

    @property
    def scene(self) -> Scene:
        """The scene as it is drawn: an open Predict tab counts as asking for its answer."""
        scene = self._workspace.scene
        if self.calibrating and not scene.calibration:
            scene = replace(scene, calibration=Calibration())
        return with_default_forecast(scene) if self.predicting else scene

    @property
    def others(self) -> tuple[FitRequest, ...]:
        """Each response's request, if all of them are drawn."""
        return self.fits.requests if stacked(self._workspace.scene) else ()

    def look_at(self, view: View) -> None:
        self.view = view
        self._request()

    def fill_map(self, size: tuple[int, int] | None) -> None:
        """Have a survey's maps cover a panel of this many pixels."""
        if size != self._map_size:
            self._map_size = self._renderer.map_size = size
            self._request()

    def _drop(self) -> None:
        self.details.cancel()
        self.curves.cancel()
        self.points.cancel()
        self._frame_key = self._cloud_key = ()
        self._show(None)
        self.clouded.emit(None, None)

    def _request(self) -> None:
        if self.view is not None:
            self._request_frame(self.fits.request, self.view)
            self._request_cloud()
            self.settling.emit()

    def _request_frame(self, request: FitRequest, view: View) -> None:
        if request.scene.mode != self._mode:
            self._mode = request.scene.mode
            self.curves.cancel()
        extent = request.scene, view.ends, view.width, view.log_x
        others, scene = self.others, request.scene
        hurried = bool(self._workspace.gesture) and (scene.mapped or _is_costly(scene))
        states = [(each.recipe, each.state) for each in others]
        key = extent, request.recipe, request.state, states, hurried, self._map_size
        # After a live drag, its last frame stays, since it fits better than training's first steps.
        if key == self._frame_key or (request.draft and extent == self._live_extent):
            return
        final = not (request.draft or self._workspace.gesture)
        if (final and request.recipe not in self._frame_key) or (hurried and not self._hurried):
            self.curves.cancel()  # A slow frame of an older fit must not hold up this one.
        self._frame_key, self._hurried = key, hurried
        self._live_extent = extent if request.state is FitState.LIVE else ()
        self.details.cancel()
        work = partial(self._render, request, others, view, hurried)
        self.curves.submit(work, self._refine if final else self._show)

    def _render(
        self, request: FitRequest, others: tuple[FitRequest, ...], view: View, hurried: bool
    ) -> Frame:
        """Runs in the worker thread."""
        request = request.resolved()
        self._renderer.others = other_fits(others, drafts=True)
        self._renderer.hurried = hurried and request.scene.mapped
        if request.fit:
            self._renderer.adopt(request.recipe, request.fit)
        render = partial(self._renderer.render, request.scene, request.recipe, view)
        if _is_costly(request.scene) and not request.draft:
            if (first := render(draft=True)).fit or hurried:
                return first
            self.curves.post(self._show, first)
        return render(draft=request.draft)

    def _refine(self, frame: Frame) -> None:
        """Show a frame, and then its maps in more detail unless another frame is on its way."""
        old = self.frame.maps if self.frame else None
        if old and not old.finer and frame.maps and frame.maps.finer and frame.maps.key == old.key:
            frame = replace(frame, maps=old)
        self._show(frame)
        if frame.maps and frame.maps.finer and not self.curves.busy:
            self.details.submit(
                frame.maps.finer, lambda fine: self._show(replace(frame, maps=fine))
            )

    def _show(self, frame: Frame | None) -> None:
        self.frame = frame
        self.framed.emit(frame)
        self.settling.emit()

    def _request_cloud(self) -> None:
        scene, selection, view = self._workspace.scene, self._workspace.selection, self.view
        small = len(scene.table) <= MAX_MARKERS
        detail = selection.tobytes() if small else (id(selection), view, scene.by_group)
        key = scene.measurements, detail
        if view is None or key == self._cloud_key or scene.in_panels:
            return
        self._cloud_key = key

        def clouds() -> tuple[Cloud, Cloud | None]:
            chosen = cloud(scene, view, selection) if len(selection) else None
            return cloud(scene, view), chosen

        if small:
            self.points.cancel()
            self.clouded.emit(*clouds())
        else:
            self.points.submit(clouds, lambda both: self.clouded.emit(*both))


def _is_costly(scene: Scene) -> bool:
    """Whether a long table may take many seconds for each new value, so that a draft goes first."""
    return scene.in_panels and len(scene.measurements.inputs) > 2


def other_fits(requests: tuple[FitRequest, ...], *, drafts: bool = False) -> list[OtherFit]:
    """For worker threads. Only the shown response is retrained during a drag."""
    ready = (each if each.state is FitState.LIVE else each.resolved() for each in requests)
    return [
        OtherFit(e.recipe, e.fit, drafts and e.draft, e.state is FitState.FAILED) for e in ready
    ]
