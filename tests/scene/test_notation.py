import pytest

from gpdesk.gp.kernels import formula
from gpdesk.gp.options import ModelOptions
from gpdesk.scene import notation
from gpdesk.table.cells import Cells
from gpdesk.table.measurements import Measurements, Roles
from gpdesk.table.table import Column, Table

DATE, DOSE = Column("day", Cells.of([]), kind="date"), Column("dose", Cells.of([]), "mg/L")


@pytest.mark.parametrize(
    ("x", "options", "units"),
    [
        (DOSE, {"kernel": "periodic"}, ["", "mg/L", "g", "g"]),
        (DOSE, {"kernel": "after", "log_inputs": [1]}, ["mg/L", "decades", "g", "g"]),
        (DOSE, {"kernel": "linear", "transform": "sqrt"}, ["mg/L", "√g/(mg/L)", "√g"]),
        (Column("Year", Cells.of([])), {"kernel": "after"}, ["", "years", "g", "g"]),
        (DATE, {"kernel": "walk"}, ["", "g/√day", "g"]),
        (DATE, {"kernel": "rbf", "transform": "log"}, ["", "log y", "log y"]),
    ],
)
def test_each_value_has_its_unit(x, options, units):
    measurements = Measurements(Table.of(x, Column("mass", Cells.of([]), "g")), Roles((0,), 1))
    assert notation.units(ModelOptions(**options).model().bound(1), measurements) == units


def test_a_formula_along_dates_is_written_and_read_with_dates():
    days = "cosine(period=730.5) * after(at=18301.5, width=~0.25)"
    dated = "cosine(period=2 years) * after(at=2020-02-09 12:00:00, width=~6 hours)"
    assert notation.write_formula(formula.parse(days), [DATE]) == dated
    assert notation.write_formula(formula.parse(days), [DOSE]) == days
    for text in days, dated:
        assert notation.read_formula(text, [DATE]) == formula.parse(days)
