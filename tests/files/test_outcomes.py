"""Limits, labels and trials, from a file to the core's data and back."""

import io
from dataclasses import replace

import numpy as np
import pytest

from gpdesk.errors import InputError
from gpdesk.files.applying import applied
from gpdesk.files.exports.table_text import write_csv
from gpdesk.files.exports.tables_out import save_table
from gpdesk.files.importing import imported
from gpdesk.files.projects import project
from gpdesk.files.reading import read, read_text
from gpdesk.files.reading.records import table_of
from gpdesk.files.reloading import reloaded
from gpdesk.gp.fit import Fit
from gpdesk.scene.answers.cleaning import cleaned
from gpdesk.scene.edits import added, columns, tables
from gpdesk.table.assigning import role_warnings
from gpdesk.table.cells import Cells
from gpdesk.table.measurements import Roles
from gpdesk.table.roles import likely_roles
from gpdesk.table.sorting import RowOrder
from gpdesk.table.source import ReadOptions, Stacking
from gpdesk.table.table import Scaling, Use

WELLS = "depth,lead\n1,0.7\n2,<0.5\n3,>100\n4,0.5\n"
DOSES = "dose,n,dead\n1,10,0\n2,0,0\n4,10,4\n8,20,19\n"
MICE = "dose,fate\n1,alive\n2,Alive \n4,DEAD\n8,dead\n"


def opened(text, roles=None):
    table = table_of(read_text(text))
    return imported(table, roles or likely_roles(table), None, ReadOptions())


def written(table, index=-1):
    write_csv(table, stream := io.StringIO())
    return " ".join(line.split(",")[index] for line in stream.getvalue().splitlines()[1:])


@pytest.mark.parametrize(
    ("separator", "cells", "expected"),
    [
        (",", "1|<0.5|≤0.5|<=0.5|>100|≥ 1e3|<-2", "1 <0.5 <0.5 <0.5 >100 >1000 <-2"),
        (";", "1,5|< 0,5|2", "1.5 <0.5 2"),
        (" ", "1.5|< 0.5|2|< 0.5", "1.5 <0.5 2 <0.5"),
        ("\t", "<0.5|<0.5|<1", "<0.5 <0.5 <1"),
        (",", "<1|<1|<1 mg/L|3 mg/L", "<1 <1 <1 3"),
    ],
)
def test_limits_are_read_in_their_many_spellings(separator, cells, expected, tmp_path):
    rows = [f"{i}{separator}{cell}\n" for i, cell in enumerate(cells.split("|"))]
    (path := tmp_path / "wells.txt").write_text(f"x{separator}lead\n{''.join(rows)}", "utf-8")
    reading = read(path)
    assert (reading.clean, reading.table.columns[1].kind) == (True, "number")
    assert written(reading.table) == expected


def test_rare_limits_in_a_long_file_keep_their_rows():
    rows = (f"{i},{'<0.5' if i % 9000 == 8999 else i / 4}\n" for i in range(40_000))
    data = opened("x,y\n" + "".join(rows)).measurements.data()
    assert (len(data), np.flatnonzero(data.censored).tolist()) == (
        40_000,
        [8999, 17999, 26999, 35999],
    )


@pytest.mark.parametrize("labels", ["<20 20-40 >40", "<65 >=65 <65"])
def test_classes_of_a_quantity_stay_labels(labels):
    reading = read_text("age,y\n" + "".join(f"{label},1.5\n" for label in labels.split()))
    assert (reading.clean, reading.table.columns[0].kind) == (True, "category")


def test_classes_can_head_columns():
    table = read_text("year,<5,5-64,>64\n2001,1,2,3\n2002,2,3,4\n").table
    assert [column.name for column in table.columns] == ["year", "<5", "5-64", ">64"]


def test_nd_is_missing_but_never_in_silence():
    (warning,) = read_text(WELLS + "5,ND\n").warnings
    assert '"ND" on line 6' in warning
    assert "too high" in warning


def test_limits_reach_the_core_after_edits():
    scene = columns.type_cells(opened(WELLS), 3, 1, [["< 0,2"], [">7"]])
    scene = columns.type_cells(scene, 2, 1, [["50"]])
    scene = columns.type_cells(tables.remove_rows(scene, np.array([0])), 3, 0, [["5"]])
    data = tables.move_point(scene, 0, 2, 0.4).measurements.data()
    assert (data.y.tolist(), data.censored.tolist()) == ([0.4, 50, 0.2, 7], [-1, 0, -1, 1])
    with pytest.raises(InputError, match="does not say what the limit is"):
        columns.type_cells(scene, 0, 1, [["<LOD"]])


def test_a_first_limit_can_be_typed_among_plain_numbers():
    scene = columns.type_cells(opened("x,y\n1,2\n2,3\n"), 1, 1, [["<3"]])
    assert scene.measurements.y.sides.array.tolist() == [0, -1]


def test_limits_are_sorted_scaled_stacked_and_cleaned():
    scene = opened(WELLS)
    table, lead = scene.table, scene.table.columns[1]
    order = RowOrder.by(lead, descending=False)
    assert written(order.arranged(table, np.arange(0))) == "<0.5 0.5 0.7 >100"
    assert written(columns.scale_to(scene, 1, 0, 199).table).split()[1:] == ["<0", ">199", "0"]
    mirrored = replace(lead, cells=Scaling(0, -2).of_cells(lead.cells))
    assert written(table.with_column(1, mirrored)) == "-1.4 >-1 <-200 -1"
    options = ReadOptions(stacking=Stacking("replicates", ("a", "b")))
    assert written(read_text("x,a,b\n1,<1,2\n2,3,>4\n", options).table) == "<1 2 3 >4"
    log = opened("t,y\n" + "".join(f"{i},{i or '<1'}\n" for i in range(30)))
    fit = Fit.of(log.model, log.measurements.data())
    assert written(cleaned(log.measurements, fit, 0.95), 2).startswith("<1 1 2")


def test_a_limit_is_no_value_for_an_input_or_a_formula():
    scene = opened(WELLS, Roles((1,), 0))
    assert scene.measurements.data().x.ravel().tolist() == [0.7, 0.5]
    assert "2 limits, such as <0.5" in next(role_warnings(scene.table, Roles((1,), 0)))
    assert not list(role_warnings(scene.table, Roles()))
    table = added.add_computed(opened(WELLS), "twice", "", "2 * lead").table
    assert written(table) == "1.4   1"
    assert "counts as missing" in next(role_warnings(table, Roles()))


def test_limits_survive_exports_and_projects(tmp_path):
    scene = opened(WELLS)
    for name in "out.csv", "out.xlsx":
        save_table(tmp_path / name, scene.table)
        assert written(read(tmp_path / name).table) == "0.7 <0.5 >100 0.5"
    project.save(path := tmp_path / "wells.gpdesk", project.Project(scene))
    assert project.load(path).scene.measurements.data().censored.tolist() == [0, -1, 1, 0]
    odd = replace(scene.table.columns[1], cells=Cells.of([1, 2, 3, 4 + 2j]))
    project.save(path, project.Project(tables.with_table(scene, scene.table.with_column(1, odd))))
    with pytest.raises(InputError, match="damaged"):
        project.load(path)


def test_reload_and_apply_keep_limits(tmp_path):
    start = "depth,lead\n1,0.7\n2,0.5\n"
    grown = reloaded(opened(start), read_text(start + "3,<0.5\n"))
    assert (grown.sentence[:9], written(grown.scene.table)) == ("1 new row", "0.7 0.5 <0.5")
    masked = tables.use_rows(grown.scene, np.array([2]), Use.MASKED)
    changed = reloaded(masked, read_text("depth,lead\n3,0.5\n3,<0.5\n")).scene
    assert changed.table.uses.array.tolist() == [Use.FITTED, Use.MASKED]
    scaled = columns.scale_to(opened("depth,lead\n1,0\n2,1\n"), 1, 0, 10)
    other = applied(scaled, read_text(WELLS), tmp_path / "b.csv", ReadOptions())
    assert written(other.table) == "7 <5 >1000 5"


@pytest.mark.parametrize("flags", ["True False TRUE False", "1 0 1 0", "< = < "])
def test_a_flag_marks_the_limits(flags):
    rows = zip(flags.split(" "), (1, 4, 1, 9), strict=True)
    text = "".join(f"{3 * i},{flag},{y}\n" for i, (flag, y) in enumerate(rows))
    measurements = opened("depth,PbCen,PbConc\n" + text).measurements
    assert measurements.roles == Roles((0,), 2, below=1)
    assert measurements.data().censored.tolist() == [-1, 0, -1, 0]


def test_labels_are_fitted_and_edited_whatever_their_case():
    scene = opened(MICE)
    assert scene.measurements.y.name == "chance that fate is DEAD"
    scene = tables.add_pending(tables.add_point(scene, 3, 0.9), np.array([[5.0]]))
    scene = columns.type_cells(tables.move_point(scene, 2, 4, 0.2), 5, 1, [["ALIVE"]])
    assert scene.measurements.data().y.tolist() == [0, 0, 0, 1, 1, 0]
    with pytest.raises(InputError, match="has 3 labels"):
        columns.type_cells(scene, 0, 1, [["ill"]])


def test_a_lone_label_gets_its_partner():
    scene = tables.add_point(opened("dose,fate\n1,dead\n2,dead\n"), 0.5, 0)
    assert written(scene.table) == "dead dead alive"


def test_three_labels_are_named_as_the_cause():
    table = read_text(MICE + "9,daed\n").table
    assert "has 3 labels" in next(role_warnings(table, likely_roles(table)))


def test_trials_make_shares_and_wrong_rows_are_named():
    scene = opened(DOSES)
    data = scene.measurements.data()
    assert (data.y.tolist(), data.trials.tolist()) == ([0, 0.4, 0.95], [10, 10, 20])
    assert written(tables.add_point(scene, 3, 0.31).table) == "0 0 4 19 3"
    for row, k, cause in (2, "11", "more successes"), (1, "3", "3 of 0"), (0, "0.5", "whole"):
        with pytest.raises(InputError, match=f"Row {row + 1} .*{cause}"):
            columns.type_cells(scene, row, 2, [[k]]).measurements.data()
    with pytest.raises(InputError, match="cannot be scaled"):
        columns.standardise(scene, 2)


def test_trials_follow_their_column_and_take_their_outcome_with_them(tmp_path):
    scene = opened(DOSES)
    other = applied(scene, read_text("n,dead,dose\n5,1,2\n"), tmp_path / "b.csv", ReadOptions())
    assert other.measurements.roles == Roles((2,), 1, trials=0)
    assert scene.model.likelihood.outcome == "binary"
    assert tables.with_roles(scene, Roles((0,), 2)).model.likelihood.outcome == "number"


@pytest.mark.parametrize(
    ("text", "roles"),
    [
        ("dose,dead,alive,total|1,1,9,10|3,5,5,10|9,8,2,10", Roles((0,), 1, trials=3)),
        ("dose,mean,n|1,2.5,10|3,3.5,10|9,4.5,10", Roles((0,), 1)),
        ("dose,count,n|1,2,10|3,5,10|9,14,10", Roles((0,), 1)),
        ("died,dose,mass|0,1,2.5|1,3,2.2|1,9,2.4", Roles((1, 2), 0)),
        ("dose,ok|1,TRUE|3,FALSE|9,FALSE", Roles((0,), 1)),
        ("conc,rate,treated|1,2.5,yes|3,3.5,no|9,4.5,yes", Roles((0,), 1)),
        ("time,level,test|1,2.5,pass|3,3.5,fail|9,4.5,pass", Roles((0,), 1)),
        ("depth,pH,lead|1,7.5,<1|3,7.1,<1|9,6.5,<1", Roles((0,), 2)),
    ],
)
def test_an_outcome_is_guessed_only_where_nothing_else_is_likelier(text, roles):
    assert likely_roles(read_text(text.replace("|", "\n")).table) == roles
