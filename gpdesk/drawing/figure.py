"""The plot as a PNG, SVG or PDF figure, always on white."""

import os
import re
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Generator, Iterator, Sequence
from dataclasses import dataclass, replace
from html import escape

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QBuffer, QMarginsF, QRectF, QSizeF, Qt
from PySide6.QtGui import (
    QFont,
    QFontInfo,
    QImage,
    QPageSize,
    QPaintDevice,
    QPainter,
    QPdfWriter,
)
from PySide6.QtSvg import QSvgGenerator
from PySide6.QtWidgets import QApplication, QGraphicsScene, QStyleOptionGraphicsItem

from gpdesk.drawing.board import Board
from gpdesk.drawing.inset import inset_of
from gpdesk.drawing.legend import Legend, captioned
from gpdesk.drawing.plot import Axes, Plot
from gpdesk.drawing.scatter import ScatterPainting
from gpdesk.drawing.theme import LIGHT, Theme
from gpdesk.drawing.traces import TracePainting
from gpdesk.errors import InputError
from gpdesk.scene.answers.calibration import calibration_guides
from gpdesk.scene.figure_style import FigureStyle, Page
from gpdesk.scene.frames.cloud import Cloud, cloud
from gpdesk.scene.frames.frame import Frame, Renderer, comparable
from gpdesk.scene.frames.groups import stacked
from gpdesk.scene.frames.guides import Guide
from gpdesk.scene.frames.horizon import shown_horizon
from gpdesk.scene.frames.layers import displaying, figure_layers, shown_rows, stripped
from gpdesk.scene.frames.scatter import Scatter
from gpdesk.scene.frames.traces import Traces
from gpdesk.scene.scene import Recipe, Scene
from gpdesk.scene.view import View, column_across

__all__ = ["ChartFigure", "Figure", "Page", "Printable", "start_without_screen"]

_INCH = 25.4  # millimetres
# The plot is laid out in pixels of such a size that its font is this many high.
_FONT, _LEGEND_FONT = 12, 10
_FAMILIES = ["Arial", "Helvetica", "Liberation Sans"]  # Journals ask for one of the first two.
_PRINT_WEIGHT = 0.8  # With an 8-point font, this makes the curve 1.2 points wide.
_MARGINS = 4, 6, 8, 4  # left, top, right and bottom, in pixels
_DRY_RUNS = 6  # at most; titles that wrap can move the axes a few times
_SVG_DPI = 96
_FAMILY = re.compile(rb'font-family="[^"]*"')


class Printable(ABC):
    """A drawing that can be written as a PNG, SVG or PDF file."""

    page: Page
    style: FigureStyle

    @abstractmethod
    def painting(self, device: QPaintDevice) -> Generator[dict[str, str], None, None]: ...

    def image(self) -> QImage:
        size = QSizeF(self.page.width, self.page.height) * self.page.dpi / _INCH
        image = QImage(size.toSize(), QImage.Format.Format_RGB32)
        self._paint(image)
        image.setDotsPerMeterX(round(1000 * self.page.dpi / _INCH))
        image.setDotsPerMeterY(round(1000 * self.page.dpi / _INCH))
        return image

    def encoded(self, suffix: str) -> bytes:
        buffer = QBuffer()
        buffer.open(QBuffer.OpenModeFlag.WriteOnly)
        if suffix == ".png":
            self.image().save(buffer, "PNG")  # type: ignore[call-overload]
        elif suffix == ".svg":
            svg = QSvgGenerator(QSvgGenerator.SvgVersion.Svg11)  # SVG Tiny cannot clip.
            svg.setOutputDevice(buffer)
            svg.setResolution(_SVG_DPI)
            svg.setSize(_area(self.page).size().toSize())
            svg.setViewBox(_area(self.page))
            svg.setTitle(self.style.title or "gpdesk figure")
            svg.setDescription("")
            self._paint(svg)
            return self._finished_svg(bytes(buffer.data().data()))
        else:
            pdf = QPdfWriter(buffer)
            size = QSizeF(self.page.width, self.page.height)
            exact = QPageSize.SizeMatchPolicy.ExactMatch
            pdf.setPageSize(QPageSize(size, QPageSize.Unit.Millimeter, "", exact))
            pdf.setPageMargins(QMarginsF())
            pdf.setTitle(self.style.title)
            pdf.setCreator("gpdesk")
            self._paint(pdf)
        return bytes(buffer.data().data())

    def _paint(self, device: QPaintDevice) -> None:
        deque(self.painting(device), maxlen=0)

    def _settling(self, holder: pg.GraphicsView, plot: Axes | Board) -> Iterator[None]:
        """Makes dry runs until nothing moves, since an axis is sized only as it is painted."""
        scratch = QImage(_area(self.page).size().toSize(), QImage.Format.Format_RGB32)
        boxes = None
        for _ in range(_DRY_RUNS):
            yield
            self._render(holder, plot, scratch)
            last, boxes = boxes, [axes.box.geometry() for axes in _panels(plot)]
            if boxes == last:
                break
        yield

    def _render(self, holder: pg.GraphicsView, plot: Axes | Board, device: QPaintDevice) -> None:
        area = _area(self.page)
        plot.setGeometry(area)
        for axes in _panels(plot):
            axes.layout().invalidate()
            axes.layout().activate()
        holder.scene().prepareForPaint()
        with QPainter(device) as painter:
            painter.setFont(_font(self.style))
            painter.scale(device.width() / area.width(), device.height() / area.height())
            painter.fillRect(area, Qt.GlobalColor.white)
            _paint_items(painter, holder.scene())

    def _finished_svg(self, svg: bytes) -> bytes:
        """Gives the true size, and the real font with fallbacks in place of an alias of Qt's."""
        size = f'width="{self.page.width:g}mm" height="{self.page.height:g}mm"'.encode()
        svg = re.sub(rb'width="[^"]*" height="[^"]*"', size, svg, count=1)
        own = escape(QFontInfo(_font(self.style)).family())
        families = f"font-family=\"'{own}', Helvetica, Arial, sans-serif\"".encode()
        return re.sub(rb"<[^>]*>", lambda tag: _FAMILY.sub(lambda _: families, tag[0]), svg)


@dataclass(frozen=True)
class Figure(Printable):
    """A figure to export. `of` may run in any thread, but drawing needs the GUI thread."""

    page: Page
    view: View
    frame: Frame
    cloud: Cloud
    style: FigureStyle
    theme: Theme
    guides: tuple[Guide, ...] = ()

    @classmethod
    def of(cls, scene: Scene, recipe: Recipe, page: Page, renderer: Renderer) -> "Figure":
        """It shows the whole of the data, unless ranges are typed."""
        style, layers = scene.figure, figure_layers(scene)
        misfits = [pin for pin in scene.own_pins if not comparable(pin.recipe, recipe)]
        pins = tuple(pin for pin in scene.pins if pin not in misfits)
        display = replace(displaying(scene.display, layers), zooms=())
        scene = replace(scene, pins=pins, display=display)
        view, size = renderer.tidy_view(scene, recipe), _area(page).size().toSize() * 2
        rows = len(renderer.others) if renderer.others and stacked(scene) else 1
        view = replace(view, width=size.width(), height=size.height() // rows)
        if (horizon := shown_horizon(scene)) is not None:
            # Rows that are held out or masked may lie beyond it, and the curve goes on to them.
            view = replace(view, until=max(horizon, column_across(scene.measurements).bounds[1]))
        frame = renderer.render(scene, recipe, view)
        if frame.problem:
            raise InputError(frame.problem)
        if frame.maps and frame.maps.finer:
            frame = replace(frame, maps=frame.maps.finer())

        def points(own: Scene, view: View) -> Cloud:
            shown = shown_rows(own.table.uses.array, layers)
            return cloud(own, view, None if shown.all() else np.flatnonzero(shown))

        others = (replace(o, cloud=points(scene.showing(o.index), o.view)) for o in frame.others)
        frame = replace(frame, others=tuple(others))
        theme = replace(themed(style), grid="grid" in layers)
        guides = calibration_guides(scene, frame.fit) if frame.fit and frame.curves else ()
        return cls(page, view, stripped(frame, layers), points(scene, view), style, theme, guides)

    def painting(self, device: QPaintDevice) -> Generator[dict[str, str], None, None]:
        """Paints in short steps, between which the window can answer the user.

        Each step yields the automatic words of the legend or of the maps' headings, by their keys.
        """
        holder = pg.GraphicsView()
        try:
            plot = self._plot(holder)
            words = {entry.key: entry.text for entry in plot.legend.entries}
            for i, surface in enumerate(self.frame.maps.surfaces if self.frame.maps else ()):
                words[_map_key(i)] = surface.title
            yield from (words for _ in self._settling(holder, plot))
            if isinstance(plot, Plot):
                self._place_legend(plot)
                yield from (words for _ in self._settling(holder, plot))
            self._render(holder, plot, device)
        finally:
            holder.close()

    def _plot(self, holder: pg.GraphicsView) -> Plot | Board:
        frame, style = self.frame, self.style
        plot = (Board if frame.slices or frame.maps else Plot)(on_screen=False)
        plot.use_font(_font(style))
        plot.legend.setFont(_font(style, _LEGEND_FONT))
        holder.scene().addItem(plot)
        if isinstance(plot, Board):
            plot.legend.use_captions(style)
            plot.draw(_with_headings(frame, style), self.theme, style=style)
        else:
            plot.layout().setContentsMargins(*_MARGINS)
            plot.legend.use_captions(replace(style, legend="none"))
            faint = frame.recipe.mode == "prior"
            plot.draw(theme=self.theme, frame=frame, cloud=self.cloud, faint=faint)
            plot.draw(guides=self.guides)
            plot.label(frame.recipe.measurements, style)
            plot.look_at(self.view)
        return plot

    def _place_legend(self, plot: Plot) -> None:
        entries, font = captioned(plot.legend.entries, self.style), plot.legend.font()
        place = "above" if plot.tiling else self.style.legend
        if inset := inset_of(plot.picture, entries, place, plot.visible, font):
            plot.show_painting(inset)
        else:
            plot.legend.use_captions(self.style)


@dataclass(frozen=True)
class ChartFigure(Printable):
    """A small chart as a figure, on the page and in the font of the project's own figure."""

    page: Page
    style: FigureStyle
    chart: Scatter | Traces

    def painting(self, device: QPaintDevice) -> Generator[dict[str, str], None, None]:
        holder, axes = pg.GraphicsView(), Axes(Legend())
        try:
            axes.use_font(_font(self.style))
            axes.header.setFont(_font(self.style, _LEGEND_FONT))
            holder.scene().addItem(axes)
            if isinstance(self.chart, Scatter):
                ScatterPainting(self.chart, themed(self.style)).show_on(axes)
            else:
                TracePainting(self.chart, themed(self.style)).show_on(axes)
            yield from ({} for _ in self._settling(holder, axes))
            self._render(holder, axes, device)
        finally:
            holder.close()


def themed(style: FigureStyle) -> Theme:
    """The light theme in the user's colours. The bands follow the curve unless they have one."""
    main, points = style.curve_colour or LIGHT.main, style.point_colour or LIGHT.points
    band = style.band_colour or main
    answers = LIGHT.answers[0], style.point_colour or LIGHT.answers[1]
    theme = replace(LIGHT, main=main, band=band, points=points, answers=answers)
    return replace(theme, weight=_PRINT_WEIGHT)


def _font(style: FigureStyle, pixels: int = _FONT) -> QFont:
    font = QApplication.font()
    font.setFamilies([family for family in (style.font, *_FAMILIES, font.family()) if family])
    font.setPixelSize(pixels)
    font.setHintingPreference(QFont.HintingPreference.PreferNoHinting)  # so that text scales
    return font


def _area(page: Page) -> QRectF:
    pixels_per_mm = _FONT / page.fitting_font_size * 72 / _INCH
    return QRectF(0, 0, round(page.width * pixels_per_mm), round(page.height * pixels_per_mm))


def _paint_items(painter: QPainter, scene: QGraphicsScene) -> None:
    """Stands in for `QGraphicsScene.render`, whose nested clips an SVG file does not restore."""
    for item in scene.items(Qt.SortOrder.AscendingOrder):
        if item.isVisible() and item.effectiveOpacity():
            painter.save()
            painter.setTransform(item.sceneTransform(), combine=True)
            if item.isClipped():
                painter.setClipPath(item.clipPath())
            item.paint(painter, QStyleOptionGraphicsItem(), None)
            painter.restore()


def _panels(plot: Axes | Board) -> Sequence[Axes]:
    return plot.all_panels if isinstance(plot, Board) else [plot]


def _map_key(index: int) -> str:
    return f"map {index + 1}"


def _with_headings(frame: Frame, style: FigureStyle) -> Frame:
    if frame.maps is None:
        return frame
    surfaces = tuple(
        replace(surface, title=style.caption(_map_key(i), surface.title))
        for i, surface in enumerate(frame.maps.surfaces)
    )
    return replace(frame, maps=replace(frame.maps, surfaces=surfaces))


def start_without_screen() -> None:
    """Starts Qt offscreen, except on Windows, where the offscreen platform has no fonts."""
    if QApplication.instance() is None:
        os.environ["QT_QPA_PLATFORM"] = "windows" if os.name == "nt" else "offscreen"
        QApplication(["gpdesk"])
