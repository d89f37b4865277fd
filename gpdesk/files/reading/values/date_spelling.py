"""Recognises the many ways to write a date or a time, from a cell's shape (see `shapes`)."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache

from gpdesk.table.headers import month_number


@dataclass(frozen=True)
class DateSpelling:
    """Where each field's digits lie. `first` and `second` are day and month, in unknown order."""

    fields: Mapping[str, slice]
    month: int = 0  # from 1 to 12 if the month is written as a word
    dotted: bool = False
    half: str = ""  # "a" or "p" on a twelve-hour clock
    zone: str = ""
    west: bool = False  # whether the offset in digits is negative

    @property
    def has_date(self) -> bool:
        return "year" in self.fields

    @property
    def year_may_be_day(self) -> bool:
        """Whether the number after the month's name could also be a day, as in Mar-29."""
        year = self.fields["year"]
        return bool(self.month) and "day" not in self.fields and year.stop - year.start <= 2


# Each zone's offset in hours east of UTC.
ZONES = {
    "Z": 0, "UT": 0, "UTC": 0, "GMT": 0, "WET": 0, "WEST": 1, "BST": 1, "IST": 1,
    "CET": 1, "CEST": 2, "MEZ": 1, "MESZ": 2, "EET": 2, "EEST": 3, "JST": 9, "KST": 9,
    "EST": -5, "EDT": -4, "CST": -6, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7,
    "AST": -4, "ADT": -3, "AKST": -9, "AKDT": -8, "HST": -10, "SGT": 8, "HKT": 8, "SAST": 2,
    "AWST": 8, "AEST": 10, "AEDT": 11, "NZST": 12, "NZDT": 13,
}  # fmt: skip

_HALF = r"(?:\s*(?P<half>[AaPp])\.?\s?[Mm]\b\.?)"
_FRACTION = r"(?:[.,:](?P<fraction>0+))?"
_ZONE = (
    r"(?:\s*(?:UTC|GMT)?\s*(?P<sign>[-+−])(?P<zone_hour>00?)(?::?(?P<zone_minute>00))?(?!0)"
    rf"(?: \(?[A-Z]{{3,4}}\)?)?|\s*\(?(?P<zone>{'|'.join(ZONES)})\b\)?)?"
)
_CLOCKS = [
    re.compile(clock + _ZONE)
    for clock in (
        rf"(?:T|(?<!0))(?P<hour>0{{1,3}}):(?P<minute>00)(?::(?P<sec>00?))?{_FRACTION}{_HALF}?",
        rf"(?<=00)[T_ ](?P<hour>00?)[-._](?P<minute>00)[-._](?P<sec>00){_FRACTION}$",
        r"(?<=\.0000) (?P<hour>00?)\.(?P<minute>00)$",
        rf"(?:(?<=0{{8}})[T_ ]|(?<=00)T)(?P<hour>00)(?P<minute>00)?(?P<sec>00)?{_FRACTION}",
        r"(?:(?<=0{8})[-:]|(?:(?<=0000[-/.]00[-/.]00)|(?<=00[-/.]00[-/.]0000))[-:_ ])"
        r"(?P<hour>00)(?P<minute>00)(?P<sec>00)?(?!0)",
        rf"(?<!0)(?P<hour>00?){_HALF}",
    )
]
_WEEKDAY = re.compile(
    r"\b(?:mon|tues?|wed(?:nes)?|thu(?:rs?)?|fri|sat(?:ur)?|sun)(?:day)?\b\.?", re.IGNORECASE
)
_NAME = r"(?P<name>[^\W\d_]{3,10})\.?"
_DAY = r"(?P<day>00?)(?:st|nd|rd|th|\.)?"
_YEAR = r"(?P<year>0000|00)"
_GAP = r"(?: de | of |[-/,\s]*)"
_DATES = [
    re.compile(rf"[\s,\[]*{date}(?:[\s,:_\]-]|at)*")
    for date in (
        r"(?P<year>0000)(?P<mark>[-/._])(?P<month>00?)(?P=mark)(?P<day>00?)\.?",
        r"(?P<first>00?)(?P<mark>[-/])(?P<second>00?)(?P=mark)" + _YEAR,
        r"(?P<first>00?)(?P<mark>\.) ?(?P<second>00?)\. ?(?P<year>0000)",
        r"(?P<first>00)(?P<mark>\.)(?P<second>00)\.(?P<year>00)",
        _DAY + _GAP + _NAME + _GAP + _YEAR,
        _NAME + _GAP + _DAY + r"[-/,\s]+" + _YEAR,
        r"(?P<year>0000)" + _GAP + _NAME + rf"(?:{_GAP}{_DAY})?",
        _NAME + r"[-/,\s]*(?P<year>0000)",
        _NAME + r"-(?P<year>00?)",
        r"(?P<year>0000)(?:[-/M](?=00)|M)(?P<month>00?)",
        r"(?P<month>00?)[-/](?P<year>0000)",
        r"(?P<year>0000)[- ]?Q(?P<quarter>0)",
        r"Q(?P<quarter>0)[-/ ](?P<year>0000)",
        r"(?P<year>0000)[年년] ?(?P<month>00?)[月월] ?(?:(?P<day>00?)[日일])?",
        r"(?P<year>0000)(?P<month>00)(?P<day>00)",
    )
]


@lru_cache(maxsize=4096)
def date_spelling(shape: str) -> DateSpelling | None:
    """None unless the shape is a date, a time or both. The time may stand anywhere in it."""
    if weekday := _WEEKDAY.search(shape):
        shape = _blanked(shape, weekday)
    for clock in (*filter(None, (pattern.search(shape) for pattern in _CLOCKS)), None):
        rest = _blanked(shape, clock) if clock else shape
        if clock and not rest.strip():
            return _spelling(clock)
        for date in filter(None, (pattern.fullmatch(rest) for pattern in _DATES)):
            if spelling := _spelling(date, *filter(None, [clock])):
                return spelling
    return None


def _blanked(shape: str, match: re.Match[str]) -> str:
    return shape[: match.start()] + " " * len(match[0]) + shape[match.end() :]


def _spelling(*matches: re.Match[str]) -> DateSpelling | None:
    found = {name: m for m in matches for name, text in m.groupdict().items() if text}
    fields = {name: slice(*m.span(name)) for name, m in found.items() if m[name].isdigit()}
    words = {name: m[name] for name, m in found.items()}
    month = month_number(words["name"]) if "name" in words else 0
    if month is None:
        return None
    dotted, west = words.get("mark") == ".", words.get("sign", "+") != "+"
    half, zone = words.get("half", "").lower(), words.get("zone", "")
    return DateSpelling(fields, month, dotted=dotted, half=half, zone=zone, west=west)
