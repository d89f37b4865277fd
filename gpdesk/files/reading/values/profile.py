"""Gathers a column's raw cells, and groups them by kind and shape."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from gpdesk.arrays import Array, Mask
from gpdesk.cancel import checkpoint
from gpdesk.files.reading.layout.rows import Chunk
from gpdesk.files.reading.values.kinds import ABSENT, DATE, EMPTY, NUMBER, TEXT, TIME
from gpdesk.files.reading.values.shapes import ShapeGroup, Texts, kind_of, kinds_of, shapes_of
from gpdesk.table.cells import FAILED_WORDS
from gpdesk.table.wording import UNSTATED_LIMIT

_ND = re.compile(r"(?i)n[./]?d\.?")  # This means "no data" as often as "not detected".


@dataclass(frozen=True)
class RawColumn:
    """One column of a table's chunks, before its cells are converted to values."""

    name: str
    unit: str
    chunks: Sequence[Chunk]
    index: int
    clock_index: int | None = None  # the column with the times of day for these dates, if any

    def texts(self, chunk: Chunk, missing: Sequence[str] = ()) -> Texts:
        texts = chunk.texts(self.index)
        if self.clock_index is not None:
            texts = _joined(texts, chunk.texts(self.clock_index), missing)
        return np.where(np.isin(texts, list(missing)), "", texts) if missing else texts

    def cell(self, row: int) -> tuple[int, str]:
        """The line and the text of a cell."""
        for chunk in self.chunks:
            if row < len(chunk.lines):
                break
            row -= len(chunk.lines)
        return int(chunk.lines[row]), self.texts(chunk)[row]

    def is_empty(self) -> bool:
        for chunk in self.chunks:
            checkpoint()
            numbers = chunk.numbers.get(self.index)
            if chunk.texts(self.index).any() if numbers is None else not np.isnan(numbers).all():
                return False
        return True

    def unparsed(self) -> "RawColumn":
        return replace(self, chunks=[replace(p, numbers={}, dates={}) for p in self.chunks])


@dataclass(frozen=True)
class ColumnProfile:
    """What a column's cells look like, and the values of those that are parsed already."""

    kind: str  # the kind of most of the filled cells
    filled: Mask
    parsed: Array  # NaN where the cell is still text
    groups: list[ShapeGroup]  # the cells of `kind` that are still text
    unstated: tuple[int, ...] = ()  # the rows such as "<LOD", which count as damaged numbers
    doubtful: int | None = None  # the first row with "ND", which counts as missing
    offsets: tuple[tuple[slice, float], ...] = ()  # the parsed rows that had a zone's offset
    failed: tuple[int, ...] = ()  # the rows that say so, which count as missing


def profile_of(column: RawColumn, missing: Sequence[str]) -> ColumnProfile:
    size = sum(len(chunk.lines) for chunk in column.chunks)
    filled = np.zeros(size, bool)
    parsed = np.full(size, np.nan)
    counts = dict.fromkeys((NUMBER, DATE, TIME, TEXT), 0)
    groups: dict[str, list[ShapeGroup]] = {NUMBER: [], DATE: [], TIME: []}
    parsed_kinds, offsets = set(), []
    unstated: list[int] = []
    failed: list[int] = []
    start, doubtful = 0, None
    for chunk in column.chunks:
        checkpoint()
        rows = slice(start, start + len(chunk.lines))
        dated = column.index in chunk.dates
        kind, known = (DATE, chunk.dates) if dated else (NUMBER, chunk.numbers)
        if column.index in known and column.clock_index is None:
            parsed[rows] = known[column.index]
            filled[rows] = ~np.isnan(parsed[rows])
            if dated and column.index in chunk.offsets:
                offsets.append((rows, chunk.offsets[column.index]))
            if count := int(np.count_nonzero(filled[rows])):
                counts[kind] += count
                parsed_kinds.add(kind)
        else:
            texts = column.texts(chunk, missing)
            codes, shapes = pd.factorize(np.array(shapes_of(texts.tolist()), object))
            order = np.argsort(codes, kind="stable")
            ends = np.cumsum(np.bincount(codes)).tolist()
            for shape, low, high in zip(shapes, [0, *ends], ends, strict=False):
                at = order[low:high]
                if (kind := kind_of(shape)) in ABSENT:
                    if doubtful is None and _ND.fullmatch(shape):
                        doubtful = start + int(at[0])
                    if shape.lower() in FAILED_WORDS:
                        failed += (start + at).tolist()
                    continue
                counts[kind] += len(at)
                filled[start + at] = True
                if kind != TEXT:
                    groups[kind].append(ShapeGroup(shape, start + at, texts[at]))
                elif UNSTATED_LIMIT.fullmatch(shape):
                    unstated += (start + at).tolist()
        start = rows.stop

    total = sum(counts.values())
    if total == 0:
        kind = TEXT if 0 < len(failed) == size else EMPTY
        return ColumnProfile(kind, filled, parsed, [], failed=tuple(failed))
    kind = max(groups, key=counts.__getitem__)
    if 2 * (counts[TEXT] - len(unstated) * bool(counts[NUMBER])) >= total:
        return ColumnProfile(TEXT, filled, parsed, [])
    if parsed_kinds - {kind}:
        return profile_of(column.unparsed(), missing)
    return ColumnProfile(
        kind, filled, parsed, groups[kind], tuple(unstated), doubtful, tuple(offsets), tuple(failed)
    )


def _joined(dates: Texts, clocks: Texts, missing: Sequence[str]) -> Texts:
    """Joins each date to its time. The result is empty where either of them is missing."""
    absent = np.zeros(len(dates), bool)
    for texts in (dates, clocks):
        codes, distinct = pd.factorize(texts)
        kinds = zip(distinct, kinds_of(distinct.tolist()), strict=True)
        absent |= np.array([kind in ABSENT or t in missing for t, kind in kinds])[codes]
    return np.where(absent, "", dates + " " + clocks)
