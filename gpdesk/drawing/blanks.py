"""A plot whose log x axis has a place for blanks, which are the rows with x = 0."""

from dataclasses import replace

from gpdesk.drawing.plot import Plot
from gpdesk.scene.view import View


class PlotWithBlanks(Plot):
    @property
    def visible(self) -> View:
        return replace(super().visible, floor=self._bottom.floor)

    def look_at(self, view: View) -> None:
        super().look_at(view)
        self._bottom.use_logs(view.log_x, view.floor)
