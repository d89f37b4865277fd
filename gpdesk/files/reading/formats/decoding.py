"""Decodes a file's bytes to tidy text.

The text is handed on in UTF-8. Unlike a long `str`, that can be put together from parts without
holding the interpreter's lock, which would stall the window.
"""

import codecs
import io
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

_UTF16_MARKS = codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE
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
    named = None if data.startswith(codecs.BOM_UTF8) else encoding
    # Excel on Windows saves its plain "CSV" in Windows-1252, and marks it in no way.
    tried = [named] if named else ["utf-16" if data.startswith(_UTF16_MARKS) else "utf-8", FALLBACK]
    valid = (Decoded(text, e) for e in tried if (text := _transcoded(data, e)) is not None)
    if (decoded := next(valid, None)) is None and named:
        line = data.decode(named, "replace").partition("\ufffd")[0].count("\n") + 1
        raise EncodingError(f"Line {line:,} of the file is not text in {named}.")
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


def _transcoded(data: bytes, encoding: str) -> bytes | None:
    """The `tidied` text in UTF-8, or None if the data are not valid in this encoding."""
    if encoding == "utf-16" and not data.startswith(_UTF16_MARKS):
        encoding = "utf-16-le"  # A stream, unlike `bytes.decode`, insists on a byte order.
    try:
        stream = io.TextIOWrapper(io.BytesIO(data), encoding, newline="\n")
    except (LookupError, ValueError):
        raise EncodingError(f'There is no encoding called "{encoding}".') from None
    parts = []
    try:
        while lines := stream.read(_STRETCH) + stream.readline():
            checkpoint()
            parts.append(tidied(lines).encode(errors="replace"))
    except UnicodeError:
        return None
    return b"".join(parts)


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
