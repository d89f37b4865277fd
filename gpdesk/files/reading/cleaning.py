"""From a file's bytes to plain lines of text."""

import io
import math
import re

import charset_normalizer

from gpdesk.gp.cancel import checkpoint
from gpdesk.gp.errors import InputError

_STRETCH = 2_000_000  # characters between checkpoints
_HEAD = 4_000  # characters that tell what kind of file it is
_CONTROL = re.compile(r"[\x01-\x08\x0e-\x19\x1c-\x1f]")
_MOST_CONTROLS = 0.01  # of the characters; random bytes have a tenth
_MARKUP = re.compile(r'(?i)\s*(?:<(?:\?xml|!doctype|html|table)|\[?\s*\{\s*"|%PDF|\{\\rtf)')
_INVISIBLE = "\0\x1a\ufeff\u200b\u200e\u200f"
_DEBRIS = re.compile(rf"\x1b\[[\d;]*m|[{_INVISIBLE}]+")  # the first is a terminal's colour
_WRAPPED = re.compile(r'(?m)^"(?=[^\n]*[,;])((?:[^"\n]|"")*)"$')
_POWER_CUT = re.compile(r"(?<!\0)\0{16,}+(?=[^,;\t\r\n])")  # after which a log goes on


def decode(data: bytes) -> str:
    # A table is no prose, so it is not scored as such: the first encoding that fits is taken.
    match = charset_normalizer.from_bytes(
        data,
        cp_isolation=["utf_8", "utf_16", "cp1252"],
        steps=1,
        chunk_size=1,
        threshold=math.inf,
        preemptive_behaviour=False,
    ).best()
    text = str(match or "")
    head = text[:_HEAD]
    if match is None or len(_CONTROL.findall(head)) > _MOST_CONTROLS * len(head):
        raise InputError(
            "The file is binary, or text of a kind that gpdesk cannot read. "
            'Save it as "CSV UTF-8" from the program that made it.'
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
        end = text.find("\n", start + _STRETCH) + 1 or len(text)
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
