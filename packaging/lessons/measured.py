"""Lessons 6 and 9, on the real data under resources/examples/."""

from dataclasses import replace

import numpy as np
from scenes import TWO_SD, scene, trained

from gpdesk.files.projects.examples import EXAMPLES, scene_of
from gpdesk.scene.edits import columns, models
from gpdesk.scene.edits.tables import use_rows, with_display
from gpdesk.scene.scene import Lesson, Scene, Step, origin_of
from gpdesk.scene.view import View
from gpdesk.table.cells import Cells
from gpdesk.table.measurements import Measurements, Roles
from gpdesk.table.source import Source
from gpdesk.table.table import Column, Table, Use

# The terms and values of Rasmussen and Williams, Gaussian Processes for Machine Learning, 5.4.3.
_TERMS = (
    "rbf(length=67, amplitude=66)",
    "rbf(length=90, amplitude=2.4) * periodic(length=1.3, period=1)",
    "rq(length=1.2, alpha=0.78, amplitude=0.66)",
    "rbf(length=0.133333333, amplitude=0.18)",
)


def bike_riders() -> Lesson:
    start = scene(_riders(), "rbf(length=~0.14, amplitude=~0.7)", "~0.1")
    start = _as_imported(with_display(start, level=TWO_SD), "Bike riders")
    best, view = trained(start), View(-1.05, 1.05, -1.6, 4.6)
    steps = (
        Step(
            "Real data",
            "Each of these 8,645 points is an hour of bike hire in Washington: all riders against "
            "registered ones, both rescaled. We fit the first 6,484 hours, and hold out the last "
            "2,161, in green, to test the fit on points that it never saw.\n\n"
            "Data: Fanaee-T and Gama, UCI Machine Learning Repository, CC BY 4.0.",
            with_display(start, mean=False, observed_band=False),
            view,
        ),
        Step(
            "Noise set too small",
            "Real points scatter around the curve, and the noise says by how much. We guessed 0.1. "
            "This band should hold 95% of new measurements, but it holds only 69% of the held-out "
            "hours. The mean also wriggles, taking scatter for signal.\n\n"
            "Raise the noise until the band looks honest.",
            start,
            view,
        ),
        Step(
            "Training finds the noise",
            "Training starts from our guess, at a loss of 1.09, and brings it down to −0.08. Most "
            "of the gain comes at once, and the curve below then levels off. The noise has risen "
            "to 0.22, and the length from 0.14 to 0.46, which calms the mean.",
            best,
            view,
            "Training",
        ),
        Step(
            "Test on unseen hours",
            "Now 1,990 of the 2,161 held-out hours lie in the band: 92%. Their typical error is "
            "0.239, against 0.237 before. Training did nothing for the guess, and much for the "
            "honesty of the band.\n\n"
            "The Check tab still has a complaint. Look at how its errors fan out.",
            best,
            view,
            "Check",
        ),
        Step(
            "Let the noise vary",
            "Quiet hours scatter less than busy ones, so no single noise suits both. With varying "
            "noise, the band is narrow on the left and wide where the points spread. It holds 97% "
            "of the held-out hours.\n\n"
            "Zoom in on the quiet corner, then go Back to compare.",
            models.with_likelihood(best, heteroscedastic=True),
            view,
        ),
    )
    return Lesson("Bike riders", steps)


def mauna_loa() -> Lesson:
    months = _months()

    def terms(count: int) -> Scene:
        fit = scene(months, " + ".join(_TERMS[:count]), "~1", mean="constant")
        return trained(_as_imported(fit, "Mauna Loa CO2"))

    recent, whole = View(1993.5, 2004.5, 352, 382), terms(4)
    steps = (
        Step(
            "Start with the trend",
            "These are 521 monthly means of carbon dioxide in the air, from 1958 to 2001. An RBF "
            "kernel with a length of 67 years follows the rise. Only the noise is trained, and it "
            "must cover all the rest: 2.1 ppm.\n\n"
            "Data: Keeling and Whorf, public domain. Kernel: Rasmussen and Williams.",
            terms(1),
            View(1956, 2004, 308, 382),
        ),
        Step(
            "Add the seasons",
            "Close up, that noise is a yearly cycle. Adding kernels adds their functions, so add a "
            "periodic term with period 1. Multiplying it by an RBF of length 90 lets its shape "
            "drift over the decades.\n\n"
            "The noise falls to 0.55 ppm, and the log likelihood rises from −1144 to −473.",
            terms(2),
            recent,
        ),
        Step(
            "Add the odd years",
            "Some years run high and others low. A rational quadratic term, a blend of many "
            "lengths around 1.2 years, takes these up. The noise falls to 0.24 ppm, and the log "
            "likelihood rises to −144.\n\n"
            "Past the last point the band now opens, since nobody knows what kind of year comes "
            "next.",
            terms(3),
            recent,
        ),
        Step(
            "Add the weather",
            "A last, small RBF term, with a length of 0.13 years, lets neighbouring months stray "
            "together. The curve looks much the same, but the log likelihood rises to −118, and "
            "the noise is down to 0.20 ppm.\n\n"
            "Remove any term on the right to see what it was worth.",
            whole,
            recent,
        ),
        Step(
            "Forecast",
            "The four terms carry the rise and the seasons forward. For the start of 2020 the "
            "model expects 398 ppm, give or take 7.\n\n"
            "That band is only as good as the kernel, which knows nothing of what people will "
            "burn. Open the Explain tab to see each term on its own.",
            whole,
            View(1956, 2024, 305, 420),
        ),
    )
    return Lesson("Building the Mauna Loa kernel", steps)


def _example(file: str) -> Measurements:
    return scene_of(next(each for each in EXAMPLES if each.file == file)).measurements


def _as_imported(fit: Scene, name: str) -> Scene:
    origin = origin_of(fit.measurements)
    fit = with_display(fit, function_band=False, observed_band=True, origin=origin)
    return replace(fit, source=Source(name), editable=False)


def _riders() -> Measurements:
    """x on [-1, 1] and y standardised, with the last quarter of the year held out."""
    hours = _example("bike.csv")
    measurements = Measurements(Table.of(hours.x, hours.y), Roles())
    riders = Scene.blank().with_response(measurements=measurements)
    riders = columns.standardise(columns.scale_to(riders, 0, -1, 1), 1)
    count = len(hours.table)
    return use_rows(riders, np.arange(count - count // 4, count), Use.HELD_OUT).measurements


def _months() -> Measurements:
    """The mean of each month's weekly readings, at its middle, in years."""
    weeks = _example("co2.csv")
    dates = weeks.x.values.astype("datetime64[s]").astype("datetime64[M]")
    months, index = np.unique(dates, return_inverse=True)
    means = np.bincount(index, weeks.y.values) / np.bincount(index)
    years = Column("year", Cells.of(1970 + (months.astype(int) + 0.5) / 12))
    return Measurements(Table.of(years, replace(weeks.y, cells=Cells.of(means.round(3)))), Roles())
