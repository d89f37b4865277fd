"""What a row of headers says: months, places along x, groups and replicates."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise

from gpdesk.errors import InputError
from gpdesk.table import wording

_MONTHS = (  # English, German, French, Spanish, Italian, Dutch and Portuguese
    "january januar jänner janvier enero gennaio januari janeiro",
    "february februar février febrero febbraio februari fevereiro",
    "march märz mrz mars marzo maart mrt março",
    "april avril abril aprile",
    "may mai mayo maggio mei maio",
    "june juni juin junio giugno junho",
    "july juli juillet julio luglio julho",
    "august août agosto augustus",
    "september septembre septiembre settembre setembro",
    "october oktober octobre octubre ottobre outubro",
    "november novembre noviembre novembro",
    "december dezember décembre diciembre dicembre dezembro",
)

SUBJECT = "subject|patient|participant|animal|mouse|rat|chick|plant"
REPLICATE = f"r|rep|repl|replicate|repeat|run|trial|reading|measurement|{SUBJECT}"
WELL = re.compile(r"[A-P](0?[1-9]|1\d|2[0-4])")
_SECONDS = {
    "s|secs?|seconds?": 1,
    "mins?|minutes?": 60,
    "h|hrs?|hours?": 3600,
    "d|days?": 86_400,
    "wks?|weeks?": 7 * 86_400,
    "months?": 365.25 / 12 * 86_400,
    "yrs?|years?": 365.25 * 86_400,
}
_QUARTER = re.compile(r"(?i)(?:q|qtr|quart[a-z]*|trim[a-z]*)[ .]?([1-4])|([1-4])q")
_NUMBER = r"(?:\d+(?:[.,]\d+)?|(?<!\w)\.\d+)(?:[eE][-+]?\d\d?)?"
_PLACE = re.compile(rf"(\D*?)[ _=]*((?<![^\W\d])-)?({_NUMBER})\s*(\D*)")
_CLOCK = re.compile(r"(?i)(\d{1,3}):([0-5]\d)(?::([0-5]\d))? ?(?:([ap])\.?m\.?)?")
_NUMBERED = re.compile(rf"(?i)(.*?)(?:[ _.-]+(?:{REPLICATE}))?[ _.#-]*(\d{{0,4}})")
_UNNAMED = re.compile(r"column \d+")
_WORD = re.compile(r"[^\W\d_]+|\d+(?:\.\d+)?")


@dataclass(frozen=True)
class Position:
    """Where along x a header such as "2001", "day 7", "10 min", "8:30" or "2024-03-31" lies."""

    value: float
    name: str  # of the axis; "date" and "month" mean seconds since 1970 and 1 to 12
    unit: str = ""
    on_clock: bool = False  # It is a time such as "8:30", in hours.


def month_number(name: str) -> int | None:
    months = [i for i, names in enumerate(_MONTHS, 1) if f" {name.lower()}" in f" {names}"]
    return months[0] if len(months) == 1 else None


def month_of(text: str) -> int | None:
    """The month that a word names, or the first month of a quarter."""
    if quarter := _QUARTER.fullmatch(text):
        return 3 * int(quarter[1] or quarter[2]) - 2
    return month_number(text.rstrip(".")) if len(text) > 2 else None


def position(header: str) -> Position | None:
    if month := month_of(header):
        return Position(month, "month")
    if year := re.fullmatch(r"(?:X|Y|YR|FY)?((?:1[6-9]|2[01])\d\d)(?:\.0)?", header):
        return Position(float(year[1]), "year")
    if clock := _CLOCK.fullmatch(header):
        hours = int(clock[1]) % 12 + 12 * (clock[4] in "pP") if clock[4] else int(clock[1])
        return Position(hours + int(clock[2]) / 60 + int(clock[3] or 0) / 3600, "time", "h", True)
    try:
        if re.match(r"\d{4}-\d\d(-|$)", header):
            return Position(wording.read_date(header), "date")
    except InputError:
        return None
    # "column 2" is the name of a column that has no header.
    if (place := _PLACE.fullmatch(header[:100])) and place[1] != "column":
        value = float((place[2] or "") + place[3].replace(",", "."))
        # The capital keeps "month 3" of a trial from being read as March.
        return Position(value, {"month": "Month", "date": "Date"}.get(place[1], place[1]), place[4])
    return None


def on_one_axis(places: Sequence[Position]) -> list[Position] | None:
    """The places under one name and in one unit, or None if they are not of one kind.

    A bare number takes the others' name and unit, and times are converted to their commonest unit.
    """
    if all(place.on_clock for place in places):  # A step back of over half a day passes midnight.
        days = accumulate((a.value - b.value > 12 for a, b in pairwise(places)), initial=0)
        return [Position(p.value + 24 * next(days), p.name, p.unit) for p in places]
    # Among wavelengths, say, some numbers look like years.
    bare = ("", "year") if any(place.name != "year" for place in places) else ()
    names = {p.name.lower(): p.name for p in reversed(places) if p.name not in bare}
    units = Counter(place.unit for place in places if place.unit)
    name, unit = "".join(names.values()), max(units, key=units.__getitem__, default="")
    if len(names) > 1 or (name in ("month", "date") and any(p.name != name for p in places)):
        return None
    if len({each.removesuffix("s") for each in units}) < 2:
        return [Position(place.value, name, unit) for place in places]
    if not all(map(seconds_in, units)):
        return None
    factors = {each: seconds_in(each) / seconds_in(unit) for each in units}
    return [Position(place.value * factors.get(place.unit, 1), name, unit) for place in places]


def seconds_in(unit: str) -> float:
    """0 if it is not a unit of time."""
    return next((s for names, s in _SECONDS.items() if re.fullmatch(names, unit.lower())), 0)


def numbered(header: str) -> tuple[str, int]:
    """Both "wt 2" and "wt_rep2" give ("wt", 2). A header without a number gives 0."""
    match = _NUMBERED.fullmatch(header[:200])
    return (match[1], int(match[2] or 0)) if match else (header, 0)


def unmerged(headers: Sequence[str]) -> list[str]:
    """A merged cell names only its first column: "wt", "column 3" become "wt 1", "wt 2"."""
    spans: list[list[str]] = []
    for header in headers:
        if spans and _UNNAMED.fullmatch(header) and not _UNNAMED.fullmatch(spans[-1][0]):
            spans[-1].append(header)
        else:
            spans.append([header])
    return [f"{s[0]} {i + 1}" if s[1:] else s[0] for s in spans for i in range(len(s))]


def groups_of(headers: Sequence[str]) -> list[str]:
    """Each header's group. It is the header itself, unless several groups number their columns."""
    stems: list[str] = []
    for stem, number in map(numbered, unmerged(headers)):
        if number > len(headers) + 2:  # This is a dose or the like.
            return list(headers)
        stems.append(stem)
    replicated = sum(count > 1 for count in Counter(stems).values()) > 1
    plate = all(map(WELL.fullmatch, headers))
    return stems if replicated and all(stems) and not plate else list(headers)


def factored(headers: Sequence[str]) -> tuple[str, list[str]]:
    """The words that all the headers share, and what is left of each."""
    words = [_WORD.findall(header) for header in headers]
    everywhere = set(words[0]).intersection(*words)
    shared = [word for word in words[0] if word in everywhere and not word[0].isdigit()]
    rests = (_WORD.sub(lambda word: "" if word[0] in shared else word[0], h) for h in headers)
    return " ".join(shared), [rest.strip(" _.:,()[]") for rest in rests]
