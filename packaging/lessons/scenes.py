"""Short ways to say what a step shows."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from gpdesk.gp.kernels import formula
from gpdesk.gp.model import Model
from gpdesk.scene.scales import suited
from gpdesk.scene.scene import Display, Response, Scene
from gpdesk.table.cells import Cells
from gpdesk.table.measurements import Measurements, Roles
from gpdesk.table.table import Column, Table

TWO_SD = 0.9544997361036416


def points(x: ArrayLike = (), y: ArrayLike = (), unit: str = "") -> Measurements:
    columns = Column("x", Cells.of(np.array(x))), Column("y", Cells.of(np.array(y)), unit)
    return Measurements(Table.of(*columns), Roles())


def scene(measurements: Measurements, kernel: str, noise: float | str, **options: Any) -> Scene:
    """A Manual scene with a zero mean and maximum likelihood. `~` unlocks a hyperparameter."""
    model = Model(formula.parse(kernel), **({"mean": "zero", "training": "ml"} | options))
    model = suited(replace(model, likelihood=model.likelihood.with_noise(noise)), measurements)
    return Scene((Response(measurements, model),), display=Display(samples=0))


def prior(of: Scene) -> Scene:
    return replace(of, mode="prior")


def trained(of: Scene) -> Scene:
    return replace(of, mode="trained")
