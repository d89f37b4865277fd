"""Converts a project's records to JSON values and back, guided by their type annotations."""

import math
from collections.abc import Callable
from dataclasses import is_dataclass, replace
from types import NoneType
from typing import Any, Literal, get_args, get_origin, get_type_hints

from gpdesk.gp.kernels import formula
from gpdesk.gp.kernels.families import NOISE
from gpdesk.gp.kernels.kernel import Hyperparameter, Kernel, Status
from gpdesk.gp.model import Component
from gpdesk.scene.scene import Response
from gpdesk.table.cells import Cells
from gpdesk.table.measurements import MAX_INPUTS, Measurements

# These are the keys that each record has in a file. Saved files depend on them, so a key never
# changes, and a renamed field is listed as field:key. If a file lacks a key, the field takes its
# default. Fields with compare=False are derived from the others, and are not saved.
KEYS = {
    "Project": "scene view trained others",
    "Scene": "responses mode display pins source editable run_count limits truth lesson "
    "figure where span report_title notes contrast calibration shown rules "
    "keep_mixtures list_used_up survey",
    "Survey": "boundary area section threshold quantile fade colour_low colour_high cell extent "
    "epsg bands ascii_layer others",
    "ResultLevels": "column threshold colour_low colour_high",
    "Polygon": "rings oriented",
    "FigureStyle": "title axes page legend captions font curve_colour band_colour point_colour "
    "shown hidden",
    "Page": "width height dpi font_size",
    "Caption": "key text",
    "AxisStyle": "column title low high reversed",
    "Where": "way first last count reach step typed file summed period",
    "Span": "first last dip",
    "Contrast": "control other",
    "Calibration": "readings group levels",
    "Response": "measurements model goal target limit low high priority",
    "Measurements": "table roles",
    "Table": "columns uses",
    "Column": "name cells unit kind levels scaling unparsed:doubtful date_part counting formula "
    "zone date_order",
    "Scaling": "shift factor",
    "Counting": "start step",
    "Roles": "x y error error_kind subject trials below above surface",
    "Model": "kernel likelihood mean training solver log_inputs automatic thorough copies_once "
    "others tails direction",
    "Component": "weight model",
    "Likelihood": "noise transform heteroscedastic:varying robust outcome low high",
    "Trained": "model losses finished path",
    "Limits": "column low high step barred",
    "Display": "level function_band observed_band samples seed overlay_manual origin log_x log_y "
    "animate mean places grid polynomials layout setting pair second_map zooms hidden_groups "
    "all_results",
    "View": "left right bottom top width height log_x log_y reversed_x reversed_y",
    "Pin": "label recipe:subject",
    "Recipe": "measurements model mode",
    "Source": "name path options labels rows digest",
    "ReadOptions": "sheet dates decimal missing damaged_as_missing encoding stacking",
    "Stacking": "way columns name others",
    "Truth": "formula kernel seed shown",
    "Lesson": "title steps at",
    "Step": "title text scene view tab",
}


def keys_of(record: type) -> dict[str, str]:
    """Maps each field's name to its key in a file."""
    entries = (entry.partition(":") for entry in KEYS[record.__name__].split())
    return {field: key or field for field, _, key in entries}


def write(value: Any, name_of: Callable[[Cells], str]) -> Any:
    match value:
        case Cells():
            return name_of(value)
        case Kernel():  # a formula omits free hyperparameters, so it is written with all held
            own = value.hyperparameters
            text = formula.write(value.with_hyperparameters(h.at(h.number, "held") for h in own))
            statuses = [h.status for h in own]
            return {"formula": text, "inputs": value.least_inputs, "status": statuses}
        case Hyperparameter():
            return {"number": value.number, "status": value.status}
        case tuple():
            return [write(item, name_of) for item in value]
        case _ if is_dataclass(value):
            keys = keys_of(type(value)).items()
            return {key: write(getattr(value, field), name_of) for field, key in keys}
    return value


def read(kind: Any, stored: Any, cells_of: Callable[[str], Cells]) -> Any:
    """Raises `TypeError`, `ValueError` or `LookupError` if `stored` is not of this kind."""
    origin, arguments = get_origin(kind), get_args(kind)
    if kind is Cells:
        return cells_of(read(str, stored, cells_of))
    if kind is Kernel:
        kernel = formula.parse(read(str, stored["formula"], cells_of))
        if not 0 <= (inputs := read(int, stored["inputs"], cells_of)) <= MAX_INPUTS:
            raise ValueError("too many inputs")
        kernel = kernel.bound(inputs)
        statuses = read(tuple[Status, ...], stored["status"], cells_of)
        pairs = zip(kernel.hyperparameters, statuses, strict=True)
        return kernel.with_hyperparameters(replace(h, status=status) for h, status in pairs)
    if kind is Hyperparameter:  # the noise is the only one outside a kernel
        number = read(float, stored["number"], cells_of)
        noise = Hyperparameter(NOISE, number, read(Status, stored["status"], cells_of))
        return formula.checked(noise, "The noise")
    if kind is Component and stored["model"].get("others"):
        raise ValueError("a mixture within a mixture")
    if is_dataclass(kind) and isinstance(kind, type) and isinstance(stored, dict):
        hints, keys = get_type_hints(kind), keys_of(kind).items()
        return kind(**{f: read(hints[f], stored[k], cells_of) for f, k in keys if k in stored})
    if NoneType in arguments:
        return None if stored is None else read(arguments[0], stored, cells_of)
    if origin is tuple and isinstance(stored, list):
        items = tuple(read(arguments[0], item, cells_of) for item in stored)
        return _sharing(items) if arguments[0] is Response else items
    if kind is float and type(stored) in (int, float) and math.isfinite(stored):
        return float(stored)
    if stored in arguments if origin is Literal else kind is not float and type(stored) is kind:
        return stored
    raise TypeError(f"not a {kind}")


def _sharing(responses: tuple[Response, ...]) -> tuple[Response, ...]:
    """Each response is stored with its table. All take the columns of the first."""
    first, shared = responses[0].measurements, []
    for response in responses:
        table, roles = response.measurements.table, response.measurements.roles
        if (roles.x, roles.subject) != (first.roles.x, first.roles.subject):
            raise ValueError("responses with different inputs")
        own = Measurements(replace(table, columns=first.table.columns), roles)
        shared.append(replace(response, measurements=own))
    return tuple(shared)
