"""Uses every part of a frozen gpdesk that a bundle could lack."""

import json
import math
import re
import time
import zipfile
from dataclasses import replace

from installation import PATIENCE, Installation, expect, running, wait_for
from product import PACKAGING, VERSION
from screen import Screen
from tools import PYTHON, run

_WELLS = (
    "rbf(length=2, amplitude=1, inputs=1)"
    " + matern32(length=2, amplitude=0.05, inputs=1) * offset(inputs=2)"
)
# A file and a kernel for which gpdesk chooses each solver.
SOLVERS = {
    "dense": ("wave.csv", "rbf"),
    "state space": ("line.csv", "matern52(length=2, amplitude=1)"),
    "fourier": ("line.csv", "rbf(length=0.5, amplitude=1)"),
    "state space + fourier": (
        "line.csv",
        "rbf(length=3, amplitude=1) + matern12(length=1, amplitude=0.1)",
    ),
    "neighbours": ("space.csv", "matern32(length=[2, 4, 4], amplitude=1)"),
    "blocks": ("plate.csv", _WELLS),
    "thinned blocks": ("staggered.csv", _WELLS),
}
# What a file of each kind that `--out` writes must contain.
OUTPUTS = {
    ".csv": b",mean",
    ".tsv": b"\tmean",
    ".xlsx": b"xl/workbook.xml",
    ".json": b'"solver"',
    ".png": b"\x89PNG",
    ".svg": b"<svg",
    ".pdf": b"%PDF",
    ".html": b"<html",
    ".py": b"import",
    ".gpdesk": b"project.json",
}
RASTERS = {".tif": b"Predicted y", ".tiff": b"Predicted y", ".asc": b"ncols 40"}
_MISFIT = 0.15  # root mean square from the true curve, whose own is 0.7
_ROWS = 30  # of each wave
_CLICKS = (200, 400), (350, 300), (500, 450), (650, 350)
# The further pages of Explain and Theory, at the right end of the bar of tabs.
_SWITCHES = {3: [(990, 775)], 6: [(890, 775), (990, 775)]}


def command(gpdesk: Installation) -> None:
    """Comes first, since it leaves the files that the window opens."""
    run(PYTHON, PACKAGING / "samples.py", gpdesk.folder)
    expect(gpdesk.run("--version").strip() == f"gpdesk {VERSION}", "tells its version")
    for path in sorted(gpdesk.folder.glob("wave.*")):
        lines = gpdesk.run("table", gpdesk.spell(path)).splitlines()
        expect(len(lines) == 1 + _ROWS, f"reads {path.name}")
    for solver, (name, kernel) in SOLVERS.items():
        _solve(gpdesk, solver, name, kernel)
    _forecast(gpdesk)
    _plan(gpdesk)
    gpdesk.run("fit", gpdesk.file("wave.v73.mat"), "--out", gpdesk.file("fit.gpdesk"))
    [offered] = re.findall(r"--out FILE\s+one of((?:\s+\.\w+)+)", gpdesk.run("fit", "--help"))
    for suffix in offered.split():
        if suffix in RASTERS:
            _raster(gpdesk, suffix)
            continue
        out = gpdesk.folder / f"out{suffix}"
        gpdesk.run("fit", gpdesk.file("fit.gpdesk"), "--out", gpdesk.spell(out))
        expect(OUTPUTS[suffix] in out.read_bytes(), f"writes {suffix}")


def _solve(gpdesk: Installation, solver: str, name: str, kernel: str) -> None:
    *inputs, y = (gpdesk.folder / name).read_text().partition("\n")[0].split(",")
    columns = [*(f"--x={x}" for x in inputs), f"--y={y}"]
    options = "--kernel", kernel, "--noise=0.1", "--grid=9", "--json"
    fit = json.loads(gpdesk.run("fit", gpdesk.file(name), *columns, *options))
    expect(fit["solver"] == solver, f"chooses the {solver} solver (it chose {fit['solver']})")
    truth = [math.sin(x[0] if len(inputs) > 1 else x) for x in fit["x"]]
    expect(math.dist(fit["mean"], truth) < _MISFIT * len(truth) ** 0.5, "and finds the curve")


def _raster(gpdesk: Installation, suffix: str) -> None:
    out, columns = gpdesk.folder / f"out{suffix}", ("--x=x1", "--x=x2", "--y=y", "--lonlat")
    grid = "--cell=0.5", "--extent", "0", "0", "20", "10", "--out", gpdesk.spell(out)
    gpdesk.run("fit", gpdesk.file("survey.csv"), *columns, *grid)
    expect(RASTERS[suffix] in out.read_bytes(), f"writes {suffix}")


def _forecast(gpdesk: Installation) -> None:
    """The system's time zones are hidden, so that only the bundled ones can tell the offset."""
    alone = replace(gpdesk, environment={**gpdesk.environment, "PYTHONTZPATH": ""})
    fit = json.loads(alone.run("fit", gpdesk.file("zoned.csv"), "--ahead=2 days", "--json"))
    noons = ["2020-10-25T12:00:00+01:00", "2020-10-26T12:00:00+01:00"]
    expect(fit["x"] == noons, f"forecasts past a change of the clocks (at {fit['x']})")
    expect(math.dist(fit["mean"], [10, 10]) < _MISFIT, "and finds the level")


def _plan(gpdesk: Installation) -> None:
    """SciPy's integer programming decides whether the rule leaves room for the mixture."""
    options = "--goal=strength=max", "--rule=a <= 60", "--count=2", "--json"
    runs = json.loads(gpdesk.run("plan", gpdesk.file("blends.csv"), *options))["runs"]
    obeyed = [run["a"] <= 60 and run["a"] + run["b"] + run["c"] == 100 for run in runs]
    expect(obeyed == [True, True], f"plans on a mixture, under a rule ({runs})")


def opening(gpdesk: Installation, platform: str) -> None:
    """For where nothing can click: the window opens a project, and stays up."""
    gpdesk.log.unlink(missing_ok=True)
    with running(*gpdesk.window, gpdesk.file("fit.gpdesk"), env=gpdesk.environment) as process:
        wait_for(lambda: gpdesk.logged() or process.poll() is not None, "starts")
        time.sleep(5)
        expect(process.poll() is None and platform in gpdesk.logged(), f"opens on {platform}")
    _expect_no_error(gpdesk)


def window(gpdesk: Installation, screen: Screen) -> None:
    def answer(dialog: str, name: str) -> None:
        screen.shows(dialog, f"asks: {dialog}")
        screen.enter(gpdesk.file(name))
        wait_for(lambda: screen.title.endswith("gpdesk") and (gpdesk.folder / name).exists(), name)

    def saved_once_trained(name: str, rows: int) -> bool:
        screen.press("ctrl+s")
        time.sleep(1)
        with zipfile.ZipFile(gpdesk.folder / name) as project:
            trained = json.loads(project.read("project.json"))["trained"]
            doubles = project.getinfo("cells/0.f8").file_size // 8
        return bool(trained and trained["finished"] and doubles == rows)

    with running(*gpdesk.window, env=gpdesk.environment) as process:
        screen.shows("Untitled", "opens its window")
        for place in _CLICKS:
            screen.click(*place)
        screen.press("ctrl+3", "ctrl+s")
        answer("Save project", "clicks.gpdesk")
        wait_for(lambda: saved_once_trained("clicks.gpdesk", len(_CLICKS)), "trains on clicks")

        screen.press("ctrl+o")
        answer("Open", "wave.xlsx")
        screen.shows("wave.xlsx", "opens a workbook")
        screen.press("ctrl+s")
        answer("Save project", "book.gpdesk")
        wait_for(lambda: saved_once_trained("book.gpdesk", _ROWS), "trains on it")

        screen.press("ctrl+shift+e")
        screen.shows("Export figure", "previews the figure")
        screen.press("Return")
        time.sleep(2)  # the next dialog has the same title
        answer("Export figure", "figure.png")
        screen.press("alt+f", "e")
        screen.shows("Export report", "asks for a title and notes")
        screen.press("Return")
        time.sleep(2)
        answer("Export report", "report.html")
        screen.press("alt+f", "d")
        answer("Export data", "data.csv")

        for tab in range(1, 7):  # each page is built when it is first shown
            screen.press(f"alt+{tab}")
            time.sleep(0.5)
            for place in _SWITCHES.get(tab, ()):
                screen.click(*place)
        screen.press("alt+h", "a")
        screen.shows("About gpdesk", "shows About")
        screen.press("Escape")
        screen.shows("book.gpdesk", "closes About")
        screen.press("ctrl+q")
        expect(process.wait(PATIENCE) == 0, "quits")
    _expect_no_error(gpdesk)


def _expect_no_error(gpdesk: Installation) -> None:
    log = gpdesk.logged()
    failed = "Unexpected error" in log
    expect(log and not failed, f"logs no error\n{log}" if failed else "logs no error")
