"""Delimited text, which is split line by line or, where it is regular, parsed by pandas."""

import io
import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import compress
from typing import Any

import numpy as np
import pandas as pd

from gpdesk.arrays import Array
from gpdesk.cancel import Progress, checkpoint
from gpdesk.files.reading.layout.dialect import MOST_LINES_IN_A_ROW, split_rows
from gpdesk.files.reading.layout.rows import SPACES, WIDE_SPACES, Chunk, Pattern, Row
from gpdesk.files.reading.values.kinds import ABSENT, NUMBER, TEXT, VALUES
from gpdesk.files.reading.values.shapes import Texts, kinds_of, shapes_of
from gpdesk.table.encoding import to_seconds

_LONG = 2_000_000  # the most bytes in one call of pandas, which then takes some milliseconds
_SHORT = 8_000  # fewer bytes than this are parsed line by line

_NO_NUMBER = ["", "NA", "N/A", "n/a", "NaN", "nan", "NAN", "NULL", "null", "#N/A", "None", *"-:"]
_PLAIN = {mark: re.compile(rf"[-+]?0*[{mark}]?0*(?:[eE][-+]?0+)?") for mark in ".,"}
_ISO = re.compile(r"0000-00-00(?:[T ]00:00(?::00(?:\.0+)?)?(?:Z|[-+]00:00)?)?")
_COMMENT = re.compile(r"^\s*(?:#(?!N/A)|%|//|!)", re.MULTILINE)


class TextSource:
    """UTF-8 text as a source of rows. Regular stretches go to pandas, and the rest line by line."""

    def __init__(
        self, text: bytes, separator: str, progress: Progress, *, whole: bool = False
    ) -> None:
        self.separator = separator
        self.unfinished = not (whole or text.endswith(b"\n"))
        self.line_count = 0
        self._text = text
        self._progress = progress
        self._stretches: list[tuple[int, slice]] = []  # each with the number of its first line
        self._opened: tuple[int, list[str]] = (0, [])

    def scan(self, pattern: Callable[[], Pattern | None]) -> Iterator[Row | Chunk]:
        self._stretches, self.line_count = [], 0
        start, size = 0, _SHORT
        while start < len(self._text):
            checkpoint()
            self._progress(start / len(self._text))
            first = self.line_count + 1
            # The last lines are never parsed in bulk, because they may be totals or be cut short.
            size = min(size, len(self._text) - start - _SHORT // 2)
            usual = pattern() if size >= _SHORT else None
            stretch = slice(start, self._end(start, size if usual else _SHORT))
            chunk = None
            if usual and stretch.stop < len(self._text):
                stretch = self._up_to_last_row(stretch, usual)
                chunk = parse_in_bulk(self._text, stretch, first, self.separator, usual)
                if chunk is None and size > _SHORT:
                    size = max(size // 4, _SHORT)  # retry with less, to isolate the irregular line
                    continue
            self._stretches.append((first, stretch))
            if chunk is None:
                lines = self._lines(stretch)
                self.line_count += len(lines)
                yield from split_rows(lines, self.separator, first)
            else:
                self.line_count = int(chunk.lines[-1])
                yield chunk
            start, size = stretch.stop, _SHORT if chunk is None else min(size * 16, _LONG)

    def row(self, line: int) -> Row:
        index = bisect_right(self._stretches, line, key=lambda s: s[0]) - 1
        first, stretch = self._stretches[index]
        if self._opened[0] != first:
            self._opened = first, self._lines(stretch)
        return next(split_rows([self._opened[1][line - first]], self.separator, line))

    def _lines(self, stretch: slice) -> list[str]:
        return self._text[stretch].decode().removesuffix("\n").split("\n")

    def _up_to_last_row(self, stretch: slice, pattern: Pattern) -> slice:
        """Trims trailing blank lines and comments, since they may come before another table."""
        end = stretch.stop
        while before := self._text.rfind(b"\n", stretch.start, end - 1) + 1:
            checkpoint()
            if shapes_of([self._text[before : end - 1].decode()])[0] not in pattern.asides:
                return slice(stretch.start, end)
            end = before
        return stretch

    def _end(self, start: int, size: int) -> int:
        """The first line end after `size` bytes, and outside quotes if the quotes pair up."""
        text = self._text
        end = first = text.find(b"\n", start + size) + 1 or len(text)
        quotes = text.count(b'"', start, end) if text.find(b'"', start, end) >= 0 else 0
        for _ in range(MOST_LINES_IN_A_ROW):
            if quotes % 2 == 0:
                return end
            start, end = end, text.find(b"\n", end) + 1 or len(text)
            quotes += text.count(b'"', start, end)
        return first


def parse_in_bulk(
    text: bytes, stretch: slice, first_line: int, separator: str, pattern: Pattern
) -> Chunk | None:
    """Parses a stretch of text with pandas. None unless every line matches the pattern."""
    if separator == WIDE_SPACES:
        return None
    if not pattern.asides:
        return _parse_rows(lambda: text[stretch], first_line, separator, pattern)

    shapes = shapes_of([text[stretch].decode()])[0].split("\n")[:-1]
    is_row = [shape not in pattern.asides for shape in shapes]
    transitions = zip(shapes, [False, *is_row], is_row, strict=False)
    resuming = {shape for shape, before, now in transitions if now and not before}
    if not is_row[-1] or not all(_resumes(shape, separator, pattern) for shape in resuming):
        return None
    kept = np.array(is_row)

    def rows() -> bytes:
        return b"\n".join([*compress(text[stretch].split(b"\n"), kept.tolist()), b""])

    if (chunk := _parse_rows(rows, first_line, separator, pattern)) is None:
        return None
    counts = Counter(shapes)
    blank_count = sum(counts[shape] for shape, row in pattern.asides.items() if row.blank)
    return replace(chunk, lines=first_line + np.flatnonzero(kept), blank_count=blank_count)


def _resumes(shape: str, separator: str, pattern: Pattern) -> bool:
    """Whether a row after a gap has the usual width. If not, it may start another table."""
    return len(next(split_rows([shape], separator)).cells) == len(pattern.rows[-1].cells)


def _parse_rows(
    rows: Callable[[], bytes], first_line: int, separator: str, pattern: Pattern
) -> Chunk | None:
    """`rows` makes the text when it is needed, so that no chunk has to keep a copy."""
    model, width = pattern.rows, pattern.width
    shapes = [_shapes(model, column) for column in range(width)]
    written = "".join(row.cells[i] for row in model for i, k in enumerate(row.kinds) if k == NUMBER)
    decimal = "," if separator != "," and "," in written and "." not in written else "."
    numbers = {i for i in range(width) if all(map(_PLAIN[decimal].fullmatch, shapes[i]))}
    dates = [i for i in range(width) if shapes[i] and all(map(_ISO.fullmatch, shapes[i]))]
    data = rows()
    if 0 not in numbers and 0 not in dates and _COMMENT.search(data.decode()):
        return None

    def parse(data: bytes, **how: Any) -> pd.DataFrame:
        frame: pd.DataFrame = pd.read_csv(
            io.BytesIO(data),
            sep=r"\s+" if separator == SPACES else separator or "\x1f",
            header=None,
            keep_default_na=False,
            skipinitialspace=separator in (",", ";", "|") and f"{separator} " in model[-1].text,
            skip_blank_lines=False,
            low_memory=False,
            **how,
        )
        return frame

    try:
        frame = parse(
            data,
            decimal=decimal,
            dtype={i: float if i in numbers else object for i in range(width) if i not in dates},
            na_values=dict.fromkeys([*numbers, *dates], _NO_NUMBER),
            parse_dates=dates,
            date_format="ISO8601",
        )
    except (ValueError, IndexError):
        return None
    # A quoted line break joins lines into one row, which would upset the line numbers.
    if frame.shape[1] != width or (b'"' in data and len(frame) != data.count(b"\n")):
        return None

    checkpoint()
    values = {i: frame[i].to_numpy(float) for i in numbers}
    if any(frame[i].dtype.kind != "M" for i in dates):
        return None
    moments = {i: seconds_of(frame[i]) for i in dates}
    worded = (i for i in range(width) if i not in numbers and i not in moments)
    words = {i: frame[i].to_numpy(object) for i in worded}
    if not all_are_rows(len(frame), [*values.values(), *moments.values()], words, pattern):
        return None
    if separator == SPACES and (frame[width - 1].isna() | (frame[width - 1] == "")).any():
        return None  # a line is short, and spaces do not show which of its cells is absent

    def texts(column: int) -> Texts:
        if column >= width:
            return np.full(len(lines), "", object)
        if column in words:
            return _stripped(words[column])
        again = parse(rows(), usecols=[column], dtype=object)
        return _stripped(again[column].to_numpy(object))

    lines = np.arange(first_line, first_line + len(frame))
    zones = {i: zone for i in dates if (zone := frame[i].dt.tz)}  # Each is one fixed offset.
    offsets = {i: zone.utcoffset(None).total_seconds() for i, zone in zones.items()}
    return Chunk(lines, texts, values, moments, decimal, width, offsets=offsets)


def all_are_rows(size: int, parsed: list[Array], words: dict[int, Texts], pattern: Pattern) -> bool:
    """Whether every line is data: it has a value, and has no word in a column of values."""
    without = np.ones(size, bool)
    for values in parsed:
        without &= np.isnan(values)
    for column, texts in words.items():
        if pattern.holds_values(column):
            shapes = set(shapes_of(texts[pd.notna(texts)].tolist()))
            if TEXT in kinds_of([shape.strip() for shape in shapes]):
                return False
        if without.any():
            kinds = kinds_of(_stripped(texts[without]).tolist())
            without[without] = [kind not in VALUES for kind in kinds]
    return not without.any()


def _shapes(model: Sequence[Row], column: int) -> set[str]:
    checkpoint()
    filled = (row for row in model if row.kinds[column : column + 1] not in ("", *ABSENT))
    return set(shapes_of([row.cells[column] for row in filled])) - {""}


def seconds_of(moments: "pd.Series[Any]") -> Array:
    return to_seconds(moments.to_numpy(f"M8[{moments.dt.unit}]"))  # in UTC, if they have a zone


def _stripped(cells: Texts) -> Texts:
    return np.array([cell.strip() if isinstance(cell, str) else "" for cell in cells], object)
