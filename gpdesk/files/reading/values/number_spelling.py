"""Recognises the many ways to write a number, from a cell's shape (see `shapes`)."""

import re
from dataclasses import dataclass
from enum import IntEnum
from functools import lru_cache

from gpdesk.files.reading.values.names import is_unit
from gpdesk.table.wording import LIMIT_SIGN, side_of


class Style(IntEnum):
    """What a number's spelling tells about the decimal mark."""

    NONE = 0  # not a number
    PLAIN = 1  # 12
    POINT = 2  # 1.5 or 1,234.5 or 1,234,567
    COMMA = 3  # 1,5 or 1.234,5
    LONE_POINT = 4  # 1.234, which may also mean 1234
    LONE_COMMA = 5  # 1,234
    DOTTED = 6  # 1.234.567, which is also what a spreadsheet makes of 1.234567


@dataclass(frozen=True)
class NumberSpelling:
    """Where the digits lie in numbers of one shape, and what surrounds them."""

    style: Style
    digits: slice
    negative: bool = False
    unit: str = ""
    side: int = 0  # -1 for "<0.5", and 1 for ">100"

    def values(self, texts: list[str]) -> list[float]:
        """Converts cells of this shape. The ambiguous mark in 1,234 is taken as a decimal mark."""
        comma = self.style in (Style.COMMA, Style.LONE_COMMA, Style.DOTTED)
        digits = "\0".join([text[self.digits] for text in texts])
        plain = digits.translate(_FROM_COMMA if comma else _FROM_POINT).split("\0")
        return [-float(text) for text in plain] if self.negative else list(map(float, plain))


_MINUS = "-−–‐‑－"  # must come first in a character class
_SPACES = " '’\u00a0\u202f\u2009"  # these may separate thousands
_COMMON: dict[str, str | None] = {
    **dict.fromkeys(_MINUS, "-"),
    **dict.fromkeys(_SPACES),
    **dict.fromkeys("dD", "e"),  # Fortran's exponent
}
_FROM_POINT = str.maketrans({**_COMMON, ",": None, "．": "."})
_FROM_COMMA = str.maketrans({**_COMMON, ",": ".", ".": None})

# A flag marks a value as estimated, provisional or revised. Most letters cannot be flags, because
# they could as well be units, or multipliers as in 1.5k.
FLAG = re.compile(r"(?: ?(?:[*#†‡]+|[(\[][bepruBEPRU][)\]])| [bepru]{1,3})$")
_CURRENCY = r"(?:US|R|A|C)?\$|[€£¥₹]"
_NUMBER = re.compile(
    rf"['*]?(?:(?P<side>{LIMIT_SIGN})\s*)?(?P<open>\()?(?P<sign>[{_MINUS}+] ?)?"
    rf"(?:(?P<currency>{_CURRENCY})\s*(?P<late>[{_MINUS}])?)?"
    rf"(?P<digits>(?P<body>[.,]?\d(?:[\d.,．{_SPACES}]*\d)?\.?)"
    rf"(?P<exponent>[eE][{_MINUS}+]?\d+|[dD][{_MINUS}+]\d+|(?<=\d\d\d)[dD]\d+)?)"
    r"(?P<after>-)?(?P<space>\s*)(?P<unit>[^\d\s)][^)]*)?(?(open)\))"
)
_INFINITY = re.compile(rf"(?P<sign>[{_MINUS}+])?(?P<digits>inf(?:inity)?)", re.IGNORECASE)
_SPACED = rf"\d{{1,3}}(?:[{_SPACES}]\d{{3}})+"
_BODIES = {
    Style.PLAIN: re.compile(rf"\d+\.?|{_SPACED}"),
    Style.LONE_POINT: re.compile(r"\d{1,3}\.\d{3}"),
    Style.LONE_COMMA: re.compile(r"\d{1,3},\d{3}"),
    Style.DOTTED: re.compile(r"\d{1,3}(?:\.\d{3})+"),
    Style.POINT: re.compile(
        rf"(?:\d*|{_SPACED})[.．]\d+|\d{{1,3}}(?:(?:,\d{{3}})+|(?:,\d\d)+,\d{{3}})(?:\.\d+)?"
    ),
    Style.COMMA: re.compile(rf"(?:\d*|{_SPACED}|\d{{1,3}}(?:\.\d{{3}})+),\d+"),
}
NOT_LONE = {Style.LONE_POINT: Style.POINT, Style.LONE_COMMA: Style.COMMA}


@lru_cache(maxsize=4096)
def number_spelling(shape: str) -> NumberSpelling | None:
    if match := _INFINITY.fullmatch(shape):
        negative = match["sign"] not in (None, "+")
        return NumberSpelling(Style.PLAIN, slice(*match.span("digits")), negative)
    if not (match := _NUMBER.fullmatch(FLAG.sub("", shape))):
        return None
    style = next((s for s, body in _BODIES.items() if body.fullmatch(match["body"])), None)
    unit = match["unit"] or ""
    # "3A" is a label, and not 3 amperes.
    label = len(unit) == 1 and unit.isalpha() and not match["space"]
    minuses = [match[name] for name in ("open", "sign", "late", "after")]
    count = sum(mark is not None and mark.strip() != "+" for mark in minuses)
    if style is None or count > 1 or label or (unit and not is_unit(unit)):
        return None
    if match["exponent"]:
        style = NOT_LONE.get(style, style)
    place = slice(*match.span("digits"))
    return NumberSpelling(
        style, place, count == 1, match["currency"] or unit, side_of(match["side"] or "")
    )
