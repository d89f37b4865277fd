"""What `gpdesk fit` can be asked besides predictions: x from y, and how groups differ."""

import os
import re
from argparse import Namespace
from dataclasses import replace
from math import isfinite
from pathlib import Path

from gpdesk.cli.reading import side_table
from gpdesk.errors import InputError
from gpdesk.scene.answers.groups import resolved, x_and_category
from gpdesk.scene.answers.readings import readings
from gpdesk.scene.requests import Calibration, Contrast
from gpdesk.scene.scene import Scene
from gpdesk.table import wording
from gpdesk.table.identifiers import is_identifier


def inverts(options: Namespace) -> bool:
    return options.invert is not None or options.levels is not None


def compares(options: Namespace) -> bool:
    return options.differences or options.control is not None


def file_of_readings(options: Namespace) -> Path | None:
    # Path.is_file would raise on a list of readings that is too long for a name.
    return Path(options.invert) if os.path.isfile(options.invert or "") else None  # noqa: PTH113


def with_questions(scene: Scene, options: Namespace) -> Scene:
    """The scene keeps them, so that a figure, a report or a project has them too."""
    if options.group is not None and not (inverts(options) or compares(options)):
        raise InputError("--group goes with --invert, --levels or --differences.")
    labels = [label for label in (options.control, options.group) if label is not None]
    if (labels or compares(options)) and not scene.grouped:
        raise InputError(
            "Groups need two --x: one of numbers or dates, and one of labels. "
            "--category makes numbers into labels."
        )
    category = x_and_category(scene.measurements)[-1]
    if (odd := next((label for label in labels if label not in category.levels), None)) is not None:
        known = wording.shortened(", ".join(category.levels), 200)
        raise InputError(f"“{category.name}” has no group “{odd}”. It has: {known}.")
    if compares(options):
        control = options.control or (scene.contrast or Contrast()).control
        contrast = resolved(Contrast(control, options.group or ""), scene.measurements)
        if contrast.control == options.group:
            raise InputError(f"“{options.group}” is the control. --control can choose another.")
        scene = replace(scene, contrast=contrast)
    if inverts(options):
        typed = "" if options.invert is None else _readings(scene, options)
        asked = Calibration(typed, options.group or "", options.levels or "")
        scene = replace(scene, calibration=asked)
    return scene


def _readings(scene: Scene, options: Namespace) -> str:
    """The readings as the window takes them. A file's are in the column that is named like y."""
    if len(scene.responses) > 1:
        raise InputError("--invert reads the curve of one response. Choose it with --y.")
    if not (path := file_of_readings(options)):
        if not any(isfinite(value) for _, value in readings(options.invert)):
            raise InputError(
                f"--invert needs readings or a file, and “{options.invert}” is neither."
            )
        return str(options.invert)
    table, y = side_table(path, options), scene.measurements.y
    numbers = [c for c in table.columns if c.kind == "number"]
    measures = [c for c in numbers if not is_identifier(c)] or numbers
    match [c for c in numbers if c.name == y.name] or measures:
        case [values] if values.unit in ("", y.unit) or not y.unit:
            names = next((c for c in table.columns if c is not values), None)
        case _:
            raise InputError(
                f"{path.name} needs one column of readings, or one called “{y.label}”."
            )
    ready = y.unit and values.label == y.label  # As with --at, other values are scaled as y was.
    lines = []
    for row, value in enumerate((values.values if ready else y.scaling(values.values)).tolist()):
        name = wording.cell(names.cells[row], names) if names else ""
        if names and name and not name[0].isalpha():  # A bare number would count as a reading.
            name = f"{names.name} {name}"
        name = re.sub(r"[\s;]+", " ", name)
        lines.append(f"{name}\t{value if isfinite(value) else '(empty)'}")
    return "\n".join(lines)
