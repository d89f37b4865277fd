"""A plot whose log x axis has a place for blanks, which are the rows with x = 0."""

from dataclasses import replace

from gpdesk.drawing.plot import Plot
from gpdesk.scene.frames.ticks import ticks_with_zero
from gpdesk.scene.view import View


class PlotWithBlanks(Plot):
    _floor = 0.0

    def __init__(self) -> None:
        super().__init__()
        self.box.sigResized.connect(self._mark_zero)

    @property
    def visible(self) -> View:
        return replace(super().visible, floor=self._floor)

    def look_at(self, view: View) -> None:
        self._floor = view.floor if view.log_x else 0.0
        super().look_at(view)
        self._mark_zero()

    def _mark_zero(self) -> None:
        self._bottom.setTicks([ticks_with_zero(self.visible)] if self._floor else None)
