"""A text as a source of rows. Untidy stretches go line by line, and tidy ones to pandas."""

import io
import math
import re
from bisect import bisect_right
from collections.abc import Callable, Iterator

import charset_normalizer

from gpdesk.files.reading.bulk import parse_in_bulk
from gpdesk.files.reading.dialect import MOST_LINES_IN_A_ROW, split_rows
from gpdesk.files.reading.records import Progress
from gpdesk.files.reading.rows import Pattern, Piece, Row
from gpdesk.files.reading.shapes import shapes_of
from gpdesk.gp.cancel import checkpoint
from gpdesk.gp.errors import InputError

_ENCODINGS = ["utf_8", "utf_16", "cp1252"]  # the strictest first
_LONG = 2_000_000  # characters for one call of pandas: some milliseconds
_SHORT = 8_000  # characters that are not worth such a call
_HEAD = 4_000  # characters that tell what kind of file it is
_CONTROL = re.compile(r"[\x01-\x08\x0e-\x19\x1c-\x1f]")
_MOST_CONTROLS = 0.01  # of the characters; random bytes have a tenth
_MARKUP = re.compile(r'(?i)\s*(?:<(?:\?xml|!doctype|html|table)|\[?\s*\{\s*"|%PDF|\{\\rtf)')
_INVISIBLE = "\0\x1a\ufeff\u200b\u200e\u200f"
_DEBRIS = re.compile(rf"\x1b\[[\d;]*m|[{_INVISIBLE}]+")  # the first is a terminal's colour
_WRAPPED = re.compile(r'(?m)^"(?=[^\n]*[,;])((?:[^"\n]|"")*)"$')
_POWER_CUT = re.compile(r"(?<!\0)\0{16,}+(?=[^,;\t\r\n])")  # after which a log goes on


def decode(data: bytes) -> str:
    # Not `best()`: it scores prose, and takes the minus sign in a UTF-8 table for Windows text.
    matches = charset_normalizer.from_bytes(data, cp_isolation=_ENCODINGS, threshold=math.inf)
    match = min(matches, key=lambda match: _ENCODINGS.index(match.encoding), default=None)
    text = "" if match is None else str(match)
    head = text[:_HEAD]
    if match is None or len(_CONTROL.findall(head)) > _MOST_CONTROLS * len(head):
        raise InputError(
            "The file is binary, or text in an encoding other than UTF-8, UTF-16 or Windows-1252."
        )
    if _MARKUP.match(head):
        raise InputError("The file is a document (HTML, XML, JSON, PDF or RTF), not a table.")
    return text


def tidied(text: str) -> str:
    """With plain line ends, and without characters that nobody sees."""
    if not any(mark in text for mark in "\r\x1b" + _INVISIBLE):
        return text
    parts = []
    start = 0
    while start < len(text):
        checkpoint()
        end = text.find("\n", start + _LONG) + 1 or len(text)
        part = text[start:end]
        if any(mark in part for mark in "\x1b" + _INVISIBLE):
            part = _DEBRIS.sub("", _POWER_CUT.sub("\n", part))
        parts.append(_line_ends(part) if "\r" in part else part)
        start = end
    return "".join(parts)


def unwrapped(text: str) -> str:
    """A spreadsheet that opened a CSV as one column saves each line as one quoted cell."""
    lines = text[:_HEAD].split("\n")[:-1]
    if len(lines) < 2 or not all(map(_WRAPPED.fullmatch, lines)) or lines[0][1].isdigit():
        return text
    return _WRAPPED.sub(lambda line: line[1].replace('""', '"'), text)


def _line_ends(text: str) -> str:
    if "\r\r\n" in text:  # a Windows line end that was translated twice
        text = text.replace("\r\r\n", "\n")
    return io.IncrementalNewlineDecoder(None, translate=True).decode(text, final=True)


class Text:
    def __init__(
        self, text: str, separator: str, progress: Progress, *, whole: bool = False
    ) -> None:
        self.separator = separator
        self.unfinished = not (whole or text.endswith("\n"))
        self.line_count = 0
        self._text = text
        self._progress = progress
        self._stretches: list[tuple[int, slice]] = []  # each with the number of its first line
        self._opened: tuple[int, list[str]] = (0, [])

    def scan(self, pattern: Callable[[], Pattern | None]) -> Iterator[Row | Piece]:
        self._stretches, self.line_count = [], 0
        start, size = 0, _SHORT
        while start < len(self._text):
            checkpoint()
            self._progress(start / len(self._text))
            first = self.line_count + 1
            # The last lines are never taken in bulk: that is where totals and cut lines are.
            size = min(size, len(self._text) - start - _SHORT // 2)
            usual = pattern() if size >= _SHORT else None
            stretch = slice(start, self._end(start, size if usual else _SHORT))
            piece = None
            if usual and stretch.stop < len(self._text):
                stretch = self._up_to_last_row(stretch, usual)
                piece = parse_in_bulk(self._text, stretch, first, self.separator, usual)
                if piece is None and size > _SHORT:
                    size = max(size // 4, _SHORT)  # close in on the untidy line
                    continue
            self._stretches.append((first, stretch))
            if piece is None:
                lines = self._lines(stretch)
                self.line_count += len(lines)
                yield from split_rows(lines, self.separator, first)
            else:
                self.line_count = int(piece.lines[-1])
                yield piece
            start, size = stretch.stop, _SHORT if piece is None else min(size * 16, _LONG)

    def row(self, line: int) -> Row:
        first, stretch = self._stretches[
            bisect_right(self._stretches, line, key=lambda s: s[0]) - 1
        ]
        if self._opened[0] != first:
            self._opened = first, self._lines(stretch)
        return next(split_rows([self._opened[1][line - first]], self.separator, line))

    def _lines(self, stretch: slice) -> list[str]:
        return self._text[stretch].removesuffix("\n").split("\n")

    def _up_to_last_row(self, stretch: slice, pattern: Pattern) -> slice:
        """Blank lines and comments at the end may be what parts the table from the next."""
        end = stretch.stop
        while before := self._text.rfind("\n", stretch.start, end - 1) + 1:
            checkpoint()
            if shapes_of([self._text[before : end - 1]])[0] not in pattern.asides:
                return slice(stretch.start, end)
            end = before
        return stretch

    def _end(self, start: int, size: int) -> int:
        """The end of a line, and outside quotes if they pair up."""
        text = self._text
        end = first = text.find("\n", start + size) + 1 or len(text)
        quotes = text.count('"', start, end) if text.find('"', start, end) >= 0 else 0
        for _ in range(MOST_LINES_IN_A_ROW):
            if quotes % 2 == 0:
                return end
            start, end = end, text.find("\n", end) + 1 or len(text)
            quotes += text.count('"', start, end)
        return first
