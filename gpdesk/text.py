"""Numbers, counts and lists as they stand in sentences."""

import math
import re
from collections.abc import Collection, Sequence


def figure(value: float, digits: int = 3, *, commas: bool = True) -> str:
    """A number rounded to significant digits, such as 123,000, 0.0123 or 1.23e-7.

    Without commas the zeros are hard to count, so the exponent takes over from a million.
    """
    text = f"{value:.{digits}g}"
    if 1 <= abs(float(text)) < (1e9 if commas else 1e6):
        return f"{float(text):{',' * commas}.15g}"
    return re.sub(r"e\+?(-?)0*", r"e\1", text)


def quoted(
    values: Collection[float],
    unit: str,
    resolution: float = 0.0,
    digits: int = 3,
    *,
    commas: bool = True,
) -> str:
    """A value, and then the ends of any interval, such as "6,697 m/s (6,680 to 6,714)".

    They are rounded to suit the interval. A lone value has the resolution, or else the digits.
    """
    size = max(map(abs, values))
    if (resolution := (max(values) - min(values)) / 2 or resolution) and size:
        places = min(-math.floor(math.log10(resolution / 3)), 9 - math.floor(math.log10(size)))
        rounded = [round(float(value), places) + 0.0 for value in values]
        if places < 8 and size < 1e12:
            texts = [f"{value:{',' * commas}.{max(places, 0)}f}" for value in rounded]
        else:
            texts = [figure(value, 12) for value in rounded]
    else:
        texts = [figure(value, digits, commas=commas) for value in values]
    if unit == "%":
        return bracketed([f"{text}%" for text in texts])
    return bracketed([f"{texts[0]} {unit}".strip(), *texts[1:]])


def bracketed(texts: Sequence[str]) -> str:
    """A value, with its interval if it has one whose ends can be told apart."""
    return texts[0] if len(set(texts[1:])) < 2 else "{} ({} to {})".format(*texts)


def chance_or_rate(value: float, *, is_chance: bool) -> str:
    """A chance is a percentage, which is never rounded to 0% or 100%."""
    return in_percent(value) if is_chance else figure(value, 2)


def in_percent(share: float) -> str:
    return "under 1%" if share < 0.01 else "over 99%" if share > 0.99 else f"{share:.0%}"


def points(count: int) -> str:
    return f"{count:,} point{'' if count == 1 else 's'}"


def in_words(items: Sequence[str]) -> str:
    """Such as "a, b and c"."""
    *others, last = items
    return f"{', '.join(others)} and {last}" if others else last


def named(names: Sequence[str], dimensions: int) -> list[str]:
    """A name for every input, made up where none is given."""
    plain = ["x"] if dimensions == 1 else [f"x{j + 1}" for j in range(dimensions)]
    return [*names[:dimensions], *plain[len(names) :]]
