"""Where to predict, as the user has put it."""

import re
from dataclasses import dataclass

import numpy as np

from gpdesk.gp.arrays import Array
from gpdesk.gp.errors import InputError
from gpdesk.scene import wording
from gpdesk.scene.forecast import MAX_POINTS, grid, places_in, spaced
from gpdesk.scene.measurements import Measurements
from gpdesk.scene.table import Column, Table

_GAP = 1.5  # times the steps that a series usually takes
_FEW_STEPS = 10  # a forecast of fewer of the data's own steps takes finer ones


@dataclass(frozen=True)
class Where:
    way: str
    first: str = ""  # of a grid; empty for the data's own end
    last: str = ""
    count: int = 101
    reach: str = ""  # beyond the last x; empty for a tenth of the data's range
    step: str = ""  # there, and in gaps; empty for the data's own
    typed: str = ""
    file: Table | None = None

    def places(self, measurements: Measurements) -> Array:
        inputs = measurements.inputs
        several = len(inputs) > 1 or measurements.levels
        match self.way:
            case "file" if self.file:
                return places_in(self.file, measurements)
            case "file":
                return np.zeros((0, len(inputs)))
            case "rows":
                x = measurements.places(slice(None))
                return x[np.isfinite(x).all(axis=1)]
            case "typed":
                return _points(self.typed, inputs) if several else _values(self.typed, inputs[0])
            case "grid":
                return grid(measurements, self.count) if several else self._between(measurements)
        if several:
            raise InputError("A forecast, or filling gaps, needs one input of numbers or dates.")
        sites = measurements.data().sites.x[:, 0]
        if len(sites) < 2:
            raise InputError("A forecast, or filling gaps, needs points at two different x.")
        along = self._ahead if self.way == "ahead" else self._in_gaps
        return along(sites, measurements.x)[:, None]

    def _between(self, measurements: Measurements) -> Array:
        ends = zip((self.first, self.last), grid(measurements, 2)[:, 0], strict=True)
        x = measurements.x
        low, high = (wording.read_position(text, x) if text.strip() else end for text, end in ends)
        return spaced(low, high, self.count, x)[:, None]

    def _ahead(self, sites: Array, x: Column) -> Array:
        reach, own = _length(self.reach, x, np.ptp(sites) / 10), _usual_step(sites, x)
        step = _length(self.step, x, own if _FEW_STEPS * own <= reach else reach / 100)
        count = _limited(np.floor(reach / step + 1e-6))
        return np.asarray(sites[-1] + step * np.arange(1, count + 1))

    def _in_gaps(self, sites: Array, x: Column) -> Array:
        """Rows without a y are gaps too, as are masked ones. Each is cut into equal steps."""
        steps = np.diff(sites)
        gaps = np.flatnonzero(steps > _GAP * np.quantile(steps, 0.75, method="lower"))
        parts = np.maximum(np.rint(steps[gaps] / _length(self.step, x, _usual_step(sites, x))), 1)
        if not (count := _limited((parts - 1).sum())):
            raise InputError("These points have no gap that is longer than their usual step.")
        owner = np.repeat(np.arange(len(gaps)), parts.astype(np.intp) - 1)
        nth = np.arange(count) - owner.searchsorted(owner) + 1
        return np.asarray(sites[gaps][owner] + nth * (steps[gaps] / parts)[owner])


def _usual_step(sites: Array, x: Column) -> float:
    """Along dates it is rounded to a millisecond, or its error would add up over many steps."""
    step = float(np.median(np.diff(sites)))
    return (x.kind == "date" and round(step * x.scale, 3) / x.scale) or step


def _length(text: str, x: Column, default: float) -> float:
    if (length := wording.read_length(text, x) if text.strip() else default) <= 0:
        raise InputError(f"“{text.strip()}” must be above 0.")
    return length


def _limited(count: float) -> int:
    if not count <= MAX_POINTS:
        raise InputError(f"That is more than {MAX_POINTS:,} points. Take a longer step.")
    return int(count)


def _values(text: str, column: Column) -> Array:
    """`1,5` is one number, but `1, 5` and `1,5,7` are lists. Dates have spaces in them."""
    marks = r"[;,\t\n]" if column.kind == "date" else r"[;\s]+|,\s"
    words = [word.strip(" ,") for word in re.split(marks, text)]
    words = [part for w in words for part in (w.split(",") if _is_list(w) else [w]) if part]
    return np.array([wording.read_position(word, column) for word in words]).reshape(-1, 1)


def _is_list(word: str) -> bool:
    return word.count(",") > 1 or "." in word


def _points(text: str, inputs: list[Column]) -> Array:
    points = [point.split(",") for point in text.split(";") if point.strip()]
    if any(len(point) != len(inputs) for point in points):
        names = ", ".join(column.name for column in inputs)
        raise InputError(f"Give each point as {names}. Put a semicolon between points.")
    values = [list(map(wording.read_position, point, inputs)) for point in points]
    return np.array(values).reshape(-1, len(inputs))
