"""Files outlast changes to the records: keys stay fixed, and format 1 opens as it did in 0.1.0.

projects/format-1/save.py says how its projects and their results were made.
"""

import json
import zipfile
from dataclasses import fields, is_dataclass
from operator import attrgetter
from typing import get_args, get_type_hints

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from gpdesk.files.projects import project, records
from gpdesk.files.projects.project import Project
from gpdesk.gp.kernels import formula
from gpdesk.gp.kernels.kernel import Hyperparameter, Kernel
from gpdesk.gp.training.optimise import train
from gpdesk.scene.frames.frame import fit_of
from gpdesk.scene.trained import recipe_of
from gpdesk.table.cells import Cells
from tests.files.specimen import FOLDER, specimen

OLD = FOLDER / "format-1"
RESULTS = json.loads((OLD / "results.json").read_text())
# The keys of format 1 that are no longer the names of attributes, with where they are now.
MOVED = {
    "subject": "recipe",
    "doubtful": "unparsed",
    "transform": "likelihood.transform",
    "varying": "likelihood.heteroscedastic",
    "robust": "likelihood.robust",
}
RETIRED = "searched"  # It only noted that Find structure had chosen the kernel.
each_old_file = pytest.mark.parametrize(
    "path", sorted(OLD.glob("*.gpdesk")), ids=lambda path: path.stem
)


def stored_records(kind, found):
    """Kernels and hyperparameters are left out: they are written in a form of their own."""
    if is_dataclass(kind) and kind not in (*found, Kernel, Hyperparameter):
        found.append(kind)
        for hint in get_type_hints(kind).values():
            stored_records(hint, found)
    for argument in get_args(kind):
        stored_records(argument, found)
    return found


def document_of(path):
    with zipfile.ZipFile(path) as archive:
        return json.loads(archive.read("project.json"))


def key_paths(node, above=()):
    if isinstance(node, list):
        return {path for item in node for path in key_paths(item, above)}
    if isinstance(node, dict):
        return {path for key, item in node.items() for path in key_paths(item, (*above, key))}
    return {above}


def test_every_field_has_a_key_of_its_own():
    kinds = stored_records(Project, [])
    assert {kind.__name__ for kind in kinds} == set(records.KEYS)
    for kind in kinds:
        keys = records.keys_of(kind)
        own = {field.name for field in fields(kind) if field.compare}
        assert set(keys) == own, f"See KEYS[{kind.__name__!r}]."
        assert len(set(keys.values())) == len(keys)


def test_every_key_of_the_kept_file_is_still_written(tmp_path):
    """If this fails after a rename, list the field as new_name:old_key in `records.KEYS`."""
    project.save(tmp_path / "now.gpdesk", specimen())
    kept = key_paths(document_of(FOLDER / f"version-{project.VERSION}.gpdesk"))
    lost = kept - key_paths(document_of(tmp_path / "now.gpdesk"))
    assert {path[-1] for path in lost} <= {RETIRED}


def assert_holds(value, stored, archive):
    """Compare a loaded value with its format 1 JSON, whose keys were the names of attributes."""
    if isinstance(value, Cells):
        assert_array_equal(value.array, np.frombuffer(archive.read(stored), f"<{stored[-2:]}"))
    elif isinstance(value, Kernel):
        held = value.with_hyperparameters(h.at(h.number, "held") for h in value.hyperparameters)
        assert (formula.write(held), value.least_inputs) == (stored["formula"], stored["inputs"])
        assert [h.status for h in value.hyperparameters] == stored["status"]
    elif isinstance(stored, list):
        for item, stored_item in zip(value, stored, strict=True):
            assert_holds(item, stored_item, archive)
    elif isinstance(stored, dict):
        for key, item in stored.items():
            if key != RETIRED:
                assert_holds(attrgetter(MOVED.get(key, key))(value), item, archive)
    else:
        assert value == stored


@each_old_file
def test_format_1_opens_whole_and_stays_whole_when_saved_again(path, tmp_path):
    stored = document_of(path)
    assert (stored.pop("format"), stored.pop("version")) == ("gpdesk", 1)
    opened = project.load(path)
    project.save(tmp_path / path.name, opened, private=True)
    assert document_of(tmp_path / path.name)["version"] == project.VERSION
    if source := stored["scene"]["source"]:
        source["path"] = str(OLD.resolve() / source["path"])
    for step in (stored["scene"]["lesson"] or {"steps": []})["steps"]:
        if source := step["scene"]["source"]:
            source["path"] = str(OLD.resolve() / source["path"])
    with zipfile.ZipFile(path) as archive:
        assert_holds(opened, stored, archive)
        assert_holds(project.load(tmp_path / path.name), stored, archive)


def fits_of(saved):
    """The main curve, the pins and the steps of a lesson, with whether each was trained now."""
    steps = [step.scene for step in saved.scene.lesson.steps] if saved.scene.lesson else []
    for scene, trained in (saved.scene, saved.trained), *((step, None) for step in steps):
        if scene.mode == "trained" and not trained:
            yield train(scene.model, scene.measurements.data()), True
        else:
            yield fit_of(recipe_of(scene, trained)), False
        yield from ((fit_of(pin.recipe), False) for pin in scene.pins)


@each_old_file
def test_format_1_predicts_what_it_did(path):
    for (fit, retrained), old in zip(fits_of(project.load(path)), RESULTS[path.stem], strict=True):
        new = fit.predict(np.array(old["x"]))
        # Training may stop at a slightly different point near the same optimum.
        close = {"rtol": 0, "atol": (1e-3 if retrained else 1e-6) * max(old["spread_observed"])}
        for name in "centre", "spread", "spread_observed":
            assert_allclose(getattr(new, name), old[name], **close)
        if not fit.model.likelihood.transform:
            assert_allclose(new.mean, old["mean"], **close)
        assert_allclose(new.estimate, old["mean"], **close)
        if fit.size == 1:  # 0.1.0 took the band of a mixture from one Gaussian
            assert_allclose(new.interval(0.95), old["band"], **close)
        else:
            assert (abs(new.median - old["mean"]) < 0.05 * np.ptp(old["band"], axis=0)).all()
