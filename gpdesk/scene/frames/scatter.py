"""Runs and settings as marks on a small chart."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from gpdesk.arrays import Array
from gpdesk.scene.view import View, padded
from gpdesk.table.table import Column

Role = Literal["run", "outside", "best", "predicted", "suggested", "recommended", "chosen"]


@dataclass(frozen=True, eq=False)
class Marks:
    role: Role
    name: str  # for the legend, unless it is empty
    x: Array
    y: Array
    line: bool = False  # whether they are joined, and have no markers


@dataclass(frozen=True, eq=False)
class Scatter:
    across: Column
    up: Column
    marks: tuple[Marks, ...]  # Later ones lie on top.
    limits: tuple[Array, Array]  # along x and along y

    @property
    def view(self) -> View:
        x = np.concatenate([self.limits[0], *(each.x for each in self.marks)])
        y = np.concatenate([self.limits[1], *(each.y for each in self.marks)])
        return View(*padded(x[np.isfinite(x)], 0.04), *padded(y[np.isfinite(y)], 0.08))
