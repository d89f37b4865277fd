"""A short Python script that reproduces a scene's fit.

The user's text enters it only through `repr`, so no column name can become code.
"""

import io
from hashlib import blake2b
from itertools import zip_longest
from pathlib import Path
from textwrap import fill

import numpy as np

from gpdesk.arrays import Array
from gpdesk.errors import InputError
from gpdesk.files import atomic
from gpdesk.gp.model import Model
from gpdesk.gp.options import ModelOptions, written
from gpdesk.scene.scene import Scene
from gpdesk.scene.view import View
from gpdesk.table.measurements import FLAGS

_INLINE_ROWS = 100  # longer data go into a CSV file beside the script
_GRID = 11  # the number of predictions that the script prints


def save_script(path: Path, scene: Scene, *shown: Model | None) -> None:
    """`shown` has each response's model on the plot. Without one, any search is repeated."""
    if path.stem in ("gpdesk", "numpy", "scipy"):
        raise InputError(f"A script called {path.name} could not run. Choose another name.")
    inputs, several = scene.measurements.inputs, len(scene.responses) > 1
    lines = ['"""A fit made in gpdesk."""', "", "import numpy as np", "", "import gpdesk", ""]
    if any(len(each.measurements.data()) > _INLINE_ROWS for each in scene.each):
        lines[2:2] = ["from pathlib import Path", ""]
    lines += [f"inputs = {[c.label for c in inputs]!a}"]
    if any(column.kind == "date" for column in inputs):
        lines += ["# Dates, lengths and periods are in days; dates count from 1970-01-01."]
    if any(column.zone for column in inputs):
        lines += ["# Times are on the local clock of the file, and not converted to UTC."]
    if categories := {j + 1: c.levels for j, c in enumerate(inputs) if c.kind == "category"}:
        lines += [f"categories = {categories!a}  # coded 0, 1, ... in this order"]
    if subject := scene.measurements.subject:
        lines += [f"subjects = {subject.label!a}  # The curve is that of the average one."]
    lines += ["fits = {}  # by their outputs"] * several
    for each, model in zip_longest(scene.each, shown):
        lines += ["", *_response(path, each, model, categories=bool(categories))]
        lines += ["fits[output] = fit"] * several
    atomic.write(path, "\n".join([*lines, ""]).encode())


def _response(path: Path, scene: Scene, shown: Model | None, *, categories: bool) -> list[str]:
    """The lines that fit the shown response, and print some predictions."""
    data, lines = scene.measurements.data(), [f"output = {scene.measurements.y.label!a}"]
    arrays = {"x": data.x[:, 0] if data.dimensions == 1 else data.x, "y": data.y}
    if labels := scene.measurements.labels:
        lines += [f"labels = {labels!a}  # coded 0 and 1"]
    if data.trials is not None:
        arrays |= {"y": np.rint(data.y * data.trials), "trials": data.trials}
    for name, side in zip(FLAGS, (-1, 1), strict=True):
        if data.censored is not None and (marked := data.censored == side).any():
            arrays[name] = marked.astype(int)
    arrays |= {} if data.error is None else {"error": data.error}
    arrays |= {} if data.subjects is None else {"subject": data.subjects}
    if len(arrays["y"]) <= _INLINE_ROWS:
        lines += [_assignment(name, values) for name, values in arrays.items()]
    else:
        lines += _sidecar(path, arrays)
    lines += ["", "fit = gpdesk.fit(", *(f"    {name}={name}," for name in arrays)]
    lines += _model_arguments(scene, shown)
    lines += ["    categories=list(categories),"] * categories + [")"]
    ends = data.x if len(data) else np.outer([View.left, View.right], np.ones(data.dimensions))
    low, high = ends.min(axis=0), ends.max(axis=0)
    grid = f"np.linspace({np.squeeze(low).tolist()}, {np.squeeze(high).tolist()}, {_GRID})"
    lines += [f"new_x = x[:{_GRID}]" if categories else f"new_x = {grid}"]
    if scene.mode == "prior":
        lines += ["fit = fit.without_data()"]
    return [
        *lines,
        "prediction = fit.predict(new_x)",
        "",
        'print(f"{output!a} against {inputs!a}:", fit)',
        'print("log marginal likelihood", fit.log_marginal_likelihood)',
        'print("x, mean, sd of the function, sd of a new measurement, median")',
        "columns = prediction.mean, prediction.sd, prediction.sd_observed, prediction.median",
        "for row in zip(new_x, *columns):",
        '    print(*row, sep=", ")',
    ]


def _model_arguments(scene: Scene, shown: Model | None) -> list[str]:
    """Writes out the chosen Automatic mixture, since a new search might find another one."""
    model = scene.model if scene.mode == "trained" else (shown or scene.model).held()
    if not (shown and model.automatic):
        return _arguments(ModelOptions.of(model).given, 1)
    lines = ["    # The models that were chosen. Leave this out to choose afresh.", "    mixture=["]
    for entry in written(shown):
        lines += ["        dict(", *_arguments(entry, 3), "        ),"]
    return [*lines, "    ],"]


def _arguments(values: dict[str, object], depth: int) -> list[str]:
    return [f"{'    ' * depth}{name}={value!r}," for name, value in values.items()]


def _assignment(name: str, values: Array) -> str:
    literal = values.tolist() if len(values) else f"np.empty({values.shape})"
    return fill(f"{name} = {literal}", 96, subsequent_indent="    ", break_on_hyphens=False)


def _sidecar(script: Path, arrays: dict[str, Array]) -> list[str]:
    """Writes the CSV file and returns the lines that load it. A hash in its name avoids clashes."""
    content = io.BytesIO()
    matrix = np.column_stack(list(arrays.values()))
    np.savetxt(content, matrix, "%.17g", ",", header=",".join(arrays))
    name = f"{script.stem}-{blake2b(content.getvalue(), digest_size=4).hexdigest()}.csv"
    atomic.write(script.with_name(name), content.getvalue())
    d = arrays["x"].size // len(arrays["y"])
    columns = [f"data[:, {f':{d}' if d > 1 else 0}]"]
    columns += [f"data[:, {j}]" for j in range(d, matrix.shape[1])]
    return [
        f'data = np.loadtxt(Path(__file__).with_name({name!a}), delimiter=",")',
        f"{', '.join(arrays)} = {', '.join(columns)}",
    ]
