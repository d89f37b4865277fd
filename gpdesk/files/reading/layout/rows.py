"""Rows of cells, and the interface through which text files and worksheets supply them."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Protocol

import numpy as np

from gpdesk.arrays import Array, Indices
from gpdesk.files.reading.values.kinds import EMPTY, MISSING, TEXT, count_values
from gpdesk.files.reading.values.shapes import Texts, kinds_of, shapes_of

SPACES = " "  # the separator that stands for any run of spaces and tabs
WIDE_SPACES = "  "  # the separator for two or more spaces, so that a cell may hold single ones
# Workbooks store numbers in binary, so they have this in place of a decimal mark.
STORED = "stored"

_COMMENT = re.compile(r"\s*(?:#|%|//|!)")
_RULE = re.compile(r"[\s#%|+:,;]*(?:-{3}|={3}|_{3}|\*{3}|─{3})[-=_*─\s|+:,;]*")


@dataclass(frozen=True, slots=True)
class Row:
    """One line split into cells. `kinds` has a letter for each cell, as `kinds_of` gives it."""

    line: int
    cells: list[str]  # without surrounding spaces
    kinds: str
    text: str
    span: int = 1  # the number of lines; more than one if a quoted cell holds line breaks

    @classmethod
    def of(cls, line: int, cells: list[str], text: str, span: int = 1) -> "Row":
        cells = cells or [""]
        return cls(line, cells, kinds_of(cells), text, span)

    @property
    def shape(self) -> str:
        return shapes_of([self.text])[0]

    @property
    def reach(self) -> int:
        """The number of cells up to the last that is filled."""
        return len(self.kinds.rstrip(EMPTY))

    @property
    def blank(self) -> bool:
        return not self.reach and self.text != '""'  # a line of "" is one missing cell

    @property
    def comment(self) -> bool:
        return self.kinds[0] != MISSING and bool(_COMMENT.match(self.text))

    @property
    def rule(self) -> bool:
        return bool(_RULE.fullmatch(self.text))

    @property
    def is_data(self) -> bool:
        """Whether the line could be a row of data, judged without its neighbours."""
        if count_values(self.kinds):
            return not self.comment
        return TEXT not in self.kinds and not self.blank and not self.rule


@dataclass(frozen=True)
class Chunk:
    """Many rows of one table, by column. Some columns may have been parsed already."""

    lines: Indices
    texts: Callable[[int], Texts]
    numbers: Mapping[int, Array] = field(default_factory=dict)
    dates: Mapping[int, Array] = field(default_factory=dict)
    decimal: str = "."  # the decimal mark with which `numbers` were parsed
    width: int = 0
    blank_count: int = 0  # the number of blank lines between its rows
    offsets: Mapping[int, float] = field(default_factory=dict)  # of `dates`, which are then in UTC

    @classmethod
    def of(cls, rows: Sequence[Row]) -> "Chunk":
        width = max(row.reach for row in rows)
        cells = np.full((len(rows), width + 1), "", object)  # the extra column stays empty
        for i, row in enumerate(rows):
            filled = row.cells[:width]
            cells[i, : len(filled)] = filled
        lines = np.array([row.line for row in rows], np.intp)
        return cls(lines, lambda column: cells[:, min(column, width)], width=width)


@dataclass(frozen=True)
class Pattern:
    """What a table's recent lines look like. Further lines like them can be parsed in bulk."""

    rows: Sequence[Row]  # the most recent rows
    asides: Mapping[str, Row]  # blank lines and comments that stood between rows, by their shapes

    @property
    def width(self) -> int:
        return max(len(row.cells) for row in self.rows)

    def holds_values(self, column: int) -> bool:
        """Whether a word in this column, such as "Total", would be out of place."""
        kinds = "".join(row.kinds[column : column + 1] for row in self.rows)
        return TEXT not in kinds and bool(count_values(kinds))


class RowSource(Protocol):
    """A text or a worksheet."""

    @property
    def separator(self) -> str | None:
        """The separator of cells. It is None for a worksheet, and empty for a single column."""

    @property
    def unfinished(self) -> bool:
        """Whether the last line may have been cut short."""

    @property
    def line_count(self) -> int:
        """The number of lines, which is known only once `scan` has ended."""

    def scan(self, pattern: Callable[[], Pattern | None]) -> Iterator[Row | Chunk]:
        """Yields every line in order. Lines that match `pattern()` may come as one chunk."""

    def row(self, line: int) -> Row:
        """Reads again a line that `scan` has already passed."""
