"""Writes the questions that only the user can settle: how to read a column, and which sheet."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from enum import Enum
from typing import Any

from gpdesk.arrays import Mask
from gpdesk.errors import InputError
from gpdesk.files.reading.records import Ambiguity, Answer
from gpdesk.files.reading.values.profile import RawColumn
from gpdesk.table.source import ReadOptions
from gpdesk.table.table import Column
from gpdesk.text import in_words

_MOST_NAMES = 12  # the most names that one message lists
_LONGEST_QUOTE = 40  # characters


class Cause(Enum):
    """Why a cell cannot be read. The value ends the sentence that quotes the cell."""

    ORDER = "could have the day or the month first"
    DAY_OR_YEAR = "could be a month and a day, or a month and a year"
    DECIMAL = "could have a decimal mark or a thousands mark"
    NOT_A_NUMBER = "is not a number like the others in its column"
    NO_LIMIT = (
        'does not say what the limit is. Write it in the file, as in "<0.5": to treat such cells '
        "as missing would bias the fit"
    )
    NOT_A_DATE = "is not a date or time like the others in its column"
    LOST_POINT = "has lost its decimal point and gained thousands marks"


# Each cause has its command-line options, and buttons that each change the `ReadOptions`.
_Remedies = tuple[str, dict[str, dict[str, Any]]]
_FOR_DAMAGE: _Remedies = "--damaged missing", {"Treat as missing": {"damaged_as_missing": True}}
_FOR_AMBIGUITY: dict[Cause, _Remedies] = {
    Cause.ORDER: (
        "--dates dmy or --dates mdy",
        {"Day first": {"dates": "dmy"}, "Month first": {"dates": "mdy"}},
    ),
    Cause.DAY_OR_YEAR: (
        "--dates mdy for days or --dates dmy for years",
        {"Month and day": {"dates": "mdy"}, "Month and year": {"dates": "dmy"}},
    ),
    Cause.DECIMAL: (
        "--decimal , or --decimal .",
        {"Decimal comma": {"decimal": ","}, "Decimal point": {"decimal": "."}},
    ),
}


@dataclass(frozen=True)
class Unresolved:
    """Why a column cannot be read yet, and the cells that show it."""

    cause: Cause
    cells: Mask


def ambiguities_from(
    unresolved: Mapping[int, Unresolved],
    raws: Mapping[int, RawColumn],
    columns: Sequence[Column],
    options: ReadOptions,
) -> Iterator[Ambiguity]:
    """Yields one ambiguity for each cause, which names its columns and quotes the first cell."""
    for cause in Cause:
        if not (at := tuple(i for i, each in unresolved.items() if each.cause is cause)):
            continue
        line, text = raws[at[0]].cell(int(unresolved[at[0]].cells.argmax()))
        damage = cause not in _FOR_AMBIGUITY
        dated = cause in (Cause.ORDER, Cause.DAY_OR_YEAR, Cause.NOT_A_DATE)
        what = f"{'Damaged' if damage else 'Ambiguous'} {'dates' if dated else 'numbers'}"
        message = (
            f"{'Unknown limits' if cause is Cause.NO_LIMIT else what} in "
            f"{'columns' if at[1:] else 'column'} {listed([columns[i].label for i in at])}: "
            f"{quoted(text)} on line {line} {cause.value}."
        )
        flag, buttons = _FOR_AMBIGUITY.get(cause, _FOR_DAMAGE)
        answers = (Answer(label, replace(options, **change)) for label, change in buttons.items())
        yield Ambiguity(at, message, flag, tuple(answers), damage)


def undetected_warning(raw: RawColumn, row: int, labels: Sequence[str]) -> str:
    line, text = raw.cell(row)
    return (
        f"Cells such as {quoted(text)} on line {line} are read as missing in {listed(labels)}. If "
        'they mean "not detected", the fit will be too high: write the limit instead, as in "<0.5".'
    )


def quoted(text: str) -> str:
    text = " ".join(text.split())
    return f'"{text[:_LONGEST_QUOTE]}…"' if len(text) > _LONGEST_QUOTE else f'"{text}"'


def listed(names: Sequence[str]) -> str:
    shown = [quoted(name) for name in names[:_MOST_NAMES]]
    if len(names) > _MOST_NAMES:
        shown.append(f"{len(names) - _MOST_NAMES:,} more")
    return in_words(shown)


def chosen(wanted: str, names: Sequence[str]) -> str:
    """Finds the wanted sheet by its name in any letter case, or by its position counted from 1."""
    if wanted in names:
        return wanted
    for name in names:
        if name.strip().casefold() == wanted.strip().casefold():
            return name
    if wanted.isdecimal() and 1 <= int(wanted) <= len(names):
        return names[int(wanted) - 1]
    raise InputError(f"There is no sheet {quoted(wanted)}; the file has {listed(names)}.")
