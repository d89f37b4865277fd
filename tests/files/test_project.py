import json
import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from gpdesk import InputError
from gpdesk.files.projects import project, records
from gpdesk.files.projects.project import Project
from gpdesk.gp.kernels import formula
from gpdesk.gp.model import Component
from gpdesk.scene.edits import models, tables
from gpdesk.scene.figure_style import AxisStyle, Caption, FigureStyle, Page
from gpdesk.scene.frames.frame import fit_of
from gpdesk.scene.plan import Limits, Plan
from gpdesk.scene.scene import Display, Scene
from gpdesk.scene.trained import Trained, recipe_of
from gpdesk.scene.truth import Truth
from gpdesk.scene.view import View
from gpdesk.table.measurements import Roles
from gpdesk.table.source import ReadOptions, Source
from gpdesk.table.table import Scaling
from tests.files.specimen import FOLDER, specimen
from tests.scene.examples import MANUAL_MEAN, PLACES, primer, scene_of, table_of


@pytest.fixture
def path(tmp_path):
    project.save(tmp_path / "work.gpdesk", specimen())
    return tmp_path / "work.gpdesk"


def rewrite(path, *keys, value):
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    document = place = json.loads(members["project.json"])
    for key in keys[:-1]:
        place = place[key]
    place[keys[-1]] = value
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in (members | {"project.json": json.dumps(document)}).items():
            archive.writestr(name, content)


def textbook_mean(at):
    """The specimen's trained curve, with its linear mean's prior written into the kernel."""
    x, y = np.array([-2.0, 0, 1, 2]), np.array([0.5, 1.2, 0.9, 3.3])
    line = np.polynomial.Polynomial.fit(x, y, 1)

    def k(a):
        d = a[:, None] - x
        wiggle = 0.8**2 * np.exp(-((d / 1.5) ** 2) / 2 - 2 * np.sin(np.pi * d / 7) ** 2 / 3**2)
        return wiggle + 100 * y.var() * (1 + np.outer(a - x.mean(), x - x.mean()) / 4**2)

    noise = 0.25**2 + (2 * np.array([0.1, 0.2, 0.1, 0.3]) / 1.959964) ** 2
    return line(at) + k(at) @ np.linalg.solve(k(x) + np.diag(noise), y - line(x))


def assert_is_the_specimen(path):
    loaded, folder = project.load(path), path.parent
    scene, trained = loaded.scene, loaded.trained
    assert [(c.label, c.kind, c.levels, c.scaling) for c in scene.table.columns] == [
        ("site", "category", ("Å", "=b"), Scaling()),
        ("when", "date", (), Scaling()),
        ("depth (µm)", "number", (), Scaling(1, 2)),
        ("bar", "number", (), Scaling()),
        ("note", "category", ("1..2",), Scaling()),
    ]
    assert [c.unparsed for c in scene.table.columns] == [False] * 4 + [True]
    assert_array_equal(scene.table.columns[0].values, [0, 1, np.nan, 0, 1, 0, 1])
    assert scene.table.uses.array.tolist() == [0, 0, 0, 0, 1, 2, 3]
    assert scene.measurements.roles == Roles((1,), 2, 3, "95")
    model = scene.model
    kernel = "rbf(length=~2) * periodic(length=3, period=7, inputs=[1])"
    assert (formula.write(model.kernel), model.numbers) == (kernel, (2, 3, 7, 1, 0.3))
    assert (model.noise.status, model.mean) == ("guess", "linear")
    assert (model.training, model.solver) == ("ml", "dense")
    assert (scene.mode, scene.editable) == ("trained", False)
    assert scene.display == Display(
        *(0.9, False, True, 5, 11, True, 0.5, True, True),
        *(True, False, (0.5, 2), (-2, 4, 25), (1, 2)),
        *("map", (1.5,), (1, 0), "sample"),
    )
    assert scene.truth == Truth("x sin(2x)", shown=False)
    assert (scene.lesson.title, scene.lesson.at) == ("Lesson <1>", 1)
    assert [(s.title, s.text, s.scene.mode, s.view, s.tab) for s in scene.lesson.steps] == [
        ("Prior", "Two\nlines", "prior", View(-1, 1, -2, 2), ""),
        ("Données", "", "manual", View(-3, 3, 0, 4), "Truth"),
    ]
    assert scene.lesson.step.scene.truth == Truth("", primer().model.kernel, 4)
    assert trained.path == ((2, 3, 7, 1, 0.3), (1.5, 3, 7, 0.8, 0.25))
    limits = Limits(1, -1, 9, 0.5), Limits(0, barred=(1,))
    assert scene.plan == Plan("target", 2.5, 7, 0.25, limits)
    options = ReadOptions("Sheet 2", "dmy", ",", ("-999",), True)
    assert scene.source == Source(
        "log.xlsx", str(folder.resolve() / "data/log.xlsx"), options, ("site", "when"), 6, "abc"
    )
    assert loaded.view == View(-3, 6, -1, 5, 800, 600, True, True)
    assert (trained.losses, trained.finished) == ((2.5, 1.25), True)
    mean = fit_of(recipe_of(scene, trained)).predict(PLACES).mean
    assert_allclose(mean, textbook_mean(np.array(PLACES)), atol=1e-6)
    pin, trials = scene.pins
    model = trials.recipe.model
    assert (
        model.likelihood.transform,
        model.likelihood.heteroscedastic,
        model.likelihood.robust,
    ) == ("log", True, True)
    assert (model.log_inputs, model.numbers) == ((0,), (1, 2, 1, 0.01))
    assert trials.recipe.measurements.levels == (0, 2)
    assert (pin.label, pin.recipe.mode) == ("Primer", "manual")
    assert_allclose(fit_of(pin.recipe).predict(PLACES).mean, MANUAL_MEAN, atol=1e-7)


def test_a_file_of_every_format_version_is_kept():
    names = {f"version-{version}" for version in range(1, project.VERSION + 1)}
    assert {path.stem for path in FOLDER.glob("*.gpdesk")} == names


@pytest.mark.parametrize("kept", sorted(FOLDER.glob("*.gpdesk")), ids=lambda path: path.stem)
def test_a_kept_file_still_holds_and_predicts_the_same(kept):
    assert_is_the_specimen(kept)


def test_everything_survives_a_save(path):
    assert_is_the_specimen(path)


@pytest.mark.parametrize(
    "scene",
    [
        Scene.blank(),
        primer("prior", kernel="linear(origin=-3) + white", noise=0),
        scene_of(table_of(a=[1], b=[2], y=[3]), Roles((0, 1), 2), "rq(length=[1, ~1e-7]) + rbf"),
        scene_of(
            table_of(lat=[1], lon=[2], y=[3]),
            Roles((0, 1), 2),
            "matern12(width=~5, angle=-20, on=globe(-94, 35), inputs=[2, 1]) + rq(on=plane)",
        ),
    ],
)
def test_models_and_modes_come_back_exactly(path, scene):
    project.save(path, Project(scene))
    loaded = project.load(path).scene
    assert (loaded.model, loaded.mode) == (scene.model, scene.mode)


def test_a_pin_does_not_store_its_data_again(path):
    scene = primer()
    project.save(path, Project(tables.pin(scene, scene.manual)))
    with zipfile.ZipFile(path) as archive:
        assert len(archive.namelist()) == 4  # the document, x, y and the uses


def test_a_newer_version_is_refused(path):
    rewrite(path, "version", value=project.VERSION + 1)
    with pytest.raises(InputError, match=r"work\.gpdesk .* newer gpdesk"):
        project.load(path)


RESPONSE = "scene", "responses", 0
TABLE = *RESPONSE, "measurements", "table"


@pytest.mark.parametrize(
    ("keys", "value"),
    [
        (["version"], "1"),
        (["scene"], []),
        (["scene", "responses"], []),
        (["scene", "mode"], "guessing"),
        (["scene", "display", "level"], float("nan")),
        ([*RESPONSE, "measurements", "roles", "y"], 9),
        ([*RESPONSE, "model", "kernel", "formula"], "print(1)"),
        ([*RESPONSE, "model", "kernel", "status"], []),
        ([*RESPONSE, "model", "likelihood", "noise", "number"], -1),
        ([*TABLE, "uses"], "cells/1.f8"),
        ([*TABLE, "columns", 0, "levels"], []),
        ([*TABLE, "columns", 1, "cells"], "cells/99.f8"),
        (["view", "right"], -3),
        (["scene", "truth", "formula"], "print(1)"),
        (["scene", "lesson", "at"], 2),
        (["scene", "display", "grid"], [1]),
        (["trained", "path"], [[1]]),
    ],
)
def test_wrong_contents_get_one_line_that_names_the_file(path, keys, value):
    rewrite(path, *keys, value=value)
    with pytest.raises(InputError, match=r"^work\.gpdesk cannot be opened\. .*\.$"):
        project.load(path)


def stored_mixture(path):
    """Saves a mixture of two models, and gives it with its JSON."""
    scene = models.automatic(primer())
    other = replace(scene.model, kernel=formula.parse("rbf")).bound(1)
    mixture = replace(scene.model, others=(Component(0.25, other),))
    project.save(path, Project(tables.pin(scene, scene.manual), trained=Trained(mixture)))
    return mixture, records.write(mixture, str)


def test_a_mixture_comes_back_exactly(path):
    mixture, _ = stored_mixture(path)
    assert project.load(path).trained.model == mixture


def nested(stored, depth):
    for _ in range(depth):
        stored = stored | {"others": [{"weight": 0.5, "model": stored}]}
    return stored


def with_others(stored, count=1, weight=0.001, **changes):
    other = stored["others"][0]["model"] | changes
    return stored | {"others": [{"weight": weight, "model": other}] * count}


SECOND_INPUT = {"formula": "rbf(length=1, amplitude=1, inputs=[2])", "inputs": 2}


@pytest.mark.parametrize(
    "keys", [("trained", "model"), ("scene", "pins", 0, "subject", "model")], ids=["result", "pin"]
)
@pytest.mark.parametrize(
    ("damage", "reason"),
    [
        (lambda m: nested(m, 1), "damaged"),
        (lambda m: nested(m, 200), "damaged"),
        (lambda m: with_others(m, 500), "blends more than 32 models"),
        (lambda m: with_others(m, weight=1), "damaged"),
        (lambda m: with_others(m, weight=-0.5), "damaged"),
        (lambda m: with_others(m, automatic=[]), "damaged"),
        (lambda m: with_others(m, log_inputs=[1]), "other inputs"),
        (lambda m: with_others(m, log_inputs=[-1]), "other inputs"),
        (lambda m: with_others(m, kernel=m["kernel"] | SECOND_INPUT), "other inputs"),
    ],
)
def test_a_damaged_mixture_is_refused(path, keys, damage, reason):
    rewrite(path, *keys, value=damage(stored_mixture(path)[1]))
    with pytest.raises(InputError, match=rf"^work\.gpdesk cannot be opened\. .*{reason}"):
        project.load(path)


def test_the_figures_style_comes_back(path):
    axes, captions = (AxisStyle("x", "dose", 0.5, None, True),), (Caption("curve", ""),)
    style = FigureStyle("Title", axes, Page(85, 65, 600, 7), "top left", captions, "Arial")
    style = replace(style, curve_colour="#aa2200", shown=("samples",), hidden=("grid",))
    project.save(path, Project(replace(primer(), figure=style)))
    assert project.load(path).scene.figure == style


@pytest.mark.parametrize(
    "damage",
    [
        {"page": {"width": 1e6}},
        {"page": {"dpi": 10**6}},
        {"page": {"font_size": 0}},
        {"legend": "middle"},
        {"curve_colour": "reddish"},
        {"hidden": ["everything"]},
    ],
)
def test_a_damaged_figure_style_is_refused(path, damage):
    rewrite(path, "scene", "figure", value=damage)
    with pytest.raises(InputError, match="cannot be opened"):
        project.load(path)


def test_a_truncated_file_is_called_damaged(path):
    whole = path.read_bytes()
    for length in range(0, len(whole), 97):
        path.write_bytes(whole[:length])
        with pytest.raises(InputError, match="damaged"):
            project.load(path)


def test_a_garbled_byte_is_noticed_or_harmless(path):
    whole, causes = path.read_bytes(), set()
    for i in range(0, len(whole), 7):
        path.write_bytes(whole[:i] + bytes([whole[i] ^ 0x8E]) + whole[i + 1 :])
        try:
            assert_is_the_specimen(path)
        except InputError as error:
            causes.add(str(error))
    assert all(cause.startswith("work.gpdesk cannot be opened. It is") for cause in causes)


def test_trained_values_must_belong_to_the_model():
    with pytest.raises(ValueError, match="another model"):
        replace(specimen(), scene=primer())


def stored_path(path):
    with zipfile.ZipFile(path) as archive:
        return json.loads(archive.read("project.json"))["scene"]["source"]["path"]


@pytest.mark.parametrize(
    ("folder", "data", "stored"),
    [
        ("users/ann/fits", "users/ann/fits/raw/log.csv", "raw/log.csv"),
        ("users/ann/fits", "users/ann/raw/log.csv", "../raw/log.csv"),
        ("stick", "users/ann/raw/log.csv", "log.csv"),
        ("users/ann", "users/bob/raw/log.csv", "log.csv"),
        ("stick", "/elsewhere/raw/log.csv", "log.csv"),
    ],
)
def test_a_project_holds_at_most_a_short_route_to_its_data(
    tmp_path, monkeypatch, folder, data, stored
):
    top = tmp_path.resolve()
    monkeypatch.setattr(Path, "home", lambda: top / "users/ann")
    (top / folder).mkdir(parents=True)
    scene = replace(primer(), source=Source("log.csv", str(top / data)))
    project.save(path := top / folder / "work.gpdesk", Project(scene))
    assert stored_path(path) == stored
    assert Path(project.load(path).scene.source.path) == (top / folder / stored).resolve()


def test_an_old_full_path_is_followed_but_not_saved_again(path):
    rewrite(path, "scene", "source", "path", value=(full := str(path.resolve().parent / "a.csv")))
    loaded = project.load(path)
    assert loaded.scene.source.path == full
    project.save(path, loaded)
    assert stored_path(path) == "a.csv"


@pytest.mark.parametrize("full", [r"Q:\Users\ann\a.csv", r"\\lab\ann\a.csv", "/people/ann/a.csv"])
def test_an_old_full_path_from_any_system_is_not_passed_on(path, full):
    rewrite(path, "scene", "source", "path", value=full)
    project.save(path, project.load(path))
    assert stored_path(path) == "a.csv"
