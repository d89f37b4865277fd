"""Writes the made-up examples of a growth study, a standard curve, a dose-response and a survey.

Run it from the top folder: `python packaging/examples.py`. CREDITS.md gives the same formulas.
"""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

FOLDER = Path(__file__).resolve().parent.parent / "resources" / "examples"


def growth(rng: np.random.Generator) -> Iterator[str]:
    yield "plant,treatment,day,height (cm),aphids"
    for group, (treatment, gain) in enumerate({"control": 30, "fed": 42, "shaded": 22}.items()):
        for plant in range(6 * group + 1, 6 * group + 7):
            vigour = np.exp(rng.normal(0, 0.08))
            for day in range(0, 29, 4):
                height = vigour * (4 + gain / (1 + np.exp((15 - day) / 3.5)))
                measured, aphids = height * np.exp(rng.normal(0, 0.04)), rng.poisson(height / 4)
                yield f"P{plant},{treatment},{day},{measured:.1f},{aphids}"


def standards(rng: np.random.Generator) -> Iterator[str]:
    yield "concentration (ng/mL),absorbance"
    for concentration in np.repeat([0.1, 0.3, 1, 3, 10, 30, 100, 300, 1000], 3):
        absorbance = 0.1 + 2 / (1 + (10 / concentration) ** 1.2)
        yield f"{concentration:g},{absorbance + rng.normal(0, 0.025):.3f}"


def larvae(rng: np.random.Generator) -> Iterator[str]:
    yield "dose (mg/L),dead,total"
    for dose in np.repeat(np.arange(1, 10), 2):
        yield f"{dose},{rng.binomial(20, 1 / (1 + np.exp(5 - dose)))},20"


def soil(rng: np.random.Generator) -> Iterator[str]:
    yield "sample,easting (m),northing (m),lead (mg/kg)"
    # One sample lies in each square of 50 m, within an oval field.
    squares = np.mgrid[25:900:50, 25:550:50].reshape(2, -1).T
    places = squares + rng.uniform(-22, 22, squares.shape)
    places = places[np.hypot(*((places - (450, 275)) / (460, 285)).T) < 1]
    for i, (east, north) in enumerate(places, 1):
        works = 260 * np.exp(-(np.hypot((east - 300) / 130, (north - 330) / 95) ** 2))
        tip = 130 * np.exp(-(np.hypot((east - 660) / 90, (north - 170) / 90) ** 2))
        lead = (40 + east / 45 + works + tip) * np.exp(rng.normal(0, 0.08))
        yield f"S{i},{431_000 + east:.0f},{287_000 + north:.0f},{lead:.1f}"


if __name__ == "__main__":
    for lines in growth, standards, larvae, soil:
        text = "\n".join(lines(np.random.default_rng(1))) + "\n"
        (FOLDER / f"made-up-{lines.__name__}.csv").write_text(text, "utf-8", newline="\n")
