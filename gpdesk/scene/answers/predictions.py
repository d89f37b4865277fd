"""The predictions that the user asked for, in the words and digits that a reader needs."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from gpdesk.arrays import Array
from gpdesk.gp.fit import Fit
from gpdesk.scene.answers.where import asked, places_of, shortfall
from gpdesk.scene.requests import Where
from gpdesk.scene.scene import Scene
from gpdesk.table import wording
from gpdesk.table.cells import Cells, sided
from gpdesk.table.measurements import Measurements
from gpdesk.table.table import Column, Table

_THOUSANDS = re.compile(r"(?<![.\d])\d{4,}")


def _with_commas(digits: re.Match[str]) -> str:
    return f"{int(digits[0]):,}"


@dataclass(frozen=True, eq=False)
class Predictions:
    table: Table  # every column at full precision, to copy or save
    inputs: int  # how many of its first columns are the places
    headers: tuple[tuple[str, ...], ...]  # the lines above each column that is shown
    digits: tuple[int, ...]  # each input's significant digits
    # For each column of results that is shown: each row is rounded to the second digit of this.
    # NaN leaves a measured value as it is.
    resolutions: tuple[Array, ...]
    ranges: tuple[str, ...]  # the names of the intervals, whose ends follow the predicted value
    remark: str = ""

    @property
    def shown(self) -> Table:
        return Table(self.table.columns[: len(self.headers)], self.table.uses)

    def text(self, row: int, index: int) -> str:
        column = self.table.columns[index]
        value = column.cells[row]
        if column.kind == "category":
            return wording.cell(value, column)
        if index < self.inputs:
            text = wording.cell(value, column, self.digits[index])
            return text[: len(text) - self._cuts.get(index, 0)]
        resolution = self.resolutions[index - self.inputs][row]
        if np.isnan(value) or np.isnan(resolution):
            return wording.cell(value, column, 6)
        return _THOUSANDS.sub(_with_commas, wording.to_match(value, resolution))

    @cached_property
    def _cuts(self) -> dict[int, int]:
        """How much to cut from each column's dates: "-01" for months, and twice that for years."""
        found = {}
        for j, column in enumerate(self.table.columns[: self.inputs]):
            if column.kind == "date" and column.bounds[0] < column.bounds[1]:
                days = column.coordinates.astype("M8[D]")
                starts = (days.astype(unit).astype("M8[D]") for unit in ("M8[M]", "M8[Y]"))
                whole = sum((own.astype(float) == column.coordinates).all() for own in starts)
                found[j] = len("-01") * whole
        return found

    def row(self, row: int) -> list[str]:
        return [self.text(row, index) for index in range(len(self.headers))]


def predictions(scene: Scene, fit: Fit) -> Predictions:
    """The Predict tab's table. Raises `InputError` if the request does not suit the data."""
    where, measurements = asked(scene), scene.measurements
    x = places_of(where, measurements, fit.model.log_inputs, scene.blends)
    return predictions_at(where, measurements, fit, scene.display.level, x)


def predictions_at(
    where: Where, measurements: Measurements, fit: Fit, level: float, x: Array
) -> Predictions:
    ahead = where.way == "ahead" and measurements.timeline is not None
    found = predictions_for(x, measurements, fit, level, ahead=ahead)
    if where.way == "rows":
        found = _with_measured(found, measurements)
    return replace(found, remark=shortfall(where, measurements, x))


def _with_measured(found: Predictions, measurements: Measurements) -> Predictions:
    """Predictions at the table's rows, with what was measured there as the last column shown."""
    y, columns, shown = measurements.y, list(found.table.columns), len(found.headers)
    rows = np.isfinite(measurements.places(slice(None))).all(axis=1)
    cells = Cells.of(sided(y.values[rows], y.sides.array[rows] if y.sides else 0))
    columns.insert(shown, Column(f"{y.name}: measured", cells, y.unit))
    headers = (*found.headers, ("Measured", f"({y.unit})" * bool(y.unit)))
    unrounded = (*found.resolutions, np.full(len(cells), np.nan))
    return replace(found, table=Table.of(*columns), headers=headers, resolutions=unrounded)


def predictions_for(
    x: Array, measurements: Measurements, fit: Fit, level: float, *, ahead: bool = False
) -> Predictions:
    """A forecast (`ahead`) shows only the range of a new measurement, and saves both."""
    prediction, reached = fit.predict(x), fit.model.reaches(x)
    y, percent = measurements.y, wording.percent(level)
    unit = f" ({y.unit})" * bool(y.unit)
    outputs = {"forecast" if ahead else "predicted": prediction.estimate}
    headers = [("Forecast" if ahead else "Predicted", y.label)]
    ranges: tuple[str, ...] = ("True curve", "New measurement")[ahead:]
    bands = (("true curve", False), ("new measurement", True))[:: -1 if ahead else 1]
    if fit.is_yes_no:
        ranges, bands = ("True chance",), (("true curve", False),)
    elif fit.data.trials is not None:
        ranges = (*ranges[:-1], f"Share in {fit.data.typical_trials:,.0f} trials")
    for what, observed in bands:
        for end, values in zip(("low", "high"), prediction.interval(level, observed), strict=True):
            outputs[f"{what} {percent} {end}"] = values
    headers += [(what, f"{percent} {end}{unit}") for what in ranges for end in ("low", "high")]
    outputs["mean"] = prediction.mean
    outputs["true curve standard deviation"] = prediction.sd
    if not fit.is_yes_no:
        outputs["new measurement standard deviation"] = prediction.sd_observed
    results = [
        Column(f"{y.name}: {what}", Cells.of(np.where(reached, values, np.nan)), y.unit)
        for what, values in outputs.items()
    ]
    places = measurements.inputs_at(x)
    sizes = [resolutions((results[2].values - results[1].values) / 2)] * len(headers)
    if fit.model.likelihood.outcome == "counts":  # The ends for a new count are whole.
        sizes[-2:] = [np.maximum(sizes[0], 10)] * 2
    return Predictions(
        Table.of(*places, *results),
        len(places),
        (*((c.name, f"({c.unit})" if c.unit else "") for c in places), *headers),
        tuple(wording.digits_between(own.min(), own.max()) if len(x) > 1 else 10 for own in x.T),
        tuple(sizes),
        ranges,
    )


def command_table(measurements: Measurements, x: Array, fit: Fit, level: float) -> Table:
    """The command's table, whose column names never change, since programs read them.

    Its cells are empty where a log input is not above 0.
    """
    prediction, reached = fit.predict(x), fit.model.reaches(x)
    percent = wording.percent(level)
    outputs = {"mean": prediction.mean, "sd": prediction.sd, "sd_observed": prediction.sd_observed}
    for suffix, observed in ("", False), ("_observed", True):
        low, high = prediction.interval(level, observed)
        outputs |= {f"low{suffix} {percent}": low, f"high{suffix} {percent}": high}
    outputs["median"] = prediction.median
    results = (Column(name, Cells.of(np.where(reached, v, np.nan))) for name, v in outputs.items())
    return Table.of(*measurements.inputs_at(x), *results)


def side_by_side(named: Sequence[tuple[str, Predictions]]) -> Predictions:
    """Several responses' predictions in one table, with each column named after its response.

    The predicted values come first, so that they are in sight together, and then their intervals.
    """
    first, shown, hidden = named[0][1], [], []
    count = first.inputs
    for name, own in named:
        prefix = f"{name}: "
        results = own.table.columns[count:]
        titled = [replace(c, name=prefix + c.name.removeprefix(prefix)) for c in results]
        value, *ends = own.headers[count:]
        titles = [value, *((name, what.lower(), end) for what, end in ends)]
        shown.append(list(zip(titled, titles, own.resolutions, strict=False)))
        hidden += titled[len(titles) :]
    ordered = [own[0] for own in shown] + [each for own in shown for each in own[1:]]
    columns, headers, sizes = zip(*ordered, strict=True)
    table = Table.of(*first.table.columns[:count], *columns, *hidden)
    return replace(first, table=table, headers=first.headers[:count] + headers, resolutions=sizes)


def resolutions(half_widths: Array) -> Array:
    """The usual half-width, so that decimals line up, except in rows that are far from it."""
    known = half_widths[np.isfinite(half_widths)]
    usual = float(np.median(known)) if len(known) else 0.0
    own = np.maximum(half_widths, usual / 1000)
    return np.asarray(np.clip(usual, own / 100, 10 * own))
