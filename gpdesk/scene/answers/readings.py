"""Readings as people type or paste them: in a column, a row or a block, with or without names."""

import math
import re
from collections.abc import Iterator

from gpdesk.table.wording import read_number

_is_number = re.compile(r"[-+−]?(\d+([.,]\d*)?|[.,]\d+)([eE][-+]?\d+)?").fullmatch
_has_decimal_comma = re.compile(r"\b0,\d|,(\d\d?|\d{4,})\b").search  # It cannot mark thousands.


def readings(text: str) -> Iterator[tuple[str, float]]:
    """Each reading's name and value. A name comes first in its line, and may have several readings.

    Any other text, such as a reader's OVER, is a missing reading, so that the rest keep their rows.
    """
    lines = [cells for line in text.splitlines() if (cells := _cells(line))]
    kinds = [[bool(_is_number(cell)) for cell in cells] for cells in lines[:3]]
    width = len(lines[0]) if lines else 0
    if width > 1 and kinds == [[False] * width, [True] * width]:  # The names stand above a row.
        lines = [list(pair) for pair in zip(*lines, strict=True)]
    numbered = len(lines) > 1 and _are_numbered(lines[not _is_number(lines[0][0]) :])
    commas = any(_is_number(c) and _has_decimal_comma(c) for cells in lines for c in cells)
    for cells in lines:
        name = cells.pop(0) if cells[1:] and (numbered or not _is_number(cells[0])) else ""
        for cell in cells:
            if _is_number(cell):
                yield name, read_number(cell.replace(",", ".") if commas else cell)
            else:
                yield f"{name} {cell}".strip(), math.nan


def _cells(line: str) -> list[str]:
    """`1,5` is one number, but `1, 5`, `A1,5` and `1,5,7` are lists."""
    if re.search(r"[\t;]", line):
        return [cell.strip() for cell in re.split(r"[\t;]", line) if cell.strip()]
    words = (word.strip(",") if word.endswith(",") else word for word in line.split())
    cells = [c for word in words for c in ([word] if _is_number(word) else word.split(",")) if c]
    if not cells or _is_number(cells[0]):
        return cells
    # A name may hold spaces and whole numbers, as "Sample 12" does.
    fractions = (i for i, cell in enumerate(cells) if _is_number(cell) and not cell.isdigit())
    first = next(fractions, len(cells) - bool(_is_number(cells[-1])))
    return [" ".join(cells[:first]), *cells[first:]]


def _are_numbered(lines: list[list[str]]) -> bool:
    """Whether the first column counts the samples, or holds whole numbers beside fractions."""
    if not all(len(cells) > 1 and cells[0].isdecimal() for cells in lines):
        return False
    counting = all(cells[0] == str(i) for i, cells in enumerate(lines, 1))
    return counting or not all(cells[1].isdigit() for cells in lines)
