import runpy
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose

from gpdesk import InputError
from gpdesk.files.exports.script import save_script
from gpdesk.gp.selection import learn
from gpdesk.scene.edits import columns, models
from gpdesk.scene.frames.frame import fit_of
from gpdesk.scene.scene import Scene
from gpdesk.scene.trained import Trained, recipe_of
from gpdesk.table.measurements import Roles
from tests.files.specimen import specimen
from tests.scene.examples import primer, scene_of, table_of


def plane(n):
    i = np.arange(n)
    table = table_of(a=i / 9, b=i % 7, y=np.sin(i / 9) + i % 7, e=0.1 + i % 2)
    return scene_of(table, Roles((0, 1), 2, 3), "rbf(length=[1, 5])", 0.2, "linear")


SCENES = {
    "blank": Scene.blank(),
    "one row": scene_of(table_of(x=[1], y=[2]), mean="constant"),
    "dates and error bars": specimen().scene,
    "two inputs": plane(9),
    "two inputs and no rows": plane(0),
    "long": plane(120),
}


@pytest.mark.parametrize("mode", ["prior", "manual", "trained"])
@pytest.mark.parametrize("name", SCENES)
def test_the_script_gives_the_fit_that_the_scene_shows(tmp_path, name, mode):
    scene = replace(SCENES[name], mode=mode)
    save_script(tmp_path / "it's.py", scene)
    found = runpy.run_path(str(tmp_path / "it's.py"))
    data = scene.measurements.data()
    fit = learn(scene.model, data) if mode == "trained" else fit_of(recipe_of(scene, None))
    expected, given = fit.predict(found["new_x"]), found["prediction"]
    assert_allclose(
        [given.mean, given.sd, given.sd_observed],
        [expected.mean, expected.sd, expected.sd_observed],
        atol=1e-6,
    )


@pytest.mark.parametrize("by_hand", [False, True])
@pytest.mark.parametrize("mode", ["prior", "manual", "trained"])
def test_the_script_repeats_an_automatic_fit_of_copied_rows(tmp_path, edited, mode, by_hand):
    scene, trained = edited
    scene = replace(models.by_hand(scene, trained.model) if by_hand else scene, mode=mode)
    if by_hand:
        trained = Trained(learn(scene.model, scene.measurements.data()).model)
    recipe = recipe_of(scene, trained)
    save_script(tmp_path / "fit.py", scene, recipe.model)
    found = runpy.run_path(str(tmp_path / "fit.py"))
    expected = fit_of(recipe).predict(found["new_x"])
    assert recipe.model.copies_once
    for observed in False, True:
        bands = (each.interval(observed=observed) for each in (found["prediction"], expected))
        assert_allclose(*bands, rtol=1e-5)


@pytest.fixture(scope="module")
def edited():
    """A mixture that was chosen before an edit, so that a new search would not give it."""
    x = np.append(0, np.geomspace(0.01, 100, 29))
    y = np.sqrt(x + 0.003) * np.exp(np.random.default_rng(0).normal(0, 0.2, 30))
    before, after = (
        models.automatic(scene_of(table_of(x=np.r_[x, x, x[:9]], y=np.r_[v, v, v[:9]])))
        for v in (y, y + 3)
    )
    chosen = learn(before.model, before.measurements.data()).model
    return after, Trained(learn(after.model, after.measurements.data(), near=chosen).model)


def test_the_script_runs_alone_and_column_names_stay_text(tmp_path):
    scene = columns.rename(primer(), 0, '"""\nraise SystemExit(3) #\\', "µ'{1/0}")
    save_script(tmp_path / "fit.py", columns.rename(scene, 1, "'); exit(4) #", "\r"))
    run = subprocess.run([sys.executable, tmp_path / "fit.py"], capture_output=True, check=True)
    assert b"log marginal likelihood -12.08393" in run.stdout


def test_a_script_that_would_import_itself_is_refused(tmp_path):
    with pytest.raises(InputError, match="another name"):
        save_script(tmp_path / "gpdesk.py", primer())
