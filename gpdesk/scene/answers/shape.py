"""A curve's area, peak and steepest slope, in the table's column names and units."""

from dataclasses import astuple

from gpdesk.analysis.features import Estimate, features, span
from gpdesk.gp.fit import Fit
from gpdesk.scene.requests import Span
from gpdesk.table import wording
from gpdesk.table.measurements import Measurements
from gpdesk.table.table import Column
from gpdesk.text import bracketed, quoted

WHOLE = Span("", "")  # the range of the data, which holds until the user asks for another


def shape_sentences(
    fit: Fit, measurements: Measurements, asked: Span, level: float
) -> tuple[str, ...]:
    """Raises `InputError` if the range cannot be read, or the fit has no single curve over it."""
    x, y = measurements.x, measurements.y
    low, high = span(fit, *asked.ends(x))
    found = features(fit, low, high, level, dip=asked.dip)
    extreme = "lowest" if asked.dip else "highest"
    area = amount(found.area, unit_of_area(x, y))
    place, steepest = place_text(found.position, x, high - low), []
    if found.slope and found.slope_position:
        where = f"{x.name} {place_text(found.slope_position, x, high - low)}"
        steepest = [
            f"The steepest slope is {amount(found.slope, unit_of_slope(x, y))}, at {where}."
        ]
    return (
        f"The area under the curve from {range_text(low, high, x)} is {area}.",
        f"The {extreme} {y.name} is {amount(found.height, y.unit)}, at {x.name} {place}.",
        *["That is at an end of the range."] * found.at_edge,
        f"From start to end, {y.name} changes by {amount(found.change, y.unit)}.",
        *steepest,
        f"The true values lie in the brackets with a chance of {wording.percent(level)}.",
    )


def end_text(end: float, x: Column, extent: float) -> str:
    """An end of a range that is `extent` long."""
    if x.kind == "date":
        return wording.position(end, x, extent / 1000)
    return wording.cell(end, x, wording.digits_between(end, end + extent))


def range_text(low: float, high: float, x: Column) -> str:
    return " to ".join(f"{end_text(end, x, high - low)} {x.unit}".strip() for end in (low, high))


def unit_of_area(x: Column, y: Column) -> str:
    """If only one of the columns has a unit, the other goes by its name."""
    along = "days" if x.kind == "date" else x.unit
    return f"{y.unit or y.name} × {along or x.name}" if y.unit or along else ""


def unit_of_slope(x: Column, y: Column) -> str:
    per = "day" if x.kind == "date" else x.unit
    return f"{y.unit} per {per}".strip() if per else ""


def amount(estimate: Estimate, unit: str = "") -> str:
    return quoted(astuple(estimate), unit)


def place_text(estimate: Estimate, x: Column, extent: float) -> str:
    if x.kind != "date":
        return quoted(astuple(estimate), x.unit, extent / 1000, commas=False)
    step = (estimate.high - estimate.low) / 20 or extent / 1000
    return bracketed([wording.position(value, x, step) for value in astuple(estimate)])
