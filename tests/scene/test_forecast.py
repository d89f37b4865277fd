import numpy as np
import pytest
from numpy.testing import assert_allclose

from gpdesk import InputError
from gpdesk.scene.answers.places import grid, places_in
from gpdesk.scene.answers.predictions import command_table
from gpdesk.scene.edits import columns
from gpdesk.scene.frames.frame import fit_of
from gpdesk.table.measurements import Roles
from gpdesk.table.table import Table
from tests.scene.examples import MANUAL_MEAN, MANUAL_SD, PLACES, column, primer, scene_of, table_of

TWO = scene_of(table_of(t=[0, 1], T=[10, 20], y=[1, 2]), Roles((0, 1), 2)).measurements


def test_a_forecast_holds_the_mean_and_both_bands():
    scene, x = primer(), np.array(PLACES)[:, None]
    table = command_table(scene.measurements, x, fit_of(scene.manual), 0.95)
    found = {c.name: c.values for c in table.columns}
    assert_allclose(found["low 95%"], MANUAL_MEAN - 1.959964 * np.array(MANUAL_SD), atol=1e-6)
    reach = 1.959964 * np.hypot(MANUAL_SD, 0.01)
    assert_allclose(found["high_observed 95%"], MANUAL_MEAN + reach, atol=1e-6)


def test_a_grid_crosses_the_ranges_of_the_inputs():
    assert grid(TWO, 2).tolist() == [[0, 10], [0, 20], [1, 10], [1, 20]]


def test_places_are_matched_by_name_even_if_only_the_case_differs():
    assert places_in(table_of(T=[15], t=[0.5]), TWO).tolist() == [[0.5, 15]]
    with pytest.raises(InputError, match="Row 2"):
        places_in(table_of(t=[0, np.nan], T=[1, 2]), TWO)


def test_places_are_scaled_like_the_data_but_only_once():
    scaled = columns.scale_to(primer(), 0, 0, 1).measurements
    assert places_in(table_of(x=[0]), scaled).tolist() == [[0.5]]
    assert places_in(Table.of(column("x", [0.5], unit="scaled")), scaled).tolist() == [[0.5]]
