"""The Covariance page: the kernel as a curve, two matrices, and the joint Gaussian at two x."""

from dataclasses import replace
from textwrap import shorten

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Signal
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QLineEdit, QWidget

from gpdesk.drawing.maps import SurfacePicture
from gpdesk.drawing.theme import translucent
from gpdesk.gp.fit import Fit
from gpdesk.gp.kernels import formula
from gpdesk.scene.edits import tables
from gpdesk.scene.frames.covariances import Covariances, Joint, covariances, joint
from gpdesk.scene.frames.frame import Frame
from gpdesk.scene.scene import Display, Scene
from gpdesk.scene.view import View
from gpdesk.table import wording
from gpdesk.ui.controllers.analysis_runner import AnalysisRunner
from gpdesk.ui.controllers.frames import Frames
from gpdesk.ui.controllers.workspace import Workspace
from gpdesk.ui.widgets.chart import Chart, HeatMap
from gpdesk.ui.widgets.layouts import SLIM, digits, hbox, vbox
from gpdesk.ui.widgets.looks import configured, plain_label


class CovarianceTab(QWidget):
    marked = Signal(object)  # the x to mark on the plot

    def __init__(self, workspace: Workspace, frames: Frames) -> None:
        super().__init__()
        self._workspace, self._frames = workspace, frames
        self.matrices: Covariances | None = None
        self.joint: Joint | None = None
        self._cursor: float | None = None
        self._kernel, self._pair = Chart("The kernel's curve"), Chart("Joint Gaussian at two x")
        self.curve, self.ellipse = self._kernel.plotItem.plot(), self._pair.plotItem.plot()
        self.draws = pg.ScatterPlotItem(pen=None)
        self._pair.plotItem.addItem(self.draws)
        self.panes = [HeatMap(f"{name} covariance") for name in ("Prior", "Posterior")]
        self.text = plain_label(wrap=True)
        self.fields = [QLineEdit(), QLineEdit()]
        self._kernel.tighten()
        self._pair.tighten()
        pictures = hbox(*((each, 1) for each in (self._kernel, *self.panes, self._pair)), spacing=2)
        caption = hbox((self.text, 1))
        for name, field in zip("AB", self.fields, strict=True):
            configured(field, accessibleName=name, maximumWidth=digits(self, 12))
            caption.addWidget(plain_label(name))
            caption.addWidget(configured(field, toolTip="An x. Or click on either matrix."))
            field.editingFinished.connect(self._type)
        self._unit = plain_label()
        caption.addWidget(self._unit)
        self.setLayout(vbox((pictures, 1), caption, margins=SLIM))
        for pane in self.panes:
            pane.pointed.connect(lambda x, _y: self.point_at(x))
            pane.pressed.connect(workspace.begin_gesture)
            pane.dragged.connect(self._choose)
            pane.released.connect(workspace.end_gesture)
        # This picture gets a new palette last, so all can be redrawn then.
        self._pair.restyled.connect(self._draw)
        self._of_view = AnalysisRunner(self, frames, _covariances, live=True)
        self._of_pair = AnalysisRunner(self, frames, _joint, live=True)
        self._of_view.answered.connect(self._show_matrices)
        self._of_pair.answered.connect(self._show_joint)
        self._of_view.failed.connect(self._clear)
        workspace.opened.connect(lambda: self._clear(""))
        frames.settling.connect(self._ask)

    @property
    def places(self) -> tuple[float, ...]:
        """The two x, A and B. By default they lie a little apart in the middle of the view."""
        chosen, view = self._workspace.scene.display.places, self._frames.view or View()
        if len(chosen) == 2:
            return chosen
        a, b = (view.at(share * view.width, 0)[0] for share in (0.5, 0.55))
        decimals = 1 - int(np.floor(np.log10(max(b - a, 1e-300))))
        return round(a, decimals), round(b, decimals)

    def point_at(self, x: float | None) -> None:
        """Show the kernel's curve for the x under the mouse, in this tab or on the plot."""
        if self.isVisible():
            self._cursor = x
            self._draw_matrices()

    def showEvent(self, _event: QShowEvent) -> None:
        self._ask()

    def hideEvent(self, _event: QHideEvent) -> None:
        self.marked.emit(())

    def _ask(self) -> None:
        if self.isVisible() and (view := self._frames.view):
            self._of_view.ask(replace(view, bottom=0, top=1, width=0, height=0))
            self._of_pair.ask(replace(self._workspace.scene.display, places=self.places))
            self.marked.emit(self.places)

    def _choose(self, *places: float) -> None:
        self._workspace.edit("Choose two x", tables.with_display, places=places)

    def _type(self) -> None:
        def typed(scene: Scene) -> Scene:
            places = (wording.read_position(f.text(), scene.measurements.x) for f in self.fields)
            return tables.with_display(scene, places=tuple(places))

        if any(field.isModified() for field in self.fields):
            self._workspace.edit("Choose two x", typed)
            for field in self.fields:
                field.setModified(False)

    def _clear(self, reason: str) -> None:
        self.matrices = self.joint = None
        self.text.setText(reason)
        for item in self.curve, self.ellipse, self.draws:
            item.clear()
        for pane in self.panes:
            pane.axes.hide()

    def _show_matrices(self, matrices: Covariances | None) -> None:
        self.matrices = matrices or self.matrices
        self._draw()

    def _show_joint(self, found: Joint | None) -> None:
        self.joint = found or self.joint
        self._draw()

    def _draw(self) -> None:
        self._draw_matrices()
        scene, frame, theme = self._workspace.scene, self._frames.frame, self._pair.theme
        if not (frame and self.joint):
            return
        x, count = scene.measurements.x, scene.display.samples
        self._unit.setText(x.unit)
        precision = wording.digits_between(*(self._frames.view or View()).ends)
        for field, place in zip(self.fields, self.places, strict=True):
            if not field.isModified():
                field.setText(wording.cell(place * x.scale + 0.0, x, precision))
                field.setCursorPosition(0)
        name = f"{link} f" if (link := frame.recipe.model.likelihood.link) else "f"
        self._pair.label(f"{name}(A)", f"{name}(B)")
        self.ellipse.setData(*self.joint.ellipse.T, pen=pg.mkPen(theme.main, width=2))
        own = [pg.mkBrush(theme.samples[i % len(theme.samples)]) for i in range(count)]
        others = len(self.joint.draws) - count
        brushes = [pg.mkBrush(translucent(theme.muted, 0.5))] * others + own[::-1]
        sizes = [3] * others + [10] * count
        self.draws.setData(*self.joint.draws[::-1].T, brush=brushes, size=sizes)
        kernel = frame.recipe.model.held().kernel
        families = [factor.family for term in kernel.terms for factor in term.factors]
        law = formula.write(kernel, 3)
        if len(families) == 1 and families[0].law:
            law = f"At a distance d, k = amplitude² · {families[0].law}"
        law = shorten(law, 110, placeholder=" …")
        days = " The kernel counts time in days." * (x.kind == "date")
        self.text.setText(
            f"{law}\nThe correlation of A and B is {self.joint.correlation:.2f}.{days}"
        )

    def _draw_matrices(self) -> None:
        if (found := self.matrices) is None:
            return
        x, theme, (a, b) = self._workspace.scene.measurements.x, self._kernel.theme, self.places
        cursor = a if self._cursor is None else self._cursor
        row = int(np.abs(found.x - cursor).argmin())
        log, title = found.view.log_x, "k(x, A)" if self._cursor is None else "k(x, cursor)"
        self._kernel.label(x.label, title, x.kind == "date", log_x=log)
        along, k = found.section(row)
        self.curve.setData(np.log10(along) if log else along, k, pen=pg.mkPen(theme.main, width=2))
        self._kernel.plotItem.setYRange(min(0.0, found.prior.values.min()), found.prior.high)
        for pane, surface in zip(self.panes, (found.prior, found.posterior), strict=True):
            pane.axes.label_axes(x, x, theme)
            pane.axes.show()
            pane.axes.up.set_titled(False)
            pane.axes.look_at(found.view)
            pane.axes.header.show_surface(surface, theme.ink)
            rule = np.array([[cursor, found.x[0]], [cursor, found.x[-1]]])
            picture = SurfacePicture(theme, surface, path=rule, ring=np.array([[a, b]]))
            pane.axes.show_painting(picture)


def _covariances(_frame: Frame, fit: Fit, view: View | None) -> Covariances | None:
    return covariances(fit, view) if view else None


def _joint(_frame: Frame, fit: Fit, display: Display | None) -> Joint | None:
    return joint(fit, display.places, display) if display else None
