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

from PySide6.QtWidgets import QApplication  # noqa: E402

from gpdesk.assets import asset  # noqa: E402
from gpdesk.ui.widgets.looks import set_appearance  # noqa: E402
from gpdesk.ui.window import Window  # noqa: E402
from tests.ui.driver import Driver, keep_private  # noqa: E402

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
def plan(user: Driver) -> None:
    example(user, "Reaction yield (made up)")
    user.open_page("Next")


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
