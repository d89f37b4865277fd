"""Encodes the arguments of `Fit.suggest`, which may hold labels and dates, for the planner."""

from datetime import timedelta
from typing import Any

import numpy as np

from gpdesk.analysis.planning.axes import Choices
from gpdesk.analysis.planning.region import listed
from gpdesk.analysis.planning.request import Request
from gpdesk.arrays import Array
from gpdesk.errors import InputError
from gpdesk.table.encoding import Encoding


def request(encoding: Encoding, count: int, bounds: Any, steps: Any, pending: Any) -> Request:
    d = len(encoding.labels)
    flat = listed(bounds) if d == 1 else None
    if flat and not isinstance(flat[0], Choices | None) and listed(flat[0]) is None:
        bounds = [flat]
    if steps is not None and not np.iterable(steps):
        steps = [None if labels else steps for labels in encoding.labels]
    bounds = [_bounds(encoding, j, entry) for j, entry in enumerate(_one_each(bounds, "bounds", d))]
    steps = list(map(_step, _one_each(steps, "steps", d), encoding.dates))
    return Request(count, bounds, steps, pending=_pending(encoding, pending))


def _one_each(entries: Any, name: str, dimensions: int) -> list[Any]:
    found = [] if entries is None else listed(entries)
    if found is None or len(found) not in (0, dimensions):
        raise InputError(f"{name} must have one entry for each input ({dimensions}).")
    return found or [None] * dimensions


def _bounds(encoding: Encoding, j: int, entry: Any) -> Any:
    """Encodes labels and dates. Plain numbers are passed on for the planner to check."""
    if entry is None or not (encoding.labels[j] or encoding.dates[j]):
        return entry
    values = list(entry) if isinstance(entry, set) and encoding.labels[j] else listed(entry)
    if values is None or any(listed(value) is not None for value in values):
        kind = "a list of its labels" if encoding.labels[j] else "two dates"
        raise InputError(f"The bounds of input {j + 1} must be None or {kind}, not {entry!r}.")
    return tuple(encoding.encode_input(values, j).tolist())


def _step(step: Any, date: bool) -> Any:
    if date and isinstance(step, timedelta | np.timedelta64):
        return float(np.timedelta64(step, "us") / np.timedelta64(1, "D"))
    return step


def _pending(encoding: Encoding, pending: Any) -> Array | None:
    if pending is None or not np.asarray(pending, object).size:
        return None
    try:
        return encoding.encode(pending)
    except InputError as error:
        raise InputError(f"The pending runs cannot be used. {error}") from None
