"""Which columns the options name, and the roles that those options give them."""

from argparse import Namespace
from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from gpdesk.errors import InputError
from gpdesk.table.assigning import likely_categories
from gpdesk.table.identifiers import is_identifier
from gpdesk.table.measurements import FLAGS, Roles
from gpdesk.table.outcomes import has_two_answers
from gpdesk.table.roles import likely_roles
from gpdesk.table.table import Column, Table
from gpdesk.text import in_words

_LISTED = 20  # the most columns that a message names
_ROLES_OF_Y = "error", "trials", *FLAGS  # Each response has its own.


def column_named(table: Table, text: str) -> int:
    match table.named(text.strip()):
        case [index]:
            return index
        case [_, *_]:
            raise InputError(f"Several columns are called “{text}”. {listing(table)}")
    if text.isdecimal() and 1 <= int(text) <= len(table.columns):
        return int(text) - 1
    raise InputError(f"There is no column “{text}”. {listing(table)}")


def listing(table: Table) -> str:
    columns = enumerate(table.columns[:_LISTED], 1)
    names = [f"{i} “{c.label}”{' (text)' * (c.kind == 'category')}" for i, c in columns]
    return f"The table has: {', '.join(names)}{', …' * (len(table.columns) > _LISTED)}."


def columns_with_roles(options: Namespace) -> list[str]:
    """The names and numbers that are given a role. Only `gpdesk fit` has such options."""
    if options.command != "fit":
        return []
    given = (getattr(options, role) for role in (*_ROLES_OF_Y, "subject"))
    return [*options.x, *options.y, *filter(None, given)]


def numbers_rows(options: Namespace) -> bool:
    """Whether --start or --step asks for the row number as x."""
    return options.start is not None or options.step is not None


def chosen_results(table: Table, options: Namespace) -> list[int]:
    return list(dict.fromkeys(column_named(table, text) for text in options.y))


def chosen_roles(table: Table, options: Namespace, saved: Roles | None = None) -> Roles:
    """What the options leave out comes from the `saved` roles, or else from the columns left."""
    x = _chosen_inputs(table, options, saved)
    results = chosen_results(table, options)
    y, more = next(iter(results), None), results[1:]
    given = {role: text for role in _ROLES_OF_Y if (text := getattr(options, role)) is not None}
    of_y: dict[str, Any] = {role: _optional(table, text) for role, text in given.items()}
    if more and of_y:
        raise InputError(f"--{next(iter(of_y))} belongs to one column, so it needs a single --y.")
    subject = _optional(table, options.subject) if options.subject else None
    if saved:
        x, y = x or tuple(i for i in saved.x if i != subject), saved.y if y is None else y
        if not options.subject and saved.subject not in (*x, y, *more):
            subject = saved.subject
        of_y = {role: getattr(saved, role) for role in _ROLES_OF_Y if y == saved.y} | of_y
    if not x or y is None:
        x, y = _completed(table, x, y, taken={*x, y, *more, *of_y.values(), subject})
    error = of_y.get("error")
    if options.error_kind and error is None:
        raise InputError("--error-kind needs a column of error bars. Name it with --error.")
    kind = saved.error_kind if saved and error == saved.error else "sd"
    roles = Roles(x, y, error_kind=options.error_kind or kind, subject=subject, **of_y)
    if options.lonlat is not None:
        roles = replace(roles, surface="lonlat" if options.lonlat else "plane")
    elif saved and x == saved.x:
        roles = replace(roles, surface=saved.surface)
    if len({*roles.columns, *more}) < len(roles.columns) + len(more):
        flags = in_words([f"--{role}" for role in ("x", "y", *roles.optional)])
        raise InputError(f"{flags} must be different columns. {listing(table)}")
    return roles


def _chosen_inputs(table: Table, options: Namespace, saved: Roles | None) -> tuple[int, ...]:
    row = table.row_number
    if not options.x and numbers_rows(options):
        return saved.x if saved and row in saved.x else (row,)
    return tuple(
        row if text == "row" and not table.named(text) else column_named(table, text)
        for text in options.x
    )


def _completed(
    table: Table, x: tuple[int, ...], y: int | None, taken: Collection[int | None]
) -> tuple[tuple[int, ...], int]:
    """Fills in a missing x or y, provided that just enough columns are left to leave no doubt."""
    if len(table.columns) == 1 and not x:
        x = (table.row_number,)
    free = {i: column for i, column in enumerate(table.columns) if i not in taken}
    needed = (not x) + (y is None)
    spare = _spare(free, needed, dates=not x)
    answers = [i for i, column in free.items() if has_two_answers(column)]
    if y is None and len(spare) == needed - 1 and len(answers) == 1 and free[answers[0]].levels:
        spare += answers
    guess = likely_roles(table) if needed == 2 else None
    if len(spare) == needed:
        if guess and [guess.y, *guess.x] == spare:
            spare.reverse()
        return x or (spare[0],), spare[-1] if y is None else y
    hints = _as_options(table, guess) if guess and len(table.columns) not in guess.x else ""
    if not x:
        hints += " If no column is x, --start and --step number the rows."
    if y is None and len(spare) > needed:
        hints += " If several hold one quantity, --stack and --stack-column join them."
    raise InputError(f"Choose the columns with --x and --y.{hints} {listing(table)}")


def _spare(free: Mapping[int, Column], needed: int, *, dates: bool) -> list[int]:
    """The columns that could be x or y, with the likeliest x first and the likeliest y last.

    Empty columns and identifiers are passed over if that leaves as many as are `needed`.
    """
    usable = [i for i, c in free.items() if c.kind == "number" or (dates and c.kind == "date")]
    usable = [i for i in usable if not free[i].date_part] or usable
    filled = [i for i in usable if not np.isnan(free[i].entries).all()]
    measured = [i for i in filled if not is_identifier(free[i])]

    def suits_y(i: int) -> tuple[bool, bool, bool]:
        return bool(free[i].limit_count), free[i].kind != "date", free[i].name in ("y", "Y")

    return sorted(next((s for s in (filled, measured) if len(s) == needed), usable), key=suits_y)


def _as_options(table: Table, guess: Roles) -> str:
    """The command only mentions a guess among many columns, since nobody would confirm it."""
    inputs = " ".join(f"--x {i + 1}" for i in guess.x)
    inputs += "".join(f" --category {i + 1}" for i in likely_categories(table, guess))
    more = "".join(f" --{role} {i + 1}" for role, i in guess.optional.items() if role != "error")
    return f" The likeliest are {inputs} --y {guess.y + 1}{more}."


def _optional(table: Table, text: str) -> int | None:
    return None if text == "none" and not table.named(text) else column_named(table, text)
