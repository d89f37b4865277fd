"""Made the projects in this folder and results.json. It runs on gpdesk 0.1.0 only.

    PYTHONPATH=<the source of commit 7b7777e> python save.py

All data are made up. The lessons are that commit's own files.
"""

import json
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
from gpdesk.analysis.structure import best_fit
from gpdesk.files.lessons import lessons
from gpdesk.scene.frame import fit_of
from gpdesk.scene.measurements import Roles
from gpdesk.scene.source import ReadOptions
from gpdesk.scene.table import Use

from gpdesk.files import project
from gpdesk.files.importing import imported, table_of
from gpdesk.files.reading import read_text
from gpdesk.gp import formula
from gpdesk.gp.training import train
from gpdesk.scene import building, columns, edits, teaching
from gpdesk.scene.plan import Limits
from gpdesk.scene.scene import Scene
from gpdesk.scene.trained import Trained, recipe_of
from gpdesk.scene.view import View, around

FOLDER = Path(__file__).parent
rng = np.random.default_rng(0)


def opened(roles, **cells):
    rows = (",".join(map(str, row)) for row in (cells, *zip(*cells.values(), strict=True)))
    scene = imported(table_of(read_text("\n".join(rows))), roles, None, ReadOptions())
    return replace(scene, source=replace(scene.source, name="log.csv", path="raw/log.csv"))


def noisy(y, sd):
    return np.round(y + sd * rng.normal(size=len(y)), 3)


def clicked():
    scene = Scene.blank()
    for point in (-3, 0.4), (-1.5, -0.8), (0, 0.3), (1, 1.6), (3.5, 0.9):
        scene = edits.add_point(scene, *point)
    return scene


def dated():
    t = np.arange(30)
    cells = {
        "day": np.datetime64("2021-03-01") + t,
        "level (cm)": noisy(40 + t / 3 + 4 * np.sin(2 * np.pi * t / 7), 0.6),
        "se": np.round(rng.uniform(0.2, 0.6, 30), 2),
        "site": rng.choice(["north", "süd"], 30),
    }
    scene = columns.standardise(opened(Roles((0,), 1, 2, "se"), **cells), 1)
    scene = edits.use_rows(scene, np.array([3, 11]), Use.MASKED)
    scene = edits.use_rows(scene, np.arange(26, 30), Use.HELD_OUT)
    scene = building.with_kernel(scene, formula.parse("periodic(period=7) + matern32(length=~20)"))
    return building.with_model(scene, mean="linear")


def factors():
    heat, time = rng.integers(20, 90, 24), np.round(10 ** rng.uniform(0, 2, 24), 1)
    tool = rng.integers(0, 3, 24)
    y = noisy(60 - ((heat - 60) / 8) ** 2 + 8 * np.log10(time) + 4 * tool, 1.0)
    cells = {"heat": heat, "time": time, "tool": np.array(list("ABC"))[tool], "yield": y}
    return building.with_log_inputs(opened(Roles((0, 1, 2), 3), **cells), (1,))


def planned():
    scene = edits.add_pending(factors(), np.array([[55.0, 30, 0], [65, 80, 1]]))
    scene = edits.with_setting(columns.scale_to(scene, 0, -1, 1), 1, 20.0)
    limits = Limits(1, 2.0, 90.0, 0.5), Limits(2, barred=(0,))
    return edits.with_plan(scene, goal="target", target=70.0, count=5, limit=2.0, limits=limits)


def series(y):
    x = np.linspace(1, 10, 40)
    return opened(Roles(), x=np.round(x, 3), y=np.round(y(x), 3))


def growth():
    scene = series(lambda x: np.exp(noisy(x / 3 + np.sin(x) / 2, 0.2)))
    return building.with_transform(scene, "log")


def shares():
    scene = series(lambda x: 1 / (1 + np.exp(noisy(2.5 - x / 2, 0.3))))
    return building.with_transform(scene, "logit")


def varying():
    return building.with_model(series(lambda x: noisy(np.sin(x), x**2 / 150)), varying=True)


def robust():
    scene = series(lambda x: noisy(np.sin(x), 0.1) + 4 * (np.arange(40) % 17 == 9))
    return building.with_model(scene, robust=True, training="ml")


def pinned():
    scene = clicked()
    scene = edits.pin(scene, replace(scene.manual, mode="prior"))
    scene = edits.pin(scene, building.with_model(scene, robust=True).manual)
    scene = edits.pin(scene, trained_recipe(growth()))
    return edits.move_point(building.with_kernel(scene, formula.parse("matern12")), 2, 0.2, -1.0)


def searched():
    scene = series(lambda x: noisy(x / 2 + np.sin(3 * x), 0.1))
    return building.adopt(scene, best_fit(scene.model, scene.measurements.data()).model)


def own_lesson():
    scene = teaching.add_step(replace(clicked(), mode="prior"), View(), "")
    scene = teaching.add_step(
        replace(varying(), mode="manual", lesson=scene.lesson), View(), "Data"
    )
    return teaching.with_step(scene, title="Noise", text="It grows with x.")


def training(scene):
    steps = []
    fit = train(scene.model, scene.measurements.data(), steps.append)
    losses = tuple(step.loss for step in steps if step.loss is not None)
    return Trained(fit.model, losses, True, tuple(step.model.numbers for step in steps))


def trained_recipe(scene):
    return recipe_of(scene, training(scene))


def projects():
    untrained = {
        "empty": Scene.blank(),
        "clicked": clicked(),
        "pins": pinned(),
        "typed-truth": teaching.measure_truth(
            teaching.type_truth(Scene.blank(), "x sin(x)"), View(), 8, 0.1
        ),
        "drawn-truth": teaching.show_truth(teaching.draw_truth(clicked()), False),
        "not-yet-trained": dated(),
        "own-lesson": own_lesson(),
    }
    trained = {
        "clicked-trained": replace(clicked(), mode="trained"),
        "dates": dated(),
        "several-inputs": factors(),
        "plan": planned(),
        "searched": searched(),
        "log": growth(),
        "logit": shares(),
        "varying": varying(),
        "robust": robust(),
    }
    for name, scene in (untrained | trained).items():
        view = around(scene.measurements)
        yield name, project.Project(scene, view, training(scene) if name in trained else None)


def result(recipe):
    fit, x = fit_of(recipe), recipe.measurements.data().x
    x = x[:: len(x) // 3 + 1].copy() if len(x) else np.array([[0.0], [2.0]])
    x[:, 0] += 0.3
    p = fit.predict(x)
    found = {"x": x, "mean": p.mean, "centre": p.centre, "spread": p.spread}
    found |= {"spread_observed": p.spread_observed, "band": np.array(p.interval(0.95))}
    return {key: value.tolist() for key, value in found.items()}


def results(saved):
    """Of the main curve, the pins, and then the steps of a lesson."""
    steps = [step.scene for step in saved.scene.lesson.steps] if saved.scene.lesson else []
    for scene, trained in (saved.scene, saved.trained), *((step, None) for step in steps):
        waiting = scene.mode == "trained" and not trained
        yield result(trained_recipe(scene) if waiting else recipe_of(scene, trained))
        yield from (result(pin.recipe) for pin in scene.pins)


if __name__ == "__main__":
    for name, each in projects():
        project.save(FOLDER / f"{name}.gpdesk", each)
    for path in lessons().values():
        if path.name[:2] in ("01", "03", "04", "05", "07", "08"):
            shutil.copy(path, FOLDER / f"lesson-{path.name[:2]}.gpdesk")
    lines = (
        f'"{path.stem}": {json.dumps(list(results(project.load(path))))}'
        for path in sorted(FOLDER.glob("*.gpdesk"))
    )
    (FOLDER / "results.json").write_text("{\n" + ",\n".join(lines) + "\n}\n")
