"""Columns that say yes or no: which of two labels means yes, and which rows a flag marks."""

from collections.abc import Collection, Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from gpdesk.arrays import Array
from gpdesk.errors import InputError
from gpdesk.table.table import Column
from gpdesk.text import in_words

# Each pair is a word for the absence of an event, and one for the event.
_ANSWERS = "no/yes n/y false/true f/t nein/ja non/oui no/si no/sí não/sim -/+ control/case"
_RESULTS = (
    "neg/pos negative/positive failure/success fail/pass failed/passed bad/good bad/ok alive/dead "
    "survived/died absent/present undetected/detected none/event"
)
_PAIRS = [pair.split("/") for pair in f"{_ANSWERS} {_RESULTS}".split()]
RESULT_WORDS = frozenset(_RESULTS.replace("/", " ").split()) - {"none"}
_FLAGS = {
    **dict.fromkeys(("true", "yes", "t", "y", "1", "<", "<=", "≤", "below", "censored"), -1),
    **dict.fromkeys(("nd", "bdl", "<lod", "not detected", "non-detect", "nondetect"), -1),
    **dict.fromkeys(("false", "no", "f", "n", "0", "=", "detected", "detect", "uncensored"), 0),
    **dict.fromkeys((">", ">=", "≥", "above"), 1),
}
_SHOWN = 4


def no_and_yes(labels: Collection[Any], name: str) -> tuple[Any, Any]:
    """Unless their words tell, the later in the alphabet is yes. A lone label gets a partner."""
    ranked = sorted(labels, key=lambda label: (leaning(label), isinstance(label, str), label))
    if len(ranked) > 2:
        listed = [f"“{label}”" for label in ranked[:_SHOWN]] + ["more"] * (len(ranked) > _SHOWN)
        raise InputError(
            f"{name} has {len(ranked):,} labels: {in_words(listed)}. A yes or no needs two."
        )
    if len(ranked) == 2:
        return ranked[0], ranked[1]
    (only,) = ranked
    yes = leaning(only) >= 0
    other = next((pair[not yes] for pair in _PAIRS if pair[yes] == folded(only)), f"not {only}")
    return (other, only) if yes else (only, other)


def leaning(label: Any) -> int:
    """1 if the label's words mean yes, -1 if they mean no, and 0 if they do not tell."""
    word = folded(label)
    if word.startswith("not "):
        return -(leaning(word.removeprefix("not ")) or 1)
    if word.startswith(("no ", "non", "un")) or any(word == no for no, _ in _PAIRS):
        return -1
    return int(any(word == yes for _, yes in _PAIRS))


def folded(label: Any) -> str:
    """Labels that differ only in case or in spaces are one answer."""
    return " ".join(str(label).casefold().split())


@lru_cache(maxsize=14)
def labels_in(column: Column) -> tuple[str, str]:
    """A column's no and yes. A label that no cell has any longer does not count as a third."""
    levels = _first_spellings(column.levels)
    if len(levels) > 2:
        codes = np.unique(column.values[np.isfinite(column.values)]).astype(int)
        levels = _first_spellings([column.levels[code] for code in codes]) or levels
    return no_and_yes(levels, f"The column “{column.name}”")


def said_yes(column: Column) -> Array:
    """1 where a column of two labels says yes, and 0 where it says no."""
    yes = folded(labels_in(column)[1])
    return column.by_level([folded(label) == yes for label in column.levels])


def is_flag(column: Column, rows: int | None = None) -> bool:
    """Whether its first `rows` cells could say which results are limits, as TRUE, 1 or "<" do."""
    if column.kind == "category":
        return all(folded(label) in _FLAGS for label in column.levels)
    cells = column.values[:rows]
    return column.kind == "number" and bool(((cells == 0) | (cells == 1) | np.isnan(cells)).all())


@lru_cache(maxsize=14)
def flagged_sides(column: Column) -> Array:
    """-1 where a flag says below the limit, 1 where it says above, and otherwise 0."""
    if not is_flag(column):
        raise InputError(
            f"“{column.name}” marks the rows that hold a limit, so it must hold TRUE or FALSE, "
            "yes or no, 1 or 0, or the sign <."
        )
    if column.kind == "number":
        return np.where(column.values == 1, -1.0, 0.0)
    return column.by_level([_FLAGS[folded(label)] for label in column.levels], 0.0)


def _first_spellings(labels: Sequence[str]) -> list[str]:
    return list({folded(label): label for label in reversed(labels)}.values())
