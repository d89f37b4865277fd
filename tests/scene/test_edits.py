"""Edits of points, rows, columns and the model."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from gpdesk import InputError
from gpdesk.gp.kernels import formula
from gpdesk.scene.edits import columns, models, rows, tables
from gpdesk.scene.plan import Limits, Plan
from gpdesk.scene.scene import Scene
from gpdesk.table.measurements import Roles
from gpdesk.table.table import Table, Use
from tests.scene.examples import column, primer, scene_of, table_of


def family(name):
    return formula.parse(name).terms[0].factors[0].family


def test_points_are_added_moved_and_removed_without_touching_earlier_scenes():
    two = tables.add_point(tables.add_point(Scene.blank(), 1, 2), 3, 4)
    data = tables.remove_rows(tables.move_point(two, 1, 5, 6), np.array([0])).measurements.data()
    assert (data.x.tolist(), data.y.tolist()) == ([[5]], [6])
    assert two.measurements.data().y.tolist() == [2, 4]


def test_a_point_added_to_dates_with_error_bars_gets_seconds_and_the_median_bar():
    when = column("t", [0, 1, 2], kind="date")
    table = Table.of(when, column("y", [1, 2, 3]), column("e", [1, 2, 9]))
    scene = tables.add_point(scene_of(table, Roles(error=2)), -2, 7)
    assert [c.cells[3] for c in scene.table.columns] == [-172_800, 7, 2]


def test_only_complete_rows_in_use_are_fitted():
    scene = scene_of(table_of(x=range(5), y=[0, 1, np.nan, 3, 4]))
    scene = tables.use_rows(scene, np.array([0]), Use.MASKED)
    scene = tables.use_rows(scene, np.array([4]), Use.HELD_OUT)
    assert scene.measurements.data().y.tolist() == [1, 3]
    assert scene.measurements.data(Use.HELD_OUT).y.tolist() == [4]


def test_the_oldest_pin_makes_way_for_a_fifth():
    scene = primer()
    for i in range(5):
        scene = tables.add_point(tables.pin(scene, scene.manual), i, i)
    assert [len(pin.recipe.measurements.table) for pin in scene.pins] == [5, 6, 7, 8]


@pytest.mark.parametrize("inputs", [(0,), (0, 1, 2)])
def test_the_number_of_inputs_can_change(inputs):
    table = table_of(a=[1, 2], b=[3, 5], c=[0, 9], y=[1, 0])
    scene = scene_of(table, Roles((0, 1), 3), "rbf(length=[1, 2], amplitude=7)")
    model = tables.with_roles(scene, Roles(inputs, 3)).model
    assert model.names == ["rbf.length"] * len(inputs) + ["rbf.amplitude", "noise"]
    assert [v.number for v in model.kernel.hyperparameters if v.held] == [*[1, 2][: len(inputs)], 7]


def test_rows_are_chosen_by_number_range_and_share():
    measurements = scene_of(table_of(x=range(8, 0, -1), y=range(8))).measurements
    assert rows.numbered(measurements, 7, 99).tolist() == [6, 7]
    assert rows.between(measurements, 2, 3).tolist() == [5, 6]
    assert rows.last_share(measurements, 0.25).tolist() == [6, 7]
    half = rows.random_share(measurements, 0.5).tolist()
    assert half == sorted(set(half)) == rows.random_share(measurements, 0.5).tolist()
    assert len(half) == 4


def test_scalings_compose_and_remember_the_way_from_the_file():
    scene = columns.standardise(scene_of(table_of(x=[10, 30, np.nan], y=[1, 2, 3])), 0)
    assert_allclose(scene.table.columns[0].values, [-1, 1, np.nan])
    x = columns.scale_to(scene, 0, 2, 6).table.columns[0]
    assert_allclose(x.values, [2, 6, np.nan])
    assert_allclose(x.scaling(np.array([20.0, 40.0])), [4, 8])


def test_error_bars_follow_a_scaled_y_even_when_they_are_chosen_afterwards():
    table, roles = table_of(x=[0, 1], y=[0, 100], e=[5, 10]), Roles(error=2)
    before = columns.scale_to(scene_of(table, roles), 1, 0, 1)
    after = tables.with_roles(columns.scale_to(scene_of(table), 1, 0, 1), roles)
    for scene in before, after:
        assert_allclose(scene.measurements.data().error, [0.05, 0.1])


@pytest.mark.parametrize("values", [[], [1], [2, 2], [np.nan], [-1e200, 1e200]])
def test_a_column_without_a_usable_spread_is_not_scaled(values):
    with pytest.raises(InputError, match="cannot be scaled"):
        columns.standardise(scene_of(table_of(x=values, y=values)), 0)


def test_a_typed_block_is_read_by_the_kind_of_each_column_and_may_add_rows():
    site = column("site", [0], kind="category", levels=("a",))
    scene = scene_of(Table.of(column("t", [0], kind="date"), column("y", [1]), site))
    table = columns.type_cells(scene, 0, 0, [["1969-12-31", "2,5", "b"], ["", "3"]]).table
    assert_array_equal([c.values for c in table.columns], [[-86400, np.nan], [2.5, 3], [1, np.nan]])
    assert table.columns[2].levels == ("a", "b")
    with pytest.raises(InputError, match="room for 1 column"):
        columns.type_cells(scene, 0, 2, [["1", "2"]])


def test_building_a_kernel_keeps_the_hyperparameters_that_still_apply():
    scene = primer(kernel="rbf(length=2, amplitude=3)")
    scene = models.with_family(scene, 0, 0, family("matern32"))
    scene = models.add_term(models.multiply_term(scene, 0, family("cosine")), family("rq"))
    assert formula.write(scene.model.kernel) == "matern32(length=2, amplitude=3) * cosine + rq"
    scene = models.remove_factor(models.remove_factor(scene, 1, 0), 0, 0)
    assert formula.write(scene.model.kernel) == "cosine(amplitude=3)"
    with pytest.raises(InputError, match="at least one term"):
        models.remove_factor(scene, 0, 0)


def test_copy_to_manual_leaves_locked_hyperparameters():
    scene = primer("trained", kernel="rbf(length=2)")
    copied = models.copy_to_manual(scene, scene.model.at([7, 8, 9]))
    assert (copied.mode, copied.model.numbers) == ("manual", (2, 8, 0.01))


def test_a_negative_length_is_refused():
    with pytest.raises(InputError, match="Length"):
        models.with_value(primer(), 0, -1, "guess")


def test_the_goal_belongs_to_the_response_and_the_limits_to_the_scene():
    limits = (Limits(0, -1.0, 1.0),)
    scene = tables.with_plan(primer(), goal="target", target=2.0, limit=0.5, count=7, limits=limits)
    (response,) = scene.responses
    assert (response.goal, response.target, response.limit) == ("target", 2.0, 0.5)
    assert (scene.run_count, scene.limits) == (7, limits)
    assert scene.plan == Plan("target", 2.0, 7, 0.5, limits)
