"""Decodes a file's bytes to text."""

import codecs
import io
import math
import re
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
    text: str
    encoding: str


def decode(data: bytes, encoding: str | None) -> Decoded:
    """A UTF-8 byte order mark overrules the named encoding, as it does in a browser."""
    marked = data.startswith(codecs.BOM_UTF8)
    decoded = _as_named(data, encoding) if encoding and not marked else _as_usual(data)
    head = decoded.text[:_HEAD] if decoded else data[:_HEAD].decode("latin-1")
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


def _as_usual(data: bytes) -> Decoded | None:
    # The library's scores assume prose, so they are disabled, and the first valid encoding wins.
    import charset_normalizer  # Importing it at the top would delay the window's first paint.

    match = charset_normalizer.from_bytes(
        data,
        cp_isolation=["utf_8", "utf_16", "cp1252"],
        steps=1,
        chunk_size=1,
        threshold=math.inf,
        preemptive_behaviour=False,
    ).best()
    return None if match is None else Decoded(str(match), codecs.lookup(match.encoding).name)


def _as_named(data: bytes, encoding: str) -> Decoded:
    try:
        return Decoded(data.decode(encoding), encoding)
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise EncodingError(f"Line {line:,} of the file is not text in {encoding}.") from None
    except (LookupError, ValueError):
        raise EncodingError(f'There is no encoding called "{encoding}".') from None


def tidied(text: str) -> str:
    """Normalises line ends, and removes invisible characters."""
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
    """Removes the quotes around each line that a spreadsheet adds to a CSV read as one column."""
    lines = text[:_HEAD].split("\n")[:-1]
    if len(lines) < 2 or not all(map(_WRAPPED.fullmatch, lines)) or lines[0][1].isdigit():
        return text
    return _WRAPPED.sub(lambda line: line[1].replace('""', '"'), text)


def _line_ends(text: str) -> str:
    if "\r\r\n" in text:  # a Windows line end that was translated twice
        text = text.replace("\r\r\n", "\n")
    return io.IncrementalNewlineDecoder(None, translate=True).decode(text, final=True)
