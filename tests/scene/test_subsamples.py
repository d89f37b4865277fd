"""A grid's rows come in a fixed cycle, so every nth row would see only some of its levels."""

import numpy as np
import pytest

from gpdesk.gp.kernels import formula
from gpdesk.gp.likelihoods.heteroscedastic import NoiseProfile
from gpdesk.gp.model import Model
from gpdesk.scene.inputs import setting_of
from gpdesk.scene.scales import suited
from gpdesk.table.measurements import Roles
from tests.scene.examples import scene_of, table_of


def grid(count):
    slow, fast = np.meshgrid(np.arange(count), np.linspace(0, 900, 10), indexing="ij")
    table = table_of(slow=slow.ravel(), fast=fast.ravel(), y=np.sin(fast.ravel() / 300))
    return scene_of(table, Roles((0, 1), 2))


def test_manual_lengths_suit_the_range_of_each_input_of_a_grid():
    model = suited(Model(formula.parse("rbf")), grid(1900).measurements)
    slow, fast = (v.number for v in model.hyperparameters if v.parameter.role == "length")
    assert fast / 900 == pytest.approx(slow / 1900, rel=0.05)


def test_the_usual_setting_is_amid_the_levels_of_a_grid():
    assert setting_of(grid(4900))[1] in (400, 500)


def test_varying_noise_has_knots_across_all_levels_of_a_grid():
    x = np.tile(np.linspace(0, 900, 10), 19_000)[:, None]
    assert np.ptp(NoiseProfile.flat(x, np.array([False])).knots) == pytest.approx(900)
