"""Hyperparameters in the user's terms: their units, and formulas with dates in place of days."""

import re
from collections.abc import Sequence

from gpdesk.gp.kernels import formula
from gpdesk.gp.kernels.kernel import Factor, Hyperparameter, Kernel
from gpdesk.gp.model import Model
from gpdesk.table import wording
from gpdesk.table.measurements import Measurements
from gpdesk.table.table import DAY, Column

_DATE = re.compile(r"\d{4}-\d\d-\d\d(?:[ T]\d\d:\d\d(?::\d\d(?:\.\d+)?)?)?")
TIME_UNITS = "year", "month", "week", "day", "hour", "minute", "second"
_DURATION = re.compile(rf"(?<![\w.])[\d.]+(?:e[-+]?\d+)?\s*(?:{'|'.join(TIME_UNITS)})s?\b")
_SCALE_NOTES = {
    "log": "Amplitudes and noise are on a log scale of y: 0.1 is about 10%.",
    "sqrt": "Amplitudes and noise are on the scale of the square root of y.",
    "logit": "Amplitudes and noise are on the logit scale of y, in log odds.",
    "counts": "Amplitudes and scatter are on a log scale of the rate: 0.1 is about 10%.",
    "binary": "Amplitudes are in probits: a step of 1 takes a chance of 50% to 84%.",
}


def units(model: Model, measurements: Measurements) -> list[str]:
    """The unit of each hyperparameter. Along a date it is empty, as the value's text names it."""
    inputs, y = measurements.inputs, measurements.y.unit
    link = model.likelihood.link
    y = {None: y, "sqrt": f"√{_grouped(y) or 'y'}", "probit": ""}.get(link, f"{link} y")

    def own(value: Hyperparameter, factor: Factor) -> str:
        j, role = value.input or 0, value.parameter.role
        if factor.family.kind == "field" and role != "shape":
            where = factor.coordinates
            return "°" if role == "angle" else "km" if where.lonlat else inputs[where.east].unit
        if role == "shape" or inputs[j].kind != "number":
            return ""
        if role == "position":
            return inputs[j].unit
        counted = inputs[j].name.lower().removesuffix("s")  # A column named "year" counts years.
        named = f"{counted}s" if counted in TIME_UNITS else ""
        return "decades" if j in model.log_inputs else inputs[j].unit or named

    def step(j: int) -> str:
        unit = "day" if inputs[j].kind == "date" else _grouped(inputs[j].unit)
        return "decade" if j in model.log_inputs else unit

    found = []
    for term in model.kernel.terms:
        found += [
            "periods" if f.family.name == "season" and v.parameter.role == "shape" else own(v, f)
            for f in term.factors
            for v in f.hyperparameters
        ]
        amplitude = y
        for factor in (f for f in term.factors if f.family.growth):
            steps = {step(j) for j in factor.inputs(len(inputs))}
            per = steps.pop() if len(steps) == 1 else ""
            if per or amplitude:
                amplitude += f"/{'√' * (factor.family.growth < 1)}{per or 'x'}"
        found.append(amplitude)
    return [*found, y]


def scale_note(model: Model) -> str:
    """A sentence that says so, if amplitudes and noise are not in the unit of y."""
    return _SCALE_NOTES.get(model.likelihood.transform or model.likelihood.outcome, "")


def write_formula(kernel: Kernel, inputs: Sequence[Column]) -> str:
    """The formula with dates and durations, such as `after(at=2020-02-09, width=~3 days)`.

    An edit reads the whole formula again, so locked numbers keep twelve digits.
    """

    def write(value: Hyperparameter) -> str:
        role, digits = value.parameter.role, 12 if value.held else 6
        column = inputs[value.input or 0]
        dated = (value.input is not None or len(inputs) == 1) and column.kind == "date"
        if dated and role in ("length", "period"):
            unit = wording.duration(value.number).split()[1]
            size = value.number / wording.read_length(f"1 {unit}", column)
            return f"{size:.{digits}g} {unit}"
        if dated and role == "position":
            date = wording.date(value.number * DAY, 0 if value.held else 1)
            if _DATE.fullmatch(date):
                return date
        return formula.write_number(value, digits)

    return formula.write(kernel, number=write)


def read_formula(text: str, inputs: Sequence[Column]) -> Kernel:
    """The inverse of `write_formula`. Along a date, a bare number still counts days."""
    dates = [column for column in inputs if column.kind == "date"]
    if dates and len(text) <= formula.MAX_CHARACTERS:
        text = _DATE.sub(lambda found: repr(wording.read_date(found[0]) / DAY), text)
        text = _DURATION.sub(lambda found: repr(wording.read_length(found[0], dates[0])), text)
    return formula.parse(text)


def _grouped(unit: str) -> str:
    return f"({unit})" if "/" in unit or " " in unit else unit
