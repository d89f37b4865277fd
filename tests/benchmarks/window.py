"""How the window feels: a drag, the longest stall during work, and the launch.

Each time is set beside a floor from the same run. Without a display, Qt paints off the screen.
"""

import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import product
from pathlib import Path
from statistics import median
from time import perf_counter, time
from unittest.mock import patch

import numpy as np
from PySide6.QtCore import QEventLoop, QPoint, Qt, QTimer
from PySide6.QtGui import QColor
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QGraphicsPolygonItem, QTableView

from gpdesk.drawing.maps import MapPicture
from gpdesk.drawing.picture import Picture
from gpdesk.scene.edits import models, tables
from gpdesk.scene.scene import Scene
from gpdesk.table.measurements import Measurements, Roles
from gpdesk.table.source import Source
from gpdesk.ui.application import start
from gpdesk.ui.launch import create_application
from tests.scene.examples import table_of
from tests.ui.driver import Driver, keep_private, wait_until

RUNS, MOVES = 3, 60  # the best of the runs counts; within a drag, the median move
STALL_MS, TWO_FRAMES_MS, CANCEL_MS = 50, 33, 500
AT_ONCE_MS, MAP_MS = 100, 1000
ROW = "{:<42} {:>9} {:>9} {:>7}  {:<11} {}"

# Each ends its process once the first paint is over.
_FIRST_PAINT = """
import os, time
from PySide6 import QtCore, QtWidgets
import pyqtgraph as pg
paint = pg.GraphicsView.paintEvent
def once(view, event):
    paint(view, event)
    print(time.time(), flush=True)
    os._exit(0)
pg.GraphicsView.paintEvent = once
"""
_BARE = "app = QtWidgets.QApplication([]); w = pg.PlotWidget(); w.resize(1240, 780); w.show()"
_LAUNCHES = f"{_BARE}; app.exec()", "from gpdesk.__main__ import main; main()"


def report(
    name: str, seconds: float, floor: float, times: float | None = None, ms: int | None = STALL_MS
) -> None:
    """The target is so many times the floor, or else so many milliseconds, if any."""
    limit, target = (times * floor, f"{times}x") if times else ((ms or 0) / 1e3, f"{ms} ms")
    verdict = (target, "met" if seconds <= limit else "missed") if limit else ("", "")
    figures = f"{1e3 * seconds:.1f}", f"{1e3 * floor:.1f}", f"{seconds / floor:.1f}x"
    print(ROW.format(name, *figures, *verdict), flush=True)


def best_median(step: Callable[[int], object]) -> float:
    def timed(i: int) -> float:
        began = perf_counter()
        step(i)
        return perf_counter() - began

    return min(median(map(timed, range(MOVES))) for _ in range(RUNS))


def bare_repaint(user: Driver) -> float:
    """The curves and points on the plot, fed to pyqtgraph's quickest items and repainted."""
    import pyqtgraph as pg  # after PySide6

    curve, view, widget = user.curve, user.view, pg.PlotWidget(background="w")
    widget.resize(user.window.canvas.size())
    widget.setRange(xRange=(view.left, view.right), yRange=(view.bottom, view.top), padding=0)
    bands = [(QGraphicsPolygonItem(), band) for band in (curve.observed, curve.function)]
    heights = *curve.samples, curve.prediction.mean
    lines = [(pg.PlotCurveItem(pen=pg.mkPen("b", width=2), antialias=True), y) for y in heights]
    dots = pg.ScatterPlotItem(*user.points.T, size=5)
    for item, _ in bands:
        item.setPen(Qt.PenStyle.NoPen)
        item.setBrush(QColor(0, 114, 178, 50))
    for item, _ in lines:
        item.setSegmentedLineMode("on")
    for item in *(item for item, _ in bands + lines), dots:
        widget.addItem(item)
    widget.show()
    QTest.qWaitForWindowExposed(widget)

    def repaint(_step: int) -> None:
        for item, band in bands:
            outline = np.append(curve.x, curve.x[::-1]), np.append(band.low, band.high[::-1])
            item.setPolygon(pg.functions.arrayToQPolygonF(*outline))
        for item, y in lines:
            item.setData(curve.x, y)
        widget.viewport().repaint()

    floor = best_median(repaint)
    widget.close()
    user.settle()
    return floor


def drag(user: Driver, grip: QPoint, way: QPoint, shown: Callable, kind: type = Picture) -> float:
    """From a mouse event until a picture that answers it has been painted."""
    painted, paint = [], kind.paint

    def record(picture: Picture, *arguments: object) -> None:
        paint(picture, *arguments)
        painted.append(picture)

    def move(i: int) -> None:
        painted.clear()
        QTest.mouseMove(user.window.windowHandle(), grip + way * (8 + i % 20))
        while not any(map(shown, painted)):
            QApplication.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)

    with patch.object(kind, "paint", record), user.holding(grip):
        return best_median(move)


def drags(user: Driver) -> float:
    """Returns the floor."""
    scene = tables.with_display(Scene.blank(), observed_band=True, samples=5)
    for x, scatter in np.random.default_rng(0).uniform((-5, -0.2), (5, 0.2), (200, 2)):
        scene = tables.add_point(scene, x, np.sin(x) + scatter)
    user.window.workspace.open(scene)
    user.settle()
    floor, slider = bare_repaint(user), user.find("rbf length slider")
    for name, grip, way in (
        ("point", user.pixel(*user.points[0]), QPoint(0, 1)),
        ("slider", slider.mapTo(user.window, slider.rect().center()), QPoint(1, 0)),
    ):
        seconds = drag(user, grip, way, lambda p: p.frame.recipe == user.scene.manual)
        report(f"drag a {name}, 200 points", seconds, floor, 2.5)
    moving_samples(user, floor)
    return floor


def moving_samples(user: Driver, floor: float) -> None:
    def advance(i: int) -> None:
        user.window.canvas.plot.draw(phase=i / 10)
        user.window.canvas.viewport().repaint()

    user.menu("View", "Animate the possible curves")
    report("move the samples, 200 points", best_median(advance), floor, 2.5)
    grip, way = user.pixel(*user.points[0]), QPoint(0, 1)
    seconds = drag(user, grip, way, lambda p: p.frame.recipe == user.scene.manual)
    report("drag a point, samples moving, 200 points", seconds, floor, 2.5)


def likelihood_map(user: Driver, floor: float) -> None:
    """From opening the tab until the map has its first cells, and until it has them all."""

    def once(seed: int) -> tuple[float, float]:
        x, scatter = np.random.default_rng(seed).uniform((-5, -0.2), (5, 0.2), (100, 2)).T
        measurements = Measurements(table_of(x=x, y=np.sin(x) + scatter), Roles())
        scene = Scene.imported(measurements, None)
        user.window.workspace.open(models.by_hand(scene, scene.model))
        user.settle()
        began = perf_counter()
        user.window.tabs.open("Training")
        chart = user.window.tabs.pages["Training"].map
        wait_until(lambda: chart.landscape)
        coarse = perf_counter() - began
        wait_until(lambda: not chart.worker.busy)
        complete = perf_counter() - began
        user.window.tabs.open(None)
        return coarse, complete

    coarse, complete = np.min([once(seed) for seed in range(RUNS)], axis=0)
    report("likelihood map, coarse, 100 points", coarse, floor, ms=AT_ONCE_MS)
    report("likelihood map, complete, 100 points", complete, floor, ms=MAP_MS)


def trained_drag(user: Driver, floor: float, automatic: bool = False) -> None:
    x, scatter = np.random.default_rng(0).uniform((-5, -0.2), (5, 0.2), (30, 2)).T
    measurements = Measurements(table_of(x=x, y=np.sin(x) + scatter), Roles())
    scene = replace(Scene.imported(measurements, None), editable=True)
    user.window.workspace.open(scene if automatic else models.by_hand(scene, scene.model))
    user.settle()

    def shown(picture: Picture) -> bool:
        return picture.frame.recipe.measurements == user.scene.measurements

    seconds = drag(user, user.pixel(*user.points[0]), QPoint(0, 1), shown)
    name = "Automatic" if automatic else "Trained"
    report(f"drag a point in {name}, 30 points", seconds, floor, ms=TWO_FRAMES_MS)


def yes_no_drags(user: Driver, floor: float) -> None:
    def on_plot(picture: Picture) -> bool:
        return picture.frame.recipe.measurements == user.scene.measurements

    def on_map(picture: MapPicture) -> bool:
        moved = picture.maps.points[0, 0] == user.scene.measurements.x.values[0]
        return moved and picture.surface is picture.maps.surfaces[-1]

    for inputs, mode in product((1, 2), ("manual", "trained")):
        rng = np.random.default_rng(0)
        x = np.vstack([np.zeros(inputs), rng.uniform(-5, 5, (99, inputs))])
        y = 1.0 * (np.sin(x).sum(axis=1) > rng.normal(0, 0.5, 100))
        scene = tables.add_rows(Scene.blank(inputs, yes_no=True), x, y)
        user.window.workspace.open(replace(scene, mode=mode))
        user.settle()
        if inputs == 1:
            seconds = drag(user, user.pixel(0, y[0]), QPoint(1, 0), on_plot)
        else:
            seconds = drag(user, user.on_panel(0, 0, 0), QPoint(1, 0), on_map, MapPicture)
        name = f"drag 100 yes/no, {'map' if inputs == 2 else 'one input'}, {mode.capitalize()}"
        report(name, seconds, floor, ms=TWO_FRAMES_MS)


def profiler_drag(user: Driver, floor: float) -> None:
    rng = np.random.default_rng(0)
    x = rng.uniform(size=(8, 1000))
    y = np.sin(3 * x).sum(axis=0) + x[0] * x[1] + 0.1 * rng.standard_normal(1000)
    table = table_of(**{f"x{j}": own for j, own in enumerate(x)}, y=y)
    measurements = Measurements(table, Roles(tuple(range(8)), 8))
    user.window.workspace.open(Scene.imported(measurements, Source("made up", None)))
    user.settle()

    def shown(picture: Picture) -> bool:
        first = picture.frame.slices[0]
        last = picture.cloud is picture.frame.slices[-1].points
        return last and (first.setting,) == user.scene.display.setting[:1]

    seconds = drag(user, user.on_panel(0, 0.3), QPoint(1, 0), shown)
    report("drag in the profiler, 1,000 x 8", seconds, floor, ms=TWO_FRAMES_MS)


def survey_moves(user: Driver, floor: float) -> None:
    """Both maps follow the mouse at once, while a worker computes the new range."""
    rng = np.random.default_rng(0)
    x, y = rng.uniform(0, 10, (2, 1000))
    table = table_of(x=x, y=y, z=np.sin(x) * np.cos(y) + 0.2 * rng.standard_normal(1000))
    scene = Scene.imported(Measurements(table, Roles((0, 1), 2)), Source("made up", None))
    user.window.workspace.open(scene)
    user.settle()

    def last(picture: MapPicture) -> bool:
        return picture.surface is picture.maps.surfaces[-1]

    def turn(i: int) -> None:
        user.wheel(grip, 1 if i % 20 < 10 else -1)
        user.window.explorer.view.viewport().repaint()

    grip = user.on_panel(0, 5, 5)
    seconds = drag(user, grip, QPoint(2, 0), last, MapPicture)
    report("pan a map, 1,000 points", seconds, floor, ms=TWO_FRAMES_MS)
    with user.hurried():
        report("zoom a map, 1,000 points", best_median(turn), floor, ms=TWO_FRAMES_MS)
    user.settle()


def stall(user: Driver, work: Callable[[], object], before: Callable[[], object] = tuple) -> float:
    """The longest gap between the ticks of a quick timer."""

    def longest() -> float:
        before()
        user.settle()
        ticks = [perf_counter()]
        timer = QTimer(user.window, interval=1, timerType=Qt.TimerType.PreciseTimer)
        timer.timeout.connect(lambda: ticks.append(perf_counter()))
        timer.start()
        work()
        user.settle()
        timer.stop()
        return np.diff([*ticks, perf_counter()]).max()

    return min(longest() for _ in range(RUNS))


def series(folder: Path, rows: int) -> Path:
    x, path = np.linspace(0, 100, rows), folder / f"{rows}.csv"
    y = np.sin(x) + 0.2 * np.random.default_rng(0).standard_normal(rows)
    np.savetxt(path, np.column_stack([x, y]), "%.6f", ",", header="x,y", comments="")
    return path


def zooms(user: Driver, floor: float) -> None:
    """The picture follows the wheel at once, and the band for the new range comes after it."""

    def turn(i: int) -> None:
        user.wheel(user.pixel(50, 0), 1 if i % 20 < 10 else -1)
        user.window.canvas.viewport().repaint()

    with user.hurried():
        report("zoom, 1,000,000 rows", best_median(turn), floor, 5)
    report("zoom until redrawn, 1,000,000 rows", best_median(turn), floor, ms=None)


def long_training(user: Driver, floor: float) -> None:
    """From an opened table to its first band, and from Cancel until the training has ended."""
    window, scene, firsts, cancels = user.window, user.scene, [], []
    for _ in range(RUNS):
        window.workspace.open(Scene.blank())
        user.settle()
        began = perf_counter()
        window.workspace.open(tables.with_table(scene, replace(scene.table)))  # nothing is cached
        wait_until(lambda: user.picture.frame and user.curve)
        firsts.append(perf_counter() - began)
        wait_until(lambda: window.fits.training_progress > 0.3)
        began = perf_counter()
        window.status.cancel_task()
        wait_until(lambda: window.fits._workers[0]._running is None)
        cancels.append(perf_counter() - began)
        user.settle()
    report("first band, 1,000,000 rows", min(firsts), floor, ms=None)
    report("cancel training, 1,000,000 rows", max(cancels), floor, ms=CANCEL_MS)


def stalls(user: Driver, folder: Path, floor: float) -> None:
    def rest() -> None:
        until = perf_counter() + 0.3
        wait_until(lambda: perf_counter() > until)

    def edit() -> None:
        user.type(str(perf_counter() % 1)[:6])
        user.press("Return")

    def sort() -> None:
        model = user.find("Data", QTableView).model()
        before = model.order
        model.sort(1)
        wait_until(lambda: model.order is not before)

    def add_formula() -> None:
        user.menu("Edit", "Columns", "Add a column from a formula…")
        user.fill("Name", f"z{len(user.scene.table.columns)}", then="Tab")
        user.fill("Formula", "x sin(y)")

    idle, blank = stall(user, rest), partial(user.window.workspace.open, Scene.blank())
    for name, rows in (
        ("open 100 rows", 100),
        ("open and train 3,000 distinct x", 3000),
        ("open, train, check 1,000,000 rows", 1_000_000),
    ):
        report(f"stall: {name}", stall(user, partial(user.drop, series(folder, rows)), blank), idle)
    assert len(user.picture.frame.fit.data) == 1_000_000
    pan = drag(user, user.pixel(50, 0), QPoint(1, 0), lambda _: True)
    report("pan, 1,000,000 rows", pan, floor, 5)
    zooms(user, floor)
    long_training(user, floor)
    user.click("Data")
    user.find("Data", QTableView).setFocus()
    for name, work in (
        ("scroll", partial(user.press, *["PgDown"] * 10, "Ctrl+End", "Ctrl+Home", "Right")),
        ("select all", partial(user.press, "Ctrl+A", "Down")),
        ("edit a cell", edit),
        ("sort", sort),
        ("add a formula", add_formula),
    ):
        report(f"stall: {name}, 1,000,000 rows", stall(user, work), idle)


def launch(folder: Path) -> None:
    def seconds(script: str) -> float:
        private = dict.fromkeys(["XDG_CONFIG_HOME", "XDG_DATA_HOME"], str(folder))
        private["PYTHONDONTWRITEBYTECODE"] = ""  # the floor's libraries come compiled as well
        command, began = [sys.executable, "-c", _FIRST_PAINT + script], time()
        return float(subprocess.check_output(command, env=os.environ | private)) - began

    bare, ours = np.min([list(map(seconds, _LAUNCHES)) for _ in range(RUNS + 2)], axis=0)
    report("launch to first paint", ours, bare, 1.5)


@patch("tests.ui.driver.PATIENCE", 300)  # a million rows, on a busy machine
def main() -> None:
    if sys.platform == "linux" and not {"DISPLAY", "WAYLAND_DISPLAY"} & os.environ.keys():
        os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    print(ROW.format("work", "ms", "floor", "ratio", "target", ""))
    with tempfile.TemporaryDirectory() as name:
        launch(folder := Path(name))  # first, since starting the window changes the environment
        application = create_application()
        keep_private(folder)
        user = Driver(start(application))
        user.window.resize(1240, 780)
        try:
            floor = drags(user)
            trained_drag(user, floor)
            trained_drag(user, floor, automatic=True)
            yes_no_drags(user, floor)
            likelihood_map(user, floor)
            profiler_drag(user, floor)
            survey_moves(user, floor)
            stalls(user, folder, floor)
        finally:
            user.close()
