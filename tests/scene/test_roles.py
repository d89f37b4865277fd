import numpy as np
import pytest

from gpdesk import InputError
from gpdesk.files.reading import read_text
from gpdesk.table import wording
from gpdesk.table.assigning import measured
from gpdesk.table.cells import Cells
from gpdesk.table.measurements import Roles
from gpdesk.table.roles import likely_roles
from gpdesk.table.table import Column, Table
from tests.scene.examples import column, table_of

COUNT, ANY = [1, 2, 3], [5, 2, 7]


@pytest.mark.parametrize(
    ("columns", "roles"),
    [
        ({"y": ANY, "x": ANY}, Roles((1,), 0)),
        ({"id": COUNT, "dose": ANY, "growth": ANY, "sd": ANY}, Roles((1,), 2, 3)),
        ({"year": COUNT, "site": [4, 4, 4], "rain": ANY}, Roles((0,), 2)),
        ({"a": [], "b": []}, Roles((0,), 1)),
    ],
)
def test_the_likely_roles_skip_indices_and_constants(columns, roles):
    assert likely_roles(table_of(**columns)) == roles


def test_a_lone_column_is_set_against_its_row_number():
    table = table_of(y=ANY)
    assert measured(table, likely_roles(table)).x.values.tolist() == COUNT


def test_dates_can_only_be_x():
    table = Table.of(column("y", ANY), column("t", COUNT, kind="date"))
    assert likely_roles(table) == Roles((1,), 0)
    with pytest.raises(InputError, match="holds dates"):
        measured(table, Roles())


@pytest.mark.parametrize(
    ("header", "roles"),
    [
        ("YYYY,MM,DD,temp", Roles((4,), 3)),
        ("yr,mnth,dy,temp", Roles((4,), 3)),
        ("Jahr,Monat,Tag,temp", Roles((4,), 3)),
        ("year,mm,plots,yield", Roles((0,), 3)),  # rain, and no month
    ],
)
def test_the_parts_of_a_date_are_not_offered_as_y(header, roles):
    rows = "".join(f"{2001 + i},{1 + i},{3 + i},{i * i % 7}.5\n" for i in range(9))
    assert likely_roles(read_text(f"{header}\n{rows}").table) == roles


def test_midnight_keeps_its_time_among_other_times():
    days, times = (column("t", [0, step], kind="date") for step in (86_400, 3600))
    assert (wording.cell(0.0, days), wording.cell(0.0, times)) == (
        "1970-01-01",
        "1970-01-01 00:00:00",
    )


RANDOM = np.random.default_rng(0)
DOSE, GROWTH = RANDOM.random((2, 24))


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("rownames", 3 * np.arange(24) + 5),
        ("Unnamed: 0", np.arange(24)),
        ("patient_id", RANDOM.integers(100, 999, 24)),
        ("tube", np.arange(1, 25)),
        ("tube", RANDOM.permutation(24) + 1),
        ("barcode", 4_000_000 + RANDOM.permutation(5000)[:24]),
        ("tube", np.repeat(np.arange(1, 13), 2)),
    ],
)
def test_an_identifier_gets_no_role_wherever_it_stands(name, values):
    assert likely_roles(table_of(**{name: values}, dose=DOSE, growth=GROWTH)) == Roles((1,), 2)
    assert likely_roles(table_of(dose=DOSE, growth=GROWTH, **{name: values})) == Roles((0,), 1)


@pytest.mark.parametrize(
    ("columns", "roles"),
    [
        ({"sample": COUNT, "height": ANY}, Roles((0,), 1)),
        ({"sample": COUNT, "height": ANY, "sd": ANY}, Roles((0,), 1, 2)),
        ({"day": np.arange(24), "height": DOSE, "width": GROWTH}, Roles((0,), 1)),
        ({"heat": DOSE, "stir": GROWTH, "yield": DOSE**2, "cost": DOSE}, Roles((0, 1), 2)),
        ({"time": np.sort(DOSE), "temp": 9 * np.sort(DOSE), "mass": GROWTH}, Roles((0,), 2)),
    ],
)
def test_a_running_number_is_x_only_if_it_is_a_time_or_nothing_else_can_be(columns, roles):
    assert likely_roles(table_of(**columns)) == roles


def test_a_few_results_among_many_candidates_are_found():
    a, b, result = np.random.default_rng(0).random((3, 50_000))
    result[20:] = np.nan
    named = {"heat": a, "speed": b, "strength": result}
    table = Table.of(*(Column(name, Cells.of(cells)) for name, cells in named.items()))
    assert likely_roles(table) == Roles((0, 1), 2)


@pytest.mark.parametrize(
    ("columns", "x"),
    [
        ({"people": [3, 4, 6, 9, 14], "year": [1990, 1995, 2005, 2010, 2020]}, 1),
        ({"height": [0, 5, 20, 44, 78], "time": [0, 1, 2, 3, 4]}, 1),
        ({"signal": [3, 9, 4, 8, 1], "wavelength": [400, 410, 420, 430, 440]}, 1),
        ({"root": [8, 7, 6, 7.5, 2, 3, 1, 0], "conc": [0, 0, 0, 1, 5, 5, 20, 20]}, 1),
        ({"rate": [8, 2, 6, 7, 1, 5], "salt": [0, 20, 5, 0, 20, 5]}, 1),
        ({"signal": [3, 9, 4, 8, 1, 2], "conc": [0, 1, 3, 9, 27, 81]}, 1),
        ({"heat": [8, 7, 6, 7.5, 2, 3, 1, 0], "cracks": [2, 1, 1, 2, 0, 1, 0, 0]}, 0),
        ({"length": [10, 20, 30, 40, 50], "time": [0.63, 0.9, 1.1, 1.27, 1.42]}, 0),
        ({"load": [7, 2, 9, 4, 6], "time": [31, 80, 12, 55, 58]}, 0),
        ({"dose": [8, 1, 4, 2, 16], "score": [1, 2, 3, 4, 5]}, 0),
    ],
)
def test_of_two_columns_the_one_that_was_set_is_x(columns, x):
    assert likely_roles(table_of(**columns)) == Roles((x,), 1 - x)


@pytest.mark.parametrize(
    ("header", "row", "roles"),
    [
        ("insects,spray", "{v},{label}", Roles((1,), 0)),
        ("time,poison,cure", "{v},{few},{label}", Roles((1, 2), 0)),
        ("height,age,seed", "{v},{few},{block}", Roles((1, 2), 0)),
        ("height,age,seed", "{v},{few},{serial}", Roles((1,), 0, subject=2)),
        ("Subject,flow,pressure,rate", "{block},{few},{u},{v}", Roles((1, 2), 3, subject=0)),
        ("state,cold,gas", "{half},{rising},{v}", Roles((1, 0), 2)),
        ("girth,height,volume", "{ranked},{u},{v}", Roles((0, 1), 2)),
        ("size,rooms,price,lprice", "{u},{few},{v},{log}", Roles((0, 1), 2)),
        ("date,shop,sales", "2020-01-{day:02},{label},{v}", Roles((0, 1), 2)),
        ("land,year,fuel,cars", "L{block},{year},{v},{u}", Roles((1,), 2, subject=0)),
    ],
)
def test_what_was_measured_is_y_and_what_was_set_are_inputs(header, row, roles):
    rows = []
    for i, (u, v) in enumerate(np.random.default_rng(1).uniform(1, 9, (48, 2))):
        cells = {"few": 5 * (i % 4), "label": "abc"[i % 3], "block": 301 + 2 * (i // 4)}
        cells |= {"serial": 900 + (i // 4) ** 2, "half": "ab"[i // 24], "rising": i % 24 + i / 99}
        cells["ranked"] = round(8 + 1.1**i, 0 if i < 12 else 1)
        rows.append(
            row.format(
                u=u, v=v, log=round(np.log(v), 3), day=i // 3 + 1, year=1990 + i % 4, **cells
            )
        )
    assert likely_roles(read_text("\n".join([header, *rows])).table) == roles


def test_a_column_named_as_the_subject_is_the_subject():
    table = table_of(chick=np.repeat(np.arange(1, 13), 2), dose=DOSE, growth=GROWTH)
    assert likely_roles(table) == Roles((1,), 2, subject=0)


def test_the_last_of_a_set_of_dummies_is_no_result():
    dummies = {f"region{k + 1}": np.arange(24) % 3 == k for k in range(3)}
    assert likely_roles(table_of(dose=DOSE, growth=GROWTH, **dummies)).y == 1
