"""Decodes a file's bytes to tidy text.

The text is handed on in UTF-8. Unlike a long `str`, that can be put together from parts without
holding the interpreter's lock, which would stall the window.
"""

import codecs
import io
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass

from gpdesk.cancel import checkpoint
from gpdesk.errors import InputError

FALLBACK = "cp1252"  # assumed for any text that is not Unicode, so it may be wrong
ENCODINGS = {
    "utf-8": "Unicode (UTF-8)",
    "utf-16": "Unicode (UTF-16)",
    FALLBACK: "Western (Windows-1252)",
    "mac-roman": "Western (Mac)",
    "cp850": "Western (DOS)",
    "cp1250": "Central European (Windows-1250)",
    "iso8859-2": "Central European (ISO 8859-2)",
    "cp1257": "Baltic (Windows-1257)",
    "cp1251": "Cyrillic (Windows-1251)",
    "koi8-r": "Cyrillic (KOI8-R)",
    "cp866": "Cyrillic (DOS)",
    "cp1253": "Greek (Windows-1253)",
    "cp1254": "Turkish (Windows-1254)",
    "cp1255": "Hebrew (Windows-1255)",
    "cp1256": "Arabic (Windows-1256)",
    "cp874": "Thai (Windows-874)",
    "cp1258": "Vietnamese (Windows-1258)",
    "gb18030": "Chinese, simplified (GBK)",
    "cp950": "Chinese, traditional (Big5)",
    "cp932": "Japanese (Shift-JIS)",
    "euc_jp": "Japanese (EUC-JP)",
    "cp949": "Korean (EUC-KR)",
}

_HEAD = 4_000  # This many first characters are examined to tell the kind of file.
_CONTROL = re.compile(r"[\x01-\x08\x0e-\x19\x1c-\x1f]")
_MOST_CONTROLS = 0.01  # the share of control characters allowed in text; random bytes have 0.1
_MARKUP = re.compile(r"(?i)\s*(?:<(?:\?xml|!doctype|html|table)|%PDF|\{\\rtf)")
_STRETCH = 2_000_000  # characters between checkpoints
_INVISIBLE = "\0\x1a\ufeff\u200b\u200e\u200f"
_DEBRIS = re.compile(rf"\x1b\[[\d;]*m|[{_INVISIBLE}]+")  # colour codes and invisible marks
_WRAPPED = re.compile(r'(?m)^"(?=[^\n]*[,;])((?:[^"\n]|"")*)"$')
_POWER_CUT = re.compile(r"(?<!\0)\0{16,}+(?=[^,;\t\r\n])")  # NULs that a power cut left in a log


class EncodingError(InputError):
    """The text could not be decoded, but naming another encoding may help."""


@dataclass(frozen=True)
class Decoded:
    text: bytes  # `tidied`, in UTF-8
    encoding: str


def decode(data: bytes, encoding: str | None) -> Decoded:
    """A UTF-8 byte order mark overrules the named encoding, as it does in a browser."""
    marked = data.startswith(codecs.BOM_UTF8)
    decoded = _as_named(data, encoding) if encoding and not marked else _as_usual(data)
    head = head_of(decoded.text) if decoded else data[:_HEAD].decode("latin-1")
    if len(_CONTROL.findall(head)) > _MOST_CONTROLS * len(head):
        raise InputError(
            "The file is binary, or text of a kind that gpdesk cannot read. "
            'Save it as "CSV UTF-8" from the program that made it.'
        )
    if _MARKUP.match(head):
        raise InputError("The file is a document (HTML, XML, PDF or RTF), not a table.")
    if decoded is None:
        raise EncodingError("The file's text is not in UTF-8, UTF-16 or Windows-1252.")
    return decoded


def head_of(text: bytes) -> str:
    return text[:_HEAD].decode(errors="ignore")


def _as_usual(data: bytes) -> Decoded | None:
    """In the first of the usual encodings that is valid."""
    marked = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    for encoding in "utf-16" if marked else "utf-8", FALLBACK:
        blocks = (data[start : start + _STRETCH] for start in range(0, len(data), _STRETCH))
        with suppress(UnicodeDecodeError):
            return Decoded(_joined(codecs.iterdecode(blocks, encoding)), encoding)
    return None


def _as_named(data: bytes, encoding: str) -> Decoded:
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise EncodingError(f"Line {line:,} of the file is not text in {encoding}.") from None
    except (LookupError, ValueError):
        raise EncodingError(f'There is no encoding called "{encoding}".') from None
    blocks = (text[start : start + _STRETCH] for start in range(0, len(text), _STRETCH))
    return Decoded(_joined(blocks), encoding)


def _joined(blocks: Iterable[str]) -> bytes:
    return b"".join([tidied(part).encode(errors="replace") for part in _whole_lines(blocks)])


def _whole_lines(blocks: Iterable[str]) -> Iterator[str]:
    """The same text, cut only at the ends of lines."""
    begun: list[str] = []
    for block in blocks:
        checkpoint()
        if end := block.rfind("\n") + 1:
            yield "".join([*begun, block[:end]])
            begun = []
        begun.append(block[end:])
    yield "".join(begun)


def tidied(text: str) -> str:
    """Normalises line ends, and removes invisible characters."""
    if any(mark in text for mark in "\x1b" + _INVISIBLE):
        text = _DEBRIS.sub("", _POWER_CUT.sub("\n", text))
    return _line_ends(text) if "\r" in text else text


def unwrapped(text: bytes) -> bytes:
    """Removes the quotes around each line that a spreadsheet adds to a CSV read as one column."""
    lines = head_of(text).split("\n")[:-1]
    if len(lines) < 2 or not all(map(_WRAPPED.fullmatch, lines)) or lines[0][1].isdigit():
        return text
    return _WRAPPED.sub(lambda line: line[1].replace('""', '"'), text.decode()).encode()


def _line_ends(text: str) -> str:
    if "\r\r\n" in text:  # a Windows line end that was translated twice
        text = text.replace("\r\r\n", "\n")
    return io.IncrementalNewlineDecoder(None, translate=True).decode(text, final=True)
