"""Regenerates the manual's pictures, by using a window as the manual tells its reader to.

Run it from the top folder, with the tests' packages: `python packaging/pictures.py [NAME ...]`.
"""

import gc
import json
import os
import sys
import tempfile
from collections.abc import Callable
from contextlib import chdir
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
sys.path.insert(0, str(ROOT))

import numpy as np  # noqa: E402
from PySide6.QtWidgets import QApplication  # noqa: E402

from gpdesk.assets import asset  # noqa: E402
from gpdesk.files.experiment import TypedFactor, experiment  # noqa: E402
from gpdesk.scene.edits.columns import type_cells  # noqa: E402
from gpdesk.ui.widgets.looks import set_appearance  # noqa: E402
from gpdesk.ui.window import Window  # noqa: E402
from tests.ui.driver import SHIFT, Driver, keep_private  # noqa: E402

SCREEN, SIZE = {"width": 1366, "height": 768}, (1200, 700)
Steps = Callable[[Driver], None]
PICTURES: dict[str, Steps] = {}


def picture(steps: Steps) -> Steps:
    """The picture is named after the function, and shows whatever it leaves in front."""
    PICTURES[steps.__name__.replace("_", "-")] = steps
    return steps


def example(user: Driver, title: str) -> None:
    user.menu("File", "Examples", title)


@picture
def first_fit(user: Driver) -> None:
    user.drop(asset("examples/co2.csv"))


@picture
def forecast(user: Driver) -> None:
    first_fit(user)
    user.open_page("Predict")
    user.fill("How far", "10 years")


@picture
def backtest(user: Driver) -> None:
    first_fit(user)
    user.open_page("Backtest")


@picture
def cycle(user: Driver) -> None:
    first_fit(user)
    user.open_page("Cycle")


@picture
def events(user: Driver) -> None:
    example(user, "Nile flow")
    user.open_page("Events")


@picture
def predict(user: Driver) -> None:
    example(user, "Bike riders by hour, with error bars")
    user.open_page("Predict")


@picture
def two_bands(user: Driver) -> None:
    user.place(
        [-3.6, -3, -2.7, -2.1, -1.2, -0.8, -0.3, 0.1], [-1, -0.2, -0.5, 0.7, 1.1, 1.6, 0.9, 1]
    )
    user.place([2.6, 3, 3.5], [-0.9, -1.4, -0.8])
    user.set_values({"noise": 0.3, "rbf length": 1.3})
    user.menu("View", "Band for a new measurement")


@picture
def opening(user: Driver) -> None:
    user.drop(asset("examples/made-up-reaction.csv"))


@picture
def data(user: Driver) -> None:
    example(user, "Reaction yield (made up)")
    user.open_page("Data")


@picture
def model(user: Driver) -> None:
    example(user, "Bike riders by hour, with error bars")
    user.click("Set it by hand")


@picture
def check(user: Driver) -> None:
    example(user, "Reaction yield (made up)")
    user.open_page("Check")


@picture
def parts(user: Driver) -> None:
    first_fit(user)
    user.open_page("Parts")


@picture
def peak(user: Driver) -> None:
    example(user, "Bike riders by hour, with error bars")
    user.open_page("Shape")


@picture
def inputs(user: Driver) -> None:
    example(user, "Concrete strength")
    user.open_page("Effects")


@picture
def maps(user: Driver) -> None:
    example(user, "Bike riders by hour and month, as a map")


@picture
def survey(user: Driver) -> None:
    example(user, "Lead in soil (made up)")
    user.choose("Second map", "the chance above")
    user.fill("Limit", "150")
    user.open_page("Area")


@picture
def stacking(user: Driver) -> None:
    user.paste(
        "time (h)\tcontrol 1\tcontrol 2\ttreated 1\ttreated 2\n"
        "0\t0.11\t0.10\t0.10\t0.12\n2\t0.24\t0.21\t0.15\t0.17\n4\t0.52\t0.56\t0.27\t0.25\n"
        "6\t0.93\t0.88\t0.44\t0.47\n8\t1.12\t1.17\t0.66\t0.61\n"
    )


@picture
def results(user: Driver) -> None:
    example(user, "Plant growth (made up)")
    user.open_page("Data")
    user.tick("More results", "aphids")
    user.open_page("Data")


@picture
def groups(user: Driver) -> None:
    user.window.resize(1300, SIZE[1])  # Explain's four views need the room.
    example(user, "Plant growth (made up)")
    user.open_page("Groups")


@picture
def calibration(user: Driver) -> None:
    example(user, "Standard curve (made up)")
    user.choose("Shape of the curve", "Only rises")
    user.open_page("Calibration")
    user.click("Readings")
    user.paste("well A\t0.45\nwell B\t1.7\nwell C\t2.4")
    user.fill("Levels", "50%")


@picture
def k_of_n(user: Driver) -> None:
    example(user, "Dose and deaths (made up)")
    user.open_page("Calibration")


@picture
def limits(user: Driver) -> None:
    days = 0, 2, 4, 6, 8, 11, 14, 16, 19, 22, 25, 28
    residues = 9.1, 7.0, 6.1, 4.2, 3.6, 2.3, 1.8, 1.2, "<1", "<1", "<1", "<1"
    rows = (f"{day}\t{residue}" for day, residue in zip(days, residues, strict=True))
    user.paste("\n".join(["day\tresidue (mg/kg)", *rows]))


@picture
def yes_no_map(user: Driver) -> None:
    user.menu("File", "New plot to click on", "Yes/no map")
    for place in (-1, 0), (0, 1), (0.5, -0.5), (1.2, 0.8), (-0.5, -1):
        user.click(user.on_panel(0, *place))
    for place in (-3, 1), (-2.5, -1.8), (3, -1), (3.2, 1.8), (0, -2.3), (-1, 2.3):
        user.click(user.on_panel(0, *place), held=SHIFT)


@picture
def plan(user: Driver) -> None:
    example(user, "Reaction yield (made up)")
    user.open_page("Next")


@picture
def campaign(user: Driver) -> None:
    """Three rounds on a made-up reaction, with two goals and a cap."""
    factors = [
        TypedFactor("heat (°C)", "40", "100", "1"),
        TypedFactor("time (min)", "10", "60", "5"),
        TypedFactor("catalyst (g)", "0.5", "3", "0.1"),
    ]
    goals = [("yield (%)", "max"), ("impurity (%)", "min"), ("viscosity (cP)", "<= 750")]
    workspace, rng = user.window.workspace, np.random.default_rng(0)
    workspace.open(experiment(factors, goals, "heat + time <= 140", 11))
    for done in range(3):
        if done:
            user.click("Add to the table")
        rows = np.flatnonzero(user.scene.measurements.pending)
        heat, time, catalyst = user.scene.measurements.places(rows).T
        results = np.c_[
            90 * np.exp(-(((heat - 80) / 35) ** 2)) * (1 - np.exp(-time * catalyst / 30)),
            0.5 + ((heat - 40) / 30) ** 2 * time / 40,
            200 + 8 * time + 90 * catalyst,
        ] + rng.normal(0, [1, 0.05, 10], (len(rows), 3))
        cells = [[f"{value:.3g}" for value in run] for run in results]
        workspace.edit("Paste", type_cells, int(rows[0]), 3, cells)
        user.open_page("Next")


@picture
def trade_off(user: Driver) -> None:
    campaign(user)
    user.open_page("Trade-off")


@picture
def progress(user: Driver) -> None:
    campaign(user)
    user.open_page("Progress")


@picture
def figure(user: Driver) -> None:
    example(user, "Nile flow")
    user.menu("File", "Export figure…")


@picture
def lesson(user: Driver) -> None:
    user.click("Take the tour")
    user.press("Alt+Right", "Alt+Right", "Alt+Right")


def main(names: list[str]) -> None:
    gc.disable()  # A collection in a worker would destroy Qt's objects there.
    with tempfile.TemporaryDirectory() as folder:
        (Path(folder) / "screen.json").write_text(json.dumps({"screens": [SCREEN]}))
        with chdir(folder):  # The option cannot hold a path with a colon.
            os.environ["QT_QPA_PLATFORM"] = "offscreen:configfile=screen.json"
            application = QApplication(["gpdesk"])
        keep_private(Path(folder))
        set_appearance("Light")
        for name in names or PICTURES:
            window = Window()
            window.resize(*SIZE)
            user = Driver(window)
            PICTURES[name](user)
            for _ in range(20):  # A preview is painted in steps.
                user.settle()
            user.front.grab().save(str(ROOT / "docs" / "pictures" / f"{name}.png"))
            user.close()
    application.quit()


if __name__ == "__main__":
    main(sys.argv[1:])
