"""The steps of the bike tutorial in `test_data`, on a made-up file and against scikit-learn."""

import numpy as np
import pytest
from scipy.io import savemat
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF, WhiteKernel

from tests.ui.test_data import set_aside


def test_pointing_and_clicking_gives_the_scores_of_scikit_learn(user, tmp_path, plain):
    rng = np.random.default_rng(0)
    data = rng.uniform(0, 500, (200, 3))
    data[:, 2] = np.log(20 + data[:, 1]) + rng.normal(0, 0.1, 200)
    savemat(tmp_path / "rides.mat", {"data": data})
    x = 2 * (data[:, [1]] - data[:, 1].min()) / np.ptp(data[:, 1]) - 1
    y = (data[:, 2] - data[:, 2].mean()) / data[:, 2].std()

    def compare(**options):
        kernel = 0.7**2 * RBF(0.4) + WhiteKernel(0.1**2)
        oracle = GaussianProcessRegressor(kernel, alpha=0, **options).fit(x[:80], y[:80])
        mean, sd = oracle.predict(x[150:], return_std=True)
        miss = np.abs(y[150:] - mean)
        scores = f"(RMSE) {np.sqrt(np.mean(miss**2)):.4g}, and {np.mean(miss < 2 * sd):.1%}"
        expected = pytest.approx(oracle.log_marginal_likelihood_value_, abs=1e-3)
        assert user.picture.frame.fit.log_marginal_likelihood == expected
        assert scores in user.window.tabs.pages["Data"].scores.text()

    user.drop(tmp_path / "rides.mat")
    user.choose("x column", "data 2")
    user.choose("y column", "data 3")
    user.click("Open")
    user.click("Manual")
    user.set_model(training="ml")
    user.menu("Edit", "Columns", "data 2", "Scale to a range…")
    user.click("OK")
    user.menu("Edit", "Columns", "data 3", "Standardise")
    set_aside(user, "Mask", "a range of rows", From="81")
    set_aside(user, "Hold out", "the last share of the rows")
    user.choose("Kernel", "RBF")
    user.choose("Band level", "95.45% (2 sd)")
    user.click("More options")
    user.choose("Mean", "Zero")
    user.click("Data")
    user.set_values({"rbf length": 0.4, "rbf amplitude": 0.7, "noise": 0.1})
    compare(optimizer=None)
    user.click("Trained")
    compare()
