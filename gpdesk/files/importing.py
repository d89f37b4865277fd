"""Turns the table that was read from a file into a scene."""

from dataclasses import dataclass, replace
from hashlib import blake2b
from pathlib import Path

import numpy as np

from gpdesk.errors import InputError
from gpdesk.files.reading.formats.decoding import FALLBACK
from gpdesk.files.reading.records import BLANK, Reading
from gpdesk.scene.edits.tables import with_states_updated
from gpdesk.scene.scene import Scene
from gpdesk.table import wording
from gpdesk.table.assigning import labelled, likely_categories, measured
from gpdesk.table.layouts import likely_stacking
from gpdesk.table.measurements import Roles
from gpdesk.table.roles import likely_roles
from gpdesk.table.source import ReadOptions, Source
from gpdesk.table.table import Table


@dataclass(frozen=True)
class Opening:
    """How a file would open."""

    reading: Reading
    options: ReadOptions
    wide: Table  # the table before stacking
    refusal: str = ""  # why the stacking in the options could not be done
    roles: Roles | None = None  # set if it needs no preview


def opening(reading: Reading, options: ReadOptions, *, suggest: bool) -> Opening:
    """Stack a reading as the options say or, with `suggest`, as its layout calls for."""
    from gpdesk.files.reading.stacking import stackable, stacked_reading  # This loads pandas.

    wide = stackable(reading, options)
    if suggest:
        options = replace(options, stacking=likely_stacking(wide))
    try:
        stacked = stacked_reading(reading, options)
    except InputError as error:
        if not suggest:
            return Opening(reading, options, wide, str(error))
        stacked, options = reading, replace(options, stacking=None)
    plain = _needs_no_preview(stacked) and not options.stacking
    return Opening(stacked, options, wide, roles=likely_roles(stacked.table) if plain else None)


def _needs_no_preview(reading: Reading) -> bool:
    """Whether the file can open without a preview: it has two clean columns, and one can be y.

    An encoding that was only assumed may have garbled the names.
    """
    kinds = sorted(column.kind for column in reading.table.columns)
    certain = reading.clean and reading.encoding != FALLBACK
    # The first column may become the input, and the preview says what happens to its limits.
    certain &= not reading.table.columns[0].limit_count
    return certain and kinds in (["number", "number"], ["date", "number"])


def imported(
    table: Table, roles: Roles, path: Path | None, options: ReadOptions, *, guess: bool = False
) -> Scene:
    """With `guess`, inputs whose numbers seem to be only labels become categories."""
    source = source_of(table, path, options)
    for i in likely_categories(table, roles) if guess else ():
        table = table.with_column(i, labelled(table.columns[i]))
    return with_states_updated(Scene.imported(measured(table, roles), source))


def source_of(table: Table, path: Path | None, options: ReadOptions) -> Source:
    name, place = (path.name, str(path.resolve())) if path else ("Pasted data", None)
    labels = tuple(column.label for column in table.columns)
    return Source(name, place, options, labels, len(table), digest(table, len(table)))


def digest(table: Table, rows: int) -> str:
    """A hash of the first `rows` rows, and of the category labels that they use."""
    fingerprint = blake2b(digest_size=16)
    for column in table.columns:
        values = column.entries[:rows]
        if np.iscomplexobj(values) and not values.imag.any():  # Only later rows have limits.
            values = values.real.copy()
        fingerprint.update(values.data)
        if column.kind == "category":
            seen = int(np.fmax.reduce(values, initial=-1)) + 1
            fingerprint.update(ascii(column.levels[:seen]).encode())
    return fingerprint.hexdigest()


def reading_notes(reading: Reading) -> list[str]:
    """What was left out of a file that is read without a preview."""
    if not (left_out := reading.skipped_count - reading.blank_count):
        return list(reading.warnings)
    reasons = list(dict.fromkeys(s.reason for s in reading.skipped if s.reason != BLANK))
    lines = wording.count(left_out, "line")
    return [*reading.warnings, f"Left out {lines}: {'; '.join(reasons[:5])}."]


def missing_code_warning(reading: Reading, code: str) -> str:
    suspects = [suspect for suspect in reading.suspects if suspect.code == code]
    columns = list(dict.fromkeys(suspect.column for suspect in suspects))
    names = ", ".join(f"“{reading.table.columns[i].name}”" for i in columns[:4])
    times = wording.count(sum(suspect.count for suspect in suspects), "time")
    return f"{code} appears {times} in {names}, and may be a code for a missing value."
